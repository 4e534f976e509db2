"""A user's function, as a function of many draws and their selected positions."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..inference.problem import Problem
from ..inference.result import Selected
from ..inference.selection import rank_items

# Answers this close, in standard errors, are the same: an iterative fit may stop elsewhere in a batch.
SAME_ANSWER = 1e-4


@dataclass(frozen=True, eq=False)
class Function:
    """Returns an array of shape (draws, k) for each of `names`. It can be pickled if `function` can.

    `se_as` is "keyword", "position" or None. `given` is what one call gets: "all" the draws, one "row" of
    shape (1, p), or one "vector".
    """

    function: Callable[..., Any]
    names: tuple[str, ...]
    se: Floats
    se_as: str | None
    given: str = "all"

    def __call__(self, x: Floats, index: Indices) -> Floats:
        if self.given == "all":
            return self._answer(x, index)
        rows = range(len(x)) if self.given == "vector" else [slice(i, i + 1) for i in range(len(x))]
        answers = [self._answer(x[row], index[row]).reshape(len(self.names), -1) for row in rows]
        return np.stack(answers, axis=1)

    def apply(self, x: Floats) -> Any:
        """Return the function's own answer. It gets copies, so that working in place disturbs nothing."""
        args = [self.se.copy()] if self.se_as == "position" else []
        return self.function(x.copy(), *args, **({"se": self.se.copy()} if self.se_as == "keyword" else {}))

    def _answer(self, x: Floats, index: Indices) -> Floats:
        answer = self.apply(x)
        if isinstance(answer, Selected) and all(hasattr(answer, name) for name in self.names):
            if not np.array_equal(answer.index, index):
                raise ValueError("the function selects other items: give it the k and select of simulate.")
            return np.array([getattr(answer, name) for name in self.names])
        if len(self.names) == 1:
            answer = [answer]
        elif not isinstance(answer, tuple | list) or len(answer) != len(self.names):
            got = type(answer).__name__
            raise TypeError(f"the function must return ({', '.join(self.names)}), got {got}.")
        return np.array([_selected(*part, x, index) for part in zip(self.names, answer, strict=True)])


def adapt(function: Callable[..., Any], names: tuple[str, ...], problem: Problem, means: Floats) -> Function:
    """Return `function` to be called on all draws at once, if a trial shows that it keeps them apart.

    One written for a single data set, such as `x - x.mean()`, would mix the draws in silence.
    """
    se = problem.noise.se
    # Other than p draws, so that a value for each draw cannot pass for one for each item.
    x = means + se * np.random.default_rng(0).standard_normal((3 if problem.p == 2 else 2, problem.p))
    index = rank_items(x, problem.ranks, problem.select)
    batched = Function(function, names, se, _se_as(function))
    by_row, by_vector = replace(batched, given="row"), replace(batched, given="vector")
    try:
        together, apart = batched(x, index), by_row(x, index)
    except Exception as error:
        try:
            by_vector(x, index)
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


def _se_as(function: Callable[..., Any]) -> str | None:
    """Tell how `f(x)`, `f(x, errors)` or `f(x, ..., se=1)` takes the standard errors."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some functions written in C have no signature
        return None
    if "se" in signature.parameters:
        return "keyword"
    try:
        signature.bind("x")
    except TypeError:
        return "position"
    return None


def _selected(name: str, values: Any, x: Floats, index: Indices) -> Floats:
    """Return the entries of the selected items, from values for all items."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be real numbers, got {type(values).__name__} of dtype {array.dtype}.")
    try:
        array = np.broadcast_to(array, x.shape)
    except ValueError:
        raise ValueError(
            f"{name} must broadcast to the shape of x, {x.shape}, with a value for each item in its original "
            f"order; got {array.shape}. Give one value for each draw as a column, values[:, None]."
        ) from None
    return np.take_along_axis(array, index, -1).astype(float)
