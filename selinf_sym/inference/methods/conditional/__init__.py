"""The conditional and hybrid intervals of Andrews, Kitagawa and McCloskey, for any rank or threshold."""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from ...._validate import Floats
from ....model.dependence import MAX_CORRELATED
from ....selection import Picks, lines
from ...method import Limits, established
from ...parts.requirements import within_sweep
from ...problem import Problem
from .. import projection
from .pivot import solve_pivots
from .truncation import StepTruncation, Truncation

# The share of alpha that the hybrid method spends on its window.
WINDOW_SHARE = Fraction(1, 10)
# A rival this close, in standard errors, makes the conditional interval four times as long as the naive one.
NEAR_TIE = 0.25
# Picks times items, when each pick needs a sweep over all items.
MAX_SWEPT = 10**8


class Levels(NamedTuple):
    """The tail that each limit leaves, and the half width of the hybrid method's window."""

    problem: Problem
    tail: Fraction
    window: float | None = None


def conditional(problem: Problem) -> Levels:
    return Levels(problem, Fraction(problem.alpha) / 2)


def hybrid(problem: Problem) -> Levels:
    alpha = Fraction(problem.alpha)
    beta = WINDOW_SHARE * alpha
    return Levels(
        problem, (alpha - beta) / (2 * (1 - beta)), float(projection.constant(problem, float(beta)))
    )


def limits(x: Floats, picks: Picks, levels: Levels) -> Limits:
    """Return the limits and the median-unbiased estimate."""
    noise, rule = levels.problem.noise, levels.problem.selection
    z, nearest = np.zeros((3, *picks.index.shape)), np.full(picks.index.shape, np.inf)
    if levels.problem.k:
        z[:, picks.kept], nearest[picks.kept] = solve_pivots(
            Truncation(x, picks.index, noise, rule), *levels[1:]
        )
    else:
        for line in lines(x, picks, noise, rule.visits(noise)):
            kept = line.picks.kept
            truncation = StepTruncation(rule.standard_steps(line), line.counts)
            z[:, :, line.columns][:, kept], nearest[:, line.columns][kept] = solve_pivots(
                truncation, *levels[1:]
            )
    # Near a tie the hybrid's three roots can agree to more digits than each is known to.
    roots = picks.take(x) - picks.take(noise.se) * z
    lower, median, upper = np.sort(roots, axis=0) if (roots[1:] < roots[:-1]).any() else roots
    return Limits(lower, upper, median, nearest < NEAR_TIE)


def medians(x: Floats, picks: Picks, levels: Levels) -> Floats | None:
    return limits(x, picks, levels).estimate


def _correlation_fits(problem: Problem) -> str | None:
    if problem.k and problem.selection.by_z and not problem.noise.independent and problem.p > MAX_CORRELATED:
        return f"ranks at most {MAX_CORRELATED} correlated items by z, not {problem.p}"
    return None


REQUIRES = partial(within_sweep, MAX_SWEPT), _correlation_fits
METHODS = []
for _prepare, _note in (
    (conditional, "Estimates are median-unbiased, given the selection."),
    (hybrid, "Estimates are the hybrid method's, which are almost median-unbiased."),
):
    _shared = partial(established, _prepare.__name__, requires=REQUIRES, prepare=_prepare, ties=False)
    METHODS += [
        _shared(limits, estimate=_note),
        _shared(medians, guarantee=_note, kind="estimator", row=None),
    ]
