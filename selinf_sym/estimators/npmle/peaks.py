"""Every local maximum of the gradient, anywhere on the line.

The gradient is a sum of Gaussians, so it is concave only within one standard error of an item. Those
stretches are cut into panels no wider than four standard errors of any item in reach. There a polynomial
through NODES values follows each Gaussian to 1e-9, and is cheap to search.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev

from ..._validate import Floats
from ...kernels import mixture
from .._inputs import chunks
from .sample import TILE, Sample

NODES = 20
# A parabola through three of these samples places a peak to 1e-4 standard errors, so its height to 1e-8.
SAMPLES = 256
# A lower peak holds no atom and will not get one.
LOWEST_PEAK = 0.5
# The likelihoods at the nodes are kept from round to round if there are at most this many.
KEPT = 2**20

_NODES = (chebyshev.chebpts1(NODES) + 1) / 2
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(2 * _NODES - 1, NODES - 1))
# One sample past each end, so that a peak at the joint of two panels is seen.
_SAMPLES = np.arange(-1, SAMPLES + 2) / SAMPLES
_RESAMPLE = (chebyshev.chebvander(2 * _SAMPLES - 1, NODES - 1) @ _TO_SERIES).T


class _Field:
    """The gradient of some items at the nodes of ascending panels."""

    def __init__(self, sample: Sample, left: Floats, width: Floats) -> None:
        self.sample, self.left, self.width = sample, left, width
        self.first, self.last = (
            (left + width).searchsorted(sample.low),
            left.searchsorted(sample.high, "right"),
        )
        self.size = NODES * sum((self.last - self.first) * np.diff(sample.runs))
        self.kept = list(self._blocks()) if self.size <= KEPT else None

    def _blocks(self) -> Iterator[tuple[slice, slice, Floats]]:
        for first, last, (start, stop) in zip(self.first, self.last, pairwise(self.sample.runs), strict=True):
            items = slice(start, stop)
            for part in chunks(last - first, NODES * (stop - start), TILE):
                near = slice(first + part.start, first + part.stop)
                # Measured from the panel's edge, the nodes keep their places however large x is.
                offsets = self.width[near, None, None] * _NODES[:, None]
                residuals = (self.sample.x[items] - self.left[near, None, None]) - offsets
                yield items, near, mixture.likelihood.value(self.sample.standardise(items, residuals))

    def __call__(self, pull: Floats) -> Floats:
        values = np.zeros((self.left.size, NODES))
        for items, near, likelihood in self.kept or self._blocks():
            values[near] += likelihood @ pull[items]
        return values


class _Octave:
    """The same for one octave of errors: taken on panels of its own width, and interpolated to finer ones."""

    def __init__(self, sample: Sample, items: slice, left: Floats, width: Floats) -> None:
        own = 4 * sample.unit[items.start]
        edge = np.floor(left / own) * own
        # A panel that does not lie in one of the octave's own is out of its reach.
        self.items, self.inside = items, (np.isfinite(edge) & (left + width <= edge + own)).nonzero()[0]
        edges, self.parent = np.unique(edge[self.inside], return_inverse=True)
        self.start, self.length = (2 * part[self.inside, None] / own for part in (left - edge, width))
        subset = Sample(sample.x[items], sample.se[items], sample.share[items])
        self.field = _Field(subset, edges, np.full(edges.size, own))

    def add(self, pull: Floats, values: Floats) -> None:
        series = _TO_SERIES @ self.field(pull[self.items]).T
        for part in chunks(self.inside.size, NODES):
            place = self.start[part] + self.length[part] * _NODES - 1
            values[self.inside[part]] += chebyshev.chebval(place, series[:, self.parent[part], None], False)


class Panels:
    """The panels of a sample."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        starts = sample.cells(4)
        width = 4 * sample.unit[starts, None]
        # Multiples of a power of two are exact, so the edges of different octaves coincide.
        edges = np.unique((np.floor(sample.x[starts, None] / width) + np.arange(-4, 6)) * width)
        self.hull = sample.x.min(), sample.x.max()
        low = np.sort(np.minimum.reduceat(sample.x - sample.se, starts))
        high = np.sort(np.maximum.reduceat(sample.x + sample.se, starts))
        concave = low.searchsorted(edges[1:], side="right") > high.searchsorted(edges[:-1])
        keep = concave & (edges[1:] >= self.hull[0]) & (edges[:-1] <= self.hull[1])
        self.left, self.width = edges[:-1][keep], (edges[1:] - edges[:-1])[keep]
        self.field = _Field(sample, self.left, self.width)
        self.octaves = []
        if self.field.kept is None and sample.unit[0] < sample.unit[-1]:
            ends = [0, *np.diff(sample.unit).nonzero()[0] + 1, sample.x.size]
            self.octaves = [_Octave(sample, slice(*pair), self.left, self.width) for pair in pairwise(ends)]

    def peaks(self, pull: Floats) -> Floats:
        """Return the ascending local maxima of the gradient with weights `pull`."""
        values = np.zeros((self.left.size, NODES)) if self.octaves else self.field(pull)
        for octave in self.octaves:
            octave.add(pull, values)
        found, spacings = [], []
        for part in chunks(len(values), SAMPLES, TILE):
            fine = values[part] @ _RESAMPLE
            rise = fine[:, 1:] - fine[:, :-1]
            row, step = ((rise[:, :-1] > 0) & (rise[:, 1:] <= 0) & (fine[:, 1:-1] > LOWEST_PEAK)).nonzero()
            up, down = rise[row, step], rise[row, step + 1]
            place = (step - 0.5 + up / (up - down)) / SAMPLES
            width = self.width[part][row]
            found.append(self.left[part][row] + width * place)
            spacings.append(width / SAMPLES)
        peaks = np.concatenate(found).clip(*self.hull)
        # Both panels report a peak at their joint.
        distinct = np.ones(peaks.size, dtype=bool)
        distinct[1:] = peaks[1:] - peaks[:-1] > np.concatenate(spacings)[1:] / 2
        return peaks[distinct]
