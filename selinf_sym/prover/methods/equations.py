"""Show that h = 0 because it obeys a linear differential equation or recurrence, and starts at zero.

With an integral or a sum in h, the equation comes from creative telescoping.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from ...expressions.binders import line_in, outermost, substitute
from ..algebra.basis import in_basis
from ..algebra.contiguous import align_sums
from ..algebra.field import cancelled, factored
from ..algebra.zero import vanishes
from ..claim import GAVE_UP
from ..conditions.domain import Chart
from ..conditions.regularity import continuous_symbols, is_on_a_line, seldom_zero
from ..conditions.signs import nonnegative, nonzero, positive
from ..conditions.slopes import slope_of
from ..conditions.totals import (
    Total,
    across,
    closure,
    in_limits_first,
    limit_at,
    limit_symbols,
    merged,
    smooth,
)
from ..ledger import Argument, Certificate, Goal, Line, given, require, rewritten
from .cases import is_undefined
from .sums import between_ends, in_gammas
from .telescoping import Relation, telescope
from .variables import Steps, variants

MAX_ORDER = 3
# A recurrence may fail for this many first values, which are then proved one by one.
MAX_EXCEPTIONS = 3
MAX_STARTING_ORDER = 6
_J = sp.Dummy("k", integer=True, nonnegative=True)


class Split(NamedTuple):
    """The part of an expression for which an equation is sought: some terms, or `totals` as one."""

    terms: sp.Expr = sp.S.Zero
    totals: tuple[Total, ...] = ()
    change: Steps = ()

    def made(self, h: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr, list[Line]]:
        """Return the rest, the part, and the lines of any change of variable."""
        if not self.totals:
            require(not outermost(self.terms))
            return h - self.terms, self.terms, []
        found = given(merged(h, self.totals))
        rest, (part, lines) = found[0], rewritten(found[1], self.change)
        k, first, last = part.limits[0]
        if isinstance(part, sp.Sum):
            shifted = sp.Sum(part.function.xreplace({k: first + _J}), (_J, 0, last - first))
            part = in_gammas(shifted if first.has(x) else part)
        require(not part.limits[0][1].has(x) and (isinstance(part, sp.Sum) or not last.has(x)))
        return rest, part, lines


def _splits(h: sp.Expr, x: sp.Symbol) -> Iterator[Split]:
    totals = [total for total in outermost(h) if x in total.free_symbols]
    for key in dict.fromkeys((total.func, total.limits[0][1:]) for total in totals):
        alike = tuple(total for total in totals if (total.func, total.limits[0][1:]) == key)
        if found := merged(h, alike):
            changes = [change for _, change in variants(found[1])] if key[0] is sp.Integral else [()]
            yield from (Split(totals=alike, change=change) for change in changes)
    if not totals:
        special = [
            f
            for f in h.atoms(sp.Function)
            if f.has(x) and not isinstance(f, sp.exp | sp.gamma | sp.factorial)
        ]
        special.sort(key=lambda f: ("elementary" in type(f).__module__, sp.default_sort_key(f)))
        yield from (
            Split(sp.Add(*(term for term in sp.Add.make_args(h) if term.has(f)))) for f in special[:2]
        )


def _images(part: sp.Expr, x: sp.Symbol, count: int) -> tuple[sp.Expr, ...]:
    """Return the first shifts or derivatives in x of a part, or of what is under its sign."""
    f = part.function if isinstance(part, Total) else part
    return tuple(f.xreplace({x: x + i}) if x.is_integer else slope_of(f, x, i) for i in range(count))


def _relations(h: sp.Expr, x: sp.Symbol) -> Iterator[tuple[Split, Relation]]:
    """Yield each split with its relation of lowest order."""
    for split in _splits(h, x):
        with suppress(GAVE_UP):
            rest, part, _ = split.made(h, x)
            late = part.xreplace({x: x + MAX_EXCEPTIONS})
            require(smooth(late) if x.is_integer else smooth(rest, {x}) and smooth(part, {x}))
            t, plain = (part.variables[0], False) if isinstance(part, Total) else (x, True)
            orders = range(2, MAX_ORDER + 2)
            found = (
                telescope(_images(part, x, count), t, isinstance(part, sp.Sum), plain) for count in orders
            )
            yield split, next(filter(None, found))


@dataclass(frozen=True)
class Equation(Certificate):
    """A part of the expression obeys a linear equation in x, which starts at x = `start`."""

    x: sp.Symbol
    split: Split
    relation: Relation
    start: int

    def right_side(self, part: sp.Expr, chart: Chart) -> sp.Expr:
        """Check the relation under the sign, and return what the ends of the range leave of it."""
        (coefficients, terms), g = self.relation, sp.Add(*self.relation.terms)
        left = sp.Add(*map(sp.Mul, coefficients, _images(part, self.x, len(coefficients))))
        if not isinstance(part, Total):
            require(vanishes(left))
            return sp.S.Zero
        (t,), summed = part.variables, isinstance(part, sp.Sum)
        require(not sp.Tuple(*coefficients).has(t))
        require(vanishes(left - (g.xreplace({t: t + 1}) - g if summed else slope_of(g, t))))
        value = (
            between_ends(terms, part, chart) if summed else across(g.xreplace(chart), part.xreplace(chart))
        )
        require(value is not None)
        return value

    def stated(self, method: str, part: sp.Expr, names: Sequence[sp.Expr], right: sp.Expr) -> Iterator[Line]:
        left = sp.Add(*map(sp.Mul, map(sp.factor_terms, self.relation.coefficients), names))
        yield Line(method, "y = {} obeys {} = {}.", part, left, sp.S.Zero if vanishes(right) else right)
        if isinstance(part, Total):
            change = "G({0} + 1) - G({0})" if isinstance(part, sp.Sum) else "dG/d{0}"
            text = f"With what is under the sign for y, the left side is {change}, for G = {{1}}."
            yield Line(method, text, *part.variables, sp.Add(*self.relation.terms))


def _free_orders(
    coefficients: Sequence[sp.Expr], x: sp.Symbol, start: int, is_analytic: bool
) -> tuple[list[int], int] | None:
    """Return the derivatives at a point that an equation leaves free, and how many must exist there.

    They are the whole roots of the indicial polynomial. Without analyticity, the point must be ordinary or
    regular singular, and no solution may fall faster than the derivatives can tell.
    """
    y, rho = sp.Dummy(), sp.Dummy()
    if not all(c.is_polynomial(x) for c in coefficients):
        return None
    lowest = {
        i: sp.Poly(c.xreplace({x: start + y}), y).terms()[-1] for i, c in enumerate(coefficients) if c != 0
    }
    excess = min(power - i for i, ((power,), _) in lowest.items())
    leading = {i: c for i, ((power,), c) in lowest.items() if power - i == excess}
    needed = len(coefficients) - 1
    if not seldom_zero(leading[max(leading)]) or not (is_analytic or needed in leading):
        return None
    free = []
    for factor, _ in factored(sp.Add(*(c * sp.ff(rho, i) for i, c in leading.items()))):
        line = line_in(factor, rho)
        if not factor.has(rho) or (line and positive(line[0] / line[1])):
            continue
        if line and (root := -line[0] / line[1]).is_Rational:
            free += [int(root)] * root.is_Integer
            needed = max(needed, int(sp.ceiling(root)))
        elif not (is_analytic and set(continuous_symbols(factor)) == factor.free_symbols):
            return None
    return (sorted(free), needed) if needed <= MAX_STARTING_ORDER else None


class DifferentialEquation(Equation):
    def _initial_values(self, h: sp.Expr) -> dict[int, sp.Expr]:
        """Return the derivatives at the start whose vanishing makes zero the only solution."""
        x, start, coefficients = self.x, self.start, self.relation.coefficients
        is_analytic = not h.has(sp.Integral, sp.Sum, AppliedUndef)
        singular = [factor for factor, _ in factored(coefficients[-1]) if not nonzero(factor)]
        require(is_analytic or all(f == x - start or (not f.has(x) and seldom_zero(f)) for f in singular))
        require(start >= 0)
        free, needed = given(_free_orders(coefficients, x, start, is_analytic))
        closed = closure(x) if start == 0 else x
        extended = h.xreplace({x: closed})
        inner = (slope_of(total, closed, i + 1) for total in outermost(extended) for i in range(needed))
        require(smooth(extended, {closed}) and all(smooth(slope, {closed}) for slope in inner))
        values = {i: substitute(slope_of(h, x, i), {x: start}) for i in free}
        values |= {
            i: limit_at(slope_of(h, x, i), x, sp.S.Zero)
            for i in free
            if not start and is_undefined(values[i])
        }
        require(all(value is not None and smooth(value) for value in values.values()))
        return values

    def check(self, goal: Goal) -> Argument:
        x, method, orders = self.x, "differential equation", range(len(self.relation.coefficients))
        rest, part, lines = self.split.made(goal.expr, x)
        require(is_on_a_line(x) and all(smooth(slope_of(f, x, i), {x}) for i in orders for f in (rest, part)))
        values, right = self._initial_values(rest + part), self.right_side(part, {})
        same = right + sp.Add(*(c * slope_of(rest, x, i) for i, c in enumerate(self.relation.coefficients)))
        require(smooth(same))
        yield from lines
        yield from self.stated(method, part, [sp.Symbol("y" + "'" * i) for i in orders], right)
        yield Line(method, "So does {}, as a function of {}:", -rest, x)
        yield Goal(same)
        for order, value in values.items():
            yield Line(method, "At {} = {}, derivative {} of the difference is zero:", x, self.start, order)
            yield Goal(value)


def by_differential_equation(goal: Goal) -> Iterator[Certificate]:
    for x in filter(is_on_a_line, in_limits_first(goal.expr)):
        for split, relation in _relations(goal.expr, x):
            yield from (DifferentialEquation(x, split, relation, start) for start in (0, 1))


def _later_terms(part: sp.Expr, n: sp.Symbol, i: int) -> sp.Expr:
    """Return the terms that a sum gains when n rises by i."""
    if not isinstance(part, sp.Sum) or (last := part.limits[0][2]) is sp.oo:
        return sp.S.Zero
    require((gain := slope_of(last, n)).is_Integer and 0 <= gain <= MAX_ORDER)
    term = part.function.xreplace({n: n + i})
    return sp.Add(*(term.xreplace({part.variables[0]: last + j + 1}) for j in range(gain * i)))


class Recurrence(Equation):
    def check(self, goal: Goal) -> Argument:
        n, first, coefficients = self.x, self.start, self.relation.coefficients
        require(n.is_integer and n.is_nonnegative and first >= (least := int(bool(n.is_positive))))
        m = sp.Dummy("m", dummy_index=997, integer=True, nonnegative=True)
        m = sp.Dummy("m", integer=True, nonnegative=True) if goal.expr.has(m) else m
        (rest, part, lines), chart = self.split.made(goal.expr, n), {n: m + first}
        require(seldom_zero(coefficients[-1].xreplace(chart)))
        require(smooth(rest.xreplace(chart)) and smooth(part.xreplace(chart)))
        right = self.right_side(part, chart).xreplace({m: n - first})
        right += sp.Add(*(c * _later_terms(part, n, i) for i, c in enumerate(coefficients)))
        same = right + sp.Add(*(c * rest.xreplace({n: n + i}) for i, c in enumerate(coefficients)))
        require(smooth(same.xreplace(chart)))
        yield from lines
        yield from self.stated(
            "recurrence", part, [sp.Function("y")(n + i) for i in range(len(coefficients))], right
        )
        yield Line("recurrence", "So does {}, from {} = {} on:", -rest, n, first)
        yield Goal(same.xreplace(chart))
        for i in range(least, first + len(coefficients) - 1):
            if not is_undefined(value := substitute(goal.expr, {n: i})) or i >= first:
                yield Line("recurrence", "At {} = {}, the difference is zero:", n, i)
                yield Goal(value)


def _passes(certificate: Certificate, goal: Goal) -> bool:
    """Tell whether a certificate gets as far as its first line."""
    with suppress(GAVE_UP):
        return bool(next(certificate.check(goal)))
    return False


def by_recurrence(goal: Goal, in_limits: bool) -> Iterator[Certificate]:
    limits = limit_symbols(goal.expr)
    for n in in_limits_first(goal.expr):
        if n.is_integer and n.is_nonnegative and (n in limits) == in_limits:
            for split, relation in _relations(goal.expr, n):
                starts = (
                    Recurrence(n, split, relation, i + bool(n.is_positive)) for i in range(MAX_EXCEPTIONS + 1)
                )
                yield from islice((start for start in starts if _passes(start, goal)), 1)


@dataclass(frozen=True)
class Induction(Certificate):
    """Show that rest + c Sum(f(j), (j, first, last)) = 0 by its last term, where f is free of n."""

    n: sp.Symbol

    def check(self, goal: Goal) -> Argument:
        h, n = align_sums(goal.expr), self.n
        rest, total = given(merged(h, outermost(h)))
        require(isinstance(total, sp.Sum))
        m = sp.Dummy("m", integer=True, nonnegative=True)
        j, first, last = total.limits[0]
        slope = slope_of(count := last - first + 1, n)
        require(not first.has(n) and slope.is_Rational and slope != 0 and nonnegative(count))
        least = substitute(count, {n: 1 if n.is_integer and n.is_positive else 0})
        if not (n.is_nonnegative and slope > 0 and least.is_Integer and 0 <= least <= 400):
            least = 0
        counted = {n: sp.expand(n + (least + m - count) / slope)}
        summand = substitute(total.function, counted)
        scale = sp.Mul(*(f**power for f, power in factored(in_basis(summand)))).as_independent(
            j, as_Add=False
        )[0]
        term, closed = summand / scale, -substitute(rest, counted) / scale
        require(nonzero(scale) and not cancelled(in_basis(term)).has(m) and smooth(closed))
        yield Line("induction", "By induction on the number of terms of {}.", total)
        yield Line("induction", "With {} terms, the difference is zero:", least)
        yield Goal(
            substitute(closed, {m: 0}) - sum(substitute(term, {m: 0, j: first + i}) for i in range(least))
        )
        yield Line("induction", "Its change from one more term is zero:")
        yield Goal(substitute(closed, {m: m + 1}) - closed - substitute(term, {j: first + least + m}))


def by_induction(goal: Goal) -> Iterator[Certificate]:
    if goal.expr.has(sp.Sum):
        yield from map(Induction, sorted(limit_symbols(goal.expr), key=sp.default_sort_key))
