"""The data of one fit, ordered so that sums over items and atoms skip the pairs that are far apart."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..._validate import Floats, Indices
from ...kernels import mixture
from .._inputs import chunks

# At the optimum each density is at least 1/n of its kernel's peak, so all the items further than this many
# standard errors from a point add at most n exp(-REACH^2/2) = 3e-11 to the gradient there, for n = 1e7.
REACH = 9
# Residuals are cut off here, where the likelihood is 1e-56: subnormal numbers are several times slower.
FAR = 16.0
# A run of items shares one range of atoms. Shorter runs cost more in calls than a sparse matrix does.
SHORTEST_RUN, LONGEST_RUN = 160, 2048
TILE = 2**15
EVERY = slice(None)

# Some items, some points, and a dense or sparse matrix with a row for each point and a column for each item.
Block = tuple[slice | Indices, slice, Any]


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


def ranges(first: Indices, count: Indices) -> Indices:
    """Return `count[0]` integers from `first[0]` on, then `count[1]` from `first[1]` on, and so forth."""
    ends = count.cumsum()
    return np.arange(ends[-1]) + (first + count - ends).repeat(count)


def likelihood(residuals: Floats, se: Floats | float) -> Floats:
    """Return the likelihood, scaled to a peak of 1. The residuals are overwritten."""
    residuals /= se
    return mixture.likelihood.value(residuals.clip(-FAR, FAR, out=residuals))


class Sample:
    """Items in the `order` above, each with its share of the mean log-likelihood."""

    def __init__(self, x: Floats, se: Floats, share: Floats, unit: Floats | None = None) -> None:
        self.x, self.se, self.share = x, se, share
        self.unit = octave(se) if unit is None else unit

    def bins(self, width: float) -> tuple[Indices, Indices]:
        """Return start and size of each group that shares an octave and a stretch of `width` times that."""
        place = np.floor(self.x / self.unit / width)
        new = np.ones(self.x.size + 1, dtype=bool)
        new[1:-1] = (place[1:] != place[:-1]) | (self.unit[1:] != self.unit[:-1])
        edges = new.nonzero()[0]
        return edges[:-1], edges[1:] - edges[:-1]

    def binned(self) -> "Sample":
        """Return a rough copy, with one item for each half octave of `se` and half unit of `x`.

        Its error leans towards the narrowest in the bin. They supply the curvature for close atoms, where
        the plain mean made Newton steps overshoot and took five times the rounds.
        """
        starts, sizes = self.bins(0.5)
        offset, ratio = self.x - self.x[starts].repeat(sizes), self.se / self.unit
        group = np.arange(0, 2 * starts.size, 2).repeat(sizes) + (ratio > 2**0.5)
        share = np.bincount(group, self.share).astype(float)
        held = share.nonzero()[0]
        offset, power = (np.bincount(group, self.share * v)[held] / share[held] for v in (offset, ratio**-8))
        first = starts[held // 2]
        x, se = self.x[first] + offset, self.unit[first] * power ** (-1 / 8)
        index = order(x, se)
        return Sample(x[index], se[index], share[held[index]])

    @cached_property
    def octaves(self) -> list[tuple[slice, "Sample"]]:
        """The position of each octave, narrowest first, and its items."""
        ends = [0, *np.diff(self.unit).nonzero()[0] + 1, self.x.size]
        parts = [slice(*pair) for pair in pairwise(ends)]
        return [
            (part, Sample(self.x[part], self.se[part], self.share[part], self.unit[part])) for part in parts
        ]

    @cached_property
    def _keys(self) -> tuple[np.ndarray, Floats, Floats]:
        """Complex numbers sort by their real part first, as the items do by their octave."""
        starts = [part.start for part, _ in self.octaves]
        reach = REACH * np.maximum.reduceat(self.se, starts)
        return self.unit + 1j * self.x, self.unit[starts, None], reach[:, None]

    def near(self, points: Floats) -> Indices | slice:
        """Return the items in reach of any of the ascending `points`."""
        if points.size * self.x.size <= TILE:
            return EVERY
        keys, units, reach = self._keys
        first = keys.searchsorted(units + 1j * (points - reach)).ravel()
        last = keys.searchsorted(units + 1j * (points + reach), "right").ravel()
        first[1:] = np.maximum(first[1:], last[:-1])
        return ranges(first, last - first)

    @cached_property
    def _runs(self) -> tuple[list[tuple[slice, float, float]], Indices]:
        """The runs of crowded items with the ends of their reach, and the other items."""
        starts, sizes = self.bins(8)
        crowded = sizes >= SHORTEST_RUN
        runs = []
        for start, size in zip(starts[crowded].tolist(), sizes[crowded].tolist(), strict=True):
            for part in chunks(size, size=LONGEST_RUN):
                items = slice(start + part.start, start + part.stop)
                reach = REACH * self.se[items].max()
                runs.append((items, self.x[items.start] - reach, self.x[items.stop - 1] + reach))
        return runs, (~crowded).repeat(sizes).nonzero()[0]

    def blocks(self, points: Floats) -> Iterator[Block]:
        """Yield the likelihoods at the ascending `points`, in pieces of bounded size."""
        if points.size * self.x.size <= TILE:
            yield EVERY, EVERY, likelihood(self.x - points[:, None], self.se)
            return
        from scipy.sparse import csc_array

        runs, loose = self._runs
        for items, low, high in runs:
            start, stop = points.searchsorted(low), points.searchsorted(high, "right")
            for part in chunks(int(stop - start), items.stop - items.start, TILE):
                near = slice(start + part.start, start + part.stop)
                yield items, near, likelihood(self.x[items] - points[near, None], self.se[items])
        x, se = self.x[loose], self.se[loose]
        first = points.searchsorted(x - REACH * se)
        count = points.searchsorted(x + REACH * se, "right") - first
        cuts = np.unique(count.cumsum() // TILE, return_index=True)[1].tolist()
        for part in map(slice, cuts, [*cuts[1:], None]):
            sizes = count[part]
            near = slice(first[part].min(), (first[part] + sizes).max())
            rows = ranges(first[part] - near.start, sizes)
            values = likelihood(x[part].repeat(sizes) - points[near][rows], se[part].repeat(sizes))
            shape = near.stop - near.start, sizes.size
            yield (
                loose[part],
                near,
                csc_array(
                    (values, rows.astype(np.int32), np.append(0, sizes.cumsum()).astype(np.int32)), shape
                ),
            )

    def density(self, atoms: Floats, weights: Floats) -> Floats:
        """Return each item's likelihood under the mixture."""
        total = np.zeros(self.x.size)
        for items, near, block in self.blocks(atoms):
            total[items] += block.T @ weights[near]
        return total

    def gradient(self, points: Floats, pull: Floats) -> Floats:
        """Return the sum of the likelihoods at `points`, weighted by `pull` = share / density."""
        total = np.zeros(points.size)
        for items, near, block in self.blocks(points):
            total[near] += block @ pull[items]
        return total
