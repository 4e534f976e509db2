"""The rows of a sheet that are in play, their numbers, and messages that name a cell."""

from collections.abc import Collection

import numpy as np

from ..._validate import Floats, Mask
from ...model.labels import Labels, quote, quote_all
from ..files.numbers import AROUND_ERRORS, MARKS, UNITS, Column, is_missing, to_float
from ..files.sheet import Sheet
from ..items import Items

# The roles that are in the estimate's unit.
MEASURED = ("estimate", "se", "sd", "lower", "upper", "margin", "new_se")


class Cells(Items):
    """A loaded sheet and the position of each role. In a matrix, `noun` is what a cell is to its heading."""

    decimal, unit = "point", ""

    def __init__(self, sheet: Sheet, positions: dict[str, int], labels: Labels, noun: str = "") -> None:
        super().__init__(sheet, labels, rows=sheet.rows)
        self.sheet, self.positions, self.noun = sheet, positions, noun

    def heading(self, role: str) -> str:
        return self.sheet.header.cells[self.positions[role]]

    def title(self, role: str) -> str:
        return quote(self.heading(role))

    def column(self, role: str) -> Column:
        return self.sheet.column(self.positions[role])[self.kept]

    def values(self, role: str) -> Floats:
        """Return a role's numbers in the kept rows, with NaN for any other cell."""
        unit, around = self.unit * (role in MEASURED), AROUND_ERRORS * (role in ("se", "sd", "margin"))
        return self.sheet.numbers(self.positions[role], MARKS[self.decimal], unit, around)[self.kept]

    def numbers(self, required: Collection[str], gaps: bool = False) -> dict[str, Floats]:
        """Return the values of all roles. Those not `required`, and `gaps` if allowed, may be NaN."""
        values = {role: self.values(role) for role in self.positions}
        example = f"2 or -1{MARKS[self.decimal]}5"
        for role in required:
            good = np.isfinite(values[role]) | (self.missing(role) if gaps else False)
            self.require(role, good, f"a finite number, such as {example} (see decimal=)")
        return values

    def missing(self, role: str) -> Mask:
        """Return a mask of the kept rows in which a role's cell is empty, or says so."""
        found = np.isnan(self.values(role))
        if found.any():
            found[found] = is_missing(self.column(role)[found])
        return found

    def bad_cell(self, role: str, item: int, problem: str) -> ValueError:
        """Return an error that quotes a role's cell in the kept row numbered `item`."""
        position, cell = self.kept[item], str(self.column(role)[item]).strip()
        label = quote(self.labels[position])
        subject = f"{self.noun} {self.title(role)}" if self.noun else f"{self.title(role)} of {label}"
        return self.error(position, f"{subject} is {quote(cell) if cell else 'empty'}{problem}")

    def require(self, role: str, good: Mask, condition: str) -> None:
        """Raise at the first kept row that is not `good`."""
        if not good.all():
            advice = "Correct it" + ("" if self.noun else ", or leave the item out with exclude=")
            raise self.bad_cell(role, int(good.argmin()), f" but must be {condition}. {advice}.")

    def drop_empty(self, roles: Collection[str]) -> None:
        """Leave out the rows that lack all these numbers, and say so."""
        empty = np.all([self.missing(role) for role in roles], axis=0)
        lack = "no " + " and no ".join(map(self.title, roles))
        if empty.all():
            raise self.sheet.error(f"no row is left to compete: all have {lack}.")
        if empty.any():
            count = "1 row is" if empty.sum() == 1 else f"{empty.sum()} rows are"
            self.sheet.note(f"{count} left out, with {lack}: {quote_all(self.labels[self.kept[empty]], 3)}.")
            self.kept = self.kept[~empty]

    def find_unit(self, roles: Collection[str]) -> None:
        """Drop a sign such as % that every measured cell of these roles has."""
        if "estimate" not in roles or any("variance" in role for role in roles):
            return
        shown = "".join(
            self.sheet.header.sample(self.positions["estimate"])
        )  # spares a pass over long columns
        for unit in filter(shown.__contains__, UNITS):
            columns = (self.column(role) for role in roles if role in MEASURED)
            if all(unit in str(cell) for column in columns for cell in column[~is_missing(column)]):
                self.unit = unit

    def guess_decimal(self, roles: Collection[str]) -> str:
        """Return the mark of the first cell that fits only one. Raise if the cells can be read both ways."""
        texts = {role: it.tolist() for role in roles if (it := self.column(role)).dtype == object}
        whole = "visitors" in roles
        doubts: list[tuple[str, int, str]] = []
        # Where the decimal mark is a comma, spreadsheets separate cells by semicolons.
        if not (
            whole or self.sheet.header.separator == ";" or any("," in "".join(it) for it in texts.values())
        ):
            return "point"
        for role, cells in texts.items():
            for item, cell in ((item, it) for item, it in enumerate(cells) if "." in it or "," in it):
                if len(readings := _readings(cell, whole)) == 1:
                    return next(iter(readings))
                doubts += [(role, item, cell)] if readings and not doubts else []
        for role, item, cell in doubts:
            # Counts written with three decimals would all have them, so 12,000 beside 500 is twelve thousand.
            if whole and any(it.strip().isdigit() for cells in texts.values() for it in cells):
                return "comma" if "." in cell else "point"
            both = (f"{value:g} (decimal='{name}')" for name, value in _readings(cell, whole).items())
            raise self.bad_cell(role, item, f", which may be {' or '.join(both)}. Say which.")
        return "point"


def _readings(cell: str, whole: bool) -> dict[str, float]:
    """Return a cell's number under each decimal mark that fits. If both do, a count must be `whole`."""
    values = {name: to_float(cell.strip(UNITS + AROUND_ERRORS), mark) for name, mark in MARKS.items()}
    values = {name: value for name, value in values.items() if not np.isnan(value)}
    return {name: it for name, it in values.items() if it.is_integer() or not whole or len(values) == 1}
