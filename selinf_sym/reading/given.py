"""The arguments of `read` that hold values, matched to the items that compete."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from .._validate import Floats, floats, positive
from ..model import Estimates, Groups, Reference, Scale
from ..model.dependence import Independent, Noise, Unknown, correlated, covariance
from ..model.estimates import Covariates
from ..model.labels import Labels, align, as_pandas, factorize, is_blank, is_table, label_array, listed, quote
from ..model.laws.law import Dependent
from ..model.laws.means import with_own_df
from .covariance import read_covariance
from .files.numbers import to_floats
from .files.opening import is_file, open_sheet
from .files.sheet import FrameSheet
from .items import INTERCEPTS, Items
from .schema.schema import Schema

REFERENCE = "reference"
UNKNOWN_NOTE = (
    "the errors of {} may be correlated, so the results allow for any dependence. Give the covariance as "
    "cov=, or pass cov='independent' if there is none."
)


@dataclass(frozen=True)
class Given:
    """What the user gave beside the source, other than names of columns. `df` is one for each entry."""

    se: object = None
    cov: object = None
    df: object = None
    labels: object = None
    by: object = None
    new_se: object = None
    covariates: object = None
    cluster: object = None
    items: object = None
    encoding: str = "utf-8"
    # The columns that are not to be guessed at: these, or with a schema of the user's, all.
    ignore_columns: object = ()
    closed: bool = False

    @property
    def has_errors(self) -> bool:
        return self.se is not None or self.cov is not None

    def groups(self, p: int, *labellings: object) -> Labels | None:
        """Return each of p entries' group, if `by` gives any."""
        return None if self.by is None else label_array(align("by", self.by, *labellings), p, "by")

    def noise(self, items: Items, decimal: str | None = None) -> Noise:
        """Return the errors that `se` or `cov` gives the kept items."""
        if (cov := self.cov) is None:
            return Independent(_numbers(items, "se", self.se, positive))
        if is_file(cov):
            with open_sheet(cov, self.encoding) as sheet:
                if not isinstance(sheet, FrameSheet):
                    matrix = read_covariance(sheet, items, decimal)
                    items.source.notes += sheet.notes
                    return correlated(covariance(matrix, items.kept.size), None)
                cov = sheet.frame
        cov, p = _aligned(items, "cov", cov)
        noise = correlated(covariance(cov, p).copy(), None)
        return noise if p == items.kept.size else noise.subset(items.kept)


def guess_regression(items: Items, schema: Schema, given: Given) -> Schema:
    """Leave out an intercept, and take the entries beside one for a regression's coefficients."""
    found = items.labels[items.intercepts].tolist()
    for label in dict.fromkeys(found) if given.items is None else ():
        if label in INTERCEPTS and label not in (*schema.include, *schema.exclude):
            items.source.note(f"{quote(label)} is an intercept and is left out, unless include= names it.")
            schema = schema.corrected(exclude=label)
    if found and given.items is not None:  # one that is listed among the items is an item
        found = items.labels[
            items.intercepts[~items.mask(_without_reference(given.items))[items.intercepts]]
        ].tolist()
    found = [label for label in found if label in INTERCEPTS or label in schema.exclude]
    # A formula writes arm[T.b] for a difference from the reference arm, and arm[a] for a mean.
    factors = [label for label in map(str, items.labels[:1000].tolist()) if label.endswith("]")]
    levels = bool(factors) and all("[T." in label for label in factors)
    if not (found or levels):
        return schema
    if schema.dependence is None and given.cov is None:
        items.source.note(UNKNOWN_NOTE.format("a regression's coefficients"))
        schema = schema.filled(dependence="unknown")
    return schema.filled(reference=all(label not in schema.include for label in found))


def choose(items: Items, schema: Schema, given: Given) -> None:
    """Keep the entries that compete. A reference arm may be named among them, though it is no entry."""
    lists = [given.items, schema.exclude, schema.include]
    if _has_reference(items, schema):
        lists = [_without_reference(each) for each in lists]
    items.choose(*lists)


