"""Rates of binomial counts, with Clopper-Pearson limits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainc, betaincc, betainccinv, betaincinv, ndtr

from ..._validate import Floats, Indices, broadcast_shape, finite, require
from ...numerics.roots import solve_increasing
from ..dependence import Independent, Noise
from .law import ABOVE, BELOW, Law

# The usual rule of thumb for the normal approximation to a binomial count.
FEW_EVENTS = 10
# The incomplete beta function loses digits beyond this.
MAX_TRIALS = 1e12


def from_counts(successes: Any, trials: Any) -> tuple[Floats, Noise]:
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


def rate_errors(successes: Floats, trials: Any) -> Floats:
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


@dataclass(frozen=True, eq=False)
class Binomial(Law):
    """Independent counts of successes."""

    successes: Floats
    trials: Floats

    kind = "counts"
    rates = True
    description = "rates from counts"
    assumption = "the counts are independent and binomial"

    @property
    def counts(self) -> tuple[Floats, Floats]:
        return self.successes, self.trials

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        return clopper_pearson_reach(self.successes[index], self.trials[index], z, side)

    def subset(self, kept: Indices) -> Law:
        return Binomial(self.successes[kept], self.trials[kept])

    def sparse(self, index: Indices) -> Any:
        return np.minimum(self.successes[index], self.trials[index] - self.successes[index]) < FEW_EVENTS
