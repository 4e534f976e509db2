"""Reading a source that has no columns: an array, a dict, a Series, a fit, or `Estimates` once more."""

from collections.abc import Sized
from dataclasses import replace

import numpy as np

from .._validate import MAX_ITEMS, Floats, finite
from ..model import Estimates, Scale
from ..model.labels import index_of, labelled, labels_of, matching
from .files.sheet import Source
from .fits import Fit, fitted_noise, is_fit
from .given import Given, assemble, choose, guess_regression
from .items import Items
from .schema.schema import Schema


def read_values(source: object, schema: Schema, given: Given) -> Estimates:
    """Return the items of such a source."""
    fitted = is_fit(source)
    if schema.columns or schema.where or given.ignore_columns or schema.layout not in (None, "estimates"):
        raise ValueError(f"only a file or a table has columns and a layout, not {type(source).__name__}.")
    if isinstance(source, Estimates):
        return _again(source, schema, given)
    return from_fit(Fit(source), schema, given) if fitted else _from_array(source, schema, given)


def _entries(p: int, own: object, given: Given) -> Items:
    # Columns of one DataFrame share its index, even if x was taken out of it as an array.
    keys = index_of(given.labels) if own is None else own
    items = Items(Source(), labels_of(p, own, given.labels))
    items.labellings = keys, None if given.labels is None else items.labels
    items.groups = given.groups(p, *items.labellings)
    return items


def _scale(schema: Schema) -> Scale:
    return Scale("ratio", True) if schema.scale == "ratio" else Scale()


def _from_array(source: object, schema: Schema, given: Given) -> Estimates:
    values, own = labelled(source)
    if getattr(source, "shape", None) != () and isinstance(source, Sized) and len(source) > MAX_ITEMS:
        raise ValueError(f"{len(source)} items are past the limit of {MAX_ITEMS}.")
    x: Floats = np.atleast_1d(finite("x", values))
    if x.ndim > 1 or not x.size:
        raise ValueError(f"x must hold one estimate for each item, got shape {x.shape}.")
    if not given.has_errors:
        raise ValueError("give the standard errors as se=, or the covariance as cov=.")
    items, scale = _entries(x.size, own, given), _scale(schema)
    choose(items, schema := guess_regression(items, schema, given), given)
    x, noise = scale.analyse("x", x)[items.kept], given.noise(items)
    if items.labels.dtype == object:
        items.check_items({"estimate": x, "se": noise.se})
    return assemble(items, schema, given, x, noise, scale)


def from_fit(fit: Fit, schema: Schema, given: Given) -> Estimates:
    """Return the coefficients that compete."""
    items = _entries(fit.values.size, fit.labels, given)
    wanted = fit.items(given.items, schema.exclude)
    if given.items is None:
        wanted = matching(wanted, labels_of(fit.values.size, fit.labels, None))  # type: ignore[arg-type]
        wanted = (wanted & ~matching(list(schema.exclude), items.labels)).tolist()
        if fit.intercept is not None:
            items.source.note(f"{items.labels[fit.intercept]!r} is an intercept and is left out.")
    items.choose(wanted, schema.exclude, schema.include)
    kept = items.kept
    noise, notes = (
        (given.noise(items).with_df(fit.df(kept)), []) if given.has_errors else fitted_noise(fit, kept)
    )
    for note in notes:
        items.source.note(note)
    data = assemble(items, schema, given, fit.values[kept], noise, _scale(schema))
    return replace(data, reference=fit.reference(given.items, kept), information=fit.information(kept))


def _again(data: Estimates, schema: Schema, given: Given) -> Estimates:
    """Return some of these estimates, which have been vetted, or all with other arguments."""
    if schema.scale is not None:
        raise ValueError("these estimates already have a scale: give scale= when they are first read.")
    # The arms no longer tell the errors of their differences, once other errors or groups are given.
    restated = any(
        it is not None for it in (given.se, given.cov, given.df, given.by, schema.df, schema.own_df)
    )
    if given.by is None and data.groups is not None:
        given = replace(given, by=data.groups.names[data.groups.codes])
    if given.covariates is None and data.covariates is not None:
        given = replace(
            given, covariates=dict(zip(data.covariates.names, data.covariates.values.T, strict=True))
        )
    given = replace(given, new_se=data.new_se if given.new_se is None else given.new_se)
    items = _entries(len(data), data.labels, given)
    items.index, items.source.notes = data.index, list(data.notes)
    items.choose(given.items, schema.exclude, schema.include)
    whole = items.kept.size == len(data)
    narrowed = data if whole else data.subset(items.kept)
    noise = given.noise(items) if given.has_errors else narrowed.noise
    return replace(
        assemble(items, schema, given, narrowed.x, noise, data.scale),
        baseline=None if restated or schema.dependence else narrowed.baseline,
        reference=data.reference if given.items is None else None,
        information=narrowed.information,
        shares=None if given.has_errors else narrowed.shares,
    )
