"""What every method provides: a coverage as a function of the radius. And the radius that solves it."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr, ndtri

from .._validate import Floats, Indices, floats, require
from ..errors import PrecisionError
from ..numerics.roots import solve_increasing

# A radius is wrong by at most this, times the radius where that exceeds 1.
RADIUS_ERROR = 1e-9
# The error asked of a tail, relative to its value at the root.
TAIL_RTOL = 4e-10


class Tails(NamedTuple):
    """A coverage, its complement, its derivative in log h, and an estimate of the error of the first two."""

    covered: Floats
    missed: Floats
    slope: Floats
    error: Floats


class Law(Protocol):
    """The distribution of a length that the radius has to exceed."""

    def tails(self, h: Floats, atol: Floats) -> Tails:
        """Return the tails at a flat array of finite positive radii, to `atol` where rounding allows."""

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        """Return radii with at most the probability `tail` below the first, and as much above the second."""


def checked_radii(h: ArrayLike) -> Floats:
    """Return a caller's radii as an array."""
    radii = floats("h", h)
    require("h", radii, radii >= 0, "zero or more")
    return radii


def covered_at(law: Law, h: Floats, atol: float) -> Floats:
    """Return the coverage at radii of any shape, 0 and infinity included."""
    covered, positive = np.zeros(h.shape), h > 0
    if positive.any():
        radii = h[positive].clip(1e-150, 1e150)
        covered[positive] = law.tails(radii, np.full_like(radii, atol)).covered
    return covered


def tolerance(alpha: Floats) -> Floats:
    """Return the error that the tails may have when the radius for `alpha` is sought."""
    return TAIL_RTOL * np.minimum(alpha, 1 - alpha)


def solve_radius(law: Law, alpha: Floats, between: tuple[Floats, Floats] | None = None) -> Floats:
    """Return the radii that miss with the probabilities `alpha`, a flat array, `between` others if given."""
    if between is None:
        # Where a Chernoff bound is exp(-z^2/2), the tail itself is near Q(z).
        low, high = law.bracket(np.exp(-(ndtri(alpha) ** 2) / 2).clip(max=ndtr(1)))
        start, between = np.where(alpha <= 0.5, high, low), (0 * alpha, np.inf * alpha)
    else:
        start = between[1]
    atol, target, uncertainty = tolerance(alpha), -logit(alpha), np.empty_like(alpha)

    # The log odds of coverage are nearly linear in log h, in both tails, whatever the degrees of freedom.
    def log_odds(log_h: Floats, rows: Indices) -> tuple[Floats, Floats]:
        h = np.exp(log_h)
        covered, missed, slope, error = law.tails(h, atol[rows])
        residual = np.where(alpha[rows] < 0.5, missed - alpha[rows], covered - (1 - alpha[rows]))
        uncertainty[rows] = (error + np.abs(residual)) / np.abs(slope) * np.minimum(h, 1)
        return np.log(covered) - np.log(missed.clip(0)) - target[rows], slope / (covered * missed)

    log_h = solve_increasing(log_odds, *np.log([start, *between]), rtol=0, atol=1e-10, what="the radius")
    doubtful = ~(uncertainty <= RADIUS_ERROR)
    if doubtful.any():
        raise PrecisionError(
            f"the radius at alpha = {alpha[doubtful][0]} cannot be given to {RADIUS_ERROR}: "
            "use an alpha between 1e-10 and 0.9."
        )
    return np.exp(log_h)
