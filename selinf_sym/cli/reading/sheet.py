"""From a file to rows of cells: the separator, the header, and rows that do not fit it."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice
from operator import itemgetter
from typing import NamedTuple, TextIO

from .numbers import is_number, quote

SEPARATORS = ",;\t"
# The header is looked for in this many lines.
HEAD_LINES = 200
# A row of the largest covariance, 5000 numbers of 25 characters, is an eighth of this.
MAX_LINE = 10**6
# Lines are taken this many at a time, so that the usual ones pass through no Python loop.
BLOCK = 128
_REMARK = re.compile(r"#\s|##|```")
# "Omnibus:" opens the diagnostics below the coefficients in a statsmodels summary.
_FOOTER = ("Note:", "Notes:", "Source:", "Sources:", "Omnibus:")
# Among first cells that each follow a line end: one that may start a blank row, a remark or a footer.
_UNUSUAL = re.compile(rf"\n(?:[\s#`]|$|{'|'.join(_FOOTER)})")


@dataclass(frozen=True)
class Dialect:
    """How a file was saved. A decimal mark of None is read off the numbers."""

    encoding: str = "utf-8"
    decimal: str | None = None


class Candidate(NamedTuple):
    """A row as one separator splits it, and the number of lines up to its end."""

    separator: str
    row: int
    lines: int
    cells: list[str]


class Sheet:
    """Delimited text, read once from top to bottom. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, name: str, stream: TextIO, notes: list[str]) -> None:
        self.name, self._notes = name, notes
        self._lines = chain.from_iterable(self._decoded(stream))
        self._head = list(islice(self._lines, HEAD_LINES))
        if not "".join(self._head).strip():
            raise self.error("the file is empty.")
        self.separator = ","
        self.header: list[str] = []
        self.header_row = 0
        self.above: list[tuple[int, list[str]]] = []
        self._header_lines = 0
        self._in_footer = False

    def error(self, message: str, row: int | None = None) -> ValueError:
        """Return an error that names the file and the row."""
        return ValueError(f"{self.name}{f', row {row}' if row else ''}: {message}")

    def note(self, message: str) -> None:
        """Record something that the user should be told."""
        self._notes.append(f"{self.name}: {message}")

    def candidates(self) -> Iterator[Candidate]:
        """Yield the first rows, as each separator splits them. Spaces separate only if nothing else does."""
        text = "".join(self._head)
        for separator in SEPARATORS + ("" if any(each in text for each in SEPARATORS) else " "):
            reader = csv.reader(self._head, delimiter=separator, skipinitialspace=True)
            rows: list[Candidate] = []
            with suppress(csv.Error):
                for row, cells in enumerate(reader, 1):
                    rows.append(Candidate(separator, row, reader.line_num, [cell.strip() for cell in cells]))
            if len(rows) > 1 and self._lacks_corner(rows[0].cells, rows[1].cells):
                rows[0].cells.insert(0, "")
            yield from rows

    def _lacks_corner(self, header: list[str], first: list[str]) -> bool:
        """Tell whether this is R's write.table, which puts no heading above the row names."""
        quoted = all(line.startswith('"') for line in self._head[:2])
        return len(first) == len(header) + 1 and bool(first[-1]) and (quoted or first[0] in header)

    def find_header(self, accept: Callable[[list[str]], bool]) -> bool:
        """Take as the header the first row that `accept` likes. Words, or a lone cell, may be a title."""
        candidates = list(self.candidates())
        accepted = [each for each in candidates if accept(each.cells)]
        if not accepted:
            return False
        self.set_header(
            min(accepted, key=lambda it: (it.separator == " ", len(it.cells) == 1, it.lines, -len(it.cells)))
        )
        self.above = [
            (row, cells)
            for separator, row, _, cells in candidates
            if separator == self.separator and row < self.header_row and any(cells)
        ]
        if self.above:
            start = quote(" ".join(self.above[0][1]).strip())
            self.note(f"the header is row {self.header_row}; the text above it ({start}) is not data.")
        return True

    def set_header(self, header: Candidate) -> None:
        """Take the data to start below `header`."""
        self.separator, self.header_row, self._header_lines, self.header = header

    def blocks(self) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Yield the numbers and cells of the rows below the header, but for blanks, remarks and a footer."""
        lines = chain(self._head[self._header_lines :], self._lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows = range(self.header_row + 1)
        while True:
            block: list[list[str]] = []
            start = reader.line_num
            try:
                block.extend(islice(reader, BLOCK))
            except csv.Error as error:
                problem = f'a quotation mark is out of place ({error}). Inside quotes, write " as "".'
                raise self.error(problem, rows.stop + len(block)) from None
            if not block:
                return
            rows = range(rows.stop, rows.stop + len(block))
            if reader.line_num - start > len(block):
                for row, cells in zip(rows, block, strict=True):
                    self._check_quotes(row, cells)
            # Stata's esttab writes every cell as ="text", to stop Excel from converting it.
            if self.header[-1].startswith('="'):
                block = [list(map(_unwrap, cells)) for cells in block]
            if (
                self._in_footer
                or not all(block)
                or _UNUSUAL.search("\n".join(["", *map(itemgetter(0), block)]))
            ):
                keep = list(map(self._is_data, rows, block))
                if any(keep):
                    yield list(compress(rows, keep)), list(compress(block, keep))
            else:
                yield rows, block

    def _is_data(self, row: int, cells: list[str]) -> bool:
        if not "".join(cells).strip():
            return False
        first = cells[0].strip()
        if _REMARK.match(first) and not any(map(is_number, cells)):
            self.note(f"row {row} ({quote(first)}) is a remark, not data.")
            return False
        if first and (self._in_footer or first.startswith(_FOOTER)) and not self._could_be_data(cells):
            if not self._in_footer:
                self.note(f"the text from row {row} ({quote(first)}) is a footer, not data.")
            self._in_footer = True
            return False
        self._in_footer = False
        return True

    def _could_be_data(self, cells: list[str]) -> bool:
        return len(cells) >= len(self.header) and any(map(is_number, cells))

    def _check_quotes(self, row: int, cells: list[str]) -> None:
        """Refuse a cell of several lines that holds rows of data: two stray quotes have swallowed them."""
        for cell in cells:
            for line in cell.splitlines() if "\n" in cell else ():
                if self._could_be_data(line.split(self.separator)):
                    problem = f"a quotation mark opens a cell that runs over other rows ({quote(cell)})."
                    raise self.error(f"{problem} Close or remove it.", row)

    def _decoded(self, stream: TextIO) -> Iterator[list[str]]:
        source, count = iter(partial(stream.readline, MAX_LINE), ""), 0
        while True:
            lines: list[str] = []
            try:
                lines.extend(islice(source, BLOCK))
            except UnicodeError as error:
                # Text is decoded ahead of the reading, so the fault lies some lines past the last one read.
                ahead = (
                    error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
                )
                raise self.error(
                    f"this is not {stream.encoding} text. Save it as CSV UTF-8, or name its encoding, "
                    "such as --encoding cp1252 or --encoding utf-16.",
                    count + len(lines) + ahead + 1,
                ) from None
            if not lines:
                return
            if MAX_LINE in (lengths := list(map(len, lines))):
                row = count + lengths.index(MAX_LINE) + 1
                raise self.error(f"the line is past the limit of {MAX_LINE} characters.", row)
            lines[0] = lines[0].removeprefix("\ufeff")
            count += len(lines)
            yield lines


def _unwrap(cell: str) -> str:
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


@contextmanager
def open_sheet(path: str, encoding: str, notes: list[str]) -> Iterator[Sheet]:
    """Open a file, or standard input for "-". What the user should be told is added to `notes`."""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        try:
            stream = io.TextIOWrapper(file, encoding)
        except LookupError:
            raise ValueError(f"unknown --encoding {encoding!r}: try utf-8, cp1252 or utf-16.") from None
        try:
            yield Sheet("standard input" if path == "-" else path, stream, notes)
        finally:
            stream.detach()
