"""From estimates to corrected estimates and intervals for those that were selected."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .._validate import public
from ..model import Estimates
from ..reading import competing
from ..selection import Regression, Selection, listing
from .contests import Solved, arrange, solve
from .method import Method
from .problem import read_problem
from .procedure import find, with_defaults
from .results.report import report
from .results.result import Inference
from .targets.arguments import read_target


@public
def infer(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    k: int | None = None,
    ranks: Any = None,
    threshold: float | None = None,
    p_below: float | None = None,
    fdr: float | None = None,
    select: str | Selection | None = None,
    rank_by: str = "estimate",
    alpha: float = 0.05,
    cover: str = "all",
    method: str | Method | Callable[..., Any] | None = None,
    estimator: str | Method | Callable[..., Any] | None = None,
    labels: Any = None,
    items: Any = None,
    control: Any = None,
    versus_mean: bool = False,
    relative: bool = False,
    by: Any = None,
    covariates: object = None,
    outcome: object = None,
    corr: object = None,
    followup: object = None,
    planned_se: float | None = None,
    competitors: int | None = None,
    new_se: Any = None,
    df: float | None = None,
    own_df: float | None = None,
    tau: float | None = None,
    seed: int = 0,
) -> Inference:
    """Return corrected estimates and intervals for the items that a rule selects, and for their total.

    The model is x ~ N(mean, cov), or the law that an `Estimates` carries. A method that is not valid for the
    input is refused. Results do not depend on the order of the items or on their unit. Adaptive limits are
    good to 1e-8 standard errors, and conditional and hybrid ones to 1e-9 of the larger of the standard error
    and their distance from the observation.

    Parameters
    ----------
    x : array_like, dict, Series, Estimates, or anything that `read` takes
        One estimate for each of up to 1e7 items: all that competed, not only the winners.
    se, cov : array_like, optional
        Standard errors of independent estimates, or a covariance of up to 5000 items, which may be singular.
        Give one, unless `x` carries its own. If both it and `x` have labels, they are matched by label.
        With a DataFrame, `se` and `labels` may be the names of its columns.
    k, ranks, threshold, p_below, fdr : optional
        The rule, of which give at most one: ranks 1 to k, chosen ranks, the values beyond a threshold, those
        with a two-sided p-value below this, or Benjamini and Hochberg's discoveries at this rate. The default
        is k=1. A rule may select nothing. `threshold` may go with `p_below` or `fdr`, as a least size.
    select : {"largest", "smallest", "absolute"} or Selection, optional
        The side that wins: by default the largest, and either side for `p_below` and `fdr`. Or a whole rule:
        `Lasso`, `Stepwise`, or one of your own.
    rank_by : {"estimate", "z"}
        With "z", ranks and `threshold` refer to the estimate over its standard error.
    alpha : float
        One minus the confidence level, from 1e-15 to 0.999.
    cover : {"all", "average"}
        Whether the intervals should all cover together, or only keep the expected share that miss to alpha.
    method : str, Method or callable, optional
        The default is "adaptive", or "simultaneous" for counts, small samples and many strongly correlated
        winners. `ss.inference.METHODS` has the rest. A function of (x, se) returns limits for every item.
    estimator : str, Method or callable, optional
        A name from `ss.inference.ESTIMATORS`, or a function of x or (x, se) that estimates every item. The
        default is the method's own estimate if it has one, and otherwise "smoothed", moved into the interval
        if it falls outside.
    labels : sequence, optional
        The items' names. The default is those that `x` carries, or else positions. Ties are broken by label.
    items : sequence, optional
        The labels of the entries that compete, or a mask. The default is all but an intercept.
    control : label, optional
        An entry to subtract from the others. It does not compete.
    versus_mean : bool
        Whether to report differences from the mean of all the items.
    relative : bool
        Whether to report lifts over the control, where 0.2 is 20% more. A `threshold` is then a lift too.
    by : str or array_like, optional
        A column or an array of groups. Ranks are taken within each group, and one table comes back. A
        threshold, a p-value or discoveries select among the groups too, and their guarantee spans them.
    covariates : array_like, DataFrame, dict, or names of columns, optional
        What predicts the items' true values. The default estimate, which is that of `shrink`, uses them.
    outcome : anything that `read` takes, optional
        Another estimate for every item, matched by label. The choice is made on `x`, and the rows report
        this.
    corr : float or array_like, optional
        The correlation of each arm's two estimates, or a matrix with that of x[l] and outcome[j] at [l, j].
        If both come from the same rows or questions it is worked out, and otherwise the default allows for
        any.
    followup : anything that `read` takes, optional
        A new, independent measurement of every selected item, and of any control, matched by label.
    planned_se : float, optional
        The follow-up's standard error as it was planned beforehand, if its size then depended on the first
        result.
    competitors : int, optional
        How many items there were, if `x` holds only the hits of `threshold`, `p_below` or `fdr`.
    new_se : float, array_like or str, optional
        The standard error of a new study: one for all, one for each item, or a DataFrame's column. The result
        then has the chance that the study finds each item significant at alpha, with the same sign.
    df : float, optional
        The degrees of freedom of an independent estimate of a factor common to all the variances. Pass inf to
        treat a fit's covariance as known.
    own_df : float, optional
        The degrees of freedom of each item's own estimate of its variance, as for the means of separate
        groups.
    tau : float, optional
        The prior's scale: in the unit of `x` for "normal_bayes", and in standard errors for "horseshoe".
    seed : int
        Seeds the one simulated constant, the quantile of the largest error under a general covariance.

    Returns
    -------
    Inference
        Arrays in rank order, with `.conclusion`, `.total`, `.p_adjusted`, `.guarantee`, `.to_frame()` and
        `.plot()`. It prints as a table.

    Examples
    --------
    With one item there is no selection to correct.

    >>> result = infer([1.0], 1.0)
    >>> result.lower.round(2), result.upper.round(2)
    (array([-0.96]), array([2.96]))

    The largest of ten close values is pulled down, and a clear winner costs almost nothing.

    >>> close, clear = infer(range(10), 3.0), infer([*range(9), 100], 3.0)
    >>> (close.observed - close.lower).round(1), (clear.observed - clear.lower).round(1)
    (array([9.]), array([5.9]))
    """
    compared = {"control": control, "versus_mean": versus_mean, "by": by}
    given = {"cov": cov, "df": df, "own_df": own_df, "labels": labels, "items": items, "new_se": new_se}
    given["covariates"] = covariates
    data = competing(x, se, every_column=isinstance(select, Regression), **given | compared)
    target = read_target(data, compared, relative, outcome, corr, followup, planned_se)
    data = target.first if target else data.relative() if relative else data
    if competitors is not None and (versus_mean or data.new_se is not None or target):
        needs = "versus_mean" if versus_mean else "new_se" if target is None else "outcome= or followup"
        raise ValueError(f"{needs}= needs the values of all the items, so it does not go with competitors=.")
    rule: dict[str, Any] = {
        "k": k,
        "ranks": ranks,
        "threshold": threshold,
        "p_below": p_below,
        "fdr": fdr,
        "select": select.bound(data) if isinstance(select, Selection) else select,
    }
    options: dict[str, Any] = {
        "alpha": alpha,
        "cover": cover,
        "competitors": competitors,
        "tau": tau,
        "seed": seed,
    }
    pose = partial(read_problem, **rule, **options, rank_by=rank_by, scale=data.scale)
    methods = (
        find("interval", method, "method", target=target),
        find("estimator", estimator, "estimator", target=target),
    )
    contests = arrange(data, pose, lambda problem, _: with_defaults(problem, *methods), methods, target)
    solved, shared = solve(data, contests)
    if competitors is not None:
        _require_hits(data, solved[0])
    return report(data, solved, shared, float(alpha))


def _require_hits(data: Estimates, part: Solved) -> None:
    if (labels := data.labels[~part.batch.picks.mask(len(data))[0]]).size:
        raise ValueError(
            f"with competitors= every row must be a hit, but {listing(labels)} "
            f"{'is' if labels.size == 1 else 'are'} not among {part.problem.subject}. "
            "Pass only the hits, or all the items without competitors=."
        )
