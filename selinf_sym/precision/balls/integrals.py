"""Enclosures of definite integrals, by FLINT's Gauss-Legendre rules with proved error bounds.

Those bounds need the integrand's size on complex balls where it is analytic. An infinite or singular end is
approached on a logarithmic scale, and cut off where `growth` proves the rest to be negligible.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from flint import acb, arb, ctx

from ..._contexts import flint_precision
from ..arithmetic import Case, Number, Part
from ..branches import Truth, count_terms
from .functions import FUNCTIONS, MEROMORPHIC, NAN, real_part, whole
from .growth import Growth, GrowthTerm, NoBound
from .large_parameters import integrate

# The integral is sought to this many bits less than the working precision.
SLACK_BITS = 48
# For each bit sought. A jump or a kink takes about 60, and a smooth integrand 2.
EVALUATIONS = 200
SAMPLES = 16
# FLINT wants an error strictly below its tolerance, so with 0 it would never accept an integrand that is 0.
LEAST_TOLERANCE = arb(2) ** -(2**24)
# An end is cut off at s = 2^k, for the first k of these that will do.
CUTS = [factor << shift for shift in range(14) for factor in (2, 3)]

_FROM_ZERO = """log sqrt loggamma ei ci chi expint gamma_p gamma_q lowergamma uppergamma
    besselj bessely besseli besselk ive"""
# A function is analytic where this, of its last argument, is off the negative axis.
_CUTS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_FROM_ZERO.split(), lambda z: z),
    **dict.fromkeys(("atan", "asinh"), lambda z: 1 + z * z),
    **dict.fromkeys(("asin", "acos", "atanh"), lambda z: 1 - z * z),
    **dict.fromkeys(("beta_p", "beta_q", "lowerbeta"), lambda z: z * (1 - z)),
    **dict.fromkeys(("elliptic_k", "polylog"), lambda z: 1 - z),
    **dict.fromkeys(("rf", "binomial", "polygamma"), lambda z: acb(1)),
    "log1p": lambda z: 1 + z,
    "acosh": lambda z: z - 1,
    "log_ndtr": FUNCTIONS["ndtr"],
}
# On the real line these follow one analytic function, and then another.
_PIECEWISE_ANALYTIC = {"abs": "real_abs", "floor": "real_floor", "maximum": "real_max", "minimum": "real_min"}


def _off_cut(z: Any) -> bool:
    return bool(z.real > 0 or z.imag != 0)


class _Integrand:
    """The arithmetic of `balls` inside an integral.

    With `analytic` the variable is a complex ball, and a result is finite only if it is analytic there.
    A real ball then stands for a constant. Without `analytic` the variable is real.
    """

    def __init__(self, balls: Any, analytic: bool) -> None:
        self._balls, self._analytic = balls, analytic

    def __getattr__(self, name: str) -> Any:
        operation = getattr(self._balls, name)
        if name in FUNCTIONS and name not in MEROMORPHIC:
            operation = partial(self._call, name, operation)
        setattr(self, name, operation)
        return operation

    def _call(self, name: str, operation: Callable[..., Any], *args: Any) -> Any:
        if acb not in map(type, args):
            return operation(*args)
        if name in _PIECEWISE_ANALYTIC or name in ("re", "im", "conjugate"):
            if not (self._analytic and name in _PIECEWISE_ANALYTIC):
                return NAN
            return getattr(acb, _PIECEWISE_ANALYTIC[name])(*map(acb, args), analytic=True)
        entire = (
            name in ("besselj", "besseli") and type(args[0]) is not acb and whole(arb(args[0])) is not None
        )
        if self._analytic and not entire and not (name in _CUTS and _off_cut(_CUTS[name](acb(args[-1])))):
            return NAN
        return acb(operation(*args))

    def power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is int and exponent == 2:
            return base * base
        moves = self._analytic and type(base) is acb
        if moves and not _off_cut(base) and (type(exponent) is acb or whole(arb(exponent)) is None):
            return NAN
        return self._balls.power(base, exponent)

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Number:
        if not self._analytic or acb not in map(type, (*upper, *lower, z)):
            return self._balls.hyper(upper, lower, z)
        analytic = len(upper) <= len(lower) or (len(upper) == len(lower) + 1 and _off_cut(1 - z))
        return acb(self._balls.hyper(upper, lower, z)) if analytic else NAN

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
    def __init__(self, balls: Any, integrand: Part, args: Sequence[Any]) -> None:
        self._arithmetics = _Integrand(balls, False), _Integrand(balls, True)
        self._integrand, self._args = integrand, args
        self._bits, self.least_tolerance = ctx.prec - SLACK_BITS, LEAST_TOLERANCE

    def at(self, t: Any, analytic: bool) -> Any:
        variable = t if analytic else t.real
        return acb(self._integrand(self._arithmetics[analytic], variable, *self._args)[0])

    def is_smooth_at(self, end: Any) -> bool:
        radius = arb(0, (1 + abs(end)) * arb(2) ** -40)
        return self.at(acb(end + radius, radius), True).is_finite()

    def tolerance(self, function: Callable[..., Any], low: Any, high: Any) -> Any:
        """Return a negligible error, from a few values. Too small a one only costs time."""
        values = (function(acb(low + (high - low) * (j + 0.5) / SAMPLES), False) for j in range(SAMPLES))
        size = max((abs(x).mid() for x in values if x.is_finite()), default=arb(0))
        return max((size * abs(high - low) / SAMPLES * arb(2) ** -self._bits).mid(), self.least_tolerance)

    def between(self, function: Callable[..., Any], low: Any, high: Any, tolerance: Any = None) -> Any:
        return integrate(
            function,
            low,
            high,
            rel_tol=arb(2) ** -self._bits,
            abs_tol=self.tolerance(function, low, high) if tolerance is None else tolerance,
            eval_limit=EVALUATIONS * self._bits,
            use_heap=True,
        )

    def to_end(self, start: Any, end: Any) -> Any:
        """Integrate from a point to an end, with t = offset + slope s^power for s from 1 to infinity."""
        if end.is_finite():
            offset, slope, power = end, start - end, -1
        else:
            slope, power = arb(1 if end > 0 else -1), 1
            offset = start - slope

        def stretched(u: Any, analytic: bool) -> Any:
            step = slope * (power * u).exp()
            return self.at(offset + step, analytic) * step * power

        def bounds() -> Iterator[tuple[int, Any, Any]]:
            """Yield cuts, with a bound on the rest and the integrand's growth. A lognormal needs log s."""
            in_s = GrowthTerm(slope, arb(power)), GrowthTerm(slope, arb(power - 1))
            in_log = (GrowthTerm(slope, rate=arb(power), order=arb(1)),) * 2
            for cut in CUTS:
                for first, (step, rise) in (arb(2) ** cut, in_s), ((cut * arb.const_log2()).lower(), in_log):
                    ar = Growth(first)
                    with suppress(NoBound):
                        value = self._integrand(ar, offset + ar.of(step), *map(ar.number, self._args))[0]
                        yield cut, ar.tail(ar.of(rise) * value), value

        tolerance = None
        for cut, rest, value in bounds():
            # Near an end other than zero, t needs that many more bits.
            with flint_precision(ctx.prec + (cut if power < 0 and not offset.is_zero() else 0)):
                last = cut * arb.const_log2()
                if tolerance is None:
                    tolerance = self.tolerance(stretched, arb(0), last)
                if rest <= tolerance:
                    body = self.between(stretched, arb(0), last, tolerance)
                    return body + acb(
                        arb(0, rest), 0 if body.imag.is_zero() and _is_real(value) else arb(0, rest)
                    )
        return self.between(self.at, start, end) if end.is_finite() else acb(NAN)


