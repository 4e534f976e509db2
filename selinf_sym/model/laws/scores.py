"""Mean scores of items that all answered the same questions, which makes their errors correlated."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._validate import Floats, Indices, Reals, require
from ...kernels import laws as kernels
from ..dependence import MAX_CORRELATED, Noise, correlated
from ..grouping import group_means
from ..labels import Labels, quote
from .counts import clopper_pearson_reach, rate_errors
from .law import ABOVE, Law
from .samples import Skewed, is_binary, skewed_quantile, skewness

# The squares of scores up to this size, and of differences down to its inverse, are ordinary floats.
MAX_SCORE = 1e100
# An item may lack one score, or this share of them. With more, the items did not sit the same test.
MAX_MISSING = 0.1


def from_scores(
    scores: Floats, labels: Labels, cluster: Indices | None = None, noun: str = ""
) -> tuple[Floats, Noise]:
    """Return the mean of each column and their errors, from a row for each question. NaN is missing.

    `noun` is what the independent rows, or their clusters, are called.
    """
    (n, p), seen = (scores := np.asarray(scores, float)).shape, ~np.isnan(scores)
    if (n if cluster is None else cluster.max() + 1) < 2 or not p:
        raise ValueError(f"scores need 2 or more questions, and clusters if any; got shape {n, p}.")
    if p > MAX_CORRELATED:
        raise ValueError(f"{p} items with a full covariance are past the limit of {MAX_CORRELATED}.")
    require("scores", scores, ~(np.abs(scores) > MAX_SCORE), f"at most {MAX_SCORE:g} in size")
    check_gaps(counts := seen.sum(axis=0), n, labels)
    means, rates = np.nansum(scores, axis=0) / counts, are_rates(scores)
    shares, df = error_shares(np.where(seen, scores - means, 0) / counts, seen / counts, cluster)
    cov = shares.T @ shares
    silent = cov.diagonal() <= np.maximum(1e-15 * means, 1 / MAX_SCORE) ** 2
    if rates:
        # An item that is always right, or that answers just as another does, has an error all the same.
        prints = np.einsum("i,ij->j", np.arange(1, len(shares) + 1) ** 0.5, shares)
        unseen = np.flatnonzero(silent | ((prints == prints[:, None]).sum(axis=1) > 1))
        cov[unseen, unseen] += rate_errors(np.zeros(1), n) ** 2
    elif silent.any():
        raise ValueError(f"all the scores of '{labels[silent.argmax()]}' are equal, so it shows no error.")
    words = f"the {noun or ('rows' if cluster is None else 'clusters')} are an independent sample"
    law: Scores | RightOrWrong = Scores(shares, df, np.zeros(p, np.intp), words, n if rates else None, rates)
    if len(shares) == n and is_binary(scores):
        law = RightOrWrong(scores, words)
    return means, replace(correlated(cov, None), law=law)


def check_gaps(counts: Indices, questions: int, labels: Labels) -> None:
    """Refuse an item that has scores for too few of the questions."""
    for at in np.flatnonzero(counts < max(min((1 - MAX_MISSING) * questions, questions - 1), 2))[:1]:
        raise ValueError(
            f"{quote(labels[at])} has scores for {counts[at]} of the {questions} questions, and may lack a "
            f"tenth at most. Pass exclude={quote(labels[at])}, or keep only the questions that all share."
        )


def are_rates(scores: Floats) -> bool:
    """Return whether scores are shares of successes: all from 0 to 1, and most at one end or the other."""
    ends = np.count_nonzero(scores == 0) + np.count_nonzero(scores == 1)
    return bool(2 * ends > scores.size) and not ((scores < 0) | (scores > 1)).any()


def error_shares(terms: Floats, weights: Floats, cluster: Indices | None) -> tuple[Floats, float]:
    """Return each cluster's share in each mean's error, and their degrees of freedom (Bell and McCaffrey).

    `terms` are the rows' residuals times their `weights`, which add up to 1 for each item.
    """
    if cluster is not None:
        order, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
        terms, weights = (np.add.reduceat(it[order], sizes.cumsum() - sizes) for it in (terms, weights))
    size = weights.mean(axis=1)
    odds = size**2 / (1 - size)
    df = 1 / (size @ size + odds.sum() ** 2 - odds @ odds)
    return terms / np.sqrt(np.maximum(1 - weights, 1e-9)), round(float(df), 9)


@dataclass(frozen=True, eq=False)
class Scores(Law):
    """Means whose errors are the sums of independent rows of `shares`, on `df` degrees of freedom.

    Skewness is pooled over the items that share one of the `codes`. If the scores are successes on some
    `trials`, every limit allows for an outcome that was not seen.
    """

    shares: Floats
    df: float
    codes: Indices
    sample: str
    trials: int | None = None
    rates: bool = False

    kind = "scores"
    description = "mean scores"

    @property
    def assumption(self) -> str:
        return self.sample

    @cached_property
    def _unit(self) -> float:
        return float(np.abs(self.shares).max()) or 1.0

    @cached_property
    def _columns(self) -> Skewed:
        scaled = self.shares / self._unit
        n, squares = np.full(self.codes.size, float(len(scaled))), scaled * scaled
        se, own = (
            self._unit * np.sqrt(squares.sum(axis=0)),
            skewness(n, squares.sum(axis=0), (squares * scaled).sum(axis=0)),
        )
        return Skewed(se, np.full(n.size, self.df), n, own, own).within(
            np.unique(self.codes, return_inverse=True)[1]
        )

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        """The sums of a b and of a^2 b, for each two columns a and b."""
        scaled = self.shares / self._unit
        return scaled.T @ scaled, (scaled * scaled).T @ scaled

    @property
    def bounds(self) -> tuple[float, float]:
        return super().bounds if self.rates or self.trials is None else (-1.0, 1.0)

    @property
    def nearly_normal(self) -> bool:
        return self._columns.nearly_normal and bool(self._at_least(0, 3.0) < 3 * self._columns.se.min())

    @property
    def correlation_df(self) -> float:
        return self.df

    def _at_least(self, reach: Reals, z: Reals) -> Floats:
        unseen = -np.inf if self.trials is None else clopper_pearson_reach(0, self.trials, z, ABOVE)
        return np.maximum(reach, unseen)

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return self._at_least(self._columns.reach(index, z, side), z)

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        a, b, (squares, cubes) = first, second, self._products
        square = np.maximum(squares[a, a] + squares[b, b] - 2 * squares[a, b], 0)
        cube = cubes[a, a] - cubes[b, b] - 3 * (cubes[a, b] - cubes[b, a])
        quantile = skewed_quantile(self.df, z, side * skewness(len(self.shares), square, cube))
        # A difference that never varies has shown no error, so it is given that of independent items.
        shown = np.where(square > 1e-12 * squares[a, a], square, squares[a, a] + squares[b, b])
        return self._at_least(self._unit * np.sqrt(shown) * quantile, z)

    def subset(self, kept: Indices) -> Law:
        return replace(self, shares=self.shares[:, kept], codes=self.codes[kept])

    def within(self, codes: Indices) -> Law:
        return replace(self, codes=codes)

    def against(self, controls: Indices, kept: Indices) -> Law:
        shares = self.shares[:, kept] - self.shares[:, controls]
        return replace(self, shares=shares, codes=self.codes[kept], rates=False)

    def centred(self, codes: Indices) -> Law:
        return replace(self, shares=self.shares - group_means(self.shares, codes), codes=codes, rates=False)


@dataclass(frozen=True, eq=False)
class RightOrWrong(Law):
    """Means of the columns of a matrix of 0s and 1s with independent rows."""

    scores: Floats
    sample: str

    kind = "0/1 scores"
    rates = True
    description = "rates from 0/1 scores"

    @property
    def assumption(self) -> str:
        return self.sample

    @property
    def shares(self) -> Floats:
        n = len(self.scores)
        return (self.scores - self._right / n) / np.sqrt(n * (n - 1))

    @cached_property
    def _right(self) -> Floats:
        return self.scores.sum(axis=0)

    @cached_property
    def _both_right(self) -> Floats:
        return self.scores.T @ self.scores

    @property
    def correlation_df(self) -> float:
        return len(self.scores) - 1

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return clopper_pearson_reach(self._right[index], len(self.scores), z, side)

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        """Join the limits of the two shares of questions on which just one of the items is right."""
        n, both = len(self.scores), self._both_right[first, second]
        wins, losses = self._right[first] - both, self._right[second] - both
        own, other = self._count_reach(wins, z, side), self._count_reach(losses, z, -side)
        # The shares' correlation is taken at the limits, since one that is observed to be 0 would hide it.
        shares = (np.clip(share, 0, 1 - 1e-9) for share in (wins / n + side * own, losses / n - side * other))
        joined = np.sqrt(np.maximum(kernels.paired_square.value(own, other, *shares), 0))
        return np.minimum(joined, own + other)

    def _count_reach(self, counts: Floats, z: Reals, side: int) -> Floats:
        n = len(self.scores)
        if np.ndim(z) or counts.size <= n:
            return clopper_pearson_reach(counts, n, z, side)
        return clopper_pearson_reach(np.arange(n + 1), n, z, side)[counts.astype(np.intp)]

    def subset(self, kept: Indices) -> Law:
        return RightOrWrong(self.scores[:, kept], self.sample)

    def centred(self, codes: Indices) -> Law:
        return Scores(self.shares, self.correlation_df, codes, self.sample, len(self.scores)).centred(codes)
