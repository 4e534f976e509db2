"""The part of a result that `infer` and `confidence_set` share."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..._validate import Floats, Indices, public
from ...model import Labels, Scale
from ...render import Displayed, Table

if TYPE_CHECKING:
    import pandas as pd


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

    def _paragraphs(self) -> list[str]:
        name = "ratio, which is 1 + lift" if self.scale.lift else self.scale.name
        scale = f"se_log is the standard error of the logarithm of the {name}."
        return [f"Guarantee: {self.guarantee}", *[scale] * self.scale.ratio, *self.notes]

    def _columns(self) -> dict[str, np.ndarray]:
        group = {} if self.group is None else {"group": self.group}
        error = "se_log" if self.scale.ratio else "se"
        given = {"rank": self.rank, "label": self.label, "observed": self.observed, error: self.se}
        return group | given | self._numbers()

    def _formats(self) -> dict[str, str]:
        """Return the formats of the columns that are on another scale."""
        return {}

    @property
    def _format(self) -> str:
        return number_format(self.observed, self.se, self.scale) if len(self) else "g"

    @public
    def to_table(self) -> Table:
        """Return the table, with the guarantee and notes, to write as text, CSV, JSON, LaTeX or HTML."""
        columns = self._columns()
        formats = dict.fromkeys(columns.keys() - {"group", "rank", "label"}, self._format)
        formats |= {"se_log": ".3g", "replication": ".3f", "p_adjusted": ".2g"} | self._formats()
        return Table(columns | as_text(columns), self.title, self._paragraphs(), formats)

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with one row for each item. Its `attrs` hold the guarantee and notes."""
        import pandas as pd

        frame = pd.DataFrame(self._columns()).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, notes=self.notes)
        return frame


def as_text(columns: dict[str, np.ndarray]) -> dict[str, list[int | str]]:
    """Return the columns of labels with any that is not a whole number as text."""
    names = columns.keys() & {"group", "label"}
    return {name: [it if type(it) is int else str(it) for it in columns[name].tolist()] for name in names}


def number_format(observed: Floats, se: Floats, scale: Scale) -> str:
    """Return a format that shows three digits of the least standard error, or two as a percentage."""
    # A ratio's error is relative to it.
    se = se * (observed + scale.lift).clip(1e-100, 1e100) if scale.ratio else se
    last = math.floor(math.log10(se.min())) - 2
    first = math.floor(math.log10(max(np.abs(observed).max().clip(max=1e300), se.max())))
    if last < -9 or first >= 15:
        return f".{min(first - last, 16)}e"
    return f".{max(-last - 3, 1)}%" if scale.percent else f".{max(-last, 0)}f"
