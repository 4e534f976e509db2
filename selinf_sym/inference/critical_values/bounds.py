"""The constants c and d of an interval [y - c se, y + d se], from a bound on the probability of a miss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..._validate import Floats, Indices, Mask, Reals
from ...errors import PrecisionError
from ...numerics.judging import Evaluate, bounded, plain
from ...numerics.roots import solve_increasing
from ...numerics.variance import SigmaAverage
from ...precision import Kernel

# The relative error allowed in the probability of a miss.
TOLERANCE = 1e-10
LAST_STEP = 1e-12
# A constant below LEAST misses as surely as zero would, and one of MOST as rarely as infinity.
LEAST, MOST = 1e-9, 1e30
# Each round of the search for the shortest interval cuts the range of d into this many parts.
SECTIONS, ROUNDS = 16, 9


def quantile(tail: Any, df: float | None) -> Any:
    """Return the point with probability `tail` above it, for the normal or Student's distribution."""
    return -(ndtri(tail) if df is None else stdtrit(df, tail))


def tail_beyond(c: float, df: float | None) -> float:
    """Return the probability above c, which `quantile` inverts."""
    return float(ndtr(-c) if df is None else stdtr(df, -c))


def sidak_quantile(p: int, alpha: float, df: float | None) -> Any:
    """Return the point that any of p independent absolute errors passes with probability alpha."""
    return quantile(-np.expm1(np.log1p(-alpha) / p) / 2, df)


def average_miss(
    given: Callable[[Floats, Indices], Sequence[Floats]],
    reach: Floats,
    alpha: float,
    df: float | None,
    nodes: int | None = None,
) -> Floats:
    """Return the rows of `given(sigma, rows)`, averaged over the ratio sigma of estimated to true error.

    They are the probability of a miss, its rates of decrease and its error. From sigma = `reach` on it is
    negligible beside `alpha`. A given number of `nodes` makes a quick average with no check.
    """
    if df is None:
        return np.array(np.broadcast_arrays(*given(np.ones((reach.size, 1)), np.arange(reach.size))))[..., 0]

    def conditional(sigma: Floats, rows: Indices, allowed: Floats) -> tuple[Floats, ...]:
        miss, *gains, error = given(sigma, rows)
        return 1 - miss, miss, *(sigma * gain for gain in gains), error

    average = SigmaAverage(df, 0, reach, TOLERANCE * alpha / 4)
    return (average(conditional) if nodes is None else average.at_order(conditional, nodes))[1:]


def negligible_beyond(count: int, alpha: float) -> float:
    """Return a point that any of `count` normal errors passes too rarely to matter beside `alpha`."""
    return float(quantile(TOLERANCE * alpha / (128 * count), None))


def solve_tail(
    tail: Callable[[Floats, Indices], tuple[Floats, Floats]],
    alpha: float,
    start: Floats | float,
    lower: Floats | float = LEAST,
    upper: Floats | float = MOST,
) -> Floats:
    """Return the c > 0 at which each probability is alpha. `tail(c, rows)` gives it and minus its slope."""

    def equation(log_c: Floats, rows: Indices) -> tuple[Floats, Floats]:
        c = np.exp(log_c)
        miss, gain = tail(c, rows)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return -np.log(miss / alpha), c * gain / miss

    # A root may lie on its bound, and Newton's method needs room on both sides.
    logs = np.log(start), np.log(lower) - 1e-6, np.log(upper) + 1e-6
    return np.exp(solve_increasing(equation, *logs, rtol=0, atol=LAST_STEP, what="an interval's constant"))


def confirm(miss: Reals, error: Reals, alpha: float) -> None:
    """Raise unless each probability of a miss is alpha, allowing for its error."""
    if not np.all(np.abs(miss - alpha) + error <= TOLERANCE * alpha):
        raise PrecisionError(f"an interval's constant cannot be found accurately at alpha = {alpha}.")


