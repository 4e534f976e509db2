"""From estimates to one set that holds the means of all those selected."""

from typing import Any

import numpy as np

from ...data.estimates import read_data
from ..procedure import read_problem
from ..selection import choose, tie_notes
from .balls import ball_radius
from .methods import prepare_set
from .result import ConfidenceSet


def confidence_set(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    k: int = 1,
    alpha: float = 0.05,
    method: str = "proved",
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
    k : int
        How many items are selected.
    alpha : float
    method : str
        A method of `radius`; `proved` takes the bound that is valid for the standard errors and the
        selection. Or a set from chapter 4 of Bolotskikh (2016), which has no guaranteed coverage:
        `recentred`, `normal_bayes`, `eb_normal`, `eb_horseshoe` or `qiu_hwang`.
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
    data = read_data(x, se, cov=cov, labels=labels, items=items, df=df)
    problem = read_problem(data.noise, k=k, alpha=alpha, select=select, tau=tau)
    rule = prepare_set(method, problem, m)
    chosen, ties = choose(data, problem.ranks, select)
    made = rule.make(data.x[None], chosen[None])
    if np.isnan(made.semi_axes).any():
        raise ValueError(
            f"the radius of {method} is undefined when {rule.undefined_when}, as here. "
            "The default method, proved, always has one."
        )
    notes = [*data.notes, *tie_notes(ties)]
    if method == "proved" and not (data.noise.equal and select != "absolute"):
        cause = "selection is by absolute value" if data.noise.equal else "the standard errors differ"
        notes.append(f"The radius is that of any_selection, because {cause}.")
    naive = ball_radius(problem.p, chosen.size, problem.alpha, "naive", df=data.noise.df)
    # The title heads the plot too, which has no room for the guarantee itself.
    caveat = " (no guarantee)" if rule.guarantee.startswith("None") else ""
    return ConfidenceSet(
        rank=problem.ranks,
        index=data.index[chosen],
        label=data.labels[chosen],
        observed=data.x[chosen],
        se=data.noise.se[chosen],
        center=made.center[0],
        semi_axes=made.semi_axes[0],
        naive_semi_axes=naive * data.noise.se[chosen],
        method=method,
        title=f"{problem.level} {method} set{caveat} for {problem.subject}",
        guarantee=rule.guarantee,
        notes=tuple(notes),
    )
