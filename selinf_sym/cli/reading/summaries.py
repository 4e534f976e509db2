"""Rows that add up or average the others. They are not items, and their number would enter every interval."""

import re
from collections.abc import Iterator
from itertools import compress, count

import numpy as np

from ..._validate import Floats

# The second group also names items, such as ways to impute or a combined therapy, so the numbers must agree.
_SUMMARY = re.compile(
    r"(?:((?:.* )?(?:sub)?totals?|total ?\(.*\)|overall|pooled|gesamt|summe)"
    r"|((?:.* )?average|sum|all|mean|avg|combined))\W*"
)
# A printed mean is within this share of the range of the values.
ROUNDING = 0.02
# The mean of two items has 0.71 times their standard error.
POOLED_ERROR = 0.8


def find_summaries(labels: list[str], columns: dict[str, Floats]) -> Iterator[tuple[int, str]]:
    """Yield the position of each row that may summarise others, and the reason."""
    named = list(compress(count(), map(_SUMMARY.fullmatch, map(str.lower, labels))))
    rest = {role: np.delete(column, named) for role, column in columns.items()}
    for item in named:
        found = _SUMMARY.fullmatch(labels[item].lower())
        if (found and found[1]) or _summarises({role: columns[role][item] for role in columns}, rest):
            yield item, "looks like a summary of other rows"
    # Three small estimates, such as 1, 2 and 3, add up by chance too often.
    if len(columns) > 1 and len(labels) >= (3 if "visitors" in columns else 4):
        for item in 0, len(labels) - 1:
            if all(np.isclose(column.sum(), 2 * column[item], 1e-9, 0) for column in columns.values()):
                yield item, "is the sum of the other rows"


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
