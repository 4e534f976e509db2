"""Integrals and sums, together called totals: their ranges, and when they converge."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.binders import line_in, outer_scope, outermost
from ...expressions.derivatives import NotDifferentiable, Slope
from ..algebra.basis import range_facts
from .asymptotics import U, decays, limit, small
from .domain import Chart, Condition, cover
from .regularity import analytic
from .signs import nonnegative, real
from .slopes import slope_of

Total: TypeAlias = sp.Integral | sp.Sum
UNEVALUATED = (sp.Integral, sp.Sum, sp.Product, sp.Limit)


def is_single(total: sp.Expr) -> bool:
    """Return whether this is one definite integral or sum, with no other inside."""
    single = isinstance(total, Total) and len(total.limits) == 1 and len(total.limits[0]) == 3
    return single and not sp.Tuple(total.function, *total.limits).has(*UNEVALUATED)


def limit_symbols(expr: sp.Expr) -> set[sp.Symbol]:
    """Return the symbols in the limits of the outermost totals."""
    return {x for total in outermost(expr) for x in sp.Tuple(*total.limits[-1][1:]).free_symbols}


def in_limits_first(expr: sp.Expr) -> list[sp.Symbol]:
    limits = limit_symbols(expr)
    return sorted(expr.free_symbols, key=lambda x: (x not in limits, sp.default_sort_key(x)))


def merged(expr: sp.Expr, totals: Sequence[Total]) -> tuple[sp.Expr, Total] | None:
    """Write an expression that is linear in some single totals over one range as a rest plus one total."""
    if not all(map(is_single, totals)) or len({(total.func, total.limits[0][1:]) for total in totals}) != 1:
        return None
    _, (variable,), ends = scope = outer_scope(totals[0])
    index, body = sp.Dummy(variable.name, dummy_index=999, **range_facts(totals[0], scope, 0)), sp.S.Zero
    for total in totals:
        if not (line := line_in(expr, total)) or line[1].has(sp.Integral, sp.Sum):
            return None
        expr, body = line[0], body + line[1] * total.function.xreplace({total.variables[0]: index})
    return expr, totals[0].func(body, (index, *ends))


def inside(total: Total) -> list[Chart]:
    """Return charts of the variable's range, which for an integral leaves out the ends."""
    t, a, b = total.limits[0]
    if isinstance(total, sp.Sum):
        return cover([Condition(gap, ">=") for gap in (t - a, b - t) if gap.is_finite is not False])
    u = sp.Dummy("u", positive=True)
    if a.is_infinite and b.is_infinite:
        return [{t: sp.Dummy(real=True)}]
    if a.is_infinite or b.is_infinite:
        return [{t: b + sp.sign(a) * u if a.is_infinite else a + sp.sign(b) * u}]
    return [{t: (a + b * u) / (1 + u)}]


def approaches(total: Total) -> Iterator[sp.Expr]:
    """Yield for each end a point of the range that tends to it as U grows."""
    _, a, b = total.limits[0]
    for end, other in (a, b), (b, a):
        inward = sp.sign(other) if other.is_infinite else other - end
        yield sp.sign(end) * U if end.is_infinite else end + inward / U


def has_plain_range(total: Total) -> bool:
    """Return whether the range is real, and for a sum whether it runs upwards through the integers."""
    _, a, b = total.limits[0]
    if isinstance(total, sp.Sum):
        return bool(a.is_integer and (b is sp.oo or (b.is_integer and nonnegative(b - a + 1))))
    return all(end in (sp.oo, -sp.oo) or (real(end) and analytic(end)) for end in (a, b))


def is_smooth_inside(expr: sp.Expr, total: Total, along: Collection[sp.Symbol] = ()) -> bool:
    """Return whether an expression in the total's variable is analytic inside its range."""
    moving = {*along, *(total.variables if isinstance(total, sp.Integral) else ())}
    return all(analytic(expr, moving, chart) for chart in inside(total))


def at_the_ends(expr: sp.Expr, integral: sp.Integral) -> list[sp.Expr] | None:
    """Return the limits of an expression in the variable at the two ends, if they are found."""
    t, *ends = integral.limits[0]
    values = []
    for end, point in zip(ends, approaches(integral), strict=True):
        plain = not end.is_infinite and analytic(expr, {t}, {t: end})
        values.append(expr.xreplace({t: end}) if plain else limit(expr.xreplace({t: point})))
    return None if any(value is None or value.has(sp.nan, sp.zoo) for value in values) else values


