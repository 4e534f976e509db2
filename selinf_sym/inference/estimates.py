"""The point estimators that can fill the estimate column. Each works on x of shape (draws, p)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import estimators
from .._validate import Floats, Indices, finite
from .methods import METHODS, objection
from .problem import Problem, Rule, needs_equal
from .selection import rank_items

Estimator = Callable[[Floats, Indices], Floats]


def _at(values: Floats, index: Indices) -> Floats:
    return np.take_along_axis(values, index, -1)


def _naive(problem: Problem, x: Floats, index: Indices) -> Floats:
    return _at(x, index)


def _through_arms(
    fit: Callable[[Floats, Floats, Indices], Floats], problem: Problem, x: Floats, index: Indices
) -> Floats:
    """Fit the arms and then subtract. The fit moves with its data, so the control may be put at zero."""
    if problem.noise.arms is None:
        return fit(x, problem.noise.se, index)
    last = ((0, 0), (0, 1))
    means = fit(np.pad(x, last), problem.noise.arms, np.pad(index, last, constant_values=problem.p))
    return means[:, :-1] - means[:, -1:]


def _npmle(problem: Problem, x: Floats, index: Indices) -> Floats:
    return _at(x, index) if problem.p == 1 else _through_arms(estimators.npmle_means, problem, x, index)


def _normal_bayes(problem: Problem, x: Floats, index: Indices) -> Floats:
    def fit(x: Floats, se: Floats, index: Indices) -> Floats:
        return _at(estimators.normal_posterior(x, se, problem.tau).mean, index)

    return _through_arms(fit, problem, x, index) if problem.tau is None else fit(x, problem.noise.se, index)


def _james_stein(problem: Problem, x: Floats, index: Indices) -> Floats:
    return _at(estimators.james_stein(x, se=problem.noise.se), index)


def _harmonic(problem: Problem, x: Floats, index: Indices) -> Floats:
    return _at(estimators.harmonic_estimate(x, se=problem.noise.se), index)


def _horseshoe(problem: Problem, x: Floats, index: Indices) -> Floats:
    se = problem.noise.se
    tau = estimators.horseshoe_tau(x, se)[:, None] if problem.tau is None else problem.tau
    return estimators.horseshoe_posterior(_at(x, index), tau, se=se[index]).mean


def _cohen_sackrowitz(problem: Problem, x: Floats, index: Indices) -> Floats:
    sign = -1 if problem.select == "smallest" else 1
    return sign * estimators.cohen_sackrowitz(sign * x, problem.noise.own.max())[:, None]


def _truncated_mle(problem: Problem, x: Floats, index: Indices) -> Floats:
    following = problem.ranks[-1:] + 1
    threshold = np.abs(_at(x, rank_items(x, following, "absolute"))) if following[0] <= problem.p else 0.0
    return estimators.truncated_mle(_at(x, index), threshold, problem.noise.se[index])


def _median(rule: Rule, x: Floats, index: Indices) -> Any:
    return rule(x, index).estimate


def _users(function: Callable[..., Any], problem: Problem, x: Floats, index: Indices) -> Floats:
    values = finite("the estimator's result", [function(row.copy(), problem.noise.se.copy()) for row in x])
    if values.shape != x.shape:
        raise ValueError(
            f"the estimator must return one value for each of {problem.p} items, got {values.shape[1:]}."
        )
    return _at(values, index)


# Each name's description, and its function unless it is a method's median.
ESTIMATORS: dict[str, tuple[str, Any]] = {
    "npmle": ("posterior means under a prior fitted by nonparametric maximum likelihood", _npmle),
    "normal_bayes": ("posterior means under a normal prior", _normal_bayes),
    "james_stein": ("James-Stein's, which shrink towards 0", _james_stein),
    "harmonic": ("posterior means under the harmonic prior, which shrink towards 0", _harmonic),
    "horseshoe": ("posterior means under the horseshoe prior, which shrink towards 0", _horseshoe),
    "cohen_sackrowitz": ("Cohen and Sackrowitz's", _cohen_sackrowitz),
    "truncated_mle": ("Reid and Tibshirani's truncated maximum likelihood estimates", _truncated_mle),
    "conditional": ("median-unbiased, given which item holds the rank", None),
    "hybrid": ("the hybrid method's, which are almost median-unbiased", None),
    "naive": ("the observed values, uncorrected", _naive),
}
MEDIANS = ("conditional", "hybrid")


def prepare_estimator(estimator: Any, problem: Problem) -> Estimator:
    """Return a named estimator, or a user's function of (x, se), unless it is not defined for the problem."""
    if callable(estimator):
        return partial(_users, estimator, problem)
    if reason := _objection(estimator, problem):
        raise ValueError(f"the estimator {estimator} {reason}. The estimator npmle works here.")
    if estimator in MEDIANS:
        return partial(_median, METHODS[estimator].prepare(problem))
    return partial(ESTIMATORS[estimator][1], problem)


def _objection(name: str, problem: Problem) -> str | None:
    if name in MEDIANS:
        return objection(METHODS[name], problem)
    least = {"james_stein": 3, "harmonic": 3, "horseshoe": 2 if problem.tau is None else 1}.get(name, 1)
    if problem.p < least:
        return f"needs at least {least} items, not {problem.p}"
    if name == "truncated_mle" and problem.select != "absolute":
        return "is for selection by absolute value"
    if name == "cohen_sackrowitz":
        if problem.select == "absolute" or problem.ranks[-1] > 1:
            return "is for rank 1 only, selected by signed value"
        if not problem.noise.equal:
            return needs_equal(problem.noise)
    return None


def describe(estimator: Any, problem: Problem) -> str:
    """Return the note on what the estimate column holds."""
    if callable(estimator):
        return "Estimates are those of the function given."
    text = f"Estimates are {ESTIMATORS[estimator][0]}"
    if problem.noise.independent or estimator in (*MEDIANS, "naive"):
        return f"{text}."
    arms = problem.noise.arms is not None and (
        estimator in ("npmle", "cohen_sackrowitz") or (estimator == "normal_bayes" and problem.tau is None)
    )
    if arms and problem.noise.cov is None:
        return f"{text}; the arms are fitted before the control is subtracted."
    return f"{text}; they use the marginal standard errors and ignore the correlations."
