"""Values that have no enclosure: improper integrals, infinite series and limits.

`Estimator` and `SecondEstimator` use methods that share no node and no formula. Each answers only if it has
converged, with a ball whose radius is an estimate of the error and not a bound.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count, pairwise
from typing import Any, Self

import sympy as sp
from flint import acb, arb, ctx

from ..._contexts import flint_precision
from ...expressions.enclosure import NAN, BallFunction, Evaluator, NotEnclosed, Point, certified_integral
from ..conditions.kinks import cuts, switches, zeros

# The working precision is this many times the accuracy, to leave room for cancellation near the ends.
SPARE = 4
INNER_MARGIN = 256
MAX_HALVINGS = 7
MAX_DIRECT_TERMS = 2000
_WAVES = (sp.sin, sp.cos, sp.besselj, sp.bessely, sp.sinc)


class NotConverged(NotEnclosed):
    """An integral, a series or a limit diverges, or converges too slowly for these methods."""


class Budget:
    """A count of evaluations, so that the effort does not depend on the speed of the machine."""

    def __init__(self, evaluations: int) -> None:
        self.left = evaluations

    def spend(self, evaluations: int = 1) -> None:
        self.left -= evaluations
        if self.left < 0:
            raise NotConverged


def _size(z: acb) -> arb:
    return z.abs_upper()


def _widened(value: acb, error: arb) -> acb:
    spread = arb(0, _size(acb(error)))
    return value + acb(spread, 0 if value.imag.is_zero() else spread)


@lru_cache(maxsize=1 << 15)
def _node(index: int, infinite: bool, bits: int) -> tuple[acb, arb, bool]:
    """Return a node's distance from an end of (0, 1) or (0, oo), its weight, and if that end is 1."""
    # The shift keeps a pole from cancelling against its mirror image.
    tau = arb(index) / (4 << MAX_HALVINGS) + arb(1) / 61
    y, slope = arb.pi() * tau.sinh(), arb.pi() * tau.cosh()
    if infinite:
        d = (y / 2).exp()
        return acb(d), d * slope / 2, False
    d = 1 / (1 + abs(y).exp())
    return acb(d), d * (1 - d) * slope, bool(y > 0)


@lru_cache(maxsize=64)
def _distance(outer_variables: int) -> sp.Symbol:
    """Return the variable of an integral, which differs from those of the integrals around it."""
    return sp.Dummy(f"d{outer_variables}", positive=True)


@lru_cache(maxsize=512)
def _from_end(body: sp.Expr, t: sp.Symbol, d: sp.Symbol, end: sp.Expr, step: sp.Expr) -> sp.Expr:
    """Return an integrand in the distance d from an end, so that 1 - t loses nothing near t = 1."""
    shifted = body.subs(t, end + step * d) * step
    return (
        shifted.replace(lambda e: e.is_Add and e.has(d) and e.is_polynomial(d), sp.expand) if end else shifted
    )


