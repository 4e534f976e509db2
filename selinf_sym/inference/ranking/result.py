"""What `rank` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._validate import Floats, Indices, integer, public
from ...model import Labels, Scale
from ...render import Displayed, Table
from ...selection import listing
from .. import guarantees
from ..problem import percentage
from ..results.base import as_text, number_format
from ..validity import Row
from .pairs import Mask
from .stepdown import Comparisons


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Displayed):
    """Intervals for the true ranks of all the items. Every array is in rank order.

    Attributes
    ----------
    rank, index, label
        Each item's observed rank from 1, which tied items share, its position in the input, and its label.
    observed, se
        Its estimate and standard error.
    lower, upper
        The best and the worst true rank that it could have.
    winner_p
        A p-value for "the winner is not the best". It needs no correction for the number of items.
    alpha, cover, select, top
        As passed to `rank`.
    """

    rank: Indices
    index: Indices
    label: Labels
    observed: Floats
    se: Floats
    lower: Indices
    upper: Indices
    winner_p: float
    alpha: float
    cover: str
    select: str
    top: int | None
    _comparisons: Comparisons
    row: Row
    scale: Scale
    _assumed: str
    _data_notes: tuple[str, ...]
    _tops: dict[int, tuple[Mask, Mask]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.rank.size

    @property
    def could_be_best(self) -> Mask:
        """A mask that holds the truly best item with probability at least 1 - alpha (Gupta's rule)."""
        return self.could_be_top(1)

    def could_be_top(self, k: int) -> Mask:
        """Return a mask that holds all of the true top k, with probability at least 1 - alpha."""
        return self._top(k)[0].copy()

    def surely_top(self, k: int) -> Mask:
        """Return a mask that holds none but the true top k, with probability at least 1 - alpha."""
        return self._top(k)[1].copy()

    @property
    def title(self) -> str:
        """What was computed."""
        count, how = len(self), "together" if self.cover == "all" else "each alone"
        subject = f"intervals for {count} items, {how}" if count > 1 else "interval for 1 item"
        return f"{self.level} rank {subject}; the {self.select}{self.measure} ranks first"

    @property
    def guarantee(self) -> str:
        """What is promised, and under which assumptions."""
        claim = "all the intervals cover" if self.cover == "all" else "each interval alone covers"
        ranks = "their items' true ranks" if self.cover == "all" else "its item's true rank"
        claim = f"With probability {guarantees.chance(self.row, self.level)}, {claim} {ranks}"
        sentence = guarantees.sentence(claim, self.row, self._assumed)
        return f"{sentence} Separately, at the same level, the items that could be best include the best."

    @property
    def conclusion(self) -> str:
        """Plain sentences on who could be best."""
        could, winner = self.label[self.could_be_best], self.label[0]
        if len(self) == 1:
            return f"{winner} is the only item."
        if could.size == 1:
            who = f"only {winner} could be best"
        elif could.size == len(self):
            who = f"any of the {could.size} items could be best"
        else:
            who = f"{could.size} of the {len(self)} items could be best: {listing(could)}"
        p = f"p = {self.winner_p:.2g}" if self.winner_p >= 1e-15 else "p < 1e-15"
        if self.rank[1] == 1:
            test = f"{listing(self.label[self.rank == 1])} tie for first place."
        elif self.winner_p > self.alpha:
            test = f"A test of the winner alone does not show that {winner} is the best ({p})."
        else:
            kind = "sharper test" if could.size > 1 else "test"
            test = f"A {kind} of the winner alone shows that {winner} is the best ({p})."
        return f"At {self.level} confidence, {who}. {test}"

    @property
    def notes(self) -> tuple[str, ...]:
        """What else a reader should know."""
        differ = ((self.lower == 1) & ~self.could_be_best).any()
        fewer = (
            "An interval may reach rank 1 for an item that cannot be best: it answers for more comparisons."
        )
        return (*self._data_notes, *([fewer] if differ else []))

    def to_table(self) -> Table:
        """Return the table, to write as text, CSV, JSON, LaTeX or HTML."""
        paragraphs = [self.conclusion, *self._top_sentences(), f"Guarantee: {self.guarantee}", *self.notes]
        return as_table(self.columns(), self.scale, self.title, paragraphs)

    def to_frame(self) -> Any:
        """Return the same as a pandas DataFrame. Its `attrs` hold the guarantee, `winner_p` and the notes."""
        import pandas as pd

        frame = pd.DataFrame(self.columns()).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, winner_p=self.winner_p, notes=self.notes)
        return frame

    @public
    def plot(self, ax: Any = None) -> Any:
        """Draw the rank intervals, and return the Matplotlib axes."""
        from .plot import draw_ranks

        return draw_ranks(self.label, self.rank, self.lower, self.upper, self.could_be_best, self.title, ax)

    @property
    def level(self) -> str:
        """The confidence level as a percentage."""
        return percentage(100 - 100 * self.alpha)

    @property
    def measure(self) -> str:
        """A space and the name of what is ranked, if it has one."""
        return "" if self.scale == Scale() else f" {self.scale.name}"

    @public
    def _top(self, k: int) -> tuple[Mask, Mask]:
        k = read_places("k", k, len(self))
        if k not in self._tops:
            self._tops[k] = self._comparisons.top(k)
            self._comparisons.release()
        return self._tops[k]

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of the table."""
        names = "rank", "label", "observed", "se", "lower", "upper", "could_be_best"
        columns = {name: getattr(self, name) for name in names}
        if (top := self.top) is not None:
            columns[f"could_be_top_{top}"], columns[f"surely_top_{top}"] = self._top(top)
        return columns

    def _top_sentences(self) -> list[str]:
        if (top := self.top) is None:
            return []
        could, surely = (self.label[mask] for mask in self._top(top))
        return [
            f"At {self.level} confidence, the true top {top} are among {listing(could)}, and "
            + (f"include {listing(surely)}." if surely.size else "no item is sure of a place.")
        ]


def as_table(columns: dict[str, np.ndarray], scale: Scale, title: str, paragraphs: list[str]) -> Table:
    """Return the columns of one ranking or of several as a table, with words for the masks."""
    formats = dict.fromkeys(("observed", "se"), number_format(columns["observed"], columns["se"], scale))
    masks = {name: np.where(column, "yes", "no") for name, column in columns.items() if column.dtype == bool}
    return Table(columns | masks | as_text(columns), title, paragraphs, formats)


def read_places(name: str, k: int, p: int) -> int:
    """Return a number of places at the top of p items."""
    k = integer(name, k, 1)
    if k > p:
        raise ValueError(f"{name} must be at most the number of items, {p}; got {k}.")
    return k
