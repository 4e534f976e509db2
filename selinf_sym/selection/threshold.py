"""Selection of the items beyond a threshold: on the value, on z or on the p-value."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from .._validate import Floats, Indices
from ..data.noise import Noise
from .line import Line, Steps
from .picks import Mask, Picks
from .rule import Edges, Selection


class Beyond(Selection):
    """A rule that picks each item that is below one cutoff or above another."""

    simple = hits_suffice = stacks = True

    @abstractmethod
    def passes(self, score: Floats, noise: Noise) -> Mask:
        """Return which of these scores are picked."""

    @abstractmethod
    def cutoffs(self, noise: Noise, index: Indices, count: Any) -> tuple[Floats, Floats]:
        """Return the lower and upper cutoffs of the items at `index`, when `count` items are picked."""

    @abstractmethod
    def condition(self) -> str:
        """Return what the picked items have, such as "p < 0.05"."""

    def keeps(self, x: Floats, noise: Noise) -> Mask:
        return self.passes(self.score(x, noise), noise)

    def pick(self, x: Floats, noise: Noise) -> Picks:
        score = self.score(x, noise)
        return Picks.from_mask(self.passes(score, noise), score)

    def describe(self, among: str) -> str:
        return f"the items with {self.condition()}, out of {among}"

    def along(self, line: Line) -> Steps:
        own = self._sides(*self.cutoffs(line.noise, line.picks.index, line.count[..., 0]))
        if not self.swept(line.noise):
            pattern = {1: [0, 1], -1: [1, 0], 0: [1, 0, 1]}[self.direction]
            return Steps(np.stack([cutoff for cutoff, _ in own], axis=-1), line.count * pattern)
        # The item's own status outweighs all the others, so that one count holds both.
        p = line.x.shape[-1]
        weight = np.where(np.arange(p) == line.picks.index[..., None], p + 1, 1)
        start, offsets, changes = np.zeros(line.slopes.shape, int), [], []
        for cutoff, side in self._sides(*self.cutoffs(line.noise, _everyone(line.x), None)):
            gap, rate = side * (line.x - cutoff)[:, None], side * line.slopes
            start += weight * np.where(rate == 0, gap > 0, rate < 0)
            with np.errstate(all="ignore"):
                offsets.append(np.where(rate == 0, np.inf, -gap / rate))
            changes.append(weight * np.sign(rate).astype(int))
        ends, counts = line.sweep(start, offsets, changes)
        return Steps(ends, np.maximum(counts - p, 0))

    def edges(self, x: Floats, noise: Noise) -> Edges | None:
        cutoffs = self.cutoffs(noise, _everyone(x), self.count_if_picked(x, noise))
        return [(cutoff, self.direction or 1) for cutoff, _ in self._sides(*cutoffs)]

    def count_if_picked(self, x: Floats, noise: Noise) -> Any:
        """Return for each item how many would be picked if it were, should its cutoffs depend on that."""
        return None

    def _sides(self, lower: Floats, upper: Floats) -> list[tuple[Floats, int]]:
        return [(cutoff, side) for cutoff, side in ((lower, -1), (upper, 1)) if side != -self.direction]


@dataclass(frozen=True, eq=False)
class Threshold(Beyond):
    """The items whose score exceeds `level`. `given` is the threshold as the user wrote it."""

    level: float
    given: float
    direction: int = 1
    by_z: bool = False

    def passes(self, score: Floats, noise: Noise) -> Mask:
        return score > self.level

    def cutoffs(self, noise: Noise, index: Indices, count: Any) -> tuple[Floats, Floats]:
        upper = self.level * np.take_along_axis(np.atleast_2d(self.unit(noise)), index, -1)
        return -upper, upper

    def edges(self, x: Floats, noise: Noise) -> Edges | None:
        return None if self.noisy(noise) else super().edges(x, noise)

    def condition(self) -> str:
        relation = {1: "above", -1: "below", 0: "beyond"}[self.direction]
        ending = "" if self.direction else " in either direction"
        return f"{'z' if self.by_z else 'a value'} {relation} {self.given:g}{ending}"


@dataclass(frozen=True, eq=False)
class Significant(Beyond):
    """The items whose two-sided p-value, under the law of their errors, is below `level`."""

    level: float
    direction: int = 0
    by_z = True

    def objection(self, noise: Noise) -> str | None:
        if noise.law is None or not noise.law.rates:
            return None
        return (
            "a p-value would test a rate of 0, which one success refutes. Compare the rates with control= or "
            "versus_mean=True, or select with threshold=."
        )

    def noisy(self, noise: Noise) -> bool:
        return bool(critical_score(self.p_value(1), noise) > noise.steady_z)

    def score(self, x: Floats, noise: Noise) -> Floats:
        return self.oriented(noise.z_scores(x))

    def passes(self, score: Floats, noise: Noise) -> Mask:
        return score > critical_score(self.level, noise)

    def cutoffs(self, noise: Noise, index: Indices, count: Any) -> tuple[Floats, Floats]:
        z = critical_score(self.p_value(count), noise)
        # A value is significant once its limit at this level passes 0.
        lower, upper = noise.limits(np.zeros(index.shape), index, z, z)
        return -upper, -lower

    def p_value(self, count: Any) -> Any:
        """Return the p-value that an item must beat when `count` items are picked."""
        return self.level

    def condition(self) -> str:
        return f"p < {self.level:g}{self._sign}"

    @property
    def _sign(self) -> str:
        return {1: " and a positive effect", -1: " and a negative effect", 0: ""}[self.direction]


def critical_score(p_value: Any, noise: Noise) -> Any:
    """Return the score at which the two-sided p-value is this."""
    return -(ndtri(p_value / 2) if noise.df is None else stdtrit(noise.df, p_value / 2))


def _everyone(x: Floats) -> Indices:
    return np.broadcast_to(np.arange(x.shape[-1]), x.shape)
