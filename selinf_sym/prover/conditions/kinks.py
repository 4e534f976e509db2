"""Absolute values, extremes and branches: write them as Piecewise, and find where they switch."""

from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy.core.relational import Relational

from ..algebra.field import OutOfReach, factored
from .signs import line_in, nonzero, real

KINKS = (sp.Abs, sp.sign, sp.Heaviside, sp.Min, sp.Max)
MAX_HALF_TURNS = 16


def with_conditions(expr: sp.Expr) -> sp.Expr:
    """Write absolute values, signs and extremes of real arguments as Piecewise."""

    def branches(kink: sp.Expr) -> sp.Expr:
        z, *rest = kink.args
        if isinstance(kink, sp.Min | sp.Max):
            other = with_conditions(kink.func(*rest))
            return sp.Piecewise((z, z <= other if isinstance(kink, sp.Min) else z >= other), (other, True))
        if isinstance(kink, sp.Abs):
            return sp.Piecewise((z, z >= 0), (-z, True))
        low, middle = (-1, 0) if isinstance(kink, sp.sign) else (0, rest[0])
        return sp.Piecewise((1, z > 0), (low, z < 0), (middle, True))

    expr = expr.replace(sp.KroneckerDelta, lambda i, j, *_: sp.Piecewise((1, sp.Eq(i, j)), (0, True)))
    return expr.replace(lambda e: isinstance(e, KINKS) and all(map(real, e.args)), branches)


def switches(expr: sp.Expr) -> list[sp.Expr]:
    """Return expressions at whose zeros a kink or a branch lies."""
    gaps = {relation.lhs - relation.rhs for relation in expr.atoms(Relational)}
    gaps |= {kink.args[0] for kink in expr.atoms(sp.Abs, sp.sign, sp.Heaviside)}
    gaps |= {
        a - b for kink in expr.atoms(sp.Min, sp.Max, sp.KroneckerDelta) for a in kink.args for b in kink.args
    }
    return sorted(gaps - {sp.S.Zero}, key=sp.default_sort_key)


@lru_cache(maxsize=512)
def cuts(expr: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    """Return places where an integrand may have a kink, a pole or a branch point."""
    bases = {power.base for power in expr.atoms(sp.Pow) if not (power.exp.is_Integer and power.exp > 0)}
    bases |= {log.args[0] for log in expr.atoms(sp.log)}
    gaps = [*switches(expr), *sorted(bases, key=sp.default_sort_key)]
    return [root for gap in gaps if gap.has(t) for root in zeros(gap, t)]


def zeros(expr: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    """Return some real zeros of an expression in t. They are places to cut a range, and need not be all."""
    found: list[sp.Expr] = []
    with suppress(OutOfReach):
        for factor, _ in factored(expr):
            if factor.has(t):
                found += _zeros(factor, t)
    return [root for root in dict.fromkeys(found) if real(root)]


def _zeros(factor: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    if line := line_in(factor, t):
        return [-line[0] / line[1]] if nonzero(line[1]) else []
    if factor.is_polynomial(t):
        polynomial = sp.Poly(factor, t)
        if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
            return polynomial.real_roots()
        return list(sp.roots(polynomial)) if polynomial.degree() == 2 else []
    for part in sorted(factor.atoms(sp.sin, sp.cos, sp.exp, sp.log, sp.Abs), key=sp.default_sort_key):
        if part.has(t) and (line := line_in(factor, part)) and not sp.Tuple(*line).has(t):
            level = -line[0] / line[1]
            if isinstance(part, sp.sin | sp.cos):
                first = sp.asin(level) - (sp.pi / 2 if isinstance(part, sp.cos) else 0)
                second = -first if isinstance(part, sp.cos) else sp.pi - first
                turns = range(-MAX_HALF_TURNS, MAX_HALF_TURNS + 1, 2)
                levels = [start + turn * sp.pi for start in (first, second) for turn in turns]
            else:
                levels = {sp.exp: [sp.log(level)], sp.log: [sp.exp(level)], sp.Abs: [level, -level]}[
                    part.func
                ]
            return [root for value in levels if real(value) for root in _zeros(part.args[0] - value, t)]
    return []
