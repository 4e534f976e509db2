"""The average of a probability over an estimated variance.

sigma is the estimated standard error over the true one, so df sigma^2 is chi-squared. The probability is
constant outside some range of sigma, which leaves two chi-squared tails and a Gauss rule between them.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from .._validate import Floats, Indices, Reals
from ..errors import PrecisionError
from ..kernels import coverage_closed as kernels
from ..precision import Kernel
from ..quadrature import gauss_jacobi

NODES = (48, 72, 108, 162, 243, 364, 546, 819, 1228, 1842)
# Past this SciPy's incomplete gamma function loses the tails, and the estimate is too narrow to need a cut.
MAX_DF_TO_CUT = 1e5

# Takes sigma, with one row for each of the problems numbered `rows`, and the error allowed at each sigma.
# Returns arrays like sigma: the probabilities of covering and of missing, any slopes, and last their error.
Conditional = Callable[[Floats, Indices, Floats], Iterable[Any]]


@lru_cache(32)
def jacobi_rule(n: int, power: float = 0) -> tuple[Floats, Floats]:
    """Return the Gauss rule on [0, 1] for functions that are x^power times a smooth one. It is shared."""
    x, w = gauss_jacobi(n, 0, power)
    return (1 + x) / 2, w / (2 * (1 + x) ** power)


class Float64:
    """The numbers of an average. `balls.BallNumbers` has the same methods, for results to many digits."""

    noise = 1e-13
    """The relative scatter between rules that have converged."""
    array = staticmethod(np.float64)
    rule = staticmethod(jacobi_rule)

    @staticmethod
    def evaluate(kernel: Kernel, *args: Any) -> Any:
        return kernel.value(*args)


def chi_bracket(k: float, depth: Reals) -> tuple[Floats, Floats]:
    """Return a range that chi_k / sqrt(k) leaves, on each side, with probability below exp(-depth)."""
    # Laurent and Massart (2000), Lemma 1, and Chernoff's bound for the far lower tail.
    depth = np.divide(depth, k)
    low = np.maximum(np.sqrt((1 - 2 * np.sqrt(depth)).clip(0)), np.exp(-0.5 - depth))
    return low, np.sqrt(1 + 2 * np.sqrt(depth) + 2 * depth)


def sigma_range(df: float, low: np.ndarray, high: Floats, depth: Floats) -> tuple[Floats, Floats]:
    """Return the part of [low, high] that matters to exp(-depth). It starts at 0 if it comes near that."""
    first, last = chi_bracket(df, depth)
    if df <= MAX_DF_TO_CUT:
        first, last = np.clip(low, first, last), np.clip(high, first, last)
    return np.where(8 * first < last, 0, first), last


class SigmaAverage:
    """Averages to `atol` for a row of problems, each missing below sigma = `low` and covering above `high`.

    Above `high` the coverage is `limit`, which is 1 for a true probability.
    """

    def __init__(
        self,
        df: Fraction | float,
        low: Reals,
        high: Reals,
        atol: Reals,
        limit: float = 1,
        numbers: Any = Float64,
    ) -> None:
        low, high, self.atol = np.broadcast_arrays(*np.atleast_1d(low, high, atol))
        ends = numbers.array(np.array(sigma_range(float(df), low, high, np.log(16 / self.atol))))
        self.df, self.numbers, (self.first, self.last) = df, numbers, ends
        if df <= MAX_DF_TO_CUT:
            with np.errstate(all="ignore"):
                under, over, _ = numbers.evaluate(kernels.chi_tails, numbers.array(df) ** 0.5 * ends, df)
        else:
            under, over = 0 * ends + [[0], [1]], 0 * ends + [[1], [0]]
        self.mass = np.where(under[1] < 0.5, under[1] - under[0], over[0] - over[1]).clip(0)
        self.outside = np.array([limit * over[1], under[0] + (1 - limit) * over[1]])

    def at_order(self, conditional: Conditional, n: int, rows: Indices | None = None) -> Floats:
        """Return the average of each output of `conditional` by n nodes, whatever their error."""
        rows = np.arange(self.mass.size) if rows is None else rows
        sigma, weights = self._rule(n, rows)
        with np.errstate(divide="ignore", over="ignore"):
            shares = 1 / self.mass[rows, None].astype(float) + 1 / (n * weights.astype(float))
            allowed = self.atol[rows, None] / 8 * shares
        sums = np.array(
            [(part * weights).sum(axis=1) for part in conditional(sigma, rows, allowed.clip(0, 1))]
        )
        sums[:2] += self.outside[:, rows]
        return sums

    def __call__(self, conditional: Conditional) -> Floats:
        """Return the average of each output of `conditional`, by rules of rising order until two agree."""
        result = self.at_order(conditional, NODES[0])
        rows = np.arange(self.mass.size)
        for n in NODES[1:]:
            sums = self.at_order(conditional, n, rows)
            change = np.abs(sums[:2] - result[:2, rows]).min(axis=0)
            done = change <= self.atol[rows] / 4 + 2 * sums[-1] + self.numbers.noise * np.abs(sums[:2]).min(
                axis=0
            )
            sums[-1] += change + self.atol[rows] / 4
            result[:, rows], rows = sums, rows[~done]
            if not rows.size:
                return result
        raise PrecisionError("the average over the estimated variance did not converge.")

    def _rule(self, n: int, rows: Indices) -> tuple[Floats, Floats]:
        """Return, in a row for each range, n values of sigma and weights that add up to its probability."""
        first, last = self.first[rows, None], self.last[rows, None]
        x, w = self.numbers.rule(n)
        # The density goes as sigma^(df - 1), so a range from 0 takes the fraction of df into its rule.
        if fraction := self.df % 1:
            x, w = (
                np.where(first == 0, *pair)
                for pair in zip(self.numbers.rule(n, fraction), (x, w), strict=True)
            )
        sigma = first + (last - first) * x
        logs = self.numbers.evaluate(kernels.log_sigma_density, sigma, self.df)
        weights = w * np.exp(logs - logs.max(axis=1, keepdims=True))
        return sigma, weights * (self.mass[rows] / weights.sum(axis=1))[:, None]
