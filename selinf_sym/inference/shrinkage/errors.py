"""The standard errors that the prior is fitted with, when they are themselves estimates."""

import numpy as np
from scipy.special import digamma, polygamma

from ..._validate import Floats, Reals
from ...model.dependence import Noise
from ...model.laws.means import Student
from ...model.laws.ratios import Logarithms
from ...model.laws.samples import Skewed


def t_spread(df: Reals) -> Floats:
    """Return the standard deviation of Student's law, held finite for 2 degrees of freedom or fewer."""
    return np.sqrt(1 + 2 / np.maximum(np.subtract(df, 2), 0.5))


def moderation(noise: Noise) -> Floats | float:
    """Return the factors that take standard errors to their posterior root mean squares (Smyth 2004).

    An item whose variance is small by luck would otherwise pass for a clear effect: with 4 observations
    each, intervals covered 0.68 of the top tenth.
    """
    noise = noise.law.linear if isinstance(noise.law, Logarithms) else noise
    if not isinstance(noise.law, Student | Skewed):
        return 1.0
    df, p = np.minimum(noise.law.df, 1e9), noise.se.size
    halves, place = np.unique(df / 2, return_inverse=True)
    bias, luck = (digamma(halves) - np.log(halves))[place], polygamma(1, halves)[place].mean()
    # The variance of one observation, if the degrees of freedom come from the size of a sample.
    logarithms = 2 * np.log(noise.se) + np.log1p(df)
    excess = logarithms - np.mean(logarithms - bias)
    # Few items cannot show that their variances are alike, so the spread is raised by its own error.
    spread = max(np.sum((excess - bias) ** 2) / max(p - 1, 1) - luck, 0) + luck * 2 / max(p - 1, 1e-3)
    prior_df = 2 / spread + 1 / (1 + spread)
    pooled = (df + prior_df * np.exp(np.minimum(-excess, 100))) / (df + prior_df)
    return np.sqrt(pooled) * t_spread(df + prior_df)
