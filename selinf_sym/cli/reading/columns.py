"""Which column of a file holds what."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

from ...data.headings import USUAL, VAGUE, column_key, columns_for
from .numbers import is_number, quote
from .sheet import Sheet

NO_LABELS = "none"
REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks"}
_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")


@dataclass(frozen=True)
class ColumnNames:
    """The columns that the user named. None leaves one to be recognised by its usual names."""

    label: str | None = None
    estimate: str | None = None
    se: str | None = None
    visitors: str | None = None
    conversions: str | None = None


def _named(header: list[str], name: str) -> list[int]:
    """Return the columns with this very name or, failing that, with one like it."""
    same = [position for position, cell in enumerate(header) if cell == name]
    return same or [
        position for position, cell in enumerate(header) if column_key(cell) == column_key(name) != ""
    ]


def _matches(header: list[str], role: str, names: ColumnNames) -> list[int]:
    if (name := getattr(names, role)) is not None:
        return _named(header, name)
    return columns_for(role, header) or columns_for(role, [_UNIT.sub("", cell) for cell in header])


def find_columns(sheet: Sheet, names: ColumnNames, needs_se: bool) -> dict[str, int]:
    """Find the header, and return the position of each role: estimate and se, or visitors and conversions."""
    named = {role for role in USUAL if getattr(names, role) is not None}
    layouts: list[tuple[str, ...]] = []
    if named <= {"estimate", "se"}:
        layouts.append(("estimate", "se") if needs_se else ("estimate",))
    if named <= {"visitors", "conversions"} and needs_se:
        layouts.append(("visitors", "conversions"))
    if not layouts:
        raise ValueError("counts give their own estimates and standard errors: drop the options for those.")

    def layout(header: list[str]) -> tuple[str, ...]:
        return next((roles for roles in layouts if all(_matches(header, role, names) for role in roles)), ())

    if not sheet.find_header(lambda cells: bool(layout(cells))):
        raise _no_header(sheet, names, layouts)
    roles = layout(sheet.header)
    if not needs_se and (names.se is not None or len(_matches(sheet.header, "se", names)) == 1):
        roles += ("se",)
    columns = {role: _only(sheet, role, _matches(sheet.header, role, names)) for role in roles}
    _check_columns(sheet, columns, named)
    return columns


def _only(sheet: Sheet, role: str, found: list[int]) -> int:
    if len(found) == 1:
        return found[0]
    if not found:
        raise sheet.error(f"--{role}-column names none of {_listing(sheet.header)}.", sheet.header_row)
    both = " and ".join(quote(sheet.header[position]) for position in found[:2])
    problem = f"the columns {both} could both hold the {role}. Rename one, or choose with --{role}-column."
    raise sheet.error(problem, sheet.header_row)


def _check_columns(sheet: Sheet, columns: dict[str, int], named: set[str]) -> None:
    titles = [sheet.header[position] for position in columns.values()]
    if len(set(columns.values())) < len(columns):
        raise sheet.error(f"{quote(titles[0])} cannot hold both {' and '.join(columns)}.", sheet.header_row)
    # R's se(coef) has brackets but no unit.
    units = {"".join(_UNIT.findall(title)).casefold() for title in titles} - {"coef", "beta"}
    if "se" in columns and not named and len(units) > 1:
        problem = f"{' and '.join(map(quote, titles))} may be in different units."
        raise sheet.error(f"{problem} If they are not, name one with --se-column.", sheet.header_row)
    for role, title in zip(columns, titles, strict=True):
        if role not in named and column_key(title) in VAGUE[role]:
            sheet.note(f"the column {quote(title)} is read as the {role}. --{role}-column names another.")
    for row, cells in sheet.above:
        if len(cells) == len(sheet.header) and all(is_number(cells[at]) for at in columns.values()):
            raise sheet.error(f"these numbers lie above the header. Move row {sheet.header_row} up.", row)


def check_scale(sheet: Sheet, columns: dict[str, int], row: int, cells: list[str]) -> None:
    """Refuse odds or hazard ratios beside the errors of their logarithms, as broom's exponentiate writes."""
    logarithmic = False
    with suppress(LookupError, ValueError, ZeroDivisionError):
        positions = columns["estimate"], columns["se"], _named(sheet.header, "statistic")[0]
        estimate, se, statistic = (float(cells[position].replace(",", ".")) for position in positions)
        logarithmic = math.isclose(math.log(estimate) / se, statistic, rel_tol=0.05)
    if logarithmic:
        problem = "the statistic is log(estimate)/se, so the estimate is a ratio and its error is not."
        raise sheet.error(f"{problem} Export the estimates on the log scale.", row)


def _listing(header: list[str]) -> str:
    return ", ".join(map(quote, header[:12])) + (", ..." if len(header) > 12 else "")


def _no_header(sheet: Sheet, names: ColumnNames, layouts: list[tuple[str, ...]]) -> ValueError:
    """Describe what is missing from the row that is most like a header."""
    known, _, row, header, roles = max(
        (
            (sum(bool(_matches(cells, role, names)) for role in roles), len(cells), row, cells, roles)
            for _, row, _, cells in sheet.candidates()
            for roles in layouts
        ),
        key=itemgetter(0, 1),
    )
    roles = roles if known else layouts[0]
    role = next(role for role in roles if not _matches(header, role, names))
    if getattr(names, role) is not None:
        return sheet.error(f"there is no column {getattr(names, role)!r} among {_listing(header)}.", row)
    if len(header) == 1 and not known:
        advice = "Separate the cells by commas, semicolons or tabs, under a header such as label,estimate,se."
    elif not known and any(map(is_number, header)):
        advice = "Add a header such as label,estimate,se."
    else:
        advice = f"Name it with --{role}-column" + (", or give --se or --cov." if role == "se" else ".")
    return sheet.error(f"found no {role} column among {_listing(header)}. {advice}", row)


def label_candidates(sheet: Sheet, names: ColumnNames, used: list[int], sample: list[list[str]]) -> list[int]:
    """Return the columns that may hold the labels, the likeliest first, judging by a `sample` of rows."""
    if names.label is not None:
        found = _named(sheet.header, names.label)
        return [] if names.label == NO_LABELS and not found else [_only(sheet, "label", found)]
    usual = [position for position in columns_for("label", sheet.header) if position not in used]
    if usual and column_key(sheet.header[usual[0]]) == "label":
        return usual[:1]
    free = {
        position: [row[position].strip() for row in sample if position < len(row)]
        for position, title in enumerate(sheet.header)
        if position not in used and column_key(title) not in REMARKS
    }
    # Words, unlike p-values such as <0.001 and their stars.
    text = [position for position, cells in free.items() if 2 * sum(map(_is_word, cells)) >= len(sample)]
    # Numbers, such as years, are labels only in the first column, or after R's and pandas' unnamed one.
    second = not sheet.header[0] and 1 in free and all(map(str.isdigit, free[1]))
    return list(dict.fromkeys([*usual, *text]))[:4] or [1] * second + [0] * (0 in free)


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_number(cell)