def _frequencies(body: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    angles = {wave.args[-1] for wave in body.atoms(*_WAVES)}
    angles |= {power.args[0].coeff(sp.I) for power in body.atoms(sp.exp)}
    return [slope for angle in angles if t in angle.free_symbols and not (slope := angle.diff(t)).has(t)]


class Estimator(Evaluator):
    """By double exponential quadrature, and by sums that fade smoothly into an integral."""

    # Where the first and the second window, or far point, are put.
    REACH = 1.0, 1.5

    def __init__(self, point: Point, budget: Budget) -> None:
        super().__init__(point)
        self.budget = budget
        self.bits = ctx.prec // SPARE
        self.tolerance = arb(2) ** -self.bits
        self.distance = _distance(len(point))

    def at(self, x: sp.Symbol, value: Any) -> Self:
        self.budget.spend(5)
        if isinstance(value, acb) and not value.rad() <= self.tolerance * _size(value):
            raise NotEnclosed
        inner = type(self)(self.point | {x: value}, self.budget)
        # An inner error must not keep the outer method from converging.
        inner.tolerance = self.tolerance / INNER_MARGIN
        return inner

    def _evaluate(self, expr: sp.Expr) -> acb:
        if isinstance(expr, sp.Limit):
            return self._limit(*expr.args)
        if isinstance(expr, sp.Derivative) and len(expr.variables) <= 2:
            return self._slope(expr)
        return super()._evaluate(expr)

    def _agreed(self, first: acb, second: acb) -> acb:
        gap = _size(first.mid() - second.mid())
        if not (first.overlaps(second) or gap <= 2**10 * self.tolerance * _size(second)):
            raise NotConverged
        return _widened(second, 4 * gap + self.tolerance * _size(second))

    def _slope(self, expr: sp.Derivative) -> acb:
        *others, x = expr.variables
        inner = sp.Derivative(expr.expr, *others) if others else expr.expr
        centre, steps = (
            self.exact(x),
            [sp.Rational(reach) / 2 ** (self.bits // 2 + 8) for reach in self.REACH],
        )
        with flint_precision(ctx.prec * 7 // 4):
            values = [
                (self.at(x, centre + h)(inner) - self.at(x, centre - h)(inner)) / self(2 * h) for h in steps
            ]
        return self._agreed(*values)

    def _limit(self, expr: sp.Expr, x: sp.Symbol, target: sp.Expr, direction: sp.Symbol) -> acb:
        sides = [1] if target.is_infinite else [{"+": 1, "-": -1}[side] for side in direction.name]
        found = []
        for side in sides:
            values = []
            for power in 4, 8, 16:
                far = (
                    sp.floor(sp.Rational(self.REACH[power == 8]) * 2 ** (power * self.bits // 2)) + power // 8
                )
                with flint_precision(40 * self.bits):
                    near = (
                        sp.sign(target) * far if target.is_infinite else self.exact(target) + sp.S(side) / far
                    )
                    values.append(Evaluator(self.point | {x: near})(expr))
            early, late = _size(values[0].mid() - values[1].mid()), values[1] - values[2]
            if not (late.contains(0) or _size(late) < early * self.tolerance.sqrt()):
                raise NotConverged
            found.append(_widened(values[2], _size(late) + self.tolerance * (early + _size(values[2]))))
        return self._agreed(found[0], found[-1])

    def integral(self, body: sp.Expr, t: sp.Symbol, start: sp.Expr, stop: sp.Expr) -> acb:
        if start is sp.oo or stop is -sp.oo:
            return acb(0) if start == stop else -self.integral(body, t, stop, start)
        ends = [arb(str(float(end))) if end.is_infinite else self(end) for end in (start, stop)]
        if not all(end.imag.is_zero() for end in ends):
            return super().integral(body, t, start, stop)
        low, high = (end.real for end in ends)
        if low > high:
            return -self.integral(body, t, stop, start)
        if low == high:
            return acb(0)
        inner: dict[float, sp.Expr] = {}
        for cut in [*cuts(body, t), *([sp.S.Zero] if start.is_infinite and stop.is_infinite else [])]:
            with suppress(ZeroDivisionError, NotEnclosed):
                if (place := self(cut)).imag.is_zero() and low < place.real < high:
                    inner[float(place.real)] = cut
        total = acb(0)
        for a, b in pairwise([start, *(inner[place] for place in sorted(inner)), stop]):
            if a.is_infinite:
                total -= self._half_line(_from_end(body, t, self.distance, b, sp.S.NegativeOne))
            elif b.is_infinite:
                total += self._half_line(_from_end(body, t, self.distance, a, sp.S.One))
            else:
                total += self._between(
                    _from_end(body, t, self.distance, a, b - a), -_from_end(body, t, self.distance, b, a - b)
                )
        return total

    def _counted(self, body: sp.Expr, x: sp.Symbol) -> BallFunction:
        function = self.function(body, x)

        def counted(ball: acb, analytic: bool) -> acb:
            self.budget.spend()
            return function(ball, analytic)

        return counted

    def _between(self, left: sp.Expr, right: sp.Expr) -> acb:
        """Return an integral over (0, 1), of an integrand that is given from both ends."""
        return self._quadrature(self._counted(left, self.distance), self._counted(right, self.distance))

    def _half_line(self, body: sp.Expr) -> acb:
        function = self._counted(body, self.distance)
        slowest = min(
            (float(abs(self(omega)).mid()) for omega in _frequencies(body, self.distance)), default=0
        )
        if not slowest:
            return self._quadrature(function, None)
        far = [
            _size(function(acb(d) / slowest, False))
            for d in (0.7, 1.3, 2.9, 300, 301, 2.0**60, 2.0**60 + 256)
        ]
        if max(far[3:5]) < max(far[:3]) * self.tolerance:
            return self._quadrature(function, None)
        if not max(far[5:]) < max(far[:5]) / 2**10:
            raise NotConverged

        def faded(reach: float) -> acb:
            # A wave that dies down slowly has the same integral under any wide, smooth window.
            window, length = self._window(reach / slowest)

            def left(d: acb, analytic: bool) -> acb:
                return function(d * length, analytic) * window(d * length) * length

            return self._quadrature(left, lambda d, analytic: left(1 - d, analytic))

        return self._agreed(*map(faded, self.REACH))

    def _window(self, period: float) -> tuple[Callable[[acb], acb], int]:
        """Return a step from 1 down to 0 that hides waves of frequency 1/period, and where it has ended."""
        depth = math.sqrt((self.bits + 12) * math.log(2))
        width = 2 * depth * period
        middle = (depth + 1) * width
        return (lambda d: ((d - middle) / width).erfc() / 2), math.ceil(2 * middle)

    def _quadrature(self, left: BallFunction, right: BallFunction | None) -> acb:
        """Return an integral over (0, 1), or over (0, oo) if there is no right end."""
        total, scale, previous = acb(0), arb(0), None
        extent = {1: 0, -1: 0}

        def term(index: int) -> acb:
            d, weight, from_right = _node(index, right is None, ctx.prec)
            value = (right if right and from_right else left)(d, False) * weight
            if not value.is_finite():
                raise NotConverged
            return value

        stride = 1 << MAX_HALVINGS
        for side in 1, -1:
            sizes: list[arb] = []
            for j in count(side < 0):
                value = term(side * j * stride)
                sizes.append(_size(value))
                total, scale = total + value, scale + sizes[-1]
                falling = j >= 4 and (value.contains(0) or sizes[-1] <= sizes[-2] / 2)
                if falling and sizes[-1] + sizes[-2] <= scale * self.tolerance / 64 and (scale > 0 or j > 12):
                    extent[side] = (j - 1) * stride
                    break
                if j > 40:
                    raise NotConverged
        for halvings in range(1, MAX_HALVINGS + 1):
            previous, stride = total / (2 << halvings), stride // 2
            for index in range(-extent[-1] + stride, extent[1], 2 * stride):
                value = term(index)
                total, scale = total + value, scale + _size(value)
            value, allowed = total / (4 << halvings), scale / (4 << halvings) * self.tolerance
            if _size(value - previous) <= allowed:
                return _widened(value, 4 * allowed)
        raise NotConverged

    def series(self, kind: type, body: sp.Expr, k: sp.Symbol, first: sp.Expr, last: sp.Expr) -> acb:
        if not (first.is_infinite or last.is_infinite):
            return super().series(kind, body, k, first, last)
        if kind is sp.Product:
            return self.series(sp.Sum, sp.log(body), k, first, last).exp()
        if first is -sp.oo:
            j = sp.Dummy(integer=True)
            split = sp.S.Zero if last is sp.oo else last
            below = self.series(kind, body.subs(k, -j), j, -split, sp.oo)
            return below + self.series(kind, body, k, sp.S.One, last) if last is sp.oo else below
        if not (first.is_Integer and last is sp.oo) or body.has(sp.floor, sp.ceiling, sp.Mod):
            raise NotEnclosed
        # Past the last kink the terms follow one formula.
        start = first
        for gap in (gap for gap in switches(body) if gap.has(k)):
            if not gap.is_polynomial(k):
                raise NotEnclosed
            start = max([start, *(sp.Integer(int(float(self(root).real))) + 2 for root in zeros(gap, k))])
        function = self._counted(body, k)

        def term(j: acb | int, analytic: bool = False) -> acb:
            value = function(acb(j) + int(start), analytic)
            if not (analytic or value.is_finite()):
                raise NotConverged
            return value

        powers = [
            p.base for p in body.atoms(sp.Pow) if k in p.exp.free_symbols and k not in p.base.free_symbols
        ]
        waves = bool(_frequencies(body, k)) or any(not self(z).real > 0 or self(z).imag != 0 for z in powers)
        return super().series(kind, body, k, first, start - 1) + self._infinite_sum(term, waves)

    def _direct(self, term: Callable[..., acb]) -> tuple[list[acb], bool]:
        """Return the first terms, and whether the others are negligible. Raise if later ones rise again."""
        terms: list[acb] = []
        scale, small = arb(0), 0
        while small < 8 and len(terms) < MAX_DIRECT_TERMS:
            terms.append(term(len(terms)))
            scale += _size(terms[-1])
            small = small + 1 if _size(terms[-1]) * len(terms) < scale * self.tolerance / 256 else 0
            if len(terms) == 200 and _size(terms[-1]) < 3 * _size(terms[-50]) < 30 * _size(terms[-1]):
                break  # they change as a power does
        envelope = [max(map(_size, terms[-8:]))]
        for j in range(1, 40):
            place = int(len(terms) * 1.4**j)
            values = [term(place + i) for i in range(3)]
            if all(value.contains(0) for value in values):
                envelope.append(arb(0))
            else:
                envelope.append(max(map(_size, values)))
                if small == 8 and envelope[-1] > max(envelope[-4:-1]):
                    raise NotConverged
        if not envelope[-1] <= max(map(_size, terms)) / 2**6:
            raise NotConverged
        return terms, small == 8

    def _infinite_sum(self, term: Callable[..., acb], waves: bool) -> acb:
        terms, complete = self._direct(term)
        if complete:
            return _widened(sum(terms, acb(0)), sum(map(_size, terms), arb(0)) * self.tolerance)

        def faded(period: float) -> acb:
            # What the window leaves is a wave, which sums to 0, or smooth, and sums to its integral.
            window, length = self._window(period)
            head = sum((term(j) * window(acb(j)) for j in range(length)), acb(0))
            if waves:
                return head

            def rest(d: acb, _: bool) -> acb:
                return term(d * length) * (1 - window(d * length)) * length

            near = self._quadrature(rest, lambda d, _: rest(1 - d, False))
            return head + near + self._quadrature(lambda d, _: term((1 + d) * length) * length, None)

        for period in (0.4, 2, 10) if waves else (0.2,):
            with suppress(NotConverged):
                return self._agreed(*(faded(period * reach) for reach in self.REACH))
        raise NotConverged


class SecondEstimator(Estimator):
    """By Arb's integrator on all but the far tails, and by Levin's or Wynn's transformation of sums."""

    REACH = 1.75, 1.25

    def _quadrature(self, left: BallFunction, right: BallFunction | None) -> acb:
        middle = acb(0.5 if right else 1)
        parts = [self._panels(left, middle, -1), self._panels(right or left, middle, -1 if right else 1)]
        return parts[0] + parts[1]

    def _panels(self, function: BallFunction, middle: acb, side: int) -> acb:
        """Integrate from the middle towards 0 or oo, in the logarithm of the variable."""

        def in_logs(y: acb, analytic: bool) -> acb:
            d = middle * (side * y).exp()
            return function(d, analytic) * d

        def bounds_only(y: acb, analytic: bool) -> acb:
            return NAN if analytic else in_logs(y, False)

        total, scale, settled = acb(0), arb(0), False
        for a, b in pairwise([0, *(2**j for j in range(15))]):
            goal = {"rel_tol": self.tolerance / 64, "abs_tol": scale * self.tolerance / 64}
            for integrand in (in_logs, bounds_only) if settled else (in_logs,):
                try:
                    value = certified_integral(integrand, acb(a), acb(b), **goal)
                    break
                except NotConverged:
                    raise
                except NotEnclosed:
                    continue
            else:
                if settled and side > 0:  # a few nodes cannot rule out a second peak
                    raise NotConverged
                value = self._gauss(in_logs, arb(a), arb(b), scale)
            if not value.rad() <= (scale + value.abs_lower()) * self.tolerance.sqrt():
                raise NotConverged
            total, scale = total + value, scale + _size(value)
            last = _size(in_logs(acb(b), False)) + _size(in_logs(acb(0.9 * b), False))
            settled = settled or (b >= 2 and last * b <= scale * self.tolerance / 64)
            # A second peak far out is looked for up to e^32.
            if settled and (side < 0 or b >= 32):
                return _widened(total, scale * self.tolerance)
        raise NotConverged

    def _gauss(self, function: BallFunction, a: arb, b: arb, scale: arb, depth: int = 12) -> acb:
        """Integrate by Gauss's rules of two sizes, halving the range until they agree."""
        values = []
        for n in self.bits // 5, self.bits // 4:
            rule = (arb.legendre_p_root(n, j, weight=True) for j in range(n))
            values.append(
                sum(function(acb(a + b + (b - a) * x) / 2, False) * w for x, w in rule) * (b - a) / 2
            )
        scale = scale + _size(values[1])
        if _size(values[0] - values[1]) <= scale * self.tolerance:
            return _widened(values[1], scale * self.tolerance)
        if not depth:
            raise NotConverged
        middle = (a + b) / 2
        return sum(self._gauss(function, *ends, scale, depth - 1) for ends in ((a, middle), (middle, b)))

    def _infinite_sum(self, term: Callable[..., acb], waves: bool) -> acb:
        terms, complete = self._direct(term)
        if complete:
            longer = [term(j) for j in range(3 * len(terms))]
            return _widened(sum(longer, acb(0)), sum(map(_size, longer), arb(0)) * self.tolerance)
        terms += [term(j) for j in range(len(terms), 3 * self.bits)]
        with flint_precision(4 * ctx.prec):
            for transform in _levin, _wynn:
                values = [transform(terms[: int(reach * self.bits * 0.45)]) for reach in self.REACH]
                with suppress(NotConverged):
                    if all(value.is_finite() for value in values):
                        return self._agreed(*values)
        raise NotConverged


def _partial_sums(terms: list[acb]) -> Iterator[acb]:
    total = acb(0)
    for term in terms:
        total += term.mid()
        yield total


def _levin(terms: list[acb], skipped: int = 4) -> acb:
    top, bottom, order = acb(0), acb(0), len(terms) - skipped - 1
    for j, (term, total) in enumerate(list(zip(terms, _partial_sums(terms), strict=True))[skipped:]):
        weight = (-1) ** j * math.comb(order, j) * (skipped + j + 1) ** (order - 2) / term.mid()
        top, bottom = top + weight * total, bottom + weight
    return (top / bottom).mid()


def _wynn(terms: list[acb]) -> acb:
    column = [total for total, term in zip(_partial_sums(terms), terms, strict=True) if not term.contains(0)]
    column, before = column[1 - len(column) % 2 :], [acb(0)] * len(column)
    while len(column) > 1:
        column, before = (
            [(c + 1 / (b - a)).mid() for (a, b), c in zip(pairwise(column), before[1:], strict=False)],
            column,
        )
    return column[0] if column else acb("nan")
