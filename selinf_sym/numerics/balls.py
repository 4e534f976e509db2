"""Kernels, Gauss rules and Chebyshev series on FLINT's balls, for methods that give many digits.

Everything here works at FLINT's current precision, so call it inside `flint_precision`.
"""

import math
import operator
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from ..precision import Kernel
from ..precision.balls import evaluate, to_ball
from ..quadrature import gauss_jacobi
from .chebyshev import LAST_TERMS, chebyshev

balls = np.frompyfunc(to_ball, 1, 1)


def widened(number: Any, error: Any) -> Any:
    """Return the ball with `error` more radius."""
    return number + arb(0, abs(error).upper())


def enclose(kernel: Kernel, *args: Any) -> Any:
    """Return the kernel's balls at numbers or arrays of any kind."""
    return evaluate(kernel, *map(balls, args))


def working_digits() -> int:
    """Return the decimal digits of FLINT's current precision."""
    return math.ceil(ctx.prec * math.log10(2))


class BallNumbers:
    """The numbers of a `SigmaAverage` in balls. The methods are those of `variance.Float64`."""

    noise = 0
    array = staticmethod(balls)
    evaluate = staticmethod(enclose)

    @staticmethod
    def rule(n: int, power: Fraction | int = 0) -> tuple[Any, Any]:
        return _jacobi_rule(n, power, working_digits())


@lru_cache(16)
def _jacobi_rule(n: int, power: Fraction | int, digits: int) -> tuple[np.ndarray, np.ndarray]:
    x, w = (balls(np.array(part)) for part in gauss_jacobi(n, 0, power, digits=digits))
    return (1 + x) / 2, w / (2 * (1 + x) ** to_ball(power))


class BallChebyshev:
    """The grid of `chebyshev(count)` in balls. Values are rows of a matrix."""

    def __init__(self, count: int) -> None:
        cosines = np.array([arb.cos_pi_fmpq(fmpq(j, 2 * count)) for j in range(4 * count)])
        self.count, self.nodes = count, (1 + cosines[2 * count - 1 :: -2]) / 2
        matrix = chebyshev(count).matrix_of(cosines).T
        self._to_series, self._to_last = arb_mat(matrix.tolist()), arb_mat(matrix[:, -LAST_TERMS:].tolist())

    def integrals(self, values: arb_mat) -> list[arb]:
        """Return the integral over [0, 1] of the polynomial through each row."""
        moments = arb_mat([[0 if n % 2 else fmpq(1, 1 - n * n)] for n in range(self.count)])
        return (values * (self._to_series * moments)).entries()

    def series(self, row: Any) -> list[Any]:
        """Return the coefficients of the polynomial through one row."""
        return (row * self._to_series).entries()

    def roughness(self, values: arb_mat) -> arb:
        """Return the largest of the rows' estimates of their error."""
        return max(sum(map(abs, row), arb(0)).upper() for row in (values * self._to_last).tolist())


def series_and_integral(series: list[arb], place: arb) -> tuple[arb, arb]:
    """Return a Chebyshev series at a place inside [0, 1], and its integral from 0 to there."""
    angle = (2 * place - 1).acos()
    # The three-term recurrence would widen the balls at every step.
    terms = [(n * angle).cos() for n in range(len(series) + 1)]
    rises = [term - (-1) ** n for n, term in enumerate(terms)]
    integrals = [rises[1] / 2, rises[2] / 8]
    integrals += [(rises[n + 1] / (n + 1) - rises[n - 1] / (n - 1)) / 4 for n in range(2, len(series))]
    return sum(map(operator.mul, series, terms)), sum(map(operator.mul, series, integrals))
