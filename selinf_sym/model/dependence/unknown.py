"""Errors that may depend on each other in any way, as a regression's coefficients or linked variants do."""

from dataclasses import dataclass

import numpy as np

from ..._validate import Floats, Indices
from ..grouping import group_sums
from ..laws.law import Dependent
from .noise import Noise


@dataclass(frozen=True, eq=False)
class Unknown(Noise):
    """Only the marginal errors are known. That of a difference is taken as the sum of its parts'."""

    kind = "unknown"
    given = "normal with the standard errors given, however they are correlated"

    def __post_init__(self) -> None:
        if self.law is not None and not isinstance(self.law, Dependent):
            object.__setattr__(self, "law", Dependent(self.law, np.arange(self.se.size)))

    def slopes(self, index: Indices) -> Floats:
        raise ValueError("the correlations of these errors are unknown. Give them as cov=.")

    def design_effects(self) -> Floats:
        return np.full(self.se.shape, float(self.se.shape[-1]))

    def against(self, controls: Indices, kept: Indices) -> Noise:
        law = self.law and self.law.against(controls, kept)
        return Unknown(self.se[kept] + self.se[controls], df=self.df, law=law)

    def centred(self, codes: Indices) -> Noise:
        sizes, law = np.bincount(codes)[codes], self.law and self.law.centred(codes)
        return Unknown(self.se + (group_sums(self.se, codes) - 2 * self.se) / sizes, df=self.df, law=law)
