"""A table of the radii of confidence balls."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from .._validate import SELECTIONS, choice, exact, floats, integer, probability
from ..bounds import radius
from ..bounds.law import RADIUS_ERROR
from ..errors import PrecisionError
from ..render import Number, Table, progress_bar
from .grid import cases, whole
from .rounding import round_within

PARAMETERS = ("p", "k", "alpha", "method", "select", "df", "m")
DEFAULTS = {"alpha": "0.05", "method": "proved", "select": "largest", "df": None, "m": None}
# An error of 1e-9 leaves the eighth digit in doubt in at most one radius of five, and the ninth in most.
MAX_DIGITS = 8


def round_radius(value: float, digits: int) -> Number:
    """Round a radius to `digits` significant digits, or to fewer if its error leaves the last in doubt.

    >>> round_radius(2.34567891, 4), round_radius(2.3445000001, 4)
    ('2.346', '2.34')
    """
    centre = Decimal(value)
    for shown in range(digits, 0, -1):
        if rounded := round_within(centre, Decimal(RADIUS_ERROR * max(value, 1)), shown):
            return rounded
    raise PrecisionError(f"no digit of the radius {value} is certain.")


def _checked(case: dict[str, Any]) -> dict[str, Any]:
    checks: dict[str, Callable[[Any], Any]] = {
        "p": lambda p: whole("p", p, 1),
        "k": lambda k: whole("k", k, 1),
        "alpha": lambda alpha: float(probability("alpha", exact("alpha", alpha))),
        "method": str,
        "select": lambda select: choice("select", select, SELECTIONS),
        "df": lambda df: float(floats("df", df)),
        "m": lambda m: whole("m", m),
    }
    return {name: checks[name](value) for name, value in case.items()}


def radius_table(parameters: dict[str, Any], digits: int | None, progress: bool | None) -> Table:
    """Return one row for each combination of the parameters that has k <= p."""
    digits = integer("digits", MAX_DIGITS if digits is None else digits, 1)
    if digits > MAX_DIGITS:
        raise ValueError(f"radii are good to 1e-9, so digits is at most {MAX_DIGITS}; got {digits}.")
    asked = list(
        map(_checked, cases({name: value for name, value in parameters.items() if value is not None}))
    )
    possible = [case for case in asked if case["k"] <= case["p"]] or asked
    rows = possible
    if any(case["method"] == "cubature" and "m" in case for case in rows):
        # Beside the cubature's orders, each other method has one row.
        merged = (case if case["method"] == "cubature" else {**case, "m": None} for case in rows)
        rows = list({tuple(case.values()): case for case in merged}.values())
    radii = []
    with progress_bar("Radii", len(rows), progress) as advance:
        # Ranges ascend, so a case past a limit is met first.
        for case in reversed(rows):
            radii.append(round_radius(float(radius(**case)), digits))
            advance()
    notes = [
        f"Radii for unit variance, correctly rounded to {digits} significant digits, or to fewer where their "
        "accuracy of 1e-9 leaves the last in doubt."
    ]
    if len(possible) < len(asked):
        notes.append("Combinations with k > p are left out.")
    columns = {name: [case[name] for case in rows] for name in rows[0]}
    title = "Radius of the confidence ball for the k selected of p means"
    return Table({**columns, "radius": radii[::-1]}, title, notes, formats={"alpha": "", "df": ".15g"})
