"""Show that an expression has no pole, kink or branch point where its symbols range."""

from collections.abc import Collection

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.enclosure import enclose
from ...expressions.table import ROWS, defined
from ..algebra.field import OutOfReach, factored
from .domain import Chart
from .signs import nonnegative, nonzero, off_cut, positive, real, sign
from .slopes import slope_of


def continuous_symbols(expr: sp.Basic) -> list[sp.Symbol]:
    """Return the symbols that range over an interval or the plane."""
    symbols = (x for x in expr.free_symbols if x.is_Symbol and not (x.is_rational or x.is_algebraic))
    return sorted(symbols, key=sp.default_sort_key)


def is_on_a_line(x: sp.Symbol) -> bool:
    """Return whether a symbol ranges over all the real numbers, or all those from 0 up."""
    ranges = ({"real": True}, {"nonnegative": True}, {"positive": True})
    return any(x.assumptions0 == sp.Symbol("x", **facts).assumptions0 for facts in ranges)


def seldom_zero(expr: sp.Expr) -> bool:
    """Return whether an analytic expression vanishes on no open set, whatever its integer symbols are."""
    if nonzero(expr):
        return True
    try:
        return all(nonzero(f) or _seldom_zero(f) for f, power in factored(expr) if power > 0)
    except OutOfReach:
        return False


def _seldom_zero(factor: sp.Expr) -> bool:
    symbols = continuous_symbols(factor)
    if symbols and factor.is_polynomial(*symbols):
        return any(map(nonzero, sp.Poly(factor, *symbols).coeffs()))
    point = {
        x: sp.Rational(-1 if x.is_nonpositive else 1, 3) / (i + sp.Rational(5, 7))
        for i, x in enumerate(symbols)
    }
    balls = enclose([factor], point, 128)
    return bool(balls and not balls[0].contains(0))


def analytic(expr: sp.Expr, along: Collection[sp.Symbol] = (), chart: Chart | None = None) -> bool:
    """Return whether an expression is analytic at every point of the chart, but for poles that do not matter.

    Those are poles that do not move with the symbols `along`, and that lie on a thin set of the other
    continuous symbols. What is proved off such a set holds on it too, by continuity, wherever it is defined.
    An undefined function counts as analytic.
    """

    def at(part: sp.Expr) -> sp.Expr:
        return part.xreplace(chart) if chart else part

    def divides(part: sp.Expr) -> bool:
        return nonzero(at(part)) or (not part.has(*along) and seldom_zero(at(part)))

    def no_pole(z: sp.Expr) -> bool:
        if positive(at(z)) or (not continuous_symbols(z) and at(z).is_integer is False):
            return True
        slopes = (slope_of(at(z), x) for x in continuous_symbols(at(z)))
        return not z.has(*along) and any(map(nonzero, slopes))

    def visit(part: sp.Basic) -> bool:
        if part.is_Atom or part.is_number:
            return not part.has(sp.nan, sp.zoo, sp.oo, -sp.oo)
        if part.is_Pow:
            return power(*part.args)
        row = ROWS.get(type(part))
        if row and row.cuts is None:
            return bool(row.definition and not row.branches) and visit(defined(part))
        if not all(map(visit, part.args)):
            return False
        if row is None or row.cuts is None:
            return isinstance(part, sp.Add | sp.Mul | sp.Tuple | AppliedUndef)
        zs = part.args
        if row.degree and not (zs[0].is_integer and nonnegative(at(zs[0]))):
            return False
        inside = positive(*map(at, row.domain(*zs))) and all(map(branch, row.cuts(*zs)))
        return inside and all(map(no_pole, row.poles(*zs))) and all(map(divides, row.divisors(*zs)))

    def branch(z: sp.Expr) -> bool:
        return off_cut(at(z)) or sign(at(z)) == -1

    def power(base: sp.Expr, exponent: sp.Expr) -> bool:
        if isinstance(base, sp.gamma | sp.factorial) and exponent.is_Integer and exponent < 0:
            return visit(base.args[0])
        if not (visit(base) and visit(exponent)):
            return False
        if exponent.is_integer:
            return nonnegative(at(exponent)) or divides(base)
        return branch(base) or (not base.has(*along) and real(base) and base.is_nonnegative and divides(base))

    return visit(sp.S(expr))
