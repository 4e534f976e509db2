"""The chance that an item is selected in the first stage and that the mean of both is as extreme as it was.

The candidate mean lies d standard errors below the mean of both stages. V and Z are then the standardised
errors of the first value and of that mean, and the event is Z >= d for the lower limit and Z < d for the
upper.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, owens_t

from ...._validate import Floats, Indices
from ....errors import PrecisionError
from ....kernels import second_measurement as kernels
from ....numerics.roots import solve_increasing
from ....selection.line import REACH
from ...critical_values import quantile

# The part of alpha that the picked items share. The follow-up itself keeps a tie's interval short.
PICKED = 0.9
SCAN_STEP, TOLERANCE = 0.1, 1e-6
BLOCK = 2**18

# From candidates d, and their items' rows, to a number that is at most 0 for those that are accepted.
Excess = Callable[[Floats, Indices], Floats]


@dataclass(frozen=True, eq=False)
class Stages:
    """A row for each item. The selection changes at V = `ends` + `rates` d, and Z = `first` V + `second` V'.

    `counts` are the numbers that were picked.
    """

    ends: Floats
    rates: Floats
    first: Floats
    second: Floats
    counts: Indices

    def tails(self, weights: Floats, d: Floats, rows: Indices) -> Floats:
        """Return the expected weight where Z >= d and where Z < d, and the scale of their rounding errors.

        The weight is its value at V = 0 plus a jump on a ray for each end, so no probability is taken from 1.
        """
        ends = np.clip(self.ends[rows] + (self.rates[rows] * d)[:, None], -REACH, REACH)
        weights, sides, away = (
            weights[rows],
            np.where(ends < 0, -1.0, 1.0),
            np.where(d < 0, -1.0, 1.0)[:, None],
        )
        h, k = np.maximum(np.abs(ends), 1e-150), np.maximum(np.abs(d), 1e-150)[:, None]
        slopes = kernels.owen_slopes.value(
            h, k, sides * away * self.first[rows, None], self.second[rows, None]
        )
        rays, jumps = ndtr(-h), np.diff(weights) * sides
        corners = (rays + ndtr(-k)) / 2 - owens_t(h, slopes[0]) - owens_t(k, slopes[1])
        central = np.take_along_axis(weights, np.count_nonzero(ends < 0, axis=1)[:, None], 1)[:, 0]
        far = central * ndtr(-k[:, 0]) + np.vecdot(jumps, corners)
        near = central * ndtr(k[:, 0]) + np.vecdot(jumps, rays - corners)
        return np.array(
            [*np.where(d < 0, [near, far], [far, near]), np.vecdot(np.abs(jumps), rays + ndtr(-k))]
        ).clip(1e-300)

    def accepted(self, sizes: Indices, p: int, alpha: float, average: bool) -> Floats:
        """Return how far the accepted means reach below and above, after widening to a least length."""
        shares = np.divide(1, sizes, out=np.zeros(sizes.shape), where=sizes > 0)
        misses = shares if average else (sizes > 0).astype(float)

        def excess(d: Floats, rows: Indices) -> Floats:
            """Return log(alpha budget / miss), which is at most 0 for an accepted d."""
            ends = self.ends[rows] + (self.rates[rows] * d)[:, None]
            budget = PICKED * _expected(shares[rows], ends) + (1 - PICKED) / p
            return np.log(alpha * budget / (2 * self.tails(misses, d, rows)[:2].min(axis=0)))

        ceiling = quantile(alpha * (1 - PICKED) / (2 * p), None) + SCAN_STEP
        grid, rows = np.linspace(-ceiling, ceiling, int(2 * ceiling / SCAN_STEP)), np.arange(len(sizes))
        blocks = np.array_split(rows, min(rows.size, 1 + sizes.size * grid.size // BLOCK))
        scanned = np.concatenate(
            [excess(np.tile(grid, it.size), it.repeat(grid.size)) for it in blocks]
        ).reshape(rows.size, -1)
        step, best = grid[1] - grid[0], grid[scanned.argmin(axis=1)]
        none = np.flatnonzero(scanned.min(axis=1) > 0)
        best[none] = _least(excess, best[none] - step, best[none] + step, none)
        some, reach = np.flatnonzero(excess(best, rows) <= 0), np.array([best, -best])
        for side, sign in enumerate((1, -1)):
            inner = np.maximum(
                np.max(np.where(scanned[some] <= 0, sign * grid, -np.inf), axis=1), reach[side, some]
            )
            reach[side, some] = _root(lambda d, it: excess(sign * d, it), inner, inner + step, some)  # noqa: B023
            self._confirm(misses, sign * reach[side, some], some)
        return reach + np.maximum(quantile(alpha, None) - reach.mean(axis=0), 0)

    def quantile(self, sizes: Indices, tail: float) -> Floats:
        """Return the d at which Z >= d has the probability `tail`, given as many picked with the item."""
        weights, rows = 1.0 * (sizes == self.counts[:, None]), np.arange(len(sizes))

        def excess(d: Floats, rows: Indices) -> Floats:
            above, below, _ = self.tails(weights, d, rows)
            return np.log(below / above * tail / (1 - tail))

        d = _root(excess, np.full(rows.size, -REACH), np.full(rows.size, REACH), rows)
        self._confirm(weights, d, rows)
        return d

    def _confirm(self, weights: Floats, d: Floats, rows: Indices) -> None:
        above, below, scale = self.tails(weights, d, rows)
        if np.any(4 * np.finfo(float).eps * scale > TOLERANCE * np.minimum(above, below)):
            raise PrecisionError(
                "a limit with a follow-up cannot be found to its stated accuracy, so far in the "
                "tail. The method "
                "followup_alone is valid here."
            )


def _expected(weights: Floats, ends: Floats) -> Floats:
    """Return the expectation of each row's step function of V."""
    central = np.take_along_axis(weights, np.count_nonzero(ends < 0, axis=1)[:, None], 1)[:, 0]
    return np.maximum(
        central + np.vecdot(np.diff(weights) * np.where(ends < 0, -1, 1), ndtr(-np.abs(ends))), 0
    )


def _root(excess: Excess, low: Floats, high: Floats, rows: Indices) -> Floats:
    def equation(d: Floats, some: Indices) -> tuple[Floats, Floats]:
        here, further = excess(np.r_[d, d + 1e-6], np.tile(rows[some], 2)).reshape(2, -1)
        return here, (further - here) / 1e-6

    return solve_increasing(
        equation, (low + high) / 2, low, high, rtol=0, atol=TOLERANCE / 100, what="a limit with a follow-up"
    )


def _least(excess: Excess, low: Floats, high: Floats, rows: Indices) -> Floats:
    """Return where the excess is least, by narrowing a grid."""
    while rows.size and (high - low).max() > TOLERANCE:
        grid = np.linspace(low, high, 17)
        best = grid[
            excess(grid.ravel(), np.tile(rows, 17)).reshape(17, -1).argmin(axis=0), np.arange(rows.size)
        ]
        low, high = best - (grid[1] - grid[0]), best + (grid[1] - grid[0])
    return (low + high) / 2
