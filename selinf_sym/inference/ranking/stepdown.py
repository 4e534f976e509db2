"""Rank intervals by step-down (Mogstad, Romano, Shaikh and Wilhelm), and who may be in the top k."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...render import progress_bar
from ..critical_values import quantile, unrelated_constant
from ..critical_values.conditioned import row_blocks
from ..critical_values.simulated import ACCURACY, Sampler, bracket
from .differences import Differences
from .extremes import sample_extremes
from .integral import ItemIntegral
from .pairs import Pairs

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

    @cached_property
    def together(self) -> tuple[Indices, Indices]:
        """The numbers of items that are better and worse than each, with no error at all at 1 - alpha."""
        pairs = self.pairs.among(self.pairs.p * (self.pairs.p - 1), self.alpha)
        sampler = partial(self.joint_sampler, rng=np.random.default_rng(self.seed))
        separated = pairs.separated(self._step_down(sampler, pairs.separated, pairs.ceiling)[1])
        return separated.sum(axis=0), separated.sum(axis=1)

    def _step_down(
        self,
        sampler: Callable[[Mask], Sampler],
        decided: Callable[[float], Mask],
        c: float,
        slack: float = 0,
        low: float = 0,
    ) -> tuple[float, float]:
        """Return bounds on the constant at which a simulated step-down from c ends. `low` is a guess.

        `decided(c)` marks the pairs that c decides, and `sampler` takes the others, with an item and itself.
        """

        @cache
        def left(c: float) -> int:
            found = decided(c)
            return found.size - len(found) - int(np.count_nonzero(found))

        def overtaken(low: float, high: float) -> bool:
            """Whether this step decides enough pairs to be followed by another. It then needs no accuracy."""
            return left(high) < before and (left(low) + left(high)) / 2 < (1 - FEW) * before

        def settled(low: float, high: float) -> bool:
            return overtaken(low, high) or left(min(low + slack, high)) == left(high)

        accuracy = self.accuracy
        while before := left(c):
            low, c = bracket(sampler(~decided(c)), self.alpha, self.df, c, settled, accuracy, low)
            if not overtaken(low, c):
                if not (
                    self.independent
                    and self.df is None
                    and accuracy > FINE
                    and 0 < left(c) - left(low) <= IN_DOUBT
                ):
                    break
                accuracy = FINE
        return low, c

    def separately(self) -> tuple[Indices, Indices]:
        """Return the numbers of items that are better and worse than each, by its own step-down."""
        p, counts = self.pairs.p, np.zeros((2, self.pairs.p), np.intp)
        if p == 1:
            return counts[0], counts[1]
        pairs = self.pairs.among(2 * p - 2, self.alpha)
        long = p >= (LONG_INDEPENDENT if self.independent else LONG_CORRELATED)
        with progress_bar("Ranking", p, None if long else False) as advance:
            for rows, decided in (self._integrated if self.independent else self._simulated)(pairs):
                counts[:, rows] = decided
                advance(rows.size)
        return counts[0], counts[1]

    def _integrated(self, pairs: Pairs) -> Iterator[tuple[Indices, Indices]]:
        """Yield blocks of independent items, which step down together, with their counts."""
        items, integral = np.arange(pairs.p), ItemIntegral(pairs.noise.se, self.alpha, self.df)
        for block in row_blocks(pairs.p, pairs.p, 2**22):
            rows = items[block]
            c, before = np.full(rows.size, pairs.ceiling), np.full(rows.size, -1)
            while rows.size:
                decided = np.stack([pairs.rivals(rows, c, better) for better in (True, False)])
                counts = decided.sum(axis=2)
                again = counts.sum(axis=0) > before
                yield rows[~again], counts[:, ~again]
                rows, c, before = rows[again], c[again], counts.sum(axis=0)[again]
                if rows.size:
                    c = np.minimum(integral(rows, *(~decided[:, again] & (items != rows[:, None]))), c)

    def _simulated(self, pairs: Pairs) -> Iterator[tuple[Indices, Indices]]:
        """Yield correlated items one by one, with their counts. Each constant is a guess at the next."""
        items, low = np.arange(pairs.p), 0.0
        for row in range(pairs.p):
            first = np.array([items, np.full_like(items, row)])
            decided = cache(partial(pairs.beats, first, first[::-1]))
            sampler = partial(self._differences.item, row, self.alpha)
            low, c = self._step_down(sampler, decided, pairs.ceiling, self.slack, low)
            yield items[[row]], decided(c).sum(axis=1, keepdims=True)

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

        def settled(row: Indices, low: float, high: float) -> bool:
            low = min(low + self.slack, high)
            return np.array_equal(outcome(row, np.array([low])), outcome(row, np.array([high])))

        found = summary(strict.T)
        rows = np.flatnonzero((summary(lenient.T) != found).any(axis=1))
        above, c = np.arange(p) != rows[:, None], np.full(rows.size, most)
        sides = np.stack([above, np.zeros_like(above)])
        if not self.independent:
            for i, row in enumerate(rows.tolist()):
                sampler = self._differences.item(row, alpha, sides[:, i])
                c[i] = bracket(sampler, alpha, self.df, most, partial(settled, rows[[i]]), self.accuracy)[1]
        elif rows.size:
            c = np.minimum(ItemIntegral(pairs.noise.se, alpha, self.df)(rows, *sides), most)
        found[rows] = outcome(rows, c)
        hopeful[hopeful] = found[:, 1:].sum(axis=0) >= p - k
        return ~found[:, 0], hopeful

    def release(self) -> None:
        """Free the draws that were kept for reuse. Their seeds give the same ones again."""
        if "_differences" in vars(self):
            self._differences.errors.kept.clear()

    @cached_property
    def _differences(self) -> Differences:
        return Differences(self.pairs, self.seed)

    def joint_sampler(self, active: Mask, rng: np.random.Generator) -> Sampler:
        """Return the sampler for the largest of the differences row - column that are `active`."""
        if not self.independent or self.df is not None:
            return self._differences.joint(self.alpha, active)
        se = self.pairs.noise.se / self.pairs.noise.se.max()
        return lambda c, _, draws: sample_extremes(se, active, c, draws / self.alpha, rng)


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
