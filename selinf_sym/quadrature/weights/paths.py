"""The moments of a weight that has no closed form: enclosed where that can be done, and else estimated.

Each half of a piece is taken to [0, 1] or [0, inf) by a change of variable that leaves no singular end.
"""

from collections.abc import Sequence

import numpy as np
import sympy as sp
from flint import acb, arb, ctx

from ...expressions.constants import sign
from ...expressions.enclosure import function_of
from ...precision import Arithmetic, Number
from ...precision.balls.arrays import INTEGRANDS
from ...precision.balls.growth import tail_bound
from ...precision.balls.panels import BOUND_BITS, MAX_WORK, Ball, Path, Unsettled, enclose_moments, work
from ...precision.balls.trapezoid import Diverges, estimate_moments
from ...symbolic.weights import Piece, X, diverges, polynomial

T = sp.Dummy("t", real=True)
HYPERBOLIC = sp.sinh, sp.cosh, sp.sech, sp.csch, sp.coth
# Where the estimate of a tail without a bound begins: at 0.03% of the way from a singular end, or 64 along.
SINGULAR_CUT, INFINITE_CUT = 8, 64
# An estimate is good to this many bits less than the working precision.
ESTIMATE_LOSS = 32
_REAL, _ANALYTIC = INTEGRANDS
_NEAR = acb(arb(0, 2**-50), arb(0, 2**-50))


class _Half:
    """Half of a piece as x(t), less the origin, from t = 0 inside it to t = 1 or infinity at one end.

    A singular end is approached exponentially, which turns a power or a logarithm there into a smooth tail.
    From t = `cut`, unless that is None, the integral has no bound and is estimated.
    """

    def __init__(self, piece: Piece, end: sp.Expr, origin: sp.Expr, degree: int) -> None:
        start, side = piece.inside, sign(end - piece.inside)
        length = sp.S.One if end.is_infinite else side * (end - start)
        self.rises, self.bounded = bool(end.is_infinite), False
        if not self.rises:
            near = function_of(end + X * length, X)(_ANALYTIC, _NEAR)
            self.bounded = function_of(piece.expr, X)(_ANALYTIC, near).is_finite()
        if self.bounded or self.rises:
            x = start + side * length * T
            density = piece.expr.xreplace({X: x}) * length
        else:
            gap, x = sp.Dummy(positive=True), end - side * length * sp.exp(-T)
            density = (_factored(piece.expr, end - side * length * gap) * length * gap).xreplace(
                {gap: sp.exp(-T)}
            )
        self.point = function_of(x - origin, T)
        self.density = function_of(
            density if self.bounded else _without_growth(_with_small_tails(density)), T
        )
        self.path, self.cut = Path(self.at, 1, None if self.bounded else self.tail), None
        if not any(self.at(t + _NEAR)[1].is_finite() for t in (0.3, 0.7)):
            self.cut = 0
        elif not (self.bounded or self.path.has_bounded_tail(degree)):
            self.cut = INFINITE_CUT if self.rises else SINGULAR_CUT
            self.path = Path(self.at, self.cut)

    def at(self, t: Ball) -> tuple[Ball, Ball]:
        """A removable singularity at the end cancels as many bits as the distance has zeros."""
        ar, bits = INTEGRANDS[type(t) is acb], ctx.prec
        zeros = 0 if self.bounded or self.rises else 256 * (1 + int(min(float(abs(t)), 8 * bits)) // 128)
        for extra in dict.fromkeys((0, zeros, 4 * zeros)):
            with ctx.workprec(bits + extra):
                value = self.density(ar, t)
            if value.is_finite() and (ar is _ANALYTIC or value.rel_accuracy_bits() > bits - ESTIMATE_LOSS):
                break
        if ar is _ANALYTIC:
            return self.point(ar, t), value
        return self.point(ar, t).real, value.real if value.imag.contains(0) else arb.nan()

    def tail(self, start: arb, degree: int) -> tuple[Ball, arb]:
        """Past the start |x| is at most R t/start if it rises, else between its values there and the end."""

        def largest(ar: Arithmetic, t: Number) -> Number:
            return self.density(ar, t) * (ar.power(t / start, degree) if self.rises and degree else 1)

        here, first = (self.point(_REAL, t) for t in (start, arb(0)))
        reach = abs(first) + start if self.rises else abs(here) + abs(here - first) / start.expm1()
        return arb(0, tail_bound(largest, start).abs_upper()), reach.abs_upper()

    def estimated(self, count: int) -> list[Ball]:
        """Return the moments of the part past the cut."""
        bits, most = ctx.prec - ESTIMATE_LOSS, MAX_WORK / work(8)
        with ctx.workprec(ctx.prec + BOUND_BITS):
            return estimate_moments(lambda t: self.at(t + self.cut), self.bounded, count, bits, most)


def integrals(pieces: Sequence[Piece], count: int, origin: sp.Expr) -> tuple[np.ndarray, str]:
    """Return the sums of the pieces' moments about `origin`, to about the current precision, and a status.

    All that has a bound is enclosed. An estimate could miss a narrow peak, so it never replaces an enclosure
    that is only costly.
    """
    with ctx.workprec(BOUND_BITS):
        halves = [_Half(piece, end, origin, count - 1) for piece in pieces for end in piece[1:]]
    try:
        parts = [half.estimated(count) for half in halves if half.cut is not None]
        status = "converged" if parts else "certified"
        parts.append(enclose_moments([half.path for half in halves if half.cut != 0], count, ctx.prec))
    except Diverges as error:
        raise diverges(error.args[0]) from None
    except Unsettled:
        raise ValueError(
            "the moments of this weight could not be computed within the limit of work: it may "
            "have a pole or a kink inside the limits, a slowly falling tail, or a function that FLINT lacks. "
            "Write kinks as a Piecewise, lower n or digits, or give moments=."
        ) from None
    return np.array(parts, object).sum(axis=0), status


def _factored(expr: sp.Expr, x: sp.Expr) -> sp.Expr:
    """Return an expression at x, with the powers of a positive symbol taken out of each polynomial."""
    if (poly := polynomial(expr)) is not None and not (expr.is_Mul or expr.is_Pow):
        return sp.factor_terms(sp.expand(poly.as_expr().xreplace({X: x})))
    if not expr.has(X):
        return expr
    whole = expr.func(*(_factored(part, x) for part in expr.args))
    return sp.expand_log(sp.expand_power_base(whole, deep=False), deep=False)


def _far_out(expr: sp.Expr) -> arb:
    """Return a rough value at a large t, to choose between equal forms."""
    return function_of(expr, T)(_REAL, arb(2**20)).real.mid()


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
