"""Checking the arguments of a simulation, running its chunks and pooling them."""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np
from scipy.special import gammainccinv

from .._validate import Floats, finite, integer, require
from ..data.estimates import read_data
from ..data.noise import Noise
from ..inference.procedure import read_problem
from ..kernels import bayes_set
from ..render import progress_bar
from .experiment import Experiment, check_means, draw_means
from .moments import Moments
from .procedures import prepare_procedures
from .result import ByRank, Estimate, Simulation
from .schedule import run_chunks

MAX_DRAWS = 10**12
# Within this factor of 1, a squared error neither overflows nor underflows.
MAX_SE = 1e100

Procedure = str | Callable[..., Any] | None


def simulate(
    theta: Any,
    k: int = 1,
    *,
    interval: Procedure = None,
    region: Procedure = None,
    estimator: Procedure = None,
    se: Any = 1,
    alpha: float = 0.05,
    select: str = "largest",
    ranks: Any = None,
    tau: float | None = None,
    m: int | None = None,
    draws: int = 10_000,
    seed: int = 0,
    executor: Any = None,
    progress: bool | None = None,
) -> Simulation:
    """Measure a procedure on the k items selected from x ~ N(theta, diag(se^2)).

    A procedure is a method's name, or a function `f(x)` or `f(x, se)`. It gets x of shape (draws, p) and
    answers for all p items in their original order, with arrays that broadcast to x. NaN means no answer.
    A function written for one data set is called for each draw, and may return the result of `infer` or
    `confidence_set`.

    Parameters
    ----------
    theta : array_like or callable
        The p means, or `theta(rng, draws)`, which draws an array of shape (draws, p) from a prior.
    k, ranks, alpha, select, tau, m
        As in `infer` and `confidence_set`.
    interval : str or callable, optional
        A method of `infer`, or a function that returns `(lower, upper)`.
    region : str or callable, optional
        A method of `confidence_set`, or a function that returns `(center, semi_axes)`.
    estimator : str or callable, optional
        An estimator of `infer`, or a function that returns estimates. Without it, bias and MSE are those of
        a region's centre, or of the estimate that belongs to an interval method, if it has one.
    se : float or array_like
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
    means, noise = _read_means(theta, se, seed)
    problem = read_problem(noise, k=k, ranks=ranks, alpha=alpha, select=select, tau=tau)
    procedures = prepare_procedures(problem, means, interval, region, estimator, m)
    selected = problem.ranks.size
    log_price = bayes_set.log_volume_price(selected, np.sqrt(2 * gammainccinv(selected / 2, problem.alpha)))
    experiment = Experiment(theta if callable(theta) else means, problem, procedures, log_price, draws, seed)

    totals: dict[str, Moments] = {}
    with (
        progress_bar("Simulating", experiment.chunks, progress) as advance,
        closing(run_chunks(experiment, experiment.chunks, problem.p, executor)) as results,
    ):
        for result in results:
            totals = {name: totals[name] + moments for name, moments in result.items()} if totals else result
            advance()

    given = {"interval": interval, "region": region, "estimator": estimator}
    subject = ", ".join(f"{role} {_name(value)}" for role, value in given.items() if value is not None)
    return _report(f"{subject}: p = {problem.p}, k = {selected}, {draws} draws", experiment, totals)


def _read_means(theta: Any, se: Any, seed: int) -> tuple[Floats, Noise]:
    """Return the means, or one draw of them, and the errors."""
    if callable(theta):
        theta = draw_means(theta, np.random.default_rng(seed), 1)[0]
    means = finite("theta", list(theta.values()) if isinstance(theta, dict) else theta)
    if means.ndim != 1 or not means.size:
        raise ValueError(f"theta must hold one mean for each item, got shape {means.shape}.")
    if se is None or np.ndim(se) > 1:
        raise ValueError("se must be one number or one for each item: the simulated errors are independent.")
    # Every item competes, whatever its label.
    noise = read_data(theta, se, items=np.ones(means.size, bool) if hasattr(theta, "keys") else None).noise
    usable = (noise.se >= 1 / MAX_SE) & (noise.se <= MAX_SE)
    require("se", noise.se, usable, f"between {1 / MAX_SE:g} and {MAX_SE:g}")
    check_means(means, noise.se)
    return means, noise


def _name(procedure: Any) -> str:
    return procedure if isinstance(procedure, str) else getattr(procedure, "__name__", "given")


def _report(title: str, experiment: Experiment, totals: dict[str, Moments]) -> Simulation:
    draws, procedures = experiment.draws, experiment.procedures
    undefined = round(draws * float(totals.pop("undefined").value[0]))
    measures: dict[str, Any] = {
        name: ByRank(each.value, each.se) if name.endswith("_by_rank") else Estimate(*each.value, *each.se)
        for name, each in totals.items()
    }
    notes = []
    if undefined:
        notes.append(
            f"There was no answer in {undefined} of {draws} draws, where {procedures.undefined_when}. "
            "They count as misses in the coverage, and are left out of any mean to which they give no value."
        )
    if procedures.interval is not None and experiment.problem.ranks.size > 1:
        each = measures["coverage_by_rank"].value
        notes.append(
            "Coverage is of all the intervals together. "
            f"By rank it runs from {each.min():.4f} to {each.max():.4f}."
        )
    bounded = procedures.region is not None and 0 < measures["length"].value < np.inf
    if bounded and not sys.float_info.min <= measures["size"].value < np.inf:
        del measures["size"]
        notes.append("The volume is outside the range of a float; the length of the axes stands for it.")
    return Simulation(title, tuple(notes), experiment.problem.ranks, draws, undefined, **measures)
