"""A nearly unbiased estimate of the total of the selected means, for normal errors.

By Stein's identity the observed total is too high by the sum, over all the items, of each one's variance
times its density at the value where its selection would change. A band-limited kernel estimates that density.

If each item is selected on its own value alone, that holds under any correlation. Two items' terms are then
no more correlated than their errors (Gebelein's inequality), which bounds the variance of the sum.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._validate import Floats
from ...kernels import total as kernels
from ...model.dependence import Noise, SharedControl
from ...selection import Beyond, Edges, Selection
from ..contests import Solved
from ..problem import Problem
from ..targets import Outcome
from .sums import across, coefficients

# An item further from an edge, in standard errors, adds under 1e-15 of its error to any sum.
REACH = 24


class SummedErrors(NamedTuple):
    """Each item's error `se`, and one `shared` by each row that cannot change the selection.

    `design_effects` multiply the items' variances, to allow for any other correlation.
    """

    se: Floats
    shared: Floats | float
    design_effects: Floats

    @classmethod
    def of(cls, noise: Noise, rule: Selection) -> "SummedErrors":
        if isinstance(noise, SharedControl) and not isinstance(rule, Beyond):
            return cls(noise.own, noise.shared[..., 0], np.ones(noise.se.shape))
        return cls(noise.se, 0.0, noise.design_effects())


def bandwidth(p: int) -> float:
    """Return the highest frequency in the kernel, when the terms of p items are added up."""
    return 2.4 + 0.2 * np.log(p)


def stein_total(
    solved: Sequence[Solved], problems: Sequence[Problem], p: int
) -> tuple[Floats, Floats, Floats] | None:
    """Return each draw's estimate, its standard error and a bound on its bias, if the edges are known."""
    terms = []
    for each, problem in zip(solved, problems, strict=True):
        if (edges := problem.selection.edges(each.x, problem.noise)) is None:
            return None
        terms.append(_terms(each, problem, edges, bandwidth(p)))
    estimates, deviations, biases = (across(solved, part) for part in zip(*terms, strict=True))
    return estimates.sum(axis=0), np.hypot.reduce(deviations, axis=0), biases.sum(axis=0)


def _terms(part: Solved, problem: Problem, edges: Edges, omega: float) -> Floats:
    """Return an estimate of each row's total, its standard error and a bound on its bias."""
    chosen_on, signs = SummedErrors.of(problem.noise, problem.selection), coefficients(part)
    correction, wandering, exposure = np.zeros((3, *part.x.shape))
    for edge, jump in edges:
        u = np.clip((part.x - edge) / chosen_on.se, -REACH, REACH)
        correction += jump * kernels.density_kernel.value(u, omega)
        wandering += np.exp(-(u**2) / 2)
        exposure += np.exp(-(u**2) / 16)
    (se, shared, effects), corr = _shown(problem, chosen_on)
    unit, spread = np.max(se), signs**2 + corr**2 * (correction**2 + problem.selection.wander * wandering)
    deviation = np.hypot(
        unit * np.sqrt(np.sum(effects * (se / unit) ** 2 * spread, axis=-1)), shared * signs.sum(axis=-1)
    )
    bias = kernels.largest_bias.value(omega) * np.sum(np.abs(corr) * se * exposure, axis=-1)
    return np.array([np.sum(signs * part.shown - corr * se * correction, axis=-1), deviation, bias])


def _shown(problem: Problem, chosen_on: SummedErrors) -> tuple[SummedErrors, Floats | float]:
    """Return the errors of what is added up, and their correlation with those that the choice was made on."""
    outcome = problem.target
    if not isinstance(outcome, Outcome):
        return chosen_on, 1.0
    se, shared, effects = SummedErrors.of(outcome.noise, problem.selection)
    corr, base = outcome.own_correlations, outcome.first.baseline
    if (
        np.any(shared) and base is not None and outcome.corr is not None
    ):  # the arms' own errors are what count
        corr = outcome.own(outcome.corr[base.kept])
    return SummedErrors(se, shared, effects + chosen_on.design_effects - 1), corr
