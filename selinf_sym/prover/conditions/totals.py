"""Integrals and sums, together called totals: their ranges, and when they converge."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.vocabulary import outer_range
from ..algebra.basis import range_facts
from .asymptotics import U, decays, limit, small
from .domain import Chart, Condition, cover
from .regularity import analytic
from .signs import nonnegative, real

Total: TypeAlias = sp.Integral | sp.Sum
UNEVALUATED = (sp.Integral, sp.Sum, sp.Product, sp.Limit)
# Bound variables get indices from here on, clear of those that `in_basis` gives.
_FIRST_INDEX = 1000


def outermost(expr: sp.Basic, kinds: tuple[type, ...] = (sp.Integral, sp.Sum)) -> list[sp.Expr]:
    """Return the parts of these kinds that lie inside no other, in a fixed order."""
    found, walk = set(), sp.preorder_traversal(expr)
    for part in walk:
        if isinstance(part, kinds):
            found.add(part)
            walk.skip()
    return sorted(found, key=sp.default_sort_key)


def is_single(total: sp.Expr) -> bool:
    """Return whether this is one definite integral or sum, with no other inside."""
    single = isinstance(total, Total) and len(total.limits) == 1 and len(total.limits[0]) == 3
    return single and not sp.Tuple(total.function, *total.limits).has(*UNEVALUATED)


def with_bound_variables(expr: sp.Expr) -> sp.Expr:
    """Give each total a variable of its own, which assumes just what its range gives."""

    def renamed(total: sp.Expr) -> sp.Expr:
        body, (variable, *ends) = outer_range(total)
        if len(ends) != 2 or not variable.is_Symbol:
            return total
        height = (
            len(total.limits) - 1 + sum(len(part.limits) for part in total.function.atoms(*UNEVALUATED[:3]))
        )
        bound = sp.Dummy(variable.name, dummy_index=_FIRST_INDEX + height, **range_facts(total))
        if bound != variable and bound in total.free_symbols:
            bound = sp.Dummy(variable.name, **range_facts(total))
        body = with_bound_variables(body.subs(variable, bound))
        return total.func(body, (bound, *map(with_bound_variables, ends)))

    return expr.xreplace({total: renamed(total) for total in outermost(expr, UNEVALUATED[:3])})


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
