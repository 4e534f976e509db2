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
from ...model.dependence import SharedControl
from ...selection import Beyond, Edges
from ..contests import Solved
from ..problem import Problem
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
    def of(cls, problem: Problem) -> "SummedErrors":
        noise = problem.noise
        if isinstance(noise, SharedControl) and not isinstance(problem.selection, Beyond):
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
        terms.append(
            _terms(each.x, SummedErrors.of(problem), coefficients(each), edges, problem.selection.wander, p)
        )
    estimates, deviations, biases = (across(solved, part) for part in zip(*terms, strict=True))
    return estimates.sum(axis=0), np.hypot.reduce(deviations, axis=0), biases.sum(axis=0)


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
