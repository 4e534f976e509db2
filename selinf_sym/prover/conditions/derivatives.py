"""Carry out derivatives and substitutions, where that is known to be right."""

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.vocabulary import outer_range
from .domain import Chart
from .kinks import switches
from .signs import nonnegative
from .totals import UNEVALUATED, converges, is_single, is_smooth_inside, outermost

# Renamed variables get indices from here on, clear of those that `totals` gives.
_FIRST_INDEX = 2000


class Substitution(sp.Expr):
    """What `Subs` means. SymPy takes two `Subs` for equal that give one value to different variables."""

    is_commutative = True


def without_clashes(expr: sp.Basic, taken: set[sp.Basic], depth: int = 0) -> sp.Basic:
    """Rename each bound variable that would capture a symbol: a `taken` one, or one of an outer range."""
    if not expr.has(*UNEVALUATED):
        return expr
    if isinstance(expr, sp.Limit):
        body, x, *ends = expr.args
    elif isinstance(expr, UNEVALUATED) and len(expr.limits[-1]) == 3:
        body, (x, *ends) = outer_range(expr)
    else:
        taken = taken | expr.args[2].free_symbols if isinstance(expr, Substitution) else taken
        parts = tuple(without_clashes(part, taken, depth) for part in expr.args)
        return expr if parts == expr.args else expr.func(*parts)
    own = sp.Dummy(x.name, dummy_index=_FIRST_INDEX + depth, **x.assumptions0) if x in taken else x
    new = without_clashes(body.subs(x, own), taken | sp.Tuple(*ends).free_symbols, depth + 1)
    places = [without_clashes(end, taken, depth) for end in ends]
    if (new, own, places) == (body, x, ends):
        return expr
    return sp.Limit(new, own, *places) if isinstance(expr, sp.Limit) else expr.func(new, (own, *places))


def _substituted(expr: sp.Expr, values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Return `expr.subs(values)`, but a partial derivative in x stays one when another argument becomes x."""
    incoming = sp.Tuple(*values.values()).free_symbols - values.keys()

    def guarded(slope: sp.Derivative) -> sp.Expr:
        own = {x: sp.Dummy(x.name, **x.assumptions0) for x in slope.variables if x in incoming}
        return sp.Subs(slope.xreplace(own), list(own.values()), list(own)) if own else slope

    moving = {slope: guarded(slope) for slope in outermost(expr, (sp.Derivative,)) if slope.has(*values)}
    return expr.xreplace(moving).subs(values, simultaneous=True)


def _has_isolated_branch(expr: sp.Expr, variables: set[sp.Symbol]) -> bool:
    """Return whether a branch may hold at a single point, where its own derivative means nothing."""
    for choice in expr.atoms(sp.Piecewise):
        conditions = [c for _, test in choice.args for c in test.atoms(sp.Rel) if c.has(*variables)]
        gaps = {frozenset({sp.expand(c.lhs - c.rhs), sp.expand(c.rhs - c.lhs)}) for c in conditions}
        if len(gaps) < len(set(conditions)) or any(isinstance(c, sp.Eq | sp.Ne) for c in conditions):
            return True
        if any(nonnegative(gap) for both in gaps for gap in both):
            return True
    return False


def _may_go_inside(expr: sp.Expr, x: sp.Symbol, charts: list[Chart]) -> bool:
    """Return whether a derivative may be taken under every integral and infinite sum."""
    for total in outermost(expr):
        finite_sum = isinstance(total, sp.Sum) and not total.has(sp.oo, -sp.oo, sp.Integral)
        if finite_sum or x not in total.function.free_symbols & total.free_symbols:
            continue
        # An undefined function counts as harmless, but the rest must not jump at a point that moves.
        if total.has(AppliedUndef) and is_single(total) and is_smooth_inside(total.function, total, {x}):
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


def _is_at_a_kink(part: Substitution) -> bool:
    """Return whether a derivative is taken at a point where it may not exist."""
    inner, variables, values = part.args
    return off_the_kinks(inner).subs(dict(zip(variables, values, strict=True)), simultaneous=True) is sp.false


def differentiated(expr: sp.Expr, charts: list[Chart]) -> sp.Expr:
    """Return an expression with its derivatives and substitutions worked out. Doubtful derivatives stay."""

    def worked_out(part: sp.Expr) -> sp.Expr:
        if not isinstance(part, sp.Derivative):
            inner, variables, values = part.args
            return _substituted(inner, dict(zip(variables, values, strict=True)))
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

    expr = expr.xreplace({part: sp.nan for part in expr.atoms(Substitution) if _is_at_a_kink(part)})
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
