"""Errors that are not normal with a known variance, and how their limits combine.

A limit z standard errors from a normal estimate leaves the tail probability Q(z). A law finds the limit that
leaves the same probability for its own kind of data.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...numerics.roots import solve_increasing

BELOW, ABOVE = -1, 1
# Quantiles are reliable up to here, where Q(z) is 3e-89.
MAX_Z = 20.0
WELL_OUT = 3.0
ANYHOW = ", however the items are correlated"
# The spacing of the z at which the limits of all an item's rivals are summed.
RIVALS_STEP = 0.125


def equivalent_z(reach: Callable[[Indices, Any], Floats], distance: Floats, start: Floats) -> Floats:
    """Return the z >= 0 at which each limit lies `distance` away, where `reach(rows, z)` is how far it lies.

    Past MAX_Z it only grows with the distance, which keeps the items in order.
    """

    @np.errstate(invalid="ignore")  # the limit of a ratio may be infinite
    def excess(z: Floats, rows: Indices) -> tuple[Floats, Floats]:
        here, further = reach(inside[rows], np.stack([z, z + 1e-6]))
        return here - distance[inside[rows]], (further - here) / 1e-6

    if not distance.size:
        return distance
    least, greatest = (reach(np.arange(distance.size), z) for z in (0.0, MAX_Z))
    z = np.where(distance <= least, 0, MAX_Z * distance / np.maximum(greatest, 1e-300))
    inside = np.flatnonzero((least < distance) & (distance < greatest))
    start = np.clip(start[inside], 0.1, MAX_Z - 1)
    z[inside] = solve_increasing(excess, start, 0, MAX_Z, rtol=0, atol=1e-7, what="a p-value")
    return z


class Law(ABC):
    """The law of the errors of p items, with the data that its limits need."""

    # Whether the values are rates of successes, as opposed to their differences or anything else.
    rates = False
    # The distances to the limits of several items are joined as a vector's length is, with this power.
    power = 2

    @property
    @abstractmethod
    def kind(self) -> str:
        """The name of this law in the table of guarantees."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What the estimates are, to follow "these are"."""

    @property
    @abstractmethod
    def assumption(self) -> str:
        """What the limits assume, to follow "if"."""

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value that a mean can have."""
        return (0.0, 1.0) if self.rates else (-np.inf, np.inf)

    @property
    def counts(self) -> tuple[Floats, Floats] | None:
        """Each item's successes and trials, if the values are independent rates or their logarithms."""
        return None

    @property
    def nearly_normal(self) -> bool:
        """Whether a method that relies on the shape of the normal density keeps its coverage."""
        return False

    @property
    def correlation_df(self) -> float:
        """The degrees of freedom on which the errors' correlations are estimated."""
        return np.inf

    @property
    def fewest_df(self) -> float:
        """The fewest degrees of freedom on which an item's variance is estimated."""
        return self.correlation_df

    @abstractmethod
    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        """Return the distance from each item's value to the limit on `side` that leaves the tail Q(z)."""

    @abstractmethod
    def subset(self, kept: Indices) -> "Law":
        """Return the law of the items numbered `kept`."""

    def z_scores(self, x: Floats, se: Floats) -> Floats:
        """Return the z, with the sign of x, at which each item's limit reaches 0."""

        def on_side(found: Mask, side: int) -> Floats:
            size, index = np.abs(x[found]), np.nonzero(found)[-1]
            return equivalent_z(lambda rows, z: self.reach(index[rows], z, side), size, size / se[index])

        z = np.zeros(x.shape)
        z[x > 0], z[x < 0] = on_side(x > 0, BELOW), -on_side(x < 0, ABOVE)
        return z

    @np.errstate(all="ignore")  # a limit may be at the value itself, or infinite
    def skew(self, index: Indices) -> Floats:
        """Return the logarithm of how much further each upper limit lies than the lower, from -1 to 1."""
        below, above = (self.continuous().reach(index, WELL_OUT, side) for side in (BELOW, ABOVE))
        return np.nan_to_num(np.log(above / below)).clip(-1, 1)

    def arm_skew(self, index: Indices) -> Floats:
        """Return the same for the items as they were measured, before any subtraction or logarithm."""
        return self.skew(index)

    def sparse(self, index: Indices) -> Mask:
        """Return a mask of the items whose errors are too far from normal to be joined in quadrature."""
        return np.zeros(np.shape(index), bool)

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        """Return `reach` for the differences first - second. The positions broadcast.

        For independent items, the distances to their limits are joined in quadrature (Newcombe). With t
        limits that is Banerjee's rule, whose coverage is proved. Welch's is shorter, but fails in the far
        tail: 0.91 for the best of 100 groups of 3 against a control of 25.
        """
        own, other = self.reach(first, z, side), self.reach(second, z, -side)
        return _join(own, other, self.sparse(first) | self.sparse(second))

    def against(self, controls: Indices, kept: Indices) -> "Law":
        """Return the law of the items numbered `kept`, each less its entry in `controls`."""
        return Differences(self, kept, controls)

    def centred(self, codes: Indices) -> "Law":
        """Return the law of the items, each less the mean of those that share its code."""
        return Deviations(self, np.arange(codes.size), codes)

    def continuous(self) -> "Law":
        """Return this law without the margin that exact limits need for counts' being whole numbers."""
        return self

    def within(self, codes: Indices) -> "Law":
        """Return this law with whatever it pools over the items pooled within each group of them."""
        return self


