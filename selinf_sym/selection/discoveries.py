"""The discoveries of Benjamini and Hochberg's procedure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices, Mask
from ..model.dependence import Noise
from .line import Line, Steps, tally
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
        return super().visits(noise) ** 2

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
        # The item's own status outweighs all the others, so that one count holds both.
        heavy, offsets, changes = slopes.shape[-1] + 1, [], []
        weight = np.where(members == line.picks.index[..., None], heavy, 1)
        for cutoff, side in self.sides(line.noise, members[..., None], counts[..., None, :]):
            offsets.append(line.crossings(cutoff).swapaxes(-1, -2))
            changes.append(np.broadcast_to((weight * np.sign(side * slopes))[:, :, None], offsets[-1].shape))
        ends, passing = tally(np.maximum(np.negative(changes), 0).sum(0), offsets, changes)
        sizes = counts[..., None] * (passing >= heavy + np.maximum(np.arange(heavy) - 1, 0)[:, None])
        ends, sizes = _greatest(
            Steps(ends.reshape(counts.size, -1), sizes.reshape(counts.size, -1)).merged(), counts.shape
        )
        return Steps(line.y + ends, sizes)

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


def _greatest(steps: Steps, shape: tuple[int, ...]) -> Steps:
    """Return the greatest of the step functions along the last axis, once their rows have that shape."""
    ends, sizes = (part.reshape(*shape, part.shape[-1]) for part in steps)
    every = np.sort(ends.reshape(*shape[:-1], -1))
    starts = np.insert(every, 0, -np.inf, axis=-1)
    greatest = np.zeros(starts.shape, sizes.dtype)
    for level in range(shape[-1]):
        passed = np.count_nonzero(starts[..., None] >= ends[..., level, None, :], axis=-1)
        greatest = np.maximum(greatest, np.take_along_axis(sizes[..., level, :], passed, -1))
    return Steps(every, greatest)
