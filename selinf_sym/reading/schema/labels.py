"""Guessing which columns name the rows."""

from collections.abc import Collection

from ..._validate import Mask
from ...model.labels import Labels, is_blank, quote, within
from ..files.numbers import is_number
from ..files.sheet import Sheet
from ..vocabulary import WORDS, column_key, is_a, is_identifier
from .headings import Headings


def label_offers(sheet: Sheet, it: Headings, used: Collection[int]) -> list[list[int]]:
    """Return the sets of columns that may hold the labels, the likeliest first."""
    free = {at: column_key(title) for at, title in it.free.items() if at not in used}
    if index := [at for at in range(it.header.levels) if at in free]:
        return [index]
    usual = [at for name in WORDS["headings"]["label"] for at, key in free.items() if key == name]
    if usual and free[usual[0]] == "label":
        return [usual[:1]]
    if it.tool.labels:
        place = {key: at for at, key in free.items()}
        known = [[place[key] for key in keys] for keys in it.tool.labels if place.keys() >= set(keys)]
        return [*([at] for at in usual[:2]), *known]
    return [[at] for at in _likely_labels(it, free, usual) or _numbers_as_labels(sheet, it, free)]


def _likely_labels(it: Headings, free: Collection[int], usual: list[int]) -> list[int]:
    """Return the columns with a usual heading, then those of text, and last the numeric ids."""
    text = [at for at in free if _is_text(it.header.sample(at)) and not is_a("remark", it.free[at])]
    ids = [at for at in usual if is_identifier(it.free[at]) and at not in text]
    repeating = [at for at in it.of_kind("contest") if len(set(cells := it.header.sample(at))) < len(cells)]
    text.sort(key=repeating.__contains__)
    return list(dict.fromkeys([*(at for at in usual if at not in ids), *text]))[:4] + ids


def _is_text(cells: list[str]) -> bool:
    """Tell whether most cells are words, unlike p-values such as <0.001 and their stars."""
    return 2 * sum(any(map(str.isalpha, it)) and not is_number(it) for it in cells) >= len(cells) > 0


def _numbers_as_labels(sheet: Sheet, it: Headings, free: Collection[int]) -> list[int]:
    """Return the first column with a heading if it holds whole numbers, such as years, and a file's first."""
    first = next((at for at, title in enumerate(it.header.cells) if title), 0)
    cells = it.header.sample(first)
    whole = first in free and all(map(str.isdigit, filter(is_number, cells)))
    if sheet.keys is None:
        return list(dict.fromkeys([first] * whole + [0] * (0 in free)))
    return [first] if whole and len(set(cells) - {""}) == len(cells) else []


def distinct_labels(sheet: Sheet, offers: list[list[int]], rows: Mask, groups: Labels | None) -> list[int]:
    """Return the first offer that tells these rows apart, or else the first that is not empty."""
    filled = (it for it in offers if not all(map(is_blank, sheet.labels(*it)[rows])))
    first: list[int] = []
    for positions in filled:
        # PLINK and GWAS-SSF have these two marks for a variant without a name.
        unnamed = {".", "#NA"}
        if (
            len(offers) == 1
            or len({*within(groups, sheet.labels(*positions))[rows].tolist()} - unnamed) == rows.sum()
        ):
            if first:
                worse, better = (
                    " and ".join(quote(sheet.header.cells[at]) for at in it) for it in (first, positions)
                )
                sheet.note(f"{worse} repeats or has gaps, so each row is one item, labelled by {better}.")
            return positions
        first = first or positions
    return first


def shared_labels(sheet: Sheet, offers: list[list[int]]) -> list[int]:
    """Return the labels of raw values. An observation's own name tells no item, so rows must share them."""
    shared = [it for it in offers if len(set(sheet.labels(*it).tolist())) < sheet.rows.size] or offers
    named = [it for it in shared if not is_identifier(sheet.header.cells[it[0]])] or shared
    sheet.only("label", [it[0] for it in named])
    return named[0]


def separates(sheet: Sheet, contests: int, labels: Labels | None) -> bool:
    """Tell whether labels repeat, but never within one value of a column."""
    if labels is None or len(set(labels.tolist())) == labels.size:
        return False
    return len(set(within(sheet.labels(contests), labels).tolist())) == labels.size
