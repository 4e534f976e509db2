"""Joint confidence sets for the means of the selected items."""

from .confidence import confidence_set
from .ellipsoids import Ellipsoids, SetRule
from .methods import SET_METHODS, prepare_set
from .result import ConfidenceSet

__all__ = ["SET_METHODS", "ConfidenceSet", "Ellipsoids", "SetRule", "confidence_set", "prepare_set"]
