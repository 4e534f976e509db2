"""The covariance between two measures of the same rows or questions."""

import numpy as np

from .._validate import Floats, Indices
from .estimates import Estimates
from .labels import Labels
from .shares import Shares


def cross_covariance(first: Estimates, second: Estimates) -> Floats | None:
    """Return Cov(first.x, second.x), or None unless both are seen to come from the same rows or questions.

    It is a vector for the same independent arms in the same order. Otherwise it is a matrix, with a row for
    each of `first`. Either may have had a control or a mean subtracted, and may be on the log scale.

    >>> arms = list("aaabbb")
    >>> cost, time = (Estimates.from_samples(y, arms) for y in ([1, 2, 3, 4, 6, 8], [2, 4, 6, 9, 6, 3]))
    >>> cross_covariance(cost, time).round(3)
    array([ 0.667, -2.   ])
    """
    one, other = first.arms.shares, second.arms.shares
    if one is None or other is None or (units := _same_units(one, other)) is None:
        return None
    a, b = one.values[units[0]], other.values[units[1]]
    if one.owners is None or other.owners is None:
        cov = (
            a[:, one.index.searchsorted(first.arms.index)].T
            @ b[:, other.index.searchsorted(second.arms.index)]
        )
    else:
        i, j = (
            _places(one, first.arms)[one.owners[units[0]]],
            _places(other, second.arms)[other.owners[units[1]]],
        )
        both = (i >= 0) & (j >= 0)
        pairs, pair = np.unique(i[both] * len(second.arms) + j[both], return_inverse=True)
        i, j = np.divmod(pairs, len(second.arms))
        if not i.size or list(map(str, first.arms.labels[i])) != list(map(str, second.arms.labels[j])):
            return None
        sums = np.bincount(pair, (a * b)[both])
        if first.baseline is second.baseline is None and len(first) == len(second) and (i == j).all():
            return np.bincount(i, sums, len(first)) / _slopes(first) / _slopes(second)
        cov = np.zeros((len(first.arms), len(second.arms)))
        cov[i, j] = sums
    return first.competing(second.competing(cov / _slopes(second.arms)).T / _slopes(first.arms)).T


def _slopes(data: Estimates) -> Floats:
    """Return how far each mean moves with its value, which may be its logarithm."""
    return np.exp(data.x) if data.scale.ratio else np.ones(len(data))


def _places(shares: Shares, data: Estimates) -> Indices:
    """Return the place in `data` of each item that has shares, or -1."""
    places = np.full(shares.index.size, -1)
    places[shares.index.searchsorted(data.index)] = np.arange(len(data))
    return places


def _same_units(one: Shares, other: Shares) -> tuple[Indices, Indices] | None:
    """Return the positions in each of the units that they have in common, if they are of one sample."""
    a, b = one.units, other.units
    if one.values.ndim != other.values.ndim or (a.cluster is None) != (b.cluster is None):
        return None
    keys = [_names(one), _names(other)]
    # Keys that only count the rows say nothing of two sources that differ in length.
    counting = a.size != b.size and all(np.array_equal(it.keys, it.rows) for it in (a, b))  # type: ignore[arg-type]
    if keys[0] is None or keys[1] is None or counting:
        # Two files may be sorted differently, unless arms that alternate in both show that they are not.
        blocks = one.owners is None or np.count_nonzero(np.diff(one.owners)) < 2 * one.index.size
        if a.size != b.size or a.rows.size != len(one.values) or (a.file != b.file and blocks):
            return None
        keys = [a.rows, b.rows]
    _, here, there = np.intersect1d(*keys, assume_unique=True, return_indices=True)  # type: ignore[call-overload]
    return (here, there) if 2 * here.size > min(len(one.values), len(other.values)) else None


def _names(shares: Shares) -> Labels | None:
    """Return the units' keys as text, if they tell the units apart."""
    names = [] if shares.units.keys is None else list(map(str, shares.units.keys.tolist()))
    return np.array(names) if len(set(names)) == len(shares.values) else None
