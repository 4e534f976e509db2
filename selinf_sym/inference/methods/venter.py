"""Venter's interval for the winner, which spends half of alpha on each side.

The winner's error is at most the largest error, which nonnegative correlation can only reduce (Slepian's
inequality). It is at least -d if the error of the item with the greatest mean - d se is.
"""

from functools import lru_cache

from ...kernels import interval_constants as kernels
from ..critical_values import Bound, quantile
from ..method import established
from ..parts.requirements import nonnegative_correlation
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem


@lru_cache(maxsize=256)
def constants(p: int, alpha: float, df: float | None) -> tuple[float, float]:
    """Return c and d with Phi(c)^p = 1 - alpha/2 and Q(d) = alpha/2."""
    return Bound([(kernels.independent, p, 0)], alpha / 2, df).lower_only(), float(quantile(alpha / 2, df))


def prepare(problem: Problem) -> Widths:
    c, d = constants(problem.p, problem.alpha, problem.noise.df)
    return Widths.facing(problem.noise, problem.selection.direction, c, d)


METHODS = [established("venter", fixed_limits, requires=[nonnegative_correlation], prepare=prepare)]
