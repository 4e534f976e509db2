"""What methods commonly require. Each function returns the objection to a problem, or None."""

from functools import partial

from ..data.noise import ROUNDING
from .method import Requirement
from .problem import Problem

# From this many degrees of freedom, a method for known variances keeps its coverage with t quantiles.
MANY_DF = 100


def all_items(problem: Problem) -> str | None:
    return "needs the values of all the items, not only the hits" if problem.hits_only else None


def by_rank(problem: Problem) -> str | None:
    return None if problem.k else "needs selection by rank"


def top_ranks(problem: Problem) -> str | None:
    selection = problem.selection
    if selection.top and not selection.by_z:
        return None
    return by_rank(problem) or "is for the first k ranks by value: give k, not ranks or rank_by"


def signed_ranks(problem: Problem) -> str | None:
    if problem.selection.span:
        return None
    return by_rank(problem) or "needs selection by signed value, not absolute value"


def winner(problem: Problem) -> str | None:
    span = problem.selection.span
    return f"covers rank 1 only, not rank {span[1]}" if span and span[1] > 1 else signed_ranks(problem)


def traced(problem: Problem) -> str | None:
    """The rule must say where on its line an item stays selected, and the data must show it."""
    if not problem.selection.traced:
        return (
            f"needs to know where an item stays selected, and {type(problem.selection).__name__} has no along"
        )
    return None if problem.noise.independent else all_items(problem)


def independent(problem: Problem) -> str | None:
    if problem.noise.independent:
        return None
    cause = "a control arm makes them" if problem.noise.arms is not None else "these are"
    return f"needs independent errors, and {cause} correlated"


def nonnegative_correlation(problem: Problem) -> str | None:
    noise = problem.noise
    negative = noise.uncentred is not None or (
        noise.cov is not None and noise.correlation().min() < -ROUNDING
    )
    return "does not allow negatively correlated errors" if negative else None


def equal_errors(problem: Problem) -> str | None:
    """The scores that are ranked must have one standard error, as z always has."""
    se = problem.noise.se
    if problem.selection.by_z or problem.noise.equal:
        return None
    return f"needs a common standard error, and these run from {se.min():.13g} to {se.max():.13g}"


def known_errors(problem: Problem) -> str | None:
    if (df := problem.noise.df) is None:
        return None
    return (
        f"needs known standard errors, and these are estimated on df = {df:g} (df=inf treats them as known)"
    )


def nearly_known_errors(problem: Problem) -> str | None:
    # A low estimate of a common factor makes many hits at once: at df = 100, 2000 items cover only 93.4%.
    needed = max(MANY_DF, min(problem.p // 5, 10 * MANY_DF))
    if (df := problem.noise.df) is None or df >= needed:
        return None
    return f"needs known standard errors or {needed} degrees of freedom, and these have df = {df:g}"


def tau_or_two_items(problem: Problem) -> str | None:
    return _at_least(2, problem) if problem.tau is None else None


def within_sweep(limit: int, problem: Problem) -> str | None:
    """If the rule visits every item for each pick, the visits must number at most `limit`."""
    k, p = problem.k or problem.p, problem.p
    if k * p <= limit or not problem.selection.swept(problem.noise):
        return None
    picks = f"{k} ranks" if problem.k else f"up to {k} hits"
    return f"sweeps all items for each pick: {picks} times {p} correlated items is past the limit of {limit}"


def at_least(items: int) -> Requirement:
    return partial(_at_least, items)


def _at_least(items: int, problem: Problem) -> str | None:
    return f"needs at least {items} items, not {problem.p}" if problem.p < items else all_items(problem)
