"""A float64 value with a running bound on its error, and the rules of its arithmetic."""

from typing import Any, NamedTuple

import numpy as np

from ..arithmetic import Number
from .raw import UNIT, Raw

# Products of two relative errors are dropped, and the bound is itself rounded. This factor on the final
# bound covers both while a relative error stays below MAX_ROUNDINGS units.
SAFETY = 1.01
MAX_ROUNDINGS = 2.0**24
# Terms of one sign pass the larger of their relative errors to their sum at no cost. Past this many units
# that would overcharge a sum whose inexact term is the small one.
SHARED_ROUNDINGS = 24
# A complex product errs by sqrt(5) units (Brent, Percival and Zimmermann, 2007), a quotient by under 8.
COMPLEX_PRODUCT = 3
COMPLEX_QUOTIENT = 8


class Bounded(NamedTuple):
    """A float64 value and a bound on its absolute error, which is infinite where none is known."""

    value: Any
    error: Any


def plus(a: Any, b: Any) -> Any:
    """Add two error terms, of which None is zero."""
    return b if a is None else a if b is None else a + b


class Tracked:
    """A computed `value` within `error + roundings * UNIT * |value|` of the true one.

    `roundings` is one number for a whole array, so products, quotients and sums of one sign cost no array
    operation beyond their own. `error` is None until something can cancel, and NaN where nothing is known.
    `sign` is 1 if the computed values are all known to be at least zero, -1 if at most zero, otherwise 0.
    """

    __slots__ = ("_size", "ar", "error", "real", "roundings", "sign", "value")
    __array_ufunc__ = None

    def __init__(self, ar: Any, value: Any, roundings: float, error: Any, sign: int, real: bool) -> None:
        self.ar = ar
        self.value = value
        self.roundings = roundings
        self.error = error
        self.sign = sign
        self.real = real
        self._size = value if sign > 0 else None

    def size(self) -> Any:
        """Return |value|."""
        if self._size is None:
            self._size = abs(self.value)
        return self._size

    def radius(self) -> Any:
        """Return the whole bound, or None for an exact value."""
        if not self.roundings:
            return self.error
        return plus(self.size() * (self.roundings * UNIT), self.error)

    def widened(self, error: Any) -> "Tracked":
        """Return the same value with more error."""
        return Tracked(self.ar, self.value, self.roundings, plus(self.error, error), self.sign, self.real)

    def __neg__(self) -> "Tracked":
        negative = Tracked(self.ar, -self.value, self.roundings, self.error, -self.sign, self.real)
        if self._size is not None:
            negative._size = self._size
        return negative

    def __add__(self, other: Number) -> "Tracked":
        other = self.ar.track(other)
        return self._sum(other, self.value + other.value, other.sign)

    def __sub__(self, other: Number) -> "Tracked":
        other = self.ar.track(other)
        return self._sum(other, self.value - other.value, -other.sign)

    def _sum(self, other: "Tracked", value: complex | np.ndarray, other_sign: int) -> "Tracked":
        sign = self.sign if self.sign == other_sign else 0
        real = self.real and other.real
        worst = max(self.roundings, other.roundings)
        if worst and (not sign or worst > SHARED_ROUNDINGS):
            return self.ar.result(value, 1, plus(self.radius(), other.radius()), sign, real)
        # Orders, degrees and limits of sums are small multiples of 1/2, and must stay exact.
        exact = not worst and is_short(self.value) and is_short(other.value)
        return self.ar.result(value, 0 if exact else worst + 1, plus(self.error, other.error), sign, real)

    def __mul__(self, other: Number) -> "Tracked":
        free = _is_power_of_two(other)
        other = self.ar.track(other)
        roundings = self.roundings + other.roundings
        if roundings > MAX_ROUNDINGS:
            return self._absolute() * other._absolute()
        if not (free or (is_short(self.value) and is_short(other.value))):
            roundings += 1 if self.real or other.real else COMPLEX_PRODUCT
        error = None if self.error is None else self.error * plus(other.size(), other.error)
        if other.error is not None:
            error = plus(error, other.error * self.size())
        real = self.real and other.real
        sign = 1 if real and other is self else self.sign * other.sign
        return self.ar.result(self.value * other.value, roundings, error, sign, real, self, other)

    def __truediv__(self, other: Number) -> "Tracked":
        free = _is_power_of_two(other)
        other = self.ar.track(other)
        roundings = self.roundings + other.roundings
        if roundings > MAX_ROUNDINGS:
            return self._absolute() / other._absolute()
        if not free:
            # NumPy divides a complex number by a real one through the reciprocal.
            roundings += COMPLEX_QUOTIENT if not other.real else 1 if self.real else 2
        value = self.value / other.value
        if other.error is None:
            error = None if self.error is None else self.error / other.size()
        else:
            least = Raw.maximum(other.size() - SAFETY * other.error, 0)
            error = plus(self.error, abs(value) * other.error) / least
        return self.ar.result(value, roundings, error, self.sign * other.sign, self.real and other.real, self)

    def __pow__(self, exponent: int) -> "Tracked":
        return whole_power(self, exponent)

    def __rsub__(self, other: Number) -> "Tracked":
        return self.ar.track(other) - self

    def __rtruediv__(self, other: Number) -> "Tracked":
        return self.ar.track(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def _absolute(self) -> "Tracked":
        return Tracked(self.ar, self.value, 0, self.radius(), self.sign, self.real)


def whole_power(base: Number, exponent: int) -> Number:
    """Return base ** exponent for a positive integer exponent, by squaring."""
    result = base
    for bit in bin(exponent)[3:]:
        result = result * result
        if bit == "1":
            result = result * base
    return result


def _is_power_of_two(number: Number) -> bool:
    return type(number) is int and number & (number - 1) == 0


def is_short(value: complex | np.ndarray) -> bool:
    """Tell a float64 scalar with so few bits that the sum and the product of two are exact."""
    return isinstance(value, float) and abs(value) < 2.0**24 and float(4 * value).is_integer()
