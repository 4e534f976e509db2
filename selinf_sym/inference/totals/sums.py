"""Sums over the picks of a contest, and over contests."""

from collections.abc import Sequence

import numpy as np

from ..._validate import Floats
from ..contests import Solved


def signs(part: Solved) -> Floats:
    """Return each pick's coefficient in the total: 1, or after a two-sided rule the sign of its value."""
    picks = part.batch.picks
    return picks.kept * (1.0 if part.problem.selection.direction else np.copysign(1, picks.take(part.x)))


def coefficients(part: Solved) -> Floats:
    """Return every item's coefficient in the total, which is 0 unless it was picked."""
    found = np.zeros(part.x.shape)
    np.put_along_axis(found, part.batch.index, signs(part), 1)
    return found


def add(part: Solved, values: Floats) -> Floats:
    """Return each row's total of values for the picks."""
    return np.sum(signs(part) * values, axis=1, where=part.batch.picks.kept)


def across(solved: Sequence[Solved], values: Sequence[Floats]) -> Floats:
    """Return a value for each row of each stack as one array of shape (contests, draws)."""
    parts = zip(solved, values, strict=True)
    return np.concatenate([value.reshape(len(part.contest.members), -1) for part, value in parts])
