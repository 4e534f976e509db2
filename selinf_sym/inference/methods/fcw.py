"""The intervals of Fuentes, Casella and Wells for the top k of items with one standard error."""

from functools import lru_cache

from ...kernels import interval_constants as kernels
from ..critical_values import Bound
from ..method import established
from ..parts.requirements import equal_errors
from ..parts.widths import Widths, fixed_limits
from ..problem import Problem


@lru_cache(maxsize=256)
def constants(p: int, k: int, alpha: float) -> tuple[float, float]:
    """Return the least c + d that covers both with k means far ahead and with k - 1 ahead and the rest tied.

    >>> [round(value, 4) for value in constants(10, 1, 0.05)]
    [2.5679, 1.6966]
    """
    apart = (kernels.independent, k, k)
    # With one or two tied, the second case is never the worse at c = d, which is best for the first.
    return Bound([apart] if p - k < 2 else [(kernels.tied_last, p, k), apart], alpha, None).shortest()


def prepare(problem: Problem) -> Widths:
    assert problem.selection.span
    c, d = constants(problem.p, problem.selection.span[1], problem.alpha)
    return Widths.facing(problem.noise, problem.selection.direction, c, d)


METHODS = [established("fcw", fixed_limits, requires=[equal_errors], prepare=prepare)]
