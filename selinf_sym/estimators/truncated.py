"""The maximum likelihood estimate of a mean whose observation passed a threshold (Reid and Tibshirani)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, finite, positive, public, require
from ..kernels import truncated_score
from ..numerics.roots import solve_increasing
from ._inputs import chunks, together

RTOL = 5e-13
# In standard errors. Below the first threshold, or past the second margin over it, the estimate rounds to y.
NEGLIGIBLE, CLEAR = 1e-17, 9.0
MAX_THRESHOLD = 1e300


def _solve(mean_gap: Callable[..., Any], start: Floats, c: Floats, d: Floats, rtol: float) -> Floats:
    def equation(t: Floats, rows: np.ndarray) -> tuple[Floats, Floats]:
        return mean_gap(t, c[rows], d[rows])

    return solve_increasing(
        equation, start, 0, (c + d) * (1 + RTOL), rtol=rtol, what="the truncated estimate"
    )


def _root(c: Floats, d: Floats) -> Floats:
    """Return the estimate for the observation c + d and the threshold c."""
    # The root far above the threshold, and the root at it.
    seed = np.fmax(c + d - np.exp(-d * d / 2) / d, np.log(np.hypot(1, np.sqrt(2) * c)) / c)
    t = _solve(truncated_score.mean_gap.value, np.where(c < 0.01, c + d, np.minimum(seed, c + d)), c, d, 1e-9)
    gap, slope = truncated_score.mean_gap.bounded(t, c, d)
    # Near d = 1/c the equation is flat, and its root needs more digits of it than float64 has.
    doubtful = ~(abs(gap.value) + gap.error <= RTOL * t * slope.value)
    if doubtful.any():
        t[doubtful] = _solve(truncated_score.mean_gap, t[doubtful], c[doubtful], d[doubtful], RTOL)
    return t


@public
def truncated_mle(y: ArrayLike, threshold: ArrayLike, se: ArrayLike = 1.0) -> Floats:
    """Return the mean that best explains `y`, given that it was reported because |y| >= `threshold`.

    This is the estimator (2.41) of Reid and Tibshirani. When the k largest absolute values are selected, the
    threshold is the next largest. The estimate has the sign of `y`, and shrinks hard near the threshold.

    Parameters
    ----------
    y, threshold, se : array_like
        The observations, the thresholds that they passed and their standard errors. They broadcast.

    Returns
    -------
    ndarray
        The estimates, with a relative error below 1e-12.

    Examples
    --------
    >>> truncated_mle([2, 3, -12], 2).round(5)
    array([  0.48285,   2.48112, -12.     ])
    """
    cut = finite("threshold", threshold)
    require("threshold", cut, cut >= 0, "at least 0")
    values, cut, errors = together(y=finite("y", y), threshold=cut, se=positive("se", se))
    require("y", values, abs(values) >= cut, "at least the threshold in absolute value")
    estimate = values.flatten()
    cuts, scales = cut.reshape(-1), errors.reshape(-1)
    with np.errstate(all="ignore"):
        require("threshold", cut, cut / errors <= MAX_THRESHOLD, f"at most {MAX_THRESHOLD} standard errors")
        for part in chunks(estimate.size):
            some, scale = estimate[part], scales[part]
            c, d = cuts[part] / scale, (abs(some) - cuts[part]) / scale
            if (near := ((c > NEGLIGIBLE) & (d < CLEAR)).nonzero()[0]).size:
                shrunk = np.minimum(_root(c[near], d[near]) * scale[near], abs(some[near]))
                some[near] = np.copysign(shrunk, some[near])
    return estimate.reshape(values.shape)[()]
