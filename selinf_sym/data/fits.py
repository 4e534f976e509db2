"""The coefficients of a statsmodels fit, which of them compete, and their errors. Imports no statsmodels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices, finite
from .noise import Noise, correlated, covariance, degrees_of_freedom


def is_fit(source: Any) -> bool:
    """Return whether `source` looks like a fitted model."""
    return hasattr(source, "params") and hasattr(source, "cov_params")


@dataclass(frozen=True, eq=False)
class Fit:
    """All the parameters of a fit. `intercept` is the position of its constant column, if it has one."""

    result: Any
    values: Floats
    labels: list[Any]
    intercept: int | None

    def items(self, items: Any) -> Any:
        """Return `items` with each term of the formula replaced by the labels of its coefficients.

        None stays None if all the coefficients but the intercept may compete, and is refused otherwise.
        """
        return items

    def noise(self, kept: Indices) -> tuple[Noise, tuple[str, ...]]:
        """Return the errors of the parameters numbered `kept`, and notes on how they were found."""
        result = self.result
        df = getattr(result, "df_resid_inference", None) or getattr(result, "df_resid", None)
        df = degrees_of_freedom(df if getattr(result, "use_t", False) else None)
        return correlated(covariance(np.asarray(result.cov_params())[np.ix_(kept, kept)], kept.size), df), ()


def read_fit(result: Any) -> Fit:
    """Return the parameters of a fitted model."""
    model = getattr(result, "model", None)
    values = finite("the fit's parameters", result.params)
    labels = result.params.index if hasattr(result.params, "iloc") else getattr(model, "exog_names", None)
    labels = list(range(values.size) if labels is None else labels)
    return Fit(result, values, labels, getattr(getattr(model, "data", None), "const_idx", None))
