"""The rows of a sheet that are in play, their numbers, and messages that name a cell."""

from collections.abc import Collection, Iterator

import numpy as np

from .._validate import Floats
from ..model.labels import Labels, Mask, quote, quote_all
from .choice import Items
from .headings import column_key
from .numbers import MARK_NAMES, UNITS, Column, is_missing, to_float, to_floats
from .sheet import Sheet

# The roles that are in the estimate's unit.
MEASURED = ("estimate", "se", "sd", "lower", "upper", "new_se")


class Cells(Items):
    """A loaded sheet and the position of each role. In a matrix, `noun` is what a cell is to its heading."""

    def __init__(self, sheet: Sheet, positions: dict[str, int], labels: Labels, noun: str = "") -> None:
        super().__init__(sheet, labels, rows=sheet.rows)
        self.sheet, self.positions, self.noun, self.unit = sheet, positions, noun, ""

    def heading(self, role: str) -> str:
        return self.sheet.header.cells[self.positions[role]]

    def title(self, role: str) -> str:
        return quote(self.heading(role))

    def key(self, role: str) -> str:
        return column_key(self.heading(role))

    def column(self, role: str) -> Column:
        column = self.sheet.column(self.positions[role])
        column = column if self.kept.size == column.size else column[self.kept]
        if self.unit and role in MEASURED and column.dtype == object:
            return np.array([cell.replace(self.unit, "", 1) for cell in column], object)
        return column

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
        empty = np.arange(self.kept.size)
        for role in roles:
            empty = empty[is_missing(self.column(role)[empty])] if empty.size else empty
        lack = "no " + " and no ".join(map(self.title, roles))
        if empty.size == self.kept.size:
            raise self.sheet.error(f"no row is left to compete: all have {lack}.")
        if empty.size:
            count = "1 row is" if empty.size == 1 else f"{empty.size} rows are"
            self.sheet.note(f"{count} left out, with {lack}: {quote_all(self.labels[self.kept[empty]], 3)}.")
            self.kept = np.delete(self.kept, empty)

    def find_unit(self, roles: Collection[str]) -> None:
        """Drop a sign such as % that every measured cell of these roles has."""
        for unit in UNITS if "estimate" in roles and "variance" not in roles else "":
            cells = (str(cell) for role in roles if role in MEASURED for cell in self.column(role))
            shown = self.sheet.header.sample(self.positions["estimate"])  # spares a pass over a long column
            if unit in "".join(shown) and all(unit in cell for cell in cells):
                self.unit = unit

    def numbers(self, required: Collection[str], mark: str | None, gaps: bool = False) -> dict[str, Floats]:
        """Parse all roles with one decimal mark. Those not `required`, and `gaps` if allowed, may be NaN."""
        mark = mark or self._decimal_mark(required)
        values = {role: to_floats(self.column(role), mark) for role in self.positions}
        for role in required:
            good = np.isfinite(values[role])
            if gaps and not good.all():
                good |= is_missing(self.column(role))
            self.require(role, good, f"a finite number, such as 2 or -1{mark}5 (see decimal=)")
        return values

    def _decimal_mark(self, roles: Collection[str]) -> str:
        """Return the mark of the first cell that fits only one. Raise if the cells can be read both ways."""

        def texts() -> Iterator[tuple[str, list[str]]]:
            return ((role, it.tolist()) for role in roles if (it := self.column(role)).dtype == object)

        whole, doubt = "visitors" in roles, None
        # Where the decimal mark is a comma, spreadsheets separate cells by semicolons.
        if not (whole or self.sheet.header.separator == ";" or any("," in "".join(it) for _, it in texts())):
            return "."
        for role, cells in texts():
            for item, cell in ((item, it) for item, it in enumerate(cells) if "." in it or "," in it):
                fits = [mark for mark in MARK_NAMES if not np.isnan(to_float(cell, mark))]
                if whole and len(fits) == 2:
                    fits = [mark for mark in fits if to_float(cell, mark).is_integer()]
                if len(fits) == 1:
                    return fits[0]
                if fits and not doubt:
                    doubt = role, item, cell
        if not doubt:
            return "."
        role, item, cell = doubt
        # Counts written with three decimals would all have them, so 12,000 beside 500 is twelve thousand.
        if whole and any(it.strip().isdigit() for _, cells in texts() for it in cells):
            return "," if "." in cell else "."
        readings = (f"{to_float(cell, mark):g} (decimal='{name}')" for mark, name in MARK_NAMES.items())
        raise self.bad_cell(role, item, f", which may be {' or '.join(readings)}. Say which.")
