"""The hypergeometric series in float64, with bounds on its rounding error and on its tail.

SciPy's hyp2f1 and hyp1f1 have no region that is simple to trust, so the series is summed here.
"""

from typing import Any

import numpy as np

from .ball import COMPLEX_PRODUCT, plus

UNIT = 2.0**-53
MAX_TERMS = 20_000
# Terms are formed in blocks of about this many numbers, which stay in the cache.
BLOCK_NUMBERS = 32_768
FIRST_BLOCK = 24
SHORTEST_BLOCK = 6

# A value and the bound on its error, or None if it is exact.
Uncertain = tuple[Any, Any]


def sum_series(upper: list[Uncertain], lower: list[Uncertain], z: Uncertain) -> tuple[Any, Any]:
    """Return pFq(upper; lower; z) and a bound on its error. Both are NaN where the series gives no answer."""
    given = [*upper, *lower, z]
    shape = np.broadcast(*(part for pair in given for part in pair if part is not None)).shape
    given = [(_flat(value, shape), _flat(error, shape)) for value, error in given]
    size = int(np.prod(shape)) if shape else 1
    kind = np.result_type(float, *(value for value, _ in given))
    values, errors = np.full(size, np.nan, kind), np.full(size, np.nan)
    # The roundings in one ratio of terms, and one for the summation.
    per_term = (2 * len(given) + 1) * (COMPLEX_PRODUCT if kind.kind == "c" else 1) * UNIT

    rows = np.arange(size)
    term = total = np.ones(size, kind)
    error = drift = np.zeros(1)
    done = 0
    with np.errstate(all="ignore"):
        while rows.size and done < MAX_TERMS:
            length = min(max(BLOCK_NUMBERS // rows.size, SHORTEST_BLOCK), done + FIRST_BLOCK)
            terms, drifts = _block(given, len(upper), term, done, length, per_term)
            sizes, drifts = np.abs(terms), drifts + drift
            done += length
            term, drift, total = terms[-1], drifts[-1], total + terms.sum(axis=0)
            size_of_total = np.abs(total)
            error = error + np.einsum("j...,j...", sizes, drifts + FIRST_BLOCK * UNIT) + UNIT * size_of_total
            if any(np.min(b.real) < 0 for b, _ in given[len(upper) : -1]):
                # Terms can dip below the float64 range and rise again as they pass a negative parameter.
                error = np.where(((sizes < 1e-290) & (sizes > 0)).any(axis=0), np.nan, error)

            ratio = _largest_ratio(given, len(upper), done)
            tail = np.where(ratio < 1, sizes[-1] * ratio / (1 - ratio), np.where(ratio == 0, 0, np.inf))
            # Errors that compound to a visible size are no longer of first order.
            lost = ~(error < np.inf) | ~(drift < 2.0**-20) | (ratio < 0)
            finished = (tail <= UNIT * size_of_total) | (tail <= error / 16) | lost
            if finished.any():
                good = finished & ~lost
                values[rows[good]], errors[rows[good]] = total[good], (error + tail)[good]
                rest = (~finished).nonzero()[0]
                rows, term, total, error = rows[rest], term[rest], total[rest], error[rest]
                drift = drift[rest] if drift.size > 1 else drift
                given = [(_rest(value, rest), _rest(radius, rest)) for value, radius in given]
    return values.reshape(shape)[()], errors.reshape(shape)[()]


def _flat(part: Any, shape: tuple[int, ...]) -> Any:
    if part is None:
        return None
    return np.broadcast_to(part, shape).ravel() if np.ndim(part) else part * np.float64(1)


def _rest(part: Any, rows: Any) -> Any:
    return part[rows] if isinstance(part, np.ndarray) else part


def _block(
    given: list[Uncertain], count_upper: int, term: Any, start: int, length: int, per_term: float
) -> tuple[Any, Any]:
    """Return the next terms, one row each, and the relative error that they gather within the block."""
    j = np.arange(start, start + length, dtype=float)[:, None]
    ratios, gained = 1 / (j + 1), None
    for place, (value, radius) in enumerate(given[:-1]):
        shifted = value + j
        ratios = ratios * shifted if place < count_upper else ratios / shifted
        if radius is not None:
            gained = plus(gained, np.where(radius == 0, 0, radius / np.abs(shifted)))
    z, radius = given[-1]
    step = per_term if radius is None else per_term + np.where(radius == 0, 0, radius / np.abs(z))
    drifts = (j + (1 - start)) * step
    terms = np.empty((length, term.size), term.dtype)
    np.multiply(ratios, z, out=terms)
    terms[0] *= term
    if term.size > length:
        for row in range(1, length):
            terms[row] *= terms[row - 1]
    else:
        np.cumprod(terms, axis=0, out=terms)
    return terms, drifts if gained is None else drifts + gained.cumsum(axis=0)


def _largest_ratio(given: list[Uncertain], count_upper: int, j: int) -> Any:
    """Bound every ratio of successive terms from the j-th on: 0 if the series has ended, -1 if it is hopeless."""
    upper, lower, size = given[:count_upper], given[count_upper:-1], np.abs(given[-1][0])
    ratio = size if len(upper) <= len(lower) + 1 else np.inf
    for place, b in enumerate([1.0, *(b.real for b, _ in lower)]):
        # (|a| + j)/(b + j) moves monotonically to 1, and 1/(b + j) falls, once b + j is positive.
        below = np.maximum(b + j, 0)
        if place < len(upper):
            ratio = ratio * np.maximum((np.abs(upper[place][0]) + j) / below, 1)
        else:
            ratio = ratio / below
    if len(upper) > len(lower):
        reach = 1 - 40 / MAX_TERMS if len(upper) == len(lower) + 1 else 0
        ratio = np.where(size > reach, -1, ratio)
    for a, radius in upper:
        if np.min(a.real) <= 0:
            ends = (a == np.round(a.real)) & (a.real <= 0) & (True if radius is None else radius == 0)
            ratio = np.where(ends, np.where(j > -a.real, 0, np.inf), ratio)
    return ratio
