"""One validated record of the competing items, whatever form they came in."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._validate import MAX_ITEMS, Floats, Indices, finite, positive, require
from .containers import Contents, Labels, align, label_array, named_column, unpack
from .headings import DOUBTFUL_INTERCEPTS, INTERCEPTS
from .noise import Noise, correlated, covariance, degrees_of_freedom

# Within these bounds no difference of estimates overflows, nor its square in standard errors.
MAX_MAGNITUDE = 1e200
MAX_STANDARDISED = 1e100


@dataclass(frozen=True)
class Scale:
    """What the values measure, such as "odds ratio". A `ratio` is analysed as its logarithm."""

    name: str = "estimate"
    ratio: bool = False

    def report(self, values: Any) -> Any:
        """Return analysed values or limits as the user knows them."""
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(values) if self.ratio else values

    def analyse(self, name: str, value: Any) -> Any:
        """Return the user's argument `name`, such as a threshold, on the scale of the analysis."""
        return np.log(positive(f"{name}, a ratio,", value)) if self.ratio else value


@dataclass(frozen=True, eq=False)
class Groups:
    """Separate contests: item i belongs to `names[codes[i]]`. Names are in order of first appearance.

    `controls` holds the position of each group's control, if there is one.
    """

    names: Labels
    codes: Indices
    controls: Indices | None = None


@dataclass(frozen=True, eq=False)
class Estimates:
    """The items that compete: their values, their labels and the law of their errors."""

    x: Floats
    noise: Noise
    index: Indices
    labels: Labels
    notes: tuple[str, ...] = ()
    scale: Scale = Scale()
    groups: Groups | None = None
    control: str | None = None
    versus_mean: bool = False

    @property
    def quantity(self) -> str:
        """What is reported, in words for an axis, such as "conversion rate, difference from A"."""
        base = "the mean of all items" if self.versus_mean else self.control
        relation = "relative to" if self.scale.ratio else "difference from"
        return self.scale.name if base is None else f"{self.scale.name}, {relation} {base}"

    def subset(self, kept: Indices) -> "Estimates":
        """Return the items at these positions as one contest."""
        parts = self.x[kept], self.noise.subset(kept), self.index[kept], self.labels[kept]
        return Estimates(*parts, self.notes, self.scale)

    def differences(self, control: int | None = None, versus_mean: bool = False) -> "Estimates":
        """Return the differences from the item at position `control`, or from the mean, if either."""
        if control is None:
            if not versus_mean:
                return self
            noise = self.noise.versus_mean()  # type: ignore[attr-defined]
            note = "Values are differences from the mean of all items."
            return replace(
                self, x=self.x - self.x.mean(), noise=noise, notes=(*self.notes, note), versus_mean=True
            )
        kept = np.delete(np.arange(self.x.size), control)
        if not kept.size:
            raise ValueError("no item is left to compete, once any control or intercept is set aside.")
        name = str(self.labels[control])
        parts = self.x[kept] - self.x[control], self.noise.against(control, kept), self.index[kept]
        notes = (*self.notes, f"Values are differences from the control, {name}.")
        return Estimates(*parts, self.labels[kept], notes, self.scale, control=name)

    def contests(self) -> Iterator["Estimates"]:
        """Yield each group's contest, with its control or its mean subtracted."""
        assert self.groups is not None
        codes, controls = self.groups.codes, self.groups.controls
        members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        for group, kept in enumerate(members):
            control = None if controls is None else int(kept.searchsorted(controls[group]))
            yield self.subset(kept).differences(control, self.versus_mean)


Data = Estimates


