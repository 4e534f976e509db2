"""Prove a stronger claim, or one that implies the claim, in a form that calculus can use."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy.core.function import AppliedUndef

from ..conditions.domain import Chart, fresh
from ..conditions.regularity import continuous_symbols
from ..conditions.signs import positive
from ..conditions.totals import closure, limit_symbols, smooth
from ..ledger import Argument, Certificate, Goal, Line, require
from .cases import on_charts
from .plain import Equivalence


@dataclass(frozen=True)
class Wider(Equivalence):
    """Write a negative symbol as minus a positive one, and let a count range over the numbers in between."""

    symbols: tuple[sp.Symbol, ...]

    def check(self, goal: Goal) -> Argument:
        require(all(x.is_negative or x.is_nonnegative for x in self.symbols))
        chart: Chart = {
            x: fresh(positive=True) * (-1 if x.is_negative else 1)
            if x.is_nonzero
            else fresh(nonnegative=True)
            for x in self.symbols
        }
        yield from on_charts(goal, [chart])


class Continuation(Certificate):
    def check(self, goal: Goal) -> Argument:
        require(not goal.expr.has(AppliedUndef) and smooth(goal.expr))
        yield Line("analytic continuation", "The difference is analytic, so real values decide:")
        yield from on_charts(goal, [{x: fresh(real=True) for x in _planes(goal.expr)}])


def _planes(h: sp.Expr) -> list[sp.Symbol]:
    return [x for x in continuous_symbols(h) if x.is_real is None]


def by_wider_claim(goal: Goal) -> Iterator[Certificate]:
    h, limits = goal.expr, limit_symbols(goal.expr)
    counts = [x for x in h.free_symbols - limits if x.is_integer and x.is_nonnegative]
    if negative := [x for x in continuous_symbols(h) if x.is_negative]:
        yield Wider(tuple(negative))
    elif _planes(h) and not h.has(AppliedUndef) and smooth(h):
        yield Continuation()
    elif counts and limits and h.has(sp.Sum):
        yield Wider(tuple(sorted(counts, key=sp.default_sort_key)))


@dataclass(frozen=True)
class EntireBessel(Certificate):
    """Take the power z^v out of I_v(z) or J_v(z), so that a differential equation can start at z = 0."""

    function: sp.Expr
    divided: bool

    def check(self, goal: Goal) -> Argument:
        f, (order, z) = self.function, self.function.args
        require(isinstance(f, sp.besseli | sp.besselj) and z.is_Symbol and positive(order + 1, z))
        series = sp.hyper([], [order + 1], z**2 / 4 * (1 if isinstance(f, sp.besseli) else -1))
        whole = goal.expr.xreplace({f: z**order * series / (2**order * sp.gamma(order + 1))})
        terms = (
            sp.expand_power_base(term / z ** (order * int(self.divided))) for term in sp.Add.make_args(whole)
        )
        form = sp.Add(*(sp.powsimp(sp.powdenest(term), combine="exp") for term in terms))
        require(
            f.free_symbols <= goal.expr.free_symbols and smooth(form.xreplace({z: closure(z)}), {closure(z)})
        )
        yield Line("algebra", "With the series of {}, it is enough that {} is zero.", f, form)
        yield Goal(form)


def with_entire_bessel(goal: Goal) -> Iterator[Certificate]:
    for f in sorted(goal.expr.atoms(sp.besseli, sp.besselj), key=sp.default_sort_key):
        if goal.expr.has(sp.Integral) and not f.order.is_integer:
            yield from (EntireBessel(f, divided) for divided in (False, True))
