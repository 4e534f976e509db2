"""The data of one fit, ordered so that sums over items and atoms skip the pairs that are far apart."""

from collections.abc import Iterator

import numpy as np

from ..._validate import Floats, Indices
from ...kernels import mixture
from .._inputs import chunks

# At the optimum each density is at least 1/n of its kernel's peak, so all the items further than this many
# standard errors from a point add at most n exp(-REACH^2/2) = 3e-11 to the gradient there, for n = 1e7.
REACH = 9
# Residuals are cut off here, where the likelihood is 1e-56: subnormal numbers are several times slower.
FAR = 16.0
# A run of items shares one range of atoms. Shorter runs cost more in calls than they save in arithmetic.
SHORTEST_RUN, LONGEST_RUN = 32, 2048
TILE = 2**15
EVERY = slice(None)


def octave(se: Floats) -> Floats:
    """Return the largest power of two that is at most `se`."""
    return np.ldexp(0.5, np.frexp(se)[1])


def order(x: Floats, se: Floats) -> Indices:
    """Return the order by octave of `se`, then by `x`, then by `se`."""
    index = np.argsort(x)
    if se.min() == se.max():
        return index
    if not np.diff(x[index]).all():
        index = np.argsort(se)
        index = index[np.argsort(x[index], kind="stable")]
    return index[np.argsort(np.frexp(se[index])[1].astype(np.int16), kind="stable")]


class Sample:
    """Items in the `order` above, each with its share of the mean log-likelihood."""

    def __init__(self, x: Floats, se: Floats, share: Floats) -> None:
        self.x, self.se, self.share = x, se, share
        self.unit = octave(se)
        starts = np.arange(0, x.size, LONGEST_RUN)
        if x.size**2 > TILE and x.size * (cells := self.cells(8)).size > TILE // 2:
            starts = np.union1d(starts, cells // SHORTEST_RUN * SHORTEST_RUN)
        self.runs = [*starts.tolist(), x.size]
        self.low = np.minimum.reduceat(x - REACH * se, starts)
        self.high = np.maximum.reduceat(x + REACH * se, starts)

    def cells(self, width: int) -> Indices:
        """Return where each group starts that shares an octave and a stretch of `width` times that octave."""
        cell = np.floor(self.x / self.unit / width)
        new = np.ones(self.x.size, dtype=bool)
        new[1:] = (cell[1:] != cell[:-1]) | (self.unit[1:] != self.unit[:-1])
        return new.nonzero()[0]

    def tiles(self, points: Floats) -> Iterator[tuple[slice, slice]]:
        """Yield each run of items with the ascending `points` in its reach, if there are any."""
        first, last = points.searchsorted(self.low), points.searchsorted(self.high, side="right")
        for run in (last > first).nonzero()[0].tolist():
            yield slice(self.runs[run], self.runs[run + 1]), slice(first[run], last[run])

    def standardise(self, items: slice, residuals: Floats) -> Floats:
        """Turn `residuals`, in place, into units of the standard errors of `items`."""
        residuals /= self.se[items]
        return residuals.clip(-FAR, FAR, out=residuals)

    def likelihood(self, items: slice, points: Floats) -> Floats:
        """Return the likelihood of `items` (columns) at `points` (rows), scaled to a peak of 1."""
        return mixture.likelihood.value(self.standardise(items, self.x[items] - points[:, None]))

    def blocks(self, points: Floats) -> Iterator[tuple[slice, slice, Floats]]:
        """Yield items, positions in `points` and their likelihoods, in pieces of bounded size."""
        if points.size * self.x.size <= TILE // 4:
            yield EVERY, EVERY, self.likelihood(EVERY, points)
            return
        for items, near in self.tiles(points):
            for part in chunks(near.stop - near.start, items.stop - items.start, TILE):
                some = slice(near.start + part.start, near.start + part.stop)
                yield items, some, self.likelihood(items, points[some])

    def density(self, atoms: Floats, weights: Floats) -> Floats:
        """Return each item's likelihood under the mixture."""
        total = np.zeros(self.x.size)
        for items, near, likelihood in self.blocks(atoms):
            total[items] += weights[near] @ likelihood
        return total

    def gradient(self, points: Floats, pull: Floats) -> Floats:
        """Return the sum of the likelihoods at `points`, weighted by `pull` = share / density."""
        total = np.zeros(points.size)
        for items, near, likelihood in self.blocks(points):
            total[near] += likelihood @ pull[items]
        return total
