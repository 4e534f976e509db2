"""What `simulate` returns."""

from dataclasses import dataclass
from typing import Any

from .._validate import Floats, Indices
from ..render import Displayed, Table

MEASURES = (
    *("coverage", "false_coverage", "selected", "size", "length", "loss", "bias", "mse"),
    *("total", "total_observed", "total_bias", "total_coverage", "total_length"),
)


class Estimate(float):
    """A simulated mean: a float that also has its standard error `se`, and the plain `value`."""

    se: float

    def __new__(cls, value: float, se: float = 0.0) -> "Estimate":
        self = super().__new__(cls, value)
        self.se = float(se)
        return self

    @property
    def value(self) -> float:
        return float(self)

    def __repr__(self) -> str:
        return f"Estimate({self.value!r}, se={self.se:.2g})"

    __str__ = float.__repr__


@dataclass(frozen=True, eq=False)
class ByRank:
    """A sequence of one `Estimate` for each rank. `value` and `se` are arrays."""

    value: Floats
    se: Floats

    def __len__(self) -> int:
        return self.value.size

    def __getitem__(self, position: Any) -> Any:
        value, se = self.value[position], self.se[position]
        return ByRank(value, se) if value.ndim else Estimate(value, se)


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Displayed):
    """Each measure is an `Estimate`, or None if the procedure gives nothing to measure it on.

    Attributes
    ----------
    coverage
        How often the set, or all the intervals together, held the selected means.
    false_coverage
        The expected share of the intervals that miss, which is 0 in a draw that selects nothing.
    selected
        The mean number selected, if the rule does not fix it.
    size
        The mean volume of a region, or the mean length of the intervals.
    length
        The mean length of the intervals, or of a region's axes.
    loss
        The loss (4.1) of Bolotskikh (2016): b * volume, less 1 if the set covers. The volume is in standard
        errors, that of intervals is their box's, and b is from (4.6).
    bias, mse
        The mean error and squared error of the estimates, over the selected items.
    total, total_observed, total_bias, total_coverage, total_length
        With `total=True`: the true and the observed total of the selected, the mean error of the corrected
        one, and the coverage and mean length of its interval.
    coverage_by_rank, length_by_rank, bias_by_rank, mse_by_rank
        A `ByRank` with an entry for each of `ranks`, if the rule picks fixed ranks.
    draws, undefined
        The number of draws, and of those in which the procedure had no answer. A set that is undefined
        counts as a miss in the coverage, and is left out of the other means.
    """

    title: str
    notes: tuple[str, ...]
    ranks: Indices | None
    draws: int
    undefined: int
    coverage: Any = None
    false_coverage: Any = None
    selected: Any = None
    size: Any = None
    length: Any = None
    loss: Any = None
    bias: Any = None
    mse: Any = None
    total: Any = None
    total_observed: Any = None
    total_bias: Any = None
    total_coverage: Any = None
    total_length: Any = None
    coverage_by_rank: Any = None
    length_by_rank: Any = None
    bias_by_rank: Any = None
    mse_by_rank: Any = None

    def to_table(self) -> Table:
        """Return a row for each measure, to write as text, CSV, JSON, LaTeX or HTML."""
        names = [name for name in MEASURES if getattr(self, name) is not None]
        means = [getattr(self, name) for name in names]
        columns = {"measure": names, "value": list(map(float, means)), "se": [mean.se for mean in means]}
        return Table(columns, self.title, self.notes, {"value": ".5g", "se": ".2g"})

    def to_frame(self) -> Any:
        """Return a pandas DataFrame indexed by measure. Its `attrs` hold the counts and notes."""
        frame = self.to_table().to_frame().set_index("measure")
        frame.attrs.update(draws=self.draws, undefined=self.undefined, notes=self.notes)
        return frame
