"""A named method or a user's function, as a function of the draws and the selected positions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._validate import Floats, Indices, choice, require
from ..inference import ESTIMATORS, METHODS
from ..inference.problem import Problem
from ..inference.procedure import Batch, prepare
from ..inference.sets import SET_METHODS, Ellipsoids, prepare_set
from .functions import Function, adapt

# The methods and estimators whose prior has a scale.
_TAKE_TAU = ("normal_bayes", "horseshoe", "eb_horseshoe")


@dataclass(frozen=True, eq=False)
class Procedures:
    """What is under study. Each part takes x of shape (draws, p) and positions of shape (draws, k)."""

    interval: Callable[[Floats, Indices], Batch] | None
    region: Callable[[Floats, Indices], Ellipsoids] | None
    estimator: Callable[[Floats, Indices], Batch] | None
    undefined_when: str


def prepare_procedures(
    problem: Problem, means: Floats, interval: Any, region: Any, estimator: Any, m: Any
) -> Procedures:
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
        region = partial(_region, adapt(region, ("center", "semi_axes"), problem, means))
    if isinstance(interval, str):
        interval = _named(problem, method=interval)
    elif interval is not None:
        interval = partial(_interval, adapt(interval, ("lower", "upper"), problem, means))
    if isinstance(estimator, str):
        estimator = _named(problem, estimator=estimator)
    elif estimator is not None:
        estimator = partial(_estimator, adapt(estimator, ("estimate",), problem, means))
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


def _estimator(function: Function, x: Floats, index: Indices) -> Batch:
    return Batch(index, estimate=function(x, index)[0])


def _interval(function: Function, x: Floats, index: Indices) -> Batch:
    lower, upper = function(x, index)
    return Batch(index, lower=lower, upper=upper)


def _region(function: Function, x: Floats, index: Indices) -> Ellipsoids:
    center, semi_axes = function(x, index)
    require("semi_axes", semi_axes, ~(semi_axes < 0), "at least 0")
    return Ellipsoids(center, np.where(np.isnan(center), np.nan, semi_axes))
