"""Sets centred at the observed values, with a radius from `radius`."""

from functools import lru_cache, partial

from ..._validate import Floats
from ...bounds import GUARANTEED, radius, valid_methods
from ...bounds import METHODS as RADII
from ...selection import Picks
from ..guarantees import assumptions, objection
from ..method import Method
from ..parts.ellipsoids import Ellipsoids
from ..parts.requirements import equal_errors, top_ranks
from ..problem import Problem

# Why each radius that is offered for study promises nothing.
_FOR_STUDY = {
    "attained": "is a lower limit for any valid radius, and that it is valid itself is a conjecture",
    "tied": "is right when all means are equal, and can be too small when some are far ahead",
    "cubature": "approximates the radius for equal means, and can be too small even there",
    "naive": "ignores the selection, and can be far too small when many means are close",
}


def _semi_axes(method: str, problem: Problem) -> Floats:
    """Return each item's semi-axis. With unequal standard errors, `proved` is `any_selection`."""
    noise, side = problem.noise, problem.selection.side
    bound = "any_selection" if method == "proved" and not noise.equal else method
    return ball_radius(problem.p, problem.k, problem.alpha, bound, side, noise.df, problem.m) * noise.se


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


def _ball(x: Floats, picks: Picks, semi_axes: Floats) -> Ellipsoids:
    return Ellipsoids(picks.take(x), picks.take(semi_axes))


def _admitted(problem: Problem) -> str | None:
    return objection("ball", problem.case._replace(target="set"), problem)


def _guarantee(method: str, problem: Problem) -> str:
    k, p = problem.k or 0, problem.p
    signed = problem.noise.equal and bool(problem.selection.direction)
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
            f"{assumptions(problem.noise)}."
        )
    return f"None: the {method} radius {_FOR_STUDY[method]}."


METHODS = [
    Method(
        name,
        _ball,
        partial(_guarantee, name),
        "region",
        requires=[top_ranks, _admitted] + [equal_errors] * (name not in valid_methods(equal_se=False)),
        prepare=partial(_semi_axes, name),
        takes=["m"] * (name == "cubature"),
    )
    for name in RADII
]
