"""Labels, and matching by label. Nothing here imports pandas unless it is handed a table."""

import numbers
import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .._validate import Floats, Indices, Mask, finite

if TYPE_CHECKING:
    import pandas as pd

# Integers, or Python objects of any kind.
Labels = NDArray[Any]
_NUMBER = re.compile(r"-?\d+(\.\d*)?", re.ASCII)


def tidy(label: str) -> str:
    """Drop what cannot be seen: outer spaces, a space's not breaking, and how an accent is stored."""
    return unicodedata.normalize("NFC", label.strip().replace("\xa0", " "))


def quote(label: object) -> str:
    """Return a label or a cell for a message, cut short if it is long."""
    text = str(label)
    return repr(text if len(text) <= 40 else text[:37] + "...") if isinstance(label, str) else text


def quote_all(labels: Sequence[object] | Labels, shown: int = 12) -> str:
    """Return the first labels for a message."""
    return ", ".join(map(quote, labels[:shown])) + (", ..." if len(labels) > shown else "")


def listed(values: object) -> list[Hashable]:
    """Return one label, or a collection of them, as a list of Python objects."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    # NumPy's tolist turns nanoseconds into integers.
    if getattr(getattr(values, "dtype", None), "kind", "") not in ("m", "M"):
        for method in "tolist", "to_list", "to_pylist":
            if hasattr(values, method):
                return getattr(values, method)()
    return list(values)


def label_array(labels: object, p: int, name: str = "labels") -> Labels:
    """Return p labels as a flat array that keeps each one's type."""
    if isinstance(labels, str | Mapping | set) or not isinstance(labels, Iterable):
        raise TypeError(f"{name} must be a sequence with one entry for each item, got {labels!r}.")
    dtype = getattr(labels, "dtype", None)
    plain = isinstance(dtype, np.dtype) and dtype.kind in "iuO"
    array = np.array(labels) if plain else np.fromiter(listed(labels), object)
    if array.shape != (p,):
        raise ValueError(f"{name} must have {p} entries, one entry for each value, got {array.size}.")
    return array


def labelled(values: object) -> "tuple[object, list[Hashable] | pd.Index | None]":
    """Return the values of a dict or a Series and their labels, or any other values and None."""
    if isinstance(values, Mapping):
        return list(values.values()), list(values)
    return values, index_of(values)


def is_series(value: object) -> "TypeGuard[pd.Series]":
    """Tell whether `value` is a pandas Series or DataFrame."""
    return hasattr(value, "iloc")


def index_of(value: object) -> "pd.Index | None":
    """Return the index of a pandas object, and None for anything else."""
    return value.index if is_series(value) else None


def labels_of(p: int, own: object, given: object, keys: object = None) -> Labels:
    """Return the labels `given`, or else those that p values carry, or else their positions."""
    labels = own if given is None else align("labels", given, keys, own)
    return np.arange(p) if labels is None else label_array(labels, p)


def is_blank(label: object) -> bool:
    """Tell whether a label is empty text or a missing value, such as None, NaN or pandas' NA."""
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same) or label == ""


def factorize(keys: Labels) -> tuple[Labels, Indices]:
    """Return the distinct keys in order of first appearance, and the place of each key among them."""
    entries = keys.tolist()
    place = {key: code for code, key in enumerate(dict.fromkeys(entries))}
    return np.fromiter(place, keys.dtype), np.fromiter(map(place.__getitem__, entries), np.intp, keys.size)


def sort_keys(labels: Labels) -> Indices:
    """Return numbers that sort as the labels do. A file's "9" comes before its "10", as in a DataFrame."""
    if labels.dtype != object:
        return labels
    names = labels.tolist()
    try:
        distinct = sorted(set(names))
    except TypeError:
        distinct = sorted(set(names), key=str)
    if all(isinstance(name, str) and _NUMBER.fullmatch(name) for name in distinct):
        distinct.sort(key=float)
    place = {name: i for i, name in enumerate(distinct)}
    return np.array([place[name] for name in names])


def within(groups: Labels | None, labels: Labels) -> Labels:
    """Return what tells the items apart: their labels, paired with their groups if there are any."""
    return labels if groups is None else np.fromiter(zip(groups, labels, strict=True), object)


