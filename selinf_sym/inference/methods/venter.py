"""Venter's interval for the winner, which spends half of alpha on each side.

The winner's error is at most the largest error, which nonnegative correlation can only reduce (Slepian's
inequality). It is at least -d if the error of the item with the greatest mean - d se is.
"""

from functools import lru_cache

from ...kernels import interval_constants as kernels
from ..constants import Bound, quantile
from ..problem import Method, Problem, Rule, joint_guarantee, shifted


@lru_cache(maxsize=256)
def constants(p: int, alpha: float, df: float | None) -> tuple[float, float]:
    """Return c and d with Phi(c)^p = 1 - alpha/2 and Q(d) = alpha/2."""
    return Bound([(kernels.independent, p, 0)], alpha / 2, df).lower_only(), float(quantile(alpha / 2, df))


def prepare(problem: Problem) -> Rule:
    return shifted(problem, *constants(problem.p, problem.alpha, problem.noise.df))


METHOD = Method(prepare, joint_guarantee, correlation="nonnegative", absolute=False, any_rank=False)
