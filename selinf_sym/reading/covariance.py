"""A covariance matrix from a file, put in the order of the items."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._validate import Floats
from ..model.dependence import MAX_CORRELATED
from ..model.labels import likelier_covariance, quote, tidy
from .files.numbers import is_number
from .files.sheet import Sheet
from .items import Items
from .schema.cells import Cells

# How pandas and R number the columns of a matrix that has no names: a prefix, and the first number.
NUMBERINGS = ("", 0), ("", 1), ("V", 1), ("X", 1)


def read_covariance(sheet: Sheet, items: Items, decimal: str | None) -> Floats:
    """Return the covariance of the kept items.

    The header holds labels, in any order and perhaps of other items too. A column holds those of the rows,
    or else the rows follow the header's order. Either triangle may be blank. A matrix without labels is in
    the order of the kept items, or of all the entries, whichever has its size.
    """
    labels, everyone = _distinct_labels(sheet, items)
    unlabelled = _supply_header(sheet, labels, everyone)
    key = tidy if unlabelled else _find_header(sheet, labels)
    header, wanted = list(map(key, sheet.header.cells)), {key(label): label for label in labels}
    columns = _places(sheet, header, wanted)
    others = [] if unlabelled else [at for at, heading in enumerate(header) if heading not in wanted]
    label_column = [at for at in others if _labels_rows([*map(key, sheet.header.sample(at))], header, at)][:1]
    sheet.load([*columns.values(), *label_column], ragged=True)
    names = list(map(key, sheet.column(*label_column)) if label_column else filter(None, header))
    if len(names) < sheet.rows.size:
        raise sheet.error("there are more rows than columns in the matrix.", sheet.rows[len(names)])
    cells = Cells(sheet, columns, np.array(names[: sheet.rows.size], object), "the entry under")
    cells.kept = np.flatnonzero([name in wanted for name in cells.labels])
    cells.check_labels(advice="")
    row_of = {name: item for item, name in enumerate(cells.labels[cells.kept])}
    cells.decimal = decimal or cells.guess_decimal(columns)
    values = cells.numbers(columns, gaps=True)
    # Without labels, a missing row would shift those below it.
    for name in [label for name, label in wanted.items() if name not in row_of] + names[sheet.rows.size :]:
        raise sheet.error(f"there is no row for {quote(name)}. The matrix must be square.")
    as_written, order = np.transpose([values.pop(name) for name in wanted]), [row_of[it] for it in wanted]
    cov = as_written[order] if label_column else likelier_covariance(as_written[order], as_written)
    cov = np.where(np.isnan(cov), cov.T, cov)
    for i, j in np.argwhere(np.isnan(cov))[:1].tolist():
        raise cells.bad_cell(key(labels[j]), order[i], ". Fill it in.")
    return cov


def _distinct_labels(sheet: Sheet, items: Items) -> tuple[list[str], list[str]]:
    """Return the labels of the kept items, and of all."""
    if items.kept.size > MAX_CORRELATED:
        raise sheet.error(f"{items.kept.size} items are past the limit of {MAX_CORRELATED} for a covariance.")
    everyone = list(map(str, items.labels.tolist()))
    if len({everyone[at] for at in items.kept}) < items.kept.size:  # as in separate contests
        everyone = [f"{label} (entry {at + 1})" for at, label in enumerate(everyone)]
    return [everyone[at] for at in items.kept], everyone


def _places(sheet: Sheet, header: list[str], wanted: dict[str, str]) -> dict[str, int]:
    """Return the column of each wanted heading."""
    columns: dict[str, int] = {}
    for at, heading in enumerate(header):
        if heading in wanted and columns.setdefault(heading, at) != at:
            raise sheet.error(f"two columns are headed {quote(heading)}. Rename one.", sheet.header.row)
    return columns


def _supply_header(sheet: Sheet, labels: list[str], everyone: list[str]) -> bool:
    """Give a matrix of numbers alone, or with numbered columns, the labels of the estimates."""
    rows = sorted((it for it in sheet.candidates if not it.cells[0].startswith("#")), key=lambda it: -it.row)
    tops = {}
    for top in {it.separator: it for it in rows}.values():
        size = len(entries := list(filter(None, top.cells)))
        square = sum(it.separator == top.separator for it in rows) == size
        if any(entries == [f"{prefix}{start + i}" for i in range(size)] for prefix, start in NUMBERINGS):
            if not ({*everyone} <= {*entries} or {*labels} == {*entries}):  # or the numbers are the labels
                tops[size] = top
        elif top.cells[0] and all(map(is_number, entries)) and (square or not {*labels} <= {*entries}):
            tops[size] = replace(top, row=top.row - 1, lines=top.lines - 1)
    for names in everyone, labels:
        if header := tops.get(len(names)):
            sheet.header = replace(header, cells=[""] * (not header.cells[0]) + [it or "?" for it in names])
            sheet.note("the matrix has no labels, so it is taken in the order of the estimates.")
            return True
    if tops:
        raise sheet.error(f"the matrix has no labels and {max(tops)} columns, for {len(everyone)} estimates.")
    return False


def _find_header(sheet: Sheet, labels: list[str]) -> Callable[[str], str]:
    """Find the row that holds every label, as typed or else in any case, and return the matching key."""
    for key in tidy, lambda label: tidy(label).casefold():
        wanted = set(map(key, labels))
        for it in sheet.candidates:
            if len(wanted) == len(labels) and wanted <= set(map(key, it.cells)):
                sheet.header = it
                return key
    top = max(sheet.candidates, key=lambda it: len(set(map(tidy, it.cells)).intersection(labels)))
    missing = next(label for label in labels if label not in map(tidy, top.cells))
    raise sheet.error(f"no column is headed {quote(missing)}. Put the items' labels in a header.", top.row)


def _labels_rows(cells: list[str], header: list[str], at: int) -> bool:
    """Tell whether a column that starts with these cells labels the rows."""
    shared = set(cells).intersection(header) - {""}
    # Labels such as 1 and 2 could be another item's covariances, but those would have a heading.
    plainly = bool(shared and not header[at]) or not all(map(is_number, shared))
    return plainly or len(shared - {header[at]}) == len(cells) > 1
