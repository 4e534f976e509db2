"""The procedure that a simulation applies to a contest."""

from .._validate import Floats, Indices
from ..inference.defaults import DEFAULT
from ..inference.problem import Problem
from ..inference.procedure import Given, Procedure, combine, default, find, with_defaults


def procedure_for(
    problem: Problem,
    members: Indices,
    means: Floats,
    interval: Given,
    region: Given,
    estimator: Given,
    total: bool,
) -> Procedure:
    """Return the procedure for the items at `members`. The other arguments are those of `simulate`."""
    if region is not None and not problem.k:
        raise ValueError("a region is for a fixed number of items: give k, or simulate an interval.")
    kind, given = ("interval", interval) if region is None else ("region", region)
    trial = means[members] if problem.codes is None else None
    method, point = (
        find(kind, given, kind, trial, problem.target),
        find("estimator", estimator, "estimator", trial, problem.target),
    )
    if total or (isinstance(estimator, str) and estimator == DEFAULT and region is None):
        return with_defaults(problem, method, point)
    if given is not None:
        method = method or default(kind, problem)
    return combine(problem, method, point or (None if estimator is None else default("estimator", problem)))
