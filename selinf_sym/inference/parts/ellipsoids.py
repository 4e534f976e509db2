"""The shape of every confidence set."""

from typing import NamedTuple

import numpy as np

from ..._validate import Floats
from ...kernels import bayes_set


class Ellipsoids(NamedTuple):
    """Ellipsoids along the coordinate axes, as arrays of shape (..., k). NaN marks an undefined radius."""

    center: Floats
    semi_axes: Floats

    def contains(self, theta: Floats) -> "np.typing.NDArray[np.bool_]":
        """Tell which of the closed sets hold `theta`. An undefined one holds nothing."""
        with np.errstate(all="ignore"):
            offset = theta - self.center
            scaled = np.where(offset == 0, 0 * np.sign(self.semi_axes), offset / self.semi_axes)
            return np.einsum("...j,...j->...", scaled, scaled) <= 1

    def log_volume(self) -> Floats:
        """Return the natural log of each volume."""
        with np.errstate(all="ignore"):
            return bayes_set.log_volume.value(self.semi_axes.shape[-1], np.log(self.semi_axes).sum(-1))
