"""A nearly unbiased estimate of the total of the selected means, for independent errors.

By Stein's identity the observed total is too high by the sum, over all the items, of each one's variance
times its density at the value where its selection would change. A band-limited kernel estimates that density.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._validate import Floats
from ..kernels import total as kernels

# Short of these, the total is too far from normal for its interval.
FEWEST, MAX_ALPHA = 5, 0.2
# An item further from an edge, in standard errors, adds under 1e-15 of its error to any sum.
REACH = 24


def stein_applies(se: Floats, signs: Floats, alpha: float) -> Any:
    """Tell for each row whether enough is selected, with no item holding half of the variance."""
    variances = (signs * se / np.max(se)) ** 2
    enough = np.count_nonzero(signs, axis=-1) >= FEWEST
    return enough & (2 * variances.max(axis=-1) < variances.sum(axis=-1)) & (alpha <= MAX_ALPHA)


def corrected_total(
    x: Floats,
    se: Floats,
    signs: Floats,
    edges: Sequence[tuple[Any, Any]],
    alpha: float,
    *,
    shared: float = 0.0,
    wander: float = 0.3,
) -> tuple[Floats, Floats]:
    """Return the estimate of sum(signs * means) along the last axis, and the half-width of its interval.

    `signs` is 0 for an item that is not selected. Each of `edges` is the value at which an item's sign would
    change, with the others held fixed, and the change as it rises through that value. `se` is each item's
    own error, and `shared` one that all have and that cannot change the selection. `wander` weighs the
    variance that comes from the edges' moving with the data.
    """
    from scipy.special import ndtri

    omega, unit = 2.4 + 0.2 * np.log(x.shape[-1]), np.max(se)
    correction, wandering, exposure = np.zeros((3, *x.shape))
    for edge, jump in edges:
        u = np.clip((x - edge) / se, -REACH, REACH)
        correction += jump * kernels.density_kernel.value(u, omega)
        wandering += np.exp(-(u**2) / 2)
        exposure += np.exp(-(u**2) / 16)
    variance = np.sum((se / unit) ** 2 * (signs**2 + correction**2 + wander * wandering), axis=-1)
    deviation = np.hypot(unit * np.sqrt(variance), shared * signs.sum(axis=-1))
    bias = kernels.largest_bias.value(omega) * np.sum(se * exposure, axis=-1)
    return np.sum(signs * x - se * correction, axis=-1), bias - ndtri(alpha / 2) * deviation
