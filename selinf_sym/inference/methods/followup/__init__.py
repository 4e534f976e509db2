"""Intervals and estimates that join a follow-up to the first result. See docs/methods/proofs.md."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import log_ndtr, ndtr

from ...._validate import Floats
from ....kernels import second_measurement as kernels
from ....selection import Picks, Steps, lines
from ...critical_values import quantile
from ...method import Limits, established
from ...parts.requirements import within_sweep
from ...problem import Problem
from ...targets import FollowUp
from .. import adaptive
from .stages import Stages


def _on_lines(
    x: Floats, picks: Picks, problem: Problem, solve: Callable[[Steps, Stages], Floats], parts: int
) -> Floats:
    """Return so many arrays for the picks, which `solve` finds from the steps on their lines."""
    target, rule, noise = _target(problem), problem.selection.enclosing(problem.p), problem.noise
    found, mean = np.zeros((parts, *picks.index.shape)), target.shown(x, picks.second)
    for line in lines(x, picks, noise, rule.visits(noise)):
        steps = rule.standard_steps(line).merged()
        first, second, _, se, lead = (
            line.picks.take(it)[line.picks.kept] for it in (*target.weights, x - mean)
        )
        own = line.se[..., 0][line.picks.kept]
        stages = Stages(steps.ends + (lead / own)[:, None], se / own, first, second, line.counts)
        found[:, :, line.columns][:, line.picks.kept] = solve(steps, stages)
    return found


def _limits(x: Floats, picks: Picks, problem: Problem, below: Floats, above: Floats) -> Limits:
    """Return the limits so many standard errors from the mean of both stages, carried over to their laws."""
    target = _target(problem)
    first, second, share, se = (picks.take(it) for it in target.weights)
    mean, shifts = picks.take(target.shown(x, picks.second)), np.zeros((2, *picks.index.shape))
    for noise, weight, part in (problem.noise, first, 1 - share), (target.noise, second, share):
        z = weight * np.abs([below, above])
        shifts += part * np.array(
            noise.limits(0.0, picks.index, *(z if noise.df is None else quantile(ndtr(-z), noise.df)))
        )
    return Limits(*mean + np.where([below < 0, above < 0], se * [-below, above], shifts))


def adaptive_limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    average = adaptive.row(problem).claim == "average"
    reach = _on_lines(
        x, picks, problem, lambda steps, it: it.accepted(steps.sizes, problem.p, problem.alpha, average), 2
    )
    return _limits(x, picks, problem, *reach)


def conditional_limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    tails = problem.alpha / 2, 0.5, 1 - problem.alpha / 2
    roots = _on_lines(
        x, picks, problem, lambda steps, it: np.array([it.quantile(steps.sizes, tail) for tail in tails]), 3
    )
    target = _target(problem)
    lower, median, upper = picks.take(target.shown(x, picks.second)) - picks.take(target.weights.se) * roots
    return Limits(lower, upper, median)


def alone(x: Floats, picks: Picks, problem: Problem) -> Limits:
    """The follow-up is independent of the selection, so its intervals need only allow for their number."""
    noise, count = _target(problem).noise, 1 if problem.cover == "average" else np.maximum(picks.count, 1)
    z = quantile(problem.alpha / (2 * count), noise.df)
    return Limits(*noise.limits(picks.take(picks.second), picks.index, z, z))


def cohen_sackrowitz(x: Floats, picks: Picks, problem: Problem) -> Floats:
    """The follow-up's expectation, given the mean of both stages and that the item was selected."""

    def shift(steps: Steps, it: Stages) -> Floats:
        ends = np.pad(it.ends / it.second[:, None], ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        return _truncated_mean(ends[:, :-1], ends[:, 1:], steps.sizes > 0)[None]

    target, [mean] = _target(problem), _on_lines(x, picks, problem, shift, 1)
    first, second, _, se = (picks.take(it) for it in target.weights)
    return picks.take(target.shown(x, picks.second)) + se * kernels.unbiased_shift.value(mean, first, second)


def _truncated_mean(low: Floats, high: Floats, inside: np.ndarray) -> Floats:
    """Return the mean of a standard normal variable on the pieces of each row that are `inside`."""
    inside = inside & (low < high)
    near, far = np.where(low > -high, [low, high], [-high, -low])
    with np.errstate(all="ignore"):
        masses = np.where(
            inside, log_ndtr(-near) + np.log(-np.expm1(log_ndtr(-far) - log_ndtr(-near))), -np.inf
        )
        whole = np.logaddexp.reduce(masses, axis=1, keepdims=True)
        densities = np.exp(-np.square([low, high]) / 2 - whole) / np.sqrt(2 * np.pi)
    return np.sum(densities[0] - densities[1], axis=1, where=inside)


def _target(problem: Problem) -> FollowUp:
    assert isinstance(problem.target, FollowUp)
    return problem.target


def _as_selected(problem: Problem) -> str | None:
    if problem.k != problem.selection.top:
        return "is for the first k ranks: give k, not ranks"
    return None if _target(problem).planned_se is None else "needs a follow-up of the size that was planned"


SWEEP = partial(within_sweep, adaptive.MAX_SWEPT)
_method = partial(established, target="follow-up", stacks=True)
METHODS = [
    _method("adaptive", adaptive_limits, row=adaptive.row, requires=[SWEEP]),
    _method(
        "conditional",
        conditional_limits,
        requires=[SWEEP, _as_selected],
        estimate="Estimates are median-unbiased, given the selection.",
    ),
    _method("followup_alone", alone),
    _method(
        "cohen_sackrowitz",
        cohen_sackrowitz,
        guarantee="Estimates are Cohen and Sackrowitz's: unbiased given the selection, for normal errors.",
        kind="estimator",
        requires=[SWEEP, _as_selected],
        row=None,
        admitted_as="adaptive",
    ),
]
