"""The contests of one call, and the procedure for each. `infer` and `simulate` both work through these.

A rule that shows a fixed number from each group treats the groups apart. Any other rule also selects among
the groups, so they share one alpha: a threshold as one contest with a block covariance, and a rule of the
user's own, which must see each group alone, in equal parts.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._validate import Floats, Indices
from ..model import Estimates
from ..model.dependence import Correlated, Noise
from ..model.grouping import members_by_size
from ..model.labels import quote
from ..selection import Beyond, Picks
from .defaults import adapts
from .method import Method
from .methods.smoothed import SMOOTHED
from .problem import Problem
from .procedure import Batch, Procedure
from .shrinkage import posterior
from .targets import Estimator, Target

# From errors, and their items' groups if they span several, to the problem.
Pose = Callable[[Noise, Indices | None], Problem]
# From a problem to its procedure. The positions of the items in the data come second.
Choose = Callable[[Problem, Indices], Procedure]


class Contest(NamedTuple):
    """One contest, or a stack of like ones: `members` has a row of positions in the data for each."""

    members: Indices
    procedure: Procedure

    def take(self, values: Floats) -> Floats:
        """Return values of shape (draws, all items) with a row for each draw and contest."""
        whole = self.members.shape == (1, values.shape[1])
        return values if whole else values[:, self.members].reshape(-1, self.members.shape[1])

    def positions(self, picks: Picks) -> Indices:
        """Return where the picks are in the data."""
        return picks.take(self.members[0] if len(self.members) == 1 else self.members)


@dataclass(frozen=True, eq=False)
class Solved:
    """A contest, its values `x` with a row for each draw or group, and what its procedure made of them."""

    contest: Contest
    x: Floats
    batch: Batch
    ties: Sequence[str] = ()

    @property
    def procedure(self) -> Procedure:
        return self.contest.procedure

    @property
    def problem(self) -> Problem:
        return self.contest.procedure.problem

    @property
    def method(self) -> Method:
        """The method of the intervals, or of the set."""
        assert self.procedure.method is not None
        return self.procedure.method

    @property
    def shown(self) -> Floats:
        """The values that the rows report."""
        return self.problem.shown(self.x, self.batch.picks)

    @property
    def positions(self) -> Indices:
        return self.contest.positions(self.batch.picks)


def arrange(
    data: Estimates,
    pose: Pose,
    choose: Choose,
    methods: Sequence[Method | None] | None,
    target: Target | None = None,
) -> list[Contest]:
    """Return the contests in the data. Like ones are stacked if the `methods` are given, and allow it."""
    everyone, groups = np.arange(len(data)), data.codes.max() + 1
    if groups == 1 or _pooled(data, pose):
        problem = replace(pose(data.noise, data.codes if groups > 1 else None), target=target)
        return [Contest(everyone[None], choose(problem, everyone))]

    def posed(members: Indices) -> Problem:
        members = members[0] if len(members) == 1 else members
        problem = replace(pose(data.noise.subset(members), None), target=target and target.subset(members))
        return problem if problem.k else replace(problem, alpha=problem.alpha / groups)

    contests = []
    for alike in members_by_size(data.codes):
        for members in _stacks(data, alike, posed, methods):
            with naming(data, members[0, 0]):
                contests.append(Contest(members, choose(posed(members), members[0])))
    return contests


def _pooled(data: Estimates, pose: Pose) -> bool:
    """Return whether the rule is a threshold, which makes one contest of all the groups."""
    with naming(data, 0):
        return isinstance(pose(data.noise.subset(np.flatnonzero(data.codes == 0)), None).selection, Beyond)


def _stacks(
    data: Estimates,
    members: Indices,
    posed: Callable[[Indices], Problem],
    methods: Sequence[Method | None] | None,
) -> Iterator[Indices]:
    """Cut groups of one size into stacks that one procedure can serve."""
    with naming(data, members[0, 0]):
        first = posed(members[:1])
    noises = [data.noise, *([first.target.second.noise] if first.target else [])]
    alone = any(isinstance(each, Correlated) for each in noises) or not first.selection.stacks
    if alone or methods is None or not all(each is None or each.stacks for each in methods):
        yield from members[:, None]
        return
    law = data.noise.law
    if first.target is None:
        large = np.array([law is None or law.subset(row).nearly_normal for row in members])
    else:
        large = np.array(
            [all(each.normal for each in noises) or posed(row[None]).case.large for row in members]
        )
    for stack in filter(len, (members[large], members[~large])):
        adaptive = np.broadcast_to(methods[0] is None and adapts(posed(stack)), (len(stack), 1))[:, 0]
        yield from filter(len, (stack[adaptive], stack[~adaptive]))


def solve(
    data: Estimates,
    contests: Sequence[Contest],
    arms: Floats | None = None,
    second_arms: Floats | None = None,
) -> tuple[list[Solved], Estimator | None]:
    """Return the results for the data, ties broken by label, or for draws of it and a second measurement."""
    values = data.x[None] if arms is None else data.competing(arms)
    procedure, solved = contests[0].procedure, []
    shared: Estimator | None = None
    target = procedure.problem.target and replace(procedure.problem.target, members=None)
    if procedure.estimator is SMOOTHED:
        shared = posterior(data, arms) if target is None else target.estimator(arms, second_arms)
    second = values if target is None else target.values(second_arms)
    for contest in contests:
        x, problem = contest.take(values), contest.procedure.problem
        picks = problem.selection.pick(x, problem.noise)
        picks, ties = _break_ties(data, contest, picks) if arms is None else (picks, [])
        if target is not None:
            target.require(contest.positions(picks)[picks.kept])
            picks = replace(picks, second=np.nan_to_num(contest.take(second)))
        estimate = partial(_estimates, shared, contest, len(values)) if shared else None
        solved.append(Solved(contest, x, contest.procedure(x, picks, estimate), ties))
    return solved, shared


def _estimates(shared: Estimator, contest: Contest, draws: int, x: Floats, picks: Picks) -> Floats:
    return shared.mean(contest.positions(picks).reshape(draws, -1)).reshape(picks.index.shape)


def _break_ties(data: Estimates, contest: Contest, picks: Picks) -> tuple[Picks, list[str]]:
    index, ties, rule = picks.index.copy(), [], contest.procedure.problem.selection
    whole = contest.members.size == len(data) and len(index) == 1
    score = (
        picks.score
        if rule.direction or rule.ranks is None or data.baseline is None
        else _snapped(picks.score, data)
    )
    for row in [0] if len(index) == 1 else np.flatnonzero((np.diff(np.sort(score)) == 0).any(axis=1)):
        kept, own = picks.kept[row], data if whole else data.subset(contest.members[row])
        index[row, kept], found = rule.break_ties(index[row, kept], score[row], own)
        ties += [tie if own.groups is None else f"in {own.groups.names[0]}, {tie}" for tie in found]
    for method, _ in contest.procedure.computations:
        if ties and not method.ties:
            raise ValueError(
                f"{method.name} has no answer at an exact tie, and {'; '.join(ties[:4])}. "
                "The default method, with its default estimator, is valid here."
            )
    return Picks(index, picks.kept), ties


def _snapped(sizes: Floats, data: Estimates) -> Floats:
    """Return the sizes of differences with those made equal that only rounding tells apart, as -d and d."""
    order = np.argsort(sizes)
    ordered = np.take_along_axis(sizes, order, -1)
    slack = (
        8 * np.finfo(float).eps * np.abs(data.arms.x).max() * ordered[:, -1:] / (np.abs(data.x).max() or 1)
    )
    firsts = np.where(np.diff(ordered, prepend=-np.inf) > slack, ordered, -np.inf)
    return np.take_along_axis(np.maximum.accumulate(firsts, axis=-1), np.argsort(order), -1)


@contextmanager
def naming(data: Estimates, item: int) -> Iterator[None]:
    """Say in which item's group a refusal arose."""
    try:
        yield
    except ValueError as error:
        if data.groups is None:
            raise
        name = data.groups.names[data.groups.codes[[item]]].tolist()[0]
        raise ValueError(f"in the group {quote(name)}: {error}") from error
