"""Estimates, intervals and confidence sets for the items that were selected."""

from .estimates import ESTIMATORS
from .inference import infer
from .methods import METHODS
from .result import Inference

__all__ = ["ESTIMATORS", "METHODS", "Inference", "infer"]