def assemble(items: Items, schema: Schema, given: Given, x: Floats, noise: Noise, scale: Scale) -> Estimates:
    """Return the record of the kept items, whose values and errors are `x` and `noise`."""
    kept, noise = items.kept, _as_stated(items, schema, given, noise)
    groups = None if items.groups is None else Groups(*factorize(items.groups[kept]))
    if groups is not None:
        if any(blank := list(map(is_blank, groups.names.tolist()))):
            position = kept[np.argmax(groups.codes == blank.index(True))]
            raise items.error(position, "an item has no group. Every item needs one for by=.")
        noise = replace(noise, law=noise.law and noise.law.within(groups.codes))
    known = {name: _covariate(items, name, it) for name, it in named_covariates(given.covariates).items()}
    wanted = given.items is None or _without_reference(given.items) is not given.items
    joins = _has_reference(items, schema) and wanted and REFERENCE not in schema.exclude
    return Estimates(
        x,
        noise,
        kept if items.index is None else items.index[kept],
        items.labels[kept],
        tuple(items.source.notes),
        scale,
        groups,
        new_se=None if given.new_se is None else _numbers(items, "new_se", given.new_se, positive),
        covariates=Covariates(np.transpose([*known.values()]), tuple(known)) if known else None,
        reference=Reference(REFERENCE, items.labels.size) if joins else None,
    )


def _has_reference(items: Items, schema: Schema) -> bool:
    return bool(schema.reference) and items.groups is None and REFERENCE not in set(items.labels.tolist())


def _without_reference(labels: object) -> object:
    names = listed(labels) if isinstance(labels, str | list | tuple | set) else []
    return [label for label in names if label != REFERENCE] if REFERENCE in names else labels


def _as_stated(items: Items, schema: Schema, given: Given, noise: Noise) -> Noise:
    """Return the errors with the degrees of freedom and the dependence that were stated or guessed."""
    if schema.dependence == "independent":
        law = noise.law.arms.subset(noise.law.kept) if isinstance(noise.law, Dependent) else noise.law
        noise = Independent(noise.se, df=noise.df, law=law)
    own = schema.own_df if given.df is None else given.df
    if given.df is None and schema.df is not None:
        noise = noise.with_df(schema.df)
    elif own is not None and np.all(own == np.inf):
        noise = noise.with_df(np.inf)
    elif own is not None:
        if not (noise.independent or isinstance(noise, Unknown)):
            raise ValueError("df must be a single number when the errors are correlated: give it as df=.")
        noise = replace(noise, df=None, law=with_own_df(noise.se, _numbers(items, "df", own, floats)).law)
    if schema.dependence == "unknown" and noise.se.size > 1:
        return Unknown(noise.se, df=noise.df, law=noise.law)
    return noise


def named_covariates(given: object) -> dict[str, object]:
    """Return each covariate's values by its name, from a table, a dict of columns, a matrix or one column."""
    if is_table(given):
        frame = as_pandas(given)
        labelled = frame.index.dtype.kind in "iu" and frame.dtypes.iloc[0].kind == "O" and frame.shape[1] > 1
        given = dict((frame.set_index(frame.columns[0]) if labelled else frame).items())
    if isinstance(given, Mapping) and all(isinstance(it, Mapping) or np.ndim(it) for it in given.values()):
        return {str(name): column for name, column in given.items()}
    if (matrix := np.asarray(given, object)).ndim == 2:
        return {f"covariate {at + 1}": column for at, column in enumerate(matrix.T)}
    return {} if given is None else {str(getattr(given, "name", None) or "covariate"): given}


def _covariate(items: Items, name: str, given: object) -> Floats:
    cells = _for_kept(items, f"the covariate {name!r}", given)
    values = (
        cells.astype(float)
        if cells.dtype.kind in "biuf"
        else to_floats(cells.astype(str).astype(object), ".")
    )
    for item in np.flatnonzero(~np.isfinite(values))[:1]:
        subject = f"the covariate {name!r} of {quote(items.labels[items.kept[item]])}"
        raise items.error(items.kept[item], f"{subject} is {quote(cells[item])} but must be a finite number.")
    return values


def _numbers(items: Items, name: str, value: object, check: Callable[[str, object], Floats]) -> Floats:
    return np.broadcast_to(check(name, _for_kept(items, name, value)).copy(), items.kept.size)


def _for_kept(items: Items, name: str, value: object) -> Labels:
    """Return an argument that is one value, or one for each entry, for the kept items."""
    value, p = _aligned(items, name, value)
    if (array := np.asarray(value)).shape not in ((), (p,)):
        hint = " Pass a covariance as cov=." if array.shape == (p, p) else ""
        raise ValueError(
            f"{name} must be one number or one for each of {p} items, got shape {array.shape}.{hint}"
        )
    return array[items.kept] if array.ndim and p > items.kept.size else array


def _aligned(items: Items, name: str, value: object) -> tuple[object, int]:
    """Return `value` for all the entries or, if it lacks some, for the kept ones; and how many."""
    p = items.labels.size
    try:
        return align(name, value, *items.labellings), p
    except ValueError:
        kept = (label_array(each, p)[items.kept] for each in items.labellings if each is not None)
        return align(name, value, *kept), items.kept.size
