"""Which entries compete. None is left out in silence, and one that may not be an item stops the reading."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from .._validate import Floats, Indices, Mask
from ..model.labels import Labels, align, is_blank, is_series, listed, matching, quote, within
from .files.sheet import Source
from .vocabulary import UNIT, WORDS, fits

ROWS, INTERCEPTS = WORDS["rows"], frozenset(WORDS["cells"]["intercept"])
_ANY_INTERCEPT = INTERCEPTS | frozenset(WORDS["cells"]["doubtful_intercept"])
# A printed mean is within this share of the range of the values.
ROUNDING = 0.02
# The mean of two items has 0.71 times their standard error.
POOLED_ERROR = 0.8
_REPEATS = (
    ", or choose with label_column=. If they are parts of one item, such as its days, add them up first; "
    "if different items, pass repeats=True; if separate contests, by="
)


class Items:
    """Every entry of the input. Those at the positions `kept` compete, and those `named` were vouched for.

    `labellings` are the ways in which another argument may be matched to the entries, the surest first.
    `rows` are the entries' row numbers, and `index` their positions in an earlier input.
    """

    index: Indices | None = None

    def __init__(
        self, source: Source, labels: Labels, groups: Labels | None = None, rows: Indices | None = None
    ) -> None:
        self.source, self.labels, self.groups, self.rows = source, labels, groups, rows
        self.kept, self.named = np.arange(labels.size), np.zeros(labels.size, bool)
        self.labellings: tuple[object, ...] = (labels,)

    def error(self, position: int, message: str) -> ValueError:
        """Return an error about the entry at a position."""
        return self.source.error(message, None if self.rows is None else int(self.rows[position]))

    @cached_property
    def intercepts(self) -> Indices:
        """The positions of the entries that are labelled as an intercept is, or may be."""
        labels = self.labels.tolist() if self.labels.dtype == object else []
        found = not _ANY_INTERCEPT.isdisjoint(labels)
        return np.flatnonzero([label in _ANY_INTERCEPT for label in labels] if found else [])

    def choose(self, items: object, exclude: object, include: object) -> None:
        """Apply these arguments of `read`."""
        labels, source = self.labels, self.source
        try:
            named, excluded = (matching(listed(each), labels, self.index) for each in (include, exclude))
            named |= False if items is None else self.mask(items)
        except ValueError as error:
            raise source.error(str(error)) from None
        for label in labels[named & excluded][:1].tolist():
            raise ValueError(f"{quote(label)} is both asked for and excluded: drop one of the options.")
        competes = ~excluded if items is None else named
        if not competes.any():
            raise source.error("no item is left to compete, once any control or intercept is set aside.")
        self.kept, self.named = np.flatnonzero(competes), named

    def mask(self, items: object) -> Mask:
        """Return a mask of the entries that `items` names, by label or as a mask."""
        values = listed(items.values() if isinstance(items, Mapping) else items)
        if values and set(map(type, values)) <= {bool, np.bool_}:
            labelled = isinstance(items, Mapping) or is_series(items)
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
        first: dict[object, int] = {}
        for position, key in zip(self.kept.tolist(), keys, strict=True):
            if is_blank(label := self.labels[position]):
                raise self.error(position, "the label is empty. Fill it in, or delete the row.")
            if first.setdefault(key, position) != position:
                earlier = "" if self.rows is None else f" row {self.rows[first[key]]}"
                raise self.error(position, f"the label {quote(label)} repeats{earlier}. Delete one{advice}.")

    @np.errstate(over="ignore", invalid="ignore")
    def check_items(self, columns: dict[str, Floats]) -> None:
        """Refuse the entries that may be no items, all at once. `columns` holds the kept ones' numbers."""
        texts = list(map(str, self.labels[self.kept].tolist()))
        adding = self.rows is not None and len(columns) > 1
        for reason, found in {
            "may be an intercept or an item": self.intercepts[np.isin(self.intercepts, self.kept)],
            "looks like a summary of other rows": self.kept[_summaries(texts, columns)],
            "seems to head the rows below it": self.kept[_headings(texts)],
            "is the sum of the other rows": self.kept[_sums(columns) if adding else []],
        }.items():
            if (doubtful := found[~self.named[found]]).size:
                first, *others = labels = list(dict.fromkeys(self.labels[doubtful].tolist()))
                names, also = (
                    repr(labels[:50] if others else first),
                    f", as do {len(others)} more" * bool(others),
                )
                advice = f"Pass exclude={names}, or else include={names}."
                raise self.error(doubtful[0], f"{quote(first)} {reason}{also}. {advice}")


def _summaries(texts: list[str], columns: dict[str, Floats]) -> list[int]:
    """Return the rows whose labels say that they sum up the others, and whose numbers do not gainsay it."""

    def says(text: str, *kinds: str) -> bool:
        patterns = (pattern for kind in kinds for pattern in ROWS[kind])
        return fits(patterns, re.sub(r"\W*$", "", text), UNIT.sub("", text), text)

    hint = re.compile("|".join(map(re.escape, ROWS["hints"])))
    hinted = any(map("\n".join(texts).lower().__contains__, ROWS["hints"]))
    suspects = [at for at, text in enumerate(texts) if hint.search(text.lower())] if hinted else []
    suspects = [at for at in suspects if says(texts[at], "summary", "mean")]
    start = len(texts)
    while start and says(texts[start - 1], "summary", "mean", "precision", "statistic"):
        start -= 1
    footer = range(start or len(texts), len(texts))
    rest = {role: np.delete(column, [*suspects, *footer]) for role, column in columns.items() if suspects}
    rows = {at: {role: column[at] for role, column in columns.items()} for at in suspects}
    sure = {at for at in suspects if says(texts[at], "summary") or not columns or _summarises(rows[at], rest)}
    is_footer = any(at in sure or says(texts[at], "precision") for at in footer)
    return sorted(sure.union(footer if is_footer else ()))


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
    # A table may show only some of the items that were averaged, so a far smaller error is enough.
    precision = row["se"] / np.median(rest["se"]) if "se" in row else 1
    return bool(precision < (POOLED_ERROR if others.min() <= value <= others.max() else POOLED_ERROR / 2))


def _headings(texts: list[str]) -> list[int]:
    """Return the rows that head a list of bullets, as a group of tasks does."""
    bullets = [text.startswith("- ") for text in texts] if "\n- " in "\n".join(texts) else []
    return [at for at in range(len(bullets) - 1) if bullets[at + 1] and not bullets[at]]


def _sums(columns: dict[str, Floats]) -> list[int]:
    """Return the first or the last row, if all its numbers are the sums of the others'."""
    # Three small estimates, such as 1, 2 and 3, add up by chance too often.
    ends = (0, -1) if min(map(len, columns.values())) >= (3 if "visitors" in columns else 4) else ()
    return [at for at in ends if all(np.isclose(it.sum(), 2 * it[at], 1e-9, 0) for it in columns.values())]
