"""Robust and clustered errors of least squares, as Bell and McCaffrey (2002) correct them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._validate import Floats, Indices
from ..law import Law
from .samples import is_nearly_normal, skewed_quantile

# A leverage this close to 1 means that a cluster is fitted exactly, and leaves no residual.
EXACT_FIT = 1e-9
# From here on a lower bound on the degrees of freedom serves, which moves no 95% limit by 0.3%.
MANY_DF = 500
# Residuals count as skewed if their skewness is this many standard errors from 0.
SKEWED = 2.5


@dataclass(frozen=True, eq=False)
class Design:
    """A least-squares fit in an orthonormal `basis` of its columns, with the rows sorted by cluster.

    `adjusted` is the basis with each cluster's rows multiplied by (I - H)^(-1/2), where H is its block of the
    hat matrix. Clusters begin at `starts`, and each has a row of `scores`: its share in the error of the
    basis' coefficients. `unseen` is the part of the identity for which the residuals show no variance.
    `skewness` is that of the clusters' residuals.
    """

    basis: Floats
    adjusted: Floats
    starts: Indices
    scores: Floats
    unseen: Floats
    skewness: float

    def sides(self, contrast: Floats) -> tuple[Floats, Floats]:
        """Return the share of the variance, and the skewness, of what a contrast adds and subtracts.

        An arm and its reference are kept apart. Their skewness cancels only if their spreads are equal, and a
        sample that has missed the long tail understates its spread.
        """
        weights = self.basis @ contrast
        sums = np.add.reduceat(weights, self.starts) / np.sqrt(np.diff(self.starts, append=weights.size))
        parts = np.array([sums > 0, sums <= 0], float)
        variances = parts @ (self.scores @ contrast) ** 2
        squares = np.maximum(parts @ np.add.reduceat(weights**2, self.starts), 1e-100)
        shares = variances / (variances.sum() or 1)
        # A side that holds next to no variance is rounding error, or the adjustment for a covariate.
        return shares, np.where(shares > 1e-6, self.skewness * (parts @ sums**3) / squares**1.5, 0)

    def df(self, contrast: Floats) -> float:
        """Return Satterthwaite's degrees of freedom for a contrast's variance, were the errors all alike."""
        weights = self.adjusted @ contrast
        squares = np.add.reduceat(weights**2, self.starts)
        mean = contrast @ contrast - contrast @ self.unseen @ contrast
        if mean**2 >= MANY_DF * (squares @ squares):
            return float(mean**2 / (squares @ squares))
        fitted = np.add.reduceat(self.basis * weights[:, None], self.starts)
        gram = fitted.T @ fitted if len(fitted) > contrast.size else fitted @ fitted.T
        variance = squares @ squares - 2 * squares @ (fitted**2).sum(axis=1) + (gram**2).sum()
        return max(float(mean**2 / variance), 1.0)


def clustered_design(basis: Floats, residuals: Floats, cluster: Indices | None) -> Design:
    """Return the design for rows in the clusters numbered `cluster`, or for independent rows."""
    if cluster is None:
        starts, slack = np.arange(len(basis)), 1 - np.einsum("ij,ij->i", basis, basis)
        adjusted, exact = basis * _inverse_root(slack)[:, None], basis[slack < EXACT_FIT]
        unseen = exact.T @ exact
    else:
        order, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
        basis, residuals, starts = basis[order], residuals[order], np.cumsum(sizes) - sizes
        adjusted, unseen = np.empty_like(basis), np.zeros((basis.shape[1],) * 2)
        for size in np.unique(sizes):
            rows = starts[sizes == size, None] + np.arange(size)
            left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
            slack = 1 - values**2
            adjusted[rows] = left * (values * _inverse_root(slack))[:, None] @ right
            unseen += right[slack < EXACT_FIT].T @ right[slack < EXACT_FIT]
    scores = np.add.reduceat(adjusted * residuals[:, None], starts)
    totals = np.add.reduceat(residuals, starts) / np.sqrt(np.diff(starts, append=residuals.size))
    # With a column for each cluster, their totals are rounding error.
    informative = np.abs(totals).max() > 1e-6 * np.abs(residuals).max()
    return Design(basis, adjusted, starts, scores, unseen, residual_skewness(totals) if informative else 0.0)


def residual_skewness(residuals: Floats) -> float:
    """Return the skewness of residuals, or 0 if normal errors could well have given it."""
    scaled = residuals / (np.abs(residuals).max() or 1)
    skewness = np.mean(scaled**3) / (np.mean(scaled**2) or 1) ** 1.5
    n = scaled.size
    return float(skewness) if skewness**2 > SKEWED**2 * 6 * max(n - 2, 1) / (n + 1) / (n + 3) else 0.0


def _inverse_root(slack: Floats) -> Floats:
    return np.where(slack < EXACT_FIT, 0, np.maximum(slack, EXACT_FIT) ** -0.5)


@dataclass(frozen=True, eq=False)
class Sandwich(Law):
    """Combinations of a design's coefficients, one in each row of `contrasts`."""

    design: Design
    contrasts: Floats

    description = "coefficients with robust or clustered errors"
    assumption = "the fit's observations, or its clusters, are independent"
    basis = (
        "this is approximate: the limits are t limits on Bell and McCaffrey's degrees of freedom, widened if "
        "the residuals are skewed"
    )

    @cached_property
    def cov(self) -> Floats:
        scores = self.design.scores @ self.contrasts.T
        return scores.T @ scores

    @cached_property
    def _shapes(self) -> tuple[Floats, Floats, Floats]:
        """Each contrast's degrees of freedom, and the shares and skewness of its two sides."""
        units = self.contrasts / np.linalg.norm(self.contrasts, axis=1, keepdims=True)
        sides = np.array([self.design.sides(unit) for unit in units])
        return np.array([self.design.df(unit) for unit in units]), sides[:, 0], sides[:, 1]

    @property
    def nearly_normal(self) -> bool:
        df, shares, skewness = self._shapes
        return is_nearly_normal(df, shares * skewness)

    @property
    def correlation_df(self) -> float:
        return float(self._shapes[0].min())

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return np.sqrt(self.cov[index, index]) * self._quantile(index, z, side)

    def _quantile(self, index: Indices, z: Any, side: int) -> Floats:
        df, shares, skewness = (each[index] for each in self._shapes)
        quantiles = skewed_quantile(df[..., None], np.asarray(z)[..., None], side * skewness)
        return np.copysign(np.sqrt((shares * quantiles**2).sum(axis=-1)), z)

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        """Return the pair's own standard error times the greater of the two items' quantiles."""
        own, other = self._quantile(first, z, side), self._quantile(second, z, -side)
        variance = self.cov[first, first] + self.cov[second, second] - 2 * self.cov[first, second]
        return np.sqrt(np.maximum(variance, 0)) * np.maximum(own, other)

    def subset(self, kept: Indices) -> Law:
        return replace(self, contrasts=self.contrasts[kept])

    def against(self, control: int, kept: Indices) -> Law:
        return replace(self, contrasts=self.contrasts[kept] - self.contrasts[control])

    def centred(self, p: int) -> Law:
        return replace(self, contrasts=self.contrasts - self.contrasts.mean(axis=0))
