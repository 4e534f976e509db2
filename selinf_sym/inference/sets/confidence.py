"""From estimates to one set that holds the means of all those selected."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._validate import SELECTIONS, choice, public
from ...reading import competing
from ...selection import Picks
from ..method import Method
from ..methods.balls import ball_radius
from ..problem import read_problem
from ..procedure import combine, default, find
from ..results.sentences import tie_notes
from .result import ConfidenceSet


@public
def confidence_set(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    k: int = 1,
    alpha: float = 0.05,
    method: str | Method | Callable[..., Any] = "proved",
    select: str = "largest",
    df: float | None = None,
    tau: float | None = None,
    m: int | None = None,
    labels: Any = None,
    items: Any = None,
) -> ConfidenceSet:
    """Return a ball or ellipsoid for the means of the k items that rank highest.

    By default it is centred at the observed values and holds all k means with probability at least
    1 - alpha, whatever they are. The errors must be independent and normal.

    Parameters
    ----------
    x, se, cov, labels, items
        As in `infer`. A covariance, or a fitted model, is refused unless its errors are uncorrelated.
        So are counts and small samples, whose errors are not normal.
    k : int
        How many items are selected.
    alpha : float
    method : str, Method or callable
        A method of `radius`; `proved` takes the bound that is valid for the standard errors and the
        selection. Or a set from chapter 4 of Bolotskikh (2016), which has no guaranteed coverage:
        `recentred`, `normal_bayes`, `eb_normal`, `eb_horseshoe` or `qiu_hwang`. Or your own.
    select : {"largest", "smallest", "absolute"}
    df : float, optional
        Degrees of freedom, if the standard errors share a factor that was estimated independently of x.
    tau : float, optional
        The prior's scale: in the units of x for `normal_bayes`, in standard errors for `eb_horseshoe`.
    m : int, optional
        The order of the `cubature` method.

    Returns
    -------
    ConfidenceSet

    Raises
    ------
    ValueError
        If the method is not valid for the input, or its radius is undefined for these data.

    Examples
    --------
    Of two items, the winner needs no correction:

    >>> region = confidence_set({"a": 1.0, "b": 5.0}, 2.0)
    >>> region.label.tolist(), region.center, region.semi_axes.round(4)
    (['b'], array([5.]), array([3.9199]))
    >>> region.contains([1.1]), region.contains([1.0])
    (True, False)
    """
    data = competing(x, se, cov=cov, labels=labels, items=items, df=df)
    if data.groups is not None:
        raise ValueError(
            "a confidence set is for one contest, and these estimates are in groups. Use infer()."
        )
    select = choice("select", select, SELECTIONS)
    noise, problem = data.noise, read_problem(data.noise, k=k, alpha=alpha, select=select, tau=tau, m=m)
    maker = find("region", method, "method") or default("region", problem)
    procedure, rule = combine(problem, maker, None), problem.selection
    picks = rule.pick(data.x[None], noise)
    chosen, ties = rule.break_ties(picks.index[0], picks.score[0], data)
    made = procedure(data.x[None], Picks.full(chosen[None]))
    if np.isnan(made.center + made.semi_axes).any():
        when = f" when {maker.undefined(problem)}, as" if maker.undefined else ""
        raise ValueError(
            f"the radius of {maker.name} is undefined{when} here. The default method, proved, always has one."
        )
    notes = [*data.notes, *tie_notes(ties)]
    if maker is default("region", problem) and not (noise.equal and rule.direction):
        cause = "selection is by absolute value" if noise.equal else "the standard errors differ"
        notes.append(f"The radius is that of any_selection, because {cause}.")
    guarantee = maker.promise(problem)
    # The title heads the plot too, which has no room for the guarantee itself.
    caveat = " (no guarantee)" if guarantee.startswith("None") else ""
    return ConfidenceSet(
        rank=np.arange(1, chosen.size + 1),
        index=data.index[chosen],
        label=data.labels[chosen],
        observed=data.scale.report(data.x[chosen]),
        se=noise.se[chosen],
        center=data.scale.report(made.center[0]),
        semi_axes=made.semi_axes[0],
        naive_semi_axes=ball_radius(problem.p, chosen.size, problem.alpha, "naive", df=noise.df)
        * noise.se[chosen],
        method=maker.name,
        title=f"{problem.level} {maker.name} set{caveat} for {problem.subject}",
        guarantee=guarantee,
        notes=tuple(notes),
        scale=data.scale,
        quantity=data.quantity,
    )
