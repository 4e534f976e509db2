"""Enclosures of definite integrals and infinite sums, of a formula over an arithmetic.

The error bounds of `panels` need the integrand's size on complex balls where it is analytic. An infinite or
singular end is cut off where `growth` proves the rest to be negligible.
"""

from collections.abc import Callable, Sequence
from functools import partial

from flint import acb, arb, ctx

from ..arithmetic import Arithmetic, Case, Number, Part
from ..branches import Truth, count_terms
from .budget import afford
from .cuts import CUTS, no_cuts
from .functions import FUNCTIONS, NAN, whole
from .growth import tail_bound
from .panels import ONE, Ball, Path, Unsettled, enclose_moments, log2

# The integral is sought to this many bits less than the working precision.
SLACK_BITS = 48
MAX_SUMMED = 1024
# On the real line these follow one analytic function, and then another.
_PIECEWISE_ANALYTIC = {"abs": "real_abs", "floor": "real_floor", "maximum": "real_max", "minimum": "real_min"}


class Integrand:
    """The arithmetic of `balls` on wide balls, as inside an integral.

    With `analytic` the variable is a complex ball, and a result is finite only if it is analytic there.
    A real ball then stands for a constant.
    """

    def __init__(self, balls: Arithmetic, analytic: bool) -> None:
        self._balls, self._analytic = balls, analytic

    def __getattr__(self, name: str) -> Number:
        operation = getattr(self._balls, name)
        if name not in FUNCTIONS:
            return operation
        if name not in CUTS:
            operation = partial(self._along_the_line, name, operation)
        elif self._analytic and CUTS[name] is not no_cuts:
            operation = partial(self._off_cuts, CUTS[name], operation)
        setattr(self, name, operation)
        return operation

    def _off_cuts(
        self, cuts: Callable[..., list[Ball]], operation: Callable[..., Ball], *args: Number
    ) -> Ball:
        moving = (z for z in cuts(self._balls, *args) if type(z) is acb)
        return operation(*args) if all(z.real > 0 or z.imag != 0 for z in moving) else NAN

    def _along_the_line(self, name: str, operation: Callable[..., Ball], *args: Number) -> Ball:
        """A function that is not analytic may still follow one that is, if its arguments are real."""
        if acb not in map(type, args):
            return operation(*args)
        if not (self._analytic and name in _PIECEWISE_ANALYTIC):
            return NAN
        return getattr(acb, _PIECEWISE_ANALYTIC[name])(*map(acb, args), analytic=True)

    def less(self, a: Number, b: Number) -> Truth:
        return self._balls.less(a.real, b.real) if self._analytic else self._balls.less(a, b)

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        (test, part), *rest = cases
        if self._analytic or test is None:
            return self._balls.piecewise(args, *cases)
        holds, doubt = test(*args)
        if not doubt:
            return self.piecewise(args, *([(None, part)] if holds else rest))
        # A ball that holds a jump takes the values of both sides.
        sides = zip(self.piecewise(args, (None, part)), self.piecewise(args, *rest), strict=True)
        return tuple(a.union(b) if type(a) is type(b) else acb(a).union(acb(b)) for a, b in sides)

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part) -> Number:
        if None in (limits := [None if type(x) is acb else whole(arb(x)) for x in (first, last)]):
            return NAN
        start, length, sign = count_terms(*limits)
        return sign * sum((term(arb(j), *args)[0] for j in range(start, start + length)), arb(0))


class _Integral:
    """An integrand, and the paths that lead over its range."""

    def __init__(self, arithmetics: Sequence[Integrand], integrand: Part, args: Sequence[Ball]) -> None:
        self._arithmetics, self._integrand, self._args = arithmetics, integrand, args

    def at(self, t: Ball, analytic: bool) -> Ball:
        value = self._integrand(self._arithmetics[analytic], t, *self._args)[0]
        return arb(value) if type(value) is int else value

    def is_smooth_at(self, end: Ball) -> bool:
        radius = arb(0, (1 + abs(end)) * arb(2) ** -40)
        return bool(end.is_finite() and self.at(end + acb(radius, radius), True).is_finite())

    def line(self, start: Ball, slope: Ball, sign: int = 1) -> Path:
        return Path(lambda u: (ONE, self.at(start + slope * u, type(u) is acb) * slope * sign))

    def to_end(self, middle: Ball, end: Ball, sign: int) -> Path:
        """Return the path from the middle to an end that may be infinite or singular."""
        near = end.is_finite()
        start, slope = (end, middle - end) if near else (middle, arb(1 if end > 0 else -1))
        plain = self.line(start, slope, -sign if near else sign)

        def closely(u: Ball) -> tuple[Ball, Ball]:
            # Near an end other than zero, t needs that many more bits.
            with ctx.workprec(ctx.prec - min(int(log2(u)), 0)):
                return plain.at(u)

        def in_s(ar: Arithmetic, s: Number) -> Number:
            u = 1 / s if near else s
            return self._integrand(ar, u * slope + start, *self._args)[0] * (u * u if near else 1) * slope

        def tail(u: arb, _: int) -> tuple[Ball, arb]:
            return tail_bound(in_s, 1 / u if near else u), ONE

        path = Path(closely if near and not end.is_zero() else plain.at, 1, tail, 0.5 if near else 2)
        if near and (self.is_smooth_at(end) or not path.has_bounded_tail()):
            return plain
        if not (near or path.has_bounded_tail()):
            raise Unsettled
        return path

    def paths(self, low: Ball, high: Ball) -> list[Path]:
        if self.is_smooth_at(low) and self.is_smooth_at(high):
            return [self.line(low, high - low)]
        inside = [
            x + (1 if other > x.real else -1)
            for x, other in ((low, high), (high, low))
            if not other.is_finite()
        ]
        middle = (low + high) / 2 if not inside else inside[0] if len(inside) == 1 else arb(0)
        middle = middle.mid() if type(middle) is arb else middle
        return [self.to_end(middle, low, -1), self.to_end(middle, high, 1)]


def enclose_integral(
    arithmetics: Sequence[Integrand], integrand: Part, low: Ball, high: Ball, args: Sequence[Ball]
) -> Ball:
    """Return a ball that holds the integral of integrand(ar, t, *args) along a straight line, or NaN.

    A limit may be exactly infinite. The arithmetics are those without and with `analytic`.
    """
    low, high = (x.real if x.imag.is_zero() else x for x in (low, high))
    if not all(x.is_finite() for x in args) or not all(x.is_finite() or abs(x.real) > 0 for x in (low, high)):
        return NAN
    try:
        paths = _Integral(arithmetics, integrand, args).paths(low, high)
        return enclose_moments(paths, 1, max(ctx.prec - SLACK_BITS, 24))[0]
    except Unsettled:
        return NAN


def enclose_series(
    ar: Arithmetic, term: Callable[[Arithmetic, Number], Number], most: int = MAX_SUMMED
) -> Ball:
    """Return a ball that holds the sum of term(ar, j) over j >= 0. It is wide if `most` terms are too few."""
    total, done, last = arb(0), 0, 4
    while (last := 4 * last) <= most:
        afford()
        if (rest := tail_bound(term, arb(last), summed=True)).is_finite():
            total, done = sum((term(ar, arb(j)) for j in range(done, last + 1)), total), last + 1
            if log2(rest) < log2(total) - ctx.prec + SLACK_BITS:
                break
    return total + rest
