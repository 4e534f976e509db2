"""The work of the constructors of `Estimates`, which document it."""

import numpy as np

from .._validate import _converted, finite
from ..model import Estimates, Scale
from ..model.labels import (
    align,
    factorize,
    index_of,
    is_blank,
    is_table,
    label_array,
    labelled,
    labels_of,
    listed,
    quote_all,
)
from ..model.laws import counts as counts_law
from ..model.shares import Units
from .files.sheet import Source
from .given import Given
from .items import Items
from .means import mean_scores, sample_means
from .reader import read
from .schema.schema import Schema
from .search import from_search as from_search
from .votes import ratings


def from_counts(successes: object, trials: object, labels: object = None) -> Estimates:
    values, own = labelled(successes)
    if own is not None and (arms := labelled(trials)[1]) is not None and len(arms) > len(own):
        # value_counts() leaves out an arm with no successes.
        known = set(map(str, own))
        missing = quote_all([arm for arm in listed(arms) if str(arm) not in known])
        raise ValueError(f"trials has arms that successes lacks: {missing}. Give them 0, or leave them out.")
    trials = finite("trials", align("trials", trials, labels if own is None else own))
    x, noise = counts_law.from_counts(finite("successes", values).copy(), trials.copy())
    items = Items(Source(), labels_of(x.size, own, labels))
    items.check_items({"estimate": x, "se": noise.se})
    return Estimates(x, noise, items.kept, items.labels, scale=Scale("rate", rate=True, arbitrary_zero=True))


def from_samples(values: object, groups: object) -> Estimates:
    observations = finite("values", values)
    if observations.ndim != 1:
        raise ValueError(f"values must hold one number per observation, got shape {observations.shape}.")
    groups = align("groups", groups, labelled(values)[1])
    names, codes = factorize(label_array(groups, observations.size, "groups"))
    if any(map(is_blank, names.tolist())):
        raise ValueError("groups has a missing entry: every observation needs a group.")
    index = index_of(values)
    units = Units(np.arange(codes.size), codes.size, None if index is None else np.asarray(index))
    return sample_means(Items(Source(), names), Schema(), Given(), observations, codes, units, "mean")


def from_scores(scores: object, labels: object = None, cluster: object = None) -> Estimates:
    if is_table(scores):
        return read(scores, labels=labels, cluster=cluster, layout="scores")
    columns, own = labelled(scores)
    matrix = _converted("scores", columns).T if own is not None else _converted("scores", scores)
    if matrix.ndim != 2:
        raise ValueError(f"scores must be a matrix of questions by items, got shape {matrix.shape}.")
    items, units = (
        Items(Source(), labels_of(matrix.shape[1], own, labels)),
        Units(np.arange(len(matrix)), len(matrix)),
    )
    if cluster is not None:
        units = units.clustered(label_array(cluster, len(matrix), "cluster"))
    return mean_scores(items, Schema(), Given(), matrix.copy(), units)


def from_votes(first: object, second: object, outcome: object, cluster: object = None) -> Estimates:
    size, index = len(listed(first)), index_of(first)
    named = {
        "first": first,
        "second": second,
        "outcome": outcome,
        "cluster": () if cluster is None else cluster,
    }
    columns = (label_array(align(name, it, index), size, name) for name, it in named.items())
    sides, results, units = [next(columns), next(columns)], next(columns), Units(np.arange(size), size)
    units = units if cluster is None else units.clustered(next(columns))
    return ratings(Items(Source(), units.rows, rows=units.rows + 1), sides, results, units, Schema(), Given())
