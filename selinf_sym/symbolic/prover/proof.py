"""Show that an expression is zero by exact reasoning."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.core.relational import Relational

from .basis import MAX_SHIFT, in_basis, range_facts
from .contiguous import HYPERGEOMETRIC, align_sums, relate_hypergeometric
from .field import Field, OutOfReach, cancelled, factored

# Each condition makes three cases.
MAX_CONDITIONS = 5
# What SymPy raises when one of its algorithms meets a case that it does not cover.
GAVE_UP = (NotImplementedError, RecursionError, TypeError, ValueError, sp.PolynomialError, sp.PoleError)
_KINKS = (sp.Abs, sp.sign, sp.Heaviside, sp.Min, sp.Max)


def is_zero(expr: sp.Expr) -> bool:
    """Return whether `expr` is shown to vanish wherever it is defined. False means not shown."""
    with suppress(*GAVE_UP):
        return _by_algebra(expr) or _by_cases(_with_conditions(expr), MAX_CONDITIONS) or _by_induction(expr)
    return False


def _by_algebra(expr: sp.Expr) -> bool:
    def vanishes(form: sp.Expr) -> bool:
        form = in_basis(form)
        return Field([form]).vanishes(form)

    with suppress(OutOfReach):
        expr = align_sums(expr)
        return vanishes(expr) or (expr.has(*HYPERGEOMETRIC) and vanishes(relate_hypergeometric(expr)))
    return False


def _with_conditions(expr: sp.Expr) -> sp.Expr:
    """Write absolute values, signs and extremes of real arguments as Piecewise."""
    return expr.replace(
        lambda e: isinstance(e, _KINKS) and all(argument.is_real for argument in e.args),
        lambda e: e.rewrite(sp.Piecewise, deep=False),
    )


def _by_cases(expr: sp.Expr, depth: int) -> bool:
    """Take the two sides of a condition to be in each possible order, and show every case."""
    bound = {v for part in expr.atoms(sp.Integral, sp.Sum, sp.Product, sp.Subs) for v in part.variables}
    gaps = {c: sp.expand(c.lhs - c.rhs) for c in expr.atoms(Relational) if not c.free_symbols & bound}
    if not gaps or not depth:
        return False
    gap = min(gaps.values(), key=sp.default_sort_key)
    multiples = {c: ratio for c, other in gaps.items() if (ratio := sp.cancel(other / gap)).is_Rational}
    if not multiples or not (gap.is_real or all(isinstance(c, sp.Eq | sp.Ne) for c in multiples)):
        return False
    for sign, possible in ((1, gap.is_positive), (-1, gap.is_negative), (0, gap.is_zero)):
        # A complex gap that is not zero is neither positive nor negative, and these cases stand for it.
        if possible is False and (gap.is_real or sign == 0):
            continue
        case = expr.xreplace({c: c.func(ratio * sign, 0) for c, ratio in multiples.items()})
        forms = [case, *(_solved(case, gap, sign) if gap.is_real or sign == 0 else ())]
        if not any(_by_algebra(form) or _by_cases(form, depth - 1) for form in forms):
            return False
    return True


def _solved(expr: sp.Expr, gap: sp.Expr, sign: int) -> Iterator[sp.Expr]:
    """Yield `expr` with a symbol eliminated so that `gap` has the given sign."""
    for symbol in sorted(gap.free_symbols, key=sp.default_sort_key):
        slope = gap.diff(symbol)
        if slope.is_Rational and slope != 0 and not (rest := gap - slope * symbol).has(symbol):
            yield expr.subs(symbol, (sign * sp.Dummy(positive=True) - rest) / slope)
            return


def merged(expr: sp.Expr) -> tuple[sp.Expr, sp.Sum | sp.Integral] | None:
    """Write `expr` as a rest plus one sum or integral, if it is linear in several over one range."""
    parts = sorted(expr.atoms(sp.Sum, sp.Integral), key=sp.default_sort_key)
    if len({(part.func, *(limit[1:] for limit in part.limits)) for part in parts}) != 1:
        return None
    (_, *ends), *outer = parts[0].limits
    if outer or len(ends) != 2:
        return None
    index, unknowns = sp.Dummy(**range_facts(parts[0])), [sp.Dummy() for _ in parts]
    linear = expr.xreplace(dict(zip(parts, unknowns, strict=True)))
    slopes = [linear.diff(unknown) for unknown in unknowns]
    if any(slope.has(*unknowns, sp.Derivative, sp.DiracDelta) for slope in slopes):
        return None
    rest = linear.xreplace(dict.fromkeys(unknowns, sp.S.Zero))
    if not _by_algebra(linear - rest - sum(c * u for c, u in zip(slopes, unknowns, strict=True))):
        return None
    body = sum(
        c * part.function.subs(part.variables[0], index) for c, part in zip(slopes, parts, strict=True)
    )
    return rest, parts[0].func(body, (index, *ends))


def _by_induction(expr: sp.Expr) -> bool:
    """Show that rest + c Sum(f(j), (j, first, last)) = 0, by induction on the number of terms."""
    with suppress(OutOfReach):
        if expr.has(sp.Sum) and (parts := merged(align_sums(expr))) and isinstance(parts[1], sp.Sum):
            rest, total = parts
            _, first, last = total.limits[0]
            return any(_induct(-rest, total, symbol) for symbol in last.free_symbols - first.free_symbols)
    return False


def _induct(closed: sp.Expr, total: sp.Sum, symbol: sp.Symbol) -> bool:
    j, first, last = total.limits[0]
    count, n = last - first + 1, sp.Dummy("n", integer=True, nonnegative=True)
    slope = count.diff(symbol)
    if not (slope.is_Rational and slope != 0 and count.is_nonnegative):
        return False
    least = count.subs(symbol, 1 if symbol.is_integer and symbol.is_positive else 0)
    if not (symbol.is_nonnegative and slope > 0 and least.is_Integer and 0 <= least <= MAX_SHIFT):
        least = 0
    counted = {symbol: sp.expand(symbol + (least + n - count) / slope)}
    summand = total.function.subs(counted)
    scale = sp.Mul(*(f**power for f, power in factored(in_basis(summand)))).as_independent(j, as_Add=False)[0]
    term, closed = summand / scale, closed.subs(counted) / scale
    if not scale.is_nonzero or cancelled(in_basis(term)).has(n):
        return False
    start = closed.subs(n, 0) - sum(term.subs({n: 0, j: first + i}) for i in range(least))
    return _by_algebra(start) and _by_algebra(
        closed.subs(n, n + 1) - closed - term.subs(j, first + least + n)
    )