def _is_real(x: Any) -> bool:
    return type(x) is int or type(x.merged().size) is arb


def enclose_integral(balls: Any, integrand: Part, low: Any, high: Any, args: Sequence[Any]) -> Any:
    """Return a ball that holds the integral of integrand(ar, t, *args). A limit may be exactly infinite."""
    low, high = real_part(low), real_part(high)
    if not all(x.is_finite() for x in args) or not all(x.is_finite() or abs(x) > 0 for x in (low, high)):
        return NAN
    integral = _Integral(balls, integrand, args)
    smooth = [x.is_finite() and integral.is_smooth_at(x) for x in (low, high)]
    if all(smooth):
        value = integral.between(integral.at, low, high)
    else:
        inside = [x + (1 if other > x else -1) for x, other in ((low, high), (high, low)) if x.is_finite()]
        middle = ((low + high) / 2 if len(inside) == 2 else inside[0] if inside else arb(0)).mid()
        # One half may be 0 but for a jump at the middle, and so have no scale of its own.
        reach = abs(high - low) / 4 if len(inside) == 2 else arb(1)
        integral.least_tolerance = integral.tolerance(integral.at, middle - reach, middle + reach)
        first, second = (
            integral.between(integral.at, middle, x) if is_smooth else integral.to_end(middle, x)
            for x, is_smooth in zip((low, high), smooth, strict=True)
        )
        value = second - first
    return NAN if not value.is_finite() else value.real if value.imag.is_zero() else value
