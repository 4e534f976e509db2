"""The mpmath arithmetic: one element at a time, with the same running bound as float64."""

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from mpmath.libmp import NoConvergence, from_rational

from . import mpmath_functions
from .ball import Ball, Number, plus, whole_power
from .elementary import ELEMENTARY, NEAR, inherited_error
from .plain import Case, count_terms
from .rational import DIVIDES_BY_ZERO, Pair, Rational, Undefined

# mpmath's functions are evaluated with this many more bits, and then trusted to the working precision.
GUARD_BITS = 24
# Reducing an argument of more bits than this, as exp and sin must, takes too long.
MAX_ARGUMENT_BITS = 70_000
_ANY_SIZE = {"log", "log1p", "sqrt", "asin", "acos", "atan", "asinh", "acosh", "atanh"}
_ONE_AT_ZERO = {"exp", "cos", "cosh", "erfc", "erfcx"}


class Undecided(ArithmeticError):
    """This precision is too low to bound some step. The message says which."""


class _Raw:
    """The NumPy functions that `elementary` uses, for mpmath scalars."""

    minimum, maximum, all, any = min, max, bool, bool

    def __init__(self, ctx: Any) -> None:
        self.sqrt, self._ctx = ctx.sqrt, ctx

    def exp(self, x: Any) -> Any:
        if self._ctx.mag(x) > MAX_ARGUMENT_BITS:
            raise Undecided("an exponent is too uncertain")
        return self._ctx.exp(x)

    @staticmethod
    def where(condition: bool, a: Any, b: Any) -> Any:
        return a if condition else b


