"""The integrator that encloses: Gauss-Legendre rules on panels, each with a proved bound on its error.

One set of points serves all the moments of a weight, and a plain integral is moment 0. FLINT's integrator
cannot do that, knows no infinite range, and ends the process if it calls back from a second thread.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, count, repeat
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import acb, arb, arb_mat, ctx

from .budget import afford

Ball: TypeAlias = arb | acb

# The precision of bounds, beyond the bits that a narrow panel needs.
BOUND_BITS = 128
# Halvings of a panel that may pass without a finite bound.
MAX_UNBOUNDED = 100
MAX_PANELS = 6000
# Points at up to 1000 bits that one integral may take, in about 20 seconds.
MAX_WORK = 1_500_000
# A box around the Bernstein ellipse of parameter 4, for the panel [-1, 1].
_BOX = acb(arb(0, 2.125), arb(0, 1.875))
# Points that are summed at once.
BATCH = 500
ONE = arb(1)


class Unsettled(ArithmeticError):
    """An integral was not found within the limit of work. It may diverge."""


class Path(NamedTuple):
    """A range of u, with the point x(u) and the density in u that `at` gives.

    At a complex ball the density must be finite only if it is analytic there. The range is from 0 to `stop`.
    With a `tail` it runs from 0 to infinity if `ratio` is 2, and from 1 down to 0 if that is 1/2. Then
    `tail(u, degree)` gives K and R: the part of moment j past u is at most |K| R^j, and real if K is.
    """

    at: Callable[[Ball], tuple[Ball, Ball]]
    stop: int = 1
    tail: Callable[[arb, int], tuple[Ball, arb]] | None = None
    ratio: float = 2

    def has_bounded_tail(self, degree: int = 0) -> bool:
        starts = (arb(self.ratio) ** 4**k for k in range(1, 6))
        return any(self.tail and self.tail(start, degree)[0].is_finite() for start in starts)


class _Panel(NamedTuple):
    """A range on which a rule of m points errs in moment j by at most `bound` `reach`^j / 16^m.

    Only a `smooth` one may take points. A tail has no `radius`, and begins at `centre`.
    """

    path: Path
    centre: arb
    radius: arb | None
    bound: arb
    reach: arb
    smooth: bool
    real: bool
    depth: int
    unbounded: int = 0


def log2(value: Ball) -> float:
    """Return the logarithm of a size, between limits that stand for 0 and for no bound."""
    if not value.is_finite():
        return 1e18
    mantissa, exponent = map(int, value.abs_upper().man_exp())
    return max(min(exponent, 1e18), -1e18) + math.log2(mantissa) if mantissa else -1e18


def work(points: int) -> float:
    return points * max(1, ctx.prec / 1000) ** 2


class _Plan:
    """Panels and their numbers of points, so that each moment gets about `bits` bits."""

    def __init__(self, degree: int, bits: int) -> None:
        self.degree, self.bits = degree, bits
        self.powers = sorted({round(degree * i / 8) for i in range(9)})
        # The logarithm of the largest part of each of those moments that has been seen.
        self.scales = [-1e17] * len(self.powers)

    def panel(self, path: Path, centre: arb, radius: arb, depth: int, unbounded: int = 0) -> _Panel:
        # Off the centre, where an odd density vanishes, and inexact, so that a real value is no accident.
        place, value = path.at(centre + radius / 3)
        if value.is_finite():
            # No rule is better than the rounding of its values.
            mass, far = log2(radius) + max(log2(value), log2(value.rad()) + self.bits), log2(place)
            self.scales = [max(s, mass + far * j) for s, j in zip(self.scales, self.powers, strict=True)]
        with ctx.workprec(BOUND_BITS + depth):
            reach, size = path.at(centre + radius * _BOX)
            if not (smooth := size.is_finite()):
                reach, size = _, value = path.at(centre + radius * arb(0, 1))
            # Trefethen (2013), Theorem 19.3. The factor also covers m = 0, where the panel is left out.
            bound = 5 * radius * size.abs_upper()
        unbounded = 0 if bound.is_finite() else unbounded + 1
        real = value.imag.is_zero()
        return _Panel(path, centre, radius, bound, reach.abs_upper(), smooth, real, depth, unbounded)

    def tail(self, path: Path, start: arb, depth: int) -> _Panel:
        with ctx.workprec(BOUND_BITS):
            bound, reach = path.tail(start, self.degree) if path.tail else (arb(0), ONE)
        return _Panel(path, start, None, bound.abs_upper(), reach, False, bound.imag.is_zero(), depth)

    def first(self, path: Path) -> Iterator[_Panel]:
        if path.ratio > 1:
            yield self.panel(path, arb(path.stop / 2), arb(path.stop / 2), 0)
        if path.tail:
            yield self.tail(path, ONE, 0)

    def parts(self, panel: _Panel) -> Iterator[_Panel]:
        path, centre, radius, *_, depth, unbounded = panel
        if radius is not None:
            for side in -1, 1:
                with ctx.workprec(BOUND_BITS + depth):
                    middle = centre + side * radius / 2
                yield self.panel(path, middle, radius / 2, depth + 1, unbounded)
            return
        # A bound on a tail costs as much as ten panels, so a far one is sought in strides.
        for _ in range(stride := 1 + depth // 3):
            centre, before = centre * path.ratio, centre
            yield self.panel(path, (before + centre) / 2, abs(before - centre) / 2, 0)
        yield self.tail(path, centre, depth + stride)

    def missing_bits(self, panel: _Panel) -> float:
        bound, reach = log2(panel.bound), log2(panel.reach)
        return max(bound + reach * j - s for s, j in zip(self.scales, self.powers, strict=True)) + self.bits

    def made(self, paths: Sequence[Path]) -> list[tuple[_Panel, int]]:
        """Return the plan. The worst panels are split first: they may hide a peak that dwarfs the rest."""
        # Few sizes of rule are used, since each has to be computed.
        unit, serial, done = self.bits // 24 + 2, count(), []
        waiting = [(-math.inf, next(serial), panel) for path in paths for panel in self.first(path)]
        while waiting:
            panel = heapq.heappop(waiting)[2]
            missing = self.missing_bits(panel)
            # Beside a jump of a density that is otherwise 0, no panel is negligible.
            exhausted = panel.radius is not None and panel.depth > 2 * self.bits and not panel.unbounded
            if missing <= 32 * unit * panel.smooth or (exhausted and not panel.smooth):
                done.append(panel)
                continue
            afford()
            crowded = len(done) + len(waiting) > min(self.bits**2 // 3, MAX_PANELS)
            if crowded or panel.unbounded > MAX_UNBOUNDED:
                raise Unsettled
            for part in self.parts(panel):
                heapq.heappush(waiting, (-self.missing_bits(part), next(serial), part))
        sizes = [unit * math.ceil(max(self.missing_bits(p), 0) / (4 * unit)) if p.smooth else 0 for p in done]
        if work(sum(sizes)) > MAX_WORK:
            raise Unsettled
        return list(zip(done, sizes, strict=True))


def power_sums(points: Sequence[Ball], weights: Sequence[Ball], number: int) -> list[Ball]:
    """Return the sums of weight point^j for j < number, as a matrix product of low and high powers."""
    if number == 1:
        return [sum(weights, arb(0))]
    side = math.isqrt(number - 1) + 1
    total = arb_mat(side, side)
    for start in range(0, len(points), BATCH):
        x, w = (np.fromiter(values[start : start + BATCH], object) for values in (points, weights))
        *low, stride = accumulate(repeat(x, side), mul, initial=np.full(len(x), ONE))
        high = accumulate(repeat(stride, side - 1), mul, initial=w)
        total += arb_mat([*map(list, high)]) * arb_mat([*map(list, low)]).transpose()
    return list(total.entries()[:number])


@lru_cache(maxsize=64)
def _legendre(size: int, bits: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(bits):
        half = [arb.legendre_p_root(size, i, weight=True) for i in range((size + 1) // 2)]
    return half + [(-node, weight) for node, weight in half[: size // 2]]


def enclose_moments(paths: Sequence[Path], number: int, bits: int) -> list[Ball]:
    """Return balls around the first moments of all the paths together, or raise Unsettled.

    They have about `bits` bits beside the moments of the absolute value. Moments past the first must be real.
    """
    plan, points, weights = _Plan(number - 1, bits).made(paths), [], []
    for panel, size in plan:
        afford()
        for node, weight in _legendre(size, ctx.prec) if size else ():
            point, value = panel.path.at(panel.centre + panel.radius * node)
            points.append(point)
            weights.append(value * weight * panel.radius)
    moments = power_sums(points, weights, number)
    if not all(moment.is_finite() for moment in moments):
        raise Unsettled
    with ctx.workprec(BOUND_BITS):
        errors = power_sums([p.reach for p, _ in plan], [p.bound / arb(16) ** m for p, m in plan], number)
    real = all(panel.real for panel, _ in plan) and moments[0].imag.is_zero()
    unit = arb(0, 1) if real else acb(arb(0, 1), arb(0, 1))
    return [(m.real if real else m) + error * unit for m, error in zip(moments, errors, strict=True)]
