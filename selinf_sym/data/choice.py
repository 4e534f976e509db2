"""Which rows compete. No row is left out in silence, and one that may not be an item stops the reading."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from .headings import DOUBTFUL_INTERCEPTS, INTERCEPTS
from .labels import Labels, Mask, align, is_blank, listed, matching, quote, within
from .sheet import Source

# The second group also names items, such as ways to impute or a combined therapy, so the numbers must agree.
_SUMMARY = re.compile(
    r"(?:((?:.* )?(?:sub)?totals?|total ?\(.*\)|overall|pooled|gesamt|summe)"
    r"|((?:.* )?average|sum|all|mean|avg|combined))\W*"
)
_SUMMARY_WORD = re.compile(r"(?:total|overall|pooled|gesamt|sum|average|all|mean|avg|combined)(?:s|me)?\b")
# A printed mean is within this share of the range of the values.
ROUNDING = 0.02
# The mean of two items has 0.71 times their standard error.
POOLED_ERROR = 0.8


@dataclass(frozen=True)
class Choice:
    """The arguments of `read` that have these names."""

    items: Any = None
    exclude: Any = ()
    include: Any = ()
    repeats: bool = False


def choose(
    source: Source,
    labels: Labels,
    choice: Choice,
    labellings: tuple[Any, ...] = (),
    fitted: int | None = None,
) -> tuple[Indices, Mask]:
    """Return the positions that compete, and a mask of the rows that the user vouched for by naming them.

    `fitted` is the position of a fit's constant column.
    """
    try:
        named, excluded = (
            matching(listed(each), labels, source.index) for each in (choice.include, choice.exclude)
        )
        named |= False if choice.items is None else _items(choice.items, labels, labellings, source.index)
    except ValueError as error:
        raise source.error(str(error)) from None
    for label in labels[named & excluded][:1].tolist():
        raise ValueError(f"{quote(label)} is both asked for and excluded: drop one of the options.")
    competes = named if choice.items is not None else ~excluded
    if choice.items is None:
        suspects = _among(labels, INTERCEPTS | DOUBTFUL_INTERCEPTS)
        suspects[[] if fitted is None else fitted] = True
        for position in np.flatnonzero(suspects & competes & ~named).tolist():
            if labels[position] in DOUBTFUL_INTERCEPTS and position != fitted:
                raise _doubt(source, labels, position, "may be an intercept or an item")
            competes[position] = False
        for label in dict.fromkeys(labels[~competes & ~excluded].tolist()):
            source.note(
                f"{quote(label)} is an intercept and is left out. Naming it among the items lets it compete."
            )
    if not competes.any():
        raise source.error("no item is left to compete, once any control or intercept is set aside.")
    if source.name and not competes.all():
        source.note(f"{competes.sum()} of its {labels.size} rows are used.")
    return np.flatnonzero(competes), named


def _among(labels: Labels, names: frozenset[str]) -> Mask:
    if labels.dtype != object or names.isdisjoint(entries := labels.tolist()):
        return np.zeros(labels.size, bool)
    return np.fromiter(map(names.__contains__, entries), bool)


def _items(items: Any, labels: Labels, labellings: tuple[Any, ...], index: Indices | None) -> Mask:
    """Return a mask of the entries that `items` names, by label or as a mask."""
    values = listed(items.values() if isinstance(items, Mapping) else items)
    if values and set(map(type, values)) <= {bool, np.bool_}:
        labelled = isinstance(items, Mapping) or hasattr(items, "iloc")
        mask = np.array(align("items", items, *labellings) if labelled else values, bool)
        if mask.size != labels.size:
            raise ValueError(f"a mask for items must have {labels.size} entries, got {mask.size}.")
        return mask
    wanted = listed(items)
    mask = matching(wanted, labels, index)
    if len(set(wanted)) < len(wanted) and set(wanted) <= {0, 1}:
        raise ValueError(
            f"items names {max(wanted, key=wanted.count)} more than once. A mask must hold True and False."
        )
    return mask


def check_labels(source: Source, labels: Labels, kept: Indices, groups: Labels | None = None) -> None:
    """Refuse a label that is blank, or that repeats within its group."""
    entries = labels[kept].tolist()
    distinct = set(entries)
    if "" in distinct or set(map(type, distinct)) != {str}:
        for position in (at for at, label in zip(kept.tolist(), entries, strict=True) if is_blank(label)):
            raise source.error_at(
                position, "the label is empty. Give it one, or delete the row if it is no item."
            )
    keys = entries if groups is None else within(groups, labels)[kept].tolist()
    if len(distinct if groups is None else set(keys)) < len(keys):
        first: dict[Any, int] = {}
        position, key = next(
            (at, key) for at, key in zip(kept, keys, strict=True) if first.setdefault(key, at) != at
        )
        earlier = "" if source.rows is None else f" row {source.rows[first[key]]}"
        raise source.error_at(
            position,
            f"the label {quote(labels[position])} repeats{earlier}. Delete one, or choose other labels with "
            "label_column=. If they are different items, pass repeats=True; if separate contests, by=.",
        )


def check_summaries(
    source: Source, labels: Labels, kept: Indices, named: Mask, columns: dict[str, Floats]
) -> None:
    """Refuse a row that may add up or average the others. `columns` holds the numbers of the `kept` rows."""
    texts = [label if isinstance(label, str) else "" for label in labels[kept].tolist()]
    suspects = {}
    if _SUMMARY_WORD.search("\n".join(texts).lower()):
        suspects = {
            item: found for item, text in enumerate(texts) if (found := _SUMMARY.fullmatch(text.lower()))
        }
    rest = {role: np.delete(column, list(suspects)) for role, column in columns.items()} if suspects else {}
    with np.errstate(over="ignore", invalid="ignore"):
        for item, found in suspects.items():
            row = {role: column[item] for role, column in columns.items()}
            if not named[kept[item]] and (found[1] or not columns or _summarises(row, rest)):
                raise _doubt(source, labels, kept[item], "looks like a summary of other rows")
        # Three small estimates, such as 1, 2 and 3, add up by chance too often.
        if source.rows is not None and len(columns) > 1 and kept.size >= (3 if "visitors" in columns else 4):
            for item in 0, -1:
                adds_up = all(
                    np.isclose(column.sum(), 2 * column[item], 1e-9, 0) for column in columns.values()
                )
                if adds_up and not named[kept[item]]:
                    raise _doubt(source, labels, kept[item], "is the sum of the other rows")


def _summarises(row: dict[str, float], rest: dict[str, Floats]) -> bool:
    """Tell whether a row is the sum or the mean of the rest, or is as precise as a weighted mean."""
    role = "estimate" if "estimate" in row else "conversions"
    value, others = row[role], rest[role]
    if others.size < 2:
        return False
    if min(abs(value - others.sum()), abs(value - others.mean())) <= ROUNDING * np.ptp(others):
        return True
    if "visitors" in row:
        return bool(POOLED_ERROR**2 * row["visitors"] > np.median(rest["visitors"]))
    precise = "se" in row and row["se"] < POOLED_ERROR * np.median(rest["se"])
    return bool(precise and others.min() <= value <= others.max())


def _doubt(source: Source, labels: Labels, position: int, reason: str) -> ValueError:
    label = quote(labels[position])
    return source.error_at(
        position, f"{label} {reason}. Pass exclude={label} or, if it is an item, include={label}."
    )
