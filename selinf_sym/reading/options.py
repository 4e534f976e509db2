"""The arguments of `read` other than the data, and the errors and groups that they give."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from .._validate import Floats, choice, floats, positive, probability, scalar
from ..model import Estimates, Groups, Scale
from ..model.dependence import Independent, Noise, correlated, covariance
from ..model.estimates import Covariates
from ..model.labels import Labels, align, as_pandas, factorize, is_blank, is_table, label_array, listed, quote
from ..model.laws.means import with_own_df
from .choice import Items
from .columns import Columns
from .covariance import read_covariance
from .files import is_file, open_sheet
from .numbers import to_floats
from .sheet import FrameSheet

DECIMAL_MARKS = {None: None, "point": ".", "comma": ",", ".": ".", ",": ","}


class ReadOptions:
    """The `options` of `read`, checked. One that names a column of a `tabular` source moves to `columns`."""

    def __init__(self, options: dict[str, Any], tabular: bool) -> None:
        if options["decimal"] not in DECIMAL_MARKS:
            raise ValueError(f"decimal= must be point or comma, got {options['decimal']!r}.")
        if options["se"] is not None and options["cov"] is not None:
            raise ValueError("give se= or cov=, not both.")
        named = {name.removesuffix("_column"): it for name, it in options.items() if name.endswith("_column")}
        for name, role in ("se", "se"), ("labels", "label"), ("by", "by"), ("new_se", "new_se"):
            if isinstance(options[name], str) and (tabular or role in ("by", "new_se")):
                named[role], options[name] = options[name], None
        ignored = list(map(str, listed(options["ignore_columns"])))
        names, self.covariates = _covariates(options["covariates"])
        self.columns = Columns(
            {role: str(it) for role, it in named.items() if it is not None}, ignored, names
        )
        self.se, self.cov, self.df, self.new_se = itemgetter("se", "cov", "df", "new_se")(options)
        self.labels, self.by, self.repeats = itemgetter("labels", "by", "repeats")(options)
        self.choice = itemgetter("items", "exclude", "include")(options)
        scale, level, self.encoding = itemgetter("scale", "level", "encoding")(options)
        self.scale = None if scale is None else choice("scale", scale, ("linear", "ratio"))
        self.level = None if level is None else scalar("level", probability("level", level))
        self.decimal = DECIMAL_MARKS[options["decimal"]]
        self.has_errors = self.se is not None or self.cov is not None

    def groups(self, p: int, *labellings: Any) -> Labels | None:
        """Return each of p entries' group, if `by` gives any."""
        return None if self.by is None else label_array(align("by", self.by, *labellings), p, "by")

    def noise(self, items: Items) -> Noise:
        """Return the errors that `se` or `cov` gives the kept items."""
        if (cov := self.cov) is None:
            return Independent(_for_each(items, "se", self.se, positive))
        if is_file(cov):
            with open_sheet(cov, self.encoding) as sheet:
                if not isinstance(sheet, FrameSheet):
                    names = list(map(str, items.labels.tolist()))
                    cov = read_covariance(sheet, [names[at] for at in items.kept], names, self.decimal)
                    items.source.notes += sheet.notes
                    return correlated(covariance(cov, items.kept.size), None)
                cov = sheet.frame
        cov, p = _aligned(items, "cov", cov)
        noise = correlated(covariance(cov, p).copy(), None)
        return noise if p == items.kept.size else noise.subset(items.kept)

    def estimates(self, items: Items, x: Floats, noise: Noise, scale: Scale) -> Estimates:
        """Return the record of the kept items, whose values and errors are given."""
        new_se = items.new_se if self.new_se is None else _for_each(items, "new_se", self.new_se, positive)
        if np.ndim(self.df) or hasattr(self.df, "keys"):
            if not noise.independent:
                raise ValueError("df must be a single number when the errors are correlated.")
            noise = with_own_df(noise.se, _for_each(items, "df", self.df, floats))
        else:
            noise = noise.with_df(self.df)
        kept = items.kept
        groups = None if items.groups is None else Groups(*factorize(items.groups[kept]))
        if groups is not None and any(blank := list(map(is_blank, groups.names.tolist()))):
            position = kept[np.argmax(groups.codes == blank.index(True))]
            raise items.error(position, "an item has no group. Every item needs one for by=.")
        index, notes = kept if items.index is None else items.index[kept], tuple(items.source.notes)
        known = {name: _covariate(items, name, it) for name, it in self.covariates.items()} | items.covariates
        covariates = Covariates(np.transpose([*known.values()]), tuple(known)) if known else None
        labels = items.labels[kept]
        return Estimates(x, noise, index, labels, notes, scale, groups, new_se=new_se, covariates=covariates)


def _covariates(given: Any) -> tuple[list[str], dict[str, object]]:
    """Return the covariates that name columns, and by name those that are given as values."""
    if given is None or (isinstance(given, str | list | tuple) and all(isinstance(it, str) for it in given)):
        return listed(given or ()), {}
    if is_table(given):
        frame = as_pandas(given)
        labelled = frame.index.dtype.kind in "iu" and frame.dtypes.iloc[0].kind == "O" and frame.shape[1] > 1
        frame = frame.set_index(frame.columns[0]) if labelled else frame
        return [], {str(name): column for name, column in frame.items()}
    if isinstance(given, Mapping) and all(isinstance(it, Mapping) or np.ndim(it) for it in given.values()):
        return [], {str(name): column for name, column in given.items()}
    if np.ndim(given) == 2:
        return [], {f"covariate {at + 1}": it for at, it in enumerate(np.asarray(given, object).T)}
    return [], {str(getattr(given, "name", None) or "covariate"): given}


def _covariate(items: Items, name: str, given: object) -> Floats:
    value, p = _aligned(items, f"the covariate {name!r}", given)
    cells = label_array(value, p, f"the covariate {name!r}")[items.kept if p > items.kept.size else ...]
    values = to_floats(cells.astype(str).astype(object), ".")
    for item in np.flatnonzero(~np.isfinite(values))[:1]:
        subject = f"the covariate {name!r} of {quote(items.labels[items.kept[item]])}"
        raise items.error(items.kept[item], f"{subject} is {quote(cells[item])} but must be a finite number.")
    return values


def _for_each(items: Items, name: str, value: Any, check: Any) -> Floats:
    """Return an argument that is one number, or one for each entry, for the kept items."""
    value, p = _aligned(items, name, value)
    if np.shape(value) not in ((), (p,)):
        hint = " Pass a covariance as cov=." if np.shape(value) == (p, p) else ""
        got = f"got shape {np.shape(value)}.{hint}"
        raise ValueError(f"{name} must be one number or one for each of {p} items, {got}")
    value = np.asarray(value)[items.kept] if np.ndim(value) and p > items.kept.size else value
    return np.broadcast_to(check(name, value).copy(), items.kept.size)


def _aligned(items: Items, name: str, value: Any) -> tuple[Any, int]:
    """Return `value` for all the entries or, if it lacks some, for the kept ones; and how many."""
    p = items.labels.size
    try:
        return align(name, value, *items.labellings), p
    except ValueError:
        kept = (label_array(each, p)[items.kept] for each in items.labellings if each is not None)
        return align(name, value, *kept), items.kept.size
