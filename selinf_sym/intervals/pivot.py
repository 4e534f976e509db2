"""The means at which an observation is a given quantile of its truncated normal distribution.

Distances are in standard errors from the observation y. The unknown is z = y - mean, and the equation sets the
log odds of the mass to the left of y. They rise with z. The hybrid method also truncates to a window of half
width c about the mean. Near a tie the window's end then almost touches y, so its unknown is the log odds of
y's place in the window, which resolves both ends.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, ndtri_exp

from .._roots import solve_increasing
from .._validate import Floats, Indices
from ..kernels import truncated_normal
from ..precision import Bounded
from .truncation import FAR, Truncation

# The error allowed in z, relative to max(1, |z|): half of what is promised.
TOLERANCE = 5e-10
# Newton's method leaves about the square of its last step.
LAST_STEP = 1e-6
# Any gap above this keeps z far short of FAR.
LEAST_GAP = 1e-100
# The relative error of a cell's ends and of the window's, from the few operations that make them.
INPUT_ERROR = 4 * np.finfo(float).eps
SIDES = np.array([-1.0, 1.0])[:, None, None]


def solve_pivots(truncation: Truncation, log_odds: Floats, window: float | None) -> tuple[Floats, Floats]:
    """Return z for each of the `log_odds` (rows) and each item, and each item's distance from a rival."""
    count = truncation.y.size
    z, nearest = np.empty((log_odds.size, count)), np.empty(count)
    for first in range(0, count, truncation.block):
        rows = slice(first, first + truncation.block)
        starts, widths = truncation.cells(rows)
        nearest[rows] = widths[:, 0].min(axis=0)
        if nearest[rows].min() < LEAST_GAP:
            raise ValueError(
                f"two items are within {LEAST_GAP} standard errors, which is a tie, and at a tie this method has "
                "no answer. The default method, simultaneous, is valid here."
            )
        size = starts.shape[-1]
        pivots = Pivots(
            np.tile(starts, log_odds.size), np.tile(widths, log_odds.size), log_odds.repeat(size), window
        )
        roots, sure = pivots.solve()
        for row in np.flatnonzero(~sure):
            roots[row] = pivots.refine(row, roots[row], truncation, first + row % size)
        z[:, rows] = pivots.place(roots)[0].reshape(-1, size)
    return z, nearest


