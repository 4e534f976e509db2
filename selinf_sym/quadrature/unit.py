"""The rule on [0, 1] from which every other is made.

Its weight is u^(b-1) v^(a-1) with v = 1 - u, scaled to a total of 1. Thus a = alpha + 1, b = beta + 1 and
x = u - v. The arrays hold float64 numbers or FLINT balls.
"""

from typing import Any, NamedTuple

import numpy as np

# A certified value is proved to this many digits more than asked for, so that it can be rounded correctly.
GUARD_DIGITS = 10


class Scaled(NamedTuple):
    """The numbers value * 2**exponent, which may lie beyond float64. The exponent may be one for all."""

    value: Any
    exponent: Any = 0

    def times(self, other: "Scaled") -> "Scaled":
        return Scaled(self.value * other.value, self.exponent + other.exponent)


class UnitRule(NamedTuple):
    """Ascending nodes in three coordinates, none found by subtracting rounded others, and their weights."""

    u: Any
    v: Any
    x: Any
    shares: Scaled

    def mirrored(self) -> "UnitRule":
        """Return the rule with a and b exchanged."""
        shares, exponent = self.shares
        if isinstance(exponent, np.ndarray):
            exponent = exponent[::-1]
        return UnitRule(self.v[::-1], self.u[::-1], 0 - self.x[::-1], Scaled(shares[::-1], exponent))
