"""What is observed: normal values, or binomial counts. Each says what a normal component makes of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._validate import Floats
from ...kernels import smooth_prior as kernels
from .centre import Placed
from .design import Design
from .shapes import FLAT, ZERO

# A count's value is taken on the tangent at its rate with this many events added at its group's.
ADDED_EVENTS = 3
# Log-gamma keeps its digits while a component is worth at most this many times an item's own trials, and
# those are at most MOST_TRIALS.
MOST_WORTH, MOST_TRIALS = 1000, 1e9


@dataclass(frozen=True)
class Normal:
    """Values with normal errors, which lie `z` standard errors above 0.

    Their spread may grow with a power of exp(`lever`). In each method, components lie `distance` below the
    items and have the variances `spread`, along a last axis.
    """

    z: Floats
    lever: Floats

    def map(self, function: Callable[[Floats], Floats]) -> Self:
        """Return the sample with a function applied to each of its arrays."""
        return type(self)(*map(function, vars(self).values()))

    @property
    def key(self) -> Floats:
        """What two items must share, beside their gaps and errors, to have the same likelihood."""
        return self.z.clip(-4.5, 4.5) / 4

    def likelihood(self, items: Placed, distance: Floats, spread: Floats) -> Floats:
        """Return the density of each item under each component, up to a factor of the item's own."""
        density = kernels.likelihood.value(distance, items.noise[..., None] + spread)
        density[..., ZERO] = kernels.likelihood.value(self.z, 1) / np.sqrt(items.noise)
        density[..., FLAT] = 1 / np.sqrt(1 + items.noise + items.doubt)
        return density

    def update(self, items: Placed, distance: Floats, spread: Floats, doubt: Floats) -> tuple[Floats, Floats]:
        """Return the posterior mean less the value, and the variance. The locations' variance is `doubt`."""
        shift, variance = kernels.update.value(distance, items.noise[..., None], spread, doubt)
        shift[..., ZERO], variance[..., ZERO] = -self.z * np.sqrt(items.noise), 0
        return shift, variance


@dataclass(frozen=True)
class Counts(Normal):
    """Binomial counts. A value is an angle whose squared sine is a rate: that observed, plus `tilt`.

    A normal component stands for the beta law with as many trials' worth of information, on top of
    Jeffreys's prior. That meets the binomial likelihood exactly.
    """

    hits: Floats
    misses: Floats
    tilt: Floats

    @property
    def key(self) -> Floats:
        return np.sqrt(self.hits.clip(0, 9)) - np.sqrt(self.misses.clip(0, 9))

    def _beta(self, items: Placed, distance: Floats, spread: Floats) -> tuple[Floats, ...]:
        """Return the value, the items' unit as an angle, and each component's two parameters."""
        trials, noise = (self.hits + self.misses)[..., None], items.noise[..., None]
        value = (np.arctan2(np.sqrt(self.hits), np.sqrt(self.misses)) + self.tilt)[..., None]
        unit, worth = 1 / np.sqrt(4 * trials * noise), trials / (spread / noise + 1 / MOST_WORTH)
        rate = as_rates(value - distance * unit)[0]
        return value, unit, worth * rate + 0.5, worth * (1 - rate) + 0.5

    def likelihood(self, items: Placed, distance: Floats, spread: Floats) -> Floats:
        a, b = self._beta(items, distance, spread)[2:]
        logarithm = kernels.log_sequence.value(self.hits[..., None], self.misses[..., None], a, b)
        return np.exp(logarithm - logarithm[..., FLAT, None])

    def update(self, items: Placed, distance: Floats, spread: Floats, doubt: Floats) -> tuple[Floats, Floats]:
        value, unit, a, b = self._beta(items, distance, spread)
        hits, misses = a + self.hits[..., None], b + self.misses[..., None]
        rate, variance = kernels.beta_moments.value(hits, misses)
        moved = ((a + b) / (hits + misses)) ** 2 * doubt
        return (np.arcsin(np.sqrt(rate)) - value) / unit, variance / unit**2 + moved


def as_rates(angles: Floats) -> tuple[Floats, Floats]:
    """Return the rates at these angles, and their slopes."""
    return kernels.rate.value(angles.clip(0, np.pi / 2))


def angles(hits: Floats, trials: Floats, design: Design) -> tuple[Floats, Floats, Normal]:
    """Return counts as angles, their errors, which do not move with the luck, and the sample.

    An angle's mean is nearly the true angle, even with few events. The lever is that under which effects
    are alike on the logit scale.
    """
    pooled = (design.sums(hits) + 0.5) / (design.sums(trials) + 1)
    added = ADDED_EVENTS / (variance := pooled * (1 - pooled))
    rate = (hits + added * pooled) / (trials + added)
    # The square root is concave, which costs a quarter of an event once the tangent follows the count.
    lost = (1 - 2 * pooled) * (1 - (added / (trials + added)) ** 2) / 4
    x = np.arcsin(np.sqrt(rate)) + ((hits + lost) / trials - rate) / (2 * np.sqrt(rate * (1 - rate)))
    lever = np.log(variance) / 2
    shared = np.full(x.shape, 100.0), np.broadcast_to(lever - lever.mean(axis=1, keepdims=True), x.shape)
    tilt = x - np.arctan2(np.sqrt(hits), np.sqrt(trials - hits))
    sample = Counts(*shared, hits, trials - hits, tilt) if trials.max() <= MOST_TRIALS else Normal(*shared)
    return x, 1 / (2 * np.sqrt(trials)), sample
