"""The zoom correction for the winner (Zrnic and Fithian), which discounts the rivals that are far behind."""

from dataclasses import dataclass

import numpy as np

from ..._validate import Floats, Indices
from ...kernels import interval_constants as kernels
from ...selection import Picks
from ..critical_values import confirm, quantile, solve_tail
from ..method import Limits, established
from ..problem import Problem

BLOCK = 2**15


def limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    selection, noise = problem.selection, problem.noise
    score, unit = selection.score(x, noise), selection.unit(noise)
    se = noise.se / unit
    gaps = np.abs(picks.take(score) - score) / se.max()
    against, along = (
        picks.take(unit)
        * se.max()
        * _radius(gaps, se / se.max(), picks.index[:, 0], side, problem.alpha)[:, None]
        for side in (-1, 1)
    )
    below, above = (against, along)[:: selection.direction]
    return Limits(picks.take(x) - below, picks.take(x) + above)


def _radius(gaps: Floats, se: Floats, winner: Indices, side: int, alpha: float) -> Floats:
    """Return the greatest r at which the sum of 2 Q(max(r, (gap + side r)/3)/se) is alpha.

    Fixing which arm of each maximum is taken gives a convex sum that is no smaller, so the true sum has
    no root above this one's. Step down from root to root, until the arms taken are the right ones.
    """
    p = se.size
    least = quantile(alpha / 2, None) * se[winner]
    radius = np.full(len(gaps), quantile(alpha / (2 * p), None))
    behind = np.full(len(gaps), -1)
    rows = np.arange(len(gaps))
    while rows.size:
        far = gaps[rows] > (3 - side) * radius[rows, None]
        count = np.count_nonzero(far, axis=1)
        changed = count > behind[rows]
        behind[rows] = count
        rows, far = rows[changed], far[changed]
        terms = Terms(np.where(far, gaps[rows] / 3, 0), np.where(far, side / 3, 1), se)
        radius[rows] = solve_tail(terms, alpha, radius[rows], least[rows], radius[rows])
    far = gaps > (3 - side) * radius[:, None]
    confirm(*Terms(np.where(far, gaps / 3, 0), np.where(far, side / 3, 1), se).bounded(radius), alpha)
    return radius


@dataclass(frozen=True, eq=False)
class Terms:
    """For each draw, the sum over items of 2 Q((gap + rate r)/se)."""

    gap: Floats
    rate: Floats
    se: Floats

    def __call__(self, r: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """Return the sums and their rates of decrease."""
        total = np.zeros((2, r.size))
        for part in self._blocks():
            terms = kernels.zoom_term.value(
                r[:, None], self.gap[rows, part], self.rate[rows, part], self.se[part]
            )
            total += [term.sum(axis=1) for term in terms]
        return total[0], total[1]

    def bounded(self, r: Floats) -> tuple[Floats, Floats]:
        """Return the sums and bounds on their errors."""
        total = np.zeros((2, r.size))
        for part in self._blocks():
            terms, _ = kernels.zoom_term.bounded(
                r[:, None], self.gap[:, part], self.rate[:, part], self.se[part]
            )
            total += terms.value.sum(axis=1), terms.error.sum(axis=1)
        return total[0], total[1]

    def _blocks(self) -> list[slice]:
        return [slice(first, first + BLOCK) for first in range(0, self.se.size, BLOCK)]


METHODS = [established("zoom", limits)]
