"""Every local maximum of the gradient, anywhere on the line.

The gradient is a sum of Gaussians, so it is concave only within one standard error of an item. Those
stretches are cut into panels no wider than four standard errors of any item in reach. There a polynomial
through NODES values follows each Gaussian to 1e-9, and is cheap to search.
"""

from collections.abc import Iterator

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

_NODES = (chebyshev.chebpts1(NODES) + 1) / 2
# One sample past each end, so that a peak at the joint of two panels is seen.
_SAMPLES = np.arange(-1, SAMPLES + 2) / SAMPLES
_RESAMPLE = np.linalg.solve(
    chebyshev.chebvander(2 * _NODES - 1, NODES - 1).T, chebyshev.chebvander(2 * _SAMPLES - 1, NODES - 1).T
)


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
        small = sample.x.size * self.left.size * NODES <= 2**20
        self.kept = list(self._blocks()) if small else None

    def _blocks(self) -> Iterator[tuple[slice, slice, Floats]]:
        x, right = self.sample.x, self.left + self.width
        first, last = right.searchsorted(self.sample.low), self.left.searchsorted(self.sample.high, "right")
        for run in range(first.size):
            items = slice(self.sample.runs[run], self.sample.runs[run + 1])
            for part in chunks(last[run] - first[run], NODES * (items.stop - items.start), TILE):
                near = slice(first[run] + part.start, first[run] + part.stop)
                # Measured from the panel's edge, the nodes keep their places however large x is.
                offsets = self.width[near, None, None] * _NODES[:, None]
                residuals = (x[items] - self.left[near, None, None]) - offsets
                yield items, near, mixture.likelihood.value(self.sample.standardise(items, residuals))

    def peaks(self, pull: Floats) -> Floats:
        """Return the ascending local maxima of the gradient with weights `pull`."""
        values = np.zeros((self.left.size, NODES))
        for items, near, likelihood in self.kept or self._blocks():
            values[near] += likelihood @ pull[items]
        found = []
        for part in chunks(len(values), SAMPLES, TILE):
            fine = values[part] @ _RESAMPLE
            rise = fine[:, 1:] - fine[:, :-1]
            row, step = ((rise[:, :-1] > 0) & (rise[:, 1:] <= 0) & (fine[:, 1:-1] > LOWEST_PEAK)).nonzero()
            up, down = rise[row, step], rise[row, step + 1]
            place = (step - 0.5 + up / (up - down)) / SAMPLES
            found.append(self.left[part][row] + self.width[part][row] * place)
        return np.unique(np.concatenate(found).clip(*self.hull))
