"""Samplers for the differences between items under any covariance.

Nearly collinear pairs pass in clusters, which would then take nearly all the draws. So a pair's share of the
draws is less in a cluster.
"""

from functools import cached_property

import numpy as np
from scipy.special import ndtr

from ..._validate import Indices, Mask
from ...model.dependence import ROUNDING, covariance_of
from ..critical_values.conditioned import Counted, Errors, Family, Numbers, row_blocks
from ..critical_values.simulated import Sampler, TailSample
from .pairs import Pairs

# Float32 serves while each difference's standard error is at least this share of its items': for the draws,
# and for the covariance, whose rounding error is divided by two such standard errors.
SINGLE_DRAWS, SINGLE_COVARIANCE = 1e-3, 1e-2
# An item passes with its neighbour if their difference has at most this share of the pair's standard error.
NEAR = 0.3
# All pairs are sorted into this many kinds, by half octaves of their standard errors.
KINDS = 32


class Differences:
    """The standard errors `se` of the differences of `pairs`, and the draws that their samplers share."""

    def __init__(self, pairs: Pairs, seed: int) -> None:
        items = np.arange(pairs.p)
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
        dtype = np.float32 if closest >= SINGLE_DRAWS else np.float64
        self.se = se
        self.inverse: Numbers = np.divide(1, se, out=np.zeros_like(se), where=se > 0).astype(dtype)
        values, vectors = np.linalg.eigh(cov / self.own / self.own[:, None])
        used = values > 1e-14 * values[-1]
        root = (vectors[:, used] * np.sqrt(values[used]) * self.own[:, None]).T.astype(dtype, order="C")
        cov = cov.astype(np.float32 if closest >= SINGLE_COVARIANCE else np.float64)
        self.errors = Errors(cov, root, pairs.noise.df, seed)
        # The chance of forcing each kind of pair, which is tuned as draws come in.
        self._chances = np.ones(KINDS)

    def item(self, row: int, alpha: float, sides: Mask) -> Sampler:
        """Return the sampler for one item. The two `sides` mark the rivals that may not lead and trail it."""
        family = self.errors.against(row, self.inverse[row], self._item_shares[:, row].copy(), *sides)
        return lambda c, used, draws: self.errors.sample(family, alpha, c, used, draws)[0]

    @cached_property
    def _item_shares(self) -> Numbers:
        """One over the number of items that could stand in for the row's, in its pair with the column's."""
        clusters = [np.searchsorted(np.sort(se), NEAR * se, side="right") for se in self.se]
        return (1 / np.array(clusters)).astype(self.inverse.dtype)

    def joint(self, alpha: float, active: Mask) -> Sampler:
        """Return the sampler for the largest of the differences row - column that are `active`."""
        active = active & (self.se > 0)
        kind = self._kinds[active]
        sizes = np.maximum(np.bincount(kind, minlength=KINDS), 1)

        def sampler(c: float, used: int, draws: int) -> TailSample:
            shares = (self._chances / sizes).astype(self.inverse.dtype)[self._kinds]
            sample, forced = self.errors.sample(self._pruned(active, shares, c), alpha, c, used, draws)
            # The variance is least when the mean squared weight is the same for every kind. A kind with few
            # draws stays about where it is.
            kinds, squares = kind[forced[forced >= 0]], sample.weights[forced >= 0] ** 2
            if squares.any():
                sums = np.bincount(kinds, squares / squares.mean(), KINDS)
                self._chances *= np.sqrt((sums + 3) / (np.bincount(kinds, minlength=KINDS) + 3))
            return sample

        return sampler

    @cached_property
    def _kinds(self) -> Indices:
        """For each pair, how many half octaves its standard error lies below the greatest."""
        ratio = self.se.max() / np.where(self.se > 0, self.se, np.inf)
        return (2 * np.log2(np.maximum(ratio, 1))).clip(max=KINDS - 1).astype(np.int8)

    def _pruned(self, active: Mask, shares: Numbers, near: float) -> Family:
        """Return the active pairs, with a count that passes over most of them for a c that is `near`.

        If a pair's standard error is at least a_j + a_k, it can pass c only if j's error is above c a_j or
        k's is below -c a_k. The pairs that are closer are always computed.
        """
        p, cov, ratio = self.own.size, self.errors.cov, self.se / (self.own + self.own[:, None])
        cuts = np.linspace(0.1, 0.9, 17)
        costs = np.searchsorted(np.sort(ratio[active]), cuts) + 4 * p * (1 + p * ndtr(-near * cuts))
        cut = cuts[costs.argmin()]
        first, second = np.nonzero(active & (ratio < cut))
        close, far = self.inverse[first, second, None], self.inverse * (active & (ratio >= cut))
        reach, reverse, close_shares = (cut * self.own).astype(far.dtype), far.T.copy(), shares[first, second]

        def count(c: float, plain: Numbers, j: Indices, a: Numbers, k: Indices, b: Numbers) -> Counted:
            errors = (plain + a[:, None] * cov[j] + b[:, None] * cov[k]).astype(plain.dtype, copy=False)
            maxima, passing = np.zeros((2, len(errors)), errors.dtype)
            high = errors > c * reach
            # A pair with a high item and a low one is counted with the high one.
            lowered = np.where(high, np.inf, -errors).clip(max=1e15)
            for marked, own, rivals, inverse in (
                (high, errors, errors, far),
                (errors < -c * reach, -errors, lowered, reverse),
            ):
                draws, items = np.nonzero(marked)
                for block in row_blocks(draws.size, p):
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

        rows, columns = np.nonzero(active)
        return Family(rows, columns, self.inverse[active], shares[active], count, float(costs.min()))
