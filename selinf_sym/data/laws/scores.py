"""Mean scores of items that all answered the same questions, which makes their errors correlated."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, finite
from ..law import Law
from ..noise import MAX_CORRELATED, Noise, correlated
from .counts import rate_errors
from .samples import is_binary, skewed_quantile


def from_scores(scores: Any, labels: Any) -> tuple[Floats, Noise]:
    """Return the mean of each column and their errors, from one row for each question."""
    scores = finite("scores", scores)
    if scores.ndim != 2 or len(scores) < 2 or not scores.size:
        raise ValueError(
            "scores must have a row for each of 2 or more questions and a column for each item, "
            f"got shape {scores.shape}."
        )
    n, p = scores.shape
    if p > MAX_CORRELATED:
        raise ValueError(f"{p} items with a full covariance are past the limit of {MAX_CORRELATED}.")
    means = scores.mean(axis=0)
    residuals = scores - means
    cov = residuals.T @ residuals / n / (n - 1)
    constant = np.flatnonzero(np.ptp(scores, axis=0) == 0)
    if is_binary(scores):
        cov[constant, constant] = rate_errors(n * means[constant], n) ** 2
    elif constant.size:
        raise ValueError(
            f"all the scores of '{labels[constant[0]]}' are equal, so its error cannot be estimated. "
            "Leave it out."
        )
    return means, replace(correlated(cov, None), law=Scores(residuals))


@dataclass(frozen=True, eq=False)
class Scores(Law):
    """Means of the columns of a matrix with independent rows. `residuals` is the matrix less its means."""

    residuals: Floats

    description = "mean scores"
    assumption = "the questions are an independent sample"
    basis = "this is approximate: the limits are t limits, widened for the skewness that the scores show"

    def reach(self, index: Indices, z: Any, side: int) -> Floats:
        columns = self.residuals[:, index]
        n, second, third = len(columns), (columns**2).sum(axis=0), (columns**3).sum(axis=0)
        skewness = third / np.maximum(second, 1e-100) ** 1.5
        return np.sqrt(second / n / (n - 1)) * skewed_quantile(n - 1, z, side * skewness)

    def subset(self, kept: Indices) -> Law:
        return Scores(self.residuals[:, kept])

    def against(self, control: int, kept: Indices) -> Law:
        return Scores(self.residuals[:, kept] - self.residuals[:, [control]])

    def centred(self, p: int) -> Law:
        return Scores(self.residuals - self.residuals.mean(axis=1, keepdims=True))
