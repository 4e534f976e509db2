"""From solved contests to the one result that `infer` returns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..._validate import Mask
from ...model import Estimates
from ...selection import listing
from .. import guarantees
from ..contests import Solved
from ..methods import naive
from ..problem import Problem, percentage
from ..shrinkage import Posterior, posterior
from ..validity import Row
from .notes import notes
from .result import Inference
from .total import report_totals

ON_SCALE = ("observed", "estimate", "lower", "upper", "naive_lower", "naive_upper")


def report(data: Estimates, solved: Sequence[Solved], shared: Posterior | None, alpha: float) -> Inference:
    """Return the result, with the rows of each group together. `shared` gave the default estimates."""
    rows = _table(data, solved)
    count, at = rows["rank"].size, rows["position"]
    if np.isnan(rows["lower"] + rows["estimate"] - rows["upper"]).any() or np.isinf(rows["estimate"]).any():
        raise ValueError("a method of your own must give a finite estimate, and limits that are not NaN.")
    if (rows["lower"] > rows["upper"]).any():
        raise ValueError("a method of your own must give the lower limits first, and then the upper.")
    p = sum(len(each.x) * each.problem.p for each in solved)
    problem = replace(solved[0].problem, noise=data.noise, alpha=alpha)
    name = listing(sorted({each.procedure.method.name for each in solved if each.procedure.method}))
    promised = [
        it.procedure.method.row(it.problem)
        for it in solved
        if it.procedure.method and it.procedure.method.row
    ]
    row, replication = guarantees.weakest(promised) if promised else None, None
    if data.new_se is not None and count:
        replication = (shared or posterior(data)).replication(at[None], data.new_se[at], alpha)[0]
    return Inference(
        rank=rows["rank"],
        index=data.index[at],
        label=data.labels[at],
        se=data.se[at],
        **{name: data.scale.report(rows[name]) for name in ON_SCALE},
        replication=np.empty(0) if data.new_se is not None and not count else replication,
        group=None if data.groups is None else data.groups.names[data.groups.codes[at]],
        scale=data.scale,
        quantity=data.quantity,
        method=name,
        alpha=alpha,
        cover=problem.cover,
        select=problem.selection.side,
        p=p,
        row=row,
        title=f"{problem.level} {name} interval{'s' * (count != 1)} for {_subject(data, problem, p)}",
        guarantee=_guarantee(data, solved, problem, row),
        notes=tuple(notes(data, solved, shared, rows, p)),
        _add_up=None if solved[0].problem.hits_only else partial(report_totals, data, solved, problem),
    )


def _subject(data: Estimates, problem: Problem, p: int) -> str:
    if data.groups is None or data.groups.names.size == 1:
        return problem.subject
    groups = f"{data.groups.names.size} groups"
    return problem.selection.describe(f"each of {groups}" if problem.codes is None else f"{p} in {groups}")


def _guarantee(data: Estimates, solved: Sequence[Solved], problem: Problem, row: Row | None) -> str:
    """Return a sentence that is true of all the contests."""
    methods = [(each.procedure.method, each.problem) for each in solved if each.procedure.method]
    if row:
        sentence = guarantees.promise(row, problem)
    else:
        sentence = " ".join(dict.fromkeys(method.promise(posed) for method, posed in methods))
    if not data.codes.any() or sentence.startswith("None"):
        return sentence
    lowered = sentence[:1].lower() + sentence[1:]
    if not problem.k and (row or methods[0][0].joint):
        return f"Over all the groups: {lowered}"
    share = f" So on average at most {percentage(100 * problem.alpha)} of all the intervals miss."
    return f"Within each group, not across them: {lowered}{share * bool(row)}"


def _table(data: Estimates, solved: Sequence[Solved]) -> dict[str, np.ndarray]:
    """Return the columns of the table, with a row for each pick."""
    parts = list(map(_columns, solved))
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if data.groups is None:
        return rows
    codes = data.groups.codes[rows["position"]]
    order = np.argsort(codes, kind="stable")
    rows, codes = {name: column[order] for name, column in rows.items()}, codes[order]
    return (
        rows
        if solved[0].problem.k
        else rows | {"rank": np.arange(codes.size) - codes.searchsorted(codes) + 1}
    )


def _columns(part: Solved) -> dict[str, np.ndarray]:
    batch, picks, ranks = part.batch, part.batch.picks, part.problem.selection.ranks
    usual = naive.limits(part.x, picks, part.problem)
    columns = {
        "position": part.positions,
        "rank": np.arange(1, picks.index.shape[1] + 1) if ranks is None else ranks,
        "observed": picks.take(part.x),
        "estimate": batch.estimate,
        "lower": batch.lower,
        "upper": batch.upper,
        "naive_lower": usual.lower,
        "naive_upper": usual.upper,
        "moved": False if batch.moved is None else batch.moved,
        "near_tie": False if batch.near_tie is None else batch.near_tie,
    }
    return {name: _flat(values, picks.kept) for name, values in columns.items()}


def _flat(values: ArrayLike, kept: Mask) -> np.ndarray:
    return np.broadcast_to(values, kept.shape)[kept]
