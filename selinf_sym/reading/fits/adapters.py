"""One adapter for each class of model whose coverage has been measured, in benchmarks/processes/fits.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._validate import MAX_ITEMS, Floats, Indices

if TYPE_CHECKING:
    from statsmodels.base.model import LikelihoodModelResults as Results

CLASSICAL = ("nonrobust", "fixed scale")
ROBUST = (*CLASSICAL, "hc0", "hc1", "hc2", "hc3", "cluster", "hac")


class Working(NamedTuple):
    """The weighted least-squares problem that a fit solves in its last iteration, or one that is like it.

    `bread` is the fit's own inverse of design' design, if the problem is just the fit's. `curvature` is each
    row's standard error on the scale of a link such as the log, at a dispersion of 1.
    """

    design: Floats
    residuals: Floats
    curvature: Floats
    bread: Floats | None = None
    # The residuals before a robust fit clipped them, in which skewness is easier to see.
    unclipped: Floats | None = None


def _weighted(design: Floats, information: Floats, scores: Floats | float = 0.0) -> Working:
    root = np.sqrt(np.maximum(np.abs(information), 1e-300))
    return Working(design * root[:, None], scores / root, 1 / root)


def _plain(fit: "Results") -> Working:
    return Working(fit.model.exog, *np.zeros((2, len(fit.model.exog))))


def _least_squares(fit: "Results") -> Working:
    design = np.asarray(fit.model.wexog)
    return Working(design, np.asarray(fit.wresid), np.zeros(len(design)), fit.normalized_cov_params)


def _m_estimate(fit: "Results") -> Working:
    """To first order, a robust fit is least squares on Huber's pseudo-residuals."""
    norm, z = fit.model.M, np.asarray(fit.sresid)
    residuals = fit.scale * norm.psi(z) / np.mean(norm.psi_deriv(z))
    return Working(fit.model.exog, residuals, np.zeros(z.size), fit.normalized_cov_params, z)


def _likelihood(fit: "Results") -> Working:
    model, params = fit.model, np.asarray(fit.params)
    working = _weighted(model.exog, model.hessian_factor(params), model.score_factor(params))
    return working._replace(bread=fit.normalized_cov_params)


def _linked(fit: "Results", means: Floats, weights: Floats) -> Working:
    """The problem of a family and its link."""
    model, link = fit.model, fit.model.family.link
    information = weights / (model.family.variance(means) * link.deriv(means) ** 2)
    working = _weighted(model.exog, information, (model.endog - means) * link.deriv(means) * information)
    curved = type(link).__name__.lower() in ("log", "logit", "probit", "cloglog")
    return working._replace(curvature=working.curvature * curved)


def _generalised(fit: "Results") -> Working:
    """Under robust errors, a row that stands for several observations is repeated."""
    model, frequencies = fit.model, fit.model.freq_weights
    repeated = fit.cov_type.lower().startswith("hc") and not np.any(frequencies % 1)
    if repeated and frequencies.sum() > MAX_ITEMS:
        raise ValueError(f"robust errors are for up to {MAX_ITEMS} observations. Give the counts instead.")
    weights = model.var_weights * model.n_trials * (1 if repeated else frequencies)
    rows = np.repeat(np.arange(frequencies.size), frequencies.astype(np.intp) if repeated else 1)
    design, residuals, curvature, *_ = _linked(fit, np.asarray(fit.mu), weights)
    return Working(design[rows], residuals[rows], curvature[rows], fit.normalized_cov_params)


def _estimating_equations(fit: "Results") -> Working:
    """Each cluster is whitened by the symmetric root of its working correlation, in which no row is first."""
    model, means = fit.model, np.asarray(fit.fittedvalues)
    weights = np.ones(means.size) if model.weights is None else np.asarray(model.weights)
    design, residuals, curvature, *_ = _linked(fit, means, weights)
    for number, rows in enumerate(map(model.group_indices.get, model.group_labels)):
        matrix = fit.cov_struct.covariance_matrix(means[rows], number)[0]
        values, vectors = np.linalg.eigh(matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())))
        whitening = vectors / np.sqrt(np.maximum(values, 1e-12)) @ vectors.T
        design[rows], residuals[rows] = whitening @ design[rows], whitening @ residuals[rows]
    return Working(design, residuals, curvature, fit.cov_naive / fit.scale)


