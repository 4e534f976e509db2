"""The contests of one call, in batches that are solved at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Indices
from ..data import Estimates
from ..data.noise import Noise
from ..selection import Picks
from .defaults import adapts
from .method import Method
from .problem import Problem
from .procedure import Procedure, with_defaults
from .stack import Stack
from .totals import Outcome


@dataclass(frozen=True, eq=False)
class Solved:
    """Contests with a row each in `outcome`. `places` are their groups' numbers."""

    members: Sequence[Estimates]
    places: Indices
    outcome: Outcome
    ties: list[str]

    def picked(self, name: str) -> Any:
        """Return the picked entries of an attribute of the members, such as their labels."""
        return self.outcome.batch.picks.take(_stacked(self.members, name))


def solve(
    data: Estimates, pose: Callable[[Noise], Problem], method: Method | None, estimator: Method | None
) -> list[Solved]:
    """Return the results for each group of the data, or for all of it. `pose` gives the problem."""
    members = [data] if data.groups is None else list(data.contests())
    names = None if data.groups is None else data.groups.names
    alike: dict[Any, list[int]] = {}
    for place, member in enumerate(members):
        alike.setdefault(Stack.form(member.noise, data), []).append(place)

    def problem_of(places: Indices) -> Problem:
        some = [members[place] for place in places]
        return pose(Stack.of(some, data) if len(some) > 1 else some[0].noise)

    solved = []
    for same in map(np.array, alike.values()):
        with _naming(names, same[0]):
            batches = _split(same, problem_of(same), method, estimator)
        for places in batches:
            with _naming(names, places[0]):
                procedure = with_defaults(problem_of(places), method, estimator)
            solved.append(_solve([members[place] for place in places], places, procedure, names))
    return solved


def _split(
    places: Indices, problem: Problem, method: Method | None, estimator: Method | None
) -> list[Indices]:
    """Return the batches of contests that one procedure can serve."""
    parts = problem.selection, method, estimator
    if places.size == 1 or not all(part is None or part.stacks for part in parts):
        return list(places[:, None])
    adaptive = np.broadcast_to(method is None and adapts(problem), (places.size, 1))[:, 0]
    return [batch for batch in (places[adaptive], places[~adaptive]) if batch.size]


def _solve(members: list[Estimates], places: Indices, procedure: Procedure, names: Any) -> Solved:
    x, selection, noise = _stacked(members, "x"), procedure.problem.selection, procedure.problem.noise
    picks = selection.pick(x, noise)
    index, ties = picks.index.copy(), []
    repeats = [True] if len(x) == 1 else (np.diff(np.sort(picks.score)) == 0).any(axis=1)
    for row in np.flatnonzero(repeats):
        kept = picks.kept[row]
        index[row, kept], found = selection.break_ties(index[row, kept], picks.score[row], members[row])
        ties += [tie if names is None else f"in {names[places[row]]}, {tie}" for tie in found]
    for method, _ in procedure.computations:
        if ties and not method.ties:
            raise ValueError(
                f"{method.name} has no answer at an exact tie, and {'; '.join(ties[:4])}. "
                "The default method, with its default estimator, is valid here."
            )
    return Solved(members, places, Outcome(procedure, x, procedure(x, Picks(index, picks.kept))), ties)


def _stacked(members: Sequence[Estimates], name: str) -> Any:
    arrays = [getattr(member, name) for member in members]
    return arrays[0][None] if len(arrays) == 1 else np.concatenate(arrays).reshape(len(arrays), -1)


@contextmanager
def _naming(names: Any, place: int) -> Iterator[None]:
    """Say in which group a refusal arose."""
    try:
        yield
    except ValueError as error:
        if names is None:
            raise
        raise ValueError(f"in the group {names[[place]].tolist()[0]!r}: {error}") from error
