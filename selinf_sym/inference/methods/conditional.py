"""The conditional and hybrid intervals of Andrews, Kitagawa and McCloskey, for any rank."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..._validate import Floats, Indices
from ..maximum import largest_error
from ..pivot import solve_pivots
from ..problem import Limits, Method, Problem, Rule, assumptions
from ..truncation import Truncation, needs_sweep

# The share of alpha that the hybrid method spends on its window.
WINDOW_SHARE = Fraction(1, 10)
# A rival this close, in standard errors, makes the conditional interval four times as long as the naive one.
NEAR_TIE = 0.25
# Ranks times items, when each rank needs a sweep over all items.
MAX_SWEPT = 10**8


@dataclass(frozen=True, eq=False)
class Conditional:
    """Limits that leave `tail` on each side, and the median-unbiased estimate."""

    problem: Problem
    tail: Fraction
    window: float | None = None

    def __post_init__(self) -> None:
        k, p = self.problem.ranks.size, self.problem.p
        if needs_sweep(self.problem) and k * p > MAX_SWEPT:
            raise ValueError(f"{k} ranks times {p} correlated items is past the limit of {MAX_SWEPT}.")

    def __call__(self, x: Floats, index: Indices) -> Limits:
        truncation = Truncation(x, index, self.problem)
        z, nearest = solve_pivots(truncation, self.tail, self.window)
        # Near a tie the hybrid's three roots can agree to more digits than each is known to.
        lower, median, upper = np.sort(truncation.y - truncation.se * z, axis=0).reshape(3, *index.shape)
        return Limits(lower, upper, median, nearest.reshape(index.shape) < NEAR_TIE)


def prepare_conditional(problem: Problem) -> Rule:
    return Conditional(problem, Fraction(problem.alpha) / 2)


def prepare_hybrid(problem: Problem) -> Rule:
    alpha = Fraction(problem.alpha)
    beta = WINDOW_SHARE * alpha
    window = largest_error(problem.noise, float(beta), problem.seed)
    return Conditional(problem, (alpha - beta) / (2 * (1 - beta)), window)


def _guarantee(problem: Problem, claim: str) -> str:
    subject = "The interval" if problem.ranks.size == 1 else "Each interval alone, not all together,"
    return (
        f"{subject} covers its item's mean with probability {claim}, whatever the means are, "
        f"{assumptions(problem, independent=True)}."
    )


CONDITIONAL = Method(
    prepare_conditional,
    lambda problem: _guarantee(problem, f"{problem.level}, even given which item holds the rank"),
    estimator=None,
    df=False,
)
HYBRID = Method(
    prepare_hybrid,
    lambda problem: _guarantee(
        problem, f"at least {problem.level}, on average over which item holds the rank"
    ),
    estimator=None,
    df=False,
)
