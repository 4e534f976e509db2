"""Numbers as spreadsheets write them: either decimal mark, grouped thousands, a typographic minus."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ..._validate import Floats

_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}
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

# Takes a message and the position of the cell at fault.
Complaint = Callable[[str, int], ValueError]


def quote(cell: str) -> str:
    """Return a cell for a message, cut short if it is long."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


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


def decimal_mark(cells: Sequence[str], separator: str, complain: Complaint, whole: bool = False) -> str:
    """Return the decimal mark that the cells show, and raise if they can be read in two ways.

    The first cell that fits only one mark decides; `parse_numbers` then holds all the others to it. `whole`
    says that the cells are counts.
    """
    # Where the decimal mark is a comma, spreadsheets separate cells by semicolons.
    if separator != ";" and not whole and "," not in "".join(cells):
        return "."
    doubt = None
    for position, cell in enumerate(cells):
        if "." in cell or "," in cell:
            values = {mark: _value(cell, mark) for mark in _OTHER}
            fits = [mark for mark, value in values.items() if not math.isnan(value)]
            if len(fits) == 2 and whole:
                fits = [mark for mark in fits if values[mark].is_integer()]
            if len(fits) == 1:
                return fits[0]
            if fits and doubt is None:
                doubt = position
    if doubt is None:
        return "."
    cell = cells[doubt].strip()
    # Counts written with three decimals would all have them, so 12,000 beside 500 is twelve thousand.
    if whole and any(other.strip().isdigit() for other in cells):
        return "," if "." in cell else "."
    readings = " or ".join(f"{_value(cell, mark):g} (--decimal {name})" for mark, name in _MARK_NAMES.items())
    raise complain(f"is {quote(cell)}, which may be {readings}. Say which.", doubt)


def parse_numbers(cells: Sequence[str], mark: str, complain: Complaint) -> Floats:
    """Return the cells as finite numbers, and raise at the first that is not one."""
    values, text = None, "".join(cells)
    # float() alone is five times faster than the grammar, but it would take 1_000.
    if _OTHER[mark] not in text and "_" not in text:
        usual = mark == "." and text.isascii()
        plain = cells if usual else (cell.replace(",", ".").replace("\u2212", "-") for cell in cells)
        with suppress(ValueError):
            values = np.fromiter(map(float, plain), np.float64, len(cells))
    if values is None:
        values = np.array([_value(cell, mark) for cell in cells])
    if np.isfinite(values).all():
        return values
    position = int(np.argmin(np.isfinite(values)))
    cell = cells[position].strip()
    if not cell:
        raise complain("is empty. Fill it in.", position)
    if math.isfinite(_value(cell, _OTHER[mark])):
        problem = f"but the numbers are read with a decimal {_MARK_NAMES[mark]}"
        raise complain(f"is {quote(cell)}, {problem}. Use one mark throughout, and see --decimal.", position)
    raise complain(f"is {quote(cell)}, not a finite number. Write it like -1{mark}5.", position)
