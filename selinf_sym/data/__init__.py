"""Estimates with their labels and the law of their errors, from any source."""

from .containers import Labels, align
from .estimates import Estimates, Groups, Scale, competing

read = competing

__all__ = ["Estimates", "Groups", "Labels", "Scale", "align", "competing", "read"]
