"""The ways a table is laid out: a row for each item, for each observation, or for each question."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from .._validate import Floats, Indices
from ..model import Estimates, Scale
from ..model.labels import Labels, Mask, factorize, labels_of, quote, quote_all, within
from ..model.laws.samples import from_samples
from ..model.laws.scores import from_scores
from .cells import Cells
from .choice import Items
from .columns import check_above, find_roles, headed, is_grid, label_candidates, only, score_columns
from .errors import are_rates, read_counts, read_errors, scale_of, with_given_errors
from .headings import column_key
from .numbers import is_number
from .options import ReadOptions
from .sheet import Sheet

# PLINK writes a row for each term of a variant's model. One of these is the variant's own effect.
PLINK_TESTS = ("ADD", "DOM", "REC", "HET", "HOM")


def one_row_per_item(sheet: Sheet, options: ReadOptions) -> Estimates:
    """Read estimates with their errors, or counts."""
    columns = options.columns
    positions, roles = find_roles(sheet, columns, not options.has_errors)
    check_above(sheet, [positions[role] for role in roles])
    if (new := columns.position(sheet, "new_se")) is not None:
        positions["new_se"] = new
    sides = {
        f"covariate {it}": only(sheet, "covariate", headed(sheet.header.cells, it), it)
        for it in columns.covariates
    }
    cells = _labelled_rows(sheet, options, positions | sides)
    if options.se is not None and "se" in positions:
        sheet.note(f"se= replaces the column {cells.title('se')}.")
    if len(roles) > 1:
        cells.drop_empty([role for role in roles if role != "n"])
    cells.check_labels()
    if not options.has_errors:
        cells.find_unit(roles)
    required = roles if options.se is None else roles[:1]
    values = cells.numbers([*required, *sides], options.decimal)
    cells.covariates = {cells.heading(role): values.pop(role) for role in sides}
    if "new_se" in values:
        cells.new_se = values.pop("new_se")
        cells.require("new_se", np.isfinite(cells.new_se) & (cells.new_se > 0), "a positive number")
    cells.check_summaries({role: values[role] for role in required[:2]})
    if options.has_errors:
        found = with_given_errors(cells, values, "".join(roles[1:2]), options)
    elif roles[1] in ("conversions", "n") or are_rates(cells, values, bool(columns.named.keys() & roles)):
        found = read_counts(cells, values)
    else:
        found = read_errors(cells, values, roles[1], options)
    return options.estimates(cells, *found)


def _load(
    sheet: Sheet, options: ReadOptions, used: list[int | None]
) -> tuple[list[list[int]], Labels | None]:
    """Load these columns too. Return the sets of columns that may hold the labels, and each row's group."""
    by = options.columns.position(sheet, "by")
    positions = {at for at in (*used, by) if at is not None}
    candidates = label_candidates(sheet, options.columns, positions)
    sheet.load(positions.union(*candidates))
    return candidates, options.groups(sheet.rows.size, sheet.keys) if by is None else sheet.labels(by)


def _labelled_rows(sheet: Sheet, options: ReadOptions, positions: dict[str, int]) -> Cells:
    """Load the sheet, label its rows, and choose those that compete."""
    keys = list(map(column_key, sheet.header.cells))
    test = keys.index("test") if {"test", "a1"} <= set(keys) else None
    candidates, groups = _load(sheet, options, [*positions.values(), test])
    p = sheet.rows.size
    effects = np.ones(p, bool) if test is None else _genetic_effects(sheet, test)
    own = _best_labels(sheet, candidates, effects, groups)
    if own is None and options.labels is None and sheet.keys is None:
        sheet.note("the items have no labels, so they are numbered from 1.")
        own = np.fromiter(map(str, range(1, p + 1)), object)
    labels = labels_of(p, own, options.labels, sheet.keys)
    if options.repeats:
        labels, counts = labels.astype(object), Counter(pairs := within(groups, labels).tolist())
        for at in np.flatnonzero([counts[pair] > 1 for pair in pairs]):
            labels[at] = f"{labels[at]} (row {sheet.rows[at]})"
    cells = Cells(sheet, positions, labels)
    cells.groups, cells.labellings = groups, (sheet.keys, own, labels)
    cells.choose(*options.choice)
    cells.kept = cells.kept[effects[cells.kept]]
    return cells


def _genetic_effects(sheet: Sheet, test: int) -> Mask:
    """Return a mask of the rows of PLINK's output that are variants, and not their covariates."""
    names, codes = factorize(sheet.column(test))
    keys = np.array([column_key(str(name)).upper() for name in names])
    name = next((name for name in PLINK_TESTS if name in keys), None)
    found = ((keys == name) | (name is None))[codes]
    if not found.all():
        sheet.note(f"only the {found.sum()} rows with the test {name} compete, of {found.size}.")
    return found


def _column_labels(sheet: Sheet, positions: list[int]) -> Labels:
    """Return a column as labels, or several joined: as tuples from an index, and as "1:200:A:G" if not."""
    if len(positions) == 1:
        return sheet.labels(positions[0])
    rows = zip(*(sheet.labels(at).tolist() for at in positions), strict=True)
    joined = map(":".join(["%s"] * len(positions)).__mod__, rows)
    return np.fromiter(rows if positions[0] < sheet.header.levels else joined, object)


