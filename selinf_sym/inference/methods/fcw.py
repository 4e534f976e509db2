"""The intervals of Fuentes, Casella and Wells for the top k of items with one standard error."""

from functools import lru_cache

from ...kernels import interval_constants as kernels
from ..constants import Bound
from ..problem import Method, Problem, Rule, joint_guarantee, shifted


@lru_cache(maxsize=256)
def constants(p: int, k: int, alpha: float) -> tuple[float, float]:
    """Return the least c + d that covers both with k means far ahead and with k - 1 ahead and the rest tied.

    >>> [round(value, 4) for value in constants(10, 1, 0.05)]
    [2.5679, 1.6966]
    """
    apart = (kernels.independent, k, k)
    # With one or two tied, the second case is never the worse at c = d, which is best for the first.
    return Bound([apart] if p - k < 2 else [(kernels.tied_last, p, k), apart], alpha, None).shortest()


def prepare(problem: Problem) -> Rule:
    return shifted(problem, *constants(problem.p, int(problem.ranks[-1]), problem.alpha))


def guarantee(problem: Problem) -> str:
    return (
        f"{joint_guarantee(problem).removesuffix('.')}; this asymmetric form is not proved here, and was "
        f"checked only by a search over the means, for up to 20 items."
    )


METHOD = Method(prepare, guarantee, correlation="none", unequal=False, absolute=False, df=False)
