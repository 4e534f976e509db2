"""Guessing which column plays which part, in a table with a row for each item."""

import re
from collections.abc import Sequence
from itertools import chain

from ...model.labels import quote, quote_all
from ..files.numbers import is_number
from ..files.sheet import Sheet
from ..given import Given
from ..vocabulary import UNIT, is_a, means_role, ratio_name
from .headings import Headings
from .schema import MEASURES, WAYS, Schema

Found = dict[str, list[int]]

# The roles that are read if they are there: for a check, or for the degrees of freedom.
TESTS, SIZES = ("lower", "upper", "statistic", "p", "log_p"), ("df", "n", "visitors", "conversions")
# In turn: whether an estimate may have any heading, and whether numbers must lie close below the header.
ATTEMPTS = (False, True), (True, True), (False, False)
# As in "1.2 +/- 0.3", "1.2 (0.9, 1.5)" and "+5/-4".
_COMPOSITE = re.compile(r"^[-+\u2212]?[\d.,]+[%*]*\s*(\xb1|\+/?-|/-|[(\[])\s*[-\u2212]?\.?\d")
_MULTIPLE = re.compile(r"[%\d]|percent|pct|thousand|illion|^(pp|bps?)$")


def find_estimates(
    rows: Sequence[Headings], schema: Schema, given: Given
) -> tuple[Headings, Found, str] | None:
    """Return the header, the columns that may hold each role, and the way to the errors."""
    for any_heading, above_numbers in ATTEMPTS:
        for it in rows:
            found = _offers(it, any_heading)
            if (way := _way(it, found, schema, given)) is None:
                continue
            # An item called B or Mean does not make its row a header.
            credible = (
                way != "given" or it.named or not it.header.row or not any(map(is_number, it.header.cells))
            )
            if credible and (it.header.is_numeric(found[WAYS[way][0]][0]) or not above_numbers):
                return it, found, way
    return None


def _offers(it: Headings, any_heading: bool = False) -> Found:
    """Return the columns that may hold the estimate, and those that are tied to it or to nothing."""
    estimate = _estimate(it, any_heading)
    stems = [*(it.stems(estimate[0]) if estimate else ()), ""]
    found = {
        role: [at for at in it.holding(role, stems) if at not in estimate or role in it.named]
        for role in MEASURES
    }
    return {role: columns for role, columns in (found | {"estimate": estimate}).items() if columns}


def _estimate(it: Headings, any_heading: bool) -> list[int]:
    """Return the columns with an estimate's heading, or the only one left, or those named by an error."""
    found = it.holding("estimate")
    if "estimate" in it.named or (found and it.header.is_numeric(found[0])):
        return found
    if found:  # GWAS-SSF keeps a column that it leaves empty
        return [at for at in it.measures if ratio_name(it.free[at])] or found
    if any_heading and it.is_grid and len(rest := it.unknown((*MEASURES[1:], "question"))) == 1:
        return rest
    if not any_heading or it.holding("se") or it.holding("lower"):
        return []
    ties = [role for role in ("se", "sd", "variance", "lower", "margin", "n") if role not in it.named]
    return [at for at in it.unknown(MEASURES[1:]) if any(it.holding(role, it.stems(at)) for role in ties)]


def _asked(it: Headings) -> list[str]:
    """Return the ways to the errors for which the user named a column."""
    named = {role for role, columns in it.named.items() if columns} - {"estimate", "n"}
    return [way for way, roles in WAYS.items() if named.intersection(roles) and way != "delta"]


def _way(it: Headings, found: Found, schema: Schema, given: Given) -> str | None:
    """Return the most direct way to the errors that these columns offer."""

    def filled(way: str) -> bool:
        return WAYS[way][-1] in it.named or it.header.is_numeric(found[WAYS[way][1 - (way == "given")]][0])

    barred = {
        "counts": given.has_errors or ("estimate" in it.named and not given.closed),
        "shares": given.has_errors or not is_a("share", it.header.cells[found.get("estimate", [0])[0]]),
        "given": not given.has_errors,
        "variance": "variance" in found
        and "estimate" in found
        and not filled("variance"),  # a variable's name
    }
    ways = [schema.errors] if schema.errors else _asked(it) or [way for way in WAYS if not barred.get(way)]
    offered = [way for way in ways if found.keys() >= set(WAYS[way])]
    return next(filter(filled, offered), next(iter(offered), None))


def assign_roles(sheet: Sheet, it: Headings, found: Found, way: str, given: Given) -> dict[str, list[int]]:
    """Return the one column of each role that is used, once the headings have been checked."""
    used = {role: sheet.only(role, found[role]) for role in WAYS[way]}
    if not given.closed:
        _check_headings(sheet, it, used, "n" in found)
        _check_tie(sheet, it, used)
    for role in used.keys() - it.named.keys() & {"estimate", "visitors", "conversions"}:
        if not any(meaning == (role, "", 0) for meaning in it.meanings(used[role])):
            sheet.note(f"the column {quote(it.header.cells[used[role]])} is read as the {role}.")
    others = [title for at, title in it.free.items() if at not in used.values()]
    # If the user chose between two standard errors, the tests may be those of the other.
    rival = "se" in it.named and any(means_role("se", title) for title in others)
    # Limits may be those of a ratio beside the coefficient.
    tests = () if rival else TESTS[2:] if any(map(ratio_name, others)) else TESTS
    extras = {role: found[role][:1] for role in (*tests, *SIZES) if role in found and way != "counts"}
    return {role: [at] for role, at in used.items()} | {
        role: at for role, at in extras.items() if role not in used
    }


