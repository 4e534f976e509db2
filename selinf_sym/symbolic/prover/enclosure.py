"""Enclose the value of an expression at a point in a complex ball, with every error accounted for."""

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpz_poly
from sympy.functions.combinatorial.factorials import CombinatorialFunction

Point = dict[sp.Symbol, sp.Expr]

MAX_TERMS = 1000
# An integral that needs more evaluations than this gets a wide ball.
MAX_EVALUATIONS = 1500
INTEGRAL_BITS = 160


class NotEnclosed(ArithmeticError):
    """An expression has a part that cannot be enclosed."""


def _real(z: acb) -> arb:
    if not z.imag.is_zero():
        raise NotEnclosed
    return z.real


def _methods(names: str) -> dict[type, Callable[..., acb]]:
    return {getattr(sp, name): getattr(acb, name) for name in names.split()}


_MEROMORPHIC: dict[type, Callable[..., acb]] = _methods(
    "exp sin cos tan cot sec csc sinh cosh tanh coth sech csch sinc erf erfc erfi gamma"
) | {
    sp.factorial: lambda n: (n + 1).gamma(),
    sp.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sp.erf2: lambda a, b: b.erf() - a.erf(),
    sp.Si: acb.si,
    sp.airyai: acb.airy_ai,
    sp.airybi: acb.airy_bi,
}
# Arb and SymPy agree on the side from which each of these is continuous on its cut.
_OTHERS: dict[type, Callable[..., acb]] = _methods("log asin acos atan asinh acosh atanh conjugate") | {
    sp.loggamma: acb.lgamma,
    sp.polygamma: lambda n, z: z.polygamma(n) if n.is_exact() and n.real >= 0 else acb("nan"),
    sp.lowergamma: lambda a, z: z.gamma_lower(a),
    sp.uppergamma: lambda a, z: z.gamma_upper(a),
    sp.expint: lambda a, z: z.expint(a),
    sp.besselj: lambda v, z: z.bessel_j(v),
    sp.bessely: lambda v, z: z.bessel_y(v),
    sp.besseli: lambda v, z: z.bessel_i(v),
    sp.besselk: lambda v, z: z.bessel_k(v),
    sp.jacobi: lambda n, a, b, z: z.jacobi_p(n, a, b),
    sp.gegenbauer: lambda n, a, z: z.gegenbauer_c(n, a),
    sp.legendre: lambda n, z: z.jacobi_p(n, 0, 0),
    sp.rf: acb.rising,
    sp.zeta: lambda s, a=None: s.zeta() if a is None else acb("nan"),
    sp.Abs: lambda z: acb(abs(z)),
    sp.re: lambda z: acb(z.real),
    sp.im: lambda z: acb(z.imag),
    sp.arg: lambda z: acb("nan") if z.contains(0) else acb(z.arg()),
    sp.sign: acb.sgn,
    sp.Min: lambda *zs: acb(reduce(arb.min, map(_real, zs))),
    sp.Max: lambda *zs: acb(reduce(arb.max, map(_real, zs))),
}
_CONSTANTS: dict[sp.Expr, Callable[[], acb]] = {
    sp.pi: acb.pi,
    sp.E: lambda: acb(1).exp(),
    sp.I: lambda: acb(0, 1),
    sp.EulerGamma: lambda: acb(arb.const_euler()),
    sp.Catalan: lambda: acb(arb.const_catalan()),
    sp.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
}


@lru_cache(maxsize=64)
def _real_roots(polynomial: sp.PurePoly, bits: int) -> list[acb]:
    """Return the real roots in the order of `CRootOf`. Arb isolates them and proves that they are real."""
    with ctx.workprec(bits):
        roots = fmpz_poly([int(c) for c in reversed(polynomial.all_coeffs())]).complex_roots()
    return sorted((root for root, _ in roots if root.imag.is_zero()), key=lambda root: root.real.mid())


