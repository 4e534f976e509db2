"""The selected items, measured again independently."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices, positive, scalar
from ...kernels import second_measurement as kernels
from ...model import Estimates
from ...model.dependence import Independent, Noise
from ..shrinkage import Posterior, posterior
from .target import Estimator, Target, matched


class Weights(NamedTuple):
    """The weights `first` and `second` add the stages' standardised errors up to that of their mean."""

    first: Floats
    second: Floats
    share: Floats
    se: Floats


@dataclass(frozen=True, eq=False)
class FollowUp(Target):
    """A follow-up. `planned_se` is its standard error as planned before the first result, if that changed."""

    planned_se: float | None = None

    kind = "follow-up"

    @cached_property
    def weights(self) -> Weights:
        se, again = self.own(self.first.se), self.noise.se
        planned = again if self.planned_se is None else self.planned_se
        first, second, share, mean_se = kernels.two_stages.value(again / se, planned / se)
        return Weights(first, second, share, mean_se * se)

    def shown(self, x: Floats, second: Floats) -> Floats:
        return x + self.weights.share * (second - x)

    @property
    def shown_noise(self) -> Noise:
        return Independent(self.weights.se)

    @cached_property
    def noise(self) -> Noise:
        """The errors of the follow-up, each by itself. An item that has none borrows another's."""
        own, places = self.second.noise, self.own(self.places.clip(0))
        return Independent(own.se[places], df=own.df, law=own.law and own.law.subset(places.ravel()))

    def estimator(self, arms: Floats | None, second_arms: Floats | None) -> Estimator:
        return Updated(posterior(self.first, arms), np.nan_to_num(self.values(second_arms)), self.noise.se)


class Updated(NamedTuple):
    """The posterior after the first stage, updated by the `values` of the second, with errors `se`."""

    before: Posterior
    values: Floats
    se: Floats

    def mean(self, index: Indices) -> Floats:
        weights, means, sds = self.before.mixture(index)
        values, se = np.take_along_axis(self.values, index, -1)[..., None], self.se[index][..., None]
        gaps, spreads = (means - values) / se, sds / se
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(weights) + kernels.log_evidence.value(gaps, spreads)
            weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
            shift = np.vecdot(weights, kernels.pull.value(gaps, spreads)) / weights.sum(axis=-1)
        return values[..., 0] + se[..., 0] * shift

    @property
    def note(self) -> str:
        return "Estimates are posterior means given both stages, under a prior fitted to the first."


def read_followup(first: Estimates, second: Estimates, planned_se: object) -> FollowUp:
    """Return the target for the follow-up `second`, which may hold the selected items alone."""
    if first.scale.ratio != second.scale.ratio:
        raise ValueError(
            "followup= must be on the scale of the estimates, but only one of them holds ratios."
        )
    if first.baseline and first.baseline.controls is None and len(first) != len(second):
        raise ValueError("a difference from the mean of all the items needs all of them in followup= too.")
    planned = None if planned_se is None else scalar("planned_se", positive("planned_se", planned_se))
    return FollowUp(first, second, matched(first, second, "followup"), planned)
