"""Bound a function on all of [T, inf) by a power of t, so that the tail of its integral can be bounded.

This is interval arithmetic on the form c (t/T)^p, where for each t the factor c lies in a ball and the power
p in an interval that may be unbounded. An exponential is a power whose p tends to infinity.
"""

import math
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from ...expressions.constants import enclose_constant
from ...precision.balls.growth import NoBound
from ...precision.float64.tracked import whole_power

# Functions that are bounded on the real line, with their ranges.
_BOUNDED = dict.fromkeys((sp.sin, sp.cos, sp.tanh, sp.erf), (-1, 1)) | {sp.erfc: (0, 2), sp.atan: (-2, 2)}
# A power beyond this is as good as infinite, and is rounded outwards to it or to infinity.
_HUGE = 2**64
# Operations in an expression that is quick to multiply out.
_SHORT = 60


class Envelope(NamedTuple):
    """The values c s^p for s >= 1, with c in `factor` and p from `low` to `high`, exact or infinite."""

    factor: Any
    low: Any = 0
    high: Any = 0

    def times(self, other: "Envelope") -> "Envelope":
        return Envelope(self.factor * other.factor, self.low + other.low, self.high + other.high)

    def values(self) -> tuple[Any, Any]:
        """Return the least and the greatest value."""
        return _product(_ends(self.factor), (0 if self.low < 0 else 1, math.inf if self.high > 0 else 1))

    def ball(self) -> Any:
        """Return a ball around all values of a bounded function."""
        return self.factor if self.low == 0 else self.factor.union(arb(0))


def envelope(expr: sp.Expr, t: sp.Symbol, start: Any) -> Envelope:
    """Return an envelope of a real function of t >= `start` > 0, or raise NoBound: a later start may do."""

    def visit(node: sp.Expr, ray: bool = True) -> Envelope:
        """Bound a part on the ray, or else at its start alone."""
        result = bound(node, ray)
        if not result.factor.is_finite():
            raise NoBound
        return result

    def bound(node: sp.Expr, ray: bool) -> Envelope:
        if not node.has(t):
            return Envelope(enclose_constant(node, ctx.prec))
        if node == t:
            return Envelope(start, int(ray), int(ray))
        if node.is_Pow and node.exp.has(t):
            return visit(sp.exp(node.exp * sp.log(node.base), evaluate=False), ray)
        if not (node.is_Add or node.is_Mul or node.is_Pow or node.func in (sp.exp, sp.log, *_BOUNDED)):
            raise NoBound
        parts = [visit(part, ray) for part in node.args]
        first = parts[0]
        if node.is_Add or node.is_Mul:
            return _sum(parts) if node.is_Add else reduce(Envelope.times, parts)
        if node.is_Pow:
            power = [Fraction(node.exp.p, node.exp.q)] if node.exp.is_Rational else _ends(parts[1].factor)
            # FLINT's own power is not finite on a ball whose centre is 0.
            whole = node.exp.is_Integer and node.exp > 0
            size = whole_power(first.factor, int(node.exp)) if whole else first.factor ** parts[1].factor
            return Envelope(size, *_product(first[1:], power))
        if node.func is sp.log:
            return _log(first)
        if first.high <= 0:
            return Envelope(getattr(first.ball(), node.func.__name__)())
        if node.func in _BOUNDED:
            return Envelope(arb.union(*map(arb, _BOUNDED[node.func])))
        # By the mean value theorem in log t, exp f(t) = exp f(T) (t/T)^p, where p is a value of t f'(t).
        return Envelope(visit(node.exp, False).factor.exp(), *visit(_elasticity(node.exp, t)).values())

    # Apart, a rising and a falling exponential would give powers that are unbounded on both sides.
    exponent, result = sp.S.Zero, Envelope(arb(1))
    for factor in sp.Mul.make_args(expr):
        base, power = factor.as_base_exp()
        if factor.func is sp.exp:
            exponent += power
        elif base.func is sp.erfc and power.is_positive and visit(base.args[0]).factor > 0:
            # 0 < erfc(u) <= exp(-u^2) for u >= 0.
            exponent -= power * base.args[0] ** 2
            result = result.times(Envelope(arb(0.5, 0.5)))
        else:
            result = result.times(visit(factor))
    return result.times(visit(sp.exp(exponent, evaluate=False)))


@lru_cache(maxsize=64)
def _elasticity(expr: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """Return t f'(t), multiplied out if that is short, so that its leading terms meet."""
    slope = t * expr.diff(t)
    return sp.expand_mul(slope) if sp.count_ops(slope) < _SHORT else slope


def _ends(ball: Any) -> tuple[Any, Any]:
    def below(point: Any) -> Any:
        if abs(point) > _HUGE:
            return _HUGE if point > 0 else -math.inf
        return Fraction(int((point * _HUGE).floor().lower().unique_fmpz()), _HUGE)

    return below(ball.lower()), -below(-ball.upper())


def _product(first: Any, second: Any) -> tuple[Any, Any]:
    corners = [a * b if a and b else 0 for a in first for b in second]
    return min(corners), max(corners)


def _sum(parts: list[Envelope]) -> Envelope:
    lead, *others = sorted(parts, key=lambda part: (part.low, part.high), reverse=True)
    rivals = []
    for part in others:
        if part.high <= lead.low:
            share = Envelope(part.factor, 0 if part.low == lead.high else -1).ball()
            lead = lead._replace(factor=lead.factor + share)
        else:
            rivals.append(part)
    factors, lows, highs = zip(lead, *rivals, strict=True)
    if not rivals or all(factor > 0 for factor in factors) or all(factor < 0 for factor in factors):
        return Envelope(sum(factors), min(lows), max(highs))
    return Envelope(sum(map(abs, factors)) * arb(0, 1), min(lows), max(highs))


def _log(argument: Envelope) -> Envelope:
    """log c + p log s is (log c) s^q for a q from 0 to p / log c, if that is not negative."""
    if argument.high <= 0 and (values := argument.ball()) > 0:
        return Envelope(values.log())
    level = argument.factor.log()
    if not ((level > 0 and argument.low >= 0) or (level < 0 and argument.high <= 0)):
        raise NoBound
    return Envelope(level, 0, _product(argument[1:], _ends(1 / level))[1])


def tail(density: Envelope, point: Envelope, start: Any, degree: int) -> Any:
    """Return K such that the integral of |density point^j| from `start` is at most K |c|^j for j <= degree.

    Here c is the factor of `point`.
    """
    margin = -1 - density.high - (degree * point.high if degree and point.high > 0 else 0)
    if not margin > 0:
        raise NoBound
    return abs(density.factor) * start / arb(fmpq(*Fraction(margin).as_integer_ratio()))
