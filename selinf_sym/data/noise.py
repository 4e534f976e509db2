"""The law of the errors: independent, sharing a control arm, or with a full covariance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices, finite, floats, require, scalar

MAX_CORRELATED = 5000
# Four such entries add up to the covariance of two differences without overflow.
MAX_VARIANCE = 1e300
# Differences this small, relative to the standard errors, are the rounding of a fitted covariance.
ROUNDING = 1e-12
# Asymmetry and negative eigenvalues of a correlation matrix up to this size are forgiven.
SLACK = 1e-8


@dataclass(frozen=True, eq=False)
class Noise:
    """Normal errors of p items.

    `se` holds the marginal standard errors. With neither `cov` nor `shared`, the errors are independent.
    For differences from a control, `arms` holds the standard errors before subtraction, the control's last.
    If the arms are independent, error i is the sum of its `own` and the control's, which is `shared`. With
    `df`, the covariance is known up to one factor, estimated independently on that many degrees of freedom.
    """

    se: Floats
    cov: Floats | None = None
    df: float | None = None
    arms: Floats | None = None
    shared: float = 0.0

    @property
    def independent(self) -> bool:
        return self.cov is None and not self.shared

    @property
    def own(self) -> Floats:
        return self.se if self.arms is None else self.arms[:-1]

    @cached_property
    def equal(self) -> bool:
        """Whether all items have one standard error."""
        return bool(np.ptp(self.se) <= ROUNDING * self.se[0])

    def correlation(self) -> Floats:
        """Return the correlation matrix of errors that have a full covariance."""
        assert self.cov is not None
        return self.cov / self.se / self.se[:, None]

    def subset(self, kept: Indices) -> "Noise":
        """Return the errors of the items numbered `kept`, before any control is subtracted."""
        if self.cov is None:
            return Noise(self.se[kept], df=self.df)
        return correlated(self.cov[np.ix_(kept, kept)], self.df)

    def against(self, control: int, kept: Indices) -> "Noise":
        """Return the errors of the differences between the items numbered `kept` and the control."""
        # A lone difference is one item with one error.
        arms = self.se[np.append(kept, control)] if kept.size > 1 else None
        if self.cov is None:
            shared = float(self.se[control])
            return Noise(
                np.hypot(self.se[kept], shared), None, self.df, arms, 0.0 if arms is None else shared
            )
        column = self.cov[kept, control]
        cov = self.cov[np.ix_(kept, kept)] - (column + column[:, None]) + self.cov[control, control]
        if (cov.diagonal() <= ROUNDING * self.cov[control, control]).any():
            raise ValueError(
                "an item has the same error as the control, so their difference has no variance."
            )
        return replace(correlated(cov, self.df), arms=arms)


def correlated(cov: Floats, df: float | None) -> Noise:
    """Return the errors with a valid covariance, as independent ones if it is diagonal."""
    noise = Noise(np.sqrt(cov.diagonal()), cov, df=df)
    if np.count_nonzero(np.abs(noise.correlation()) > ROUNDING) == len(cov):
        return Noise(noise.se, df=df)
    return noise


def degrees_of_freedom(df: Any) -> float | None:
    """Return `df` as a number that is at least 1, or None for a known variance."""
    value = np.inf if df is None else scalar("df", floats("df", df))
    if value < 1:
        raise ValueError(f"df must be at least 1, got {df}.")
    return None if value == np.inf else value


def covariance(cov: Any, p: int) -> Floats:
    """Return `cov` as a symmetric positive semidefinite p by p matrix with a positive diagonal."""
    if p > MAX_CORRELATED:
        raise ValueError(f"{p} items with a full covariance are past the limit of {MAX_CORRELATED}.")
    matrix = finite("cov", cov)
    if matrix.shape != (p, p):
        hint = " Pass standard errors as se=." if matrix.size in (1, p) else ""
        raise ValueError(f"cov must be a {p} by {p} matrix, got shape {matrix.shape}.{hint}")
    require("the diagonal of cov", matrix.diagonal(), matrix.diagonal() > 0, "positive")
    require("cov", matrix, np.abs(matrix) <= MAX_VARIANCE, f"at most {MAX_VARIANCE:g} in size")
    with np.errstate(over="ignore"):
        correlation = np.clip(Noise(np.sqrt(matrix.diagonal()), matrix).correlation(), -2, 2)
    i, j = divmod(int(np.argmax(np.abs(correlation - correlation.T))), p)
    if abs(correlation[i, j] - correlation[j, i]) > SLACK:
        raise ValueError(
            f"cov must be symmetric, but cov[{i}, {j}] = {matrix[i, j]} and cov[{j}, {i}] = {matrix[j, i]}."
        )
    try:
        square_root(correlation)
    except np.linalg.LinAlgError:
        raise ValueError(
            "cov must be positive semidefinite, but it gives some combination of the items a negative "
            "variance. If it is a singular matrix that was rounded, pass more digits."
        ) from None
    return matrix if (matrix == matrix.T).all() else matrix / 2 + matrix.T / 2


def square_root(correlation: Floats) -> Floats:
    """Return a Cholesky factor of a correlation matrix that may be singular, adding SLACK to its diagonal."""
    lifted = correlation.copy()
    np.fill_diagonal(lifted, 1 + SLACK)
    return np.linalg.cholesky(lifted).astype(np.float64, copy=False)
