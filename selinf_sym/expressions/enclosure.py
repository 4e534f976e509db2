"""The value of an expression at a point, in a ball that accounts for every error."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, reduce

import sympy as sp
from flint import arb, ctx, fmpq, fmpz_poly

from .._contexts import flint_precision
from ..precision import Arithmetic, Number
from ..precision.balls.arrays import Balls
from ..precision.balls.functions import FUNCTIONS, NAN, whole
from ..precision.balls.integrals import enclose_series
from ..precision.balls.panels import Ball
from ..precision.branches import Truth, count_terms
from .binders import TOTALS, Substitution, opened, outer_scope, substitute, upwards
from .table import ROWS, NoDerivative, lowered

Point = Mapping[sp.Symbol, sp.Expr]
# A function of an arithmetic, and of the values of the inputs and the earlier steps.
Step = Callable[..., Number]

Kind = Callable[[sp.Basic, Sequence[sp.Basic]], "Formula"]

MAX_TERMS = 2000
_CONSTANTS: dict[sp.Basic, Callable[[Arithmetic, object], Number]] = {
    sp.pi: lambda ar, _: ar.pi,
    sp.E: lambda ar, _: ar.exp(1),
    sp.I: lambda ar, _: ar.i,
    sp.EulerGamma: lambda ar, _: ar.euler,
    sp.true: lambda *_: Truth.certain(True),
    sp.false: lambda *_: Truth.certain(False),
}
_JOINS = {sp.Add: operator.add, sp.Mul: operator.mul, sp.And: operator.and_, sp.Or: operator.or_}


class NotEnclosed(ArithmeticError):
    """An expression has a part that cannot be enclosed."""


class _Undecided(NotEnclosed):
    """A ball cannot tell a tie or an integer that exact numbers might."""


class Points(Balls):
    """The arithmetic of balls at one point, which says when only rounding keeps it from a decision."""

    def less(self, a: Number, b: Number) -> Truth:
        return self._decided(super().less(a, b), a - b)

    def equal(self, a: Number, b: Number) -> Truth:
        return self._decided(super().equal(a, b), a - b)

    def floor(self, x: Number) -> Number:
        if (value := FUNCTIONS["floor"](x)).is_finite() and not value.is_exact():
            raise _Undecided
        return value

    def _decided(self, truth: Truth, gap: Ball) -> Truth:
        if truth.doubt and gap.is_finite() and gap.contains(0):
            raise _Undecided
        return truth


POINTS = Points()


class Formula:
    """An expression as a function `formula(ar, *inputs)` of any arithmetic on balls or bounds.

    A bound variable gets its values in turn, so nothing is substituted or rewritten. What cannot be enclosed
    raises NotEnclosed.
    """

    def __init__(self, expr: sp.Basic, inputs: Sequence[sp.Basic]) -> None:
        self.inputs = inputs
        self._places = {part: place for place, part in enumerate(inputs)}
        self._steps: list[Step] = []
        self._result = self.place(expr)

    def __call__(self, ar: Arithmetic, *inputs: Number) -> Number:
        values = list(inputs)
        for step in self._steps:
            values.append(step(ar, values))
        return values[self._result]

    def place(self, node: sp.Basic) -> int:
        """Return where the value of a part will be."""
        if node not in self._places:
            if (form := lowered(node)) is not node:
                return self.place(form)
            self._steps.append(self.step(node))
            self._places[node] = len(self.inputs) + len(self._steps) - 1
        return self._places[node]

    def inner(self, body: sp.Expr, variables: Sequence[sp.Symbol]) -> tuple["Formula", list[int]]:
        """Return the formula of a body, and the places of its inputs after the variables."""
        constants = constant_parts(body, set(variables))
        return type(self)(body, [*variables, *constants]), list(map(self.place, constants))

    def step(self, node: sp.Basic) -> Step:
        if node.is_Rational:
            p, q = node.p, node.q
            return lambda ar, _: ar.ratio(p, q)
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        if node.is_Number or node is sp.zoo or isinstance(node, NoDerivative):
            return lambda ar, _: ar.undefined("it has no value")
        if isinstance(node, sp.CRootOf):
            return lambda *_: _root(node, ctx.prec)
        if node.func in _JOINS:
            join, places = _JOINS[node.func], operator.itemgetter(*map(self.place, node.args))
            return lambda _, v: reduce(join, places(v))
        if node.is_Pow and node.exp.is_Integer:
            base, n = self.place(node.base), int(node.exp)
            return (lambda _, v: 1 / v[base]) if n == -1 else lambda ar, v: ar.power(v[base], n)
        if isinstance(node, sp.logic.boolalg.Boolean) and not node.is_Symbol:
            return self._condition(node)
        if isinstance(node, sp.Piecewise):
            return self._piecewise(node)
        if isinstance(node, Substitution):
            body, variables, point = outer_scope(node)
            (formula, constants), values = self.inner(body, variables), list(map(self.place, point))
            return lambda ar, v: formula(ar, *[v[i] for i in values + constants])
        return self._total(node) if isinstance(node, TOTALS) else self._call(node)

    def _call(self, node: sp.Basic) -> Step:
        if not (name := "power" if node.is_Pow else getattr(ROWS.get(type(node)), "operation", None)):
            raise NotEnclosed
        if name == "hyper":
            upper, lower, (z,) = ([*map(self.place, row)] for row in (node.ap, node.bq, node.args[2:]))
            return lambda ar, v: ar.hyper([v[i] for i in upper], [v[i] for i in lower], v[z])
        places = list(map(self.place, node.args))
        if name in ("maximum", "minimum"):
            return lambda ar, v: reduce(getattr(ar, name), [v[i] for i in places])
        return lambda ar, v: getattr(ar, name)(*[v[i] for i in places])

    def _condition(self, node: sp.Basic) -> Step:
        if not node.is_Relational:
            negated = isinstance(node, sp.Not)
            inner = self.place(node.args[0] if negated else node.to_nnf(simplify=False))
            return lambda _, v: ~v[inner] if negated else v[inner]
        if any(side in (sp.oo, -sp.oo) for side in node.args):
            return _CONSTANTS[node.func(*(side if side.is_infinite else 0 for side in node.args))]
        name = "equal" if node.rel_op in ("==", "!=") else "less"
        a, b = map(self.place, node.args[::-1] if node.rel_op in (">", "<=") else node.args)
        if node.rel_op in ("!=", "<=", ">="):
            return lambda ar, v: ~getattr(ar, name)(v[a], v[b])
        return lambda ar, v: getattr(ar, name)(v[a], v[b])

    def _piecewise(self, node: sp.Piecewise) -> Step:
        cases = [*node.args, *[(sp.nan, sp.true)] * (node.args[-1].cond is not sp.true)]
        parts = [[type(self)(part, self.inputs) for part in case] for case in cases]

        def chosen(ar: Arithmetic, v: list[Number]) -> Number:
            inputs = v[: len(self.inputs)]
            forms = [lambda form=form: (form(ar, *inputs),) for form, _ in parts]
            tests = [lambda test=test: test(ar, *inputs) for _, test in parts[:-1]]
            return ar.piecewise((), *zip([*tests, None], forms, strict=True))[0]

        return chosen

    def _total(self, node: sp.Expr) -> Step:
        body, (x,), ends = outer_scope(node)
        if isinstance(node, sp.Integral):
            return self.integral(body, x, ends)
        if ends[0] is -sp.oo and ends[1] is not -sp.oo:
            both = self.place(upwards(node))
            return lambda _, v: v[both]
        if ends[1] is sp.oo:
            summed = isinstance(node, sp.Sum)
            series = self.series(body if summed else sp.log(body, evaluate=False), x, ends[0])
            return series if summed else lambda ar, v: ar.exp(series(ar, v))
        (term, constants), places = self.inner(body, [x]), list(map(self.place, ends))

        def finite(ar: Arithmetic, v: list[Number]) -> Number:
            limits = (
                int(end) if end.is_Integer else integer(v[i]) for end, i in zip(ends, places, strict=True)
            )
            first, last = limits
            if abs(last - first) > MAX_TERMS:
                raise NotEnclosed
            start, length, sign = count_terms(first, last)
            terms = (
                term(ar, ar.ratio(j, 1), *[v[i] for i in constants]) for j in range(start, start + length)
            )
            if isinstance(node, sp.Sum):
                return sum(terms, ar.ratio(0, 1)) * sign
            return ar.power(reduce(operator.mul, terms, ar.ratio(1, 1)), sign)

        return finite

    def integral(self, body: sp.Expr, t: sp.Symbol, ends: Sequence[sp.Expr]) -> Step:
        if nesting(body):
            raise NotEnclosed
        integrand, constants = self.inner(body, [t])
        limits = [str(end) if end in (sp.oo, -sp.oo) else self.place(end) for end in ends]

        def enclosed(ar: Arithmetic, v: list[Number]) -> Number:
            low, high = (end if isinstance(end, str) else v[end] for end in limits)
            return ar.integral(tuple(v[i] for i in constants), low, high, lambda *args: (integrand(*args),))

        return enclosed

    def series(self, body: sp.Expr, k: sp.Symbol, first: sp.Expr) -> Step:
        """Return the step for a sum from `first` to infinity."""
        if nesting(body):
            raise NotEnclosed
        (term, constants), start = self.inner(body, [k]), self.place(first)

        def enclosed(ar: Arithmetic, v: list[Number]) -> Number:
            shift, inputs = integer(v[start]), [v[i] for i in constants]
            return enclose_series(ar, lambda ar, j: term(ar, j + shift, *inputs))

        return enclosed


@lru_cache(maxsize=4096)
def nesting(expr: sp.Basic) -> int:
    """Return the depth to which integrals, infinite sums, limits and derivatives are nested."""
    own = int(isinstance(expr, sp.Limit | sp.Derivative))
    if isinstance(expr, TOTALS):
        own = sum(isinstance(expr, sp.Integral) or limit.has(sp.oo, -sp.oo) for limit in expr.limits)
    return own + max(map(nesting, expr.args), default=0)


def integer(x: Number) -> int:
    """Return the end of a sum."""
    if not isinstance(x, Ball) or (n := whole(x)) is None:
        raise _Undecided
    return n


def constant_parts(body: sp.Basic, variables: set[sp.Symbol]) -> list[sp.Basic]:
    """Return the other symbols of a body, and its largest parts that are always needed and never vary."""

    def parts(node: sp.Basic) -> Iterator[sp.Basic]:
        if isinstance(node, sp.Expr) and variables.isdisjoint(node.free_symbols):
            yield node
        elif not (isinstance(node, sp.Piecewise | sp.Derivative) or opened(node)):
            yield from (part for argument in node.args for part in parts(argument))

    return list(dict.fromkeys([*(body.free_symbols - variables), *parts(body)]))


@lru_cache(maxsize=64)
def _real_roots(polynomial: sp.PurePoly, bits: int) -> list[arb]:
    """Return the real roots in the order of `CRootOf`. Arb isolates them and proves that they are real."""
    with flint_precision(bits):
        roots = fmpz_poly([int(c) for c in reversed(polynomial.all_coeffs())]).complex_roots()
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=arb.mid)


def _root(root: sp.CRootOf, bits: int) -> arb:
    return roots[root.index] if root.index < len(roots := _real_roots(root.poly, bits)) else NAN


@lru_cache(maxsize=4096)
def compiled(expr: sp.Basic, inputs: tuple[sp.Basic, ...], kind: Kind = Formula) -> Formula:
    return kind(expr, inputs)


def evaluate(expr: sp.Basic, point: Point, kind: Kind = Formula, ar: Arithmetic = POINTS) -> Number:
    """Return a ball at FLINT's precision, not finite if there is no value, or a condition's `Truth`."""
    inputs = [arb(fmpq(z.p, z.q)) if z.is_Rational else compiled(z, ())(POINTS) for z in point.values()]
    try:
        return compiled(expr, tuple(point), kind)(ar, *inputs)
    except _Undecided:
        return compiled(substitute(expr, point), (), kind)(ar)


def enclose(expressions: Sequence[sp.Expr], point: Point, bits: int) -> list[Ball] | None:
    """Return a finite ball around each value at the point, or None if one is undefined or out of reach."""
    with flint_precision(bits):
        try:
            balls = [evaluate(expr, point) for expr in expressions]
        except NotEnclosed:
            return None
    return balls if all(ball.is_finite() for ball in balls) else None


def holds(condition: sp.Basic, point: Point) -> bool:
    """Return whether a condition certainly holds at the point."""
    with flint_precision(128):
        try:
            truth = evaluate(condition, point)
        except NotEnclosed:
            return False
    return bool(truth.holds and not truth.doubt)


def function_of(expr: sp.Expr, x: sp.Symbol) -> Callable[[Arithmetic, Number], Number]:
    """Return a function of one variable, whose constants are worked out once at each precision."""
    parts = constant_parts(expr, {x})
    formula = Formula(expr, [x, *parts])
    constants = cache(lambda bits: [compiled(part, ())(POINTS) for part in parts])
    return lambda ar, value: formula(ar, value, *constants(ctx.prec))
