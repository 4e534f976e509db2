"""Errors of fitted coefficients: robust ones, as Bell and McCaffrey (2002) correct them, and few events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..._validate import Floats, Indices, Mask, Reals
from ..grouping import group_means
from .law import Law
from .means import t_quantile
from .samples import MINOR, Part, is_nearly_normal, joined_quantile

# A leverage this close to 1 means that a cluster is fitted exactly, and leaves no residual.
EXACT_FIT = 1e-9
# From here on a lower bound on the degrees of freedom serves, which moves no 95% limit by 0.3%.
MANY_DF = 500
# Residuals count as skewed if their skewness is this many standard errors from 0.
SKEWED = 2.5
# Arms and clusters are crossed if this share of a contrast's variance lies within clusters. The clusters then
# form one part, with that share of its degrees of freedom: with them all, 12 unbalanced sites covered 0.94.
CROSSED = 0.25
# A logarithm of k events has the bend 1/sqrt(k). Half of it, taken as a skewness, moves a limit as far as the
# profile likelihood does. More is taken for the bias of the logarithm, which adds up in a mean of arms.
BEND = 0.7
# This is a hundredth of an event.
MAX_BEND = 10


@dataclass(frozen=True, eq=False)
class Design:
    """A least-squares fit in an orthonormal `basis` of its columns, with the rows sorted by cluster.

    `adjusted` is the basis with each cluster's rows multiplied by (I - H)^(-1/2), where H is its block of the
    hat matrix. Clusters begin at `starts`, and each has a row of `scores`: its share in the error of the
    basis' coefficients. `slack` is 1 less each cluster's greatest leverage, where it leaves a residual.
    `unseen` is the part of the identity for which the residuals show no variance. `totals` are the clusters'
    standardised residuals. `curvature` is each row's standard error under a log or logit link, or 0.
    """

    basis: Floats
    adjusted: Floats
    starts: Indices
    scores: Floats
    slack: Floats
    unseen: Floats
    totals: Floats
    curvature: Floats

    def skewness(self, contrasts: Floats) -> float:
        """Return the skewness of the residuals of the clusters that these contrasts rest on."""
        units = contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)
        weights = np.add.reduceat(
            np.einsum("ij,ij->i", self.basis @ (units.T @ units), self.basis), self.starts
        )
        # Each cluster is counted by its weight, and the many that hold the last 5% are left out.
        order = np.argsort(weights)
        least = weights[order][np.searchsorted(weights[order].cumsum(), MINOR * weights.sum())]
        return residual_skewness(self.totals[weights >= least / 10])

    def parts(self, contrast: Floats) -> Floats:
        """Return the df, variance, expected share, skewness per unit and bend of each part of a contrast.

        The parts are the clusters that it adds, subtracts, and compares within. So an arm and its reference
        are kept apart: pooling their degrees of freedom, or cancelling their skewness, would assume that
        their spreads are equal. With spreads 4 times apart, that covered 0.93.
        """
        weights = self.basis @ contrast
        sizes = np.diff(self.starts, append=weights.size)
        sums, squares = (np.add.reduceat(each, self.starts) for each in (weights, weights**2))
        sums /= np.sqrt(sizes)
        kind = np.sign(sums) * (4 * sums**2 > squares)
        within = squares @ (kind == 0)
        if crossed := within > CROSSED:
            kind[:] = 0
        parts = kind == np.array([[1], [-1], [0]])
        expected, variances = parts @ squares, parts @ (self.scores @ contrast) ** 2
        adjusted = self.adjusted @ contrast
        whole = max(self._df(adjusted) * (within if crossed else 1), 1)
        df = [
            self._df(adjusted * np.repeat(part, sizes)) if share > MINOR and not crossed else whole
            for part, share in zip(parts, expected, strict=True)
        ]
        cubes = np.add.reduceat(np.abs(weights) ** 3 * self.curvature, self.starts)
        scale = np.maximum(expected, 1e-6) ** 1.5
        return np.array([df, variances, expected, parts @ sums**3 / scale, parts @ cubes / scale])

    def _df(self, weights: Floats) -> float:
        """Return Satterthwaite's degrees of freedom for the variance with these weights, at equal errors."""
        squares = np.add.reduceat(weights**2, self.starts)
        # A cluster's residuals keep at least 1 - leverage of their variance.
        if (bound := (squares @ self.slack) ** 2 / (squares @ squares)) >= MANY_DF:
            return float(bound)
        fitted = np.add.reduceat(self.basis * weights[:, None], self.starts)
        lost = (fitted**2).sum(axis=1)
        gram = fitted.T @ fitted if len(fitted) > fitted.shape[1] else fitted @ fitted.T
        variance = squares @ squares - 2 * squares @ lost + (gram**2).sum()
        return max(float((squares - lost).sum() ** 2 / variance), 1.0)


@dataclass(frozen=True, eq=False)
class ModelDesign:
    """The same for a fit whose likelihood gives its covariance, which is the identity in the basis.

    `df` are those of its scale, if that is estimated.
    """

    basis: Floats
    curvature: Floats
    df: float = np.inf

    @property
    def scores(self) -> Floats:
        return np.eye(self.basis.shape[1])

    def skewness(self, contrasts: Floats) -> float:
        return 0.0

    def parts(self, contrast: Floats) -> Floats:
        weights = self.basis @ contrast
        parts = np.array([weights > 0, weights <= 0])
        shares = parts @ weights**2
        bend = parts @ (np.abs(weights) ** 3 * self.curvature) / np.maximum(shares, 1e-6) ** 1.5
        return np.array([[self.df, self.df], shares, shares, [0, 0], bend])


