"""What is fixed before the data are seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import choice, integer, positive, probability, scalar
from ..data.noise import Noise
from ..selection import Selection, read_selection

MIN_ALPHA, MAX_ALPHA = 1e-15, 0.999
MAX_COMPETITORS = 10**12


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
    """

    noise: Noise
    selection: Selection
    p: int
    alpha: float
    cover: str
    tau: float | None
    m: int | None
    seed: int

    @property
    def hits_only(self) -> bool:
        """Whether some of the items that competed are missing from the data."""
        return self.p > self.noise.se.shape[-1]

    @property
    def k(self) -> int | None:
        """How many items are picked, if that is fixed."""
        return None if self.selection.ranks is None else self.selection.ranks.size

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
    *,
    alpha: Any = 0.05,
    cover: str = "all",
    competitors: Any = None,
    tau: Any = None,
    m: Any = None,
    seed: Any = 0,
    **rule: Any,
) -> Problem:
    """Return the problem for the arguments of `infer` that have these names. `rule` gives the selection."""
    alpha = scalar("alpha", probability("alpha", alpha))
    if not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be between {MIN_ALPHA} and {MAX_ALPHA}, got {alpha}.")
    rows = noise.se.shape[-1]
    p = rows if competitors is None else integer("competitors", competitors, 1, MAX_COMPETITORS)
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
    )
