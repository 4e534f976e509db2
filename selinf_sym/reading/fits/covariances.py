"""The errors of a fit's coefficients, for each kind of covariance that its adapter serves."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..._validate import Floats, Indices
from ...model.dependence import MAX_CORRELATED, Noise, correlated, covariance, degrees_of_freedom, square_root
from ...model.laws.sandwich import FewEvents, ModelDesign, Sandwich, clustered_design, residual_skewness
from .adapters import ADAPTERS, CLASSICAL, Working
from .coefficients import Fit

if TYPE_CHECKING:
    from .adapters import Results

# A coefficient is out of the data's reach if more than this share of its square is.
UNREACHABLE = 1e-10
# The share of a coefficient's variance that may come from clusters which leave no residual.
UNSEEN = 0.01
# A fit has converged if one more iteration would move it by less than this many standard errors.
CONVERGED = 0.05
# A series is cut into at most this many blocks, each at least this many times its lags and one.
MAX_BLOCKS, BLOCK_LAGS = 60, 3
SKEWED_NOTE = "the residuals are skewed, so the fit's normal model is not relied on."
ROBUST_NOTE = "the fit's standard errors are replaced by Bell and McCaffrey's, which allow for small samples."
WAY_IN = (
    "To take its own covariance as it stands, which holds only in large samples, pass cov=fit.cov_params()."
)


def fitted_noise(fit: Fit, kept: Indices) -> tuple[Noise, list[str]]:
    """Return the errors of the parameters numbered `kept`, and notes on how they were found."""
    kind = _served_kind(fit, kept)
    if fit.design is None:
        if kind not in CLASSICAL:
            raise ValueError("this fit's data were removed, and its robust errors need them. Fit it again.")
        return _own_noise(fit, kept), []
    working = ADAPTERS[fit.name].working(fit.result)
    basis, contrasts = _decompose(fit, working.design, kept)
    if kind in CLASSICAL:
        noise, notes = _classical_noise(fit, kept, working, basis, contrasts)
    else:
        clusters = _clusters(fit.result, kind, len(basis))
        if kind == "hac":  # the cuts hide up to this share of the variance of a moving sum
            hidden = (fit.result.cov_kwds["maxlags"] + 1) / 3 / np.sum(clusters[0] == 0)
            working = working._replace(residuals=working.residuals / np.sqrt(1 - hidden))
        noise, notes = _robust_noise(fit, kept, working, basis, contrasts, clusters), [ROBUST_NOTE]
    _check_solution(fit, kept, working, contrasts, contrasts @ (basis.T @ working.residuals), noise.se)
    return noise, notes


def _served_kind(fit: Fit, kept: Indices) -> str:
    """Return the kind of the fit's covariance, or raise if the fit is not one that is served."""
    result, adapter = fit.result, ADAPTERS.get(fit.name)
    if adapter is None:
        raise ValueError(f"{fit.name} is not among the models that are read: {', '.join(ADAPTERS)}. {WAY_IN}")
    grouped = fit.name == "GEE" or (fit.name == "PHReg" and getattr(result.model, "groups", None) is not None)
    kind = "cluster" if grouped else getattr(result, "cov_type", "nonrobust").lower()
    if kind not in adapter.covariances or hasattr(result, "constraints"):
        what = "constraints" if kind in adapter.covariances else f"cov_type {kind!r}"
        raise ValueError(
            f"{fit.name} is not read with {what}. It is with {', '.join(adapter.covariances)}. {WAY_IN}"
        )
    if not getattr(result, "converged", True) or not (getattr(result, "mle_retvals", None) or {}).get(
        "converged", True
    ):
        raise _not_converged()
    if kept.size > MAX_CORRELATED:
        raise ValueError(f"{kept.size} coefficients are past the limit of {MAX_CORRELATED}.")
    if kept.max() >= fit.width:
        raise ValueError(f"{fit.labels[kept.max()]!r} is no coefficient, and cannot compete. {WAY_IN}")
    if getattr(result, "df_resid", 1) < 1 and (kind not in CLASSICAL or adapter.df(result, kept) is not None):
        raise ValueError("this fit has no degrees of freedom left, so its errors cannot be estimated.")
    return kind


def _not_converged() -> ValueError:
    return ValueError(
        "this fit did not converge. Fit it again with a larger maxiter or another method. If an arm has no "
        "events, or nothing else, give the counts instead."
    )


def _check_solution(
    fit: Fit, kept: Indices, working: Working, contrasts: Floats, steps: Floats, se: Floats
) -> None:
    """Refuse a fit unless the adapter reproduces its errors, and finds its coefficients at their solution."""
    result = fit.result
    if working.bread is not None:
        ratio = np.asarray(working.bread).diagonal()[kept] / (contrasts**2).sum(axis=1)
        # Under separation, the fit's last weights are e times those of its coefficients.
        if not np.all((ratio > 1 / 4) & (ratio < 4) | np.isclose(ratio, result.scale, 0.75, 0)):
            raise ValueError(f"the errors of this {fit.name} are not those that its design gives. {WAY_IN}")
    elif fit.name == "PHReg":  # it keeps no record of its iterations
        params = np.asarray(result.params)
        steps = np.linalg.solve(result.model.hessian(params), result.model.score(params))[kept]
    else:
        return
    if np.abs(steps / se).max() > CONVERGED:
        raise _not_converged()