def _check_headings(sheet: Sheet, it: Headings, used: dict[str, int], has_n: bool) -> None:
    """Refuse columns whose headings contradict their roles."""
    titles = {role: it.header.cells[at] for role, at in used.items()}
    first, last, se = quote(next(iter(titles.values()))), quote([*titles.values()][-1]), titles.get("se", "")
    own, other = ("".join(UNIT.findall(titles.get(role, ""))).casefold() for role in ("estimate", "se"))
    # R's se(coef) has brackets but no unit. An error without one has the estimate's, unless it is a multiple.
    same_unit = other in (own, "coef", "beta") or not (other or _MULTIPLE.search(own))
    vague = has_n and "variance" in used.keys() - it.named.keys() and it.meanings(used["variance"])[0].tier
    problems = {
        f"{first} cannot hold both {' and '.join(used)}.": len(set(used.values())) < len(used),
        f"{first} and {last} may be in different units. If not, name one with se_column=.": (
            se and not same_unit and it.named.keys().isdisjoint(used)
        ),
        f"{last} is a variance, not a standard error. Name it with variance_column=.": means_role(
            "variance", se
        ),
        f"{last} is a standard deviation, not a standard error. Name it with sd_column=.": (
            has_n and means_role("sd", se)
        ),
        f"{last} may be the variance of the estimate, or of one observation. Name the first with "
        "variance_column=, or the second with sample_variance_column=.": vague,
        f"{first} is already shrunken, and cannot be corrected again. Give each item's own estimate.": (
            is_a("shrunken", titles.get("estimate", ""))
        ),
    }
    for problem in filter(problems.get, problems):
        raise sheet.error(problem, it.header.row)


def _check_tie(sheet: Sheet, it: Headings, used: dict[str, int]) -> None:
    """Refuse an error column that names no estimate, if the one that the user chose has a rival for it."""
    if "estimate" not in it.named or len(used) < 2 or (role := [*used][1]) in it.named:
        return
    stemmed = {bool(each.stem) for each in it.meanings(used["estimate"]) if each.role == "estimate"}
    if False in stemmed or it.holding(role, it.stems(used["estimate"])):
        return
    for at in it.measures:
        for each in it.meanings(at):
            if each.role == "estimate" and (stemmed if each.stem else each.tier < 2):
                error, chosen, rival = (
                    quote(it.header.cells[it_]) for it_ in (used[role], used["estimate"], at)
                )
                problem = (
                    f"{error} may belong to {rival}. Name the one that goes with {chosen} as {role}_column=."
                )
                raise sheet.error(problem, it.header.row)


def what_is_missing(sheet: Sheet, rows: Sequence[Headings], schema: Schema) -> ValueError:
    """Describe what the row that is most like a header lacks."""

    def likeness(it: Headings) -> tuple[bool, bool, int, int]:
        cells = it.header.cells
        return len(cells) > 1, not any(map(is_number, cells)), len(_offers(it)), len(cells)

    it = max(rows, key=likeness)
    header, found, among = it.header, _offers(it, True), quote_all(it.header.cells)
    sheet.header = header
    for role, names in schema.columns.items():
        sheet.positions(role, names)
    if header.row and ((len(header.cells) == 1 and not found) or any(map(is_number, header.cells))):
        advice = "Add a header such as label,estimate,se. Separate the cells by commas, semicolons or tabs."
        return sheet.error(f"found no estimate column among {among}. {advice}", header.row)
    if schema.layout in ("pairs", "votes"):
        roles = (
            "first, second and outcome"
            if schema.layout == "votes"
            else "two arms, as in mean_control and mean_treat"
        )
        return sheet.error(f"found no columns of {roles} among {among}. Name them in a schema.", header.row)
    counts = found.keys() & WAYS["counts"] and found.keys().isdisjoint(("estimate", "se", "sd"))
    way = schema.errors or next(iter(_asked(it)), "counts" if counts else "se")
    role = next((role for role in WAYS[way] if role not in found), "se")
    advice = f"Name it with {role}_column="
    if role == "se":
        advice += ", or give se= or cov=. A variance, a statistic, sd with n, or lower and upper will do"
    if cell := next(filter(_COMPOSITE.search, chain(*header.below[:1])), None):
        advice += f". Split a cell such as {quote(cell)} into columns whose headings say what each number is"
    elif way == "se" and "se" not in found:
        advice += (
            ". For one row per observation pass layout='samples', or for a grid of scores layout='scores'"
        )
    return sheet.error(f"found no {role} column among {among}. {advice}.", header.row)
