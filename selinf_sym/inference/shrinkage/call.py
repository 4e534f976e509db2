"""From estimates to corrected estimates, intervals and decisions for all the items."""

import numpy as np

from ..._validate import Floats, choice, probability, public, scalar
from ...estimators.prior import Mixture
from ...estimators.robust import robust_intervals
from ...model import Estimates
from ...reading import competing
from ..problem import percentage
from .posteriors import Posterior, posterior
from .result import Shrinkage

MIN_ALPHA, MAX_ALPHA = 1e-6, 0.5
# Coverage was measured from this many items; `python -m benchmarks.shrinkage` repeats that.
MEASURED_FROM = 30


@public
def shrink(
    x: object,
    se: object = None,
    *,
    covariates: object = None,
    by: object = None,
    control: object = None,
    alpha: float = 0.05,
    interval: str = "posterior",
    top: float | None = None,
    fdr: float | None = None,
    select: str = "largest",
    within: bool = False,
    cov: object = None,
    labels: object = None,
    items: object = None,
    versus_mean: bool = False,
    relative: bool = False,
    df: float | None = None,
) -> Shrinkage:
    """Return a corrected estimate, an interval and a false sign rate for every item, by empirical Bayes.

    One prior is fitted to all the items, as by `fit_prior`, and the estimates are its posterior means. They
    are those that `infer` starts from. Results do not depend on the order of the items or on their unit.
    Limits are good to 1e-3 posterior standard deviations.

    Parameters
    ----------
    x, se, cov, labels, items, control, versus_mean, relative, df
        As for `infer`: estimates with their errors, counts, an `Estimates`, or anything that `read` takes.
    covariates : array_like, DataFrame, dict, or names of columns, optional
        What predicts the items' true values. The prior's centre is linear in them.
    by : str or array_like, optional
        A column or an array of groups. They share the prior, and each has its own level.
    alpha : float
        One minus the level of the intervals, from 1e-6 to 0.5.
    interval : {"posterior", "robust"}
        Posterior intervals allow for the error of the fit, and their coverage is measured, not proved.
        "robust" gives the linear estimate and the interval of Armstrong, Kolesár and Plagborg-Møller.
    top, fdr : float, optional
        Add `probability_top(top)` and `pick(top, fdr)` to the table.
    select : {"largest", "smallest"}
        What is best, for ranks and for the top.
    within : bool
        Whether ranks and the top are within each group, and not over all the items.

    Returns
    -------
    Shrinkage
        Arrays in the order of the input, with `.probability_top(k)`, `.pick(top, fdr)`, `.prior`,
        `.to_frame()` and `.plot()`. It prints as a table.

    Examples
    --------
    Values that differ by no more than their errors are drawn together, and one that stands clear is not.

    >>> result = shrink([-1.0, -0.5, 0.0, 0.5, 1.0, 90.0], 1.0)
    >>> result.estimate[-2:].round(1), result.pick(2, fdr=0.1)
    (array([ 0.4, 90. ]), array([False, False, False, False, False,  True]))
    """
    alpha = scalar("alpha", probability("alpha", alpha))
    if not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be between {MIN_ALPHA} and {MAX_ALPHA} for shrink, got {alpha}.")
    robust = choice("interval", interval, ("posterior", "robust")) == "robust"
    sign = 1 if choice("select", select, ("largest", "smallest")) == "largest" else -1
    if top is None and fdr is not None:
        raise ValueError("fdr= limits the share of picks that are not in the top, so it needs top=.")
    given = {"cov": cov, "labels": labels, "items": items, "by": by, "df": df, "covariates": covariates}
    data = competing(
        x, se, control=control, versus_mean=versus_mean, ranked=False, every_column=False, **given
    )
    data = data.relative() if relative else data
    if robust:
        _require_plain(data)
    fitted = posterior(data)
    estimate, sd, false_sign_rate, *limits = _summaries(fitted, None if robust else alpha)
    prior, level = fitted.prior, percentage(100 - 100 * alpha)
    notes = [*data.notes, fitted.note, *(prior.findings if prior else ())]
    guarantee = (
        "None is proved. Posterior intervals allow for the error of the fit. In simulations with "
        f"{MEASURED_FROM} or more items, 95% ones covered at least 93% of all items, and of the top tenth."
        + f" That was not measured for as few as {len(data.arms)}." * (len(data.arms) < MEASURED_FROM)
        + " For a guarantee on selected items, use infer."
    )
    if robust:
        linear = robust_intervals(
            data.x, data.se, fitted.design.standardised if data.covariates else None, alpha
        )
        estimate, sd = linear.estimate, np.hypot(sd, linear.estimate - estimate)
        limits = [estimate - linear.half_length, estimate + linear.half_length]
        guarantee = (
            f"With many items, {level} or more of the intervals cover on average, if the moments of the "
            "true values do not depend on the standard errors. That says nothing of any that you select."
        )
        notes[len(data.notes)] = (
            f"Estimates are linear, for true values with the sd {linear.sd:.4g} and the kurtosis "
            f"{linear.kurtosis:.4g} about their centre. The sd column and the chances use the fitted prior."
        )
    count, codes = len(data), data.codes * within
    ordered = np.sort(keys := codes - 1j * sign * estimate)
    return Shrinkage(
        rank=1 + ordered.searchsorted(keys) - ordered.real.searchsorted(codes),
        index=data.index,
        label=data.labels,
        group=None if data.groups is None else data.groups.names[data.groups.codes],
        observed=data.scale.report(data.x),
        se=data.se,
        estimate=data.scale.report(estimate),
        sd=sd,
        lower=data.scale.report(limits[0]),
        upper=data.scale.report(limits[1]),
        false_sign_rate=false_sign_rate,
        prior=prior,
        scale=data.scale,
        quantity=data.quantity,
        method=interval,
        alpha=alpha,
        select=select,
        top=top,
        fdr=fdr,
        within=bool(within),
        title=f"Empirical Bayes for {count} item{'s' * (count != 1)}, with {level} {interval} intervals",
        guarantee=guarantee,
        notes=tuple(notes),
        _posterior=fitted,
    )


def _require_plain(data: Estimates) -> None:
    counts = data.noise.law and data.noise.law.counts
    if data.groups is not None or data.baseline is not None or not data.noise.independent or counts:
        raise ValueError(
            "interval='robust' is for independent estimates with standard errors, without groups, a control "
            "or counts. Use interval='posterior'."
        )


def _summaries(fitted: Posterior, alpha: float | None) -> list[Floats]:
    """Return each item's posterior mean, sd and false sign rate and, with `alpha`, its limits."""

    def summary(law: Mixture, widened: Mixture) -> list[Floats]:
        # A point of the posterior stands for exactly 0, which has neither sign.
        signed = law._replace(weights=law.weights * (law.sds > 0))
        positive = signed.above(0.0)
        found = [
            law.mean,
            law.sd,
            (1 - np.maximum(positive, signed.weights.sum(axis=-1) - positive)).clip(0, 1),
        ]
        if alpha is None:
            return found
        # Where an error is below the rounding of its value, the two limits may cross by that rounding.
        return [*found, *np.sort(widened.quantiles(alpha / 2, 1 - alpha / 2), axis=0)]

    data = fitted.data
    found = [it[0] for it in fitted.summaries(np.arange(len(data))[None], summary)]
    if data.noise.law and data.noise.law.rates:
        found[3:] = [it.clip(0, 1) for it in found[3:]]
    return found
