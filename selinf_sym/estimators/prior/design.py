"""What is known of the items before their values: their groups and their covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._validate import Floats, Indices

MAX_COVARIATES = 100
# A covariate adds nothing if those before it leave less than this share of its spread.
COLLINEAR = 1e-7


@dataclass(frozen=True, eq=False)
class Design:
    """The group of each item, if there are groups, and any covariates as the columns of a matrix."""

    codes: Indices | None = None
    covariates: Floats | None = None
    names: tuple[str, ...] = ()

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.codes) if self.codes is not None else np.ones(1, np.intp)

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(np.asarray(self.codes), kind="stable")

    def _within(self, values: Floats) -> Floats:
        return values - self.sums(values) / self.sums(np.ones(values.shape[-1]))

    @cached_property
    def standardised(self) -> Floats:
        """Orthonormal columns with the span of the covariates within groups, which must all have a slope."""
        columns = np.asarray(self.covariates).T
        count, spare = len(columns), columns.shape[1] - self.sizes.size
        if count > (most := min(MAX_COVARIATES, spare // 2, max(spare - 3, 0))):
            groups = "" if self.codes is None else f" in {self.sizes.size} groups"
            raise ValueError(
                f"too many covariates ({count}): {columns.shape[1]} items{groups} allow at most {most}."
            )
        varying = self._within(columns / (abs(columns).max(axis=1, keepdims=True) + 1e-300))
        basis, triangle = np.linalg.qr(varying.T)
        for name, column, new in zip(self.names, varying, abs(triangle.diagonal()), strict=True):
            if abs(column).max() < 1e-12:
                where = (
                    "for all items" if self.codes is None else "within each group, which has its own level"
                )
                raise ValueError(f"the covariate {name!r} is constant {where}: leave it out.")
            if new < COLLINEAR * np.linalg.norm(column):
                others = ", ".join(map(repr, self.names[: self.names.index(name)]))
                raise ValueError(f"the covariate {name!r} is collinear with {others}: leave it out.")
        return basis

    def slopes(self, fitted: Floats) -> Floats:
        """Return the slope of fitted values on each covariate."""
        columns = self._within(np.asarray(self.covariates).T)
        return np.linalg.inv(columns @ self.standardised).T @ (fitted @ self.standardised)

    def sums(self, values: Floats) -> Floats:
        """Return for each item the sum over its group."""
        if self.codes is None:
            return values.sum(axis=-1, keepdims=True)
        starts = self.sizes.cumsum() - self.sizes
        return np.add.reduceat(values[..., self._order], starts, axis=-1)[..., self.codes]

    def medians(self, values: Floats) -> Floats:
        """Return for each item the median of its group."""
        if self.codes is None:
            return quantile(values, 0.5)
        ordered = np.sort(self.codes + 1j * values).imag
        twice = 2 * self.sizes.cumsum() - self.sizes - 1
        return (ordered[:, twice // 2] / 2 + ordered[:, (twice + 1) // 2] / 2)[:, self.codes]


def quantile(values: Floats, share: float) -> Floats:
    """Return a quantile of each row, as `np.quantile` does in three to ten times as long."""
    below, part = divmod(share * (values.shape[1] - 1), 1)
    parted = np.partition(values, at := int(below))
    lower = parted[:, at : at + 1]
    return (1 - part) * lower + part * parted[:, at + 1 :].min(axis=1, keepdims=True) if part else lower
