"""The Cohen-Sackrowitz estimator of the mean behind the largest value."""

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, public
from ..kernels import cohen_sackrowitz as matrices
from ._inputs import chunks, observations

# The values below a wider gap move the estimate by less than 1e-150 standard errors.
WIDEST_GAP = 1e150


def _product(steps: Floats) -> Floats:
    """Multiply in pairs the matrices along axis 1, whose entries lie along axis 0."""
    while (count := steps.shape[1]) > 1:
        joined = np.array(matrices.join.value(*steps[:, 1::2], *steps[:, : count - 1 : 2]))
        steps = np.concatenate([joined, steps[:, -1:]], axis=1) if count % 2 else joined
    return steps


def _drop(ascending: Floats, se: Floats) -> Floats:
    """Return the largest value less the estimate, in standard errors, for each column."""
    pieces = []
    for part in chunks(len(ascending) - 1):
        gaps = np.minimum((ascending[1:][part] - ascending[:-1][part]) / se, WIDEST_GAP)
        pieces.append(_product(np.array(np.broadcast_arrays(*matrices.step.value(gaps)))))
    return matrices.drop.value(*_product(np.concatenate(pieces, axis=1))[:, 0])


@public
def cohen_sackrowitz(x: ArrayLike, se: ArrayLike = 1.0) -> Floats:
    """Estimate the mean of the item with the largest value, as Cohen and Sackrowitz (1982) do.

    The estimate is a weighted average of the sorted values, and lies between their mean and their maximum.
    It reduces the bias of selection. For the smallest value, negate `x` and the result.

    Parameters
    ----------
    x : array_like
        Observations along the last axis.
    se : array_like
        The standard error, which all the items of a row must share.

    Returns
    -------
    ndarray
        One estimate for each row. Its distance from the maximum has a relative error below 1e-12.

    Examples
    --------
    >>> round(float(3 * cohen_sackrowitz([0, 1, 2])), 12)
    5.0
    """
    values, errors = observations(x, se, 1, "the Cohen-Sackrowitz estimator")
    if (errors != errors[..., :1]).any():
        raise ValueError(
            f"the Cohen-Sackrowitz estimator needs one standard error for all items, got {errors.min()} to "
            f"{errors.max()}: fit_npmle and normal_posterior take unequal ones."
        )
    p = values.shape[-1]
    rows, scale = values.reshape(-1, p), errors[..., 0].reshape(-1)
    estimate = rows.max(axis=1)
    if p > 1:
        with np.errstate(all="ignore"):
            for part in chunks(len(rows), p):
                ascending = np.ascontiguousarray(np.sort(rows[part]).T)
                estimate[part] -= scale[part] * _drop(ascending, scale[part])
    return estimate.reshape(values.shape[:-1])[()]