def matching(wanted: list[Hashable], labels: Labels, index: Indices | None = None) -> Mask:
    """Return a mask of the items that have one of the `wanted` labels.

    Failing an equal label, 7 and "7" name each other. If every label is text, an integer may also be a
    position in the input, where the items are at `index`.
    """
    if not wanted:
        return np.zeros(labels.size, bool)
    names = labels.tolist()
    try:
        sought = set(wanted)
    except TypeError:
        raise TypeError(f"items are named by their labels, got {wanted[0]!r}.") from None
    found = np.fromiter(map(sought.__contains__, names), bool, len(names))
    if unmatched := sought.difference(labels[found].tolist()):
        spelled: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            spelled.setdefault(tidy(str(name)), []).append(position)
        inputs = range(len(names)) if index is None else index.tolist()
        at = dict(zip(inputs, range(len(names)), strict=True)) if set(map(type, names)) == {str} else {}
        for key in filter(unmatched.__contains__, wanted):
            by_label = spelled.get(tidy(str(key)), [])
            by_position: list[int] = [at[int(key)]] if isinstance(key, numbers.Integral) and key in at else []
            if by_label and by_position and by_label != by_position:
                raise ValueError(f"{key} may be a position or the label '{key}'. Name the item as text.")
            if not by_label + by_position:
                known = quote_all(names, 6)
                raise ValueError(f"no row has the label {quote(key)}: it is not among the labels {known}.")
            found[by_label + by_position] = True
    return found


def is_table(value: object) -> bool:
    """Tell whether `value` looks like a pandas, polars or Arrow table."""
    return hasattr(value, "collect_schema") or hasattr(value, "columns")


def as_pandas(table: object) -> "pd.DataFrame":
    """Return any table as a pandas DataFrame."""
    if is_series(table):
        return table
    import narwhals
    import pandas as pd

    if hasattr(table, "num_rows"):  # an Arrow table or batch
        return table.to_pandas(ignore_metadata=True)  # type: ignore[attr-defined]
    # By way of NumPy, since polars' own conversion needs PyArrow.
    columns = narwhals.from_native(table).lazy().collect().iter_columns()  # type: ignore[call-overload]
    return pd.DataFrame({it.name: it.to_list() if it.dtype.is_nested() else it.to_numpy() for it in columns})


def align(name: str, value: object, *labellings: object) -> Any:
    """Return a dict, a Series or a table in the order of x. Other values go by position.

    The `labellings` of x are tried in turn, and those that are None are passed over.
    """
    if not (isinstance(value, Mapping) or is_series(value) or is_table(value)):
        return value
    known = [listed(keys) for keys in labellings if keys is not None]
    if isinstance(value, Mapping):
        return np.fromiter(value.values(), object)[_order(name, list(value), known)]
    return _frame_in_order(name, as_pandas(value), known)


def _frame_in_order(name: str, value: "pd.DataFrame", known: list[list[Hashable]]) -> Labels:
    """Return a Series or the rows of a table in order, and the columns too if it is a square matrix."""
    if value.ndim == 2 and value.shape[1] == len(value) + 1:  # a matrix with its labels in a column
        text = [heading for heading, dtype in value.dtypes.items() if dtype.kind in "OU"]
        value = value.set_index(text[0]) if len(text) == 1 else value
    rows, array = value.index.tolist(), np.asarray(value)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        return array[_order(name, rows, known)]
    columns, numbered = value.columns.tolist(), list(range(len(rows)))
    if columns == [f"column_{i}" for i in numbered]:  # polars' headings for an array
        columns = numbered
    if rows == numbered and set(rows) != set(columns):
        order = _order(name, columns, known)
        return likelier_covariance(finite(name, array[order][:, order]), finite(name, array[:, order]))
    if columns != numbered or set(rows) == set(columns):
        array = array[:, _order(f"the header of {name}", columns, [rows])]
    order = _order(name, rows, known)
    return array[order][:, order]


def likelier_covariance(like_header: Floats, like_items: Floats) -> Floats:
    """Return a matrix whose rows have no labels: they follow its header, unless only the items' order fits.

    Two orders of the same rows cannot give different matrices that are both covariances.
    """

    def fits(matrix: Floats) -> bool:
        if matrix.shape != like_header.shape or matrix.diagonal().min() <= 0:
            return False
        se = np.sqrt(matrix.diagonal())
        correlation = matrix / se / se[:, None]
        return bool(np.allclose(correlation, correlation.T) and np.abs(correlation).max() < 1 + 1e-8)

    return like_items if not fits(like_header) and fits(like_items) else like_header


def _order(name: str, own: list[Hashable], known: list[list[Hashable]]) -> slice | list[int]:
    if not known or own == known[0]:
        return slice(None)
    position = {label: i for i, label in enumerate(own)}
    # A table's headings are often text where its labels are numbers.
    for keys in *known, *(listed(map(str, keys)) for keys in known):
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
