"""A user's function, as a method."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._validate import Floats
from ..selection import Picks
from .method import PARTS, Method
from .problem import Problem
from .results.base import Result

# Answers this close, in standard errors, are the same: an iterative fit may stop elsewhere in a batch.
SAME_ANSWER = 1e-4


def wrap_function(function: Callable[..., object], kind: str, means: Floats | None) -> Method:
    """Return the method of `f(x)` or `f(x, se)`, which answers for all the items in their original order.

    It is called on one data set at a time, unless a trial about `means` shows that it can take many.
    """
    note = "Estimates are those of" if kind == "estimator" else "None is stated for"
    return Method(
        getattr(function, "__name__", "given").replace("<lambda>", "given"),
        _call,
        f"{note} the function given.",
        kind,
        errors="any",
        prepare=partial(_adapt, function, PARTS[kind], means),
        undefined=_undefined,
    )


@dataclass(frozen=True, eq=False)
class Function:
    """Returns an array of shape (draws, k) for each of `names`. It can be pickled if `function` can.

    `se_as` is "keyword", "position" or None. `given` is what one call gets: "all" the draws, one "row" of
    shape (1, p), or one "vector".
    """

    function: Callable[..., object]
    names: tuple[str, ...]
    se: Floats
    se_as: str | None
    given: str = "all"

    def __call__(self, x: Floats, picks: Picks) -> Floats:
        if self.given == "all":
            return self._answer(x, picks)
        return np.hstack([self._answer(x[i : i + 1], picks[i : i + 1]) for i in range(len(x))])

    def apply(self, x: Floats) -> Any:
        """Return the function's own answer. It gets copies, so that working in place disturbs nothing."""
        args = [self.se.copy()] if self.se_as == "position" else []
        return self.function(x.copy(), *args, **({"se": self.se.copy()} if self.se_as == "keyword" else {}))

    def _answer(self, x: Floats, picks: Picks) -> Floats:
        x = x[0] if self.given == "vector" else x
        answer = self.apply(x)
        if isinstance(answer, Result) and all(hasattr(answer, name) for name in self.names):
            if len(picks.index) > 1 or not np.array_equal(answer.index, picks.index[picks.kept]):
                raise ValueError("the function selects other items: give it the same k, select or threshold.")
            parts = np.full((len(self.names), *picks.index.shape), np.nan)
            parts[:, picks.kept] = [getattr(answer, name) for name in self.names]
            return parts
        if len(self.names) == 1:
            answer = [answer]
        elif not isinstance(answer, tuple | list) or len(answer) != len(self.names):
            got = type(answer).__name__
            raise TypeError(f"the function must return ({', '.join(self.names)}), got {got}.")
        return np.array([_selected(*part, x, picks) for part in zip(self.names, answer, strict=True)])


def _call(x: Floats, picks: Picks, function: Function) -> Any:
    try:
        parts = function(x, picks)
    except IndexError:
        if function.given != "vector":
            raise
        parts = replace(function, given="row")(x, picks)  # it asks for a second axis
    return tuple(parts) if len(parts) > 1 else parts[0]


def _undefined(problem: Problem) -> str:
    return "the function returned NaN"


def _adapt(
    function: Callable[..., object], names: tuple[str, ...], means: Floats | None, problem: Problem
) -> Function:
    """Return `function` to be called on all draws at once, if a trial shows that it keeps them apart.

    One written for a single data set, such as `x - x.mean()`, would mix the draws in silence.
    """
    se = problem.noise.se
    batched = Function(function, names, se, _se_as(function, always=means is None))
    by_row, by_vector = replace(batched, given="row"), replace(batched, given="vector")
    if means is None:
        return by_vector
    # Other than p draws, so that a value for each draw cannot pass for one for each item.
    x = means + se * np.random.default_rng(0).standard_normal((3 if se.size == 2 else 2, se.size))
    everyone = Picks.full(np.broadcast_to(np.arange(se.size), x.shape))
    try:
        together, apart = batched(x, everyone), by_row(x, everyone)
    except Exception as error:
        try:
            by_vector(x, problem.selection.pick(x, problem.noise))
        except IndexError:  # it asks for a second axis, so the first error is the one to see
            raise error from None
        return by_vector
    if np.allclose(together, apart, rtol=1e-12, atol=SAME_ANSWER * se.min(), equal_nan=True):
        return batched
    try:
        batched.apply(x[0])
    except (IndexError, ValueError):  # it needs two axes
        return by_row
    return by_vector


def _se_as(function: Callable[..., object], always: bool) -> str | None:
    """Tell how `f(x)`, `f(x, errors)` or `f(x, ..., se=1)` takes the standard errors.

    With `always`, a second parameter gets them even if it has a default.
    """
    try:
        signature = inspect.signature(function)
    except ValueError:  # some functions written in C have no signature
        return None

    def binds(*args: str, **named: str) -> bool:
        try:
            signature.bind(*args, **named)
        except TypeError:
            return False
        return True

    if "se" in signature.parameters and binds("x", se="se"):
        return "keyword"
    return "position" if not binds("x") or (always and binds("x", "se")) else None


def _selected(name: str, values: object, x: Floats, picks: Picks) -> Floats:
    """Return the entries of the selected items, from values for all items."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be real numbers, got {type(values).__name__} of dtype {array.dtype}.")
    try:
        array = np.broadcast_to(array, x.shape)
    except ValueError:
        raise ValueError(
            f"{name} must broadcast to the shape of x, {x.shape}, with one value for each item in its "
            f"original order; got {array.shape}. Give one value for each draw as a column, values[:, None]."
        ) from None
    return picks.take(array).astype(float)
