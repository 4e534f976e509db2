"""Intervals whose widths do not depend on the values: the shortest that the table of guarantees admits.

For ranks they are those of Benjamini, Hechtlinger and Stark, and with cover="average" those of Benjamini and
Yekutieli. `projection` serves everything else.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...kernels import interval_constants as kernels
from ...selection import Picks
from .. import validity
from ..critical_values import Bound, quantile
from ..method import Limits, established
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem
from . import projection


@lru_cache(maxsize=256)
def constants(p: int, k: int, alpha: float, df: float | None, independent: bool) -> tuple[float, float]:
    """Return the least c + d that keeps p given errors below c and k above -d, with probability 1 - alpha.

    >>> [round(value, 6) for value in constants(10, 1, 0.05, None, True)]
    [2.852922, 1.893994]
    """
    if k > p:
        return constants(k, p, alpha, df, independent)[::-1]
    return Bound([(kernels.independent if independent else kernels.union, p, k)], alpha, df).shortest()


class Choice(NamedTuple):
    """The `row` of a construction, the contests in which `projection` is shorter still, and the length."""

    row: validity.Row
    projected: Mask
    length: Floats


_CHOICES: WeakKeyDictionary[Problem, Choice] = WeakKeyDictionary()


def _level_width(problem: Problem, count: Indices | int) -> Floats:
    """Return the half width that spends alpha/p for each of `count` picks."""
    return quantile(problem.alpha * np.maximum(count, 1) / (2 * problem.p), problem.noise.df)


def _reaches(row: validity.Row, problem: Problem) -> tuple[Floats | float, Floats | float]:
    """Return how far a construction reaches against the direction of selection, and along it."""
    if row.way == "level":
        return (_level_width(problem, problem.k or problem.p),) * 2
    if row.method == "projection":
        return np.inf, np.inf
    assert problem.selection.span
    # The items asked for are among the last p - first + 1 as well as among the first `last`.
    first, last = problem.selection.span
    return constants(problem.p - first + 1, last, problem.alpha, problem.noise.df, row.way == "product")


def _choose(problem: Problem, enough: float = np.inf) -> Choice:
    """Return the shortest construction. A length past `enough` may be too long."""
    rows = validity.rows("simultaneous", problem.case)
    lengths = [float(sum(_reaches(row, problem))) for row in rows]
    row, length = rows[np.argmin(lengths)], min(lengths)
    if row.way == "product" or (row.way == "level" and not problem.k):
        return Choice(row, np.zeros((), bool), np.asarray(length))
    projected = 2 * projection.constant(problem, problem.alpha, min(length, enough) / 2)
    return Choice(row, (projected < length) | np.isinf(length), np.minimum(projected, length))


def _choice(problem: Problem) -> Choice:
    """Return the construction that serves a problem at every alpha."""
    if problem.usual not in _CHOICES:
        _CHOICES[problem.usual] = _choose(problem.usual)
    return _CHOICES[problem.usual]


def shortest_length(problem: Problem, enough: float) -> Floats:
    """Return the length of joint intervals in standard errors. One past `enough` may be too long."""
    return _choose(replace(problem, cover="all"), enough).length


def prepare(problem: Problem) -> Widths | Problem:
    """Return the widths, or the problem itself if they wait on the number picked."""
    row, projected, length = _choice(problem)
    if row.way == "level" and not problem.k:
        return problem
    c, d = _reaches(row, problem)
    if projected.any():
        both = (
            length / 2
            if problem is problem.usual
            else projection.constant(problem, problem.alpha, wanted=projected)
        )
        c, d = np.where(projected, both, c), np.where(projected, both, d)
    return Widths.facing(problem.noise, problem.selection.direction, c, d)


def limits(x: Floats, picks: Picks, prepared: Widths | Problem) -> Limits:
    if isinstance(prepared, Problem):
        width = _level_width(prepared, picks.count)
        prepared = Widths(prepared.noise, width, width)
    return fixed_limits(x, picks, prepared)


def row(problem: Problem) -> validity.Row:
    chosen, projected, _ = _choice(problem)
    return (projected.all() and validity.best_row("projection", problem.case)) or chosen


METHODS = [established("simultaneous", limits, row=row, prepare=prepare, stacks=True)]
