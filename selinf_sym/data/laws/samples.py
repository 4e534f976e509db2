"""Means of raw observations, which may be skewed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, finite
from ..law import Law
from ..noise import Noise
from .counts import from_counts
from .means import t_quantile


def from_samples(values: Any, group: Indices, labels: Any) -> tuple[Floats, Noise]:
    """Return each group's mean and its error. `group` holds each observation's position in `labels`.

    Observations that are all 0 or 1 are counts.
    """
    values = finite("values", values)
    if values.shape != group.shape or values.ndim != 1:
        raise ValueError(f"values and groups must have one entry for each observation, got {values.shape}.")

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
    second, third = total(squares), total(squares * residuals)
    se = unit * np.sqrt(second / n / (n - 1))
    own = third / second**1.5
    pooled = np.average(own * np.sqrt(n), weights=n) / np.sqrt(n)
    law = Skewed(se, n - 1, np.minimum(own, pooled), np.maximum(own, pooled))
    return origin + shift, Noise(se, law=law)


def is_binary(values: Floats) -> bool:
    """Return whether every value is 0 or 1."""
    return bool(((values == 0) | (values == 1)).all())


def skewed_quantile(df: Any, z: Any, skewness: Any) -> Floats:
    """Return the t quantile, widened by Hall's transformation for a skewness towards the limit."""
    t = t_quantile(df, z)
    a = np.clip(skewness, 1e-6, 9 / 8 / np.maximum(t, 1))
    return np.maximum(t, 3 / a * (1 - np.cbrt(1 - a * (t + a / 6))))


@dataclass(frozen=True, eq=False)
class Skewed(Law):
    """Independent means, each with a skewness from `least` to `greatest`."""

    se: Floats
    df: Floats
    least: Floats
    greatest: Floats

    description = "means of raw observations"
    assumption = "the observations are independent"
    basis = "this is approximate: the limits are t limits, widened for the skewness that the samples show"

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        towards = np.maximum(side * self.least[index], side * self.greatest[index])
        return self.se[index] * skewed_quantile(self.df[index], z, towards)

    def subset(self, kept: Indices) -> Law:
        return Skewed(self.se[kept], self.df[kept], self.least[kept], self.greatest[kept])
