"""The transform of the squared error of the k selected at any means: (3.7) without its C(p, k) terms.

The integral over the threshold is on the whole line, by the trapezoid rule. Each product has k factors above
or at it, none larger than at the real point of the line in s. So rounding is bounded by the transform there
times the factors' largest relative bounds.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats
from ..kernels import coverage_means as kernels
from ..numerics.judging import UNIT, Evaluate, bounded, plain
from ..numerics.laplace import Complexes, Refinement
from ..precision import Bounded
from .product import coefficient
from .threshold import find_mass, ladder
from .weights import Weights

# A mean this far from the k-th largest changes sides with a probability below 1e-17 for each rival.
APART = 12.0
# The threshold is followed until its density has fallen by exp(-DEPTH), which leaves room for a tilt.
DEPTH = 60
# An error exceeds this with a probability of 3e-14.
LARGEST_ERROR = 7.5
CHUNK = 2**16


class Selected:
    """The sum of the squared errors of the k largest observations, at the given means."""

    noise = 1e-12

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
            lambda t: np.log(self.integrand(t[0], np.zeros(1))).T,
            np.array([-APART]),
            np.array([APART]),
            DEPTH,
        )
        self.tilts = ladder(k, np.array([-8.0, -5, -2, 0, 2, 5, 8]))
        t, step = self.lattice(self.tilts[-1], np.inf)
        self.cumulants = np.log(step * self.integrand(t, self.tilts).sum(axis=0) + 1e-300)
        self.cumulants[self.tilts == 0] = 0

    def lattice(self, c: float, reach: float) -> tuple[Floats, float]:
        """Return thresholds within `reach` of a mean, and their step, that resolve the tilt `c`."""
        step = min((self.high - self.low) / 26, 1 / np.sqrt(1 + 2 * c))
        reach = min(reach, 2 * APART) + step
        starts = np.ceil(np.maximum(self.means - reach, self.low) / step)
        stops = np.floor(np.minimum(self.means + reach, self.high) / step) + 1
        starts[1:] = np.maximum(starts[1:], stops[:-1])
        runs = [np.arange(a, b) for a, b in zip(starts[starts < stops], stops[starts < stops], strict=True)]
        return step * np.concatenate([np.empty(0), *runs]), step

    def on_line(self, first: Complexes, x: float, floor: float) -> Refinement:
        return _Trapezoid(self, first, x, floor)

    def weights(self, t: Floats, s: NDArray, cut: float, evaluate: Evaluate) -> Weights:
        """Return the weights for these thresholds and the means from `cut` up."""
        ends = self.means[[int(np.searchsorted(self.means, cut)), -1]]
        return Weights(s, np.abs(t[:, None] - ends).max(initial=0), evaluate)

    def integrand(self, t: Floats, s: NDArray, cut: float = -np.inf, evaluate: Evaluate = plain) -> NDArray:
        """Return E[exp(-s L); threshold in dt] / dt, a row for each t, if no mean below `cut` is chosen."""
        first = int(np.searchsorted(self.means, cut))
        parts = np.array_split(t[:, None], 1 + t.size * first // CHUNK)
        log_left_out = [
            kernels.log_below.value(part - self.means[:first]) @ self.sizes[:first] for part in parts
        ]
        weights = self.weights(t, s, cut, evaluate)
        product = coefficient(t, weights, self.means[first:], self.sizes[first:], self.k, self.low)
        return (
            product * np.exp(np.concatenate(log_left_out))[:, None] * kernels.leaders.value(s, self.leaders)
        )


class _Trapezoid:
    """Rules for E exp(s (x - L)) on one line.

    On the whole real line the trapezoid rule beats Gauss's, and halving its step keeps its nodes.
    """

    def __init__(self, selected: Selected, first: Complexes, x: float, floor: float) -> None:
        self.selected, self.x, c = selected, x, first[0].real
        reach = np.sqrt(2 * (max(c * x, 10) + np.log(selected.sizes.sum() / floor)) / (1 + 2 * c))
        t, self.step = selected.lattice(c, reach)
        shift = (1 + 2 * c) / 100
        heights = selected.integrand(t, np.array([c, c - shift]), selected.low - reach)
        # The log of the transform is convex, so this bounds the mean of L under the tilt c.
        self.tilted_mean = np.log(np.divide(*heights.sum(axis=0)[::-1] + 1e-300)) / shift
        t = t[np.log(self.step * heights[:, 0]) + c * x > np.log(floor)]
        self.starts = np.unique(np.round(np.append(t, t - self.step) / self.step)) * self.step
        # Means below this are left out of the selection, which they enter too rarely or at too great a loss.
        self.cut = self.starts.min(initial=selected.high) - min(reach, LARGEST_ERROR)
        # exp(-s d^2) has the frequency 2 |s| d. Two rules that both miss it at d = h can agree by accident.
        self.per_step = math.ceil(self.step * first[-1].imag * np.sqrt(x) / (2 * np.pi))

    def values(
        self, level: int, s: Complexes, previous: Complexes | None, evaluate: Evaluate = plain
    ) -> Complexes:
        count = self.per_step << level
        offsets = np.arange(count) / count
        nodes = (self.starts[:, None] + self.step * (offsets if previous is None else offsets[1::2])).ravel()
        total = self.selected.integrand(nodes, s, self.cut, evaluate).sum(axis=0)
        total *= np.exp(s * self.x) * self.step / count
        return total if previous is None else total + previous / 2

    def judged(self, level: int, s: Complexes, values: Complexes, evaluate: Evaluate) -> Bounded:
        """Bound the errors by the transform at the real s[0], where every weight has its largest modulus.

        Each of its terms is a product with k weights above or at the threshold, and the others below it.
        """
        selected = self.selected
        if not self.starts.size:
            return Bounded(values, np.zeros(s.size))
        if evaluate is not bounded:
            values = self.values(level, s, None, evaluate)
        ends = np.array([self.starts[0], self.starts[-1] + self.step])
        chosen = selected.weights(ends, s, self.cut, evaluate).relative_error() * (
            selected.k + self.tilted_mean
        )
        others = (kernels.log_below.bounded(ends[:, None] - selected.means).error @ selected.sizes).max()
        leaders = kernels.leaders.bounded(s, selected.leaders)
        # Each mean costs a few complex products and sums, and the phase s x rounds too.
        rounding = UNIT * (10 * selected.means.size + 4 * self.x * np.abs(s))
        return Bounded(
            values, abs(values[0]) * (chosen + others + leaders.error / abs(leaders.value[0]) + rounding)
        )
