"""The rows of a sheet that are in play, with their labels and numbers, for messages that name a cell."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from .._validate import Floats, Indices
from .headings import column_key
from .labels import Labels, Mask, quote, within
from .numbers import contains, decimal_mark, is_missing, parse_numbers
from .sheet import Column, Sheet

UNITS = "%$\u20ac\xa3"
# The roles that are in the estimate's unit.
MEASURED = ("estimate", "se", "sd", "lower", "upper", "new_se")


@dataclass
class Cells:
    """A loaded sheet, the position of each role, every row's label, and the rows that are `kept` so far."""

    sheet: Sheet
    positions: dict[str, int]
    labels: Labels
    kept: Indices
    unit: str = ""

    def heading(self, role: str) -> str:
        return self.sheet.header[self.positions[role]]

    def key(self, role: str) -> str:
        return column_key(self.heading(role))

    def column(self, role: str) -> Column:
        column = self.sheet.column(self.positions[role])
        column = column if self.kept.size == column.size else column[self.kept]
        strip = self.unit and role in MEASURED and column.dtype.kind != "f"
        return np.strings.replace(column, self.unit, "", 1) if strip else column

    def error(self, role: str, problem: str, item: int) -> ValueError:
        """Return an error about a role's cell in the kept row numbered `item`."""
        position = int(self.kept[item])
        label = quote(self.labels[position])
        return self.sheet.error_at(position, f"{quote(self.heading(role))} of {label} {problem}")

    def require(self, role: str, good: Mask, condition: str) -> None:
        """Raise at the first kept row that is not `good`."""
        if not good.all():
            item = int(np.argmin(good))
            cell = quote(str(self.column(role)[item]).strip())
            advice = "Correct it, or leave the item out with exclude=."
            raise self.error(role, f"is {cell} but must be {condition}. {advice}", item)

    def drop_empty(self, roles: Collection[str]) -> None:
        """Leave out the rows that lack all these numbers, and say so."""
        empty = np.logical_and.reduce([is_missing(self.column(role)) for role in roles])
        lack = "no " + " and no ".join(quote(self.heading(role)) for role in roles)
        if empty.all():
            raise self.sheet.error(f"no row is left to compete: all have {lack}.")
        if count := int(empty.sum()):
            first = quote(self.labels[self.kept[empty.argmax()]])
            which = f"1 row ({first}) is" if count == 1 else f"{count} rows (the first is {first}) are"
            self.sheet.note(f"{which} left out, with {lack}.")
            self.kept = self.kept[~empty]

    def find_unit(self, roles: Collection[str]) -> None:
        """Drop a sign such as % that every measured cell of these roles has."""
        for unit in UNITS if "estimate" in roles and "variance" not in roles else "":
            columns = (self.column(role) for role in roles if role in MEASURED)
            if all(unit in str(column[0]) and contains(column, unit).all() for column in columns):
                self.unit = unit
                self.sheet.note(f"the results are in {unit}, like the table.")
                return

    def numbers(
        self, required: Collection[str], decimal: str | None, whole: bool = False
    ) -> dict[str, Floats]:
        """Parse all roles with one decimal mark. Those not `required` have NaN where a cell is no number."""

        def complain(role: str, problem: str, item: int) -> ValueError:
            return self.error(
                role, problem + " Or leave the item out with exclude=." * ("decimal=" not in problem), item
            )

        complaints = {role: partial(complain, role) for role in required}
        columns = ((self.column(role), complain) for role, complain in complaints.items())
        mark = decimal or decimal_mark(columns, self.sheet.separator, whole)
        return {role: parse_numbers(self.column(role), mark, complaints.get(role)) for role in self.positions}


def column_labels(sheet: Sheet, positions: list[int]) -> Labels:
    """Return a column as labels, or several joined: as tuples from an index, and as "1:200:A:G" if not."""
    if len(positions) == 1:
        return sheet.labels(positions[0])
    rows = zip(*(sheet.labels(at).tolist() for at in positions), strict=True)
    return np.fromiter(
        rows if positions[0] < sheet.levels else map(":".join(["%s"] * len(positions)).__mod__, rows), object
    )


def best_labels(
    sheet: Sheet, candidates: list[list[int]], rows: Indices, groups: Labels | None
) -> Labels | None:
    """Return the first candidate that tells these rows apart, or else the first that is not empty."""
    first = None
    for positions in candidates:
        labels = column_labels(sheet, positions)
        entries = labels[rows].tolist()
        if isinstance(entries[0], str) and set(entries) == {""}:
            continue
        if len(candidates) == 1:
            return labels
        keys = within(groups, labels)[rows].tolist()
        titles = " and ".join(quote(sheet.header[at]) for at in positions)
        # PLINK and GWAS-SSF have these two marks for a variant without a name.
        if len(distinct := set(keys)) == rows.size and distinct.isdisjoint((".", "#NA")):
            if first is not None:
                sheet.note(
                    f"{first[0]} repeats or has gaps, so the labels are from {titles}. Each row is one item."
                )
            return labels
        first = first or (titles, labels)
    return first and first[1]


def tell_apart(labels: Labels, rows: Indices, groups: Labels | None) -> Labels:
    """Add its row number to each label that repeats within its group."""
    counts = Counter(keys := within(groups, labels).tolist())
    triples = zip(labels.tolist(), rows.tolist(), keys, strict=True)
    return np.fromiter((f"{it} (row {row})" if counts[key] > 1 else it for it, row, key in triples), object)
