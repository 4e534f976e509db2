"""Sums between the items of one octave and any number of atoms, by way of a regular grid.

A likelihood is the convolution of a sharper one with a blur that the whole octave shares. So the atoms are
blurred onto the grid once, and an item reads a few dozen grid points, however many atoms it sees. All the
terms are positive, which keeps small densities as accurate as large ones.
"""

from collections.abc import Iterable

import numpy as np

from ..._validate import Floats
from ...kernels import mixture
from .sample import REACH, TILE, Block, Sample

# In units of the octave. With these the trapezoid rule errs by at most 2 exp(-2 pi^2) = 5e-9.
BLUR, STEP = 0.5**0.5, 0.5
# Grid points more than this many steps from an atom do not count.
MARGIN = 14
# Direct sums are faster for items that see fewer atoms.
MANY_ATOMS = 48


class Grid:
    """The ascending grid `points` of one `octave`. The likelihoods are kept if there is `room` for them."""

    def __init__(self, octave: Sample, points: Floats, room: float = 0) -> None:
        unit = octave.unit[0]
        rest, factor = mixture.sharpened.value(octave.se / unit, BLUR)
        self.points, self.factor = points, factor * STEP
        self.sharp = Sample(octave.x, rest * unit, octave.share, octave.unit)
        self.blur = Sample(points, np.full(points.size, BLUR * unit), np.empty(0))
        self.size = 2 * REACH * rest.sum() / STEP
        self.kept = list(self.sharp.blocks(points)) if self.size <= room else None

    def _blocks(self) -> Iterable[Block]:
        return self.kept or self.sharp.blocks(self.points)

    def density(self, atoms: Floats, weights: Floats) -> Floats:
        """Return each item's likelihood under the mixture."""
        blurred, total = self.blur.density(atoms, weights), np.zeros(self.factor.size)
        for items, near, block in self._blocks():
            total[items] += block.T @ blurred[near]
        return total * self.factor

    def sums(self, pull: Floats) -> Floats:
        """Return the values on the grid whose blur is the gradient with weights `pull`."""
        pull, total = pull * self.factor, np.zeros(self.points.size)
        for items, near, block in self._blocks():
            total[near] += block @ pull[items]
        return total


def density(sample: Sample, atoms: Floats, weights: Floats) -> Floats:
    """Return each item's likelihood under the mixture, through a grid for the octaves where that pays."""
    if atoms.size <= MANY_ATOMS or atoms.size * sample.x.size <= 8 * TILE:
        return sample.density(atoms, weights)
    total = np.empty(sample.x.size)
    for items, octave in sample.octaves:
        step, reach = STEP * octave.unit[0], REACH * octave.se.max()
        first, last = atoms.searchsorted([octave.x[::16] - reach, octave.x[::16] + reach])
        source: Sample | Grid = octave
        if (last - first).mean() > MANY_ATOMS:
            seen = atoms[slice(*atoms.searchsorted([octave.x[0] - reach, octave.x[-1] + reach]))]
            bins = np.unique(np.floor(seen / step))
            source = Grid(octave, step * np.unique(bins[:, None] + np.arange(-MARGIN, MARGIN + 2)))
        total[items] = source.density(atoms, weights)
    return total
