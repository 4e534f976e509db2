"""What `infer` returns, and the part that it shares with `confidence_set`."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices, public
from ..data import Labels, Scale
from ..render import Displayed, Formatted, Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Displayed):
    """A result with a row for each selected item, in rank order."""

    rank: Indices
    index: Indices
    label: Labels
    observed: Floats
    se: Floats
    method: str
    title: str
    guarantee: str
    notes: tuple[str, ...]
    scale: Scale
    quantity: str
    group: Labels | None = None

    def __len__(self) -> int:
        return self.rank.size

    @abstractmethod
    def _numbers(self) -> dict[str, Floats]:
        """Return the columns that follow the observed values and their standard errors."""

    def _paragraphs(self) -> list[Any]:
        scale = f"Values are on the scale of the {self.scale.name}; se_log is the error of its logarithm."
        return [f"Guarantee: {self.guarantee}", *[scale] * self.scale.ratio, *self.notes]

    def _columns(self) -> dict[str, Any]:
        group = {} if self.group is None else {"group": self.group}
        error = "se_log" if self.scale.ratio else "se"
        given = {"rank": self.rank, "label": self.label, "observed": self.observed, error: self.se}
        return group | given | self._numbers()

    @property
    def _format(self) -> str:
        # A ratio's error is relative to it.
        errors = self.se * self.observed.clip(1e-100, 1e100) if self.scale.ratio else self.se
        return number_format(self.observed.clip(-1e300, 1e300), errors) if len(self) else "g"

    @public
    def to_table(self) -> Table:
        """Return the table, with the guarantee and notes, to write as text, CSV, JSON, LaTeX or HTML."""
        columns = self._columns()
        formats = dict.fromkeys(columns.keys() - {"group", "rank", "label"}, self._format)
        formats |= {"se_log": ".3g", "replication": ".3f"}
        for name in columns.keys() & {"group", "label"}:
            columns[name] = [label if type(label) is int else str(label) for label in columns[name].tolist()]
        return Table(columns, self.title, self._paragraphs(), formats)

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with one row for each item. Its `attrs` hold the guarantee and notes."""
        import pandas as pd

        frame = pd.DataFrame(self._columns()).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, notes=self.notes)
        return frame


@dataclass(frozen=True, repr=False)
class Total:
    """The total or the average of the selected means: as observed, corrected, and with an interval."""

    name: str
    level: str
    observed: float
    estimate: float
    lower: float
    upper: float
    guarantee: str

    def __format__(self, spec: str) -> str:
        observed, estimate, lower, upper = (
            format(value, spec or ".4g") for value in (self.observed, self.estimate, self.lower, self.upper)
        )
        interval = f"{self.level} interval {lower} to {upper}"
        return f"{self.name}: observed {observed}, corrected {estimate}, {interval}."

    def __repr__(self) -> str:
        return format(self)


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


def number_format(observed: Floats, se: Floats) -> str:
    """Return a format that shows three digits of the least standard error."""
    last = math.floor(math.log10(se.min())) - 2
    first = math.floor(math.log10(max(np.abs(observed).max(), se.max())))
    if last >= -9 and first < 15:
        return f".{max(-last, 0)}f"
    return f".{min(first - last, 16)}e"
