"""The product of the factors of many means below the threshold, from power sums at a few nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats, Indices
from ..kernels import coverage_product as kernels
from ..numerics.chebyshev import chebyshev
from .weights import Weights

# The means stay this far below the threshold, so their odds are below 0.19 and their powers fade.
GAP = 1.0
FEWEST_NODES = 30


class PowerSums(NamedTuple):
    """A rule on Chebyshev nodes that sums any smooth function over the lowest `members` distinct means."""

    members: int
    nodes: Floats
    weights: Floats

    @classmethod
    def below(cls, t: Floats, s: NDArray, means: Floats, sizes: Indices, k: int) -> "PowerSums | None":
        """Return the rule for the ascending `means` that are well below all `t`, if it saves work."""
        # Newton's identities cancel terms up to the k-th power of the largest odds among the members. With 2k
        # larger odds left outside, those terms are small beside the result.
        members = min(int(np.searchsorted(means, t.min(initial=np.inf) - GAP)), means.size - 2 * k)
        if members < 2 * FEWEST_NODES:
            return None
        low, span = means[0], means[members - 1] - means[0]
        # The m-th power of the odds oscillates as exp(-m s d^2), and is below 1e-15 once m d > reach.
        reach = min(20, 8.3 * np.sqrt(k)) / np.sqrt(min(1 + 2 * s.real.min(), 1))
        count = int(np.abs(1 + 2 * s).max() * reach * span / 2) + FEWEST_NODES
        if 2 * count > members:
            return None
        grid = chebyshev(count)
        weights = grid.summing_weights((means[:members] - low) / span, sizes[:members].astype(float))
        return cls(members, low + span * grid.nodes, weights)

    def product(self, t: Floats, weights: Weights, degrees: int) -> NDArray:
        """Return the first coefficients in u of the product, with none and with one mean at the threshold."""
        log_below, above, at = weights(t - self.nodes[:, None])
        powers = np.array(kernels.odds.value(log_below, above, at))
        ratio = -powers[0]
        sums, product = np.empty((2, 2, degrees, *at.shape[1:]), at.dtype)
        product[0, 0] = np.exp(np.tensordot(self.weights, log_below, 1))
        for n in range(degrees):
            sums[:, n] = (self.weights @ powers.reshape(2, self.nodes.size, -1)).reshape(2, *at.shape[1:])
            powers *= ratio
            # Newton's identities give the next coefficient. The same sum puts a mean at the threshold.
            following, product[1, n] = (sums[:, : n + 1] * product[0, n::-1]).sum(axis=1)
            product[0, n + 1 : n + 2] = following / (n + 1)
        return product
