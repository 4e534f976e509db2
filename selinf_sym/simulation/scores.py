"""The measures of each draw. A NaN leaves that draw out of the measure's mean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import gammainccinv

from .._validate import Floats
from ..inference.contests import Solved
from ..inference.parts.ellipsoids import Ellipsoids
from ..inference.totals import add, totals
from ..kernels import bayes_set
from ..model import Estimates


def score(outcomes: Sequence[Solved], truths: Sequence[Floats]) -> dict[str, Floats]:
    """Return each measure: of shape (draws,), or (k, draws) if it is by rank. Contests count equally."""
    parts = [_score(outcome, truth) for outcome, truth in zip(outcomes, truths, strict=True)]
    if len(parts) == 1:
        return parts[0]
    stacks = {name: np.array([part[name] for part in parts]) for name in parts[0]}
    scores = {name: np.nansum(stack, axis=0) / (stack == stack).sum(axis=0) for name, stack in stacks.items()}
    return scores | {"undefined": stacks["undefined"].max(axis=0)}


def _score(outcome: Solved, truth: Floats) -> dict[str, Floats]:
    problem, batch = outcome.problem, outcome.batch
    kept, count = batch.picks.kept, batch.picks.count[:, 0]
    estimate = batch.center if batch.estimate is None else batch.estimate
    scores: dict[str, Any] = {} if problem.k else {"selected": count}
    each: dict[str, Floats] = {}
    if batch.center is not None:
        sets = Ellipsoids(batch.center, np.where(np.isnan(batch.center), np.nan, batch.semi_axes))
        log_volume, each["length"] = sets.log_volume(), 2 * sets.semi_axes
        scores |= {"coverage": sets.contains(truth), "size": np.exp(log_volume)}
    elif batch.lower is not None:
        misses = kept & ~((batch.lower <= truth) & (truth <= batch.upper))
        each["length"] = np.maximum(batch.upper - batch.lower, 0)
        log_volume = np.log(each["length"]).sum(-1)
        scores |= {"coverage": ~misses.any(-1), "false_coverage": misses.sum(-1) / np.maximum(count, 1)}
        scores |= {"coverage_by_rank": ~misses.T} if problem.k else {}
    if "length" in each and problem.k:
        # The b of (4.6).
        log_price = bayes_set.log_volume_price(
            problem.k, np.sqrt(2 * gammainccinv(problem.k / 2, problem.alpha))
        )
        log_unit = np.log(batch.picks.take(problem.noise.se)).sum(-1)
        scores["loss"] = np.exp(log_price + log_volume - log_unit) - scores["coverage"]
    if estimate is not None:
        each |= {"bias": estimate - truth, "mse": (estimate - truth) ** 2}
    for name, values in each.items():
        scores[name] = values.sum(-1, where=kept) / count
        scores |= {f"{name}_by_rank": values.T} if problem.k else {}
    if batch.lower is not None:
        scores["size"] = scores["length"]
    scores["undefined"] = (count > 0) & np.isnan([scores[name] for name in each if name != "mse"]).any(axis=0)
    return {name: np.asarray(values, float, order="C") for name, values in scores.items()}


def score_total(
    data: Estimates, outcomes: Sequence[Solved], truths: Sequence[Floats], alpha: float
) -> dict[str, Floats]:
    """Return the measures of the total of the selected means, over all the contests."""
    truth = sum(add(outcome, means) for outcome, means in zip(outcomes, truths, strict=True))
    found = totals(data, outcomes, alpha)
    return {
        "total": np.asarray(truth),
        "total_observed": found.observed,
        "total_bias": found.estimate - truth,
        "total_coverage": 1.0 * ((found.lower <= truth) & (truth <= found.upper)),
        "total_length": found.upper - found.lower,
    }
