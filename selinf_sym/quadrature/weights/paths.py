"""Changes of variable that take each half of a weight's range to [0, 1] or [0, inf), with no singular end."""

from typing import Any

import sympy as sp
from flint import acb, arb

from ...expressions.constants import sign
from ...precision.balls.growth import NoBound
from ...symbolic.weights import Piece, X, ball_function, polynomial
from .tails import envelope, tail

T = sp.Dummy("t", real=True)
HYPERBOLIC = sp.sinh, sp.cosh, sp.sech, sp.csch, sp.coth
# Where the estimate of a tail without a bound begins: at 0.03% of the way from a singular end, or 64 along.
SINGULAR_CUT, INFINITE_CUT = 8, 64


class Path:
    """Half of a piece as x(t), less the origin, from t = 0 inside it to t = 1 or infinity at one end.

    A singular end is approached exponentially, which turns a power or a logarithm there into a smooth tail.
    From t = `cut`, unless that is None, the integral has no bound and is estimated.
    """

    def __init__(self, piece: Piece, end: sp.Expr, origin: sp.Expr, degree: int) -> None:
        start, self.bounded = piece.inside, False
        side = sign(end - start)
        length = sp.S.One if end.is_infinite else side * (end - start)
        if end.is_finite:
            near = ball_function(end + X * length, X)(acb(arb(0, 2**-50), arb(0, 2**-50)), False)
            self.bounded = ball_function(piece.expr, X)(near, True).is_finite()
        if self.bounded or end.is_infinite:
            self.x = start + side * length * T
            self.density = piece.expr.xreplace({X: self.x}) * length
        else:
            gap = sp.Dummy(positive=True)
            self.x = end - side * length * sp.exp(-T)
            near_end = _factored(piece.expr, end - side * length * gap) * length * gap
            self.density = near_end.xreplace({gap: sp.exp(-T)})
        self.x -= origin
        if not self.bounded:
            self.density = _without_growth(_with_small_tails(self.density))
        self.point, self.value = ball_function(self.x, T), ball_function(self.density, T)
        self.cut: int | None = None
        if not any(self.value(acb(arb(t, 2**-50), arb(0, 2**-50)), True).is_finite() for t in (0.3, 0.7)):
            self.cut = 0
        elif not (self.bounded or any(self.tail(arb(2) ** 2**k, degree)[0].is_finite() for k in range(10))):
            self.cut = INFINITE_CUT if end.is_infinite else SINGULAR_CUT

    def tail(self, start: Any, degree: int) -> tuple[Any, Any]:
        """Return K and R such that K R^j bounds the part of moment j past t = `start`."""
        try:
            point = envelope(self.x, T, start)
            bound = tail(envelope(self.density, T, start), point, start, degree)
        except NoBound:
            return arb("inf"), arb("inf")
        return bound.abs_upper(), point.factor.abs_upper()

    def at(self, t: Any) -> tuple[Any, Any]:
        """Return x and the density at a real t."""
        t = acb(t)
        value = self.value(t, False)
        return self.point(t, False).real, value.real if value.imag.contains(0) else arb("nan")


def _factored(expr: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Return an expression at x, with the powers of a positive symbol taken out of each polynomial."""
    if (poly := polynomial(expr)) is not None and not (expr.is_Mul or expr.is_Pow):
        return sp.factor_terms(sp.expand(poly.as_expr().xreplace({X: x})))
    if not expr.has(X):
        return expr
    whole = expr.func(*(_factored(part, x) for part in expr.args))
    return sp.expand_log(sp.expand_power_base(whole, deep=False), deep=False)


def _far_out(expr: sp.Expr) -> Any:
    """Return a rough value at a large t, to choose between equal forms."""
    return ball_function(expr, T)(acb(2**20), False).real.mid()


def _with_small_tails(density: sp.Expr) -> sp.Expr:
    """Write each error function through the erfc that tends to 0, so that 1 - erf does not cancel."""

    def through_tail(node: sp.Expr) -> sp.Expr:
        side = -1 if _far_out(node.args[0]) < 0 else 1
        erf = side * (1 - sp.erfc(side * node.args[0], evaluate=False))
        return erf if node.func is sp.erf else 1 - erf

    return density.xreplace(
        {node: through_tail(node) for node in density.atoms(sp.erf, sp.erfc) if node.has(T)}
    )


def _without_growth(density: sp.Expr) -> sp.Expr:
    """Take the largest exponential out of each sum under a power.

    On a wide complex box an exponential turns about 0, so that a ball around 1/cosh(t) is not finite.
    """

    def pulled(power: sp.Pow) -> sp.Expr:
        terms = power.base.args
        growths = [
            sp.Mul(*(f for f in sp.Mul.make_args(term) if f.func is sp.exp and f.has(T))) for term in terms
        ]
        largest = max(growths, key=_far_out)
        if not largest.is_positive:
            return power
        rest = sp.Add(*(sp.powsimp(term / largest, combine="exp") for term in terms))
        return largest**power.exp * rest**power.exp

    def hides_exp(node: sp.Expr) -> bool:
        return isinstance(node, HYPERBOLIC) or bool(node.is_Pow and node.exp.has(T) and node.base.is_positive)

    density = density.replace(hides_exp, lambda node: node.rewrite(sp.exp, deep=False))
    return density.replace(lambda node: node.is_Pow and node.base.is_Add and node.base.has(sp.exp), pulled)