def across(expr: sp.Expr, integral: sp.Integral) -> sp.Expr | None:
    """Return the change of a function over the range, if it is analytic inside and has limits at the ends."""
    values = is_smooth_inside(expr, integral) and at_the_ends(expr, integral)
    return values[1] - values[0] if values and not sp.Tuple(*values).has(sp.oo, -sp.oo) else None


def _by_modulus(term: sp.Expr, k: sp.Symbol) -> sp.Expr:
    """Return a term of the same size, with a real symbol for the modulus of each complex base."""

    def sized(factor: sp.Expr) -> sp.Expr:
        base, exponent = factor.as_base_exp()
        is_plane = any(x.is_real is None for x in base.free_symbols) and not base.has(k)
        return sp.Dummy(real=True) ** exponent if is_plane and exponent.is_integer else factor

    return sp.Mul(*map(sized, sp.Mul.make_args(term)))


@lru_cache(maxsize=1024)
def converges(total: Total, along: frozenset[sp.Symbol] = frozenset()) -> bool:
    """Return whether a total converges absolutely, with one bound for all nearby values of its symbols.

    It is then continuous in them. If the same holds for its derivative, that may be taken inside.
    """
    if not (is_single(total) and has_plain_range(total) and is_smooth_inside(total.function, total, along)):
        return False
    f, (t, a, b) = total.function, total.limits[0]
    if isinstance(total, sp.Sum):
        return b is not sp.oo or decays(_by_modulus(f, t).xreplace({t: U}))
    for end, point in zip((a, b), approaches(total), strict=True):
        if not end.is_infinite and analytic(f, {t, *along}, {t: end}):
            continue
        # A singular end that moves with a symbol would break Leibniz's rule.
        if end.has(*along) or not decays(f.xreplace({t: point}) * (1 if end.is_infinite else U**-2)):
            return False
    return True


def smooth(expr: sp.Expr, along: Collection[sp.Symbol] = ()) -> bool:
    """Return whether an expression is `analytic`, but for totals that converge."""
    unknowns = {total: sp.Dummy() for total in outermost(expr)}
    return analytic(expr.xreplace(unknowns), {*along, *unknowns.values()}) and all(
        converges(total, frozenset(along)) for total in unknowns
    )


def justified(slope: Slope) -> sp.Expr:
    """Return a derivative once its side conditions are shown, or raise NotDifferentiable."""
    along = frozenset({slope.x})
    for total in slope.totals:
        # An undefined function counts as harmless, but the rest must not jump at a point that moves.
        harmless = (
            total.has(AppliedUndef) and is_single(total) and is_smooth_inside(total.function, total, along)
        )
        if not (harmless or all(converges(z, along) for z in [total, *outermost(slope_of(total, slope.x))])):
            raise NotDifferentiable
    return slope.guarded(corners=True)


def closure(x: sp.Symbol) -> sp.Symbol:
    """Return a symbol that ranges as x does, and takes 0 too."""
    return sp.Dummy(x.name, dummy_index=0, nonnegative=True) if x.is_positive else x


def limit_at(expr: sp.Expr, x: sp.Symbol, end: sp.Expr) -> sp.Expr | None:
    """Return the limit of a smooth expression as x tends to 0 from above, oo or -oo; or None."""
    if expr.has(AppliedUndef):
        return None
    point = 1 / U if end == 0 else sp.sign(end) * U
    values = {}
    for total in outermost(expr):
        if x in total.free_symbols:
            if (value := _total_at(total, x, end, point)) is None:
                return None
            values[total] = value + small(U, sp.Dummy())
    return limit(expr.xreplace(values).xreplace({x: point}))


def _total_at(total: Total, x: sp.Symbol, end: sp.Expr, point: sp.Expr) -> sp.Expr | None:
    if end == 0 and converges(total.xreplace({x: closure(x)}), frozenset({closure(x)})):
        return total.xreplace({x: sp.S.Zero})
    t, a, b = total.limits[0]
    if isinstance(total, sp.Sum) or total.function.has(x) or (a.has(x) and b.has(x)):
        return None
    ends = [limit(bound.xreplace({x: point})) if bound.has(x) else bound for bound in (a, b)]
    if None in ends:
        return None
    if ends[0] == ends[1]:
        return sp.S.Zero
    whole = sp.Integral(total.function, (t, *ends))
    return whole if converges(whole) else None
