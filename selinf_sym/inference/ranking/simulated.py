"""A simulated constant, taken on its safe side, with only as many draws as the answer needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from ..._validate import Floats
from ...errors import PrecisionError
from ..critical_values import quantile

# A constant is good to this, on the scale of a normal quantile.
ACCURACY = 0.01
# Its bounds lie this many standard errors of the simulation either side of it: the last ones, those that end
# the search early, and those that it builds on. Bounds that are further apart would do more harm by failing.
LAST_ERRORS, EARLY_ERRORS, KEPT_ERRORS = 2.5, 3, 4
FIRST_DRAWS = 400
# The first threshold lies this far below a bound on the constant.
FIRST_DROP = 0.3


@dataclass(frozen=True, eq=False)
class TailSample:
    """Simulated `maxima` above a threshold. Above any greater c, the sum of `weights` estimates the tail.

    They come from so many independent `draws`, and the work allowed is that of `affordable` draws.
    """

    maxima: Floats
    weights: Floats
    draws: float
    affordable: float = np.inf

    def joined(self, other: "TailSample", share: float) -> "TailSample":
        """Return both samples as one, above the greater threshold. The other has that share of the weight."""
        weights = np.append(self.weights * (1 - share), other.weights * share)
        return TailSample(
            np.append(self.maxima, other.maxima), weights, self.draws + other.draws, other.affordable
        )

    def bounds(self, alpha: float, errors: float) -> tuple[float, float]:
        """Return bounds on the 1 - alpha quantile. One below the threshold says only that it lies there."""
        maxima, tail, se = self._tail
        low, high = (maxima[np.argmax(np.append(tail + z * se > alpha, True))] for z in (-errors, errors))
        return float(low), float(high)

    @cached_property
    def _tail(self) -> tuple[Floats, Floats, Floats]:
        order = np.argsort(-self.maxima)
        weights = self.weights[order]
        tail = np.cumsum(weights)
        se = np.sqrt(np.maximum(np.cumsum(weights**2) - tail**2 / self.draws, 0))
        return np.append(self.maxima[order], -np.inf), tail, se


# From a threshold, and a number of draws that are to pass it. Each call gives new draws.
Sampler = Callable[[float, int], TailSample]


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
    that two bounds are close enough for the answer. If the work allowed runs out first, it raises.
    """
    lower = least = max(float(quantile(alpha, df)), 0.0)
    if settled(lower, upper):
        return upper, 0.0
    draws, drop, start = FIRST_DRAWS, FIRST_DROP, upper
    sample, held, floor = None, 0, least
    while True:
        threshold = max(float(quantile(ndtr(drop - normal_scale(start, df)), df)), least)
        new = sampler(threshold, draws)
        if sample is None:
            sample, held, floor = new, draws, threshold
        else:
            held, floor = held + draws, max(floor, threshold)
            sample = sample.joined(new, draws / held)
        low, high = sample.bounds(alpha, KEPT_ERRORS)
        lower, upper = low if low > max(floor, lower) else lower, min(upper, max(high, floor))
        if accuracy <= ACCURACY:
            low, high = sample.bounds(alpha, LAST_ERRORS)
        if low < floor and floor > max(lower, least):
            # The constant may lie below the threshold, where these draws say nothing.
            sample, draws, start, drop = None, held, floor, min(max(2 * drop, accuracy), FIRST_DROP)
            if settled(lower, upper):
                return upper, 0.0
            continue
        low, high = max(low, floor), min(upper, max(high, floor))
        width = normal_scale(high, df) - normal_scale(low, df)
        if width <= accuracy:
            return high, width
        early_low, early_high = sample.bounds(alpha, EARLY_ERRORS)
        early_high = min(upper, max(early_high, floor))
        if settled(early_low if early_low > floor else lower, early_high):
            return early_high, 0.0
        # The last sixteenfold is taken in steps, since any of them may settle the answer.
        needed = 1.1 * (width / accuracy) ** 2
        growth = min(max(needed, 1.2), max(needed / 16, 2.5), 20)
        if held * growth > sample.affordable:
            raise PrecisionError(
                f"a simulated constant is good only to {width:.2g}, not {accuracy}, after all the work "
                "allowed. Rank fewer items, or keep one of each group whose errors are nearly the same."
            )
        start, drop, draws = low, 0.5 * width, int(held * (growth - 1))
