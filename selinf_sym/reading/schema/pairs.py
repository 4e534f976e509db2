"""Tables with a control and its treatments side by side, so that each row is a contest."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..._validate import Indices
from ...model import Estimates, Groups
from ...model.dependence import Independent, Noise, Unknown
from ...model.labels import factorize
from ...model.laws.counts import from_counts
from ...model.laws.means import with_own_df
from ..files.sheet import Sheet
from ..given import Given
from ..vocabulary import WORDS, is_a
from .columns import Found
from .estimates import load_estimates
from .headings import Headings
from .schema import MEASURES, WAYS, Schema

CONTROLS = WORDS["headings"]["control"]


def pair_columns(it: Headings) -> tuple[Found, str] | None:
    """Return each role's column for each arm, the control's first, and the way to their errors."""
    offered = dict.fromkeys(each.stem for at in it.free for each in it.meanings(at) if each.stem)
    for way in "counts", "se", "sd", "sample_variance", "variance":
        free = [role for role in WAYS[way] if role not in it.named]
        stems = [
            stem for stem in offered if free and all(len(it.holding(role, [stem])) == 1 for role in free)
        ]
        stems.sort(key=lambda stem: stem != next((word for word in CONTROLS if word in offered), ""))
        found = {role: it.named[role] for role in WAYS[way] if role in it.named}
        found |= {role: [it.holding(role, [stem])[0] for stem in stems] for role in free}
        arms = {len(columns) for columns in found.values()}
        if len(arms) == 1 and min(arms) > 1 and (not stems or stems[0] in CONTROLS):
            sizes = it.named.get("n") or [at for stem in stems for at in it.holding("n", [stem])]
            of_means = way != "counts" and is_a("mean", it.header.cells[found["estimate"][0]])
            return found | ({"n": sizes} if of_means and len(sizes) in arms else {}), way
    return None


def one_arm(schema: Schema, arm: int) -> Schema:
    """Return the schema of the table that has only this arm's columns."""
    columns = {
        role: names[arm : arm + 1] if role in MEASURES else names for role, names in schema.columns.items()
    }
    return replace(schema, columns=columns, dependence=None, include=tuple({*schema.include} - {"control"}))


def load_pairs(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return the differences from each row's control, which keep their arms."""
    if given.has_errors or given.by is not None or "by" in schema.columns:
        raise ValueError("each row is a contest with its own errors: drop by=, se= and cov=, or use where=.")
    titles = schema.columns[WAYS[str(schema.errors)][0]]
    sheet.note(f"each row is a contest, whose control is under {titles[0]!r}.")
    arms = [load_estimates(sheet, one_arm(schema, at), given) for at in range(len(titles))]
    rows = reduce(np.intersect1d, [it.index for it in arms])
    arms = [it.subset(it.index.searchsorted(rows)) for it in arms]
    names = ["control", "treatment"] if len(arms) == 2 else ["control", *titles[1:]]
    repeated = arms[-1].subset(each := np.repeat(np.arange(rows.size), len(arms)))
    noise = _side_by_side(arms)
    if schema.dependence == "unknown":
        noise = Contests(noise.se, df=noise.df, law=noise.law)
    data = replace(
        repeated,
        x=np.ravel([it.x for it in arms], "F"),
        noise=noise,
        labels=np.array(names, object)[np.arange(each.size) % len(arms)],
        notes=tuple(sheet.notes),
        scale=replace(repeated.scale, name="rate" if repeated.scale.rate else "mean"),
        groups=Groups(*factorize(repeated.labels)),
    )
    return data.against(np.arange(0, each.size, len(arms)))


def _side_by_side(arms: list[Estimates]) -> Noise:
    laws = [it.noise.law for it in arms]
    if counts := [law.counts for law in laws if law and law.counts]:
        return from_counts(*np.stack(counts, axis=-1).reshape(2, -1))[1]
    df = [np.broadcast_to(getattr(law, "df", np.inf), len(arms[0])) for law in laws]
    return with_own_df(np.ravel([it.se for it in arms], "F"), np.ravel(df, "F")).with_df(arms[0].noise.df)


@dataclass(frozen=True, eq=False)
class Contests(Independent):
    """Arms that are independent within each contest, where the contests may depend on each other."""

    def against(self, controls: Indices, kept: Indices) -> Noise:
        differences = super().against(controls, kept)
        return Unknown(differences.se, df=differences.df, law=differences.law)
