"""Take a result from SymPy only after an independent evaluation has agreed with it across the assumptions."""

from functools import lru_cache

import sympy as sp
from flint import acb
from sympy.core.function import AppliedUndef

from ..._contexts import flint_precision
from ...expressions.enclosure import NAN, NotEnclosed, Point, enclose
from ..algebra.zero import vanishes
from ..certificate import Proof, step
from ..conditions.cases import settled
from ..conditions.regularity import continuous_symbols
from ..conditions.totals import UNEVALUATED, converges, is_single, smooth
from ..witness.estimate import SPARE, Budget, Estimator
from ..witness.points import ESTIMATE_BITS, counted, digits_in_common, sample

POINTS = 40
EVALUATIONS = 500_000
LEAST_DIGITS = 12
# SymPy's simplify sees only differences of this many operations.
MAX_SIMPLIFY = 120


def _spans(x: sp.Symbol, values: set[sp.Expr]) -> bool:
    """Return whether values reach every kind that a symbol allows: either sign, small, large and complex."""
    reals = [value for value in values if value.is_real]
    return all(
        (
            x.is_positive is False or any(value > 0 for value in reals),
            x.is_negative is False or any(value < 0 for value in reals),
            x.is_real or len(reals) < len(values),
            any(abs(value) <= sp.Rational(1, 3) for value in values),
            any(abs(value) >= 5 for value in values),
        )
    )


def _has_no_exceptions(expr: sp.Expr) -> bool:
    """Return whether an expression varies so smoothly that its values at some points can speak for all.

    They cannot for an integer symbol, a limit, or a total that converges unevenly: each may jump at one
    value, which a generic formula leaves out and no sample need meet.
    """
    symbols = expr.free_symbols
    if isinstance(expr, sp.Derivative):
        expr = expr.expr
    return not symbols or (set(continuous_symbols(expr)) == symbols and smooth(expr, symbols))


def _value(expr: sp.Expr, point: Point, budget: Budget) -> acb | None:
    """Return a numerical value, NaN where there is none, or None if it could not be found."""
    try:
        with flint_precision(SPARE * ESTIMATE_BITS):
            return Estimator(point, budget)(expr)
    except ZeroDivisionError:
        return NAN
    except NotEnclosed:
        return None


def _is_convergent(expr: sp.Expr) -> bool:
    return is_single(expr) and converges(expr)


def _confirmed(expr: sp.Expr, value: sp.Expr) -> str | None:
    """Return a sentence on how well numerical values bear out a formula, or None if they do not."""
    if not (_has_no_exceptions(expr) and (not value.free_symbols or smooth(value))):
        return None
    budget, agreed, digits = Budget(EVALUATIONS), [], 10**6
    for point in sample(sp.Tuple(expr, value), POINTS):
        if (claimed := _value(value, point, budget)) is None:
            return None
        found = _value(expr, point, budget) if claimed.is_finite() else NAN
        if found is None:
            if not _is_convergent(expr):
                return None
        elif found.is_finite():
            if not found.overlaps(claimed):
                return None
            if (common := digits_in_common(found, claimed)) >= LEAST_DIGITS:
                agreed.append(point)
                digits = min(digits, common, 70)
    spanned = all(_spans(x, {point[x] for point in agreed}) for x in expr.free_symbols)
    if agreed and spanned:
        return f"Evaluation bears this out at {counted(len(agreed))}, to {digits} digits or more."
    return None


def _can_be_evaluated(expr: sp.Expr) -> bool:
    """Return False if a few points show that no answer could be confirmed, so SymPy need not be asked."""
    found = [_value(expr, point, Budget(EVALUATIONS // 10)) is not None for point in sample(expr, 4)]
    return any(found) and (all(found) or _is_convergent(expr))


@lru_cache(maxsize=256)
def claimed_value(expr: sp.Expr) -> tuple[sp.Expr, Proof] | None:
    """Return SymPy's value of an integral, sum, product, limit or derivative, if it is confirmed."""
    method = "SymPy's closed form"
    if isinstance(expr, sp.Integral) and len(expr.limits[0]) == 1:
        value = expr.doit()
        if value.has(*UNEVALUATED) or not vanishes(value.diff(*expr.variables) - expr.function):
            return None
        return value, step(
            method, "{} stands for SymPy's antiderivative {}, whose slope is right.", expr, value
        )
    if expr.has(AppliedUndef) or not (_has_no_exceptions(expr) and _can_be_evaluated(expr)):
        return None
    value = expr.doit(deep=not isinstance(expr, sp.Derivative))
    value = settled(sp.unpolarify(value)) if isinstance(value, sp.Expr) else expr
    if value.has(expr.func, *(() if isinstance(expr, sp.Derivative) else UNEVALUATED), sp.AccumBounds):
        return None
    sentence = _confirmed(expr, value)
    return (value, step(method, "SymPy gives {} = {}. {}", expr, value, sentence)) if sentence else None


def by_simplify(expr: sp.Expr) -> Proof | None:
    """Return a proof if SymPy's `simplify` makes an expression zero, and evaluation agrees."""
    if expr.has(*UNEVALUATED) or sp.count_ops(expr) > MAX_SIMPLIFY:
        return None
    if not any(enclose([expr], point, 64) for point in sample(expr, 8)):
        return None
    if (sentence := _confirmed(expr, sp.S.Zero)) and vanishes(sp.simplify(sp.hyperexpand(expr), doit=False)):
        return step("SymPy's simplify", "SymPy simplifies {} to zero. {}", expr, sentence)
    return None
