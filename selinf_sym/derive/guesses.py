"""Guess a closed form or a series. Nothing here is trusted: each guess goes to the gate.

A source is a generator that runs in the prover's child process, since SymPy's search may never end.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import mpmath
import sympy as sp

from ..expressions.binders import (
    OPERATIONS,
    line_in,
    mapped,
    piecewise,
    replaced,
    substitute,
    with_own_variables,
)
from ..expressions.reading import without_meaning
from ..prover.algebra.basis import in_basis, range_facts
from ..prover.algebra.field import cancelled
from ..prover.claim import GAVE_UP, simplified
from ..prover.conditions.domain import Chart, charts
from ..prover.methods.cases import cuts_at_kinks, is_undefined
from ..prover.methods.plain import free_conditions, plain_form
from ..prover.search import closed_form as worked_out
from ..prover.witness.estimate import estimate

Solver = Callable[[sp.Expr], sp.Expr]
# Some terms, and the size of the rest.
Series = tuple[sp.Expr, sp.Expr]

# The distance from the point of a series, or its inverse at infinity. It is the same in every process.
STEP = sp.Dummy("h", dummy_index=996, positive=True)
MAX_POLE = 2
# The signs that a guess may depend on, each of which doubles its branches.
MAX_SPLITS = 3
# A longer formula is not given to SymPy's `simplify`.
MAX_SIMPLIFIED = 150
CONSTANT_BITS = 200
_CONSTANTS = [sp.pi, sp.pi**2, sp.log(2), sp.EulerGamma, sp.sqrt(2), sp.sqrt(3), sp.E, sp.zeta(3), sp.Catalan]
_CONSTANTS += [
    sp.pi * sp.log(2),
    sp.log(2) ** 2,
    sp.pi**3,
    sp.pi**4,
    sp.sqrt(sp.pi),
    1 / sp.sqrt(sp.pi),
    1 / sp.pi,
]


def is_closed(expr: sp.Expr) -> bool:
    return (
        not expr.has(*OPERATIONS, sp.zoo, sp.oo, -sp.oo) and expr is not sp.nan and not without_meaning(expr)
    )


def _cost(expr: sp.Expr) -> int:
    """Return the length of a formula, in which a series that may have a plainer name counts for more."""
    return int(sp.count_ops(expr)) + 20 * len(expr.atoms(sp.hyper)) + 10 * expr.has(sp.I)


def _forms(expr: sp.Expr) -> Iterator[sp.Expr]:
    """Yield other ways to write a formula."""
    named = sp.hyperexpand(expr)
    tails = {z: 1 - sp.erfc(*z.args) for z in named.atoms(sp.erf)}
    tails |= {z: sp.gamma(z.args[0]) - sp.uppergamma(*z.args) for z in named.atoms(sp.lowergamma)}
    for z in named.atoms(sp.betainc):
        a, b, _, x = z.args
        tails[z] = sp.beta(a, b) * (1 - sp.betainc_regularized(a, b, x, 1))
    for form in dict.fromkeys([named, named.xreplace(tails)]):
        with suppress(GAVE_UP):
            yield sp.factor_terms(sp.powsimp(sp.expand_mul(form)))
            yield sp.powsimp(sp.factor(form))
            if sp.count_ops(form) <= MAX_SIMPLIFIED:
                yield sp.simplify(form)
    with suppress(GAVE_UP):
        yield (plain := sp.powsimp(sp.factor(cancelled(in_basis(named)))))
        if sp.count_ops(plain) <= MAX_SIMPLIFIED:
            yield sp.simplify(plain)


def _with_squares(expr: sp.Expr) -> sp.Expr:
    """Factor each exponent where that is no longer, so that a normal density looks like one."""
    powers = {z: sp.exp(min(sp.factor(z.args[0]), z.args[0], key=sp.count_ops)) for z in expr.atoms(sp.exp)}
    return expr.xreplace(powers)


def tidied(expr: sp.Expr) -> sp.Expr:
    """Return the shortest form that is found."""
    if not is_closed(expr):
        return expr
    forms = (form for form in _forms(expr) if is_closed(form) and not form.has(sp.Piecewise))
    return min(map(_with_squares, [*forms, expr]), key=_cost)


def _undone(form: sp.Expr, chart: Chart) -> sp.Expr:
    """Return a formula on a chart in the symbols that the chart replaced."""
    new = sp.Tuple(*chart.values()).free_symbols - chart.keys()
    if not (new := {u for u in new if u.is_Dummy}) & form.free_symbols:
        return form
    plain = {u: sp.Dummy() for u in new | chart.keys()}
    equations = [(x - value).xreplace(plain) for x, value in chart.items()]
    (solution,) = sp.solve(equations, [plain[u] for u in new], dict=True)
    back = {u: sp.factor(solution[plain[u]].xreplace({plain[x]: x for x in chart})) for u in new}
    # Powers of u and of 1 + u are kept apart, since the signs that joined them are known only on the chart.
    return mapped(
        substitute(form, back), lambda z: sp.factor(z) if z.is_Add and z.is_rational_function() else z
    )


def _side(gap: sp.Expr) -> sp.Rel:
    """Return the condition that a gap is positive, with each term on the side where it is added."""
    gap = sp.expand_mul(sp.Mul(*(f for f in sp.Mul.make_args(sp.factor(gap)) if not f.is_positive)))
    terms = (sp.Add.make_args(side * gap) for side in (1, -1))
    return sp.Gt(
        *(sp.Add(*(z for z in side if not z.could_extract_minus_sign())) for side in terms), evaluate=False
    )


class _Search(NamedTuple):
    solver: Solver
    tidy: Solver

    def within(self, expr: sp.Expr, where: sp.Basic, splits: int = MAX_SPLITS) -> sp.Expr:
        """Solve on the widest chart of a region, or in two parts of it if the answer depends on a sign."""
        chart = charts(where)[0]
        for test in sorted(
            free_conditions(expr := plain_form(expr)), key=lambda z: (z.has(sp.Piecewise), str(z))
        ):
            if splits:
                halves = [
                    (replaced(expr, {test: truth}), side)
                    for truth, side in ((sp.true, test), (sp.false, ~test))
                ]
                return self._joined(halves, where, splits)
        if is_closed(form := worked_out(expr)) and not form.has(sp.Piecewise):
            return self.tidy(form)
        form = worked_out(substitute(expr, chart))
        gaps = sorted(free_conditions(form).values(), key=sp.default_sort_key) or cuts_at_kinks(form)[1]
        if gaps and splits:
            test = _side(_undone(gaps[0], chart))
            return self._joined([(expr, test), (expr, ~test)], where, splits)
        return self.tidy(_undone(self.tidy(self.solver(form)), chart))

    def _joined(self, halves: list[tuple[sp.Expr, sp.Basic]], where: sp.Basic, splits: int) -> sp.Expr:
        cases = [
            (self.within(half, where & side, splits - 1), side)
            for half, side in halves
            if not is_undefined(half) and charts(where & side)
        ]
        if len({form for form, _ in cases}) == 1:
            return cases[0][0]
        return piecewise(*cases[:-1], *[(form, True) for form, _ in cases[-1:]])


def _from(solver: Solver, expr: sp.Expr, where: sp.Basic) -> Iterator[sp.Expr]:
    expr = with_own_variables(simplified(expr), range_facts)
    # The plain answer comes first, since the time may run out while it is tidied.
    for tidy in sp.S, tidied:
        with suppress(GAVE_UP):
            if not is_closed(guess := _Search(solver, tidy).within(expr, where)):
                return
            yield guess


def _first_branch(node: sp.Basic) -> sp.Basic:
    """SymPy gives its answer where it knows it, and the question again elsewhere."""
    if not isinstance(node, sp.Piecewise):
        return node
    return next((form for form, _ in node.args if is_closed(form)), node)


def _by_sympy(expr: sp.Expr) -> sp.Expr:
    def done(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, OPERATIONS):
            return node
        return mapped(sp.unpolarify(node.doit(deep=False)), _first_branch)

    return mapped(expr, done)


def _recognised(node: sp.Basic) -> sp.Basic:
    """Seek small whole numbers that relate a value, or its logarithm, to a few constants."""
    if (
        not isinstance(node, OPERATIONS)
        or node.free_symbols
        or not (found := estimate([node], {}, CONSTANT_BITS))
    ):
        return node
    with mpmath.workprec(CONSTANT_BITS - 20):
        value = mpmath.mpf(tuple(map(int, found[0].real.mid().man_exp())))
        if abs(value) < mpmath.eps:
            return sp.S.Zero
        logarithms = [sp.log(z) for z in (2, 3, 5, sp.pi)] + [sp.S.One]
        for number, basis, back in (
            (value, [sp.S.One, *_CONSTANTS], sp.S),
            (mpmath.log(abs(value)), logarithms, sp.exp),
        ):
            digits = [mpmath.mpf(z.evalf(mpmath.mp.dps + 10)) for z in basis]
            if (
                number
                and (relation := mpmath.pslq([number, *digits], maxcoeff=500, maxsteps=10**4))
                and relation[0]
            ):
                form = back(-sp.Add(*map(sp.Mul, relation[1:], basis)) / relation[0])
                return form if back is sp.S or value > 0 else -form
    return node


def by_the_prover(expr: sp.Expr, where: sp.Basic) -> Iterator[sp.Expr]:
    return _from(sp.S, expr, where)


def by_sympy(expr: sp.Expr, where: sp.Basic) -> Iterator[sp.Expr]:
    return _from(_by_sympy, expr, where)


def by_digits(expr: sp.Expr, where: sp.Basic) -> Iterator[sp.Expr]:
    return _from(lambda form: mapped(form, _recognised), expr, where)


SOURCES = by_the_prover, by_sympy, by_digits


def _in_x(form: sp.Expr, x: sp.Symbol, place: sp.Expr) -> sp.Expr:
    """Return a formula in STEP as one in x, which is `place`."""
    linear = line_in(place, STEP)
    if linear:
        return substitute(form, {STEP: (x - linear[0]) / linear[1]})
    return substitute(form.xreplace({sp.log(STEP): -sp.log(place * STEP * x)}), {STEP: place * STEP / x})


def series_by_sympy(expr: sp.Expr, x: sp.Symbol, place: sp.Expr, order: int) -> Iterator[Series]:
    with suppress(GAVE_UP):
        found = sp.series(substitute(simplified(expr), {x: place}), STEP, 0, order)
        scale = STEP**order if found.getO() is None else found.getO().expr
        if is_closed(series := found.removeO()):
            yield _in_x(series, x, place), _in_x(scale, x, place)


def series_by_limits(expr: sp.Expr, x: sp.Symbol, place: sp.Expr, order: int) -> Iterator[Series]:
    """Take one power at a time, from the highest pole that is looked for."""
    local, series = substitute(expr, {x: place}), sp.S.Zero
    for power in range(-MAX_POLE, order):
        coefficient = worked_out(sp.Limit((local - series) / STEP**power, STEP, 0))
        if not is_closed(coefficient):
            return
        series += sp.factor(coefficient) * STEP**power
    yield _in_x(series, x, place), _in_x(STEP**order, x, place)


SERIES = series_by_sympy, series_by_limits
