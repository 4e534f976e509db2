"""The weights of one observation below, above and at the threshold, at many distances for the same s."""

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats
from ..kernels import coverage_means as kernels
from ..numerics.chebyshev import chebyshev
from ..numerics.judging import UNIT, Evaluate, plain
from ..precision import Bounded

# Mills' ratio at q d is flat up to about this argument, and smooth in the logarithm beyond.
KNEE = 2.0
# These interpolate it to rounding: a fixed number of nodes, and more for each unit of that logarithm.
FIXED_NODES, NODES_PER_UNIT = 18, 9
# Interpolation at up to 100 Chebyshev nodes magnifies the errors of the values by at most this.
LEBESGUE = 4


class Weights:
    """The weights at the points `s`, for distances d = threshold - mean with |d| <= `farthest`.

    Evaluating erfc at complex arguments is slow. The weight above oscillates in d, but its ratio to the
    weight at the threshold (Mills' ratio) does not, so that is interpolated from a few dozen values.
    """

    def __init__(self, s: NDArray, farthest: float, evaluate: Evaluate = plain) -> None:
        self.s, self.scale = s, KNEE / np.sqrt(np.abs(1 + 2 * s).max())
        self.span = np.log1p(max(farthest / self.scale, 1))
        self.grid = chebyshev(FIXED_NODES + int(NODES_PER_UNIT * self.span))
        self.distances = self.scale * np.expm1(self.span * self.grid.nodes[:, None])
        self.ratios = evaluate(kernels.mills, self.distances, s)
        self.series = self.grid.to_series @ self.ratios.value.view(float)

    def __call__(self, d: Floats) -> tuple[Floats, NDArray, NDArray]:
        """Return the logarithm of the weight below, and the weights above and at, with s on a last axis."""
        ratios = self.grid.basis(np.log1p(np.abs(d).ravel() / self.scale) / self.span) @ self.series
        d = d[..., None]
        ratios = ratios.reshape(*d.shape[:-1], -1)
        ratios *= np.where(d < 0, -1, 1)
        above, at = kernels.above_and_at.value(d, self.s, d < 0, ratios.view(self.s.dtype))
        return kernels.log_below.value(d), above, at

    def relative_error(self) -> Floats:
        """Return, for each s, the largest bound on the error of a weight above or at the threshold.

        It is relative to that weight at the first s, which must be real, and to 1 + z^2 for the smallest
        error z that the weight stands for.
        """
        ratios, errors = self.ratios
        errors = LEBESGUE * (errors + self.grid.count * UNIT * np.abs(ratios)).max(axis=0)
        signs = np.array([-1.0, 1.0])[:, None, None]
        d = signs * self.distances
        above, at = kernels.above_and_at.bounded(d, self.s, d < 0, Bounded(signs * ratios, errors))
        sizes = [np.abs(weight.value[..., :1]) * (1 + z**2) for weight, z in ((above, d.clip(0)), (at, d))]
        # A weight near the end of the float64 range has no part in a probability.
        return np.max(
            [np.where(size > 1e-250, x.error / size, 0) for x, size in zip((above, at), sizes, strict=True)],
            axis=(0, 1, 2),
        )
