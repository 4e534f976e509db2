"""Laws in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfinv, ndtri

from .._validate import Floats
from ..kernels import coverage_closed as kernels
from .law import Tails

# The relative error of a tail, which tests hold against mpmath.
ROUNDING = 1e-12


def _tails(covered: Floats, missed: Floats, slope: Floats) -> Tails:
    return Tails(covered, missed, slope, ROUNDING * np.minimum(covered, missed) + np.finfo(float).tiny)


@dataclass(frozen=True)
class Chi:
    """The length of k standard normal errors."""

    k: float

    def tails(self, h: Floats, atol: Floats) -> Tails:
        return _tails(*kernels.chi_tails.value(h, self.k))

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        # Laurent and Massart (2000), Lemma 1, and Chernoff's bound for the far lower tail.
        depth = -np.log(tail) / self.k
        low = np.maximum(np.sqrt((1 - 2 * np.sqrt(depth)).clip(0)), np.exp(-0.5 - depth))
        return np.sqrt(self.k) * low, np.sqrt(self.k * (1 + 2 * np.sqrt(depth) + 2 * depth))


@dataclass(frozen=True)
class Cube:
    """The bound (3.9) from the cube inscribed in the ball. For k = 1 it is the exact minimum (3.4)."""

    p: int
    k: int
    stretch: float = 1
    """A factor on the radius."""

    def tails(self, h: Floats, atol: Floats) -> Tails:
        return _tails(*kernels.cube_tails.value(self.stretch * h, self.p, self.k))

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        # The bound lies between 1 - 2p Q(c) and both of erf(c/sqrt 2)^k and Phi(c)^p, times a factor below 2.
        each = np.log(tail / 2)
        low = np.maximum(np.sqrt(2) * erfinv(np.exp(each / self.k)), -ndtri(-np.expm1(each / self.p)))
        scale = np.sqrt(self.k) / self.stretch
        return scale * low, -scale * ndtri(tail / (2 * self.p))
