"""Exact rationals for the mpmath arithmetic, which keep true zeros, poles and comparisons decidable."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .ball import Arithmetic, Ball, Number, whole_power


class Undefined(ArithmeticError):
    """The formula has no value at these arguments, at any precision. The message says why."""


def _operation(combine: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Number]:
    def method(self: "Rational", other: Number) -> Number:
        if type(other) is Ball:
            a, b = self.ar.ball(self), other
            return combine(b, a) if reflected else combine(a, b)
        value = other if type(other) is int else other.value
        try:
            return self.ar.rational(combine(value, self.value) if reflected else combine(self.value, value))
        except ZeroDivisionError:
            raise Undefined("it divides by zero") from None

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
