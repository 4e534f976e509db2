"""A coverage when the common variance is estimated."""

from dataclasses import dataclass

import numpy as np

from .._validate import Floats, Indices
from ..numerics.judging import Evaluate, plain
from ..numerics.variance import SigmaAverage, chi_bracket
from .law import LengthLaw, Tails

CHUNK = 2**10


@dataclass(frozen=True)
class Studentised:
    """The law of a length divided by an independent sigma, where df sigma^2 is chi-squared."""

    law: LengthLaw
    df: float
    limit: float = 1
    """The law's coverage at an infinite radius."""

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        (low, high), (least, most) = self.law.bracket(tail / 2), chi_bracket(self.df, np.log(2 / tail))
        return low / most, high / least

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        parts = [
            self._average(h[i : i + CHUNK], atol[i : i + CHUNK], evaluate) for i in range(0, h.size, CHUNK)
        ]
        return Tails(*np.concatenate(parts, axis=1))

    def _average(self, h: Floats, atol: Floats, evaluate: Evaluate) -> Floats:
        def given(sigma: Floats, rows: Indices, allowed: Floats) -> Floats:
            tails = self.law.tails((h[rows, None] * sigma).ravel(), allowed.ravel(), evaluate)
            return np.reshape(tails, (-1, *sigma.shape))

        low, high = self.law.bracket(atol / 16)
        return SigmaAverage(self.df, low / h, high / h, atol, self.limit)(given)
