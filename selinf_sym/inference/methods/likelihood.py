"""The mean of the normalised conditional likelihood (Ghosh, Zou and Wright), which needs only the hits."""

import numpy as np
from scipy.special import logsumexp

from ..._validate import Floats
from ...kernels import truncated_normal
from ...selection import Picks, lines
from ..marginal import marginal_errors
from ..method import Method
from ..pivot import SIDES
from ..problem import Problem
from ..truncation import FAR, StepTruncation

NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
# Beyond this many standard errors from its threshold, a hit's correction is under 1e-17 of its error.
CLEAR = 13.0
# The likelihood is integrated until it has fallen by exp(-DEPTH), over this many panels on each stretch.
DEPTH, PANELS = 40.0, 8
BLOCK = 64


def estimate(x: Floats, picks: Picks, problem: Problem) -> Floats:
    # Whether a value passes its own threshold does not depend on the others, however they are correlated.
    [line] = lines(x, picks, marginal_errors(problem.noise), swept=False)
    truncation = StepTruncation(line.standardised(problem.selection.along(line)), line.counts)
    starts, widths = truncation.cells(slice(None))
    shifts = np.zeros(widths.shape[-1])
    near = np.flatnonzero(widths[:, 0].min(axis=0) < CLEAR)
    for first in range(0, near.size, BLOCK):
        rows = near[first : first + BLOCK]
        shifts[rows] = _mean_shift(starts[..., rows], widths[..., rows])
    z = np.zeros(picks.index.shape)
    z[picks.kept] = shifts
    return picks.take(x) - picks.take(problem.noise.se) * z


def _mean_shift(starts: Floats, widths: Floats) -> Floats:
    """Return the mean of z = (y - mean)/se under the likelihood, for sets as a `Truncation` gives them."""
    side = np.where(widths[0, 0] < widths[1, 0], 1.0, -1.0)
    gap = widths[:, 0].min(axis=0)
    # Towards the threshold the likelihood falls as exp(-gap z), until the mean is midway to the other one.
    other = np.where(starts > 0, starts, FAR).min(axis=(0, 1))
    middle = np.minimum((gap + other) / 2, np.sqrt(2 * DEPTH) + (DEPTH + 5) / gap)
    panels = PANELS + int(np.log2(1 + middle.max()))
    steps = np.linspace(0, 1, panels + 1)[:, None]
    # The panels widen with the distance from z = 0 and from the midpoint, where the likelihood bends.
    bend = 1 / np.maximum(np.minimum(other, middle), 1)
    reach = np.sqrt(2 * DEPTH)
    breaks = np.vstack(
        [
            -reach * steps[::-2] + 0 * gap,
            np.expm1(steps * np.log1p(middle / 2)),
            middle - bend * np.expm1(steps[-2::-1] * np.log1p(middle / 2 / bend)),
            middle + bend * np.expm1(steps[1:] * np.log1p(reach / bend)),
        ]
    )
    half = np.diff(breaks, axis=0)[:, None] / 2
    z = side * (breaks[:-1, None] + half * (1 + NODES[:, None]))
    logs = truncated_normal.log_mass.value(SIDES * z[:, :, None, None], starts, widths)
    log_likelihood = -logsumexp(logs, axis=(2, 3))
    weights = half * WEIGHTS[:, None] * np.exp(log_likelihood - log_likelihood.max(axis=(0, 1)))
    return (weights * z).sum(axis=(0, 1)) / weights.sum(axis=(0, 1))


def _by_threshold(problem: Problem) -> str | None:
    return None if problem.selection.hits_suffice else "is for the hits of threshold, p_below or fdr"


NOTE = "Estimates are the means of each hit's likelihood, given that it passed the threshold."
METHODS = [
    Method("conditional_likelihood", estimate, NOTE, "estimator", requires=[_by_threshold], errors="any")
]
