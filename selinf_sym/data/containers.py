"""Estimates, errors and labels from dicts, pandas objects and statsmodels fits, importing neither."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .headings import columns_for

Labels = NDArray[Any]


@dataclass(frozen=True)
class Contents:
    """What a container holds, unchecked.

    `keys` is a pandas index, which may differ from the labels. `mixed` marks a fit that has parameters
    other than coefficients, and `intercept` is the position of a fit's constant column.
    """

    x: Any
    labels: Any = None
    se: Any = None
    cov: Any = None
    df: float | None = None
    keys: Any = None
    mixed: bool = False
    intercept: int | None = None


def unpack(x: Any, needs_se: bool) -> Contents:
    """Return the contents of `x`. A DataFrame's column of standard errors is read only if `needs_se`."""
    if hasattr(x, "params") and hasattr(x, "cov_params"):
        return _from_fit(x)
    if hasattr(x, "columns"):
        return _from_frame(x, needs_se)
    if isinstance(x, Mapping):
        return Contents(list(x.values()), list(x))
    return Contents(x, x.index, keys=x.index) if hasattr(x, "iloc") else Contents(x)


def named_column(x: Any, name: str, value: Any) -> Any:
    """Return the column of a DataFrame `x` that a string names, and any other `value` as it is."""
    if not isinstance(value, str) or not hasattr(x, "columns"):
        return value
    if value not in x.columns:
        raise ValueError(f"{name} names the column {value!r}, which is not among {list(x.columns)[:20]}.")
    return np.asarray(x[value])


def _from_fit(fit: Any) -> Contents:
    model = getattr(fit, "model", None)
    labels = fit.params.index if hasattr(fit.params, "iloc") else getattr(model, "exog_names", None)
    df = getattr(fit, "df_resid_inference", None) or getattr(fit, "df_resid", None)
    return Contents(
        fit.params,
        labels,
        cov=np.asarray(fit.cov_params()),
        df=df if getattr(fit, "use_t", False) else None,
        mixed=np.shape(getattr(model, "exog", ()))[1:] != np.shape(fit.params),
        intercept=getattr(getattr(model, "data", None), "const_idx", None),
    )


def _from_frame(frame: Any, needs_se: bool) -> Contents:
    def column(role: str) -> Any:
        found = columns_for(role, frame.columns)
        if len(found) != 1:
            raise ValueError(
                f"x must have one {role} column, but has {len(found)} among {list(frame.columns)[:20]}. "
                f"Rename it {role!r}, or pass the columns themselves, as x and se."
            )
        return np.asarray(frame.iloc[:, found[0]])

    labels = frame.index
    if labels.dtype.kind in "iu" and labels.name is None:  # row numbers, which label nothing
        numeric = columns_for("estimate", frame.columns) + columns_for("se", frame.columns)
        text = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and at not in numeric]
        if found := [frame.iloc[:, at] for at in dict.fromkeys(columns_for("label", frame.columns) + text)]:
            labels = next((each for each in found if len(found) == 1 or each.is_unique), found[0])
    return Contents(column("estimate"), labels, column("se") if needs_se else None, keys=frame.index)


def label_array(labels: Any, p: int) -> Labels:
    """Return p labels as a flat array that keeps each one's type."""
    if isinstance(labels, str | Mapping | set) or not isinstance(labels, Iterable):
        raise TypeError(f"labels must be a sequence with one entry for each item, got {labels!r}.")
    dtype = getattr(labels, "dtype", None)
    kind = dtype.kind if isinstance(dtype, np.dtype) else ""
    if kind in ("i", "u"):
        array = np.asarray(labels)
    elif kind in ("m", "M"):
        array = np.fromiter(labels, dtype=object)  # NumPy's tolist turns nanoseconds into integers
    else:
        array = np.fromiter(labels.tolist() if hasattr(labels, "tolist") else labels, dtype=object)
    if array.shape != (p,):
        raise ValueError(f"labels must have one entry for each of the {p} items, got {array.size}.")
    return array


def align(name: str, value: Any, *labellings: Any) -> Any:
    """Return a dict or a pandas object in the order of x. Other values go by position.

    The `labellings` of x are tried in turn, and those that are None are passed over.
    """
    if not isinstance(value, Mapping) and not hasattr(value, "iloc"):
        return value
    known = [
        keys.tolist() if hasattr(keys, "tolist") else list(keys) for keys in labellings if keys is not None
    ]
    if isinstance(value, Mapping):
        return np.fromiter(value.values(), object)[_order(name, list(value), known)]
    rows = value.index.tolist()
    array = np.asarray(value)
    if array.ndim == 2 and array.shape[0] == array.shape[1]:
        columns = value.columns.tolist()
        # A matrix labelled along one side only has its other side in the same order.
        if rows == list(range(len(rows))) and set(rows) != set(columns):
            rows = columns
        elif columns != list(range(len(rows))) or set(rows) == set(columns):
            array = array[:, _order(f"the header of {name}", columns, [rows])]
        order = _order(name, rows, known)
        return array[order][:, order]
    return array[_order(name, rows, known)]


def _order(name: str, own: list[Any], known: list[list[Any]]) -> Any:
    if not known or own == known[0]:
        return slice(None)
    position = {label: i for i, label in enumerate(own)}
    for keys in known:
        if own == keys:
            return slice(None)
        if all(key in position for key in keys):
            if len(position) < len(own) or len(set(keys)) < len(keys):
                raise ValueError(f"labels repeat, so {name} cannot be matched to x. Pass it as an array.")
            return [position[key] for key in keys]
    if own == list(range(len(known[0]))) and not any(key in position for key in known[0]):
        return slice(None)  # row numbers, which label nothing
    missing = next(key for key in known[-1] if key not in position)
    raise ValueError(f"{name} has no entry labelled {missing!r}. Pass an array to go by position.")
