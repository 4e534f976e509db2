"""Values that have no enclosure, or only a slow one: integrals, series, limits and derivatives.

Each comes straight from its definition, with a ball whose radius is an estimate of the error and no bound.
An estimate can cast doubt on a claim. It never refutes one alone.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef

from ..._contexts import flint_precision
from ...expressions.binders import line_in, outer_scope
from ...expressions.enclosure import Formula, NotEnclosed, Point, Points, Step, evaluate, integer
from ...precision import Number
from ...precision.balls.functions import NAN
from ...precision.balls.panels import ONE, Ball, Unsettled
from ...precision.balls.trapezoid import estimate_moments, widened
from ..conditions.kinks import cuts

Function = Callable[[arb], Ball]

# The working precision is this many times the accuracy, to leave room for cancellation near the ends.
SPARE = 6
# Of one integral, and of all the bodies in one expression.
MAX_POINTS, MAX_EVALUATIONS = 1500, 40_000
MAX_DIRECT_TERMS = 2000
MAX_ORDER = 8
# Where the first and the second window are put.
REACHES = 1.0, 1.5
_WAVES = (sp.sin, sp.cos, sp.besselj, sp.bessely, sp.sinc)


class Estimating(Points):
    """The arithmetic of an estimate to `bits` bits. Its work is counted, and so the same on every machine."""

    def __init__(self, bits: int, left: list[int]) -> None:
        self.bits, self.tolerance, self.left = bits, arb(2) ** -bits, left

    def bound(self, formula: Formula, constants: Sequence[Ball], bits: int) -> Function:
        """Return a body as a function of its variable, with its own estimates good to `bits` bits."""
        inner = Estimating(bits, self.left)

        def function(x: arb) -> Ball:
            self.left[0] -= 1
            if self.left[0] < 0:
                raise Unsettled
            return formula(inner, x, *constants)

        return function

    def agreed(self, first: Ball, second: Ball) -> Ball:
        gap = _size(first.mid() - second.mid())
        if not ((first - second).contains(0) or gap <= 2**10 * self.tolerance * _size(second)):
            raise Unsettled
        return widened(second, 4 * gap + self.tolerance * _size(second))

    def quadrature(self, f: Function, bounded: bool = True) -> Ball:
        """Return the integral over (0, 1), or else over (0, oo)."""
        return estimate_moments(lambda u: (ONE, f(u)), bounded, 1, self.bits, MAX_POINTS)[0]

    def window(self, period: float) -> tuple[Function, int]:
        """Return a step from 1 down to 0 that hides waves of frequency 1/period, and where it has ended."""
        depth = math.sqrt((self.bits + 12) * math.log(2))
        width = 2 * depth * period
        middle = (depth + 1) * width
        return (lambda d: ((d - middle) / width).erfc() / 2), math.ceil(2 * middle)

    def half_line(self, f: Function, slowest: float) -> Ball:
        """Return the integral over (0, oo) of a function whose slowest wave has that frequency, or 0."""
        if not slowest:
            return self.quadrature(f, False)
        far = [_size(f(arb(d) / slowest)) for d in (0.7, 1.3, 2.9, 300, 301, 2.0**60, 2.0**60 + 256)]
        if max(far[3:5]) < max(far[:3]) * self.tolerance:
            return self.quadrature(f, False)
        if not max(far[5:]) < max(far[:5]) / 2**10:
            raise Unsettled

        def faded(reach: float) -> Ball:
            # A wave that dies down slowly has the same integral under any wide, smooth window.
            window, length = self.window(reach / slowest)
            return self.quadrature(lambda d: f(d * length) * window(d * length) * length)

        return self.agreed(*map(faded, REACHES))

    def piece(self, f: Function, a: Ball, b: Ball, slowest: float) -> Ball:
        if a.is_finite() and b.is_finite():
            return self.quadrature(lambda u: f(a + (b - a) * u)) * (b - a)
        return self.half_line((lambda d: f(a + d)) if a.is_finite() else lambda d: f(b - d), slowest)

    def first_terms(self, term: Function) -> tuple[list[Ball], bool]:
        """Return the first terms, and whether the others are negligible. Raise if later ones rise again."""
        terms: list[Ball] = []
        scale, small = arb(0), 0
        while small < 8 and len(terms) < MAX_DIRECT_TERMS:
            terms.append(term(arb(len(terms))))
            scale += _size(terms[-1])
            small = small + 1 if _size(terms[-1]) * len(terms) < scale * self.tolerance / 256 else 0
            if len(terms) == 200 and _size(terms[-1]) < 3 * _size(terms[-50]) < 30 * _size(terms[-1]):
                break  # they change as a power does
        envelope = [max(map(_size, terms[-8:]))]
        for j in range(1, 20):
            values = [term(arb(len(terms) * 2**j + i)) for i in range(2)]
            envelope.append(arb(0) if all(value.contains(0) for value in values) else max(map(_size, values)))
            if small == 8 and envelope[-1] > max(envelope[-4:-1]):
                raise Unsettled
        if not (scale.is_finite() and envelope[-1] <= max(map(_size, terms)) / 2**6):
            raise Unsettled
        return terms, small == 8

    def infinite_sum(self, term: Function, waves: bool) -> Ball:
        terms, complete = self.first_terms(term)
        if complete:
            return widened(sum(terms, arb(0)), sum(map(_size, terms), arb(0)) * self.tolerance)

        def faded(period: float) -> Ball:
            # What the window leaves is a wave, which sums to 0, or smooth, and sums to its integral.
            window, length = self.window(period)
            head = sum((term(arb(j)) * window(arb(j)) for j in range(length)), arb(0))
            if waves:
                return head
            near = self.quadrature(lambda d: term(d * length) * (1 - window(d * length)))
            return head + (near + self.quadrature(lambda d: term((1 + d) * length), False)) * length

        for period in (0.4, 2, 10) if waves else (0.2,):
            with suppress(Unsettled):
                return self.agreed(*(faded(period * reach) for reach in REACHES))
        raise Unsettled

    def limit(self, f: Function, near: Callable[[arb], Ball]) -> Ball:
        """Return the limit of f(near(far)) as far grows, through integers of either parity."""
        values = [f(near(arb(2) ** (power * self.bits // 2) + power // 8)) for power in (4, 8, 16)]
        early, late = _size(values[0].mid() - values[1].mid()), values[1] - values[2]
        if not (late.contains(0) or _size(late) < early * self.tolerance.sqrt()):
            raise Unsettled
        return widened(values[2], _size(late) + self.tolerance * (early + _size(values[2])))

    def derivative(self, f: Function, x: Ball, order: int) -> Ball:
        """There is none unless the difference quotients to the left, to the right and across agree."""
        values = [f(x + j * self.tolerance) for j in range(-order, order + 1)]
        for _ in range(order):
            values = [(b - a) / self.tolerance for a, b in pairwise(values)]
        mean = sum(values, arb(0)) / len(values)
        gap, scale = max(_size(value - mean) for value in values), 1 + _size(mean)
        return (
            widened(mean, 2 * gap + scale * self.tolerance / 256)
            if gap < scale * self.tolerance.sqrt()
            else NAN
        )


def _size(z: Ball) -> arb:
    return z.abs_upper()


def _frequencies(body: sp.Expr, t: sp.Symbol) -> list[sp.Expr]:
    angles = {wave.args[-1] for wave in body.atoms(*_WAVES)}
    angles |= {power.args[0].coeff(sp.I) for power in body.atoms(sp.exp)}
    lines = (line_in(sp.expand_mul(angle), t) for angle in angles if t in angle.free_symbols)
    return [line[1] for line in lines if line]


class Estimate(Formula):
    """A formula that estimates what it could enclose, and what it could not."""

    def _hints(self, exprs: Sequence[sp.Expr]) -> Callable[[Estimating, list[Number]], list[Ball]]:
        """Return a step for values that only guide a method, so that those which fail are left out."""
        formulas = []
        for expr in exprs:
            with suppress(NotEnclosed):
                formulas.append(Formula(expr, self.inputs))

        def values(ar: Estimating, v: list[Number]) -> list[Ball]:
            found = []
            for formula in formulas:
                with suppress(NotEnclosed):
                    found.append(formula(ar, *v[: len(self.inputs)]))
            return [value for value in found if value.is_finite()]

        return values

    def integral(self, body: sp.Expr, t: sp.Symbol, ends: Sequence[sp.Expr]) -> Step:
        integrand, constants = self.inner(body, [t])
        limits = [arb(float(end)) if end in (sp.oo, -sp.oo) else self.place(end) for end in ends]
        kinks, rates = self._hints(cuts(body, t)), self._hints(_frequencies(body, t))

        def estimated(ar: Estimating, v: list[Number]) -> Ball:
            # An inner error must not keep the outer method from converging.
            f = ar.bound(integrand, [v[i] for i in constants], ar.bits + 8)
            a, b = (v[end] if isinstance(end, int) else end for end in limits)
            if any(end.real.is_nan() for end in (a, b)):
                return NAN
            if not (a.imag.is_zero() and b.imag.is_zero()):
                return ar.piece(f, a, b, 0)
            side = -1 if a.real > b.real else 1
            low, high = (a.real, b.real)[::side]
            places = [z.real for z in kinks(ar, v) if z.imag.is_zero()]
            places += [arb(0)] * (not (low.is_finite() or high.is_finite()))
            inner = {float(z): z for z in places if low < z < high}
            slowest = min((float(_size(rate)) for rate in rates(ar, v)), default=0)
            edges = [] if low == high else [low, *(inner[place] for place in sorted(inner)), high]
            return side * sum((ar.piece(f, *both, slowest) for both in pairwise(edges)), arb(0))

        return estimated

    def series(self, body: sp.Expr, k: sp.Symbol, first: sp.Expr) -> Step:
        if body.has(sp.floor, sp.ceiling, sp.Mod, sp.frac):
            raise NotEnclosed
        (term, constants), start = self.inner(body, [k]), self.place(first)
        powers = [p.base for p in body.atoms(sp.Pow) if k in p.exp.free_symbols - p.base.free_symbols]
        kinks, bases = self._hints(cuts(body, k)), self._hints(powers)

        def estimated(ar: Estimating, v: list[Number]) -> Ball:
            f, begin = ar.bound(term, [v[i] for i in constants], ar.bits + 8), integer(v[start])
            # Past the last kink the terms follow one formula.
            later = max(
                [begin, *(int(float(z.real)) + 2 for z in kinks(ar, v) if _size(z) < MAX_DIRECT_TERMS)]
            )
            waves = bool(_frequencies(body, k)) or any(not z.real > 0 or z.imag != 0 for z in bases(ar, v))
            return sum(map(f, map(arb, range(begin, later))), ar.infinite_sum(lambda j: f(j + later), waves))

        return estimated

    def step(self, node: sp.Basic) -> Step:
        if isinstance(node, sp.Limit):
            return self._limit(node)
        if isinstance(node, sp.Derivative):
            return self._derivative(node)
        return self._sample_function(node) if isinstance(node, AppliedUndef) else super().step(node)

    def _limit(self, node: sp.Limit) -> Step:
        body, variables, (target,) = outer_scope(node)
        (formula, constants), place = self.inner(body, variables), self.place(target)
        sides = [sp.sign(target)] if target.is_infinite else [int(f"{side}1") for side in node.args[3].name]

        def estimated(ar: Estimating, v: list[Number]) -> Ball:
            f = ar.bound(formula, [v[i] for i in constants], ar.bits + 8)
            ways = (
                lambda far, s=int(s): s * far if target.is_infinite else v[place] + s / far for s in sides
            )
            found = [ar.limit(f, near) for near in ways]
            return ar.agreed(found[0], found[-1])

        return estimated

    def _derivative(self, node: sp.Derivative) -> Step:
        *others, (x, count) = node.variable_count
        symbols = list(node.free_symbols - {x})
        formula = Estimate(sp.Derivative(node.expr, *others) if others else node.expr, [x, *symbols])
        place, order, *constants = map(
            self.place, [x if x in node.free_symbols else sp.S.Zero, count, *symbols]
        )

        def estimated(ar: Estimating, v: list[Number]) -> Ball:
            if not 0 <= (n := integer(v[order])) <= (MAX_ORDER if count.free_symbols else count):
                raise NotEnclosed
            return ar.derivative(
                ar.bound(formula, [v[i] for i in constants], (n + 1) * ar.bits + 8), v[place], n
            )

        return estimated

    def _sample_function(self, node: AppliedUndef) -> Step:
        """An undefined function stands for any smooth one, such as a positive bump that its name places."""
        facts = {fact: truth for fact, truth in node.func._kwargs.items() if isinstance(truth, bool)}
        if not facts.items() <= sp.Dummy(positive=True).assumptions0.items():
            raise NotEnclosed
        centres = (
            sp.Rational(zlib.crc32(f"{node.name}{i}".encode()) % 97, 47) for i in range(len(node.args))
        )
        place = self.place(
            sp.exp(
                -sp.Add(*((z - c) ** 2 for z, c in zip(node.args, centres, strict=True))) / 8, evaluate=False
            )
        )
        return lambda _, v: v[place]


@lru_cache(maxsize=256)
def _precision(expr: sp.Basic) -> int:
    """Return the multiple of the accuracy that difference quotients and limits lose."""
    counts = [count for _, count in expr.variable_count] if isinstance(expr, sp.Derivative) else []
    own = math.prod(int(n) + 1 if n.is_Integer else MAX_ORDER + 1 for n in counts)
    return (20 if isinstance(expr, sp.Limit) else own) * max(map(_precision, expr.args), default=1)


def estimated(exprs: Sequence[sp.Expr], point: Point, bits: int) -> list[Ball] | None:
    """Return estimates, or None if one has no value or no method. Raise Unsettled if one diverges."""
    with suppress(NotEnclosed), flint_precision((bits + 8) * max(SPARE, 2 * max(map(_precision, exprs)))):
        balls = [evaluate(expr, point, Estimate, Estimating(bits, [MAX_EVALUATIONS])) for expr in exprs]
        return balls if all(ball.is_finite() for ball in balls) else None
    return None


def estimate(exprs: Sequence[sp.Expr], point: Point, bits: int) -> list[Ball] | None:
    """Return estimates, or None for whatever reason."""
    with suppress(Unsettled):
        return estimated(exprs, point, bits)
    return None
