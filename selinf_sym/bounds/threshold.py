"""The transform of a sum of the k largest squared errors, as one integral over the k-th, the threshold.

The midpoint rule sums it on the range that holds its mass. If that range starts at 0, a change of variable
first makes the integrand die out there. The terms' rounding bounds are summed by a coarse rule, since unlike
the terms they do not oscillate.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._validate import Floats
from ..kernels import coverage_threshold as kernels
from ..kernels import threshold_nodes
from ..numerics.judging import UNIT, Evaluate, bounded, exponential, plain
from ..numerics.laplace import Complexes, Refinement
from ..precision import Bounded

# The integrand's waves grow in number with the terms of a series, and so do the nodes of its first rule.
NODES_PER_TERM, FEWEST_NODES = 2.2, 48
# A range that starts at t = 0 is the image of this range of u. At its start dt/du has fallen to 1e-16.
FIRST_U, LAST_U = -3.65, 14.0
SEARCH_POINTS = 32
# The tilts reach this many standard deviations of a chi-squared law to either side, in as many steps.
REACH = 13


def ladder(k: int, z: Floats) -> Floats:
    """Return tilts that move a chi-squared law with k degrees of freedom by about -z standard deviations."""
    return np.expm1(np.sign(z) * np.log1p(np.abs(z) * np.sqrt(2 / k) + z * z / k)) / 2


def find_mass(
    log_density: Callable[[Floats], Floats], low: Floats, high: Floats, depth: float
) -> tuple[Floats, Floats, Floats]:
    """Narrow each interval to where a density is within exp(-depth) of its peak. Also return its log mass."""
    while True:
        step = (high - low) / SEARCH_POINTS
        logs = log_density(low[:, None] + step[:, None] * (np.arange(SEARCH_POINTS) + 0.5))
        peak = logs.max(axis=1, keepdims=True)
        inside = logs >= peak - depth
        before = np.maximum(inside.argmax(axis=1) - 0.5, 0)
        after = np.maximum(inside[:, ::-1].argmax(axis=1) - 0.5, 0)
        low, high = low + before * step, high - after * step
        if (before + after).max() < SEARCH_POINTS / 2:
            return low, high, peak[:, 0] + np.log(np.exp(logs - peak).sum(axis=1) * step)


def _log_binomial(n: int, k: int) -> float:
    """Return log C(n, k) as a sum of positive terms, since log-gamma functions of a large n would cancel."""
    below = np.arange(min(k, n - k))
    return math.fsum(np.log((n - below) / (below + 1)).tolist())


class TopSum:
    """The sum of the squares of the k largest of p standard normal errors.

    `two_sided` of them compete by their absolute value. `leaders` others are always among the k.
    """

    def __init__(self, p: int, k: int, two_sided: int = 0, leaders: int = 0) -> None:
        self.p, self.k, self.two_sided, self.leaders = p - leaders, k - leaders, two_sided, leaders
        # Fitted to the scatter between converged rules, for p to 1e9 and k to 1e4.
        self.noise: float = 1e-15 * (1.5 + (k + np.log(p)) / 3)
        # How many of the k can be two-sided, and the logarithm of the number of ways, up to a constant.
        self.counts = np.arange(max(0, self.k + two_sided - self.p), min(two_sided, self.k) + 1.0)
        self.log_ratios = kernels.log_ways_ratio.value(self.counts[:-1], self.p, self.k, two_sided)
        # The leading parts add up exactly, so each running sum rounds only once.
        leading = np.round(self.log_ratios * 2**30) / 2**30
        self.log_ways = np.append(0, leading.cumsum() + (self.log_ratios - leading).cumsum())

        # Any of the k may be at the threshold, and `log_ways` leaves out the ways at the first count.
        first = int(self.counts[0])
        choices = _log_binomial(two_sided, first) + _log_binomial(self.p - two_sided, self.k - first)
        self.log_constant = math.log(self.k) + first * math.log(2) + choices

        self.tilts = ladder(k, np.arange(-REACH, REACH + 1.0))
        low, high, cumulants = self._find_mass(self.tilts)
        self.ranges = {c: (a, b) for c, a, b in zip(self.tilts, low, high, strict=True)}
        self.cumulants = cumulants - cumulants[REACH]

    def log_rest(self, t: Floats, evaluate: Evaluate = plain, rough: bool = False) -> Bounded:
        """Return the log of the weight with which the other p - k lie below `t`, less `log_constant`."""
        if not self.two_sided:
            return evaluate(kernels.log_signed_rest, t, self.p, self.k)
        if self.counts.size == 1:
            return evaluate(kernels.log_rest, t, self.counts[0], self.p, self.k, self.two_sided)
        # The terms are log-concave in the count, with a variance below a quarter of the number of terms.
        width = min(7 if rough else int(9 * np.sqrt(self.counts.size)) + 8, self.counts.size)
        step = evaluate(kernels.log_rest_ratio, t)
        mode = (-self.log_ratios).searchsorted(step.value)
        peak = evaluate(kernels.log_rest, t, self.counts[mode], self.p, self.k, self.two_sided)
        # The terms lie along the first axis, since NumPy is slow over a short last one.
        index = np.arange(width).reshape(-1, *[1] * t.ndim)
        if width < self.counts.size:
            index = index + (mode - width // 2).clip(0, self.counts.size - width)
        apart, ways = index - mode, self.log_ways[mode]
        shares = np.exp(self.log_ways[index] - ways + apart * step.value)
        total = shares.sum(axis=0)
        value = peak.value + ways + np.log(total)
        if evaluate is plain:
            return Bounded(value, 0.0)
        distance = (shares * np.abs(apart)).sum(axis=0) / total
        error = peak.error + distance * (step.error + 2 * UNIT * step.value)
        return Bounded(
            value, error + self.ways_error + UNIT * (5 * np.abs(ways) + np.abs(peak.value) + width)
        )

    @cached_property
    def ways_error(self) -> float:
        return kernels.log_ways_ratio.bounded(self.counts[:-1], self.p, self.k, self.two_sided).error.sum()

    def _find_mass(self, c: Floats, within: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Return the range of the threshold under each tilt, and the logarithm of the transform, roughly."""
        scale = 1 / np.sqrt(1 + 2 * c)
        low = np.zeros_like(c) if self.two_sided else -11 * scale
        high = np.minimum(np.sqrt(2 * np.log(self.p)), np.sqrt(self.p) * scale) + 10 * scale
        if within is not None:
            low, high = within

        def log_integrand(t: Floats) -> Floats:
            return (
                kernels.log_top.value(t, c[:, None], self.k, self.leaders)
                + self.log_rest(t, rough=True).value
            )

        return find_mass(log_integrand, low, high, 36)

    def rule(self, c: float, count: int) -> tuple[Floats, Floats]:
        """Return the midpoint rule on the range of the threshold under the tilt `c`.

        It converges exponentially if the integrand dies out at both ends. A range that is cut off at 0 gets
        that property from a change of variable, which is doubly exponential there and linear further on.
        """
        if c not in self.ranges:
            # The range moves steadily with the tilt, so those of its neighbours on the ladder hold it.
            place, within = np.searchsorted(self.tilts, c), None
            if 0 < place < self.tilts.size:
                ends = [self.ranges[tilt] for tilt in self.tilts[place - 1 : place + 1]]
                within = np.array([[np.min(ends)], [np.max(ends)]])
            (low,), (high,), _ = self._find_mass(np.array([c]), within)
            self.ranges[c] = low, high
        low, high = self.ranges[c]
        places = np.arange(0.5, count) / count
        if low:
            return low + (high - low) * places, np.full(count, (high - low) / count)
        span, scale = LAST_U - FIRST_U, high / LAST_U
        t, slope = threshold_nodes.node.value(FIRST_U + span * places)
        return scale * t, scale * span / count * slope

    def on_line(self, first: Complexes, x: float, floor: float) -> Refinement:
        return _Rules(self, x, max(FEWEST_NODES, NODES_PER_TERM * first.size))


