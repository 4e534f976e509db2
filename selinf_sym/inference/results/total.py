"""The total and the average of the selected means, as a result holds them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Literal

import numpy as np

from ...model import Estimates, Scale
from .. import guarantees
from ..contests import Solved
from ..problem import Problem
from ..totals import Totals, totals
from ..validity import Row

CONFLICT = (
    "The nearly unbiased total is too far from the rows to be used: check that the standard errors are right."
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
    conflict: bool = False
    signed: str = ""
    # How the numbers print: plainly, as percentages, or as percentage points.
    unit: Literal["", "percent", "points"] = ""

    def __format__(self, spec: str) -> str:
        spec = spec or (".2%" if self.unit else ".4g")
        points = self.unit == "points" and spec.endswith("%")

        def spelled(value: float) -> str:
            huge = self.unit == "percent" and abs(value) > 1e4
            return format(value, ".4g" if huge else spec).removesuffix("%" * points)

        numbers = f"observed {spelled(self.observed)}, corrected {spelled(self.estimate)}"
        interval = f"{self.level} interval {spelled(self.lower)} to {spelled(self.upper)}"
        return f"{self.name}{', in percentage points' * points}: {numbers}, {interval}."

    def __repr__(self) -> str:
        return format(self)


def report_totals(
    data: Estimates, solved: Sequence[Solved], problem: Problem, scale: Scale
) -> tuple[Total, Total]:
    """Return the total and the average."""
    found, count = (
        totals(data, solved, problem.alpha),
        sum(int(each.batch.picks.count.sum()) for each in solved),
    )
    guarantee = _guarantee(found, problem) + f" {CONFLICT}" * bool(found.conflict[0])
    row = found.unbiased_row if found.kernel[0] else found.joint_row
    names = ("Product", "Geometric mean") if scale.ratio else ("Total", "Average")
    names = ("Compounded lift", "Average lift") if scale.lift else names
    signed = "" if problem.selection.direction else ", each in its observed direction"

    def divided(name: str, by: float) -> Total:
        observed, estimate, lower, upper, unbiased = (_reported(it[0] / by, scale) for it in found[:5])
        unit: Literal["", "percent", "points"] = (
            "" if not scale.percent else "percent" if scale.lift or name == names[1] else "points"
        )
        known = unbiased if found.unbiased_row else None
        return Total(
            name,
            problem.level,
            observed,
            estimate,
            lower,
            upper,
            known,
            guarantee,
            row,
            bool(found.conflict[0]),
            signed,
            unit,
        )

    return divided(f"{names[0]} of the {count} selected{signed}", 1), divided(names[1], count or np.nan)


def _guarantee(found: Totals, problem: Problem) -> str:
    if found.kernel[0] and found.unbiased_row:
        claim = (
            f"The interval is that of a nearly unbiased estimate, and covers in about {problem.level} "
            f"of studies"
        )
        return guarantees.sentence(claim, found.unbiased_row, guarantees.assumed(problem))
    if found.joint_row is None:
        return f"The interval adds up limits that the method says cover together at {problem.level}."
    chance = guarantees.chance(found.joint_row, problem.level)
    claim = f"The interval adds up limits that cover together with probability {chance}"
    return guarantees.sentence(claim, found.joint_row, guarantees.assumed(problem))


def _reported(value: float, scale: Scale) -> float:
    if scale.ratio and np.log(sys.float_info.max) < (value if scale.lift else abs(value)) < np.inf:
        return Context(prec=15, Emax=10**15, Emin=-(10**15), traps=[]).exp(Decimal(value))  # type: ignore[return-value]
    return float(scale.report(value))
