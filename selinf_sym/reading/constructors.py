"""The work of the constructors of `Estimates`, which document it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._validate import finite
from ..model import Estimates, Scale
from ..model.labels import (
    align,
    as_pandas,
    factorize,
    is_blank,
    is_table,
    label_array,
    labelled,
    labels_of,
    listed,
    quote_all,
)
from ..model.laws import counts as counts_law
from ..model.laws import samples as samples_law
from ..model.laws import scores as scores_law
from .choice import Items
from .columns import Columns, score_columns
from .sheet import FrameSheet, Source


def from_counts(successes: Any, trials: Any, labels: Any = None) -> Estimates:
    values, own = labelled(successes)
    if own is not None and (arms := labelled(trials)[1]) is not None and len(arms) > len(own):
        # value_counts() leaves out an arm with no successes.
        known = set(map(str, own))
        missing = quote_all([arm for arm in listed(arms) if str(arm) not in known])
        raise ValueError(f"trials has arms that successes lacks: {missing}. Give them 0, or leave them out.")
    trials = finite("trials", align("trials", trials, labels if own is None else own))
    x, noise = counts_law.from_counts(finite("successes", values).copy(), trials.copy())
    items = Items(Source(), labels_of(x.size, own, labels))
    items.check_summaries({"estimate": x, "se": noise.se})
    return Estimates(x, noise, items.kept, items.labels, scale=Scale("rate", rate=True))


def from_samples(values: Any, groups: Any) -> Estimates:
    observations = finite("values", values)
    if observations.ndim != 1:
        raise ValueError(f"values must hold one number per observation, got shape {observations.shape}.")
    groups = align("groups", groups, labelled(values)[1])
    names, codes = factorize(label_array(groups, observations.size, "groups"))
    if any(map(is_blank, names.tolist())):
        raise ValueError("groups has a missing entry: every observation needs a group.")
    x, noise = samples_law.from_samples(observations, codes, names)
    return Estimates(x, noise, np.arange(x.size), names, scale=Scale("mean"))


def from_scores(scores: Any, labels: Any = None) -> Estimates:
    own, source = None, Source()
    if is_table(scores):
        source = FrameSheet(as_pandas(scores))
        columns = score_columns(source, Columns({}))
        own = [source.header.cells[at] for at in columns]
        scores = np.transpose([source.column(at) for at in columns])
    elif isinstance(scores, Mapping):
        own, scores = list(scores), finite("scores", list(scores.values())).T
    matrix = finite("scores", scores)
    if matrix.ndim != 2:
        raise ValueError(f"scores must be a matrix of questions by items, got shape {matrix.shape}.")
    names = labels_of(matrix.shape[1], own, labels)
    x, noise = scores_law.from_scores(matrix.copy(), names)
    return Estimates(x, noise, np.arange(x.size), names, tuple(source.notes), Scale("mean score"))
