"""The sets of chapter 4, centred at estimates that are shrunk towards 0. None has guaranteed coverage."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from ... import estimators
from ..._validate import Floats
from ...kernels import bayes_set
from ...selection import Picks
from ..guarantees import assumptions
from ..method import Method, Requirement
from ..parts.ellipsoids import Ellipsoids
from ..parts.requirements import at_least, independent, known_errors, tau_or_two_items, top_ranks
from ..problem import Problem
from .balls import ball_radius

# The coverages that the guarantees quote are checked by simulation in the tests.
_SPIKE = "for k = 1 and one mean 6 standard errors above 99 zeros, the 95% set covers under 1% of the time"


def recentred(x: Floats, picks: Picks, problem: Problem) -> Ellipsoids:
    """The naive ball moved to the positive-part James-Stein estimate: (4.15), with the factor of (4.13)."""
    return _james_stein_ball(x, picks, problem, 1.0, 0)


def eb_normal(x: Floats, picks: Picks, problem: Problem) -> Ellipsoids:
    """Casella and Hwang's set (4.18), with the printed p where the Bayes set has k."""
    floor = float(bayes_set.casella_hwang_floor(problem.p, _naive_radius(problem)))
    return _james_stein_ball(x, picks, problem, floor, problem.p)


def qiu_hwang(x: Floats, picks: Picks, problem: Problem) -> Ellipsoids:
    """Qiu and Hwang's interval for the winner (section 4.3.1), with the sign of its logarithm corrected."""
    floor = float(bayes_set.qiu_hwang_floor(problem.p, _lower_quantile(problem)))
    return _james_stein_ball(x, picks, problem, floor, 1)


def normal_bayes(x: Floats, picks: Picks, problem: Problem) -> Ellipsoids:
    """The Bayes set (4.3) under the prior N(0, tau^2), for the b of (4.6)."""
    se = picks.take(problem.noise.se)
    # The posterior mean at x = 1 is the shrinkage factor.
    w = estimators.normal_posterior(np.ones(se.shape), se, problem.tau).mean
    if w.min() < np.finfo(float).tiny:
        raise ValueError(f"tau = {problem.tau} is too small beside a standard error of {se.max()}.")
    geometric_mean = np.exp(np.log(w).mean(-1, keepdims=True))
    semi_axes = bayes_set.semi_axis(w, geometric_mean, problem.k, _naive_radius(problem))
    return Ellipsoids(w * picks.take(x), semi_axes * se)


def eb_horseshoe(x: Floats, picks: Picks, problem: Problem) -> Ellipsoids:
    """The ellipsoid (4.21) from the horseshoe posterior's mean and variance."""
    scale = estimators.horseshoe_tau(x, problem.noise.se)[:, None] if problem.tau is None else problem.tau
    se = picks.take(problem.noise.se)
    posterior = estimators.horseshoe_posterior(picks.take(x) / se, scale)
    return Ellipsoids(posterior.mean * se, _naive_radius(problem) * np.sqrt(posterior.variance) * se)


def _james_stein_ball(x: Floats, picks: Picks, problem: Problem, floor: float, n: int) -> Ellipsoids:
    """Return balls at the James-Stein estimate, whose radius takes its factor as at least `floor`."""
    factor = estimators.james_stein_factor(x, problem.noise.se)
    w = np.maximum(factor, floor)
    defined = w > 0
    radii = np.full(len(x), np.nan)
    radii[defined] = bayes_set.semi_axis(w[defined], w[defined], n, _naive_radius(problem))
    return Ellipsoids(factor[:, None] * picks.take(x), radii[:, None] * picks.take(problem.noise.se))


def _naive_radius(problem: Problem) -> float:
    return ball_radius(problem.p, problem.k, problem.alpha, "naive")


def _lower_quantile(problem: Problem) -> float:
    return 2 * gammaincinv(problem.p / 2, problem.alpha)


def _eb_normal_undefined(problem: Problem) -> str:
    square = _naive_radius(problem) ** 2
    return f"neither h^2 = {square:.6g} nor the sum of (x/se)^2 exceeds p - 2 = {problem.p - 2}"


def _qiu_hwang_undefined(problem: Problem) -> str:
    return (
        f"the sum of (x/se)^2 is at most p - 2 = {problem.p - 2} and the lower alpha quantile of chi^2_p, "
        f"{_lower_quantile(problem):.6g}, is at least p - 2"
    )


def _qiu_hwang_guarantee(problem: Problem) -> str:
    return (
        f"None at fixed means: coverage is near {problem.level} only on average over a normal prior. It has "
        f"almost none when one mean is large: {_SPIKE}."
    )


def _normal_bayes_guarantee(problem: Problem) -> str:
    return (
        f"None at fixed means, and almost no coverage of a mean that the prior makes unlikely. The posterior "
        f"probability is at least {problem.level} if the means are independent draws from "
        f"N(0, {problem.tau:g}^2), and {assumptions(problem.noise)}."
    )


def _lone_winner(problem: Problem) -> str | None:
    if problem.k == 1:
        return at_least(3)(problem)
    return f"is an interval for the winner alone: k must be 1, got {problem.k}"


def _tau_given(problem: Problem) -> str | None:
    return None if problem.tau else "needs tau, the prior's standard deviation, which eb_normal estimates"


def _region(
    compute: Callable[..., Ellipsoids], guarantee: Any, requirement: Requirement, **options: Any
) -> Method:
    requires = top_ranks, independent, known_errors, requirement
    return Method(compute.__name__, compute, guarantee, "region", requires=requires, **options)


METHODS = [
    _region(recentred, f"None. It has almost no coverage when one mean is large: {_SPIKE}.", at_least(3)),
    _region(normal_bayes, _normal_bayes_guarantee, _tau_given, takes=["tau"]),
    _region(
        eb_normal,
        "None. For k = 5 and 50 means that are all 5 standard errors above 0, the 95% set covers about "
        "62% of the time.",
        at_least(3),
        undefined=_eb_normal_undefined,
    ),
    _region(
        eb_horseshoe,
        "None, and it is not a credible set either. For k = 10, 25 means at 0 and 25 at one standard error, "
        "the 95% set with the plug-in tau covers about 5% of the time.",
        tau_or_two_items,
        takes=["tau"],
    ),
    _region(qiu_hwang, _qiu_hwang_guarantee, _lone_winner, undefined=_qiu_hwang_undefined),
]
