"""The sets of chapter 4, centred at estimates that are shrunk towards 0. None has guaranteed coverage."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import gammaincinv

from ... import estimators
from ..._validate import Floats, Indices
from ...kernels import bayes_set
from ..problem import Problem, assumptions
from .balls import ball_radius
from .ellipsoids import Ellipsoids, SetRule

# The coverages that the guarantees quote are checked by simulation in the tests.
_SPIKE = "for k = 1 and one mean 6 standard errors above 99 zeros, the 95% set covers under 1% of the time"


def recentred(problem: Problem) -> SetRule:
    """The naive ball moved to the positive-part James-Stein estimate: (4.15), with the factor of (4.13)."""
    h = _naive_radius("recentred", problem, least=3)
    return SetRule(
        partial(_james_stein_ball, problem.noise.se, h, 1.0, 0),
        f"None. It has almost no coverage when one mean is large: {_SPIKE}.",
    )


def eb_normal(problem: Problem) -> SetRule:
    """Casella and Hwang's set (4.18), with the printed p where the Bayes set has k."""
    p, h = problem.p, _naive_radius("eb_normal", problem, least=3)
    floor = float(bayes_set.casella_hwang_floor(p, h))
    condition = f"neither h^2 = {h * h:.6g} nor the sum of (x/se)^2 exceeds p - 2 = {p - 2}"
    return SetRule(
        partial(_james_stein_ball, problem.noise.se, h, floor, p),
        "None. For k = 5 and 50 means that are all 5 standard errors above 0, the 95% set covers about "
        "62% of the time.",
        condition if floor <= 0 else "",
    )


def qiu_hwang(problem: Problem) -> SetRule:
    """Qiu and Hwang's interval for the winner (section 4.3.1), with the sign of its logarithm corrected."""
    if problem.ranks.size > 1:
        raise ValueError(
            f"qiu_hwang is an interval for the winner alone: k must be 1, got {problem.ranks.size}."
        )
    p, h = problem.p, _naive_radius("qiu_hwang", problem, least=3)
    q = 2 * gammaincinv(p / 2, problem.alpha)
    floor = float(bayes_set.qiu_hwang_floor(p, q))
    condition = (
        f"the sum of (x/se)^2 is at most p - 2 = {p - 2} and the lower alpha quantile of chi^2_p, "
        f"{q:.6g}, is at least p - 2"
    )
    return SetRule(
        partial(_james_stein_ball, problem.noise.se, h, floor, 1),
        f"None at fixed means: coverage is near {problem.level} only on average over a normal prior. It has "
        f"almost none when one mean is large: {_SPIKE}.",
        condition if floor <= 0 else "",
    )


def normal_bayes(problem: Problem) -> SetRule:
    """The Bayes set (4.3) under the prior N(0, tau^2), for the b of (4.6)."""
    if problem.tau is None:
        raise ValueError("normal_bayes needs tau, the prior's standard deviation. eb_normal estimates it.")
    se = problem.noise.se
    # The posterior mean at x = 1 is the shrinkage factor.
    w = estimators.normal_posterior(np.ones(se.size), se, problem.tau).mean
    if w.min() < np.finfo(float).tiny:
        raise ValueError(f"tau = {problem.tau} is too small beside a standard error of {se.max()}.")
    return SetRule(
        partial(_normal_bayes, se, w, _naive_radius("normal_bayes", problem)),
        f"None at fixed means, and almost no coverage of a mean that the prior makes unlikely. The posterior "
        f"probability is at least {problem.level} if the means are independent draws from "
        f"N(0, {problem.tau:g}^2), and {assumptions(problem, independent=True)}.",
    )


def eb_horseshoe(problem: Problem) -> SetRule:
    """The ellipsoid (4.21) from the horseshoe posterior's mean and variance."""
    h = _naive_radius("eb_horseshoe", problem, least=2 if problem.tau is None else 1)
    return SetRule(
        partial(_horseshoe, problem.noise.se, h, problem.tau),
        "None, and it is not a credible set either. For k = 10, 25 means at 0 and 25 at one standard error, "
        "the 95% set with the plug-in tau covers about 5% of the time.",
    )


SHRUNKEN: dict[str, Callable[[Problem], SetRule]] = {
    method.__name__: method for method in (recentred, normal_bayes, eb_normal, eb_horseshoe, qiu_hwang)
}


def _naive_radius(method: str, problem: Problem, least: int = 1) -> float:
    if problem.p < least:
        raise ValueError(f"{method} needs at least {least} items, got {problem.p}. Use the default, proved.")
    return ball_radius(problem.p, problem.ranks.size, problem.alpha, "naive")


def _james_stein_ball(se: Floats, h: float, floor: float, n: int, x: Floats, index: Indices) -> Ellipsoids:
    """Return balls at the James-Stein estimate, whose radius takes its factor as at least `floor`."""
    factor = estimators.james_stein_factor(x, se)
    w = np.maximum(factor, floor)
    defined = w > 0
    radii = np.full(len(x), np.nan)
    radii[defined] = bayes_set.semi_axis(w[defined], w[defined], n, h)
    return Ellipsoids(factor[:, None] * np.take_along_axis(x, index, -1), radii[:, None] * se[index])


def _normal_bayes(se: Floats, w: Floats, h: float, x: Floats, index: Indices) -> Ellipsoids:
    w = w[index]
    geometric_mean = np.exp(np.log(w).mean(-1, keepdims=True))
    semi_axes = bayes_set.semi_axis(w, geometric_mean, index.shape[-1], h)
    return Ellipsoids(w * np.take_along_axis(x, index, -1), semi_axes * se[index])


def _horseshoe(se: Floats, h: float, tau: float | None, x: Floats, index: Indices) -> Ellipsoids:
    scale = estimators.horseshoe_tau(x, se)[:, None] if tau is None else tau
    se = se[index]
    posterior = estimators.horseshoe_posterior(np.take_along_axis(x, index, -1) / se, scale)
    return Ellipsoids(posterior.mean * se, h * np.sqrt(posterior.variance) * se)
