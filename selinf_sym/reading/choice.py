"""Which rows compete. No row is left out in silence, and one that may not be an item stops the reading."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._validate import Floats, Indices
from ..model.labels import Labels, Mask, align, is_blank, listed, matching, quote, within
from .headings import DOUBTFUL_INTERCEPTS, INTERCEPTS
from .sheet import Source

# The second group also names items, such as ways to impute or a combined therapy, so the numbers must agree.
_SUMMARY = re.compile(
    r"(?i)(?:((?:.* )?(?:sub)?totals?|total ?\(.*\)|overall|pooled|gesamt|summe)"
    r"|((?:.* )?average|sum|all|mean|avg|combined))\W*"
)
_SUMMARY_WORDS = ("total", "pooled", "gesamt", "sum", "average", "all", "mean", "avg", "combined")
# A printed mean is within this share of the range of the values.
ROUNDING = 0.02
# The mean of two items has 0.71 times their standard error.
POOLED_ERROR = 0.8
_REPEATS = ", or choose with label_column=. If different items, pass repeats=True; if separate contests, by="


class Items:
    """Every entry of the input. Those at the positions `kept` compete, and those `named` were vouched for.

    `labellings` are the ways in which another argument may be matched to the entries, the surest first.
    `rows` are the entries' row numbers, and `index` their positions in an earlier input.
    """

    index: Indices | None = None
    new_se: Floats | None = None

    def __init__(self, source: Source, labels: Labels, groups: Any = None, rows: Any = None) -> None:
        self.source, self.labels, self.groups, self.rows = source, labels, groups, rows
        self.kept, self.named = np.arange(labels.size), np.zeros(labels.size, bool)
        self.labellings: tuple[Any, ...] = (labels,)
        self.covariates: dict[str, Floats] = {}

    def error(self, position: int, message: str) -> ValueError:
        """Return an error about the entry at a position."""
        return self.source.error(message, None if self.rows is None else int(self.rows[position]))

    def choose(self, items: Any, exclude: Any, include: Any, fitted: int | None = None) -> None:
        """Apply these arguments of `read`. `fitted` is the position of a fit's constant column."""
        labels, source = self.labels, self.source
        try:
            named, excluded = (matching(listed(each), labels, self.index) for each in (include, exclude))
            named |= False if items is None else self._mask(items)
        except ValueError as error:
            raise source.error(str(error)) from None
        for label in labels[named & excluded][:1].tolist():
            raise ValueError(f"{quote(label)} is both asked for and excluded: drop one of the options.")
        competes = named
        if items is None:
            intercepts = np.zeros(labels.size, bool)
            if labels.dtype == object:
                intercepts[:] = list(map((INTERCEPTS | DOUBTFUL_INTERCEPTS).__contains__, labels.tolist()))
            intercepts[[] if fitted is None else fitted] = True
            intercepts &= ~excluded & ~named
            for label, position in {labels[at]: at for at in np.flatnonzero(intercepts).tolist()}.items():
                if label in DOUBTFUL_INTERCEPTS and position != fitted:
                    raise self._doubt(position, "may be an intercept or an item")
                advice = "Naming it among the items lets it compete."
                source.note(f"{quote(label)} is an intercept and is left out. {advice}")
            competes = ~excluded & ~intercepts
        if not competes.any():
            raise source.error("no item is left to compete, once any control or intercept is set aside.")
        if source.name and not competes.all():
            source.note(f"{competes.sum()} of its {labels.size} rows are used.")
        self.kept, self.named = np.flatnonzero(competes), named

    def _mask(self, items: Any) -> Mask:
        """Return a mask of the entries that `items` names, by label or as a mask."""
        values = listed(items.values() if isinstance(items, Mapping) else items)
        if values and set(map(type, values)) <= {bool, np.bool_}:
            labelled = isinstance(items, Mapping) or hasattr(items, "iloc")
            mask = np.array(align("items", items, *self.labellings) if labelled else values, bool)
            if mask.size != self.labels.size:
                raise ValueError(f"a mask for items must have {self.labels.size} entries, got {mask.size}.")
            return mask
        mask = matching(wanted := listed(items), self.labels, self.index)
        if len(set(wanted)) < len(wanted) and set(wanted) <= {0, 1}:
            repeated = max(wanted, key=wanted.count)
            raise ValueError(f"items names {repeated} more than once. A mask must hold True and False.")
        return mask

    def check_labels(self, advice: str = _REPEATS) -> None:
        """Refuse a label that is blank, or that repeats within its group."""
        keys = within(self.groups, self.labels)[self.kept].tolist()
        if len(set(keys)) == len(keys) and not any(map(is_blank, self.labels[self.kept].tolist())):
            return
        first: dict[Any, int] = {}
        for position, key in zip(self.kept.tolist(), keys, strict=True):
            if is_blank(label := self.labels[position]):
                raise self.error(position, "the label is empty. Fill it in, or delete the row.")
            if first.setdefault(key, position) != position:
                earlier = "" if self.rows is None else f" row {self.rows[first[key]]}"
                raise self.error(position, f"the label {quote(label)} repeats{earlier}. Delete one{advice}.")

    @np.errstate(over="ignore", invalid="ignore")
    def check_summaries(self, columns: dict[str, Floats]) -> None:
        """Refuse a row that may add up or average the others. `columns` holds the kept rows' numbers."""
        kept, suspects = self.kept, {}
        texts = list(map(str, self.labels[kept].tolist()))
        if any(map("\n".join(texts).lower().__contains__, _SUMMARY_WORDS)):
            suspects = {item: found for item, text in enumerate(texts) if (found := _SUMMARY.fullmatch(text))}
        rest = {role: np.delete(column, list(suspects)) for role, column in columns.items() if suspects}
        for item, found in suspects.items():
            row = {role: column[item] for role, column in columns.items()}
            if not self.named[kept[item]] and (found[1] or not columns or _summarises(row, rest)):
                raise self._doubt(kept[item], "looks like a summary of other rows")
        # Three small estimates, such as 1, 2 and 3, add up by chance too often.
        if self.rows is not None and len(columns) > 1 and kept.size >= (3 if "visitors" in columns else 4):
            for item in 0, -1:
                adds_up = all(np.isclose(it.sum(), 2 * it[item], 1e-9, 0) for it in columns.values())
                if adds_up and not self.named[kept[item]]:
                    raise self._doubt(kept[item], "is the sum of the other rows")

    def _doubt(self, position: int, reason: str) -> ValueError:
        label = quote(self.labels[position])
        return self.error(position, f"{label} {reason}. Pass exclude={label}, or else include={label}.")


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
