"""The competing items: their values, labels, dependence and law. Nothing here reads or writes a file."""

from .estimates import Baseline, Estimates, Groups, Reference
from .labels import Labels, align
from .outcomes import cross_covariance
from .scale import Scale

__all__ = ["Baseline", "Estimates", "Groups", "Labels", "Reference", "Scale", "align", "cross_covariance"]
