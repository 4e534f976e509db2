"""The outermost means that an adaptive interval accepts.

Distances are in standard errors from the observed value. For the lower limit the candidate mean lies d below
it, and the upper limit is the mirror image. The item's value is then Z - d, for a standard normal Z.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...._validate import Floats, Indices
from ....errors import PrecisionError
from ....kernels import adaptive as kernels
from ....numerics.roots import solve_increasing
from ....selection import Steps
from ....selection.line import REACH
from ...critical_values import quantile

# The part of alpha that the picked items share. The rest is the reserve, which keeps a tie's interval short.
PICKED = 0.7
TOLERANCE, LAST_STEP = 1e-8, 3e-9
# Where the set has pieces of finite length, candidates this far apart are tried from the outside in.
SCAN_STEP = 0.1
# A mean this far away is rejected at any alpha that is allowed.
FARTHEST = 14.0
# Past this many ends, the sizes are rounded to powers of GRAIN, each in the direction that widens the
# interval.
MAX_ENDS, GRAIN = 256, 1.05
# Entries of the arrays that one block works on.
BLOCK = 2**15


class Reserve(NamedTuple):
    """The expected part of the reserve at the mean y + t se: `base` + sum of weights Phi(offsets + rates t).

    The arrays have a row for each term, and a column for each item.
    """

    base: float
    weights: Floats
    offsets: Floats
    rates: Floats

    @classmethod
    def even(cls, items: int, p: int) -> "Reserve":
        return cls(1 / p, np.empty((0, items)), np.empty((0, items)), np.empty((0, 1)))


class Test(NamedTuple):
    """What decides the accepted means of some of p items. The `picked` share that part of alpha.

    With `average`, a miss counts as one among those picked.
    """

    steps: Steps
    reserve: Reserve
    p: int
    average: bool
    picked: float = PICKED

    def reach(self, alpha: float) -> Floats:
        """Return how far each item's interval reaches below and above its value, in two rows."""
        return np.hstack([each.outermost(self.p).reshape(2, -1) for _, each in _blocks(self, alpha)])

    def least_alpha(self, z: Floats) -> Floats:
        """Return the least alpha at which each interval leaves out the mean z standard errors below it."""
        found = [
            each.least_alpha(np.tile(np.abs(z[rows]), 2)).reshape(2, -1) for rows, each in _blocks(self, 1.0)
        ]
        below, above = np.hstack(found)
        return np.where(z > 0, below, above)


