"""The posterior of a difference from a control or from the mean, from the posteriors of the arms.

A difference is a multiple of its arm's deviation from the level of the other arms, plus a contrast of those
others. The first has an exact mixture, and the second is taken as normal. With two arms there is no second.
"""

from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Mask
from ...estimators.prior import Mixture
from ...model.estimates import Baseline
from ...model.grouping import group_sums


class Arms(NamedTuple):
    """What a difference needs of each arm's posterior.

    That is its chance of lying at a point of the prior, its share in its group's level, and its standard
    deviations. `sd` is on the data's scale and the rest are on the fit's: the arm's error, its posterior, and
    the posterior of its deviation from the others' level, under the fitted prior and under a flat one.
    """

    point: Floats
    share: Floats
    sd: Floats
    se: Floats
    fitted_sd: Floats
    deviation_sd: Floats
    flat_sd: Floats


class Differences(NamedTuple):
    """Each difference's mean, its chance of being exactly 0, its multiple, and its contrast's sd."""

    mean: Floats
    null: Floats
    multiple: Floats
    contrast: Floats

    def mixture(self, deviation: Mixture, points: Mask) -> Mixture:
        """Return the posterior, given the arm's deviation and which of its components are `points`."""
        mean, null, _, contrast = (each[..., None] for each in self)
        weights, means, sds = deviation.times(self.multiple)
        weights = weights * np.maximum(1 - points * null / (weights @ points + 1e-300)[..., None], 0)
        # The other components make up the mean. Where they weigh next to nothing, the point helps them.
        shift = (mean - np.vecdot(weights, means)[..., None]) / np.maximum(1 - null, 0.1)
        point = null, shift * np.maximum(null - 0.9, 0) / np.maximum(null, 0.9), 0 * null
        rest = weights, means + shift, np.hypot(sds, contrast)
        return Mixture(*(np.concatenate(each, axis=-1) for each in zip(point, rest, strict=True)))


def differences(base: Baseline, arms: Arms, means: Floats, own_errors: Floats, se: Floats) -> Differences:
    """Return what the differences need, given their posterior `means` and their standard errors `se`.

    Arms lie at the point together as often as they can, which errs towards a high false sign rate. The two
    parts are not quite independent, so both are scaled to give the standard error under a flat prior.
    """
    own, codes = Arms(*(each[:, base.kept] for each in arms)), base.arms.codes
    if base.controls is None:
        sizes = np.bincount(codes)
        size = sizes[codes]

        def others(weights: Floats, sds: Floats) -> Floats:
            return sds.max() * np.sqrt(group_sums((weights * sds / sds.max()) ** 2, codes))[..., base.kept]

        def plain(sds: Floats) -> Floats:
            return np.hypot(others(1 / size, sds), (np.sqrt(1 - 2 / size) * sds)[..., base.kept])

        contrast, flat = (others(1 / size - arms.share, it) for it in (arms.deviation_sd, arms.flat_sd))
        null = np.sort(codes + 1j * arms.point).imag[:, (sizes.cumsum() - sizes)[codes[base.kept]]]
        multiple = 1 - 1 / size[base.kept]
    else:
        other, controls = Arms(*(each[:, base.controls] for each in arms)), base.controls

        def plain(sds: Floats) -> Floats:
            return np.hypot(sds[..., base.kept], sds[..., controls])

        left = (1 - own.share - other.share) * (1 - other.share) / np.maximum(1 - own.share, 1e-300)
        contrast, flat = (it * np.sqrt(left.clip(0, 1)) for it in (other.deviation_sd, other.flat_sd))
        null, multiple = np.minimum(own.point, other.point), np.ones(1)
    scale = plain(arms.se) / np.hypot(multiple * own.flat_sd, flat) * (plain(arms.sd) / plain(arms.fitted_sd))
    # Any dependence beyond a shared error scales the posterior as it scales the standard error.
    scale *= se / plain(own_errors)
    return Differences(means, null, multiple * scale, contrast * scale)
