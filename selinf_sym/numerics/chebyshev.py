"""Chebyshev interpolation on [0, 1]: the nodes, the series through them, its integral and its error."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebval, chebvander

from .._validate import Floats
from ..errors import PrecisionError

# The error is estimated from this many of the last coefficients, since symmetry makes every other one vanish.
LAST_TERMS = 4
FIRST_DEGREE, MAX_DEGREE = 16, 1024


class Chebyshev:
    """`count` ascending nodes: the roots of a Chebyshev polynomial, or with `ends` its extrema, 0 and 1 too.

    Values at the nodes, and coefficients, lie along the last axis.

    >>> grid = chebyshev(5)
    >>> cubic = grid.nodes**3
    >>> round(float(cubic @ grid.weights), 12), round(float(evaluate(grid.series(cubic), 0.5)), 12)
    (0.25, 0.125)
    """

    def __init__(self, count: int, ends: bool) -> None:
        self.count, self.ends = count, ends
        # The nodes' angles as multiples of pi / `_parts`. Reducing them as integers keeps the cosines exact.
        self._parts = count - 1 if ends else 2 * count
        self._angles = np.arange(count)[::-1] if ends else np.arange(1, 2 * count, 2)[::-1]
        self.nodes = np.sin(np.pi / 2 * (self._parts - self._angles) / self._parts) ** 2

    @cached_property
    def to_series(self) -> Floats:
        """The matrix that takes a column of values to the coefficients of the polynomial through them."""
        return self.matrix_of(np.cos(np.pi / self._parts * np.arange(2 * self._parts)))

    def matrix_of(self, cosines: np.ndarray) -> np.ndarray:
        """Return that matrix in floats or in balls, from the cosines of the steps round a whole turn."""
        scaled = cosines * 2 / (self.count - self.ends)
        matrix = scaled[np.outer(np.arange(self.count), self._angles) % (2 * self._parts)]
        matrix[0] /= 2
        if self.ends:
            matrix[-1] /= 2
            matrix[:, [0, -1]] /= 2
        return matrix

    @cached_property
    def weights(self) -> Floats:
        """The rule that integrates the polynomial over [0, 1]: Fejér's, or with `ends` Clenshaw-Curtis."""
        return (1 / (1 - np.arange(0.0, self.count, 2) ** 2)) @ self.to_series[::2]

    def series(self, values: Floats) -> Floats:
        """Return the coefficients of the polynomial through the values."""
        return values @ self.to_series.T

    def roughness(self, values: Floats) -> Floats:
        """Return the size of the last coefficients, which estimates the error of the polynomial."""
        return np.abs(values @ self.to_series[-LAST_TERMS:].T).sum(axis=-1)

    def basis(self, places: Floats) -> Floats:
        """Return the Chebyshev polynomials at `places`, along a new last axis."""
        return np.asarray(chebvander(2 * places - 1, self.count - 1), float)

    def summing_weights(self, places: Floats, sizes: Floats) -> Floats:
        """Return the weights with which the roots stand for many `places`, each counted `sizes` times."""
        x, moments = 2 * places - 1, np.empty(self.count)
        before, polynomial = sizes * x, sizes
        for n in range(self.count):
            moments[n] = polynomial.sum()
            before, polynomial = polynomial, 2 * x * polynomial - before
        moments[0] /= 2
        return evaluate(moments, self.nodes) * (2 / self.count)


@lru_cache(64)
def chebyshev(count: int, ends: bool = False) -> Chebyshev:
    """Return the grid of `count` nodes. It is shared, so leave its arrays as they are."""
    return Chebyshev(count, ends)


def evaluate(series: Floats, places: Floats | float) -> Floats:
    """Return the series at `places`, which broadcast against all but its last axis."""
    return np.asarray(chebval(2 * places - 1, np.moveaxis(series, -1, 0), tensor=False), float)


def fit_series(function: Callable[[Floats], Floats], atol: float, what: str) -> Floats:
    """Return the series of each row of a smooth `function`, of a degree at which the first meets `atol`."""
    grid = chebyshev(FIRST_DEGREE + 1, ends=True)
    values = function(grid.nodes)
    while not grid.roughness(values[0]) <= atol:
        if grid.count > MAX_DEGREE:
            raise PrecisionError(f"the interpolation of {what} did not converge.")
        grid = chebyshev(2 * grid.count - 1, ends=True)
        values = np.insert(values, np.arange(1, values.shape[-1]), function(grid.nodes[1::2]), axis=-1)
    return grid.series(values)
