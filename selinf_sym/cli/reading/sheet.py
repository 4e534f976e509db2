"""From a file to rows of cells: the separator, the header, and rows that do not fit it."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TextIO

from .numbers import is_number, quote

SEPARATORS = ",;\t"
# The header is looked for in this many lines.
HEAD_LINES = 200
# A row of the largest covariance, 5000 numbers of 25 characters, is an eighth of this.
MAX_LINE = 10**6
_REMARK = re.compile(r"#\s|##|```")
# "Omnibus:" opens the diagnostics below the coefficients in a statsmodels summary.
_FOOTER = ("Note:", "Notes:", "Source:", "Sources:", "Omnibus:")


@dataclass(frozen=True)
class Dialect:
    """How a file was saved. A decimal mark of None is read off the numbers."""

    encoding: str = "utf-8"
    decimal: str | None = None


class Sheet:
    """Delimited text, read once from top to bottom. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, name: str, stream: TextIO, notes: list[str]) -> None:
        self.name, self._notes = name, notes
        self._lines = self._decoded(stream)
        self._head = list(islice(self._lines, HEAD_LINES))
        if not "".join(self._head).strip():
            raise self.error("the file is empty.")
        self.separator = ","
        self.header: list[str] = []
        self.header_row = 0
        self.above: list[tuple[int, list[str]]] = []
        self._header_lines = 0

    def error(self, message: str, row: int | None = None) -> ValueError:
        """Return an error that names the file and the row."""
        return ValueError(f"{self.name}{f', row {row}' if row else ''}: {message}")

    def note(self, message: str) -> None:
        """Record something that the user should be told."""
        self._notes.append(f"{self.name}: {message}")

    def candidates(self) -> Iterator[tuple[str, int, int, list[str]]]:
        """Yield (separator, row, last line, cells) for the first rows, as each separator splits them."""
        for separator in SEPARATORS:
            reader = csv.reader(self._head, delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                for row, cells in enumerate(reader, 1):
                    yield separator, row, reader.line_num, [cell.strip() for cell in cells]

    def find_header(self, accept: Callable[[list[str]], bool]) -> bool:
        """Take as the header the first row that `accept` likes. A lone cell comes last: it may be a title."""
        candidates = list(self.candidates())
        accepted = [candidate for candidate in candidates if accept(candidate[3])]
        if not accepted:
            return False
        best = min(accepted, key=lambda found: (len(found[3]) == 1, found[2], -len(found[3])))
        self.separator, self.header_row, self._header_lines, self.header = best
        self.above = [
            (row, cells)
            for separator, row, _, cells in candidates
            if separator == self.separator and row < self.header_row and any(cells)
        ]
        if self.above:
            start = quote(" ".join(self.above[0][1]).strip())
            self.note(f"the header is row {self.header_row}; the text above it ({start}) is not data.")
        return True

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row below the header with its number, but for blank rows, remarks and a footer."""
        lines = chain(self._head[self._header_lines :], self._lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        row, line, footer = self.header_row, 0, False
        # Stata's esttab writes every cell as ="text", to stop Excel from converting it.
        wrapped = self.header[-1].startswith('="')
        try:
            for cells in (list(map(_unwrap, cells)) for cells in reader) if wrapped else reader:
                row += 1
                line += 1
                if reader.line_num != line:
                    line = reader.line_num
                    self._check_quotes(row, cells)
                first = cells[0].strip() if cells else ""
                if not first:
                    if not "".join(cells).strip():
                        continue
                elif first[0] in "#`" and _REMARK.match(first) and not any(map(is_number, cells)):
                    self.note(f"row {row} ({quote(first)}) is a remark, not data.")
                    continue
                elif (footer or first.startswith(_FOOTER)) and not self._could_be_data(cells):
                    if not footer:
                        self.note(f"the text from row {row} ({quote(first)}) is a footer, not data.")
                    footer = True
                    continue
                footer = False
                yield row, cells
        except csv.Error as error:
            problem = f'a quotation mark is out of place ({error}). Inside quotes, write " as "".'
            raise self.error(problem, row + 1) from None

    def _could_be_data(self, cells: list[str]) -> bool:
        return len(cells) >= len(self.header) and any(map(is_number, cells))

    def _check_quotes(self, row: int, cells: list[str]) -> None:
        """Refuse a cell of several lines that holds rows of data: two stray quotes have swallowed them."""
        for cell in cells:
            for line in cell.splitlines() if "\n" in cell else ():
                parts = line.split(self.separator)
                if len(parts) >= len(self.header) and any(map(is_number, parts)):
                    problem = f"a quotation mark opens a cell that runs over other rows ({quote(cell)})."
                    raise self.error(f"{problem} Close or remove it.", row)

    def _decoded(self, stream: TextIO) -> Iterator[str]:
        count = 0
        try:
            for count, line in enumerate(iter(partial(stream.readline, MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise self.error(f"the line is past the limit of {MAX_LINE} characters.", count)
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            # Text is decoded a block at a time, so the fault lies some lines past the last one read.
            ahead = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise self.error(
                f"this is not {stream.encoding} text. Save it as CSV UTF-8, or name its encoding, "
                "such as --encoding cp1252 or --encoding utf-16.",
                count + ahead + 1,
            ) from None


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
