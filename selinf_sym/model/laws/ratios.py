"""Logarithms of positive means, whose differences are the logarithms of ratios such as a relative lift."""

from dataclasses import dataclass, replace

import numpy as np

from ..._validate import Floats, Indices, Reals
from ...kernels import laws as kernels
from ..dependence import Correlated, Noise, Unknown
from .law import ABOVE, BELOW, Law
from .means import t_quantile

# A logarithm is nearly normal while the standard error is at most this share of the mean.
SLIGHT_ERROR = 0.2


def least_ratio(below: Floats, above: Floats, correlation: Reals) -> Floats:
    """Return Fieller's lower limit of a ratio, as a share of its observed value.

    The numerator's lower limit and the denominator's upper limit lie these shares of their values away.

    >>> least_ratio(np.array([0.2, 1.5]), np.array([0.0, 0.1]), 0.0)
    array([0.8, 0. ])
    """
    inside = below < 1
    return inside * kernels.fieller.value(below * inside, above, correlation * inside)


def logarithms(x: Floats, noise: Noise) -> tuple[Floats, Noise]:
    """Return the logarithms of positive values and their errors. A count of 0 is taken as half a success."""
    counts = noise.law and noise.law.counts
    positive = np.where(x > 0, x, 0.5 / (counts[1] + 0.5)) if counts else x
    linear = replace(noise, law=noise.law and noise.law.continuous())
    scaled = replace(noise, se=noise.se / positive, df=None, law=Logarithms(x, positive, linear))
    if isinstance(scaled, Correlated):
        scaled = replace(scaled, cov=scaled.cov / positive / positive[:, None])
    return np.log(positive), scaled


@dataclass(frozen=True, eq=False)
class Logarithms(Law):
    """The logarithms of `positive`, which stand for the values `x` with the errors `linear`."""

    x: Floats
    positive: Floats
    linear: Noise

    @property
    def kind(self) -> str:
        return "ratios of counts" if self.counts else "ratios"

    @property
    def description(self) -> str:
        return f"ratios of {self.linear.law.description if self.linear.law else 'estimates'}"

    @property
    def assumption(self) -> str:
        law = self.linear.law
        return (
            f"{law.assumption if law else 'the errors are ' + self.linear.given}, and the means are positive"
        )

    @property
    def counts(self) -> tuple[Floats, Floats] | None:
        return self.linear.law.counts if self.linear.law else None

    @property
    def nearly_normal(self) -> bool:
        law = self.linear.law
        steady = law.nearly_normal if law else self.fewest_df >= 100
        return steady and bool(self.counts or (self.linear.se <= SLIGHT_ERROR * self.positive).all())

    @property
    def correlation_df(self) -> float:
        return self.linear.law.correlation_df if self.linear.law else np.inf

    @property
    def fewest_df(self) -> float:
        return self.linear.law.fewest_df if self.linear.law else self.linear.df or np.inf

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        with np.errstate(divide="ignore"):
            return side * np.log1p(np.maximum(side * self._share(index, z, side), -1))

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        """Return the distance to Fieller's limit, from each mean's own limits (Donner and Zou)."""
        top, bottom = (first, second) if side == BELOW else (second, first)
        below, above = self._share(top, z, BELOW), self._share(bottom, z, ABOVE)
        with np.errstate(divide="ignore"):
            return -np.log(least_ratio(below, above, self._correlation(top, bottom, z)))

    def arm_skew(self, index: Indices) -> Floats:
        return self.linear.law.arm_skew(index) if self.linear.law else self.skew(index)

    def subset(self, kept: Indices) -> Law:
        return Logarithms(self.x[kept], self.positive[kept], self.linear.subset(kept))

    def _share(self, index: Indices, z: Reals, side: int) -> Floats:
        """Return the distance to each mean's limit, as a share of the mean."""
        return (self._distance(index, z, side) + side * (self.x - self.positive)[index]) / self.positive[
            index
        ]

    def _distance(self, index: Indices, z: Reals, side: int) -> Floats:
        if self.linear.law is not None:
            return self.linear.law.reach(index, z, side)
        return self.linear.se[index] * (z if self.linear.df is None else t_quantile(self.linear.df, z))

    def _correlation(self, top: Indices, bottom: Indices, z: Reals) -> Reals:
        """Return the correlation at which a ratio is significant just when the difference is.

        It is kept from rising past the true one, as where one mean's skewness stretches its own limit.
        """
        noise = self.linear
        if isinstance(noise, Unknown):
            return -1.0
        true = noise.correlation()[top, bottom].clip(-1, 1) if isinstance(noise, Correlated) else 0.0
        if noise.law is None:
            return true
        a, b = self._distance(top, z, BELOW), self._distance(bottom, z, ABOVE)
        joined = noise.law.difference_reach(top, bottom, z, BELOW)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(a * b > 0, (a / b + b / a - (joined / a) * (joined / b)) / 2, -1).clip(-1, true)
