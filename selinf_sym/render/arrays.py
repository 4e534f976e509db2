"""A table as source code: one constant array for each column, in C or in Fortran."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from .cells import Number
from .escape import escape_terminal

# Numerals with more digits than this, or beyond 1e-307 to 1e308, get the compiler's widest reals.
DOUBLE_DIGITS = 17
DOUBLE_EXPONENTS = range(-307, 308)
WIDE_EXPONENTS = range(-4931, 4932)
# Fortran allows 132 characters in a line and 63 in a name.
LINE = 100
MAX_NAME = 28

_C_TYPES = {"integer": "long long", "double": "double", "wide": "long double", "text": "char *const"}
_FORTRAN_KINDS = {"integer": "int64", "double": "real64", "wide": "real128"}
# Fortran has no literals for these, so they are given by their bits.
_FORTRAN_SPECIALS = {
    "double_nan": "-1_int64",
    "wide_nan": "[-1_int64, -1_int64]",
    "infinity": f"{0x7FF << 52}_int64",
    "minus_infinity": f"{-1 << 52}_int64",
}


class Array(NamedTuple):
    """A column: its name in the code, its type, and its cells, which are Decimals if the type is a real."""

    name: str
    type: str
    cells: list[Any]


def c_arrays(columns: Mapping[str, list[Any]], title: str, notes: Iterable[Any], name: str = "table") -> str:
    """Return a C99 header with `name`_rows and the arrays `name`_column. A blank number is NAN."""

    def literal(cell: Any, type: str) -> str:
        if type == "text":
            # Octal escapes also keep question marks from forming trigraphs.
            escaped = re.sub(
                rb'[^ -~]|["\\?]', lambda byte: b"\\%03o" % ord(byte[0]), cell.encode(errors="replace")
            )
            return f'"{escaped.decode()}"'
        if type == "integer":
            return str(cell)
        if cell.is_finite():
            return f"{cell:e}" + "L" * (type == "wide")
        return "NAN" if cell.is_nan() else "-" * (cell < 0) + "INFINITY"

    arrays = list(_arrays(columns, name))
    comments = (re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0> ", line) for line in _comments(title, notes))
    lines = [*(f"/* {line} */" for line in comments), "#include <math.h>", ""]
    lines.append(f"enum {{ {name}_rows = {len(arrays[0].cells)} }};")
    for array in arrays:
        lines += ["", f"static const {_C_TYPES[array.type]} {array.name}[{name}_rows] = {{"]
        lines += [*(f"    {literal(cell, array.type)}," for cell in array.cells), "};"]
    return "\n".join(lines)


def fortran_arrays(
    columns: Mapping[str, list[Any]], title: str, notes: Iterable[Any], name: str = "table"
) -> str:
    """Return the Fortran 2008 module `name`, with `name`_rows and the arrays `name`_column."""

    def literal(cell: Any, type: str) -> str:
        if type == "text":
            return "'" + _ascii(cell).replace("'", "''") + "'"
        if type == "integer" or cell.is_finite():
            return f"{cell:{'d' if type == 'integer' else 'e'}}_{_FORTRAN_KINDS[type]}"
        return f"{type}_nan" if cell.is_nan() else "minus_infinity" if cell < 0 else "infinity"

    arrays = list(_arrays(columns, name))
    code = [
        f"module {name}",
        "  use, intrinsic :: iso_fortran_env, only: int64, real64, real128",
        "  implicit none",
    ]
    code.append(f"  integer, parameter :: {name}_rows = {len(arrays[0].cells)}")
    # Data statements, since a constructor may run over no more than 255 lines.
    data = [
        f"  data {array.name}({row}) / {literal(cell, array.type)} /"
        for array in arrays
        for row, cell in enumerate(array.cells, 1)
    ]
    for word, bits in _FORTRAN_SPECIALS.items():
        if any(line.endswith(f"/ {word} /") for line in data):
            kind = "real128" if word == "wide_nan" else "real64"
            code.append(f"  real({kind}), parameter, private :: {word} = transfer({bits}, 1.0_{kind})")
    for array in arrays:
        if array.type == "text":
            declared = f"character(len={max(map(len, map(_ascii, array.cells)), default=0)})"
        else:
            declared = f"{'integer' if array.type == 'integer' else 'real'}({_FORTRAN_KINDS[array.type]})"
        code.append(f"  {declared}, protected :: {array.name}({name}_rows)")
    wrapped = ("&\n&".join(line[at : at + LINE] for at in range(0, len(line), LINE)) for line in code + data)
    return "\n".join([*(f"! {line}" for line in _comments(title, notes)), *wrapped, f"end module {name}"])


def _ascii(text: str) -> str:
    return escape_terminal(text).encode("ascii", "backslashreplace").decode()


def _comments(title: str, notes: Iterable[Any]) -> Iterator[str]:
    for paragraph in (title, *notes):
        yield from textwrap.wrap(_ascii(str(paragraph)), LINE)


def _arrays(columns: Mapping[str, list[Any]], name: str) -> Iterator[Array]:
    if not re.fullmatch(rf"[A-Za-z]\w{{0,{MAX_NAME - 1}}}", name, re.ASCII):
        raise ValueError(
            f"name must be a letter and up to {MAX_NAME - 1} letters, digits or _; got {name!r}."
        )
    taken = {"rows"}
    for heading, cells in columns.items():
        if not cells:
            raise ValueError("a table without rows cannot be written as arrays.")
        word = stem = re.sub(r"[^a-z0-9]+", "_", heading.lower()).strip("_")[:MAX_NAME] or "column"
        copies = 1
        while word in taken:
            word = f"{stem}_{(copies := copies + 1)}"
        taken.add(word)
        yield Array(f"{name}_{word}", *_typed(heading, cells))


def _typed(heading: str, cells: list[Any]) -> tuple[str, list[Any]]:
    if all(isinstance(cell, int) and abs(cell) < 2**63 for cell in cells):
        return "integer", list(map(int, cells))
    if not all(cell is None or isinstance(cell, int | float | Number) for cell in cells):
        return "text", ["" if cell is None else str(cell) for cell in cells]
    numbers = [
        Decimal("nan" if cell is None else repr(cell) if isinstance(cell, float) else cell) for cell in cells
    ]
    exponents = [number.adjusted() for number in numbers if number.is_finite() and number] or [0]
    if min(exponents) not in WIDE_EXPONENTS or max(exponents) not in WIDE_EXPONENTS:
        raise ValueError(
            f"the column {heading} is beyond the range of C's and Fortran's reals: write it as CSV."
        )
    digits = max(len(number.as_tuple().digits) for number in numbers)
    fits = (
        digits <= DOUBLE_DIGITS and min(exponents) in DOUBLE_EXPONENTS and max(exponents) in DOUBLE_EXPONENTS
    )
    return "double" if fits or Number not in map(type, cells) else "wide", numbers
