"""The distribution of a squared length from its Laplace transform, by the trapezoid rule on vertical lines.

With nodes s = c + 2 pi i n / period the rule returns the lower tail for c > 0 and the upper for c < 0, at
any x (Abate and Whitt, 1995). It makes three errors, and each is held to the tolerance:

- Aliasing: the tails at x + period and x - period leak in. Chernoff's bound limits them, and picks the line.
- Truncation: the series is tapered off, and grows until moving the taper no longer changes the sum.
- The transform is itself an integral, whose rule is refined until the terms no longer change.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats
from ..errors import PrecisionError
from .law import Tails

Complexes = NDArray[np.complex128]
# Takes the level of refinement, points s of a line, and the values there at the level before, if known.
Refinement = Callable[[int, Complexes, Complexes | None], Complexes]

FIRST_TERMS = 24
MAX_TERMS = 2000
MAX_LEVEL = 14
# One line serves squared radii up to this ratio apart. Its cost grows with the square of the ratio.
SPAN = 2.0
# No squared length in the supported range comes near the square of this.
LARGEST_RADIUS = 1e5
CHUNK = 2**16


class Transform(Protocol):
    """E exp(-s L) for a squared length L whose distribution function at h^2 is at most 2h."""

    tilts: Floats
    """Real values of s in ascending order, 0 among them."""
    cumulants: Floats
    """The logarithm of the transform at `tilts`, roughly."""
    noise: float
    """The rounding error on a line, relative to the value where it crosses the real axis."""

    def on_line(self, c: float, x: float, floor: float) -> Refinement:
        """Return the rules for E exp(s (x - L)) on Re s = c. They may neglect what is below `floor`."""


def taper(terms: int, length: int, sharpness: float) -> Floats:
    """Return weights that are 1 and then fall to 0 over the last `length` terms.

    Their differences follow the "exponential of a semicircle" (Barnett, Magland and af Klinteberg, 2019), so
    that a series which turns by 2 sharpness / length or more per term is summed to exp(-sharpness).
    """
    u = (2 * np.arange(length) + 1) / length - 1
    fall = np.exp(sharpness * (np.sqrt(1 - u * u) - 1)).cumsum()[::-1]
    return np.concatenate([np.ones(terms - length), fall / fall[0]])


class Line:
    """The series on Re s = c, summed far and finely enough for the errors `allowed` at the sorted `x`."""

    def __init__(self, transform: Transform, x: Floats, allowed: Floats, c: float, period: float) -> None:
        self.transform, self.c, self.period, self.anchor = transform, c, period, x[0]
        self.floor = np.min(allowed * np.exp(c * (x[0] - x))) / 4
        self.s = self.terms = np.empty(0, complex)
        refine, level, count = transform.on_line(c, x[0], self.floor / 100), 0, FIRST_TERMS
        while count <= MAX_TERMS:
            level = self._extend(refine, level, count)
            self._weigh()
            if np.all(self._sum(x)[2] <= allowed / 4):
                return
            count += count // 2
        raise PrecisionError(f"the series for the coverage at h = {np.sqrt(x[0]):.6g} did not converge.")

    def _extend(self, refine: Refinement, level: int, count: int) -> int:
        """Add terms up to `count`, and return the level of refinement that the last one needed."""
        n = np.arange(self.s.size, count)
        s = self.c + 2j * np.pi / self.period * n
        weights = np.where(n, 2, 1) / (self.period * s)
        values, first = refine(level, s, None), 0
        for finer in range(level + 1, MAX_LEVEL + 1):
            better = refine(finer, s[first:], values[first:])
            settled = np.abs((better - values[first:]) * weights[first:]) <= self.floor
            values[first:] = better
            if settled.all():
                self.s, self.terms = np.append(self.s, s), np.append(self.terms, values * weights)
                return finer - 1
            # Later terms oscillate faster, so their agreement could only be an accident of aliasing.
            first += int(np.argmin(settled))
        raise PrecisionError(
            f"the integral for the coverage at h = {np.sqrt(self.anchor):.6g} did not converge."
        )

    def _weigh(self) -> None:
        """Tabulate the series of the tail and the density, and the changes that earlier tapers make."""
        count, turn = self.s.size, 2 * np.pi * self.anchor / self.period
        digits = np.log(max(np.abs(self.terms[count // 4 :]).max() / self.floor, 1)) + 3
        windows = np.zeros((4, count))
        for window, share in zip(windows, (1, 0.93, 0.85, 0.75), strict=True):
            end = int(share * count)
            length = min(int(2 * digits / turn) + 1, end)
            window[:end] = taper(end, length, min(length * turn / 2, digits))
        self.series = (
            self.terms[:, None] * np.vstack([windows[0], windows[0] * self.s, windows[1:] - windows[0]]).T
        )

    def _sum(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the tail on this line's side, the density, and the error of truncation."""
        parts = np.array_split(x - self.anchor, 1 + x.size * self.s.size // CHUNK)
        sums = np.concatenate([(np.exp(part[:, None] * self.s) @ self.series).real for part in parts])
        pole = 1 / np.expm1(abs(self.c) * self.period)
        return np.sign(self.c) * sums[:, 0] - pole, sums[:, 1], np.abs(sums[:, 2:]).max(axis=1)

    def tails(self, x: Floats) -> Floats:
        """Return the rows of Tails at the squared radii `x`."""
        tail, density, error = self._sum(x)
        c, period, tail = self.c, self.period, tail.clip(0, 1)
        error += self.floor * np.exp(c * (x - self.anchor))
        error += np.exp(chernoff(self.transform, x + period, -1) - c * period)
        error += np.where(x < 0.6 * period, 0, np.exp(chernoff(self.transform, x - period, 1) + c * period))
        return np.array([*((tail, 1 - tail) if c > 0 else (1 - tail, tail)), 2 * x * density, error])


def chernoff(transform: Transform, x: Floats, side: int) -> Floats:
    """Return the logarithm of a bound on the lower (`side` = 1) or upper (-1) tail at `x`."""
    keep = side * transform.tilts >= 0
    tilts, cumulants = transform.tilts[keep], transform.cumulants[keep]
    best = np.searchsorted(np.diff(cumulants) / np.diff(tilts), -x)
    return cumulants[best] + tilts[best] * x


def choose_line(transform: Transform, x: Floats, allowed: Floats) -> tuple[int, float, float]:
    """Return how many of the sorted `x` one line can serve, and the c and period of the shortest series."""
    tilts, cumulants = transform.tilts, transform.cumulants
    # The transform is convex and decreasing, so interpolation errs on the safe side.
    c = np.append(tilts[tilts != 0], np.array([0.5, 2, 4, 6, 8, 11]) / x[0])[:, None]
    budget = np.log(allowed / 8)
    quiet = np.interp(c, tilts, cumulants) + c * x + np.log(transform.noise) <= budget
    served = np.logical_and.accumulate(quiet, axis=1).sum(axis=1)
    count = max(int(served.max()), 1)
    c, x = c[served == served.max()], x[:count]
    gap = (c - tilts)[..., None]
    periods = np.maximum(cumulants[:, None] + tilts[:, None] * x - budget[:count], 1) / np.abs(gap)
    right = np.where((gap > 0) & (tilts[:, None] <= 0), periods, np.inf).min(axis=1)
    left = np.where((gap < 0) & (tilts[:, None] >= 0), periods, np.inf).min(axis=1)
    period = np.maximum(right, np.minimum(left, 2 * x)).max(axis=1)
    best = period.argmin()
    return count, c[best, 0], period[best]


class Inverted:
    """The law of a length, from the transform of its square. It keeps the lines that it has summed."""

    def __init__(self, transform: Transform) -> None:
        self.transform = transform
        self.lines: list[Line] = []

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        tilts = self.transform.tilts
        x = (np.log(tail)[..., None] - self.transform.cumulants) / tilts
        low = np.maximum(x[..., tilts > 0].max(axis=-1), (tail / 2) ** 2)
        return np.sqrt(low), np.sqrt(x[..., tilts < 0].min(axis=-1))

    def tails(self, h: Floats, atol: Floats) -> Tails:
        x = np.minimum(h, LARGEST_RADIUS) ** 2
        below = np.minimum(np.exp(chernoff(self.transform, x, 1)), 2 * h)
        above = np.exp(chernoff(self.transform, x, -1))
        bound = np.minimum(below, above)
        result = np.array([below > above, below <= above, np.zeros_like(x), bound])
        # Rounding limits the error to a multiple of the noise at the best tilt.
        allowed = np.maximum(atol, 200 * self.transform.noise * bound)
        pending = np.flatnonzero(bound > atol)
        pending = pending[np.argsort(x[pending])]

        def serve(line: Line, rows: NDArray[np.intp]) -> NDArray[np.intp]:
            near = slice(*np.searchsorted(x[rows], [line.anchor / SPAN, line.anchor * SPAN**2]))
            values, good = line.tails(x[rows[near]]), np.zeros(rows.size, bool)
            good[near] = values[3] <= allowed[rows[near]]
            result[:, rows[good]] = values[:, good[near]]
            return rows[~good]

        for line in self.lines:
            pending = serve(line, pending)
        while pending.size:
            group = pending[: np.searchsorted(x[pending], SPAN * x[pending[0]], side="right")]
            group = group[:: 1 + group.size // 64]
            count, c, period = choose_line(self.transform, x[group], allowed[group])
            self.lines.append(Line(self.transform, x[group[:count]], allowed[group[:count]], c, period))
            pending = serve(self.lines[-1], pending)
            if pending.size and pending[0] == group[0]:
                raise PrecisionError(f"the coverage at h = {h[group[0]]:.6g} did not converge.")
        return Tails(*result)