class Multiprecision:
    """Exact rationals while the formula allows, then balls in an mpmath context of its own."""

    tiny = 0

    def __init__(self) -> None:
        self.ctx = mpmath_functions.Context()
        self.raw = _Raw(self.ctx)
        self.bits = 0

    def set_precision(self, bits: int) -> None:
        self.ctx.prec = bits
        if bits != self.bits:
            self.bits, self.unit = bits, self.ctx.ldexp(1, -bits)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        function = partial(self._elementary if name in ELEMENTARY else self._special, name)
        setattr(self, name, function)
        return function

    @property
    def pi(self) -> Ball:
        return self._computed(+self.ctx.pi, None)

    @property
    def euler(self) -> Ball:
        return self._computed(+self.ctx.euler, None)

    @property
    def i(self) -> Pair:
        return Pair(self, self.ratio(0, 1), self.ratio(1, 1))

    def ratio(self, numerator: int, denominator: int) -> Number:
        return self.rational(Fraction(numerator, denominator))

    def rational(self, value: Fraction) -> Number:
        number = Rational(self, value)
        length = value.numerator.bit_length() + value.denominator.bit_length()
        return number if length <= 8 * self.bits else self.ball(number)

    def complex(self, real: Number, imaginary: Number) -> Number:
        return real if self.exact(imaginary) == 0 else Pair(self, real, imaginary)

    def ball(self, number: Number) -> Ball:
        if type(number) is Ball:
            return number
        if type(number) is Pair:
            a, b = self.ball(number.real), self.ball(number.imag)
            value = self.ctx.mpc(a.value, b.value)
            return Ball(self, value, max(a.roundings, b.roundings), plus(a.error, b.error), 0, False)
        top, bottom = (number if type(number) is int else number.value).as_integer_ratio()
        value = self.ctx.make_mpf(from_rational(top, bottom, self.bits, "n"))
        fits = bottom & (bottom - 1) == 0 and top.bit_length() - (top & -top).bit_length() < self.bits
        return Ball(self, value, 0 if fits else 1, None, 1 if top >= 0 else -1, True)

    def result(self, value: Any, roundings: float, error: Any, sign: int, real: bool, *factors: Ball) -> Ball:
        return Ball(self, value, roundings, error, sign, real)

    def _computed(self, value: Any, error: Any) -> Number:
        if not value and not error:
            return self.ratio(0, 1)
        real = type(value) is self.ctx.mpf
        return Ball(self, value, 2, error, (1 if value >= 0 else -1) if real else 0, real)

    def exact(self, number: Number) -> Any:
        """Return the value of a rational number or of a ball that is exactly zero."""
        if type(number) is Ball:
            return None if number.value or number.error else 0
        return number if type(number) is int else None if type(number) is Pair else number.value

    def unknown(self) -> Any:
        raise Undecided("an argument cannot be told from a singularity or a branch cut")

    def undefined(self, reason: str) -> Number:
        raise Undefined(reason)

    def _evaluate(self, name: str, function: Callable[..., Any], values: list[Any], exact: bool) -> Any:
        ctx = self.ctx
        if name not in _ANY_SIZE and any(x and ctx.mag(x) > MAX_ARGUMENT_BITS for x in values):
            raise Undefined(f"an argument of {name} is past the limit of 2^{MAX_ARGUMENT_BITS}")
        ctx.prec = self.bits + GUARD_BITS
        try:
            value = ctx.convert(function(ctx, *values))
        except (NoConvergence, NotImplementedError, OverflowError):
            raise Undefined(f"mpmath cannot evaluate {name} there") from None
        except (ValueError, ZeroDivisionError):
            value = ctx.nan
        finally:
            ctx.prec = self.bits
        if not ctx.isfinite(value):
            raise (Undefined if exact else Undecided)(f"{name} has no finite value there")
        return +value

    def _library(self, name: str) -> Callable[..., Any]:
        return mpmath_functions.FUNCTIONS.get(name) or (lambda ctx, *args: getattr(ctx, name)(*args))

    def _elementary(self, name: str, number: Number) -> Number:
        exact = self.exact(number)
        if exact == 0 and name in _ONE_AT_ZERO:
            return self.ratio(1, 1)
        if name == "sqrt" and exact is not None and exact >= 0:
            root = Fraction(math.isqrt(exact.numerator), math.isqrt(exact.denominator))
            if root * root == exact:
                return self.rational(root)
        x = self.ball(number)
        certain = not x.radius()
        value = self._evaluate(name, self._library(name), [x.value], certain)
        if name == "sqrt" and x.real and x.error is not None and x.error > NEAR * x.size():
            value = self.ctx.mpc(value)
        return self._computed(value, None if certain else inherited_error(self, ELEMENTARY[name], x, value))

    def _special(self, name: str, *numbers: Number) -> Number:
        exact = self.exact(numbers[0])
        if exact == 0 and name in _ONE_AT_ZERO:
            return self.ratio(1, 1)
        if name == "gamma" and exact is not None and exact.denominator == 1 and 0 < exact <= self.bits:
            return self.ratio(math.factorial(int(exact) - 1), 1)
        return self._probed(name, self._library(name), numbers)

    def _probed(self, name: str, function: Callable[..., Any], numbers: tuple[Number, ...]) -> Number:
        """Evaluate a function, and bound the effect of each argument's error by moving the argument that far.

        The move is so small that the function is nearly linear or quadratic along it. Twice the largest
        change then bounds every change; a pole or a cut within reach shows as a large one.
        """
        ctx, args = self.ctx, [self.ball(number) for number in numbers]
        values, radii = [x.value for x in args], [x.radius() for x in args]
        value = self._evaluate(name, function, values, not any(radii))
        error = None
        for place, (x, radius) in enumerate(zip(args, radii, strict=True)):
            if not radius:
                continue
            if radius * (1 + x.size()) > 2.0**-GUARD_BITS:
                self.unknown()
            change = 0
            for direction in (2, -2) if x.real else (2, -2, 2j, -2j):
                moved = [*values[:place], x.value + direction * radius, *values[place + 1 :]]
                change = max(change, abs(self._evaluate(name, function, moved, False) - value))
            if change > NEAR * abs(value) and change > ctx.ldexp(1, -self.bits // 4):
                self.unknown()
            error = plus(error, 2 * change + 4 * self.unit * abs(value))
        return self._computed(value, error)

    def hyper(self, upper: tuple[Number, ...], lower: tuple[Number, ...], z: Number) -> Number:
        ends = [-a for a in map(self.exact, upper) if a is not None and a <= 0 and a.denominator == 1]
        if ends:
            # A polynomial, summed in this arithmetic so that its zeros are found exactly.
            total = term = self.ratio(1, 1)
            for j in range(count_terms(1, int(min(ends)))[1]):
                for a in upper:
                    term = term * (a + j)
                for b in lower:
                    term = term / (b + j)
                term = term * z / (j + 1)
                total = total + term
            return total
        function = lambda ctx, *args: mpmath_functions.hyper(ctx, len(upper), *args)  # noqa: E731
        return self._probed("hyper", function, (*upper, *lower, z))

    def power(self, base: Number, exponent: Number) -> Number:
        base, n = self._number(base), self.exact(exponent)
        if n is not None and n.denominator == 1 and abs(n) < 2**1100:
            n = int(n)
            return whole_power(base, n) if n > 0 else 1 / whole_power(base, -n) if n else self.ratio(1, 1)
        if self.exact(base) == 0:
            if not self.less(0, self.re(exponent)).holds:
                raise Undefined(DIVIDES_BY_ZERO)
            return base
        if self.exact(base) == 1:
            return base
        return self.exp(self._number(exponent) * self.log(base))

    def _number(self, number: Number) -> Number:
        return self.ratio(number, 1) if type(number) is int else number

    def abs(self, number: Number) -> Number:
        if (exact := self.exact(number)) is not None:
            return self.rational(Fraction(abs(exact)))
        if type(number) is Pair:
            return self.sqrt(number.real**2 + number.imag**2)
        return Ball(self, number.size(), number.roundings + 2 * (not number.real), number.error, 1, True)

    def re(self, x: Number) -> Number:
        if type(x) is Ball and not x.real:
            return Ball(self, x.value.real, 0, x.radius(), 0, True)
        return x.real if type(x) is Pair else self._number(x)

    def im(self, x: Number) -> Number:
        if type(x) is Ball and not x.real:
            return Ball(self, x.value.imag, 0, x.radius(), 0, True)
        return x.imag if type(x) is Pair else self.ratio(0, 1)

    def conjugate(self, x: Number) -> Number:
        return self.complex(self.re(x), -self.im(x))

    def midpoint(self, x: Number) -> Number:
        return Ball(self, x.value, 0, None, x.sign, x.real) if type(x) is Ball else self._number(x)

    def _side(self, a: Number, b: Number, ordered: bool) -> Any:
        """Return a number that is zero if a = b and, if `ordered`, has the sign of a - b."""
        gap = self._number(a) - b
        if (exact := self.exact(gap)) is not None:
            return exact
        gap = self.ball(gap)
        radius = 2 * (gap.radius() or 0)
        if ordered and not gap.real and abs(gap.value.imag) > radius:
            raise Undefined("it compares numbers that are not real")
        side = gap.value.real if ordered else gap.size()
        if abs(side) <= radius:
            raise Undecided("a condition cannot be decided")
        return side

    def less(self, a: Number, b: Number) -> "Truth":
        return Truth(self._side(a, b, ordered=True) < 0)

    def equal(self, a: Number, b: Number) -> "Truth":
        return Truth(self._side(a, b, ordered=False) == 0)

    def maximum(self, a: Number, b: Number) -> Number:
        try:
            return self._number(b if self.less(a, b).holds else a)
        except Undecided:
            gap = self.ball(a) - b
            return self.ball(a).widened(plus(gap.size(), gap.radius()))

    def minimum(self, a: Number, b: Number) -> Number:
        return -self.maximum(-a, -b)

    def floor(self, x: Number) -> Number:
        if (exact := self.exact(x)) is not None:
            return self.ratio(math.floor(exact), 1)
        x = self.ball(x)
        if self.ctx.mag(x.value) > MAX_ARGUMENT_BITS:
            raise Undefined(f"the argument of floor is past the limit of 2^{MAX_ARGUMENT_BITS}")
        nearest = int(self.ctx.nint(x.value.real))
        return self.ratio(nearest - self.less(x, nearest).holds, 1)

    def approximation(self, args: tuple[Number, ...], *forms: Callable[..., tuple[Number]]) -> Number:
        return self._number(forms[2](*args)[0])

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        form = next(form for test, form in cases if test is None or test(*args).holds)
        return tuple(map(self._number, form(*args)))

    def sum(self, args: tuple[Number, ...], first: Number, last: Number, term: Callable[..., Any]) -> Number:
        limits = [self.exact(self.floor(limit)) for limit in (first, last)]
        if not all(self.equal(a, int(b or 0)).holds for a, b in zip((first, last), limits, strict=True)):
            raise Undefined("a limit of a sum is not an integer")
        start, length, sign = count_terms(*(int(limit or 0) for limit in limits))
        total = self.ratio(0, 1)
        for j in range(start, start + length):
            total = total + term(self.ratio(j, 1), *args)[0]
        return total * sign


class Truth:
    """A decided condition, with NumPy's operators."""

    def __init__(self, holds: bool) -> None:
        self.holds = holds

    def __invert__(self) -> "Truth":
        return Truth(not self.holds)

    def __and__(self, other: "Truth") -> "Truth":
        return Truth(self.holds and other.holds)

    def __or__(self, other: "Truth") -> "Truth":
        return Truth(self.holds or other.holds)


_PER_THREAD = threading.local()


def arithmetic() -> Multiprecision:
    """Return this thread's arithmetic."""
    if not hasattr(_PER_THREAD, "arithmetic"):
        _PER_THREAD.arithmetic = Multiprecision()
    return _PER_THREAD.arithmetic
