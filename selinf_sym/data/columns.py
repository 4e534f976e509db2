"""Which column of a table holds what."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain

from .headings import LABELS, LOCUS, PATTERNS, RATIOS, REMARKS, STUDY, UNIT, column_key
from .labels import quote, quote_all
from .numbers import is_number
from .sheet import Candidate, Sheet

NO_LABELS = "none"
COUNTS = ("visitors", "conversions")
# The columns that can give the errors, the most direct first.
ERRORS = (("se",), ("variance",), ("sd", "n"), ("lower", "upper"), ("statistic",))
# Those that are read, if they are there, for a check or for the degrees of freedom.
EXTRAS = ("lower", "upper", "statistic", "p", "log_p", "df", "n", *COUNTS)


@dataclass(frozen=True)
class Columns:
    """The columns that the user `named`, by role, and those to be `ignored`. Others go by their headings."""

    named: Mapping[str, str]
    ignored: Collection[str] = ()

    def position(self, sheet: Sheet, role: str) -> int | None:
        """Return the column that the user named for a role."""
        if role not in self.named:
            return None
        return only(sheet, role, headed(sheet.header, self.named[role]), self.named[role])

    def free(self, header: list[str], levels: int = 0) -> dict[int, str]:
        """Return the headings, by position, that are neither named nor ignored nor part of an index."""
        taken = {at for name in (*self.named.values(), *self.ignored) for at in headed(header, name)}
        return {at: title for at, title in enumerate(header) if at >= levels and at not in taken}

    def matches(self, header: list[str], levels: int = 0) -> dict[str, list[int]]:
        """Return the columns that may hold each role."""
        free = self.free(header, levels)
        keys = {at: column_key(title) for at, title in free.items()}
        if "logfc" in keys.values():  # beside it, limma's B is the log-odds that a gene is affected
            keys = {at: key for at, key in keys.items() if key != "b"}
        bare = {at: column_key(UNIT.sub("", free[at])) for at in keys}
        found = {}
        for role, patterns in PATTERNS.items():
            tiers = (
                [at for at in each if it.fullmatch(each[at])] for each in (keys, bare) for it in patterns
            )
            named = self.named.get(role)
            found[role] = next(filter(None, tiers), []) if named is None else headed(header, named)
        return {role: positions for role, positions in found.items() if positions}


def headed(header: list[str], name: str) -> list[int]:
    """Return the columns with this very name or, failing that, with one like it."""
    same = [at for at, title in enumerate(header) if title == name]
    return same or [at for at, title in enumerate(header) if column_key(title) == column_key(name) != ""]


def only(sheet: Sheet, role: str, found: list[int], name: str | None = None) -> int:
    """Return the one column found for a role."""
    if len(found) == 1:
        return found[0]
    option = "by=" if role == "by" else f"{role}_column="
    if found:
        both = " and ".join(quote(sheet.header[at]) for at in found[:2])
        problem = f"the columns {both} could both hold the {role}. Rename one, or choose with {option}."
    elif name is not None:
        problem = f"there is no column {name!r} among {quote_all(sheet.header)}."
    else:
        problem = f"found no {role} column among {quote_all(sheet.header)}. Name it with {option}."
    raise sheet.error(problem, sheet.header_row)


def is_numeric(sample: list[list[str]], position: int) -> bool:
    """Tell whether a column has a number in its first rows."""
    cells = (row[position] for row in sample if position < len(row))
    return any(is_number(cell.strip('="%$\u20ac\xa3')) or cell.lower() in ("true", "false") for cell in cells)


def is_grid(it: Candidate) -> bool:
    """Tell whether a row looks like a header, whatever it says: it heads every column of numbers below it."""
    top = it.below[:5]
    numbers = [at for at in range(len(top[0])) if is_numeric(top, at)] if top else []
    return bool(numbers) and numbers[-1] < len(it.cells) and all(it.cells[at] for at in numbers if at)


def unknown_numbers(it: Candidate, columns: Columns, levels: int, known: Iterable[int] = ()) -> list[int]:
    """Return the columns of numbers that have a heading, but no role and no look of a label."""
    free = columns.free(it.cells, levels)
    unknown = (at for at in free.keys() - known if column_key(free[at]) not in ("", *LABELS))
    return sorted(at for at in unknown if is_numeric(it.below, at) and not free[at].lower().endswith("_id"))


def find_roles(sheet: Sheet, columns: Columns, needs_errors: bool) -> tuple[dict[str, int], tuple[str, ...]]:
    """Find the header. Return the position of each role, and the roles that every item must fill."""
    named = columns.named.keys() & PATTERNS.keys()
    if named.intersection(COUNTS) and not (named <= set(COUNTS) and needs_errors):
        raise ValueError("counts give their own estimates and standard errors: drop the options for those.")
    asked: list[tuple[str, ...]] = [roles for roles in ERRORS if named.intersection(roles) - {"n"}]

    def layout(it: Candidate, any_heading: bool = True) -> tuple[dict[str, list[int]], tuple[str, ...]]:
        found = columns.matches(it.cells, sheet.levels)
        if "variance" in found and it.below and not is_numeric(it.below, found["variance"][0]):
            del found["variance"]  # var, for variable
        ratios = [at for at, title in columns.free(it.cells).items() if column_key(title) in RATIOS]
        if ratios and "estimate" not in named and "estimate" in found:  # GWAS-SSF may leave beta empty
            empty = not is_numeric(it.below, found["estimate"][0]) and is_numeric(it.below, ratios[0])
            found |= {"estimate": ratios} if empty else {}
        errors = next((roles for roles in asked or ERRORS if found.keys() >= set(roles)), ())
        direct = "estimate" in found and errors == ("se",) and not named.intersection(COUNTS)
        if found.keys() >= set(COUNTS) and needs_errors and named <= set(COUNTS) and not direct:
            return found, COUNTS
        if named.intersection(COUNTS) or (not errors and (needs_errors or asked)):
            return found, ()
        if any_heading and "estimate" not in {*found, *named} and is_grid(it):
            rest = unknown_numbers(it, columns, sheet.levels, chain(*found.values()))
            found |= {"estimate": rest} if len(rest) == 1 else {}
        return found, ("estimate", *errors) if "estimate" in found else ()

    def fits(any_heading: bool, above_numbers: bool, it: Candidate) -> bool:
        found, roles = layout(it, any_heading)
        if not roles or (above_numbers and not is_numeric(it.below, found[roles[0]][0])):
            return False
        # An item called B or Mean does not make its row a header.
        return bool(len(roles) > 1 or named or not it.row or not any(map(is_number, it.cells)))

    attempts = (False, True), (True, True), (False, False)
    if not any(sheet.find_header(partial(fits, *attempt)) for attempt in attempts):
        raise _no_header(sheet, columns, needs_errors, asked)
    found, roles = layout(Candidate(sheet.separator, sheet.header_row, 0, sheet.header, sheet.sample))
    positions = {role: only(sheet, role, found[role]) for role in roles}
    _check_roles(sheet, positions, found, named)
    for role in named - positions.keys():
        positions[role] = only(sheet, role, found.get(role, []), columns.named[role])
    if roles != COUNTS:
        extras = _extras(sheet, columns, found, positions)
        positions |= {role: found[role][0] for role in extras if found[role][0] not in positions.values()}
    return positions, roles


def _extras(sheet: Sheet, columns: Columns, found: dict[str, list[int]], used: dict[str, int]) -> list[str]:
    """Return the further roles whose columns speak of the same estimate and error."""
    extras = [role for role in EXTRAS if role in found]
    keys = [column_key(title) for at, title in enumerate(sheet.header) if at not in used.values()]
    if any(key in RATIOS for key in keys):  # the limits may be those of the ratio beside a coefficient
        extras = [role for role in extras if role not in ("lower", "upper")]
    if "se" in columns.named and any(pattern.fullmatch(key) for key in keys for pattern in PATTERNS["se"]):
        return []  # the tests are those of the other standard error
    return extras


def _check_roles(sheet: Sheet, used: dict[str, int], found: dict[str, list[int]], named: set[str]) -> None:
    titles = {role: sheet.header[position] for role, position in used.items()}
    keys = {role: column_key(UNIT.sub("", title)) for role, title in titles.items()}
    # R's se(coef) has brackets but no unit.
    units = {"".join(UNIT.findall(title)).casefold() for title in titles.values()} - {"coef", "beta"}
    shown, problem = [quote(title) for title in titles.values()], None
    if len(set(used.values())) < len(used):
        problem = f"{shown[0]} cannot hold both {' and '.join(used)}."
    elif "se" in used and not named and len(units) > 1:
        problem = (
            f"{' and '.join(shown)} may be in different units. If they are not, name one with se_column=."
        )
    elif "se" in used and any(pattern.fullmatch(keys["se"]) for pattern in PATTERNS["variance"]):
        problem = f"{shown[1]} is a variance, not a standard error. Name it with variance_column=."
    elif "se" in used and "n" in found and PATTERNS["sd"][0].fullmatch(keys["se"]):
        problem = f"{shown[1]} is a standard deviation, not a standard error. Name it with sd_column=."
    elif (
        "variance" in used.keys() - named
        and "n" in found
        and PATTERNS["variance"][1].fullmatch(keys["variance"])
    ):
        problem = (
            f"{shown[1]} may be the variance of the estimate, or of one observation. Name the first with "
            "variance_column=; for the second, give a standard deviation."
        )
    if problem:
        raise sheet.error(problem, sheet.header_row)
    for role in "estimate", *COUNTS:
        if role in used.keys() - named and not PATTERNS[role][0].fullmatch(keys[role]):
            sheet.note(f"the column {quote(titles[role])} is read as the {role}.")


def _no_header(
    sheet: Sheet, columns: Columns, needs_errors: bool, asked: list[tuple[str, ...]]
) -> ValueError:
    """Describe what is missing from the row that is most like a header."""

    def likeness(it: Candidate) -> tuple[bool, int, int]:
        return not any(map(is_number, it.cells)), len(columns.matches(it.cells)), len(it.cells)

    it = max(sheet.candidates(), key=lambda it: (len(it.cells) > 1, *likeness(it)))
    found, among = columns.matches(it.cells, sheet.levels), quote_all(it.cells)
    for name in columns.named.values():
        if name != NO_LABELS and not headed(it.cells, name):
            return sheet.error(f"there is no column {name!r} among {among}.", it.row)
    if len(it.cells) == 1 and not found and it.row:
        advice = "Separate the cells by commas, semicolons or tabs, under a header such as label,estimate,se."
        return sheet.error(f"found no estimate column among {among}. {advice}", it.row)
    if any(map(is_number, it.cells)) and it.row:
        return sheet.error(f"found no header above {among}. Add a header such as label,estimate,se.", it.row)
    wanted = ("estimate", *(asked[0] if asked else ("se",) * needs_errors))
    if columns.named.keys() & set(COUNTS) or (
        found.keys() & set(COUNTS) and "estimate" not in found and needs_errors
    ):
        wanted = COUNTS
    role = next(role for role in wanted if role not in found)
    advice = f"Name it with {role}_column="
    if role == "se":
        advice += ", or give se= or cov=. A variance, limits, a statistic, or sd with n would also do"
    if "se" not in found and needs_errors:
        advice += ". For one row per observation pass layout='samples', or per question layout='scores'"
    return sheet.error(f"found no {role} column among {among}. {advice}.", it.row)


def label_candidates(sheet: Sheet, columns: Columns, used: Collection[int]) -> list[list[int]]:
    """Return the sets of columns that may hold the labels, the likeliest first."""
    if (name := columns.named.get("label")) is not None:
        found = headed(sheet.header, name)
        return [] if name == NO_LABELS and not found else [[only(sheet, "label", found, name)]]
    free = {at: column_key(title) for at, title in columns.free(sheet.header).items() if at not in used}
    if index := [at for at in range(sheet.levels) if at in free]:
        return [index]
    usual = [at for name in LABELS for at, key in free.items() if key == name]
    if usual and free[usual[0]] == "label":
        return [usual[:1]]
    place = {key: at for at, key in free.items()}
    for locus in LOCUS:
        if place.keys() >= set(locus):
            return [*([at] for at in usual[:2]), [place[key] for key in locus]]
    cells = {at: [row[at] for row in sheet.sample if at < len(row)] for at in free if free[at] not in REMARKS}
    # Words, unlike p-values such as <0.001 and their stars.
    text = [at for at, column in cells.items() if 2 * sum(map(_is_word, column)) >= len(column) > 0]
    likely = list(dict.fromkeys([*usual, *text]))[:4]
    if not likely and sheet.keys is None:
        # In a file, numbers such as years are labels in the first column, or after R's unnamed one.
        second = not sheet.header[0] and 1 in cells and all(map(str.isdigit, cells[1]))
        likely = [1] * second + [0] * (0 in cells)
    study = [place[key] for key in STUDY if key in place]
    return [[at] for at in likely] + [study] * (len(study) == len(STUDY))


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_number(cell)


def check_above(sheet: Sheet, numeric: Collection[int]) -> None:
    """Note any text above the header, and refuse a row there that has numbers in the `numeric` columns."""
    above = [it for it in sheet.candidates() if it.separator == sheet.separator and it.row < sheet.header_row]
    for it in above:
        if len(it.cells) == len(sheet.header) and all(is_number(it.cells[at]) for at in numeric):
            raise sheet.error(f"these numbers lie above the header. Move row {sheet.header_row} up.", it.row)
    if above:
        start = quote(" ".join(above[0].cells).strip())
        sheet.note(f"the header is row {sheet.header_row}; the text above it ({start}) is not data.")


def score_columns(sheet: Sheet, columns: Columns) -> list[int]:
    """Return the columns of a matrix of scores that are items: those of numbers, but for a question's."""
    free = columns.free(sheet.header, sheet.levels)
    found = [at for at in free if is_numeric(sheet.sample, at) and not _names_questions(free[at])]
    if others := [title for at, title in free.items() if at not in found and title]:
        if any(column_key(title) in ("model", "system", "method") for title in others):
            raise sheet.error(
                "scores need one column for each item, and here the items seem to be in rows. Transpose the "
                "table or, if each row is one score, name the questions with question_column=."
            )
        sheet.note(f"the scores are in every column but {quote_all(others)}.")
    if not found:
        raise sheet.error(f"found no column of scores among {quote_all(sheet.header)}.", sheet.header_row)
    for at in found:
        cells = [row[at] for row in sheet.sample if at < len(row)]
        if len(cells) > 3 and cells in ([str(start + i) for i in range(len(cells))] for start in (0, 1)):
            problem = (
                f"{quote(free[at])} seems to number the questions. Pass ignore_columns={quote(free[at])}."
            )
            raise sheet.error(problem, sheet.header_row)
    return found


def _names_questions(heading: str) -> bool:
    return bool(PATTERNS["question"][0].fullmatch(column_key(heading)))
