"""A covariance matrix from a file, put in the order of the items."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from .._validate import Floats
from .delimited import SEPARATORS, TextSheet
from .labels import likelier_covariance, quote, tidy
from .noise import MAX_CORRELATED
from .numbers import decimal_mark, is_missing, is_number, parse_numbers
from .sheet import SAMPLE_ROWS, TEXT, Candidate

# How pandas and R number the columns of a matrix that has no names: a prefix, and the first number.
NUMBERINGS = ("", 0), ("", 1), ("V", 1), ("X", 1)


def read_covariance(sheet: TextSheet, labels: list[str], everyone: list[str], decimal: str | None) -> Floats:
    """Return the covariance of the items called `labels`.

    The header holds labels, in any order and perhaps of other items too. A column holds those of the rows,
    or else the rows follow the header's order. Either triangle may be blank. A matrix without labels is in
    the order of `labels`, or of `everyone` in the file of estimates, whichever has its size.
    """
    if len(labels) > MAX_CORRELATED:
        raise sheet.error(f"{len(labels)} items are past the limit of {MAX_CORRELATED} for a covariance.")
    unlabelled = _supply_header(sheet, labels, everyone)
    key = tidy if unlabelled else _find_header(sheet, labels)
    header = list(map(key, sheet.header))
    item_of = {key(label): item for item, label in enumerate(labels)}
    for heading, count in Counter(header).items():
        if count > 1 and heading in item_of:
            raise sheet.error(f"two columns are headed {quote(heading)}. Rename one.", sheet.header_row)
    column_of = {name: position for position, name in enumerate(header)}
    columns = [column_of[name] for name in item_of]

    rows = (
        (row, _padded(sheet, row, cells))
        for block in sheet.blocks()
        for row, cells in zip(*block, strict=True)
    )
    # The layout and the decimal mark are read off a sample, so that a large matrix is never held as text.
    sample = list(islice(rows, SAMPLE_ROWS))
    label_column = (
        None if unlabelled else _label_column(header, columns, [list(map(key, cells)) for _, cells in sample])
    )
    top = np.array([cells[position] for _, cells in sample for position in columns], TEXT)
    mark = decimal or decimal_mark(
        [(top, lambda problem, at: sheet.error(f"an entry {problem}", sample[at // len(columns)][0]))],
        sheet.separator,
    )

    cov = np.full((len(labels), len(labels)), np.nan)
    row_of: dict[int, int] = {}
    in_order = filter(None, header)
    for row, cells in chain(sample, rows):
        name = next(in_order, None) if label_column is None else key(cells[label_column])
        if name is None:
            raise sheet.error("there are more rows than columns. The matrix must be square.", row)
        if (item := item_of.get(name)) is not None:
            if row_of.setdefault(item, row) != row:
                raise sheet.error(f"the label {quote(name)} repeats row {row_of[item]}. Delete one.", row)
            cov[item] = _entries(sheet, row, [cells[position] for position in columns], labels, mark)
    absent = [label for item, label in enumerate(labels) if item not in row_of]
    # Without labels, a missing row would shift those below it.
    if absent := absent or (list(in_order) if label_column is None else []):
        raise sheet.error(f"there is no row for {quote(absent[0])}. The matrix must be square.")
    if label_column is None:
        cov = likelier_covariance(cov, cov[list(row_of)])
    cov = np.where(np.isnan(cov), cov.T, cov)
    for i, j in np.argwhere(np.isnan(cov))[:1].tolist():
        raise sheet.error(f"the entry under {quote(labels[j])} is empty. Fill it in.", row_of[i])
    return cov


def _supply_header(sheet: TextSheet, labels: list[str], everyone: list[str]) -> bool:
    """Give a matrix of numbers alone, or with numbered columns, the labels of the estimates."""
    candidates = [each for each in sheet.candidates() if not each.cells[0].startswith("#")]
    sizes = set()
    for separator in SEPARATORS + " ":
        rows = [each for each in candidates if each.separator == separator]
        if not rows:
            continue
        _, row, lines, cells, _ = rows[0]
        corner, entries = [""] * (not cells[0]), list(filter(None, cells))
        size = len(entries)
        if any(entries == [f"{prefix}{start + i}" for i in range(size)] for prefix, start in NUMBERINGS):
            if {*everyone} <= {*entries} or {*labels} == {*entries}:  # the numbers are the labels
                continue
        elif (
            not corner and all(map(is_number, entries)) and (len(rows) == size or not {*labels} <= {*entries})
        ):
            row, lines = row - 1, lines - 1
        else:
            continue
        for names in everyone, labels:
            if len(names) == size:
                sheet.set_header(
                    Candidate(separator, row, lines, corner + [name or "?" for name in names], [])
                )
                sheet.note("the matrix has no labels, so it is taken in the order of the estimates.")
                return True
        sizes.add(size)
    if sizes:
        raise sheet.error(
            f"the matrix has no labels and {max(sizes)} columns, for {len(everyone)} estimates."
        )
    return False


def _find_header(sheet: TextSheet, labels: list[str]) -> Callable[[str], str]:
    """Find the row that holds every label, as typed or else in any case, and return the matching key."""

    def found_by(key: Callable[[str], str]) -> bool:
        wanted = set(map(key, labels))
        return len(wanted) == len(labels) and sheet.find_header(lambda it: wanted <= set(map(key, it.cells)))

    for key in tidy, lambda label: tidy(label).casefold():
        if found_by(key):
            return key
    row, likeliest = max(
        ((it.row, set(map(tidy, it.cells))) for it in sheet.candidates()),
        key=lambda found: (len(found[1].intersection(labels)), -found[0]),
    )
    missing = next(label for label in labels if label not in likeliest)
    raise sheet.error(f"no column is headed {quote(missing)}. Put the items' labels in a header.", row)


def _padded(sheet: TextSheet, row: int, cells: list[str]) -> list[str]:
    width = len(sheet.header)
    if any(map(str.strip, cells[width:])):
        advice = "Give every column a name; the one above the row labels may be blank."
        raise sheet.error(f"the row does not fit the header's {width} columns. {advice}", row)
    return (cells + [""] * width)[:width]


def _label_column(header: list[str], taken: list[int], sample: list[list[str]]) -> int | None:
    """Return the position of the column that labels the rows, if there is one."""
    names = set(header)
    for position in sorted(set(range(len(header))).difference(taken)):
        cells = {row[position] for row in sample} - {""}
        # Labels such as 1 and 2 could be another item's covariances, but those would have a heading.
        labels = (cells & names and not header[position]) or not all(map(is_number, cells & names))
        if labels or (len(cells) == len(sample) > 1 and cells <= names - {header[position]}):
            return position
    return None


def _entries(sheet: TextSheet, row: int, cells: list[str], labels: list[str], mark: str) -> Floats:
    """Return a row's numbers, with NaN for its blanks."""
    column = np.array(cells, TEXT)
    filled = np.flatnonzero(~is_missing(column))
    values = np.full(len(cells), np.nan)
    values[filled] = parse_numbers(
        column[filled],
        mark,
        lambda problem, at: sheet.error(f"the entry under {quote(labels[filled[at]])} {problem}", row),
    )
    return values
