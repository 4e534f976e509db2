"""The total that is reported: a nearly unbiased one where that is established, held to the rows above it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._validate import Floats, Mask
from ...model import Estimates
from ..contests import Solved
from ..critical_values import quantile
from ..guarantees import weakest
from ..methods.smoothed import SMOOTHED
from ..procedure import Procedure, combine, default
from ..validity import Row
from .sums import across, add, signs
from .unbiased import unbiased_total

# The part of alpha that the rows' joint limits get, when they only cut down the kernel's interval.
ROWS_SHARE = 0.2
# The rows' estimates may add up to this many standard errors from the unbiased total. Past it, the errors are
# not what they are said to be.
CONFLICT = 3.0
# The unbiased total is normal enough in its tails only, so a greater alpha gets the interval of this one.
MAX_ALPHA = 0.2


class Totals(NamedTuple):
    """An entry for each draw. `kernel` marks those whose interval is not just the sum of the rows' limits.

    `conflict` marks those where the kernel was set aside. The rows of the table of guarantees for
    `unbiased` and for the joint limits come last.
    """

    observed: Floats
    estimate: Floats
    lower: Floats
    upper: Floats
    unbiased: Floats
    kernel: Mask
    conflict: Mask
    unbiased_row: Row | None
    joint_row: Row | None


def totals(data: Estimates, solved: Sequence[Solved], alpha: float) -> Totals:
    """Return the total over all the contests."""
    observed = across(solved, [add(each, each.batch.picks.take(each.shown)) for each in solved]).sum(axis=0)
    estimate = across(solved, [add(each, each.batch.estimate) for each in solved]).sum(axis=0)
    found = unbiased_total(data, solved)
    kernel = conflict = np.zeros(observed.shape, bool)
    lower = upper = np.full(observed.shape, np.nan)
    if found is not None and found.normal.any():
        half = (
            found.bias
            + quantile((1 - ROWS_SHARE) * min(alpha, MAX_ALPHA) / 2, solved[0].problem.shown_noise.df)
            * found.se
        )
        least, most = _added_limits(solved, joint_procedures(solved, ROWS_SHARE * alpha))
        lower, upper = np.maximum(found.estimate - half, least), np.minimum(found.estimate + half, most)
        # Only the default estimates are free of luck, and so worth holding the total to.
        lean = estimate - found.estimate if solved[0].procedure.estimator is SMOOTHED else 0.0
        conflict = found.normal & ((lower > upper) | (np.abs(lean) > CONFLICT * found.se + found.bias))
        kernel = found.normal & ~conflict
        estimate = np.where(kernel, found.estimate + np.clip(lean, -found.se, found.se), estimate)
    rows = []
    if not kernel.all():
        joint = joint_procedures(solved, alpha)
        lower, upper = np.where(kernel, [lower, upper], _added_limits(solved, joint))
        rows = [each.method.row(each.problem) for each in joint if each.method and each.method.row]
    unbiased = np.full(observed.shape, np.nan) if found is None else found.estimate
    evidence = found.row if found else None, weakest(rows) if rows else None
    return Totals(observed, estimate.clip(lower, upper), lower, upper, unbiased, kernel, conflict, *evidence)


def joint_procedures(solved: Sequence[Solved], alpha: float) -> list[Procedure]:
    """Return a procedure for each stack of contests, such that all their limits cover together."""
    share = alpha / sum(len(each.contest.members) for each in solved)
    procedures = []
    for each in solved:
        method = each.procedure.method
        problem = replace(each.problem, alpha=share, cover="all", tau=None)
        if method is None or not method.joint or method.objection(problem):
            method = default("interval", problem)
        procedures.append(combine(problem, method, None))
    return procedures


def _added_limits(solved: Sequence[Solved], joint: Sequence[Procedure]) -> Floats:
    """Return the sums of the lower and of the upper limits that cover together."""
    ends = []
    for each, procedure in zip(solved, joint, strict=True):
        same = procedure.method is each.procedure.method and procedure.problem.alpha == each.problem.alpha
        batch = each.batch if same and each.problem.cover == "all" else procedure(each.x, each.batch.picks)
        limits = np.where(signs(each) > 0, [batch.lower, batch.upper], [batch.upper, batch.lower])
        ends.append([add(each, side) for side in limits])
    return np.array([across(solved, side).sum(axis=0) for side in zip(*ends, strict=True)])
