"""Intervals whose widths do not depend on the values.

For ranks they are those of Benjamini, Hechtlinger and Stark. For other rules they are `projection`, or with
cover="average" those of Benjamini and Yekutieli.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from ..._validate import Floats
from ...kernels import interval_constants as kernels
from ...selection import Picks
from .. import guarantees
from ..constants import Bound, quantile
from ..method import Limits, Method
from ..problem import Problem
from ..requirements import nearly_known_errors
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


def joint_widths(problem: Problem, enough: float = np.inf) -> Widths:
    """Return the widths at which all the intervals cover together. A length past `enough` may be too long."""
    noise, span = problem.noise, _span(problem)
    if span is None:
        return projection.prepare(problem, enough / 2)
    # The items asked for are among the last p - first + 1 as well as among the first `last`.
    first, last = span
    c, d = constants(problem.p - first + 1, last, problem.alpha, noise.df, noise.independent)
    if noise.independent:
        return Widths.facing(noise, problem.selection.direction, c, d)
    both = projection.constant(problem, problem.alpha, min(c + d, enough) / 2)
    return Widths.facing(
        noise, problem.selection.direction, *(np.where(2 * both < c + d, both, e) for e in (c, d))
    )


def _span(problem: Problem) -> tuple[int, int] | None:
    # A z whose standard error is itself noisy does not rank the items as the proof needs.
    return None if problem.selection.noisy(problem.noise) else problem.selection.span


def _averaged(problem: Problem) -> Any:
    """Return whether the intervals are Benjamini and Yekutieli's: a column for a stack of contests."""
    if problem.cover != "average":
        return False
    if problem.k:
        # With a fixed number of picks the union bound proves them, for any correlation.
        length = 2 * _level_width(problem, problem.k)
        widths = joint_widths(problem, length)
        return length < widths.below + widths.above
    return problem.selection.simple and problem.noise.independent and not nearly_known_errors(problem)


def _level_width(problem: Problem, count: Any) -> Any:
    """Return the half width that spends alpha/p for each of `count` picks."""
    return quantile(problem.alpha * np.maximum(count, 1) / (2 * problem.p), problem.noise.df)


def prepare(problem: Problem) -> Widths | Problem:
    """Return the widths, or the problem itself if they wait on the number picked."""
    averaged = _averaged(problem)
    if np.all(averaged):
        return problem
    noise, *joint = joint_widths(problem)
    return Widths(noise, *(np.where(averaged, _level_width(problem, problem.k or 1), each) for each in joint))


def limits(x: Floats, picks: Picks, prepared: Widths | Problem) -> Limits:
    if isinstance(prepared, Problem):
        width = _level_width(prepared, picks.count)
        prepared = Widths(prepared.noise, width, width)
    return fixed_limits(x, picks, prepared)


def guarantee(problem: Problem) -> str:
    if np.any(_averaged(problem)):
        return guarantees.average(problem)
    return guarantees.joint(problem, independent=_span(problem) is not None)


METHODS = [Method("simultaneous", limits, guarantee, errors="any", prepare=prepare, joint=True, stacks=True)]
