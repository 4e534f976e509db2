"""The errors of a regression's coefficients together with its reference arm, whose coefficient is just 0."""

from dataclasses import dataclass, replace

import numpy as np

from ..._validate import Indices
from ..dependence import Correlated, Noise, Unknown, covariance_of
from .law import Dependent, Law
from .means import Student
from .sandwich import Sandwich


def with_reference(noise: Noise) -> Noise:
    """Return the errors of the coefficients, and then of the reference arm."""
    se, law = np.append(noise.se, 0), noise.law and _padded(noise.law)
    # A covariance has no room for variances that are each estimated on their own.
    if isinstance(noise, Unknown) or isinstance(law, Student):
        return UnknownArms(se, None, df=noise.df, law=law)
    return Correlated(se, np.pad(covariance_of(noise), (0, 1)), df=noise.df, law=law)


def _padded(law: Law) -> Law:
    if isinstance(law, Dependent):
        return _padded(law.arms.subset(law.kept))
    if isinstance(law, Student):
        return Student(np.append(law.se, 0), np.append(law.df, law.df.max()))
    if not isinstance(law, Sandwich):
        raise ValueError(f"{law.description} have no reference arm. Pass exclude='reference'.")
    return replace(
        law, contrasts=np.pad(law.contrasts, [(0, 1), (0, 0)]), skewness=np.pad(law.skewness, (0, 1), "edge")
    )


@dataclass(frozen=True, eq=False)
class UnknownArms(Unknown):
    """Errors of unknown dependence that keep the `arms` from before their mean was subtracted, if it was.

    The bound on a difference is much tighter for those, since the reference has no error.
    """

    arms: Noise | None

    def unshifted(self) -> Noise:
        return self.arms or Unknown(self.se, df=self.df, law=self.law)

    def against(self, controls: Indices, kept: Indices) -> Noise:
        return self.unshifted().against(controls, kept)

    def centred(self, codes: Indices) -> Noise:
        centred = self.unshifted().centred(codes)
        return UnknownArms(centred.se, self.unshifted(), df=centred.df, law=centred.law)

    def subset(self, kept: Indices) -> Noise:
        return replace(super().subset(kept), arms=self.arms and self.arms.subset(kept))  # type: ignore[call-arg]
