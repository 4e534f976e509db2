"""What `infer` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..._validate import Floats, public
from ...render import Formatted
from ..validity import Row
from .base import Result
from .total import Total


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
    total, average : Total
        Of the selected means, with `.observed`, `.estimate`, `.lower`, `.upper` and `.guarantee`.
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
    alpha: float
    cover: str
    select: str
    p: int
    row: Row | None
    # The total takes a pass over all the items, so it waits until it is wanted.
    _add_up: Callable[[], tuple[Total, Total]] | None

    @cached_property
    @public
    def _totals(self) -> tuple[Total, Total] | tuple[None, None]:
        return self._add_up() if self._add_up else (None, None)

    @property
    def total(self) -> Total | None:
        """The sum of the selected means, or the product of ratios. None if only the hits were given.

        After a two-sided rule, each mean counts with the sign that was observed.
        """
        return self._totals[0]

    @property
    def average(self) -> Total | None:
        """The total divided by the number selected, or the geometric mean of ratios."""
        return self._totals[1]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_totals": self._totals, "_add_up": None}

    def _numbers(self) -> dict[str, Floats]:
        numbers = {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}
        return numbers if self.replication is None else numbers | {"replication": self.replication}

    def _paragraphs(self) -> list[Any]:
        if len(self) < 2 or self.total is None:
            return super()._paragraphs()
        guarantee, *notes = super()._paragraphs()
        totals = (
            Formatted(self.total, ".4g" if self.scale.ratio else self._format),
            Formatted(self.average, self._format),
        )
        return [*totals, guarantee, f"For the total and the average: {self.total.guarantee}", *notes]

    @public
    def plot(self, ax: Any = None) -> Any:
        """Draw the naive and the corrected intervals as a forest plot, and return the Matplotlib axes."""
        from .forest import draw_forest

        return draw_forest(self, ax)
