"""The methods of `infer`, and the check that one is valid for a problem."""

from ...data.noise import ROUNDING
from ..problem import Method, Problem, needs_equal, needs_known
from . import conditional, fcw, naive, normal_bayes, npmle, projection, simultaneous, venter, zoom

METHODS: dict[str, Method] = {
    "simultaneous": simultaneous.METHOD,
    "conditional": conditional.CONDITIONAL,
    "hybrid": conditional.HYBRID,
    "projection": projection.METHOD,
    "zoom": zoom.METHOD,
    "venter": venter.METHOD,
    "fcw": fcw.METHOD,
    "normal_bayes": normal_bayes.METHOD,
    "npmle": npmle.METHOD,
    "naive": naive.METHOD,
}


def objection(method: Method, problem: Problem) -> str | None:
    """Return what the method needs and the problem lacks, or None if it is valid."""
    noise = problem.noise
    if problem.select == "absolute" and not method.absolute:
        return "needs selection by signed value, not absolute value"
    if problem.ranks[-1] > 1 and not method.any_rank:
        return f"covers rank 1 only, not rank {problem.ranks[-1]}"
    if method.correlation == "none" and not noise.independent:
        cause = "a control arm makes them correlated" if noise.cov is None else "these are correlated"
        return f"needs independent errors, and {cause}"
    if (
        method.correlation == "nonnegative"
        and noise.cov is not None
        and noise.correlation().min() < -ROUNDING
    ):
        return "does not allow negatively correlated errors"
    if not method.unequal and not noise.equal:
        return needs_equal(noise)
    if noise.df is not None and not method.df:
        return needs_known(noise)
    return None


def check_valid(name: str, problem: Problem) -> None:
    """Refuse a method that is not valid for the problem, and name the default, which always is."""
    if reason := objection(METHODS[name], problem):
        raise ValueError(f"{name} {reason}. The default method, simultaneous, is valid here.")
