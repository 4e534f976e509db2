"""One contest of a simulation: which items it has, and the procedure that is applied to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..data import Estimates
from ..inference.defaults import DEFAULT
from ..inference.problem import Problem
from ..inference.procedure import Procedure, combine, default, find, with_defaults


@dataclass(frozen=True, eq=False)
class Contest:
    """The items at `members`, less the one at `control` or their own mean."""

    members: Indices
    control: int | None
    centred: bool
    procedure: Procedure

    def values(self, arms: Floats) -> Floats:
        """Return what competes, from values or means of shape (draws, all items)."""
        values = arms if self.members.size == arms.shape[1] else arms[:, self.members]
        if self.centred:
            return values - values.mean(axis=1, keepdims=True)
        return values if self.control is None else values - arms[:, [self.control]]


def contests_of(data: Estimates, items: int) -> Iterator[tuple[Estimates, int | None]]:
    """Yield each contest in the data, with the position of its control among all the items."""
    if data.groups is None:
        yield data, None if data.control is None else np.setdiff1d(np.arange(items), data.index).item()
    else:
        controls = data.groups.controls
        for group, contest in enumerate(data.contests()):
            yield contest, None if controls is None else data.index[controls[group]]


def procedure_for(
    problem: Problem, means: Floats, interval: Any, region: Any, estimator: Any, total: bool
) -> Procedure:
    """Return the procedure for the arguments of `simulate` that have these names."""
    if region is not None and not problem.k:
        raise ValueError("a region is for a fixed number of items: give k, or simulate an interval.")
    kind, given = ("interval", interval) if region is None else ("region", region)
    method, point = find(kind, given, kind, means), find("estimator", estimator, "estimator", means)
    if total or (isinstance(estimator, str) and estimator == DEFAULT and region is None):
        return with_defaults(problem, method, point)
    if given is not None:
        method = method or default(kind, problem)
    return combine(problem, method, point or (None if estimator is None else default("estimator", problem)))
