"""A simulated constant, taken on its safe side, with only as many draws as the answer needs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from ..._validate import Floats
from ..constants import quantile

# A constant is good to this, on the scale of a normal quantile.
ACCURACY = 0.01
# Its bounds lie this many standard errors of the simulation either side of it: the last ones, and those on
# the way there, which are further apart and so would do more harm by failing.
LAST_ERRORS, EARLY_ERRORS = 2.5, 4
FIRST_DRAWS = 400
# The first threshold lies this far below a bound on the constant.
FIRST_DROP = 0.3


@dataclass(frozen=True, eq=False)
class Sample:
    """Simulated `maxima` above a threshold. Above any greater c, the sum of `weights` estimates the tail.

    They come from so many independent `draws`, of which at most `affordable` times as many may be asked for.
    """

    maxima: Floats
    weights: Floats
    draws: float
    affordable: float = np.inf


# From a threshold, and a number of draws that are to pass it.
Sampler = Callable[[float, int], Sample]


def normal_scale(c: float, df: float | None) -> float:
    """Return the normal quantile that has the same tail as c."""
    return c if df is None else float(-ndtri(stdtr(df, -c)))


def bracket(
    sampler: Sampler,
    alpha: float,
    df: float | None,
    upper: float,
    settled: Callable[[float, float], bool],
    accuracy: float = ACCURACY,
) -> tuple[float, float]:
    """Return a bound above the 1 - alpha quantile of a maximum, and how far above it may lie.

    `upper` is a known bound. The search ends early, with an excess of 0, once `settled(lower, upper)` says
    that every constant between two bounds gives one answer.
    """
    lower = least = max(float(quantile(alpha, df)), 0.0)
    draws, drop, start = FIRST_DRAWS, FIRST_DROP, upper
    while not settled(lower, upper):
        threshold = max(float(quantile(ndtr(drop - normal_scale(start, df)), df)), least)
        sample = sampler(threshold, draws)
        low, high = _bounds(sample, alpha, EARLY_ERRORS)
        lower, upper = max(low, lower), min(upper, max(high, threshold))
        if accuracy <= ACCURACY:
            low, high = _bounds(sample, alpha, LAST_ERRORS)
        if low < threshold and threshold > least:
            start, drop = threshold, min(max(2 * drop, accuracy), FIRST_DROP)
            continue
        high = min(upper, max(high, threshold))
        width = normal_scale(high, df) - normal_scale(max(low, threshold), df)
        if width <= accuracy or sample.affordable < 1.5:
            return high, width
        growth = min(max(1.3 * (width / accuracy) ** 2, 1.5), 20, sample.affordable)
        start, drop, draws = max(low, threshold), 0.2 * width, int(draws * growth)
    return upper, 0.0


def _bounds(sample: Sample, alpha: float, errors: float) -> tuple[float, float]:
    """Return bounds on the quantile. One that lies below the sample's threshold is minus infinity."""
    order = np.argsort(-sample.maxima)
    maxima, weights = np.append(sample.maxima[order], -np.inf), sample.weights[order]
    tail = np.cumsum(weights)
    margin = errors * np.sqrt(np.maximum(np.cumsum(weights**2) - tail**2 / sample.draws, 0))
    low, high = (
        maxima[np.argmax(np.append(bound > alpha, True))] for bound in (tail - margin, tail + margin)
    )
    return float(low), float(high)
