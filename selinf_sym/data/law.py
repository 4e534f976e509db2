"""Errors that are not normal with a known variance, and how their limits combine.

A limit z standard errors from a normal estimate leaves the tail probability Q(z). A law finds the limit that
leaves the same probability for its own kind of data.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._validate import Floats, Indices

BELOW, ABOVE = -1, 1


class Law(ABC):
    """The law of the errors of p items, with the data that its limits need."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What the estimates are, to follow "these are"."""

    @property
    @abstractmethod
    def assumption(self) -> str:
        """What the limits assume, to follow "if"."""

    @property
    @abstractmethod
    def basis(self) -> str:
        """What the limits are, and whether their coverage is proved."""

    @property
    def nearly_normal(self) -> bool:
        """Whether a method that relies on the shape of the normal density keeps its coverage."""
        return False

    @abstractmethod
    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        """Return the distance from each item's value to the limit on `side` that leaves the tail Q(z)."""

    @abstractmethod
    def subset(self, kept: Indices) -> "Law":
        """Return the law of the items numbered `kept`."""

    def sparse(self, index: Indices) -> Any:
        """Return a mask of the items whose errors are too far from normal to be joined in quadrature."""
        return np.zeros(np.shape(index), bool)

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        """Return `reach` for the differences first - second. The positions broadcast.

        For independent items, the distances to their limits are joined in quadrature (Newcombe).
        """
        own, other = self.reach(first, z, side), self.reach(second, z, -side)
        joined = np.copysign(np.hypot(own, other), own + other)
        return np.where(self.sparse(first) | self.sparse(second), own + other, joined)

    def against(self, control: int, kept: Indices) -> "Law":
        """Return the law of the differences between the items numbered `kept` and the control."""
        return Differences(self, kept, control)

    def centred(self, p: int) -> "Law":
        """Return the law of the differences from the mean of all p items."""
        return Deviations(self, np.arange(p), p)


@dataclass(frozen=True, eq=False)
class Derived(Law):
    """Differences between the `arms` numbered `kept` and something that they all share."""

    arms: Law
    kept: Indices

    @property
    def description(self) -> str:
        return self.arms.description

    @property
    def assumption(self) -> str:
        return self.arms.assumption

    @property
    def basis(self) -> str:
        return "this is approximate, since the limits of a difference are built from those of its parts"

    @property
    def nearly_normal(self) -> bool:
        return self.arms.nearly_normal

    def subset(self, kept: Indices) -> Law:
        return replace(self, kept=self.kept[kept])

    def difference_reach(self, first: Indices, second: Indices, z: Any, side: int) -> Floats:
        return self.arms.difference_reach(self.kept[first], self.kept[second], z, side)

    def centred(self, p: int) -> Law:
        return self.arms.subset(self.kept).centred(p)


@dataclass(frozen=True, eq=False)
class Differences(Derived):
    """Differences from a control."""

    control: int

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return self.arms.difference_reach(self.kept[index], np.array(self.control), z, side)


@dataclass(frozen=True, eq=False)
class Deviations(Derived):
    """Differences from the mean of p independent items. A call costs O(p)."""

    p: int

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        index, p = self.kept[index], self.p
        own = self.arms.reach(index, z, side) * (1 - 1 / p)
        # The rivals' limits are found once, at the greatest z, and scaled down for the rest.
        greatest = np.max(np.abs(z), initial=1e-3)
        rivals = self.arms.reach(np.arange(p), greatest, -side)
        unit = rivals.max() or 1.0
        squares = (rivals / unit) ** 2
        other = unit * np.sqrt(np.maximum(squares.sum() - squares[index], 0)) / p * z / greatest
        return np.where(self.arms.sparse(index), own + other, np.copysign(np.hypot(own, other), own + other))
