"""Means of raw observations, which may be skewed."""

from dataclasses import dataclass, replace

import numpy as np

from ..._validate import Floats, Indices, Reals
from ...kernels import laws as kernels
from ..dependence import Independent, Noise
from ..grouping import group_sums
from ..labels import Labels
from .counts import from_counts
from .law import Law
from .means import NEARLY_NORMAL_DF, t_quantile

# Up to this skewness of a mean, the limit for one item in 1000 moves by a tenth.
SLIGHT_SKEWNESS = 0.07


def from_samples(values: Floats, group: Indices, labels: Labels) -> tuple[Floats, Noise]:
    """Return each group's mean and its error. `group` holds each observation's position in `labels`.

    Observations that are all 0 or 1 are counts.
    """

    def total(terms: Floats | None) -> Floats:
        return np.bincount(group, terms, len(labels)).astype(float)

    n = total(None)
    if is_binary(values):
        return from_counts(total(values), n)
    if n.min() < 2:
        raise ValueError(
            f"the group '{labels[n.argmin()]}' has fewer than 2 observations, so its error cannot be "
            "estimated. Leave it out."
        )
    # Measured from one of its own observations, a group that does not vary has residuals of exactly 0.
    origin = np.empty(n.size)
    origin[group] = values
    residuals = values - origin[group]
    shift = total(residuals) / n
    residuals -= shift[group]
    unit = total(np.abs(residuals)) / n
    if not unit.all():
        raise ValueError(
            f"all the observations of the group '{labels[unit.argmin()]}' are equal, so its error cannot be "
            "estimated. Leave it out."
        )
    residuals /= unit[group]
    squares = residuals * residuals
    law = sample_law(n, unit, total(squares), total(squares * residuals))
    return origin + shift, Independent(law.se, law=law)


def sample_law(n: Floats, unit: Reals, squares: Floats, cubes: Floats) -> "Skewed":
    """Return the law of means of samples, from the sums of powers of their residuals over `unit`."""
    own = skewness(n, squares, cubes)
    return Skewed(unit * np.sqrt(squares / n / (n - 1)), n - 1, n, own, own).within(np.zeros(n.size, np.intp))


def skewness(n: Reals, squares: Floats, cubes: Floats) -> Floats:
    """Return the skewness of a mean of n observations, from the sums of powers of their residuals."""
    ratio = np.clip(cubes / np.maximum(squares, 1e-100) ** 1.5, -1, 1)
    return ratio * np.sqrt(n * (n - 1)) / np.maximum(n - 2, 1)


def is_binary(values: Floats) -> bool:
    """Return whether every value is 0 or 1."""
    return bool(((values == 0) | (values == 1)).all())


def is_nearly_normal(df: Floats, skewness: Floats) -> bool:
    """Return whether estimates with these degrees of freedom and this skewness are all close to normal."""
    return bool(df.min() >= NEARLY_NORMAL_DF and np.abs(skewness).max() <= SLIGHT_SKEWNESS)


def skewed_quantile(df: Reals, z: Reals, skewness: Reals) -> Floats:
    """Return the t quantile, widened by Hall's transformation for a skewness towards the limit."""
    t = t_quantile(df, z)
    # Past this skewness, where the limit is about 4 times as far, more would bring it back.
    a = np.clip(skewness, 0, kernels.hall_peak.value(np.abs(t)))
    return np.where(t > 0, kernels.hall_limit.value(t, a), t)


@dataclass(frozen=True, eq=False)
class Skewed(Law):
    """Independent means of `n` observations, each with its `own` skewness and a `pooled` one.

    A sample that has missed the long tail shows too little skewness, just when its limit is at risk. So each
    is allowed whichever of the two is the greater threat.
    """

    se: Floats
    df: Floats
    n: Floats
    own: Floats
    pooled: Floats

    kind = "samples"
    description = "means of raw observations"
    assumption = "the observations are independent"

    @property
    def fewest_df(self) -> float:
        return float(self.df.min())

    @property
    def nearly_normal(self) -> bool:
        return is_nearly_normal(self.df, np.maximum(np.abs(self.own), np.abs(self.pooled)))

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        towards = np.maximum(side * self.own[index], side * self.pooled[index])
        return self.se[index] * skewed_quantile(self.df[index], z, towards)

    def subset(self, kept: Indices) -> Law:
        return Skewed(self.se[kept], self.df[kept], self.n[kept], self.own[kept], self.pooled[kept])

    def within(self, codes: Indices) -> "Skewed":
        """Pool the skewness of one observation over each group.

        The average of a few samples is too low as well, and is raised: by half for one sample, which takes
        30 lognormal observations from a coverage of 0.937 to 0.96.
        """
        average = group_sums(self.own * self.n**1.5, codes) / group_sums(self.n, codes)
        return replace(self, pooled=(1 + 0.5 / np.bincount(codes)[codes]) * average / np.sqrt(self.n))
