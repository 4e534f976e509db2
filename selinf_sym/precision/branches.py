"""Conditions, branches and the lengths of sums, as the arithmetics on arrays share them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from .arithmetic import Case, Number
from .data import largest_table
from .float64.raw import Raw, common_shape, flatten

MAX_TERMS = 100_000
MAX_NESTED_TERMS = 10_000_000
# The terms of a sum, times the elements that are evaluated together. Past it a call takes fewer elements.
MAX_TERMS_AT_ONCE = 2**25

_ALWAYS: tuple[Any, Any] = (np.True_, None)
_OUTER_TERMS = ContextVar("outer_terms", default=1)
# How many elements the current checked call is evaluating together.
ELEMENTS = ContextVar("elements", default=1)


class TooManyAtOnce(Exception):
    """The sums are too long for so many elements to go without a sign of progress."""


class Truth(NamedTuple):
    """Where a condition holds for the computed values, and where their errors could change that."""

    holds: Any
    doubt: Any

    @classmethod
    def certain(cls, holds: bool) -> "Truth":
        return cls(np.bool_(holds), np.False_)

    def __invert__(self) -> "Truth":
        return Truth(~self.holds, self.doubt)

    def __and__(self, other: "Truth") -> "Truth":
        possible = (self.holds | self.doubt) & (other.holds | other.doubt)
        return Truth(self.holds & other.holds, (self.doubt | other.doubt) & possible)

    def __or__(self, other: "Truth") -> "Truth":
        return ~(~self & ~other)


def count_terms(first: Any, last: Any) -> tuple[Any, Any, Any]:
    """Return the start, length and sign of a sum. As in SymPy, limits the wrong way round negate it."""
    length = last - first + 1
    longest = np.max(abs(length), initial=0)
    if longest > MAX_TERMS and longest > largest_table():
        raise ValueError(f"a sum of {int(longest)} terms is past the limit of {MAX_TERMS}.")
    backward = length < 0
    return first + backward * length, abs(length), 1 - 2 * backward


@contextmanager
def nested_terms(length: int) -> Iterator[None]:
    """Mark the terms of a sum, and refuse sums within sums that are too long together."""
    terms = _OUTER_TERMS.get() * length
    if terms > MAX_NESTED_TERMS:
        raise ValueError(f"nested sums of {terms} terms are past the limit of {MAX_NESTED_TERMS}.")
    if ELEMENTS.get() > 1 and terms * ELEMENTS.get() > MAX_TERMS_AT_ONCE:
        raise TooManyAtOnce
    token = _OUTER_TERMS.set(terms)
    try:
        yield
    finally:
        _OUTER_TERMS.reset(token)


class Branching:
    """An arithmetic on arrays, which evaluates a branch only on the elements that take it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        function = self._function(name)
        setattr(self, name, function)
        return function

    def _function(self, name: str) -> Callable[..., Any]:
        raise NotImplementedError

    def _number(self, number: Any) -> Number:
        return number

    def _arrays(self, number: Number) -> tuple[Any, ...]:
        return (number,)

    def piecewise(self, args: tuple[Number, ...], *cases: Case) -> tuple[Number, ...]:
        """Return the results of the first case whose test holds. The last case has no test."""
        shape: Any = None
        rows: Any = None
        doubt: Any = None
        taken_parts = []
        for test, part in cases:
            holds, unsure = _ALWAYS if test is None else self._decide(test(*args))
            taken = np.count_nonzero(holds)
            if rows is None and (unsure is not None or 0 < taken < holds.size):
                shape = common_shape(holds, *(array for a in args for array in self._arrays(a)))
                args = tuple(self._flatten(a, shape) for a in args)
                holds, unsure = flatten(holds, shape), None if unsure is None else flatten(unsure, shape)
                rows, taken = np.arange(holds.size), np.count_nonzero(holds)
            if rows is not None and unsure is not None:
                doubt = np.zeros(shape, bool).ravel() if doubt is None else doubt
                doubt[rows] |= unsure
            if taken == holds.size:
                if rows is None:
                    return tuple(map(self._number, part(*args)))
                taken_parts.append((rows, part(*args)))
                break
            if taken and rows is not None:
                chosen, rest = holds.nonzero()[0], (~holds).nonzero()[0]
                taken_parts.append((rows[chosen], part(*(self._take(a, chosen) for a in args))))
                rows, args = rows[rest], tuple(self._take(a, rest) for a in args)
        places, results = zip(*taken_parts, strict=True)
        return tuple(self._merge(shape, places, pieces, doubt) for pieces in zip(*results, strict=True))

    def _decide(self, truth: Any) -> tuple[Any, Any]:
        """Return where a condition holds, and where that is in doubt or None."""
        if type(truth) is not Truth:
            return truth, None
        if not Raw.any(truth.doubt):
            return truth.holds, None
        holds, doubt = np.broadcast_arrays(*truth)
        return holds, doubt

    def _flatten(self, number: Number, shape: Any) -> Number:
        return flatten(number, shape) if getattr(number, "ndim", 0) else number

    def _take(self, number: Number, rows: Any) -> Number:
        return number.take(rows) if getattr(number, "ndim", 0) else number

    def _merge(self, shape: Any, places: Any, pieces: Any, doubt: Any) -> Number:
        merged = np.empty(shape, np.result_type(float, *pieces))
        flat = merged.reshape(-1)
        for rows, piece in zip(places, pieces, strict=True):
            flat[rows] = piece
        return merged[()]
