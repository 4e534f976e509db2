"""From solved contests to the one result that `infer` returns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..._validate import Floats, Indices
from ...model import Estimates
from ...selection import listing
from .. import guarantees
from ..contests import Solved
from ..methods import naive
from ..p_values import adjusted
from ..shrinkage import Posterior, posterior
from ..targets import Estimator
from ..validity import Row
from . import sentences
from .result import Inference
from .total import report_totals

ON_SCALE = ("observed", "estimate", "lower", "upper", "naive_lower", "naive_upper")


def report(data: Estimates, solved: Sequence[Solved], shared: Estimator | None, alpha: float) -> Inference:
    """Return the result, with the rows of each group together. `shared` gave the default estimates."""
    rows, order = _table(data, solved)
    _check(rows)
    at, p, row = rows["position"], sum(len(each.x) * each.problem.p for each in solved), _row(solved)
    # The problem of the whole call, for its words alone.
    target = solved[0].problem.target and replace(solved[0].problem.target, members=None)
    problem = replace(solved[0].problem, noise=data.noise, alpha=alpha, target=target)
    shown = target.second if target and target.kind == "outcome" else data
    name = listing(sorted({each.method.name for each in solved}))
    estimates = sentences.on_estimates(solved, shared) if at.size else []
    return Inference(
        rank=rows["rank"],
        index=data.index[at],
        label=data.labels[at],
        se=rows["se"],
        **{name: shown.scale.report(rows[name]) for name in ON_SCALE},
        first=data.scale.report(data.x[at]) if target else None,
        followup=data.scale.report(target.values()[0, at]) if target and shown is data else None,
        replication=_replication(data, shared, at, alpha),
        group=None if data.groups is None else data.groups.names[data.groups.codes[at]],
        scale=shown.scale,
        quantity=shown.quantity,
        method=name,
        alpha=alpha,
        cover=problem.cover,
        select=problem.selection.side,
        p=p,
        row=row,
        title=sentences.title(data, problem, name, at.size, p),
        guarantee=sentences.guarantee(data, solved, problem, row),
        notes=tuple(dict.fromkeys(sentences.notes(data, solved, rows, estimates))),
        _routine=tuple(estimates if shared else ()),
        _conditions=sentences.conditions(problem, row),
        _words=sentences.words(data, shown, problem, p, row is not None or solved[0].method.joint),
        _add_up=None
        if problem.hits_only or not problem.selection.additive
        else partial(report_totals, data, solved, problem, shown.scale),
        _adjust=partial(_p_values, solved, order, alpha)
        if row or solved[0].method.joint or name == "naive"
        else None,
    )


def _row(solved: Sequence[Solved]) -> Row | None:
    """Return the row of the table of guarantees that is true of all the contests, if they have any."""
    rows = [each.method.row(each.problem) for each in solved if each.method.row]
    return guarantees.weakest(rows) if rows else None


def _check(rows: dict[str, np.ndarray]) -> None:
    if np.isnan([rows["lower"], rows["upper"]]).any() or not np.isfinite(rows["estimate"]).all():
        raise ValueError("a method of your own must give a finite estimate, and limits that are not NaN.")
    if (rows["lower"] > rows["upper"]).any():
        raise ValueError("a method of your own must give the lower limits first, and then the upper.")


def _replication(data: Estimates, shared: Estimator | None, at: Indices, alpha: float) -> Floats | None:
    if data.new_se is None or not at.size:
        return None if data.new_se is None else np.empty(0)
    fitted = shared if isinstance(shared, Posterior) else posterior(data)
    return fitted.replication(at[None], data.new_se[at], alpha)[0]


def _p_values(solved: Sequence[Solved], order: Indices, alpha: float) -> Floats:
    return np.concatenate([adjusted(each, alpha) for each in solved])[order]


def _table(data: Estimates, solved: Sequence[Solved]) -> tuple[dict[str, np.ndarray], Indices]:
    """Return the columns of the table, with a row for each pick, and the order that those were put in."""
    parts = list(map(_columns, solved))
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if data.groups is None:
        return rows, np.arange(rows["rank"].size)
    codes = data.groups.codes[rows["position"]]
    order = np.argsort(codes, kind="stable")
    rows, codes = {name: column[order] for name, column in rows.items()}, codes[order]
    if not solved[0].problem.k:
        rows["rank"] = np.arange(codes.size) - codes.searchsorted(codes) + 1
    return rows, order


def _columns(part: Solved) -> dict[str, np.ndarray]:
    batch, picks, ranks = part.batch, part.batch.picks, part.problem.selection.ranks
    usual = naive.limits(part.x, picks, part.problem)
    columns = {
        "position": part.positions,
        "rank": np.arange(1, picks.index.shape[1] + 1) if ranks is None else ranks,
        "observed": usual.estimate,
        "se": picks.take(part.problem.shown_noise.se),
        "estimate": batch.estimate,
        "lower": batch.lower,
        "upper": batch.upper,
        "naive_lower": usual.lower,
        "naive_upper": usual.upper,
        "moved": False if batch.moved is None else batch.moved,
        "near_tie": False if batch.near_tie is None else batch.near_tie,
    }
    return {name: np.broadcast_to(values, picks.kept.shape)[picks.kept] for name, values in columns.items()}
