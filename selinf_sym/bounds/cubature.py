"""The dissertation's approximation (3.12): the ball rule applied to the coverage at equal means."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from .._contexts import flint_precision
from .._validate import Floats, integer
from ..kernels import coverage_closed as kernels
from ..numerics.judging import UNIT, Evaluate, plain, refined
from ..precision import Bounded
from ..quadrature import angular_rule, ball_rule, radial_rule
from .law import LengthLaw, Tails, solve_radius

# Radii are scanned in steps of a tenth at first and of 2% later. The rule's waves are ten times as long.
SCAN_STEP = 0.02
SCAN_SCALE = 5.0
SCAN_BLOCK = 8
SCAN_ATOL = 1e-12
CHUNK = 2**17
# The precision when float64 does not do.
FALLBACK_BITS = 110
# The relative error of the float64 rules' nodes and weights at these orders.
RULE_ERROR = 1e-14
# A radius takes seconds at these limits. The size counts the points, or the directions' coordinates if more.
MAX_ORDER = 300
MAX_SIZE = 4 * 10**7


@lru_cache(4)
def _rule(m: int, k: int, digits: int | None) -> tuple[np.ndarray, ...]:
    """Return the radii, and the distinct least coordinates of the directions, each with their weights.

    The integrand sees a direction only through its least coordinate. Each angle of the sphere scales the
    coordinates so far and adds one, so the least ones can be merged angle by angle.
    """
    numbers: Any = np.asarray
    if digits is not None:
        from ..numerics.balls import balls

        numbers = balls
    points, weights = (numbers(np.array(part)) for part in ball_rule(m, min(k, 2), digits=digits).directions)
    least, weights = _merged(points.min(axis=1), weights, digits)
    for nu in range(1, k - 1):
        cosines, shares = (numbers(np.array(part)) for part in angular_rule(m, nu, digits))
        least = np.minimum(least[:, None] * np.sqrt((1 - cosines) * (1 + cosines)), cosines)
        least, weights = _merged(least.ravel(), np.outer(weights, shares).ravel(), digits)
    radii, radial_weights = (numbers(np.array(part)) for part in radial_rule(m, k, digits=digits))
    return radii, radial_weights, least, weights


def _merged(values: np.ndarray, weights: np.ndarray, digits: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the values that differ to the working precision, each with the sum of its weights."""
    keys = (
        values.round(15)
        if digits is None
        else [int((x.mid() * 10**digits + 0.5).mid().floor().unique_fmpz()) for x in values]
    )
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    sums = 0 * weights[first]
    np.add.at(sums, index, weights)
    return values[first], sums


class Cubature:
    """The rule of order m. It is no distribution function: it can fall, and it can exceed 1."""

    def __init__(self, p: int, k: int, m: int) -> None:
        m = integer("m", m, 0, MAX_ORDER)
        if (2 * m + 2) ** k * max(m + 1, k) > MAX_SIZE * (m + 1):
            raise ValueError(
                f"the cubature with m = {m} and k = {k} is past the size limit of {MAX_SIZE}: "
                "lower m, or use the method 'tied' for the integral that it approximates."
            )
        self.p, self.k, self.m = p, k, m
        self.radii, self.radial_weights, self.least, self.weights = self._points(None)
        self.log_subsets = math.log(math.comb(p, k))
        # Past this radius every term falls.
        self.farthest = (2 + math.sqrt(2 * k * (1 + math.log(p)))) / self.radii[0]

    def _points(self, digits: int | None) -> tuple[np.ndarray, ...]:
        radii, radial_weights, least, weights = _rule(self.m, self.k, digits)
        if self.k == self.p:
            # With nothing left out, the direction does not matter.
            return radii, radial_weights, least[:1], weights.sum(keepdims=True)
        return radii, radial_weights, least, weights

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        if evaluate is refined:
            # Without a kink the rule follows the true tail, and 1 - value can be too small for float64.
            from ..precision.balls import to_ball

            with flint_precision(FALLBACK_BITS):
                pairs = [self.enclosed(to_ball(x)) for x in h]
                return Tails(*np.array([(x, 1 - x, slope, x.rad()) for x, slope in pairs]).astype(float).T)
        inputs: Any = self.radii[:, None], self.least, self.p, self.k, self.log_subsets
        if evaluate is not plain:
            radii, least, p, k, ell = inputs
            inputs = (
                Bounded(radii, 4 * UNIT * radii),
                Bounded(least, 4 * k * UNIT),
                p,
                k,
                Bounded(ell, 2 * UNIT * ell),
            )
        sums = []
        for part in np.array_split(h, min(h.size, 1 + h.size * self.radii.size * self.least.size // CHUNK)):
            (terms, errors), (slopes, _) = evaluate(kernels.cubature_term, part[:, None, None], *inputs)
            parts = terms, slopes, errors + RULE_ERROR * terms
            sums.append([x @ self.weights @ self.radial_weights for x in parts])
        value, slope, error = np.concatenate(sums, axis=1)
        return Tails(value, 1 - value, slope, error)

    def enclosed(self, h: Any) -> tuple[Any, Any]:
        """Return balls for the value at a ball h and for its slope in log h, at FLINT's current precision."""
        from ..numerics.balls import enclose, widened, working_digits
        from ..precision.balls import to_ball

        digits = working_digits() - 3
        radii, radial_weights, least, weights = self._points(digits)
        log_subsets = to_ball(math.comb(self.p, self.k)).log()
        terms = enclose(kernels.cubature_term, h, radii[:, None], least, self.p, self.k, log_subsets)
        value, slope = (x @ weights @ radial_weights for x in terms)
        # The rules come as midpoints. The exponent magnifies their errors by less than this.
        return widened(value, value * 100 * self.k * (self.k + h * h + log_subsets) / 10**digits), slope

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        """Return radii outside which the value is below `tail`: it falls back to 0."""
        return 0 * tail, self.farthest + np.sqrt(2 * (self.log_subsets - np.log(tail))) / self.radii[0]


def first_crossing(law: LengthLaw, alpha: Floats, farthest: float) -> Floats:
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
