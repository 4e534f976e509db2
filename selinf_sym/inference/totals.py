"""The total of the selected means, in one contest or over many."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._validate import Floats
from ..data.noise import Noise
from ..selection import Selection
from .constants import quantile
from .procedure import Batch, Procedure, combine, default
from .requirements import MANY_DF
from .shrinkage import own_errors
from .stein import SummedErrors, stein_terms

# Short of these, the total is too far from normal for Stein's interval.
FEWEST, MAX_ALPHA = 5, 0.2
# For counts and small samples, the limits at FAR_TAIL may differ from normal ones by this part on average.
FAR_TAIL, MAX_DEPARTURE = 3.0, 0.15


class Outcome(NamedTuple):
    """Data of shape (rows, p), and what a procedure made of them."""

    procedure: Procedure
    x: Floats
    batch: Batch

    @property
    def signs(self) -> Floats:
        """Each pick's coefficient in the total: 1, or after a two-sided rule the sign of its value."""
        picks = self.batch.picks
        return picks.kept * (
            1.0 if self.procedure.problem.selection.direction else np.copysign(1, picks.take(self.x))
        )

    def add(self, values: Floats) -> Floats:
        """Return each row's total of values for the picks."""
        return np.sum(self.signs * values, axis=1, where=self.batch.picks.kept)


class Totals(NamedTuple):
    """An entry for each draw. `stein` marks those from Stein's identity; the rest add up joint limits."""

    observed: Floats
    estimate: Floats
    lower: Floats
    upper: Floats
    stein: Any


def totals(outcomes: Sequence[Outcome], arrange: Callable[[list[Any]], Any], independent: bool) -> Totals:
    """Return the total over contests, which may be `independent` of each other.

    `arrange` turns a value for each row of each outcome into an array of shape (contests, draws).
    """
    observed = arrange([each.add(each.batch.picks.take(each.x)) for each in outcomes])
    stein, limits = _by_stein(outcomes, arrange, independent)
    if not stein.all():
        estimate = arrange([each.add(each.batch.estimate) for each in outcomes]).sum(axis=0)
        ends = [_added_limits(each, len(observed)) for each in outcomes]
        lower, upper = (arrange(list(side)).sum(axis=0) for side in zip(*ends, strict=True))
        limits = np.where(stein, limits, [estimate.clip(lower, upper), lower, upper])
    estimate, lower, upper = limits
    return Totals(observed.sum(axis=0), estimate, lower, upper, stein)


def _by_stein(
    outcomes: Sequence[Outcome], arrange: Callable[[list[Any]], Any], independent: bool
) -> tuple[Any, Any]:
    """Return the draws in which Stein's estimate applies, and it with its limits."""
    alpha = outcomes[0].procedure.problem.alpha
    unit = max(each.procedure.problem.noise.se.max() for each in outcomes)
    noises = [_independent_but_for_a_control(each.procedure.problem.noise) for each in outcomes]
    rules = [each.procedure.problem.selection for each in outcomes]
    errors = list(map(_summed_errors, rules, noises))
    counts, variances, greatest = [], [], []
    for (_, _, batch), (se, _, effects) in zip(outcomes, errors, strict=True):
        picks = batch.picks
        effect, squares = picks.take(effects), picks.kept * (picks.take(se) / unit) ** 2
        # Items that move together count as one.
        counts.append((picks.kept / effect).sum(axis=1))
        variances.append((effect * squares).sum(axis=1))
        greatest.append((effect**2 * squares).max(axis=1, initial=0))
    applies = 2 * arrange(greatest).max(axis=0) < arrange(variances).sum(axis=0)
    applies &= arrange(counts).sum(axis=0) >= FEWEST
    p = arrange([np.full(len(each.x), each.x.shape[1]) for each in outcomes])[:, 0].sum()
    if alpha > MAX_ALPHA or not (independent and applies.any()) or not _close_to_normal(noises, p):
        return applies & False, 0.0

    terms = []
    for each, noise, rule, summed in zip(outcomes, noises, rules, errors, strict=True):
        if (edges := rule.edges(each.x, noise)) is None:
            return applies & False, 0.0
        signs = np.zeros(each.x.shape)
        np.put_along_axis(signs, each.batch.index, each.signs, 1)
        terms.append(stein_terms(each.x, summed, signs, edges, rule.wander, p))
    estimates, deviations, biases = (arrange(list(part)) for part in zip(*terms, strict=True))
    half_width = biases.sum(axis=0) + quantile(alpha / 2, noises[0].df) * np.hypot.reduce(deviations, axis=0)
    return applies, estimates.sum(axis=0) + np.outer([0, -1, 1], half_width)


def _summed_errors(rule: Selection, noise: Noise) -> SummedErrors:
    if rule.hits_suffice:
        return SummedErrors(noise.se, 0.0, noise.design_effects())
    return SummedErrors(noise.own, noise.shared, np.ones(noise.se.shape))


def _close_to_normal(noises: Sequence[Noise], p: int) -> bool:
    """Return whether the small errors of treating p items as normal and known stay small when added up."""
    if noises[0].df is not None:
        return noises[0].df >= max(MANY_DF, p)
    if all(noise.normal for noise in noises):
        return True
    departure = whole = 0.0
    for noise in noises:
        se = np.atleast_2d(noise.se)
        lower, upper = noise.limits(np.zeros(se.shape), np.indices(se.shape)[1], FAR_TAIL, FAR_TAIL)
        departure += np.maximum(np.abs(lower / FAR_TAIL + se), np.abs(upper / FAR_TAIL - se)).sum()
        whole += se.sum()
    return bool(departure <= min(MAX_DEPARTURE, 2 / np.sqrt(p)) * whole)


def _independent_but_for_a_control(noise: Noise) -> Noise:
    """Return errors whose covariances are all equal and positive as if they came from a control."""
    if noise.cov is None or (own := own_errors(noise)) is None or (shared := noise.cov[0, 1]) <= 0:
        return noise
    if not np.allclose(noise.cov - np.diag(own**2), shared, rtol=1e-10, atol=0):
        return noise
    return replace(noise, cov=None, arms=np.append(own, np.sqrt(shared)), shared=np.sqrt(shared))


def _added_limits(outcome: Outcome, contests: int) -> tuple[Floats, Floats]:
    """Return the sums of limits that cover together, each contest with its part of alpha."""
    (procedure, x, batch), rising = outcome, outcome.signs > 0
    if contests > 1 or procedure.problem.cover != "all" or not (procedure.method and procedure.method.joint):
        problem = replace(procedure.problem, alpha=procedure.problem.alpha / contests, cover="all", tau=None)
        batch = combine(problem, default("interval", problem), None)(x, batch.picks)
    least, greatest = np.where(rising, [batch.lower, batch.upper], [batch.upper, batch.lower])
    return outcome.add(least), outcome.add(greatest)
