"""A covariance matrix from a file, put in the order of the items."""

from collections import Counter
from itertools import chain, islice

import numpy as np

from ..._validate import Floats
from .numbers import decimal_mark, is_number, parse_numbers, quote
from .records import tidy
from .sheet import Sheet

# The decimal mark is read off this many rows, so that a large matrix is never held as text.
SAMPLE_ROWS = 50


def read_covariance(sheet: Sheet, labels: list[str], decimal: str | None) -> Floats:
    """Return the covariance of the items called `labels`.

    The header holds labels, in any order and perhaps of other items too. Each row starts with its own, or
    else the rows follow the header's order. Either triangle may be blank.
    """
    wanted = set(labels)
    if not sheet.find_header(lambda cells: wanted.issubset(map(tidy, cells))):
        row, cells = max(
            ((row, set(map(tidy, cells))) for _, row, _, cells in sheet.candidates()),
            key=lambda found: (len(wanted & found[1]), -found[0]),
        )
        missing = next(label for label in labels if label not in cells)
        raise sheet.error(f"no column is headed {quote(missing)}. Put the items' labels in a header.", row)
    header = list(map(tidy, sheet.header))
    while not header[-1]:
        header.pop()
    counts = Counter(header)
    if repeated := [label for label in labels if counts[label] > 1]:
        raise sheet.error(f"two columns are headed {quote(repeated[0])}. Rename one.", sheet.header_row)
    remaining = sheet.rows()
    sample = list(islice(remaining, SAMPLE_ROWS))
    labelled = header[0] not in wanted and (not header[0] or _has_row_labels(header, sample))
    column_of = {label: position for position, label in enumerate(header)}
    columns = [column_of[label] for label in labels]
    item_of = {label: item for item, label in enumerate(labels)}

    numbers = [(row, cell) for row, cells in sample for cell in cells[labelled:]]
    mark = decimal or decimal_mark(
        [cell for _, cell in numbers],
        sheet.separator,
        lambda problem, at: sheet.error(f"an entry {problem}", numbers[at][0]),
    )
    cov = np.full((len(labels), len(labels)), np.nan)
    seen: dict[str, int] = {}
    for count, (row, cells) in enumerate(chain(sample, remaining)):
        if any(map(str.strip, cells[len(header) :])) or (not labelled and count >= len(header)):
            advice = "Give every column a name; the one above the row labels may be blank."
            raise sheet.error(f"the row does not fit the header's {len(header)} columns. {advice}", row)
        label = tidy(cells[0]) if labelled else header[count]
        if label in item_of:
            if seen.setdefault(label, row) != row:
                raise sheet.error(f"the label {quote(label)} repeats row {seen[label]}. Delete one.", row)
            cells += [""] * (len(header) - len(cells))
            cov[item_of[label]] = _entries(sheet, row, [cells[at] for at in columns], labels, mark)
    if missing_rows := [label for label in labels if label not in seen]:
        raise sheet.error(f"there is no row for {quote(missing_rows[0])}. The matrix must be square.")
    cov = np.where(np.isnan(cov), cov.T, cov)
    for i, j in np.argwhere(np.isnan(cov))[:1]:
        raise sheet.error(f"the entry under {quote(labels[j])} is empty. Fill it in.", seen[labels[i]])
    return cov


def _has_row_labels(header: list[str], sample: list[tuple[int, list[str]]]) -> bool:
    """Tell whether the first column, whose name is not an item's, holds labels rather than covariances."""
    firsts = [tidy(cells[0]) for _, cells in sample]
    return set(firsts) <= set(header[1:]) or not all(map(is_number, filter(None, firsts)))


def _entries(sheet: Sheet, row: int, cells: list[str], labels: list[str], mark: str) -> Floats:
    """Return a row's numbers, with NaN for its blanks."""
    filled = [position for position, cell in enumerate(cells) if cell.strip()]
    values = np.full(len(cells), np.nan)
    values[filled] = parse_numbers(
        [cells[position] for position in filled],
        mark,
        lambda problem, at: sheet.error(f"the entry under {quote(labels[filled[at]])} {problem}", row),
    )
    return values
