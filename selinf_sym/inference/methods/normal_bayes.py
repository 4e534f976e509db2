"""Credible intervals under a normal prior, which need no correction for selection if the prior is true."""

from dataclasses import dataclass

import numpy as np

from ... import estimators
from ..._validate import Floats, Indices
from ..problem import Limits, Method, Problem, assumptions


@dataclass(frozen=True, eq=False)
class NormalBayes:
    problem: Problem

    def __call__(self, x: Floats, index: Indices) -> Limits:
        posterior = estimators.normal_posterior(x, self.problem.noise.se, self.problem.tau)
        lower, upper = (
            posterior.quantile(self.problem.alpha / 2, index, upper=side) for side in (False, True)
        )
        return Limits(lower, upper, np.take_along_axis(posterior.mean, index, -1))


def guarantee(problem: Problem) -> str:
    if problem.tau is not None:
        prior = f"N(0, {problem.tau:g}^2)"
    elif problem.p > 2:
        prior = "a normal distribution whose mean and standard deviation have flat priors"
    else:
        return "None: with fewer than three items the prior is flat, and these are the naive intervals."
    return (
        f"None for fixed means: each interval alone has posterior probability {problem.level} "
        f"{assumptions(problem, independent=True)} and the means are drawn from {prior}."
    )


METHOD = Method(NormalBayes, guarantee, estimator=None, correlation="none", df=False)
