"""The ways a table is laid out: a row for each item, for each observation, or for each question."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from .._validate import Floats, Indices
from . import laws
from .cells import Cells, best_labels, column_labels, tell_apart
from .choice import check_labels, check_summaries, choose
from .columns import (
    COUNTS,
    check_above,
    find_roles,
    is_grid,
    label_candidates,
    only,
    score_columns,
    unknown_numbers,
)
from .errors import are_rates, ratio_name, read_counts, read_errors, scale_of
from .estimates import Estimates, Scale
from .headings import column_key
from .labels import Labels, Mask, factorize, labels_of, quote, quote_all, within
from .noise import Noise
from .numbers import Complaint, decimal_mark, is_number, parse_numbers
from .request import Items, Request, group_labels
from .sheet import Candidate, Sheet

# Standard errors printed to two digits are within 5% of the covariance's.
ROUNDING = 0.05
# PLINK writes a row for each term of a variant's model. One of these is the variant's own effect.
PLINK_TESTS = ("ADD", "DOM", "REC", "HET", "HOM")


def one_row_per_item(sheet: Sheet, request: Request) -> Estimates:
    """Read estimates with their errors, or counts."""
    columns = request.columns
    positions, roles = find_roles(sheet, columns, not request.has_errors)
    check_above(sheet, [positions[role] for role in roles])
    if (new := columns.position(sheet, "new_se")) is not None:
        positions["new_se"] = new
    if request.se is not None and "se" in positions:
        sheet.note(f"se= replaces the column {quote(sheet.header[positions['se']])}.")
    items, cells, named = _rows(sheet, request, positions)
    if len(roles) > 1:
        cells.drop_empty([role for role in roles if role != "n"])
    items.kept = cells.kept
    check_labels(sheet, items.labels, items.kept, items.groups)
    if not request.has_errors:
        cells.find_unit(roles)
    required = roles if request.se is None else roles[:1]
    values = cells.numbers(required, request.decimal, whole=roles == COUNTS)
    if "new_se" in values:
        items.new_se = values.pop("new_se")
        cells.require("new_se", np.isfinite(items.new_se) & (items.new_se > 0), "a positive number")
    check_summaries(sheet, items.labels, items.kept, named, {role: values[role] for role in required[:2]})
    if roles == COUNTS or (
        are_rates(values) and not request.has_errors and not columns.named.keys() & {*roles}
    ):
        x, noise, scale = read_counts(cells, values)
    elif request.has_errors:
        x, noise, scale = _with_given_errors(items, cells, values, roles, request)
    else:
        x, noise, scale = read_errors(cells, values, roles[1], request.scale, request.level, request.df)
    return items.estimates(x, noise, scale, request)


def _rows(sheet: Sheet, request: Request, positions: dict[str, int]) -> tuple[Items, Cells, Mask]:
    """Load the sheet and label its rows. Return those that compete, and a mask of those that were named."""
    keys = list(map(column_key, sheet.header))
    test = keys.index("test") if {"test", "a1"} <= set(keys) else None
    by = request.columns.position(sheet, "by")
    others = [at for at in (test, by) if at is not None]
    candidates = label_candidates(sheet, request.columns, [*positions.values(), *others])
    sheet.load({*positions.values(), *others, *(at for each in candidates for at in each)})
    assert sheet.rows is not None
    p = sheet.rows.size
    effects = np.ones(p, bool) if test is None else _genetic_effects(sheet, test)
    groups = group_labels(request.by, p, sheet.keys) if by is None else sheet.labels(by)
    own = best_labels(sheet, candidates, np.flatnonzero(effects), groups)
    if own is None and request.labels is None and sheet.keys is None:
        sheet.note("the items have no labels, so they are numbered from 1.")
        own = np.fromiter(map(str, range(1, p + 1)), object)
    labels = labels_of(p, own, request.labels, sheet.keys)
    if request.choice.repeats:
        labels = tell_apart(labels, sheet.rows, groups)
    labellings = sheet.keys, own, None if labels is own else labels
    kept, named = choose(sheet, labels, request.choice, labellings)
    kept = kept[effects[kept]]
    return Items(sheet, labels, kept, labellings, groups), Cells(sheet, positions, labels, kept), named


def _genetic_effects(sheet: Sheet, test: int) -> Mask:
    """Return a mask of the rows of PLINK's output that are variants, and not their covariates."""
    column = sheet.column(test)
    for name in PLINK_TESTS:
        if (found := column == name).any():
            if not found.all():
                sheet.note(f"only the {found.sum()} rows with the test {name} compete, of {found.size}.")
            return found
    return np.ones(column.size, bool)


