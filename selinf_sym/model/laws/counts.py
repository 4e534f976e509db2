"""Rates of binomial counts, with Clopper-Pearson limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import betainc, betaincc, betainccinv, betaincinv, ndtr

from ..._validate import Floats, Indices, Mask, Reals, broadcast_shape, finite, require
from ...numerics.roots import solve_increasing
from ..dependence import Independent, Noise
from .law import ABOVE, BELOW, Law
from .ratios import least_ratio

# The usual rule of thumb for the normal approximation to a binomial count.
FEW_EVENTS = 10
# Rates are nearly normal if nine in ten have this many of each outcome.
MANY_EVENTS = 15
# Noise of this many successes halves the allowance for a count's being whole. Without that allowance, 100
# arms of 20 events against a far larger control covered 0.933.
BLURRED = 0.3
# The incomplete beta function loses digits beyond this.
MAX_TRIALS = 1e12


def from_counts(successes: Floats, trials: Floats) -> tuple[Floats, Noise]:
    """Return the rates and their errors. `trials` may be one number for all items.

    >>> rates, noise = from_counts([0, 50], 100)
    >>> noise.limits(rates, np.arange(2), 1.959964, 1.959964)[1].round(4)
    array([0.0362, 0.6017])
    """
    given = {"successes": np.atleast_1d(finite("successes", successes)), "trials": finite("trials", trials)}
    shape = broadcast_shape(given)
    if len(shape) != 1 or not shape[0]:
        raise ValueError(f"successes and trials must hold one count for each item, got shape {shape}.")
    events, size = (np.broadcast_to(each, shape) for each in given.values())
    require("trials", size, (size >= 1) & (size % 1 == 0), "a whole number above 0")
    require("trials", size, size <= MAX_TRIALS, f"at most {MAX_TRIALS:g}")
    possible = (events >= 0) & (events <= size) & (events % 1 == 0)
    require("successes", events, possible, "a whole number from 0 to the number of trials")
    return events / size, Independent(rate_errors(events, size), law=Binomial(events, size))


def rate_errors(successes: Floats, trials: Floats | int) -> Floats:
    """Return the usual standard errors of rates, but above zero at a rate of 0 or 1."""
    # Agresti and Coull (1998) put an arm with no successes at 2/(n + 4), which makes its 95% limit close to
    # the rule of three.
    share = np.maximum(np.minimum(successes, trials - successes) / trials, 2 / (trials + 4))
    return np.sqrt(share * (1 - share) / trials)


def clopper_pearson_reach(successes: Any, trials: Any, z: Any, side: int) -> Floats:
    """Return the distance from each rate to its exact limit on `side`, which leaves the tail Q(z)."""
    # Counting the rarer outcome keeps the digits of a rate near 1.
    events, trials, tail = np.broadcast_arrays(successes, trials, ndtr(-np.asarray(z, float)))
    upward = (2 * events > trials) == (side == BELOW)
    events = np.minimum(events, trials - events)
    reach, downward = np.zeros(events.shape), ~upward & (events > 0)
    k, n = events[upward], trials[upward]
    reach[upward] = _beta_quantile(k + 1, n - k, tail[upward], ABOVE) - k / n
    k, n = events[downward], trials[downward]
    reach[downward] = k / n - _beta_quantile(k, n - k + 1, tail[downward], BELOW)
    return reach


def _beta_quantile(a: Floats, b: Floats, tail: Floats, side: int) -> Floats:
    """Return the point of a beta distribution that has `tail` on that side of it."""
    beyond, inverse = (betainc, betaincinv) if side == BELOW else (betaincc, betainccinv)
    x = inverse(a, b, tail)
    # SciPy 1.17's inverse is far off at a = 1000 once b passes 1e7, so large samples are checked.
    large = np.flatnonzero(b > 1e6)
    wrong = large[~(np.abs(beyond(a[large], b[large], x[large]) - tail[large]) <= 1e-6 * tail[large])]
    if not wrong.size:
        return x
    a, b, tail = a[wrong], b[wrong], tail[wrong]

    def excess(log_x: Floats, rows: Indices) -> tuple[Floats, Floats]:
        # With no slope, each step is a bisection.
        return side * (tail[rows] - beyond(a[rows], b[rows], np.exp(log_x))), np.full(rows.size, np.nan)

    x[wrong] = np.exp(
        solve_increasing(excess, np.log(a / (a + b)), -700, 0, rtol=0, atol=1e-13, what="a rate")
    )
    return x


def continuous_reach(successes: Floats, trials: Floats, z: Reals, side: int, coarse: Reals = 0.0) -> Floats:
    """Return the distance from each rate to a limit that leaves about the tail Q(z), and not at most that.

    It is a quantile of Jeffreys' posterior, by Paulson's approximation. Clopper and Pearson's moves the count
    by half a success, and this by a share of that which falls with the count, and is at least `coarse`.
    """
    shift = side * 0.5 * np.maximum(np.maximum(np.minimum(successes, trials - successes), 1) ** -0.5, coarse)
    shapes = successes + 0.5 + shift, trials - successes + 0.5 - shift
    # The outcome whose share is lowered has the shape a. With none of it, the limit is the rate itself.
    a, b = (np.maximum(shape, 1.0) for shape in shapes[::-side])
    # The cube root of a gamma variable over its mean is nearly normal (Wilson and Hilferty).
    own, other = 1 - 1 / (9 * a), 1 - 1 / (9 * b)
    lowered = (
        a * (own / other * least_ratio(z / (3 * own * np.sqrt(a)), z / (3 * other * np.sqrt(b)), 0.0)) ** 3
    )
    return np.maximum(side * ((lowered if side == BELOW else b) / (lowered + b) - successes / trials), 0)


@dataclass(frozen=True, eq=False)
class Binomial(Law):
    """Independent counts of successes. If `exact`, each rate alone has Clopper and Pearson's limits."""

    successes: Floats
    trials: Floats
    exact: bool = True

    kind = "counts"
    rates = True
    description = "rates from counts"
    assumption = "the counts are independent and binomial"

    @property
    def counts(self) -> tuple[Floats, Floats]:
        return self.successes, self.trials

    @cached_property
    def nearly_normal(self) -> bool:
        return 10 * int(np.count_nonzero(self._events < MANY_EVENTS)) <= self.trials.size

    def continuous(self) -> Law:
        return replace(self, exact=False)

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        reach = clopper_pearson_reach if self.exact else continuous_reach
        return reach(self.successes[index], self.trials[index], z, side)

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        """Split z between the two rates, as a profile likelihood does, and add the distances to their limits.

        Joined in quadrature instead, two rates that are skewed the same way miss up to 4 times too often.
        """
        own, other = self._beside(first, second), self._beside(second, first)
        a, b = own(z, side), other(z, -side)
        step = z / np.maximum(np.sqrt(a * a + b * b), 1e-150)
        return own(step * a, side) + other(step * b, -side)

    def _beside(self, index: Indices, other: Indices) -> Callable[[Reals, int], Floats]:
        """Return the reach of some rates. Their steps stay coarse unless the other's error blurs them."""
        blur = self._errors[other] * self.trials[index] / BLURRED
        return partial(
            continuous_reach, self.successes[index], self.trials[index], coarse=1 / (1 + blur * blur)
        )

    @cached_property
    def _errors(self) -> Floats:
        return rate_errors(self.successes, self.trials)

    def subset(self, kept: Indices) -> Law:
        return Binomial(self.successes[kept], self.trials[kept], self.exact)

    def sparse(self, index: Indices) -> Mask:
        return self._events[index] < FEW_EVENTS

    @cached_property
    def _events(self) -> Floats:
        return np.minimum(self.successes, self.trials - self.successes)
