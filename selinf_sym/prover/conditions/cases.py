"""Split a claim into cases by the sign of an expression, and prove each on charts of its own."""

import sympy as sp
from sympy.core.relational import Relational

from ..algebra.field import cancelled
from ..certificate import NOTHING, Proof, Prove, shown, step
from .domain import Chart, Condition, cover, substituted
from .signs import real, signs
from .totals import UNEVALUATED

_RANGES = ("integer", "= 0, 1, ..."), ("positive", "> 0"), ("nonnegative", ">= 0"), ("commutative", "free")


def is_undefined(expr: sp.Expr) -> bool:
    """Return whether an expression has a pole or 0/0 at its top, and so has no value."""
    return expr in (sp.nan, sp.zoo) or ((expr.is_Add or expr.is_Mul) and any(map(is_undefined, expr.args)))


def _described(chart: Chart) -> str:
    new = sorted((x for x in sp.Tuple(*chart.values()).free_symbols if x.is_Dummy), key=sp.default_sort_key)
    ranges = [f"{shown(x)} {next(words for fact, words in _RANGES if x.assumptions0.get(fact))}" for x in new]
    return shown(chart) + (f", for {' and '.join(ranges)}" if ranges else "")


def on_charts(expr: sp.Expr, charts: list[Chart], prove: Prove) -> Proof | None:
    """Prove a claim about an expression on each chart."""
    whole = NOTHING
    for chart in charts:
        case = substituted(expr, chart)
        if is_undefined(case):
            whole += step("cases", "At {} it is not defined.", chart) if chart else NOTHING
        elif (proof := prove(case)) is None:
            return None
        else:
            whole += step("cases", "With {}:", _described(chart), by=proof) if chart else proof
    return whole


def free_conditions(expr: sp.Expr) -> dict[Relational, sp.Expr]:
    """Return the conditions that hold no bound variable, each with the difference of its sides."""
    binders = expr.atoms(*UNEVALUATED, sp.Subs, sp.Derivative)
    bound = {
        x for part in binders for x in ([part.args[1]] if isinstance(part, sp.Limit) else part.variables)
    }
    return {c: sp.expand(c.lhs - c.rhs) for c in expr.atoms(Relational) if not c.free_symbols & bound}


def settled(expr: sp.Expr) -> sp.Expr:
    """Return an expression without the conditions that the signs of their sides decide."""
    decided = {}
    for condition, gap in free_conditions(expr).items():
        if len(outcomes := {condition.func(side, 0) for side in signs(gap) or ()}) == 1:
            decided[condition] = outcomes.pop()
    return expr.xreplace(decided)


def by_cases(expr: sp.Expr, gap: sp.Expr, prove: Prove) -> Proof | None:
    """Prove a claim about an expression where `gap` is positive, negative and zero."""
    ratios = {condition: cancelled(other / gap) for condition, other in free_conditions(expr).items()}
    multiples = {condition: ratio for condition, ratio in ratios.items() if ratio.is_Rational}
    if not real(gap) and not (multiples and all(isinstance(c, sp.Eq | sp.Ne) for c in multiples)):
        return None
    whole = NOTHING
    for side, relation in ((1, ">"), (-1, "<"), (0, "=")) if real(gap) else ((1, "!="), (0, "=")):
        condition = Condition(side * gap) if side else Condition(gap, "==")
        if charts := [{}] if relation == "!=" else cover([condition]):
            case = expr.xreplace({c: c.func(ratio * side, 0) for c, ratio in multiples.items()})
            if (case == expr and {} in charts) or (proof := on_charts(case, charts, prove)) is None:
                return None
            whole += step("cases", "Where {} {} 0:", gap, relation, by=proof)
    return whole
