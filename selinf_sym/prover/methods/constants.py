"""Show that an expression is constant, by its derivative, and that a constant is zero, by its exponential."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from ...expressions.binders import outermost, substitute
from ...expressions.enclosure import enclose
from ..algebra.basis import in_basis
from ..algebra.field import cancelled
from ..algebra.zero import vanishes
from ..claim import GAVE_UP
from ..conditions.regularity import is_on_a_line
from ..conditions.signs import nonzero
from ..conditions.slopes import slope_of
from ..conditions.totals import UNEVALUATED, in_limits_first, limit_at, smooth
from ..ledger import Argument, Certificate, Goal, Line, require


@dataclass(frozen=True)
class Logarithms(Certificate):
    """A number whose exponential is 1 is a multiple of 2 pi i, and so is zero if it is small."""

    factor: sp.Expr

    def check(self, goal: Goal) -> Argument:
        form = sp.expand_mul(self.factor * sp.expand_mul(cancelled(in_basis(goal.expr))))
        require(nonzero(self.factor) and vanishes(sp.exp(form, evaluate=False) - 1))
        require((balls := enclose([self.factor * goal.expr], {}, 128)) and abs(balls[0]) < 1)
        text = "For the difference d, exp({0}) = 1 by algebra, and |{0}| < 1 by enclosure."
        yield Line("logarithms", text, self.factor * sp.Symbol("d"))


def by_logarithms(goal: Goal) -> Iterator[Certificate]:
    if not (goal.expr.free_symbols or goal.expr.has(*UNEVALUATED)):
        form = sp.expand_mul(cancelled(in_basis(goal.expr)))
        common = math.lcm(*(term.as_coeff_Mul(rational=True)[0].q for term in sp.Add.make_args(form)))
        if form.has(sp.log) and common <= 1000:
            yield from (Logarithms(common * unit) for unit in (sp.I, sp.S.One))


def _divided(h: sp.Expr, scale: sp.Expr) -> sp.Expr:
    return sp.Add(*(term / scale for term in sp.Add.make_args(h)))


def _places(x: sp.Symbol) -> list[sp.Expr]:
    return [*map(sp.S, (0, 1, sp.oo) if x.is_nonnegative else (0, -sp.oo, sp.oo))]


def _start(g: sp.Expr, x: sp.Symbol, place: sp.Expr) -> sp.Expr:
    """Return the value or the limit of a smooth expression at a place."""
    is_limit = place.is_infinite or (place == 0 and x.is_positive)
    value = limit_at(g, x, place) if is_limit else substitute(g, {x: place})
    require(place in _places(x) and value is not None and smooth(value))
    return value


@dataclass(frozen=True)
class Constant(Certificate):
    """The expression over `scale` is constant in x, and zero at x = `place`."""

    x: sp.Symbol
    scale: sp.Expr
    place: sp.Expr

    def check(self, goal: Goal) -> Argument:
        g, x = _divided(goal.expr, self.scale), self.x
        require(is_on_a_line(x) and nonzero(self.scale) and smooth(g, {x}) and smooth(slope_of(g, x), {x}))
        start = _start(g, x, self.place)
        text = "{} is smooth in {}, and its derivative is zero:"
        yield Line("derivative", text, "The difference" if self.scale == 1 else g, x)
        yield Goal(slope_of(g, x))
        yield Line("derivative", "As {} tends to {}, it tends to zero:", x, self.place)
        yield Goal(start)


def _functions(expr: sp.Expr, x: sp.Symbol) -> int:
    return sum(f.has(x) and not isinstance(f, sp.exp) for f in cancelled(in_basis(expr)).atoms(sp.Function))


def _constants(h: sp.Expr, x: sp.Symbol) -> Iterator[Certificate]:
    terms, has_totals = sp.Add.make_args(h), bool(outermost(h))
    plainest = min(terms, key=lambda term: (not term.has(x), sp.count_ops(term), sp.default_sort_key(term)))
    for scale in [sp.S.One, *[plainest] * (not has_totals and plainest.has(x) and nonzero(plainest))]:
        if not (smooth(g := _divided(h, scale), {x}) and smooth(slope := slope_of(g, x), {x})):
            continue
        if has_totals or vanishes(slope) or _functions(slope, x) < _functions(g, x):
            starts = {}
            for place in _places(x):
                with suppress(GAVE_UP):
                    starts[place] = not vanishes(_start(g, x, place))
            yield from (Constant(x, scale, place) for place in sorted(starts, key=starts.__getitem__))


def by_derivative(goal: Goal) -> Iterator[Certificate]:
    for x in filter(is_on_a_line, in_limits_first(goal.expr)):
        with suppress(GAVE_UP):
            yield from _constants(goal.expr, x)
