"""What `confidence_set` returns."""

import math
import sys
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

import numpy as np

from ..._validate import Floats, floats, public
from ...errors import PrecisionError
from ...kernels import bayes_set
from ...model import align
from ..parts.ellipsoids import Ellipsoids
from ..results.base import Result
from .plot import draw_set

_LOG_RANGE = math.log(sys.float_info.min), math.log(sys.float_info.max)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConfidenceSet(Result):
    """The points theta with sum(((theta - center) / semi_axes)**2) <= 1. Every array is in rank order.

    For ratios the ellipsoid is in their logarithms, as are `se`, the semi-axes and the volume.

    Attributes
    ----------
    rank, index, label
        Each selected item's rank from 1, its position in the input, and its label.
    observed, se
        Its uncorrected estimate and standard error.
    center, semi_axes
        The ellipsoid, in the units of x.
    naive_semi_axes
        Those of the set that ignores selection, which is centred at `observed`.
    method, title, guarantee, notes
        What was computed, what is promised and under which assumptions, and what else a reader should know.
    """

    center: Floats
    semi_axes: Floats
    naive_semi_axes: Floats

    @property
    def lower(self) -> Floats:
        """The least value of each mean in the set. Intervals to `upper` cover whenever the set does."""
        return self._moved(self.center, -self.semi_axes)

    @property
    def upper(self) -> Floats:
        """The greatest value of each mean in the set."""
        return self._moved(self.center, self.semi_axes)

    def _moved(self, values: Floats, by: Floats) -> Floats:
        return values * self.scale.report(by) if self.scale.ratio else values + by

    @property
    @public
    def log_volume(self) -> float:
        """The natural log of the volume."""
        return float(bayes_set.log_volume(len(self), math.fsum(np.log(self.semi_axes))))

    @property
    def volume(self) -> float:
        """The k-dimensional volume. It raises PrecisionError outside the range of float64."""
        log_volume = self.log_volume
        if not _LOG_RANGE[0] < log_volume < _LOG_RANGE[1]:
            raise PrecisionError(f"the volume, exp({log_volume:.6g}), does not fit a float: use log_volume.")
        return math.exp(log_volume)

    @public
    def contains(self, theta_selected: Any) -> Any:
        """Tell whether the set holds a point, or each of many points along the last axis.

        A point gives the k selected means in rank order, as `theta[region.index]` does. A Series, a dict or
        the columns of a DataFrame are matched by label, and may hold other items too.
        """
        if hasattr(theta_selected, "columns"):
            columns = align("theta_selected", dict(theta_selected.items()), self.label)
            theta_selected = np.column_stack(columns.tolist())
        theta = np.atleast_1d(floats("theta_selected", align("theta_selected", theta_selected, self.label)))
        if theta.shape[-1] != len(self):
            raise ValueError(
                f"theta_selected must hold the {len(self)} selected means in rank order, got shape "
                f"{theta.shape}. From the means of all items, pass theta[region.index]."
            )
        center, theta = (self.scale.analyse("theta_selected", values) for values in (self.center, theta))
        inside = Ellipsoids(center, self.semi_axes).contains(theta)
        return inside if inside.ndim else bool(inside)

    @public
    def plot(self, ax: Any = None) -> Any:
        """Draw the set beside the naive one, and return the Matplotlib axes.

        For k = 2 the two ellipses are drawn, and otherwise their extents along each item.
        """
        return draw_set(self, self._moved, ax)

    def _numbers(self) -> dict[str, Floats]:
        return {"center": self.center, "semi_axis": self.semi_axes, "lower": self.lower, "upper": self.upper}

    def _paragraphs(self) -> list[str]:
        log_ratio = float(np.log(self.semi_axes / self.naive_semi_axes).sum())
        offset = "log(theta / center)" if self.scale.ratio else "(theta - center)"
        shape = (
            f"The set is sum(({offset} / semi_axis)^2) <= 1; lower and upper are its extent. Its "
            f"volume is {_exponential(self.log_volume)}, or {_exponential(log_ratio)} times the naive set's."
        )
        return [shape, *super()._paragraphs()]


def _exponential(log_value: float) -> str:
    """Spell exp(`log_value`) to three digits, in or out of the range of float64."""
    return f"{Context(prec=3, Emin=MIN_EMIN, Emax=MAX_EMAX).exp(Decimal(log_value)):g}"
