"""The transform of the squared error of the k selected at any means: (3.7) without its C(p, k) terms."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from .._validate import Floats
from ..kernels import coverage_means as kernels
from .inversion import Complexes, Refinement
from .threshold import find_mass, ladder

# A mean this far from the k-th largest changes sides with a probability below 1e-17 for each rival.
APART = 12.0
# The threshold is followed until its density has fallen by exp(-DEPTH), which leaves room for a tilt.
DEPTH = 60
# An error exceeds this with a probability of 3e-14.
LARGEST_ERROR = 7.5
# Kernels take this many groups at a time, and the sweep as many thresholds as keep its state in the cache.
GROUPS = 32
STATE = 2**15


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
        self.low, self.high = -APART, APART
        (self.low,), (self.high,), _ = find_mass(
            lambda t: np.log(self._integrand(t[0], np.zeros(1), -np.inf)).T,
            np.array([self.low]),
            np.array([self.high]),
            DEPTH,
        )
        self.tilts = ladder(k, np.array([-8.0, -5, -2, 0, 2, 5, 8]))
        t, step = self._lattice(self.tilts[-1], np.inf)
        self.cumulants = np.log(step * self._integrand(t, self.tilts, -np.inf).sum(axis=0) + 1e-300)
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

    def _integrand(self, t: Floats, s: NDArray, cut: float) -> NDArray:
        """Return E[exp(-s L); threshold in dt] / dt, a row for each t, if no mean below `cut` is chosen."""
        first = int(np.searchsorted(self.means, cut))
        rows = []
        for part in np.array_split(t[:, None], 1 + t.size * max(s.size * self.k, first // GROUPS) // STATE):
            log_left_out = kernels.log_below.value(part - self.means[:first]) @ self.sizes[:first, None]
            rows.append(np.exp(log_left_out) * self._sweep(part, s, self.means[first:], self.sizes[first:]))
        return np.concatenate(rows) * kernels.leaders.value(s, self.leaders)

    def _sweep(self, t: Floats, s: NDArray, means: Floats, sizes: NDArray[np.intp]) -> NDArray:
        """Multiply the factors (below + u above) of the ascending means, with one of them at the threshold.

        `state[0, 1 + n]` is the coefficient of u^n while none is at the threshold, `state[1, 1 + n]` once one
        is. Only degrees that can still lead to k - 1, and that are not too unlikely, are kept.
        """
        state = np.zeros((2, self.k + 1, t.size, s.size), s.dtype)
        state[0, 1] = 1
        done = sizes.cumsum()
        expected = (sizes * ndtr(means - self.low)).cumsum()
        # Bernstein's inequality gives more exceedances than this a probability below 1e-11.
        likely = (expected + 7.2 * np.sqrt(expected) + 17).astype(int)
        tops = (np.minimum(np.minimum(done, likely), self.k - 1) + 2).tolist()
        bottoms = np.maximum(self.k - (sizes.sum() - done), 1).tolist()
        a, b = 1, 2
        for i, size in enumerate(sizes.tolist()):
            if i % GROUPS == 0:
                d = t - means[i : i + GROUPS, None, None]
                factors = zip(kernels.log_below.value(d), *kernels.above_and_at.value(d, s), strict=True)
            log_below, above, at = next(factors)
            if size > 1:
                state = _times_power(state, a, b, max(bottoms[i] - 1, 1), tops[i], log_below, above, size - 1)
                at = size * at
            a, b = bottoms[i], tops[i]
            raised, placed = state[:, a - 1 : b - 1] * above, state[0, a:b] * at
            state[:, a:b] *= np.exp(log_below)
            state[:, a:b] += raised
            state[1, a:b] += placed
        return state[1, self.k]


def _times_power(
    state: NDArray, a: int, b: int, new_a: int, new_b: int, log_below: Floats, above: NDArray, n: int
) -> NDArray:
    """Return the rows `new_a:new_b` of the product of the rows `a:b` with (below + u above)^n."""
    product = np.zeros_like(state)
    log_above = np.log(above + 1e-300)
    for i in range(max(new_a - b + 1, 0), min(n, new_b - 1 - a) + 1):
        coefficient = np.exp(math.log(math.comb(n, i)) + (n - i) * log_below + i * log_above)
        low, high = max(a + i, new_a), min(b + i, new_b)
        product[:, low:high] += state[:, low - i : high - i] * coefficient
    return product
