"""The mixture in the data's units: its origin and unit, and the grouping that keeps a large fit quick."""

from dataclasses import dataclass

import numpy as np

from ..._validate import Floats
from .mixture import FAMILIES, Components, Mixture, Observations, candidates, fit_mixture

# A row of more items is fitted alone, with like items grouped. That moves estimates by under 0.01 se.
GROUP_FROM = 1000
# A group spans this many standard deviations, and octaves of them. Rounded data never sit on these edges.
GROUP_WIDTH, GROUP_OCTAVES = 1 / (3 * np.exp(1)), 1 / (5 * np.pi)
# A fit takes about a second and 400 MB at this many groups or pairs of group and component.
MAX_GROUPS, MAX_PAIRS = 10**5, 10**7
# The posteriors of all the items take a few seconds at this many pairs, beyond the usual number for each.
MAX_POSTERIOR_PAIRS, USUAL_PAIRS = 10**8, 80


@dataclass(frozen=True)
class ScaledPriors:
    """Priors for (mean - origin)/unit, where each row has its origin and its unit."""

    origin: Floats
    unit: Floats
    mixture: Mixture

    def items(self, x: Floats, se: Floats) -> Observations:
        return _items(x, se, self.origin, self.unit)


def _items(x: Floats, se: Floats, origin: Floats, unit: Floats) -> Observations:
    return Observations(
        np.arange(len(x)).repeat(x.shape[1]), ((x - origin) / unit).ravel(), (se / unit).ravel()
    )


def _grouped(items: Observations) -> tuple[Observations, Floats]:
    """Return the means of groups of like items of one row, and the groups' sizes."""
    level = np.rint(np.log2(np.hypot(items.se, FAMILIES[0][0])) / GROUP_OCTAVES)
    place = np.rint(items.x / (GROUP_WIDTH * np.exp2(level * GROUP_OCTAVES)))
    group = np.unique(place, return_inverse=True)[1]
    if levels := int(np.ptp(level)):
        group = np.unique(group * (levels + 1) + level.astype(np.intp), return_inverse=True)[1]
    counts = np.bincount(group).astype(float)
    x, se = (np.bincount(group, values) / counts for values in (items.x, items.se))
    return Observations(np.zeros(counts.size, np.intp), x, se), counts


def _affordable(items: Observations, counts: Floats, families: list[Components]) -> bool:
    pairs = sum(family.in_reach(items)[1] for family in families)
    return bool(np.sum(pairs) <= MAX_PAIRS and counts @ (pairs - USUAL_PAIRS) <= MAX_POSTERIOR_PAIRS)


def fit_scaled(x: Floats, se: Floats) -> ScaledPriors:
    """Fit rows of equal length, or one long row, about their median and in units of their median error.

    A long row that is spread over too many such units gets a larger one, and so a smoother prior.
    """
    origin, unit = np.median(x, axis=1, keepdims=True), np.median(se, axis=1, keepdims=True)
    p, factor = x.shape[1], 4.0
    if p <= GROUP_FROM:
        items = _items(x, se, origin, unit)
        return ScaledPriors(origin, unit, fit_mixture(items, np.ones(x.size), candidates(items), p))
    while True:
        items, counts = _grouped(_items(x, se, origin, unit))
        if counts.size <= MAX_GROUPS and _affordable(items, counts, families := candidates(items)):
            return ScaledPriors(origin, unit, fit_mixture(items, counts, families, p))
        unit, factor = np.minimum(unit * factor, np.ptp(x) + se.max()), factor * factor
