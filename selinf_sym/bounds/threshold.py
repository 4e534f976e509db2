"""The transform of a sum of the k largest squared errors, as one integral over the k-th, the threshold."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .._validate import Floats
from ..kernels import coverage_threshold as kernels
from ..quadrature import gauss_jacobi
from .inversion import Complexes, Refinement

PANEL_NODES = 32
SEARCH_POINTS = 32
# The tilts reach this many standard deviations of a chi-squared law to either side, in as many steps.
REACH = 13


def ladder(k: int, z: Floats) -> Floats:
    """Return tilts that move a chi-squared law with k degrees of freedom by about -z standard deviations."""
    return np.expm1(np.sign(z) * np.log1p(np.abs(z) * np.sqrt(2 / k) + z * z / k)) / 2


@lru_cache(32)
def gauss_rule(n: int, power: float = 0) -> tuple[Floats, ...]:
    """Return the nodes and weights for (1 + x)^power on [-1, 1], read-only, since every step needs them."""
    return tuple(np.broadcast_to(part, n) for part in gauss_jacobi(n, 0, power))


def find_mass(
    log_density: Callable[[Floats], Floats], low: Floats, high: Floats, depth: float
) -> tuple[Floats, Floats, Floats]:
    """Narrow each interval to where a density is within exp(-depth) of its peak. Also return its log mass."""
    while True:
        step = (high - low) / SEARCH_POINTS
        logs = log_density(low[:, None] + step[:, None] * (np.arange(SEARCH_POINTS) + 0.5))
        peak = logs.max(axis=1, keepdims=True)
        inside = logs >= peak - depth
        before = (inside.argmax(axis=1) - 0.5).clip(0)
        after = (inside[:, ::-1].argmax(axis=1) - 0.5).clip(0)
        low, high = low + before * step, high - after * step
        if np.all(before + after < SEARCH_POINTS / 2):
            return low, high, peak[:, 0] + np.log(np.exp(logs - peak).sum(axis=1) * step)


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
        self.log_ways = np.append(0, self.log_ratios.cumsum())

        self.tilts = ladder(k, np.arange(-REACH, REACH + 1.0))
        low, high, cumulants = self._find_mass(self.tilts)
        self.ranges = {c: (a, b) for c, a, b in zip(self.tilts, low, high, strict=True)}
        self.cumulants = cumulants - cumulants[REACH]
        t, weights = self._rule(0.0, 4)
        logs = self._log_integrand(t, np.zeros(1))
        self.log_total = logs.max() + np.log(weights @ np.exp(logs - logs.max()))

    def _log_rest(self, t: Floats, rough: bool) -> Floats:
        """Return the logarithm of the weight with which the other p - k lie below `t`, up to a constant."""
        if not self.two_sided:
            return kernels.log_signed_rest.value(t, self.p, self.k)
        # The terms are log-concave in the count, with a variance below a quarter of the number of terms.
        width = min(7 if rough else int(9 * np.sqrt(self.counts.size)) + 8, self.counts.size)
        mode = np.searchsorted(-self.log_ratios, kernels.log_rest_ratio.value(t))
        index = (mode - width // 2).clip(0, self.counts.size - width)[..., None] + np.arange(width)
        terms = self.log_ways[index] + kernels.log_rest.value(
            t[..., None], self.counts[index], self.p, self.k, self.two_sided
        )
        peak = terms.max(axis=-1)
        return peak + np.log(np.exp(terms - peak[..., None]).sum(axis=-1))

    def _log_integrand(self, t: Floats, s: Floats, rough: bool = False) -> Floats:
        return kernels.log_top.value(t, s, self.k, self.leaders) + self._log_rest(t, rough)

    def _find_mass(self, c: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the range of the threshold under each tilt, and the logarithm of the transform, roughly."""
        scale = 1 / np.sqrt(1 + 2 * c)
        low = np.zeros_like(c) if self.two_sided else -11 * scale
        high = np.minimum(np.sqrt(2 * np.log(self.p)), np.sqrt(self.p) * scale) + 10 * scale
        return find_mass(lambda t: self._log_integrand(t, c[:, None], rough=True), low, high, 36)

    def _rule(self, c: float, panels: int) -> tuple[Floats, Floats]:
        """Return Gauss-Legendre panels on the range of the threshold under the tilt `c`."""
        if c not in self.ranges:
            (low,), (high,), _ = self._find_mass(np.array([c]))
            self.ranges[c] = low, high
        low, high = self.ranges[c]
        x, w = gauss_rule(PANEL_NODES)
        half = (high - low) / (2 * panels)
        return (low + half * (x + 2 * np.arange(panels)[:, None] + 1)).ravel(), np.tile(half * w, panels)

    def on_line(self, first: Complexes, x: float, floor: float) -> Refinement:
        def refine(level: int, s: Complexes, previous: Complexes | None) -> Complexes:
            # The integrand's waves grow in number with the terms, and about 11 terms fill a panel.
            t, weights = self._rule(first[0].real, int(max(2, first.size / 11) * 1.35**level) + level)
            rest = self._log_rest(t, rough=False) - self.log_total
            top = kernels.log_top.value(t[:, None], s, self.k, self.leaders)
            return weights @ np.exp(top + rest[:, None] + s * x)

        return refine
