"""What `infer` returns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..render import Displayed, Table
from .containers import Labels

COLUMNS = ("rank", "label", "observed", "se", "estimate", "lower", "upper")


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Displayed):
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

    rank: Indices
    index: Indices
    label: Labels
    observed: Floats
    se: Floats
    estimate: Floats
    lower: Floats
    upper: Floats
    naive_lower: Floats
    naive_upper: Floats
    method: str
    alpha: float
    select: str
    p: int
    title: str
    guarantee: str
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return self.rank.size

    def to_table(self) -> Table:
        """Return the table, with the guarantee and notes, to write as text, CSV, JSON, LaTeX or HTML."""
        columns = {name: getattr(self, name) for name in COLUMNS}
        if self.label.dtype == object:
            columns["label"] = [label if type(label) is int else str(label) for label in self.label.tolist()]
        return Table(
            columns,
            title=self.title,
            notes=[f"Guarantee: {self.guarantee}", *self.notes],
            formats=dict.fromkeys(COLUMNS[2:], number_format(self.observed, self.se)),
        )

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with one row for each item. Its `attrs` hold the guarantee and notes."""
        import pandas as pd

        frame = pd.DataFrame({name: getattr(self, name) for name in COLUMNS}).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, notes=self.notes)
        return frame

    def plot(self, ax: Any = None) -> Any:
        """Draw the naive and the corrected intervals as a forest plot, and return the Matplotlib axes."""
        from .forest import draw_forest

        return draw_forest(self, ax)


def number_format(observed: Floats, se: Floats) -> str:
    """Return a format that shows three digits of the least standard error."""
    last = math.floor(math.log10(se.min())) - 2
    first = math.floor(math.log10(max(np.abs(observed).max(), se.max())))
    if last >= -9 and first < 12:
        return f".{max(-last, 0)}f"
    return f".{min(first - last, 16)}e"
