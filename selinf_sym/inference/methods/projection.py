"""Intervals that cover all p means at once, and so those of any selection."""

from typing import Any

import numpy as np

from ..maximum import independent_constant, largest_error
from ..method import Method
from ..problem import Problem
from ..stack import Stack
from ..widths import Widths, fixed_limits


def constant(problem: Problem, alpha: float) -> Any:
    """Return a c that no absolute standardised error exceeds, with probability at least 1 - alpha."""
    noise = problem.noise
    if noise.independent or problem.hits_only:
        return independent_constant(problem.p, alpha, noise.df)
    if isinstance(noise, Stack):
        return np.array([[largest_error(row, alpha, problem.seed)] for row in noise.rows])
    return largest_error(noise, alpha, problem.seed)


def prepare(problem: Problem) -> Widths:
    c = constant(problem, problem.alpha)
    return Widths(problem.noise, c, c)


def guarantee(problem: Problem) -> str:
    return (
        f"With probability at least {problem.level}, intervals like these cover the means of all the items "
        f"at once, whatever the means are and however items are selected, {problem.noise.assumptions()}."
    )


METHODS = [
    Method("projection", fixed_limits, guarantee, errors="any", prepare=prepare, joint=True, stacks=True)
]
