"""The total and the average of the selected means, as a result holds them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np

from ...model import Estimates, Scale
from .. import guarantees
from ..contests import Solved
from ..problem import Problem
from ..totals import Totals, totals
from ..validity import Row

CONFLICT = (
    " The nearly unbiased total is too far from the rows to be used: check that the standard errors "
    "are right."
)


@dataclass(frozen=True, repr=False)
class Total:
    """The total or the average of the selected means: as observed, corrected, and with an interval.

    `unbiased` is the nearly unbiased estimate, or None where there is none. A product of ratios that is
    outside the range of a float is a `Decimal`.
    """

    name: str
    level: str
    observed: float
    estimate: float
    lower: float
    upper: float
    unbiased: float | None
    guarantee: str
    row: Row | None

    def __format__(self, spec: str) -> str:
        observed, estimate, lower, upper = (
            format(value, spec or ".4g") for value in (self.observed, self.estimate, self.lower, self.upper)
        )
        interval = f"{self.level} interval {lower} to {upper}"
        return f"{self.name}: observed {observed}, corrected {estimate}, {interval}."

    def __repr__(self) -> str:
        return format(self)


def report_totals(data: Estimates, solved: Sequence[Solved], problem: Problem) -> tuple[Total, Total]:
    """Return the total and the average."""
    found, count = (
        totals(data, solved, problem.alpha),
        sum(int(each.batch.picks.count.sum()) for each in solved),
    )
    guarantee = _guarantee(found, problem) + CONFLICT * bool(found.conflict[0])
    row = found.unbiased_row if found.kernel[0] else found.joint_row
    names = ("Product", "Geometric mean") if data.scale.ratio else ("Total", "Average")
    signed = "" if problem.selection.direction else ", each in its observed direction"

    def divided(name: str, by: float) -> Total:
        observed, estimate, lower, upper, unbiased = (_reported(it[0] / by, data.scale) for it in found[:5])
        known = unbiased if found.unbiased_row else None
        return Total(name, problem.level, observed, estimate, lower, upper, known, guarantee, row)

    return divided(f"{names[0]} of the {count} selected{signed}", 1), divided(names[1], count or np.nan)


def _guarantee(found: Totals, problem: Problem) -> str:
    if found.kernel[0] and found.unbiased_row:
        claim = (
            f"The interval is that of a nearly unbiased estimate, and covers in about {problem.level} "
            f"of studies"
        )
        return guarantees.sentence(claim, found.unbiased_row, problem.noise)
    if found.joint_row is None:
        return f"The interval adds up limits that the method says cover together at {problem.level}."
    chance = guarantees.chance(found.joint_row, problem.level)
    claim = f"The interval adds up limits that cover together with probability {chance}"
    return guarantees.sentence(claim, found.joint_row, problem.noise)


def _reported(value: float, scale: Scale) -> float:
    if scale.ratio and np.log(sys.float_info.max) < abs(value) < np.inf:
        return Context(prec=15, Emax=10**15, Emin=-(10**15), traps=[]).exp(Decimal(value))  # type: ignore[return-value]
    return float(scale.report(value))
