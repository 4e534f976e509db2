"""Each item's centre, as the other items give it: a level for its group, and slopes on what else is known.

Leaving the item out integrates its group's level out, exactly so for two items or for a normal prior.
Arrays have a row for each data set and a column for each item, or one column for what all share.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Indices
from .design import Design, quantile

# An item counts for less in the centre from about this many standard deviations away.
OUTLYING = 3.5
# The weights allow for a spread of at least this variance, in units of a precise item's error variance.
LEAST_SPREAD = 0.25
MEDIAN_SQUARE, PASSES = 0.455, 2
# Belief in a trend in log(se) grows from none to full between these z, and between these spreads of log(se).
# It falls again between these shares of an item's luck in its centre.
EVIDENCE, VARIED, LUCK = (2.5, 4.5), (0.2, 0.35), (0.03, 0.08)
# No more items than this can show such a trend, or effects of exactly 0. Their estimates follow a shift.
FEW = 25
# Within these bounds, in the data's typical unit, no product in the fit overflows.
FURTHEST, MOST_UNEQUAL = 1e60, 1e40
# An item that decides all but this share of its own centre has no others to learn it from.
ALONE = 1e-9


class Placed(NamedTuple):
    """Items beside their centres, in the unit of the prior's shapes.

    An item lies `gap` above its centre, and has the error variance `noise`.
    The centre has the error variance `doubt`, of which `level` is common to the group. The others' true
    effects are in the centre too, so the prior of the gap is `stretch` times as wide as the shape. An item
    counts for the `weight` that its own centre leaves, and has a `share` in its group's level.
    """

    gap: Floats
    noise: Floats
    doubt: Floats
    level: Floats
    stretch: Floats
    weight: Floats
    share: Floats


class Regression(NamedTuple):
    """Weighted least squares within groups: the fitted values, and their variance from the slopes alone."""

    fitted: Floats
    variance: Floats


def _regress(values: Floats, weights: Floats, design: Design) -> Regression:
    total = design.sums(weights)
    level = design.sums(weights * values) / total
    if design.covariates is None:
        return Regression(level, np.zeros((len(values), 1)))
    columns = design.standardised.T[:, None]
    columns = (columns - design.sums(weights * columns) / total).transpose(1, 0, 2)
    weighted = columns * weights[:, None]
    solved = np.linalg.pinv(weighted @ columns.mT, hermitian=True) @ columns
    slopes = (weighted @ (values - level)[..., None] * solved).sum(axis=1)
    return Regression(level + slopes, (solved * columns).sum(axis=1))


def _weights(residual: Floats, noise: Floats, spread: Floats) -> Floats:
    total = noise + spread
    return 1 / (total * np.sqrt(1 + np.minimum(residual**2 / total / OUTLYING**2, FURTHEST) ** 2))


class Trend(NamedTuple):
    """The centre's `slope` on log(se) less `usual`, its variance, and how far it is `believed`."""

    usual: Floats
    slope: Floats
    variance: Floats
    believed: Floats


def _trend(z: Floats, residual: Floats, noise: Floats, weights: Floats, design: Design) -> Trend:
    """Fit the trend beside the rest of the design, and judge it by a z that allows for any variances.

    `z` holds the values in standard errors. If they have one sign they may be rates, whose errors grow with
    their luck, so a trend that would then pass much of an item's luck to its own centre is not believed.
    """
    logarithm = np.log(noise) / 2
    usual = _regress(logarithm, weights, design).fitted
    lever = weights * (logarithm - usual)
    information = np.vecdot(lever, logarithm - usual)[:, None] + 1e-300
    score = (terms := lever * residual).sum(axis=1, keepdims=True)
    evidence = abs(score) / np.sqrt(np.vecdot(terms, terms)[:, None] + 1e-300)
    varied = np.sqrt(abs(information) / weights.sum(axis=1, keepdims=True))
    sign = (1 + z.min(axis=1, keepdims=True)).clip(0, 1) - (1 - z.max(axis=1, keepdims=True)).clip(0, 1)
    luck = np.vecdot(weights, np.sqrt(noise) / np.maximum(2 * abs(z), 2)) / np.vecdot(weights, noise)
    believed = np.interp(evidence, EVIDENCE, (0, 1)) * np.interp(varied, VARIED, (0, 1)) * (z.shape[1] > FEW)
    believed *= np.interp(sign * luck[:, None] * score / information, LUCK, (1, 0))
    return Trend(usual, believed * score / information, believed / information, believed)


