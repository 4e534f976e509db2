"""Errors with a full covariance."""

from dataclasses import dataclass, replace

import numpy as np

from ..._validate import Floats, Indices, finite, require
from ..grouping import group_means
from .independent import Independent, SharedControl
from .noise import ROUNDING, Noise

MAX_CORRELATED = 5000
# Four such entries add up to the covariance of two differences without overflow.
MAX_VARIANCE = 1e300
# Asymmetry and negative eigenvalues of a correlation matrix up to this size are forgiven.
SLACK = 1e-8


@dataclass(frozen=True, eq=False)
class Correlated(Noise):
    """Any covariance `cov`, which may be singular. `correlated` makes one."""

    cov: Floats

    kind = "covariance"
    given = "normal with the covariance given"

    def correlation(self) -> Floats:
        return self.cov / self.se / self.se[:, None]

    def slopes(self, index: Indices) -> Floats:
        se = self.se[index][..., None]
        return self.cov[index] / se / se

    def design_effects(self) -> Floats:
        return np.abs(self.correlation()).sum(axis=1)

    def subset(self, kept: Indices) -> Noise:
        return replace(
            correlated(self.cov[np.ix_(kept, kept)], self.df), law=self.law and self.law.subset(kept)
        )

    def against(self, controls: Indices, kept: Indices) -> Noise:
        cross, shared = self.cov[np.ix_(kept, controls)], self.cov[np.ix_(controls, controls)]
        cov = self.cov[np.ix_(kept, kept)] - (cross + cross.T) + shared
        if (cov.diagonal() <= ROUNDING * shared.diagonal()).any():
            raise ValueError(
                "an item has the same error as the control, so their difference has no variance."
            )
        return replace(correlated(cov, self.df), law=self.law and self.law.against(controls, kept))

    def centred(self, codes: Indices) -> Noise:
        means = group_means(self.cov, codes)
        shared = group_means(means.T, codes)
        cov = self.cov - (means + means.T) + (shared + shared.T) / 2
        if (cov.diagonal() <= ROUNDING * self.cov.diagonal()).any():
            raise ValueError("an item has the same error as the mean, so their difference has no variance.")
        return replace(correlated(cov, self.df), law=self.law and self.law.centred(codes))

    def as_control(self) -> SharedControl | None:
        """Return errors whose covariances are all equal and positive as if they came from a control."""
        shared, variances = self.cov[0, 1], self.cov.diagonal()
        alike = np.abs(self.cov - shared) <= 1e-10 * shared
        np.fill_diagonal(alike, variances >= shared)
        if not alike.all():
            return None
        own, shared = np.sqrt(variances - shared), np.full(self.se.size, np.sqrt(shared))
        return SharedControl(self.se, own, None, shared, df=self.df, law=self.law)

    def own_errors(self) -> Floats | None:
        """Fit the covariance by least squares as a[i] + a[j] off the diagonal, and return what that leaves.

        That is exact when independent errors have any one error added to all, as a control or their mean is.

        >>> correlated(np.diag([1.0, 4, 9]) + 1, None).own_errors()
        array([1., 2., 3.])
        """
        p, variances = self.se.size, self.cov.diagonal()
        sums = self.cov.sum(axis=1) - variances
        own = variances - (2 * (sums - sums.sum() / (2 * p - 2)) / (p - 2) if p > 2 else sums)
        return np.sqrt(own) if (own > ROUNDING * variances).all() else None


def correlated(cov: Floats, df: float | None) -> Noise:
    """Return the errors with a valid covariance, as independent ones if it is diagonal."""
    noise = Correlated(np.sqrt(cov.diagonal()), cov, df=df)
    if np.count_nonzero(np.abs(noise.correlation()) > ROUNDING) == len(cov):
        return Independent(noise.se, df=df)
    return noise


def covariance_of(noise: Noise) -> Floats:
    """Return the covariance matrix of errors of any known form."""
    if isinstance(noise, Correlated):
        return noise.cov
    return noise.slopes(np.arange(noise.se.size)) * noise.se[:, None] ** 2


def covariance(cov: object, p: int) -> Floats:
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
        correlation = np.clip(Correlated(np.sqrt(matrix.diagonal()), matrix).correlation(), -2, 2)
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
