"""Which items hold the ranks asked for. A few ranks cost O(p)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._validate import Floats, Indices, finite, integer, require
from ..data.estimates import Data

NAMES_SHOWN = 6
TIES_SHOWN = 3


def read_ranks(k: Any, ranks: Any, p: int) -> Indices:
    """Return the ranks asked for, ascending from 1: `ranks`, or else the first `k`."""
    k = integer("k", k, 1)
    if ranks is None:
        if k > p:
            raise ValueError(f"k must be at most the number of competing items, {p}; got {k}.")
        return np.arange(1, k + 1)
    if k != 1:
        raise ValueError(f"give k or ranks, not both; got k = {k}.")
    if isinstance(ranks, Iterable) and not isinstance(ranks, np.ndarray | str):
        ranks = list(ranks)
    values = finite("ranks", ranks).ravel()
    if not values.size or np.asarray(ranks).dtype.kind not in "iuf":
        raise ValueError(f"ranks must hold one or more integers, got {ranks!r}.")
    whole = (values >= 1) & (values <= p) & (values % 1 == 0)
    require("ranks", values, whole, f"integers from 1 to the number of competing items, {p}")
    return np.unique(values.astype(np.intp))


def scores(x: Floats, select: str) -> Floats:
    """Return the values by which items are ranked, the largest first."""
    return x if select == "largest" else -x if select == "smallest" else np.abs(x)


def rank_items(x: Floats, ranks: Indices, select: str) -> Indices:
    """Return the position of the item at each of the ascending `ranks`, along the last axis of `x`.

    Ties fall in no particular order.

    >>> rank_items(np.array([[1.0, -5.0, 3.0]]), np.array([1, 2]), "absolute")
    array([[1, 2]])
    """
    keys = -scores(x, select)
    first, last = ranks[0] - 1, ranks[-1] - 1
    if last == 0:
        return np.argmin(keys, axis=-1, keepdims=True)
    if 2 * (last - first) > x.shape[-1]:
        return np.argsort(keys, axis=-1)[..., ranks - 1]
    span = np.argpartition(keys, [first, last] if first else last, axis=-1)[..., first : last + 1]
    order = np.argsort(np.take_along_axis(keys, span, -1), axis=-1)
    return np.take_along_axis(span, order[..., ranks - 1 - first], -1)


def choose(data: Data, ranks: Indices, select: str) -> tuple[Indices, list[str]]:
    """Return the position in `data` of the item at each rank, and a description of each tie at those ranks.

    Tied items are ranked by label, then by standard error and value. A description reads "a and b tie for
    ranks 2 to 3".
    """
    keys = -scores(data.x, select)
    chosen = rank_items(data.x, ranks, select)
    best, worst = keys[chosen[0]], keys[chosen[-1]]
    ahead = np.count_nonzero(keys < best)
    span = np.flatnonzero((keys >= best) & (keys <= worst))
    span = span[np.argsort(keys[span])]
    ordered = keys[span]
    equal = np.r_[False, ordered[1:] == ordered[:-1], False]
    place = ranks - 1 - ahead
    tied = ordered[place[equal[place] | equal[place + 1]]]
    if not tied.size:
        return chosen, []
    span = span[np.lexsort((data.x[span], data.noise.se[span], _label_order(data.labels[span]), ordered))]
    groups = np.unique(tied)
    starts, stops = (np.searchsorted(ordered, groups[:TIES_SHOWN], side) for side in ("left", "right"))
    ties = [
        f"{listing(data.labels[span[a:b]])} tie for ranks {ahead + a + 1} to {ahead + b}"
        for a, b in zip(starts, stops, strict=True)
    ]
    if groups.size > TIES_SHOWN:
        ties.append(f"further ties: {groups.size - TIES_SHOWN}")
    return span[place], ties


def tie_notes(ties: list[str]) -> tuple[str, ...]:
    """Return the note, if any, on the ties that `choose` found."""
    return (f"Ties are broken by label: {'; '.join(ties)}.",) if ties else ()


def listing(labels: Any) -> str:
    """Return "a, b and c", cut short if there are many."""
    names = [str(label) for label in labels[:NAMES_SHOWN]]
    if len(labels) > NAMES_SHOWN:
        names.append(f"{len(labels) - NAMES_SHOWN} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _label_order(labels: Any) -> Indices:
    if labels.dtype != object:
        return labels
    listed = labels.tolist()
    try:
        distinct = sorted(set(listed))
    except TypeError:
        distinct = sorted(set(listed), key=str)
    place = {label: i for i, label in enumerate(distinct)}
    return np.array([place[label] for label in listed])
