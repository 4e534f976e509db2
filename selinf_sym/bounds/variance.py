"""A coverage when the common variance is estimated: the average over the law of the estimate."""

from dataclasses import dataclass

import numpy as np

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import coverage_closed as kernels
from .closed import Chi
from .law import Law, Tails
from .threshold import gauss_rule

NODES = (48, 72, 108, 162, 243, 364, 546, 819)
# Past this SciPy's incomplete gamma function loses the tails, and the estimate is too narrow to need a cut.
MAX_DF_TO_CUT = 1e5
CHUNK = 2**10


@dataclass(frozen=True)
class Studentised:
    """The law of a length divided by an independent sigma, where df sigma^2 is chi-squared."""

    law: Law
    df: float
    limit: float = 1
    """The law's coverage at an infinite radius."""

    def _sigma_bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        low, high = Chi(self.df).bracket(tail)
        return low / np.sqrt(self.df), high / np.sqrt(self.df)

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        (low, high), (least, most) = self.law.bracket(tail / 2), self._sigma_bracket(tail / 2)
        return low / most, high / least

    def tails(self, h: Floats, atol: Floats) -> Tails:
        parts = [self._average(h[i : i + CHUNK], atol[i : i + CHUNK]) for i in range(0, h.size, CHUNK)]
        return Tails(*np.concatenate(parts, axis=1))

    def _average(self, h: Floats, atol: Floats) -> Floats:
        """Return the rows of Tails."""
        first, last = self._sigma_bracket(atol / 16)
        if self.df <= MAX_DF_TO_CUT:
            # Outside its bracket the law's coverage is 0 or its limit, which leaves a tail of sigma.
            low, high = self.law.bracket(atol / 16)
            first, last = (low / h).clip(first, last), (high / h).clip(first, last)
        # The density goes as sigma^(df - 1), so a range that comes near 0 takes the fraction into its rule.
        first = np.where(8 * first < last, 0, first)
        under, over, _ = kernels.chi_tails.value(np.sqrt(self.df) * np.array([first, last]), self.df)
        mass = np.where(under[1] < 0.5, under[1] - under[0], over[0] - over[1])
        beyond = self.limit * over[1]
        result = np.array([beyond, under[0] + (over[1] - beyond), np.zeros_like(h), atol / 4])
        rows = np.flatnonzero(mass > 0)
        previous = np.full((2, rows.size), np.inf)
        for n in NODES:
            sigma, weights = self._rule(n, first[rows], last[rows], mass[rows])
            share = atol[rows, None] / 8 * (1 / mass[rows, None] + 1 / (n * weights))
            values = np.reshape(self.law.tails((h[rows, None] * sigma).ravel(), share.ravel()), (4, -1, n))
            sums = (values * weights).sum(axis=2)
            change = np.abs(sums[:2] - previous).min(axis=0)
            done = change <= atol[rows] / 4 + 2 * sums[3] + 1e-13 * np.abs(sums[:2]).min(axis=0)
            sums[3] += change
            result[:, rows[done]] += sums[:, done]
            rows, previous = rows[~done], sums[:2, ~done]
            if not rows.size:
                return result
        raise PrecisionError(f"the average over the variance did not converge at h = {h[rows[0]]:.6g}.")

    def _rule(self, n: int, first: Floats, last: Floats, mass: Floats) -> tuple[Floats, Floats]:
        """Return, in a row for each range, n values of sigma and weights that add up to `mass`."""
        fraction = self.df % 1
        x, w = gauss_rule(n)
        if fraction:
            y, v = gauss_rule(n, fraction)
            at_zero = first[:, None] == 0
            x, w = np.where(at_zero, y, x), np.where(at_zero, v / (1 + y) ** fraction, w)
        sigma = first[:, None] + (last - first)[:, None] * (1 + x) / 2
        logs = kernels.log_sigma_density.value(sigma, self.df)
        weights = w * np.exp(logs - logs.max(axis=1, keepdims=True))
        return sigma, weights * (mass / weights.sum(axis=1))[:, None]
