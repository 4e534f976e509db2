"""The discoveries of Benjamini and Hochberg's procedure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices, Mask
from ..model.dependence import Noise
from .line import Line, Steps
from .threshold import Significant, critical_score


@dataclass(frozen=True, eq=False, kw_only=True)
class Discoveries(Significant):
    """The most items, n, whose p-values are all at most `level` n/p. An item of the wrong sign has none."""

    p: int
    wander = 1.0

    @property
    def hits_suffice(self) -> bool:  # type: ignore[override]
        return self.size is None

    def kind(self, noise: Noise) -> str:
        if self.noisy(noise):
            return "noisy threshold"
        return "discoveries" if noise.independent or self.size is None else "untraced"

    def visits(self, noise: Noise) -> int:
        return super().visits(noise) ** 3

    def significant(self, score: Floats, noise: Noise) -> Mask:
        ordered, needed = self._ladder(score, noise)
        return score >= np.where(ordered >= needed, needed, np.inf).min(axis=-1, keepdims=True)

    def count_on(self, line: Line) -> Indices:
        if self.size is None:
            return line.count[..., 0]
        return self.significant(self.score(line.x, line.noise), line.noise).sum(axis=-1, keepdims=True)

    def count_if_picked(self, x: Floats, noise: Noise) -> Indices:
        score = self.score(x, noise)
        ordered, needed = self._ladder(score, noise)
        counts = np.arange(1, needed.size + 1)
        picked = np.where(ordered >= needed, counts, 0).max(axis=-1, keepdims=True)
        # An item that jumps to the top pushes those that were ahead of it down by one rank.
        pushed = np.where(np.insert(ordered[:, :-1], 0, np.inf, axis=-1) >= needed, counts, 0)
        best = np.maximum(np.maximum.accumulate(pushed, axis=-1), picked)
        result = np.repeat(best[:, -1:], x.shape[-1], axis=-1)
        np.put_along_axis(result, np.argsort(-score, axis=-1)[:, : needed.size], best, -1)
        return result

    def along(self, line: Line) -> Steps:
        """Follow the items that move with each pick.

        If i of them pass, the number of discoveries is the greatest n at which the others leave a shortfall
        of at most i. So the number anywhere on the line is the greatest such n_i whose level i of them do
        pass.
        """
        if not line.swept:
            return super().along(line)
        members, slopes = line.neighbours
        members = np.broadcast_to(members, slopes.shape)
        counts = self._counts_by_shortfall(line, members, slopes != 0)
        sides = self.sides(line.noise, members[..., None], counts[..., None, :])
        crossings = [(line.crossings(cutoff), side * slopes[..., None]) for cutoff, side in sides]
        ends = np.sort(np.concatenate([at.reshape(*slopes.shape[:2], -1) for at, _ in crossings], axis=-1))
        beyond = np.pad(ends, ((0, 0), (0, 0), (1, 0)), constant_values=-np.inf)[..., None, None]
        # The axes are: draw, pick, stretch of the line, moving item and level.
        passing = np.logical_or.reduce(
            [
                ((beyond >= at[:, :, None]) == (rate > 0)[:, :, None]) & (rate != 0)[:, :, None]
                for at, rate in crossings
            ]
        )
        reached = passing.sum(axis=-2) >= np.arange(counts.shape[-1])
        own = (passing & (members == line.picks.index[..., None])[:, :, None, :, None]).any(axis=-2)
        return Steps(line.y + ends, np.max(counts[:, :, None] * (reached & own), axis=-1))

    def _counts_by_shortfall(self, line: Line, members: Indices, moving: Mask) -> Indices:
        """Return for each pick the numbers of discoveries if 0, 1, 2, ... of the moving items pass."""
        score = self.score(line.x, line.noise)
        counts = np.arange(1, min(self._ladder(score, line.noise)[1].size + members.shape[-1], self.p) + 1)
        needed = critical_score(self.p_value(counts), line.noise)
        everyone = np.array([np.searchsorted(np.sort(-row), -needed, "right") for row in score])
        near = np.where(moving, line.near(score), -np.inf)
        shortfall = counts - everyone[:, None] + (near[..., None] >= needed).sum(axis=-2)
        least = np.minimum.accumulate(shortfall[..., ::-1], axis=-1)
        return (least[..., None] <= np.arange(members.shape[-1] + 1)).sum(axis=-2)

    def p_value(self, count: ArrayLike) -> Floats:
        return self.level * np.maximum(count, 1) / self.p

    def condition(self) -> str:
        return f"a Benjamini-Hochberg adjusted p of at most {self.level:g}{self._more}"

    def _ladder(self, score: Floats, noise: Noise) -> tuple[Floats, Floats]:
        """Return the scores that could pass and one more, highest first, and what each rank needs."""
        hopeful = np.count_nonzero(score >= critical_score(self.level, noise), axis=-1).max() + 1
        ordered = np.sort(score, axis=-1)[:, ::-1][:, :hopeful]
        return ordered, critical_score(self.p_value(np.arange(1, ordered.shape[-1] + 1)), noise)