def clustered_design(basis: Floats, residuals: Floats, cluster: Indices | None, curvature: Floats) -> Design:
    """Return the design for rows in the clusters numbered `cluster`, or for independent rows."""
    if cluster is None:
        starts, slack = np.arange(len(basis)), 1 - np.einsum("ij,ij->i", basis, basis)
        adjusted, exact = basis * _inverse_root(slack)[:, None], basis[slack < EXACT_FIT]
        unseen = exact.T @ exact
    else:
        order, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
        basis, residuals, starts = basis[order], residuals[order], np.cumsum(sizes) - sizes
        adjusted, unseen = np.empty_like(basis), np.zeros((basis.shape[1],) * 2)
        slack, curvature = np.empty(sizes.size), curvature[order]
        for size in np.unique(sizes):
            rows = starts[sizes == size, None] + np.arange(size)
            left, values, right = np.linalg.svd(basis[rows], full_matrices=False)
            left_over = 1 - values**2
            adjusted[rows] = left * (values * _inverse_root(left_over))[:, None] @ right
            exact = right[left_over < EXACT_FIT]
            unseen += exact.T @ exact
            slack[sizes == size] = np.where(left_over < EXACT_FIT, 1, left_over).min(axis=1)
    scores = np.add.reduceat(adjusted * residuals[:, None], starts)
    # Under a link, a row's residual counts by the root of its information.
    roots = 1 / curvature if curvature.all() else np.ones(residuals.size)
    totals = np.add.reduceat(roots * residuals, starts) / np.sqrt(np.add.reduceat(roots**2, starts))
    # With a column for each cluster, their totals are rounding error.
    informative = np.abs(totals).max() > 1e-6 * np.abs(residuals).max()
    return Design(basis, adjusted, starts, scores, slack, unseen, totals * informative, curvature)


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
    """Combinations of the coefficients of `designs` that share a basis, one in each row of `contrasts`.

    The designs' variances add up. `skewness` is that of the residuals that each contrast rests on.
    """

    designs: Sequence[Design | ModelDesign]
    contrasts: Floats
    skewness: Floats

    kind = "robust fits"
    description = "coefficients with robust or clustered errors"
    assumption = "the fit's observations, or its clusters, are independent"

    @classmethod
    def of(cls, designs: Sequence[Design | ModelDesign], contrasts: Floats) -> Self:
        return cls(designs, contrasts, np.zeros(len(contrasts))).within(np.zeros(len(contrasts), np.intp))

    def within(self, codes: Indices) -> Self:
        groups = (self.contrasts[codes == code] for code in range(codes.max() + 1))
        pooled = [max((design.skewness(group) for design in self.designs), key=abs) for group in groups]
        return replace(self, skewness=np.array(pooled)[codes])

    @cached_property
    def cov(self) -> Floats:
        scores = np.concatenate([design.scores for design in self.designs]) @ self.contrasts.T
        return scores.T @ scores

    @cached_property
    def _shapes(self) -> Floats:
        """The fields of a `Part`, and the bend, for each contrast and each of its parts."""
        units = self.contrasts / np.linalg.norm(self.contrasts, axis=1, keepdims=True)
        parts = [np.hstack([design.parts(unit) for design in self.designs]) for unit in units]
        df, variances, expected, skewness, bend = np.stack(parts, axis=1)
        shares = variances / np.maximum(variances.sum(axis=1, keepdims=True), 1e-300)
        return np.array([df, shares, expected, skewness * self.skewness[:, None], bend])

    @property
    def nearly_normal(self) -> bool:
        df, shares, _, skewness, bend = self._shapes
        return is_nearly_normal(df, np.maximum(shares * np.abs(skewness), (shares > MINOR) * BEND * bend))

    @property
    def separated(self) -> Mask:
        """A mask of the contrasts that rest on rows with no events, or with nothing else."""
        return self._shapes[-1].max(axis=1) > MAX_BEND

    @property
    def correlation_df(self) -> float:
        return float(self._shapes[0].min())

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return np.sqrt(self.cov[index, index]) * self._quantile(index, z, side)

    def _quantile(self, index: Indices, z: Reals, side: int) -> Floats:
        parts = []
        for df, share, expected, skewness, bend in np.moveaxis(self._shapes, 2, 0)[:, :, index]:
            # The bend is that of a normal limit, however few the degrees of freedom.
            steady = np.abs(z) / np.maximum(np.abs(t_quantile(df, z)), 1e-300)
            parts.append(Part(df, share, expected, np.maximum(side * skewness, BEND * bend * steady)))
        return joined_quantile(parts, z)

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        """Return the pair's own standard error times the greater of the two items' quantiles."""
        own, other = self._quantile(first, z, side), self._quantile(second, z, -side)
        variance = self.cov[first, first] + self.cov[second, second] - 2 * self.cov[first, second]
        return np.sqrt(np.maximum(variance, 0)) * np.maximum(own, other)

    def subset(self, kept: Indices) -> Law:
        return replace(self, contrasts=self.contrasts[kept], skewness=self.skewness[kept])

    def against(self, controls: Indices, kept: Indices) -> Law:
        return replace(
            self, contrasts=self.contrasts[kept] - self.contrasts[controls], skewness=self.skewness[kept]
        )

    def centred(self, codes: Indices) -> Law:
        return replace(self, contrasts=self.contrasts - group_means(self.contrasts.T, codes).T)


class FewEvents(Sandwich):
    """Combinations of the coefficients of a `ModelDesign`."""

    kind = "few events"
    description = "coefficients that rest on few events"
    assumption = "the fitted model is right"