def _overdispersed(fit: "Results") -> Working:
    """A Poisson fit, with each row's weight divided by its dispersion where that grows with the mean."""
    means = np.asarray(fit.predict())
    kind = getattr(fit.model, "loglike_method", getattr(fit.model, "parameterization", 0))
    alpha = 1 if kind == "geometric" else np.asarray(fit.params)[-1] * (kind in ("nb2", 2))
    inflation = 1 + max(alpha, 0) * means
    return _weighted(fit.model.exog, means / inflation, (fit.model.endog - means) / inflation)


def _hazards(fit: "Results") -> Working:
    """A Poisson fit of the events, whose exposure is Breslow's cumulative hazard.

    Strata and late entry are ignored, since only the sizes matter.
    """
    model = fit.model
    scores, time = model.exog @ np.asarray(fit.params), np.unique(model.endog, return_inverse=True)[1]
    risk = np.exp((scores - scores.max()).clip(-600))
    hazard = np.bincount(time, model.status) / np.bincount(time, risk)[::-1].cumsum()[::-1]
    expected = risk * hazard.cumsum()[time]
    return _weighted(np.c_[model.exog, np.ones(time.size)], expected, model.status - expected)


def _multinomial(fit: "Results") -> Working:
    """Each equation is like a logistic fit of its outcome against the first."""
    first, *others = np.asarray(fit.predict()).T
    information = np.concatenate([first * other / (first + other) for other in others])
    return _weighted(np.kron(np.eye(len(others)), fit.model.exog), information)


def _ordinal(fit: "Results") -> Working:
    """Whitehead's (1993) information for proportional odds."""
    design = np.c_[fit.model.exog, np.ones(len(fit.model.exog))]
    return _weighted(design, (1 - (np.asarray(fit.predict()) ** 3).sum(axis=1)) / 3)


def _residual_df(fit: "Results", kept: Indices) -> float | None:
    """statsmodels gives a GLM z tests even if it has estimated the scale."""
    estimated = fit.cov_type != "fixed scale" and (hasattr(fit.model, "whiten") or np.any(fit.scale != 1))
    return fit.df_resid if estimated or fit.use_t else None


def _mixed_df(fit: "Results", kept: Indices) -> float:
    """Those within the groups if they suffice, or else those between."""
    model, columns = fit.model, fit.model.exog
    first = np.empty(len(columns), np.intp)
    for rows in model.row_indices.values():
        first[rows] = rows[0]
    designs = columns, columns - columns[first]
    rank, within = (np.linalg.matrix_rank(it) for it in designs)
    rest, rest_within = (np.linalg.matrix_rank(np.delete(it, kept, 1)) for it in designs)
    one_intercept = model.k_re == 1 and not model.k_vc and not np.ptp(model.exog_re)
    inside = one_intercept and rank - rest == within - rest_within
    return max(len(columns) - model.n_groups - within if inside else model.n_groups - (rank - within), 1)


@dataclass(frozen=True)
class Adapter:
    """A class's working problem, the kinds of covariance that are served, and the classical one's df."""

    working: Callable[["Results"], Working]
    covariances: tuple[str, ...] = CLASSICAL
    df: Callable[["Results", Indices], float | None] = lambda fit, kept: None


ADAPTERS = {
    **dict.fromkeys(("OLS", "WLS", "GLS"), Adapter(_least_squares, ROBUST, _residual_df)),
    "GLM": Adapter(_generalised, ROBUST, _residual_df),
    **dict.fromkeys(("Logit", "Probit", "Poisson"), Adapter(_likelihood, ROBUST)),
    "GEE": Adapter(_estimating_equations, ("cluster",)),
    **dict.fromkeys(
        ("NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson"), Adapter(_overdispersed, ROBUST)
    ),
    "PHReg": Adapter(_hazards, (*CLASSICAL, "cluster")),
    "MNLogit": Adapter(_multinomial),
    "OrderedModel": Adapter(_ordinal),
    # A robust scale varies as one of least squares would on 0.35 to 0.7 of the rows.
    "RLM": Adapter(_m_estimate, df=lambda fit, kept: max(fit.df_resid / 2, 1)),
    "QuantReg": Adapter(_plain, df=lambda fit, kept: fit.df_resid),
    "MixedLM": Adapter(_plain, df=_mixed_df),
}
