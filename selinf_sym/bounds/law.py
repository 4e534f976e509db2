"""What every method provides: a coverage as a function of the radius. And the radius that solves it."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr, ndtri

from .._validate import Floats, Indices, Mask, floats, require
from ..errors import PrecisionError
from ..numerics.judging import Evaluate, bounded, plain, refined
from ..numerics.roots import solve_increasing

# A radius is wrong by at most this, times the radius where that exceeds 1.
RADIUS_ERROR = 1e-9
# The error asked of a tail, relative to its value at the root.
TAIL_RTOL = 4e-10
# Newton's method leaves about the square of its last step in log h, so it can usually stop at the first.
EARLY_STOP, LAST_STEP = 3e-6, 1e-10


class Tails(NamedTuple):
    """A coverage, its complement, its derivative in log h, and an estimate of the error of the first two."""

    covered: Floats
    missed: Floats
    slope: Floats
    error: Floats


class LengthLaw(Protocol):
    """The distribution of a length that the radius has to exceed."""

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        """Return the tails at a flat array of finite positive radii, to `atol` where rounding allows.

        The kernels run through `evaluate`, and the error includes the bounds that it gives.
        """

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        """Return radii with at most the probability `tail` below the first, and as much above the second."""


def checked_radii(h: ArrayLike) -> Floats:
    """Return a caller's radii as an array."""
    radii = floats("h", h)
    require("h", radii, radii >= 0, "zero or more")
    return radii


def covered_at(law: LengthLaw, h: Floats, atol: float, promised: float) -> Floats:
    """Return the coverage at radii of any shape, 0 and infinity included, or raise if it may err by more."""
    radii = h.ravel().clip(1e-150, 1e150)
    covered, atols = np.zeros(h.size), np.full(h.size, atol)
    # Outside the bracket the answer is known beforehand, and needs no bound.
    low, high = law.bracket(np.array([atol]))
    inside = (low < radii) & (radii < high)
    if (rows := np.flatnonzero(~inside & (h.ravel() > 0))).size:
        covered[rows] = law.tails(radii[rows], atols[rows]).covered
    rows = np.flatnonzero(inside & (h.ravel() > 0))
    for evaluate in (bounded, refined):
        if rows.size:
            covered[rows], _, _, error = law.tails(radii[rows], atols[rows], evaluate)
            rows = rows[~(error <= promised)]
    if rows.size:
        raise PrecisionError(f"the coverage at h = {radii[rows[0]]:.6g} cannot be given to {promised}.")
    return covered.reshape(h.shape)


def tolerance(alpha: Floats) -> Floats:
    """Return the error that the tails may have when the radius for `alpha` is sought."""
    return TAIL_RTOL * np.minimum(alpha, 1 - alpha)


def solve_radius(law: LengthLaw, alpha: Floats, between: tuple[Floats, Floats] | None = None) -> Floats:
    """Return the radii that miss with the probabilities `alpha`, a flat array, `between` others if given."""
    if between is None:
        # Where a Chernoff bound is exp(-z^2/2), the tail itself is near Q(z).
        low, high = law.bracket(np.exp(-(ndtri(alpha) ** 2) / 2).clip(max=ndtr(1)))
        start, between = np.where(alpha <= 0.5, high, low), (0 * alpha, np.inf * alpha)
    else:
        start = between[1]
    h, rows = start.copy(), np.arange(alpha.size)
    for iterate, judge, last_step in (
        (plain, bounded, EARLY_STOP),
        (plain, bounded, LAST_STEP),
        (refined, refined, LAST_STEP),
    ):
        if rows.size:
            h[rows] = _newton(law, alpha[rows], h[rows], [end[rows] for end in between], iterate, last_step)
            h[rows], sure = _judged(law, alpha[rows], h[rows], judge)
            rows = rows[~sure]
    if rows.size:
        raise PrecisionError(
            f"the radius at alpha = {alpha[rows[0]]} cannot be given to {RADIUS_ERROR} in float64: "
            "use an alpha between 1e-10 and 0.9, or digits= where the method takes it."
        )
    return h


def _newton(
    law: LengthLaw, alpha: Floats, start: Floats, between: list[Floats], evaluate: Evaluate, last_step: float
) -> Floats:
    atol, target = tolerance(alpha), -logit(alpha)

    # The log odds of coverage are nearly linear in log h, in both tails, whatever the degrees of freedom.
    def log_odds(log_h: Floats, rows: Indices) -> tuple[Floats, Floats]:
        covered, missed, slope, _ = law.tails(np.exp(log_h), atol[rows], evaluate)
        return np.log(covered) - np.log(missed.clip(0)) - target[rows], slope / (covered * missed)

    return np.exp(
        solve_increasing(log_odds, *np.log([start, *between]), rtol=0, atol=last_step, what="the radius")
    )


def _judged(law: LengthLaw, alpha: Floats, h: Floats, evaluate: Evaluate) -> tuple[Floats, Mask]:
    """Return h after one more step, and where the residual and the error of the coverage are small enough."""
    covered, missed, slope, error = law.tails(h, tolerance(alpha), evaluate)
    residual = np.where(alpha < 0.5, alpha - missed, covered - (1 - alpha))
    sure = (error + np.abs(residual)) * np.minimum(h, 1) < RADIUS_ERROR * np.abs(slope)
    return np.where(sure, h - h * residual / slope, h), sure
