"""The usual interval, which ignores selection."""

from scipy.special import ndtri, stdtrit

from ..problem import FixedWidth, Method, Problem, Rule


def quantile(tail: float, df: float | None) -> float:
    """Return the point with probability `tail` above it, for the normal or Student's distribution."""
    return -float(ndtri(tail) if df is None else stdtrit(df, tail))


def prepare(problem: Problem) -> Rule:
    z = quantile(problem.alpha / 2, problem.noise.df)
    return FixedWidth(problem.noise.se, z, z)


def guarantee(problem: Problem) -> str:
    return f"None: these intervals ignore the selection, and can cover far less often than {problem.level}."


METHOD = Method(prepare, guarantee, estimator="naive")
