"""Expectations, probabilities and variances as the integrals and sums that define them.

Variables are independent, but for one in the parameters of another, whose law is then that given the first.
Nothing is integrated here, and SymPy's own answers are never used.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import stats
from sympy.logic.boolalg import Boolean
from sympy.stats.rv import RandomSymbol

from .binders import TOTALS, line_in, piecewise, replaced, substitute, total
from .definitions import at_most, below, same
from .laws import Atom, Spread, family, law_of

# The combinations of the values of finite variables.
MAX_OUTCOMES = 1000


class Outcome(NamedTuple):
    """One value of each finite variable, with its `mass`. Each other one is the t of one of `spreads`."""

    values: dict[sp.Basic, sp.Expr]
    mass: sp.Expr
    spreads: tuple[Spread, ...]
    conditions: tuple[sp.Basic, ...]


def variables_of(expr: sp.Basic) -> list[RandomSymbol]:
    """Return the random variables that an expression depends on, each after those in its parameters."""
    found = expr.atoms(RandomSymbol)
    return sorted(found, key=lambda x: (len(x.atoms(RandomSymbol)), sp.default_sort_key(x)))


def outcomes(expr: sp.Basic) -> list[Outcome]:
    """Return the parts of the joint law of an expression's variables."""
    found = [Outcome({}, sp.S.One, (), ())]
    for variable in variables_of(expr):
        parts, conditions = law_of(variable)
        if len(found) * len(parts) > MAX_OUTCOMES:
            raise ValueError(f"the finite variables are past the limit of {MAX_OUTCOMES} joint values.")
        earlier, found = found, []
        for values, mass, spreads, known in earlier:
            given = (_on_parameters(variable, replaced(test, values), spreads) for test in conditions)
            known += tuple(given)
            for part in parts:
                first, *rest = (replaced(z, values) for z in part)
                weight, more = (rest[0], ()) if isinstance(part, Atom) else (1, (Spread(first, *rest),))
                found.append(Outcome({**values, variable: first}, mass * weight, spreads + more, known))
    return [outcome for outcome in found if outcome.mass != 0]


def _decided(test: sp.Basic) -> sp.Basic:
    """Return true or false if the assumptions of the symbols tell, and otherwise the condition."""
    if not isinstance(test, sp.Rel) or test.has(*TOTALS):
        return test
    gap = test.lhs - test.rhs
    sides = {1: gap.is_extended_positive, 0: gap.is_zero, -1: gap.is_extended_negative}
    results = {test.func(side, 0) for side, possible in sides.items() if possible is not False}
    return results.pop() if len(results) == 1 and gap.is_extended_real else test


def _on_parameters(variable: RandomSymbol, test: sp.Basic, spreads: Sequence[Spread]) -> sp.Basic:
    """Return what a condition of a law asks of the symbols. It must hold at all values of other variables."""
    is_random = test.has(*(spread.t for spread in spreads))
    if is_random and isinstance(test, sp.Rel):
        gap = test.lhs - test.rhs
        for t, _, low, high in spreads[::-1]:
            if low.is_finite and high.is_finite and not t.is_integer:
                gap = substitute(gap, {t: low + (high - low) / (1 + sp.Dummy(positive=True))})
        decided = _decided(test.func(sp.factor(gap), 0, evaluate=False))
    else:
        decided = _decided(test)
    if decided is sp.false or (is_random and decided is not sp.true):
        raise ValueError(
            f"the parameters of {variable} are not shown to be those of a {family(variable)[0]} law: declare "
            "their signs, and write a point mass as a Bernoulli variable times another."
        )
    return decided


