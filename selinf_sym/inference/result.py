"""What `infer` returns, and the part that it shares with `confidence_set`."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..data.containers import Labels
from ..render import Displayed, Table


@dataclass(frozen=True, eq=False, repr=False)
class Selected(Displayed):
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

    def __len__(self) -> int:
        return self.rank.size

    @abstractmethod
    def _numbers(self) -> dict[str, Floats]:
        """Return the columns that follow the observed values and their standard errors."""

    def _paragraphs(self) -> list[str]:
        return [f"Guarantee: {self.guarantee}", *self.notes]

    def to_table(self) -> Table:
        """Return the table, with the guarantee and notes, to write as text, CSV, JSON, LaTeX or HTML."""
        numbers = {"observed": self.observed, "se": self.se, **self._numbers()}
        labels = [label if type(label) is int else str(label) for label in self.label.tolist()]
        formats = dict.fromkeys(numbers, number_format(self.observed, self.se))
        return Table({"rank": self.rank, "label": labels, **numbers}, self.title, self._paragraphs(), formats)

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with one row for each item. Its `attrs` hold the guarantee and notes."""
        import pandas as pd

        columns = {"rank": self.rank, "label": self.label, "observed": self.observed, "se": self.se}
        frame = pd.DataFrame(columns | self._numbers()).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, notes=self.notes)
        return frame


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Selected):
    """Corrected estimates and intervals for the selected items. Every array is in rank order.

    Attributes
    ----------
    rank, index, label
        Each item's rank from 1, its position in the input, and its label.
    observed, se
        Its uncorrected estimate and standard error, as a difference if there is a control.
    estimate, lower, upper
        Its corrected estimate and interval.
    naive_lower, naive_upper
        The interval that ignores selection.
    method, alpha, select, p
        As passed to `infer`, and the number of competing items.
    title, guarantee, notes
        What was computed, what is promised and under which assumptions, and what else a reader should know.
    """

    estimate: Floats
    lower: Floats
    upper: Floats
    naive_lower: Floats
    naive_upper: Floats
    alpha: float
    select: str
    p: int

    def _numbers(self) -> dict[str, Floats]:
        return {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}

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
