"""What `infer` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..._validate import Floats, public
from ...render import Formatted
from ..validity import Row
from .base import Result
from .conclusion import Conclusion, Words
from .total import CONFLICT, Total

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inference(Result):
    """Corrected estimates and intervals for the selected items. Every array is in rank order.

    Ratios are given as ratios, with the standard error of their logarithm. With `by`, the rows go group by
    group. If nothing was selected, there are none.

    Attributes
    ----------
    rank, index, label, group
        Each item's rank from 1, its position in the input, its label, and its group if there are groups.
    observed, se
        Its uncorrected estimate and standard error, as a difference if there is a control.
    estimate, lower, upper
        Its corrected estimate and interval.
    naive_lower, naive_upper
        The interval that ignores selection.
    replication
        With `new_se`, the chance that a new study finds it significant with the same sign.
    first, followup
        With an `outcome`, the value that the item was selected on. With a `followup`, its values in the two
        stages, of which `observed` is the weighted mean.
    total, average : Total
        Of the selected means, with `.observed`, `.estimate`, `.lower`, `.upper`, `.unbiased` and
        `.guarantee`.
    method, alpha, cover, select, p
        The method used, the options, and the number of competing items.
    title, guarantee, notes
        What was computed, what is promised and under which assumptions, and what else a reader should know.
    row
        The row of the table of guarantees that the promise comes from, or None if none is made.
    """

    estimate: Floats
    lower: Floats
    upper: Floats
    naive_lower: Floats
    naive_upper: Floats
    replication: Floats | None = None
    first: Floats | None = None
    followup: Floats | None = None
    alpha: float
    cover: str
    select: str
    p: int
    row: Row | None
    _routine: tuple[str, ...]
    _conditions: tuple[str, ...]
    _words: Words
    # These take a pass over all the items, or many over the selected, so they wait until they are wanted.
    _add_up: Callable[[], tuple[Total, Total]] | None
    _adjust: Callable[[], Floats] | None

    @cached_property
    @public
    def _totals(self) -> tuple[Total, Total] | tuple[None, None]:
        return self._add_up() if self._add_up else (None, None)

    @cached_property
    @public
    def p_adjusted(self) -> Floats | None:
        """The least alpha at which each interval leaves out 0, or a ratio of 1, and at least 1e-15.

        It is good to 1% of its value, and is below `alpha` just when the interval shown leaves that out. None
        for credible intervals and for a plain function.
        """
        return self._adjust() if self._adjust else None

    @property
    def conclusion(self) -> str:
        """Plain sentences on who was picked, how large they are, and what that shows."""
        return format(Conclusion(self, self._words), self._format)

    @property
    def conditions(self) -> str:
        """All that the guarantee rests on, with the total's own guarantee and what the estimates are."""
        total = (
            [f"For the total and the average: {self.total.guarantee}"] if len(self) > 1 and self.total else []
        )
        return " ".join([*self._conditions, *total, *self._routine])

    @property
    def total(self) -> Total | None:
        """The sum of the selected means, or the product of ratios. None for hits alone, and after the lasso.

        After a two-sided rule, each mean counts with the sign that was observed.
        """
        return self._totals[0]

    @property
    def average(self) -> Total | None:
        """The total divided by the number selected, or the geometric mean of ratios."""
        return self._totals[1]

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {
            "_totals": self._totals,
            "p_adjusted": self.p_adjusted,
            "_add_up": None,
            "_adjust": None,
        }

    def _numbers(self) -> dict[str, Floats]:
        numbers = {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}
        tested = self._words.base is not None and self._words.corrected
        stages = {"selected_on" if self.followup is None else "first": self.first, "followup": self.followup}
        more = {"p_adjusted": self.p_adjusted if tested else None, "replication": self.replication} | stages
        return numbers | {name: column for name, column in more.items() if column is not None}

    def _formats(self) -> dict[str, str]:
        return {"selected_on": ".2%" if self._words.selected_as_percent else ".4g"}

    def _paragraphs(self) -> list[str]:
        conclusion = Formatted(Conclusion(self, self._words), self._format)
        paragraphs = [each for each in super()._paragraphs() if each not in self._routine]
        if len(self) < 2 or self.total is None:
            return [conclusion, *paragraphs]
        total = Formatted(self.total, ".4g" if self.scale.ratio and not self.scale.lift else self._format)
        return [conclusion, total, *paragraphs, *[CONFLICT] * self.total.conflict]

    @public
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the naive and the corrected intervals as a forest plot, and return the Matplotlib axes."""
        from .forest import draw_forest

        return draw_forest(self, ax)
