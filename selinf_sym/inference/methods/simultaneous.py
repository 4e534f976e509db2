"""Intervals that cover the means of all the selected items at once (Benjamini, Hechtlinger and Stark)."""

from functools import lru_cache

from ...kernels import interval_constants as kernels
from ..constants import Bound
from ..maximum import largest_error
from ..problem import Method, Problem, Rule, joint_guarantee, shifted
from . import projection


@lru_cache(maxsize=256)
def constants(p: int, k: int, alpha: float, df: float | None, independent: bool) -> tuple[float, float]:
    """Return the least c + d that keeps p given errors below c and k above -d, with probability 1 - alpha.

    >>> [round(value, 6) for value in constants(10, 1, 0.05, None, True)]
    [2.852922, 1.893994]
    """
    if k > p:
        return constants(k, p, alpha, df, independent)[::-1]
    return Bound([(kernels.independent if independent else kernels.union, p, k)], alpha, df).shortest()


def prepare(problem: Problem) -> Rule:
    if problem.select == "absolute":
        return projection.prepare(problem)
    noise = problem.noise
    # The items asked for are among the last p - first + 1 as well as among the first `last`.
    first, last = int(problem.ranks[0]), int(problem.ranks[-1])
    c, d = constants(problem.p - first + 1, last, problem.alpha, noise.df, noise.independent)
    if not noise.independent and 2 * (both := largest_error(noise, problem.alpha, problem.seed)) < c + d:
        c = d = both
    return shifted(problem, c, d)


def guarantee(problem: Problem) -> str:
    return joint_guarantee(problem, independent=problem.select != "absolute")


METHOD = Method(prepare, guarantee)
