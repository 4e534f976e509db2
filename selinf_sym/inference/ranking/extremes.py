"""The largest standardised difference among independent items, simulating only the errors that can matter.

A pair with standardised errors y and z can pass c only if y^2 + z^2 > c^2. So the largest error in size, the
leader, must pass c/sqrt(2), and given it only errors beyond some size count. These are rare, and are found by
geometric skips. A draw in which there are none costs nothing, so the cost grows neither with p nor with
1/alpha.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from ..._validate import Floats, Indices, Mask
from ..critical_values.conditioned import BLOCK
from ..critical_values.simulated import TailSample

# The leader's size is cut into this many ranges. With more, fewer errors are drawn in vain.
RANGES = 16


def sample_extremes(se: Floats, active: Mask, c: float, draws: float, rng: np.random.Generator) -> TailSample:
    """Return the maxima above c, in that many draws, of the differences row - column that are `active`."""
    p, found = se.size, [np.empty(0)]
    angles = np.linspace(np.pi / 4, np.pi / 2, RANGES + 1)
    tails = np.append(ndtr(-c * np.sin(angles)), 0)
    chances = np.append(2 * ndtr(-c * np.cos(angles[1:-1])), [1, 1])
    for high, low, chance in zip(tails[:-1], tails[1:], chances, strict=True):
        leaders = rng.poisson(draws * p * 2 * (high - low))
        batch = max(int(BLOCK / (chance * (p - 1))), 1)
        for done in range(0, leaders, batch):
            draw, other = np.divmod(_successes(min(batch, leaders - done) * (p - 1), chance, rng), p - 1)
            if draw.size:
                first = np.append(True, draw[1:] != draw[:-1])
                errors = _signed_tail(0, chance / 2, draw.size, rng)
                leading = _signed_tail(low, high, int(first.sum()), rng)
                found.append(_maxima(se, active, c, first, other, errors, leading, rng))
    maxima = np.concatenate(found)
    return TailSample(c, maxima, np.full(maxima.size, 1 / draws), np.inf)


def _successes(trials: int, chance: float, rng: np.random.Generator) -> Indices:
    """Return the positions of the successes among independent trials."""
    if chance >= 1:
        return np.arange(trials)
    # Too few skips to pass the end has a probability below 1e-15.
    count = int(trials * chance + 8 * np.sqrt(trials * chance) + 35)
    skips = np.minimum(rng.standard_exponential(count) / -np.log1p(-chance), trials)
    positions = np.cumsum(skips.astype(np.intp) + 1) - 1
    return positions[: np.argmax(np.append(positions >= trials, True))]


def _signed_tail(low: float, high: float, count: int, rng: np.random.Generator) -> Floats:
    """Return normal errors of either sign, given that the tail beyond each lies between `low` and `high`."""
    uniform = rng.random(count) - 0.5
    return np.copysign(ndtri(high - 2 * (high - low) * np.abs(uniform) * (1 - 1e-15)), uniform)


def _maxima(
    se: Floats,
    active: Mask,
    c: float,
    first: Mask,
    other: Indices,
    errors: Floats,
    leading: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Return each draw's maximum, if above c. `first` marks the first of each draw's other errors."""
    draw, starts = np.cumsum(first) - 1, np.flatnonzero(first)
    leader, lead = rng.integers(se.size, size=starts.size)[draw], leading[draw]
    item, sizes = other + (other >= leader), np.abs(errors)
    maxima = np.zeros(starts.size)

    def record(draw: Indices, j: Indices, y: Floats, k: Indices, z: Floats) -> None:
        a, b = se[j], se[k]
        t = (a * y - b * z) / np.sqrt(a * a + b * b)
        hit = np.flatnonzero(np.abs(t) > c)
        j, k, t = j[hit], k[hit], t[hit]
        np.maximum.at(maxima, draw[hit], np.abs(t) * np.where(t > 0, active[j, k], active[k, j]))

    record(draw, leader, lead, item, errors)
    # A draw with an error larger than its leader belongs to another leader.
    valid = np.ones(starts.size, bool)
    valid[draw[sizes > np.abs(lead)]] = False
    large = np.flatnonzero((sizes > c / np.sqrt(2)) & valid[draw])
    lengths = np.diff(starts, append=first.size)[draw[large]]
    own = np.repeat(large, lengths)
    partner = np.arange(own.size) + np.repeat(starts[draw[large]] - np.cumsum(lengths) + lengths, lengths)
    record(draw[own], item[own], errors[own], item[partner], errors[partner])
    return maxima[valid & (maxima > c)]
