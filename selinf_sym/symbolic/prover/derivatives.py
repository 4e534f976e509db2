"""Carry out derivatives and substitutions, where that is known to be right."""

import sympy as sp
from sympy.core.function import AppliedUndef

from .domain import Chart
from .kinks import switches
from .totals import converges, outermost


class Substitution(sp.Expr):
    """What `Subs` means. SymPy takes two `Subs` for equal that give one value to different variables."""

    is_commutative = True


def _has_isolated_branch(expr: sp.Expr, variables: set[sp.Symbol]) -> bool:
    """Return whether a branch may hold at a single point, where its own derivative means nothing."""
    for choice in expr.atoms(sp.Piecewise):
        conditions = [c for _, test in choice.args for c in test.atoms(sp.Rel) if c.has(*variables)]
        gaps = {frozenset({sp.expand(c.lhs - c.rhs), sp.expand(c.rhs - c.lhs)}) for c in conditions}
        if len(gaps) < len(set(conditions)) or any(isinstance(c, sp.Eq | sp.Ne) for c in conditions):
            return True
    return False


def _may_go_inside(expr: sp.Expr, x: sp.Symbol, charts: list[Chart]) -> bool:
    """Return whether a derivative may be taken under every integral and infinite sum."""
    for total in outermost(expr):
        finite_sum = isinstance(total, sp.Sum) and not total.has(sp.oo, -sp.oo, sp.Integral)
        if finite_sum or x not in total.function.free_symbols & total.free_symbols or total.has(AppliedUndef):
            continue
        parts = [total, *outermost(total.diff(x))]
        if not all(converges(part, frozenset({x})) for part in parts):
            moved = [(chart, frozenset(chart.get(x, x).free_symbols)) for chart in charts]
            if not all(
                along and converges(part.subs(c, simultaneous=True), along)
                for c, along in moved
                for part in parts
            ):
                return False
    return True


def differentiated(expr: sp.Expr, charts: list[Chart]) -> sp.Expr:
    """Return an expression with its derivatives and substitutions worked out. Doubtful derivatives stay."""

    def worked_out(part: sp.Expr) -> sp.Expr:
        if not isinstance(part, sp.Derivative):
            inner, variables, values = part.args
            return inner.subs(dict(zip(variables, values, strict=True)), simultaneous=True)
        counts = [count for _, count in part.variable_count]
        if _has_isolated_branch(part.expr, {x for x, _ in part.variable_count}):
            return part
        if not (outermost(part.expr) and all(count.is_Integer for count in counts)):
            return part.doit(deep=False)
        slope = part.expr
        for x in part.variables:
            if not _may_go_inside(slope, x, charts):
                return part
            slope = slope.diff(x)
        return slope

    return expr.replace(lambda part: isinstance(part, sp.Derivative | sp.Subs | Substitution), worked_out)


def off_the_kinks(expr: sp.Basic) -> sp.Basic:
    """Return the condition that keeps a point off the kinks under a derivative, where it may not exist."""
    gaps = {
        gap
        for part in expr.atoms(sp.Derivative)
        for gap in switches(part.expr)
        if gap.has(*part.free_symbols)
    }
    free = {x for part in sp.preorder_traversal(expr) if isinstance(part, Substitution) for x in part.args[1]}
    return sp.And(*(sp.Ne(gap, 0) for gap in gaps if gap.free_symbols <= expr.free_symbols - free))
