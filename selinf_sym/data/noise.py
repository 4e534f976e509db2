"""The law of the errors: independent, sharing a control arm, or with a full covariance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .._validate import Floats, Indices, finite, floats, require, scalar
from .law import ABOVE, BELOW, DIFFERENCES, Law

MAX_CORRELATED = 5000
# Four such entries add up to the covariance of two differences without overflow.
MAX_VARIANCE = 1e300
# Differences this small, relative to the standard errors, are the rounding of a fitted covariance.
ROUNDING = 1e-12
# Asymmetry and negative eigenvalues of a correlation matrix up to this size are forgiven.
SLACK = 1e-8
# A cutoff z estimated standard errors from 0 is steady from this many degrees of freedom for each z^2. At
# p < 5e-8, adaptive intervals for means near the cutoff covered 0.90 with df = 100, and 0.93 with 450.
STEADY_DF = 25

Needs = Literal["normal", "nearly normal", "any"]


@dataclass(frozen=True, eq=False)
class Noise:
    """The errors of p items.

    `se` holds the marginal standard errors. With none of `cov`, `shared` and `uncentred`, the errors are
    independent. For differences from a control, `arms` holds the standard errors before subtraction, the
    control's last. If the arms are independent, error i is the sum of its `own` and the control's, which is
    `shared`. For differences from the mean of independent items, `uncentred` holds their standard errors.

    With `df`, the covariance is known up to one factor, estimated independently on that many degrees of
    freedom. With `law`, the errors are not normal or have variances estimated one by one: a method works as
    if they were normal, and `limits` carries its tail probabilities over. There is never both.
    """

    se: Floats
    cov: Floats | None = None
    df: float | None = None
    arms: Floats | None = None
    shared: float = 0.0
    law: Law | None = None
    uncentred: Floats | None = None

    @property
    def independent(self) -> bool:
        return self.cov is None and not self.shared and self.uncentred is None

    @property
    def own(self) -> Floats:
        return self.se if self.arms is None else self.arms[:-1]

    @cached_property
    def equal(self) -> bool:
        """Whether all items have one standard error."""
        return bool(np.ptp(self.se) <= ROUNDING * self.se[0])

    @property
    def normal(self) -> bool:
        """Whether the errors are normal, with a covariance that is known up to at most one factor."""
        return self.law is None

    @property
    def nearly_normal(self) -> bool:
        """Whether they are close enough for a method that relies on the shape of the normal density."""
        return self.law is None or self.law.nearly_normal

    @property
    def steady_z(self) -> float:
        """The whole z within which a cutoff hardly moves with the errors of estimated standard errors."""
        # No p-value that a float can hold has a z of 40.
        return np.inf if self.law is None else np.floor(min(np.sqrt(self.law.fewest_df / STEADY_DF), 40))

    def correlation(self) -> Floats:
        """Return the correlation matrix of errors that have a full covariance."""
        assert self.cov is not None
        return self.cov / self.se / self.se[:, None]

    def slopes(self, index: Any) -> Floats:
        """Return cov[j] / cov[j, j] for each j in `index`, along a new last axis, for errors of any form."""
        index = np.asarray(index)
        se = self.se[index][..., None]
        if self.cov is not None:
            return self.cov[index] / se / se
        p = self.se.size
        if self.uncentred is None:
            rows = np.repeat((self.shared / se) ** 2, p, axis=-1)
        else:
            unit = self.uncentred.max()
            variances = (self.uncentred / unit) ** 2
            rows = (variances.mean() - variances - variances[index][..., None]) / p * (unit / se) ** 2
        np.put_along_axis(rows, index[..., None], 1, -1)
        return rows

    def design_effects(self) -> Floats:
        """Return for each item a bound on the sum of the sizes of its correlations, its own 1 included."""
        if self.cov is not None:
            return np.abs(self.correlation()).sum(axis=1)
        if self.uncentred is None:
            loadings = np.expand_dims(self.shared, -1) / self.se
            return 1 + loadings * _sum_of_others(loadings)
        # Two items have the covariance (mean(v) - v_j - v_l)/p, which is at most parts_j + parts_l in size.
        unit = self.uncentred.max()
        variances, inverse = (self.uncentred / unit) ** 2, unit / self.se
        parts = np.abs(variances.mean(axis=-1, keepdims=True) / 2 - variances) / variances.shape[-1]
        return 1 + inverse * (parts * _sum_of_others(inverse) + _sum_of_others(parts * inverse))

    def limits(self, y: Floats, index: Indices, below: Any, above: Any) -> tuple[Floats, Floats]:
        """Return limits for the items at `index`, whose values are `y`.

        For normal errors they lie `below` and `above` standard errors from y. Otherwise they leave the same
        tail probabilities under each item's own law. All four arguments broadcast together.
        """
        if self.law is None:
            return y - below * self.se[index], y + above * self.se[index]
        return y - self.law.reach(index, below, BELOW), y + self.law.reach(index, above, ABOVE)

    def cautious(self, c: Any, ceiling: float) -> Any:
        """Return a constant that relies on the correlations, moved towards a `ceiling` that does not.

        A t statistic passes c partly by a small variance, in a share of about c^2/df. Where each has its own,
        they pass together less often than their estimated correlations say.
        """
        share = 0 if self.law is None else np.minimum(c * c / self.law.correlation_df, 1)
        return c + share * np.maximum(ceiling - c, 0)

    def z_scores(self, x: Floats) -> Floats:
        """Return x in standard errors, or with a law the normal z that has the same p-value against 0."""
        return x / self.se if self.law is None else self.law.z_scores(x, self.se)

    def objection(self, needs: Needs) -> str | None:
        """Return why a method that `needs` such errors cannot serve these, or None if it can."""
        if self.law is None or needs == "any" or (needs == "nearly normal" and self.law.nearly_normal):
            return None
        return (
            f"needs normal errors with known variances, and these are {self.law.description} "
            "(df=inf treats them so, at a cost in coverage)"
        )

    def assumptions(self, independent: bool = False, pairs: bool = False) -> str:
        """Return the clause that ends a guarantee.

        `independent` says whether that is relied on, and `pairs` whether the guarantee is about differences.
        """
        if self.law is not None:
            return f"if {self.law.assumption}; {DIFFERENCES if pairs else self.law.basis}"
        if self.uncentred is not None:
            given = "independent and normal with the standard errors given"
        elif not self.independent:
            given = "normal with the covariance given"
        else:
            given = f"{'independent and ' if independent else ''}normal with the standard errors given"
        estimated = f", up to a common factor estimated on {self.df:g} degrees of freedom" if self.df else ""
        return f"if the errors are {given}{estimated}"

    def with_df(self, df: Any) -> "Noise":
        """Return these errors as normal ones with a common `df`, or unchanged if it is None."""
        return self if df is None else replace(self, df=degrees_of_freedom(df), law=None)

    def subset(self, kept: Indices) -> "Noise":
        """Return the errors of the items numbered `kept`, before any control or mean is subtracted."""
        law = self.law and self.law.subset(kept)
        if self.cov is None:
            return Noise(self.se[kept], df=self.df, law=law)
        return replace(correlated(self.cov[np.ix_(kept, kept)], self.df), law=law)

    def against(self, control: int, kept: Indices) -> "Noise":
        """Return the errors of the differences between the items numbered `kept` and the control."""
        law = self.law and self.law.against(control, kept)
        # A lone difference is one item with one error.
        arms = self.se[np.append(kept, control)] if kept.size > 1 else None
        if self.cov is None:
            shared = float(self.se[control])
            se = np.hypot(self.se[kept], shared)
            return Noise(se, None, self.df, arms, 0.0 if arms is None else shared, law)
        column = self.cov[kept, control]
        cov = self.cov[np.ix_(kept, kept)] - (column + column[:, None]) + self.cov[control, control]
        if (cov.diagonal() <= ROUNDING * self.cov[control, control]).any():
            raise ValueError(
                "an item has the same error as the control, so their difference has no variance."
            )
        return replace(correlated(cov, self.df), arms=arms, law=law)

    def versus_mean(self) -> "Noise":
        """Return the errors of the differences from the mean of all items. Independent ones cost O(p)."""
        p = self.se.size
        if p < 2:
            raise ValueError("a difference from the mean of all items needs 2 or more items, got 1.")
        law = self.law and self.law.centred(p)
        if self.cov is None:
            # A control's error cancels.
            unit = self.own.max()
            variances = (self.own / unit) ** 2
            se = unit * np.sqrt(variances * (1 - 2 / p) + variances.mean() / p)
            return Noise(se, df=self.df, law=law, uncentred=self.own)
        means = self.cov.mean(axis=1)
        cov = self.cov - (means + means[:, None]) + means.mean()
        if (cov.diagonal() <= ROUNDING * self.cov.diagonal()).any():
            raise ValueError("an item has the same error as the mean, so their difference has no variance.")
        return replace(correlated(cov, self.df), law=law)


def _sum_of_others(values: Floats) -> Floats:
    return values.sum(axis=-1, keepdims=True) - values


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