@dataclass(frozen=True, eq=False)
class Pivots:
    """Equations in the last axis, with cells as `Truncation.cells` gives them."""

    starts: Floats
    widths: Floats
    target: Floats
    window: float | None

    def place(self, unknown: Floats) -> tuple[Floats, Any]:
        """Return z, and how far the window reaches on each side."""
        if self.window is None:
            return unknown, None
        return self.window * np.tanh(unknown / 2), 2 * self.window * expit(-SIDES * unknown)

    def equation(self, unknown: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """Return the excess of the log odds over their target, and its slope."""
        z, reach = self.place(unknown)
        starts, widths, cut = _within(self.starts.take(rows, -1), self.widths.take(rows, -1), reach)
        logs, means = truncated_normal.cell.value(SIDES * z, starts, widths)
        total, shares = _log_sum(logs)
        slope = (shares * means).sum(axis=(0, 1))
        if self.window is not None:
            # Where the window cuts a cell, its end carries mass across. The density is the same at both ends.
            area = reach[0, 0] * reach[1, 0]
            slope += (cut.any(axis=1) * np.exp(-area / 2 - total)).sum(axis=0)
            slope *= area / (2 * self.window)
        return total[0] - total[1] - self.target[rows], slope

    def solve(self) -> tuple[Floats, Any]:
        """Return the roots in float64, and where they are known to meet the tolerance."""
        slopes = np.empty_like(self.target)

        def equation(unknown: Floats, rows: Indices) -> tuple[Floats, Floats]:
            excess, slopes[rows] = self.equation(unknown, rows)
            return excess, slopes[rows]

        roots = self._iterate(equation, self._seed(), slice(None), LAST_STEP)
        z, reach = self.place(roots)
        starts, widths, _ = _within(self.starts, self.widths, reach)
        logs = truncated_normal.log_mass.bounded(
            Bounded(SIDES * z, INPUT_ERROR * np.abs(z)),
            Bounded(starts, INPUT_ERROR * starts),
            Bounded(widths, INPUT_ERROR * np.where(starts < FAR, starts + widths, 0)),
        )
        total, _ = _log_sum(logs.value)
        with np.errstate(all="ignore"):
            spill = np.exp(logs.value + logs.error - total[:, None]) * np.minimum(logs.error, 1)
        miss = np.abs(total[0] - total[1] - self.target) + spill.sum(axis=(0, 1))
        miss += INPUT_ERROR * (np.abs(total).sum(axis=0) + starts.shape[1])
        allowed = TOLERANCE * np.maximum(1, np.abs(z))
        if self.window is None:
            return roots, miss <= slopes * allowed
        # The slope jumps where the window's end passes a cell's, so there it says nothing about the root.
        margin = 4 * LAST_STEP * (1 + np.abs(roots)) * reach
        kinks = np.minimum(np.abs(reach - self.starts), np.abs(reach - self.starts - self.widths)) < margin
        return roots, (miss <= slopes * allowed * 2 / self.window) & ~kinks.any(axis=(0, 1))

    def refine(self, row: int, root: float, truncation: Truncation, item: int) -> float:
        """Return one root from log odds computed in mpmath, from the data as given.

        Float64 cannot place the median of an item almost midway between two very close rivals.
        """
        import mpmath

        digits = 25 - int(min(0, np.log10(self.widths[:, 0, row].min())))
        lift = np.frompyfunc(mpmath.mpf, 1, 1)

        def equation(unknown: Floats, _: Indices) -> tuple[Floats, Floats]:
            z, reach = mpmath.mpf(unknown[0]), None
            if self.window is not None:
                reach = 2 * self.window / (1 + np.frompyfunc(mpmath.exp, 1, 1)(SIDES * z))
                z = self.window * mpmath.tanh(z / 2)
            starts, widths, _ = _within(*cells, reach)
            masses = np.frompyfunc(mass, 3, 1)(SIDES * z, starts, widths).sum(axis=(1, 2))
            excess = mpmath.log(masses[0] / masses[1]) - self.target[row]
            return np.array([float(excess)]), self.equation(unknown, np.array([row]))[1]

        def mass(z: Any, start: Any, width: Any) -> Any:
            return mpmath.exp(truncated_normal.log_mass(z, start, width, digits=digits)) if start < FAR else 0

        with mpmath.workdps(2 * digits):
            cells = truncation.cells(slice(item, item + 1), lift)
            return float(self._iterate(equation, root, [row], TOLERANCE / 1000)[0])

    def _iterate(self, equation: Any, start: Any, rows: Any, step: float) -> Floats:
        """Solve within a bracket, from a lower bound on the mass on one side and an upper bound on the other."""
        starts, widths = self.starts[..., rows], np.minimum(self.widths[..., rows], 1)
        odds = np.maximum(-SIDES * self.target[rows], 0) + 2 - np.log(widths)
        if self.window is None:
            high, low = ((odds + (starts + widths) ** 2 / 2) / (starts + widths / 2)).min(axis=1)
        else:
            high, low = odds[:, 0] + np.log(2 * self.window)
        start = np.clip(start, -low, high)
        return solve_increasing(equation, start, -low, high, rtol=step, atol=step, what="a confidence limit")

    def _seed(self) -> Floats:
        """Return starting values, from the two cells that touch the observation."""
        left, right = np.minimum(self.widths[:, 0], 1e6)
        # Mirror each equation so that its root is positive.
        sign = np.where(self.target > np.log(np.minimum(left, 1.25) / np.minimum(right, 1.25)), 1.0, -1.0)
        a, b, odds = np.where(sign > 0, left, right), np.where(sign > 0, right, left), sign * self.target
        naive = ndtri_exp(-np.logaddexp(0, -odds))
        # Between close rivals the density is exponential, and exp(z a) - 1 = exp(odds) (1 - exp(-z b)).
        z = np.logaddexp(0, odds) / a
        z = np.minimum(z, 2 * np.maximum(odds - np.log(a / b), 0) / a)
        z = np.log1p(-np.exp(odds) * np.expm1(-z * b)) / a
        z = sign * np.hypot(z, naive)
        if self.window is None:
            return z
        reach = np.clip(self.window - np.abs(z), np.minimum(a * np.exp(-odds), self.window / 2), None)
        return sign * np.log(2 * self.window / reach - 1)


def _within(starts: Any, widths: Any, reach: Any) -> tuple[Any, Any, Any]:
    """Return the cells inside the window, and which of them its end cuts."""
    if reach is None:
        return starts, widths, None
    room = reach - starts
    cut = room < widths
    if starts.shape[1] == 1:
        return starts, np.where(cut, room, widths), cut
    inside = room > 0
    return np.where(inside, starts, FAR), np.where(inside, np.where(cut, room, widths), 1.0), cut & inside


def _log_sum(logs: Floats) -> tuple[Floats, Any]:
    """Return the log of each side's whole mass, and each cell's share of it."""
    if logs.shape[1] == 1:
        return logs[:, 0], 1.0
    peak = logs.max(axis=1, keepdims=True)
    masses = np.exp(logs - peak)
    whole = masses.sum(axis=1, keepdims=True)
    return (peak + np.log(whole))[:, 0], masses / whole
