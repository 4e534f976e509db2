"""A method and an estimator, checked against a problem and ready for many data sets at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices, choice, public
from ..model.dependence import Noise
from ..reading import competing
from ..selection import Picks
from .defaults import DEFAULT, default_name
from .functions import wrap_function
from .method import PARTS, Limits, Method
from .methods import REGISTRY, SECOND
from .methods.smoothed import SMOOTHED
from .problem import Problem, read_problem
from .targets import Target

OPTIONS = {"tau": "the scale of a prior", "m": "the order of the cubature method"}

Compute = Callable[[Floats, Picks], Any]
# A method as a user gives it: by name, whole, or as a plain function.
Given = str | Method | Callable[..., object] | None


@dataclass(frozen=True, eq=False)
class Batch:
    """Arrays of shape (draws, k), which are NaN where `picks.kept` is false, or None if not asked for.

    `moved` marks default estimates that were moved into their intervals, and `near_tie` the conditional or
    hybrid intervals that a near-tie drives.
    """

    picks: Picks
    estimate: Any = None
    lower: Any = None
    upper: Any = None
    center: Any = None
    semi_axes: Any = None
    moved: Any = None
    near_tie: Any = None

    @property
    def index(self) -> Indices:
        return self.picks.index


@dataclass(frozen=True, eq=False)
class Procedure:
    """Call it on x of shape (draws, p). It can be pickled if its methods can.

    `method` makes intervals or a set. `clip` moves the estimates into the intervals.
    """

    problem: Problem
    method: Method | None
    estimator: Method | None
    clip: bool
    computations: tuple[tuple[Method, Compute], ...]

    @public
    def __call__(self, x: Floats, picks: Picks | None = None, estimate: Compute | None = None) -> Batch:
        """Return the results for these picks, by default the rule's. `estimate` replaces the estimator."""
        if picks is None:
            picks = self.problem.selection.pick(x, self.problem.noise)
        parts: dict[str, np.ndarray] = {}
        for method, compute in self.computations:
            parts |= _parts(method, estimate if estimate and method is self.estimator else compute, x, picks)
        measured = self.problem.noise if self.problem.target is None else self.problem.target.noise
        if measured.law is not None:
            bounded = parts.keys() & {"estimate", "lower", "upper"}
            parts |= {name: parts[name].clip(*measured.law.bounds) for name in bounded}
        if self.clip:
            point, lower, upper = (parts[name] for name in ("estimate", "lower", "upper"))
            parts |= {"moved": (point < lower) | (point > upper), "estimate": point.clip(lower, upper)}
        return Batch(picks, **parts)


@dataclass(frozen=True, eq=False)
class Apart:
    """A method that sees each group alone, within one contest of them all. Joint limits share alpha."""

    method: Method
    problem: Problem

    def __call__(self, x: Floats, picks: Picks) -> tuple[Floats, ...] | Floats:
        codes = self.problem.codes
        assert codes is not None
        whole = replace(
            self.problem, alpha=self.problem.alpha / (codes.max() + 1 if self.method.joint else 1)
        )
        found: dict[str, Floats] = {}
        picked = picks.mask(x.shape[1])
        for group in np.unique(codes[picked.any(axis=0)]):
            members = np.flatnonzero(codes == group)
            problem = replace(whole, noise=whole.noise.subset(members), p=members.size, codes=None)
            own = Picks.from_mask(picked[:, members], problem.selection.score(x[:, members], problem.noise))
            for name, part in _parts(self.method, _bound(self.method, problem), x[:, members], own).items():
                values = found.setdefault(name, np.full(x.shape, np.nan))
                values[np.nonzero(own.kept)[0], members[own.index[own.kept]]] = part[own.kept]
        parts = tuple(picks.take(values) for name, values in found.items() if name != "near_tie")
        return parts if len(parts) > 1 else parts[0]


def _parts(method: Method, compute: Compute, x: Floats, picks: Picks) -> dict[str, np.ndarray]:
    """Return a method's answer as named arrays."""
    names, shape = PARTS[method.kind], picks.index.shape
    if method.estimate and method.kind == "interval":
        names = (*names, "estimate")
    if not picks.index.size:
        return dict.fromkeys(names, np.empty(shape))
    answer = compute(x, picks)
    near_tie: dict[str, Any] = {"near_tie": answer.near_tie} if isinstance(answer, Limits) else {}
    answer = [answer] if len(names) == 1 else answer[: len(names)] if near_tie else answer
    try:
        if not isinstance(answer, tuple | list) or any(part is None for part in answer):
            raise TypeError
        arrays = [np.broadcast_to(np.asarray(part, float), shape) for part in answer]
        parts = {name: np.where(picks.kept, part, np.nan) for name, part in zip(names, arrays, strict=True)}
    except (TypeError, ValueError):
        raise ValueError(
            f"{method.name} must return {' and '.join(names)} for the picked items, as numbers of shape "
            f"{shape}. picks.take(values) takes them from values for all the items."
        ) from None
    if "semi_axes" in parts and (parts["semi_axes"] < 0).any():
        raise ValueError(f"semi_axes must be at least 0, got {np.nanmin(parts['semi_axes'])}.")
    return parts | near_tie


