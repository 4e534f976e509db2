"""The words around `infer`'s table: its title, its guarantee with the conditions of that, and its notes."""

from collections.abc import Sequence

import numpy as np

from ...model import Estimates
from ...selection import TIES_SHOWN, listing
from ...selection.threshold import Significant
from .. import guarantees
from ..contests import Solved
from ..methods.conditional import NEAR_TIE
from ..problem import Problem
from ..targets import Estimator, FollowUp, Outcome
from ..validity import Row
from .conclusion import Words


def title(data: Estimates, problem: Problem, method: str, count: int, p: int) -> str:
    subject = problem.selection.describe(_among(data, problem, p))
    subject = f"another outcome of {subject}" if isinstance(problem.target, Outcome) else subject
    followed = ", with the follow-up" * isinstance(problem.target, FollowUp)
    return f"{problem.level} {method} interval{'s' * (count != 1)} for {subject}{followed}"


def _among(data: Estimates, problem: Problem, p: int) -> str:
    if not data.codes.any():
        return str(p)
    groups = f"{data.codes.max() + 1} groups"
    return f"each of {groups}" if problem.codes is None else f"{p} in {groups}"


def words(data: Estimates, shown: Estimates, problem: Problem, p: int, corrected: bool) -> Words:
    """Return what the conclusion needs, where the choice was made on `data` and the rows report `shown`."""
    rule, scale = problem.selection, shown.scale
    picked = rule.credit(data.scale.name, _among(data, problem, p)) + (
        f", against {data.base}" if data.base else ""
    )
    tested = shown is data and isinstance(rule, Significant)
    base = (
        shown.base or ("1" if scale.ratio and not scale.lift else "0") if tested or shown.has_null else None
    )
    measure = "" if shown is data else scale.name if scale.name != data.scale.name else "other outcome"
    return Words(picked, measure, base, problem.level, corrected, bool(shown.base), data.scale.percent)


def guarantee(data: Estimates, solved: Sequence[Solved], problem: Problem, row: Row | None) -> str:
    """Return a sentence that is true of all the contests."""
    own = (each.method.promise(each.problem) for each in solved)
    sentence = guarantees.promise(row, problem) if row else " ".join(dict.fromkeys(own))
    if not data.codes.any() or sentence.startswith("None"):
        return sentence
    spans = not problem.k and (row or solved[0].method.joint)
    return (
        f"{'Over all the groups' if spans else 'Within each group, not across them'}: "
        f"{sentence[:1].lower()}{sentence[1:]}"
    )


def conditions(problem: Problem, row: Row | None) -> tuple[str, ...]:
    """Return what the guarantee leaves unsaid."""
    if row is None:
        return ()
    found = [
        "The guarantee holds whatever the true values are. Every item that competed must be given, "
        "or counted, and the "
        "rule and the method must have been fixed before the data were seen.",
        f'It is proved under "{row.proof}" in the manual.'
        if row.proof
        else "It is approximate. The manual's table of guarantees has the coverage that was measured.",
    ]
    if problem.k and problem.codes is None and problem.noise.se.size > problem.p:
        found.append(
            "Since every group shows as many rows, the expected share of all the intervals that "
            "miss is at most alpha too."
        )
    if isinstance(problem.target, FollowUp):
        sized = "The follow-up's size must not depend on the first result; if it did, give planned_se=."
        found.append("Every selected item must be followed up, independently and with a fresh control.")
        found += [sized] * (problem.target.planned_se is None)
    return tuple(found)


def tie_notes(ties: Sequence[str]) -> list[str]:
    """Return the note, if any, on the ties that a rule found."""
    shown = (
        ties
        if len(ties) <= TIES_SHOWN + 1
        else [*ties[:TIES_SHOWN], f"further ties: {len(ties) - TIES_SHOWN}"]
    )
    return [f"Ties are broken by label: {'; '.join(shown)}."] if ties else []


def on_estimates(solved: Sequence[Solved], shared: Estimator | None) -> list[str]:
    """Return what the estimates are."""
    if shared is not None:
        return [shared.note]
    estimators = ((each, each.procedure.estimator) for each in solved)
    return [own.promise(each.problem) if own else each.method.estimate for each, own in estimators]


def notes(
    data: Estimates, solved: Sequence[Solved], rows: dict[str, np.ndarray], estimates: list[str]
) -> list[str]:
    """Return what else a reader should know of these contests, whose table has these columns."""
    labels, problem = data.labels[rows["position"]], solved[0].problem
    found = [*data.notes, *tie_notes([tie for part in solved for tie in part.ties]), *problem.selection.notes]
    found += [*(problem.target.notes if problem.target else ()), *estimates]
    if rows["moved"].any():
        found.append(
            f"The estimate is moved to the nearest end of the interval for {listing(labels[rows['moved']])}."
        )
    if any(each.method.name == "followup_alone" for each in solved):
        found.append("The limits come from the follow-up alone. The other columns use both stages.")
    if rows["near_tie"].any():
        found.append(
            f"A near-tie, within {NEAR_TIE} standard errors, drives the result for "
            f"{listing(labels[rows['near_tie']])}. The default method is not sensitive to near-ties."
        )
    replaced = (
        each.problem.selection.replaced_by_z(each.x, each.problem.noise, each.batch.picks) for each in solved
    )
    if problem.k and not data.noise.equal and data.has_null and 2 * (others := sum(replaced)) > labels.size:
        which = f"{others} of the {labels.size} selected" if labels.size > 1 else "the item selected"
        found.append(f"Ranking by size favours noisy items here: rank_by='z' would replace {which}.")
    return found
