"""Intervals that cover all p means at once, and so those of any selection."""

from ..maximum import largest_error
from ..problem import FixedWidth, Method, Problem, Rule, assumptions


def prepare(problem: Problem) -> Rule:
    c = largest_error(problem.noise, problem.alpha, problem.seed)
    return FixedWidth(problem.noise.se, c, c)


def guarantee(problem: Problem) -> str:
    return (
        f"With probability at least {problem.level}, intervals like these cover the means of all "
        f"{problem.p} items at once, whatever the means are and however items are selected, "
        f"{assumptions(problem)}."
    )


METHOD = Method(prepare, guarantee)
