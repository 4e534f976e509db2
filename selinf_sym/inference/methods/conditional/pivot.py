"""The means at which an observation is a given quantile of its truncated normal distribution.

Distances are in standard errors from the observation y. The unknown is z = y - mean, and the equation sets
the log odds of the mass to the left of y. They rise with z. The hybrid method also truncates to a window of
half width c about the mean. Near a tie the window's end then almost touches y, so its unknown is the log odds
of y's place in the window, which resolves both ends.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ...._contexts import mpmath_context
from ...._validate import Floats, Indices, Mask, Reals
from ....errors import PrecisionError
from ....kernels import pivot_equation, truncated_normal
from ....numerics.roots import solve_increasing
from ....precision import Bounded
from .truncation import FAR, Truncation

# The error allowed in z, relative to max(1, |z|). One more step follows, which can at worst double it.
TOLERANCE = 4e-10
# Newton's method leaves about the square of its last step.
LAST_STEP, FINE_STEP = 1e-5, 1e-11
MAX_RESTARTS = 10
# Any gap above this keeps z far short of FAR.
LEAST_GAP = 1e-100
# The relative error of a piece's ends and of the window's, from the few operations that make them.
INPUT_ERROR = 4 * np.finfo(float).eps
SIDES = np.array([-1.0, 1.0])[:, None, None]


def solve_pivots(truncation: Truncation, tail: Fraction, window: float | None) -> tuple[Floats, Floats]:
    """Return, in three rows, each item's z that leaves 1 - `tail`, half and `tail` of the mass to its left.

    Also return each item's distance from its nearest rival.
    """
    odds = 1 / tail - 1
    log_odds = np.log(float(odds)) * np.array([1.0, 0.0, -1.0])
    count = truncation.y.size
    z, nearest = np.empty((log_odds.size, count)), np.empty(count)
    for first in range(0, count, truncation.block):
        rows = slice(first, first + truncation.block)
        starts, widths = truncation.pieces(rows)
        nearest[rows] = widths[:, 0].min(axis=0)
        if nearest[rows].min() < LEAST_GAP:
            raise ValueError(
                f"two items are within {LEAST_GAP} standard errors, which is a tie, and at a tie this "
                f"method has no answer. The default method, simultaneous, is valid here."
            )
        size = starts.shape[-1]
        pivots = Pivots(
            _starts_of(starts, np.tile(np.arange(size), log_odds.size)),
            np.concatenate([widths] * log_odds.size, axis=-1),
            log_odds.repeat(size),
            window,
            truncation.swept,
        )
        roots, sure = pivots.solve()
        roots, sure = roots.reshape(-1, size), sure.reshape(-1, size)
        z[:, rows] = pivots.place(roots)[0]
        if starts.shape[1] == 1 and not truncation.swept and (items := np.flatnonzero(~sure[1])).size:
            z[1, first + items], sure[1, items] = _close_medians(
                widths[:, 0, items], truncation.imbalance(first + items), window
            )
        for row in np.flatnonzero(~sure).tolist():
            (level, item), lone = divmod(row, size), pivots.part(np.array([row]))
            root = lone.refine(roots[level, item], odds ** (1 - level), truncation, first + item)
            z[level, first + item] = lone.place(root)[0]
    return z, nearest


def _close_medians(widths: Floats, imbalance: Floats, window: float | None) -> tuple[Floats, Mask]:
    """Return the medians of items almost midway between close rivals, and where a series gives them."""
    left, right = widths
    z, remainder = truncated_normal.median.bounded(left, right, left * imbalance)
    size = np.abs(z.value)
    with np.errstate(all="ignore"):
        sure = z.error + remainder.value * size <= TOLERANCE * np.maximum(1, size)
    return z.value, sure & (size + left + right < (window or np.inf))


@dataclass(frozen=True, eq=False)
class Pivots:
    """Equations in the last axis, with pieces as `Truncation.pieces` gives them. `starts` may broadcast."""

    starts: Floats
    widths: Floats
    target: Floats
    window: float | None
    swept: bool

    def place(self, unknown: Any) -> tuple[Floats, Any]:
        """Return z, and how far the window reaches on each side."""
        if self.window is None:
            return unknown, None
        z, left, right = pivot_equation.window.value(unknown, self.window)
        return z, np.array([[left], [right]])

    def equation(self, unknown: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """Return the excess of the log odds over their target, and its slope."""
        z, reach = self.place(unknown)
        starts, widths, cut = _within(_starts_of(self.starts, rows), self.widths.take(rows, -1), reach)
        logs, means = truncated_normal.log_mass_and_mean.value(SIDES * z, starts, widths)
        total, shares = _log_sum(logs)
        slope = (shares * means).sum(axis=(0, 1))
        if self.window is not None:
            # Where the window cuts a piece, its end carries mass across.
            slope += (cut.any(axis=1) * pivot_equation.edge_share.value(*reach[:, 0], total)).sum(axis=0)
            slope *= pivot_equation.window_rate.value(*reach[:, 0])
        return total[0] - total[1] - self.target.take(rows), slope

    def solve(self) -> tuple[Floats, Mask]:
        """Return the roots in float64, and where they are known to meet the tolerance."""
        roots, sure = self.attempt(self._seed(), LAST_STEP)
        if (rows := np.flatnonzero(~sure)).size:
            # Where a distant piece takes over, the log odds bend too sharply for so early a stop.
            roots[rows], sure[rows] = self.part(rows).attempt(roots[rows], FINE_STEP)
        return roots, sure

    def part(self, rows: Indices) -> "Pivots":
        return Pivots(
            _starts_of(self.starts, rows), self.widths[..., rows], self.target[rows], self.window, self.swept
        )

    def attempt(self, start: Floats, step: float) -> tuple[Floats, Mask]:
        """Iterate until the steps are this small, then judge each root by the kernel's error bound."""
        last, slopes = np.empty((2, self.target.size))

        def equation(unknown: Floats, rows: Indices) -> tuple[Floats, Floats]:
            excess, slope = self.equation(unknown, rows)
            last[rows], slopes[rows] = unknown, slope
            return excess, slope

        roots = self._iterate(equation, start, step)
        z, reach = self.place(roots)
        excess, error = self._bounded(z, reach)
        with np.errstate(all="ignore"):
            doubt, polished = (np.abs(excess) + error) / slopes, roots - excess / slopes
            # The slope must hold over this distance, from where it was taken to wherever the root may be.
            span = np.abs(roots - last) + doubt
            if self.window is None:
                # A piece at the offset a gains weight as exp(a z).
                steady = span * np.where(self.starts < FAR, self.starts, 0).max(axis=(0, 1)) < 0.05
            else:
                # The slope jumps where the window's end passes a piece's.
                room = reach - self.starts
                clear = np.minimum(np.abs(room), np.abs(room - self.widths)) > 2 * span * reach
                steady = clear.all(axis=(0, 1)) & (span < 1e-3)
                doubt *= pivot_equation.window_rate.value(*reach[:, 0])
            sure = steady & (doubt <= TOLERANCE * np.maximum(1, np.abs(z)))
        return np.where(sure, polished, roots), sure

    def _bounded(self, z: Floats, reach: Floats | None) -> tuple[Floats, Floats]:
        """Return the excess of the log odds over their target, and a bound on its error."""
        starts, widths, cut = _within(self.starts, self.widths, reach)
        # The sweep and the window give a width as the difference of two ends.
        subtracted = (starts < FAR) & (self.swept | cut)
        logs = truncated_normal.log_mass.bounded(
            SIDES * z if self.window is None else Bounded(SIDES * z, 2 * INPUT_ERROR * self.window),
            Bounded(starts, INPUT_ERROR * starts) if starts.shape[1] > 1 else 0,
            Bounded(widths, INPUT_ERROR * (widths + subtracted * starts)),
        )
        total, _ = _log_sum(logs.value)
        with np.errstate(all="ignore"):
            spill = np.exp(logs.value + logs.error - total[:, None]) * np.minimum(logs.error, 1)
        rounding = INPUT_ERROR * (np.abs(total).sum(axis=0) + starts.shape[1])
        return total[0] - total[1] - self.target, spill.sum(axis=(0, 1)) + rounding

    def refine(self, root: float, odds: Fraction, truncation: Truncation, item: int) -> float:
        """Return the root of a lone equation from log odds computed in mpmath, from the data as given.

        Float64 cannot place a root between very close rivals whose distances alone nearly give the odds.
        """
        digits = 20 - int(min(0, np.log10(self.widths[:, 0].min())))
        mp = mpmath_context(7 * digits)
        pieces = truncation.pieces(slice(item, item + 1), np.frompyfunc(mp.mpf, 1, 1))

        def excess(unknown: float) -> float:
            z, reach = mp.mpf(unknown), None
            if self.window is not None:
                z, left, right = map(mp.mpf, pivot_equation.window(unknown, self.window, digits=2 * digits))
                reach = np.array([[[left]], [[right]]])
            starts, widths, _ = _within(pieces[0], pieces[1], reach)
            masses = np.frompyfunc(mass, 3, 1)(SIDES * z, starts, widths).sum(axis=(1, 2))
            return float(mp.log(masses[0] * odds.denominator / (masses[1] * odds.numerator)))

        def equation(unknown: Floats, rows: Indices) -> tuple[Floats, Floats]:
            return np.array([excess(unknown[0])]), self.equation(unknown, rows)[1]

        def mass(z: Any, start: Any, width: Any) -> Any:
            return mp.exp(truncated_normal.log_mass(z, start, width, digits=digits)) if start < FAR else 0

        # At a bend Newton's steps can be tiny far from the root, so only a change of sign is believed.
        for _ in range(MAX_RESTARTS):
            root = float(self._iterate(equation, root, FINE_STEP)[0])
            margin = TOLERANCE * (max(1, abs(root)) if self.window is None else 2 / self.window)
            wrong = [side for side in (-1, 1) if side * excess(root + side * margin) < 0]
            if not wrong:
                return root
            root += wrong[0] * margin
        raise PrecisionError("a confidence limit cannot be found to its stated accuracy.")

    def _iterate(
        self, equation: Callable[[Floats, Indices], tuple[Floats, Floats]], start: Reals, step: float
    ) -> Floats:
        """Solve within a bracket that comes from bounding one side's mass below and the other's above."""
        starts, widths = self.starts, np.minimum(self.widths, 1)
        odds = np.maximum(-SIDES * self.target, 0) + 2 - np.log(widths)
        if self.window is None:
            high, low = pivot_equation.far_enough.value(odds, starts, widths).min(axis=1)
        else:
            high, low = odds[:, 0] + np.log(2 * self.window)
        start = np.clip(start, -low, high)
        return solve_increasing(equation, start, -low, high, rtol=step, atol=step, what="a confidence limit")

    def _seed(self) -> Floats:
        """Return starting values, from the two pieces that touch the observation.

        The constants here are fitted, and affect only how many steps the iteration takes.
        """
        left, right = np.minimum(self.widths[:, 0], 1e6)
        # Mirror each equation so that its root is positive.
        rises = np.exp(self.target) * np.minimum(right, 1.25) > np.minimum(left, 1.25)
        a, b, sign = np.where(rises, left, right), np.where(rises, right, left), 2.0 * rises - 1
        ratio = np.exp(sign * self.target)
        # Between close rivals the density is exponential, and exp(z a) - 1 = ratio (1 - exp(-z b)).
        z = np.minimum(np.log1p(ratio) / a, 2 * np.maximum(ratio * b / a - 1, 1e-9) / (a + b))
        for _ in range(3 if self.window is None else 2):
            excess, slope = pivot_equation.exponential_excess.value(z, a, b, ratio)
            z = z - excess / np.maximum(slope, 1e-6 * a)
        # The density's curvature moves the root, which is no less than this fit to that with no left rival.
        bent = z + np.minimum(a, 1) / 3 - np.minimum(b / 3, 1 / (1 + z))
        z = np.maximum(bent, np.sqrt(1.5 * np.log(np.maximum(0.6 * ratio * np.minimum(b, 0.5), 1))))
        if self.window is None:
            return sign * z
        # If the window's end cuts the right piece, z is near the window's half width.
        c, reach = self.window, np.zeros_like(z)
        for _ in range(2):
            rate = np.maximum(c - reach - a / 2, c / 4)
            left = np.expm1(rate * np.minimum(a, 4 * c)) / (rate * ratio)
            rate = c - reach / 2
            reach = np.minimum(-np.log1p(-np.minimum(rate * left, 0.9)) / rate, b)
        return sign * np.log(2 * c / np.maximum(c - z, np.minimum(reach, c)) - 1)


def _starts_of(starts: Floats, rows: Indices) -> Floats:
    """Return the starts of some equations. A side's only piece starts at 0, so then one column serves all."""
    return starts.take(rows, -1) if starts.shape[1] > 1 else starts[..., :1]


def _within(
    starts: np.ndarray, widths: np.ndarray, reach: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, Mask]:
    """Return the pieces inside the window, and which of them its end cuts."""
    if reach is None:
        return starts, widths, np.zeros((), bool)
    room = reach - starts
    cut = room < widths
    if widths.shape[1] == 1:
        return starts, np.where(cut, room, widths), cut
    inside = room > 0
    return np.where(inside, starts, FAR), np.where(inside, np.where(cut, room, widths), 1.0), cut & inside


def _log_sum(logs: Floats) -> tuple[Floats, Reals]:
    """Return the log of each side's whole mass, and each piece's share of it."""
    if logs.shape[1] == 1:
        return logs[:, 0], 1.0
    peak = logs.max(axis=1, keepdims=True)
    masses = np.exp(logs - peak)
    whole = masses.sum(axis=1, keepdims=True)
    return (peak + np.log(whole))[:, 0], masses / whole
