"""Intervals that cover all p means at once, and so those of any selection."""

from bisect import bisect_left

import numpy as np

from ..._validate import Floats, Mask
from ...model.dependence import Independent, SharedControl
from ..critical_values import largest_error, unrelated_constant
from ..method import established
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem


def constant(problem: Problem, alpha: float, enough: float = np.inf, wanted: Mask | bool = True) -> Floats:
    """Return a c that no absolute standardised error exceeds, with probability at least 1 - alpha.

    For a stack of contests it is a column, which may hold infinity where c is not `wanted`, or would be
    `enough` or more.
    """
    noise, p = problem.noise, problem.p
    if problem.case.dependence in ("independent", "unknown"):
        return np.asarray(unrelated_constant(noise, p, alpha))
    if noise.se.ndim == 1:
        return np.asarray(largest_error(noise, alpha, problem.seed))
    column = np.full((len(noise.se), 1), np.inf)
    rows = np.flatnonzero(np.broadcast_to(wanted, column.shape))

    def large(own: float) -> bool:
        """The constant is no less than if every arm had so small a part of its error to itself."""
        arms = Independent(np.append(np.full(p, own), np.sqrt(1 - own**2) + 1e-9), df=noise.df)
        return largest_error(arms.against(np.full(p, p), np.arange(p)), alpha, problem.seed) >= enough

    if isinstance(noise, SharedControl) and enough < np.inf:
        least = (noise.own / noise.se).min(axis=1)
        rows = rows[np.argsort(least[rows])]
        rows = rows[: bisect_left(least[rows].tolist(), True, key=large)]
    for row in rows:
        column[row] = largest_error(noise.subset(row * p + np.arange(p)), alpha, problem.seed)
    return column


def prepare(problem: Problem) -> Widths:
    c = constant(problem, problem.alpha)
    return Widths(problem.noise, c, c)


METHODS = [established("projection", fixed_limits, prepare=prepare, stacks=True)]
