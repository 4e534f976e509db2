"""The usual interval and the observed value, which ignore selection."""

from ..._validate import Floats
from ...selection import Picks
from ..critical_values import quantile
from ..method import Limits, Method
from ..problem import Problem
from ..widths import Widths, fixed_limits

NOTE = "Estimates are the observed values, uncorrected."


def observed(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return picks.take(x)


def limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    z = quantile(problem.alpha / 2, problem.noise.df)
    return fixed_limits(x, picks, Widths(problem.noise, z, z))._replace(estimate=picks.take(x))


def guarantee(problem: Problem) -> str:
    return f"None: these intervals ignore the selection, and can cover far less often than {problem.level}."


METHODS = [
    Method("naive", limits, guarantee, errors="any", estimate=NOTE, stacks=True, pools=True),
    Method("naive", observed, NOTE, "estimator", errors="any", stacks=True, pools=True),
]
