"""The differences between each two items, and which of them are significant."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr

from ..._validate import Floats, Indices, Mask
from ...model.dependence import ROUNDING, Correlated, Noise, Unknown
from ...model.laws.law import ABOVE, BELOW, equivalent_z
from ..critical_values import quantile

# Arrays of this many entries stay in the processor's cache.
BLOCK = 2**16
# Under a law, constants are rounded up to this grid, so that items share the work of finding limits.
GRID = 0.002


def row_blocks(rows: int, width: int, entries: int = BLOCK) -> Iterator[slice]:
    """Yield slices that cut `rows` rows of that width into blocks."""
    step = max(entries // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, rows, step))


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

    def se(self, first: Any, second: Any) -> Floats:
        """Return the standard errors of differences, in units of the greatest item's. Positions broadcast."""
        noise, variances = self.noise, self._variances
        if isinstance(noise, Unknown):
            return (noise.se[first] + noise.se[second]) / self._unit
        total = variances[first] + variances[second]
        if not isinstance(noise, Correlated):
            return np.sqrt(total)
        variance = total - 2 * noise.cov[first, second] / self._unit**2
        return np.sqrt(np.maximum(variance, ROUNDING * total))

    def beats(self, first: Any, second: Any, c: float) -> Mask:
        """Return whether `first` is better than `second` by more than the constant c. Positions broadcast."""
        lead, law = self._lead(first, second), self.noise.law
        if law is None:
            return lead > c * self._unit * self.se(first, second)
        step = int(np.ceil(c / GRID))

        def reach(first: Any, second: Any) -> Floats:
            z = self.noise.cautious(step * GRID, self.ceiling)
            return np.maximum(law.difference_reach(first, second, z, self._side), 0)

        if not isinstance(self.noise, Correlated):
            return lead > reach(first, second)
        # Each pair has slow limits of its own, so it is tried only where earlier tries leave doubt.
        (passed, failed), pair = self._tried, first * self.p + second
        doubt = (lead > 0) & (passed[pair] < step) & (step < failed[pair])
        if doubt.any():
            tried = pair[doubt]
            passes = lead[doubt] > reach(*np.divmod(tried, self.p))
            passed[tried[passes]], failed[tried[~passes]] = step, step
        return step <= passed[pair]

    def separated(self, c: float) -> Mask:
        """Return the matrix that says whether the item of a row beats that of a column."""
        items = np.arange(self.p)
        blocks = row_blocks(self.p, self.p, BLOCK if self.noise.normal else 2**21)
        return np.concatenate([self.beats(items[block, None], items, c) for block in blocks])

    def rivals(self, rows: Indices, c: Floats, better: bool) -> Mask:
        """Return a mask, for each of `rows`, of the items that are better or worse by more than its c."""
        items, mask = np.arange(self.p), np.empty((rows.size, self.p), bool)
        if self.noise.normal:
            groups: Any = ((block, c[block, None]) for block in row_blocks(rows.size, self.p))
        else:
            steps = np.ceil(c / GRID)
            groups = ((steps == step, (step - 0.5) * GRID) for step in np.unique(steps))
        for group, constant in groups:
            own = rows[group, None]
            mask[group] = self.beats(items, own, constant) if better else self.beats(own, items, constant)
        return mask

    def winner_p(self, winner: int) -> float:
        """Return the greatest two-sided p-value of the winner against a rival."""
        rivals, law = np.delete(np.arange(self.p), winner), self.noise.law
        lead = self._lead(winner, rivals)
        z = lead / self._unit / self.se(winner, rivals)
        if law is not None:
            z = equivalent_z(
                lambda rows, z: law.difference_reach(np.array(winner), rivals[rows], z, self._side), lead, z
            )
        least = z.min(initial=np.inf)
        return float(2 * (ndtr(-least) if self.noise.df is None else stdtr(self.noise.df, -least)))

    @cached_property
    def _tried(self) -> tuple[Any, Any]:
        """For each pair, the greatest step of the grid that it has passed, and the least that it has not."""
        return np.full(self.p**2, -1, np.int16), np.full(self.p**2, 2**15 - 1, np.int16)

    @cached_property
    def _unit(self) -> float:
        return float(self.noise.se.max())

    @cached_property
    def _variances(self) -> Floats:
        return (self.noise.se / self._unit) ** 2

    @property
    def _side(self) -> int:
        return BELOW if self.sign > 0 else ABOVE

    def _lead(self, first: Any, second: Any) -> Floats:
        return self.x[first] - self.x[second] if self.sign > 0 else self.x[second] - self.x[first]
