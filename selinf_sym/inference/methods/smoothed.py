"""The default estimate."""

from ..._validate import Floats
from ...selection import Picks
from ..method import Method
from ..problem import Problem
from ..requirements import all_items
from ..shrinkage import default_estimate, own_errors


def estimate(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return default_estimate(x, problem.noise, picks.index, problem.selection.by_z)


def describe(problem: Problem) -> str:
    if own_errors(problem.noise) is None:
        return "Estimates are the observed values, since the covariance leaves some item no error of its own."
    return "Estimates are posterior means under a smooth prior fitted to all the items."


METHODS = [
    Method("smoothed", estimate, describe, "estimator", requires=[all_items], errors="any", stacks=True)
]
