"""A nearly unbiased estimate of the total of the selected means.

By Stein's identity the observed total is too high by the sum, over all the items, of each one's variance
times its density at the value where its selection would change. A band-limited kernel estimates that density.

If each item is selected on its own value alone, that holds under any correlation. Two items' terms are then
no more correlated than their errors (Gebelein's inequality), which bounds the variance of the sum.
"""

from typing import Any, NamedTuple

import numpy as np

from .._validate import Floats
from ..kernels import total as kernels
from ..selection import Edges

# An item further from an edge, in standard errors, adds under 1e-15 of its error to any sum.
REACH = 24


class SummedErrors(NamedTuple):
    """Each item's error `se`, and one `shared` that all have and that cannot change the selection.

    `design_effects` multiply the items' variances, to allow for any other correlation.
    """

    se: Floats
    shared: Any
    design_effects: Floats


def stein_terms(
    x: Floats, errors: SummedErrors, signs: Floats, edges: Edges, wander: float, p: int
) -> Floats:
    """Return an estimate of sum(signs * means) in each row, its standard error and a bound on its bias.

    `signs` is 0 for an item that is not selected. `wander` weighs the variance that comes from the edges'
    moving with the data. The terms of p items in all will be added up.
    """
    se, shared, effects = errors
    omega, unit = 2.4 + 0.2 * np.log(p), np.max(se)
    correction, wandering, exposure = np.zeros((3, *x.shape))
    for edge, jump in edges:
        u = np.clip((x - edge) / se, -REACH, REACH)
        correction += jump * kernels.density_kernel.value(u, omega)
        wandering += np.exp(-(u**2) / 2)
        exposure += np.exp(-(u**2) / 16)
    variance = np.sum(effects * (se / unit) ** 2 * (signs**2 + correction**2 + wander * wandering), axis=-1)
    deviation = np.hypot(unit * np.sqrt(variance), shared * signs.sum(axis=-1))
    bias = kernels.largest_bias.value(omega) * np.sum(se * exposure, axis=-1)
    return np.array([np.sum(signs * x - se * correction, axis=-1), deviation, bias])
