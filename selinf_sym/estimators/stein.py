"""The James-Stein estimator."""

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, public
from ..kernels import conjugate
from ._inputs import observations


@public
def james_stein_factor(x: ArrayLike, se: ArrayLike = 1.0, *, positive_part: bool = True) -> Floats:
    """Return 1 - (p - 2)/S for each row of `x`, where S is the sum of (x/se)^2.

    The arguments are those of `james_stein`. The result has the shape of `x` without its last axis.

    Examples
    --------
    >>> float(james_stein_factor([0.5, 0.5, 0]))
    0.0
    >>> float(james_stein_factor([0.5, 0.5, 0], positive_part=False))
    -1.0
    """
    values, errors = observations(x, se, 3, "the James-Stein estimator")
    with np.errstate(all="ignore"):
        squares = values / errors
        squares *= squares
        factor = conjugate.james_stein.value(values.shape[-1], squares.sum(axis=-1))
    if positive_part:
        return np.maximum(factor, 0.0)
    if np.isinf(factor).any():
        raise ValueError("the James-Stein factor is infinite where x is zero: keep positive_part=True.")
    return factor


@public
def james_stein(x: ArrayLike, se: ArrayLike = 1.0, *, positive_part: bool = True) -> Floats:
    """Shrink every value towards zero by the James-Stein factor of its row.

    The estimator beats `x` in squared error summed over all items, each in units of its standard error.
    It can be far worse on a selected item.

    Parameters
    ----------
    x : array_like
        At least three observations along the last axis.
    se : array_like
        Their standard errors.
    positive_part : bool
        Whether to replace a negative factor by zero.

    Returns
    -------
    ndarray
        The estimates, in the shape of `x`.

    Examples
    --------
    >>> james_stein([2, 0, 0])
    array([1.5, 0. , 0. ])
    """
    return james_stein_factor(x, se, positive_part=positive_part)[..., None] * np.asarray(x, dtype=float)
