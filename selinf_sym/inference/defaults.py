"""Which method serves when none is named. The choice depends neither on what was selected nor on alpha."""

import numpy as np

from .._validate import Mask
from .methods import REGISTRY, adaptive, simultaneous
from .problem import Problem

DEFAULT = "default"
# Many strongly correlated winners can make adaptive intervals 1.9 times as long as simultaneous ones.
LONGEST_RATIO = 1.15
# What serves each target when adaptive intervals do not.
FALLBACKS = {"means": "simultaneous", "outcome": "projection", "follow-up": "followup_alone"}


def default_name(kind: str, problem: Problem) -> str:
    if kind == "region":
        return "proved"
    if kind == "estimator":
        return "conditional_likelihood" if problem.hits_only else "smoothed"
    return "adaptive" if np.all(adapts(problem)) else FALLBACKS[problem.case.target]


def adapts(problem: Problem) -> Mask | bool:
    """Return whether the default is adaptive: one answer, or a column of them for a stack of contests."""
    if REGISTRY["interval"]["adaptive"].objection(problem):
        return False
    if adaptive.row(problem).claim != "all" or problem.target is not None:
        return True
    enough = adaptive.length_at_worst(problem.usual) / LONGEST_RATIO
    return simultaneous.shortest_length(problem.usual, enough) >= enough
