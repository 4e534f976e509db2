"""Another quantity, estimated for the same items, whose errors are correlated with those that chose them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices, finite, require
from ...model import Estimates, align
from ...model.dependence import Correlated, Noise, Unknown, covariance_of
from ...model.grouping import group_means
from ..case import Case
from ..shrinkage import Posterior, posterior
from .target import Estimator, Target, matched, named

# The line through an outcome is measured by the item's own first value, so that must move at least this much.
LEAST_CORRELATION = 1e-7
# The greatest correlation is searched for among this many pairs at most, and otherwise among the items' own.
MAX_PAIRS = 10**7
SLACK = 1e-8


class Cross(NamedTuple):
    """Cov(X_l, Y_j) for the competing items, in units of the greatest standard errors of X and of Y.

    It is `matrix[l, j]` if there is one. Otherwise it is `shared[l] + shared[j]` within a group, and `own[j]`
    more for l = j.
    """

    own: Floats
    shared: Floats
    matrix: Floats | None = None


@dataclass(frozen=True, eq=False)
class Outcome(Target):
    """`second` has the items of `first` in their order.

    `corr` holds the correlation of each arm's two estimates, or a matrix with that of X_l and Y_j at [l, j].
    It is None if that is unknown. `greatest` is the largest correlation between the competing items, in size.
    """

    corr: Floats | None = None
    cross: Cross | None = None
    greatest: float = 1.0

    kind = "outcome"

    def shown(self, x: Floats, second: Floats) -> Floats:
        return second

    @property
    def shown_noise(self) -> Noise:
        return self.noise

    def case(self, case: Case, p: int) -> Case:
        case = super().case(case, p)
        return case._replace(dependence="unknown") if self.cross is None else case

    @property
    def notes(self) -> tuple[str, ...]:
        unknown = (
            "The two outcomes may have any correlation. Give corr= for corrected estimates and shorter "
            "intervals."
        )
        return (*super().notes, *[unknown] * (self.corr is None))

    def correlations(self, movers: Indices, items: Indices) -> Floats:
        """Return the correlation of X at the positions `movers` with Y at `items`, which broadcast."""
        assert self.cross is not None
        own, shared, matrix = self.cross
        x, y = self.first.se, self.second.se
        if matrix is None:
            codes = self.first.codes
            between = (movers == items) * own[items] + (codes[movers] == codes[items]) * (
                shared[movers] + shared[items]
            )
        else:
            between = matrix[movers, items]
        return between * (x.max() / x[movers]) * (y.max() / y[items])

    @cached_property
    def own_correlations(self) -> Floats:
        """The correlation of each member's two values, kept a little away from 0."""
        items = self.own(np.arange(len(self.first)))
        found = self.correlations(items, items)
        return np.copysign(np.maximum(np.abs(found), LEAST_CORRELATION), found)

    def moving(self, noise: Noise) -> Noise:
        """Return the errors of X, but with the slopes that they have along the lines through Y."""
        assert self.cross is not None
        if noise.independent and self.cross.matrix is None:
            return noise
        return Following(noise.se, noise, self, df=noise.df, law=noise.law)

    def estimator(self, arms: Floats | None, second_arms: Floats | None) -> Estimator:
        values = self.values(second_arms)
        if self.corr is None:
            return Corrected(self, values, None, values)
        x = self.first.arms.x[None] if arms is None else arms
        return Corrected(self, values, posterior(self.first.arms, arms), x)


@dataclass(frozen=True, eq=False)
class Following(Noise):
    """The errors `usual` of X, as they move with an item's `outcome`. Only a line has any use for them."""

    usual: Noise
    outcome: Outcome

    def design_effects(self) -> Floats:
        return self.usual.design_effects()

    def against(self, controls: Indices, kept: Indices) -> Noise:
        return self.usual.against(controls, kept)

    def centred(self, codes: Indices) -> Noise:
        return self.usual.centred(codes)

    def slopes(self, index: Indices) -> Floats:
        return self._slopes(np.arange(self.se.shape[-1]), index)

    def neighbours(self, index: Indices) -> tuple[Indices, Floats]:
        if self.neighbourhood == self.se.shape[-1]:
            return super().neighbours(index)
        members = self.usual.neighbours(index)[0]
        padding = (np.arange(members.shape[-1]) > 0) & (members == members[..., :1])
        return members, self._slopes(members, index) * ~padding

    @property
    def neighbourhood(self) -> int:
        assert self.outcome.cross is not None
        return self.usual.neighbourhood if self.outcome.cross.matrix is None else self.se.shape[-1]

    def _slopes(self, movers: Indices, index: Indices) -> Floats:
        outcome, items = self.outcome, self._flat(index)[..., None]
        movers = movers + items - index[..., None]
        positions, se = outcome.own(np.arange(len(outcome.first))).ravel(), self.se.ravel()
        ratios = (
            outcome.correlations(positions[movers], positions[items])
            / outcome.own_correlations.ravel()[items]
        )
        return np.where(movers == items, 1, ratios * se[movers] / se[items])


