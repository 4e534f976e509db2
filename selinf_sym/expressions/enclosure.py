"""Enclose the value of an expression at a point in a complex ball, with every error accounted for."""

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any, Self

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpz_poly
from sympy.core.relational import Relational
from sympy.functions.combinatorial.factorials import CombinatorialFunction
from sympy.functions.special.polynomials import OrthogonalPolynomial

from .._contexts import flint_precision
from ..precision.balls.functions import FUNCTIONS, MEROMORPHIC
from .vocabulary import METHODS, REWRITES, outer_range

# A value is exact, or a ball inside an integral.
Point = dict[sp.Symbol, Any]
# Of a ball, and of whether the result must be not finite unless the function is analytic on all of it.
BallFunction = Callable[[acb, bool], acb]

MAX_TERMS = 1000
# An integral that needs more evaluations than this gets a wide ball.
MAX_EVALUATIONS = 6000
INTEGRAL_BITS = 200
NAN = acb("nan")


class NotEnclosed(ArithmeticError):
    """An expression has a part that cannot be enclosed."""


_CONSTANTS: dict[sp.Expr, Callable[[], acb]] = {
    sp.pi: acb.pi,
    sp.E: lambda: acb(1).exp(),
    sp.I: lambda: acb(0, 1),
    sp.EulerGamma: lambda: acb(arb.const_euler()),
}


def _off_cut(*zs: acb) -> bool:
    return all(z.real > 0 or not z.imag.contains(0) for z in zs)


def _is_whole(z: acb) -> bool:
    return bool(z.imag.is_zero() and z.real.is_integer())


# Where each function with a cut is analytic.
_ANALYTIC: dict[str, Callable[..., bool]] = {
    **dict.fromkeys(("log", "loggamma", "ei", "ci", "chi"), _off_cut),
    **dict.fromkeys(("atan", "asinh"), lambda z: _off_cut(1 + z * z)),
    **dict.fromkeys(("asin", "acos", "atanh"), lambda z: _off_cut(1 - z * z)),
    **dict.fromkeys(("besselj", "besseli"), lambda order, z: _is_whole(order) or _off_cut(z)),
    **dict.fromkeys(("bessely", "besselk", "lowergamma", "uppergamma", "expint"), lambda _, z: _off_cut(z)),
    **dict.fromkeys(("beta_p", "beta_q", "lowerbeta"), lambda a, b, z: _off_cut(z, 1 - z)),
    **dict.fromkeys(("elliptic_k", "elliptic_e"), lambda *zs: len(zs) == 1 and _off_cut(1 - zs[0])),
    **dict.fromkeys(("polygamma", "rf", "binomial"), lambda *_: True),
    "acosh": lambda z: _off_cut(z - 1),
    "power": lambda base, exponent: _is_whole(exponent) or _off_cut(base),
    "lambertw": lambda z, *branch: _off_cut(z if branch else z + 0.36),
    "polylog": lambda _, z: _off_cut(1 - z),
}
_KINKS: dict[type, Callable[..., tuple]] = {
    sp.Abs: lambda z: ((z, sp.Gt(z, 0, evaluate=False)), (-z, True)),
    sp.sign: lambda z: ((1, sp.Gt(z, 0, evaluate=False)), (-1, True)),
    sp.Max: lambda a, *rest: ((a, sp.Gt(a, b := sp.Max(*rest), evaluate=False)), (b, True)),
    sp.Min: lambda a, *rest: ((a, sp.Lt(a, b := sp.Min(*rest), evaluate=False)), (b, True)),
}


@lru_cache(maxsize=64)
def _real_roots(polynomial: sp.PurePoly, bits: int) -> list[acb]:
    """Return the real roots in the order of `CRootOf`. Arb isolates them and proves that they are real."""
    with flint_precision(bits):
        roots = fmpz_poly([int(c) for c in reversed(polynomial.all_coeffs())]).complex_roots()
    return sorted((root for root, _ in roots if root.imag.is_zero()), key=lambda root: root.real.mid())


