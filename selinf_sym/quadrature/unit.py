"""The rule on [0, 1] from which every other is made.

Its weight is u^(b-1) v^(a-1) with v = 1 - u, scaled to a total of 1. Thus a = alpha + 1, b = beta + 1 and
x = u - v. The arrays hold float64 numbers or FLINT balls.

At a = HALF_LINE the rule is Laguerre's, for u^(b-1) exp(-u) on [0, inf), and only u and the shares count.
"""

import math
from typing import Any, NamedTuple

import numpy as np

# A certified value is proved to this many digits more than asked for, so that it can be rounded correctly.
GUARD_DIGITS = 10
HALF_LINE = math.inf


def shapes(a: Any, b: Any) -> tuple[Any, Any, int]:
    """Return a, b and epsilon, for the kernels that serve both Jacobi's weight and Laguerre's."""
    return (1, b, 0) if a is HALF_LINE else (a, b, 1)


class Scaled(NamedTuple):
    """The numbers value * 2**exponent, which may lie beyond float64. The exponent may be one for all."""

    value: Any
    exponent: Any = 0

    def times(self, other: "Scaled") -> "Scaled":
        return Scaled(self.value * other.value, self.exponent + other.exponent)

    def reversed(self) -> "Scaled":
        return Scaled(self.value[::-1], self.exponent[::-1] if np.ndim(self.exponent) else self.exponent)


def joined(*parts: Scaled) -> Scaled:
    """Return arrays or single numbers, one after another."""
    values = [np.atleast_1d(part.value) for part in parts]
    exponents = [np.full(value.size, part.exponent) for value, part in zip(values, parts, strict=True)]
    return Scaled(np.concatenate(values), np.concatenate(exponents))


class UnitRule(NamedTuple):
    """Ascending nodes in three coordinates, none found by subtracting rounded others, and their weights."""

    u: Any
    v: Any
    x: Any
    shares: Scaled

    def mirrored(self) -> "UnitRule":
        """Return the rule with a and b exchanged."""
        return UnitRule(self.v[::-1], self.u[::-1], 0 - self.x[::-1], self.shares.reversed())
