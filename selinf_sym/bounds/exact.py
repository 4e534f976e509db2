"""The exact coverage at one mean vector."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _validate
from .._validate import Floats
from ..kernels import coverage_means as kernels
from .inversion import Inverted
from .law import checked_radii, covered_at
from .means import Selected

MAX_P = 10**5
MAX_K = 200
COVERAGE_ERROR = 1e-7
# The error asked of the numerical method, which leaves the rest to the bounds on rounding.
ATOL = 3e-8


@_validate.public
def coverage(theta: ArrayLike, k: int, h: ArrayLike) -> float | Floats:
    """Return the probability that the ball of radius h around the k largest observations covers their means.

    The observations are independent and normal with means `theta` and unit variance. The result is good to
    1e-7. For the k smallest, negate `theta`.

    Parameters
    ----------
    theta : array of shape (p,)
        The means, at most 1e5. Infinite ones of the same sign count as equal.
    k : int
        How many are selected, up to 200.
    h : float or array
        The radius.

    Returns
    -------
    float or array
        In the shape of `h`.

    Examples
    --------
    Two means far ahead are always selected, so the coverage is the chi-squared probability 1 - exp(-h^2/2):

    >>> round(coverage([np.inf, np.inf, 0, 0], 2, 2.0), 7)
    0.8646647
    """
    means, radii = _validate.floats("theta", theta), checked_radii(h)
    if means.ndim != 1:
        raise ValueError(f"theta must be one vector of means, got an array of shape {means.shape}.")
    if means.size > MAX_P:
        raise ValueError(f"theta has {means.size} entries, which is past the limit of {MAX_P}.")
    k = _validate.integer("k", k, 1, MAX_K)
    if k > means.size:
        raise ValueError(f"k must be at most the number of means, got k = {k} and {means.size} means.")
    with np.errstate(all="ignore"):
        if (means.size, k) == (2, 1):
            covered = kernels.pair_coverage(radii.clip(1e-300, 40)) * (radii > 0)
        else:
            covered = covered_at(Inverted(Selected(means, k)), radii, ATOL, COVERAGE_ERROR)
    return covered if radii.ndim else float(covered)
