"""Numbers as spreadsheets write them: either decimal mark, grouped thousands, a typographic minus."""

import math
import re
from contextlib import suppress

import numpy as np

from ..._validate import Floats, Mask
from ...model.labels import Labels
from ..vocabulary import WORDS

# Floats, or an object array of text.
Column = Floats | Labels

OTHER_MARK = {".": ",", ",": "."}
MARKS = {"point": ".", "comma": ","}
UNITS = "%$\u20ac\xa3"
# What may stand around a standard error or a margin.
AROUND_ERRORS = "()[] \xb1"
_SPACES = " \xa0\u202f\u2009'\u2019"
# Groups of three digits, or in India of two and a last one of three.
_GROUPED = {
    mark: re.compile(
        rf"[-+]?([1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}})"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, other in OTHER_MARK.items()
}
_MISSING = frozenset(WORDS["cells"]["missing"])
_AS_NAN = {spelling: "nan" for word in _MISSING for spelling in (word, word.upper())}
TRUTHS = {"true": 1.0, "false": 0.0}


def to_float(cell: str, mark: str) -> float:
    """Return the number in a cell with this decimal mark, or NaN."""
    if "_" not in cell and OTHER_MARK[mark] not in cell:  # Python would take 1_000
        try:
            return float(cell.replace(mark, "."))
        except ValueError:
            pass
    if "\u2212" in (cell := cell.strip()):
        return to_float(cell.replace("\u2212", "-"), mark)
    if _GROUPED[mark].fullmatch(cell):
        return float(re.sub(f"[{OTHER_MARK[mark]}{_SPACES}]", "", cell).replace(mark, "."))
    return TRUTHS.get(cell.lower(), math.nan)


def to_floats(column: Column, mark: str, unit: str = "", around: str = "") -> Floats:
    """Return the numbers in a column, less a `unit` and what is `around` them, with NaN for other cells."""
    if column.dtype != object:
        return column
    text = "".join(cells := column.tolist())
    if mark == "." and "_" not in text:
        with suppress(ValueError):  # plain numbers alone take a third of the time
            return np.fromiter(map(float, map(_AS_NAN.get, cells, cells)), float, len(cells))  # type: ignore[arg-type]
    return np.array([to_float(cell.replace(unit, "", 1).strip(around), mark) for cell in cells])


def is_number(cell: str) -> bool:
    """Tell whether a cell is a numeral with either decimal mark."""
    return not cell.strip().isalpha() and any(math.isfinite(to_float(cell, mark)) for mark in OTHER_MARK)


def is_missing(column: Column) -> Mask:
    """Return a mask of the cells that are empty or say so, as NA does."""
    if column.dtype != object:
        return np.isnan(column)
    return np.fromiter(map(_MISSING.__contains__, map(str.lower, map(str.strip, column.tolist()))), bool)
