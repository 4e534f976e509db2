"""Show that a real expression is at least zero, or above it, by where it rises and falls."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from ...expressions.binders import line_in, outermost
from ..algebra.basis import in_basis
from ..algebra.field import cancelled, factored
from ..algebra.zero import vanishes
from ..claim import GAVE_UP
from ..conditions.domain import Condition, cover, fresh
from ..conditions.regularity import analytic, is_on_a_line, seldom_zero
from ..conditions.signs import REAL, positive, real, sign, signs
from ..conditions.slopes import slope_of
from ..conditions.totals import limit_at, smooth
from ..ledger import Argument, Certificate, Goal, Line, require, rewritten
from .bounds import Bound, in_real_basis, seen_signs
from .cases import on_charts
from .values import exact_values
from .variables import Steps

_STEPPED = (sp.loggamma, sp.polygamma, sp.gamma)


@dataclass(frozen=True)
class Falling(Bound):
    """What falls at each step from x to x + 1 lies above its limit."""

    x: sp.Symbol

    def check(self, goal: Goal) -> Argument:
        h, x = goal.expr, self.x
        change = cancelled(in_basis(h - h.xreplace({x: x + 1})))
        require(x.is_positive and not any(f.has(x) for f in change.atoms(*_STEPPED)) and analytic(h, {x}))
        require((end := limit_at(h, x, sp.oo)) is not None)
        yield Line("differences", "{0} falls from {1} to {1} + 1, and its limit is at least 0:", h, x)
        yield from (Goal(end, ">="), Goal(change, goal.relation))


def by_steps(goal: Goal) -> Iterator[Certificate]:
    if goal.expr.has(*_STEPPED):
        yield from map(Falling, sorted(goal.expr.free_symbols, key=sp.default_sort_key))


@dataclass(frozen=True)
class Unrounded(Bound):
    """What holds at 0 and for all numbers from 1 on holds for a count."""

    x: sp.Symbol

    def check(self, goal: Goal) -> Argument:
        x = self.x
        require(x.is_integer and x.is_nonnegative and not goal.expr.has(sp.Sum))
        yield from on_charts(
            goal, [{x: 1 + fresh(nonnegative=True)}] + [{x: sp.S.Zero}] * (not x.is_positive)
        )


@dataclass(frozen=True)
class BySlope(Bound):
    """The expression is g times a positive `factor`, and `steps` work out the totals in the slope of g."""

    x: sp.Symbol
    g: sp.Expr
    factor: sp.Expr
    steps: Steps
    side: int = 0

    def slope(self, goal: Goal) -> sp.Expr:
        g, x = self.g, self.x
        require(is_on_a_line(x) and (x.is_positive or signs(x) == REAL))
        require(positive(self.factor) and vanishes(goal.expr - self.factor * g))
        require(smooth(g, g.free_symbols) and smooth(slope_of(g, x), g.free_symbols))
        return rewritten(slope_of(g, x), self.steps)[0]

    def is_never_flat(self, slope: sp.Expr) -> bool:
        """A function that is analytic and not constant has no flat stretch."""
        return self.g.free_symbols == {self.x} and not outermost(slope) and seldom_zero(slope)

    def opening(self, method: str, text: str, *sides: int) -> Argument:
        """Yield the claim about g, and the goals at the lower (1) or the upper (-1) end of the range."""
        x = self.x
        if self.factor != 1:
            yield Line("monotonicity", "Divided by a positive factor, it is {}.", self.g)
        yield Line(method, text, self.g, x)
        for side in sides:
            place = sp.oo if side < 0 else sp.S.Zero if x.is_positive else -sp.oo
            require((value := limit_at(self.g, x, place)) is not None)
            yield Line("monotonicity", "Its limit at {} = {} is {}:", x, place, value)
            yield Goal(value, ">=")

    def turning(self, slope: sp.Expr) -> list[sp.Expr]:
        return [f for f, n in factored(in_real_basis(slope)) if n % 2 and not sign(f)]


class Monotone(BySlope):
    def check(self, goal: Goal) -> Argument:
        slope = self.slope(goal)
        require(self.side in (1, -1))
        yield from self.opening(
            "monotonicity", f"{{}} {'rises' if self.side > 0 else 'falls'} with {{}}.", self.side
        )
        yield Line("monotonicity", "Its slope has that sign:")
        yield Goal(self.side * slope, ">=" if self.is_never_flat(slope) else goal.relation)


class OnePeak(BySlope):
    """The slope goes from positive to negative, if it changes at all."""

    def check(self, goal: Goal) -> Argument:
        slope = self.slope(goal)
        (factor,) = self.turning(slope)
        require(self.side in (1, -1) and analytic(factor, {self.x}))
        require(not outermost(slope) and (goal.relation == ">=" or self.is_never_flat(slope)))
        yield from self.opening("monotonicity", "{} is least at an end of the range of {}.", 1, -1)
        yield Line("monotonicity", "Its slope has the sign of a function that falls:")
        yield Goal(self.side * cancelled(in_real_basis(slope) / factor), ">=")
        yield Goal(-self.side * slope_of(factor, self.x), ">=")


class CriticalPoints(BySlope):
    def check(self, goal: Goal) -> Argument:
        slope = self.slope(goal)
        require(
            real(self.g) and not outermost(slope) and (goal.relation == ">=" or self.is_never_flat(slope))
        )
        charts = [
            chart for f in self.turning(slope) if f.has(self.x) for chart in cover([Condition(f, "==")])
        ]
        require(all(charts))
        yield from self.opening("critical points", "{} is least at an end of {}, or where it turns.", 1, -1)
        yield Line("critical points", "Its slope is {}, and where that changes sign:", slope)
        yield from on_charts(Goal(self.g, goal.relation), charts)


def _isolated(h: sp.Expr, x: sp.Symbol) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Yield h over positive factors that leave one function alone, so that a derivative removes it."""
    functions = [f for f in h.atoms(sp.Function) if f.has(x) and f.free_symbols <= h.free_symbols]
    functions.sort(key=lambda f: (isinstance(f, sp.exp | sp.sin | sp.cos), sp.default_sort_key(f)))
    for f in functions[:2]:
        line = line_in(h, f)
        if line and line[1].has(x) and (side := sign(line[1])) and not isinstance(f, sp.exp):
            rest, whole, factor = line[0], side * f, side * line[1]
            for other in functions:
                if inner := line_in(rest, other):
                    rest, whole = inner[0], whole + other * cancelled(inner[1] / factor)
            yield whole + cancelled(rest / factor), factor
    yield h, sp.S.One


def _by_slope(goal: Goal, x: sp.Symbol, g: sp.Expr, factor: sp.Expr) -> Iterator[Certificate]:
    require(smooth(g, g.free_symbols))
    parts = x, g, factor, exact_values(slope_of(g, x))
    slope = (last := CriticalPoints(*parts)).slope(goal)
    if len(seen := seen_signs(slope)) == 1:
        yield Monotone(*parts, min(seen))
    if len(turning := last.turning(slope)) == 1 and len(seen := seen_signs(slope_of(turning[0], x))) == 1:
        yield OnePeak(*parts, -min(seen))
    yield last


def by_slope(goal: Goal) -> Iterator[Certificate]:
    for x in sorted(goal.expr.free_symbols, key=sp.default_sort_key):
        if x.is_integer:
            yield Unrounded(x)
        elif x.is_positive or signs(x) == REAL:
            for g, factor in _isolated(goal.expr, x):
                with suppress(GAVE_UP):
                    yield from _by_slope(goal, x, g, factor)
