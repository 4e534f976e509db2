"""A scikit-learn search, as each example's out-of-fold score under each setting."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .._validate import Floats
from ..model import Estimates
from ..model.labels import label_array
from ..model.laws.folds import cross_validated
from ..model.shares import Units
from .files.sheet import Source
from .given import Given
from .items import Items
from .means import mean_scores
from .schema.schema import Schema

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator as Model


def _truths(model: "Model", y: Floats) -> Floats:
    return 1.0 * (model.classes_ == y[:, None])


def _log_score(model: "Model", x: object, y: Floats) -> Floats:
    return np.log((model.predict_proba(x) * _truths(model, y)).sum(axis=1).clip(np.finfo(float).eps))


def _brier_score(model: "Model", x: object, y: Floats) -> Floats:
    return -((model.predict_proba(x) - _truths(model, y)) ** 2).sum(axis=1) / (1 + (len(model.classes_) == 2))


# The metrics that are a mean over examples, and each example's term.
METRICS: dict[str, Callable[["Model", object, Floats], Floats]] = {
    "accuracy": lambda model, x, y: model.predict(x) == y,
    "neg_log_loss": _log_score,
    "neg_brier_score": _brier_score,
    "neg_mean_squared_error": lambda model, x, y: -((model.predict(x) - y) ** 2),
    "neg_mean_absolute_error": lambda model, x, y: -np.abs(model.predict(x) - y),
}


def from_search(search: "Model", x: object, y: object, groups: object = None) -> Estimates:
    if type(search).__name__ not in ("GridSearchCV", "RandomizedSearchCV") or not hasattr(
        search, "cv_results_"
    ):
        raise ValueError(
            f"give a fitted GridSearchCV or RandomizedSearchCV, got {type(search).__name__}. Other searches "
            "choose their settings by the scores, which is a further selection."
        )
    from sklearn.base import clone, is_classifier
    from sklearn.model_selection import TimeSeriesSplit, check_cv

    metric, column = _metric(search, is_classifier(search.estimator))
    splitter = check_cv(search.cv, y, classifier=is_classifier(search.estimator))
    if isinstance(splitter, TimeSeriesSplit) or np.squeeze(y).ndim != 1:  # type: ignore[call-overload]
        raise ValueError("the examples must be independent, and have one target each: this is for no series.")
    splits, source = list(splitter.split(x, y, groups)), Source()
    reported = search.cv_results_[f"mean_test_{column}"]
    settings = [
        it for it, score in zip(search.cv_results_["params"], reported, strict=True) if np.isfinite(score)
    ]
    if len(settings) < reported.size:
        source.note(f"{reported.size - len(settings)} settings failed in the search, and are left out.")
    models = (clone(search.estimator).set_params(**clone(it, safe=False)) for it in settings)
    folds = [_fold_scores(model, x, y, splits, metric, search.n_jobs) for model in models]
    if not np.allclose(
        [np.mean([*map(np.mean, it)]) for it in folds], reported[np.isfinite(reported)], 1e-4, 0
    ):
        source.note("the scores differ from the search's, whose folds or fits are random: fix random_state.")
    rows, row, counts = np.unique(
        np.concatenate([test for _, test in splits]), return_inverse=True, return_counts=True
    )
    scores = np.transpose([np.bincount(row, np.concatenate(it)) / counts for it in folds])
    units = Units(rows, np.size(y), noun="examples")  # type: ignore[arg-type]
    if groups is not None:
        units = replace(units.clustered(label_array(groups, units.size, "groups")[rows]), noun="groups")
    names = [", ".join(f"{name}={value}" for name, value in it.items()) for it in settings]
    data = mean_scores(
        Items(source, label_array(names, len(names))), Schema(), Given(), scores, units, metric
    )
    return replace(data, noise=cross_validated(data.noise), shares=None)


def _metric(search: "Model", classifies: bool) -> tuple[str, str]:
    """Return the name of the metric that the search went by, and its name in the search's results."""
    scoring, column = search.scoring, "score"
    if isinstance(scoring, list | tuple | set | dict) and isinstance(search.refit, str):
        scoring, column = scoring[search.refit] if isinstance(scoring, dict) else search.refit, search.refit
    metric = ("accuracy" if classifies else "r2") if scoring is None else scoring
    if not isinstance(metric, str) or metric not in METRICS:
        raise ValueError(
            f"the metric {metric!r} is no mean over examples, or is not known to be. Search again with "
            f"scoring= one of {', '.join(METRICS)}."
        )
    return metric, column


def _fold_scores(
    model: "Model", x: object, y: object, splits: list[tuple[Floats, Floats]], metric: str, jobs: int | None
) -> list[Floats]:
    """Return the scores of each split's test examples. A search keeps no predictions, so this fits again."""
    from sklearn.model_selection import cross_validate
    from sklearn.utils import _safe_indexing

    fitted = cross_validate(model, x, y, cv=splits, scoring=lambda *_: 0, return_estimator=True, n_jobs=jobs)
    pairs = zip(fitted["estimator"], splits, strict=True)
    return [METRICS[metric](it, _safe_indexing(x, test), np.ravel(y)[test]) for it, (_, test) in pairs]  # type: ignore[call-overload]
