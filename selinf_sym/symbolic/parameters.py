"""Arguments that may be numbers or symbols."""

from typing import Any

import sympy as sp

from .._validate import exact, integer
from ..expressions.reading import as_meant


def whole(name: str, value: Any, least: int, limit: int) -> sp.Expr:
    """Return a SymPy integer from `least` to `limit`, or an expression that could be one."""
    if not (isinstance(value, sp.Expr) and value.free_symbols):
        return sp.Integer(integer(name, value, least, limit))
    if value.is_integer is False or (value - least).is_negative:
        raise ValueError(f"{name} must be an integer of at least {least}, which {value} cannot be.")
    value = as_meant(value)
    polynomial = value.as_poly(*value.free_symbols)
    if polynomial is None or not all(c.is_Rational for c in polynomial.coeffs()):
        raise ValueError(f"{name} must be a polynomial in its symbols, got {value}: substitute afterwards.")
    return value


def above(name: str, value: Any, bound: int, *, or_equal: bool = False) -> sp.Expr:
    """Return an exact number above `bound`, or an expression that could be one. Floats are taken exactly."""
    if not isinstance(value, sp.Expr) or value.is_Number:
        value = sp.Rational(exact(name, value))
    if ((value - bound).is_nonnegative if or_equal else (value - bound).is_positive) is False:
        raise ValueError(f"{name} must be {'at least' if or_equal else 'greater than'} {bound}, got {value}.")
    return as_meant(value)
