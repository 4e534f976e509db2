"""From solved contests to the one result that `infer` returns."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..data import Estimates, Scale
from ..selection import listing
from .contests import Solved
from .methods import naive
from .notes import notes
from .result import Inference, Total
from .shrinkage import replication
from .totals import Outcome, totals

ON_SCALE = ("observed", "estimate", "lower", "upper", "naive_lower", "naive_upper")


def report(data: Estimates, solved: Sequence[Solved]) -> Inference:
    """Return the result, with the rows of each group together."""
    rows, *others = map(_rows, solved)
    if others:
        order = np.argsort(np.concatenate([part["place"] for part in (rows, *others)]), kind="stable")
        rows = {name: np.concatenate([part[name] for part in (rows, *others)])[order] for name in rows}
    count = rows["rank"].size
    if np.isnan(rows["lower"] + rows["estimate"] - rows["upper"]).any() or np.isinf(rows["estimate"]).any():
        raise ValueError("a method of your own must give a finite estimate, and limits that are not NaN.")
    if (rows["lower"] > rows["upper"]).any():
        raise ValueError("a method of your own must give the lower limits first, and then the upper.")

    outcomes = [part.outcome for part in solved]
    problem = outcomes[0].procedure.problem
    methods = {each.method.name: (each.method, each.problem) for each, _, _ in outcomes[::-1] if each.method}
    guarantee = " ".join(dict.fromkeys(method.promise(posed) for method, posed in methods.values()))
    name, subject = listing(sorted(methods)), problem.subject
    if data.groups is not None:
        subject = problem.selection.describe(f"each of {data.groups.names.size} groups")
        guarantee = f"Within each group, not across them: {guarantee[:1].lower()}{guarantee[1:]}"
    p = sum(len(each.x) * each.procedure.problem.p for each in outcomes)
    return Inference(
        **{name: rows[name] for name in ("rank", "index", "label", "se")},
        **{name: data.scale.report(rows[name]) for name in ON_SCALE},
        replication=rows.get("replication"),
        group=None if data.groups is None else data.groups.names[rows["place"]],
        scale=data.scale,
        quantity=data.quantity,
        method=name,
        alpha=problem.alpha,
        cover=problem.cover,
        select=problem.selection.side,
        p=p,
        title=f"{problem.level} {name} interval{'s' * (count != 1)} for {subject}",
        guarantee=guarantee,
        notes=tuple(notes(solved, rows, p)),
        _add_up=None
        if problem.hits_only
        else partial(_add_up, outcomes, data.scale, count, data.independent_groups),
    )


def _rows(part: Solved) -> dict[str, Any]:
    """Return the columns of the table, with a row for each pick."""
    procedure, x, batch = part.outcome
    problem, picks = procedure.problem, batch.picks
    ranks, usual = problem.selection.ranks, naive.limits(x, picks, problem)
    columns = {
        "place": part.places[:, None],
        "rank": np.arange(1, picks.index.shape[1] + 1) if ranks is None else ranks,
        "index": part.picked("index"),
        "label": part.picked("labels"),
        "observed": picks.take(x),
        "se": picks.take(problem.noise.se),
        "estimate": batch.estimate,
        "lower": batch.lower,
        "upper": batch.upper,
        "naive_lower": usual.lower,
        "naive_upper": usual.upper,
        "moved": False if batch.moved is None else batch.moved,
        "near_tie": False if batch.near_tie is None else batch.near_tie,
    }
    if part.members[0].new_se is not None:
        columns["replication"] = chances = np.zeros(picks.index.shape)
        for row in np.flatnonzero(picks.count).tolist():
            member, index = part.members[row], picks.index[row]
            errors = member.new_se if member.new_se is None else member.new_se[index]
            chances[row] = replication(
                member.x, member.noise, index, errors, problem.alpha, problem.selection.by_z
            )
    return {name: _flat(values, picks.kept) for name, values in columns.items()}


def _flat(values: Any, kept: Any) -> Any:
    return (values if np.shape(values) == kept.shape else np.full(kept.shape, values))[kept]


def _add_up(outcomes: Sequence[Outcome], scale: Scale, count: int, independent: bool) -> tuple[Total, Total]:
    problem = outcomes[0].procedure.problem
    found = totals(outcomes, lambda rows: np.concatenate(rows)[:, None], independent)
    *numbers, stein = (part[0] for part in found)
    if stein:
        claim = (
            f"The estimate is nearly unbiased, and the interval covers in about {problem.level} of studies"
        )
    else:
        claim = f"The interval adds up limits that cover together with probability at least {problem.level}"
    assumed = problem.noise.assumptions(independent=True)
    grouped = "" if len(outcomes) == len(outcomes[0].x) == 1 else " The groups must be independent."
    guarantee = f"{claim}, whatever the means are, {assumed}.{grouped * bool(stein)}"
    names = ("Product", "Geometric mean") if scale.ratio else ("Total", "Average")
    signed = "" if problem.selection.direction else ", each in its observed direction"

    def divided(name: str, by: float) -> Total:
        observed, estimate, lower, upper = scale.report(np.divide(numbers, by)).tolist()
        return Total(name, problem.level, observed, estimate, lower, upper, guarantee)

    return divided(f"{names[0]} of the {count} selected{signed}", 1), divided(names[1], count or np.nan)