def _clipped(kind: type, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    order = (
        _decided(at_most(a, b)) if not (a.is_infinite or b.is_infinite) else sp.S(a == -sp.oo or b == sp.oo)
    )
    if order in (sp.true, sp.false):
        return b if (order is sp.true) == (kind is sp.Max) else a
    return kind(a, b, evaluate=False)


def _root(test: sp.Basic, t: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """Return where the sides of a condition that is linear in t meet, and the sign of its slope."""
    line = line_in(test.lhs - test.rhs, t) if isinstance(test, sp.Rel) and test.rel_op != "!=" else None
    return (
        (-line[0] / line[1], sp.sign(line[1]))
        if line and (line[1].is_positive or line[1].is_negative)
        else None
    )


def _ordered(*points: sp.Expr, relation: Callable[..., sp.Rel] = at_most) -> list[sp.Basic]:
    return [relation(a, b) for a, b in pairwise(points) if not (a.is_infinite or b.is_infinite)]


def _where(value: sp.Expr, tests: Sequence[sp.Basic]) -> sp.Expr:
    return piecewise((value, sp.And(*map(_decided, tests))), (0, True)) if value != 0 else value


def _over(spread: Spread, body: sp.Expr, tests: Sequence[sp.Basic]) -> tuple[sp.Expr, list[sp.Basic]]:
    """Return the total over one variable, and the tests that are left. A linear test moves an end."""
    t, density, low, high = spread
    roots = {test: root for test in tests if (root := _root(test, t))}
    for point in (root for test, (root, _) in roots.items() if isinstance(test, sp.Eq)):
        if not t.is_integer:
            return sp.S.Zero, []
        tests = [*(substitute(test, {t: point}) for test in tests), same(point, sp.floor(point))]
        return substitute(body * density, {t: point}), tests + _ordered(low, point, high)
    for test, (root, slope) in roots.items():
        side = -1 if test.func(slope, 0) else 1
        if t.is_integer:
            root = side * (sp.floor(side * root) if test.func(0, 0) else sp.ceiling(side * root) - 1)
        low, high = (low, _clipped(sp.Min, high, root)) if side > 0 else (_clipped(sp.Max, low, root), high)
    factors = sp.Mul.make_args(body)
    constant, varying = (
        sp.Mul(*(f for f in factors if (t in f.free_symbols) is kept)) for kept in (False, True)
    )
    varying = density * varying if t.is_integer else sp.powsimp(density * varying, combine="exp")
    varying = _where(varying, [test for test in tests if test.has(t) and test not in roots])
    left = [test for test in tests if not test.has(t)] + (_ordered(low, high) if roots else [])
    return constant * total(sp.Sum if t.is_integer else sp.Integral, varying, (t, low, high)), left


def _sifted(
    body: sp.Expr, tests: list[sp.Basic], spreads: Sequence[Spread], gaps: Sequence[sp.Expr]
) -> sp.Expr:
    """Return the total of a function, times DiracDelta of each gap, where the tests hold."""
    if not gaps:
        for spread in spreads[::-1]:
            if spread.t in sp.Tuple(body, *tests).free_symbols:
                body, tests = _over(spread, body, tests)
        return _where(body, tests)
    gap, *others = gaps
    found = next((spread for spread in spreads[::-1] if gap.has(spread.t) and not spread.t.is_integer), None)
    if not (found and (line := line_in(gap, found.t)) and line[1].is_nonzero):
        raise ValueError(
            "a density, or a condition that fixes a continuous variable, needs a quantity that is linear in "
            "one such variable and has no point mass: condition on the variable itself."
        )
    t, density, low, high = found
    point = {t: -line[0] / line[1]}
    inside = _ordered(low, t, high, relation=below)
    rest = [Spread(s.t, *(substitute(z, point) for z in s[1:])) for s in spreads if s is not found]
    tests, others = ([substitute(z, point) for z in group] for group in (tests + inside, others))
    return _sifted(substitute(body * density, point) / abs(line[1]), tests, rest, others)


def _terms(body: sp.Expr, spreads: Sequence[Spread]) -> Iterator[sp.Expr]:
    """Yield the terms of a function of several variables, gathered by those that they hold."""
    variables = {spread.t for spread in spreads} & body.free_symbols
    if len(variables) < 2 or not body.is_polynomial(*variables):
        yield body
        return
    groups: dict[frozenset[sp.Symbol], sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for powers, coefficient in sp.Poly(
        body, *(ordered := sorted(variables, key=sp.default_sort_key))
    ).terms():
        term = coefficient * sp.Mul(*(t**power for t, power in zip(ordered, powers, strict=True)))
        if len(used := frozenset(term.free_symbols & variables)) > 1:
            yield term
        else:
            groups[used] += term
    yield from groups.values()


def mean_over(outcome: Outcome, expr: sp.Expr, event: sp.Basic = sp.true) -> sp.Expr:
    """Return one outcome's share in the mean of a function times the indicator of an event."""
    factors = sp.Mul.make_args(replaced(expr, outcome.values))
    masses = [f for f in factors if isinstance(f, sp.DiracDelta) and len(f.args) == 1]
    body = sp.Mul(*(f for f in factors if f not in masses))
    tests, gaps = [*sp.And.make_args(replaced(event, outcome.values))], [mass.args[0] for mass in masses]
    if body == 0 or sp.false in tests:
        return sp.S.Zero
    parts = (
        _sifted(term * outcome.mass, tests, outcome.spreads, gaps) for term in _terms(body, outcome.spreads)
    )
    value = sp.Add(*parts)
    if not value.free_symbols.isdisjoint(spread.t for spread in outcome.spreads):
        raise ValueError(
            "the range of a variable depends on one that the condition fixes: condition on that one."
        )
    return value


class _Given:
    """Means under one condition. An equation in a continuous variable fixes the difference of its sides."""

    def __init__(self, node: sp.Expr, condition: sp.Basic) -> None:
        if not isinstance(condition, Boolean) or condition.is_Symbol or isinstance(condition, RandomSymbol):
            raise ValueError(f"the condition must be an event such as Eq(X, x) or X > 0, got {condition}.")
        self._outcomes = outcomes(node)
        tests = sp.And.make_args(condition)
        fixed = [test for test in tests if isinstance(test, sp.Eq) and self._is_continuous(test)]
        self._weight = sp.Mul(*(sp.DiracDelta(test.lhs - test.rhs, evaluate=False) for test in fixed))
        self._event = sp.And(*(test for test in tests if test not in fixed))
        self._mass = sp.S.One if condition is sp.true else self._total(sp.S.One, sp.true)
        if self._mass == 0:
            raise ValueError(f"the condition {condition} has probability 0.")
        self.domain = sp.And(*(test for outcome in self._outcomes for test in outcome.conditions))

    def _is_continuous(self, test: sp.Eq) -> bool:
        gaps = ((replaced(test.lhs - test.rhs, o.values), o.spreads) for o in self._outcomes)
        return any(gap.has(s.t) and not s.t.is_integer for gap, spreads in gaps for s in spreads)

    def _total(self, expr: sp.Expr, event: sp.Basic) -> sp.Expr:
        return sp.Add(*(mean_over(o, expr * self._weight, event & self._event) for o in self._outcomes))

    def mean(self, expr: sp.Expr, event: sp.Basic = sp.true) -> sp.Expr:
        return self._total(expr, event) / self._mass


def defining_form(node: sp.Basic) -> sp.Basic:
    """Return what a piece of notation stands for, and any other node itself.

    It has no value where a parameter is outside the range of its law.
    """
    counts = {stats.Expectation: 1, stats.Probability: 1, stats.Variance: 1}
    counts |= {stats.Covariance: 2, stats.CentralMoment: 2, stats.Moment: 3}
    if (count := counts.get(type(node))) is None:
        return node
    (x, *more), given = node.args[:count], _Given(node, node.args[count] if node.args[count:] else sp.true)
    if isinstance(node, stats.Probability):
        if not isinstance(x, Boolean) or isinstance(x, RandomSymbol):
            raise ValueError(f"Probability takes an event such as X > 0, got {x}.")
        value = given.mean(sp.S.One, x)
    elif isinstance(node, stats.Variance | stats.Covariance):
        y = more[0] if more else x
        value = given.mean(x * y) - given.mean(x) * given.mean(y)
    elif isinstance(node, stats.CentralMoment):
        if not (more[0].is_Integer and more[0] >= 0):
            raise ValueError(f"the order of a CentralMoment must be a whole number, got {more[0]}.")
        n, centre = int(more[0]), given.mean(x)
        value = (-centre) ** n
        value += sp.Add(
            *(sp.binomial(n, j) * given.mean(x**j) * (-centre) ** (n - j) for j in range(1, n + 1))
        )
    else:
        value = given.mean((x - more[1]) ** more[0] if more else x)
    return piecewise((value, given.domain))
