"""The usual interval and the observed value, which ignore selection."""

from functools import partial

from ..._validate import Floats
from ...selection import Picks
from ..critical_values import quantile
from ..method import Limits, Method
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem

NOTE = "Estimates are the observed values, uncorrected."


def observed(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return picks.take(problem.shown(x, picks))


def limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    noise, shown = problem.shown_noise, problem.shown(x, picks)
    z = quantile(problem.alpha / 2, noise.df)
    return fixed_limits(shown, picks, Widths(noise, z, z))._replace(estimate=picks.take(shown))


def guarantee(problem: Problem) -> str:
    return f"None: these intervals ignore the selection, and can cover far less often than {problem.level}."


_method = partial(Method, "naive", errors="any", stacks=True, pools=True)
METHODS = [
    each
    for target in ("means", "outcome", "follow-up")
    for each in (
        _method(limits, guarantee, estimate=NOTE, target=target),
        _method(observed, NOTE, "estimator", target=target),
    )
]
