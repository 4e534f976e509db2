"""What a reader of `infer`'s table should know, beyond the guarantee."""

from collections.abc import Sequence

import numpy as np

from ...model import Estimates
from ...selection import TIES_SHOWN, listing
from ..contests import Solved
from ..methods.conditional import NEAR_TIE
from ..shrinkage import Posterior


def tie_notes(ties: Sequence[str]) -> list[str]:
    """Return the note, if any, on the ties that a rule found."""
    shown = (
        ties
        if len(ties) <= TIES_SHOWN + 1
        else [*ties[:TIES_SHOWN], f"further ties: {len(ties) - TIES_SHOWN}"]
    )
    return [f"Ties are broken by label: {'; '.join(shown)}."] if ties else []


def notes(
    data: Estimates, solved: Sequence[Solved], shared: Posterior | None, rows: dict[str, np.ndarray], p: int
) -> list[str]:
    """Return the notes for these contests of p items in all, whose table has these columns."""
    procedures, labels = [part.procedure for part in solved], data.labels[rows["position"]]
    found, count = [*data.notes, *tie_notes([tie for part in solved for tie in part.ties])], labels.size
    if procedures[0].problem.k is None:
        verb = "was" if count == 1 else "were"
        found.append(f"{count} of {p} items {verb} selected." if count else "No item was selected.")
    if not count:
        return found
    found += [shared.note] if shared else []
    for each in [] if shared else procedures:
        assert each.method
        found.append(each.estimator.promise(each.problem) if each.estimator else each.method.estimate)
    if rows["moved"].any():
        moved = listing(labels[rows["moved"]])
        found.append(f"The estimate is moved to the nearest end of the interval for {moved}.")
    if rows["near_tie"].any():
        found.append(
            f"A near-tie, within {NEAR_TIE} standard errors, drives the result for "
            f"{listing(labels[rows['near_tie']])}. The default method is not sensitive to near-ties."
        )
    others = sum(
        each.problem.selection.replaced_by_z(each.x, each.problem.noise, each.batch.picks) for each in solved
    )
    if 2 * others > count:
        which = f"{others} of the {count} selected" if count > 1 else "the item selected"
        found.append(f"Ranking by size favours noisy items here: rank_by='z' would replace {which}.")
    return list(dict.fromkeys(found))
