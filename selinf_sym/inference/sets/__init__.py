"""Joint confidence sets for the means of the selected items."""

from .confidence import confidence_set
from .result import ConfidenceSet

__all__ = ["ConfidenceSet", "confidence_set"]
