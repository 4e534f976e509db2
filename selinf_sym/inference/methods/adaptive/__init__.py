"""Adaptive intervals: valid after any rule, safe at ties, and almost the usual ones for a clear winner.

Each item has a share of alpha that depends on the data. A candidate mean is accepted if the chance of being
picked with an error as large as the observed one is at least alpha times the item's expected share.
docs/methods/proofs.md has the proof.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr, stdtr

from ...._validate import Floats
from ....kernels import adaptive as kernels
from ....selection import Line, Picks, Selection, Steps, lines, rank_items
from ...critical_values import quantile
from ...method import Limits, Method, best_row, established
from ...parts.marginal import marginal_errors
from ...parts.requirements import within_sweep
from ...problem import Problem
from ...validity import Row
from .acceptance import PICKED, Reserve, Test

# Picks times items, when each pick needs a sweep over all items. Any covariance that `infer` takes is within.
MAX_SWEPT = 5000**2
# An item contends if it is within this many standard errors, plus Bonferroni's z, of the last one picked.
MARGIN = 1.2
# The contenders are counted at these heights above the best item left out, in median standard errors.
HEIGHTS = 2.0 * np.arange(5)
# An item this many standard errors short of contending counts for under 1e-17.
HOPELESS = 8.5
BLOCK = 2**14


Tests = Iterator[tuple[Line, Test]]
Tester = Callable[[Floats, Picks, Problem], Tests]


def tests(x: Floats, picks: Picks, problem: Problem) -> Tests:
    """Yield the lines through the picks, some at a time, with their tests."""
    noise, rule, claim = problem.noise, problem.selection.enclosing(problem.p), row(problem).claim
    # Under an unknown dependence only the item's own cutoffs are used, as if it were the one item picked.
    alone = claim == "expected"
    moving = marginal_errors(noise) if alone else noise
    for line in lines(x, picks, moving, rule.visits(moving)):
        ends, sizes = rule.standard_steps(line)
        contest = noise.independent and rule.span and rule.span[1] < problem.p
        reserve = _contenders(x, picks, rule, problem) if contest else Reserve.even(len(ends), problem.p)
        yield (
            line,
            Test(
                Steps(ends, np.minimum(sizes, 1) if alone else sizes), reserve, problem.p, claim == "average"
            ),
        )


def limits(tester: Tester, x: Floats, picks: Picks, problem: Problem) -> Limits:
    noise, reach = problem.shown_noise, np.zeros((2, *picks.index.shape))
    for line, test in tester(x, picks, problem):
        reach[:, :, line.columns][:, line.picks.kept] = test.reach(problem.alpha)
    if noise.df is not None:
        reach = quantile(ndtr(-reach), noise.df)
    return Limits(*noise.limits(picks.take(problem.shown(x, picks)), picks.index, *reach))


def least_alpha(tester: Tester, x: Floats, picks: Picks, problem: Problem) -> Floats:
    noise, found = problem.shown_noise, np.ones(picks.index.shape)
    z = picks.take(noise.z_scores(problem.shown(x, picks)))
    z = z if noise.df is None else np.sign(z) * quantile(stdtr(noise.df, -np.abs(z)), None)
    for line, test in tester(x, picks, problem):
        found[:, line.columns][line.picks.kept] = test.least_alpha(z[:, line.columns][line.picks.kept])
    return found


def _contenders(x: Floats, picks: Picks, rule: Selection, problem: Problem) -> Reserve:
    """Return a lower bound on each pick's expected part of the reserve, when only contenders share it."""
    k, noise = rule.top, problem.noise
    assert k is not None
    score, se = rule.score(x, noise), np.broadcast_to(noise.se / rule.unit(noise), x.shape)
    leaders = Picks.full(rank_items(score, np.arange(1, k + 2)))
    ranked = leaders.take(score)
    heights = ranked[:, k] + HEIGHTS[:, None] * np.median(leaders.take(se), axis=1)
    margin = quantile(problem.alpha / problem.p, None) + MARGIN
    counts = np.full(heights.shape, float(k))
    counts[0] += ndtr(-margin)
    left_out = score.copy()
    np.put_along_axis(left_out, leaders.index[:, :k], -np.inf, 1)
    for first in range(0, problem.p, BLOCK):
        values, errors = left_out[:, first : first + BLOCK], se[:, first : first + BLOCK]
        for count, height in zip(counts, heights[..., None], strict=True):
            near = np.flatnonzero((values + (margin + HOPELESS) * errors >= height).any(axis=0))
            values, errors = values.take(near, 1), errors.take(near, 1)
            count += kernels.contention.value(values, height, errors, margin).sum(axis=1)

    y, own = picks.take(score), picks.take(se)
    # Until the item passes the (k-1)-th largest of the others, it is the last one picked.
    cap = np.where(y > ranked[:, [k - 1]], ranked[:, [k - 1]], ranked[:, [k - 2]]) if k > 1 else np.inf
    weights = np.diff(1 / counts, axis=0, prepend=0)[..., None] * (heights[..., None] <= cap)
    offsets = (y - heights[..., None]) / own
    offsets[0] = (offsets[0] + margin) / np.sqrt(2)
    rates = rule.direction * np.where(HEIGHTS > 0, 1, np.sqrt(0.5))
    weights = np.broadcast_to(weights, offsets.shape).reshape(HEIGHTS.size, -1)
    used = weights.any(axis=1)
    return Reserve(0.0, weights[used], offsets.reshape(HEIGHTS.size, -1)[used], rates[used, None])


def row(problem: Problem) -> Row:
    """Return the row that serves the problem. Ranks further down always cover together."""
    return best_row(
        "adaptive", problem if problem.k == problem.selection.top else replace(problem, cover="all")
    )


def length_at_worst(problem: Problem) -> float:
    """Return about the length, in standard errors, of a joint interval at a tie of correlated items."""
    k, rest = problem.selection.enclosing(problem.p).top or problem.p, (1 - PICKED) / problem.p
    tails = problem.alpha * rest, problem.alpha * (PICKED / k + rest) / 2
    return sum(quantile(tail, problem.noise.df) for tail in tails)


def method(tester: Tester, target: str) -> Method:
    """Return the adaptive method whose lines and tests come from `tester`."""
    return established(
        "adaptive",
        partial(limits, tester),
        least_alpha=partial(least_alpha, tester),
        row=row,
        requires=[partial(within_sweep, MAX_SWEPT)],
        stacks=True,
        target=target,
    )


METHODS = [method(tests, "means")]
