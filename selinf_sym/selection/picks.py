"""The items that a rule picked, in each of many data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices, Mask
from ..model import Estimates
from ..model.labels import sort_keys

NAMES_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Picks:
    """Positions of shape (draws, k), the best first.

    A rule may pick fewer than k items in a draw. That row is filled up with items that were not picked, and
    `kept` is false for them. `score` is that of all the items, if a rule has just made the picks from it.
    `second` holds their second measurement, if there is one.
    """

    index: Indices
    kept: Mask
    score: Any = None
    second: Any = None

    @classmethod
    def full(cls, index: Indices, score: Any = None) -> "Picks":
        """Return picks that are all kept."""
        return cls(index, np.ones(index.shape, bool), score)

    @classmethod
    def from_mask(cls, mask: Mask, score: Floats) -> "Picks":
        """Return the items in `mask`, of shape (draws, p), from the highest `score` down.

        >>> picks = Picks.from_mask(np.array([[1, 0, 1], [0, 1, 0]], bool), np.array([[1, 2, 3], [1, 2, 3]]))
        >>> picks.index[picks.kept], picks.count.ravel()
        (array([2, 0, 1]), array([2, 1]))
        """
        count = np.count_nonzero(mask, axis=-1)[:, None]
        kept = np.arange(count.max()) < count
        index = np.broadcast_to(np.argmin(mask, axis=-1, keepdims=True), kept.shape).copy()
        index[kept] = np.flatnonzero(mask) % mask.shape[-1]
        keys = np.where(kept, -np.take_along_axis(score, index, -1), np.nan)
        return cls(np.take_along_axis(index, np.argsort(keys, axis=-1), -1), kept, score)

    @cached_property
    def count(self) -> Indices:
        """How many were picked in each draw, of shape (draws, 1)."""
        return np.count_nonzero(self.kept, axis=-1)[:, None]

    def take(self, values: np.ndarray) -> np.ndarray:
        """Return the picked entries of `values`, which has shape (p,) or (draws, p)."""
        return values[self.index] if values.ndim == 1 else np.take_along_axis(values, self.index, -1)

    def mask(self, p: int) -> Mask:
        """Return which of p items were picked, of shape (draws, p)."""
        mask = np.zeros((len(self.index), p), bool)
        np.put_along_axis(mask, self.index, self.kept, -1)
        return mask

    def __getitem__(self, where: Indices | Mask | slice | tuple[Indices | slice, ...]) -> "Picks":
        return Picks(self.index[where], self.kept[where])

    def rows(self, draws: Indices) -> "Picks":
        """Return the picks of some of the draws."""
        return Picks(
            self.index[draws], self.kept[draws], second=None if self.second is None else self.second[draws]
        )


def listing(labels: Sequence[object] | np.ndarray) -> str:
    """Return "a, b and c", cut short if there are many."""
    names = [str(label) for label in labels[:NAMES_SHOWN]]
    if len(labels) > NAMES_SHOWN:
        names.append(f"{len(labels) - NAMES_SHOWN} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def by_label(items: Indices, score: Floats, data: Estimates) -> Indices:
    """Return `items` from the highest score down, with ties in order of label, standard error and value."""
    names = sort_keys(data.labels[items])
    return items[np.lexsort((data.x[items], data.noise.se[items], names, -score[items]))]
