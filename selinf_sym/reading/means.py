"""The means of raw observations and of scores, from a table or from arrays."""

from dataclasses import replace
from typing import cast

import numpy as np

from .._validate import Floats, Indices
from ..model import Estimates, Scale
from ..model.laws.samples import from_samples, is_binary
from ..model.laws.scores import Scores, are_rates, from_scores
from ..model.shares import Shares, Units
from .given import Given, assemble
from .items import Items
from .schema.schema import Schema


def sample_means(
    items: Items, schema: Schema, given: Given, values: Floats, owners: Indices, units: Units, name: str
) -> Estimates:
    """Return the means of the values, each of which belongs to the kept item that `owners` numbers."""
    scale, p = Scale(name, rate=is_binary(values), arbitrary_zero=True), items.kept.size
    if (
        units.cluster is not None
        and (pairs := np.unique(units.cluster * p + owners, return_inverse=True))[0].size < values.size
    ):
        # Each cluster of an item becomes one value, and those have the item's mean and its error.
        (cluster, own), n = np.divmod(pairs[0], p), np.maximum(np.bincount(owners, minlength=p), 1)
        means = np.bincount(owners, values, p) / n
        totals = np.bincount(pairs[1], values - means[owners])
        values, owners = means[own] + totals * np.bincount(own)[own] / n[own], own
        units = replace(units, keys=units.keys if units.keys is None else units.keys[cluster])
    elif units.cluster is not None:  # such as subjects who are numbered from 1 in each arm
        units = replace(units, keys=None)
    x, noise = from_samples(values, owners, items.labels[items.kept])
    n = np.bincount(owners, minlength=p)
    divisors = n if noise.law and noise.law.counts else np.sqrt(n * (n - 1))
    shares = Shares((values - x[owners]) / divisors[owners], items.kept, units, owners)
    return replace(assemble(items, schema, given, x, noise, scale), shares=shares)


def mean_scores(
    items: Items, schema: Schema, given: Given, scores: Floats, units: Units, name: str = "mean score"
) -> Estimates:
    """Return the means of a matrix with a row for each question and a column for each kept item."""
    x, noise = from_scores(scores, items.labels[items.kept], units.cluster, units.noun)
    if gaps := np.isnan(scores).sum():
        items.source.note(
            f"{gaps} of the {scores.size} scores are missing. A mean is that of those there are."
        )
    data = assemble(items, schema, given, x, noise, Scale(name, rate=are_rates(scores), arbitrary_zero=True))
    return replace(data, shares=Shares(cast(Scores, noise.law).shares, items.kept, units))
