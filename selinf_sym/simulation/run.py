"""Checking the arguments of a simulation, running its chunks and pooling them."""

import sys
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._validate import finite, integer, public, require
from ..inference.contests import arrange
from ..inference.problem import read_problem
from ..inference.procedure import Given
from ..inference.targets import Target, read_followup, read_outcome
from ..model import Estimates
from ..model.dependence import Correlated, square_root
from ..reading import competing
from ..render import progress_bar
from ..selection import Selection
from .contest import procedure_for
from .experiment import Experiment, check_means, draw_means
from .moments import Moments
from .result import ByRank, Estimate, Simulation
from .schedule import run_chunks

MAX_DRAWS = 10**12
# Within this factor of 1, a squared error neither overflows nor underflows.
MAX_SE = 1e100


@public
def simulate(
    theta: Any,
    k: int | None = None,
    *,
    interval: Given = None,
    region: Given = None,
    estimator: Given = None,
    total: bool = False,
    se: Any = None,
    cov: Any = None,
    labels: Any = None,
    control: Any = None,
    versus_mean: bool = False,
    by: Any = None,
    outcome: object = None,
    corr: object = None,
    followup: object = None,
    planned_se: float | None = None,
    ranks: Any = None,
    threshold: float | None = None,
    p_below: float | None = None,
    fdr: float | None = None,
    select: str | Selection | None = None,
    rank_by: str = "estimate",
    alpha: float = 0.05,
    cover: str = "all",
    tau: float | None = None,
    m: int | None = None,
    draws: int = 10_000,
    seed: int = 0,
    executor: Any = None,
    progress: bool | None = None,
) -> Simulation:
    """Measure a procedure on the items selected from x ~ N(theta, cov).

    A procedure is a method's name, "default", a `Method`, or a function `f(x)` or `f(x, se)`. A function gets
    x of shape (draws, p) and answers for all p items in their original order, with arrays that broadcast to
    x. NaN means no answer.
    A function written for one data set is called for each draw, and may return the result of `infer` or
    `confidence_set`.

    Parameters
    ----------
    theta : array_like or callable
        The p means, or `theta(rng, draws)`, which draws an array of shape (draws, p) from a prior.
    k, ranks, threshold, p_below, fdr, select, rank_by, alpha, cover, labels, control, versus_mean, by, tau, m
        As in `infer` and `confidence_set`. With `by`, ranks are measured as a mean over the groups, and
        a threshold over all of them together.
    interval : str, Method or callable, optional
        A method of `infer`, or a function that returns `(lower, upper)`.
    region : str, Method or callable, optional
        A method of `confidence_set`, or a function that returns `(center, semi_axes)`.
    estimator : str, Method or callable, optional
        An estimator of `infer`, or a function that returns estimates. Without it, bias and MSE are those of
        a region's centre, or of the estimate that belongs to an interval method, if it has one.
    total : bool
        Whether to measure the total of the selected means too, as `infer` reports it.
    se, cov : array_like, optional
        The standard errors, 1 by default, or a covariance.
    outcome, corr : array_like, optional
        The means of another outcome, with the same standard errors or as `Estimates` with their own, and the
        correlation of each item's two errors. The measures are then of that outcome.
    followup, planned_se : array_like, optional
        The standard errors of a follow-up of the selected items, and the one that was planned.
    draws, seed : int
        With the same `draws`, `seed`, `theta` and `se`, all procedures see the same data.
    executor : concurrent.futures.Executor, optional
        Where to run the chunks. The result is the same, to the last bit, with any number of workers.
    progress : bool, optional
        Whether to show a bar on standard error; by default, if that is a terminal.

    Returns
    -------
    Simulation
        Coverage, size, loss, bias and mean squared error, each a float with a standard error `.se`.

    Examples
    --------
    The larger of two equal means is overestimated by 1/sqrt(pi) = 0.564:

    >>> bias = simulate([0, 0], estimator="naive", draws=100_000).bias
    >>> round(bias, 2), round(bias.se, 3)
    (0.56, 0.003)
    """
    draws, seed = integer("draws", draws, 2, MAX_DRAWS), integer("seed", seed)
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TypeError(f"executor must be a concurrent.futures executor, got {executor!r}.")
    if interval is None and region is None and estimator is None and not total:
        raise ValueError("say what to simulate with interval=, region=, estimator= or total=True.")
    if region is not None and (interval is not None or total):
        other = "total" if interval is None else "interval"
        raise ValueError(f"give {other} or region, not both. With one seed, two calls see the same draws.")
    arms = _read_arms(theta, se, cov, seed)
    everyone = None if labels is None else np.ones(arms.x.size, bool)
    data = competing(arms, labels=labels, items=everyone, control=control, versus_mean=versus_mean, by=by)
    rule: dict[str, Any] = {
        "k": k,
        "ranks": ranks,
        "threshold": threshold,
        "p_below": p_below,
        "fdr": fdr,
        "select": select.bound(data) if isinstance(select, Selection) else select,
    }
    pose = partial(read_problem, **rule, rank_by=rank_by, alpha=alpha, cover=cover, tau=tau, m=m)
    choose = partial(
        procedure_for, means=data.x, interval=interval, region=region, estimator=estimator, total=total
    )
    contests = arrange(data, pose, choose, None, _target(data, outcome, corr, followup, planned_se))
    root = square_root(arms.noise.correlation()) if isinstance(arms.noise, Correlated) else None
    means = theta if callable(theta) else arms.x
    experiment = Experiment(means, arms.noise.se, root, data, contests, float(alpha), total, draws, seed)

    sums: dict[str, Moments] = {}
    with (
        progress_bar("Simulating", experiment.chunks, progress) as advance,
        closing(
            run_chunks(experiment, experiment.chunks, arms.x.size ** (1 + (root is not None)), executor)
        ) as results,
    ):
        for result in results:
            sums = {name: sums[name] + moments for name, moments in result.items()} if sums else result
            advance()
    return _report(experiment, sums)


