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


@dataclass(frozen=True, eq=False)
class Design:
    """A least-squares fit in an orthonormal `basis` of its columns, with the rows sorted by cluster.

    `adjusted` is the basis with each cluster's rows multiplied by (I - H)^(-1/2), where H is its block of the
    hat matrix. Clusters begin at `starts`. `cov` is the estimated covariance of the basis' coefficients, and
    `unseen` the part of the identity for which the residuals show no variance. `skewness` is that of the
    residuals, or 0 if they are clustered.
    """

    basis: Floats
    adjusted: Floats
    starts: Indices
    cov: Floats
    unseen: Floats
    skewness: float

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
        unseen, scaled = exact.T @ exact, residuals / np.abs(residuals).max()
        skewness = np.mean(scaled**3) / np.mean(scaled**2) ** 1.5
    else:
        order, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
        basis, residuals, starts = basis[order], residuals[order], np.cumsum(sizes) - sizes
        adjusted, unseen, skewness = np.empty_like(basis), np.zeros((basis.shape[1],) * 2), 0.0
        for size in np.unique(sizes):
            rows = starts[sizes == size, None] + np.arange(size)
            left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
            slack = 1 - values**2
            adjusted[rows] = left * (values * _inverse_root(slack))[:, None] @ right
            unseen += right[slack < EXACT_FIT].T @ right[slack < EXACT_FIT]
    scores = np.add.reduceat(adjusted * residuals[:, None], starts)
    return Design(basis, adjusted, starts, scores.T @ scores, unseen, float(skewness))


def _inverse_root(slack: Floats) -> Floats:
    return np.where(slack < EXACT_FIT, 0, np.maximum(slack, EXACT_FIT) ** -0.5)


@dataclass(frozen=True, eq=False)
class Sandwich(Law):
    """Combinations of a design's coefficients, one in each row of `contrasts`."""

    design: Design
    contrasts: Floats

    description = "coefficients with robust or clustered errors"
    assumption = "the fit's observations, or its clusters, are independent"
    basis = "this is approximate: the limits are t limits on Bell and McCaffrey's degrees of freedom"

    @cached_property
    def cov(self) -> Floats:
        return self.contrasts @ self.design.cov @ self.contrasts.T

    @cached_property
    def _shapes(self) -> tuple[Floats, Floats]:
        """Each contrast's degrees of freedom, and its skewness if the errors all have the residuals'."""
        df, cubes = np.empty((2, len(self.contrasts)))
        for i, row in enumerate(self.contrasts):
            unit = row / np.linalg.norm(row)
            weights = self.design.basis @ unit
            df[i], cubes[i] = self.design.df(unit), weights @ weights**2
        return df, self.design.skewness * cubes

    @property
    def nearly_normal(self) -> bool:
        return is_nearly_normal(*self._shapes)

    @property
    def correlation_df(self) -> float:
        return float(self._shapes[0].min())

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        df, skewness = self._shapes
        return np.sqrt(self.cov[index, index]) * skewed_quantile(df[index], z, side * skewness[index])

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        """Return the pair's own standard error times the greater of the two items' quantiles."""
        own, other = (
            self.reach(index, z, towards) / np.sqrt(self.cov[index, index])
            for index, towards in ((first, side), (second, -side))
        )
        variance = self.cov[first, first] + self.cov[second, second] - 2 * self.cov[first, second]
        return np.sqrt(np.maximum(variance, 0)) * np.maximum(own, other)

    def subset(self, kept: Indices) -> Law:
        return replace(self, contrasts=self.contrasts[kept])

    def against(self, control: int, kept: Indices) -> Law:
        return replace(self, contrasts=self.contrasts[kept] - self.contrasts[control])

    def centred(self, p: int) -> Law:
        return replace(self, contrasts=self.contrasts - self.contrasts.mean(axis=0))