@dataclass(frozen=True)
class _Rules:
    """Rules for E exp(s (x - L)) on one line, with so many `nodes` at the first level."""

    transform: TopSum
    x: float
    nodes: float

    def values(self, level: int, s: Complexes, previous: Complexes | None) -> Complexes:
        return self._sum(self._count(level), s, plain).value

    def judged(self, level: int, s: Complexes, values: Complexes, evaluate: Evaluate) -> Bounded:
        if evaluate is bounded:
            # The sum of the terms' bounds has no waves, so a coarse rule gives it well within this factor.
            return Bounded(values, 1.25 * self._sum(SEARCH_POINTS, s, evaluate).error)
        return self._sum(self._count(level), s, evaluate)

    def _count(self, level: int) -> int:
        return int(self.nodes * 1.35**level)

    def _sum(self, count: int, s: Complexes, evaluate: Evaluate) -> Bounded:
        top_sum = self.transform
        t, weights = top_sum.rule(s[0].real, count)
        rest = top_sum.log_rest(t, evaluate)
        top = evaluate(kernels.log_top, t, s[:, None], top_sum.k, top_sum.leaders)
        phases = s[:, None] * self.x + top_sum.log_constant
        logs = top.value + rest.value + phases
        if evaluate is plain:
            return Bounded(np.exp(logs) @ weights, 0.0)
        sizes = np.abs(top.value) + np.abs(rest.value) + np.abs(phases)
        terms = exponential(Bounded(logs, top.error + rest.error + 4 * UNIT * sizes))
        return Bounded(terms.value @ weights, terms.error @ weights)
