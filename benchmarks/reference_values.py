"""An evaluator of expressions in mpmath, straight from the definitions. It uses nothing of the library.

A bound variable is looked up in an environment, so nothing is substituted. A derivative is a difference
quotient from both sides. An integral is cut wherever the branches that its integrand takes change.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import mpmath
import sympy as sp

mp = mpmath.MPContext()
mp.dps = 50
Real: TypeAlias = mpmath.mpf
Values = dict[sp.Symbol, Real]

# The generated integrands over a half-line have a Gaussian factor, and are negligible from here on.
FAR = 12
SAMPLES = 48
STEP = mp.mpf(2) ** -34
_PLAIN: dict[type, Callable[..., Real]] = {
    sp.Add: lambda *terms: mp.fsum(terms),
    sp.Mul: lambda *factors: mp.fprod(factors),
    sp.Pow: mp.power,
    **{getattr(sp, name): getattr(mp, name) for name in ("exp", "sin", "cos", "atan", "erf", "erfc", "log")},
}


class NoValue(Exception):
    """The expression has no value at this point."""


class Unsure(Exception):
    """This evaluator cannot tell the value."""


class _Walk:
    """One evaluation, which notes the side of every switch that it meets in `sides`."""

    def __init__(self, strict: bool = True, step: Real = STEP) -> None:
        self.strict, self.step = strict, step
        self.sides: list[int] = []

    def side(self, gap: Real) -> int:
        # What rounding leaves of a tie is a tie.
        self.sides.append(0 if abs(gap) < 1e-46 else int(mp.sign(gap)))
        return self.sides[-1]

    def holds(self, test: sp.Basic, at: Values) -> bool:
        if test.is_Relational:
            return bool(test.func(self.side(self(test.lhs, at) - self(test.rhs, at)), 0))
        return bool(test.func(*(self.holds(part, at) for part in test.args)) if test.args else test)

    def __call__(self, e: sp.Basic, at: Values) -> Real:
        if e.is_Symbol:
            if e not in at:  # SymPy has moved a condition out of the sum that binds it.
                raise Unsure
            return at[e]
        if e.is_Atom:
            if not e.is_finite:
                raise NoValue
            return mp.mpf(e.p) / e.q if e.is_Rational else mp.mpf(e if e.is_Float else e.evalf(60))
        if e.func in _PLAIN:
            try:
                return _PLAIN[e.func](*(self(part, at) for part in e.args))
            except ZeroDivisionError:
                raise NoValue from None
        if (method := getattr(self, e.func.__name__, None)) is None:
            raise Unsure
        return method(e, at)

    def Abs(self, e: sp.Expr, at: Values) -> Real:
        return (value := self(e.args[0], at)) * self.side(value)

    def sign(self, e: sp.Expr, at: Values) -> Real:
        return mp.mpf(self.side(self(e.args[0], at)))

    def Heaviside(self, e: sp.Expr, at: Values) -> Real:
        return (self.sign(e, at) + 1) / 2

    def Max(self, e: sp.Expr, at: Values, way: int = 1) -> Real:
        best, *others = (self(part, at) for part in e.args)
        for value in others:
            best = value if self.side(value - best) == way else best
        return best

    def Min(self, e: sp.Expr, at: Values) -> Real:
        return self.Max(e, at, -1)

    def Piecewise(self, e: sp.Expr, at: Values) -> Real:
        for form, test in e.args:
            if self.holds(test, at):
                return self(form, at)
        raise NoValue

    def Subs(self, e: sp.Expr, at: Values) -> Real:
        return self(e.expr, at | {x: self(value, at) for x, value in zip(e.variables, e.point, strict=True)})

    def Sum(self, e: sp.Expr, at: Values, depth: int = 1) -> Real:
        if depth > len(e.limits):
            return self(e.function, at)
        k, first, last = e.limits[-depth]
        return mp.fsum(self.Sum(e, at | {k: mp.mpf(j)}, depth + 1) for j in range(first, last + 1))

    def Derivative(self, e: sp.Expr, at: Values, order: int = 1) -> Real:
        x, h = e.variables[-order], self.step

        def inner(walk: _Walk, shift: int) -> Real:
            moved = at | {x: at[x] + shift * h}
            return walk.Derivative(e, moved, order + 1) if order < len(e.variables) else walk(e.expr, moved)

        centre, *others = (_Walk(self.strict, h * h) for _ in range(3))
        here, above, below = inner(centre, 0), inner(others[0], 1), inner(others[1], -1)
        self.sides += centre.sides
        if self.strict and abs(above - 2 * here + below) > 1e-5 * (h + abs(above - below)):
            raise NoValue
        return (above - below) / (2 * h)

    def Integral(self, e: sp.Expr, at: Values) -> Real:
        if len(e.limits) > 1:
            raise Unsure
        t, *ends = e.limits[0]
        low, high = (mp.mpf(FAR) if end is sp.oo else self(end, at) for end in ends)

        def sides(place: Real) -> list[int]:
            walk = _Walk(False, self.step)
            walk(e.function, at | {t: place})
            return walk.sides

        def switches(a: Real, b: Real, left: list[int], right: list[int]) -> list[Real]:
            if left == right or abs(b - a) < 1e-44:
                return [a] * (left != right)
            middle = sides(c := (a + b) / 2)
            return switches(a, c, left, middle) + switches(c, b, middle, right)

        shares = [1e-40, *((j + 1 / math.pi) / SAMPLES for j in range(SAMPLES)), 1 - mp.mpf(1e-40)]
        # Switches gather at the plain values, where the generated ones are most often tangent or close.
        places = [low + (high - low) * share for share in shares]
        places += [c + d for c in {0, 1, -1, *at.values()} for d in (-mp.mpf(1e-30), mp.mpf(1e-30))]
        places = sorted(p for p in places if min(low, high) < p < max(low, high))
        cuts = [low, high, *(p for p in (1, 2, 4) if min(low, high) < p < max(low, high))]
        for (a, left), (b, right) in pairwise((place, sides(place)) for place in places):
            cuts += switches(a, b, left, right)
        total, integrand = mp.zero, _Walk(self.strict, self.step)
        for a, b in pairwise(sorted(cuts)):
            if b - a > 1e-29:
                integrand.strict = self.strict and b - a > 1e-6
                value, error = mp.quad(
                    lambda u: integrand(e.function, at | {t: u}),
                    [a, b],
                    method="gauss-legendre",
                    maxdegree=5,
                    error=True,
                )
                if error > 1e-11 * abs(value) + 1e-14:
                    raise Unsure
                total += value
        return total if low < high else -total


def reference_value(expr: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> float:
    """Return the value at a real point, to about seven digits, or raise NoValue or Unsure."""
    value = _Walk()(expr, {x: mp.mpf(sp.N(number, 60)) for x, number in point.items()})
    if mp.im(value) or abs(value) > 1e9:
        raise Unsure
    return float(value)
