"""The bound on a tail: an arithmetic of bounds that hold for every s past a point."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from flint import acb, arb

from ..arithmetic import Case, Number
from ..branches import Truth
from ..float64.tracked import whole_power
from .functions import FUNCTIONS, whole

_ZERO, _ONE = arb(0), arb(1)
_UP_TO_ONE = arb(0.5, 0.5)
# f(x)/x is within |x| of 1 for |x| < 1/2.
_LIKE_X = {"sin", "tan", "sinh", "tanh", "asin", "atan", "asinh", "atanh", "expm1", "log1p"}
_ON_THE_LINE = {"sin": arb(0, 1), "cos": arb(0, 1), "tanh": arb(0, 1), "atan": arb(0, 2), "erfc": arb(1, 1)}


class NoBound(ArithmeticError):
    """No bound was found that holds from this start on."""


class GrowthTerm(NamedTuple):
    """size * s^power * exp(rate * s^order). The first three may vary with s inside their balls."""

    size: Any
    power: Any = _ZERO
    rate: Any = _ZERO
    order: Any = _ZERO


class Growing:
    """A constant ball and a term. They are kept apart so that the constants of a difference can cancel."""

    __slots__ = ("ar", "constant", "term")

    def __init__(self, ar: "Growth", constant: acb | arb, term: GrowthTerm) -> None:
        self.ar, self.constant, self.term = ar, constant, term

    def merged(self) -> GrowthTerm:
        return self.ar.add(GrowthTerm(self.constant), self.term)

    def __neg__(self) -> "Growing":
        return Growing(self.ar, -self.constant, self.term._replace(size=-self.term.size))

    def __add__(self, other: Number) -> "Growing":
        other = self.ar.number(other)
        return Growing(self.ar, self.constant + other.constant, self.ar.add(self.term, other.term))

    def __mul__(self, other: Number) -> "Growing":
        if type(other) is Factorial:
            return NotImplemented
        ar, other = self.ar, self.ar.number(other)
        term = ar.add(
            ar.multiply(self.term, other.merged()), ar.multiply(GrowthTerm(self.constant), other.term)
        )
        return Growing(ar, self.constant * other.constant, term)

    def __truediv__(self, other: Number) -> "Growing":
        return self * self.ar.power(other, -1)

    def __sub__(self, other: Number) -> "Growing":
        return self + -other

    def __rsub__(self, other: Number) -> "Growing":
        return -self + other

    def __rtruediv__(self, other: Number) -> "Growing":
        return self.ar.power(self, -1) * other

    def __pow__(self, exponent: int) -> "Growing":
        return whole_power(self, exponent)

    __radd__ = __add__
    __rmul__ = __mul__


class Factorial:
    """rest * s^(speed * s). The last factor waits here to cancel, since it outgrows every exponential."""

    def __init__(self, rest: Growing, speed: arb) -> None:
        self.ar, self.rest, self.speed = rest.ar, rest, speed

    def plain(self) -> Growing:
        if self.speed.is_zero():
            return self.rest
        if not self.speed <= 0:
            raise NoBound
        rate = (self.speed * self.ar.start.log()).upper()
        return self.rest * self.ar.of(GrowthTerm(_UP_TO_ONE, _ZERO, rate, _ONE))

    def __mul__(self, other: Number) -> "Factorial":
        if type(other) is Factorial:
            return Factorial(self.rest * other.rest, self.speed + other.speed)
        return Factorial(self.rest * other, self.speed)

    def __add__(self, other: Number) -> Growing:
        return self.plain() + other

    __radd__, __rmul__ = __add__, __mul__
    __truediv__, __rtruediv__, __pow__ = Growing.__truediv__, Growing.__rtruediv__, Growing.__pow__
    __sub__, __rsub__ = Growing.__sub__, Growing.__rsub__

    def __neg__(self) -> "Factorial":
        return self * -1


class Growth:
    """Functions of s for all s >= `start`, which is at least 1."""

    def __init__(self, start: arb) -> None:
        self.start = start
        self.pi, self.euler, self.i = map(self.number, (arb.pi(), arb.const_euler(), acb(0, 1)))

    def number(self, x: Number) -> Growing:
        if type(x) is Factorial:
            return x.plain()
        return x if type(x) is Growing else Growing(self, arb(x) if type(x) is int else x, GrowthTerm(_ZERO))

    def of(self, term: GrowthTerm) -> Growing:
        return Growing(self, _ZERO, term)

    # Terms.

    def _rates(self, a: GrowthTerm, b: GrowthTerm) -> tuple[arb, arb, arb]:
        """Return both rates at the higher order, and that order."""
        order = a.order if a.order >= b.order else b.order
        first, second = (
            x.rate if x.order == order else x.rate * _UP_TO_ONE * self.start ** (x.order - order)
            for x in (a, b)
        )
        return first, second, order

    def multiply(self, a: GrowthTerm, b: GrowthTerm) -> GrowthTerm:
        first, second, order = self._rates(a, b)
        rate = first + second
        return GrowthTerm(a.size * b.size, a.power + b.power, rate, _ZERO if rate.is_zero() else order)

    def _logarithm(self, order: arb) -> arb:
        """Return the largest value of log(s) / s^order."""
        log = self.start.log()
        return log / self.start**order if order * log > 1 else 1 / (order * _ONE.exp())

    def _without_rise(self, x: GrowthTerm) -> GrowthTerm:
        """Return an upper bound in which a falling exponential has absorbed any positive power."""
        if x.power <= 0 or not x.rate < 0:
            return x
        return GrowthTerm(x.size, _ZERO, x.rate + x.power.upper() * self._logarithm(x.order), x.order)

    def range(self, x: GrowthTerm) -> Any:
        """Return a ball that holds all values of a term, or None if it may grow."""
        if x.size.is_zero() or (x.power.is_zero() and x.rate.is_zero()):
            return x.size
        x = self._without_rise(x)
        if not (x.power <= 0 and x.rate <= 0):
            return None
        return x.size * _UP_TO_ONE * (self.start**x.power * (x.rate * self.start**x.order).exp()).upper()

    def add(self, a: GrowthTerm, b: GrowthTerm) -> GrowthTerm:
        if a.size.is_zero() or b.size.is_zero():
            return b if a.size.is_zero() else a
        for large, small in ((a, b), (b, a)):
            share = self.range(self.multiply(small, GrowthTerm(_ONE, -large.power, -large.rate, large.order)))
            if share is not None:
                return large._replace(size=large.size + share)
        first, second, order = self._rates(a, b)
        size = a.size * _UP_TO_ONE + b.size * _UP_TO_ONE
        return GrowthTerm(size, a.power.max(b.power).upper(), first.max(second).upper(), order)

    def tail(self, x: Number) -> Any:
        """Return a bound on the integral of |x| over s >= start."""
        term = self.number(x).merged()
        if term.rate < 0:
            size, power, rate, order = self._without_rise(term._replace(power=term.power - term.order + 1))
            if rate < 0:
                return abs(size) * self.start**power * (rate * self.start**order).exp() / (-rate * order)
        if term.size.is_zero():
            return _ZERO
        if term.rate <= 0 and term.power < -1:
            return abs(term.size) * self.start ** (term.power + 1) / (-term.power - 1)
        raise NoBound

    # The operations of an arithmetic.

    def __getattr__(self, name: str) -> Callable[..., Growing]:
        if name not in FUNCTIONS or name == "hyper":
            raise NoBound
        return lambda *args: self._call(name, *map(self.number, args))

    def _small(self, x: Growing) -> Any:
        """Return a ball around 1 that is as wide as the term is large, if that is under 1/2."""
        values = self.range(x.term)
        return arb(1, abs(values)) if type(values) is arb and abs(values) < 0.5 else None

    def _call(self, name: str, *args: Growing) -> Growing:
        if name in _LIKE_X and args[0].constant.is_zero() and (factor := self._small(args[0])) is not None:
            return self.of(args[0].term._replace(size=args[0].term.size * factor))
        values = [self.range(x.merged()) for x in args]
        if None not in values:
            ball = FUNCTIONS[name](*values)
        elif name in _ON_THE_LINE and type(args[0].merged().size) is arb:
            ball = _ON_THE_LINE[name]
        else:
            raise NoBound
        if not ball.is_finite():
            raise NoBound
        return self.number(ball) if all(x.term.size.is_zero() for x in args) else self.of(GrowthTerm(ball))

    def ratio(self, numerator: int, denominator: int) -> Growing:
        return self.number(arb(numerator) / denominator)

    def exp(self, x: Number) -> Growing:
        x = self.number(x)
        size, power, rate, order = x.term
        if self._small(x) is not None:
            shape = 1 + self.expm1(self.of(x.term))
        elif (values := self.range(x.term)) is not None:
            shape = self.of(GrowthTerm(values.exp()))
        elif rate.is_zero() and power.is_exact():
            turn = _ONE if type(size) is arb else acb(arb(0, 1), arb(0, 1))
            shape = self.of(GrowthTerm(turn, _ZERO, size.real, power))
        elif type(size) is arb and size < 0 and power >= 0 and (least := rate * self.start**order) > 2:
            # exp(u)/u^2 rises from u = 2 on.
            steep = size * least.lower().exp() / self.start ** (2 * order)
            shape = self.of(GrowthTerm(_UP_TO_ONE, _ZERO, steep.upper(), (2 * order + power).lower()))
        elif type(size) is arb and size < 0 and rate >= 0 and power > 0:
            shape = self.of(GrowthTerm(_UP_TO_ONE, _ZERO, size.upper(), power.lower()))
        else:
            raise NoBound
        return shape * x.constant.exp()

    def log(self, x: Number) -> Growing:
        x = self.number(x)
        if x.term.size.is_zero():
            return self._call("log", x)
        if x.constant.real > 0 and self._small(rest := self.of(x.term) / x.constant) is not None:
            return self.log1p(rest) + x.constant.log()
        size, power, rate, order = x.merged()
        if not (type(size) is arb and size > 0):
            raise NoBound
        slow = _ONE / 16
        logarithm = GrowthTerm(power * _UP_TO_ONE * self._logarithm(slow), slow)
        return self.of(GrowthTerm(size.log())) + self.of(GrowthTerm(rate, order)) + self.of(logarithm)

    def gamma(self, x: Number) -> Number:
        """By Stirling, Gamma(x) = sqrt(2 pi) x^(x - 1/2) exp(-x + theta/(12 x)) with theta in [0, 1]."""
        x = self.number(x)
        b, (a, power, rate, _) = x.constant, x.term
        if not (type(a) is type(b) is arb and a > 0 and power == 1 and rate.is_zero()):
            return self._call("gamma", x)
        # x = a s (1 + u), and log1p(u)/u is within |u| of 1.
        if not abs(u := _UP_TO_ONE * b / (a * self.start)) < 0.5:
            raise NoBound
        rest = (b - 0.5) * (a.log() + u.log1p()) + b * arb(0, abs(u)) + _UP_TO_ONE / (6 * a * self.start)
        size = (2 * arb.pi()).sqrt() * rest.exp()
        return Factorial(self.of(GrowthTerm(size, b - 0.5, a * a.log() - a, _ONE)), a)

    def _all_bounded(self, *args: Number) -> bool:
        return all(self.range(self.number(x).merged()) is not None for x in args)

    def rf(self, x: Number, n: Number) -> Number:
        if self._all_bounded(x, n):
            return self._call("rf", self.number(x), self.number(n))
        return self.gamma(self.number(x) + n) / self.gamma(x)

    def binomial(self, n: Number, k: Number) -> Number:
        n, k = self.number(n), self.number(k)
        if self._all_bounded(n, k):
            return self._call("binomial", n, k)
        return self.gamma(n + 1) / self.gamma(k + 1) / self.gamma(n - k + 1)

    def power(self, base: Number, exponent: Number) -> Number:
        y = self.number(exponent)
        if type(base) is Factorial and y.term.size.is_zero() and type(y.constant) is arb:
            return Factorial(self.power(base.rest, y), base.speed * y.constant)
        x = self.number(base)
        if x.constant.is_zero() and x.term.size.is_zero() and self.less(0, y).holds:
            return x
        if not y.term.size.is_zero() or type(y := y.constant) is not arb:
            return self.exp(self.log(x) * exponent)
        if 0 < (n := whole(y) or 0) <= 64:
            return whole_power(x, n)
        if x.term.size.is_zero():
            return self._call("power", x, self.number(y))
        size, power, rate, order = x.merged()
        if not (size := FUNCTIONS["power"](size, y)).is_finite():
            raise NoBound
        return self.of(GrowthTerm(size, power * y, rate * y, order))

    def sqrt(self, x: Number) -> Growing:
        return self.power(x, arb(0.5))

    def cos(self, x: Number) -> Growing:
        x = self.number(x)
        return 1 - 2 * self.sin(x / 2) ** 2 if self._small(x) is not None else self._call("cos", x)

    def sinh(self, x: Number) -> Growing:
        return (self.exp(x) - self.exp(-x)) / 2

    def cosh(self, x: Number) -> Growing:
        return (self.exp(x) + self.exp(-x)) / 2

    def erfc(self, x: Number) -> Growing:
        x = self.number(x)
        if self.range(x.merged()) is None:
            with suppress(NoBound):
                if self.less(x, 0).holds:
                    return 2 - self.erfc(-x)
                if self.less(1, x).holds:
                    # For x > 1, x erfcx(x) rises from 0.43 to 1/sqrt(pi) = 0.56.
                    return self.exp(-x * x) / x * self.of(GrowthTerm(arb(0.5, 0.1)))
        return self._call("erfc", x)

    def erf(self, x: Number) -> Growing:
        return 1 - self.erfc(x)

    def ndtr(self, x: Number) -> Growing:
        return self.erfc(self.number(x) / -arb(2).sqrt()) / 2

    def log_ndtr(self, x: Number) -> Growing:
        return self.log(self.ndtr(x))

    def abs(self, x: Number) -> Growing:
        term = self.number(x).merged()
        return self.of(term._replace(size=abs(term.size)))

    def undefined(self, reason: str) -> Number:
        raise NoBound

    def less(self, a: Number, b: Number) -> Truth:
        gap = (self.number(b) - a).merged().size
        if type(gap) is not arb or not (gap > 0 or gap <= 0):
            raise NoBound
        return Truth.certain(gap > 0)

    def equal(self, a: Number, b: Number) -> Truth:
        gap = (self.number(b) - a).merged().size
        if not (gap.is_zero() or gap != 0):
            raise NoBound
        return Truth.certain(gap.is_zero())

    def maximum(self, a: Number, b: Number) -> Number:
        return self.number(b if self.less(a, b).holds else a)

    def minimum(self, a: Number, b: Number) -> Number:
        return self.number(a if self.less(a, b).holds else b)

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        part = next(part for test, part in cases if test is None or test(*args).holds)
        return tuple(map(self.number, part(*args)))


def tail_bound(f: Callable[..., Number], start: arb, summed: bool = False) -> arb | acb:
    """Return a ball around 0 that holds the integral of f(ar, s) over s >= start >= 1. It may not be finite.

    With `summed` it holds the sum over the integers past `start`, which is the integral of f at the next
    integer. What has no bound in s may have one in log s, as a lognormal density does.
    """
    with suppress(NoBound):
        term = (ar := Growth(start)).number(f(ar, ar.of(GrowthTerm(_ONE, _ONE)))).merged()
        # Up to the next integer, only the power can make the term larger.
        step = (1 + 1 / start) ** term.power.max(0) if summed else 1
        if (bound := _around_zero(ar.tail(ar.of(term)) * step, term)).is_finite():
            return bound
    with suppress(NoBound):
        if (first := start.log().lower()) >= 1:
            s = (ar := Growth(first)).of(GrowthTerm(_ONE, rate=_ONE, order=_ONE))
            value = s * f(ar, s + _UP_TO_ONE if summed else s)
            return _around_zero(ar.tail(value), value.merged())
    return arb.nan()


def _around_zero(radius: arb, term: GrowthTerm) -> arb | acb:
    return arb(0, radius) if type(term.size) is arb else acb(arb(0, radius), arb(0, radius))
