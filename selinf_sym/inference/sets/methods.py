"""The methods of `confidence_set`, and the check that one is valid for a problem."""

from ..._validate import choice
from ...bounds import METHODS as BALLS
from ..problem import Problem, needs_known
from .balls import prepare_ball
from .ellipsoids import SetRule
from .shrunken import SHRUNKEN

SET_METHODS = (*BALLS, *SHRUNKEN)


def prepare_set(method: str, problem: Problem, m: int | None = None) -> SetRule:
    """Return the rule of `method` for the first k ranks, or refuse a problem that it does not fit."""
    choice("method", method, SET_METHODS)
    if not problem.noise.independent:
        raise ValueError(
            "a confidence set needs independent errors, and these are correlated. "
            "infer() gives joint intervals for any correlation."
        )
    if problem.tau is not None and method not in ("normal_bayes", "eb_horseshoe"):
        raise ValueError(f"tau is the scale of a prior in normal_bayes and eb_horseshoe, not in {method}.")
    if method in BALLS:
        return prepare_ball(method, problem, m)
    if m is not None:
        raise ValueError(f"m is the order of the cubature method; {method} has none.")
    if problem.noise.df is not None:
        raise ValueError(f"{method} {needs_known(problem.noise)}. The default method, proved, is valid here.")
    return SHRUNKEN[method](problem)
