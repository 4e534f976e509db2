"""The arrays of data that a checked call reads, entry by entry, under its sums."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Table(NamedTuple):
    name: str
    values: NDArray[np.float64]


_TABLES: ContextVar[Sequence[Table]] = ContextVar("tables", default=())


@contextmanager
def reading(tables: Sequence[Table]) -> Iterator[None]:
    """Make these the data of the formulas that run meanwhile."""
    token = _TABLES.set(tables)
    try:
        yield
    finally:
        _TABLES.reset(token)


def largest_table() -> int:
    return max((table.values.size for table in _TABLES.get()), default=0)


def entries(number: int, *index: ArrayLike) -> NDArray[np.float64]:
    """Return entries of the table with this number. The indices count from 0, and broadcast."""
    name, values = _TABLES.get()[number]
    if len(index) != values.ndim:
        raise ValueError(
            f"{name} is written with {len(index)} indices, but its array has shape {values.shape}."
        )
    places = [np.asarray(place) for place in index]
    for place, length in zip(places, values.shape, strict=True):
        if (wrong := (place < 0) | (place >= length) | (place != np.floor(place))).any():
            raise ValueError(
                f"{name} has no entry {place[wrong].flat[0]:g}: its indices run from 0 to {length - 1}."
            )
    return values[tuple(place.astype(int) for place in places)]