def _with_given_errors(
    items: Items, cells: Cells, values: dict[str, Floats], roles: tuple[str, ...], request: Request
) -> tuple[Floats, Noise, Scale]:
    """Return the estimates with the errors in `se` or `cov`. The table's own must agree with `cov`."""
    noise, x = items.given_noise(request), values["estimate"]
    if request.cov is not None and len(roles) > 1:
        x, own, scale = read_errors(cells, values, roles[1], request.scale, request.level, request.df)
        if roles[1] in ("se", "variance"):
            agrees = np.isclose(own.se, noise.se, rtol=ROUNDING, atol=0)
            cells.require(
                roles[1], agrees, f"{'the root of ' * (roles[1] == 'se')}its variance in the covariance"
            )
        return x, noise.with_df(np.min(getattr(own.law, "df", np.inf))), scale
    ratio = ratio_name(cells) is not None
    if len(roles) > 1:  # the errors that are replaced can still show that the estimates are ratios
        notes = list(cells.sheet.notes)
        with suppress(ValueError):
            ratio |= read_errors(cells, values, roles[1], None, request.level, None)[2].ratio
        cells.sheet.notes = notes
    if ratio and request.scale is None:
        raise cells.sheet.error(
            f"{quote(cells.heading('estimate'))} may be a ratio. Pass scale='ratio' if the errors "
            "given are those of its logarithm, or scale='linear' if it is no ratio."
        )
    if ratio := request.scale == "ratio":
        cells.require("estimate", x > 0, "positive in a ratio")
    return np.log(x) if ratio else x, noise, scale_of(cells, ratio)


def one_row_per_observation(sheet: Sheet, request: Request) -> Estimates:
    """Read raw values, each with the label of its item and, for scores, of its question."""
    columns = request.columns
    _find_grid(sheet, request, lambda it: not any(map(is_number, it.cells)))
    header = Candidate(sheet.separator, sheet.header_row, 0, sheet.header, sheet.sample)
    by, question = columns.position(sheet, "by"), columns.position(sheet, "question")
    found = columns.matches(sheet.header, sheet.levels)
    values = found.get("estimate") or unknown_numbers(
        header, columns, sheet.levels, found.get("question", ())
    )
    value = only(sheet, "estimate", values)
    check_above(sheet, [value])
    used = [at for at in (value, by, question) if at is not None]
    candidates = label_candidates(sheet, columns, used)
    sheet.load({*used, *(at for each in candidates for at in each)})
    labels = _shared_labels(sheet, candidates)
    groups = group_labels(request.by, labels.size, sheet.keys) if by is None else sheet.labels(by)
    codes = factorize(within(groups, labels))[1]
    first = np.unique(codes, return_index=True)[1]
    assert sheet.rows is not None
    rows, sheet.rows = sheet.rows, sheet.rows[first]  # a message about an item names its first row
    items = _chosen(sheet, labels[first], None if groups is None else groups[first], request)
    sheet.rows = rows
    cells = Cells(sheet, {"estimate": value}, labels, np.flatnonzero(np.isin(codes, items.kept)))
    if question is None:
        cells.drop_empty(["estimate"])
    cells.find_unit(["estimate"])
    observed = cells.numbers(["estimate"], request.decimal)["estimate"]
    codes, names = items.kept.searchsorted(codes[cells.kept]), items.labels[items.kept]
    if question is None:
        x, noise = laws.from_samples(observed, codes, names)
    else:
        x, noise = laws.from_scores(_by_question(cells, question, observed, codes, names), names)
    return items.estimates(x, noise, Scale(f"mean {scale_of(cells, False).name}"), request)


