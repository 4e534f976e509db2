"""The integrator that estimates: the trapezoid rule in a variable that reaches the ends double-exponentially.

It serves where there is no bound, and to look quickly at many points. It can miss a narrow peak.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import count

from flint import acb, arb, ctx

from .panels import Ball, Unsettled, log2, power_sums

FIRST_STEP = 0.25
# By this many steps from the middle a node is within 1e-160 of its end, or past 1e80.
MAX_STEPS = 24
# A sum whose step has fallen this far without FIRST_BITS of agreement is not going to converge.
COARSE_STEP, FIRST_BITS = 2.0**-7, 20
# The shift keeps a pole from cancelling against its mirror image.
SHIFT = 1 / 61


class Diverges(Unsettled):
    """The first argument is the first moment whose integrand does not fall."""


@lru_cache(maxsize=1 << 15)
def _node(tau: float, bounded: bool, bits: int) -> tuple[arb, arb, int]:
    """Return a node in (0, 1) or (0, oo), its weight, and the bits that its distance from an end needs."""
    s = arb(tau) + SHIFT
    y, slope = arb.pi() * s.sinh(), arb.pi() * s.cosh()
    extra = int(1.5 * abs(float(y))) if bounded or y < 0 else 0
    with ctx.workprec(bits + extra):
        u = 1 / (1 + (-y).exp()) if bounded else (y / 2).exp()
        return u.mid(), u * (1 - u) * slope if bounded else u * slope / 2, extra


def estimate_moments(
    at: Callable[[arb], tuple[Ball, Ball]], bounded: bool, number: int, bits: int, most: float
) -> list[Ball]:
    """Return the first moments over (0, 1) or (0, oo), to `bits` bits beside those of the absolute value.

    `at(u)` gives the point and the density. A ball's radius is an estimate of the error, and no bound.
    Raise Unsettled if that takes more than `most` points.
    """
    points: list[Ball] = []
    values: list[Ball] = []

    def sample(tau: float) -> None:
        u, weight, extra = _node(tau, bounded, ctx.prec)
        if extra > 32:
            with ctx.workprec(ctx.prec + extra):
                point, value = at(u)
        else:
            point, value = at(u)
        if not value.is_finite():
            raise Unsettled
        points.append(point)
        values.append(value * weight)

    def reach(side: int, peaks: list[float]) -> float:
        """Sample outwards until two values in a row are negligible in every moment."""
        rows: list[list[float]] = []
        for step in range(side < 0, MAX_STEPS):
            try:
                sample(side * step * FIRST_STEP)
            except Unsettled:
                if step < MAX_STEPS // 2:
                    raise
                break  # This far out, the working precision may be too low for any value.
            size, far = log2(values[-1].mid()), max(log2(points[-1]), -1e12)
            rows.append([size + j * far for j in range(number)])
            peaks[:] = map(max, peaks, rows[-1])
            quiet = all(s <= max(p - bits - 4, -1e17) for row in rows[-2:] for s, p in zip(row, peaks))  # noqa: B905
            if quiet and step > (4 if peaks[0] > -1e17 else 12):
                return side * (step - 1) * FIRST_STEP
        rising = (j for j in range(number) if rows[-1][j] >= min(rows[-5][j], 1e17))
        raise Unsettled if (j := next(rising, None)) is None else Diverges(j)

    peaks = [-math.inf] * number
    last, first, step = reach(1, peaks), reach(-1, peaks), FIRST_STEP
    sums = sizes = before = [arb(0)] * number
    for taken in count():
        sums = [*map(sum, zip(sums, power_sums(points, values, number), strict=True))]
        absolute = power_sums([*map(abs, points)], [*map(abs, values)], number)
        sizes = [*map(sum, zip(sizes, absolute, strict=True))]
        gaps = [abs(total.mid() - 2 * earlier.mid()) for total, earlier in zip(sums, before, strict=True)]
        agreed = min(max(log2(size), -1e17) - log2(gap) for size, gap in zip(sizes, gaps, strict=True))
        if taken and agreed >= bits:
            error = arb(0, 4) * arb(2) ** -bits
            return [widened(total, size * error) * step for total, size in zip(sums, sizes, strict=True)]
        hopeless = step <= COARSE_STEP and agreed < FIRST_BITS * (COARSE_STEP / step) ** 0.5
        if hopeless or 2 * (last - first) / step > most:
            break
        before, step = sums, step / 2
        points.clear()
        values.clear()
        for j in range(1, round((last - first) / step), 2):
            sample(first + j * step)
    raise Unsettled


def widened(value: Ball, error: Ball) -> Ball:
    """Return a ball with that much more radius, which stays real if it is."""
    spread = arb(0, error.abs_upper())
    return value + (spread if value.imag.is_zero() else acb(spread, spread))