def _read_arms(theta: Any, se: Any, cov: Any, seed: int) -> Estimates:
    """Return the means, or one draw of them, with their errors."""
    if isinstance(theta, Estimates):
        raise ValueError(
            "simulate draws normal errors about means that you choose: pass theta=data.x and se=data.se. For "
            "counts or small samples, draw the data yourself and call infer."
        )
    if callable(theta):
        theta = draw_means(theta, np.random.default_rng(seed), 1)[0]
    means = finite("theta", list(theta.values()) if isinstance(theta, dict) else theta)
    if means.ndim != 1 or not means.size:
        raise ValueError(f"theta must hold one mean for each item, got shape {means.shape}.")
    # Every item competes, whatever its label.
    items = np.ones(means.size, bool) if hasattr(theta, "keys") else None
    arms = competing(theta, 1 if se is None and cov is None else se, cov=cov, items=items)
    if arms.noise.kind == "unknown":
        raise ValueError("simulate must know the correlations in order to draw: give cov= as a matrix.")
    usable = (arms.noise.se >= 1 / MAX_SE) & (arms.noise.se <= MAX_SE)
    require("se", arms.noise.se, usable, f"between {1 / MAX_SE:g} and {MAX_SE:g}")
    check_means(means, arms.noise.se)
    return arms


def _target(
    data: Estimates, outcome: object, corr: object, followup: object, planned_se: object
) -> Target | None:
    """Return the target for these arguments of `simulate`, with the true means in place of its values."""
    arms = data.arms

    def like(means: object, se: object) -> Estimates:
        if finite("outcome", getattr(means, "x", means)).shape != arms.x.shape:
            raise ValueError(f"outcome must hold a mean for each of the {len(arms)} items.")
        read = means if isinstance(means, Estimates) else competing(finite("outcome", means), se)
        if not read.noise.independent or not read.noise.normal:
            raise ValueError("simulate draws a second measurement with independent normal errors.")
        return replace(read, labels=arms.labels, groups=arms.groups).compared_as(data)

    if outcome is None:
        return None if followup is None else read_followup(data, like(arms.x, followup), planned_se)
    if followup is not None or corr is None or not arms.noise.independent or np.ndim(corr) > 1:  # type: ignore[arg-type]
        raise ValueError(
            "to draw an outcome, simulate needs independent items, corr= for each, and no followup=."
        )
    return read_outcome(data, like(outcome, arms.se), corr)


def _report(experiment: Experiment, sums: dict[str, Moments]) -> Simulation:
    draws, procedure = experiment.draws, experiment.contests[0].procedure
    problem, methods = procedure.problem, [method for method, _ in procedure.computations]
    undefined = round(draws * float(sums.pop("undefined").value[0]))
    measures: dict[str, Any] = {
        name: ByRank(each.value, each.se) if name.endswith("_by_rank") else Estimate(*each.value, *each.se)
        for name, each in sums.items()
    }
    notes = []
    if undefined:
        causes = dict.fromkeys(method.undefined(problem) for method in methods if method.undefined)
        cause = ", or ".join(causes) or "the method returned NaN"
        notes.append(
            f"There was no answer in {undefined} of {draws} draws, where {cause}. "
            "They count as misses in the coverage, and are left out of any mean to which they give no value."
        )
    if "false_coverage" in measures and problem.k != 1:
        each = measures["coverage_by_rank"].value if problem.k else None
        spread = "" if each is None else f" By rank it runs from {each.min():.4f} to {each.max():.4f}."
        notes.append(f"Coverage is of all the intervals together.{spread}")
    bounded = methods[0].kind == "region" and 0 < measures["length"].value < np.inf
    if bounded and not sys.float_info.min <= measures["size"].value < np.inf:
        del measures["size"]
        notes.append("The volume is outside the range of a float; the length of the axes stands for it.")
    groups = len(experiment.contests)
    subject = problem.subject if groups == 1 else problem.selection.describe(f"each of {groups} groups")
    title = f"{', '.join(f'{method.kind} {method.name}' for method in methods)}: {subject}, {draws} draws"
    return Simulation(title, tuple(notes), problem.selection.ranks, draws, undefined, **measures)