class Corrected(NamedTuple):
    """The outcome's `values`, less the luck shared with the arms' values `x`, by their `posterior`."""

    outcome: Outcome
    values: Floats
    posterior: Posterior | None
    x: Floats

    def mean(self, index: Indices) -> Floats:
        first, second, corr = self.outcome.first.arms, self.outcome.second, self.outcome.corr
        if self.posterior is None or corr is None:
            return np.take_along_axis(self.values, index, -1)
        everyone = np.broadcast_to(np.arange(len(first)), self.x.shape)
        luck = (self.x - self.posterior.mean(everyone)) / first.se
        shared = (
            luck * corr
            if corr.ndim == 1
            else luck @ np.linalg.pinv(_correlation(first.noise), 1e-10, True) @ corr
        )
        return np.take_along_axis(self.values - second.competing(shared * second.arms.se), index, -1)

    @property
    def note(self) -> str:
        if self.posterior is None:
            return "Estimates are the observed values, uncorrected."
        return (
            "Estimates are the observed values, less the luck that they share with the values that "
            "were selected on."
        )


def in_order(first: Estimates, second: Estimates) -> Estimates:
    """Return the arms of `second` in the order of those of `first`, which must have the same labels."""
    places = matched(first, second, "outcome")
    for item in np.flatnonzero(places < 0)[:1]:
        raise ValueError(
            f"outcome= has no item labelled {named(first, item)}. It needs every item that competed."
        )
    return replace(second.subset(places), groups=first.groups)


def read_outcome(first: Estimates, second: Estimates, corr: object) -> Outcome:
    """Return the target for an outcome with the arms and the baseline of `first`. `corr` may be None."""
    outcome = Outcome(first, second, np.arange(len(first)))
    return outcome if corr is None else with_correlation(outcome, _checked(first.arms, second.arms, corr))


def with_correlation(outcome: Outcome, corr: Floats) -> Outcome:
    """Return the target with the arms' correlations, unless their own dependence is unknown."""
    first, second = outcome.first, outcome.second
    if isinstance(first.noise, Unknown) or isinstance(second.noise, Unknown):
        return outcome
    outcome = replace(outcome, corr=corr, cross=_cross(first, second, corr))
    items, noise = outcome.places, outcome.moving(first.noise)
    movers = (
        noise.neighbours(items)[0]
        if not noise.independent and noise.neighbourhood * items.size <= MAX_PAIRS
        else items[:, None]
    )
    return replace(
        outcome, greatest=min(float(np.abs(outcome.correlations(movers, items[:, None])).max()), 1.0)
    )


def _checked(first: Estimates, second: Estimates, corr: object) -> Floats:
    """Return `corr` with an entry for each arm if the arms are independent, and otherwise as a matrix."""
    values, p = finite("corr", align("corr", corr, first.labels)), len(first)
    require("corr", values, np.abs(values) <= 1 + SLACK, "a correlation, from -1 to 1")
    if values.shape not in ((), (p,), (p, p)):
        raise ValueError(
            f"corr must be one number, one for each of {p} arms, or a {p} by {p} matrix; got shape "
            f"{values.shape}."
        )
    if values.ndim < 2 and not any(isinstance(each.noise, Correlated) for each in (first, second)):
        return np.broadcast_to(values, p)
    x, y = _correlation(first.noise), _correlation(second.noise)
    if values.ndim < 2 and (values.ndim or not np.allclose(x, y, 0, SLACK)):
        raise ValueError(
            "the items are correlated with each other, and not alike in the two outcomes, so corr "
            "must be a matrix with "
            "the correlation of x[l] and outcome[j] at [l, j]. Or leave corr out, for intervals "
            "that hold with any."
        )
    matrix = values if values.ndim else values * x
    if np.linalg.eigvalsh(np.block([[x, matrix], [matrix.T, y]]))[0] < -SLACK * p:
        raise ValueError(
            "corr is impossible: with the items' own correlations, it gives some combination a "
            "negative variance."
        )
    return matrix


def _cross(first: Estimates, second: Estimates, corr: Floats) -> Cross:
    x, y, base = first.arms.se / first.se.max(), second.arms.se / second.se.max(), first.baseline
    if corr.ndim == 2:
        return Cross(x, y, first.competing(second.competing(corr * x[:, None] * y).T).T)
    own = corr * x * y
    if base is None:
        return Cross(own, np.zeros(own.size))
    if base.controls is not None:
        return Cross(own[base.kept], own[base.controls] / 2)
    codes = base.arms.codes
    return Cross(own, (group_means(own, codes) / 2 - own) / np.bincount(codes)[codes])


def _correlation(noise: Noise) -> Floats:
    return covariance_of(noise) / noise.se / noise.se[:, None]
