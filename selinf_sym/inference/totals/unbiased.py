"""Which nearly unbiased total the table of guarantees admits, if any."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Mask
from ...model import Estimates
from ...model.dependence import Correlated, Noise
from .. import validity
from ..case import MANY_DF
from ..contests import Solved
from ..guarantees import weakest
from ..problem import Problem
from ..targets import FollowUp, Outcome, Target
from .binomial import binomial_total
from .stein import SummedErrors, stein_total
from .sums import across, add

# Short of this many items, the total is too far from normal for its interval.
FEWEST = 5
# With fewer events an arm, what bias the binomial kernel leaves adds up: 20,000 tests with 2 covered 0.27.
EVENTS, EVENTS_FOR_RATIOS = 4, 10
# For samples and fits, the limits at FAR_TAIL may differ from normal ones by this part on average.
FAR_TAIL, MAX_DEPARTURE = 3.0, 0.15


class Unbiased(NamedTuple):
    """A nearly unbiased total for each draw, with its standard error and a bound on its bias.

    `normal` marks the draws in which it rests on enough items to be close to normal.
    """

    estimate: Floats
    se: Floats
    bias: Floats
    normal: Mask
    row: validity.Row


def unbiased_total(data: Estimates, solved: Sequence[Solved]) -> Unbiased | None:
    """Return the total less the bias that selection gives it, or None if that is not established here."""
    # Projection is the choice of one who does not trust the dependence, or the rule, to be as stated.
    if any(each.procedure.method and each.procedure.method.name == "projection" for each in solved):
        return None
    if not data.independent_groups and solved[0].problem.codes is None:
        return None
    if solved[0].problem.target is not None:
        return _of_second(data, solved, replace(solved[0].problem.target, members=None))
    problems, arms = [_with_any_control(each.problem) for each in solved], data.arms.noise
    counts = (
        arms.law.counts if arms.law and (not data.baseline or data.baseline.controls is not None) else None
    )
    method, large = (
        ("binomial", _enough_events(*counts, data.scale.ratio))
        if counts
        else ("stein", _close_to_normal(data.noise))
    )
    rows = [validity.best_row(method, it.case._replace(target="total", large=large)) for it in problems]
    if not all(rows):
        return None
    found = binomial_total(data, solved) if counts else stein_total(solved, problems, len(data))
    if found is None:
        return None
    estimate, se, bias = map(np.atleast_1d, found)
    return Unbiased(estimate, se, bias, _many_items(solved, problems), weakest(list(filter(None, rows))))


def _of_second(data: Estimates, solved: Sequence[Solved], target: Target) -> Unbiased | None:
    """Return the total of another outcome by Stein's identity, or that of a follow-up by itself."""
    problems = [each.problem for each in solved]
    large = _close_to_normal(target.second.noise) and (
        isinstance(target, FollowUp) or _close_to_normal(data.noise)
    )
    method = "stein" if isinstance(target, Outcome) else "followup_alone"
    rows = [
        validity.best_row(method, it.case._replace(target=f"total of the {target.kind}", large=large))
        for it in problems
    ]
    if not all(rows) or (isinstance(target, Outcome) and target.corr is not None and target.corr.ndim == 2):
        return None
    found = (
        stein_total(solved, problems, len(data))
        if isinstance(target, Outcome)
        else _followed_up(solved, target)
    )
    return found and Unbiased(*found, _many_items(solved, problems), weakest(list(filter(None, rows))))


def _followed_up(solved: Sequence[Solved], target: Target) -> tuple[Floats, Floats, Floats]:
    """Return the total of the follow-up, a bound on its standard error, and its bias of 0."""
    noise, unit = target.second.noise, target.second.se.max()
    variances = (noise.design_effects() * (noise.se / unit) ** 2)[target.places]
    estimate = across(
        solved, [add(each, each.batch.picks.take(each.batch.picks.second)) for each in solved]
    ).sum(axis=0)
    variance = across(
        solved, [(variances[each.positions] * each.batch.picks.kept).sum(axis=1) for each in solved]
    )
    return estimate, unit * np.sqrt(variance.sum(axis=0)), 0 * estimate


def _many_items(solved: Sequence[Solved], problems: Sequence[Problem]) -> Mask:
    """Return the draws in which enough items are selected, and none has half of the variance."""
    errors = [SummedErrors.of(each.noise, each.selection) for each in problems]
    unit = max(each.se.max() for each in errors)
    counts, variances, greatest = [], [], []
    for part, (se, _, effects) in zip(solved, errors, strict=True):
        picks = part.batch.picks
        effect, squares = picks.take(effects), picks.kept * (picks.take(se) / unit) ** 2
        # Items that move together count as one.
        counts.append((picks.kept / effect).sum(axis=1))
        variances.append((effect * squares).sum(axis=1))
        greatest.append((effect**2 * squares).max(axis=1, initial=0))
    spread = 2 * across(solved, greatest).max(axis=0) < across(solved, variances).sum(axis=0)
    return spread & (across(solved, counts).sum(axis=0) >= FEWEST)


def _close_to_normal(noise: Noise) -> bool:
    """Return whether the small errors of treating the items as normal and known stay small when added up."""
    se, p = noise.se, noise.se.size
    if noise.normal:
        return noise.df is None or noise.df >= max(MANY_DF, p)
    lower, upper = noise.limits(0.0, np.arange(p), FAR_TAIL, FAR_TAIL)
    departure = np.maximum(np.abs(lower / FAR_TAIL + se), np.abs(upper / FAR_TAIL - se)).sum()
    return bool(departure <= min(MAX_DEPARTURE, 2 / np.sqrt(p)) * se.sum())


def _enough_events(successes: Floats, trials: Floats, ratio: bool) -> bool:
    """Return whether the arms' counts are large enough for the kernel. The mean is harmonic."""
    events = np.minimum(successes, trials - successes)
    return bool(1 / np.mean(1 / (events + 1)) >= (EVENTS_FOR_RATIOS if ratio else EVENTS))


def _with_any_control(problem: Problem) -> Problem:
    """Return the problem with covariances that are all equal and positive taken for those of a control."""
    noise = problem.noise.as_control() if isinstance(problem.noise, Correlated) else None
    return replace(problem, noise=noise) if noise is not None and noise.own.all() else problem
