"""Where a spherical prior has structure that a quadrature rule must not step over.

The prior is sampled once on a fine grid of radii. Where its differences show it to be smooth, a long panel
will see all of it; elsewhere the panels are cut shorter. This finds a spike at zero of any size, and a shell
or a gap that stands out over 0.1% of its radius, between radii of 1e-3 and 1e3. `prior_shells`
shows where to look for thinner ones.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._validate import Floats
from .prior_shells import turning_radii

# The grid is log r = SCALE sinh(j STEP / SCALE) for integers j: STEP apart near r = 1, and wider far away.
STEP, SCALE = 5e-4, 5.0
# The prior is smooth at a stride of the grid where its differences of this order are below SMOOTH, or lost in
# its own rounding. Whatever is that smooth is seen by the nodes of a panel that is STRIDES strides long.
ORDER, SMOOTH, ROUNDING, STRIDES = 8, 1e-10, 1e-12, 128


class Scan(NamedTuple):
    """Ascending `cuts` in log r, and between each two a bound on the log of r^p times the prior."""

    cuts: Floats
    heights: Floats


def scan_prior(log_prior: Callable[[Floats], Floats], p: int, low: float, high: float, peaks: Floats) -> Scan:
    """Return the cuts for log r from `low` to `high`. The radii `peaks` are among them.

    `log_prior` gives -inf where it has no value. A panel that reaches such a place finds out why.
    """
    first, last = np.arcsinh(np.array([low, high]) / SCALE) * SCALE / STEP
    index = np.arange(int(first), int(last) + 1)
    logs = SCALE * np.sinh(index * (STEP / SCALE))
    values = log_prior(np.exp(logs))
    # The border of the prior's support counts as a jump.
    levels = np.clip(values, -1e300, 1e300)
    cuts, stride = [index[[0, -1]]], 1
    while index.size > 2 * ORDER * stride:
        some = slice(-index[0] % stride, None, stride)
        rough = _is_rough(levels[some])
        found, length = index[some][ORDER // 2 : -ORDER // 2][rough], stride * STRIDES
        cuts += [found // length * length, found // length * length + length]
        if stride == 1:
            cuts.append(index[_sharpest(levels, np.flatnonzero(rough) + ORDER // 2)])
        stride *= 2
    starts = np.unique(np.concatenate(cuts).clip(index[0], index[-1])) - index[0]
    # A peak between two points of the grid stands above them by less than the second difference there.
    tops = values + p * logs
    bends = _differences(values, 2)
    np.add(tops[1:-1], bends, out=tops[1:-1], where=bends < np.inf)
    heights = np.maximum(np.maximum.reduceat(tops, starts)[:-1], tops[starts[1:]])
    shells = _standing_out(log_prior, turning_radii(log_prior, np.exp(logs[::STRIDES])))
    return _with_peaks(Scan(logs[starts], heights), np.log(np.append(peaks, shells)))


def _standing_out(log_prior: Callable[[Floats], Floats], radii: Floats) -> Floats:
    """Return those of the radii at which the prior is not smooth at the scale of the grid."""
    if not radii.size:
        return radii
    around = radii[:, None] * np.exp(STEP * (np.arange(ORDER + 1) - ORDER // 2))
    levels = np.clip(log_prior(around.ravel()), -1e300, 1e300)
    return radii[_is_rough(levels)[:: ORDER + 1]]


def _is_rough(levels: Floats) -> np.ndarray:
    """Tell for the middle of each ORDER + 1 neighbouring values whether the prior is rough there."""
    return _differences(levels, ORDER) > SMOOTH + ROUNDING * abs(levels[ORDER // 2 : -ORDER // 2])


def _differences(values: Floats, order: int) -> Floats:
    """Return the size of the differences of this order, in one pass where `np.diff` makes one for each."""
    result = np.correlate(values, [(-1.0) ** j * math.comb(order, j) for j in range(order + 1)])
    return np.abs(result, out=result)


def _sharpest(levels: Floats, rough: np.ndarray) -> np.ndarray:
    """Return those of the `rough` points where the prior bends down more than at its neighbours.

    The ends of a panel are nodes, so a cut there shows even a peak that only one point of the grid sees.
    """
    bends = [
        levels[rough + shift - 1] - 2 * levels[rough + shift] + levels[rough + shift + 1]
        for shift in (-1, 0, 1)
    ]
    return rough[(bends[1] <= bends[0]) & (bends[1] <= bends[2])]


def _with_peaks(scan: Scan, logs: Floats) -> Scan:
    """Add cuts at the given places, with no bound on the height beside them."""
    cuts = np.union1d(scan.cuts, logs.clip(scan.cuts[0], scan.cuts[-1]))
    heights = scan.heights[np.searchsorted(scan.cuts, cuts[:-1], side="right") - 1]
    return Scan(cuts, np.where(np.isin(cuts[:-1], logs) | np.isin(cuts[1:], logs), np.inf, heights))
