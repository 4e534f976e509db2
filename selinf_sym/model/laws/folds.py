"""Out-of-fold scores, whose examples are not quite independent, since each also trains the others' models."""

from dataclasses import dataclass, replace

import numpy as np

from ..._validate import Floats, Indices, Reals
from ..dependence import Noise, correlated, covariance_of
from .law import Law, RelativeLaw

# Each pair of examples counts twice, as a test and a training example and the other way round. That can
# double the variance. Without this allowance, four nearest-neighbour rules on pure noise covered 0.887.
ALLOWANCE = 2**0.5


def cross_validated(noise: Noise) -> Noise:
    """Return the errors of mean scores, widened for their being out of fold."""
    law = noise.law and Folds(noise.law, np.arange(noise.se.size))
    return replace(correlated(ALLOWANCE**2 * covariance_of(noise), None), law=law)


@dataclass(frozen=True, eq=False)
class Folds(RelativeLaw):
    """The `arms` themselves, with limits that lie further out."""

    kind = "cross-validation"
    description = "out-of-fold scores"

    @property
    def rates(self) -> bool:  # type: ignore[override]
        return self.arms.rates

    @property
    def bounds(self) -> tuple[float, float]:
        return self.arms.bounds

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return self.arms.reach(self.kept[index], ALLOWANCE * z, side)

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        return super().difference_reach(first, second, ALLOWANCE * z, side)

    def centred(self, codes: Indices) -> Law:
        return Folds(super().centred(codes), np.arange(codes.size))