def _blocks(test: Test, alpha: float) -> Iterator[tuple[slice, "Acceptance"]]:
    """Yield some of the items at a time, with columns for their lower limits and then for their upper."""
    (ends, sizes), reserve = test.steps, test.reserve
    grain = np.ones((len(ends), 1))
    if ends.shape[1] > 2:
        ends, sizes = Steps(np.where(np.abs(ends) < REACH, ends, np.copysign(np.inf, ends)), sizes).merged()
    if ends.shape[1] > MAX_ENDS:
        grain[np.isfinite(ends[:, MAX_ENDS])] = GRAIN
        rounded = GRAIN ** np.ceil(np.log(np.maximum(sizes, 1)) / np.log(GRAIN)) * (sizes > 0)
        ends, sizes = Steps(ends, np.where(grain > 1, rounded, sizes)).merged()
    shares = np.divide(1, sizes, out=np.zeros(sizes.shape), where=sizes > 0)
    misses = grain * shares if test.average else (sizes > 0).astype(float)
    count = max(1, BLOCK // 2 // (sizes.shape[1] + len(reserve.weights)))
    for first in range(0, len(ends), count):
        rows = slice(first, first + count)
        clipped = ends[rows].T.clip(-REACH, REACH)
        weights, offsets = (np.tile(part[:, rows], 2) for part in (reserve.weights, reserve.offsets))
        rates = np.repeat(reserve.rates * [-1, 1], clipped.shape[1], axis=1)
        miss, share = (np.hstack([part[rows].T, part[rows].T[::-1]]) for part in (misses, shares))
        mirrored = Reserve(reserve.base, weights, offsets, rates)
        yield (
            rows,
            Acceptance(np.hstack([clipped, -clipped[::-1]]), miss, share, mirrored, test.picked, alpha),
        )


@dataclass(frozen=True, eq=False)
class Acceptance:
    """A column for each lower limit: the ends of its steps, and on each the weight of a miss and a share."""

    ends: Floats
    misses: Floats
    shares: Floats
    reserve: Reserve
    picked: float
    alpha: float

    def outermost(self, p: int) -> Floats:
        """Return the greatest d that is accepted, or the floor if that is greater."""
        floor = max(float(quantile(self.alpha, None)), 0.0)
        # No miss is likelier than 2 Q(d), so past this the reserve alone rejects. Among contenders the
        # reserve falls with d, but far more slowly than Q(d).
        ceiling = quantile(self.alpha * (1 - self.picked) / (2 * p), None) + (
            1e-3 if self.reserve.base else 2
        )
        rows = np.arange(self.ends.shape[1])
        low, high = np.full((2, rows.size), [[floor], [ceiling]])
        excess, slope = self.excess(low, rows)
        owners, candidates = self._candidates(floor, ceiling)
        accepted = self._excesses(candidates, owners) <= 0
        np.maximum.at(low, owners[accepted], candidates[accepted])
        beyond = candidates > low[owners]
        np.minimum.at(high, owners[beyond], candidates[beyond])

        rows = np.flatnonzero((excess < 0) | (low > floor))
        # The excess grows about as d^2/2.
        slope = np.maximum(slope[rows], 0)
        start = floor + np.sqrt(slope**2 - 2 * np.minimum(excess[rows], 0)) - slope
        low[rows] = solve_increasing(
            lambda d, some: self.excess(d, rows[some]),
            start.clip(low[rows], high[rows]),
            low[rows],
            high[rows],
            rtol=0,
            atol=LAST_STEP,
            what="an adaptive limit",
        )
        if len(self.ends) > 1:
            self._confirm(low[rows], rows)
        return low

    def least_alpha(self, d: Floats) -> Floats:
        """Return the alpha above which nothing from d on is accepted, and d is past the floor."""
        d = np.clip(d, 1e-9, FARTHEST)
        owners, candidates = self._candidates(0.0, FARTHEST)
        beyond = candidates > d[owners]
        least = self._excesses(d, np.arange(d.size))
        np.minimum.at(least, owners[beyond], self._excesses(candidates[beyond], owners[beyond]))
        return np.maximum(self.alpha * np.exp(-least), ndtr(-d))

    def _excesses(self, d: Floats, rows: Indices) -> Floats:
        count = max(1, BLOCK // len(self.shares))
        parts = (slice(first, first + count) for first in range(0, rows.size, count))
        return np.concatenate([[], *(self.excess(d[part], rows[part])[0] for part in parts)])

    def excess(self, d: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """Return log(alpha budget / miss), which is at most 0 for an accepted d, and its slope."""
        miss, miss_slope, share, share_slope = self._expectations(d, rows)
        reserve, reserve_slope = self.reserve.base, 0.0
        if len(self.reserve.weights):
            terms = kernels.reserve_term.value(d, *(part.take(rows, 1) for part in self.reserve[1:]))
            reserve, reserve_slope = (term.sum(axis=0) for term in terms)
        return kernels.excess.value(
            np.maximum(miss, 1e-200),
            miss_slope,
            share,
            share_slope,
            reserve,
            reserve_slope,
            self.picked,
            self.alpha,
        )

    def _expectations(self, d: Floats, rows: Indices) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the expected miss and share with their slopes: the step at Z = 0, plus a term an end."""
        ends = self.ends.take(rows, 1)
        below = ends < -d
        central = np.count_nonzero(below, axis=0), rows
        misses, shares = (np.diff(part.take(rows, 1), axis=0) for part in (self.misses, self.shares))
        tails, tails_slope = kernels.both_tails.value(d)
        terms = kernels.end_term.value(ends, 1.0 - 2.0 * below, d)
        return (
            self.misses[central] * tails + np.einsum("ij,ij->j", misses, terms[0]),
            self.misses[central] * tails_slope + np.einsum("ij,ij->j", misses, terms[1]),
            np.maximum(self.shares[central] + np.einsum("ij,ij->j", shares, terms[2]), 0),
            np.einsum("ij,ij->j", shares, terms[3]),
        )

    def _candidates(self, floor: float, ceiling: float) -> tuple[Indices, Floats]:
        """Return columns, and for each a d to try, so that each run of accepted d holds one or the floor.

        The miss peaks where the lower tail, below -2d, stops gaining a piece of the set. For one ray, or two
        with one size, the excess changes sign at most once on either side of that peak.
        """
        peaks = -self.ends / 2
        places, owners = np.nonzero(
            (self.misses[:-1] > 1.2 * self.misses[1:]) & (peaks > floor) & (peaks < ceiling)
        )
        jumps = np.diff(self.shares, axis=0) * (np.abs(self.ends) < REACH)
        least = self.shares.min(axis=0)
        changes = np.count_nonzero(jumps, axis=0)
        rays = (least == 0) & (np.abs(jumps).sum(axis=0) == changes * self.shares.max(axis=0))
        rays &= (changes < 2) | ((changes == 2) & (self.shares[0] > 0))
        scanned, grid = (
            np.flatnonzero(~rays & (changes > 0)),
            np.arange(floor + SCAN_STEP, ceiling, SCAN_STEP),
        )
        return (
            np.concatenate([owners, scanned.repeat(grid.size)]),
            np.concatenate([peaks[places, owners], np.tile(grid, scanned.size)]),
        )

    def _confirm(self, d: Floats, rows: Indices) -> None:
        """Raise if a set is so thin about the item that its miss, a difference of tails, has lost digits."""
        thin = (self.misses[0, rows] == 0) | (self.misses[-1, rows] == 0) | (len(self.ends) > 2)
        d, rows = d[thin], rows[thin]
        tails, miss = (
            kernels.both_tails.value(d)[0] * self.misses[:, rows].max(axis=0),
            self._expectations(d, rows)[0],
        )
        if np.any(np.finfo(float).eps * (1 + d) * tails > TOLERANCE * miss):
            raise PrecisionError(
                "an adaptive limit cannot be found to its stated accuracy, for an item that is all but tied "
                "on both sides. The method simultaneous is valid here."
            )
