"""Selection of fixed ranks. A few ranks cost O(p)."""

from dataclasses import dataclass, replace

import numpy as np

from .._validate import Floats, Indices, Mask
from ..model import Estimates
from ..model.dependence import ROUNDING, Noise, SharedControl
from .line import Line, Steps
from .picks import Picks, by_label, listing
from .rule import Edges, Selection

TIES_SHOWN = 3


def rank_items(score: Floats, ranks: Indices) -> Indices:
    """Return the position of the item at each of the ascending `ranks`, along the last axis of `score`.

    >>> rank_items(np.array([[1.0, 5.0, 3.0]]), np.array([1, 2]))
    array([[1, 2]])
    """
    first, last = ranks[0] - 1, ranks[-1] - 1
    if last == 0:
        return np.argmax(score, axis=-1, keepdims=True)
    keys = -score
    if 2 * (last - first) > score.shape[-1]:
        return np.argsort(keys, axis=-1)[..., ranks - 1]
    span = np.argpartition(keys, [first, last] if first else last, axis=-1)[..., first : last + 1]
    order = np.argsort(np.take_along_axis(keys, span, -1), axis=-1)
    return np.take_along_axis(span, order[..., ranks - 1 - first], -1)


@dataclass(frozen=True, eq=False)
class Ranks(Selection):
    """The items that hold these ranks."""

    ranks: Indices
    direction: int = 1
    by_z: bool = False
    simple = stacks = True

    def pick(self, x: Floats, noise: Noise) -> Picks:
        score = self.score(x, noise)
        return Picks.full(rank_items(score, self.ranks), score)

    def keeps(self, x: Floats, noise: Noise) -> Mask:
        return self.pick(x, noise).mask(x.shape[-1])

    def describe(self, among: str) -> str:
        count = self.ranks.size
        order = self.side if self.direction else "largest in absolute value"
        by = " by z" * self.by_z
        if not self.top:
            return f"rank{'s' * (count > 1)} {listing(self.ranks)} of {among}, counted from the {order}{by}"
        return f"the {count} {order} of {among}{by}" if count > 1 else f"the {order} of {among}{by}"

    def credit(self, name: str, among: str) -> str:
        side = {1: "highest", -1: "lowest", 0: "largest absolute"}[self.direction]
        what, ranks = f"the {side} {'z-score' if self.by_z else name}", f"rank{'s' * (self.ranks.size > 1)}"
        where = f"in {among}" if among.startswith("each") else f"among {among}"
        return f"{what} {where}" if self.top else f"{ranks} {listing(self.ranks)} {where}, from {what}"

    def enclosing(self, p: int) -> "Ranks":
        top, bottom = self.ranks[-1], p - self.ranks[0] + 1
        if self.direction and bottom < top:
            return Ranks(np.arange(1, bottom + 1), -self.direction, self.by_z)
        return Ranks(np.arange(1, top + 1), self.direction, self.by_z)

    def kind(self, noise: Noise) -> str:
        if self.noisy(noise):
            return "noisy ranks"
        return "absolute ranks" if not self.direction else "winner" if self.top == 1 else "ranks"

    def swept(self, noise: Noise) -> bool:
        # A control's error moves all rivals alike, so their order by value stays as it is.
        alike = isinstance(noise, SharedControl) and self.direction and not self.by_z
        return not (noise.independent or alike)

    def along(self, line: Line) -> Steps:
        k, noise = int(self.ranks[-1]), line.noise
        assert self.top, "ranks further down are served by the enclosing rule"
        if k == line.x.shape[-1]:
            return Steps(np.empty(0), np.array([k]))
        unit = self.unit(noise)
        own = line.picks.take(unit)[..., None]
        if line.swept:
            values, slopes = (line.x / unit)[:, None], line.slopes / unit[..., None, :]
            # A rival is ahead if its lead is positive, or by size if (rival - item)(rival + item) is.
            factors = []
            for side in (-1,) if self.direction else (-1, 1):
                gap, rate = values + side * line.y / own, slopes + side / own
                rate[np.abs(rate * own) <= ROUNDING] = 0
                gap[(rate == 0) & (np.abs(gap * own) <= ROUNDING * (np.abs(line.y) + line.se))] = 0
                factors.append((gap, rate) if self.direction >= 0 else (-gap, -rate))
            ends, ahead = line.count_positive(*factors)
            return Steps(ends, np.where(ahead < k, k, 0))
        edge = own * _at_rank(self.score(line.x, noise), k + 1)[..., None]
        if not self.direction:
            return Steps(edge * [-1, 1], np.array([k, 0, k]))
        edge = self.direction * edge
        if isinstance(noise, SharedControl):
            edge = line.y + (edge - line.y) * (line.se / line.picks.take(noise.own)[..., None]) ** 2
        return Steps(edge, np.array([0, k][:: self.direction]))

    def edges(self, x: Floats, noise: Noise) -> Edges | None:
        first, last = int(self.ranks[0]), int(self.ranks[-1])
        if self.swept(noise) or self.noisy(noise) or last - first >= self.ranks.size:
            return None
        score, edges = self.score(x, noise), []
        for rank, jump in ((last, 1), (first - 1, -1)):
            if rank == 0 or (rank == x.shape[-1] and self.direction):
                continue
            inside = _at_rank(score, rank)
            outside = _at_rank(score, rank + 1) if rank < x.shape[-1] else 0
            edge = self.unit(noise) * np.where(score >= inside, outside, inside)
            edges += [
                (side * edge, jump * (self.direction or 1)) for side in (1, -1) if side != -self.direction
            ]
        return edges

    def replaced_by_z(self, x: Floats, noise: Noise, picks: Picks) -> int:
        if self.by_z or not self.top or noise.equal:
            return 0
        return int(np.count_nonzero(~picks.take(replace(self, by_z=True).keeps(x, noise))))

    def break_ties(self, index: Indices, score: Floats, data: Estimates) -> tuple[Indices, list[str]]:
        best, worst = score[index[0]], score[index[-1]]
        ahead = np.count_nonzero(score > best)
        span = np.flatnonzero((score <= best) & (score >= worst))
        ordered = np.sort(-score[span])
        equal = np.concatenate([[False], ordered[1:] == ordered[:-1], [False]])
        place = self.ranks - 1 - ahead
        tied = ordered[place[equal[place] | equal[place + 1]]]
        if not tied.size:
            return index, []
        span = by_label(span, score, data)
        groups = np.unique(tied)
        starts, stops = (np.searchsorted(ordered, groups[:TIES_SHOWN], side) for side in ("left", "right"))
        ties = [
            f"{listing(data.labels[span[a:b]])} tie for ranks {ahead + a + 1} to {ahead + b}"
            for a, b in zip(starts, stops, strict=True)
        ]
        if groups.size > TIES_SHOWN:
            ties.append(f"further ties: {groups.size - TIES_SHOWN}")
        return span[place], ties


def _at_rank(score: Floats, rank: int) -> Floats:
    """Return each row's score at this rank, as a column."""
    return np.partition(score, -rank, axis=-1)[:, -rank, None]
