"""Sets centred at the observed values, with a radius from `radius`."""

from functools import lru_cache, partial

import numpy as np

from ..._validate import Floats, Indices, integer
from ...bounds import GUARANTEED, radius, valid_methods
from ..problem import Problem, assumptions, needs_equal
from .ellipsoids import Ellipsoids, SetRule

# Why each radius that is offered for study promises nothing.
_FOR_STUDY = {
    "attained": "is a lower limit for any valid radius, and that it is valid itself is a conjecture",
    "tied": "is right when all means are equal, and can be too small when some are far ahead",
    "cubature": "approximates the radius for equal means, and can be too small even there",
    "naive": "ignores the selection, and can be far too small when many means are close",
}


def prepare_ball(method: str, problem: Problem, m: int | None = None) -> SetRule:
    """Return the rule for a method of `radius`. With unequal standard errors, `proved` is `any_selection`."""
    noise, k = problem.noise, problem.ranks.size
    if method not in valid_methods(equal_se=noise.equal):
        raise ValueError(f"{method} {needs_equal(noise)}. The default method, proved, is valid here.")
    bound = "any_selection" if method == "proved" and not noise.equal else method
    order = None if m is None else integer("m", m)
    h = ball_radius(problem.p, k, problem.alpha, bound, problem.select, noise.df, order)
    return SetRule(partial(_ball, h, noise.se), _guarantee(method, problem))


@lru_cache(maxsize=256)
def ball_radius(
    p: int,
    k: int,
    alpha: float,
    method: str,
    select: str = "largest",
    df: float | None = None,
    m: int | None = None,
) -> float:
    """Return `radius`, remembered: it is most of the cost of a set, and a loop over data sets repeats it."""
    return float(radius(p, k, alpha, method, select, df, m))


def _ball(h: float, se: Floats, x: Floats, index: Indices) -> Ellipsoids:
    return Ellipsoids(np.take_along_axis(x, index, -1), h * se[index])


def _guarantee(method: str, problem: Problem) -> str:
    k, p = problem.ranks.size, problem.p
    signed = problem.noise.equal and problem.select != "absolute"
    # In the exact cases, a radius for study is the proved one.
    exact = {
        "naive": k == p or (signed and k == p - 1),
        "attained": k == 1 or k >= p - 1,
        "tied": k in (1, p),
    }
    if method in GUARANTEED or exact.get(method):
        which = "both" if k == 2 else f"all {k}"
        covered = "the selected item's mean" if k == 1 else f"the means of {which} selected items"
        return (
            f"With probability at least {problem.level}, the set holds {covered}, whatever the means are, "
            f"{assumptions(problem, independent=True)}."
        )
    return f"None: the {method} radius {_FOR_STUDY[method]}."
