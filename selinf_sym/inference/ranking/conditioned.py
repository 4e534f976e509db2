"""The largest standardised difference under any covariance, sampled given that one pair passes a threshold.

The probability that any pair passes is the union bound times the mean of 1/(the number that do), as in Owen,
Maximov and Chertkov (2019).
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr

from ..._validate import Indices
from ...data.noise import ROUNDING
from ...render import progress_bar
from ..constants import quantile
from .pairs import BLOCK, Mask, Pairs, row_blocks
from .simulated import Sample, Sampler

# The differences that one sample may compute, for all pairs and for those of one item: about 10 s and 0.1 s.
JOINT_WORK, ITEM_WORK = 4e9, 5e7
# A sample with more differences than this shows its progress.
LONG_WORK = 3e8
# Plain draws are kept for reuse up to this many numbers.
KEPT = 2**25
# Float32 serves while each difference's standard error is at least this share of its items'.
SINGLE_PRECISION = 1e-2

# From errors with one row for each draw, to each draw's maximum and its number of pairs above the threshold.
Count = Callable[[Any], tuple[Any, Any]]


class Conditioned:
    """Samplers for the differences of `pairs`, which share their plain draws."""

    def __init__(self, pairs: Pairs, seed: int) -> None:
        self.p, self.df, self.seed = pairs.p, pairs.noise.df, seed
        self.rows = max(BLOCK // self.p, 64)
        self.kept: dict[int, Any] = {}
        items = np.arange(self.p)
        se, unit = pairs.se(items[:, None], items), pairs.noise.se / pairs.noise.se.max()
        # A difference whose variance is rounding error needs no allowance.
        se[se**2 < 2 * ROUNDING * (unit**2 + unit[:, None] ** 2)] = 0
        np.fill_diagonal(se, 0)
        cov = np.diag(unit**2) if pairs.noise.cov is None else pairs.noise.cov / pairs.noise.se.max() ** 2
        # Differences ignore an error that all items share, so a weighted mean is taken out.
        weights = (unit.min() / unit) ** 2 / ((unit.min() / unit) ** 2).sum()
        shared = cov @ weights
        cov = cov - (shared + shared[:, None]) + shared @ weights
        self.own = np.sqrt(np.maximum(cov.diagonal(), 1e-16 * unit**2))
        single = ((se == 0) | (se >= SINGLE_PRECISION * self.own)).all() and self.own.min() > 1e-15
        self.dtype = np.float32 if single else np.float64
        self.cov, self.se = cov.astype(self.dtype), se
        self.inverse = np.divide(1, se, out=np.zeros_like(se), where=se > 0).astype(self.dtype)
        self.correlation = cov / self.own / self.own[:, None]

    def joint(self, active: Mask, c: float, draws: int) -> Sample:
        """Sample the largest of the differences row - column that are `active`."""
        active = active & (self.se > 0)
        first, second = np.nonzero(active)
        return self._sample(first, second, c, draws, *self._pruned(active, c), JOINT_WORK)

    def item(self, row: int, above: Mask, below: Mask) -> Sampler:
        """Return the sampler for one item's differences from the rivals that may not lead and trail it."""
        leaders, trailers = (np.flatnonzero(mask & (self.se[row] > 0)) for mask in (above, below))
        first = np.append(leaders, np.full(trailers.size, row))
        second = np.append(np.full(leaders.size, row), trailers)
        leading, trailing = self.inverse[row] * above, -self.inverse[row] * below

        def sampler(c: float, draws: int) -> Sample:
            def count(errors: Any) -> tuple[Any, Any]:
                errors -= errors[:, [row]]
                t = np.maximum(errors * leading, errors * trailing) if trailers.size else errors * leading
                return _above(t, c, axis=1)

            return self._sample(first, second, c, draws, count, self.p, ITEM_WORK)

        return sampler

    @cached_property
    def _root(self) -> Any:
        values, vectors = np.linalg.eigh(self.correlation)
        used = values > 1e-14 * values[-1]
        return (vectors[:, used] * np.sqrt(values[used]) * self.own[:, None]).T.astype(self.dtype, order="C")

    def _plain(self, block: int) -> Any:
        if block in self.kept:
            return self.kept[block]
        rng = np.random.default_rng([self.seed, 0, block])
        errors = rng.standard_normal((self.rows, len(self._root)), self.dtype) @ self._root
        if (block + 1) * errors.size <= KEPT:
            self.kept[block] = errors
        return errors

    def _sample(
        self, first: Indices, second: Indices, c: float, draws: int, count: Count, cost: float, work: float
    ) -> Sample:
        """Sample given that a random one of the pairs passes c. A draw costs `cost` of the `work` allowed."""
        if not first.size:
            return Sample(np.empty(0), np.empty(0), draws)
        rng, df = np.random.default_rng([self.seed, 1, draws]), self.df
        tail = ndtr(-c) if df is None else stdtr(df, -c)
        forced = rng.integers(first.size, size=draws)
        t = quantile(tail * (1 - rng.random(draws)), df)
        # Given a t statistic, the estimate of the variance is a chi-square on one more degree of freedom.
        spread = None if df is None else np.sqrt((df + t**2) / rng.chisquare(df + 1, draws))
        maxima, counts = np.empty((2, draws))
        with progress_bar("Simulating", draws, None if cost * draws > LONG_WORK else False) as advance:
            for number, block in enumerate(row_blocks(draws, 1, self.rows)):
                j, k = first[forced[block]], second[forced[block]]
                plain, inverse, every = self._plain(number)[: j.size], self.inverse[j, k], np.arange(j.size)
                if spread is not None:
                    plain = plain * spread[block, None].astype(self.dtype)
                shift = (
                    t[block].astype(self.dtype) - (plain[every, j] - plain[every, k]) * inverse
                ) * inverse
                errors = self.cov[j] - self.cov[k]
                errors *= shift[:, None]
                errors += plain
                maxima[block], counts[block] = count(errors)
                advance(j.size)
        weights = first.size * tail / draws / np.maximum(counts, 1)
        return Sample(np.maximum(maxima, c), weights, draws, work / (max(cost, 200) * draws))

    def _pruned(self, active: Mask, c: float) -> tuple[Count, float]:
        """Return a count that passes over most pairs, and its cost.

        If a pair's standard error is at least a_j + a_k, it can pass c only if j's error is above c a_j or
        k's is below -c a_k. The pairs that are closer are always computed.
        """
        ratio = self.se / (self.own + self.own[:, None])
        shares = np.linspace(0.1, 0.9, 17)
        costs = np.searchsorted(np.sort(ratio[active]), shares) + 4 * self.p * (
            1 + self.p * ndtr(-c * shares)
        )
        share = shares[costs.argmin()]
        first, second = np.nonzero(active & (ratio < share))
        close, far = self.inverse[first, second, None], self.inverse * (active & (ratio >= share))
        bounds, reverse = (c * share * self.own).astype(self.dtype), far.T.copy()

        def count(errors: Any) -> tuple[Any, Any]:
            maxima, counts = np.zeros(len(errors), self.dtype), np.zeros(len(errors), np.intp)
            high = errors > bounds
            # A pair with a high item and a low one is counted with the high one.
            lowered = np.where(high, np.inf, -errors).clip(max=1e15)
            for marked, own, rivals, inverse in (
                (high, errors, errors, far),
                (errors < -bounds, -errors, lowered, reverse),
            ):
                draws, items = np.nonzero(marked)
                for block in row_blocks(draws.size, self.p):
                    draw, item = draws[block], items[block]
                    largest, passing = _above(
                        (own[draw, item, None] - rivals[draw]) * inverse[item], c, axis=1
                    )
                    np.maximum.at(maxima, draw, largest)
                    np.add.at(counts, draw, passing)
            columns = errors.T.copy()
            for block in row_blocks(first.size, len(errors)):
                largest, passing = _above(
                    (columns[first[block]] - columns[second[block]]) * close[block], c, axis=0
                )
                maxima, counts = np.maximum(maxima, largest), counts + passing
            return maxima, counts

        return count, float(costs.min())


def _above(t: Any, c: float, axis: int) -> tuple[Any, Any]:
    """Return the greatest of t, and how many pass c."""
    return t.max(axis=axis), (t > c).view(np.uint8).sum(
        axis=axis, dtype=np.uint16 if t.shape[axis] < 2**16 else np.intp
    )
