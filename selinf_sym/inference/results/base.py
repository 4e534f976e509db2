"""The part of a result that `infer` and `confidence_set` share."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, public
from ...model import Labels, Scale
from ...render import Displayed, Table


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


def number_format(observed: Floats, se: Floats) -> str:
    """Return a format that shows three digits of the least standard error."""
    last = math.floor(math.log10(se.min())) - 2
    first = math.floor(math.log10(max(np.abs(observed).max(), se.max())))
    if last >= -9 and first < 15:
        return f".{max(-last, 0)}f"
    return f".{min(first - last, 16)}e"
