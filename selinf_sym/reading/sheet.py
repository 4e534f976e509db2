"""A table from any source, as a header above columns, and messages that name a place in it."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from .._validate import MAX_ITEMS, Indices
from ..model.labels import Labels, label_array
from .numbers import TRUTHS, UNITS, Column, is_number

# What a column holds is judged by this many rows.
SAMPLE_ROWS = 50


class Source:
    """Where data came from: a file's name, if any, and the notes on how it was read."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.notes: list[str] = []

    def error(self, message: str, row: int | None = None) -> ValueError:
        """Return an error that names the file and the row."""
        place = ", ".join(filter(None, [self.name, f"row {row}" if row else ""]))
        return ValueError(f"{place}: {message}" if place else message)

    def note(self, message: str) -> None:
        """Record something that the user should be told."""
        self.notes.append(f"{self.name}: {message}" if self.name else message[0].upper() + message[1:])


class Header(NamedTuple):
    """A row that may be the header, and the first rows `below` it.

    In text it has a `row` number and ends after some `lines`. A DataFrame's first `levels` are its index.
    """

    cells: list[str]
    below: list[list[str]]
    separator: str = ","
    row: int = 0
    lines: int = 0
    levels: int = 0

    def sample(self, at: int) -> list[str]:
        """Return the first cells of a column."""
        return [cells[at] for cells in self.below if at < len(cells)]

    def is_numeric(self, at: int) -> bool:
        """Tell whether a column has a number among its first cells."""
        return any(is_number(cell.strip(UNITS)) or cell.lower() in TRUTHS for cell in self.sample(at))


class Sheet(Source):
    """A table whose `header` is one of the `candidates`. `rows` are the numbers that the user sees beside its
    data, and `keys` is the index of a DataFrame in memory."""

    candidates: list[Header]
    header: Header
    rows: Indices
    keys: Any = None
    # A loaded column, by its position: as numbers or text, and as labels.
    column: Callable[[int], Column]
    labels: Callable[[int], Labels]

    def load(self, positions: Collection[int], ragged: bool = False) -> None:
        """Read the columns at these positions, once. Rows may end early if the table is `ragged`."""

    def check_size(self, rows: int) -> None:
        """Raise if there are no rows, or too many."""
        if not rows:
            raise self.error("there are no rows below the header.")
        if rows > MAX_ITEMS:
            raise self.error(f"the table is past the limit of {MAX_ITEMS} rows.")


class FrameSheet(Sheet):
    """A pandas DataFrame. Its rows are counted from 1."""

    def __init__(self, frame: Any, name: str = "") -> None:
        super().__init__(name)
        self.check_size(len(frame))
        self.frame, index = frame, frame.index
        self.keys, self.rows = None if name else index, np.arange(1, len(frame) + 1)
        levels = 0 if index.dtype.kind in "iu" and index.name is None else index.nlevels  # row numbers
        self._columns = [index.get_level_values(level).to_series() for level in range(levels)]
        self._columns += [column for _, column in frame.items()]
        top = zip(*(_text(column.iloc[:SAMPLE_ROWS]) for column in self._columns), strict=True)
        self.header = Header([_heading(it.name) for it in self._columns], list(map(list, top)), levels=levels)
        self.candidates = [self.header]

    def column(self, at: int) -> Column:
        column = self._columns[at]
        return column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "biuf" else _text(column)

    def labels(self, at: int) -> Labels:
        return label_array(self._columns[at], self.rows.size)


def _heading(name: Any) -> str:
    """Return a column's name as text: the last part of ("y", "mean"), and nothing for "Unnamed: 0"."""
    if isinstance(name, tuple):
        name = next((part for part in reversed(name) if part != ""), "")
    return "" if name is None else re.sub(r"^Unnamed: \d+$", "", str(name).strip())


def _text(column: Any) -> Column:
    return np.fromiter(map(str, np.where(column.isna(), "", column.to_numpy(object))), object)
