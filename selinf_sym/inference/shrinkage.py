"""The default estimate: posterior means under a smooth prior that is fitted with each item's own error.

Error that all the items share cannot mislead their ranking, so it must not drive the shrinkage.
"""

from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..data.noise import ROUNDING, Noise
from ..estimators import fit_prior, prior_means


def own_errors(noise: Noise) -> Floats | None:
    """Return the part of each standard error that the item shares with no other, or None if one has none.

    A covariance is fitted by least squares as cov[i, j] = a[i] + a[j] off the diagonal. That is exact when
    independent errors have any one error added to all, as a control or their own mean is.

    >>> own_errors(Noise(np.sqrt([2.0, 5, 10]), np.diag([1.0, 4, 9]) + 1))
    array([1., 2., 3.])
    """
    if noise.cov is None:
        return noise.own if noise.uncentred is None else noise.uncentred
    p, variances = noise.se.size, noise.cov.diagonal()
    sums = noise.cov.sum(axis=1) - variances
    own = variances - (2 * (sums - sums.sum() / (2 * p - 2)) / (p - 2) if p > 2 else sums)
    return np.sqrt(own) if (own > ROUNDING * variances).all() else None


def default_estimate(x: Floats, noise: Noise, index: Indices, by_z: bool = False) -> Floats:
    """Return the estimates of the items at `index` in each row of `x`. `by_z` says how they were selected."""
    own = own_errors(noise)
    return np.take_along_axis(x, index, -1) if own is None else prior_means(x, own, index, by_z)


def replication(x: Floats, noise: Noise, index: Indices, new_se: Any, alpha: float, by_z: bool) -> Floats:
    """Return the chance that a new estimate of each item at `index` is significant with the same sign."""
    own = own_errors(noise)
    own = noise.se if own is None else own
    unit = noise.se.max()
    shared = unit * np.sqrt(max(np.mean((noise.se / unit) ** 2 - (own / unit) ** 2), 0))
    prior = fit_prior(x, own, proportional=by_z)
    return prior.replication_power(x[index], own[index], new_se, alpha, shared_se=shared)
