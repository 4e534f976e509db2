"""Show that a real expression is at least zero, or above it, from its form or by interval arithmetic."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from ...expressions.binders import line_in, outermost
from ...expressions.enclosure import enclose
from ..algebra.basis import in_basis
from ..algebra.field import OutOfReach, factored
from ..conditions.intervals import subdivide
from ..conditions.signs import nonnegative, positive, real, sign
from ..conditions.totals import inside, merged
from ..ledger import Argument, Certificate, Goal, Line, given, require
from ..witness.points import sample
from .plain import differentiated

# In boxes times parts. Subdivision gets a short try at each step of a proof, and a long one at the end.
EFFORTS = 1000, 80_000


class Bound(Certificate):
    """A step towards an inequality."""

    relations = (">", ">=")


@lru_cache(maxsize=1024)
def seen_signs(expr: sp.Expr) -> frozenset[int]:
    """Return the signs at some points. They choose what to try, and prove nothing."""
    balls = (enclose([expr], point, 256) for point in sample(expr, 24))
    return frozenset(1 if ball[0].real > 0 else -1 for ball in balls if ball and not ball[0].real.contains(0))


def in_real_basis(expr: sp.Expr) -> sp.Expr:
    """Rewrite in few functions, unless that brings in complex numbers."""
    expr = expr.replace(
        lambda f: isinstance(f, sp.tan | sp.cot),
        lambda f: (sp.sin(*f.args) / sp.cos(*f.args)) ** (1 if isinstance(f, sp.tan) else -1),
    )
    waves = {
        f: sp.Function(f"wave{i}", real=True)(*f.free_symbols)
        for i, f in enumerate(outermost(expr, (sp.sin, sp.cos, sp.atan, sp.asin, sp.acos)))
    }
    with suppress(OutOfReach):
        if not (form := in_basis(expr.xreplace(waves))).has(sp.I):
            form = form.xreplace({name: f for f, name in waves.items()})
            expr = expr if form.has(sp.core.function.AppliedUndef) else form
    return expr.replace(sp.erf, lambda z: 1 - sp.erfc(z) if sign(z) != -1 else sp.erfc(-z) - 1)


@dataclass(frozen=True)
class Signs(Bound):
    def check(self, goal: Goal) -> Argument:
        h = goal.expr
        require(h is sp.oo or (positive(h) if goal.relation == ">" else nonnegative(h)))
        yield Line("signs", "{} {} 0 by the signs of its parts.", h, goal.relation)


def by_signs(goal: Goal) -> Iterator[Certificate]:
    yield Signs()


def if_hopeless(goal: Goal) -> Iterator[Certificate]:
    """End the search for a goal that is seen to be false, by proposing what has already failed."""
    if goal.expr is -sp.oo or -1 in seen_signs(goal.expr):
        yield Signs()


@dataclass(frozen=True)
class Subdivision(Bound):
    effort: int

    def check(self, goal: Goal) -> Argument:
        require(
            boxes := subdivide(differentiated(goal.expr), goal.relation == ">", goal.where, self.effort).boxes
        )
        text = "Interval arithmetic gives {} {} 0 on each of {} boxes that cover the domain."
        yield Line("subdivision", text, goal.expr, goal.relation, boxes)


def by_subdivision(goal: Goal, effort: int = EFFORTS[0]) -> Iterator[Certificate]:
    yield Subdivision(effort)


@dataclass(frozen=True)
class EitherForm(Bound):
    """a - b |z| is at least zero if a - b z and a + b z are, which needs no sign of z."""

    kink: sp.Expr

    def check(self, goal: Goal) -> Argument:
        kink = self.kink
        require(isinstance(kink, sp.Abs | sp.Max | sp.Min) and all(map(real, kink.args)))
        line = given(line_in(goal.expr, kink))
        forms = [kink.args[0], -kink.args[0]] if isinstance(kink, sp.Abs) else kink.args
        yield Line("cases", "{} is one of {} forms, and each will do:", kink, len(forms))
        yield from (Goal(line[0] + line[1] * form, goal.relation) for form in forms)


def by_either_form(goal: Goal) -> Iterator[Certificate]:
    for kink in outermost(goal.expr, (sp.Abs, sp.Max, sp.Min)):
        if (line := line_in(goal.expr, kink)) and nonnegative(
            line[1] if isinstance(kink, sp.Min) else -line[1]
        ):
            yield EitherForm(kink)
            return


class Terms(Bound):
    """A sum or an integral of what is at least zero is so too."""

    def check(self, goal: Goal) -> Argument:
        rest, total = given(merged(goal.expr, outermost(goal.expr)))
        _, a, b = total.limits[0]
        require(a is -sp.oo or b is sp.oo or nonnegative(b - a + int(isinstance(total, sp.Sum))))
        yield Line("terms", "What is under the sign in {} is at least 0, and so is the rest:", total)
        yield from (Goal(total.function.xreplace(chart), ">=") for chart in inside(total))
        yield Goal(rest, goal.relation)


def _factors(goal: Goal) -> tuple[sp.Expr, list[tuple[sp.Expr, int]]]:
    """Return an expression as a product, and those of its factors whose sign matters."""
    factors = [(f, n) for f, n in factored(in_real_basis(goal.expr)) if f != 1]
    matter = [(f, n) for f, n in factors if n % 2 or (goal.relation == ">" and n > 0) or not real(f)]
    return sp.Mul(*(f**n for f, n in factors)), matter


@dataclass(frozen=True)
class Factored(Bound):
    """The factors that matter have these signs."""

    sides: tuple[int, ...]

    def check(self, goal: Goal) -> Argument:
        product, factors = _factors(goal)
        signed = [(side * f, n) for side, (f, n) in zip(self.sides, factors, strict=True)]
        require(
            {*self.sides} <= {1, -1}
            and sum(n for s, (_, n) in zip(self.sides, factors, strict=True) if s < 0) % 2 == 0
        )
        yield Line("signs", "Each factor of {} has one sign:", product)
        yield from (Goal(f, goal.relation if n > 0 else ">=") for f, n in signed if not positive(f))


def by_terms_or_factors(goal: Goal) -> Iterator[Certificate]:
    if outermost(goal.expr):
        yield Terms()
    found = [seen_signs(f) for f, _ in _factors(goal)[1]]
    if all(len(seen) == 1 for seen in found):
        yield Factored(tuple(map(min, found)))


class InLogarithms(Bound):
    """Compare two positive products by their logarithms."""

    def check(self, goal: Goal) -> Argument:
        terms = sorted(sp.Add.make_args(goal.expr), key=lambda term: sign(term) or 0)
        require([sign(term) for term in terms] == [-1, 1])
        # The gamma functions are kept out of the rewriting, whose duplication formula would hide their steps.
        masks = {f: sp.Dummy(positive=True) for f in goal.expr.atoms(sp.gamma) if positive(*f.args)}
        gap = sp.expand_mul(in_basis((sp.log(terms[1]) - sp.log(-terms[0])).xreplace(masks)))
        gap = gap.xreplace({sp.log(mask): sp.loggamma(*f.args) for f, mask in masks.items()})
        gap = gap.xreplace({mask: f for f, mask in masks.items()})
        yield Line("signs", "In logarithms the difference is {}:", gap)
        yield Goal(gap, goal.relation)


def by_logarithms(goal: Goal) -> Iterator[Certificate]:
    if goal.expr.has(sp.gamma, sp.exp) or any(power.exp.free_symbols for power in goal.expr.atoms(sp.Pow)):
        yield InLogarithms()
