"""From estimates to corrected estimates and intervals for those that were selected."""

from collections.abc import Callable
from typing import Any

from .._validate import choice
from ..data.containers import Labels
from ..data.estimates import read_data
from .estimates import MEDIANS, describe
from .methods import METHODS, naive
from .methods.conditional import NEAR_TIE
from .problem import Problem
from .procedure import Batch, prepare
from .result import Inference
from .selection import choose, listing, tie_notes


def infer(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    k: int = 1,
    ranks: Any = None,
    alpha: float = 0.05,
    method: str = "simultaneous",
    estimator: str | Callable[..., Any] | None = None,
    select: str = "largest",
    labels: Any = None,
    items: Any = None,
    control: Any = None,
    df: float | None = None,
    tau: float | None = None,
    seed: int = 0,
) -> Inference:
    """Return corrected estimates and intervals for the items that rank highest.

    The model is x ~ N(mean, cov). A method that is not valid for the input is refused. Results do not depend
    on the order of the items or on their unit. Conditional and hybrid limits are good to 1e-9 of the larger
    of the standard error and their distance from the observation.

    Parameters
    ----------
    x : array_like, dict, Series, DataFrame or statsmodels fit
        One estimate for each of up to 1e7 items: all that competed, not only the winners. A DataFrame has
        columns such as "estimate" and "se". A fit brings its covariance and, if it uses t tests, its `df`.
    se, cov : array_like, optional
        Standard errors of independent estimates, or a covariance of up to 5000 items, which may be singular.
        Give one, unless `x` carries its own. If both it and `x` have labels, they are matched by label.
        With a DataFrame, `se` and `labels` may be the names of its columns.
    k : int
        Report ranks 1 to k.
    ranks : int or sequence of int, optional
        Report these ranks instead, counted from 1.
    alpha : float
        One minus the confidence level, from 1e-15 to 0.999.
    method : str
        "simultaneous" covers all the reported items together, for any input. The others are "conditional",
        "hybrid", "projection", "zoom", "venter", "fcw", "normal_bayes", "npmle" and "naive".
    estimator : str or callable, optional
        "npmle", "normal_bayes", "james_stein", "harmonic", "horseshoe", "cohen_sackrowitz", "truncated_mle",
        "conditional", "hybrid", "naive", or a function of (x, se) that estimates every item. The default is
        the method's own estimate if it has one, and otherwise "npmle", moved into the interval if it falls
        outside.
    select : {"largest", "smallest", "absolute"}
        What ranks first.
    labels : sequence, optional
        The items' names. The default is those that `x` carries, or else positions. Ties are broken by label.
    items : sequence, optional
        The labels of the entries that compete, or a mask. The default is all but an intercept.
    control : label, optional
        An entry to subtract from the others. It does not compete.
    df : float, optional
        The degrees of freedom of an independent estimate of a factor common to all the variances. Pass inf to
        treat a fit's covariance as known.
    tau : float, optional
        The prior's scale: in the unit of `x` for "normal_bayes", and in standard errors for "horseshoe".
    seed : int
        Seeds the one simulated constant, the quantile of the largest error under a general covariance.

    Returns
    -------
    Inference
        Arrays in rank order, with `.guarantee`, `.to_frame()` and `.plot()`. It prints as a table.

    Examples
    --------
    With one item there is no selection to correct.

    >>> result = infer([1.0], 1.0)
    >>> result.lower.round(2), result.upper.round(2)
    (array([-0.96]), array([2.96]))

    The largest of ten reaches 2.85 standard errors down and 1.89 up.

    >>> result = infer(range(10), 1.0)
    >>> result.index, result.lower.round(2), result.upper.round(2)
    (array([9]), array([6.15]), array([10.89]))
    """
    data = read_data(x, se, cov=cov, labels=labels, items=items, control=control, df=df)
    procedure = prepare(
        data.noise,
        method=choice("method", method, METHODS),
        estimator=estimator,
        k=k,
        ranks=ranks,
        alpha=alpha,
        select=select,
        tau=tau,
        seed=seed,
    )
    problem = procedure.problem
    chosen, ties = choose(data, problem.ranks, select)
    if ties and (name := next((name for name in (method, estimator) if name in MEDIANS), None)):
        raise ValueError(
            f"{name} has no answer at an exact tie, and {'; '.join(ties)}. "
            "The default method, simultaneous, with its default estimator, is valid here."
        )
    batch = procedure(data.x[None], chosen[None])
    usual = naive.prepare(problem)(data.x, chosen)
    names = data.labels[chosen]
    return Inference(
        rank=problem.ranks,
        index=data.index[chosen],
        label=names,
        observed=data.x[chosen],
        se=data.noise.se[chosen],
        estimate=batch.estimate[0],
        lower=batch.lower[0],
        upper=batch.upper[0],
        naive_lower=usual.lower,
        naive_upper=usual.upper,
        method=method,
        alpha=problem.alpha,
        select=select,
        p=problem.p,
        title=f"{problem.level} {method} interval{'s' * (chosen.size > 1)} for {problem.subject}",
        guarantee=METHODS[method].guarantee(problem),
        notes=(
            *data.notes,
            *tie_notes(ties),
            _estimate_note(method, estimator, problem),
            *_cautions(batch, names),
        ),
    )


def _estimate_note(method: str, estimator: Any, problem: Problem) -> str:
    if method == "npmle" and estimator is None:
        return "Estimates are the means of the same posteriors."
    return describe(estimator or METHODS[method].estimator or method, problem)


def _cautions(batch: Batch, labels: Labels) -> list[str]:
    notes = []
    if batch.moved is not None and batch.moved.any():
        notes.append(
            f"The estimate is moved to the nearest end of the interval for {listing(labels[batch.moved[0]])}."
        )
    if batch.near_tie is not None and batch.near_tie.any():
        notes.append(
            f"A near-tie, within {NEAR_TIE} standard errors, drives the result for "
            f"{listing(labels[batch.near_tie[0]])}. "
            "The default method, simultaneous, is not sensitive to near-ties."
        )
    return notes
