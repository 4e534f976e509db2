"""Credible intervals under a normal prior, which need no correction for selection if the prior is true."""

from functools import partial

from ... import estimators
from ..._validate import Floats, Indices
from ...selection import Picks
from ..guarantees import assumptions
from ..method import Limits, Method
from ..parts.marginal import fit_arms, note
from ..parts.requirements import all_items, independent, known_errors
from ..problem import Problem

MEANS = "posterior means under a normal prior"


def limits(x: Floats, picks: Picks, problem: Problem) -> Limits:
    posterior = estimators.normal_posterior(x, problem.noise.se, problem.tau)
    lower, upper = (posterior.quantile(problem.alpha / 2, picks.index, upper=side) for side in (False, True))
    return Limits(lower, upper, picks.take(posterior.mean))


def means(x: Floats, picks: Picks, problem: Problem) -> Floats:
    fit = partial(_means, problem.tau)
    return fit_arms(fit, x, picks, problem) if problem.tau is None else fit(x, problem.noise.se, picks.index)


def _means(tau: float | None, x: Floats, se: Floats, index: Indices) -> Floats:
    return Picks.full(index).take(estimators.normal_posterior(x, se, tau).mean)


def describe(problem: Problem) -> str:
    return note(MEANS, problem, arms=problem.tau is None)


def guarantee(problem: Problem) -> str:
    if problem.tau is not None:
        prior = f"N(0, {problem.tau:g}^2)"
    elif problem.p > 2:
        prior = "a normal distribution whose mean and standard deviation have flat priors"
    else:
        return "None: with fewer than three items the prior is flat, and these are the naive intervals."
    return (
        f"None for fixed means: each interval alone has posterior probability {problem.level} "
        f"{assumptions(problem.noise)} and the means are drawn from {prior}."
    )


REQUIRES = all_items, independent, known_errors
METHODS = [
    Method(
        "normal_bayes",
        limits,
        guarantee,
        requires=REQUIRES,
        estimate=f"Estimates are {MEANS}.",
        takes=["tau"],
    ),
    Method("normal_bayes", means, describe, "estimator", requires=[all_items], errors="any", takes=["tau"]),
]
