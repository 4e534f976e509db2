"""Standard errors of observed rates, for the normal approximation to binomial counts."""

import numpy as np

from .._validate import Floats, probability
from .constants import quantile


def rate_errors(rate: Floats, trials: Floats) -> Floats:
    """Return the usual standard errors, but above zero at a rate of 0 or 1.

    >>> rate_errors(np.array([0.5, 0.0]), np.array([100.0, 100.0])).round(3)
    array([0.05 , 0.014])
    """
    # Agresti and Coull (1998) put an arm with no successes at 2/(n + 4), which makes its 95% limit close to
    # the rule of three.
    share = np.maximum(np.minimum(rate, 1 - rate), 2 / (trials + 4))
    return np.sqrt(share * (1 - share) / trials)


def selected_rate_errors(rate: Floats, trials: Floats, select: str, alpha: float) -> Floats:
    """Return standard errors that allow for a selection towards 0 or 1.

    There the luck that wins a rank also shrinks the usual error: for the lowest of 100 arms with 20 expected
    events each, a 95% interval would cover 63% of the time. Such a rate gets the error at its Wilson limit on
    the side of 1/2, at the level alpha/p.
    """
    z = quantile(probability("alpha", alpha) / (2 * rate.size), None)
    share = rate if select == "smallest" else 1 - rate
    events = share * trials
    limit = (events + z * z / 2 + z * np.sqrt(events * (1 - share) + z * z / 4)) / (trials + z * z)
    usual = rate_errors(rate, trials)
    return np.where(share < 0.5, np.maximum(usual, rate_errors(np.minimum(limit, 0.5), trials)), usual)
