"""Estimates that each have a variance estimated on their own degrees of freedom."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..._validate import Floats, Indices, Reals, floats, require
from ..dependence import Independent, Noise
from .law import MAX_Z, Law

# With fewer degrees of freedom, adaptive limits lose coverage: 0.91 at 4 and 0.94 at 9.
NEARLY_NORMAL_DF = 100


def from_means(means: Floats, sd: Reals, n: Reals) -> tuple[Floats, Noise]:
    """Return the means of independent samples and their errors, from standard deviations and sizes."""
    return np.asarray(means, float), with_own_df(sd / np.sqrt(n), np.subtract(n, 1))


def with_own_df(se: Floats, df: Reals) -> Noise:
    """Return independent errors whose standard errors are each estimated on their own `df`."""
    df = floats("df", df)
    if df.shape not in ((), se.shape):
        raise ValueError(f"df must be one number or one for each of {se.size} items, got shape {df.shape}.")
    require("df", df, df >= 1, "at least 1")
    return Independent(se, law=None if np.isinf(df).all() else Student(se, np.broadcast_to(df, se.shape)))


def t_quantile(df: Reals, z: Reals) -> Floats:
    """Return the point of Student's distribution that has the tail Q(z) above it."""
    if np.size(df) > 1 and not np.ndim(z):
        distinct, place = np.unique(df, return_inverse=True)
        return t_quantile(distinct, np.array([z]))[place.reshape(np.shape(df))]
    return np.copysign(stdtrit(df, ndtr(-np.abs(z))), z)


def df_range(df: Floats) -> str:
    """Return "4 degrees of freedom", or "4 to 9 degrees of freedom"."""
    ends = dict.fromkeys(np.format_float_positional(end, 1, trim="-") for end in (df.min(), df.max()))
    return f"{' to '.join(ends)} degrees of freedom"


@dataclass(frozen=True, eq=False)
class Student(Law):
    """Independent normal errors, each with its own estimate of its variance."""

    se: Floats
    df: Floats

    kind = "own variances"

    @property
    def description(self) -> str:
        return f"estimates with variances of their own, on {df_range(self.df)}"

    @property
    def assumption(self) -> str:
        return f"the errors are independent and normal, with variances estimated on {df_range(self.df)}"

    @property
    def fewest_df(self) -> float:
        return float(self.df.min())

    @property
    def nearly_normal(self) -> bool:
        return bool(self.df.min() >= NEARLY_NORMAL_DF)

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return self.se[index] * t_quantile(self.df[index], z)

    def z_scores(self, x: Floats, se: Floats) -> Floats:
        t = np.abs(x / se)
        z = -ndtri(stdtr(self.df, -t))
        far = z > MAX_Z
        z[far] = MAX_Z * t[far] / t_quantile(self.df[np.nonzero(far)[-1]], MAX_Z)
        return np.copysign(z, x)

    def subset(self, kept: Indices) -> Law:
        return Student(self.se[kept], self.df[kept])