@dataclass(frozen=True, eq=False)
class Centre:
    """A robust weighted regression, of (x - origin)/unit.

    The weights are those of the residuals from `pilot`, under a prior of the variance `spread`. `sums` holds
    each group's total weight, and its totals of the squared shares without and with the error variances.
    `precise` is the error variance of a precise item, and `reach` the unit of the prior's shapes.
    """

    origin: Floats
    unit: Floats
    pilot: Floats
    spread: Floats
    regression: Regression
    trend: Trend
    sums: Sequence[Floats]
    precise: Floats
    reach: Floats

    def at(self, index: Indices) -> "Centre":
        """Return the centre of the items at `index` in each row."""

        def take(values: Floats) -> Floats:
            return values if values.shape[1] == 1 else np.take_along_axis(values, index, 1)

        return replace(
            self,
            origin=take(self.origin),
            pilot=take(self.pilot),
            regression=Regression(*map(take, self.regression)),
            trend=Trend(*map(take, self.trend)),
            sums=[*map(take, self.sums)],
        )

    def place(self, x: Floats, se: Floats) -> Placed:
        """Return these items, each beside the centre that the fit would have without it."""
        values, noise = _scaled(x - self.origin, se, self.unit)
        weights, (total, squares, noises) = _weights(values - self.pilot, noise, self.spread), self.sums
        fitted, slopes = self.regression
        if self.trend.believed.any():
            lever = np.log(noise) / 2 - self.trend.usual
            fitted, slopes = fitted + self.trend.slope * lever, slopes + self.trend.variance * lever**2
        share = weights / total
        rest, weight = np.maximum(1 - share, ALONE), np.maximum(1 - share - weights * slopes, ALONE)
        level = np.maximum(noises - share**2 * noise, 1e-12 * noises) / (rest * self.reach) ** 2
        return Placed(
            (values - fitted) / (weight * self.reach),
            noise / self.reach**2,
            level + slopes / (weight * rest * self.reach**2),
            level,
            np.sqrt(1 + np.maximum(squares - share**2, 0) / rest**2),
            weight,
            share,
        )


def _scaled(deviations: Floats, se: Floats, unit: Floats) -> tuple[Floats, Floats]:
    return (deviations / unit).clip(-FURTHEST, FURTHEST), (se / unit).clip(
        1 / MOST_UNEQUAL, MOST_UNEQUAL
    ) ** 2


def fit_centre(x: Floats, se: Floats, design: Design) -> Centre:
    """Fit by reweighted least squares from the groups' medians, in a fixed number of passes."""
    origin, error = design.medians(x), quantile(se, 0.25)
    unit = np.maximum(error, quantile(abs(deviations := x - origin), 0.5))
    values, noise = _scaled(deviations, se, unit)
    precise = np.maximum(error / unit, 1 / MOST_UNEQUAL) ** 2
    sizes = x.shape[1] if design.codes is None else design.sizes[design.codes]
    # An item alone in its group has no residual.
    shared = np.flatnonzero(sizes > 1) if np.min(sizes) == 1 < np.max(sizes) else slice(None)
    regression, left = Regression(0 * unit, 0 * unit), 1 - 1 / np.maximum(sizes, 2)
    for _ in range(1 if design.codes is design.covariates is None else PASSES + 1):
        pilot, residual = regression.fitted, values - regression.fitted
        excess = np.maximum(quantile((residual**2 / (left * MEDIAN_SQUARE) - noise)[:, shared], 0.5), 0)
        weights = _weights(residual, noise, spread := excess + LEAST_SPREAD * precise)
        regression, share = _regress(values, weights, design), weights / (total := design.sums(weights))
        left = np.maximum(1 - share - weights * regression.variance, 0.01)
    trend = _trend(x / se, values - regression.fitted, noise, weights, design)
    sums = total, design.sums(share**2), design.sums(share**2 * noise)
    return Centre(origin, unit, pilot, spread, regression, trend, sums, precise, np.sqrt(excess + precise))