def _hypergeometric(count: int) -> tuple[Callable[..., acb], Callable[..., bool]]:
    def function(*zs: acb) -> acb:
        if any(b.contains_integer() and not b.real > 0 for b in zs[count:-1]):
            return NAN
        return FUNCTIONS["hyper"](zs[:count], zs[count:-1], zs[-1])

    def analytic(*zs: acb) -> bool:
        ends = any(_is_whole(a) and a.real <= 0 for a in zs[:count])
        return ends or 2 * count < len(zs) or (2 * count == len(zs) and _off_cut(1 - zs[-1]))

    return function, analytic


def _sum(*zs: acb) -> acb:
    return reduce(add, zs)


def _product(*zs: acb) -> acb:
    return reduce(mul, zs)


@lru_cache(maxsize=8192)
def _operation(expr: sp.Expr) -> tuple[Callable[..., Any], tuple, Callable[..., bool] | bool] | None:
    """Return a function on balls, its arguments, and where it is analytic; or None for any other node."""
    if expr.is_Add or expr.is_Mul:
        pair, many = (add, _sum) if expr.is_Add else (mul, _product)
        return pair if len(expr.args) == 2 else many, expr.args, True
    if expr.is_Pow:
        if expr.exp.is_Integer:
            n = int(expr.exp)
            return (lambda z: z**n), (expr.base,), True
        return FUNCTIONS["power"], expr.args, _ANALYTIC["power"]
    if isinstance(expr, sp.hyper):
        function, analytic = _hypergeometric(len(expr.ap))
        return function, (*expr.ap, *expr.bq, expr.argument), analytic
    if isinstance(expr, sp.Max | sp.Min):
        function = FUNCTIONS["maximum" if isinstance(expr, sp.Max) else "minimum"]
        return (lambda *zs: reduce(function, zs)), expr.args, False
    if name := METHODS.get(expr.func):
        return FUNCTIONS[name], expr.args, name in MEROMORPHIC or _ANALYTIC.get(name, False)
    if expr.func in REWRITES:
        return _sum, (sp.S(REWRITES[expr.func](*expr.args)),), True
    return None


def _compare(relation: Relational, gap: acb) -> bool | None:
    if isinstance(relation, sp.Eq | sp.Ne):
        return None if gap.contains(0) and not gap.is_zero() else gap.is_zero() == isinstance(relation, sp.Eq)
    side = 1 if gap.real > 0 else -1 if gap.real < 0 else 0 if gap.is_zero() else None
    return None if side is None else bool(relation.func(side, 0))


def truth(condition: sp.Basic, decide: Callable[[Relational], bool | None]) -> bool | None:
    """Return the truth of a condition from that of its relations. None stands for unknown."""
    if isinstance(condition, Relational):
        return decide(condition)
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        parts, deciding = {truth(part, decide) for part in condition.args}, isinstance(condition, sp.Or)
        return deciding if deciding in parts else None if None in parts else not deciding
    plain = (
        condition.to_nnf(simplify=False)
        if isinstance(condition, sp.logic.boolalg.BooleanFunction)
        else condition
    )
    return None if plain == condition else truth(plain, decide)


