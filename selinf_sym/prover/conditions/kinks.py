"""Find where an expression changes its branch, or has a pole or a branch point."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from ...expressions.binders import line_in, replaced, substitute
from ...expressions.table import ROWS, spelled_out, with_conditions
from ..algebra.field import OutOfReach, factored

MAX_DEGREE = 24
_TURNS = [2 * turn * sp.pi for turn in sorted(range(-8, 9), key=abs)]


def _turned(*angles: sp.Expr) -> Iterator[sp.Expr]:
    return (angle + turn for turn in _TURNS for angle in angles)


# The arguments at which a function has a given value.
_LEVELS: dict[type, Callable[[sp.Expr], Iterable[sp.Expr]]] = {
    sp.sin: lambda level: _turned(sp.asin(level), sp.pi - sp.asin(level)),
    sp.cos: lambda level: _turned(sp.acos(level), -sp.acos(level)),
    sp.exp: lambda level: [sp.log(level)],
    sp.log: lambda level: [sp.exp(level)],
}


def switches(expr: sp.Basic) -> list[sp.Expr]:
    """Return expressions at whose zeros a kink or a branch lies."""
    gaps = {test.lhs - test.rhs for test in with_conditions(spelled_out(expr), lambda _: True).atoms(sp.Rel)}
    return sorted(gaps - {sp.S.Zero}, key=sp.default_sort_key)


@lru_cache(maxsize=512)
def cuts(expr: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    """Return places where an integrand may have a kink, a pole or a branch point."""
    bases = {power.base for power in expr.atoms(sp.Pow) if not (power.exp.is_Integer and power.exp > 0)}
    rows = ((ROWS.get(type(call)), call.args) for call in expr.atoms(sp.Function))
    bases |= {cut for row, args in rows if row and row.cuts for cut in row.cuts(*args)}
    gaps = [*switches(expr), *sorted(bases, key=sp.default_sort_key)]
    return list(dict.fromkeys(root for gap in gaps if gap.has(t) for root in zeros(gap, t)))


def zeros(expr: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    """Yield some zeros of an expression in t. They are places to look at or to cut, and need not be all."""
    for choice in sorted(expr.atoms(sp.Piecewise), key=sp.default_sort_key)[:1]:
        for form, _ in choice.args:
            yield from zeros(replaced(expr, {choice: form}), t)
        return
    with suppress(OutOfReach):
        for factor, _ in [(expr, 1)] if line_in(expr, t) else factored(expr):
            yield from _zeros(factor, t) if factor.has(t) else ()


def _zeros(factor: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    if line := line_in(factor, t):
        yield from [-line[0] / line[1]] * (line[1] != 0)
    elif factor.is_polynomial(t):
        polynomial = sp.Poly(factor, t)
        if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
            yield from polynomial.real_roots() if polynomial.degree() <= MAX_DEGREE else ()
        elif polynomial.degree() == 2:
            yield from sp.roots(polynomial)
    elif (q := math.lcm(*(p.exp.q for p in factor.atoms(sp.Pow) if p.base == t and p.exp.is_Rational))) > 1:
        u = sp.Dummy(positive=True)
        yield from (root**q for root in _zeros(substitute(factor, {t: u**q}), u))
    elif len(parts := [f for f in factor.atoms(sp.Function) if f.has(t)]) == 1 and parts[0].func in _LEVELS:
        line = line_in(factor, parts[0])
        if line and not sp.Tuple(*line).has(t):
            for value in _LEVELS[parts[0].func](-line[0] / line[1]):
                yield from _zeros(parts[0].args[0] - value, t) if value.is_finite is not False else ()
