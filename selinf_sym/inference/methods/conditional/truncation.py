"""The values that an item could take and keep its rank, the rest moving with it as its covariance says."""

import math
from collections.abc import Callable

import numpy as np

from ...._validate import Floats, Indices
from ....model.dependence import MAX_CORRELATED, Centred, Correlated, Independent, Noise, SharedControl
from ....selection import Selection, Steps, rank_items

# Stands for infinity, in standard errors: beyond any mean that can be a root, yet its square is finite.
FAR = 1e120
# Entries of the arrays that one block of items works on.
BLOCK = 2**14
SWEEP_BLOCK = 2**19

Lift = Callable[[np.ndarray], np.ndarray]


class Truncation:
    """The truncation sets of the items at `index`, of shape (draws, k), numbered in flat order.

    A set is given as pieces on each side of the observation, in standard errors from it. An item's rivals are
    its two neighbours in rank when all others move alike, and every item otherwise. None may tie with it.
    """

    def __init__(self, x: Floats, index: Indices, noise: Noise, rule: Selection) -> None:
        if rule.by_z:
            x, noise = x / noise.se, _standardised(noise)
        self.x, self.noise, self.absolute = x, noise, not rule.direction
        self.item = index.ravel()
        self.draw = np.repeat(np.arange(len(x)), index.shape[1])
        self.y = x[self.draw, self.item]
        self.se = np.broadcast_to(noise.se, x.shape)[self.draw, self.item]
        self.swept = rule.swept(noise)
        self.neighbours = None if self.swept else _neighbours(x, rule)
        self.block = max(1, SWEEP_BLOCK // x.shape[1]) if self.swept else BLOCK

    def pieces(self, rows: slice, lift: Lift = np.asarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and widths of the pieces, each of shape (2, pieces, items): left, then right.

        The first piece on each side starts at 0. Padding starts at FAR. `lift` converts the inputs to the
        arithmetic to work in, NumPy's own or arrays of mpmath numbers.
        """
        item, y, se = self.item[rows], lift(self.y[rows, None]), lift(self.se[rows, None])
        if isinstance(self.noise, Correlated):
            column, variance = lift(self.noise.cov[item]), lift(self.noise.cov[item, item, None])
            closing, opening = (variance - column) / variance, (variance + column) / variance
        elif isinstance(self.noise, Centred):
            slopes = lift(self.noise.slopes(item))
            closing, opening = 1 - slopes, 1 + slopes
        elif isinstance(self.noise, SharedControl):
            closing = (lift(self.noise.own[item, None]) / se) ** 2
            opening = 2 - closing
        else:
            closing = opening = np.ones_like(y)
        if self.neighbours is not None:
            return self._between(y, lift(self.neighbours[rows]), se, closing)
        rivals = lift(self.x[self.draw[rows]])
        crossings = [_crossing((rivals - y) / se, closing)]
        if self.absolute:
            crossings.append(_crossing(-(rivals + y) / se, opening))
        lead = np.abs(y) - np.abs(rivals) if self.absolute else y - rivals
        steps = (lead > 0).astype(np.int8) - (lead < 0).astype(np.int8)
        return _pad([_sweep([side * u for u in crossings], steps) for side in (-1, 1)])

    def imbalance(self, rows: Indices) -> Floats:
        """Return 1 - (gap to the neighbour above)/(gap to the one below), without cancellation."""
        assert self.neighbours is not None
        y, (below, above) = self.y[rows], self.neighbours[rows].T
        difference = [math.fsum(terms) for terms in np.transpose([y, -below, y, -above]).tolist()]
        with np.errstate(all="ignore"):
            return difference / (y - below)

    def _between(
        self, y: np.ndarray, neighbours: np.ndarray, se: np.ndarray, closing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the pieces between an item's neighbours, and for absolute values their mirror image."""
        gaps = np.abs(neighbours) - np.abs(y) if self.absolute else neighbours - y
        down, up = np.where(gaps == 0, FAR, np.abs(_crossing(gaps / se, closing))).T
        zero = 0 * up
        if not self.absolute:
            return np.array([[zero], [zero]]), np.array([[down], [up]])
        size = np.abs(y / se)[:, 0]
        last = down == FAR
        starts = np.array([[zero, np.where(last, FAR, 2 * size - down)], [zero, zero + FAR]])
        widths = np.array(
            [[np.where(last, 2 * size + up, down), np.where(last, 1, down + up)], [up, zero + 1]]
        )
        negative = y[:, 0] < 0
        return np.where(negative, starts[::-1], starts), np.where(negative, widths[::-1], widths)


class StepTruncation(Truncation):
    """The sets on which a rule picks each item, and as many items in all as it did.

    `steps` has a row for each item, in standard errors from its value.
    """

    def __init__(self, steps: Steps, count: Indices) -> None:
        self.steps = Steps(steps.ends, steps.sizes == count[:, None]).merged()
        self.y, self.se = np.zeros(count.size), np.ones(count.size)
        self.swept, self.block = True, max(1, BLOCK // self.steps.sizes.shape[1])

    def pieces(self, rows: slice, lift: Lift = np.asarray) -> tuple[np.ndarray, np.ndarray]:
        sides = []
        for side in (-1, 1):
            ends, inside = (part[rows, ::side] for part in self.steps)
            edges = np.pad(np.clip(side * ends, 0, FAR), ((0, 0), (1, 1)), constant_values=(0, FAR))
            # The piece that touches the item counts even if rounding has put the item just outside it.
            touching = np.count_nonzero(edges[:, 1:] == 0, axis=1)[:, None]
            wanted = (inside > 0) & (edges[:, 1:] > edges[:, :-1])
            outside = ~np.take_along_axis(wanted, touching, 1)
            np.put_along_axis(wanted, touching, True, 1)
            items, columns = np.nonzero(wanted)
            widths = np.where(outside & (edges[:, :-1] == 0), np.finfo(float).eps, np.diff(edges))
            sides.append((items, lift(edges[items, columns]), lift(widths[items, columns])))
        return _pad(sides)


def _standardised(noise: Noise) -> Noise:
    """Return the errors of x/se."""
    ones = np.ones(noise.se.shape[-1])
    if noise.independent:
        return Independent(ones)
    assert ones.size <= MAX_CORRELATED
    return Correlated(ones, noise.slopes(np.arange(ones.size)) * noise.se[:, None] / noise.se)


def _neighbours(x: Floats, rule: Selection) -> Floats:
    """Return the values next below and next above each item, or the item's own where there is none."""
    assert rule.ranks is not None
    p = x.shape[1]
    adjacent: Indices = np.clip(rule.ranks[:, None] + ([-1, 1] if rule.direction < 0 else [1, -1]), 1, p)
    wanted = np.zeros(p + 1, bool)
    wanted[adjacent] = True
    values = np.take_along_axis(x, rank_items(rule.oriented(x), np.flatnonzero(wanted)), -1)
    return values[:, np.cumsum(wanted)[adjacent] - 1].reshape(-1, 2)


def _crossing(gap: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Return the offset at which a gap closes, which is FAR away if it never does."""
    parallel = rate == 0
    with np.errstate(over="ignore"):
        return np.where(parallel, FAR, np.clip(gap / np.where(parallel, 1, rate), -FAR, FAR))


def _sweep(crossings: list[np.ndarray], steps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the item, start and width of each piece at positive offsets in which the rank is unchanged.

    A rival changes the rank by its step at the first crossing, and changes it back at the second.
    """
    distances = [np.where((u > 0) & (steps != 0), u, FAR) for u in crossings]
    if len(distances) == 2:
        first = np.where(distances[0] <= distances[1], steps, -steps)
        steps = np.hstack([first, -first])
    distance = np.hstack(distances)
    order = np.argsort(distance, axis=1)
    edges = np.pad(np.take_along_axis(distance, order, 1), ((0, 0), (1, 1)), constant_values=(0, FAR))
    change = np.pad(np.cumsum(np.take_along_axis(steps, order, 1), axis=1), ((0, 0), (1, 0)))
    rows, columns = np.nonzero((change == 0) & (edges[:, 1:] > edges[:, :-1]))
    return rows, edges[rows, columns], edges[rows, columns + 1] - edges[rows, columns]


def _pad(sides: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    counts = [np.bincount(rows) for rows, _, _ in sides]
    shape = (2, max(count.max() for count in counts), counts[0].size)
    starts, widths = (np.full(shape, fill, sides[0][1].dtype) for fill in (FAR, 1.0))
    for side, ((rows, start, width), count) in enumerate(zip(sides, counts, strict=True)):
        place = np.arange(rows.size) - (np.cumsum(count) - count)[rows]
        starts[side, place, rows], widths[side, place, rows] = start, width
    return starts, widths
