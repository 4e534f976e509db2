"""Derivatives of expressions that the caller has shown, or will show, to be smooth."""

import sympy as sp

from ...expressions.derivatives import differentiate
from ..algebra.basis import in_basis
from ..algebra.field import cancelled


def slope_of(expr: sp.Expr, x: sp.Symbol, order: int = 1) -> sp.Expr:
    """Return a derivative by the rules alone."""
    return differentiate(slope_of(expr, x, order - 1), x).value if order else expr


def log_slope(term: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """Return the derivative of the log of a product in log(t), which shows what kind of function it is."""
    return cancelled(in_basis(t * sp.Add(*(slope_of(f, t) / f for f in sp.Mul.make_args(term)))))
