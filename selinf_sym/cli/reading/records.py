"""The rows of a file that are items, with their labels. No row is left out in silence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, compress
from operator import itemgetter

from ..._validate import MAX_ITEMS
from ...intervals.headings import INTERCEPTS
from .columns import NO_LABELS, ColumnNames, check_scale, label_candidates
from .numbers import is_number, quote
from .sheet import Sheet

_INTERCEPTS = {name.lower() for name in INTERCEPTS}
_SUMMARY = re.compile(
    r"((.* )?((sub)?totals?|average)|sum|all|overall|mean|avg|pooled|combined|gesamt|summe|total ?\(.*\))\W*"
)


@dataclass(frozen=True)
class Choice:
    """Labels that the user named: the only `items`, those to `exclude`, and doubtful ones to `include`."""

    items: Collection[str] = ()
    exclude: Collection[str] = ()
    include: Collection[str] = ()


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
    remaining = sheet.rows()
    first = next(remaining, None)
    if first is None:
        raise sheet.error("there are no rows below the header.")
    check_scale(sheet, columns, *first)
    candidates = label_candidates(sheet, names, list(columns.values()), first[1])
    wanted = [*columns.values(), *candidates]
    # The repeat keeps itemgetter's result a tuple.
    pick, width = itemgetter(*wanted, wanted[0]), len(sheet.header)
    rows: list[int] = []
    flat: list[str] = []
    for row, cells in chain([first], remaining):
        rows.append(row)
        flat += pick(cells if len(cells) == width else _fit(sheet, row, cells, first[1]))
        if row > MAX_ITEMS and len(rows) > MAX_ITEMS:
            raise sheet.error(f"the file is past the limit of {MAX_ITEMS} rows.")
    found = [flat[offset :: len(wanted) + 1] for offset in range(len(wanted))]
    labels = _labels(found[len(columns) :])
    if not labels:
        sheet.note("the items have no labels, so they are numbered from 1.")
        labels = list(map(str, range(1, len(rows) + 1)))
    return Records(rows, labels, dict(zip(columns, found, strict=False)))


def _fit(sheet: Sheet, row: int, cells: list[str], first: list[str]) -> list[str]:
    """Pad or cut a row to the header's width, unless its cells may have slipped into the wrong columns."""
    width = len(sheet.header)
    counts = f"{quote(sheet.separator.join(cells))} has {len(cells)} cell(s) under a header of {width}."
    if any(map(str.strip, cells[width:])):
        advice = f"Put quotes around a cell that holds {sheet.separator!r}, and give every column a name."
        raise sheet.error(f"{counts} {advice}", row)
    # People leave off a last column of remarks. A row that lacks a number may lack it anywhere.
    if any(map(is_number, first[len(cells) :])):
        raise sheet.error(f"{counts} Complete the row, or delete it if it is not an item.", row)
    return (cells + [""] * width)[:width]


def _labels(candidates: list[list[str]]) -> list[str]:
    """Return the first column that tells all rows apart or, failing that, the first that is not empty."""
    fallback: list[str] = []
    for column in candidates:
        labels = list(map(str.strip if "".join(column).isascii() else tidy, column))
        if any(labels) and len(set(labels)) == len(labels):
            return labels
        fallback = fallback or (labels if any(labels) else [])
    return fallback


def choose_items(sheet: Sheet, records: Records, choice: Choice) -> Records:
    """Return the records that compete. Say which are left out, and raise at one that is in doubt."""
    named = {*choice.items, *choice.include}
    if unknown := (named | set(choice.exclude)).difference(records.labels):
        known = ", ".join(map(quote, records.labels[:6])) + (", ..." if len(records.labels) > 6 else "")
        raise sheet.error(f"no row has the label {min(unknown)!r}. The labels are {known}.")
    if both := named.intersection(choice.exclude):
        raise ValueError(f"{min(both)!r} is both asked for and excluded: drop one of the options.")
    intercepts = {label for label in records.labels if label.lower() in _INTERCEPTS} - named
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
    _check_labels(sheet, records, named)
    return records


def _check_labels(sheet: Sheet, records: Records, named: set[str]) -> None:
    rows, labels = records.rows, records.labels
    distinct = set(labels)
    if "" in distinct:
        advice = "Give it one, or delete the row if it is not an item."
        raise sheet.error(f"the label is empty. {advice}", rows[labels.index("")])
    if len(distinct) < len(labels):
        label = next(label for label, count in Counter(labels).items() if count > 1)
        first = labels.index(label)
        raise sheet.error(
            f"the label {quote(label)} repeats row {rows[first]}. Rename or delete one, or choose other "
            f"labels with --label-column ({NO_LABELS!r} numbers the items).",
            rows[labels.index(label, first + 1)],
        )
    for row, label in zip(rows, labels, strict=True):
        if _SUMMARY.fullmatch(label.lower()) and label not in named:
            raise summary_error(sheet, row, label, "looks like a summary of other rows")


def summary_error(sheet: Sheet, row: int, label: str, reason: str) -> ValueError:
    """Return the error for a row that may be a total."""
    advice = f"Pass --exclude {quote(label)} or, if it is an item, --include {quote(label)}."
    return sheet.error(f"{quote(label)} {reason}. {advice}", row)
