"""Split a goal into cases, each on charts of its own, and cut an integral where its integrand has a kink."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from ...expressions.binders import Substitution, outer_scope, piecewise, replaced, substitute, total
from ..algebra.field import cancelled, factored
from ..algebra.zero import vanishes
from ..conditions.domain import Chart, Condition, charts, cover
from ..conditions.kinks import cuts, switches
from ..conditions.regularity import analytic, continuous_symbols, seldom_zero
from ..conditions.signs import REAL, real, sign, signs
from ..conditions.totals import has_plain_range, inside, is_single, is_smooth_inside, smooth
from ..ledger import Argument, Certificate, Goal, Line, Rewrite, require, shown
from .plain import Equivalence, Rewritten, free_conditions, plain_form

MAX_CUTS = 64
_RANGES = ("integer", "= 0, 1, ..."), ("positive", "> 0"), ("nonnegative", ">= 0"), ("commutative", "free")


def is_undefined(expr: sp.Expr) -> bool:
    """Return whether an expression has a pole or 0/0 at its top, and so has no value."""
    return expr in (sp.nan, sp.zoo) or ((expr.is_Add or expr.is_Mul) and any(map(is_undefined, expr.args)))


def _described(chart: Chart) -> str:
    new = sorted((x for x in sp.Tuple(*chart.values()).free_symbols if x.is_Dummy), key=sp.default_sort_key)
    ranges = [f"{shown(x)} {next(words for fact, words in _RANGES if x.assumptions0.get(fact))}" for x in new]
    return shown(chart) + (f", for {' and '.join(ranges)}" if ranges else "")


def on_charts(goal: Goal, charts: list[Chart]) -> Argument:
    """Yield a goal on each chart where it is defined."""
    for chart in charts:
        if is_undefined(case := substitute(goal.expr, chart)) or is_undefined(plain_form(case)):
            yield Line("cases", "At {} it is not defined." if chart else "It is not defined there.", chart)
            continue
        if chart:
            yield Line("cases", "With {}:", _described(chart))
        yield Goal(case, goal.relation)


@dataclass(frozen=True)
class Assumed(Equivalence):
    """Use the assumption: not at all, through its "charts", or as the condition of a "branch"."""

    how: str

    def check(self, goal: Goal) -> Argument:
        if self.how == "charts":
            yield from on_charts(goal, charts(goal.where))
        else:
            expr = piecewise((goal.expr, goal.where), (0, True)) if self.how == "branch" else goal.expr
            yield Goal(expr, goal.relation)


def by_assumption(goal: Goal) -> Iterator[Certificate]:
    if goal.relation == "=" and vanishes(plain_form(goal.expr)):
        yield Assumed("not at all")
    yield Assumed("charts")
    # A relation that no chart has solved may still settle a branch.
    if goal.relation == "=" and free_conditions(plain_form(goal.expr)):
        yield Assumed("branch")


@dataclass(frozen=True)
class Cases(Equivalence):
    """Take apart where `gap` is positive, negative and zero, or if it may not be real, where it is zero."""

    gap: sp.Expr

    def check(self, goal: Goal) -> Argument:
        expr, gap = goal.expr, self.gap
        ratios = {condition: cancelled(other / gap) for condition, other in free_conditions(expr).items()}
        multiples = {condition: ratio for condition, ratio in ratios.items() if ratio.is_Rational}
        require(real(gap) or (multiples and all(isinstance(c, sp.Eq | sp.Ne) for c in multiples)))
        for side, relation in ((1, ">"), (-1, "<"), (0, "=")) if real(gap) else ((1, "!="), (0, "=")):
            condition = Condition(side * gap) if side else Condition(gap, "==")
            if charts := [{}] if relation == "!=" else cover([condition]):
                case = replaced(expr, {c: c.func(ratio * side, 0) for c, ratio in multiples.items()})
                require(case != expr or {} not in charts)
                yield Line("cases", "Where {} {} 0:", gap, relation)
                yield from on_charts(goal._replace(expr=case), charts)


def by_conditions(goal: Goal) -> Iterator[Certificate]:
    if gaps := free_conditions(goal.expr).values():
        yield Cases(min(gaps, key=lambda gap: (gap.has(sp.Piecewise), sp.default_sort_key(gap))))


def by_sign_of_symbol(goal: Goal) -> Iterator[Certificate]:
    h = goal.expr
    rough = h.has(sp.Integral) or not smooth(h, h.free_symbols)
    for x in sorted(h.free_symbols, key=sp.default_sort_key):
        if x.is_real and not x.is_positive and (rough or (x.is_nonnegative and x in continuous_symbols(h))):
            yield Cases(x)


def where_sides_meet(goal: Goal) -> Iterator[Certificate]:
    """A claim that is tight at a place may be monotone on either side of it."""
    symbols = sorted(goal.expr.free_symbols, key=sp.default_sort_key)
    for x in symbols:
        places = [] if x.is_integer else [sp.S.One, *(y for y in symbols if y != x and not y.is_integer)]
        yield from (Cases(x - place) for place in places if vanishes(substitute(goal.expr, {x: place})))
        yield from [Cases(x)] * (not x.is_positive)


def _decided(integral: sp.Integral) -> dict[sp.Rel, sp.Basic]:
    """Return the conditions in the variable that have one outcome on all of the range."""
    t, (chart,), decided = integral.variables[0], inside(integral), {}
    for condition in integral.function.atoms(sp.Rel):
        gap = (condition.lhs - condition.rhs).xreplace(chart)
        possible = signs(gap) or REAL
        if condition.has(t) and analytic(gap) and seldom_zero(gap):  # single points do not count
            possible -= {0}
        if len(outcomes := {condition.func(side, 0) for side in possible}) == 1:
            decided[condition] = outcomes.pop()
    return decided


def _rooms(integral: sp.Integral, place: sp.Expr) -> list[sp.Expr]:
    _, a, b = integral.limits[0]
    return [sp.sign(room) if room.is_infinite else room for room in (place - a, b - place)]


@dataclass(frozen=True)
class Cut(Rewrite):
    """Cut an integral at a `place` inside its range, or without one drop the branches that it never takes."""

    place: sp.Expr | None = None

    def value(self) -> tuple[sp.Expr, Line]:
        require(isinstance(self.part, sp.Integral) and is_single(self.part) and has_plain_range(self.part))
        f, (t,), (a, b) = outer_scope(self.part)
        if self.place is None:
            value = total(sp.Integral, replaced(f, _decided(self.part)), (t, a, b))
        else:
            require(
                analytic(self.place) and {sign(room) for room in _rooms(self.part, self.place)} in ({1}, {-1})
            )
            value = total(sp.Integral, f, (t, a, self.place)) + total(sp.Integral, f, (t, self.place, b))
        return value, Line("cases", "By its kinks, {} = {}.", self.part, value)


def _cut(integral: sp.Integral) -> tuple[Cut | None, list[sp.Expr]]:
    """Return a step that removes one kink or inner singularity, or else the signs that would allow one."""
    f, (t,), _ = outer_scope(integral)
    gaps = [gap for gap in switches(f) if gap.has(t)]
    if not has_plain_range(integral) or (not gaps and is_smooth_inside(f, integral)):
        return None, []
    if _decided(integral):
        return Cut(integral), []
    unknown = [factor for gap in gaps for factor, _ in factored(gap) if not factor.has(t)]
    for root in (root for root in cuts(f, t) if real(root) and analytic(root)):
        if {sign(room) for room in _rooms(integral, root)} in ({1}, {-1}):
            return Cut(integral, root), []
        unknown += _rooms(integral, root)
    return None, [gap for gap in unknown if gap.free_symbols and real(gap) and sign(gap) is None]


def cuts_at_kinks(expr: sp.Expr) -> tuple[tuple[Rewrite, ...], list[sp.Expr]]:
    """Return a cut for each innermost integral that allows one, and the signs that the others wait for."""
    inner = {total(sp.Integral, whole.function, whole.limits[0]) for whole in expr.atoms(sp.Integral)}
    found = [_cut(integral) for integral in sorted(filter(is_single, inner), key=sp.default_sort_key)]
    # Under a derivative, the sign is that at the point where it is taken.
    points = {x: value for part in expr.atoms(Substitution) for x, value in zip(*part.args[1:], strict=True)}
    unknown = (substitute(gap, points) for _, gaps in found for gap in gaps)
    return tuple(cut for cut, _ in found if cut), [
        z for z in unknown if z.free_symbols and z.free_symbols <= expr.free_symbols
    ]


def by_cutting(goal: Goal) -> Iterator[Certificate]:
    if len(goal.expr.atoms(sp.Integral)) < MAX_CUTS and (steps := cuts_at_kinks(goal.expr)[0]):
        yield Rewritten(steps)


def by_place_of_kinks(goal: Goal) -> Iterator[Certificate]:
    yield from map(Cases, cuts_at_kinks(goal.expr)[1][:1])
