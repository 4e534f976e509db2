"""Which column of a table holds what."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, product

from ..model.labels import quote, quote_all
from . import headings
from .headings import LABELS, PATTERNS, RATIOS, SHARES, UNIT, column_key, is_heading
from .numbers import is_number
from .sheet import Header, Sheet

NO_LABELS = "none"
COUNTS = ("visitors", "conversions")
# The columns that can give the errors, the most direct first.
ERRORS = (("se",), ("variance",), ("sd", "n"), ("lower", "upper"), ("statistic",))
# Those that are read, if they are there, for a check or for the degrees of freedom.
EXTRAS = ("lower", "upper", "statistic", "p", "log_p", "df", "n", *COUNTS)
# In turn: whether an estimate may have any heading, and whether numbers must lie close below the header.
ATTEMPTS = (False, True), (True, True), (False, False)
# As in "1.2 +/- 0.3", "1.2 (0.9, 1.5)" and "+5/-4".
_COMPOSITE = re.compile(r"^[-+\u2212]?[\d.,]+[%*]*\s*(\xb1|\+/?-|/-|[(\[])\s*[-\u2212]?\.?\d")
_MULTIPLE = re.compile(r"[%\d]|percent|pct|thousand|illion|^(pp|bps?)$")


@dataclass(frozen=True)
class Columns:
    """The columns that the user `named`, by role, and those to be `ignored`. Others go by their headings."""

    named: Mapping[str, str]
    ignored: Collection[str] = ()
    covariates: Collection[str] = ()

    def position(self, sheet: Sheet, role: str) -> int | None:
        """Return the column that the user named for a role."""
        name = self.named.get(role)
        return None if name is None else only(sheet, role, headed(sheet.header.cells, name), name)

    def free(self, header: Header, index: bool = False) -> dict[int, str]:
        """Return the headings, by position, that are neither named nor ignored, perhaps with the `index`."""
        taken = {at for name in (*self.named.values(), *self.ignored) for at in headed(header.cells, name)}
        start = 0 if index else header.levels
        return {at: title for at, title in enumerate(header.cells) if at >= start and at not in taken}

    def matches(self, header: Header) -> dict[str, list[int]]:
        """Return the columns that may hold each role."""
        spellings = headings.spellings(self.free(header))
        found = {}
        for role, patterns in PATTERNS.items():
            tiers = ([at for at in each if it.fullmatch(each[at])] for each in spellings for it in patterns)
            named = self.named.get(role)
            found[role] = next(filter(None, tiers), []) if named is None else headed(header.cells, named)
        return {role: positions for role, positions in found.items() if positions}

    def unknown_numbers(self, header: Header, known: Iterable[int]) -> list[int]:
        """Return the columns of numbers that have a heading, but no role and no look of a label."""
        free = self.free(header)
        unknown = (at for at in free.keys() - known if column_key(free[at]) not in ("", *LABELS))
        return sorted(at for at in unknown if header.is_numeric(at) and not free[at].lower().endswith("_id"))


def headed(header: list[str], name: str) -> list[int]:
    """Return the columns with this very name or, failing that, with one like it."""
    same = [at for at, title in enumerate(header) if title == name]
    return same or [at for at, title in enumerate(header) if column_key(title) == column_key(name) != ""]


def only(sheet: Sheet, role: str, found: list[int], name: str | None = None) -> int:
    """Return the one column found for a role."""
    if len(found) == 1:
        return found[0]
    option, header = "by=" if role == "by" else f"{role}_column=", sheet.header.cells
    if found:
        both = " and ".join(quote(header[at]) for at in found[:2])
        problem = f"the columns {both} could both hold the {role}. Rename one, or choose with {option}."
    elif name is not None:
        problem = f"there is no column {name!r} among {quote_all(header)}."
    else:
        problem = f"found no {role} column among {quote_all(header)}. Name it with {option}."
    raise sheet.error(problem, sheet.header.row)


def is_grid(it: Header) -> bool:
    """Tell whether a row looks like a header, whatever it says: it heads every column of numbers below it."""
    top = it._replace(below=it.below[:5])
    numbers = list(filter(top.is_numeric, range(len(it.below[0])))) if it.below else []
    return bool(numbers) and numbers[-1] < len(it.cells) and all(it.cells[at] for at in numbers if at)


def find_roles(sheet: Sheet, columns: Columns, needs_errors: bool) -> tuple[dict[str, int], tuple[str, ...]]:
    """Find the header. Return the position of each role, and the roles that every item must fill."""
    named = columns.named.keys() & PATTERNS.keys()
    if named.intersection(COUNTS) and not (named <= set(COUNTS) and needs_errors):
        raise ValueError("counts give their own estimates and standard errors: drop the options for those.")
    asked: list[tuple[str, ...]] = [roles for roles in ERRORS if named.intersection(roles) - {"n"}]

    def layout(it: Header, any_heading: bool) -> tuple[dict[str, list[int]], tuple[str, ...]]:
        found = columns.matches(it)
        empty = {role for role in found.keys() - named if it.below and not it.is_numeric(found[role][0])}
        # GWAS-SSF keeps a column that it leaves empty, and var may stand for variable.
        ratios = [at for at, title in columns.free(it).items() if column_key(title) in RATIOS]
        if "estimate" in empty and ratios and it.is_numeric(ratios[0]):
            found["estimate"] = ratios
        offers = [roles for roles in asked or ERRORS if found.keys() - (empty & {"variance"}) >= set(roles)]
        errors = min(offers, key=lambda roles: roles[0] in empty, default=())
        direct = "estimate" in found and errors == ("se",) and not named.intersection(COUNTS)
        if found.keys() >= set(COUNTS) and needs_errors and named <= set(COUNTS) and not direct:
            return found, COUNTS
        if needs_errors and not (errors or asked) and found.keys() >= {"estimate", "n"}:
            errors = ("n",) * (column_key(UNIT.sub("", it.cells[found["estimate"][0]])) in SHARES)
        if named.intersection(COUNTS) or (not errors and (needs_errors or asked)):
            return found, ()
        if any_heading and "estimate" not in {*found, *named} and is_grid(it):
            rest = columns.unknown_numbers(it, chain(*found.values()))
            found |= {"estimate": rest} if len(rest) == 1 else {}
        return found, ("estimate", *errors) if "estimate" in found else ()

    for (any_heading, above_numbers), it in product(ATTEMPTS, sheet.candidates):
        found, roles = layout(it, any_heading)
        # An item called B or Mean does not make its row a header.
        credible = len(roles) > 1 or named or not it.row or not any(map(is_number, it.cells))
        if roles and credible and (it.is_numeric(found[roles[0]][0]) or not above_numbers):
            break
    else:
        raise _no_header(sheet, columns, asked[0] if asked else ("se",) * needs_errors)
    sheet.header = it
    used = {role: only(sheet, role, found[role]) for role in roles}
    _check_roles(sheet, used, "n" in found, named)
    used |= {role: only(sheet, role, found.get(role, []), columns.named[role]) for role in named - {*used}}
    others = [column_key(title) for at, title in enumerate(sheet.header.cells) if at not in used.values()]
    # If the user chose between two standard errors, the tests may be those of the other.
    if roles != COUNTS and not ("se" in named and any(is_heading("se", key) for key in others)):
        # Limits may be those of a ratio beside the coefficient.
        extras = filter(found.get, EXTRAS if RATIOS.keys().isdisjoint(others) else EXTRAS[2:])
        used |= {role: found[role][0] for role in extras if found[role][0] not in used.values()}
    return used, roles


def _check_roles(sheet: Sheet, used: dict[str, int], has_n: bool, named: set[str]) -> None:
    """Refuse columns whose headings contradict their roles, and note those that are not plainly headed."""
    titles = {role: sheet.header.cells[position] for role, position in used.items()}
    keys = {role: column_key(UNIT.sub("", title)) for role, title in titles.items()}
    shown, problem = [quote(title) for title in titles.values()], None
    units = ["".join(UNIT.findall(title)).casefold() for title in titles.values()]
    # R's se(coef) has brackets but no unit. An error without one has the estimate's, unless it is a multiple.
    same_unit = units[-1] in (units[0], "coef", "beta") or not (units[-1] or _MULTIPLE.search(units[0]))

    if len(set(used.values())) < len(used):
        problem = f"{shown[0]} cannot hold both {' and '.join(used)}."
    elif "se" in used and not named and not same_unit:
        problem = f"{shown[0]} and {shown[1]} may be in different units. If not, name one with se_column=."
    elif is_heading("variance", keys.get("se", "")):
        problem = f"{shown[1]} is a variance, not a standard error. Name it with variance_column=."
    elif is_heading("sd", keys.get("se", "")) and has_n:
        problem = f"{shown[1]} is a standard deviation, not a standard error. Name it with sd_column=."
    elif keys.get("variance") in ("var", "variance") and has_n and "variance" not in named:
        problem = (
            f"{shown[1]} may be the variance of the estimate, or of one observation. Name the first with "
            "variance_column=; for the second, give a standard deviation."
        )
    elif keys.get("se") == "lfcse" and "svalue" in sheet.header.cells:
        problem = f"beside 'svalue', {shown[0]} is shrunken. Give DESeq2's results from before lfcShrink."
    if problem:
        raise sheet.error(problem, sheet.header.row)
    for role in "estimate", *COUNTS:
        if role in used.keys() - named and not PATTERNS[role][0].fullmatch(keys[role]):
            sheet.note(f"the column {quote(titles[role])} is read as the {role}.")


def _no_header(sheet: Sheet, columns: Columns, errors: tuple[str, ...]) -> ValueError:
    """Describe what is missing from the row that is most like a header. `errors` are the roles wanted."""

    def likeness(it: Header) -> tuple[bool, bool, int, int]:
        return len(it.cells) > 1, not any(map(is_number, it.cells)), len(columns.matches(it)), len(it.cells)

    it = max(sheet.candidates, key=likeness)
    found, among = columns.matches(it), quote_all(it.cells)
    for name in columns.named.values():
        if name != NO_LABELS and not headed(it.cells, name):
            return sheet.error(f"there is no column {name!r} among {among}.", it.row)
    if it.row and ((len(it.cells) == 1 and not found) or any(map(is_number, it.cells))):
        advice = "Add a header such as label,estimate,se. Separate the cells by commas, semicolons or tabs."
        return sheet.error(f"found no estimate column among {among}. {advice}", it.row)
    measured = not found.keys().isdisjoint(("estimate", "se", "sd"))
    counts = columns.named.keys() & COUNTS or (found.keys() & COUNTS and not measured and errors)
    role = next(it for it in (COUNTS if counts else ("estimate", *errors)) if it not in found)
    advice = f"Name it with {role}_column="
    if role == "se":
        advice += ", or give se= or cov=. A variance, a statistic, sd with n, or lower and upper will do"
    if cell := next(filter(_COMPOSITE.search, chain(*it.below[:1])), None):
        advice += f". Split a cell such as {quote(cell)} into columns whose headings say what each number is"
    elif "se" not in found and errors == ("se",):
        advice += ". For one row per observation pass layout='samples', or per question layout='scores'"
    return sheet.error(f"found no {role} column among {among}. {advice}.", it.row)


def label_candidates(sheet: Sheet, columns: Columns, used: Collection[int]) -> list[list[int]]:
    """Return the sets of columns that may hold the labels, the likeliest first."""
    header = sheet.header
    if (name := columns.named.get("label")) is not None:
        found = headed(header.cells, name)
        return [] if name == NO_LABELS and not found else [[only(sheet, "label", found, name)]]
    free = {at: column_key(title) for at, title in columns.free(header, index=True).items() if at not in used}
    if index := [at for at in range(header.levels) if at in free]:
        return [index]
    usual = [at for name in LABELS for at, key in free.items() if key == name]
    if usual and free[usual[0]] == "label":
        return [usual[:1]]
    place = {key: at for at, key in free.items()}
    for locus in headings.LOCUS:
        if place.keys() >= set(locus):
            return [*([at] for at in usual[:2]), [place[key] for key in locus]]
    cells = {at: header.sample(at) for at in free if free[at] not in headings.REMARKS}
    # Words, unlike p-values such as <0.001 and their stars.
    words = {at: [any(map(str.isalpha, it)) and not is_number(it) for it in cells[at]] for at in cells}
    text = [at for at, found in words.items() if 2 * sum(found) >= len(found) > 0]
    likely = list(dict.fromkeys([*usual, *text]))[:4]
    if not likely:
        # Numbers such as years are labels in the first column with a heading, or else in a file's first.
        first = next((at for at, title in enumerate(header.cells) if title), 0)
        whole = first in cells and all(map(str.isdigit, filter(is_number, cells[first])))
        if sheet.keys is None:
            likely = list(dict.fromkeys([first] * whole + [0] * (0 in cells)))
        elif whole and len(set(cells[first]) - {""}) == len(cells[first]):
            likely = [first]
    study = [place[key] for key in headings.STUDY if key in place]
    return [[at] for at in likely] + [study] * (len(study) == len(headings.STUDY))


def check_above(sheet: Sheet, numeric: Collection[int]) -> None:
    """Note any text above the header, and refuse a row there that has numbers in the `numeric` columns."""
    header = sheet.header
    above = [it for it in sheet.candidates if it.separator == header.separator and it.row < header.row]
    for it in above:
        if len(it.cells) == len(header.cells) and all(is_number(it.cells[at]) for at in numeric):
            raise sheet.error(f"these numbers lie above the header. Move row {header.row} up.", it.row)
    if above:
        start = quote(" ".join(min(above, key=lambda it: it.row).cells).strip())
        sheet.note(f"the header is row {header.row}; the text above it ({start}) is not data.")


def score_columns(sheet: Sheet, columns: Columns) -> list[int]:
    """Return the columns of a matrix of scores that are items: those of numbers, but for a question's."""
    free = columns.free(header := sheet.header)
    found = [at for at in free if header.is_numeric(at) and not is_heading("question", column_key(free[at]))]
    if others := [title for at, title in free.items() if at not in found and title]:
        if any(column_key(title) in ("model", "system", "method") for title in others):
            raise sheet.error(
                "scores need one column for each item, and here the items seem to be in rows. Transpose the "
                "table or, if each row is one score, name the questions with question_column=."
            )
        sheet.note(f"the scores are in every column but {quote_all(others)}.")
    if not found:
        raise sheet.error(f"found no column of scores among {quote_all(header.cells)}.", header.row)
    for at in found:
        cells, name = header.sample(at), quote(free[at])
        if len(cells) > 3 and cells in ([str(start + i) for i in range(len(cells))] for start in (0, 1)):
            raise sheet.error(f"{name} seems to number the questions. Pass ignore_columns={name}.")
    return found
