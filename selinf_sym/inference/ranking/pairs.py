"""The differences between each two items, and which of them are significant."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..._validate import Floats, Indices, Mask, Reals
from ...model.dependence import ROUNDING, Correlated, Noise, Unknown
from ...model.laws.law import ABOVE, BELOW, equivalent_z
from ..critical_values import quantile, tail_beyond
from ..critical_values.conditioned import BLOCK, row_blocks

# Under a law, constants are rounded up to this grid, so that items share the work of finding limits.
GRID = 0.002


@dataclass(frozen=True, eq=False)
class Pairs:
    """Items with the values `x`, where a `sign` of -1 makes the smallest the best. The errors are independent
    or have a covariance. `ceiling` is the constant that would serve whatever their correlations.
    """

    x: Floats
    noise: Noise
    sign: int
    ceiling: float = 0.0

    @property
    def p(self) -> int:
        return self.x.size

    def among(self, count: int, alpha: float) -> "Pairs":
        """Return the same items for `count` tests that share `alpha`, under Bonferroni's ceiling."""
        return replace(self, ceiling=float(quantile(alpha / max(count, 1), self.noise.df)))

    def reversed(self) -> "Pairs":
        """Return the same items, ranked from the other end."""
        return replace(self, sign=-self.sign)

    def se(self, first: Indices, second: Indices) -> Floats:
        """Return the standard errors of differences, in units of the greatest item's. Positions broadcast."""
        noise, variances = self.noise, self._variances
        if isinstance(noise, Unknown):
            return (noise.se[first] + noise.se[second]) / self._unit
        total = variances[first] + variances[second]
        if not isinstance(noise, Correlated):
            return np.sqrt(total)
        variance = total - 2 * noise.cov[first, second] / self._unit**2
        return np.sqrt(np.maximum(variance, ROUNDING * total))

    def beats(self, first: Indices, second: Indices, c: Reals) -> Mask:
        """Return whether `first` is better than `second` by more than the constant c. Positions broadcast."""
        if (law := self.noise.law) is None:
            return self._lead(first, second) > c * self._unit * self.se(first, second)
        step = math.ceil(c / GRID)

        def passes(first: Indices, second: Indices) -> Mask:
            z = self.noise.cautious(step * GRID, self.ceiling)
            return self._lead(first, second) > np.maximum(
                law.difference_reach(first, second, z, self._side), 0
            )

        if not isinstance(self.noise, Correlated):
            return passes(first, second)
        # Each pair has slow limits of its own, so a step is tried once, on all that are still in doubt.
        steps, passed, failed = self._tried
        if step not in steps and (doubt := np.flatnonzero((passed < step) & (step < failed))).size:
            found = passes(*np.divmod(doubt, self.p))
            passed.flat[doubt[found]], failed.flat[doubt[~found]] = step, step
        steps.add(step)
        return step <= passed[first, second]

    def separated(self, c: float) -> Mask:
        """Return the matrix that says whether the item of a row beats that of a column."""
        items = np.arange(self.p)
        blocks = row_blocks(self.p, self.p, BLOCK if self.noise.normal else 2**21)
        return np.concatenate([self.beats(items[block, None], items, c) for block in blocks])

    def rivals(self, rows: Indices, c: Floats, better: bool) -> Mask:
        """Return a mask, for each of `rows`, of the items that are better or worse by more than its c."""
        items, mask = np.arange(self.p), np.empty((rows.size, self.p), bool)
        if self.noise.normal:
            groups: Iterable[tuple[slice | Mask, Reals]] = (
                (block, c[block, None]) for block in row_blocks(rows.size, self.p)
            )
        else:
            steps = np.ceil(c / GRID)
            groups = ((steps == step, (step - 0.5) * GRID) for step in np.unique(steps))
        for group, constant in groups:
            own = rows[group, None]
            mask[group] = self.beats(items, own, constant) if better else self.beats(own, items, constant)
        return mask

    def winner_p(self, winner: int) -> float:
        """Return the greatest two-sided p-value of the winner against a rival."""
        first, rivals, law = np.array(winner), np.delete(np.arange(self.p), winner), self.noise.law
        lead = self._lead(first, rivals)
        z = lead / self._unit / self.se(first, rivals)
        if law is not None:
            z = equivalent_z(
                lambda rows, z: law.difference_reach(first, rivals[rows], z, self._side), lead, z
            )
        return 2 * tail_beyond(z.min(initial=np.inf), self.noise.df)

    @cached_property
    def _tried(self) -> tuple[set[int], NDArray[np.int16], NDArray[np.int16]]:
        """The steps of the grid that were tried, each pair's greatest pass, and its least failure."""
        items = np.arange(self.p)
        failed = np.where(self._lead(items[:, None], items) > 0, np.int16(2**15 - 1), np.int16(-1))
        return set(), np.full_like(failed, -1), failed

    @cached_property
    def _unit(self) -> float:
        return float(self.noise.se.max())

    @cached_property
    def _variances(self) -> Floats:
        return (self.noise.se / self._unit) ** 2

    @property
    def _side(self) -> int:
        return BELOW if self.sign > 0 else ABOVE

    def _lead(self, first: Indices, second: Indices) -> Floats:
        return self.x[first] - self.x[second] if self.sign > 0 else self.x[second] - self.x[first]
