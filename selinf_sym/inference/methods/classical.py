"""The estimators of chapter 2 of the dissertation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ... import estimators
from ..._validate import Floats
from ...selection import Beyond, Picks
from ..method import Method, Requirement
from ..parts.marginal import marginal_errors, note
from ..parts.requirements import at_least, equal_errors, tau_or_two_items, top_ranks
from ..problem import Problem


def james_stein(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return picks.take(estimators.james_stein(x, se=problem.noise.se))


def harmonic(x: Floats, picks: Picks, problem: Problem) -> Floats:
    return picks.take(estimators.harmonic_estimate(x, se=problem.noise.se))


def horseshoe(x: Floats, picks: Picks, problem: Problem) -> Floats:
    se = problem.noise.se
    tau = estimators.horseshoe_tau(x, se)[:, None] if problem.tau is None else problem.tau
    return estimators.horseshoe_posterior(picks.take(x), tau, se=picks.take(se)).mean


def cohen_sackrowitz(x: Floats, picks: Picks, problem: Problem) -> Floats:
    sign = problem.selection.direction
    return sign * estimators.cohen_sackrowitz(sign * x, problem.noise.unshifted().se.max())[:, None]


def truncated_mle(x: Floats, picks: Picks, problem: Problem) -> Floats:
    y, rule = picks.take(x), problem.selection.enclosing(problem.p)
    edges = rule.edges(x, marginal_errors(problem.noise))
    assert edges
    # The edge on an item's own side of 0 is the size that it must beat to be reported.
    first, second = (picks.take(edge) for edge, _ in edges[:2])
    threshold = np.minimum(np.abs(np.where(y * first > 0, first, second)), np.abs(y))
    return estimators.truncated_mle(y, threshold, picks.take(problem.noise.se))


def _signed_winner(problem: Problem) -> str | None:
    if problem.selection.span != (1, 1):
        return "is for rank 1 only, selected by signed value"
    return top_ranks(problem) or equal_errors(problem)


def _two_sided(problem: Problem) -> str | None:
    rule = problem.selection
    if rule.direction or not (problem.k or isinstance(rule, Beyond)):
        return "is for selection by absolute value"
    return (
        "cannot select by z when each standard error is estimated"
        if rule.z_of_estimates(problem.noise)
        else None
    )


def _estimator(compute: Callable[..., Floats], what: str, requirement: Requirement, **options: Any) -> Method:
    describe = partial(note, what, arms=compute is cohen_sackrowitz)
    return Method(
        compute.__name__, compute, describe, "estimator", requires=[requirement], errors="any", **options
    )


_SHRINK = "which shrink towards 0"
METHODS = [
    _estimator(james_stein, f"James-Stein's, {_SHRINK}", at_least(3)),
    _estimator(harmonic, f"posterior means under the harmonic prior, {_SHRINK}", at_least(3)),
    _estimator(
        horseshoe, f"posterior means under the horseshoe prior, {_SHRINK}", tau_or_two_items, takes=["tau"]
    ),
    _estimator(cohen_sackrowitz, "Cohen and Sackrowitz's", _signed_winner),
    _estimator(
        truncated_mle, "Reid and Tibshirani's truncated maximum likelihood estimates", _two_sided, pools=True
    ),
]
