"""What `rank` returns for separate contests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..._validate import Floats, Mask, public
from ...model import Labels
from ...render import Displayed, Table
from ...selection import listing
from .result import Ranking, as_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# With more groups than this, the conclusion counts them.
TOLD = 4


def _joined(name: str) -> property:
    return property(
        lambda self: self.each(lambda ranking: getattr(ranking, name)), doc=f"Each group's `{name}` in turn."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Rankings(Displayed):
    """The `Ranking` of each group in `groups`, and their arrays joined group after group."""

    groups: Mapping[object, Ranking]
    notes: tuple[str, ...]

    rank, index, label, observed, se = map(_joined, ("rank", "index", "label", "observed", "se"))
    lower, upper, could_be_best = map(_joined, ("lower", "upper", "could_be_best"))

    def __len__(self) -> int:
        return sum(map(len, self.groups.values()))

    def each(self, values: Callable[[Ranking], np.ndarray]) -> np.ndarray:
        """Return an array of each group's ranking, joined."""
        return np.concatenate(list(map(values, self.groups.values())))

    def could_be_top(self, k: int) -> Mask:
        """Return a mask that holds all of a group's true top k, with probability at least 1 - alpha."""
        return self.each(lambda ranking: ranking.could_be_top(k))

    def surely_top(self, k: int) -> Mask:
        """Return a mask that holds none but a group's true top k, with probability at least 1 - alpha."""
        return self.each(lambda ranking: ranking.surely_top(k))

    @property
    def group(self) -> Labels:
        return np.fromiter(self.groups, object).repeat(list(map(len, self.groups.values())))

    @property
    def winner_p(self) -> Floats:
        """Each group's p-value for its winner."""
        return np.array([ranking.winner_p for ranking in self.groups.values()])

    @property
    def title(self) -> str:
        first = self._first
        order = f"the {first.select}{first.measure} ranks first"
        return f"{first.level} rank intervals in each of {len(self.groups)} groups; {order}"

    @property
    def guarantee(self) -> str:
        whole = self._first.guarantee
        return f"Within each group, not across them: {whole[:1].lower()}{whole[1:]}"

    @property
    def conclusion(self) -> str:
        """Plain sentences on who could be best in each group."""
        if len(self.groups) <= TOLD:
            return " ".join(
                f"In {name}, a{ranking.conclusion[1:]}"
                if len(ranking) > 1
                else f"In {name}, {ranking.conclusion}"
                for name, ranking in self.groups.items()
            )
        clear = [
            f"{it.label[0]} in {name}" for name, it in self.groups.items() if it.could_be_best.sum() == 1
        ]
        level, count = self._first.level, len(self.groups)
        lead = f"At {level} confidence in each group alone, {len(clear)} of the {count} have a clear winner"
        return (
            f"{lead}: {listing(clear)}. Among many groups, some have one by chance." if clear else f"{lead}."
        )

    def to_table(self) -> Table:
        """Return the table, to write as text, CSV, JSON, LaTeX or HTML."""
        return as_table(
            self._columns(),
            self._first.scale,
            self.title,
            [self.conclusion, f"Guarantee: {self.guarantee}", *self.notes],
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return the same as a pandas DataFrame. Its `attrs` hold the guarantee and the notes."""
        import pandas as pd

        frame = pd.DataFrame(self._columns()).infer_objects()
        frame.attrs.update(guarantee=self.guarantee, notes=self.notes)
        return frame

    @public
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the rank intervals, group after group, and return the Matplotlib axes."""
        from .plot import draw_ranks

        labels = np.array(
            [f"{group}: {label}" for group, label in zip(self.group, self.label, strict=True)], object
        )
        return draw_ranks(labels, self.rank, self.lower, self.upper, self.could_be_best, self.title, ax)

    @property
    def _first(self) -> Ranking:
        return next(iter(self.groups.values()))

    def _columns(self) -> dict[str, np.ndarray]:
        parts = [ranking.columns() for ranking in self.groups.values()]
        return {"group": self.group} | {
            name: np.concatenate([part[name] for part in parts]) for name in parts[0]
        }
