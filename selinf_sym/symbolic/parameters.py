"""Arguments that may be numbers or symbols."""

from typing import Any

import sympy as sp

from .._validate import exact, integer

# SymPy simplifies 24^(p/q) through an integer of about q bits, so 24^0.7 with an exact float never ends.
MAX_ROOT = 10**4


class LongExponent(sp.Function):
    """A fraction whose denominator is past MAX_ROOT, in a form that SymPy does not compute with."""

    is_real = True

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"


def safe_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Return a power that stays quick when a fraction is put for its base."""
    is_long = (exponent.is_Rational or exponent.is_Float) and sp.Rational(exponent).q > MAX_ROOT
    return sp.Pow(base, LongExponent(sp.Rational(exponent)) if is_long else exponent)


def without_floats(expr: sp.Expr) -> sp.Expr:
    """Return `expr` with each float replaced by its exact value."""
    return expr.xreplace({number: sp.Rational(number) for number in expr.atoms(sp.Float)})


def whole(name: str, value: Any, least: int, limit: int) -> sp.Expr:
    """Return a SymPy integer from `least` to `limit`, or an expression that could be one."""
    if not (isinstance(value, sp.Expr) and value.free_symbols):
        return sp.Integer(integer(name, value, least, limit))
    if value.is_integer is False or (value - least).is_negative:
        raise ValueError(f"{name} must be an integer of at least {least}, which {value} cannot be.")
    value = without_floats(value)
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
    return without_floats(value)
