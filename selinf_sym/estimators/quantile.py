"""Quantiles of mixtures of normal distributions."""

from typing import Any

import numpy as np

from .._contexts import flint_precision
from .._validate import Floats, Indices, public
from ..kernels import conjugate
from ..numerics.judging import UNIT
from ..numerics.roots import solve_increasing

TOLERANCE, STEP = 1e-11, 1e-12
# Between two distant components the probability is flat. This resolves it down to the least float64.
FALLBACK_BITS = 1100


@public
def mixture_quantile(weights: Floats, means: Floats, sds: Floats, tail: float) -> Floats:
    """Return the point below which each row's mixture has probability `tail`, to 1e-11 for a scale near 1.

    The arrays have one row for each mixture. For an upper tail, negate `means` and the result.
    """
    from scipy.special import ndtri

    # A point mass has no density to take a Newton step with.
    sds = np.maximum(sds, 1e-20)

    def equation(t: Floats, rows: Indices) -> tuple[Floats, Floats]:
        parts = conjugate.component.value(t[:, None], means[rows], sds[rows])
        below, density = (np.vecdot(part, weights[rows]) for part in parts)
        return np.log(below / tail), density / below

    def precise_equation(t: Floats, rows: Indices) -> tuple[Floats, Floats]:
        from ..numerics.balls import enclose

        rows = doubtful[rows]
        with flint_precision(FALLBACK_BITS):
            parts = enclose(conjugate.component, t[:, None], means[rows], sds[rows])
            below, density = ((part * weights[rows]).sum(axis=1) for part in parts)
            return (below / tail - 1).astype(float), (density / tail).astype(float)

    def solve(equation: Any, rows: Indices | slice) -> Floats:
        each = means[rows] + ndtri(tail) * sds[rows]
        start, low, high = np.vecdot(weights[rows], each), each.min(axis=1), each.max(axis=1)
        return solve_increasing(equation, start, low, high, rtol=STEP, atol=STEP, what="a posterior quantile")

    with np.errstate(all="ignore"):
        roots = solve(equation, slice(None))
        # A root is sure if the bounds put the probability on either side of `tail` at its two margins.
        sides = np.array([[-1.0], [1.0]])
        margins = roots + sides * TOLERANCE * (1 + abs(roots))
        below, _ = conjugate.component.bounded(margins[..., None], means, sds)
        errors = np.where(weights > 0, below.error, 0) + weights.shape[1] * UNIT * below.value
        sure = sides * (np.vecdot(below.value, weights) - tail) > np.vecdot(errors, weights)
        if (doubtful := np.flatnonzero(~sure.all(axis=0))).size:
            roots[doubtful] = solve(precise_equation, doubtful)
    return roots
