"""Intervals whose widths do not depend on the values.

For ranks they are those of Benjamini, Hechtlinger and Stark. For other rules they are `projection`, or with
cover="average" those of Benjamini and Yekutieli.
"""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

import numpy as np

from ..._validate import Floats
from ...data.noise import Noise
from ...kernels import interval_constants as kernels
from ...selection import Picks
from .. import guarantees
from ..constants import Bound, quantile
from ..maximum import largest_error
from ..method import Limits, Method
from ..problem import Problem
from ..requirements import nearly_known_errors
from ..stack import Stack
from ..widths import Widths, fixed_limits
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


def joint_widths(problem: Problem) -> Widths:
    """Return the widths at which all the intervals cover together."""
    noise, span = problem.noise, _span(problem)
    if span is None:
        return projection.prepare(problem)
    # The items asked for are among the last p - first + 1 as well as among the first `last`.
    first, last = span
    c, d = constants(problem.p - first + 1, last, problem.alpha, noise.df, noise.independent)
    if noise.independent:
        return Widths.facing(noise, problem.selection.direction, c, d)
    both = _projection_if_shorter(problem, c + d)
    return Widths.facing(
        noise, problem.selection.direction, *(np.where(2 * both < c + d, both, e) for e in (c, d))
    )


def _span(problem: Problem) -> tuple[int, int] | None:
    # A z whose standard error is itself noisy does not rank the items as the proof needs.
    return None if problem.selection.by_z and not problem.noise.normal else problem.selection.span


def _projection_if_shorter(problem: Problem, length: float) -> Any:
    """Return the projection constant, or infinity for those of many contests where it cannot be shorter."""
    noise = problem.noise
    if not isinstance(noise, Stack) or noise.uncentred is not None:
        return projection.constant(problem, problem.alpha)

    def too_long(own: float) -> bool:
        """The constant is no less than if all arms had this, the least, part of their error to themselves."""
        alike = Noise(np.append(np.full(problem.p, own), np.sqrt(1 - own**2) + 1e-9), df=noise.df)
        return 2 * largest_error(alike.against(problem.p, np.arange(problem.p)), problem.alpha, 0) >= length

    least = (noise.own / noise.se).min(axis=1)
    order, both = np.argsort(least), np.full((least.size, 1), np.inf)
    for row in order[: bisect_left(least[order].tolist(), True, key=too_long)]:
        both[row] = largest_error(noise.rows[row], problem.alpha, problem.seed)
    return both


def _averaged(problem: Problem) -> bool:
    """Return whether the intervals are Benjamini and Yekutieli's, which spend alpha/p for each pick."""
    if problem.cover != "average":
        return False
    if problem.k:
        # With a fixed number of picks the union bound proves them, for any correlation.
        widths = joint_widths(problem)
        return bool(np.all(2 * _level_width(problem, problem.k) < widths.below + widths.above))
    return problem.selection.simple and problem.noise.independent and not nearly_known_errors(problem)


def _level_width(problem: Problem, count: Any) -> Any:
    return quantile(problem.alpha * np.maximum(count, 1) / (2 * problem.p), problem.noise.df)


def prepare(problem: Problem) -> Widths | Problem:
    return problem if _averaged(problem) else joint_widths(problem)


def limits(x: Floats, picks: Picks, prepared: Widths | Problem) -> Limits:
    if isinstance(prepared, Problem):
        width = _level_width(prepared, picks.count)
        prepared = Widths(prepared.noise, width, width)
    return fixed_limits(x, picks, prepared)


def guarantee(problem: Problem) -> str:
    if _averaged(problem):
        return guarantees.average(problem)
    return guarantees.joint(problem, independent=_span(problem) is not None)


METHODS = [Method("simultaneous", limits, guarantee, errors="any", prepare=prepare, joint=True, stacks=True)]
