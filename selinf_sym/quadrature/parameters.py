"""Real parameters, taken exactly: fractions, or SymPy's constants such as sqrt(2), which load SymPy."""

import re
from fractions import Fraction
from typing import Any, TypeAlias

from .._validate import exact

# A Fraction, or a SymPy expression without symbols.
Real: TypeAlias = Any

# Twice the range of float64, so that a node which is exactly 0 underflows to it.
APPROXIMATE_BITS = 2200


def real(name: str, value: Any) -> Real:
    """Return a number, a SymPy constant, or a string such as "0.1" or "sqrt(2)/2", exactly."""
    if isinstance(value, str) and re.search(r"[(*^]|pi|^[eE]$", value):
        from ..expressions.parse import real_formula

        value = real_formula(name, value)
    if getattr(value, "is_Number", True):
        return exact(name, value)
    from ..expressions.constants import constant

    return constant(name, value)


def rational(value: Real) -> Fraction:
    """Return a parameter if it is a fraction, or else a fraction that agrees with it to 2200 bits."""
    if isinstance(value, (Fraction, int, float)):
        return value  # type: ignore[return-value]
    if value.is_Rational:
        return Fraction(value.p, value.q)
    from ..expressions.constants import enclose_constant

    mantissa, exponent = map(int, enclose_constant(value, APPROXIMATE_BITS).mid().man_exp())
    return mantissa * Fraction(2) ** exponent
