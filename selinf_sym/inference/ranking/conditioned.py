"""The largest standardised difference under any covariance, sampled given that one pair passes a threshold.

The probability that any pair passes is the union bound times the mean of 1/(the number that do), as in Owen,
Maximov and Chertkov (2019). Nearly collinear pairs pass in crowds, which would then take nearly all the
draws. So a pair is forced with a chance, its share, that is less in a crowd, and counts for as little.
Where the union bound is far too high, up to half of the draws are plain ones, which bounds every weight.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr

from ..._validate import Floats, Indices
from ...model.dependence import ROUNDING, covariance_of
from ...render import progress_bar
from ..critical_values import quantile
from .pairs import BLOCK, Mask, Pairs, row_blocks
from .simulated import Sampler, TailSample

# The differences that one constant may compute, which is a few minutes' work, and the draws that it may hold.
MAX_WORK, MAX_DRAWS = 1e11, 1e7
# A sample with more differences than this shows its progress.
LONG_WORK = 3e8
# Plain draws are kept for reuse up to this many bytes.
KEPT = 2**29
# Float32 serves while each difference's standard error is at least this share of its items': for the draws,
# and for the covariance, whose rounding error is divided by two such standard errors.
SINGLE_DRAWS, SINGLE_COVARIANCE = 1e-3, 1e-2
# An item passes with its neighbour if their difference has at most this share of the pair's standard error.
NEAR = 0.3
# All pairs are sorted into this many kinds, by half octaves of their standard errors.
KINDS = 32
# The share of plain draws rises towards PLAIN, and is half of that at this union bound.
PLAIN, LOOSE_UNION = 0.5, 4

# From errors with one row for each draw, to each draw's maximum and the total share of the pairs that pass.
Count = Callable[[Any], tuple[Any, Any]]


@dataclass
class Stream:
    """The pairs `first` - `second` of one constant, and their `shares` of the draws.

    So many `blocks` of plain draws are used up. `forced` holds the pair that each of the last draws forced,
    or -1.
    """

    first: Indices
    second: Indices
    shares: Floats
    blocks: int = 0
    forced: Indices = field(default_factory=lambda: np.empty(0, np.intp))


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
        cov = (
            covariance_of(pairs.noise) / pairs.noise.se.max() ** 2
            if not pairs.noise.independent
            else np.diag(unit**2)
        )
        # Differences ignore an error that all items share, so a weighted mean is taken out.
        weights = (unit.min() / unit) ** 2 / ((unit.min() / unit) ** 2).sum()
        shared = cov @ weights
        cov = cov - (shared + shared[:, None]) + shared @ weights
        self.own = np.sqrt(np.maximum(cov.diagonal(), 1e-16 * unit**2))
        closest = np.min(se / self.own, where=se > 0, initial=1) * (self.own.min() > 1e-15)
        self.dtype = np.float32 if closest >= SINGLE_DRAWS else np.float64
        self.cov, self.se = cov.astype(np.float32 if closest >= SINGLE_COVARIANCE else np.float64), se
        self.inverse = np.divide(1, se, out=np.zeros_like(se), where=se > 0).astype(self.dtype)
        self.correlation = cov / self.own / self.own[:, None]
        # The chance of forcing each kind of pair, which is tuned as draws come in.
        self._chances = np.ones(KINDS)

    def joint(self, active: Mask) -> Sampler:
        """Return the sampler for the largest of the differences row - column that are `active`."""
        active = active & (self.se > 0)
        first, second = np.nonzero(active)
        stream, kind = Stream(first, second, np.empty(0)), self._kinds[active]
        sizes = np.maximum(np.bincount(kind, minlength=KINDS), 1)

        def sampler(c: float, draws: int) -> TailSample:
            shares = (self._chances / sizes).astype(self.dtype)[self._kinds]
            stream.shares = shares[active].astype(float)
            sample = self._sample(stream, c, draws, *self._pruned(active, shares, c))
            if (forcing := stream.forced >= 0).any():
                self._chances *= _balance(kind[stream.forced[forcing]], sample.weights[forcing])
            return sample

        return sampler

    @cached_property
    def _kinds(self) -> Indices:
        """For each pair, how many half octaves its standard error lies below the greatest."""
        ratio = self.se.max() / np.where(self.se > 0, self.se, np.inf)
        return (2 * np.log2(np.maximum(ratio, 1))).clip(max=KINDS - 1).astype(np.int8)

    def item(self, row: int, above: Mask, below: Mask) -> Sampler:
        """Return the sampler for one item's differences from the rivals that may not lead and trail it."""
        leaders, trailers = (np.flatnonzero(mask & (self.se[row] > 0)) for mask in (above, below))
        shares = self._item_shares[:, row].copy()
        stream = Stream(
            np.append(leaders, np.full(trailers.size, row)),
            np.append(np.full(leaders.size, row), trailers),
            shares[np.append(leaders, trailers)].astype(float),
        )
        scale = np.where(above, self.inverse[row], -self.inverse[row] * below)
        # Clearing the sign bit takes the absolute value, for just the rivals that count on both sides.
        integers = np.dtype(f"i{scale.itemsize}")
        bits = np.where(above & below, np.iinfo(integers).max, -1).astype(integers)

        def sampler(c: float, draws: int) -> TailSample:
            def count(t: Any) -> tuple[Any, Any]:
                t -= t[:, [row]]
                t *= scale
                np.bitwise_and(t.view(integers), bits, out=t.view(integers))
                return t.max(axis=1), (t > c).astype(self.dtype) @ shares

            return self._sample(stream, c, draws, count, self.p)

        return sampler

    @cached_property
    def _item_shares(self) -> Any:
        """One over the number of items that could stand in for the row's, in its pair with the column's."""
        crowds = [np.searchsorted(np.sort(se), NEAR * se, side="right") for se in self.se]
        return (1 / np.array(crowds)).astype(self.dtype)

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
        if (block + 1) * errors.nbytes <= KEPT:
            self.kept[block] = errors
        return errors

    def _sample(self, stream: Stream, c: float, draws: int, count: Count, cost: float) -> TailSample:
        """Return the stream's next draws, each of which computes `cost` differences."""
        if not stream.first.size:
            return TailSample(np.empty(0), np.empty(0), draws)
        rng, df = np.random.default_rng([self.seed, 1, stream.blocks]), self.df
        tail, total = ndtr(-c) if df is None else stdtr(df, -c), stream.shares.sum()
        unforced = PLAIN / (1 + LOOSE_UNION / (stream.first.size * tail))
        forcing = rng.random(draws) >= unforced
        forced = rng.choice(stream.first.size, draws, p=stream.shares / total)
        t = quantile(tail * (1 - rng.random(draws)), df)
        if df is not None:
            # Given a t statistic, the estimate of the variance is a chi-square on one more degree of freedom.
            spread = np.sqrt((df + forcing * t**2) / rng.chisquare(df + forcing)).astype(self.dtype)
        maxima, passing = np.empty((2, draws))
        with progress_bar("Simulating", draws, None if cost * draws > LONG_WORK else False) as advance:
            for block in row_blocks(draws, 1, self.rows):
                pairs = forced[block]
                errors = self._plain(stream.blocks)[: pairs.size]
                stream.blocks += 1
                if df is not None:
                    errors = errors * spread[block, None]
                j, k = stream.first[pairs], stream.second[pairs]
                maxima[block], passing[block] = count(self._given(errors, j, k, t[block], forcing[block]))
                advance(pairs.size)
        stream.forced = np.where(forcing, forced, -1)
        # Rounding must not hide the pair that was forced.
        passing = np.maximum(passing, stream.shares[forced] * forcing)
        weights = (passing > 0) / (unforced + (1 - unforced) * passing / (total * tail))
        return TailSample(np.maximum(maxima, c), weights / draws, draws, min(MAX_WORK / cost, MAX_DRAWS))

    def _given(self, plain: Any, j: Indices, k: Indices, t: Floats, forcing: Mask) -> Any:
        """Return the draws, those `forcing` moved by regression until the standardised j - k is t."""
        inverse, every = self.inverse[j, k] * forcing, np.arange(j.size)
        shift = (t.astype(self.dtype) - (plain[every, j] - plain[every, k]) * inverse) * inverse
        errors = self.cov.take(j, axis=0)
        errors -= self.cov.take(k, axis=0)
        errors = errors.astype(self.dtype, copy=False)
        errors *= shift[:, None]
        errors += plain
        return errors

    def _pruned(self, active: Mask, shares: Any, c: float) -> tuple[Count, float]:
        """Return a count that passes over most pairs, and its cost.

        If a pair's standard error is at least a_j + a_k, it can pass c only if j's error is above c a_j or
        k's is below -c a_k. The pairs that are closer are always computed.
        """
        ratio = self.se / (self.own + self.own[:, None])
        cuts = np.linspace(0.1, 0.9, 17)
        costs = np.searchsorted(np.sort(ratio[active]), cuts) + 4 * self.p * (1 + self.p * ndtr(-c * cuts))
        cut = cuts[costs.argmin()]
        first, second = np.nonzero(active & (ratio < cut))
        close, far = self.inverse[first, second, None], self.inverse * (active & (ratio >= cut))
        bounds, reverse = (c * cut * self.own).astype(self.dtype), far.T.copy()
        close_shares = shares[first, second]

        def count(errors: Any) -> tuple[Any, Any]:
            maxima, passing = np.zeros((2, len(errors)), self.dtype)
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
                    t = rivals.take(draw, axis=0)
                    np.subtract(own[draw, item, None], t, out=t)
                    t *= inverse.take(item, axis=0)
                    largest = t.max(axis=1)
                    np.maximum.at(maxima, draw, largest)
                    hit = np.flatnonzero(largest > c)
                    np.add.at(passing, draw[hit], np.einsum("ij,ij->i", t[hit] > c, shares[item[hit]]))
            columns = errors.T.copy()
            for block in row_blocks(first.size, len(errors)):
                t = columns.take(first[block], axis=0)
                t -= columns.take(second[block], axis=0)
                t *= close[block]
                largest = t.max(axis=0)
                np.maximum(maxima, largest, out=maxima)
                hit = np.flatnonzero(largest > c)
                passing[hit] += close_shares[block] @ (t.take(hit, axis=1) > c)
            return maxima, passing

        return count, float(costs.min())


def _balance(kinds: Indices, weights: Floats) -> Floats:
    """Return factors for the shares of the kinds of pair, from the kind that each draw forced and its weight.

    The variance is least when the mean squared weight is the same for every kind. A kind with few draws
    stays about where it is.
    """
    squares = weights**2 / np.mean(weights**2)
    return np.sqrt((np.bincount(kinds, squares, KINDS) + 3) / (np.bincount(kinds, minlength=KINDS) + 3))
