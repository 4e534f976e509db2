"""A simulated constant, taken on its safe side, with only as many draws as the answer needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from ..._validate import Floats
from ...errors import PrecisionError
from .bounds import quantile, tail_beyond

# A constant is good to this, on the scale of a normal quantile.
ACCURACY = 0.01
# Its bounds lie this many standard errors of the simulation either side of it: the last ones, those that end
# the search early, and those that it builds on. Bounds that are further apart would do more harm by failing.
LAST_ERRORS, EARLY_ERRORS, KEPT_ERRORS = 2.5, 3, 4
FIRST_DRAWS = 500
# The first threshold lies this far below a bound on the constant, or below a guess at it.
FIRST_DROP, GUESS_DROP = 0.3, 0.04
# Later ones lie below the last lower bound by this share of the distance between the bounds.
MARGIN = 0.3


@dataclass(frozen=True, eq=False)
class TailSample:
    """Simulated `maxima`. Above any c from `floor` on, the sum of `weights` estimates the tail.

    They come from so many independent `draws`, and the work allowed is that of `affordable` draws.
    """

    floor: float
    maxima: Floats
    weights: Floats
    draws: float
    affordable: float = np.inf

    def joined(self, other: "TailSample", share: float) -> "TailSample":
        """Return both samples as one. The other has that share of the weight."""
        floor, maxima = max(self.floor, other.floor), np.append(self.maxima, other.maxima)
        weights = np.append(self.weights * (1 - share), other.weights * share)
        return TailSample(floor, maxima, weights, self.draws + other.draws, other.affordable)

    def bounds(self, alpha: float, errors: float, lower: float, upper: float) -> tuple[float, float]:
        """Return bounds on the 1 - alpha quantile, within two that are known."""
        maxima, tail, se = self._tail
        low, high = (float(maxima[(tail + z * se > alpha).argmax()]) for z in (-errors, errors))
        return max(low, lower) if low > self.floor else lower, min(max(high, self.floor), upper)

    @cached_property
    def _tail(self) -> tuple[Floats, Floats, Floats]:
        order = np.argsort(-self.maxima)
        weights = self.weights[order]
        tail = np.cumsum(weights)
        se = np.sqrt(np.maximum(np.cumsum(weights**2) - tail**2 / self.draws, 0))
        return np.append(self.maxima[order], -np.inf), np.append(tail, np.inf), np.append(se, 0)


# From a threshold, the number of draws that were used already, and a number of new ones that are to pass it.
Sampler = Callable[[float, int, int], TailSample]


def normal_scale(c: float, df: float | None) -> float:
    """Return the normal quantile that has the same tail as c."""
    return c if df is None else float(-ndtri(tail_beyond(c, df)))


def bracket(
    sampler: Sampler,
    alpha: float,
    df: float | None,
    upper: float,
    settled: Callable[[float, float], bool],
    accuracy: float = ACCURACY,
    guess: float = 0.0,
) -> tuple[float, float]:
    """Return bounds on the 1 - alpha quantile of a maximum, at most `accuracy` apart.

    `upper` is a known bound, and `guess` a lower bound on a similar quantile. The search ends early once
    `settled(lower, upper)` says that two bounds will do. If the work allowed runs out first, it raises.
    """
    lower = least = max(float(quantile(alpha, df)), 0.0)
    if settled(lower, upper):
        return lower, upper
    start, drop = (min(guess, upper), GUESS_DROP) if guess > least else (upper, FIRST_DROP)
    sample, draws, held, used = None, FIRST_DRAWS, 0, 0
    while True:
        new = sampler(max(float(quantile(ndtr(drop - normal_scale(start, df)), df)), least), used, draws)
        held, used = held + draws, used + draws
        sample = new if sample is None else sample.joined(new, draws / held)
        lower, upper = sample.bounds(alpha, KEPT_ERRORS, lower, upper)
        low, high = sample.bounds(alpha, LAST_ERRORS, lower, upper)
        if (width := normal_scale(high, df) - normal_scale(low, df)) <= accuracy:
            return low, high
        if settled(*(early := sample.bounds(alpha, EARLY_ERRORS, lower, upper))):
            return early
        if low < sample.floor:
            # The constant may lie below the threshold, where these draws say nothing.
            start, drop = sample.floor, min(max(2 * drop, accuracy), FIRST_DROP)
            sample, draws, held = None, held, 0
            continue
        # The last sixteenfold is taken in steps, since any of them may settle the answer.
        needed = 1.1 * (width / accuracy) ** 2
        growth = min(max(needed, 1.2), max(needed / 16, 2), 20)
        if held * growth > sample.affordable:
            raise PrecisionError(
                f"a simulated constant is good only to {width:.2g}, not {accuracy}, after all the work "
                "allowed. Rank fewer items, or keep one of each group whose errors are nearly the same."
            )
        start, drop, draws = low, MARGIN * width, int(held * (growth - 1))
