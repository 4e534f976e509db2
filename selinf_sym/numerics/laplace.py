"""The distribution of a squared length from its Laplace transform, by the trapezoid rule on vertical lines.

With nodes s = c + 2 pi i n / period the rule returns the lower tail for c > 0 and the upper for c < 0, at
any x (Abate and Whitt, 1995). It makes three errors, and each is held to the tolerance:

- Aliasing: the tails at x + period and x - period leak in. Chernoff's bound limits them, and picks the line.
- Truncation: the series is tapered off, and grows until moving the taper no longer changes the sum.
- The transform is itself an integral, whose rule is refined until that no longer changes the sum.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats
from ..errors import PrecisionError
from ..precision import Bounded
from .judging import UNIT, Evaluate, plain

Complexes = NDArray[np.complex128]

# With this first length a series seldom has to grow, per factor e between its terms and its error.
TERMS_PER_DEPTH = 0.58
GROWTH = 1.3
# As shares of the series. A short taper suits terms that die out, a long one terms that only oscillate.
TAPER_LENGTHS = np.array([0.15, 0.4, 0.65, 0.9])
TAPER_ENDS = np.array([1, 0.94, 0.88, 0.82])
# A line is planned for an error this much smaller than asked, so that it serves the next Newton step too.
MARGIN = 40
# Sweeps over the supported range reach about 400 terms and level 8, where a ball touches a kink.
MAX_TERMS = 1600
MAX_LEVEL = 12
# One line serves squared radii up to this ratio apart. Its cost grows with the square of the ratio.
SPAN = 2.0
# A small x needs a line beyond the transform's own tilts: these, divided by x.
SMALL_X_TILTS = np.array([0.5, 2, 4, 6, 8, 11])
CHUNK = 2**16


class Refinement(Protocol):
    """Ever finer quadrature rules for the transform at points `s` of one line."""

    def values(self, level: int, s: Complexes, previous: Complexes | None) -> Complexes:
        """Return the values at this level, given those at the level before if they are known."""

    def judged(self, level: int, s: Complexes, values: Complexes, evaluate: Evaluate) -> Bounded:
        """Return `values`, or better ones, with the bounds that `evaluate` gives on the kernels' errors."""


class Transform(Protocol):
    """E exp(-s L) for a squared length L whose distribution function at h^2 is at most 2h."""

    tilts: Floats
    """Real values of s in ascending order, 0 among them."""
    cumulants: Floats
    """The logarithm of the transform at `tilts`, roughly."""
    noise: float
    """The rounding error on a line, relative to the value where it crosses the real axis."""

    def on_line(self, first: Complexes, x: float, floor: float) -> Refinement:
        """Return rules for E exp(s (x - L)), good down to `floor`, on the line that begins with `first`."""


def tapers(count: int, turn: float, depth: float) -> Floats:
    """Return weights that are 1 and then fall to 0, indexed by the length of the fall, its end and the term.

    Their differences follow the "exponential of a semicircle" (Barnett, Magland and af Klinteberg, 2019). A
    series whose terms turn by the angle `turn` is summed to exp(-min(turn length / 2, depth)).
    """
    ends = count * TAPER_ENDS[:, None]
    lengths = ends * TAPER_LENGTHS[:, None, None]
    u = 2 * (ends - np.arange(count) - 0.5) / lengths - 1
    sharpness = np.minimum(turn * lengths / 2, depth)
    steps = np.where(np.abs(u) < 1, np.exp(sharpness * (np.sqrt(1 - u * u) - 1)), 0)
    fall = steps[..., ::-1].cumsum(axis=-1)[..., ::-1]
    return fall / fall[..., :1]


