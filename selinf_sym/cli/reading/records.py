"""The rows of a file that are items, with their labels. No row is left out in silence."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain, compress
from operator import itemgetter

from ..._validate import MAX_ITEMS
from ...data.headings import DOUBTFUL_INTERCEPTS, INTERCEPTS
from .columns import ColumnNames, check_scale, label_candidates
from .numbers import is_number, quote
from .sheet import Sheet


@dataclass(frozen=True)
class Choice:
    """Labels that the user named: the only `items`, those to `exclude`, and doubtful ones to `include`.

    With `repeats`, rows that share a label are different items.
    """

    items: Collection[str] = ()
    exclude: Collection[str] = ()
    include: Collection[str] = ()
    repeats: bool = False


@dataclass(frozen=True)
class Records:
    """Row numbers, labels, and the cells of each role. Without a label column, labels count from 1."""

    rows: list[int]
    labels: list[str]
    cells: dict[str, list[str]]

    def where(self, keep: list[bool]) -> "Records":
        """Return the records at which `keep` is true."""
        cells = {role: list(compress(column, keep)) for role, column in self.cells.items()}
        return Records(list(compress(self.rows, keep)), list(compress(self.labels, keep)), cells)


def tidy(label: str) -> str:
    """Drop what cannot be seen: outer spaces, and whether an accent is stored apart from its letter."""
    return unicodedata.normalize("NFC", label.strip())


def read_records(sheet: Sheet, columns: dict[str, int], names: ColumnNames) -> Records:
    """Read the labels and the cells of `columns` from every row."""
    blocks = sheet.blocks()
    top = next(blocks, None)
    if top is None:
        raise sheet.error("there are no rows below the header.")
    first = top[1][0]
    check_scale(sheet, columns, top[0][0], first)
    candidates = label_candidates(sheet, names, list(columns.values()), top[1])
    found: dict[int, list[str]] = {position: [] for position in (*columns.values(), *candidates)}
    rows: list[int] = []
    for numbers, block in chain([top], blocks):
        if set(map(len, block)) != {len(sheet.header)}:
            block = [_fit(sheet, row, cells, first) for row, cells in zip(numbers, block, strict=True)]
        rows += numbers
        for position, column in found.items():
            column += map(itemgetter(position), block)
        if len(rows) > MAX_ITEMS:
            raise sheet.error(f"the file is past the limit of {MAX_ITEMS} rows.")
    labels = _labels(sheet, {position: found[position] for position in candidates}, len(rows))
    return Records(rows, labels, {role: found[position] for role, position in columns.items()})


def _fit(sheet: Sheet, row: int, cells: list[str], first: list[str]) -> list[str]:
    """Pad or cut a row to the header's width, unless its cells may have slipped into the wrong columns."""
    width = len(sheet.header)
    if any(map(str.strip, cells[width:])):
        advice = f"Put quotes around a cell that holds {sheet.separator!r}, and give every column a name."
    elif sheet.separator == " " and sum(map(bool, cells)) < sum(map(bool, sheet.header[1:])) + 1:
        advice = "Complete the row, and put quotes around a heading of several words."
    # People leave off a last column of remarks. A row that lacks a number may lack it anywhere.
    elif any(map(is_number, first[len(cells) : width])):
        advice = "Complete the row, or delete it if it is not an item."
    else:
        return (cells + [""] * width)[:width]
    counts = f"{quote(sheet.separator.join(cells))} has {len(cells)} cell(s) under a header of {width}."
    raise sheet.error(f"{counts} {advice}", row)


def _labels(sheet: Sheet, candidates: dict[int, list[str]], size: int) -> list[str]:
    """Return the first column that tells all rows apart or, failing that, the first that is not empty."""
    columns = {
        position: list(map(str.strip if "".join(column).isascii() else tidy, column))
        for position, column in candidates.items()
    }
    filled = [position for position, labels in columns.items() if any(labels)]
    if not filled:
        sheet.note("the items have no labels, so they are numbered from 1.")
        return list(map(str, range(1, size + 1)))
    distinct = (position for position in filled if len(filled) == 1 or len(set(columns[position])) == size)
    if (chosen := next(distinct, filled[0])) != filled[0]:
        passed, taken = (quote(sheet.header[position]) for position in (filled[0], chosen))
        sheet.note(f"{passed} repeats, so the labels are from {taken}. Each row is one item.")
    return columns[chosen]


def tell_apart(records: Records) -> Records:
    """Add its row number to each label that repeats."""
    counts = Counter(records.labels)
    pairs = zip(records.labels, records.rows, strict=True)
    return replace(
        records, labels=[f"{label} (row {row})" if counts[label] > 1 else label for label, row in pairs]
    )


def choose_items(sheet: Sheet, records: Records, choice: Choice) -> Records:
    """Return the records that compete. Say which are left out, and raise at one that is in doubt."""
    named = {*choice.items, *choice.include}
    distinct = set(records.labels)
    if unknown := named.union(choice.exclude) - distinct:
        known = ", ".join(map(quote, records.labels[:6])) + (", ..." if len(records.labels) > 6 else "")
        raise sheet.error(f"no row has the label {min(unknown)!r}. The labels are {known}.")
    if both := named.intersection(choice.exclude):
        raise ValueError(f"{min(both)!r} is both asked for and excluded: drop one of the options.")
    intercepts = (INTERCEPTS & distinct) - named
    for label in sorted(intercepts.difference(choice.exclude)):
        sheet.note(f"{quote(label)} is an intercept and is left out. --include lets it compete.")
    dropped = intercepts.union(choice.exclude)
    if choice.items or dropped:
        before = len(records.rows)
        keep = [label in named if choice.items else label not in dropped for label in records.labels]
        records = records.where(keep)
        if not records.rows:
            raise sheet.error("no row is left to compete.")
        sheet.note(f"{len(records.rows)} of its {before} rows are used.")
        distinct = set(records.labels)
    _check_labels(sheet, records, distinct)
    for label in sorted((DOUBTFUL_INTERCEPTS & distinct) - named):
        raise doubt(sheet, records, records.labels.index(label), "may be an intercept")
    return records


def _check_labels(sheet: Sheet, records: Records, distinct: set[str]) -> None:
    rows, labels = records.rows, records.labels
    if "" in distinct:
        advice = "Give it one, or delete the row if it is not an item."
        raise sheet.error(f"the label is empty. {advice}", rows[labels.index("")])
    if len(distinct) < len(labels):
        label = next(label for label, count in Counter(labels).items() if count > 1)
        first = labels.index(label)
        raise sheet.error(
            f"the label {quote(label)} repeats row {rows[first]}. Delete one, choose other labels with "
            "--label-column or, if they are different items, pass --repeats.",
            rows[labels.index(label, first + 1)],
        )


def doubt(sheet: Sheet, records: Records, item: int, reason: str) -> ValueError:
    """Return the error for a row that may not be an item."""
    label = quote(records.labels[item])
    advice = f"Pass --exclude {label} or, if it is an item, --include {label}."
    return sheet.error(f"{label} {reason}. {advice}", records.rows[item])
