"""The law of the length of the k largest errors to many digits, as an integral in polar coordinates.

Its density at r is a factor in r times the integral of B(mu) R(r mu), where mu is the least coordinate of a
direction (derivations/coverage_polar.py). B needs one Laplace inversion for each mu, but depends on neither r
nor p. Both variables get Chebyshev nodes, on the box that holds the mass, and as many as the series need.
Here mu is measured as v = mu sqrt(k), which runs from 0 to 1.
"""

import math
from typing import Any

import numpy as np
from flint import acb, arb, arb_mat, arb_poly

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import coverage_polar as kernels
from ..kernels import coverage_threshold
from ..numerics.balls import BallChebyshev, enclose, series_and_integral, widened
from ..precision.balls import evaluate, to_ball
from .threshold import TopSum, find_mass

# 100 digits at alpha = 1e-30 need this depth, and take about a minute.
MAX_DEPTH = 340
# The float64 estimates that place the box and the contours are trusted to a factor of exp(SPARE_DEPTH).
SPARE_DEPTH = 8
# The first number of nodes on each axis, for each unit of depth, and the last.
FIRST_NODES, MOST_NODES = 1.45, 8


class Polar:
    """The law of `top_sum` up to the radius `reach`, good to exp(-depth) of the probability within that."""

    def __init__(self, top_sum: TopSum, depth: float, reach: float) -> None:
        if depth > MAX_DEPTH:
            raise PrecisionError(
                f"this needs the coverage to {depth / math.log(10):.0f} decimals, past the limit of "
                f"{MAX_DEPTH / math.log(10):.0f}: the coverage or alpha is too small for so many digits."
            )
        self.top_sum, self.k, self.depth = top_sum, top_sum.k, depth + SPARE_DEPTH
        # The length is a 1-Lipschitz function of the errors, so it seldom passes its mean by much.
        farthest = math.sqrt(self.k) * (1 + math.sqrt(2 * math.log(2 * top_sum.p))) + math.sqrt(
            2 * self.depth
        )
        (self.low, self.high), sides = self._box(min(reach, farthest))
        self.rest_series, self.powers = self._rest_polynomial(
            np.multiply((self.low, self.high), sides) / math.sqrt(self.k)
        )
        self.width = to_ball(self.high) - self.low
        counts, directions = [int(FIRST_NODES * depth) + 8] * 2, {}
        while max(counts) <= MOST_NODES * self.depth:
            along, across = map(BallChebyshev, counts)
            if across.count not in directions:
                directions[across.count] = self._directions(across, *sides)
            values = self._densities(self.low + self.width * along.nodes, *directions[across.count])
            density = arb_mat([across.integrals(values)])
            self.series = along.series(density)
            self.total = self.width * along.integrals(density)[0]
            errors = [self.width * along.roughness(density), self.width * across.roughness(values)]
            self.error = sum(errors) + self.total * arb(-depth - SPARE_DEPTH / 2).exp()
            reached = [max(float((self.total / error).log()), depth / 3) for error in errors]
            if min(reached) >= depth:
                return
            counts = [
                n if d >= depth else int(n * (depth + 3) / d) + 2
                for n, d in zip(counts, reached, strict=True)
            ]
        raise PrecisionError("the integral for the coverage did not converge.")

    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def at(self, h: Any) -> tuple[Any, Any]:
        place = (h - self.low) / self.width
        if not 0 < place < 1:
            return widened(self.total if place > 0.5 else arb(0), self.error), arb(0)
        density, integral = series_and_integral(self.series, place)
        return widened(self.width * integral, self.error), h * density

    def _log_term(self, v: Floats, w: Floats) -> Floats:
        """Return the log of the contour's integrand at the real point q = w / sqrt(1 - v^2), less log q."""
        s = (w * w / ((1 - v) * (1 + v)) - 1) / 2
        return s + coverage_threshold.log_top.value(v / math.sqrt(self.k), s, self.k, 0)

    def _saddles(self, v: Floats) -> tuple[Floats, Floats]:
        """Return the w at which `_log_term` is least, and that value. w^2 lies in [k - 1, 2k - 2]."""
        w, half = np.full((*v.shape, 1), 1.21 * math.sqrt(self.k - 1)), 0.22 * math.sqrt(self.k - 1)
        while True:
            tried = w + half * np.linspace(-1, 1, 9)
            logs = self._log_term(v[..., None], tried)
            w, half = np.take_along_axis(tried, logs.argmin(axis=-1)[..., None], -1), half / 4
            if half < 0.1:
                return w[..., 0], logs.min(axis=-1)

    def _box(self, reach: float) -> tuple[tuple[float, float], tuple[float, float]]:
        """Return the ranges of r and of v outside which the integrand is negligible."""

        def log_density(r: Floats, v: Floats) -> Floats:
            rest = self.top_sum.log_rest(r * v / math.sqrt(self.k), rough=True).value
            return kernels.log_radial_factor.value(r, self.k) + rest + self._saddles(v)[1] - np.log1p(-v * v)

        def outer_range(log: Any, outer: float, inner: float) -> tuple[float, float]:
            def marginal(x: Floats) -> Floats:
                ends = np.zeros(x.size), np.full(x.size, inner)
                return find_mass(lambda y: log(x.T, y), *ends, SPARE_DEPTH)[2][None]

            (low,), (high,), _ = find_mass(marginal, np.zeros(1), np.array([outer]), self.depth)
            return float(low), float(high)

        return outer_range(log_density, reach, 1), outer_range(lambda v, r: log_density(r, v), 1, reach)

    def _directions(self, grid: BallChebyshev, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
        """Return mu at the nodes, and B(mu) times the length of its range."""
        span = to_ball(high) - low
        v = low + span * grid.nodes
        rough = v.astype(float).clip(max=1 - 2.0**-53)
        saddles, least = self._saddles(rough)
        # On a line to the right of the saddle the trapezoid rule can take long steps, at a cost in bits.
        crossings = np.sqrt(saddles**2 + self.depth)
        # The term is largest on the real axis, so its size on a parallel line bounds the rule's error.
        shifts = math.sqrt(self.depth) * np.linspace(0.1, 1, 10) * np.array([[-0.95], [3]])
        sizes = self._log_term(rough[:, None, None], crossings[:, None, None] + shifts) - least[:, None, None]
        steps = 2 * np.pi / ((self.depth + sizes) / np.abs(shifts)).min(axis=2).max(axis=1)
        lengths = np.sqrt(2 * (self.depth + self._log_term(rough, crossings) - least))
        k, weights = to_ball(self.k), []
        least_coordinates = v / k.sqrt()
        stretches = 1 / np.sqrt((1 - rough) * (1 + rough))
        for mu, q, step, length in zip(
            least_coordinates, *(stretches * [crossings, steps, lengths]), strict=True
        ):
            line = np.array([acb(q, arb(step) * n) for n in range(int(length / step) + 2)])
            terms = [term.real for term in evaluate(kernels.direction_term, mu, line, k)]
            weights.append((sum(terms) - terms[0] / 2) * step / arb.pi() * span / k.sqrt())
        return least_coordinates, np.array(weights)

    def _rest_polynomial(self, thresholds: Floats) -> tuple[arb_poly, tuple[arb, arb]]:
        """Return the terms of R that count between two thresholds: their weights, and the first powers."""
        top_sum = self.top_sum
        steps = coverage_threshold.log_rest_ratio.value(thresholds.clip(1e-300))
        logs = top_sum.log_ways + steps[:, None] * top_sum.counts
        large = top_sum.counts[
            (logs >= logs.max(axis=1, keepdims=True) - self.depth - SPARE_DEPTH).any(axis=0)
        ]
        p, k, a, first = top_sum.p, self.k, top_sum.two_sided, int(large[0])
        ways = arb(2) ** first * arb.bin_uiui(a, first) * arb.bin_uiui(p - a, k - first)
        ratios = np.exp(enclose(coverage_threshold.log_ways_ratio, np.arange(first, large[-1]), p, k, a))
        return arb_poly(np.append(ways, ratios).cumprod().tolist()), (
            to_ball(a - first),
            to_ball(p - a - k + first),
        )

    def _densities(self, radii: Any, least_coordinates: Any, weights: Any) -> Any:
        """Return the integrand, with a row for each radius."""
        first, ratio = evaluate(kernels.rest, radii[:, None] * least_coordinates, *self.powers)
        factors = np.exp(evaluate(kernels.log_radial_factor, radii[:, None], self.k))
        return arb_mat((factors * weights * first * np.frompyfunc(self.rest_series, 1, 1)(ratio)).tolist())
