"""What methods commonly require. Each function returns the objection to a problem, or None."""

from functools import partial

from ...model.dependence import ROUNDING, Correlated
from ..guarantees import DEPENDENCES, unfit_law
from ..method import Requirement
from ..problem import Problem
from ..targets import Outcome


def all_items(problem: Problem) -> str | None:
    return "needs the values of all the items, not only the hits" if problem.hits_only else None


def by_rank(problem: Problem) -> str | None:
    return None if problem.k else "needs selection by rank"


def top_ranks(problem: Problem) -> str | None:
    selection = problem.selection
    if selection.top and not selection.by_z:
        return None
    return by_rank(problem) or "is for the first k ranks by value: give k, not ranks or rank_by"


def independent(problem: Problem) -> str | None:
    noise = problem.noise
    return None if noise.independent else f"needs independent errors, and {DEPENDENCES[noise.kind]}"


def nonnegative_correlation(problem: Problem) -> str | None:
    noise = problem.noise
    negative = noise.kind == "mean" or (
        isinstance(noise, Correlated) and noise.correlation().min() < -ROUNDING
    )
    return "does not allow negatively correlated errors" if negative else None


def equal_errors(problem: Problem) -> str | None:
    """The scores that are ranked must have one standard error, as z always has."""
    se = problem.noise.se
    if problem.selection.by_z or problem.noise.equal:
        return None
    return f"needs a common standard error, and these run from {se.min():.13g} to {se.max():.13g}"


def known_errors(problem: Problem) -> str | None:
    return None if problem.noise.df is None else unfit_law(problem, nearly=False)


def tau_or_two_items(problem: Problem) -> str | None:
    return _at_least(2, problem) if problem.tau is None else None


def within_sweep(limit: int, problem: Problem) -> str | None:
    """If the rule visits the items that move with each pick, the visits must number at most `limit`."""
    k, p = problem.k or problem.p, problem.selection.visits(problem.noise)
    if isinstance(problem.target, Outcome) and problem.target.cross is not None:
        p = problem.selection.visits(problem.target.moving(problem.noise))
    if k * p <= limit or problem.case.dependence == "unknown":
        return None
    picks = f"{k} ranks" if problem.k else f"up to {k} hits"
    return f"sweeps all items for each pick: {picks} times {p} visits is past the limit of {limit}"


def at_least(items: int) -> Requirement:
    return partial(_at_least, items)


def _at_least(items: int, problem: Problem) -> str | None:
    return f"needs at least {items} items, not {problem.p}" if problem.p < items else all_items(problem)
