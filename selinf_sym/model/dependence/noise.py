"""What every form of dependence provides."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..._validate import Floats, Indices, Mask, Reals, floats, scalar
from ..laws.law import ABOVE, BELOW, MAX_Z, Law

# Differences this small, relative to the standard errors, are the rounding of a fitted covariance.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Noise(ABC):
    """The errors of p items. `se` holds the marginal standard errors, and the class says how they depend.

    With `df`, the covariance is known up to one factor, estimated independently on that many degrees of
    freedom. With `law`, the errors are not normal or have variances estimated one by one: a method works as
    if they were normal, and `limits` carries its tail probabilities over. There is never both.

    Contests of one size may be stacked. `se` then has a row for each, and `law` numbers their items in turn.
    """

    se: Floats
    _: KW_ONLY
    df: float | None = None
    law: Law | None = None

    # This form's name in the table of guarantees, and what a guarantee says of normal errors that have it.
    kind: ClassVar[str]
    given: ClassVar[str]
    independent: ClassVar[bool] = False

    @abstractmethod
    def slopes(self, index: Indices) -> Floats:
        """Return cov[j] / cov[j, j] for each j in `index`, along a new last axis."""

    @abstractmethod
    def design_effects(self) -> Floats:
        """Return for each item a bound on the sum of the sizes of its correlations, its own 1 included."""

    @abstractmethod
    def against(self, controls: Indices, kept: Indices) -> "Noise":
        """Return the errors of the items numbered `kept`, each less its entry in `controls`."""

    @abstractmethod
    def centred(self, codes: Indices) -> "Noise":
        """Return the errors of the items, each less the mean of those that share its code."""

    def subset(self, kept: Indices) -> "Noise":
        """Return the errors of the items numbered `kept`. With a row for each contest, that is a stack."""
        return replace(self, se=self.se.ravel()[kept], law=self.law and self.law.subset(kept.ravel()))

    def neighbours(self, index: Indices) -> tuple[Indices, Floats]:
        """Return positions that include all the items which move with each j in `index`, and their slopes."""
        return np.arange(self.se.shape[-1]), self.slopes(index)

    @property
    def neighbourhood(self) -> int:
        """How many positions `neighbours` gives for an item."""
        return self.se.shape[-1]

    def unshifted(self) -> "Noise":
        """Return the errors without any that was subtracted from all alike, which cancels in a difference."""
        return self

    def own_errors(self) -> Floats | None:
        """Return the part of each standard error that the item shares with no other, unless one has none."""
        return self.se

    @cached_property
    def equal(self) -> bool:
        """Whether all the items of each contest have one standard error."""
        return bool(np.all(np.ptp(self.se, axis=-1) <= ROUNDING * self.se[..., 0]))

    @property
    def normal(self) -> bool:
        """Whether the errors are normal, with a covariance that is known up to at most one factor."""
        return self.law is None

    def limits(self, y: Reals, index: Indices, below: Reals, above: Reals) -> tuple[Floats, Floats]:
        """Return limits for the items at `index`, whose values are `y`.

        For normal errors they lie `below` and `above` standard errors from y. Otherwise they leave the same
        tail probabilities under each item's own law. All four arguments broadcast together.
        """
        index = self._flat(index)
        if self.law is None:
            se = self.se.ravel()[index]
            return y - se * below, y + se * above
        return y - self.law.reach(index, below, BELOW), y + self.law.reach(index, above, ABOVE)

    def cautious(self, c: Reals, ceiling: float) -> Floats:
        """Return a constant that relies on the correlations, moved towards a `ceiling` that does not.

        A t statistic passes c partly by a small variance, in a share of about c^2/df. Where each has its own,
        they pass together less often than their estimated correlations say.
        """
        share = 0 if self.law is None else np.minimum(np.square(c) / self.law.correlation_df, 1)
        return c + share * np.maximum(np.subtract(ceiling, c), 0)

    def as_if_normal(self, ends: Floats, index: Indices, kept: Mask, rivals: bool) -> Floats:
        """Carry distances from the `kept` items, in standard errors, to the scale on which errors are even.

        For a count that is its square root. A lucky item's error may also be too small, which flatters its
        lead over `rivals`. So a third is taken off that at 20 events, and 4% at 2000. Without these steps the
        fewest failures among 19 arms of about 30 were covered 0.93 of the time.
        """
        if self.law is None:
            return ends
        index = self._flat(index)[kept]
        growth = self.law.skew(index)[:, None] * ends.clip(-MAX_Z, MAX_Z) / 2
        stretch = 2 / (1 + np.sqrt(np.maximum(1 + growth, 0)))
        # A near end is never moved away, since whole counts already put it up to half a step too far.
        even = ends * np.minimum(stretch, stretch ** (np.abs(ends) / 2 - 1).clip(0, 1))
        return even * np.exp(-np.abs(self.law.arm_skew(index)))[:, None] if rivals else even

    def z_scores(self, x: Floats) -> Floats:
        """Return x in standard errors, or with a law the normal z that has the same p-value against 0."""
        if self.law is None:
            return x / self.se
        return self.law.z_scores(x.reshape(-1, self.se.size), self.se.ravel()).reshape(x.shape)

    def with_df(self, df: object) -> Self:
        """Return these errors as normal ones with a common `df`, or unchanged if it is None."""
        return self if df is None else replace(self, df=degrees_of_freedom(df), law=None)

    def _flat(self, index: Indices) -> Indices:
        """Return positions within each row of a stack as positions among all its items."""
        return index if self.se.ndim == 1 else index + np.arange(0, self.se.size, self.se.shape[1])[:, None]


def degrees_of_freedom(df: object) -> float | None:
    """Return `df` as a number that is at least 1, or None for a known variance."""
    value = np.inf if df is None else scalar("df", floats("df", df))
    if value < 1:
        raise ValueError(f"df must be at least 1, got {df}.")
    return None if value == np.inf else value
