"""One validated record of the competing items, whatever form they came in."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import MAX_ITEMS, Floats, Indices, finite, require
from .containers import Contents, Labels, align, label_array, named_column, unpack
from .headings import DOUBTFUL_INTERCEPTS, INTERCEPTS
from .noise import Noise, correlated, covariance, degrees_of_freedom

# Within these bounds no difference of estimates overflows, nor its square in standard errors.
MAX_MAGNITUDE = 1e200
MAX_STANDARDISED = 1e100


@dataclass(frozen=True, eq=False)
class Data:
    """The p competing items, less the control if there is one.

    `index` gives each item's position in the caller's input, and `labels` its label, which is that position
    if there are no others. `notes` holds sentences on what was left out or subtracted.
    """

    x: Floats
    noise: Noise
    index: Indices
    labels: Labels
    notes: tuple[str, ...] = ()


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
        competes[base] = False
    kept = np.flatnonzero(competes)
    if not kept.size:
        raise ValueError("no item is left to compete, once any control or intercept is set aside.")
    if base is not None:
        notes.append(f"Values are differences from the control, {names[base]}.")
        return Data(values[kept] - values[base], noise.against(base, kept), kept, names[kept], tuple(notes))
    if kept.size < p:
        values, noise, names = values[kept], noise.subset(kept), names[kept]
    return Data(values, noise, kept, names, tuple(notes))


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
