"""From files to the arguments of `infer`."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..._validate import Floats
from ...inference.rates import rate_errors
from .columns import ColumnNames, find_columns
from .covariance import read_covariance
from .numbers import decimal_mark, parse_numbers, quote
from .records import Choice, Records, choose_items, doubt, read_records, tell_apart
from .sheet import Dialect, Sheet, open_sheet
from .summaries import find_summaries

UNITS = "%$\u20ac\xa3"
# Standard errors printed to two digits are within 5% of the covariance's.
ROUNDING = 0.05
# The usual rule of thumb for the normal approximation to a binomial count.
FEW_EVENTS = 10


@dataclass(frozen=True)
class Data:
    """The items that compete, and what the user should be told about how they were read."""

    labels: list[str]
    x: Floats
    se: Floats | float | None
    cov: Floats | None
    notes: list[str]
    visitors: Floats | None = None


@dataclass(frozen=True)
class _Source:
    """Records with the sheet that they came from, for messages that name a cell."""

    sheet: Sheet
    records: Records
    columns: dict[str, int]

    def error(self, role: str, item: int, problem: str) -> ValueError:
        name, label = self.sheet.header[self.columns[role]], self.records.labels[item]
        advice = "Or leave the item out with --exclude." if "--decimal" not in problem else ""
        message = f"{quote(name)} of {quote(label)} {problem} {advice}"
        return self.sheet.error(message.rstrip(), self.records.rows[item])

    def require(self, role: str, good: np.ndarray, condition: str) -> None:
        if not good.all():
            item = int(np.argmin(good))
            cell = quote(self.records.cells[role][item].strip())
            raise self.error(role, item, f"is {cell} but must be {condition}. Correct it.")


def read_data(
    path: str,
    names: ColumnNames,
    dialect: Dialect,
    choice: Choice,
    se: float | None = None,
    cov_path: str | None = None,
) -> Data:
    """Read estimates or counts from `path`. `se`, or the file `cov_path`, replaces its standard errors."""
    notes: list[str] = []
    with open_sheet(path, dialect.encoding, notes) as sheet:
        columns = find_columns(sheet, names, needs_se=se is None and cov_path is None)
        if se is not None and "se" in columns:
            sheet.note(f"--se replaces the column {quote(sheet.header[columns.pop('se')])}.")
        records = read_records(sheet, columns, names)
    if choice.repeats:
        records = tell_apart(records)
    source = _Source(sheet, choose_items(sheet, records, choice), columns)
    labels = source.records.labels
    values = _numbers(source, dialect.decimal, units=len(columns) == 2 and cov_path is None)
    with np.errstate(over="ignore", invalid="ignore"):
        for item, reason in find_summaries(labels, values):
            if labels[item] not in {*choice.items, *choice.include}:
                raise doubt(sheet, source.records, item, reason)
    if "visitors" in values:
        return Data(
            labels,
            *_rates(source, values["conversions"], values["visitors"]),
            None,
            notes,
            values["visitors"],
        )
    if cov_path is None:
        if se is None:
            source.require("se", values["se"] > 0, "positive")
        return Data(labels, values["estimate"], values.get("se", se), None, notes)
    with open_sheet(cov_path, dialect.encoding, notes) as matrix:
        cov = read_covariance(matrix, labels, records.labels, dialect.decimal)
    if "se" in values:
        agrees = np.isclose(values["se"], np.sqrt(np.abs(np.diag(cov))), rtol=ROUNDING, atol=0)
        source.require("se", agrees, f"the root of its variance in {matrix.name}")
    return Data(labels, values["estimate"], None, cov, notes)


def _numbers(source: _Source, decimal: str | None, units: bool) -> dict[str, Floats]:
    """Parse all columns with one decimal mark. With `units`, drop a sign such as % that every cell has."""
    roles, size = list(source.columns), len(source.records.rows)
    cells = list(chain.from_iterable(source.records.cells.values()))
    for unit in UNITS if units and "se" in roles else "":
        if all(unit in cell for cell in cells):
            cells = [cell.replace(unit, "", 1) for cell in cells]
            source.sheet.note(f"the results are in {unit}, like the file.")

    def complain(problem: str, position: int) -> ValueError:
        return source.error(roles[position // size], position % size, problem)

    mark = decimal or decimal_mark(cells, source.sheet.separator, complain, whole="visitors" in roles)
    return dict(zip(roles, parse_numbers(cells, mark, complain).reshape(-1, size), strict=True))


def _rates(source: _Source, conversions: Floats, visitors: Floats) -> tuple[Floats, Floats]:
    """Return the conversion rates and their standard errors."""
    source.require("visitors", (visitors >= 1) & (visitors % 1 == 0), "a whole number above 0")
    possible = (conversions >= 0) & (conversions <= visitors) & (conversions % 1 == 0)
    source.require("conversions", possible, "a whole number from 0 to the number of visitors")
    rate = conversions / visitors
    rarer = np.minimum(conversions, visitors - conversions)
    source.sheet.note("the estimates are conversion rates, whose errors are only approximately normal.")
    for item in np.flatnonzero(rarer < FEW_EVENTS)[:1]:
        source.sheet.note(
            f"{quote(source.records.labels[item])} (row {source.records.rows[item]}) has "
            f"{conversions[item]:.0f} conversions in {visitors[item]:.0f}: with fewer than {FEW_EVENTS} of "
            f"either outcome, as in {np.sum(rarer < FEW_EVENTS)} of the arms, the intervals are rough."
        )
    return rate, rate_errors(rate, visitors)
