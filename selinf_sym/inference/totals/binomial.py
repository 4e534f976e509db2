"""A nearly unbiased total of selected rates, or of their differences or ratios, from the counts themselves.

If an arm's weight in the total steps up as its count reaches c, the other arms held fixed, the observed total
is too high by (1 - rate) (c/n) P(X = c). The kernel of `stein` estimates that, in standard deviations at the
step.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...kernels import total as kernels
from ...model import Estimates
from ...model.dependence import Noise
from ...model.labels import sort_keys
from ...model.laws.counts import from_counts
from ...model.laws.ratios import logarithms
from ...selection import Beyond
from ...selection.threshold import ON_THE_THRESHOLD
from ..contests import Solved
from .stein import REACH, bandwidth
from .sums import coefficients

# The part of a standard error by which labels move tied values apart.
TIE = 1e-7
# A logarithm's step leaves a bias of about this over the count. Without it, 20,000 tests with 80 events an
# arm covered 0.81.
LOG_BIAS = 0.1


class Steps(NamedTuple):
    """The weight of each of `arms` changes by `jump` when its count reaches `counts`."""

    arms: Indices
    counts: Floats
    jump: int


class Parts(NamedTuple):
    """For each arm: its weighted value, the variance of that, its correction, and its two allowances."""

    observed: Floats
    variance: Floats
    correction: Floats
    wander: Floats
    bias: Floats


def binomial_total(data: Estimates, solved: Sequence[Solved]) -> tuple[float, float, float] | None:
    """Return the estimate, its standard error and a bound on its bias, or None if the steps are not known."""
    if (parts := arm_parts(data, solved, bandwidth(len(data)))) is None:
        return None
    codes = data.arms.codes
    # The corrections of a small contest move together, as do those that a control's count takes part in.
    together = data.baseline and isinstance(solved[0].problem.selection, Beyond)
    together = together or np.bincount(codes).max() <= codes.max() + 1
    corrections = np.bincount(codes, parts.correction) if together else parts.correction
    variance = parts.variance.sum() + corrections @ corrections + parts.wander.sum()
    return (
        float(parts.observed.sum() - parts.correction.sum()),
        float(np.sqrt(variance)),
        float(parts.bias.sum()),
    )


def arm_parts(data: Estimates, solved: Sequence[Solved], omega: float) -> Parts | None:
    """Return each arm's share in the total, for a kernel of this bandwidth."""
    successes, trials = _counts(data)
    picked, steps = np.zeros(len(data)), []
    for part in solved:
        picked[part.contest.members] = coefficients(part)
        rule = part.problem.selection
        steps += list(
            _threshold_steps(data, part, rule) if isinstance(rule, Beyond) else _rank_steps(data, part)
        )
    if any(each is None for each in steps):
        return None
    own, controls = _arms(data)
    weights = np.bincount(own, picked, trials.size) - (
        0 if controls is None else np.bincount(controls, picked, trials.size)
    )
    sums = sum(
        (_terms(successes, trials, each, omega, data.scale.ratio) for each in steps if each),
        np.zeros((3, trials.size)),
    )
    rates = successes / trials
    values, variances = rates, rates * (1 - rates) / trials
    if data.scale.ratio:
        values, variances = np.log((successes + 0.5) / (trials + 0.5)), (1 - rates) / (successes + 0.5)
    wander = solved[0].problem.selection.wander
    return Parts(weights * values, weights**2 * variances, sums[0], wander * sums[1] ** 2, sums[2])


