"""The discoveries of Benjamini and Hochberg's procedure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats
from ..data.noise import Noise
from .picks import Mask
from .threshold import Significant, critical_score


@dataclass(frozen=True, eq=False, kw_only=True)
class Discoveries(Significant):
    """The most items, n, whose p-values are all at most `level` n/p. An item of the wrong sign has none."""

    p: int
    wander = 1.0

    def objection(self, noise: Noise) -> str | None:
        if (reason := super().objection(noise)) or noise.independent:
            return reason
        return (
            "fdr needs independent errors, and a covariance, a control or a mean that is subtracted makes "
            "them correlated. Select with p_below= instead."
        )

    def passes(self, score: Floats, noise: Noise) -> Mask:
        ordered, needed = self._ladder(score, noise)
        return score >= np.where(ordered >= needed, needed, np.inf).min(axis=-1, keepdims=True)

    def count_if_picked(self, x: Floats, noise: Noise) -> Any:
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

    def p_value(self, count: Any) -> Any:
        return self.level * np.maximum(count, 1) / self.p

    def condition(self) -> str:
        return f"a Benjamini-Hochberg adjusted p of at most {self.level:g}{self._sign}"

    def _ladder(self, score: Floats, noise: Noise) -> tuple[Floats, Floats]:
        """Return the scores that could pass and one more, highest first, and what each rank needs."""
        hopeful = np.count_nonzero(score >= critical_score(self.level, noise), axis=-1).max() + 1
        ordered = np.sort(score, axis=-1)[:, ::-1][:, :hopeful]
        return ordered, critical_score(self.p_value(np.arange(1, ordered.shape[-1] + 1)), noise)
