"""The nonparametric maximum likelihood estimate (NPMLE) of the prior."""

from .fit import NPMLE, fit_npmle, npmle_means

__all__ = ["NPMLE", "fit_npmle", "npmle_means"]
