"""Laws in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfinv, ndtri

from .._validate import Floats
from ..kernels import coverage_closed as kernels
from ..numerics.judging import Evaluate, plain
from ..numerics.variance import chi_bracket
from ..precision import Bounded
from .law import Tails


def _tails(covered: Bounded, missed: Bounded, slope: Bounded) -> Tails:
    """Return the smaller tail with its error, and its complement."""
    lower = covered.value < missed.value
    smaller = np.minimum(covered.value, missed.value)
    sides = np.where(lower, (smaller, 1 - smaller), (1 - smaller, smaller))
    return Tails(sides[0], sides[1], slope.value, np.where(lower, covered.error, missed.error))


@dataclass(frozen=True)
class Chi:
    """The length of k standard normal errors."""

    k: int

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        return _tails(*evaluate(kernels.chi_tails, h, self.k))

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        low, high = chi_bracket(self.k, -np.log(tail))
        return np.sqrt(self.k) * low, np.sqrt(self.k) * high


@dataclass(frozen=True)
class Cube:
    """The bound (3.9) from the cube inscribed in the ball. For k = 1 it is the exact minimum (3.4)."""

    p: int
    k: int

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        return _tails(*evaluate(kernels.cube_tails, h, self.p, self.k))

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        # The bound lies between 1 - 2p Q(c) and both of erf(c/sqrt 2)^k and Phi(c)^p, times a factor below 2.
        each = np.log(tail / 2)
        low = np.maximum(np.sqrt(2) * erfinv(np.exp(each / self.k)), -ndtri(-np.expm1(each / self.p)))
        scale = np.sqrt(self.k)
        return scale * low, -scale * ndtri(tail / (2 * self.p))


@dataclass(frozen=True)
class Largest:
    """The largest of p absolute errors. It is at most h when all of them lie in the cube of half side h."""

    p: int

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        return Cube(self.p, self.p).tails(np.sqrt(self.p) * h, atol, evaluate)

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        low, high = Cube(self.p, self.p).bracket(tail)
        return low / np.sqrt(self.p), high / np.sqrt(self.p)
