"""Delimited text as a sheet: the separator, remarks and footers, and rows that do not fit the header.

The `csv` module splits the rows. pandas pads a short row and joins what follows a stray quote without a word,
so it would need this pass as well, and it takes longer to import than a usual file takes to read.
"""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, compress, islice

import numpy as np

from ...model.labels import Labels, quote, tidy
from ..vocabulary import WORDS, is_a
from .numbers import Column, is_number
from .sheet import SAMPLE_ROWS, Header, Sheet

SEPARATORS = ",;\t"
# The line below the header of a Markdown table.
_RULE = re.compile(r"^\|?( *:?-+:? *\|)+( *:?-+:? *)?$", re.MULTILINE)
# The header is looked for in this many lines.
HEAD_LINES = 200
# Rows are taken this many at a time, so that the usual ones pass through no Python loop.
BLOCK = 256
_REMARK = re.compile(r"#\s|##|```")
_FOOTER = tuple(WORDS["cells"]["footer"])
# Among first cells that each follow a line end: one that may start a blank row, a remark or a footer.
_UNUSUAL = re.compile(rf"\n(?:[\s#`]|$|{'|'.join(_FOOTER)})")


class TextSheet(Sheet):
    """Lines of text, read once from top to bottom. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, lines: Iterator[str], name: str) -> None:
        super().__init__(name)
        head = list(islice(lines, HEAD_LINES))
        if not (text := "".join(head)).strip():
            raise self.error("the file is empty.")
        self._lines: Iterator[str] = chain(head, lines)
        if '",="' in text:  # Stata's esttab writes every cell as ="text", to stop Excel from converting it
            unwrap = partial(re.compile('(?<![^,])="').sub, '"')
            head, self._lines = list(map(unwrap, head)), map(unwrap, self._lines)
        separators = SEPARATORS + ("" if any(each in text for each in SEPARATORS) else " ")
        if _RULE.search(text):
            separators, head = "|", [_RULE.sub("", line) for line in head]
            self._lines = map(partial(_RULE.sub, ""), self._lines)
        # Words, or a lone cell, may be a title, so they come last.
        self.candidates = sorted(
            (it for separator in separators for it in _candidates(head, separator)),
            key=lambda it: (it.separator == " ", len(it.cells) == 1, it.lines, -len(it.cells)),
        )
        self._in_footer = False

    def load(self, positions: Collection[int], ragged: bool = False) -> None:
        # A column's cells are joined, which takes a sixth of the memory of a string for each.
        self._columns: dict[int, list[str]] = {at: [] for at in positions}
        numbers, count, width, first = [], 0, len(self.header.cells), None
        for rows, block in self._blocks():
            first = first or block[0]
            if set(map(len, block)) != {width}:
                block = list(map(partial(self._fit, None if ragged else first), rows, block))
            self.check_size(count := count + len(block))
            numbers.append(np.fromiter(rows, np.intp))
            cells = list(zip(*block, strict=True))
            for at, parts in self._columns.items():
                parts.append("\r".join(cells[at]))
        self.check_size(count)
        self.rows = np.concatenate(numbers)

    def column(self, at: int) -> Column:
        return np.fromiter("\r".join(self._columns[at]).split("\r"), object, self.rows.size)

    def _labels(self, at: int) -> Labels:
        clean = str.strip if all(map(str.isascii, self._columns[at])) else tidy
        return np.fromiter(map(clean, self.column(at).tolist()), object, self.rows.size)

    def _fit(self, first: list[str] | None, row: int, cells: list[str]) -> list[str]:
        """Pad or cut a row to the header's width, unless its cells may have slipped into other columns."""
        width, separator = len(self.header.cells), self.header.separator
        if any(map(str.strip, cells[width:])):
            advice = f"Put quotes around a cell that holds {separator!r}, and give every column a name."
        elif first and separator == " " and sum(map(bool, cells)) <= sum(map(bool, self.header.cells[1:])):
            advice = "Complete the row, and put quotes around a heading of several words."
        # People leave off a last column of remarks. A row that lacks a number may lack it anywhere.
        elif first and any(map(is_number, first[len(cells) : width])):
            advice = "Complete the row, or delete it if it is not an item."
        else:
            return (cells + [""] * width)[:width]
        counts = f"{quote(separator.join(cells))} has {len(cells)} cell(s) under a header of {width}."
        raise self.error(f"{counts} {advice}", row)

    def _blocks(self) -> Iterator[tuple[Collection[int], list[list[str]]]]:
        """Yield the numbers and cells of the rows below the header, but for blanks, remarks and a footer."""
        lines = islice(self._lines, self.header.lines, None)
        reader = csv.reader(lines, delimiter=self.header.separator, skipinitialspace=True, strict=True)
        rows = range(self.header.row + 1)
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
            usual = reader.line_num - start == len(block) and all(block) and not self._in_footer
            if usual and not _UNUSUAL.search("\n" + "\n".join([cells[0] for cells in block])):
                yield rows, block
            elif any(keep := list(map(self._is_data, rows, block))):
                yield list(compress(rows, keep)), list(compress(block, keep))

    def _is_data(self, row: int, cells: list[str]) -> bool:
        if not (text := "".join(cells)).strip():
            return False
        for cell in cells if "\n" in text else ():
            lines = (line.split(self.header.separator) for line in cell.splitlines())
            if "\n" in cell and any(map(self._could_be_data, lines)):
                problem = f"a quotation mark opens a cell that runs over other rows ({quote(cell)})."
                raise self.error(f"{problem} Close or remove it.", row)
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
        return len(cells) >= len(self.header.cells) and any(map(is_number, cells))


def _candidates(head: list[str], separator: str) -> Iterator[Header]:
    """Yield the rows of these lines, as a separator splits them."""
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    places, rows = [], []
    with suppress(csv.Error):
        for row, cells in enumerate(reader, 1):
            if "".join(cells).strip():
                places.append((row, reader.line_num))
                rows.append([cell.strip() for cell in cells])
    # R's write.table puts no heading above the row names.
    if len(rows) > 1 and len(rows[1]) == len(rows[0]) + 1 and rows[1][-1]:
        name, quoted = rows[1][0], all(line.startswith('"') for line in head[:2])
        if quoted or name in rows[0] or (is_a("first_of_r", rows[0][0]) and name[:1].isalpha()):
            rows[0].insert(0, "")
    for i, place in enumerate(places):
        yield Header(rows[i], rows[i + 1 : i + 1 + SAMPLE_ROWS], separator, *place)
