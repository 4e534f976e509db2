"""Bechhofer's question: how precise must the estimates be for the best of p to win?"""

import numpy as np

from .._validate import Floats, Indices, integer, positive, public, scalar
from .._validate import probability as checked_probability
from ..kernels import second_measurement as kernels
from ..numerics.roots import solve_increasing
from .critical_values import quantile
from .problem import MAX_COMPETITORS

# The trapezoidal rule with this step is exact to rounding, even for the steep edge that 1e12 rivals make.
STEP, REACH = 0.02, 14
# Nearer than this to 1/p or to 1, the rounding of the probability itself moves the answer by over 1e-7.
MARGIN = 1e-8


@public
def plan(p: int, gap: float, probability: float = 0.95) -> float:
    """Return the standard error at which the best of p, ahead of all the others by `gap`, wins that often.

    The estimates are independent and normal, each with that standard error, and the largest wins (Bechhofer
    1954). If some rivals are further behind, the best wins more often. For means of observations with the
    standard deviation sd, each arm needs (sd/se)^2 of them. The result is good to 7 digits.

    Examples
    --------
    Of two, the difference must be 1.645 of its standard errors, which are sqrt(2) times an arm's:

    >>> round(1 / plan(2, gap=1) / 2**0.5, 6)
    1.644854
    """
    p, gap = integer("p", p, 2, MAX_COMPETITORS), scalar("gap", positive("gap", gap))
    chance = scalar("probability", checked_probability("probability", probability))
    if not 1 / p + MARGIN <= chance <= 1 - MARGIN:
        raise ValueError(
            f"probability must lie between 1/p = {1 / p:.3g}, which a blind choice attains, and 1, "
            f"and at least "
            f"{MARGIN:g} from both; got {chance}."
        )
    errors = np.arange(-REACH, REACH, STEP)

    def excess(lead: Floats, _: Indices) -> tuple[Floats, Floats]:
        # The best item's density is normal, so a shift of the lead is a tilt of that density.
        losing = STEP * kernels.losing.value(errors, lead, p - 1)
        return np.log([(1 - chance) / losing.sum()]), -np.array([losing @ errors / losing.sum()])

    most = np.sqrt(2) * quantile((1 - chance) / p, None)
    return gap / float(solve_increasing(excess, most, 0, most, rtol=1e-12, what="the standard error")[0])
