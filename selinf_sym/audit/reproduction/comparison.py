"""Whether a printed cell agrees with a recomputed one, and a table of such verdicts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...render import Number, Table
from .printed import Cell

STANDARD_ERRORS = 3
# Stated for Table 2.1. The other tables do not say, and most print three decimals.
REPLICATIONS = 1000
AGREES, DIFFERS, DASH = "agrees", "DIFFERS", "dash"


@dataclass(frozen=True)
class CellValue:
    """A recomputed cell.

    `se` is our own simulation error, 0 for an exact value. `printed_se` is the simulation error that the
    printed number has if ours is the truth. `undefined` is the share of draws that had no radius.
    """

    value: float
    se: float
    printed_se: float
    undefined: float = 0.0

    @classmethod
    def frequency(
        cls, value: float, se: float = 0.0, replications: int = REPLICATIONS, undefined: float = 0.0
    ) -> "CellValue":
        """Return a probability, for comparison with a printed frequency."""
        return cls(value, se, math.sqrt(value * (1 - value) / replications), undefined)

    def verdict(self, cell: Cell) -> str:
        """Tell whether the printed cell is within three of its standard errors of this value."""
        if not cell.value:
            return DASH
        return AGREES if abs(float(cell.value) - self.value) <= STANDARD_ERRORS * self.printed_se else DIFFERS


@dataclass(frozen=True)
class Recomputed:
    """A table of the dissertation, with its verdicts counted and any tables that add to it.

    `described` counts the verdicts for the method as the text describes it, and `inferred` those for the
    reading that fits, if there is one.
    """

    table: Table
    described: Counter[str]
    inferred: Counter[str] | None
    extras: dict[str, Table]


def compare(
    title: str,
    notes: Sequence[str],
    cells: Sequence[Cell],
    described: Sequence[CellValue],
    inferred: Sequence[CellValue] = (),
    **extras: Table,
) -> Recomputed:
    """Return a row for each cell, with its verdict under each reading."""
    columns: dict[str, Any] = {
        "p": [cell.p for cell in cells],
        "k": [cell.k for cell in cells],
        "theta": [cell.describe_means() for cell in cells],
        "method": [cell.method for cell in cells],
        **({"h": [Number(cell.h) for cell in cells]} if cells[0].h else {}),
        "printed": [Number(cell.value) if cell.value else None for cell in cells],
        **_reading("", "ours", cells, described),
        **(_reading("inferred ", "inferred", cells, inferred) if inferred else {}),
    }
    if any(value.undefined for value in described):
        columns["undefined"] = [value.undefined or None for value in described]
    return Recomputed(
        Table(columns, title, notes, dict.fromkeys(columns, ".4f")),
        Counter(columns["verdict"]),
        Counter(columns["inferred verdict"]) if inferred else None,
        extras,
    )


def _reading(
    prefix: str, name: str, cells: Sequence[Cell], values: Sequence[CellValue]
) -> dict[str, list[Any]]:
    simulated = any(value.se for value in values)
    return {
        name: [value.value for value in values],
        **({f"{prefix}se": [value.se for value in values]} if simulated else {}),
        f"{prefix}allowed": [STANDARD_ERRORS * value.printed_se for value in values],
        f"{prefix}verdict": [value.verdict(cell) for cell, value in zip(cells, values, strict=True)],
    }


def summarise(tables: Mapping[str, Recomputed]) -> Table:
    """Return the counts of verdicts for each table, and for all of them."""
    counts = {name: (each.described, each.inferred) for name, each in tables.items()}
    if len(tables) > 1:
        # Where no other reading is needed, the one described stands.
        counts["all"] = (
            sum((each.described for each in tables.values()), Counter()),
            sum((each.inferred or each.described for each in tables.values()), Counter()),
        )
    names = ("table", "cells", "dashes", "agree", "differ", "agree (inferred)", "differ (inferred)")
    columns: dict[str, list[Any]] = {name: [] for name in names}
    for name, (described, inferred) in counts.items():
        row = [name, described.total(), described[DASH], described[AGREES], described[DIFFERS]]
        row += [inferred[AGREES], inferred[DIFFERS]] if inferred else [None, None]
        for column, cell in zip(columns.values(), row, strict=True):
            column.append(cell)
    note = (
        f"A cell agrees if it is within {STANDARD_ERRORS} of its own standard errors of ours. The first two "
        "counts are for the method as the text describes it. The last two are for a reading inferred from "
        "the printed numbers, where one is needed; their total takes the other tables as described."
    )
    return Table(columns, "Printed cells of Bolotskikh (2016) that agree with ours", [note])
