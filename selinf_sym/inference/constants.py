"""The constants c and d of an interval [y - c se, y + d se], from a bound on the probability of a miss."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from .._validate import Floats, Indices
from ..errors import PrecisionError
from ..kernels import coverage_closed
from ..numerics.roots import solve_increasing
from ..precision import Kernel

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


def scale_rule(df: float | None, p: int, alpha: float) -> tuple[Floats, Floats]:
    """Return nodes and weights that average over s, the ratio of an estimated standard error to the true one.

    It is the trapezoidal rule in log s, whose error falls exponentially in 1/step. The step resolves both the
    density and the largest of p errors, and the tails left out hold less than 1e-13 alpha.
    """
    if df is None:
        return np.ones(1), np.ones(1)
    depth = (32 - np.log(alpha)) / df
    step = 0.35 / np.hypot(np.sqrt(2 * df), 2 * np.log(p) + 3)
    s = np.exp(np.arange(-np.sqrt(depth) - depth, min(np.sqrt(depth), np.log(2 + 4 * depth) / 2), step))
    weights = s * np.exp(coverage_closed.log_sigma_density.value(s, df))
    return s, weights / weights.sum()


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


def confirm(miss: Any, error: Any, alpha: float) -> None:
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
        d_high = c_high = self.symmetric()
        d_low, c_low = 0.0, MOST
        if all(p == k for _, p, k in self.terms):
            return c_high, d_high
        for _ in range(ROUNDS):
            d = np.linspace(d_low, d_high, SECTIONS + 1)
            c = np.linspace(c_low if c_low < MOST else c_high, c_high, SECTIONS + 1)
            # Below some d no c is enough.
            first = 1 if c_low < MOST else max(1, int(np.sum(self._miss(MOST, d)[0] >= self.alpha)))
            c[: first - 1], c[first - 1], inner = MOST, c_low if first == 1 else MOST, slice(first, -1)
            c[inner], too_low = self._given(d[inner], c[inner], c_high, c_low)
            best = first + np.count_nonzero(too_low)
            d_low, d_high, c_low, c_high = d[best - 1], d[best], c[best - 1], c[best]
        self._confirm(c_high, d_high)
        return float(c_high), float(d_high)

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        return scale_rule(self.df, max(p for _, p, _ in self.terms), self.alpha)

    def _scaled(self, c: Any, d: Any) -> tuple[Floats, Floats]:
        s = self._rule[0]
        return np.maximum(np.multiply.outer(c, s), LEAST), np.multiply.outer(d, s)

    def _miss(self, c: Any, d: Any) -> tuple[Floats, Floats, Floats]:
        s, weights = self._rule
        worst, *others = (np.broadcast_arrays(*f.value(*self._scaled(c, d), p, k)) for f, p, k in self.terms)
        for other in others:
            worst = tuple(np.where(other[0] > worst[0], other, worst))
        return worst[0] @ weights, worst[1] @ (s * weights), worst[2] @ (s * weights)

    def _given(self, d: Floats, start: Floats, lower: float, upper: float) -> tuple[Floats, Any]:
        """Return the c for each d, and whether a greater d would shorten the interval."""
        c = solve_tail(lambda c, rows: self._miss(c, d[rows])[:2], self.alpha, start, lower, upper)
        _, by_c, by_d = self._miss(c, d)
        return c, by_d > by_c

    def _solve(self, pair: Callable[[Floats], tuple[Floats, Floats]]) -> float:
        def tail(c: Floats, _: Indices) -> tuple[Floats, Floats]:
            miss, by_c, by_d = self._miss(*pair(c))
            return miss, by_c + by_d

        sidak = -np.expm1(np.log1p(-self.alpha) / self.terms[0][1])
        c = solve_tail(tail, self.alpha, quantile(sidak / 2, self.df))
        self._confirm(*pair(c))
        return float(c[0])

    def _confirm(self, c: Any, d: Any) -> None:
        balls = [f.bounded(*self._scaled(c, d), p, k)[0] for f, p, k in self.terms]
        miss, error = np.max([ball.value for ball in balls], 0), np.max([ball.error for ball in balls], 0)
        confirm(miss @ self._rule[1], np.minimum(error, 1) @ self._rule[1], self.alpha)