def competing(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    labels: Any = None,
    items: Any = None,
    control: Any = None,
    df: Any = None,
    versus_mean: bool = False,
    by: Any = None,
) -> Estimates:
    """Return the items that compete, for the arguments of `infer` that have these names."""
    if by is None:
        if not isinstance(x, Estimates):
            x = read_data(x, se, cov=cov, labels=labels, items=items, control=control, df=df)
        elif control is not None:
            x = x.differences(int(_positions("control", [control], x.labels)[0]))
        return x.differences(None, versus_mean)
    data = read_data(x, se, cov=cov, labels=labels, items=items, df=df)
    seen: dict[Any, int] = {}
    keys = np.asarray(named_column(x, "by", by))[data.index].tolist()
    codes = np.array([seen.setdefault(key, len(seen)) for key in keys])
    controls = None
    if control is not None:
        controls = np.flatnonzero(data.labels == control)
        controls = controls[np.argsort(codes[controls])]
    groups = Groups(np.fromiter(seen, object), codes, controls)
    return replace(
        data, groups=groups, control=None if control is None else str(control), versus_mean=versus_mean
    )


def read_data(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    labels: Any = None,
    items: Any = None,
    control: Any = None,
    df: Any = None,
) -> Data:
    """Return the record for the arguments of `infer` that have these names.

    >>> data = read_data({"a": 1.0, "b": 3.0, "placebo": 0.5}, [4.0, 4.0, 3.0], control="placebo")
    >>> data.labels.tolist(), data.x.tolist(), data.noise.se.tolist()
    (['a', 'b'], [0.5, 2.5], [5.0, 5.0])
    """
    if se is not None and cov is not None:
        raise ValueError("give se or cov, not both.")
    se, labels = named_column(x, "se", se), named_column(x, "labels", labels)
    contents = unpack(x, needs_se=se is None and cov is None)
    values = _estimates(contents.x)
    p = values.size
    # Columns of one DataFrame share its index, even if x was taken out of it as an array.
    keys = labels.index if contents.labels is None and hasattr(labels, "iloc") else contents.keys
    given = contents.labels if labels is None else align("labels", labels, keys, contents.labels)
    names = np.arange(p) if given is None else label_array(given, p)
    labellings = keys, contents.labels, None if labels is None else names
    noise = _noise(contents, se, cov, df, p, labellings)
    limit = f"at most {MAX_STANDARDISED:g} times the least standard error"
    with np.errstate(over="ignore"):
        small = np.abs(values) / noise.se.min() <= MAX_STANDARDISED
        require("x", values, small, limit)
        require("se", noise.se, noise.se / noise.se.min() <= MAX_STANDARDISED, limit)

    if contents.mixed and items is None:
        raise ValueError(
            "this fit has parameters other than coefficients: name those that compete with items=, "
            f"from {names[:20].tolist()}."
        )
    base = None if control is None else int(_positions("control", [control], names)[0])
    if base is not None and base == contents.intercept:
        raise ValueError(
            f"control names the fit's intercept, {names[base]!r}. Coefficients are already differences from "
            "the reference arm: leave control out."
        )
    notes = []
    if items is None:
        competes = ~_intercepts(names, contents.intercept, base)
        notes += [
            f"{name} is taken for an intercept and does not compete; name it in items to include it."
            for name in names[~competes]
        ]
    else:
        competes = _named(items, names, labellings)
    if base is not None:
        competes[base] = True
    kept = np.flatnonzero(competes)
    if not kept.size:
        raise ValueError("no item is left to compete, once any control or intercept is set aside.")
    data = Estimates(values, noise, np.arange(p), names, tuple(notes))
    data = data.subset(kept) if kept.size < p else data
    return data.differences(None if base is None else int(kept.searchsorted(base)))


def _estimates(x: Any) -> Floats:
    if hasattr(x, "__len__") and getattr(x, "shape", None) != () and len(x) > MAX_ITEMS:
        raise ValueError(f"{len(x)} items are past the limit of {MAX_ITEMS}.")
    values = np.atleast_1d(finite("x", x))
    if values.ndim > 1 or not values.size:
        raise ValueError(f"x must hold one estimate for each item, got shape {values.shape}.")
    require("x", values, np.abs(values) <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g} in size")
    return values