def _decompose(fit: Fit, design: Floats, kept: Indices) -> tuple[Floats, Floats]:
    """Return an orthonormal basis of `design`, and the kept coefficients as contrasts in it."""
    scale = np.abs(design).max(axis=0)
    scale[scale == 0] = 1
    basis, values, right = np.linalg.svd(design / scale, full_matrices=False)
    rank = np.count_nonzero(values > values[0] * 1e-12)
    rows = right[:rank, kept].T
    for at in kept[1 - (rows**2).sum(axis=1) > UNREACHABLE][:1]:
        raise ValueError(
            f"the coefficient {fit.labels[at]!r} cannot be estimated, because the fit is rank deficient: its "
            "column is a combination of others. Drop a column and fit again."
        )
    return basis[:, :rank], rows / values[:rank] / scale[kept, None]


def _own_noise(fit: Fit, kept: Indices) -> Noise:
    cov = covariance(np.asarray(fit.result.cov_params())[np.ix_(kept, kept)], kept.size)
    return correlated(cov, degrees_of_freedom(fit.df(kept)))


def _classical_noise(
    fit: Fit, kept: Indices, working: Working, basis: Floats, contrasts: Floats
) -> tuple[Noise, list[str]]:
    """Return the fit's own errors, with a law for few events. Skewed residuals get robust errors instead."""
    noise = _own_noise(fit, kept)
    if not working.curvature.any():
        # The classical errors stay if the samples are large enough, or too small for robust ones.
        with suppress(ValueError):
            if noise.df and residual_skewness(
                working.residuals if working.unclipped is None else working.unclipped
            ):
                robust = _robust_noise(fit, kept, working, basis, contrasts, [None])
                if robust.law and not robust.law.nearly_normal:
                    return robust, [SKEWED_NOTE, ROBUST_NOTE]
        return noise, []
    # The working problem gives the shape of each error, and the fit itself their covariance.
    own, like = np.asarray(fit.result.cov_params())[np.ix_(kept, kept)], contrasts @ contrasts.T
    contrasts = _root(own) @ np.linalg.solve(_root(like), contrasts)
    design = ModelDesign(basis, working.curvature * np.median(noise.se / np.sqrt(like.diagonal())))
    if FewEvents.of([design], contrasts).nearly_normal:
        return noise, []
    return replace(noise, df=None, law=FewEvents.of([replace(design, df=noise.df or np.inf)], contrasts)), []


def _root(cov: Floats) -> Floats:
    se = np.sqrt(cov.diagonal())
    return se[:, None] * square_root(cov / se / se[:, None])


def _clusters(result: "Results", kind: str, n: int) -> list[Indices | None]:
    """Return each row's cluster, for each way of clustering. A series is clustered in blocks of time."""
    if kind == "hac":
        lags = result.cov_kwds["maxlags"]
        if (blocks := min(n // (BLOCK_LAGS * (lags + 1)), MAX_BLOCKS)) < 3:
            raise ValueError(f"HAC errors with {lags} lags need {3 * BLOCK_LAGS * (lags + 1)} rows. {WAY_IN}")
        return [np.arange(n) * blocks // n]
    if kind != "cluster":
        return [None]
    groups = getattr(result.model, "groups", None)
    groups = np.asarray(result.cov_kwds["groups"] if groups is None else groups)
    ways = groups.reshape(n, -1).T if len(groups) == n else groups
    return [np.unique(way, return_inverse=True)[1] for way in ways]


def _robust_noise(
    fit: Fit,
    kept: Indices,
    working: Working,
    basis: Floats,
    contrasts: Floats,
    clusters: list[Indices | None],
) -> Noise:
    """Return sandwich errors. The variances of two ways of clustering are added, which can only overstate."""
    if not working.residuals.any():
        raise ValueError("this fit has no residuals, so its errors cannot be estimated.")
    curvature = working.curvature * np.sqrt(getattr(fit.result, "scale", 1))
    designs = [clustered_design(basis, working.residuals, way, curvature) for way in clusters]
    for design, way in zip(designs, clusters, strict=True):
        unseen = (contrasts @ design.unseen * contrasts).sum(axis=1) / (contrasts**2).sum(axis=1)
        for at in kept[unseen > UNSEEN][:1]:
            unit = "observation" if way is None else "cluster or block of time"
            raise ValueError(
                f"the coefficient {fit.labels[at]!r} rests on a single {unit}, so it has no robust error. "
                "Each arm, the reference included, needs 2 or more."
            )
    if working.bread is None:  # the working problem gives only the allowance for small samples
        like, own = (contrasts @ basis.T) * working.residuals, _influence(fit.result)[kept]
        contrasts = contrasts * np.sqrt(_variances(own, clusters) / _variances(like, clusters))[:, None]
    if fit.name == "PHReg":  # martingale residuals are skewed by their nature, and log hazards are not
        designs = [replace(it, totals=0 * it.totals) for it in designs]
    law = Sandwich.of(designs, contrasts)
    for at in kept[law.separated][:1]:
        raise ValueError(
            f"the coefficient {fit.labels[at]!r} rests on an arm with no events, or with nothing else, so "
            "its robust error is far too small. Give the counts instead."
        )
    return replace(correlated(covariance(law.cov, kept.size), None), law=law)


def _influence(result: "Results") -> Floats:
    """Return each row's share in each parameter's error. A Cox fit has NaN for one never at risk."""
    model, params = result.model, np.asarray(result.params)
    scores = model.score_residuals(params) if hasattr(model, "score_residuals") else model.score_obs(params)
    return np.linalg.solve(model.hessian(params), np.nan_to_num(scores).T)


def _variances(shares: Floats, clusters: list[Indices | None]) -> Floats:
    totals = (shares if way is None else [np.bincount(way, it) for it in shares] for way in clusters)
    return np.sum([np.square(it).sum(axis=1) for it in totals], axis=0)
