"""The hypergeometric series in float64, with bounds on its rounding error and on its tail.

SciPy's hyp2f1 and hyp1f1 have no region that is simple to trust, so the series is summed here. The same
loop serves scalars and arrays; finished elements leave it between blocks of terms.
"""

from typing import Any

import numpy as np

from ..._validate import Reals
from .raw import UNIT, Raw, common_shape, flatten
from .tracked import COMPLEX_PRODUCT, is_short

MAX_TERMS = 30_000
# Terms are added in blocks of this many, plus an eighth of the number added so far.
BLOCK = 8

# A value and the bound on its error, or None if it is exact.
Uncertain = tuple[Any, Any]


def sum_series(upper: list[Uncertain], lower: list[Uncertain], z: Uncertain) -> tuple[Any, Any]:
    """Return pFq(upper; lower; z) and a bound on its error. Both are NaN where the series gives no answer."""
    given = [*upper, *lower, z]
    shape = common_shape(*(part for pair in given for part in pair))
    given = [(_flat(value, shape), _flat(error, shape)) for value, error in given]
    real = all(value.dtype.kind == "f" for value, _ in given)
    values, errors = np.full(shape, np.nan, float if real else complex), np.full(shape, np.nan)
    rows = np.arange(values.size)
    with np.errstate(all="ignore"):
        series = _Series(given[: len(upper)], given[len(upper) : -1], given[-1], real)
        while rows.size and series.done < MAX_TERMS:
            series.add_block()
            finished, error = series.verdict()
            if not Raw.any(finished):
                continue
            total = Raw.where(error < np.inf, series.total, np.nan)
            if not shape:
                return total, error
            finished, total, error = np.broadcast_arrays(finished, total, error, rows)[:3]
            values.flat[rows[finished]], errors.flat[rows[finished]] = total[finished], error[finished]
            rest = (~finished).nonzero()[0]
            rows = rows[rest]
            series.keep(rest)
    return values[()], errors[()]


def _flat(part: Any, shape: tuple[int, ...]) -> Any:
    if getattr(part, "ndim", 0):
        return flatten(part, shape)
    return None if part is None else np.float64(1) * part


class _Series:
    """The partial sum `total` of `done` terms past the first, the last `term`, and their errors.

    `drift` bounds the relative error of the last term, and `error` the absolute error of the total.
    """

    def __init__(self, upper: list[Uncertain], lower: list[Uncertain], z: Uncertain, real: bool) -> None:
        self.upper, self.lower, self.z = upper, lower, z
        self.done = 0
        self.term = self.total = np.float64(1)
        self.error = self.drift = np.float64(0)
        self.dips = any(Raw.any(b.real < 0) for b, _ in lower)
        self.positive = real and not self.dips and all(Raw.all(x >= 0) for x, _ in (*upper, z))
        # A term rounds twice for each parameter a (a + j, then its product), and once each for j!, z and the
        # term before.
        roundings = 3 + sum(1 if is_short(x) else 2 for x, _ in (*upper, *lower))
        self.per_term = roundings * (1 if real else COMPLEX_PRODUCT) * UNIT

    def add_block(self) -> None:
        length = BLOCK + self.done // 8
        (z, z_radius), term = self.z, self.term
        upper, lower = [a for a, _ in self.upper], [b for b, _ in self.lower]
        uncertain = [pair for pair in (*self.upper, *self.lower) if pair[1] is not None]
        partial = sizes = 0.0
        drift = self.drift + length * (self.per_term + _share(z_radius, z))
        for j in range(self.done, self.done + length):
            ratio = 1 / (j + 1)
            for a in upper:
                ratio = ratio * (a + j)
            for b in lower:
                ratio = ratio / (b + j)
            term = term * (ratio * z)
            partial = partial + term
            if not self.positive:
                sizes = sizes + abs(term)
            for value, radius in uncertain:
                drift = drift + _share(radius, value + j)
            if self.dips:
                # Terms can fall out of the float64 range, and rise again as they pass a negative parameter.
                drift = drift + Raw.where((abs(term) < 1e-290) & (term != 0), np.nan, 0)
        self.done, self.term, self.drift, self.total = self.done + length, term, drift, self.total + partial
        sizes = partial if self.positive else sizes
        self.error = self.error + sizes * (drift + length * UNIT) + UNIT * abs(self.total)

    def verdict(self) -> tuple[Any, Any]:
        """Return where summing on is of no use, and the whole error there: NaN if there is no bound."""
        size, negligible = abs(self.term), self.error / 16
        # Errors that compound to a visible size are no longer of first order.
        lost = ~(self.error < np.inf) | ~(self.drift < 2.0**-20)
        if self.done == BLOCK and len(self.upper) > len(self.lower):
            reach = 1 - 40 / MAX_TERMS if len(self.upper) == len(self.lower) + 1 else 0
            lost = lost | ((abs(self.z[0]) > reach) & (self._last_term() == np.inf))
        if not Raw.any(lost | (size <= negligible)):
            return np.False_, None
        ratio = self._largest_ratio()
        tail = Raw.where(ratio < 1, size * ratio / (1 - ratio), np.inf)
        if not self.positive:
            tail = Raw.where(self._last_term() <= self.done, 0, tail)
        return lost | (tail <= negligible), Raw.where(lost, np.nan, self.error + tail)

    def _last_term(self) -> Any:
        """Return the degree where an upper parameter of exactly 0, -1, ... ends the series, or infinity."""
        degree = np.float64(np.inf)
        for a, radius in self.upper:
            ends = (a.imag == 0) & (a.real <= 0) & (a.real % 1 == 0) & (radius is None or radius == 0)
            degree = Raw.where(ends, Raw.minimum(degree, -a.real), degree)
        return degree

    def _largest_ratio(self) -> Reals:
        """Bound the ratios of all later terms to their predecessors."""
        ratio = abs(self.z[0]) * (1 if len(self.upper) <= len(self.lower) + 1 else np.inf)
        for place, b in enumerate([np.float64(1), *(b.real for b, _ in self.lower)]):
            # (|a| + j)/(b + j) moves monotonically to 1, and 1/(b + j) falls, once b + j is positive.
            below = Raw.maximum(b + self.done, 0)
            if place < len(self.upper):
                ratio = ratio * Raw.maximum((abs(self.upper[place][0]) + self.done) / below, 1)
            else:
                ratio = ratio / below
        return Raw.where(self.z[0] == 0, 0, ratio)

    def keep(self, rows: Any) -> None:
        """Drop every element but `rows`."""

        def kept(*parts: Any) -> Any:
            return tuple(part[rows] if getattr(part, "ndim", 0) else part for part in parts)

        self.upper, self.lower = ([kept(*pair) for pair in row] for row in (self.upper, self.lower))
        self.z = kept(*self.z)
        self.term, self.total, self.error, self.drift = kept(self.term, self.total, self.error, self.drift)


def _share(radius: Any, value: Any) -> Any:
    return 0 if radius is None else Raw.where(radius == 0, 0, radius / abs(value))
