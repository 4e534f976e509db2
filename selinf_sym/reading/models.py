"""What the errors of each kind of statsmodels fit rest on: a weighted design, residuals and clusters."""

from typing import Any

import numpy as np

from .._validate import Floats, Indices

SANDWICHES = "hc0", "hc1", "hc2", "hc3", "cluster", "robust", "bias_reduced"


def least_squares(result: Any) -> tuple[Floats, Floats]:
    """Return the weighted design and residuals."""
    return np.asarray(result.model.wexog), np.asarray(result.wresid)


def is_classical(result: Any) -> bool:
    """Return whether a fit is least squares with the errors of the normal linear model."""
    model = type(getattr(result, "model", None)).__name__
    return getattr(result, "cov_type", None) == "nonrobust" and model in ("OLS", "WLS", "GLS")


def has_known_scale(result: Any) -> bool:
    """Return whether a fit's errors follow from its model alone, as a binomial or a Poisson one's do."""
    plain = getattr(result, "cov_type", None) == "nonrobust" and not is_classical(result)
    return plain and bool(np.all(getattr(result, "scale", 1) == 1))


def robust_problem(result: Any) -> tuple[Floats, Floats, Indices | None] | None:
    """Return the weighted design, residuals and clusters of a fit with sandwich errors, or else None.

    A generalised linear model is least squares in its last iteration.
    """
    model: Any = getattr(result, "model", None)
    kind = str(getattr(result, "cov_type", "")).lower()
    if kind in SANDWICHES and getattr(model, "exog", ()) is None:
        raise ValueError("this fit's data were removed, and its robust errors need them. Fit it again.")
    if hasattr(model, "cov_struct"):
        plain = kind != "naive" and model.weights is None and not hasattr(model, "endog_values")
        return _estimating_equations(result) if plain else None
    groups: Any = np.asarray(result.cov_kwds["groups"]).squeeze() if kind == "cluster" else None
    if kind not in SANDWICHES or np.ndim(groups) > 1 or np.any(getattr(model, "freq_weights", 1) != 1):
        return None
    cluster = None if groups is None else np.unique(groups, return_inverse=True)[1]
    if hasattr(result, "wresid") and hasattr(model, "wexog"):
        return *least_squares(result), cluster
    weighted = likelihood_problem(result)
    return None if weighted is None else (*weighted, cluster)


def likelihood_problem(result: Any) -> tuple[Floats, Floats] | None:
    """Return the weighted design and residuals of a generalised linear model, or else None."""
    model, params = result.model, np.asarray(result.params)
    single = params.shape == np.shape(model.exog)[1:] and hasattr(model, "score_factor")
    if not single or hasattr(result, "constraints"):
        return None
    root = _root_information(result)
    return model.exog * root[:, None], model.score_factor(params) / root


def has_curved_link(result: Any) -> bool:
    """Return whether a fit's coefficients are on a scale such as the log or the logit."""
    model = getattr(result, "model", None)
    link = getattr(getattr(model, "family", None), "link", model)
    return type(link).__name__.lower() in ("log", "logit", "probit", "cloglog", "poisson")


def curvature(result: Any, rows: int) -> Floats:
    """Return each row's standard error on the scale of a curved link, and otherwise 0."""
    return 1 / _root_information(result) if has_curved_link(result) else np.zeros(rows)


def poisson_problem(result: Any) -> tuple[Floats, Floats] | None:
    """Return the design and expected events of the Poisson fit that is like a Cox or overdispersed one."""
    model = result.model
    kind = type(model).__name__
    if kind in ("NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson"):
        return model.exog, np.asarray(result.predict())
    if kind != "PHReg":
        return None
    # Breslow's cumulative hazard. Strata and late entry are ignored, since only the sizes matter.
    scores, time = model.exog @ np.asarray(result.params), np.unique(model.endog, return_inverse=True)[1]
    risk = np.exp((scores - scores.max()).clip(-600))
    hazard = np.bincount(time, model.status) / np.bincount(time, risk)[::-1].cumsum()[::-1]
    return np.c_[model.exog, np.ones(time.size)], risk * hazard.cumsum()[time]


def _root_information(result: Any) -> Floats:
    model = result.model
    if hasattr(model, "cov_struct"):
        means = np.asarray(result.fittedvalues)
        information = 1 / (result.scale * model.family.variance(means) * model.family.link.deriv(means) ** 2)
    else:
        expected = {"observed": False} if hasattr(model, "freq_weights") else {}
        information = np.abs(model.hessian_factor(np.asarray(result.params), **expected))
    return np.sqrt(np.maximum(information, 1e-300))


def _estimating_equations(result: Any) -> tuple[Floats, Floats, Indices]:
    """Return the same for generalised estimating equations, whitened by each cluster's working covariance."""
    model, means = result.model, np.asarray(result.fittedvalues)
    stacked = np.c_[model.exog / model.family.link.deriv(means)[:, None], model.endog - means]
    cluster = np.empty(means.size, np.intp)
    for number, label in enumerate(model.group_labels):
        rows = model.group_indices[label]
        working, is_correlation = result.cov_struct.covariance_matrix(means[rows], number)
        if is_correlation:
            stacked[rows] /= np.sqrt(model.family.variance(means[rows]))[:, None]
        stacked[rows], cluster[rows] = np.linalg.solve(np.linalg.cholesky(working), stacked[rows]), number
    return stacked[:, :-1], stacked[:, -1], cluster


def mixed_df(model: Any, columns: Floats, kept: Indices) -> int:
    """Return a mixed model's degrees of freedom: those within its groups if they suffice, or else between."""
    first = np.empty(len(columns), np.intp)
    for rows in model.row_indices.values():
        first[rows] = rows[0]
    within = columns - columns[first]
    rank, within_rank = (int(np.linalg.matrix_rank(each)) for each in (columns, within))
    one_intercept = model.k_re == 1 and not model.k_vc and not np.ptp(model.exog_re)
    varying = kept.max() < columns.shape[1] and rank - np.linalg.matrix_rank(np.delete(columns, kept, 1)) == (
        within_rank - np.linalg.matrix_rank(np.delete(within, kept, 1))
    )
    if one_intercept and varying:
        return max(len(columns) - model.n_groups - within_rank, 1)
    return max(model.n_groups - (rank - within_rank), 1)
