"""Intervals for another outcome of the selected items. The adaptive line then runs through that outcome."""

from dataclasses import replace

import numpy as np

from ..._validate import Floats
from ...selection import Picks, Steps, lines
from ..method import Limits, established
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem
from ..targets import Outcome
from . import adaptive, projection
from .adaptive.acceptance import PICKED, Reserve, Test

# The reserve keeps at least this part of alpha, which bounds the search for a limit.
LEAST_RESERVE = 1e-9


def tests(x: Floats, picks: Picks, problem: Problem) -> adaptive.Tests:
    """Yield the test of each pick's outcome. The reserve is in proportion to the greatest correlation."""
    outcome, rule = problem.target, problem.selection.enclosing(problem.p)
    assert isinstance(outcome, Outcome)
    moving, average = outcome.moving(problem.noise), adaptive.row(problem).claim == "average"
    picked = 1 - max((1 - PICKED) * outcome.greatest, LEAST_RESERVE)
    for line in lines(x, picks, moving, rule.visits(moving)):
        ends, sizes = rule.standard_steps(line)
        # The first value moves by the correlation for each standard error that the outcome does.
        slopes = line.picks.take(outcome.own_correlations)[line.picks.kept][:, None]
        ends, sizes = (np.where(slopes < 0, part[:, ::-1], part) for part in (ends / slopes, sizes))
        yield line, Test(Steps(ends, sizes), Reserve.even(len(ends), problem.p), problem.p, average, picked)


def alone(problem: Problem) -> Problem:
    """Return the problem for the outcome by itself, where the selection counts as any rule."""
    return replace(problem, noise=problem.shown_noise, target=None)


def projected(x: Floats, picks: Picks, widths: Widths) -> Limits:
    return fixed_limits(picks.second, picks, widths)


def _prepare(problem: Problem) -> Widths:
    return projection.prepare(alone(problem))


METHODS = [
    adaptive.method(tests, "outcome"),
    established("projection", projected, prepare=_prepare, target="outcome", stacks=True),
]
