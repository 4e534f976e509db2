"""A way to make intervals, a confidence set or estimates for the selected items."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from .._validate import Floats, Mask, choice
from ..selection import Picks
from . import guarantees, validity
from .problem import Problem

# What each kind of method returns.
PARTS = {"interval": ("lower", "upper"), "region": ("center", "semi_axes"), "estimator": ("estimate",)}
# Returns what a method needs and the problem lacks, to follow the method's name, or None.
Requirement = Callable[[Problem], str | None]


class Limits(NamedTuple):
    """Arrays of shape (draws, k). `near_tie` marks the limits that a near-tie drives."""

    lower: Floats
    upper: Floats
    estimate: Floats | None = None
    near_tie: Mask | None = None


@dataclass(frozen=True, eq=False)
class Method:
    """What a method requires, how it computes and what it guarantees.

    `infer`, `confidence_set` and `simulate` take one wherever they take the name of a built-in method.

    Parameters
    ----------
    name : str
    compute : callable
        `compute(x, picks, problem)` gets x of shape (draws, p) and answers for the picked items, with arrays
        of shape (draws, k). `picks.take(x)` gives their values and `picks.take(problem.noise.se)` their
        standard errors.
    guarantee : str or callable
        A sentence, or a function of the problem that returns one. An estimator's says what its estimates are.
    kind : {"interval", "region", "estimator"}
        Whether `compute` returns `(lower, upper)`, `(center, semi_axes)` or the estimates.
    requires : sequence of callable
        Each takes the problem, and returns None or a reason to refuse it, such as "needs 3 items".
    errors : {"normal", "nearly normal", "any"}
        The laws of the errors that it serves. For counts or small samples, `problem.noise.limits` carries
        normal limits over.
    prepare : callable, optional
        Computes constants from the problem, once. `compute` then gets its result in place of the problem.
    joint : bool
        Whether its intervals cover together when `cover="all"`, so that a total may add them up.
    estimate : str
        A note on the estimates that an interval method returns after its limits, if it has its own.
    takes : sequence of str
        Which of the options "tau" and "m" it uses.
    ties : bool
        Whether it has an answer at an exact tie.
    undefined : callable, optional
        Says for the problem when the answer is NaN.
    stacks : bool
        Whether it allows `noise.se` a row for each draw, which lets `by` treat many groups at once.
    pools : bool
        Whether it may be given the groups of `by` as one contest, when a threshold selects among them.
    row : callable, optional
        For a built-in method, its row in the table of guarantees, which gives its sentence.
    target : {"means", "outcome", "follow-up"}
        What it reports on. For the last two, `picks.second` holds the second measurement.
    least_alpha : callable, optional
        Called as `compute` is, it returns the least alpha at which each interval leaves out 0, if that is
        quicker or surer than a search.

    Examples
    --------
    >>> from selinf_sym import infer
    >>> def halve(x, picks, problem):
    ...     return picks.take(x) / 2
    >>> infer([1, 6, 2], 1, estimator=Method("half", halve, "Estimates are halved.", "estimator")).estimate
    array([3.])
    """

    name: str
    compute: Callable[[Floats, Picks, Any], Any]
    guarantee: str | Callable[[Problem], str] = "None is stated."
    kind: str = "interval"
    _: KW_ONLY
    requires: Sequence[Requirement] = ()
    errors: Literal["normal", "nearly normal", "any"] = "normal"
    prepare: Callable[[Problem], Any] | None = None
    joint: bool = False
    estimate: str = ""
    takes: Sequence[str] = ()
    ties: bool = True
    undefined: Callable[[Problem], str] | None = None
    stacks: bool = False
    pools: bool = False
    row: Callable[[Problem], validity.Row] | None = None
    target: str = "means"
    least_alpha: Callable[[Floats, Picks, Problem], Floats] | None = None

    def __post_init__(self) -> None:
        choice("kind", self.kind, PARTS)
        choice("errors", self.errors, ("normal", "nearly normal", "any"))
        if not isinstance(self.name, str) or not callable(self.compute):
            raise TypeError(
                f"a Method takes a name and then a function, got {self.name!r}, {self.compute!r}."
            )
        if callable(self.requires) or not all(map(callable, self.requires)):
            raise TypeError(f"requires must be a list of functions of the problem, got {self.requires!r}.")

    def objection(self, problem: Problem) -> str | None:
        """Return what the method needs and the problem lacks, or None if it is valid."""
        nearly = self.errors == "nearly normal"
        if not (problem.noise.normal or self.errors == "any" or (nearly and problem.case.large)):
            return guarantees.unfit_law(problem, nearly)
        return next(filter(None, (requirement(problem) for requirement in self.requires)), None)

    def promise(self, problem: Problem) -> str:
        """Return the guarantee for this problem."""
        if self.row is not None:
            return guarantees.promise(self.row(problem), problem)
        return self.guarantee(problem) if callable(self.guarantee) else self.guarantee

    def bind(self, problem: Problem) -> Callable[[Floats, Picks], Any]:
        """Return a function of x and the picks, with the constants computed."""
        return partial(_call, self.compute, self.prepare(problem) if self.prepare else problem)


def established(
    name: str,
    compute: Callable[..., Any],
    *,
    requires: Sequence[Requirement] = (),
    admitted_as: str = "",
    **options: Any,
) -> Method:
    """Return a built-in method, which serves the cases that the table of guarantees admits and no others."""
    joint = any(row.claim == "all" for row in validity.TABLE if row.method == name)
    options = {"row": partial(best_row, name), "joint": joint, "pools": True, **options}
    return Method(
        name, compute, requires=[partial(admitted, admitted_as or name), *requires], errors="any", **options
    )


def admitted(name: str, problem: Problem) -> str | None:
    """Return why the table of guarantees has no row for this method and problem, or None if it has one."""
    return guarantees.objection(name, problem.case, problem)


def best_row(name: str, problem: Problem) -> validity.Row:
    """Return the row of a method that is `admitted`."""
    row = validity.best_row(name, problem.case)
    assert row is not None
    return row


def _call(compute: Callable[..., Any], constants: Any, x: Floats, picks: Picks) -> Any:
    return compute(x, picks, constants)
