"""The posteriors of the items that compete, under one prior fitted to their arms.

The fit takes each arm's own error. Error that all share cannot mislead their ranking, so it must not drive
the shrinkage.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._validate import Floats, Indices
from ...estimators.prior import Design, Fit, Mixture, Prior, as_rates, fit_rows, gather
from ...kernels import smooth_prior as kernels
from ...model import Estimates
from .differences import Arms, Differences, differences
from .errors import moderation, t_spread

# The fit cannot rule out a further variance of this many of its standard errors. In an interval, no
# component is narrower than that would leave it, and each gains as much again as far as it was shrunk.
# Otherwise a point of the prior stands in for a spread too small to detect, and intervals cover only 0.8.
UNRESOLVED = 1.3
MIXTURES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posteriors of the items in `data`, for each row of the values of their `arms`.

    Each method takes positions in `data`, with a row for each row of `arms`.
    """

    data: Estimates
    arms: Floats

    @cached_property
    def _own(self) -> Floats | None:
        return self.data.arms.noise.own_errors()

    @cached_property
    def design(self) -> Design:
        arms = self.data.arms
        grouped = arms.groups is not None and arms.groups.names.size > 1
        return Design(arms.codes if grouped else None, *arms.covariates or ())

    @cached_property
    def _fits(self) -> list[Fit]:
        arms, own = self.data.arms, np.asarray(self._own)
        if counts := arms.noise.law and arms.noise.law.counts:
            hits = ((np.exp(self.arms) if arms.scale.ratio else self.arms) * counts[1]).clip(0, counts[1])
            # A ratio shows no successes as just under half of one.
            return [*fit_rows(hits * (hits >= arms.scale.ratio / 2), counts[1], self.design, counts=True)]
        # An error that all share moves the true zeros away from 0 together.
        shared = 0 if own is arms.se else np.abs(np.sum((arms.se / own) ** 2 - 1))
        return [
            *fit_rows(self.arms, own * moderation(arms.noise), self.design, zero=round(1 / (1 + shared), 9))
        ]

    @property
    def prior(self) -> Prior | None:
        """The prior of the arms of one data set, unless their errors allow none."""
        scale = self.data.arms.scale
        if self._own is None:
            return None
        name = "rate" if self._fits[0].rates else f"log {scale.name}" if scale.ratio else scale.name
        return Prior(self._fits, self.design, quantity=name.replace("estimate", "value"))

    @property
    def note(self) -> str:
        """One sentence on what the estimates are."""
        if self._own is None:
            return "Estimates are the observed values: the covariance leaves some item no error of its own."
        note = "Estimates are posterior means under a prior fitted to all the items"
        note += "" if self.design.codes is None else ", which the groups share"
        return f"{note}, centred on {', '.join(self.design.names)}." if self.design.names else f"{note}."

    def _outward(self, fit: Fit, law: Mixture) -> Mixture:
        """Return a posterior on the scale of the data."""
        if not fit.rates:
            return law
        rates, slopes = as_rates(law.means)
        variances = (slopes * law.sds) ** 2
        if self.data.scale.ratio:
            rates, variances = kernels.logarithm.value(rates + 1e-150, variances)
        return Mixture(law.weights, rates, np.sqrt(variances))

    def _of_arms(self, index: Indices, summary: Callable[[Fit], Sequence[Floats]]) -> list[Floats]:
        return gather(self._fits, index.shape[1], lambda fit, some: summary(fit.at(index[fit.rows, some])))

    def _arm_means(self, index: Indices) -> Floats:
        return self._of_arms(index, lambda fit: [self._outward(fit, fit.posterior()).mean])[0]

    @property
    def _everyone(self) -> Indices:
        return np.broadcast_to(np.arange(self.arms.shape[1]), self.arms.shape)

    @cached_property
    def _means(self) -> Floats:
        return self.data.competing(self._arm_means(self._everyone))

    def mean(self, index: Indices) -> Floats:
        """Return the posterior means. That of a difference is the difference of its arms'."""
        baseline = self.data.baseline
        if self._own is None:
            return np.take_along_axis(self.data.competing(self.arms), index, 1)
        if baseline is None:
            return self._arm_means(index)
        if baseline.controls is None or 2 * index.shape[1] > self.arms.shape[1]:
            return np.take_along_axis(self._means, index, 1)
        return self._arm_means(baseline.kept[index]) - self._arm_means(baseline.controls[index])

    @cached_property
    def _differences(self) -> Differences:
        def summary(fit: Fit) -> Arms:
            law, items = fit.posterior(), fit.items
            # Two arms at the prior's point are equal only if they have one centre.
            alike = (1 - fit.centre.trend.believed) * (self.design.covariates is None)
            flat = fit.se * np.sqrt(1 + items.level / items.noise)
            spreads = self._outward(fit, law).sd, fit.se, law.sd, fit.posterior(deviations=True).sd, flat
            return Arms(law.weights @ fit.points * alike, items.share, *spreads)

        assert self.data.baseline and self._own is not None
        arms = Arms(*self._of_arms(self._everyone, summary))
        return differences(self.data.baseline, arms, self._means, self._own, self.data.se)

    def _laws(self, fit: Fit, index: Indices) -> tuple[Mixture, Mixture]:
        """Return the posteriors of some items of a fit's rows: as they are, and widened for its error."""
        data, own, se = self.data, np.asarray(self._own), self.data.se[index]
        fit = fit.at(arms := index if data.baseline is None else data.baseline.kept[index])
        if data.baseline is not None:
            parts = (np.take_along_axis(each[fit.rows], index, 1) for each in self._differences)
            law = Differences(*parts).mixture(fit.posterior(deviations=True), fit.points)
        else:
            law = self._outward(fit, fit.posterior())
            if own is not data.se:
                shared = own[index] * np.sqrt(np.maximum((se / own[index]) ** 2 - 1, 0))
                law = law._replace(sds=np.hypot(law.sds, shared[..., None]))
        se, items = (se if fit.rates else se * fit.se / own[arms])[..., None], fit.items
        # A difference has one more component, in front, which is a point like the first of the prior's.
        unresolved = (
            UNRESOLVED * fit.unresolved[:, None, np.arange(-bool(data.baseline), fit.points.size).clip(0)]
        )
        noise = ((items.noise + items.doubt) / items.stretch**2)[..., None]
        least, kept = unresolved / (unresolved + noise), (law.sds / se) ** 2
        widened = np.maximum(kept, least) + least * np.maximum(1 - kept, 0)
        return law, law._replace(sds=se * t_spread(data.noise.df or np.inf) * np.sqrt(widened))

    def summaries(
        self, index: Indices, summary: Callable[[Mixture, Mixture], Sequence[Floats]]
    ) -> list[Floats]:
        """Return what `summary` makes of the posteriors, and of those widened for the error of the fit."""
        if self._own is None:
            se = self.data.se[index][..., None]
            law = Mixture(np.ones(se.shape), self.mean(index)[..., None], se)
            return [*summary(law, law)]
        return gather(
            self._fits, index.shape[1], lambda fit, at: summary(*self._laws(fit, index[fit.rows, at]))
        )

    def mixture(self, index: Indices) -> Mixture:
        """Return the posteriors as `(weights, means, sds)` of normal components. An sd may be 0."""
        return Mixture(*self.summaries(index, lambda law, widened: law))

    def replication(self, index: Indices, new_se: Floats, alpha: float) -> Floats:
        """Return the chance that a new estimate of each item is significant with the same sign."""
        observed, chances = (
            np.take_along_axis(self.data.competing(self.arms), index, 1),
            np.empty(index.shape),
        )
        for start in range(0, index.shape[1], MIXTURES_AT_ONCE):
            at = np.s_[:, start : start + MIXTURES_AT_ONCE]
            new = np.broadcast_to(new_se, index.shape)[at]
            chances[at] = self.mixture(index[at]).replicates(observed[at], new, alpha)
        return chances


def posterior(data: Estimates, arms: Floats | None = None) -> Posterior:
    """Return the items' posteriors. `arms`, with a row for each data set, replaces `data.arms.x`."""
    return Posterior(data, data.arms.x[None] if arms is None else arms)
