"""From the arguments of `infer` to a rule."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from .._validate import MAX_ITEMS, Indices, choice, finite, integer, probability, require, scalar
from ..model import Scale
from .discoveries import Discoveries
from .ranks import Ranks
from .rule import SIDES, Selection
from .threshold import Significant, Threshold

DIRECTIONS = {side: direction for direction, side in SIDES.items()}


def read_selection(
    p: int,
    *,
    k: int | None = None,
    ranks: ArrayLike | None = None,
    threshold: float | None = None,
    p_below: float | None = None,
    fdr: float | None = None,
    select: str | Selection | None = None,
    rank_by: str = "estimate",
    scale: Scale = Scale(),  # noqa: B008
) -> Selection:
    """Return the rule for p items and the arguments of `infer` that have these names."""
    by_z = choice("rank_by", rank_by, ("estimate", "z")) == "z"
    if ranks is not None and k is not None and integer("k", k) == 1:
        k = None
    rules = {"k": k, "ranks": ranks, "threshold": threshold, "p_below": p_below, "fdr": fdr}
    given = [name for name, value in rules.items() if value is not None]
    if isinstance(select, Selection):
        if given or by_z:
            raise ValueError(f"select is a whole rule here, so leave out {given[0] if given else 'rank_by'}.")
        return select
    if len(given) > 1 and given not in (["threshold", "p_below"], ["threshold", "fdr"]):
        raise ValueError(f"give {given[-2]} or {given[-1]}, not both: each is a rule of selection.")
    if select is not None and not isinstance(select, str):
        raise TypeError(f"select must be one of {', '.join(DIRECTIONS)}, or a Selection; got {select!r}.")
    if select is None:
        select = "largest" if p_below is None and fdr is None else "absolute"
    direction = DIRECTIONS[choice("select", select, DIRECTIONS)]
    size = None if threshold is None else _threshold(threshold, direction, by_z, scale)
    if p_below is not None:
        return Significant(scalar("p_below", probability("p_below", p_below)), direction, size)
    if fdr is not None:
        return Discoveries(scalar("fdr", probability("fdr", fdr)), direction, size, p=p)
    if size is not None:
        return size
    return Ranks(_first(k, p) if ranks is None else _ranks(ranks, p), direction, by_z)


def _threshold(threshold: object, direction: int, by_z: bool, scale: Scale) -> Threshold:
    given = scalar("threshold", finite("threshold", threshold))
    level = given if by_z else float(scale.analyse("threshold", given))
    if not direction and level < 0:
        least = 1 if scale.ratio and not by_z else 0
        raise ValueError(f"a threshold on the absolute value must be at least {least}, got {given}.")
    return Threshold(
        level * (direction or 1),
        f"{100 * given:g}%" if scale.lift and not by_z else f"{given:g}",
        direction,
        by_z,
    )


def _first(k: int | None, p: int) -> Indices:
    k = 1 if k is None else integer("k", k, 1)
    if k > p:
        raise ValueError(f"k must be at most the number of competing items, {p}; got {k}.")
    return np.arange(1, k + 1)


def _ranks(ranks: object, p: int) -> Indices:
    allowed = f"integers from 1 to the number of competing items, {p}"
    if (
        isinstance(ranks, range)
        and ranks
        and not 1 <= min(ranks[0], ranks[-1]) <= max(ranks[0], ranks[-1]) <= p
    ):
        raise ValueError(f"ranks must be {allowed}, got {ranks}.")
    if isinstance(ranks, Iterable) and not isinstance(ranks, np.ndarray | str):
        ranks = list(islice(ranks, MAX_ITEMS + 1))
        if len(ranks) > MAX_ITEMS:
            raise ValueError(f"ranks has more entries than the limit of {MAX_ITEMS}.")
    values = finite("ranks", ranks).ravel()
    if not values.size or np.asarray(ranks).dtype.kind not in "iuf":
        raise ValueError(f"ranks must hold one or more integers, got {ranks!r}.")
    require("ranks", np.asarray(ranks).ravel(), (values >= 1) & (values <= p) & (values % 1 == 0), allowed)
    return np.unique(values.astype(np.intp))
