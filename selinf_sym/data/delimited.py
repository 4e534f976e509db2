"""Delimited text as a sheet: the separator, remarks and footers, and rows that do not fit the header.

The `csv` module splits the rows. pandas would pad a short row and cut a long one without a word, and so
hide a cell that has slipped into the wrong column.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress, islice
from operator import itemgetter
from typing import TextIO

import numpy as np

from .._validate import MAX_ITEMS
from .labels import quote
from .numbers import is_number
from .sheet import SAMPLE_ROWS, TEXT, Candidate, Column, Sheet

SEPARATORS = ",;\t"
# The header is looked for in this many lines.
HEAD_LINES = 200
# A row of the largest covariance, 5000 numbers of 25 characters, is an eighth of this.
MAX_LINE = 10**6
# Room for a blank line after every row.
MAX_LINES = 2 * MAX_ITEMS + HEAD_LINES
# Lines are taken this many at a time, so that the usual ones pass through no Python loop.
BLOCK = 256
_REMARK = re.compile(r"#\s|##|```")
# "Omnibus:" opens the diagnostics below the coefficients in a statsmodels summary.
_FOOTER = ("Note:", "Notes:", "Source:", "Sources:", "Omnibus:")
# Among first cells that each follow a line end: one that may start a blank row, a remark or a footer.
_UNUSUAL = re.compile(rf"\n(?:[\s#`]|$|{'|'.join(_FOOTER)})")


class TextSheet(Sheet):
    """Delimited text, read once from top to bottom. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, stream: TextIO, name: str) -> None:
        super().__init__(name)
        self._lines = chain.from_iterable(self._decoded(stream))
        self._head = list(islice(self._lines, HEAD_LINES))
        if not "".join(self._head).strip():
            raise self.error("the file is empty.")
        self._header_lines, self._in_footer = 0, False
        self._columns: dict[int, Column] = {}

    def candidates(self) -> Iterator[Candidate]:
        """Yield the first rows, as each separator splits them. Spaces separate only if nothing else does."""
        text = "".join(self._head)
        for separator in SEPARATORS + ("" if any(each in text for each in SEPARATORS) else " "):
            reader = csv.reader(self._head, delimiter=separator, skipinitialspace=True)
            places, rows = [], []
            with suppress(csv.Error):
                for row, cells in enumerate(reader, 1):
                    if "".join(cells).strip():
                        places.append((separator, row, reader.line_num))
                        rows.append([cell.strip() for cell in cells])
            if len(rows) > 1 and self._lacks_corner(rows[0], rows[1]):
                rows[0].insert(0, "")
            for i, place in enumerate(places):
                yield Candidate(*place, rows[i], rows[i + 1 : i + 1 + SAMPLE_ROWS])

    def _lacks_corner(self, header: list[str], first: list[str]) -> bool:
        """Tell whether this is R's write.table, which puts no heading above the row names."""
        quoted = all(line.startswith('"') for line in self._head[:2])
        return len(first) == len(header) + 1 and bool(first[-1]) and (quoted or first[0] in header)

    def set_header(self, header: Candidate) -> None:
        super().set_header(header)
        self._header_lines = header.lines
        if self.header[-1].startswith('="'):
            self.sample = [list(map(_unwrap, cells)) for cells in self.sample]

    def load(self, positions: Iterable[int]) -> None:
        columns = {position: np.empty(0, TEXT) for position in positions}
        rows, first, count, room = [], None, 0, 0
        for numbers, block in self.blocks():
            first = first or block[0]
            if set(map(len, block)) != {len(self.header)}:
                block = [self._fit(row, cells, first) for row, cells in zip(numbers, block, strict=True)]
            start, count = count, count + len(block)
            self.check_size(count)
            rows.append(np.fromiter(numbers, np.intp))
            # Doubling the columns one by one takes half the memory of joining the blocks at the end.
            room = room if count <= room else min(2 * count, MAX_ITEMS)
            for position, column in columns.items():
                if column.size < room:
                    columns[position] = np.empty(room, TEXT)
                    columns[position][:start] = column[:start]
                columns[position][start:count] = list(map(itemgetter(position), block))
        self.check_size(count)
        self.rows, self._columns = np.concatenate(rows), {at: it[:count] for at, it in columns.items()}

    def column(self, position: int) -> Column:
        return self._columns[position]

    def _fit(self, row: int, cells: list[str], first: list[str]) -> list[str]:
        """Pad or cut a row to the header's width, unless its cells may have slipped into other columns."""
        width = len(self.header)
        if any(map(str.strip, cells[width:])):
            advice = f"Put quotes around a cell that holds {self.separator!r}, and give every column a name."
        elif self.separator == " " and sum(map(bool, cells)) < sum(map(bool, self.header[1:])) + 1:
            advice = "Complete the row, and put quotes around a heading of several words."
        # People leave off a last column of remarks. A row that lacks a number may lack it anywhere.
        elif any(map(is_number, first[len(cells) : width])):
            advice = "Complete the row, or delete it if it is not an item."
        else:
            return (cells + [""] * width)[:width]
        counts = f"{quote(self.separator.join(cells))} has {len(cells)} cell(s) under a header of {width}."
        raise self.error(f"{counts} {advice}", row)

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
                if "field limit" in str(error):
                    problem = f"a cell is past the limit of {csv.field_size_limit()} characters. Shorten it."
                    if reader.line_num - start > len(block) + 1:
                        problem = "a quotation mark opens a cell that never ends. Close or remove it."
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
                    "such as encoding='cp1252' or encoding='utf-16'. Other kinds of file need their suffix, "
                    "such as .gz or .xlsx.",
                    count + len(lines) + ahead + 1,
                ) from None
            if not lines:
                return
            if MAX_LINE in (lengths := list(map(len, lines))):
                row = count + lengths.index(MAX_LINE) + 1
                raise self.error(f"the line is past the limit of {MAX_LINE} characters.", row)
            lines[0] = lines[0].removeprefix("\ufeff")
            count += len(lines)
            if count > MAX_LINES:
                raise self.error(f"the file is past the limit of {MAX_LINES} lines.")
            yield lines


def _unwrap(cell: str) -> str:
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
