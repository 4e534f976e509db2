"""The mean of the normalised conditional likelihood (Ghosh, Zou and Wright), which needs only the hits."""

import numpy as np

from ..._validate import Floats
from ...kernels import truncated_normal
from ...selection import Beyond, Picks, lines
from ..method import Method
from ..parts.marginal import marginal_errors
from ..problem import Problem
from .conditional.truncation import FAR

NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
# Beyond this many standard errors from its threshold, a hit's correction is under 1e-17 of its error.
CLEAR = 13.0
# The likelihood is integrated until it has fallen by exp(-DEPTH), over at least this many panels a stretch.
DEPTH, PANELS = 40.0, 8
# An integral takes 70 microseconds, so more hits than this with one threshold in z share a spline.
KNOTS = 2000
BLOCK = 64


def estimate(x: Floats, picks: Picks, problem: Problem) -> Floats:
    # Whether a value passes its own threshold does not depend on the others, however they are correlated.
    [line] = lines(x, picks, marginal_errors(problem.noise), visits=1)
    distances = np.abs(problem.selection.standard_steps(line).ends)
    gap = np.maximum(distances.min(axis=1), np.finfo(float).eps)
    between = np.full(gap.size, FAR) if problem.selection.direction else np.ptp(distances, axis=1)
    near, shifts, z = gap < CLEAR, np.zeros(gap.size), np.zeros(picks.index.shape)
    shifts[near] = _shifts(gap[near], between[near])
    z[picks.kept] = shifts
    y = picks.take(x)
    return y - (problem.selection.direction or np.sign(y)) * picks.take(problem.noise.se) * z


def _shifts(gap: Floats, between: Floats) -> Floats:
    """Return how far each estimate moves towards its threshold, `gap` away, with the other `between` on."""
    if gap.size > KNOTS and np.ptp(between) < 1e-9 and np.ptp(gap) > 0:
        from scipy.interpolate import CubicSpline

        knots = np.geomspace(gap.min() / 2, CLEAR, KNOTS)
        # With one threshold the shift grows as 2/gap.
        values = _shifts(knots, np.full(KNOTS, between[0])) / (1 + (pole := between[0] == FAR) / knots)
        return CubicSpline(np.log(knots), values)(np.log(gap)) * (1 + pole / gap)
    blocks = (slice(first, first + BLOCK) for first in range(0, gap.size, BLOCK))
    return np.concatenate([[], *(_mean_shift(gap[rows], between[rows]) for rows in blocks)])


def _mean_shift(gap: Floats, between: Floats) -> Floats:
    """Return the mean of z = (y - mean)/se under the likelihood, for a hit above its threshold."""
    # The likelihood falls as exp(-gap z), until the mean is midway to the other threshold.
    reach = np.sqrt(2 * DEPTH)
    middle = np.minimum(gap + between / 2, reach + (DEPTH + 5) / gap)
    steps = np.linspace(0, 1, PANELS + 1 + int(np.log2(1 + middle.max())))[:, None]
    # The panels widen with the distance from z = 0 and from the midpoint, where the likelihood bends.
    bend = 1 / np.maximum(middle, 1)
    breaks = np.vstack(
        [
            np.linspace(-reach, 0 * gap, PANELS // 2, endpoint=False),
            np.expm1(steps * np.log1p(middle / 2)),
            middle - bend * np.expm1(steps[-2::-1] * np.log1p(middle / 2 / bend)),
            middle + bend * np.expm1(steps[1:] * np.log1p(reach / bend)),
        ]
    )
    half = np.diff(breaks, axis=0)[:, None] / 2
    z = breaks[:-1, None] + half * (1 + NODES[:, None])
    # The chance of selection over the density at y: the mass above y, down to the threshold, and past both.
    masses = ((z, 0, FAR), (-z, 0, gap), (-z, gap + between, FAR))
    log_likelihood = -np.logaddexp.reduce([truncated_normal.log_mass.value(*mass) for mass in masses])
    weights = half * WEIGHTS[:, None] * np.exp(log_likelihood - log_likelihood.max(axis=(0, 1)))
    return (weights * z).sum(axis=(0, 1)) / weights.sum(axis=(0, 1))


def _by_threshold(problem: Problem) -> str | None:
    return None if isinstance(problem.selection, Beyond) else "is for the hits of threshold, p_below or fdr"


NOTE = "Estimates are the means of each hit's likelihood, given that it passed the threshold."
METHODS = [
    Method(
        "conditional_likelihood",
        estimate,
        NOTE,
        "estimator",
        requires=[_by_threshold],
        errors="any",
        pools=True,
    )
]
