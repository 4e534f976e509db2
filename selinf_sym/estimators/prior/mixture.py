"""A mixture of narrow and wide normal components, fitted to many rows of data at once.

Lengths are in a unit of about one standard error, and weights count items. Beside its components the
prior has a flat part, which takes the items that no component explains and leaves them as observed.

The constants were chosen together by simulation; `python -m benchmarks.estimate_risk` shows their effect.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._validate import Floats, Indices
from ...kernels import smooth_prior as kernels

# The width of each family of components, and the spacing of their centres.
FAMILIES = ((0.25, 0.5), (1.0, 1.4), (3.0, 3.2))
# One more component, of this width, sits at zero. It serves the many data sets in which most means are equal.
SPIKE = 0.05
# A component with n items in its range keeps (n - 1)/(n - 1 + SUPPORT) of the weight that they give it.
SUPPORT = 4.0
# The flat part's density, against 1 at the peak of one item's likelihood, is FLAT p/(p + FLAT_HALVED_AT).
FLAT, FLAT_HALVED_AT = 0.6, 30
# An item that is noisier than most has few rivals to explain its luck, so its posterior leans further on the
# flat part. Without that, one such item ahead of 99 gets up to 4.9 times the observed value's squared error.
CAUTION = 42
# The steps of the EM algorithm are fixed in number, so that the fit is a continuous function of the data.
STEPS, MOMENTUM = 40, 0.6
# Beyond this many standard deviations a likelihood is below 1e-13 of its peak.
REACH = 8.0
# Centres come in blocks of this many, which span at least REACH units.
BLOCK = 16
# A posterior is summed over this many pairs of item and component at a time.
PAIRS_AT_ONCE = 2**16
_NO_WEIGHT = 1e-30


class Observations(NamedTuple):
    """Flat arrays: the row of the data that each item is from, its value and its standard error."""

    row: Indices
    x: Floats
    se: Floats


class Components(NamedTuple):
    """Components of one width. `places` holds row + 1j * centre, which sorts by row and then by centre."""

    width: float
    places: Any
    weights: Floats

    def in_reach(self, items: Observations) -> tuple[Indices, Indices]:
        """Return the first component that bears on each item, and how many do."""
        reach = REACH * np.hypot(items.se, self.width)
        first = self.places.searchsorted(items.row + 1j * (items.x - reach))
        return first, self.places.searchsorted(items.row + 1j * (items.x + reach), "right") - first

    def pairs(self, x: Floats, se: Floats, first: Indices, count: Indices) -> tuple[Indices, Floats, Floats]:
        """Return, item after item, those components, their distances from it, and its standard error."""
        which = np.arange(count.sum()) + (first + count - count.cumsum()).repeat(count)
        return which, self.places.imag[which] - x.repeat(count), se.repeat(count)


def candidates(items: Observations) -> list[Components]:
    """Return the components near any item, on lattices through zero, each weighted by its spacing."""
    rows = np.unique(items.row)
    families = [Components(SPIKE, rows + 0j, np.full(rows.size, FAMILIES[0][1]))]
    for width, spacing in FAMILIES:
        blocks = np.unique(items.row + 1j * np.rint(items.x / (BLOCK * spacing)))
        blocks = np.unique(blocks[:, None] + 1j * np.arange(-1, 2))[:, None]
        steps = BLOCK * blocks.imag + np.arange(BLOCK) - BLOCK // 2
        places = (blocks.real + 1j * spacing * steps).ravel()
        families.append(Components(width, places, np.full(places.size, spacing)))
    return families


# From the posterior's shift and standard deviation under a component, and the items' numbers.
Functional = Callable[[Floats, Floats, Indices], Floats]


@dataclass(frozen=True)
class Mixture:
    """The fitted prior of each row, and its penalised log-likelihood up to a constant."""

    families: list[Components]
    flat: float
    score: Floats

    def expect(self, items: Observations, functional: Functional) -> Floats:
        """Return the mean of a functional of each item's normal posteriors, over the components."""
        everyone = np.arange(items.x.size)
        caution = CAUTION * self.flat * np.maximum(1 - 1 / items.se, 0) ** 1.5
        mass = _flat_density(self.flat, items.se) * (1 + caution)
        total = mass * functional(np.zeros(everyone.size), items.se, everyone)
        for family in self.families:
            first, count = family.in_reach(items)
            for some in _batches(count):
                which, gap, se = family.pairs(items.x[some], items.se[some], first[some], count[some])
                odds = family.weights[which] * kernels.likelihood.value(gap, se, family.width)
                shift = kernels.shift.value(gap, se, family.width)
                spread = kernels.spread.value(items.se[some], family.width).repeat(count[some])
                starts = count[some].cumsum() - count[some]
                mass[some] += np.add.reduceat(odds, starts)
                total[some] += np.add.reduceat(
                    odds * functional(shift, spread, some.repeat(count[some])), starts
                )
        return total / mass


def _batches(count: Indices) -> Iterator[Indices]:
    """Yield the items that have any pairs, in groups with about PAIRS_AT_ONCE."""
    held = np.flatnonzero(count)
    if held.size:
        yield from np.split(held, 1 + np.flatnonzero(np.diff(count[held].cumsum() // PAIRS_AT_ONCE)))


def _flat_density(flat: float, se: Floats) -> Floats:
    """A noisy item's likelihood has a lower peak, and the flat part must not outweigh it for that reason."""
    return flat * np.sqrt(2) / np.hypot(1, se)


def fit_mixture(items: Observations, counts: Floats, families: list[Components], p: int) -> Mixture:
    """Weigh the candidates for rows of p items each. `counts` tells how many each of `items` stands for.

    The steps climb sum(log density) - sum(weight / kept), which is concave. A component is the dearer the
    fewer items it has in range, so a few neighbours are not taken for a cluster, and one item alone never is.
    """
    from scipy.sparse import csr_array, hstack

    blocks, supported, starts, shares = [], [], [], []
    for family in families:
        first, count = family.in_reach(items)
        which, gap, se = family.pairs(items.x, items.se, first, count)
        block = csr_array(
            (kernels.likelihood.value(gap, se, family.width), which, np.append(0, count.cumsum())),
            (count.size, family.places.size),
        )
        deviation = np.hypot(1, family.width)
        others = counts @ block * deviation - 1
        held = np.flatnonzero(others > 0)
        blocks.append(block[:, held])
        supported.append(family.places[held])
        shares.append(others[held] / (others[held] + SUPPORT))
        starts.append((others[held] + 1) * family.weights[held] / (3 * deviation**2))
    likelihood, kept = hstack(blocks, format="csr"), np.concatenate(shares)
    transposed, flat = likelihood.T, FLAT * p / (p + FLAT_HALVED_AT)
    floor = _flat_density(flat, items.se)
    weights = ahead = kept * np.concatenate(starts) + _NO_WEIGHT
    for step in range(STEPS):
        last = weights
        weights = ahead * kept * (transposed @ (counts / (likelihood @ ahead + floor))) + _NO_WEIGHT
        ahead = weights * (weights / last) ** MOMENTUM if step > 1 else weights

    score: Any = np.bincount(items.row, counts * np.log(likelihood @ weights + floor))
    score -= np.bincount(np.concatenate(supported).real.astype(np.intp), weights / kept, score.size)
    parts = np.split(weights, np.cumsum([places.size for places in supported[:-1]]))
    return Mixture(
        list(map(Components, (family.width for family in families), supported, parts)), flat, score
    )
