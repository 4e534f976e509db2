"""A nearly unbiased estimate of the total of the selected means, for normal errors.

By Stein's identity the observed total is too high by the sum, over all the items, of each one's variance
times its density at the value where its selection would change. A band-limited kernel estimates that density.

If each item is selected on its own value alone, that holds under any correlation. Two items' terms are then
no more correlated than their errors (Gebelein's inequality), which bounds the variance of the sum.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Mask
from ...kernels import total as kernels
from ...model import Estimates
from ...model.dependence import Correlated, Noise, SharedControl
from ...selection import Beyond, Edges
from .. import validity
from ..case import MANY_DF
from ..contests import Solved
from ..guarantees import weakest
from ..problem import Problem
from .sums import Unbiased, across, coefficients

# An item further from an edge, in standard errors, adds under 1e-15 of its error to any sum.
REACH = 24
# Short of this many items, the total is too far from normal for its interval.
FEWEST = 5
# For counts and small samples, the limits at FAR_TAIL may differ from normal ones by this part on average.
FAR_TAIL, MAX_DEPARTURE = 3.0, 0.15


class SummedErrors(NamedTuple):
    """Each item's error `se`, and one `shared` by each row that cannot change the selection.

    `design_effects` multiply the items' variances, to allow for any other correlation.
    """

    se: Floats
    shared: Floats | float
    design_effects: Floats

    @classmethod
    def of(cls, problem: Problem) -> "SummedErrors":
        noise = problem.noise
        if isinstance(noise, SharedControl) and not isinstance(problem.selection, Beyond):
            return cls(noise.own, noise.shared[..., 0], np.ones(noise.se.shape))
        return cls(noise.se, 0.0, noise.design_effects())


def bandwidth(p: int) -> float:
    """Return the highest frequency in the kernel, when the terms of p items are added up."""
    return 2.4 + 0.2 * np.log(p)


def unbiased_total(data: Estimates, solved: Sequence[Solved]) -> Unbiased | None:
    """Return the total by Stein's identity, or None if the table of guarantees has no row for it."""
    # Projection is the choice of one who does not trust the dependence, or the rule, to be as stated.
    if any(each.procedure.method and each.procedure.method.name == "projection" for each in solved):
        return None
    if not (data.independent_groups or len(solved) == len(solved[0].contest.members) == 1):
        return None
    problems = [_with_any_control(each.problem) for each in solved]
    large = _close_to_normal(data.noise)
    rows = [validity.best_row("kernel", it.case._replace(target="total", large=large)) for it in problems]
    if not all(rows):
        return None
    terms, errors = [], list(map(SummedErrors.of, problems))
    for each, problem, summed in zip(solved, problems, errors, strict=True):
        if (edges := problem.selection.edges(each.x, problem.noise)) is None:
            return None
        terms.append(_terms(each.x, summed, coefficients(each), edges, problem.selection.wander, len(data)))
    estimates, deviations, biases = (across(solved, part) for part in zip(*terms, strict=True))
    se, row = np.hypot.reduce(deviations, axis=0), weakest(list(filter(None, rows)))
    return Unbiased(estimates.sum(axis=0), se, biases.sum(axis=0), many_items(solved, errors), row)


def many_items(solved: Sequence[Solved], errors: Sequence[SummedErrors]) -> Mask:
    """Return the draws in which enough items are selected, and none has half of the variance."""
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


def _terms(x: Floats, errors: SummedErrors, signs: Floats, edges: Edges, wander: float, p: int) -> Floats:
    """Return an estimate of sum(signs * means) in each row, its standard error and a bound on its bias.

    `wander` weighs the variance that comes from the edges' moving with the data.
    """
    se, shared, effects = errors
    omega, unit = bandwidth(p), np.max(se)
    correction, wandering, exposure = np.zeros((3, *x.shape))
    for edge, jump in edges:
        u = np.clip((x - edge) / se, -REACH, REACH)
        correction += jump * kernels.density_kernel.value(u, omega)
        wandering += np.exp(-(u**2) / 2)
        exposure += np.exp(-(u**2) / 16)
    variance = np.sum(effects * (se / unit) ** 2 * (signs**2 + correction**2 + wander * wandering), axis=-1)
    deviation = np.hypot(unit * np.sqrt(variance), shared * signs.sum(axis=-1))
    bias = kernels.largest_bias.value(omega) * np.sum(se * exposure, axis=-1)
    return np.array([np.sum(signs * x - se * correction, axis=-1), deviation, bias])


def _close_to_normal(noise: Noise) -> bool:
    """Return whether the small errors of treating the items as normal and known stay small when added up."""
    se, p = noise.se, noise.se.size
    if noise.normal:
        return noise.df is None or noise.df >= max(MANY_DF, p)
    lower, upper = noise.limits(0.0, np.arange(p), FAR_TAIL, FAR_TAIL)
    departure = np.maximum(np.abs(lower / FAR_TAIL + se), np.abs(upper / FAR_TAIL - se)).sum()
    return bool(departure <= min(MAX_DEPARTURE, 2 / np.sqrt(p)) * se.sum())


def _with_any_control(problem: Problem) -> Problem:
    """Return the problem with covariances that are all equal and positive taken for those of a control."""
    noise = problem.noise.as_control() if isinstance(problem.noise, Correlated) else None
    return replace(problem, noise=noise) if noise is not None and noise.own.all() else problem