def _noise(contents: Contents, se: Any, cov: Any, df: Any, p: int, labellings: tuple[Any, ...]) -> Noise:
    if se is None and cov is None:
        se, cov = contents.se, contents.cov
    df = degrees_of_freedom(contents.df if df is None else df)
    if cov is not None:
        return correlated(covariance(align("cov", cov, *labellings), p), df)
    if se is None:
        raise ValueError("give the standard errors as se=, or the covariance as cov=.")
    errors = finite("se", align("se", se, *labellings))
    if errors.shape not in ((), (p,)):
        hint = " Pass a covariance as cov=." if errors.shape == (p, p) else ""
        raise ValueError(
            f"se must be one number or one for each of {p} items, got shape {errors.shape}.{hint}"
        )
    require("se", errors, errors > 0, "positive")
    usable = (errors >= 1 / MAX_MAGNITUDE) & (errors <= MAX_MAGNITUDE)
    require("se", errors, usable, f"between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}")
    return Noise(np.broadcast_to(errors, p), df=df)


def _intercepts(names: Labels, fitted: int | None, control: int | None) -> Any:
    """Return a mask of the intercepts: a fit's constant column, and any label that says so."""
    found = np.zeros(names.size, bool)
    if names.dtype == object:
        found = np.fromiter(map((INTERCEPTS | DOUBTFUL_INTERCEPTS).__contains__, names.tolist()), bool)
    if control is not None:
        found[control] = False
    for position in np.flatnonzero(found):
        if names[position] in DOUBTFUL_INTERCEPTS and position != fitted:
            raise ValueError(
                f"{names[position]!r} may be an intercept or an item: list those that compete with items=."
            )
    if fitted is not None:
        found[fitted] = True
    return found


def _named(items: Any, names: Labels, labellings: tuple[Any, ...]) -> Any:
    """Return a new mask of the entries that `items` names, by label or as a mask."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        items = [items]
    values = items.values() if isinstance(items, Mapping) else items
    listed = values.tolist() if hasattr(values, "tolist") else list(values)
    if listed and set(map(type, listed)) <= {bool, np.bool_}:
        labelled = isinstance(items, Mapping) or hasattr(items, "iloc")
        mask = np.array(align("items", items, *labellings) if labelled else listed, bool)
        if mask.size != names.size:
            raise ValueError(f"a mask for items must have {names.size} entries, got {mask.size}.")
        return mask
    wanted = list(items) if isinstance(items, Mapping) else listed
    counts = np.bincount(_positions("items", wanted, names), minlength=names.size)
    if counts.max() > 1:
        repeated = names[[counts.argmax()]].item()
        raise ValueError(f"items names {repeated!r} more than once. A mask must hold True and False.")
    return counts > 0


def _positions(argument: str, wanted: list[Any], names: Labels) -> Indices:
    """Return where each label is. If every label is text, an integer is a position."""
    listed = names.tolist()
    try:
        sought = set(wanted)
    except TypeError:
        raise TypeError(f"{argument} must name items by label, got {wanted[0]!r}.") from None
    found: dict[Any, int] = {}
    for position, name in enumerate(listed):
        if name in sought and found.setdefault(name, position) != position:
            raise ValueError(f"{argument} names {name!r}, but more than one item has that label.")
    missing = [key for key in wanted if key not in found]
    by_position = missing and all(isinstance(name, str) for name in listed)
    for key in missing:
        if not (by_position and isinstance(key, numbers.Integral) and 0 <= int(key) < len(listed)):
            more = ", ..." if len(listed) > 10 else ""
            known = ", ".join(map(repr, listed[:10]))
            raise ValueError(f"{argument} names {key!r}, which is not among the labels: {known}{more}.")
        found[key] = int(key)
    return np.array([found[key] for key in wanted], dtype=np.intp)