def find(
    kind: str, given: Given, argument: str, means: Floats | None = None, target: Target | None = None
) -> Method | None:
    """Return the method that a name, a function or a Method stands for, or None for the default.

    A function is tried on draws about `means`, if they are given, to learn whether it takes many at once.
    """
    if target is not None and given not in (None, DEFAULT, SMOOTHED.name):
        known = SECOND[target.kind, kind]
        return known[
            choice(
                f"with {'an outcome' if target.kind == 'outcome' else 'a follow-up'}, {argument}",
                given,
                known,
            )
        ]
    if isinstance(given, Method):
        if given.kind != kind:
            raise ValueError(
                f"{argument} needs a Method of the kind {kind!r}, and {given.name} is {given.kind!r}."
            )
        return given
    if callable(given):
        return wrap_function(given, kind, means)
    if given is None or (isinstance(given, str) and given == DEFAULT):
        return None
    return REGISTRY[kind][choice(argument, given, REGISTRY[kind])]


def default(kind: str, problem: Problem) -> Method:
    """Return the default method of this kind for the problem."""
    known = SECOND[problem.case.target, kind] if problem.target and kind == "interval" else REGISTRY[kind]
    return known[default_name(kind, problem)]


def combine(
    problem: Problem, method: Method | None, estimator: Method | None, clip: bool = False
) -> Procedure:
    """Return the procedure of these methods, either of which may be left out, unless one is not valid."""
    methods = [each for each in (method, estimator) if each is not None]
    for option, meaning in OPTIONS.items():
        users = {each.name for each in methods if option in each.takes}
        if getattr(problem, option) is not None and len(users) != 1:
            able = {
                name: 0 for kind in REGISTRY.values() for name, each in kind.items() if option in each.takes
            }
            advice = f"it cannot serve both {' and '.join(sorted(users))}: make two calls" if users else ""
            raise ValueError(
                f"{option} is {meaning}, and {advice or 'is only for ' + ', '.join(able) + ': leave it out'}."
            )
    computations = []
    for each in methods:
        unused: dict[str, Any] = {option: None for option in OPTIONS if option not in each.takes}
        own = replace(problem, **unused) if problem.tau or problem.m is not None else problem
        apart = problem.codes is not None and not each.pools
        computations.append((each, Apart(each, own) if apart else _bound(each, own)))
    return Procedure(problem, method, estimator, clip, tuple(computations))


def _bound(method: Method, problem: Problem) -> Compute:
    """Return the method with its constants computed, unless it is not valid for the problem."""
    if reason := method.objection(problem):
        subject = f"{'the estimator ' * (method.kind == 'estimator')}{method.name}"
        raise ValueError(f"{subject} {reason}. {_way_out(method, problem)}")
    return method.bind(problem)


def with_defaults(problem: Problem, method: Method | None, estimator: Method | None) -> Procedure:
    """Return the intervals and estimates of `infer`, with the default for each that is None."""
    method = method or default("interval", problem)
    if estimator or method.estimate:
        return combine(problem, method, estimator)
    return combine(problem, method, default("estimator", problem), clip=True)


def _way_out(method: Method, problem: Problem) -> str:
    usual = default(method.kind, problem)
    if usual.objection(problem):
        return "infer() gives joint intervals for any errors and any rule."
    return (
        f"The default {'estimator' if method.kind == 'estimator' else 'method'}, {usual.name}, is valid here."
    )


@public
def prepare(
    se: ArrayLike | Noise,
    *,
    method: Given = None,
    estimator: Given = None,
    estimates: bool = True,
    **options: Any,
) -> Procedure:
    """Return `infer` as a function of many data sets, x of shape (draws, p).

    Its constants are computed once. `se` holds the p standard errors, or is the `.noise` of an `Estimates`.
    The other arguments are those of `infer`. With `estimates=False` it skips the default estimate.

    >>> batch = prepare(np.ones(3), method="naive")(np.array([[0.0, 2.0, 1.0], [5.0, 2.0, 1.0]]))
    >>> batch.index.ravel(), batch.lower.ravel().round(2)
    (array([1, 0]), array([0.04, 3.04]))
    """
    noise = se if isinstance(se, Noise) else competing(np.zeros(np.size(se)), se).noise
    problem = read_problem(noise, **options)
    method, estimator = find("interval", method, "method"), find("estimator", estimator, "estimator")
    if estimates:
        return with_defaults(problem, method, estimator)
    return combine(problem, method or default("interval", problem), estimator)
