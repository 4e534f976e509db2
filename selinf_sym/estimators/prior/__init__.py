"""A smooth prior fitted to all the items, which gives the default estimate."""

from .fit import Prior, fit_prior, prior_means

__all__ = ["Prior", "fit_prior", "prior_means"]