class Evaluator:
    """Values at one point, at FLINT's working precision.

    A value that is undefined, or too near a pole, raises ZeroDivisionError.
    """

    def __init__(self, point: Point) -> None:
        self.point = point
        self._known: dict[sp.Expr, acb] = {}

    def at(self, x: sp.Symbol, value: Any) -> Self:
        """Return an evaluator like this one, with one more value."""
        return type(self)(self.point | {x: value})

    def __call__(self, expr: sp.Expr) -> acb:
        if expr not in self._known:
            value = acb(self._evaluate(expr))
            # Arb takes 0 times an undefined value, and other such forms, to be finite.
            if not value.is_finite():
                raise ZeroDivisionError
            self._known[expr] = value
        return self._known[expr]

    def _evaluate(self, expr: sp.Expr) -> acb:
        if expr.is_Rational:
            return acb(fmpq(expr.p, expr.q))
        if expr in self.point:
            value = self.point[expr]
            return value if isinstance(value, acb) else self(value)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]()
        if expr in (sp.nan, sp.zoo):
            raise ZeroDivisionError
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            body, (variable, *ends) = outer_range(expr)
            if len(ends) != 2:
                raise NotEnclosed
            if isinstance(expr, sp.Integral):
                return self.integral(body, variable, *ends)
            return self.series(expr.func, body, variable, *map(self.exact, ends))
        if isinstance(expr, sp.CRootOf) and expr.index < len(roots := _real_roots(expr.poly, ctx.prec)):
            return roots[expr.index]
        if isinstance(expr, sp.Piecewise):
            for branch, condition in expr.args:
                if self.holds(condition):
                    return self(branch)
            raise ZeroDivisionError
        if isinstance(expr, sp.KroneckerDelta):
            return acb(int(self.holds(sp.Eq(*expr.args[:2], evaluate=False))))
        operation = _operation(expr)
        counts = isinstance(expr, CombinatorialFunction | OrthogonalPolynomial)
        if operation and not (counts and any(_is_whole(z) and z.real < 0 for z in map(self, expr.args[:1]))):
            value = operation[0](*map(self, operation[1]))
            if value.is_finite() and not (isinstance(expr, sp.floor) and not value.is_exact()):
                return value
            if not (counts or isinstance(expr, sp.floor)):
                raise ZeroDivisionError
        # SymPy works out counting functions at exact arguments, with its own conventions at negative ones.
        if (
            not expr.is_Function
            or expr.has(sp.Derivative)
            or not all(isinstance(a, sp.Expr) for a in expr.args)
        ):
            raise NotEnclosed
        if any(abs(self(a)) > MAX_TERMS for a in expr.args) or (value := self.exact(expr)).has(expr.func):
            raise NotEnclosed
        return self(value)

    def holds(self, condition: sp.Basic) -> bool:
        """Return whether a condition holds at the point."""

        def decide(relation: Relational) -> bool | None:
            if not any(side.is_infinite for side in relation.args):
                left, right = map(self, relation.args)
                if not (
                    isinstance(relation, sp.Eq | sp.Ne) or (left.imag.is_zero() and right.imag.is_zero())
                ):
                    raise ZeroDivisionError
                if (found := _compare(relation, left - right)) is not None:
                    return found
            return {sp.true: True, sp.false: False}.get(relation.func(*map(self.exact, relation.args)))

        if (found := truth(condition, decide)) is None:
            raise NotEnclosed
        return found

    def exact(self, expr: sp.Basic) -> Any:
        """Return an expression with the point's exact values written in."""
        values = {x: self.point[x] for x in expr.free_symbols if x in self.point}
        if any(isinstance(value, acb) for value in values.values()):
            raise NotEnclosed
        try:
            return (
                expr.subs(values, simultaneous=True)
                if expr.has(sp.Sum, sp.Integral)
                else expr.xreplace(values)
            )
        except (TypeError, ValueError):  # outside the domain, such as a comparison of complex numbers
            raise ZeroDivisionError from None

    def series(self, kind: type, body: sp.Expr, k: sp.Symbol, first: sp.Expr, last: sp.Expr) -> acb:
        """Return a sum or a product."""
        if not (first.is_Integer and last.is_Integer and -1 <= last - first < MAX_TERMS):
            raise NotEnclosed
        terms = (self.at(k, sp.Integer(j))(body) for j in range(first, last + 1))
        return reduce(add, terms, acb(0)) if kind is sp.Sum else reduce(mul, terms, acb(1))

    def integral(self, body: sp.Expr, t: sp.Symbol, start: sp.Expr, stop: sp.Expr) -> acb:
        """Return an integral along a straight line."""
        ends = self(start), self(stop)
        if body.has(sp.Piecewise, sp.Heaviside, *_KINKS) and not all(end.imag.is_zero() for end in ends):
            raise NotEnclosed
        function = self.function(body, t)
        with flint_precision(min(ctx.prec, INTEGRAL_BITS)):
            return certified_integral(function, *ends)

    def function(self, expr: sp.Expr, x: sp.Symbol) -> BallFunction:
        """Return an expression as a quick function of x, whose value is not finite where it is undefined.

        With a kink it counts as analytic on a ball if one form serves all the ball's real points.
        """
        values: list[Any] = [None]
        places: dict[sp.Expr, int] = {x: 0}
        # Each step is the result's place, an operation, its arguments' places and where it is analytic.
        steps: list[tuple] = []

        def place(part: sp.Expr) -> int:
            if part not in places:
                if x not in part.free_symbols:
                    value = self(part)
                else:
                    value, operation = None, None if part.func in _KINKS else _operation(part)
                    arguments = [place(argument) for argument in operation[1]] if operation else None
                    step = (
                        (operation[0], arguments, operation[2])
                        if operation
                        else (self._whole(part, x), None, True)
                    )
                    steps.append((len(values), *step))
                places[part] = len(values)
                values.append(value)
            return places[part]

        last = place(expr)

        def evaluate(ball: acb, analytic: bool) -> acb:
            known = values.copy()
            known[0] = ball
            for target, operation, arguments, where in steps:
                if arguments is None:
                    value = operation(ball, analytic)
                else:
                    zs = [known[i] for i in arguments]
                    if analytic and where is not True:
                        if where is False:
                            raise NotEnclosed
                        if not where(*zs):
                            return NAN
                    value = operation(*zs)
                if not value.is_finite():
                    return NAN
                known[target] = value if type(value) is acb else acb(value)
            return known[last]

        return evaluate

    def _whole(self, expr: sp.Expr, x: sp.Symbol) -> BallFunction:
        """Return the function for a node that does not evaluate all its arguments first."""
        if isinstance(expr, sp.Piecewise):
            return self._branches(expr.args, x)
        if expr.func in _KINKS:
            branches = self._branches(_KINKS[expr.func](*expr.args), x)
            if not isinstance(expr, sp.Abs):
                return branches
            inner = self.function(expr.args[0], x)
            return lambda ball, analytic: branches(ball, True) if analytic else acb(abs(inner(ball, False)))

        def afresh(ball: acb, analytic: bool) -> acb:
            if analytic:
                raise NotEnclosed
            try:
                return self.at(x, sp.Integer(int(ball.unique_fmpz())) if _is_whole(ball) else ball)(expr)
            except ZeroDivisionError:
                return NAN

        return afresh

    def _branches(self, cases: Any, x: sp.Symbol) -> BallFunction:
        forms = []
        gaps: dict[Relational, BallFunction] = {}
        for branch, condition in (map(sp.S, case) for case in cases):
            if x not in condition.free_symbols:
                if not self.holds(condition):
                    continue
                condition = sp.true
            gaps |= {r: self.function(r.lhs - r.rhs, x) for r in condition.atoms(Relational)}
            forms.append((self.function(branch, x), condition))
            if condition is sp.true:
                break

        def evaluate(ball: acb, analytic: bool) -> acb:
            def decide(relation: Relational) -> bool | None:
                gap = gaps[relation](acb(ball.real), False)
                if not (gap.is_finite() and (gap.imag.is_zero() or isinstance(relation, sp.Eq | sp.Ne))):
                    raise ZeroDivisionError
                return _compare(relation, gap)

            possible = []
            try:
                for form, condition in forms:
                    if (holds := truth(condition, decide)) is not False:
                        possible.append(form(ball, analytic))
                    if holds:
                        return NAN if analytic and possible[1:] else reduce(acb.union, possible)
            except ZeroDivisionError:
                pass
            return NAN

        return evaluate


def certified_integral(function: BallFunction, start: acb, stop: acb, **options: Any) -> acb:
    """Return a ball that holds an integral, by Arb's integrator."""
    errors: list[Exception] = []

    def integrand(t: acb, analytic: bool) -> acb:
        # An exception cannot pass through the integrator.
        try:
            return acb(0) if errors else function(t, analytic)
        except Exception as error:
            errors.append(error)
            return NAN

    value = acb.integral(integrand, start, stop, **{"eval_limit": MAX_EVALUATIONS, **options})
    if errors:
        raise errors[0]
    return value


def enclose(expressions: list[sp.Expr], point: Point, bits: int) -> list[acb] | None:
    """Return a finite ball around each value at the point, or None if one is undefined or out of reach."""
    with flint_precision(bits):
        try:
            return list(map(Evaluator(point), expressions))
        except (NotEnclosed, ZeroDivisionError):
            return None
