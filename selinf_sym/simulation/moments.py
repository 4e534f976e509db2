"""Means and standard errors that are built up chunk by chunk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, the mean and the root of the sum of squared deviations, for each of some quantities.

    Keeping the root lets volumes beyond 1e154 have a standard error.
    """

    count: Any
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """Summarise each row, leaving out NaN.

        >>> Moments.of(np.array([[1.0, np.nan, 3.0]])).se
        array([1.])
        """
        known = values == values
        count = np.count_nonzero(known, axis=-1)
        least, most = np.fmin.reduce(values, axis=-1), np.fmax.reduce(values, axis=-1)
        if count.min() < values.shape[-1]:
            values = np.where(known, values, 0)
        with np.errstate(all="ignore"):
            # With the largest size as the unit, no square overflows and a constant has no spread.
            scale = np.fmax(-least, most)
            scale = np.where((scale > 0) & (scale < np.inf), scale, 1)
            values = values / scale[:, None]
            mean = values.sum(-1) / np.maximum(count, 1)
            deviations = (values - mean[:, None]) * known
            return cls(count, mean * scale, np.sqrt(np.einsum("ij,ij->i", deviations, deviations)) * scale)

    def __add__(self, other: "Moments") -> "Moments":
        """Pool two samples (Chan, Golub and LeVeque, 1979)."""
        count = self.count + other.count
        share = other.count / np.maximum(count, 1)
        with np.errstate(all="ignore"):
            step = other.mean - self.mean
            mean = np.where(np.isfinite(step), self.mean + share * step, self.mean + other.mean)
            between = step * np.sqrt(self.count * share)
            return Moments(count, mean, np.hypot(np.hypot(self.spread, other.spread), between))

    @property
    def value(self) -> Floats:
        """The means, NaN where there was nothing to average."""
        return np.where(self.count > 0, self.mean, np.nan)

    @property
    def se(self) -> Floats:
        """The standard errors of the means, NaN for fewer than two values."""
        return self.spread / np.sqrt(np.where(self.count > 1, self.count * (self.count - 1.0), np.nan))
