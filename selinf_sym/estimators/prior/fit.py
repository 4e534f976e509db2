"""The fit: all the shapes and proposals, averaged by their likelihood."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...kernels import smooth_prior as kernels
from .._inputs import chunks
from .centre import FEW, Centre, Placed, fit_centre
from .clusters import propose
from .design import Design
from .mixture import Mixture
from .samples import Normal, angles
from .shapes import CENTRE, ZERO, Family, library

# The spread may be in proportion to these powers of an item's error, and of its sample's lever.
POWERS = np.linspace(0, 1, 5)
ERROR_ODDS, PROPORTIONAL_ODDS = np.array([1, 0.01, 0.01, 0.01, 0.02]), np.array([1, 0.1, 0.1, 0.1, 1])
# The evidence for a power is capped at this many items' worth, or a misfit of the plain shapes decides.
MOST_EVIDENCE = 2000
# A row of more items is fitted with like items merged. That moves estimates by under 0.01 standard errors.
MERGE_FROM = 2000
# A merged cell spans this many standard deviations, or this much of log(se). No rounded data sit on its edge.
CELL = 1 / (2.5 * np.exp(1))
# A prior with less posterior probability than this is left out.
NEGLIGIBLE = 1e-13
# The items in one pass of the fit, and in one pass over components, whose arrays then stay in the cache.
FITTED_AT_ONCE, ITEMS_AT_ONCE = 2000, 512


def _merged(sample: Normal, items: Placed) -> tuple[Normal, Placed]:
    """Return the weighted means of cells of like items, if a row is long."""
    if items.gap.shape[1] <= MERGE_FROM:
        return sample, items
    # The gap is measured in its cell's error, or two gaps far from the centre and from each other could meet.
    error = np.rint(np.log(items.noise + items.doubt) / (2 * CELL)) * CELL
    gap = items.gap / np.sqrt(np.exp(2 * error) + 1e-3)
    cell = np.zeros(gap.size, np.intp)
    for key in 20 * np.arcsinh(gap / 20), error, np.log(items.stretch), sample.lever, sample.key:
        steps = np.rint(key[0] / CELL).astype(np.intp)
        cell = cell * (np.ptp(steps) + 1) + (steps - steps.min())
    cell = cell if cell.max() < 4 * cell.size else np.unique(cell, return_inverse=True)[1]
    held = np.flatnonzero(weight := np.bincount(cell, items.weight[0]).astype(float))

    def mean(values: Floats) -> Floats:
        return (np.bincount(cell, (items.weight * values)[0])[held] / weight[held])[None]

    return sample.map(mean), Placed(*map(mean, items))._replace(weight=weight[None, held])


def _components(items: Placed, family: Family) -> tuple[Floats, Floats]:
    """Return how far each item lies above each component, and that component's variance."""
    stretch = items.stretch[..., None]
    distance = items.gap[..., None] - stretch * family.location[:, None]
    return distance, items.doubt[..., None] + stretch**2 * family.variance[:, None]


def _times(values: Floats, matrices: Floats) -> Floats:
    """Return `values @ matrices`, as one product if all the rows share a matrix."""
    shared = values.reshape(1, -1, values.shape[-1]) if len(matrices) == 1 else values
    return (shared @ matrices).reshape(*values.shape[:-1], -1)


def _scores(sample: Normal, items: Placed, family: Family) -> Floats:
    """Return the logarithm of each prior's posterior odds."""
    scores = family.log_odds
    for some in chunks(items.gap.shape[1], 1, ITEMS_AT_ONCE):
        take = itemgetter((slice(None), some))
        part, seen = Placed(*map(take, items)), sample.map(take)
        density = _times(seen.likelihood(part, *_components(part, family)), family.weights.mT)
        scores = scores + (part.weight[:, None] @ np.log(density, out=density))[:, 0]
    return scores


def _log_total(scores: Floats) -> Floats:
    best = scores.max(axis=1, keepdims=True)
    return best + np.log(np.exp(scores - best).sum(axis=1, keepdims=True))


def _levers(sample: Normal, items: Placed, centre: Centre) -> tuple[Floats, Floats]:
    """Return the logarithms of what the spread may depend on, each 0 for an ordinary item."""
    error = (items.noise + items.doubt) / items.stretch**2 * centre.reach**2 / centre.precise
    return (np.log(error) / 2).clip(-30, 30), sample.lever


def _stretched(items: Placed, levers: Sequence[Floats], powers: Floats) -> Placed:
    """Return the items with their spreads in proportion to these powers, one column for each lever."""
    return items._replace(
        stretch=items.stretch * np.exp(powers[:, :1] * levers[0] + powers[:, 1:] * levers[1])
    )


def _fit_powers(sample: Normal, items: Placed, centre: Centre, p: int, proportional: bool) -> Floats:
    """Return the posterior mean of each lever's power in turn, under the plain shapes and normal errors."""
    levers, powers = _levers(sample, items, centre), np.zeros((len(items.gap), 2))
    normal = Normal(sample.z, sample.lever)
    for which, odds in (1, np.ones(POWERS.size)), (0, PROPORTIONAL_ODDS if proportional else ERROR_ODDS):
        # A lever that is the same for all has nothing to tell, and one that nearly is should move nothing.
        if (varied := (10 * np.ptp(levers[which], axis=1)).clip(0, 1) ** 2).max() > 1e-20:
            trials = (powers + power * np.eye(2)[which] for power in POWERS)
            fits = (_scores(normal, _stretched(items, levers, it), library(p, 0, True)) for it in trials)
            scores = np.hstack([*map(_log_total, fits)]) * min(1, MOST_EVIDENCE / p) + np.log(odds)
            powers[:, which] = varied * (np.exp(scores - _log_total(scores)) @ POWERS)
    return powers


