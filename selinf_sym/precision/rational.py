"""Exact rationals for the mpmath arithmetic, which keep true zeros, poles and comparisons decidable."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .ball import Arithmetic, Ball, Number, whole_power

DIVIDES_BY_ZERO = "it divides by zero; if the singularity is removable, give its limit in a Piecewise"


class Undefined(ArithmeticError):
    """The formula has no value at these arguments, at any precision. The message says why."""


def _operation(combine: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Number]:
    def method(self: "Rational", other: Number) -> Number:
        if combine is operator.truediv and self.ar.exact(self if reflected else other) == 0:
            raise Undefined(DIVIDES_BY_ZERO)
        if type(other) is Pair:
            return NotImplemented
        if type(other) is Ball:
            a, b = self.ar.ball(self), other
            return combine(b, a) if reflected else combine(a, b)
        value = other if type(other) is int else other.value
        return self.ar.rational(combine(value, self.value) if reflected else combine(self.value, value))

    return method


class Rational:
    """A fraction, which turns into a ball when it meets one or grows too long."""

    __slots__ = ("ar", "value")

    def __init__(self, ar: Arithmetic, value: Fraction) -> None:
        self.ar = ar
        self.value = value

    def __neg__(self) -> "Rational":
        return Rational(self.ar, -self.value)

    def __pow__(self, exponent: int) -> Number:
        return whole_power(self, exponent)

    __add__ = __radd__ = _operation(operator.add)
    __mul__ = __rmul__ = _operation(operator.mul)
    __sub__ = _operation(operator.sub)
    __rsub__ = _operation(operator.sub, reflected=True)
    __truediv__ = _operation(operator.truediv)
    __rtruediv__ = _operation(operator.truediv, reflected=True)


class Pair:
    """A complex number as two real ones, so that an exactly zero part stays so and a cut is decidable."""

    __slots__ = ("ar", "imag", "real")

    def __init__(self, ar: Arithmetic, real: Number, imag: Number) -> None:
        self.ar = ar
        self.real = real
        self.imag = imag

    def _parts(self, other: Number) -> tuple[Number, Number] | None:
        return None if type(other) is Ball and not other.real else (self.ar.re(other), self.ar.im(other))

    def __neg__(self) -> "Pair":
        return Pair(self.ar, -self.real, -self.imag)

    def __add__(self, other: Number) -> Number:
        if (parts := self._parts(other)) is None:
            return other + self
        return self.ar.complex(self.real + parts[0], self.imag + parts[1])

    def __mul__(self, other: Number) -> Number:
        if (parts := self._parts(other)) is None:
            return other * self
        a, b = parts
        return self.ar.complex(self.real * a - self.imag * b, self.real * b + self.imag * a)

    def __rtruediv__(self, other: Number) -> Number:
        norm = self.real * self.real + self.imag * self.imag
        return Pair(self.ar, self.real / norm, -self.imag / norm) * other

    def __truediv__(self, other: Number) -> Number:
        return self * (self.ar.ratio(1, 1) / other)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __pow__(self, exponent: int) -> Number:
        return whole_power(self, exponent)

    __radd__ = __add__
    __rmul__ = __mul__
