"""Numbers as spreadsheets write them: either decimal mark, grouped thousands, a typographic minus."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from .._validate import Floats
from .labels import Mask, quote
from .sheet import Column

_OTHER = {".": ",", ",": "."}
MARK_NAMES = {".": "point", ",": "comma"}
_SPACES = " \xa0\u202f\u2009'\u2019"
_GRAMMAR = {
    mark: re.compile(
        # Groups of three, or in India of two and a last one of three.
        rf"[-+\u2212]?(\d*|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}})"
        rf"([{mark}]\d*)?(?<=[\d{mark}])([eE][-+\u2212]?\d+)?"
    )
    for mark, other in _OTHER.items()
}
_TO_PYTHON = {
    mark: str.maketrans({**dict.fromkeys(other + _SPACES), mark: ".", "\u2212": "-"})
    for mark, other in _OTHER.items()
}
_MISSING = frozenset({"", ".", "-", "na", "nan", "n/a", "#na", "#n/a", "<na>", "null", "none"})
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "-inf": -math.inf}

# Takes a message and the position of the cell at fault.
Complaint = Callable[[str, int], ValueError]


def _value(cell: str, mark: str) -> float:
    """Return the number in a cell, or NaN."""
    cell = cell.strip()
    if _GRAMMAR[mark].fullmatch(cell):
        with suppress(ValueError):
            return float(cell.translate(_TO_PYTHON[mark]))
    return math.nan


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark."""
    return any(not math.isnan(_value(cell, mark)) for mark in _OTHER)


def is_missing(column: Column) -> Mask:
    """Return a mask of the cells that are empty or say so, as NA does."""
    if column.dtype.kind == "f":
        return np.isnan(column)
    found = (np.strings.str_len(column) <= max(map(len, _MISSING))) | np.strings.startswith(column, " ")
    found[found] = [cell.strip().lower() in _MISSING for cell in column[found].tolist()]
    return found


def contains(column: Column, text: str) -> Mask:
    """Return a mask of the cells that hold `text`."""
    return np.zeros(column.size, bool) if column.dtype.kind == "f" else np.strings.find(column, text) >= 0


def decimal_mark(
    columns: Iterable[tuple[Column, Complaint]], separator: str = ",", whole: bool = False
) -> str:
    """Return the decimal mark that the cells show, and raise if they can be read in two ways.

    The first cell that fits only one mark decides; `parse_numbers` then holds all the others to it. `whole`
    says that the cells are counts.
    """
    columns = [(column, complain) for column, complain in columns if column.dtype.kind != "f"]
    # Where the decimal mark is a comma, spreadsheets separate cells by semicolons.
    if separator != ";" and not whole and not any(contains(column, ",").any() for column, _ in columns):
        return "."
    doubt = None
    for column, complain in columns:
        for position in np.flatnonzero(contains(column, ".") | contains(column, ",")).tolist():
            values = {mark: _value(column[position], mark) for mark in _OTHER}
            fits = [mark for mark, value in values.items() if not math.isnan(value)]
            if len(fits) == 2 and whole:
                fits = [mark for mark in fits if values[mark].is_integer()]
            if len(fits) == 1:
                return fits[0]
            if fits and doubt is None:
                doubt = column[position].strip(), complain, position
    if doubt is None:
        return "."
    cell, complain, position = doubt
    # Counts written with three decimals would all have them, so 12,000 beside 500 is twelve thousand.
    if whole and any(np.strings.isdigit(np.strings.strip(column)).any() for column, _ in columns):
        return "," if "." in cell else "."
    readings = " or ".join(f"{_value(cell, mark):g} (decimal='{name}')" for mark, name in MARK_NAMES.items())
    raise complain(f"is {quote(cell)}, which may be {readings}. Say which.", position)


def parse_numbers(column: Column, mark: str, complain: Complaint | None = None) -> Floats:
    """Return the cells as numbers. One that is not a finite number raises, or without `complain` is NaN."""
    values = column if column.dtype.kind == "f" else _floats(column, mark)
    if complain is None or np.isfinite(values).all():
        return values
    position = int(np.argmin(np.isfinite(values)))
    cell = str(column[position]).strip()
    if not cell:
        raise complain("is empty. Fill it in.", position)
    if math.isfinite(_value(cell, _OTHER[mark])):
        problem = f"but the numbers are read with a decimal {MARK_NAMES[mark]}"
        raise complain(f"is {quote(cell)}, {problem}. Use one mark throughout, and see decimal=.", position)
    raise complain(f"is {quote(cell)}, not a finite number. Write it like -1{mark}5.", position)


def _floats(column: Column, mark: str) -> Floats:
    values = np.full(column.size, np.nan)
    present = ~is_missing(column)
    # NumPy's conversion is ten times faster than the grammar, but it would take 1_000.
    plain = present & ~contains(column, _OTHER[mark]) & ~contains(column, "_")
    with suppress(ValueError), np.errstate(over="ignore"):
        cells = column[plain] if mark == "." else np.strings.replace(column[plain], ",", ".")
        values[plain] = cells.astype(float)
        present &= ~plain
    values[present] = [
        _WORDS.get(cell.strip().lower(), _value(cell, mark)) for cell in column[present].tolist()
    ]
    return values
