"""Rank intervals by step-down (Mogstad, Romano, Shaikh and Wilhelm), and who may be in the top k."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from ..._validate import Floats, Indices
from ...render import progress_bar
from ..critical_values import quantile, unrelated_constant
from .conditioned import Conditioned
from .extremes import sample_extremes
from .integral import ItemIntegral
from .pairs import Mask, Pairs, row_blocks
from .simulated import ACCURACY, Sampler, bracket

# Early steps only find which pairs are left, and need no more accuracy than this.
ROUGH = 0.1
# Where errors are cheap to simulate and at most so many pairs are in doubt, more accuracy often settles them.
FINE, IN_DOUBT = 0.005, 2
# Up to so many correlated items, any pair in doubt gets that accuracy, which takes tens of milliseconds.
CHEAP_ITEMS = 50
# A step that rejects less than this share of the pairs left would move the constant by less than 0.002.
FEW = 0.005
# With at least this many items for each in the top k, constants for single items beat the one for all pairs.
ITEMS_PER_PLACE = 6
# From this many items on, a pass over them shows its progress: if they are correlated, and if not.
LONG_CORRELATED, LONG_INDEPENDENT = 100, 2000


class Comparisons:
    """Tests of all the pairs."""

    def __init__(self, pairs: Pairs, alpha: float, seed: int) -> None:
        self.pairs, self.alpha, self.seed, self.df = pairs, alpha, seed, pairs.noise.df
        self.independent = pairs.noise.independent
        # Among many items, one's search ends once its answer is that of a constant good to ACCURACY.
        self.slack = ACCURACY if not self.independent and pairs.p >= LONG_CORRELATED else 0.0
        self.accuracy = FINE if not self.independent and pairs.p <= CHEAP_ITEMS else ACCURACY
        self._integrals: dict[float, ItemIntegral] = {}

    @cached_property
    def together(self) -> tuple[Indices, Indices]:
        """The numbers of items that are better and worse than each, with no error at all at 1 - alpha."""
        pairs = self.pairs.among(self.pairs.p * (self.pairs.p - 1), self.alpha)
        separated = pairs.separated(self._joint_constant(pairs))
        return separated.sum(axis=0), separated.sum(axis=1)

    def _joint_constant(self, pairs: Pairs) -> float:
        """Return the constant at which the step-down over all pairs ends."""
        p, rng = pairs.p, np.random.default_rng(self.seed)

        @cache
        def left(c: float) -> int:
            return p * (p - 1) - int(np.count_nonzero(pairs.separated(c)))

        def step_down(c: float, accuracy: float) -> tuple[float, float]:
            before, excess = np.inf, 0.0
            while 0 < left(c) < (1 - FEW) * before:
                before, active = left(c), ~pairs.separated(c)
                np.fill_diagonal(active, False)
                sampler = self.joint_sampler(active, rng)
                c, excess = bracket(
                    sampler, self.alpha, self.df, c, lambda a, b: left(a) == left(b), accuracy
                )
            return c, excess

        c, excess = step_down(step_down(pairs.ceiling, ROUGH)[0], self.accuracy)
        if self.independent and self.df is None and 0 < left(c) - left(c - excess) <= IN_DOUBT:
            c = step_down(c, FINE)[0]
        return c

    def separately(self) -> tuple[Indices, Indices]:
        """Return the numbers of items that are better and worse than each, by its own step-down."""
        p = self.pairs.p
        pairs, counts = self.pairs.among(2 * p - 2, self.alpha), np.zeros((2, p), np.intp)
        if p == 1:
            return counts[0], counts[1]

        with self._progress() as advance:
            for block in row_blocks(p, p, 2**22 if self.independent else 1):
                rows = np.arange(p)[block]
                c = np.full(rows.size, pairs.ceiling)
                for accuracy in (ACCURACY,) if self.independent else (ROUGH, self.accuracy):
                    counts[:, rows] = self._step_down_items(pairs, rows, c, accuracy)
                advance(rows.size)
        return counts[0], counts[1]

    def _step_down_items(self, pairs: Pairs, rows: Indices, c: Floats, accuracy: float) -> Indices:
        """Lower each row's constant `c` in place, and return its numbers of better and worse rivals."""
        p = pairs.p

        def outcome(rows: Indices, c: Floats) -> Mask:
            return np.stack([pairs.rivals(rows, c, better=True), pairs.rivals(rows, c, better=False)])

        moving, rejected = np.arange(rows.size), outcome(rows, c)
        counts = rejected.sum(axis=2)
        while moving.size:
            above, below = ~rejected & (np.arange(p) != rows[moving, None])
            c[moving] = self._item_constants(
                rows[moving], above, below, self.alpha, c[moving], outcome, accuracy
            )
            rejected = outcome(rows[moving], c[moving])
            gained = rejected.sum(axis=2) - counts[:, moving]
            counts[:, moving] += gained
            again = gained.sum(axis=0) > (0 if self.independent else FEW * p)
            moving, rejected = moving[again], rejected[:, again]
        return counts

    def top(self, k: int) -> tuple[Mask, Mask]:
        """Return masks of the items that could be among the k best, and of those that surely are.

        Both are right unless an item outside the true top k beats one inside it.
        """
        p = self.pairs.p
        if k == p:
            return np.ones(p, bool), np.ones(p, bool)
        if min(k, p - k) > max(p // ITEMS_PER_PLACE, 1):
            better, worse = self.together
            return better < k, worse >= p - k
        if 2 * k <= p:
            return self._few_best(self.pairs, k)
        could, surely = self._few_best(self.pairs.reversed(), p - k)
        return ~surely, ~could

    def _few_best(self, pairs: Pairs, k: int) -> tuple[Mask, Mask]:
        """Allow each of the true top k a chance of alpha/k of being beaten. Gupta's rule is k = 1."""
        p, alpha = pairs.p, self.alpha / k
        pairs = pairs.among(p - 1, alpha)
        least, most = float(quantile(alpha, self.df)), pairs.ceiling
        lenient, strict = pairs.separated(least), pairs.separated(most)
        # Only these can beat enough others to be sure of a place.
        hopeful = lenient.sum(axis=1) >= p - k

        def summary(better: Mask) -> Mask:
            return np.c_[better.sum(axis=1) >= k, better[:, hopeful]]

        def outcome(rows: Indices, c: Floats) -> Mask:
            return summary(pairs.rivals(rows, c, better=True))

        found = summary(strict.T)
        rows = np.flatnonzero((summary(lenient.T) != found).any(axis=1))
        if rows.size:
            above = np.arange(p) != rows[:, None]
            c = self._item_constants(
                rows, above, np.zeros_like(above), alpha, np.full(rows.size, most), outcome, self.accuracy
            )
            found[rows] = outcome(rows, c)
        hopeful[hopeful] = found[:, 1:].sum(axis=0) >= p - k
        return ~found[:, 0], hopeful

    def _item_constants(
        self,
        rows: Indices,
        above: Mask,
        below: Mask,
        alpha: float,
        most: Floats,
        outcome: Callable[[Indices, Floats], Mask],
        accuracy: float,
    ) -> Floats:
        """Return a constant, at most `most`, for each row. It is refined only while `outcome` can change."""
        if self.independent:
            return np.minimum(self._integral(alpha)(rows, above, below), most)

        def settled(row: Indices, low: float, high: float) -> bool:
            low = min(low + self.slack, high)
            return np.array_equal(outcome(row, np.array([low])), outcome(row, np.array([high])))

        constants = np.empty(rows.size)
        for i, row in enumerate(rows):
            sampler = self._conditioned.item(row, above[i], below[i])
            constants[i] = bracket(sampler, alpha, self.df, most[i], partial(settled, rows[[i]]), accuracy)[0]
        return constants

    def _integral(self, alpha: float) -> ItemIntegral:
        if alpha not in self._integrals:
            self._integrals[alpha] = ItemIntegral(self.pairs.noise.se, alpha, self.df)
        return self._integrals[alpha]

    def release(self) -> None:
        """Free the draws that were kept for reuse. Their seeds give the same ones again."""
        if "_conditioned" in vars(self):
            self._conditioned.kept.clear()

    @cached_property
    def _conditioned(self) -> Conditioned:
        return Conditioned(self.pairs, self.seed)

    def joint_sampler(self, active: Mask, rng: np.random.Generator) -> Sampler:
        """Return the sampler for the largest of the differences row - column that are `active`."""
        if not self.independent or self.df is not None:
            return self._conditioned.joint(active)
        se = self.pairs.noise.se / self.pairs.noise.se.max()
        return lambda c, draws: sample_extremes(se, active, c, draws / self.alpha, rng)

    def _progress(self) -> Any:
        long = self.pairs.p >= (LONG_INDEPENDENT if self.independent else LONG_CORRELATED)
        return progress_bar("Ranking", self.pairs.p, None if long else False)


class MarginalComparisons(Comparisons):
    """Tests for an unknown dependence: one item beats another if their joint intervals do not overlap."""

    @cached_property
    def together(self) -> tuple[Indices, Indices]:
        separated = self.pairs.separated(unrelated_constant(self.pairs.noise, self.pairs.p, self.alpha))
        return separated.sum(axis=0), separated.sum(axis=1)

    def separately(self) -> tuple[Indices, Indices]:
        return self.together

    def top(self, k: int) -> tuple[Mask, Mask]:
        better, worse = self.together
        return better < k, worse >= self.pairs.p - k
