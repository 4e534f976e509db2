"""A method and an estimator, checked against a problem and ready for many data sets at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import SELECTIONS, Floats, Indices, choice, integer, positive, probability, scalar
from ..data.noise import Noise
from .estimates import ESTIMATORS, Estimator, prepare_estimator
from .methods import METHODS, check_valid
from .problem import Problem, Rule
from .selection import rank_items, read_ranks

MIN_ALPHA, MAX_ALPHA = 1e-15, 0.999


@dataclass(frozen=True, eq=False)
class Batch:
    """Arrays of shape (draws, k), in rank order. Those that were not asked for are None.

    `moved` marks default estimates that were moved into their intervals, and `near_tie` the conditional or
    hybrid intervals that a near-tie drives.
    """

    index: Indices
    estimate: Any = None
    lower: Any = None
    upper: Any = None
    moved: Any = None
    near_tie: Any = None


@dataclass(frozen=True, eq=False)
class Procedure:
    """Call it on x of shape (draws, p). It can be pickled."""

    problem: Problem
    rule: Rule | None
    estimator: Estimator | None
    clip: bool

    def __call__(self, x: Floats, index: Indices | None = None) -> Batch:
        """Return the results for the items at `index`, by default those that hold the problem's ranks."""
        if index is None:
            index = rank_items(x, self.problem.ranks, self.problem.select)
        if self.rule is None:
            return Batch(index, self.estimator and self.estimator(x, index))
        limits = self.rule(x, index)
        estimate, moved = limits.estimate, None
        if self.estimator is not None:
            estimate = self.estimator(x, index)
            if self.clip:
                moved = (estimate < limits.lower) | (estimate > limits.upper)
                estimate = np.clip(estimate, limits.lower, limits.upper)
        return Batch(index, estimate, limits.lower, limits.upper, moved, limits.near_tie)


def read_problem(
    noise: Noise,
    *,
    k: Any = 1,
    ranks: Any = None,
    alpha: Any = 0.05,
    select: str = "largest",
    tau: Any = None,
    seed: Any = 0,
) -> Problem:
    """Return the problem for the arguments of `infer` that have these names."""
    alpha = scalar("alpha", probability("alpha", alpha))
    if not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be between {MIN_ALPHA} and {MAX_ALPHA}, got {alpha}.")
    return Problem(
        noise,
        read_ranks(k, ranks, noise.se.size),
        choice("select", select, SELECTIONS),
        alpha,
        None if tau is None else scalar("tau", positive("tau", tau)),
        integer("seed", seed),
    )


def prepare(
    noise: Noise,
    *,
    method: str | None = None,
    estimator: str | Callable[..., Any] | None = None,
    k: Any = 1,
    ranks: Any = None,
    alpha: Any = 0.05,
    select: str = "largest",
    tau: Any = None,
    seed: Any = 0,
    estimates: bool = True,
) -> Procedure:
    """Return the procedure for the arguments of `infer` that have these names.

    With no `method` it gives point estimates only. With `estimates=False` it skips a default estimate that
    would need a fit of its own.

    >>> batch = prepare(Noise(np.ones(3)), method="naive")(np.array([[0.0, 2.0, 1.0], [5.0, 2.0, 1.0]]))
    >>> batch.index.ravel(), batch.lower.ravel().round(2)
    (array([1, 0]), array([0.04, 3.04]))
    """
    problem = read_problem(noise, k=k, ranks=ranks, alpha=alpha, select=select, tau=tau, seed=seed)
    if estimator is not None and not callable(estimator):
        choice("estimator", estimator, ESTIMATORS)
    if method is not None:
        check_valid(choice("method", method, METHODS), problem)
    _check_tau(problem, method, estimator)
    if method is None:
        return Procedure(problem, None, prepare_estimator(estimator or "naive", problem), clip=False)
    rule, default = METHODS[method].prepare(problem), METHODS[method].estimator
    if default is None and estimator in (None, method) and estimator != "npmle":
        return Procedure(problem, rule, None, clip=False)
    name = estimator or (default if estimates else None)
    return Procedure(
        problem, rule, prepare_estimator(name, problem) if name else None, clip=estimator is None
    )


def _check_tau(problem: Problem, method: str | None, estimator: Any) -> None:
    users = {name for name in (method, estimator) if name in ("normal_bayes", "horseshoe")}
    if problem.tau is not None and not users:
        raise ValueError(
            "tau is the scale of a prior, and only normal_bayes and horseshoe have one: leave it out."
        )
    if problem.tau is not None and len(users) > 1:
        raise ValueError("tau cannot be the scale of both normal_bayes and horseshoe: make two calls.")
