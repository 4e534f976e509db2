"""Intervals that cover all p means at once, and so those of any selection."""

from bisect import bisect_left
from typing import Any

import numpy as np

from ...data.noise import Noise
from ..maximum import independent_constant, largest_error
from ..method import Method
from ..problem import Problem
from ..stack import Stack
from ..widths import Widths, fixed_limits


def constant(problem: Problem, alpha: float, enough: float = np.inf) -> Any:
    """Return a c that no absolute standardised error exceeds, with probability at least 1 - alpha.

    For a stack of contests it is a column, which may hold infinity where c would be `enough` or more.
    """
    noise = problem.noise
    if noise.independent or problem.hits_only:
        return independent_constant(problem.p, alpha, noise.df)
    if not isinstance(noise, Stack):
        return largest_error(noise, alpha, problem.seed)
    if not noise.rows[0].shared:
        return np.array([[largest_error(row, alpha, problem.seed)] for row in noise.rows])

    def large(own: float) -> bool:
        """The constant is no less than if every arm had so small a part of its error to itself."""
        arms = Noise(np.append(np.full(problem.p, own), np.sqrt(1 - own**2) + 1e-9), df=noise.df)
        return largest_error(arms.against(problem.p, np.arange(problem.p)), alpha, problem.seed) >= enough

    least = (noise.own / noise.se).min(axis=1)
    order, column = np.argsort(least), np.full((least.size, 1), np.inf)
    for row in order[: bisect_left(least[order].tolist(), True, key=large)]:
        column[row] = largest_error(noise.rows[row], alpha, problem.seed)
    return column


def prepare(problem: Problem, enough: float = np.inf) -> Widths:
    c = constant(problem, problem.alpha, enough)
    return Widths(problem.noise, c, c)


def guarantee(problem: Problem) -> str:
    return (
        f"With probability at least {problem.level}, intervals like these cover the means of all the items "
        f"at once, whatever the means are and however items are selected, {problem.noise.assumptions()}."
    )


METHODS = [
    Method("projection", fixed_limits, guarantee, errors="any", prepare=prepare, joint=True, stacks=True)
]
