"""Which method serves when none is named. The choice never looks at the values."""

from typing import Any

import numpy as np

from .methods import REGISTRY, adaptive, simultaneous
from .problem import Problem

DEFAULT = "default"
# Many strongly correlated winners can make adaptive intervals 1.9 times as long as simultaneous ones.
LONGEST_RATIO = 1.15


def default_name(kind: str, problem: Problem) -> str:
    if kind == "region":
        return "proved"
    if kind == "estimator":
        return "conditional_likelihood" if problem.hits_only else "smoothed"
    return "adaptive" if np.all(adapts(problem)) else "simultaneous"


def adapts(problem: Problem) -> Any:
    """Return whether the default is adaptive: one answer, or a column of them for a stack of contests."""
    if REGISTRY["interval"]["adaptive"].objection(problem):
        return False
    if adaptive.averaged(problem):
        return True
    enough = adaptive.length_at_worst(problem) / LONGEST_RATIO
    widths = simultaneous.joint_widths(problem, enough)
    return widths.below + widths.above >= enough
