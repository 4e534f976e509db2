"""The default estimate for a problem alone. `infer` and `simulate` also give it the groups and the arms."""

import numpy as np

from ..._validate import Floats
from ...model import Estimates
from ...selection import Picks
from ..method import Method
from ..parts.requirements import all_items
from ..problem import Problem
from ..shrinkage import posterior


def estimate(x: Floats, picks: Picks, problem: Problem) -> Floats:
    positions = np.arange(problem.p)
    return posterior(Estimates(x[0], problem.noise, positions, positions), x).mean(picks.index)


class _Smoothed(Method):
    def __reduce__(self) -> str:
        """Pickle by name, so that a simulation's other processes still know this method as the default."""
        return "SMOOTHED"


SMOOTHED = _Smoothed(
    "smoothed",
    estimate,
    "Estimates are posterior means.",
    "estimator",
    requires=[all_items],
    errors="any",
    stacks=True,
    pools=True,
)
METHODS = [SMOOTHED]
