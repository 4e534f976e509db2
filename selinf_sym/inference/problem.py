"""What is fixed before the data are seen."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices, choice, integer, positive, probability, scalar
from ..model.dependence import Noise
from ..selection import Picks, Selection, read_selection
from .case import Case, law_kind, nearly_normal
from .targets import Target

MIN_ALPHA, MAX_ALPHA = 1e-15, 0.999
MAX_COMPETITORS = 10**12
# Choices between valid intervals are made at this level, so that a result's intervals nest as alpha changes.
USUAL_ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Problem:
    """The errors, the rule of selection and the options, as a `Method` receives them.

    Attributes
    ----------
    noise
        The errors: `.se`, `.independent`, a common `.df` or None, and `.slopes(index)` for any correlation.
    selection : Selection
    p : int
        How many items competed. It exceeds the length of x if only the hits were kept.
    alpha, cover, tau, m, seed
        As in `infer` and `confidence_set`.
    codes
        Each item's group, if a threshold has made one contest of several.
    target
        Another outcome or a follow-up, if that is what the rows report.
    """

    noise: Noise
    selection: Selection
    p: int
    alpha: float
    cover: str
    tau: float | None
    m: int | None
    seed: int
    codes: Indices | None = None
    target: Target | None = None

    @property
    def hits_only(self) -> bool:
        """Whether some of the items that competed are missing from the data."""
        return self.p > self.noise.se.shape[-1]

    @property
    def k(self) -> int | None:
        """How many items are picked, if that is fixed."""
        return None if self.selection.ranks is None else self.selection.ranks.size

    @cached_property
    def case(self) -> Case:
        """This problem in the terms of the table of guarantees."""
        noise = self.noise
        # The items that are missing may be correlated with these in any way.
        dependence = "unknown" if self.hits_only and not noise.independent else noise.kind
        rule, large = self.selection.kind(noise), nearly_normal(noise, self.p)
        case = Case(law_kind(noise), dependence, rule, "means", self.cover == "average", large)
        return case if self.target is None else self.target.case(case, self.p)

    @property
    def shown_noise(self) -> Noise:
        """The errors of what the rows report."""
        return self.noise if self.target is None else self.target.shown_noise

    def shown(self, x: Floats, picks: Picks) -> Floats:
        """Return the values that the rows report, for all the items."""
        return x if self.target is None else self.target.shown(x, picks.second)

    def at(self, alpha: float) -> "Problem":
        """Return the same problem at another level."""
        problem = replace(self, alpha=alpha)
        vars(problem).update(_usual=self.usual, case=self.case)
        return problem

    def rows(self, wanted: Indices) -> "Problem":
        """Return the problem for some of a stack of contests."""
        members = np.arange(self.noise.se.size).reshape(self.noise.se.shape)[wanted]
        target = self.target and self.target.subset(
            self.target.own(np.arange(len(self.target.first)))[wanted]
        )
        problem = replace(self, noise=self.noise.subset(members), target=target)
        vars(problem).update(case=self.case)
        return problem

    @property
    def usual(self) -> "Problem":
        """The same problem at the level at which methods are compared."""
        return self if self.alpha == USUAL_ALPHA else self._usual

    @cached_property
    def _usual(self) -> "Problem":
        return replace(self, alpha=USUAL_ALPHA)

    @cached_property
    def level(self) -> str:
        """The confidence level as a percentage, such as "95%"."""
        return percentage(100 - 100 * self.alpha)

    @property
    def subject(self) -> str:
        """What is reported, such as "the 3 largest of 50"."""
        return self.selection.describe(str(self.p))


def percentage(value: float) -> str:
    return f"{np.format_float_positional(value, 13, trim='-')}%"


def read_problem(
    noise: Noise,
    codes: Indices | None = None,
    *,
    alpha: float = 0.05,
    cover: str = "all",
    competitors: int | None = None,
    tau: float | None = None,
    m: int | None = None,
    seed: int = 0,
    **rule: Any,
) -> Problem:
    """Return the problem for these errors and the arguments of `infer` with these names. `rule` selects."""
    alpha = scalar("alpha", probability("alpha", alpha))
    if not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be between {MIN_ALPHA} and {MAX_ALPHA}, got {alpha}.")
    rows, groups = noise.se.shape[-1], 1 if codes is None else int(codes.max()) + 1
    p = rows if competitors is None else groups * integer("competitors", competitors, 1, MAX_COMPETITORS)
    if p < rows:
        raise ValueError(
            f"competitors counts all the items, so it must be at least the {rows} given; got {p}."
        )
    selection = read_selection(p, **rule)
    if competitors is not None and not selection.hits_suffice:
        raise ValueError(
            "competitors= is for the hits of threshold=, p_below= or fdr=. This selection depends on the "
            "values of the other items: pass them all."
        )
    if reason := selection.objection(noise):
        raise ValueError(reason)
    return Problem(
        noise,
        selection,
        p,
        alpha,
        choice("cover", cover, ("all", "average")),
        None if tau is None else scalar("tau", positive("tau", tau)),
        None if m is None else integer("m", m),
        integer("seed", seed),
        codes,
    )
