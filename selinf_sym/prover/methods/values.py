"""Work out the integrals, sums, products and limits of a goal, innermost first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import sympy as sp

from ...expressions.binders import outer_scope, outermost, substitute, total
from ..algebra.zero import vanishes
from ..conditions.asymptotics import U, limit
from ..conditions.far_out import limit_by_series
from ..conditions.totals import UNEVALUATED, has_plain_range, inside, is_single
from ..ledger import Certificate, Goal, Line, Rewrite, require, rewritten
from .integrals import integral_steps
from .plain import Rewritten
from .sums import product_steps, sum_steps
from .variables import NewVariable, Steps, first_valid


def _limit(expr: sp.Expr) -> sp.Expr | None:
    tries = chain([limit(expr)], (limit_by_series(expr, count) for count in (4, 8, 16)))
    return next((value for value in tries if value is not None), None)


@dataclass(frozen=True)
class LeadingTerms(Rewrite):
    def value(self) -> tuple[sp.Expr, Line]:
        require(isinstance(self.part, sp.Limit))
        f, x, target, direction = self.part.args
        sides = [{"+": 1, "-": -1}[side] for side in direction.name]
        points = [sp.sign(target) * U] if target.is_infinite else [target + side / U for side in sides]
        values = [_limit(substitute(f, {x: point})) for point in points]
        first, last = values[0], values[-1]
        require(first is not None and last is not None and not first.is_infinite and vanishes(first - last))
        return first, Line("leading terms", "{} = {}, by the leading terms.", self.part, first)


def _exact_steps(part: sp.Expr) -> Steps:
    if isinstance(part, sp.Limit):
        return first_valid([(LeadingTerms(part),)])
    if isinstance(part, sp.Product):
        return product_steps(part)
    return (
        () if not is_single(part) else (integral_steps if isinstance(part, sp.Integral) else sum_steps)(part)
    )


def _innermost(expr: sp.Basic) -> Iterator[sp.Expr]:
    for part in outermost(expr, UNEVALUATED):
        scope = outer_scope(part)
        yield from list(_innermost(sp.Tuple(scope.body, *scope.outside))) or [part]


def worked_out(expr: sp.Expr, steps_for: Callable[[sp.Expr], Steps]) -> Steps:
    """Return the rewrites for every part that has a value once those inside it have theirs."""
    steps: Steps = ()
    tried = set()
    while part := next((part for part in _innermost(expr) if part not in tried), None):
        tried.add(part)
        found = steps_for(part)
        expr, steps = rewritten(expr, found)[0], steps + found
    return steps


def exact_values(expr: sp.Expr) -> Steps:
    return worked_out(expr, _exact_steps)


def by_values(goal: Goal) -> Iterator[Certificate]:
    if steps := exact_values(goal.expr):
        yield Rewritten(steps)


def over_a_ray(goal: Goal) -> Iterator[Certificate]:
    """Give each double integral an outer variable that is just positive, so that signs can be read off."""
    steps: Steps = ()
    for whole in outermost(goal.expr, (sp.Integral,)):
        body, (t,), ends = outer_scope(whole)
        frame = total(sp.Integral, t, (t, *ends))
        if body.has(sp.Integral) and has_plain_range(frame) and ends != [0, sp.oo]:
            place = inside(frame)[0][t]
            (u,) = place.free_symbols - frame.free_symbols
            steps += first_valid([(NewVariable(whole, u, place, (sp.S.Zero, sp.oo)),)])
    if steps:
        yield Rewritten(steps)
