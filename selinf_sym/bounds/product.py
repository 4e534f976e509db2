"""The coefficient of u^(k-1) in the product of (below + u above) over the means, with one of them at t.

A state holds two polynomials in u at each threshold t and each s. `state[0, 1 + n]` is the coefficient of u^n
while no mean is at the threshold, and `state[1, 1 + n]` once one is.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats, Indices
from ..kernels import coverage_means
from ..kernels import coverage_product as kernels
from .power_sums import PowerSums
from .weights import Weights

# Kernels take about this many values at a time, and a state as many thresholds as keep it in the cache.
BLOCK = 2**16
STATE = 2**15
# Degrees of u that together have a probability below exp(-DEPTH) = 1e-11 are left out.
DEPTH = 25.4


def coefficient(t: Floats, weights: Weights, means: Floats, sizes: Indices, k: int, lowest: float) -> NDArray:
    """Return it in a row for each t >= `lowest`, for the ascending `means`, each taken `sizes` times."""
    # After each mean, keep the degrees that can still lead to k - 1 and are not too unlikely.
    done, expected = sizes.cumsum(), (sizes * np.exp(coverage_means.log_below.value(means - lowest))).cumsum()
    likely = kernels.most_above.value(expected, DEPTH).astype(int)
    bottoms = np.maximum(k - (sizes.sum() - done), 1).tolist()
    tops = (np.minimum(np.minimum(done, likely), k - 1) + 2).tolist()

    s = weights.s
    sums = PowerSums.below(t, s, means, sizes, k)
    first, width = (sums.members, max(k, sums.nodes.size // 8)) if sums else (0, k)
    rows = []
    for part in np.array_split(t, 1 + t.size * s.size * width // STATE):
        state = np.zeros((2, k + 1, part.size, s.size), s.dtype)
        if sums:
            a, b = 1, tops[first - 1]
            state[:, a:b] = sums.product(part, weights, b - a)
        else:
            a, b = 1, 2
            state[0, 1] = 1
        for i, (log_below, above, at) in enumerate(_factors(part, weights, means[first:]), first):
            if sizes[i] > 1:
                new = range(max(bottoms[i] - 1, 1), tops[i])
                state = _times_power(state, range(a, b), new, log_below, above, sizes[i] - 1)
                at = sizes[i] * at
            a, b = bottoms[i], tops[i]
            (free, placed), same, lower = state, slice(a, b), slice(a - 1, b - 1)
            free[same], placed[same] = kernels.include_mean.value(
                free[same], free[lower], placed[same], placed[lower], np.exp(log_below), above, at
            )
        rows.append(state[1, k])
    return np.concatenate(rows)


def _factors(t: Floats, weights: Weights, means: Floats) -> Iterator[tuple[Floats, NDArray, NDArray]]:
    """Yield for each mean the logarithm of its weight below t, its weight above, and its weight at t."""
    count = 1 + BLOCK // (1 + t.size * (weights.s.size + 4))
    for start in range(0, means.size, count):
        yield from zip(*weights(t - means[start : start + count, None]), strict=True)


def _times_power(
    state: NDArray, old: range, new: range, log_below: Floats, above: NDArray, n: int
) -> NDArray:
    """Return the rows `new` of the product of the rows `old` with (below + u above)^n."""
    product = np.zeros_like(state)
    log_above = np.log(above + 1e-300)
    for i in range(max(new.start - old.stop + 1, 0), min(n, new.stop - 1 - old.start) + 1):
        term = kernels.binomial_term.value(math.log(math.comb(n, i)), n, i, log_below, log_above)
        low, high = max(old.start + i, new.start), min(old.stop + i, new.stop)
        product[:, low:high] += state[:, low - i : high - i] * term
    return product