def _unresolved(families: Sequence[Family], information: Floats, p: int) -> Floats:
    """Return the standard error of each component's variance, which a small cluster has from few items."""
    noise = np.sqrt(p / information)
    return np.hstack([np.sqrt(2 / information + 2 * it.doubt * (noise + it.variance)) for it in families])


def _pruned(family: Family) -> Family:
    """Return the priors of one row that matter, and their components."""
    kept = np.flatnonzero(family.log_odds[0] > np.log(NEGLIGIBLE))
    used = family.weights[0, kept].any(axis=0)
    used[[ZERO, CENTRE]] = True
    location, doubt, variance = (each[:, used] for each in family[:3])
    weights = family.weights[:, kept][..., used]
    return Family(location, doubt, variance, weights, family.log_odds[:, kept], family.kind[kept])


@dataclass(frozen=True, eq=False)
class Fit:
    """The prior of some `rows` of data. Its families hold the logarithms of posterior probabilities.

    `x`, `se` and `sample` are the items that it answers for, which are angles if they stand for `rates`.
    `unresolved` is the standard error of each component's fitted variance.
    """

    rows: slice
    x: Floats
    se: Floats
    sample: Normal
    rates: bool
    centre: Centre
    powers: Floats
    families: Sequence[Family]
    unresolved: Floats

    def at(self, index: Indices) -> "Fit":
        """Return the fit for the items at `index` in each of its rows."""

        def take(values: Floats) -> Floats:
            return np.take_along_axis(values, index, 1)

        sample, centre = self.sample.map(take), self.centre.at(index)
        return replace(self, x=take(self.x), se=take(self.se), sample=sample, centre=centre)

    def given(self, x: Floats, se: Floats) -> "Fit":
        """Return the fit for other normal values, each taken as if it had been among those fitted."""
        return replace(self, x=x, se=se, sample=Normal(x / se, np.zeros(x.shape)))

    @property
    def items(self) -> Placed:
        items = self.centre.place(self.x, self.se)
        return _stretched(items, _levers(self.sample, items, self.centre), self.powers)

    @property
    def points(self) -> Mask:
        """Which components of a posterior come from a point, at zero or at the centre."""
        return np.concatenate([family.variance[0] == 0 for family in self.families])

    def posterior(self, deviations: bool = False) -> Mixture:
        """Return the posterior of each item's mean or, with `deviations`, of that less the others' level."""
        items, parts = self.items, []
        unit = (self.se / np.sqrt(items.noise))[..., None]
        for family in self.families:
            distance, spread = _components(items, family)
            likelihood = self.sample.likelihood(items, distance, spread)
            shares = np.exp(family.log_odds)[:, None] / _times(likelihood, family.weights.mT)
            doubt = items.stretch[..., None] ** 2 * family.doubt[:, None]
            shift, variance = self.sample.update(items, distance, spread, doubt)
            means = self.x[..., None] + unit * shift
            means[..., ZERO] = 0
            if deviations:
                moved, variance = kernels.deviation.value(
                    distance + shift, variance, spread, items.level[..., None]
                )
                means = unit * (items.gap[..., None] - distance + moved)
            parts.append((likelihood * _times(shares, family.weights), means, unit * np.sqrt(variance)))
        weights, means, sds = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        return Mixture(weights / weights.sum(axis=-1, keepdims=True), means, sds)


def fit_rows(
    x: Floats,
    se: Floats,
    design: Design,
    *,
    counts: bool = False,
    zero: float = 1,
    proportional: bool = False,
) -> Iterator[Fit]:
    """Yield fits to the rows of `x`, some at a time. With `counts`, `x` and `se` are successes and trials.

    `zero` is the chance that a point at 0 makes sense, and `proportional` makes it likelier beforehand that
    the spread grows with the errors.
    """
    p, zero = x.shape[1], 0 if counts or x.shape[1] <= FEW else zero
    for rows in chunks(len(x), p, FITTED_AT_ONCE):
        values, errors = x[rows], np.broadcast_to(se, x.shape)[rows]
        sample = Normal(values / errors, np.broadcast_to(0.0, values.shape))
        if counts:
            values, errors, sample = angles(values, errors, design)
        centre = fit_centre(values, errors, design)
        cells, items = _merged(sample, centre.place(values, errors))
        powers = _fit_powers(cells, items, centre, p, proportional)
        items = _stretched(items, _levers(cells, items, centre), powers)
        families = [library(p, zero), *propose(cells.z, items, p, zero)]
        scores = [_scores(cells, items, family) for family in families]
        total = _log_total(np.hstack(scores))
        families = [it._replace(log_odds=score - total) for it, score in zip(families, scores, strict=True)]
        if len(x) == 1:
            families = [_pruned(it) for it in families if it.log_odds.max() > np.log(NEGLIGIBLE)]
        information = np.vecdot(items.weight, (items.stretch**2 / (items.noise + items.doubt)) ** 2)
        unresolved = _unresolved(families, information[:, None] + 1e-300, p)
        yield Fit(rows, values, errors, sample, counts, centre, powers, families, unresolved)


def gather(fits: Sequence[Fit], k: int, summary: Callable[[Fit, slice], Sequence[Floats]]) -> list[Floats]:
    """Return arrays with k columns, which `summary` gives for a fit's rows and a few columns at a time."""
    blocks = (
        [summary(fit, some) for some in chunks(k, 1, ITEMS_AT_ONCE)] or [summary(fit, slice(0))]
        for fit in fits
    )
    rows = ([np.concatenate(each, axis=1) for each in zip(*block, strict=True)] for block in blocks)
    return [np.concatenate(each) for each in zip(*rows, strict=True)]
