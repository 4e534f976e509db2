"""Show that no function of a claim is at its exceptional parameters.

The algebra's rules hold for generic parameters, and reach the others by continuity. At these it fails.
"""

import sympy as sp

from ...expressions.binders import outer_scope, substitute, total, with_own_variables
from ...expressions.table import ROWS
from ..algebra.basis import range_facts
from .domain import Chart
from .signs import nonnegative, positive
from .totals import has_plain_range, inside

MAX_LOWERED = 8
_KINDS = tuple(kind for kind, row in ROWS.items() if row.degree or row.exceptional)


def _is_excluded(z: sp.Expr) -> bool:
    return positive(z) or z.is_integer is False


def _first(expr: sp.Basic, chart: Chart, slack: int) -> str | None:
    def at(z: sp.Expr) -> sp.Expr:
        return sp.expand_mul(substitute(z, chart))

    if row := ROWS.get(expr.func):
        name = expr.func.__name__
        if row.degree and not (
            (n := at(expr.args[0])).is_integer and (row.backwards or nonnegative(n + slack))
        ):
            return (
                f"The degree of {name} is not shown to be 0, 1, 2, ..., and the rules for it fail elsewhere."
            )
        for group in row.exceptional(*expr.args) if row.exceptional else ():
            if not any(_is_excluded(at(z)) for z in group):
                return f"The parameters {group} of {name} may all be 0, -1, -2, ..., where its rules fail."
    charts = [chart]
    if isinstance(expr, sp.Sum):
        body, (k,), ends = outer_scope(expr)
        if has_plain_range(frame := total(sp.Sum, k, (k, *map(at, ends)))):
            charts = [{x: substitute(z, own) for x, z in chart.items()} | own for own in inside(frame)]
            expr = sp.Tuple(body)
    parts = (part for part in expr.args if part.has(*_KINDS))
    return next(filter(None, (_first(part, own, slack) for part in parts for own in charts)), None)


def exceptional(expr: sp.Basic, charts: list[Chart]) -> str | None:
    """Return a sentence on the first function that may be at such parameters on some chart, if any."""
    if not expr.has(*_KINDS):
        return None
    expr = with_own_variables(expr, range_facts)
    # A degree such as n - 2 is simply undefined for the first n, unless SymPy may have reflected it there.
    slack = 0 if any(power.base == -1 for power in expr.atoms(sp.Pow)) else MAX_LOWERED
    return next(filter(None, (_first(expr, chart, slack) for chart in charts)), None)
