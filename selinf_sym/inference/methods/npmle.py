"""Credible intervals under a prior fitted by nonparametric maximum likelihood, with three safeguards.

The raw fit is discrete and gives an extreme item an atom of its own, so its intervals are far too short. Here
the prior is fitted without the item, as a mixture of normals, and joined by one wide normal component.
"""

from functools import partial

import numpy as np

from ... import estimators
from ..._validate import Floats, Indices
from ...kernels import conjugate, normal_mixture
from ...selection import Picks
from ..method import Limits, Method
from ..parts.marginal import fit_arms, note
from ..parts.requirements import all_items, at_least, independent, known_errors
from ..problem import Problem

# Each rank needs a fit of its own. These allow about a minute.
MAX_RANKS, MAX_FITTED = 1000, 3 * 10**7
# A component with less posterior weight than this cannot move a limit.
NEGLIGIBLE = 1e-30


def within_limits(problem: Problem, k: int | None = None) -> str | None:
    k, p = k or problem.k or 1, problem.p
    if k <= MAX_RANKS and k * p <= MAX_FITTED:
        return None
    return (
        f"fits a prior for each rank, and {k} ranks of {p} items are past the limit of "
        f"{MAX_RANKS} ranks and {MAX_FITTED} ranks times items"
    )


def limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    if reason := within_limits(problem, picks.index.shape[1]):
        raise ValueError(f"npmle {reason}.")
    offsets = np.zeros((3, *picks.index.shape))
    for column, (item, kept) in enumerate(zip(picks.index.T, picks.kept.T, strict=True)):
        offsets[:, kept, column] = _offsets(x[kept], item[kept], problem)
    return Limits(*(picks.take(x) + picks.take(problem.noise.se) * offsets))


def means(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return picks.take(x) if problem.p == 1 else fit_arms(estimators.npmle_means, x, picks, problem)


def _offsets(x: Floats, item: Indices, problem: Problem) -> Floats:
    """Return the lower limit, upper limit and posterior mean, in standard errors from the observation."""
    y, se = np.take_along_axis(x, item[:, None], -1), problem.noise.se[item, None]
    weights, centres, scales = _prior(x, item, problem)
    centres, scales = (centres - y) / se, scales / se
    precision = conjugate.precision.value(1.0, scales)
    with np.errstate(divide="ignore"):
        logs = np.log(weights) + conjugate.log_evidence.value(
            1.0, np.log(precision), precision * centres**2, 0
        )
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    _, pooled, sds = normal_mixture.given_tau.value(1.0, scales)
    means, tail = np.where(weights > NEGLIGIBLE, pooled * centres, 0), problem.alpha / 2
    lower, upper = (sign * estimators.mixture_quantile(weights, sign * means, sds, tail) for sign in (1, -1))
    return np.array([lower, upper, np.vecdot(weights, means)])


def _prior(x: Floats, item: Indices, problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Return the weights, means and standard deviations of the prior's components, the wide one last."""
    se, p = problem.noise.se, problem.p
    smoothing = np.median(se) / 2
    others = np.arange(p - 1) + (np.arange(p - 1) >= item[:, None])
    fit = estimators.fit_npmle(np.take_along_axis(x, others, -1), np.hypot(se, smoothing)[others])
    centre = x.mean(axis=1, keepdims=True)
    spread = np.maximum(np.abs(x - centre).max(axis=1, keepdims=True), smoothing)
    return (
        np.hstack([(p - 1) * fit.weights, np.full_like(centre, p**0.25)]),
        np.hstack([fit.atoms, centre]),
        np.hstack([np.full_like(fit.atoms, smoothing), spread]),
    )


def guarantee(problem: Problem) -> str:
    return (
        f"None: these are {problem.level} credible intervals under a prior fitted to the other items, and "
        f"they cover less often when one mean stands a few standard errors clear of the rest."
    )


REQUIRES = at_least(2), independent, known_errors, within_limits
NOTE = partial(note, "posterior means under a prior fitted by nonparametric maximum likelihood", arms=True)
METHODS = [
    Method(
        "npmle",
        limits,
        guarantee,
        requires=REQUIRES,
        estimate="Estimates are the means of the same posteriors.",
    ),
    Method("npmle", means, NOTE, "estimator", requires=[all_items], errors="any"),
]
