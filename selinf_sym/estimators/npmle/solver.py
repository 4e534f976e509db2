"""Add the peaks of the gradient as atoms, and take Newton steps, until no peak stands above 1.

The steps on the weights are Wang's constrained Newton method (2007), which always gains and converges
linearly. Once it has found the right number of atoms, if they are not too many, steps on atoms and weights
together finish the job. A large fit takes its slopes from the data and its curvature from a rough copy.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices
from ...errors import PrecisionError
from .compress import Compression
from .grid import density
from .peaks import PeakPanels
from .sample import Sample, order
from .steps import polish, reweigh

MAX_GAP = 1e-6
# A small fit stops at the first gap, or after EXTRA_ROUNDS at the second. A large one stops at the second.
AIM, ENOUGH, EXTRA_ROUNDS = 1e-9, 1e-7, 4
MAX_ROUNDS = 300
EM_STEPS = 3
# Polishing a fit with a larger gap mostly fails, and cost a quarter more time on 100 items.
POLISH_BELOW = 0.02
# Up to so many pairs of item and peak, a fit takes exact steps throughout, or is polished at the end.
SMALL, POLISHED = 2**16, 2**19
# A dense Newton step costs the cube of the number of atoms, so more than this many move a window at a time.
AT_ONCE, WINDOW, STRIDE = 128, 32, 24
# This many points on each side move with one that has not settled.
NEIGHBOURS = 5
COMPRESS_FROM = 400
CORRECTIONS = 4


class Solution(NamedTuple):
    atoms: Floats
    weights: Floats
    gap: float


def _seed(sample: Sample) -> tuple[Floats, Floats]:
    """Return a prior with an atom within about one standard error of each item."""
    starts, sizes = sample.bins(1)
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


def _windows(weights: Floats, slope: Floats, turn: int) -> Iterator[slice | Indices]:
    """Yield the sets of atoms to move together. The windows shift from turn to turn, to move their seams."""
    if weights.size <= AT_ONCE:
        yield slice(None)
        return
    unsettled = np.where(weights > 0, abs(slope), slope) > ENOUGH / 2
    moving = np.convolve(unsettled, np.ones(2 * NEIGHBOURS + 1), "same").nonzero()[0]
    for start in range(-(turn * 19 % STRIDE), moving.size, STRIDE):
        if (window := moving[max(start, 0) : start + WINDOW]).size:
            yield window
    # Items with a large error tie heavy atoms together across many windows.
    heavy = np.maximum.reduce([np.roll(weights, shift) for shift in (-1, 0, 1)])
    yield np.sort(np.argsort(heavy)[-2 * WINDOW :])


def _step(
    panels: PeakPanels,
    model: Sample,
    points: Floats,
    weights: Floats,
    slope: Floats,
    fitted: Floats,
    turn: int,
) -> tuple[Floats, Floats, Floats]:
    """Return the atoms, weights and densities after Newton steps whose curvature is the `model`'s."""
    exact = model is panels.sample
    before = fitted if exact else density(model, points[weights > 0], weights[weights > 0])
    moved, after = weights.copy(), before.copy()
    for part in _windows(weights, slope, turn):
        moved[part] = reweigh(model, points[part], moved[part], slope[part], before, after)
    if not exact:
        after = panels.density(points[moved > 0], moved[moved > 0])
        # The model can miss an item that the step starves.
        if (after < fitted / 20).any():
            moved, after = (weights + moved) / 2, (fitted + after) / 2
    return points[moved > 0], moved[moved > 0], after


