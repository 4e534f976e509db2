"""The weights of one observation below, above and at the threshold, at many distances for the same s."""

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from .._validate import Floats
from ..kernels import coverage_means as kernels

# Mills' ratio at q d is flat up to about this argument, and smooth in the logarithm beyond.
KNEE = 2.0
# These interpolate it to rounding: a fixed number of nodes, and more for each unit of that logarithm.
FIXED_NODES, NODES_PER_UNIT = 18, 9


class Weights:
    """The weights at the points `s`, for distances d = threshold - mean with |d| <= `farthest`.

    A complex erfc is dear. The weight above oscillates in d, but its ratio to the weight at the threshold
    does not, so a few dozen values of that serve every mean and threshold.
    """

    def __init__(self, s: NDArray, farthest: float) -> None:
        self.s, self.scale = s, KNEE / np.sqrt(np.abs(1 + 2 * s).max())
        self.half = np.log1p(max(farthest / self.scale, 1)) / 2
        count = FIXED_NODES + int(NODES_PER_UNIT * 2 * self.half)
        # Odd multiples of this angle give the nodes. Reducing them as integers keeps the cosines exact.
        multiples = np.outer(np.arange(count), np.arange(1, 2 * count, 2)) % (4 * count)
        cosines = np.cos(np.pi / (2 * count) * np.arange(4 * count))[multiples]
        ratios = kernels.mills.value(self.scale * np.expm1(self.half * (1 + cosines[1, :, None])), s)
        self.series = cosines @ ratios.view(float) * (2 / count)
        self.series[0] /= 2

    def __call__(self, d: Floats) -> tuple[Floats, NDArray, NDArray]:
        """Return the logarithm of the weight below, and the weights above and at, with s on a last axis."""
        place = np.log1p(np.abs(d).ravel() / self.scale) / self.half - 1
        ratios = chebyshev.chebvander(place, len(self.series) - 1) @ self.series
        d = d[..., None]
        ratios = ratios.reshape(*d.shape[:-1], -1)
        ratios *= np.where(d < 0, -1, 1)
        above, at = kernels.above_and_at.value(d, self.s, d < 0, ratios.view(self.s.dtype))
        return kernels.log_below.value(d), above, at
