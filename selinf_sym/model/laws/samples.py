"""Means of raw observations, which may be skewed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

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
# Hall's limit leaps to 4 t where the skewness times t nears 1. It is held to exponential growth at this rate,
# at which 10 lognormal samples of 10 cover 0.968. At 0.55 they cover 0.958, and without the hold 0.994.
GROWTH = 0.6
# A part may gain this share of its degrees of freedom from others. With 0.5, two parts on 3 each
# miss 1.19 times too often at a tail of 0.0025 and the worst ratio of their variances; with this, 1.03 times.
SHARED_DF = 0.3
# A part with less than this share of the variance, at equal spreads, says nothing of the degrees of freedom.
MINOR = 0.05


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
    """Return the t quantile, widened for a skewness towards the limit."""
    return widened(t_quantile(df, z), skewness)


def widened(t: Floats, skewness: Reals) -> Floats:
    """Return the limit that Hall's transformation gives a quantile t, but no further out than is needed."""
    # Past this skewness, where the limit is about 4 times as far, more would bring it back.
    a = np.clip(skewness, 0, kernels.hall_peak.value(np.abs(t)))
    shifted, towards = t + np.maximum(skewness, 0) / 6, np.maximum(skewness, 0)
    enough = shifted * np.exp(np.minimum(GROWTH * towards * shifted, 2))
    return np.where(t > 0, np.minimum(kernels.hall_limit.value(t, a), enough), t)


class Part(NamedTuple):
    """One of the independent parts of an error, with its `share` of the variance.

    `expected` is its share if all the observations have one spread. `skewness` is towards the limit.
    """

    df: Floats
    share: Floats
    expected: Floats
    skewness: Floats


def joined_quantile(parts: Sequence[Part], z: Reals) -> Floats:
    """Return the quantile of a sum of parts over its standard error.

    Their own quantiles in quadrature (Banerjee) are safe but long, and Welch's degrees of freedom miss up to
    20 times too often in the far tail. Between them, parts of like df gain a little from each other. A part's
    skewness counts for less in the sum, unless the part is most of it, or might have been.
    """
    welch = 1 / np.maximum(sum(it.share**2 / it.df for it in parts), 1e-300)
    fewest = reduce(np.minimum, (np.where(it.expected > MINOR, np.minimum(it.df, 1e9), 1e9) for it in parts))
    most = reduce(np.maximum, (np.where(it.expected > MINOR, it.df, 1) for it in parts))
    square = np.zeros(())
    for df, share, expected, skewness in parts:
        own, gain = t_quantile(df, z), (fewest / most) ** 2 * np.clip(welch / df - 1, 0, 1)
        t = own + gain * (t_quantile(df * (1 + SHARED_DF), z) - own)
        square = square + share * widened(t, skewness * np.sqrt(np.maximum(share, expected))) ** 2
    return np.copysign(np.sqrt(square), z)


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

    @cached_property
    def nearly_normal(self) -> bool:
        return is_nearly_normal(self.df, np.maximum(np.abs(self.own), np.abs(self.pooled)))

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return self.se[index] * skewed_quantile(self.df[index], z, self._towards(index, side))

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        if self.nearly_normal:  # there is nothing to gain, and ranks need this for every pair
            return super().difference_reach(first, second, z, side)
        se, n = np.hypot(self.se[first], self.se[second]), self.n[first] + self.n[second]
        arms = (first, side), (second, -side)
        parts = [
            Part(self.df[at], (self.se[at] / se) ** 2, 1 - self.n[at] / n, self._towards(at, to))
            for at, to in arms
        ]
        return se * joined_quantile(parts, z)

    def _towards(self, index: Indices, side: int) -> Floats:
        return np.maximum(side * self.own[index], side * self.pooled[index])

    def subset(self, kept: Indices) -> Law:
        return Skewed(self.se[kept], self.df[kept], self.n[kept], self.own[kept], self.pooled[kept])

    def within(self, codes: Indices) -> "Skewed":
        """Pool the skewness of one observation over each group.

        The average of a few samples is too low as well, and is raised: by half for one sample, which takes
        30 lognormal observations from a coverage of 0.937 to 0.96.
        """
        average = group_sums(self.own * self.n**1.5, codes) / group_sums(self.n, codes)
        return replace(self, pooled=(1 + 0.5 / np.bincount(codes)[codes]) * average / np.sqrt(self.n))