def _ascend(panels: PeakPanels, rough: Sample, atoms: Floats, weights: Floats) -> Solution:
    """Improve a prior until the gap on the panels' sample is small. `rough` supplies the curvature."""
    sample = panels.sample
    fitted = panels.density(atoms, weights)
    extra, polish_below, polishing = EXTRA_ROUNDS, POLISH_BELOW, False
    for turn in range(MAX_ROUNDS + 1):
        pull = sample.share / fitted
        values = panels.gradient(pull)
        peaks = panels.peaks(values)
        points, pairs = np.union1d(atoms, peaks), peaks.size * sample.x.size
        if small := pairs <= SMALL:
            heights = sample.gradient(points, pull)
        else:
            # Atoms that share a peak stand for one between them, which this finds to second order.
            points = np.union1d(points, panels.cover(_merged(atoms, weights, peaks)[0]))
            heights = panels.heights(values, points)
        gap = float(heights.max() * weights.sum() - 1)
        extra -= gap <= ENOUGH
        finished = not gap > (AIM if small else ENOUGH) or extra <= 0
        # A gap fixes the atoms only to its square root, so the last round polishes if that is affordable.
        if (finished and (polishing or pairs > POLISHED)) or turn == MAX_ROUNDS:
            break
        held = points.searchsorted(atoms)
        spread = np.zeros(points.size)
        spread[held] = weights
        # A peak as high as the atom beside it is that atom, to rounding.
        useful = abs(heights - heights[held[_nearest(atoms, points)]]) > AIM / 2
        useful[held] = True
        atoms, weights, fitted = _step(
            panels,
            sample if small else rough,
            points[useful],
            spread[useful],
            heights[useful] - 1,
            fitted,
            turn,
        )
        polishing = finished or (small and gap < polish_below and gap * peaks.size < 1)
        if polishing and pairs:
            polish_below = gap / 10
            if polished := polish(sample, *_merged(atoms, weights, peaks)):
                before, after = fitted if small else sample.density(atoms, weights), sample.density(*polished)
                if sample.share @ np.log(after / before) + weights.sum() - polished[1].sum() > -1e-14:
                    (atoms, weights), fitted, polish_below = polished, after, POLISH_BELOW
    return Solution(atoms, weights / weights.sum(), gap)


def _start(sample: Sample, full: Sample) -> tuple[PeakPanels, Sample, Solution]:
    """Fit a `sample` that stands for the `full` one, or is it."""
    atoms, weights = _seed(full)
    panels, rough, large = PeakPanels(sample), sample, atoms.size * sample.x.size > SMALL
    atoms = atoms.clip(*panels.hull)
    if large and (binned := full.binned()).x.size < 0.9 * sample.x.size:
        rough = binned
    for _ in range(EM_STEPS):
        pull = sample.share / panels.density(atoms, weights)
        weights = weights * (
            panels.heights(panels.gradient(pull), atoms) if large else sample.gradient(atoms, pull)
        )
    return panels, rough, _ascend(panels, rough, atoms, weights)


def _through_nodes(full: Sample, compression: Compression) -> Solution:
    """Fit the nodes, and take the gap from every item's own density."""
    nodes = compression.nodes
    panels, rough, (atoms, weights, _) = _start(nodes, full)
    for correction in range(CORRECTIONS + 1):
        pull = compression.gather(full.share / density(full, atoms, weights))
        values = panels.gradient(pull)
        gap = panels.heights(values, panels.cover(np.union1d(atoms, panels.peaks(values)))).max() - 1
        if not gap > 2 * ENOUGH or correction == CORRECTIONS:
            break
        # With these shares the nodes have the full data's gradient at the present fit.
        nodes.share = pull * panels.density(atoms, weights)
        atoms, weights, _ = _ascend(panels, rough, atoms, weights)
    return Solution(atoms, weights, gap)


def solve(x: Floats, se: Floats) -> Solution:
    """Return the NPMLE of one row of data."""
    index = order(x, se)
    full = Sample(x[index], se[index], np.full(x.size, 1 / x.size))
    if x.size >= COMPRESS_FROM and (compression := Compression(full)).bins:
        fit = _through_nodes(full, compression)
        if fit.gap <= MAX_GAP / 2:
            return fit
    fit = _start(full, full)[2]
    if not fit.gap <= MAX_GAP / 2:
        raise PrecisionError(f"the NPMLE reached a gap of {fit.gap:.1e}, not {MAX_GAP}.")
    return fit
