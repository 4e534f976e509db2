"""What is fixed before the data are seen, and what a method makes of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._validate import Floats, Indices
from ..data.noise import Noise
from .selection import listing


@dataclass(frozen=True, eq=False)
class Problem:
    """The errors, the ascending ranks to report, and the options of `infer`."""

    noise: Noise
    ranks: Indices
    select: str
    alpha: float
    tau: float | None
    seed: int

    @property
    def p(self) -> int:
        return self.noise.se.size

    @cached_property
    def level(self) -> str:
        """The confidence level as a percentage, such as "95%"."""
        return f"{np.format_float_positional(100 - 100 * self.alpha, 13, trim='-')}%"

    @property
    def subject(self) -> str:
        """What is reported, such as "the 3 largest of 50"."""
        k = self.ranks.size
        order = "largest in absolute value" if self.select == "absolute" else self.select
        if self.ranks[-1] > k:
            return f"rank{'s' * (k > 1)} {listing(self.ranks)} of {self.p}, counted from the {order}"
        return f"the {k} {order} of {self.p}" if k > 1 else f"the {order} of {self.p}"


@dataclass(frozen=True, eq=False)
class Limits:
    """Arrays of shape (draws, k). `estimate` is the method's own, if it has one."""

    lower: Floats
    upper: Floats
    estimate: Floats | None = None
    near_tie: "np.typing.NDArray[np.bool_] | None" = None


# From x of shape (draws, p) and the selected positions, of shape (draws, k).
Rule = Callable[[Floats, Indices], Limits]


@dataclass(frozen=True)
class Method:
    """A way to make intervals, and the inputs for which it is valid.

    `prepare` computes what does not depend on the data and returns a picklable rule. `estimator` names the
    default estimate, unless the rule gives its own. `correlation` is the kind allowed: "any", "nonnegative"
    or "none".
    """

    prepare: Callable[[Problem], Rule]
    guarantee: Callable[[Problem], str]
    estimator: str | None = "npmle"
    correlation: str = "any"
    unequal: bool = True
    absolute: bool = True
    df: bool = True
    any_rank: bool = True


@dataclass(frozen=True, eq=False)
class FixedWidth:
    """The rule [y - below * se, y + above * se]."""

    se: Floats
    below: float
    above: float

    def __call__(self, x: Floats, index: Indices) -> Limits:
        y, se = np.take_along_axis(x, index, -1), self.se[index]
        return Limits(y - self.below * se, y + self.above * se)


def shifted(problem: Problem, c: float, d: float) -> FixedWidth:
    """Return the rule that reaches c standard errors against the direction of selection and d along it."""
    return FixedWidth(problem.noise.se, *((d, c) if problem.select == "smallest" else (c, d)))


def needs_equal(noise: Noise) -> str:
    """Return a method's objection to unequal standard errors."""
    return f"needs a common standard error, and these run from {noise.se.min():.13g} to {noise.se.max():.13g}"


def needs_known(noise: Noise) -> str:
    """Return a method's objection to estimated standard errors."""
    cause = f"these are estimated on df = {noise.df:g} (df=inf treats them as known)"
    return f"needs known standard errors, and {cause}"


def assumptions(problem: Problem, independent: bool = False) -> str:
    """Return the clause on the errors that ends a guarantee. `independent` says whether that is relied on."""
    noise = problem.noise
    if not noise.independent:
        given = "normal with the covariance given"
    else:
        given = f"{'independent and ' if independent else ''}normal with the standard errors given"
    estimated = f", up to a common factor estimated on {noise.df:g} degrees of freedom" if noise.df else ""
    return f"if the errors are {given}{estimated}"


def joint_guarantee(problem: Problem, independent: bool = True) -> str:
    """Return the sentence for a method whose intervals all hold together."""
    k = problem.ranks.size
    which = "both" if k == 2 else f"all {k}"
    claim = "the interval covers its item's mean" if k == 1 else f"{which} intervals cover their items' means"
    return (
        f"With probability at least {problem.level}, {claim}, whatever the means are, "
        f"{assumptions(problem, independent)}."
    )
