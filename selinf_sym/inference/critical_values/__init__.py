"""The constants of intervals: how many standard errors they reach."""

from .bounds import Bound, average_miss, confirm, quantile, solve_tail, tail_beyond
from .maximum import largest_error, unrelated_constant

__all__ = [
    "Bound",
    "average_miss",
    "confirm",
    "largest_error",
    "quantile",
    "solve_tail",
    "tail_beyond",
    "unrelated_constant",
]
