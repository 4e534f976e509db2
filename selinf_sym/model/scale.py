"""What the values measure, and the way between that scale and the one that is analysed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, positive


@dataclass(frozen=True)
class Scale:
    """A `name` such as "odds ratio". A `ratio` is analysed as its logarithm, and a `rate` is a share."""

    name: str = "estimate"
    ratio: bool = False
    rate: bool = False
    # A lift is a ratio less 1.
    lift: bool = False
    # Whether 0 is no natural benchmark, as for scores, means and ratings before anything is subtracted.
    arbitrary_zero: bool = False

    @property
    def percent(self) -> bool:
        """Whether the values are printed as percentages."""
        return self.lift or (self.rate and not self.ratio)

    def report(self, values: ArrayLike) -> Floats:
        """Return analysed values or limits as the user knows them."""
        with np.errstate(over="ignore", under="ignore"):
            return np.expm1(values) if self.lift else np.exp(values) if self.ratio else np.asarray(values)

    def analyse(self, name: str, value: ArrayLike) -> Floats:
        """Return the user's argument `name`, such as a threshold, on the scale of the analysis."""
        if self.lift:
            return np.log(positive(f"1 + {name}", np.add(value, 1)))
        return np.log(positive(f"{name}, a ratio,", value)) if self.ratio else np.asarray(value)
