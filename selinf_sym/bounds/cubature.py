"""The dissertation's approximation (3.12): the ball rule applied to the coverage at equal means."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, integer
from ..kernels import coverage_closed as kernels
from ..quadrature import ball_rule, radial_rule
from .law import Law, Tails, solve_radius

# Radii are scanned in steps of a tenth at first and of 2% later. The rule's waves are ten times as long.
SCAN_STEP = 0.02
SCAN_SCALE = 5.0
SCAN_BLOCK = 8
SCAN_ATOL = 1e-12
CHUNK = 2**17
DIGITS = 25
# A radius takes seconds at these limits. The size counts the points, or the directions' coordinates if more.
MAX_ORDER = 300
MAX_SIZE = 4 * 10**7


class Cubature:
    """The rule of order m. It is no distribution function: it can fall, and it can exceed 1."""

    def __init__(self, p: int, k: int, m: int) -> None:
        m = integer("m", m, 0, MAX_ORDER)
        if (2 * m + 2) ** k * max(m + 1, k) > MAX_SIZE * (m + 1):
            raise ValueError(
                f"the cubature with m = {m} and k = {k} is past the size limit of {MAX_SIZE}: "
                "lower m, or use the method 'tied' for the integral that it approximates."
            )
        rule = ball_rule(m, k)
        self.p, self.k, self.m = p, k, m
        self.radii, self.radial_weights = rule.radial
        # The integrand sees a direction only through its least coordinate, and few of those differ.
        directions, weights = rule.directions
        self.least, index = np.unique(directions.min(axis=1).round(15), return_inverse=True)
        self.weights = np.bincount(index, weights)
        self.log_subsets = math.log(math.comb(p, k))
        # Past this radius every term falls.
        self.farthest = (2 + math.sqrt(2 * k * (1 + math.log(p)))) / self.radii[0]

    def tails(self, h: Floats, atol: Floats) -> Tails:
        sums = []
        for part in np.array_split(h, min(h.size, 1 + h.size * self.radii.size * self.least.size // CHUNK)):
            terms = kernels.cubature_term.value(
                part[:, None, None], self.radii[:, None], self.least, self.p, self.k, self.log_subsets
            )
            sums.append([term @ self.weights @ self.radial_weights for term in terms])
        value, slope = np.concatenate(sums, axis=1)
        missed, error = 1 - value, 1e-15 * (10 + self.log_subsets) * value
        # Without a kink the rule follows the true tail, and 1 - value can be too small for float64.
        if self.k in (1, self.p) and (rows := (error > atol) & (np.abs(missed) < 1e-3)).any():
            missed[rows], error[rows] = self._smooth_missed(h[rows])
        return Tails(value, missed, slope, error)

    @cached_property
    def _certified(self) -> list[Any]:
        """The radii and the least coordinates, each with weights. For k = 1 or p any directions will do."""
        from flint import arb

        z, b = map(np.array, ball_rule(0, self.k, digits=DIGITS).directions)
        parts = *radial_rule(self.m, self.k, digits=DIGITS), z[:, 0], b
        r, c, least, b = (np.array([arb(x) for x in part]) for part in parts)
        return [r, c, least, b] if self.k == 1 else [r, c, least[:1], b.sum(keepdims=True)]

    def _smooth_missed(self, h: Floats) -> tuple[Floats, Floats]:
        """Return 1 - value and its error, in ball arithmetic."""
        from flint import arb

        from ..quadrature.certified import Certified

        numbers = Certified(DIGITS)
        with numbers.working():
            r, c, least, weights = self._certified
            balls, log_subsets = np.array([[[arb(x)]] for x in h]), arb(math.comb(self.p, self.k)).log()
            terms, _ = numbers.evaluate(
                kernels.cubature_term, balls, r[:, None], least, self.p, self.k, log_subsets
            )
            missed = 1 - terms @ weights @ c
            return missed.astype(float), np.array([float(x.rad()) for x in missed]) + 10.0 ** (2 - DIGITS)

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        """Return radii outside which the value is below `tail`: it falls back to 0."""
        return 0 * tail, self.farthest + np.sqrt(2 * (self.log_subsets - np.log(tail))) / self.radii[0]


def first_crossing(law: Law, alpha: Floats, farthest: float) -> Floats:
    """Return the least radii, up to `farthest`, at which a coverage that may fall reaches 1 - alpha."""
    steps = np.arange(0, np.arcsinh(farthest / SCAN_SCALE) + SCAN_STEP, SCAN_STEP)
    grid = SCAN_SCALE * np.sinh(steps) + 1e-20
    seen, best = np.empty(0), np.empty(0)

    def tails(h: Floats) -> Tails:
        return law.tails(h, np.full_like(h, SCAN_ATOL))

    for start in range(0, grid.size - 1, SCAN_BLOCK):
        h = grid[start : start + SCAN_BLOCK + 1]
        value, _, slope, _ = tails(h)
        # A peak between two points of the grid may be the first to reach the level.
        for i in np.flatnonzero((slope[:-1] > 0) & (slope[1:] < 0))[::-1]:
            peak = np.array([h[i] + (h[i + 1] - h[i]) * slope[i] / (slope[i] - slope[i + 1])])
            h, value = np.insert(h, i + 1, peak), np.insert(value, i + 1, tails(peak).covered)
        seen, best = np.append(seen, h), np.maximum.accumulate(np.append(best, value))
        if best[-1] >= 1 - alpha.min():
            reached = np.searchsorted(best, 1 - alpha)
            return solve_radius(law, alpha, (seen[reached - 1], seen[reached]))
    raise ValueError(
        f"the cubature never reaches the coverage {1 - alpha.min():.6g}: it peaks at {best[-1]:.3g}. "
        "Raise m, or use the method 'tied' for the integral that it approximates."
    )
