"""Take a result from SymPy only after an independent evaluation has agreed with it across the assumptions."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.enclosure import enclose
from ...expressions.reading import without_meaning
from ..algebra.zero import vanishes
from ..conditions.regularity import continuous_symbols
from ..conditions.totals import UNEVALUATED, converges, smooth
from ..ledger import Argument, Certificate, Goal, Line, Rewrite, require
from ..witness.estimate import estimate
from ..witness.points import sample
from ..witness.search import counted, digits_in_common
from .plain import Rewritten, settled
from .values import worked_out
from .variables import first_valid

POINTS = 40
BITS = 60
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
    return not symbols or (set(continuous_symbols(expr)) == symbols and smooth(expr, symbols))


def _confirmed(expr: sp.Expr, value: sp.Expr) -> str:
    """Return a sentence on how well numerical values bear out a formula, or raise Rejected."""
    require(_has_no_exceptions(expr) and (not value.free_symbols or smooth(value)))
    agreed, digits = [], 70
    for point in sample(sp.Tuple(expr, value), POINTS):
        if not (claimed := enclose([value], point, 4 * BITS)):
            continue
        if not (found := estimate([expr], point, BITS)):
            require(not expr.has(*UNEVALUATED) or converges(expr))
            continue
        require((found[0] - claimed[0]).contains(0))
        if (common := digits_in_common(found[0], claimed[0])) >= LEAST_DIGITS:
            agreed.append(point)
            digits = min(digits, common)
    require(agreed and all(_spans(x, {point[x] for point in agreed}) for x in expr.free_symbols))
    return f"Evaluation bears this out at {counted(len(agreed))}, to {digits} digits or more."


@dataclass(frozen=True)
class SympyValue(Rewrite):
    """SymPy's value of an integral, a sum, a product or a limit."""

    def value(self) -> tuple[sp.Expr, Line]:
        part = self.part
        require(not part.has(AppliedUndef) and _has_no_exceptions(part))
        # SymPy is slow, so it is not asked if a few points show that no answer could be confirmed.
        found = [bool(estimate([part], point, BITS)) for point in sample(part, 4)]
        require(any(found) and (all(found) or converges(part)))
        value = settled(sp.unpolarify(part.doit()))
        require(not value.has(*UNEVALUATED) and not without_meaning(value))
        sentence = _confirmed(part, value)
        return value, Line("SymPy's closed form", "SymPy gives {} = {}. {}", part, value, sentence)


def by_closed_forms(goal: Goal) -> Iterator[Certificate]:
    if steps := worked_out(goal.expr, lambda part: first_valid([(SympyValue(part),)])):
        yield Rewritten(steps)


class Simplified(Certificate):
    def check(self, goal: Goal) -> Argument:
        expr = goal.expr
        require(not expr.has(*UNEVALUATED, sp.Derivative) and sp.count_ops(expr) <= MAX_SIMPLIFY)
        sentence = _confirmed(expr, sp.S.Zero)
        require(vanishes(sp.simplify(sp.hyperexpand(expr), doit=False)))
        yield Line("SymPy's simplify", "SymPy simplifies {} to zero. {}", expr, sentence)


def by_simplify(goal: Goal) -> Iterator[Certificate]:
    yield Simplified()