def _shared_labels(sheet: Sheet, candidates: list[list[int]]) -> Labels:
    """Return the one column of labels that rows share. An observation's own name tells no item."""
    columns = {each[0]: column_labels(sheet, each) for each in candidates}
    shared = [at for at, labels in columns.items() if len(set(labels.tolist())) < labels.size]
    return columns[only(sheet, "label", shared or list(columns))]


def _by_question(cells: Cells, question: int, scores: Floats, codes: Indices, names: Labels) -> Floats:
    """Return the scores as a matrix of questions by items."""
    questions, rows = factorize(cells.sheet.labels(question)[cells.kept])
    place = rows * names.size + codes
    distinct, first = np.unique(place, return_index=True)
    for item in np.setdiff1d(np.arange(place.size), first)[:1]:
        raise cells.error(
            "estimate", f"repeats the question {quote(questions[rows[item]])}. Delete one.", item
        )
    if distinct.size < questions.size * names.size:
        gap = int(np.argmin(np.append(distinct == np.arange(distinct.size), False)))
        name, missed = quote(names[gap % names.size]), quote(questions[gap // names.size])
        absent = f"{name} has no score for the question {missed}"
        raise cells.sheet.error(f"{absent}. Keep only the questions that every item answered.")
    return scores[first].reshape(questions.size, names.size)


def one_row_per_question(sheet: Sheet, request: Request) -> Estimates:
    """Read scores with a column for each item or, given a column of questions, a row for each score."""
    if "question" in request.columns.named:
        return one_row_per_observation(sheet, request)
    # Items may be numbered, as checkpoints are, but a row of scores repeats itself or has fractions.
    _find_grid(sheet, request, lambda it: _are_names([cell for cell in it.cells if is_number(cell)]))
    positions = score_columns(sheet, request.columns)
    check_above(sheet, positions)
    own = np.fromiter((sheet.header[at] for at in positions), object)
    labels = labels_of(own.size, own, request.labels)
    rows, sheet.rows = sheet.rows, None  # the items are columns
    items = _chosen(sheet, labels, group_labels(request.by, own.size, labels), request)
    sheet.rows, used = rows, [positions[at] for at in items.kept]
    sheet.load(used)

    def complaint(at: int) -> Complaint:
        return lambda problem, row: sheet.error_at(row, f"the score of {quote(sheet.header[at])} {problem}")

    mark = request.decimal or decimal_mark(
        ((sheet.column(at), complaint(at)) for at in used), sheet.separator
    )
    scores = np.transpose([parse_numbers(sheet.column(at), mark, complaint(at)) for at in used])
    return items.estimates(*laws.from_scores(scores, labels[items.kept]), Scale("mean score"), request)


def _are_names(numbers: list[str]) -> bool:
    return all(map(str.isdigit, numbers)) and len(set(numbers)) == len(numbers)


def _find_grid(sheet: Sheet, request: Request, accept: Callable[[Candidate], bool]) -> None:
    if request.has_errors or request.scale == "ratio":
        raise ValueError("raw values give their own errors, on their own scale: drop se=, cov= and scale=.")
    if "new_se" in request.columns.named:
        raise ValueError("new_se= can name a column only in a table with one row for each item.")
    if not sheet.find_header(lambda it: not it.row or (len(it.cells) > 1 and is_grid(it) and accept(it))):
        top = max(sheet.candidates(), key=lambda it: len(it.cells))
        raise sheet.error(
            f"found no header that names each column of numbers: {quote_all(top.cells)}.", top.row
        )


def _chosen(sheet: Sheet, labels: Labels, groups: Labels | None, request: Request) -> Items:
    kept, named = choose(sheet, labels, request.choice, (labels,))
    check_labels(sheet, labels, kept, groups)
    check_summaries(sheet, labels, kept, named, {})
    return Items(sheet, labels, kept, (labels,), groups)


LAYOUTS = {"estimates": one_row_per_item, "samples": one_row_per_observation, "scores": one_row_per_question}
