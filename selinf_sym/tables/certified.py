"""A rule's values, correctly rounded."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any

from .. import quadrature
from .._validate import MAX_DIGITS
from ..errors import PrecisionError
from .rounding import numeral, round_certified
from .rules import Rules, rule_columns

# Extra digits with which a value that lies too near a midpoint is computed again.
TIE_DIGITS = 50
LONGER_NOTE = "A value that could not be told from the midpoint of two roundings has one more digit."


def certified_columns(rules: Rules, case: dict[str, Any], digits: int) -> tuple[dict[str, list[Any]], bool]:
    """Return a rule's values to `digits` significant digits, and whether any needed one more."""
    # A parameter such as h = 1 + 1e-100 can put a value near a midpoint: allow a digit for each bit.
    parts = (
        part for value in case.values() if isinstance(value, Fraction) for part in value.as_integer_ratio()
    )
    for working in digits, min(digits + TIE_DIGITS + sum(map(int.bit_length, parts)), MAX_DIGITS):
        rule = rules.make(quadrature, case, digits=working)
        if not getattr(rule, "certified", True):
            raise PrecisionError(
                "the moments of this weight converged but could not be enclosed, and a table holds only "
                "certified digits: give exact moments, or take the uncertified rule from gauss_rule."
            )
        # A ball rule repeats a few values many times.
        rounded = cache(partial(round_certified, known=working + quadrature.GUARD_DIGITS))
        values = {
            name: [value._mpf_ if value else (0, 0, 0, 0) for value in column]
            for name, column in rule_columns(rules.kind, rule).items()
        }
        columns = {name: [rounded(value, digits) for value in column] for name, column in values.items()}
        if not any(None in column for column in columns.values()):
            return columns, False
    is_tie, longer = _tie_prover(rules, case), False
    for name, column in columns.items():
        for row in (row for row, cell in enumerate(column) if cell is None):
            # Whichever side of the midpoint the value lies on, this is its rounding to one more digit.
            midpoint: Any = rounded(values[name][row], digits + 1)
            tie = is_tie(name, row, Fraction(Decimal(midpoint)))
            column[row], longer = numeral(Decimal(midpoint), digits) if tie else midpoint, longer or not tie
    return columns, longer


def _tie_prover(rules: Rules, case: dict[str, Any]) -> Callable[[str, int, Fraction], bool]:
    """Return a test that proves, by the exact rule if there is one, that a cell equals a fraction."""
    import sympy as sp

    from .. import symbolic
    from ..prover.algebra.zero import vanishes

    try:
        exact = rule_columns(rules.kind, rules.make(symbolic, case))
    except ValueError:
        return lambda *_: False
    proves = cache(lambda value, midpoint: vanishes(value - sp.Rational(midpoint)))
    return lambda name, row, midpoint: proves(exact[name][row], midpoint)
