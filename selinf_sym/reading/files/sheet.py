"""A table from any source, as a header above columns, and messages that name a place in it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from ..._validate import MAX_ITEMS, Floats, Indices
from ...model.labels import Labels, factorize, label_array, quote, quote_all
from ..vocabulary import column_key
from .numbers import AROUND_ERRORS, TRUTHS, UNITS, Column, is_number, to_floats

if TYPE_CHECKING:
    import pandas as pd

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
        note = f"{self.name}: {message}" if self.name else message[0].upper() + message[1:]
        self.notes += [] if note in self.notes else [note]


@dataclass(frozen=True)
class Header:
    """A row that may be the header, and the first rows `below` it.

    In text it has a `row` number and ends after some `lines`. A DataFrame's first `levels` are its index.
    """

    cells: list[str]
    below: list[list[str]]
    separator: str = ","
    row: int = 0
    lines: int = 0
    levels: int = 0

    @cached_property
    def names(self) -> list[str]:
        """Each column's heading, or "column 1" for a first column that has none of its own."""
        counts = Counter(self.cells)
        return [it if it and counts[it] == 1 else f"column {at + 1}" for at, it in enumerate(self.cells)]

    def find(self, name: str) -> list[int]:
        """Return the columns with this very name or, failing that, with one like it."""
        if name in self.names:
            return [self.names.index(name)]
        return [at for at, title in enumerate(self.cells) if column_key(title) == column_key(name) != ""]

    def sample(self, at: int) -> list[str]:
        """Return the first cells of a column."""
        return [cells[at] for cells in self.below if at < len(cells)]

    def is_numeric(self, at: int) -> bool:
        """Tell whether a column has a number among its first cells."""
        return any(
            is_number(it.strip(UNITS + AROUND_ERRORS)) or it.lower() in TRUTHS for it in self.sample(at)
        )


class Sheet(Source):
    """A table whose `header` is one of the `candidates`. `rows` are the numbers that the user sees beside its
    data, and `keys` is the index of a DataFrame in memory."""

    candidates: list[Header]
    header: Header
    rows: Indices
    keys: "pd.Index | None" = None
    # A loaded column, by its position: as numbers or text, and as labels.
    column: Callable[[int], Column]
    _labels: Callable[[int], Labels]

    def load(self, positions: Collection[int], ragged: bool = False) -> None:
        """Read the columns at these positions, once. Rows may end early if the table is `ragged`."""

    def only(self, role: str, found: Sequence[int]) -> int:
        """Return the one column that was found for a role."""
        if len(found) == 1:
            return found[0]
        problem = f"found no {role} column among {quote_all(self.header.cells)}. Name it"
        if found:
            both = " and ".join(quote(self.header.cells[at]) for at in found[:2])
            problem = f"the columns {both} could both hold the {role}. Rename one, or choose"
        raise self.error(f"{problem} with {role}_column=.", self.header.row)

    def positions(self, role: str, names: Iterable[str]) -> list[int]:
        """Return the columns that have these names."""
        return [self.only(role, self.header.find(name) or self.lacks(name)) for name in names]

    def lacks(self, name: str) -> NoReturn:
        """Raise the error for a column that is not there."""
        raise self.error(
            f"there is no column {name!r} among {quote_all(self.header.cells)}.", self.header.row
        )

    def numbers(self, at: int, mark: str, unit: str = "", around: str = "") -> Floats:
        """Return a loaded column as `to_floats` reads it."""
        if (key := (at, mark, unit, around)) not in self._known:
            self._known[key] = to_floats(self.column(at), *key[1:])
        return self._known[key]

    def labels(self, *positions: int) -> Labels:
        """Return a column as labels, or several joined: as tuples from an index, and else as "1:200:A:G"."""
        if positions not in self._known and len(positions) == 1:
            self._known[positions] = self._labels(*positions)
        elif positions not in self._known:
            rows = zip(*(self._labels(at).tolist() for at in positions), strict=True)
            joined = map(":".join(["%s"] * len(positions)).__mod__, rows)
            self._known[positions] = np.fromiter(
                rows if max(positions) < self.header.levels else joined, object
            )
        return self._known[positions]

    def levels(self, at: int) -> tuple[Labels, Indices]:
        """Return the distinct labels in a column, and which of them each row has."""
        if (at, "levels") not in self._known:
            self._known[at, "levels"], self._known[at, "codes"] = factorize(self._labels(at))
        return self._known[at, "levels"], self._known[at, "codes"]

    @cached_property
    def _known(self) -> dict[tuple[int | str, ...], Labels]:
        return {}

    def check_size(self, rows: int) -> None:
        """Raise if there are no rows, or too many."""
        if not rows:
            raise self.error("there are no rows below the header.")
        if rows > MAX_ITEMS:
            raise self.error(f"the table is past the limit of {MAX_ITEMS} rows.")


class FrameSheet(Sheet):
    """A pandas DataFrame. Its rows are counted from 1."""

    def __init__(self, frame: "pd.DataFrame", name: str = "") -> None:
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

    def _labels(self, at: int) -> Labels:
        return label_array(self._columns[at], self.rows.size)


def _heading(name: object) -> str:
    """Return a column's name as text: the last part of ("y", "mean"), and nothing for "Unnamed: 0"."""
    if isinstance(name, tuple):
        name = next((part for part in reversed(name) if part != ""), "")
    return "" if name is None else re.sub(r"^Unnamed: \d+$", "", str(name).strip())


def _text(column: "pd.Series") -> Labels:
    return np.fromiter(map(str, np.where(column.isna(), "", column.to_numpy(object))), object)
