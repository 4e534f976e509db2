"""Fitted models. A fit is read only by the adapter for its class. Nothing here imports statsmodels."""

from .coefficients import Fit, is_fit
from .covariances import fitted_noise

__all__ = ["Fit", "fitted_noise", "is_fit"]
