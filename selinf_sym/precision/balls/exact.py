"""The arithmetic of last resort: one element at a time, in exact rationals while the formula allows.

Rationals keep true zeros, poles and comparisons decidable. Everything else is a ball of FLINT's. A step that
fails raises, with the reason.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from flint import acb, arb, fmpq

from ..arithmetic import Case, Number, Part
from ..branches import MAX_TERMS, Truth, count_terms, nested_terms
from ..data import entries
from ..float64.remainders import SERIES
from ..float64.tracked import whole_power
from .arrays import BALLS, Balls
from .budget import afford
from .functions import FUNCTIONS, MAY_FAIL
from .large_parameters import MAX_PARAMETER

DIVIDES_BY_ZERO = "it divides by zero; if the singularity is removable, give its limit in a Piecewise"
# A hypergeometric polynomial up to this degree is summed here, so that its zeros are found exactly.
MAX_EXACT_DEGREE = 1000
# Past these precisions, a function that FLINT cannot enclose goes to mpmath, and an integral is refused.
MPMATH_BITS = 200
INTEGRAL_BITS = 500
_ZERO = fmpq(0)


class Undefined(ArithmeticError):
    """The formula has no value at these arguments, at any precision. The message says why."""


class Undecided(ArithmeticError):
    """This precision is too low to bound some step. The message says which."""


class Value:
    """A complex number whose parts are each an `fmpq` or an `arb`, so that a zero part stays exactly so."""

    __slots__ = ("ar", "imag", "real")

    def __init__(self, ar: "Rationals", real: arb | fmpq, imag: arb | fmpq = _ZERO) -> None:
        self.ar, self.real, self.imag = ar, ar.tidy(real), imag if imag is _ZERO else ar.tidy(imag)

    def rational(self) -> fmpq | None:
        """Return the value if it is real and rational, and otherwise None."""
        return self.real if self.imag is _ZERO and type(self.real) is fmpq else None

    def ball(self) -> acb | arb:
        return arb(self.real) if self.imag is _ZERO else acb(arb(self.real), arb(self.imag))

    def __neg__(self) -> "Value":
        return Value(self.ar, -self.real, -self.imag)

    def __add__(self, other: Number) -> "Value":
        other = self.ar.value(other)
        return Value(self.ar, self.real + other.real, self.imag + other.imag)

    def __mul__(self, other: Number) -> "Value":
        other = self.ar.value(other)
        a, b, c, d = self.real, self.imag, other.real, other.imag
        return Value(self.ar, a * c) if b is d is _ZERO else Value(self.ar, a * c - b * d, a * d + b * c)

    def __truediv__(self, other: Number) -> "Value":
        other = self.ar.value(other)
        if other.real is other.imag is _ZERO:
            raise Undefined(DIVIDES_BY_ZERO)
        if other.imag is not _ZERO:
            return self * self.ar.conjugate(other) / Value(self.ar, other.real**2 + other.imag**2)
        if not other.real != 0:
            raise Undecided("a divisor cannot be told from zero")
        return Value(self.ar, self.real / other.real, self.imag / other.real)

    def __sub__(self, other: Number) -> "Value":
        return self + -other

    def __rsub__(self, other: Number) -> "Value":
        return -self + other

    def __rtruediv__(self, other: Number) -> "Value":
        return self.ar.value(other) / self

    def __pow__(self, exponent: int) -> "Value":
        return whole_power(self, exponent)

    __radd__ = __add__
    __rmul__ = __mul__


class Rationals:
    """One evaluation at FLINT's current precision, `bits`.

    Afterwards `blame` names a step that left no digit of its value, `used_mpmath` tells whether the result
    rests on mpmath and so is not proved, and `longest` is the time of the slowest call into a library.
    """

    def __init__(self, bits: int, allow_mpmath: bool) -> None:
        self.bits, self.allow_mpmath = bits, allow_mpmath
        self.blame, self.used_mpmath, self.longest = "", False, 0.0
        self.pi, self.i = Value(self, arb.pi()), Value(self, _ZERO, fmpq(1))

    def __getattr__(self, name: str) -> Any:
        if name not in FUNCTIONS:
            raise AttributeError(name)
        return partial(self._call, name, FUNCTIONS[name])

    @property
    def euler(self) -> Value:
        return Value(self, arb.const_euler())

    def tidy(self, part: arb | fmpq) -> arb | fmpq:
        """Return an exact ball as a fraction, a long fraction as a ball, and zero as the one `_ZERO`."""
        if type(part) is arb:
            if not part.is_exact() or abs((pair := part.man_exp())[1]) > 4 * self.bits:
                return part
            part = pair[0] * fmpq(2) ** int(pair[1])
        return _ZERO if not part else part if part.height_bits() <= 8 * self.bits else arb(part)

    def value(self, number: Number) -> Value:
        return number if type(number) is Value else Value(self, fmpq(number))

    def ratio(self, numerator: int, denominator: int) -> Value:
        return Value(self, fmpq(numerator, denominator))

    def undefined(self, reason: str) -> Number:
        raise Undefined(reason)

    def _call(self, name: str, function: Callable[..., Any], *numbers: Number) -> Value:
        args = [self.value(number).ball() for number in numbers]
        afford()
        start = time.thread_time()
        ball = function(*args)
        self.longest = max(self.longest, time.thread_time() - start)
        if ball.is_finite() and ball.rel_accuracy_bits() > 8:
            return Value(self, ball.real, ball.imag)
        exact = all(x.is_exact() for x in args)
        if name in ("erfinv", "erfcinv") and (args[0].imag != 0 or (exact and not ball.is_finite())):
            raise Undefined(f"{name} takes only real arguments strictly between the limits of {name[:-3]}")
        if any(abs(x) > arb(2) ** (self.bits // 2) for x in args):
            reason = f"an argument of {name} is past the limit of 2^{self.bits // 2}"
        elif name in MAY_FAIL and not (args[0] == 1 if name == "zeta" else args[-1].is_zero()):
            reason = f"FLINT finds no digit of {name} there"
        elif exact and not ball.is_finite():
            raise Undefined(f"{name} has no finite value there")
        else:
            reason = f"an argument of {name} cannot be told from a singularity or a branch cut"
        if not ball.is_finite():
            raise Undecided(reason)
        if self._is_lost(ball) and all(x.rel_accuracy_bits() > 8 for x in args):
            self.blame = self.blame or reason
        return Value(self, ball.real, ball.imag)

    def _is_lost(self, ball: acb | arb) -> bool:
        """Tell a ball with no known digit that is also too wide to come from a true zero."""
        return ball.rel_accuracy_bits() <= 8 and not abs(ball) < arb(2) ** (-self.bits // 4)

    def sqrt(self, x: Number) -> Value:
        if (square := self.value(x).rational()) is not None and square > 0:
            root = fmpq(math.isqrt(int(square.p)), math.isqrt(int(square.q)))
            if root * root == square:
                return Value(self, root)
        return self._call("sqrt", FUNCTIONS["sqrt"], x)

    def polygamma(self, order: Number, x: Number) -> Value:
        if (n := _whole(self.value(order))) is None or n < 0:
            raise Undefined("the order of polygamma must be 0, 1, 2, ...")
        if _is_pole(self.value(x)):
            raise Undefined("polygamma has no finite value there")
        return self._call("polygamma", FUNCTIONS["polygamma"], order, x)

    def lowergamma(self, a: Number, x: Number) -> Value:
        if _is_pole(self.value(a)):
            raise Undefined("lowergamma has no finite value there")
        return self._call("lowergamma", FUNCTIONS["lowergamma"], a, x)

    def power(self, base: Number, exponent: Number) -> Value:
        base, n = self.value(base), self.value(exponent).rational()
        if n is not None and n.q == 1 and abs(n) < 2**1100:
            n = int(n.p)
            return whole_power(base, n) if n > 0 else 1 / whole_power(base, -n) if n else self.value(1)
        if base.rational() == 0:
            if not self.less(0, self.re(exponent)).holds:
                raise Undefined(DIVIDES_BY_ZERO)
            return base
        return self._call("power", FUNCTIONS["power"], base, exponent)

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Value:
        upper, lower = tuple(map(self.value, upper)), tuple(map(self.value, lower))
        degree, pole = (
            min((-_whole(a) for a in row if _is_pole(a)), default=math.inf) for row in (upper, lower)
        )
        if pole < degree:
            raise Undefined("hyper has no finite value there")
        if degree <= MAX_EXACT_DEGREE:
            total = term = self.value(1)
            for j in range(int(degree)):
                afford()
                term = term * math.prod(a + j for a in upper) / math.prod(b + j for b in lower) * z / (j + 1)
                total = total + term
            return total
        return self._call("hyper", partial(self._hyper, upper, lower), *upper, *lower, z)

    def _hyper(self, upper: tuple[Value, ...], lower: tuple[Value, ...], *args: Any) -> Any:
        p = len(upper)
        ball = FUNCTIONS["hyper"](args[:p], args[p:-1], args[-1])
        if (
            not ball.is_finite()
            and (p, len(lower)) == (2, 1)
            and all(abs(x) < MAX_PARAMETER for x in args[:3])
        ):
            # FLINT takes a limit where a difference is an integer, which inexact balls cannot show.
            (a, b), (c,) = upper, lower
            gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
            ball = acb(args[3]).hypgeom_2f1(
                *args[:3], **{key: _whole(x) is not None for key, x in gaps.items()}
            )
        lacking = p > max(len(lower), 2) or p > len(lower) + 1
        if not ball.is_finite() and self.allow_mpmath and (lacking or self.bits > MPMATH_BITS):
            from .mpmath_hyper import hyper

            ball, self.used_mpmath = hyper(p, args, self.bits), True
            if ball is None:
                raise Undefined("neither FLINT nor mpmath finds a finite value of hyper there")
        return ball

    def abs(self, x: Number) -> Value:
        x = self.value(x)
        return (
            Value(self, abs(x.real))
            if x.imag is _ZERO
            else self.re(self.sqrt(self.re(x * self.conjugate(x))))
        )

    def re(self, x: Number) -> Value:
        return Value(self, self.value(x).real)

    def im(self, x: Number) -> Value:
        return Value(self, self.value(x).imag)

    def conjugate(self, x: Number) -> Value:
        x = self.value(x)
        return Value(self, x.real, -x.imag)

    def midpoint(self, x: Number) -> Value:
        x = self.value(x)
        return Value(self, *(part.mid() if type(part) is arb else part for part in (x.real, x.imag)))

    def _ordered(self, x: Number) -> Any:
        x = self.value(x)
        if x.imag != 0:
            raise Undefined("it compares numbers that are not real")
        return x.real

    def less(self, a: Number, b: Number) -> Truth:
        gap = self._ordered(self.value(a) - b)
        return _decided(gap < 0, gap >= 0)

    def equal(self, a: Number, b: Number) -> Truth:
        gap = self.value(a) - b
        return _decided(gap.rational() == 0, gap.real != 0 or gap.imag != 0)

    def maximum(self, a: Number, b: Number) -> Value:
        try:
            return self.value(b if self.less(a, b).holds else a)
        except Undecided:
            return Value(self, arb(self._ordered(a)).max(self._ordered(b)))

    def minimum(self, a: Number, b: Number) -> Value:
        return -self.maximum(-a, -b)

    def floor(self, x: Number) -> Value:
        below = self._ordered(x).floor()
        if type(below) is arb and not below.is_exact():
            raise Undecided("the argument of floor cannot be told from an integer")
        return Value(self, below if type(below) is arb else fmpq(below))

    def remainder(self, name: str, terms: int, x: Number) -> Value:
        series = SERIES[name]
        rest = series.function(self, x)
        for j in range(terms):
            coefficient = self.ratio(*series.coefficient(j).as_integer_ratio())
            rest = rest - coefficient * self.power(x, series.first + series.step * j)
        return rest

    def provided(self, value: Number, *positive: Number) -> Number:
        if not all(self.less(0, x).holds for x in positive):
            raise Undefined("it is outside the domain of this form")
        return value

    def approximation(self, args: tuple[Number, ...], value: Part, bound: Part, exact: Part) -> Value:
        return self.value(exact(*args)[0])

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        part = next(part for test, part in cases if test is None or test(*args).holds)
        return tuple(map(self.value, part(*args)))

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Part) -> Value:
        limits = [_whole(self.floor(limit)) for limit in (first, last)]
        if not all(self.equal(a, b or 0).holds for a, b in zip((first, last), limits, strict=True)):
            raise Undefined("a limit of a sum is not an integer")
        start, length, sign = count_terms(*limits)
        total = self.value(0)
        with nested_terms(length):
            for j in range(start, start + length):
                afford()
                total = total + term(self.value(j), *args)[0]
        return total * sign

    def series(self, args: tuple[Number, ...], first: Number, term: Part) -> Value:
        ball = Balls().series(tuple(self.value(x).ball() for x in args), self.value(first).ball(), term)
        if not ball.is_finite():
            raise Undefined("the infinite sum has a term with no value, or no bound on its tail was found")
        if self._is_lost(ball):
            self.blame = self.blame or f"the infinite sum needs more than {MAX_TERMS} terms"
        return Value(self, ball.real, ball.imag)

    def datum(self, table: int, *index: Number) -> Value:
        if None in (places := [_whole(self.value(place)) for place in index]):
            raise Undefined("an index of the data is not an integer")
        return self.ratio(*float(entries(table, *places)).as_integer_ratio())

    def integral(self, args: tuple[Number, ...], low: Number, high: Number, integrand: Part) -> Value:
        if str not in (type(low), type(high)) and (self.value(low) - high).rational() == 0:
            return self.value(0)
        if any(type(x) is Value and x.imag != 0 for x in (low, high)):
            raise Undefined("a limit of the integral is not real")
        low, high = [x if type(x) is str else arb(self._ordered(x)) for x in (low, high)]
        ball = BALLS.integral(tuple(self.value(x).ball() for x in args), low, high, integrand)
        if not ball.is_finite():
            reason = (
                "the integral cannot be enclosed: its integrand may be singular, fall too slowly, or hold a "
                "function with no known bound at an infinite or singular end"
            )
            raise (Undecided if self.bits < INTEGRAL_BITS else Undefined)(reason)
        if self._is_lost(ball):
            self.blame = self.blame or "the integral needs more nodes than are allowed"
        return Value(self, ball.real, ball.imag)


def _whole(x: Value) -> Any:
    number = x.rational()
    return int(number.p) if number is not None and number.q == 1 else None


def _is_pole(x: Value) -> bool:
    return (n := _whole(x)) is not None and n <= 0


def _decided(holds: bool, fails: bool) -> Truth:
    if not (holds or fails):
        raise Undecided("a condition cannot be decided")
    return Truth.certain(holds)
