"""Derivatives by the plain rules. SymPy's `diff` is slow, since it asks whether each part is zero."""

from functools import lru_cache

import sympy as sp

from ..algebra.basis import in_basis
from ..algebra.field import cancelled
from .signs import real


@lru_cache(maxsize=16384)
def slope_of(expr: sp.Expr, x: sp.Symbol, order: int = 1) -> sp.Expr:
    """Return a derivative."""
    if order != 1:
        return slope_of(slope_of(expr, x, order - 1), x) if order else expr
    if expr == x or not expr.has(x):
        return sp.S(int(expr == x))
    parts = expr.args
    if expr.is_Add:
        return sp.Add(*(slope_of(part, x) for part in parts))
    if expr.is_Mul:
        return sp.Add(
            *(sp.Mul(*parts[:i], slope_of(part, x), *parts[i + 1 :]) for i, part in enumerate(parts))
        )
    if expr.is_Pow and not expr.exp.has(x):
        return expr.exp * expr.base ** (expr.exp - 1) * slope_of(expr.base, x)
    if isinstance(expr, sp.exp | sp.log | sp.erf | sp.erfc | sp.atan | sp.sin | sp.cos):
        return expr.fdiff() * slope_of(parts[0], x)
    if isinstance(expr, sp.Abs) and real(parts[0]):
        return sp.sign(parts[0], evaluate=False) * slope_of(parts[0], x)
    return expr.diff(x)


def log_slope(term: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """Return the derivative of the log of a product in log(t), which shows what kind of function it is."""
    return cancelled(in_basis(t * sp.Add(*(slope_of(f, t) / f for f in sp.Mul.make_args(term)))))
