"""The NumPy arithmetic with a running error bound."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..arithmetic import Number, Part
from ..branches import Truth, count_terms
from ..data import entries
from .elementary import ELEMENTARY, NEAR, STEEPENING, inherited_error
from .plain import COMPOSED, MAX_SQUARED_POWER, Plain, quiet_scipy, ufunc
from .raw import HUGE, TINY, UNIT, Raw
from .remainders import tracked_remainder
from .series import sum_series
from .special import COMPLEX_MODELS, NEVER_NEGATIVE, REAL_MODELS, SHORT_FORMS, SMALL_BETA
from .tracked import MAX_ROUNDINGS, SAFETY, Tracked, plus, whole_power

# The error of the C library's elementary functions, in units of roundoff, as measured by the tests.
REAL_ROUNDINGS = 4
COMPLEX_ROUNDINGS = 16


class Floats(Plain):
    """Float64 or complex128 arrays that carry their error.

    The rules of `Tracked` hold while nothing overflows or underflows. A formula first runs with `careful` off
    and the processor's flags watching for that; if one is raised it runs again and every result is inspected.
    """

    def __init__(self, careful: bool) -> None:
        self.careful = careful
        self.pi = Tracked(self, np.float64(np.pi), 1, None, 1, True)
        self.euler = Tracked(self, np.float64(np.euler_gamma), 1, None, 1, True)
        self.i = Tracked(self, np.complex128(1j), 0, None, 0, False)

    def track(self, number: Any, sign: int | None = None) -> Tracked:
        """Return a tracked number as it is, and an integer or exact float64 values as one."""
        if type(number) is Tracked:
            return number
        if type(number) is int:
            return self.ratio(number, 1)
        if isinstance(number, float):
            return Tracked(self, np.float64(number), 0, None, 1 if number >= 0 else -1, True)
        if number.dtype.kind == "c":
            return self.result(number, 0, None, 0, False)
        return Tracked(self, number, 0, None, int(number.min(initial=0) >= 0) if sign is None else sign, True)

    _number = track

    @lru_cache(maxsize=4096)  # noqa: B019 (the only two instances live as long as the module)
    def ratio(self, numerator: int, denominator: int) -> Tracked:
        number = Fraction(numerator, denominator)
        if number and not TINY < abs(number) < HUGE:
            return self.undefined("a constant is outside the float64 range")
        value = float(number)
        return Tracked(self, np.float64(value), int(value != number), None, 1 if value >= 0 else -1, True)

    def result(
        self, value: Any, roundings: float, error: Any, sign: int, real: bool, *factors: Tracked
    ) -> Tracked:
        """Return the result of an operation. With `factors` it can underflow, unless one of them is zero."""
        number = Tracked(self, value, roundings, error, sign, real)
        return self._inspect(number, bool(factors), factors) if self.careful else number

    def _inspect(self, number: Tracked, can_underflow: bool, factors: tuple[Tracked, ...] = ()) -> Tracked:
        size = number.size()
        if can_underflow and Raw.any(low := size < TINY):
            for factor in factors:
                low = low & (plus(factor.size(), factor.error) != 0)
            number = number.widened(low * TINY)
        if not Raw.all(fits := size < HUGE):
            number = number.widened(Raw.where(fits, 0, np.nan))
        return number

    def undefined(self, reason: str) -> Tracked:
        return Tracked(self, np.float64(np.nan), 0, np.float64(np.nan), 0, True)

    def _function(self, name: str) -> Callable[..., Any]:
        if name in COMPOSED:
            return super()._function(name)
        return partial(self._elementary if name in ELEMENTARY else self._special, name)

    def log1p(self, x: Number) -> Tracked:
        return self._elementary("log1p", x)

    def sqrt(self, x: Number) -> Tracked:
        x = self.track(x)
        if x.real and x.error is None:
            return self.result(np.sqrt(x.value), x.roundings / 2 + 1, None, 1, True)
        return self._elementary("sqrt", x)

    def _elementary(self, name: str, x: Number) -> Tracked:
        x, function = self.track(x), ELEMENTARY[name]
        value = ufunc(name, x.real)(x.value)
        error = inherited_error(function, x, value)
        if not x.real:
            if function.has_cut and not Raw.all(off := function.reach(x, value) > 0):
                # On a cut NumPy goes by the sign of a zero, which SymPy does not have.
                error = plus(error, Raw.where(off, 0, np.nan))
            if name in ("log1p", "expm1"):
                # Their real parts cancel along a curve through zero.
                error = plus(error, COMPLEX_ROUNDINGS * UNIT * np.minimum(x.size(), 1))
        roundings = REAL_ROUNDINGS if x.real else COMPLEX_ROUNDINGS
        return self.result(value, roundings, error, int(x.real and function.positive), x.real, x)

    def _special(self, name: str, *numbers: Number) -> Tracked:
        args = [self.track(number) for number in numbers]
        real = all(x.real for x in args)
        model = (REAL_MODELS if real else COMPLEX_MODELS).get(name)
        if model is None or (name in SHORT_FORMS and len(args) > 1):
            return self.undefined(f"{name} is left to FLINT") * (1 if real else self.i)
        values = [x.value for x in args]
        with np.errstate(all="ignore"), quiet_scipy():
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
                Tracked(self, value, 0, error, int(real and name in NEVER_NEGATIVE), real), True
            )

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Tracked:
        args = tuple(map(self.track, (*upper, *lower, z)))
        reflected: Any = {(1, 1): self._kummer, (2, 1): self._pfaff}.get((len(upper), len(lower)))
        if reflected is None or args[-1].sign > 0 or not all(x.real for x in args):
            return self._series(len(upper), *args)
        return self.piecewise(
            args,
            (lambda *args: self.less(self.midpoint(args[-1]), self.ratio(-1, 2)), reflected),
            (None, lambda *args: (self._series(len(upper), *args),)),
        )[0]

    # For negative z the terms alternate; these two transformations (DLMF 13.2.39, 15.8.1) make it positive.
    def _kummer(self, a: Tracked, b: Tracked, z: Tracked) -> tuple[Tracked]:
        return (self.exp(z) * self._series(1, b - a, b, -z) + self._unless_pole(b),)

    def _pfaff(self, a: Tracked, b: Tracked, c: Tracked, z: Tracked) -> tuple[Tracked]:
        return (self.power(1 - z, -a) * self._series(2, a, c - b, c, z / (z - 1)) + self._unless_pole(c),)

    def _unless_pole(self, lower: Tracked) -> Tracked:
        """Return zero, unknown where the transformations fail: at a lower parameter of 0, -1, -2, ..."""
        pole = (lower.value <= 0) & (lower.value % 1 == 0)
        return self.track(0).widened(Raw.where(pole, np.nan, 0))

    def beta_p(self, a: Number, b: Number, x: Number) -> Tracked:
        return self._beta_tail("beta_p", a, b, x)

    def beta_q(self, a: Number, b: Number, x: Number) -> Tracked:
        return self._beta_tail("beta_q", a, b, x)

    def _beta_tail(self, name: str, *numbers: Number) -> Tracked:
        """Sum the smaller tail (DLMF 8.17.8), or for large parameters ask SciPy."""
        args = tuple(map(self.track, numbers))
        if not all(x.real for x in args):
            return self._special(name, *args)

        def is_large(a: Tracked, b: Tracked, x: Tracked) -> Truth:
            least = np.minimum(a.value, b.value)
            return Truth((least > SMALL_BETA) | (least <= 0) | (a.value + b.value > 170), np.False_)

        def is_below(a: Tracked, b: Tracked, x: Tracked) -> Truth:
            return Truth(x.value * (a.value + b.value + 2) < a.value + 1, np.False_)

        def tail(a: Tracked, b: Tracked, x: Tracked, y: Tracked, wanted: bool) -> tuple[Tracked]:
            lead = self.power(x, a) * self.power(y, b) / a / self.beta(a, b)
            share = lead * self._series(2, a + b, self.track(1), a + 1, x)
            return (share if wanted else 1 - share,)

        return self.piecewise(
            args,
            (is_large, lambda *args: (self._special(name, *args),)),
            (is_below, lambda a, b, x: tail(a, b, x, 1 - x, name == "beta_p")),
            (None, lambda a, b, x: tail(b, a, 1 - x, x, name == "beta_q")),
        )[0]

    def _series(self, count_upper: int, *args: Tracked) -> Tracked:
        given = [(x.value, x.radius()) for x in args]
        value, error = sum_series(given[:count_upper], given[count_upper:-1], given[-1])
        sign = int(all(x.sign > 0 for x in args))
        return Tracked(self, value, 0, error, sign, all(x.real for x in args))

    def power(self, base: Number, exponent: Number) -> Tracked:
        x, y = self.track(base), self.track(exponent)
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

    def _one_where_known(self, x: Tracked) -> Tracked:
        return self.track(1).widened(None if x.error is None else 0 * x.error)

    def abs(self, x: Number) -> Tracked:
        x = self.track(x)
        return Tracked(self, x.size(), x.roundings + (0 if x.real else REAL_ROUNDINGS), x.error, 1, True)

    def re(self, x: Number) -> Tracked:
        x = self.track(x)
        return x if x.real else Tracked(self, x.value.real, 0, x.radius(), 0, True)

    def im(self, x: Number) -> Tracked:
        x = self.track(x)
        return Tracked(self, x.value.imag, 0, x.error if x.real else x.radius(), 0, True)

    def conjugate(self, x: Number) -> Tracked:
        x = self.track(x)
        return Tracked(self, x.value.conjugate(), x.roundings, x.error, x.sign, x.real)

    def midpoint(self, x: Number) -> Tracked:
        x = self.track(x)
        return Tracked(self, x.value, 0, None, x.sign, x.real)

    def _ordered(self, number: Number) -> Tracked:
        """Return a real number. Whether a complex one is real is left to FLINT."""
        x = self.track(number)
        return x if x.real else self.re(x).widened(np.float64(np.nan))

    def floor(self, x: Number) -> Tracked:
        x = self._ordered(x)
        doubt = self.less(x, self.track(np.rint(x.value))).doubt
        error = Raw.where(doubt, np.nan, 0) if Raw.any(doubt) else None
        return Tracked(self, np.floor(x.value), 0, error, x.sign, True)

    def maximum(self, a: Number, b: Number) -> Tracked:
        a, b = self._ordered(a), self._ordered(b)
        value, sign = np.maximum(a.value, b.value), max(a.sign, b.sign)
        if a.error is None and b.error is None:
            return Tracked(self, value, max(a.roundings, b.roundings), None, sign, True)
        # Each argument can raise the maximum by what its error leaves of its distance below.
        excess = [plus(x.value - value, x.radius()) for x in (a, b)]
        return Tracked(self, value, 0, np.maximum(*excess), sign, True)

    def minimum(self, a: Number, b: Number) -> Tracked:
        return -self.maximum(-self.track(a), -self.track(b))

    def less(self, a: Number, b: Number) -> Truth:
        a, b = self._ordered(a), self._ordered(b)
        return Truth(a.value < b.value, self._too_close(a, b))

    def equal(self, a: Number, b: Number) -> Truth:
        a, b = self.track(a), self.track(b)
        return Truth(a.value == b.value, self._too_close(a, b))

    def _too_close(self, a: Tracked, b: Tracked) -> Any:
        radius = plus(a.radius(), b.radius())
        if radius is None:
            return np.False_
        return ~((abs(a.value - b.value) > 2 * radius) | (radius == 0))

    def approximation(self, args: tuple[Number, ...], value: Part, bound: Part, exact: Part) -> Tracked:
        near, reach = (self.track(part(*args)[0]) for part in (value, bound))
        return near.widened(plus(reach.size(), reach.radius()))

    def integral(self, args: tuple[Number, ...], low: Number, high: Number, integrand: Part) -> Tracked:
        # One value of the integrand tells whether the result is complex.
        unknown = self.undefined("an integral is left to FLINT")
        return unknown * integrand(self, unknown, *args)[0]

    def remainder(self, series: str, terms: int, x: Number) -> Tracked:
        """For stable forms: what is left of a function of `remainders.SERIES` after that many terms."""
        return tracked_remainder(series, terms, self._ordered(x))

    def provided(self, value: Number, *positive: Number) -> Tracked:
        """For stable forms: `value`, with no bound unless all the others are surely positive."""
        result = self.track(value)
        for x in map(self._ordered, positive):
            if not Raw.all(holds := x.value > (0 if x.error is None else 2 * x.error)):
                result = result.widened(Raw.where(holds, 0, np.nan))
        return result

    def _integers(self, *numbers: Number) -> tuple[list[Number], Number]:
        """Return the values, and where all of them are integers. Elsewhere they are given as 0."""
        tracked, whole = list(map(self._ordered, numbers)), np.True_
        for x in tracked:
            whole = whole & (x.value % 1 == 0) & (plus(x.size() * UNIT, x.radius()) < NEAR)
        return [Raw.where(whole, x.value, 0) for x in tracked], whole

    def datum(self, table: int, *index: Number) -> Tracked:
        places, whole = self._integers(*index)
        entry = self.track(entries(table, *places))
        return entry if Raw.all(whole) else entry.widened(Raw.where(whole, 0, np.nan))

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part) -> Tracked:
        limits, whole = self._integers(first, last)
        start, length, sign = count_terms(*limits)
        total = self._add_terms(args, start, length, term)
        if Raw.any(sign < 0):
            total = total * self.track(sign * 1.0)
        return total if Raw.all(whole) else total.widened(Raw.where(whole, 0, np.nan))

    def _arrays(self, number: Number) -> tuple[Any, ...]:
        # An error can vary over elements that share one value.
        x = self.track(number)
        return x.value, x.error

    def _rearranged(self, x: Tracked, move: Callable[[Any], Any]) -> Tracked:
        return Tracked(
            self, move(x.value), x.roundings, None if x.error is None else move(x.error), x.sign, x.real
        )

    def _flatten(self, number: Number, shape: Any) -> Tracked:
        return self._rearranged(self.track(number), lambda part: Plain._flatten(self, part, shape))

    def _take(self, number: Number, rows: Any) -> Tracked:
        return self._rearranged(number, lambda part: Plain._take(self, part, rows))

    def _merge(self, shape: Any, places: Any, pieces: Any, doubt: Any) -> Tracked:
        numbers = [self.track(piece) for piece in pieces]
        value = super()._merge(shape, places, [x.value for x in numbers], None)
        roundings = max(x.roundings for x in numbers)
        error = None
        if doubt is not None or roundings > MAX_SQUARED_POWER or any(x.error is not None for x in numbers):
            roundings = 0
            error = super()._merge(shape, places, [plus(0.0, x.radius()) for x in numbers], None)
            if doubt is not None:
                error = Raw.where(doubt.reshape(shape), np.nan, error)
        signs = {x.sign for x in numbers}
        sign = signs.pop() if len(signs) == 1 else 0
        return Tracked(self, value, roundings, error, sign, all(x.real for x in numbers))


_QUICK, _CAREFUL = Floats(careful=False), Floats(careful=True)


def run_bounded(formula: Callable[..., Any], args: Any, errors: Any, signs: Any = None) -> list[Tracked]:
    """Return each output of `formula` at float64 `args`, whose `errors` are None where exact."""
    signs = signs or [None] * len(args)
    try:
        with np.errstate(all="raise"):
            return _run(_QUICK, formula, args, errors, signs)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return _run(_CAREFUL, formula, args, errors, signs)


def _run(ar: Floats, formula: Callable[..., Any], args: Any, errors: Any, signs: Any) -> list[Tracked]:
    numbers = [
        x if e is None else x.widened(e) for x, e in zip(map(ar.track, args, signs), errors, strict=True)
    ]
    outputs = formula(ar, *numbers)
    return [ar.track(x) for x in outputs] if type(outputs) is tuple else [ar.track(outputs)]


def misses(outputs: Sequence[Tracked], rtol: float, atol: float) -> Any:
    """Return where any output is not known to be within the tolerance, or None if all are everywhere."""
    missed = None
    for x in outputs:
        # Dividing by 1 + rtol makes the tolerance relative to the true value.
        spare = rtol / (SAFETY * (1 + rtol)) - x.roundings * UNIT
        if x.error is None and spare >= 0:
            continue
        # On one number, Python's own floats keep clear of the caller's error state.
        allowed = spare * (x.size() if x.value.ndim else math.hypot(x.value.real, x.value.imag))
        if atol:
            allowed += atol / (SAFETY * (1 + rtol))
        meets = np.less_equal(0, allowed) if x.error is None else x.error <= allowed
        if not Raw.all(meets):
            missed = ~meets if missed is None else missed | ~meets
    return missed
