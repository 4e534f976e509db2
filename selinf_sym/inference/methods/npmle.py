"""Credible intervals under a prior fitted by nonparametric maximum likelihood, with three safeguards.

The raw fit is discrete and gives an extreme item an atom of its own, so its intervals are far too short. Here
the prior is fitted without the item, as a mixture of normals, and joined by one wide normal component.
"""

from dataclasses import dataclass

import numpy as np

from ... import estimators
from ..._validate import Floats, Indices
from ...kernels import conjugate
from ..problem import Limits, Method, Problem

# Each rank needs a fit of its own. These allow about a minute.
MAX_RANKS, MAX_FITTED = 1000, 3 * 10**7
# A component with less posterior weight than this cannot move a limit.
NEGLIGIBLE = 1e-30


@dataclass(frozen=True, eq=False)
class SmoothedNPMLE:
    problem: Problem

    def __post_init__(self) -> None:
        k, p = self.problem.ranks.size, self.problem.p
        if p < 2:
            raise ValueError("npmle needs at least 2 items. The default method, simultaneous, is valid here.")
        if k > MAX_RANKS or k * p > MAX_FITTED:
            raise ValueError(
                f"npmle fits a prior for each rank, and {k} ranks of {p} items are past the limit of "
                f"{MAX_RANKS} ranks and {MAX_FITTED} ranks times items."
            )

    def __call__(self, x: Floats, index: Indices) -> Limits:
        offsets = np.stack([self._offsets(x, item) for item in index.T], axis=-1)
        return Limits(*(np.take_along_axis(x, index, -1) + self.problem.noise.se[index] * offsets))

    def _offsets(self, x: Floats, item: Indices) -> Floats:
        """Return the lower limit, upper limit and posterior mean, in standard errors from the observation."""
        y, se = np.take_along_axis(x, item[:, None], -1), self.problem.noise.se[item, None]
        weights, centres, scales = self._prior(x, item)
        centres, scales = (centres - y) / se, scales / se
        precision = conjugate.precision.value(1.0, scales)
        with np.errstate(divide="ignore"):
            logs = np.log(weights) + conjugate.log_evidence.value(
                1.0, np.log(precision), precision * centres**2, 0
            )
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        means = np.where(weights > NEGLIGIBLE, conjugate.shares.value(1.0, scales)[1] * centres, 0)
        sds, tail = conjugate.deviation.value(1.0, scales), self.problem.alpha / 2
        lower, upper = (
            sign * estimators.mixture_quantile(weights, sign * means, sds, tail) for sign in (1, -1)
        )
        return np.array([lower, upper, np.vecdot(weights, means)])

    def _prior(self, x: Floats, item: Indices) -> tuple[Floats, Floats, Floats]:
        """Return the weights, means and standard deviations of the prior's components, the wide one last."""
        se, p = self.problem.noise.se, self.problem.p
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


METHOD = Method(SmoothedNPMLE, guarantee, estimator=None, correlation="none", df=False)
