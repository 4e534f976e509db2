"""Every local maximum of the gradient, anywhere on the line.

The gradient is a sum of Gaussians, so it is concave only within one standard error of an item. Those
stretches are cut into panels no wider than four standard errors of any item in reach. There a polynomial
through NODES values follows each Gaussian to 1e-9, and is cheap to search.
"""

from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices
from ...numerics.chebyshev import chebyshev, evaluate
from .._inputs import chunks
from .grid import BLUR, MARGIN, STEP, Grid, density
from .sample import TILE, Sample, likelihood

NODES = 20
# A parabola through three of these samples places a peak to 1e-4 standard errors, so its height to 1e-8.
SAMPLES = 256
# A lower peak holds no atom and will not get one.
LOWEST_PEAK = 0.5
# Up to this many pairs of item and node are summed directly.
DIRECT = 2**17
# Up to this many likelihoods, of 12 bytes each, are kept from round to round.
KEPT = 3 * 10**7

_POLYNOMIAL = chebyshev(NODES)
_NODES = _POLYNOMIAL.nodes
# One sample past each end, so that a peak at the joint of two panels is seen.
_SAMPLES = np.arange(-1, SAMPLES + 2) / SAMPLES
_RESAMPLE = _POLYNOMIAL.basis(_SAMPLES) @ _POLYNOMIAL.to_series
_RISES = np.diff(_RESAMPLE, axis=0).T
# The grid points that bear on a panel, in units of its octave from its left edge.
_GRID = np.arange(-MARGIN, 4 / STEP + MARGIN + 1) * STEP
_FROM_GRID = likelihood(_GRID[:, None] - 4 * _NODES, BLUR)
# The edges of the panels that a panel's own items reach.
_AROUND = np.arange(-4, 6)


def _interpolate(values: Floats, places: Floats) -> Floats:
    """Evaluate the polynomial through each row of `values` at a column of `places` between 0 and 1."""
    return evaluate(_POLYNOMIAL.series(values), places)


class _Level(NamedTuple):
    """An octave's own panels, the grid point where each begins, and the next coarser panel that holds it."""

    items: slice
    grid: Grid
    rows: Indices
    first: Indices
    hosts: Indices


class PeakPanels:
    """The panels of a sample.

    In a large one, each octave's gradient is taken on panels of its own width, and handed down with that of
    all the wider octaves to the finer panels within. Row 0 of that cascade is the host of those with none.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        starts = sample.bins(4)[0]
        width = 4 * sample.unit[starts, None]
        # Multiples of a power of two are exact, so the edges of different octaves coincide.
        around = (np.floor(sample.x[starts, None] / width) + _AROUND) * width
        edges = np.unique(around)
        self.hull = sample.x.min(), sample.x.max()
        low = np.sort(np.minimum.reduceat(sample.x - sample.se, starts))
        high = np.sort(np.maximum.reduceat(sample.x + sample.se, starts))
        concave = low.searchsorted(edges[1:], side="right") > high.searchsorted(edges[:-1])
        keep = concave & (edges[1:] >= self.hull[0]) & (edges[:-1] <= self.hull[1])
        self.left, self.width = edges[:-1][keep], (edges[1:] - edges[:-1])[keep]
        self.levels: list[_Level] = []
        if self.left.size * NODES * sample.x.size > DIRECT:
            self._cascade(starts, around[:, :-1])
        else:
            # Measured from the panel's edge, the nodes keep their places however large x is.
            residuals = (sample.x - self.left[:, None, None]) - self.width[:, None, None] * _NODES[:, None]
            self.direct = likelihood(residuals, sample.se)

    def _cascade(self, starts: Indices, reached: Floats) -> None:
        self.hosts, self.spans = np.zeros(self.left.size, dtype=np.intp), np.zeros((2, 1))
        for items, octave in reversed(self.sample.octaves):
            unit = octave.unit[0]
            edge = np.floor(self.left / (4 * unit)) * (4 * unit)
            inside = np.isin(edge, reached[slice(*starts.searchsorted([items.start, items.stop]))])
            left, first, index = np.unique(edge[inside], return_index=True, return_inverse=True)
            grid = Grid(
                octave,
                np.unique(left[:, None] + unit * _GRID),
                KEPT - sum(level.grid.size for level in self.levels),
            )
            rows, begins = self.spans.shape[1] + np.arange(left.size), left + unit * _GRID[0]
            self.levels.append(
                _Level(items, grid, rows, grid.points.searchsorted(begins), self.hosts[inside][first])
            )
            self.hosts[inside] = rows[index]
            self.spans = np.append(self.spans, [left, np.full(left.size, 4 * unit)], axis=1)

    def _inherited(self, cascade: Floats, hosts: Indices, left: Floats, width: Floats) -> Floats:
        """Return the values on some panels, from those on their `hosts`."""
        values, (edge, span) = cascade[hosts], self.spans[:, hosts]
        finer = (span > width).nonzero()[0]
        for part in chunks(finer.size, NODES):
            some = finer[part]
            places = ((left[some] - edge[some]) + width[some] * _NODES[:, None]) / span[some]
            values[some] = _interpolate(values[some], places).T
        return values

    def gradient(self, pull: Floats) -> Floats:
        """Return the gradient with weights `pull`, at the nodes (columns) of the panels (rows)."""
        if not self.levels:
            return self.direct @ pull
        cascade = np.zeros((self.spans.shape[1], NODES))
        for items, grid, rows, first, hosts in self.levels:
            sums = grid.sums(pull[items])
            for part in chunks(rows.size, NODES):
                own = sums.take(first[part, None] + np.arange(_GRID.size), mode="clip") @ _FROM_GRID
                cascade[rows[part]] = own + self._inherited(cascade, hosts[part], *self.spans[:, rows[part]])
        return self._inherited(cascade, self.hosts, self.left, self.width)

    def density(self, atoms: Floats, weights: Floats) -> Floats:
        """Return each item's likelihood under a mixture whose atoms are on the panels."""
        if not self.levels or not self.levels[0].grid.kept or atoms.size * self.sample.x.size <= DIRECT:
            return density(self.sample, atoms, weights)
        return np.concatenate([level.grid.density(atoms, weights) for level in reversed(self.levels)])

    def cover(self, points: Floats) -> Floats:
        """Return those of the `points` that are on a panel."""
        row = self.left.searchsorted(points, "right") - 1
        return points[(row >= 0) & (points <= self.left[row] + self.width[row])]

    def heights(self, values: Floats, points: Floats) -> Floats:
        """Return the `gradient` with these `values` at `points` on the panels."""
        rows = self.left.searchsorted(points, "right") - 1
        places = (points - self.left[rows]) / self.width[rows]
        return np.concatenate([_interpolate(values[rows[s]], places[s]) for s in chunks(rows.size, 4)])

    def peaks(self, values: Floats) -> Floats:
        """Return the ascending local maxima of the `gradient` with these `values`."""
        found, spacings = [], []
        for part in chunks(len(values), SAMPLES, 2 * TILE):
            rise = values[part] @ _RISES
            rising = rise > 0
            row, step = np.divmod(np.flatnonzero(rising[:, :-1] > rising[:, 1:]), SAMPLES + 1)
            high = np.vecdot(values[part][row], _RESAMPLE[step + 1]) > LOWEST_PEAK
            row, step = row[high], step[high]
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