class Evaluator:
    """Values at one point, at FLINT's working precision. Inside an integral, one symbol is a ball."""

    def __init__(self, point: Point, moving: tuple[sp.Symbol, acb, bool] | None = None) -> None:
        self._point = point
        self._variable: sp.Symbol | None
        self._variable, ball, self._analytic = moving or (None, None, False)
        self._known: dict[sp.Expr, Any] = {self._variable: ball} if moving else {}

    def __call__(self, expr: sp.Expr) -> acb:
        if expr not in self._known:
            value = self._evaluate(expr)
            # Arb takes 0 times an undefined value, and other such forms, to be finite.
            if not value.is_finite():
                raise ZeroDivisionError
            self._known[expr] = value
        return self._known[expr]

    def _evaluate(self, expr: sp.Expr) -> acb:
        if expr.is_Rational:
            return acb(fmpq(expr.p, expr.q))
        if expr in self._point:
            return self(self._point[expr])
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]()
        if expr.is_Add or expr.is_Mul:
            return reduce(add if expr.is_Add else mul, map(self, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return self(expr.base) ** int(expr.exp)
        if expr.func in _MEROMORPHIC:
            return _MEROMORPHIC[expr.func](*map(self, expr.args))
        moves = self._variable is not None and expr.has(self._variable)
        if expr.is_Pow:
            return self(expr.base).pow(self(expr.exp), analytic=self._analytic and moves)
        if isinstance(expr, sp.log):
            return self(expr.args[0]).log(analytic=self._analytic and moves)
        if moves:
            raise NotEnclosed
        if expr.func in _OTHERS:
            return _OTHERS[expr.func](*map(self, expr.args))
        if isinstance(expr, sp.hyper):
            return self._hypergeometric(expr)
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            return self._over_range(expr)
        if isinstance(expr, sp.CRootOf) and expr.index < len(roots := _real_roots(expr.poly, ctx.prec)):
            return roots[expr.index]
        if isinstance(expr, sp.Piecewise):
            for branch, condition in expr.args:
                if (holds := self._exact(condition)) is not sp.false:
                    if holds is sp.true:
                        return self(branch)
                    raise NotEnclosed
        elif isinstance(expr, CombinatorialFunction) and any(abs(self(a)) > MAX_TERMS for a in expr.args):
            raise NotEnclosed
        elif expr.is_Function and not expr.has(sp.Derivative):
            # Counting functions and polynomials: SymPy works them out at exact arguments.
            value = self._exact(expr)
            if value.func != expr.func:
                return self(value)
        raise NotEnclosed

    def _exact(self, expr: sp.Basic) -> sp.Basic:
        try:
            return (
                expr.subs(self._point, simultaneous=True)
                if expr.has(sp.Sum, sp.Integral)
                else expr.xreplace(self._point)
            )
        except (TypeError, ValueError):  # outside the domain, such as a comparison of complex numbers
            raise ZeroDivisionError from None

    def _hypergeometric(self, expr: sp.hyper) -> acb:
        ap, bq, z = list(map(self, expr.ap)), list(map(self, expr.bq)), self(expr.argument)
        if any(b.contains_integer() and not b.real > 0 for b in bq):
            raise ZeroDivisionError
        return z.hypgeom(ap, bq)

    def _over_range(self, expr: sp.Sum | sp.Product | sp.Integral) -> acb:
        *inner, (variable, *ends) = expr.limits
        if len(ends) != 2 or self._variable is not None:
            raise NotEnclosed
        body = expr.func(expr.function, *inner) if inner else expr.function
        if isinstance(expr, sp.Integral):
            return self._integral(body, variable, *map(self, ends))
        first, last = map(self._exact, ends)
        if not (first.is_Integer and last.is_Integer and -1 <= last - first < MAX_TERMS):
            raise NotEnclosed
        terms = (Evaluator(self._point | {variable: sp.Integer(j)})(body) for j in range(first, last + 1))
        return reduce(add, terms, acb(0)) if isinstance(expr, sp.Sum) else reduce(mul, terms, acb(1))

    def _integral(self, body: sp.Expr, variable: sp.Symbol, start: acb, stop: acb) -> acb:
        point = {symbol: value for symbol, value in self._point.items() if symbol != variable}
        refused: list[acb] = []

        def integrand(t: acb, analytic: bool) -> acb:
            # An exception cannot pass through Arb's integrator.
            try:
                return acb(0) if refused else Evaluator(point, (variable, t, analytic))(body)
            except NotEnclosed:
                refused.append(t)
            except ZeroDivisionError:
                pass
            return acb("nan")

        with ctx.workprec(min(ctx.prec, INTEGRAL_BITS)):
            value = acb.integral(integrand, start, stop, eval_limit=MAX_EVALUATIONS)
        if refused:
            raise NotEnclosed
        return value


def enclose(expressions: list[sp.Expr], point: Point, bits: int) -> list[acb] | None:
    """Return a finite ball around each value at the point, or None if one is undefined or out of reach."""
    with ctx.workprec(bits):
        try:
            return list(map(Evaluator(point), expressions))
        except (NotEnclosed, ZeroDivisionError):
            return None