@dataclass(frozen=True, eq=False)
class Bound:
    """A probability of missing that is to be alpha: the greatest of `kernel(c, d, p, k)` over `terms`."""

    terms: list[tuple[Kernel, int, int]]
    alpha: float
    df: float | None

    def lower_only(self) -> float:
        """Return c for an infinite d."""
        return self._solve(lambda c: (c, np.full_like(c, MOST)))

    def symmetric(self) -> float:
        """Return the c that does for d as well."""
        return self._solve(lambda c: (c, c))

    def shortest(self) -> tuple[float, float]:
        """Return the c >= d >= 0 with the least sum.

        The sum falls with d while widening d gains more than widening c. The greatest of two terms has a
        kink, so the search goes by that sign alone.
        """
        if all(p == k for _, p, k in self.terms):
            return (self.symmetric(),) * 2
        d_high = c_high = self._solve(lambda c: (c, c), nodes=self._search_nodes)
        if c_high > MOST / 2:
            raise PrecisionError(f"an interval's constant is past {MOST:g} at alpha = {self.alpha}.")
        d_low, c_low = 0.0, MOST
        for _ in range(ROUNDS):
            d = np.linspace(d_low, d_high, SECTIONS + 1)
            c = np.linspace(c_low if c_low < MOST else c_high, c_high, SECTIONS + 1)
            first = 1
            if c_low == MOST:
                # Below some d no c is enough.
                first = max(1, int(np.sum(self._miss(MOST + 0 * d, d, self._search_nodes)[0] >= self.alpha)))
            c[: first - 1], c[first - 1], inner = MOST, c_low if first == 1 else MOST, slice(first, -1)
            c[inner], too_low = self._given(d[inner], c[inner], c_high, c_low)
            best = first + np.count_nonzero(too_low)
            d_low, d_high, c_low, c_high = d[best - 1], d[best], c[best - 1], c[best]
        return self._solve(lambda c: (c, np.full_like(c, d_high)), c_high), float(d_high)

    def _miss(self, c: Floats, d: Floats, nodes: int | None, evaluate: Evaluate = plain) -> Floats:
        """Return the probability of a miss, its rates of decrease in c and in d, and its error."""

        def given(sigma: Floats, rows: Indices) -> Sequence[Floats]:
            ends = np.maximum(c[rows, None] * sigma, LEAST), d[rows, None] * sigma
            (miss, error), (by_c, _), (by_d, _) = evaluate(self.terms[0][0], *ends, *self.terms[0][1:])
            for kernel, p, k in self.terms[1:]:
                other = evaluate(kernel, *ends, p, k)
                error = np.maximum(error, other[0].error)
                miss, by_c, by_d = np.where(
                    other[0].value > miss, [x.value for x in other], [miss, by_c, by_d]
                )
            return miss, by_c, by_d, np.minimum(error, 1)

        reach = self._reach / np.maximum(np.minimum(c, d), LEAST)
        return average_miss(given, reach, self.alpha, self.df, nodes)

    @cached_property
    def _reach(self) -> float:
        return negligible_beyond(max(p + k for _, p, k in self.terms), self.alpha)

    @cached_property
    def _search_nodes(self) -> int:
        """Enough nodes in sigma to resolve the largest of p errors while searching. The answer is checked."""
        return 36 + 12 * int(np.log(self.terms[0][1]))

    def _given(self, d: Floats, start: Floats, lower: float, upper: float) -> tuple[Floats, Mask]:
        """Return the c for each d, and whether a greater d would shorten the interval."""
        too_low = np.empty(d.size, bool)

        def tail(c: Floats, rows: Indices) -> tuple[Floats, Floats]:
            miss, by_c, by_d, _ = self._miss(c, d[rows], self._search_nodes)
            too_low[rows] = by_d > by_c
            return miss, by_c

        return solve_tail(tail, self.alpha, start, lower, upper), too_low

    def _solve(
        self,
        pair: Callable[[Floats], tuple[Floats, Floats]],
        start: float | None = None,
        nodes: int | None = None,
    ) -> float:
        """Return the c at which `pair(c)` misses with probability alpha. With `nodes` it is unchecked."""

        def tail(c: Floats, _: Indices) -> tuple[Floats, Floats]:
            c, d = pair(c)
            miss, by_c, by_d, _ = self._miss(c, d, nodes)
            return miss, by_c + by_d if d is c else by_c

        if start is None:
            start = sidak_quantile(self.terms[0][1], self.alpha, self.df)
        c = solve_tail(tail, self.alpha, start)
        if nodes is None:
            miss, _, _, error = self._miss(*pair(c), None, bounded)
            confirm(miss, error, self.alpha)
        return float(c[0])