def _terms(successes: Floats, trials: Floats, steps: Steps, omega: float, ratio: bool) -> Floats:
    """Return for each arm the correction, the spread that moving steps add, and the allowance for bias."""
    inside = (steps.counts >= 1) & (steps.counts <= trials[steps.arms])
    arms, c = steps.arms[inside], steps.counts[inside]
    n = trials[arms]
    q, sd = kernels.at_step.value(c, n)
    u, band, unit = (
        np.clip((successes[arms] - c) / sd, -REACH, REACH),
        np.minimum(omega, np.pi * sd),
        sd / (c if ratio else n),
    )
    kernel = (1 - q) * kernels.density_kernel.value(u, band) + q * kernels.density_kernel.value(
        u + 1 / sd, band
    )
    allowed = kernels.largest_bias.value(omega) + 0.4 / n + 0.02 / np.maximum(sd**2, 0.5)
    allowed += LOG_BIAS * ratio * sd / c
    terms = steps.jump * kernel, np.exp(-(u**2) / 4), allowed * np.exp(-(u**2) / 16)
    return np.array([np.bincount(arms, unit * term, trials.size) for term in terms])


def _rank_steps(data: Estimates, part: Solved) -> Iterator[Steps | None]:
    """Yield the counts at which each arm passes the rival at an edge of the selection."""
    (successes, trials), rule, members = _counts(data), part.problem.selection, part.contest.members
    keys = np.unique(sort_keys(data.labels[members.ravel()]), return_inverse=True)[1].reshape(members.shape)
    x = part.x - rule.direction * TIE * data.se.min() * keys / (keys.max() + 1)
    if (edges := rule.edges(x, part.problem.noise)) is None:
        yield None
    arms = _arms(data)[0][members]
    for edge, jump in edges or ():
        gap = edge - x
        reached = (
            np.exp(data.arms.x[arms] + gap) * trials[arms]
            if data.scale.ratio
            else successes[arms] + gap * trials[arms]
        )
        yield Steps(arms.ravel(), np.floor(reached).ravel() + 1, jump)


def _threshold_steps(data: Estimates, part: Solved, rule: Beyond) -> Iterator[Steps]:
    """Yield the counts at which each arm passes a cutoff, and those of its control at which it falls back."""
    (successes, trials), (own, controls) = _counts(data), _arms(data)
    arms = own if controls is None else np.array([own, controls])
    count = np.ravel(rule.count_if_picked(part.x, part.problem.noise))

    def above(which: int, moved: int, counts: Floats) -> Mask:
        tried = np.atleast_2d(successes[arms])
        tried[moved] = counts
        x, noise = _compared(tried, np.atleast_2d(trials[arms]), data.scale.ratio)
        cutoff, side = rule.sides(noise, np.arange(x.size), count)[which]
        return (x > cutoff + side * ON_THE_THRESHOLD * noise.se) != moved

    for which in range(1 if rule.direction else 2):
        for moved, row in enumerate(np.atleast_2d(arms)):
            first = _first_true(lambda counts: above(which, moved, counts), trials[row])  # noqa: B023
            yield Steps(row, first, rule.direction or 1)


def _compared(successes: Floats, trials: Floats, ratio: bool) -> tuple[Floats, Noise]:
    """Return the values and errors of the first row of counts, less the second row if there is one."""
    x, noise = from_counts(successes.ravel(), trials.ravel())
    x, noise = logarithms(x, noise) if ratio else (x, noise)
    if len(trials) == 1:
        return x, noise
    first, second = np.arange(x.size).reshape(2, -1)
    return x[first] - x[second], noise.against(second, first)


def _first_true(holds: Callable[[Floats], Mask], most: Floats) -> Floats:
    """Return for each entry the least count up to `most` at which a rising condition holds, or one more."""
    low, high = np.zeros(most.size), most + 1
    while (low < high).any():
        middle = np.minimum((low + high) // 2, most)
        true = holds(middle)
        low, high = np.where(true, low, np.maximum(middle + 1, low)), np.where(true, middle, high)
    return low


def _counts(data: Estimates) -> tuple[Floats, Floats]:
    law = data.arms.noise.law
    assert law is not None and law.counts is not None
    return law.counts


def _arms(data: Estimates) -> tuple[Indices, Indices | None]:
    """Return the position among the arms of each item, and of its control."""
    return (
        (np.arange(len(data)), None)
        if data.baseline is None
        else (data.baseline.kept, data.baseline.controls)
    )
