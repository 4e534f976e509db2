"""The usual interval, which ignores selection."""

from ..constants import quantile
from ..problem import FixedWidth, Method, Problem, Rule


def prepare(problem: Problem) -> Rule:
    z = quantile(problem.alpha / 2, problem.noise.df)
    return FixedWidth(problem.noise.se, z, z)


def guarantee(problem: Problem) -> str:
    return f"None: these intervals ignore the selection, and can cover far less often than {problem.level}."


METHOD = Method(prepare, guarantee, estimator="naive")