def _best_labels(sheet: Sheet, offers: list[list[int]], rows: Mask, groups: Labels | None) -> Labels | None:
    """Return the first candidate that tells these rows apart, or else the first that is not empty."""
    first = None
    for positions in offers:
        labels = _column_labels(sheet, positions)
        if all(isinstance(label, str) and not label for label in labels[rows]):
            continue
        if len(offers) == 1:
            return labels
        titles = " and ".join(quote(sheet.header.cells[at]) for at in positions)
        # PLINK and GWAS-SSF have these two marks for a variant without a name.
        if len(set(within(groups, labels)[rows].tolist()) - {".", "#NA"}) == rows.sum():
            if first is not None:
                sheet.note(f"{first[0]} repeats or has gaps, so each row is one item, labelled by {titles}.")
            return labels
        first = first or (titles, labels)
    return first and first[1]


def one_row_per_observation(sheet: Sheet, options: ReadOptions) -> Estimates:
    """Read raw values, each with the label of its item and, for scores, of its question."""
    columns = options.columns
    _find_grid(sheet, options, lambda numbers: not numbers)
    question, found = columns.position(sheet, "question"), columns.matches(sheet.header)
    values = found.get("estimate") or columns.unknown_numbers(sheet.header, found.get("question", ()))
    value = only(sheet, "estimate", values)
    check_above(sheet, [value])
    candidates, groups = _load(sheet, options, [value, question])
    # An observation's own name tells no item, so the labels are those that rows share.
    offers = {each[0]: _column_labels(sheet, each) for each in candidates}
    shared = [at for at, labels in offers.items() if len(set(labels.tolist())) < labels.size]
    labels = offers[only(sheet, "label", shared or list(offers))]
    codes = factorize(within(groups, labels))[1]
    first = np.unique(codes, return_index=True)[1]
    items = Items(sheet, labels[first], None if groups is None else groups[first], sheet.rows[first])
    names = _chosen(items, options)
    cells = Cells(sheet, {"estimate": value}, labels)
    cells.kept = np.flatnonzero(np.isin(codes, items.kept))
    if question is None:
        cells.drop_empty(["estimate"])
    cells.find_unit(["estimate"])
    observed = cells.numbers(["estimate"], options.decimal)["estimate"]
    codes = items.kept.searchsorted(codes[cells.kept])
    if question is None:
        x, noise = from_samples(observed, codes, names)
    else:
        x, noise = from_scores(_by_question(cells, question, observed, codes, names), names)
    return options.estimates(items, x, noise, Scale(f"mean {scale_of(cells, False).name}"))


def _by_question(cells: Cells, question: int, scores: Floats, codes: Indices, names: Labels) -> Floats:
    """Return the scores as a matrix of questions by items."""
    questions, rows = factorize(cells.sheet.labels(question)[cells.kept])
    distinct, first = np.unique(rows * names.size + codes, return_index=True)
    for item in np.setdiff1d(np.arange(rows.size), first)[:1]:
        problem = f"{quote(names[codes[item]])} repeats the question {quote(questions[rows[item]])}."
        raise cells.error(cells.kept[item], f"{problem} Delete one.")
    if distinct.size < questions.size * names.size:
        row, code = divmod(np.argmin(np.append(distinct == np.arange(distinct.size), False)), names.size)
        problem = f"{quote(names[code])} has no score for the question {quote(questions[row])}."
        raise cells.sheet.error(f"{problem} Keep only the questions that every item answered.")
    return scores[first].reshape(questions.size, names.size)


def one_row_per_question(sheet: Sheet, options: ReadOptions) -> Estimates:
    """Read scores with a column for each item or, given a column of questions, a row for each score."""
    if "question" in options.columns.named:
        return one_row_per_observation(sheet, options)
    # Items may be numbered, as checkpoints are, but a row of scores repeats itself or has fractions.
    _find_grid(sheet, options, lambda it: all(map(str.isdigit, it)) and len(set(it)) == len(it))
    positions = score_columns(sheet, options.columns)
    check_above(sheet, positions)
    labels = labels_of(len(positions), [sheet.header.cells[at] for at in positions], options.labels)
    items = Items(sheet, labels, options.groups(labels.size, labels))
    names, used = _chosen(items, options), {str(item): positions[item] for item in items.kept}
    sheet.load(used.values())
    scores = Cells(sheet, used, sheet.rows, "the score of").numbers(used, options.decimal)
    x, noise = from_scores(np.transpose(list(scores.values())), names)
    return options.estimates(items, x, noise, Scale("mean score"))


def _find_grid(sheet: Sheet, options: ReadOptions, are_names: Callable[[list[str]], bool]) -> None:
    """Find a header above raw values. `are_names` tells whether the numbers in a row may be headings."""
    if options.has_errors or options.scale == "ratio":
        raise ValueError("raw values give their own errors, on their own scale: drop se=, cov= and scale=.")
    if "new_se" in options.columns.named or options.columns.covariates:
        raise ValueError(
            "new_se= or covariates= can name a column only in a table with one row for each item."
        )
    for it in sheet.candidates:
        if not it.row or (len(it.cells) > 1 and is_grid(it) and are_names([*filter(is_number, it.cells)])):
            sheet.header = it
            return
    top = max(sheet.candidates, key=lambda it: len(it.cells))
    raise sheet.error(f"found no header that names each column of numbers: {quote_all(top.cells)}.", top.row)


def _chosen(items: Items, options: ReadOptions) -> Labels:
    """Return the labels of the items that compete, among those that raw values are given for."""
    items.choose(*options.choice)
    items.check_labels()
    items.check_summaries({})
    return items.labels[items.kept]


LAYOUTS = {"estimates": one_row_per_item, "samples": one_row_per_observation, "scores": one_row_per_question}
