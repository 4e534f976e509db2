"""Mean scores of items that all answered the same questions, which makes their errors correlated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, finite, require
from ...kernels import laws as kernels
from ..dependence import MAX_CORRELATED, Noise, correlated
from ..grouping import group_means
from .counts import clopper_pearson_reach, rate_errors
from .law import ABOVE, Law, RelativeLaw
from .samples import Skewed, is_binary, sample_law, skewed_quantile, skewness

# The squares of scores up to this size, and of differences down to its inverse, are ordinary floats.
MAX_SCORE = 1e100


def from_scores(scores: Any, labels: Any) -> tuple[Floats, Noise]:
    """Return the mean of each column and their errors, from one row for each question."""
    scores = finite("scores", scores)
    if scores.ndim != 2 or len(scores) < 2 or not scores.size:
        raise ValueError(
            "scores must have a row for each of 2 or more questions and a column for each item, "
            f"got shape {scores.shape}."
        )
    n, p = scores.shape
    if p > MAX_CORRELATED:
        raise ValueError(f"{p} items with a full covariance are past the limit of {MAX_CORRELATED}.")
    require("scores", scores, np.abs(scores) <= MAX_SCORE, f"at most {MAX_SCORE:g} in size")
    means = scores.mean(axis=0)
    residuals = scores - means
    cov = residuals.T @ residuals / n / (n - 1)
    spread = np.ptp(scores, axis=0)
    if is_binary(scores):
        # An item that is always right, or that answers just as another does, has an error all the same.
        _, kind, copies = np.unique(
            np.packbits(scores > 0, axis=0), axis=1, return_inverse=True, return_counts=True
        )
        unseen = np.flatnonzero((spread == 0) | (copies[kind.ravel()] > 1))
        cov[unseen, unseen] += rate_errors(np.zeros(1), n) ** 2
        return means, replace(correlated(cov, None), law=RightOrWrong(scores))
    if spread.min() < 1 / MAX_SCORE:
        raise ValueError(
            f"all the scores of '{labels[spread.argmin()]}' are equal, to within {1 / MAX_SCORE:g}, so its "
            f"error "
            "cannot be estimated. Leave it out."
        )
    return means, replace(correlated(cov, None), law=Scores(residuals))


@dataclass(frozen=True, eq=False)
class Scores(Law):
    """Means of the columns of a matrix with independent rows. `residuals` is the matrix less its means."""

    residuals: Floats

    kind = "scores"
    description = "mean scores"
    assumption = "the questions are an independent sample"
    basis = "this is approximate: the limits are t limits, widened for the skewness that the scores show"

    @cached_property
    def _unit(self) -> float:
        return float(np.abs(self.residuals).max()) or 1.0

    @cached_property
    def _columns(self) -> Skewed:
        scaled = self.residuals / self._unit
        n, squares = np.full(scaled.shape[1], float(len(scaled))), scaled * scaled
        return sample_law(n, self._unit, squares.sum(axis=0), (squares * scaled).sum(axis=0))

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        """The sums of a b and of a^2 b, for each two columns a and b."""
        scaled = self.residuals / self._unit
        return scaled.T @ scaled, (scaled * scaled).T @ scaled

    @property
    def nearly_normal(self) -> bool:
        return self._columns.nearly_normal

    @property
    def correlation_df(self) -> float:
        return len(self.residuals) - 1

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return self._columns.reach(index, z, side)

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        a, b, n, (squares, cubes) = first, second, len(self.residuals), self._products
        square = np.maximum(squares[a, a] + squares[b, b] - 2 * squares[a, b], 0)
        cube = cubes[a, a] - cubes[b, b] - 3 * (cubes[a, b] - cubes[b, a])
        quantile = skewed_quantile(n - 1, z, side * skewness(n, square, cube))
        # A difference that never varies has shown no error, so it is given that of independent items.
        shown = np.where(square > 1e-12 * squares[a, a], square, squares[a, a] + squares[b, b])
        return self._unit * np.sqrt(shown / n / (n - 1)) * quantile

    def subset(self, kept: Indices) -> Law:
        return Scores(self.residuals[:, kept])

    def against(self, controls: Indices, kept: Indices) -> Law:
        return Scores(self.residuals[:, kept] - self.residuals[:, controls])

    def centred(self, codes: Indices) -> Law:
        return Scores(self.residuals - group_means(self.residuals, codes))


@dataclass(frozen=True, eq=False)
class RightOrWrong(Law):
    """Means of the columns of a matrix of 0s and 1s with independent rows."""

    scores: Floats

    kind = "0/1 scores"
    rates = True
    description = "rates from 0/1 scores"
    assumption = "the questions are an independent sample"
    basis = (
        "each limit is exact (Clopper and Pearson's), and the allowance for their correlation is approximate"
    )

    @cached_property
    def _right(self) -> Floats:
        return self.scores.sum(axis=0)

    @cached_property
    def _both_right(self) -> Floats:
        return self.scores.T @ self.scores

    @property
    def correlation_df(self) -> float:
        return len(self.scores) - 1

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return clopper_pearson_reach(self._right[index], len(self.scores), z, side)

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        """Join the limits of the two shares of questions on which just one of the items is right."""
        n, both = len(self.scores), self._both_right[first, second]
        wins, losses = self._right[first] - both, self._right[second] - both
        own, other = self._count_reach(wins, z, side), self._count_reach(losses, z, -side)
        # The shares' correlation is taken at the limits, since one that is observed to be 0 would hide it.
        shares = (np.clip(share, 0, 1 - 1e-9) for share in (wins / n + side * own, losses / n - side * other))
        joined = np.sqrt(np.maximum(kernels.paired_square.value(own, other, *shares), 0))
        return np.minimum(joined, own + other)

    def _count_reach(self, counts: Floats, z: Any, side: int) -> Floats:
        n = len(self.scores)
        if np.ndim(z) or counts.size <= n:
            return clopper_pearson_reach(counts, n, z, side)
        return clopper_pearson_reach(np.arange(n + 1), n, z, side)[counts.astype(np.intp)]

    def subset(self, kept: Indices) -> Law:
        return RightOrWrong(self.scores[:, kept])

    def centred(self, codes: Indices) -> Law:
        n = len(self.scores)
        scores = Scores(self.scores - self._right / n).centred(codes)
        return RightOrWrongDeviations(self, np.arange(codes.size), scores, n)


@dataclass(frozen=True, eq=False)
class RightOrWrongDeviations(RelativeLaw):
    """Differences of rates from their mean: as for any `scores`, but allowing for an outcome not seen."""

    scores: Law
    questions: int

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        unseen = clopper_pearson_reach(0, self.questions, z, ABOVE)
        return np.maximum(self.scores.reach(self.kept[index], z, side), unseen)