class BromwichLine:
    """The series on Re s = c, scaled for squared radii near `anchor`. It grows as it is asked for more."""

    judge: Evaluate
    """How the present values were last judged, which gave `rounding`."""

    def __init__(self, transform: Transform, c: float, period: float, anchor: float, floor: float) -> None:
        self.transform, self.c, self.period, self.anchor, self.floor = transform, c, period, anchor, floor
        # A first guess at the terms over which a taper removes the singularity at L = 0.
        depth = cumulant(transform, c) + c * anchor - np.log(floor)
        count = int(np.clip(TERMS_PER_DEPTH * depth * max(period / anchor, 0.55) + 4, 10, MAX_TERMS / 4))
        self.rules, self.level = transform.on_line(self._points(0, count), anchor, floor), 1
        self.s = self.coarse = self.fine = np.empty(0, complex)
        self._extend(count)

    def fixed_error(self, x: Floats) -> Floats:
        """Return the error that no refinement removes: aliasing, rounding and what the transform neglects."""
        c, period, transform = self.c, self.period, self.transform
        error = (self.floor + transform.noise * abs(self.fine[0])) * np.exp(c * (x - self.anchor))
        error += np.exp(chernoff(transform, x + period, -1) - c * period)
        # The image of the singularity at L = 0 must be far from x, or too weak to hold up the series.
        image = np.exp(chernoff(transform, np.maximum(x - period, x / 30), 1) + c * period)
        return error + np.where(x < 0.65 * period, 0, image)

    def tails(self, x: Floats, allowed: Floats, evaluate: Evaluate = plain) -> Floats:
        """Return in rows the lower tail, the upper, the derivative in log sqrt(x) and the error.

        Truncation and quadrature each err by at most `allowed`. The bound on rounding comes on top.
        """
        result = self._converged(x, allowed)
        if evaluate is plain:
            return result
        if self.judge is not evaluate:
            values, errors = self.rules.judged(self.level, self.s, self.fine, evaluate)
            if not np.array_equal(values, self.fine):
                # The rule before it keeps its distance, which is the estimate of the quadrature's error.
                self.coarse, self.fine = self.coarse + (values - self.fine), values
                self._tabulate()
                result = self._converged(x, np.inf * allowed)
            # The sum rounds, and so does each phase, which is at most the distance times |s|.
            errors = errors + UNIT * np.abs(values) * (self.s.size + 4 * self.anchor * np.abs(self.s))
            self.judge, self.rounding = evaluate, errors @ np.abs(self._weights())
        result[3] += self.rounding * np.exp(self.c * (x - self.anchor))
        return result

    def _converged(self, x: Floats, allowed: Floats) -> Floats:
        result, rows = np.empty((4, x.size)), np.arange(x.size)
        while True:
            tail, density, truncation, quadrature = self._sum(x[rows])
            sides = (tail, 1 - tail) if self.c > 0 else (1 - tail, tail)
            result[:, rows] = *sides, 2 * x[rows] * density, truncation + quadrature
            short, rough = ~(truncation <= allowed[rows]), ~(quadrature <= allowed[rows])
            if not (rows := rows[short | rough]).size:
                return result
            if self.level == MAX_LEVEL or self.s.size > MAX_TERMS:
                raise PrecisionError(f"the coverage at h = {np.sqrt(x[rows[0]]):.6g} did not converge.")
            if rough.any():
                self.level += 1
                self.coarse, self.fine = self.fine, self.rules.values(self.level, self.s, self.fine)
                self._tabulate()
            else:
                self._extend(int(GROWTH * self.s.size) + 2)

    def _points(self, start: int, stop: int) -> Complexes:
        return self.c + 2j * np.pi / self.period * np.arange(start, stop)

    def _extend(self, count: int) -> None:
        s = self._points(self.s.size, count)
        coarse = self.rules.values(self.level - 1, s, None)
        self.s, self.coarse = np.append(self.s, s), np.append(self.coarse, coarse)
        self.fine = np.append(self.fine, self.rules.values(self.level, s, coarse))
        self._tabulate()

    def _weights(self) -> Complexes:
        weights = 2 / (self.period * self.s)
        weights[0] /= 2
        return weights

    def _tabulate(self) -> None:
        """For each length of taper, lay out the series of the tail, the density and each error estimate."""
        self.judge = plain
        weights = self._weights()
        terms, count = self.fine * weights, self.s.size
        depth = np.log(max(np.abs(terms[count // 4 :]).max() / self.floor, 1)) + 1
        windows = tapers(count, min(2 * np.pi * self.anchor / self.period, np.pi), depth)
        best = windows[:, :1]
        series = terms * best, terms * self.s * best, (terms - self.coarse * weights) * best
        self.series = np.concatenate([*series, terms * (windows[:, 1:] - best)], axis=1).reshape(-1, count).T

    def _sum(self, x: Floats) -> Floats:
        """Return the tail on this line's side, the density, and the errors of truncation and quadrature."""
        rows = 1 + CHUNK // self.s.size
        parts = []
        for start in range(0, x.size, rows):
            sums = np.exp((x[start : start + rows, None] - self.anchor) * self.s) @ self.series
            sums = sums.reshape(len(sums), TAPER_LENGTHS.size, -1)
            truncation = np.abs(sums[..., 3:]).max(axis=-1)
            best = np.arange(len(sums)), truncation.argmin(axis=1)
            tail, density, quadrature = sums[best].T[:3]
            tail = np.sign(self.c) * tail.real - 1 / np.expm1(abs(self.c) * self.period)
            # The change is in the real parts, but those can vanish by an accident of phase.
            change = np.hypot(quadrature.real, quadrature.imag / 3)
            parts.append([tail.clip(0, 1), density.real, truncation[best], change])
        return np.concatenate(parts, axis=1)


def cumulant(transform: Transform, c: Floats | float) -> Floats:
    """Overestimate the logarithm of the transform, which is convex and falls at least as 1/sqrt(c)."""
    beyond = np.maximum(c / transform.tilts[-1], 1)
    return np.interp(c, transform.tilts, transform.cumulants) - np.log(beyond) / 2


def chernoff(transform: Transform, x: Floats, side: int) -> Floats:
    """Return the logarithm of a bound on the lower (`side` = 1) or upper (-1) tail at `x`."""
    keep = side * transform.tilts >= 0
    tilts, cumulants = transform.tilts[keep], transform.cumulants[keep]
    best = ((cumulants[1:] - cumulants[:-1]) / (tilts[1:] - tilts[:-1])).searchsorted(-x)
    return cumulants[best] + tilts[best] * x


def choose_line(transform: Transform, x: Floats, allowed: Floats) -> BromwichLine:
    """Return a line of short period for the first of the sorted `x`, and for more where that is cheap."""
    tilts, cumulants = transform.tilts, transform.cumulants
    c = np.append(tilts[tilts != 0], SMALL_X_TILTS / x[0])[:, None]
    budget = np.log(allowed / MARGIN)
    # Each other tilt bounds the tail one period away, on its side of the line.
    gap = (c - tilts)[..., None]
    needed = np.maximum(cumulants[:, None] + tilts[:, None] * x - budget, 1) / np.abs(gap)
    right = np.where((gap > 0) & (tilts[:, None] <= 0), needed, np.inf).min(axis=1)
    left = np.where((gap < 0) & (tilts[:, None] >= 0), needed, np.inf).min(axis=1)
    periods = np.maximum(right, np.where(left < 0.85 * x, left, 1.9 * x))
    # A line that passes closer than 1 / period to the pole at 0 would magnify the noise.
    periods = np.maximum(periods, 1 / np.abs(c))
    quiet = cumulant(transform, c) + c * x + np.log(transform.noise) <= budget
    periods = np.maximum.accumulate(np.where(quiet, periods, np.inf), axis=1)
    shortest = periods.min(axis=0)
    if shortest[0] == np.inf:
        raise PrecisionError(f"the coverage at h = {np.sqrt(x[0]):.6g} cannot be told from rounding.")
    last = np.searchsorted(shortest, SPAN * shortest[0], side="right") - 1
    tilt = c[periods[:, last].argmin(), 0]
    return BromwichLine(
        transform, tilt, shortest[last], x[0], np.exp(budget + tilt * (x[0] - x))[: last + 1].min()
    )