@dataclass(frozen=True, eq=False)
class RelativeLaw(Law):
    """Differences between the `arms` numbered `kept` and something that they all share."""

    arms: Law
    kept: Indices

    @property
    def kind(self) -> str:
        return self.arms.kind

    @property
    def description(self) -> str:
        return self.arms.description

    @property
    def assumption(self) -> str:
        return self.arms.assumption

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.arms.bounds
        return low - high, high - low

    @property
    def nearly_normal(self) -> bool:
        return self._used.nearly_normal

    @property
    def correlation_df(self) -> float:
        return self.arms.correlation_df

    @property
    def fewest_df(self) -> float:
        return self._used.fewest_df

    @cached_property
    def _used(self) -> Law:
        """The law of the arms that these differences rest on. `arms` may hold other contests' too."""
        return self.arms.subset(self._positions())

    def _positions(self) -> Indices:
        return self.kept

    def subset(self, kept: Indices) -> Law:
        return replace(self, kept=self.kept[kept])

    def arm_skew(self, index: Indices) -> Floats:
        return self.arms.arm_skew(self.kept[index])

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        return self.arms.difference_reach(self.kept[first], self.kept[second], z, side)

    def centred(self, codes: Indices) -> Law:
        return self.arms.subset(self.kept).centred(codes)


@dataclass(frozen=True, eq=False)
class Differences(RelativeLaw):
    """Differences from each item's control."""

    controls: Indices

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return self.arms.difference_reach(self.kept[index], self.controls[index], z, side)

    def subset(self, kept: Indices) -> Law:
        return Differences(self.arms, self.kept[kept], self.controls[kept])

    def _positions(self) -> Indices:
        return np.union1d(self.kept, self.controls)


@dataclass(frozen=True, eq=False)
class Deviations(RelativeLaw):
    """Differences of independent items from the mean of those that share their code. A call costs O(p)."""

    codes: Indices
    _lengths: dict[tuple[float, int], Floats] = field(default_factory=dict, init=False)

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        index = self.kept[index]
        sizes = np.bincount(self.codes)[self.codes[index]]
        own = self.arms.reach(index, z, side) * (1 - 1 / sizes)
        step, part = np.divmod(np.abs(z) / RIVALS_STEP, 1)
        near, far = (self._rivals(index, steps * RIVALS_STEP, -side) for steps in (step, step + 1))
        return _join(own, np.copysign(near + part * (far - near), z) / sizes, self.arms.sparse(index))

    def _rivals(self, index: Indices, z: Any, side: int) -> Floats:
        """Return the length of the vector of the other items' distances to their limits."""
        power, (levels, place) = self.arms.power, np.unique(z, return_inverse=True)
        for level in levels:
            if (level, side) not in self._lengths:
                reach = np.abs(self.arms.reach(np.arange(self.codes.size), level, side))
                unit = reach.max() or 1.0
                self._lengths[level, side] = unit * np.bincount(self.codes, (reach / unit) ** power) ** (
                    1 / power
                )
        lengths = np.array([self._lengths[level, side] for level in levels])
        length = lengths[place.reshape(np.shape(z)), self.codes[index]]
        share = np.abs(self.arms.reach(index, z, side)) / np.maximum(length, 1e-300)
        return length * np.maximum(1 - share**power, 0) ** (1 / power)


@dataclass(frozen=True, eq=False)
class Dependent(RelativeLaw):
    """The arms themselves, when they may be dependent in any way: the distances to their limits add up."""

    power = 1

    @property
    def assumption(self) -> str:
        own = self.arms.assumption.replace("independent and ", "").removesuffix(ANYHOW)
        return own + ANYHOW

    @property
    def rates(self) -> bool:  # type: ignore[override]
        return self.arms.rates

    @property
    def bounds(self) -> tuple[float, float]:
        return self.arms.bounds

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return self.arms.reach(self.kept[index], z, side)

    def sparse(self, index: Indices) -> Mask:
        return np.ones(np.shape(index), bool)

    def z_scores(self, x: Floats, se: Floats) -> Floats:
        return self._used.z_scores(x, se)

    def within(self, codes: Indices) -> Law:
        return Dependent(self._used.within(codes), np.arange(codes.size))

    difference_reach, centred = Law.difference_reach, Law.centred


def _join(own: Floats, other: Floats, sparse: Mask) -> Floats:
    """Return the distance to a limit of a difference, from those of its two independent parts."""
    return np.where(sparse, own + other, np.copysign(np.hypot(own, other), own + other))
