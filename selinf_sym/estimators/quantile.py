"""Quantiles of mixtures of normal distributions."""

import numpy as np

from .._validate import Floats, Indices, public
from ..kernels import conjugate
from ..numerics.roots import solve_increasing


@public
def mixture_quantile(weights: Floats, means: Floats, sds: Floats, tail: float) -> Floats:
    """Return the point below which each row's mixture has probability `tail`, to 1e-12 for a scale near 1.

    The arrays have one row for each mixture. For an upper tail, negate `means` and the result.
    """
    from scipy.special import ndtri

    # A point mass has no density to take a Newton step with.
    sds = np.maximum(sds, 1e-20)

    def equation(t: Floats, rows: Indices) -> tuple[Floats, Floats]:
        parts = conjugate.component.value(t[:, None], means[rows], sds[rows])
        below, density = (np.vecdot(part, weights[rows]) for part in parts)
        return np.log(below / tail), density / below

    with np.errstate(all="ignore"):
        each = means + ndtri(tail) * sds
        start, low, high = np.vecdot(weights, each), each.min(axis=1), each.max(axis=1)
        return solve_increasing(
            equation, start, low, high, rtol=1e-12, atol=1e-12, what="a posterior quantile"
        )
