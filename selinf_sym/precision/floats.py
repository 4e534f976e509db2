"""The NumPy arithmetic with a running error bound."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .ball import MAX_ROUNDINGS, Ball, Number, plus, whole_power
from .elementary import ELEMENTARY, NEAR, STEEPENING, inherited_error
from .plain import COMPOSED, MAX_SQUARED_POWER, Plain, count_terms, ufunc
from .raw import HUGE, TINY, UNIT, Raw
from .series import sum_series
from .special import COMPLEX_MODELS, NEVER_NEGATIVE, REAL_MODELS

# The error of the C library's elementary functions, in units of roundoff, as measured by the tests.
REAL_ROUNDINGS = 4
COMPLEX_ROUNDINGS = 16


class Truth(NamedTuple):
    """Where a condition holds for the computed values, and where their errors could change that."""

    holds: Any
    doubt: Any

    def __invert__(self) -> "Truth":
        return Truth(~self.holds, self.doubt)

    def __and__(self, other: "Truth") -> "Truth":
        possible = (self.holds | self.doubt) & (other.holds | other.doubt)
        return Truth(self.holds & other.holds, (self.doubt | other.doubt) & possible)

    def __or__(self, other: "Truth") -> "Truth":
        return ~(~self & ~other)


class Floats(Plain):
    """Balls of float64 or complex128 arrays.

    The rules of `Ball` hold while nothing overflows or underflows. A formula first runs with `careful` off
    and the processor's flags watching for that; if one is raised it runs again and every result is inspected.
    """

    unit = UNIT
    tiny = TINY
    raw = Raw

    def __init__(self, careful: bool) -> None:
        self.careful = careful
        self.pi = Ball(self, np.float64(np.pi), 1, None, 1, True)
        self.euler = Ball(self, np.float64(np.euler_gamma), 1, None, 1, True)
        self.i = Ball(self, np.complex128(1j), 0, None, 0, False)

    def ball(self, number: Any) -> Ball:
        """Return a ball as it is, and an integer or exact float64 values as a ball."""
        if type(number) is Ball:
            return number
        if type(number) is int:
            return self.ratio(number, 1)
        if isinstance(number, float):
            return Ball(self, np.float64(number), 0, None, 1 if number >= 0 else -1, True)
        if number.dtype.kind == "c":
            return self.result(number, 0, None, 0, False)
        return Ball(self, number, 0, None, int(number.min(initial=0) >= 0), True)

    _number = ball

    @lru_cache(maxsize=4096)  # noqa: B019 (the only two instances live as long as the module)
    def ratio(self, numerator: int, denominator: int) -> Ball:
        number = Fraction(numerator, denominator)
        if number and not TINY < abs(number) < HUGE:
            return self.undefined("a constant is outside the float64 range")
        value = float(number)
        return Ball(self, np.float64(value), int(value != number), None, 1 if value >= 0 else -1, True)

    def result(self, value: Any, roundings: float, error: Any, sign: int, real: bool, *factors: Ball) -> Ball:
        """Return the ball of an operation. With `factors` it can underflow, unless one of them is zero."""
        ball = Ball(self, value, roundings, error, sign, real)
        return self._inspect(ball, bool(factors), factors) if self.careful else ball

    def _inspect(self, ball: Ball, can_underflow: bool, factors: tuple[Ball, ...] = ()) -> Ball:
        size = ball.size()
        if can_underflow and Raw.any(low := size < TINY):
            for factor in factors:
                low = low & (plus(factor.size(), factor.error) != 0)
            ball = ball.widened(low * TINY)
        if not Raw.all(fits := size < HUGE):
            ball = ball.widened(Raw.where(fits, 0, np.nan))
        return ball

    def unknown(self) -> float:
        return np.nan

    def undefined(self, reason: str) -> Ball:
        return Ball(self, np.float64(np.nan), 0, np.float64(np.nan), 0, True)

    def _function(self, name: str) -> Callable[..., Any]:
        if name in COMPOSED:
            return super()._function(name)
        return partial(self._elementary if name in ELEMENTARY else self._special, name)

    def log1p(self, x: Number) -> Ball:
        return self._elementary("log1p", x)

    def sqrt(self, x: Number) -> Ball:
        x = self.ball(x)
        if x.real and x.error is None:
            return self.result(np.sqrt(x.value), x.roundings / 2 + 1, None, 1, True)
        return self._elementary("sqrt", x)

    def _elementary(self, name: str, x: Number) -> Ball:
        x, function = self.ball(x), ELEMENTARY[name]
        value = ufunc(name, x.real)(x.value)
        error = inherited_error(self, function, x, value)
        if not x.real:
            if function.has_cut and not Raw.all(off := function.reach(Raw, x, value) > 0):
                # On a cut NumPy goes by the sign of a zero, which SymPy does not have.
                error = plus(error, Raw.where(off, 0, np.nan))
            if name in ("log1p", "expm1"):
                # Their real parts cancel along a curve through zero.
                error = plus(error, COMPLEX_ROUNDINGS * UNIT * np.minimum(x.size(), 1))
        roundings = REAL_ROUNDINGS if x.real else COMPLEX_ROUNDINGS
        return self.result(value, roundings, error, int(x.real and function.positive), x.real, x)

    def _special(self, name: str, *numbers: Number) -> Ball:
        args = [self.ball(number) for number in numbers]
        real = all(x.real for x in args)
        model = (REAL_MODELS if real else COMPLEX_MODELS).get(name)
        if model is None:
            return self.undefined(f"{name} is left to mpmath") * (1 if real else self.i)
        values = [x.value for x in args]
        with np.errstate(all="ignore"):
            value = ufunc(name)(*values)
            noise, sensitivities = model(*values, value)
            error = UNIT * noise
            radii = [x.radius() for x in args]
            if any(radius is not None for radius in radii):
                for radius, (slope, reach) in zip(radii, sensitivities(), strict=True):
                    if radius is not None:
                        error = error + STEEPENING * radius * slope
                        if not Raw.all(near := radius <= NEAR * reach):
                            error = Raw.where(near, error, np.nan)
            # SciPy clears the processor's flags, so its results are always inspected.
            return self._inspect(
                Ball(self, value, 0, error, int(real and name in NEVER_NEGATIVE), real), True
            )

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Ball:
        args = tuple(map(self.ball, (*upper, *lower, z)))
        reflected: Any = {(1, 1): self._kummer, (2, 1): self._pfaff}.get((len(upper), len(lower)))
        if reflected is None or args[-1].sign > 0 or not all(x.real for x in args):
            return self._series(len(upper), *args)
        return self.piecewise(
            args,
            (lambda *args: self.less(self.midpoint(args[-1]), self.ratio(-1, 2)), reflected),
            (None, lambda *args: (self._series(len(upper), *args),)),
        )[0]

    # For negative z the terms alternate; these two transformations (DLMF 13.2.39, 15.8.1) make it positive.
    def _kummer(self, a: Ball, b: Ball, z: Ball) -> tuple[Ball]:
        return (self.exp(z) * self._series(1, b - a, b, -z) + self._unless_pole(b),)

    def _pfaff(self, a: Ball, b: Ball, c: Ball, z: Ball) -> tuple[Ball]:
        return (self.power(1 - z, -a) * self._series(2, a, c - b, c, z / (z - 1)) + self._unless_pole(c),)

    def _unless_pole(self, lower: Ball) -> Ball:
        """Return zero, unknown where the transformations fail: at a lower parameter of 0, -1, -2, ..."""
        pole = (lower.value <= 0) & (lower.value % 1 == 0)
        return self.ball(0).widened(Raw.where(pole, np.nan, 0))

    def _series(self, count_upper: int, *args: Ball) -> Ball:
        given = [(x.value, x.radius()) for x in args]
        value, error = sum_series(given[:count_upper], given[count_upper:-1], given[-1])
        sign = int(all(x.sign > 0 for x in args))
        return Ball(self, value, 0, error, sign, all(x.real for x in args))

    def power(self, base: Number, exponent: Number) -> Ball:
        x, y = self.ball(base), self.ball(exponent)
        real, y_radius = x.real and y.real, y.radius()
        fixed = y_radius is None and isinstance(y.value, float)
        if fixed and y.value.is_integer() and abs(y.value) <= (MAX_SQUARED_POWER if real else MAX_ROUNDINGS):
            n = int(y.value)
            return whole_power(x, n) if n > 0 else 1 / whole_power(x, -n) if n else self._one_where_known(x)
        if not real:
            return self.exp(y * self.log(x))
        value, sign = np.power(x.value, y.value), int(x.sign > 0)
        if fixed and x.error is None and (roundings := abs(y.value) * x.roundings) < MAX_ROUNDINGS:
            return self.result(value, roundings + REAL_ROUNDINGS, None, sign, True, x)
        # The change in y log x.
        change = None if y_radius is None else y_radius * abs(np.log(x.value))
        if x.roundings or x.error is not None:
            share = plus(x.roundings * UNIT, None if x.error is None else x.error / x.size())
            change = plus(change, share * np.maximum(plus(y.size(), y_radius), 1))
        error = None
        if change is not None:
            error = STEEPENING * change * abs(value)
            if not Raw.all(near := change <= NEAR):
                error = Raw.where(near, error, np.nan)
        return self.result(value, REAL_ROUNDINGS, error, sign, True, x)

    def _one_where_known(self, x: Ball) -> Ball:
        return self.ball(1).widened(None if x.error is None else 0 * x.error)

    def abs(self, x: Number) -> Ball:
        x = self.ball(x)
        return Ball(self, x.size(), x.roundings + (0 if x.real else REAL_ROUNDINGS), x.error, 1, True)

    def re(self, x: Number) -> Ball:
        x = self.ball(x)
        return x if x.real else Ball(self, x.value.real, 0, x.radius(), 0, True)

    def im(self, x: Number) -> Ball:
        x = self.ball(x)
        return Ball(self, x.value.imag, 0, x.error if x.real else x.radius(), 0, True)

    def conjugate(self, x: Number) -> Ball:
        x = self.ball(x)
        return Ball(self, x.value.conjugate(), x.roundings, x.error, x.sign, x.real)

    def midpoint(self, x: Number) -> Ball:
        x = self.ball(x)
        return Ball(self, x.value, 0, None, x.sign, x.real)

    def _ordered(self, number: Number) -> Ball:
        """Return a real ball. Whether a complex one is real is left to mpmath."""
        x = self.ball(number)
        return x if x.real else self.re(x).widened(np.float64(np.nan))

    def floor(self, x: Number) -> Ball:
        x = self._ordered(x)
        doubt = self.less(x, self.ball(np.rint(x.value))).doubt
        error = Raw.where(doubt, np.nan, 0) if Raw.any(doubt) else None
        return Ball(self, np.floor(x.value), 0, error, x.sign, True)

    def maximum(self, a: Number, b: Number) -> Ball:
        a, b = self._ordered(a), self._ordered(b)
        value, sign = np.maximum(a.value, b.value), max(a.sign, b.sign)
        if a.error is None and b.error is None:
            return Ball(self, value, max(a.roundings, b.roundings), None, sign, True)
        # Each argument can raise the maximum by what its error leaves of its distance below.
        excess = [plus(x.value - value, x.radius()) for x in (a, b)]
        return Ball(self, value, 0, np.maximum(*excess), sign, True)

    def minimum(self, a: Number, b: Number) -> Ball:
        return -self.maximum(-self.ball(a), -self.ball(b))

    def less(self, a: Number, b: Number) -> Truth:
        a, b = self._ordered(a), self._ordered(b)
        return Truth(a.value < b.value, self._too_close(a, b))

    def equal(self, a: Number, b: Number) -> Truth:
        a, b = self.ball(a), self.ball(b)
        return Truth(a.value == b.value, self._too_close(a, b))

    def _too_close(self, a: Ball, b: Ball) -> Any:
        radius = plus(a.radius(), b.radius())
        if radius is None:
            return np.False_
        return ~((abs(a.value - b.value) > 2 * radius) | (radius == 0))

    def approximation(self, args: tuple[Number, ...], *forms: Callable[..., tuple[Number]]) -> Ball:
        value, bound = (self.ball(form(*args)[0]) for form in forms[:2])
        return value.widened(plus(bound.size(), bound.radius()))

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Callable[..., Any]) -> Ball:
        limits = self._ordered(first), self._ordered(last)
        whole = np.True_
        for limit in limits:
            whole = whole & (limit.value % 1 == 0) & (plus(limit.size() * UNIT, limit.radius()) < NEAR)
        start, length, sign = count_terms(*(Raw.where(whole, limit.value, 0) for limit in limits))
        total = self._add_terms(args, start, length, term)
        if Raw.any(sign < 0):
            total = total * self.ball(sign * 1.0)
        return total if Raw.all(whole) else total.widened(Raw.where(whole, 0, np.nan))

    def _arrays(self, number: Number) -> tuple[Any, ...]:
        # An error can vary over elements that share one value.
        x = self.ball(number)
        return x.value, x.error

    def _decide(self, truth: Truth) -> tuple[Any, Any]:
        if not Raw.any(truth.doubt):
            return truth.holds, None
        holds, doubt = np.broadcast_arrays(*truth)
        return holds, doubt

    def _rearranged(self, x: Ball, move: Callable[[Any], Any]) -> Ball:
        return Ball(self, move(x.value), x.roundings, move(x.error), x.sign, x.real)

    def _flatten(self, number: Number, shape: Any) -> Ball:
        return self._rearranged(self.ball(number), lambda part: Plain._flatten(self, part, shape))

    def _take(self, number: Number, rows: Any) -> Ball:
        return self._rearranged(number, lambda part: Plain._take(self, part, rows))

    def _merge(self, shape: Any, places: Any, pieces: Any, doubt: Any) -> Ball:
        balls = [self.ball(piece) for piece in pieces]
        value = super()._merge(shape, places, [x.value for x in balls], None)
        roundings = max(x.roundings for x in balls)
        error = None
        if doubt is not None or roundings > MAX_SQUARED_POWER or any(x.error is not None for x in balls):
            roundings = 0
            error = super()._merge(shape, places, [plus(0.0, x.radius()) for x in balls], None)
            if doubt is not None:
                error = Raw.where(doubt.reshape(shape), np.nan, error)
        signs = {x.sign for x in balls}
        sign = signs.pop() if len(signs) == 1 else 0
        return Ball(self, value, roundings, error, sign, all(x.real for x in balls))


_QUICK, _CAREFUL = Floats(careful=False), Floats(careful=True)


def run_bounded(formula: Callable[..., Any], args: Any, errors: Any) -> list[Ball]:
    """Return the ball of each output of `formula` at float64 `args`, whose `errors` are None where exact."""
    try:
        with np.errstate(all="raise"):
            return _run(_QUICK, formula, args, errors)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return _run(_CAREFUL, formula, args, errors)


def _run(ar: Floats, formula: Callable[..., Any], args: Any, errors: Any) -> list[Ball]:
    balls = [ar.ball(x) if e is None else ar.ball(x).widened(e) for x, e in zip(args, errors, strict=True)]
    outputs = formula(ar, *balls)
    return [ar.ball(x) for x in outputs] if type(outputs) is tuple else [ar.ball(outputs)]
