"""Selection of the items beyond a threshold: on the value, on z or on the p-value."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from .._validate import Floats, Indices, Mask
from ..model.dependence import Noise
from .line import Line, Steps
from .picks import Picks
from .rule import Edges, Selection

# A value within this many standard errors of a threshold is on it: 0.12 - 0.10 is not above 0.02.
ON_THE_THRESHOLD = 1e-10
# A cutoff z estimated standard errors from 0 is steady from this many degrees of freedom for each z^2. At
# p < 5e-8, adaptive intervals for means near the cutoff covered 0.90 with df = 100, and 0.93 with 450.
STEADY_DF = 25


class Beyond(Selection):
    """A rule that picks each item that is below one cutoff or above another."""

    simple = hits_suffice = True

    @abstractmethod
    def passes(self, x: Floats, score: Floats, noise: Noise) -> Mask:
        """Return which of these values, with these scores, are picked."""

    @abstractmethod
    def cutoffs(self, noise: Noise, index: Indices, count: ArrayLike) -> tuple[Floats, Floats]:
        """Return the lower and upper cutoffs of the items at `index`, given `count_if_picked`."""

    @abstractmethod
    def condition(self) -> str:
        """Return what the picked items have, such as "p < 0.05"."""

    def keeps(self, x: Floats, noise: Noise) -> Mask:
        return self.passes(x, self.score(x, noise), noise)

    def pick(self, x: Floats, noise: Noise) -> Picks:
        score = self.score(x, noise)
        return Picks.from_mask(self.passes(x, score, noise), score)

    def describe(self, among: str) -> str:
        return f"the items with {self.condition()}, out of {among}"

    def credit(self, name: str, among: str) -> str:
        return f"{self.condition()}, out of {among}"

    def kind(self, noise: Noise) -> str:
        return "noisy threshold" if self.noisy(noise) else "threshold"

    def along(self, line: Line) -> Steps:
        if not line.swept:
            own = self.sides(line.noise, line.picks.index, self.count_on(line))
            pattern = {1: [0, 1], -1: [1, 0], 0: [1, 0, 1]}[self.direction]
            return Steps(np.stack([cutoff for cutoff, _ in own], axis=-1), line.count * pattern)
        members, slopes = line.neighbours
        # The item's own status outweighs all the others, so that one count holds both.
        p = line.x.shape[-1]
        weight = np.where(members == line.picks.index[..., None], p + 1, 1) * (slopes != 0)
        start = -weight * line.near(line.all_picks.mask(p))
        start[..., :1] += line.count + p
        offsets, changes = [], []
        for cutoff, side in self.sides(line.noise, members, 0):
            start += weight * (side * slopes < 0)
            offsets.append(line.crossings(cutoff))
            changes.append(weight * np.sign(side * slopes).astype(int))
        ends, counts = line.sweep(start, offsets, changes)
        return Steps(ends, np.maximum(counts - p, 0))

    def edges(self, x: Floats, noise: Noise) -> Edges | None:
        sides = self.sides(noise, np.arange(x.shape[-1]), self.count_if_picked(x, noise))
        return [(cutoff, self.direction or 1) for cutoff, _ in sides]

    def count_if_picked(self, x: Floats, noise: Noise) -> Indices | int:
        """Return for each item how many would pass if it did, should its cutoffs depend on that."""
        return 0

    def count_on(self, line: Line) -> Indices | int:
        """Return the same for the items that were picked."""
        return 0

    def sides(self, noise: Noise, index: Indices, count: ArrayLike) -> list[tuple[Floats, int]]:
        """Return the cutoffs that count, each with the side of it on which an item is picked."""
        cutoffs = zip(self.cutoffs(noise, index, count), (-1, 1), strict=True)
        return [(cutoff, side) for cutoff, side in cutoffs if side != -self.direction]


@dataclass(frozen=True, eq=False)
class Threshold(Beyond):
    """The items whose score exceeds `level`. `given` is the threshold in the user's words."""

    level: float
    given: str
    direction: int = 1
    by_z: bool = False

    def passes(self, x: Floats, score: Floats, noise: Noise) -> Mask:
        return score > self.level + ON_THE_THRESHOLD * (1 if self.by_z else noise.se)

    def cutoffs(self, noise: Noise, index: Indices, count: ArrayLike) -> tuple[Floats, Floats]:
        upper = self.level * self.unit(noise)[index]
        return -upper, upper

    def condition(self) -> str:
        relation = {1: "above", -1: "below", 0: "beyond"}[self.direction]
        ending = "" if self.direction else " in either direction"
        return f"{'z' if self.by_z else 'a value'} {relation} {self.given}{ending}"


@dataclass(frozen=True, eq=False)
class Significant(Beyond):
    """The items whose two-sided p-value, under the law of their errors, is below `level`.

    With a `size`, they must pass that threshold too.
    """

    level: float
    direction: int = 0
    size: Threshold | None = None
    by_z = True

    def objection(self, noise: Noise) -> str | None:
        if noise.law is None or not noise.law.rates:
            return None
        return (
            "a p-value would test a rate of 0, which one success refutes. Compare the rates with control= or "
            "versus_mean=True, or select with threshold= alone."
        )

    def noisy(self, noise: Noise) -> bool:
        needed = STEADY_DF * np.ceil(critical_score(self.p_value(1), noise)) ** 2
        return self.z_of_estimates(noise) or (noise.law is not None and bool(noise.law.fewest_df < needed))

    def z_of_estimates(self, noise: Noise) -> bool:
        # The p-values allow for the law.
        return self.size is not None and self.size.z_of_estimates(noise)

    def score(self, x: Floats, noise: Noise) -> Floats:
        return self.oriented(noise.z_scores(x))

    def passes(self, x: Floats, score: Floats, noise: Noise) -> Mask:
        significant = self.significant(score, noise)
        return significant if self.size is None else significant & self.size.keeps(x, noise)

    def significant(self, score: Floats, noise: Noise) -> Mask:
        return score > critical_score(self.level, noise)

    def cutoffs(self, noise: Noise, index: Indices, count: ArrayLike) -> tuple[Floats, Floats]:
        z = critical_score(self.p_value(count), noise)
        # A value is significant once its limit at this level passes 0.
        lower, upper = noise.limits(0.0, index, z, z)
        least = -np.inf if self.size is None else self.size.cutoffs(noise, index, 0)[1]
        return -np.maximum(upper, least), np.maximum(-lower, least)

    def p_value(self, count: ArrayLike) -> Floats | float:
        """Return the p-value that an item must beat when `count` items do."""
        return self.level

    def condition(self) -> str:
        return f"p < {self.level:g}{self._more}"

    @property
    def _more(self) -> str:
        sign = {1: " and a positive effect", -1: " and a negative effect", 0: ""}[self.direction]
        return sign if self.size is None else f" and {self.size.condition()}"


def critical_score(p_value: Floats | float, noise: Noise) -> Floats:
    """Return the score at which the two-sided p-value is this."""
    return -(ndtri(p_value / 2) if noise.df is None else stdtrit(noise.df, p_value / 2))
