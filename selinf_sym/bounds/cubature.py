"""The dissertation's approximation (3.12): the ball rule applied to the coverage at equal means."""

import math

import numpy as np

from .._validate import Floats
from ..kernels import coverage_closed as kernels
from ..quadrature import ball_rule
from .law import Law, Tails, solve_radius, tolerance

# Radii are scanned in steps of a tenth at first and of 2% later. The rule's waves are ten times as long.
SCAN_STEP = 0.02
SCAN_SCALE = 5.0
SCAN_BLOCK = 16
CHUNK = 2**17


class Cubature:
    """The rule of order m. It is no distribution function: it can fall, and it can exceed 1."""

    def __init__(self, p: int, k: int, m: int) -> None:
        rule = ball_rule(m, k)
        self.p, self.k = p, k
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
        return Tails(value, 1 - value, slope, 1e-15 * (10 + self.log_subsets) * value)

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        return np.zeros_like(tail), np.full_like(tail, np.inf)


def first_crossing(law: Law, alpha: Floats, farthest: float) -> Floats:
    """Return the least radii, up to `farthest`, at which a coverage that is not monotone reaches 1 - alpha."""
    grid = (
        SCAN_SCALE * np.sinh(np.arange(0, np.arcsinh(farthest / SCAN_SCALE) + SCAN_STEP, SCAN_STEP)) + 1e-20
    )
    seen, best = np.empty(0), np.empty(0)

    def tails(h: Floats) -> Tails:
        return law.tails(h, np.full_like(h, tolerance(alpha).min()))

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
