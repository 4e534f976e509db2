"""Weights that are known through their moments: given ones, closed forms, or integrals."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from ...expressions.constants import enclose_constant
from ...expressions.enclosure import enclose
from ...symbolic.moments import J, closed_form, exactly, summed
from ...symbolic.weights import Weight, checked_limits, checked_moments
from .measures import Measure
from .paths import integrals
from .recurrence import Recurrence, TooWide, from_moments

# Exact moments are formed only to prove that 0 is a node, and only this many.
MAX_EXACT = 100
# Moments about 0 cancel if the mean is far from 0. When more than CENTRED_FROM are needed, they are taken
# about the mean, which is first found with PILOT_BITS bits.
CENTRED_FROM = 20
PILOT_BITS = 128


class ByMoments(Measure):
    def loss(self, count: int) -> int:
        # Measured on normal, gamma and uniform weights: 16 bits a node at n = 100, and 19 at n = 200.
        return math.ceil(count * max(1.4 * math.log2(count) - 2.3, 5) * (0.6 if self.even else 1))

    @abstractmethod
    def balls(self, count: int) -> Any:
        """Return balls around the moments."""

    @abstractmethod
    def exact(self, count: int) -> Any:
        """Return the moments as SymPy expressions, or None."""

    def recurrence(self, count: int) -> Recurrence:
        return from_moments(self.balls(count))

    def rational_recurrence(self, count: int) -> Recurrence | None:
        return _rational_recurrence(self.exact(count)) if count <= MAX_EXACT else None


def _rational_recurrence(moments: list[sp.Expr] | np.ndarray) -> Recurrence | None:
    if moments is None:
        return None
    ratios = []
    for moment in moments:
        if not (ratio := sp.cancel(sp.expand(moment) / moments[0])).is_Rational:
            return None
        ratios.append(fmpq(ratio.p, ratio.q))
    return from_moments(ratios)


def _finite(ends: Any) -> Any:
    return tuple(end if end.is_finite else None for end in ends)


class GivenMoments(ByMoments):
    """The measure of a user's exact moments."""

    def __init__(self, moments: Any, limits: Any, count: int) -> None:
        self.moments = checked_moments(moments, count)
        self._stuck: tuple[int, ...] = ()
        if limits is not None:
            self.limits = _finite(checked_limits(limits)[1:])
        lower, upper = self.limits
        opposite = lower is upper or (lower is not None and -lower == upper)
        self.even = opposite and all(moment == 0 for moment in self.moments[1::2])

    def recurrence(self, count: int) -> Recurrence:
        try:
            return super().recurrence(count)
        except TooWide as error:
            # No ball can show that a beta is 0, as it is for a law on few points. Fractions can.
            if error.args == self._stuck:
                _rational_recurrence(self.moments[: 2 * error.args[0] + 1])
            self._stuck = error.args
            raise

    def balls(self, count: int) -> Any:
        return [enclose_constant(moment, ctx.prec) for moment in self.moments[:count]]

    def exact(self, count: int) -> Any:
        return self.moments[:count]


class WeightMoments(ByMoments):
    """The measure of a user's weight function."""

    def __init__(self, weight: Weight, count: int) -> None:
        self.limits, self.even = _finite(weight.limits), weight.even
        forms = [(piece, closed_form(piece, count)) for piece in weight.pieces]
        self._terms = [term for _, terms in forms for term in terms or ()]
        self._others = [piece for piece, terms in forms if terms is None]
        self._origin = sp.S.Zero

    def recurrence(self, count: int) -> Recurrence:
        if count > CENTRED_FROM and not self.even and self._origin == 0:
            with ctx.workprec(PILOT_BITS):
                mass, first, second = self.balls(3)
                mean, variance = first / mass, second / mass - (first / mass) ** 2
            if mean**2 > 16 * variance.mid():
                mantissa, exponent = map(int, mean.mid().man_exp())
                self._origin = mantissa * sp.Integer(2) ** exponent
        alphas, betas = super().recurrence(count)
        return Recurrence([alpha + enclose_constant(self._origin, ctx.prec) for alpha in alphas], betas)

    def balls(self, count: int) -> Any:
        rest: np.ndarray | int = 0
        if self._others:
            rest, self.status = integrals(self._others, count, self._origin)
        return summed(self._terms, self.even, count, self._origin, _ball, rest)

    def exact(self, count: int) -> Any:
        return None if self._others else summed(self._terms, self.even, count, sp.S.Zero, exactly)


def _ball(expr: sp.Expr, j: int) -> arb:
    if (values := enclose([expr], {J: sp.Integer(j)}, ctx.prec)) is None:
        raise TooWide
    return values[0].real
