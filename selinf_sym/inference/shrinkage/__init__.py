"""Empirical Bayes for all the items: the posteriors behind the default estimate, and `shrink`."""

from .posteriors import Posterior, posterior

__all__ = ["Posterior", "posterior"]
