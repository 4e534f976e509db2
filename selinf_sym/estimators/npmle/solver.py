"""Add the peaks of the gradient as atoms, and take Newton steps, until no peak stands above 1.

The steps on the weights are Wang's constrained Newton method (2007), which always gains and converges
linearly. Once it has found the right number of atoms, steps on atoms and weights together finish the job.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices
from ...errors import PrecisionError
from .compress import Compression
from .peaks import Panels
from .sample import Sample, order
from .steps import polish, reweigh

MAX_GAP = 1e-6
# The iteration stops at the first gap, or after EXTRA_ROUNDS at the second.
AIM, ENOUGH, EXTRA_ROUNDS = 1e-9, 1e-7, 4
MAX_ROUNDS = 300
EM_STEPS = 3
# Polishing a fit with a larger gap mostly fails, and cost a quarter more time on 100 items.
POLISH_BELOW = 0.02
# A dense Newton step costs the cube of the number of atoms, so more than this many move a window at a time.
AT_ONCE, WINDOW, STRIDE = 400, 128, 96
COMPRESS_FROM = 400
CORRECTIONS = 4


class Fit(NamedTuple):
    atoms: Floats
    weights: Floats
    gap: float


def _seed(sample: Sample) -> tuple[Floats, Floats]:
    """Return a prior with an atom within about one standard error of each item."""
    starts = sample.cells(1)
    sizes = np.append(starts[1:], sample.x.size) - starts
    middles, units = sample.x[starts + sizes // 2], sample.unit[starts]
    atoms = middles[units == units[0]]
    for unit in np.unique(units)[1:]:
        wanted = middles[units == unit]
        atoms = np.sort(np.append(atoms, wanted[abs(wanted - atoms[_nearest(atoms, wanted)]) > unit / 2]))
    return atoms, np.bincount(_nearest(atoms, middles), sizes, atoms.size) / sample.x.size


def _nearest(ascending: Floats, points: Floats) -> Indices:
    return (ascending[:-1] / 2 + ascending[1:] / 2).searchsorted(points)


def _merged(atoms: Floats, weights: Floats, peaks: Floats) -> tuple[Floats, Floats]:
    """Replace the atoms that share a peak by one at their centre of mass."""
    basin = _nearest(peaks, atoms)
    mass = np.bincount(basin, weights, peaks.size)
    moment = np.bincount(basin, weights * (atoms - peaks[basin]), peaks.size)
    held = mass > 0
    return peaks[held] + moment[held] / mass[held], mass[held].astype(float)


def _windows(weights: Floats, heights: Floats, turn: int) -> Iterator[slice | Indices]:
    """Yield the sets of atoms to move together. The windows shift from turn to turn, to move their seams."""
    if weights.size <= AT_ONCE:
        yield slice(None)
        return
    for start in range(-(turn * 37 % STRIDE), weights.size - (WINDOW - STRIDE), STRIDE):
        if heights[window := slice(max(start, 0), start + WINDOW)].max() > 1 + AIM:
            yield window
    # Items with a large error tie heavy atoms together across many windows.
    heavy = np.maximum.reduce([np.roll(weights, shift) for shift in (-1, 0, 1)])
    yield np.sort(np.argsort(heavy)[-WINDOW:])


def _ascend(panels: Panels, atoms: Floats, weights: Floats) -> Fit:
    """Improve a prior until the gap on the panels' sample is small."""
    sample = panels.sample
    density = sample.density(atoms, weights)
    extra, polish_below, polishing = EXTRA_ROUNDS, POLISH_BELOW, False
    for turn in range(MAX_ROUNDS + 1):
        pull = sample.share / density
        peaks = panels.peaks(pull)
        points = np.union1d(atoms, peaks)
        heights = sample.gradient(points, pull)
        gap = heights.max() * weights.sum() - 1
        extra -= gap <= ENOUGH
        finished = not gap > AIM or extra <= 0
        # A gap fixes the atoms only to its square root, so the last round is always one that polishes.
        if (finished and (polishing or peaks.size > AT_ONCE)) or turn == MAX_ROUNDS:
            break
        held = points.searchsorted(atoms)
        spread = np.zeros(points.size)
        spread[held] = weights
        # A peak as high as the atom beside it is that atom, to rounding.
        useful = abs(heights - heights[held[_nearest(atoms, points)]]) > AIM / 2
        useful[held] = True
        points, spread = points[useful], spread[useful]
        for part in _windows(spread, heights[useful] * weights.sum(), turn):
            spread[part] = reweigh(sample, points[part], spread[part], density)
        atoms, weights = points[spread > 0], spread[spread > 0]
        polishing = finished or (gap < polish_below and gap * peaks.size < 1)
        if polishing and 0 < peaks.size <= AT_ONCE:
            polish_below = gap / 10
            if polished := polish(sample, *_merged(atoms, weights, peaks)):
                moved = sample.density(*polished)
                if sample.share @ np.log(moved / density) + weights.sum() - polished[1].sum() > -1e-14:
                    (atoms, weights), density, polish_below = polished, moved, POLISH_BELOW
    return Fit(atoms, weights / weights.sum(), gap)


def _start(sample: Sample, atoms: Floats, weights: Floats) -> tuple[Panels, Fit]:
    for _ in range(EM_STEPS):
        weights = weights * sample.gradient(atoms, sample.share / sample.density(atoms, weights))
    panels = Panels(sample)
    return panels, _ascend(panels, atoms, weights)


def _through_nodes(full: Sample, compression: Compression) -> Fit:
    """Fit the nodes, and take the gap from every item's own density."""
    nodes = compression.nodes
    panels, (atoms, weights, _) = _start(nodes, *_seed(full))
    for correction in range(CORRECTIONS + 1):
        pull = compression.gather(full.share / full.density(atoms, weights))
        gap = nodes.gradient(np.union1d(atoms, panels.peaks(pull)), pull).max() - 1
        if not gap > ENOUGH or correction == CORRECTIONS:
            break
        # With these shares the nodes have the full data's gradient at the present fit.
        nodes.share = pull * nodes.density(atoms, weights)
        atoms, weights, _ = _ascend(panels, atoms, weights)
    return Fit(atoms, weights, gap)


def solve(x: Floats, se: Floats) -> Fit:
    """Return the NPMLE of one row of data."""
    index = order(x, se)
    full = Sample(x[index], se[index], np.full(x.size, 1 / x.size))
    if x.size >= COMPRESS_FROM and (compression := Compression(full)).cells:
        fit = _through_nodes(full, compression)
        if fit.gap <= MAX_GAP / 2:
            return fit
    fit = _start(full, *_seed(full))[1]
    if not fit.gap <= MAX_GAP / 2:
        raise PrecisionError(f"the NPMLE reached a gap of {fit.gap:.1e}, not {MAX_GAP}.")
    return fit
