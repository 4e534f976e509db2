"""From the arguments `outcome` and `followup` to a target."""

from dataclasses import replace

import numpy as np

from ...model import Estimates, cross_covariance
from ...reading import competing
from .followup import read_followup
from .outcome import Outcome, in_order, read_outcome, with_correlation
from .target import Target

PAIRED = "Both outcomes come from the same rows, so their correlation is worked out. corr= overrides it."


def read_target(
    data: Estimates,
    compared: dict[str, object],
    relative: bool,
    outcome: object = None,
    corr: object = None,
    followup: object = None,
    planned_se: object = None,
) -> Target | None:
    """Return the target, if any, for the items in `data`, which are not yet `relative`.

    `compared` holds the arguments `control`, `versus_mean` and `by`, which apply to the second measurement
    too.
    """
    for name, value, needs, given in (
        ("corr", corr, "outcome", outcome),
        ("planned_se", planned_se, "followup", followup),
    ):
        if value is not None and given is None:
            raise ValueError(f"{name}= goes with {needs}=.")
    if outcome is None and followup is None:
        return None
    if outcome is not None and followup is not None:
        raise ValueError("give outcome= or followup=, not both.")
    if data.new_se is not None:
        raise ValueError(
            "new_se= is about the first estimates alone: leave it out beside outcome= or followup=."
        )
    first = data.relative() if relative else data
    if followup is not None:
        second = _read("followup", followup, data, compared)
        return read_followup(first, second.relative() if relative else second, planned_se)
    second = in_order(data.arms, _read("outcome", outcome, data, compared).arms).compared_as(data)
    second = second.relative() if relative else second
    if corr is not None or (cov := cross_covariance(first.arms, second.arms)) is None:
        return read_outcome(first, second, corr)
    errors = first.arms.se * second.arms.se if cov.ndim == 1 else np.outer(first.arms.se, second.arms.se)
    found = with_correlation(Outcome(first, second, np.arange(len(first))), (cov / errors).clip(-1, 1))
    return replace(found, second=replace(second, notes=(*second.notes, PAIRED)))


def _read(name: str, source: object, data: Estimates, compared: dict[str, object]) -> Estimates:
    """Read a second measurement. One with no labels or groups of its own goes by position."""
    arms, by = data.arms, compared["by"]
    if isinstance(source, Estimates):
        numbered = source.labels.dtype != object and np.array_equal(source.labels, np.arange(len(source)))
        if numbered and arms.labels.dtype == object and arms.index.max() < len(source):
            source = replace(source.subset(arms.index), labels=arms.labels)
        if source.groups is None and (
            np.array_equal(source.labels, arms.labels) or (numbered and len(source) == len(arms))
        ):
            source = replace(source, labels=arms.labels, groups=arms.groups) if arms.groups else source
        by = None
    try:
        return competing(source, **compared | {"by": by if isinstance(by, str) else None})  # type: ignore[arg-type]
    except ValueError as error:
        hint = " Pass it as ss.read(values, se)." * (
            "se=" in str(error) and isinstance(source, dict | list | np.ndarray)
        )
        raise ValueError(f"in {name}=: {error}{hint}") from error
