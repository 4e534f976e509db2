"""Adjusted p-values: for each selected item, the least alpha at which its interval leaves out 0.

The search is on the scale of z = Q^-1(alpha/2), and items share the levels that are tried.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from .._validate import Floats, Indices
from ..errors import PrecisionError
from .contests import Solved
from .critical_values import quantile
from .problem import MAX_ALPHA, MIN_ALPHA
from .procedure import combine

# In z. That is under 1% of any p-value down to MIN_ALPHA.
TOLERANCE = 1e-3
# Over a range of z this narrow, a margin is straight enough to aim at one item's root.
STRAIGHT = 1.0

# From a level z and some of the picks to their margins, which are positive where the interval leaves out 0.
Margins = Callable[[float, Indices], Floats]


def adjusted(part: Solved, alpha: float) -> Floats:
    """Return the p-value of each kept pick. A contest may have only a share of the user's `alpha`."""
    batch, kept = part.batch, part.batch.picks.kept
    own, found = float(quantile(alpha / 2, None)), np.empty(np.count_nonzero(kept))
    if not found.size:
        return found
    margins, away = _margins(part, alpha), ((batch.lower > 0) | (batch.upper < 0))[kept]
    here = margins(own, np.arange(found.size))
    here = np.where(away, np.maximum(here, 1e-12), np.minimum(here, 0))
    for items, end in (np.flatnonzero(away), MIN_ALPHA), (np.flatnonzero(~away), MAX_ALPHA):
        if items.size:
            found[items] = _search(margins, items, own, here[items], float(quantile(end / 2, None)))
    p = 2 * ndtr(-found)
    return np.where(
        away, np.minimum(p, np.nextafter(alpha, 0)), np.where(p < MAX_ALPHA - 1e-9, np.maximum(p, alpha), 1)
    )


def _margins(part: Solved, alpha: float) -> Margins:
    method, picks = part.method, part.batch.picks
    rows, columns = np.nonzero(picks.kept)

    def margins(z: float, items: Indices) -> Floats:
        problem, x, some, at = (
            part.problem.at(2 * ndtr(-z) * part.problem.alpha / alpha),
            part.x,
            picks,
            rows[items],
        )
        if len(x) > 1:  # of a stack, only the contests that are still in doubt
            wanted, at = np.unique(at, return_inverse=True)
            problem, x, some = problem.rows(wanted), x[wanted], picks.rows(wanted)
        if method.least_alpha is not None:
            least = method.least_alpha(x, some, problem) * alpha / part.problem.alpha
            return quantile(least.clip(1e-100, 1) / 2, None)[at, columns[items]] - z
        batch = combine(replace(problem, tau=problem.tau if "tau" in method.takes else None), method, None)(
            x, some
        )
        return np.arcsinh(np.maximum(batch.lower, -batch.upper) / some.take(problem.shown_noise.se))[
            at, columns[items]
        ]

    return margins


def _search(margins: Margins, items: Indices, start: float, at_start: Floats, end: float) -> Floats:
    """Return each item's root between two levels, or else `end`. An end that is out of reach is drawn in."""
    while abs(end - start) > TOLERANCE:
        with suppress(PrecisionError):
            at_end, found = margins(end, items), np.full(items.size, end)
            crosses = (at_end > 0) != (at_start > 0)
            found[crosses] = _refine(
                margins, items[crosses], (start, end), (at_start[crosses], at_end[crosses])
            )
            return found
        end = (3 * end + start) / 4
    return np.full(items.size, start)


def _refine(
    margins: Margins, items: Indices, ends: tuple[float, float], values: tuple[Floats, Floats]
) -> Floats:
    """Split the range until the roots that a straight line gives stop moving."""
    roots, width = _interpolate(ends, values), abs(ends[1] - ends[0])
    if not items.size or width < TOLERANCE:
        return roots
    level = float(roots[0]) if items.size == 1 and width < STRAIGHT else sum(ends) / 2
    middle = margins(level, items)
    for end, value in zip(ends, values, strict=True):
        half = np.flatnonzero((middle > 0) != (value > 0))
        better = _interpolate((end, level), (value[half], middle[half]))
        moved = np.abs(better - roots[half]) > TOLERANCE * (1 if width < STRAIGHT else 1e-6)
        roots[half], half = better, half[moved]
        roots[half] = _refine(margins, items[half], (end, level), (value[half], middle[half]))
    return roots


def _interpolate(ends: tuple[float, float], values: tuple[Floats, Floats]) -> Floats:
    with np.errstate(all="ignore"):
        share = values[0] / (values[0] - values[1])
    return ends[0] + (ends[1] - ends[0]) * np.where(np.isfinite(values).all(axis=0), share, 0.5)
