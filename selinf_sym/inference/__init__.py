"""Estimates, intervals and confidence sets for the items that were selected."""

from .call import infer
from .method import Method
from .methods import REGISTRY
from .problem import Problem
from .procedure import prepare
from .results.result import Inference

METHODS, SET_METHODS, ESTIMATORS = (REGISTRY[kind] for kind in ("interval", "region", "estimator"))

__all__ = [
    "ESTIMATORS",
    "METHODS",
    "REGISTRY",
    "SET_METHODS",
    "Inference",
    "Method",
    "Problem",
    "infer",
    "prepare",
]
