"""A named method or a user's function, as a function of the draws and the selected positions."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._validate import Floats, Indices, choice, require
from ..intervals import ESTIMATORS, METHODS
from ..intervals.problem import Problem
from ..intervals.procedure import Batch, prepare
from ..intervals.sets import SET_METHODS, Ellipsoids, prepare_set

# The methods and estimators whose prior has a scale.
_TAKE_TAU = ("normal_bayes", "horseshoe", "eb_horseshoe")


@dataclass(frozen=True, eq=False)
class Procedures:
    """What is under study. Each part takes x of shape (draws, p) and positions of shape (draws, k)."""

    interval: Callable[[Floats, Indices], Batch] | None
    region: Callable[[Floats, Indices], Ellipsoids] | None
    estimator: Callable[[Floats, Indices], Batch] | None
    undefined_when: str


def prepare_procedures(problem: Problem, interval: Any, region: Any, estimator: Any, m: Any) -> Procedures:
    """Check the arguments of `simulate` that have these names, and compute their constants once."""
    if interval is None and region is None and estimator is None:
        raise ValueError("say what to simulate with interval=, region= or estimator=.")
    if interval is not None and region is not None:
        raise ValueError("give interval or region, not both. With one seed, two calls see the same draws.")
    roles = [
        ("interval", interval, METHODS),
        ("region", region, SET_METHODS),
        ("estimator", estimator, ESTIMATORS),
    ]
    named = {
        choice(role, value, names) for role, value, names in roles if not (value is None or callable(value))
    }
    if problem.tau is not None and len(named.intersection(_TAKE_TAU)) != 1:
        raise ValueError(f"tau is the scale of one prior: give it with one of {', '.join(_TAKE_TAU)}.")
    if m is not None and region != "cubature":
        raise ValueError('m is the order of region="cubature": leave it out.')
    if region is not None and problem.ranks[-1] != problem.ranks.size:
        raise ValueError("a region is for the first k ranks: give k, not ranks.")

    causes = ["the function returned NaN"] if any(map(callable, (interval, region, estimator))) else []
    if isinstance(region, str):
        rule = prepare_set(region, problem if region in _TAKE_TAU else replace(problem, tau=None), m)
        region = rule.make
        causes.append(rule.undefined_when)
    elif region is not None:
        region = partial(_region, _bound(region, problem))
    if isinstance(interval, str):
        interval = _named(problem, method=interval)
    elif interval is not None:
        interval = partial(_interval, _bound(interval, problem))
    if isinstance(estimator, str):
        estimator = _named(problem, estimator=estimator)
    elif estimator is not None:
        estimator = partial(_estimator, _bound(estimator, problem))
    return Procedures(interval, region, estimator, ", or ".join(filter(None, causes)))


def _named(problem: Problem, method: str | None = None, estimator: str | None = None) -> Callable[..., Batch]:
    return prepare(
        problem.noise,
        method=method,
        estimator=estimator,
        ranks=problem.ranks,
        alpha=problem.alpha,
        select=problem.select,
        tau=problem.tau if (method or estimator) in _TAKE_TAU else None,
        estimates=False,
    )


def _bound(function: Callable[..., Any], problem: Problem) -> Callable[[Floats], Any]:
    """Return `f(x)`, `f(x, se)` or `f(x, ..., se=1)` as a function of x alone."""
    try:
        signature = inspect.signature(function)
        signature.bind("x")
    except ValueError:  # some functions written in C have no signature
        return partial(_call, function, (), {})
    except TypeError:
        if "se" not in signature.parameters:
            return partial(_call, function, (problem.noise.se,), {})
    return partial(_call, function, (), {"se": problem.noise.se} if "se" in signature.parameters else {})


def _call(function: Callable[..., Any], args: tuple[Floats, ...], named: dict[str, Floats], x: Floats) -> Any:
    # A copy, so that a function which works in place disturbs nothing.
    return function(x.copy(), *map(np.copy, args), **{name: each.copy() for name, each in named.items()})


def _estimator(function: Callable[[Floats], Any], x: Floats, index: Indices) -> Batch:
    return Batch(index, estimate=_selected("the estimates", function(x), x, index))


def _interval(function: Callable[[Floats], Any], x: Floats, index: Indices) -> Batch:
    lower, upper = _pair(("lower", "upper"), function(x), x, index)
    return Batch(index, lower=lower, upper=upper)


def _region(function: Callable[[Floats], Any], x: Floats, index: Indices) -> Ellipsoids:
    center, semi_axes = _pair(("center", "semi_axes"), function(x), x, index)
    require("semi_axes", semi_axes, ~(semi_axes < 0), "at least 0")
    return Ellipsoids(center, np.where(np.isnan(center), np.nan, semi_axes))


def _pair(names: tuple[str, str], answer: Any, x: Floats, index: Indices) -> list[Floats]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise TypeError(f"the function must return ({', '.join(names)}), got {type(answer).__name__}.")
    return [_selected(name, values, x, index) for name, values in zip(names, answer, strict=True)]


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
