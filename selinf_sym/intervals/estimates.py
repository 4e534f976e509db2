"""The point estimators that can fill the estimate column."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from .problem import Problem

Estimator = Callable[[Floats, Indices], Floats]


def observed(x: Floats, index: Indices) -> Floats:
    return np.take_along_axis(x, index, -1)


ESTIMATORS = {"naive": observed}


def prepare_estimator(estimator: Any, problem: Problem) -> Estimator:
    return ESTIMATORS[estimator]
