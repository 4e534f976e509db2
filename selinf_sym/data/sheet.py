"""A table from any source, as a header above columns, and messages that name a place in it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._validate import MAX_ITEMS, Indices
from .labels import Labels, label_array, tidy

# NumPy's StringDType holds a short cell in 16 bytes, a quarter of what Python's strings take.
TEXT = "T"
# What a column holds is judged by this many rows.
SAMPLE_ROWS = 50

Column = NDArray[Any]


class Source:
    """Where data came from: a file's name, if any, and the number that the user sees beside each row.

    `index` holds each entry's position in the first input, if some of that has been left out already.
    """

    index: Indices | None = None

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.notes: list[str] = []
        self.rows: Indices | None = None

    def error(self, message: str, row: int | None = None) -> ValueError:
        """Return an error that names the file and the row."""
        place = ", ".join(filter(None, [self.name, f"row {row}" if row else ""]))
        return ValueError(f"{place}: {message}" if place else message)

    def error_at(self, position: int, message: str) -> ValueError:
        """Return an error about the item at a position in the input."""
        return self.error(message, None if self.rows is None else int(self.rows[position]))

    def note(self, message: str) -> None:
        """Record something that the user should be told."""
        self.notes.append(f"{self.name}: {message}" if self.name else message[0].upper() + message[1:])


class Candidate(NamedTuple):
    """A row that may be the header, the rows `below` it, and for text the number of `lines` up to its end."""

    separator: str
    row: int
    lines: int
    cells: list[str]
    below: list[list[str]]


class Sheet(Source, ABC):
    """A table. A DataFrame in memory has the index `keys`. The first `levels` columns are such an index."""

    keys: Any = None
    levels = 0
    separator, header_row = ",", 0
    header: list[str]
    sample: list[list[str]]

    @abstractmethod
    def candidates(self) -> Iterator[Candidate]:
        """Yield the rows that may be the header."""

    @abstractmethod
    def load(self, positions: Iterable[int]) -> None:
        """Read the columns at these positions, and set `rows`. A sheet can be loaded once."""

    @abstractmethod
    def column(self, position: int) -> Column:
        """Return a loaded column as numbers or as TEXT."""

    def labels(self, position: int) -> Labels:
        """Return a loaded column as labels."""
        cells = self.column(position).tolist()
        return np.fromiter(map(str.strip if "".join(cells).isascii() else tidy, cells), object, len(cells))

    def find_header(self, accept: Callable[[Candidate], Any]) -> bool:
        """Take as the header the first row that `accept` likes. Words, or a lone cell, may be a title."""
        ordered = sorted(
            self.candidates(),
            key=lambda it: (it.separator == " ", len(it.cells) == 1, it.lines, -len(it.cells)),
        )
        header = next(filter(accept, ordered), None)
        if header is not None:
            self.set_header(header)
        return header is not None

    def set_header(self, header: Candidate) -> None:
        """Take the data to start below `header`."""
        self.separator, self.header_row, _, self.header, self.sample = header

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
        self.keys = None if name else index
        if index.dtype.kind not in "iu" or index.name is not None:  # row numbers label nothing
            self.levels = index.nlevels
        self._columns = [index.get_level_values(level).to_series() for level in range(self.levels)]
        self._columns += [column for _, column in frame.items()]
        self.header = [_heading(column.name) for column in self._columns]
        top = (_text(column.iloc[:SAMPLE_ROWS]).tolist() for column in self._columns)
        self.sample = list(map(list, zip(*top, strict=True)))
        self.rows = np.arange(1, len(frame) + 1)

    def candidates(self) -> Iterator[Candidate]:
        yield Candidate(",", 0, 0, self.header, self.sample)

    def load(self, positions: Iterable[int]) -> None:
        """Do nothing: every column is in memory."""

    def column(self, position: int) -> Column:
        column = self._columns[position]
        return column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "biuf" else _text(column)

    def labels(self, position: int) -> Labels:
        return label_array(self._columns[position], len(self._columns[position]))


def _heading(name: Any) -> str:
    """Return a column's name as text: the last part of ("y", "mean"), and nothing for "Unnamed: 0"."""
    if isinstance(name, tuple):
        name = next((part for part in reversed(name) if part != ""), "")
    return "" if name is None else re.sub(r"^Unnamed: \d+$", "", str(name).strip())


def _text(column: Any) -> Column:
    return np.where(column.isna(), "", column.to_numpy(object)).astype(TEXT)
