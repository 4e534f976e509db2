"""The transform of the squared error of the k selected at any means: (3.7) without its C(p, k) terms."""

import math

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats
from ..kernels import coverage_means as kernels
from .inversion import Complexes, Refinement
from .product import coefficient
from .threshold import find_mass, ladder

# A mean this far from the k-th largest changes sides with a probability below 1e-17 for each rival.
APART = 12.0
# The threshold is followed until its density has fallen by exp(-DEPTH), which leaves room for a tilt.
DEPTH = 60
# An error exceeds this with a probability of 3e-14.
LARGEST_ERROR = 7.5
CHUNK = 2**16


class Selected:
    """The sum of the squared errors of the k largest observations, at the given means."""

    noise = 1e-13

    def __init__(self, theta: Floats, k: int) -> None:
        boundary = np.partition(theta, -k)[-k]
        # Infinite means of one sign are tied.
        theta = np.where(theta == boundary, 0, theta - boundary)
        self.leaders = int(np.sum(theta > APART))
        self.k = k - self.leaders
        self.means, self.sizes = np.unique(theta[np.abs(theta) <= APART], return_counts=True)
        # The range of the threshold. The search reads `low`, so that starts at its least.
        self.low = -APART
        (self.low,), (self.high,), _ = find_mass(
            lambda t: np.log(self._integrand(t[0], np.zeros(1))).T,
            np.array([-APART]),
            np.array([APART]),
            DEPTH,
        )
        self.tilts = ladder(k, np.array([-8.0, -5, -2, 0, 2, 5, 8]))
        t, step = self._lattice(self.tilts[-1], np.inf)
        self.cumulants = np.log(step * self._integrand(t, self.tilts).sum(axis=0) + 1e-300)
        self.cumulants[self.tilts == 0] = 0

    def _lattice(self, c: float, reach: float) -> tuple[Floats, float]:
        """Return thresholds within `reach` of a mean, and their step, that resolve the tilt `c`."""
        step = min((self.high - self.low) / 26, 1 / np.sqrt(1 + 2 * c))
        reach = min(reach, 2 * APART) + step
        starts = np.ceil(np.maximum(self.means - reach, self.low) / step)
        stops = np.floor(np.minimum(self.means + reach, self.high) / step) + 1
        starts[1:] = np.maximum(starts[1:], stops[:-1])
        runs = [np.arange(a, b) for a, b in zip(starts[starts < stops], stops[starts < stops], strict=True)]
        return step * np.concatenate([np.empty(0), *runs]), step

    def on_line(self, first: Complexes, x: float, floor: float) -> Refinement:
        c = first[0].real
        reach = np.sqrt(2 * (max(c * x, 10) + np.log(self.sizes.sum() / floor)) / (1 + 2 * c))
        t, step = self._lattice(c, reach)
        heights = self._integrand(t, np.array([c]), self.low - reach)[:, 0]
        t = t[np.log(step * heights) + c * x > np.log(floor)]
        cells = np.unique(np.round(np.append(t, t - step) / step)) * step
        # Means below this are left out of the selection, which they enter too rarely or at too great a loss.
        cut = cells.min(initial=self.high) - min(reach, LARGEST_ERROR)
        # exp(-s d^2) has the frequency 2 |s| d. Two rules that both miss it at d = h can agree by accident.
        per_cell = math.ceil(step * first[-1].imag * np.sqrt(x) / (2 * np.pi))

        def refine(level: int, s: Complexes, previous: Complexes | None) -> Complexes:
            # On the whole line the trapezoid rule beats Gauss's, and halving its step keeps its nodes.
            count = per_cell << level
            offsets = np.arange(count) / count
            nodes = (cells[:, None] + step * (offsets if previous is None else offsets[1::2])).ravel()
            total = self._integrand(nodes, s, cut).sum(axis=0) * np.exp(s * x) * step / count
            return total if previous is None else total + previous / 2

        return refine

    def _integrand(self, t: Floats, s: NDArray, cut: float = -np.inf) -> NDArray:
        """Return E[exp(-s L); threshold in dt] / dt, a row for each t, if no mean below `cut` is chosen."""
        first = int(np.searchsorted(self.means, cut))
        parts = np.array_split(t[:, None], 1 + t.size * first // CHUNK)
        log_left_out = [
            kernels.log_below.value(part - self.means[:first]) @ self.sizes[:first] for part in parts
        ]
        product = coefficient(t, s, self.means[first:], self.sizes[first:], self.k, self.low)
        return (
            product * np.exp(np.concatenate(log_left_out))[:, None] * kernels.leaders.value(s, self.leaders)
        )
