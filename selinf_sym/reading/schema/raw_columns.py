"""Guessing which column plays which part, in a table of raw observations or scores."""

import re
from collections.abc import Sequence

from ...model.labels import quote, quote_all
from ..files.numbers import is_number, to_float
from ..files.sheet import Sheet
from ..given import Given
from ..vocabulary import column_key, is_a, means_role, names_summary
from .columns import Found
from .headings import Headings
from .schema import MEASURES, VOTES, Schema

# A table with more rows than this, and than columns, is not asked whether its rows are the items.
MANY_ITEMS = 150


def find_header(sheet: Sheet, rows: Sequence[Headings], schema: Schema) -> Headings:
    """Return the first row that names each column of numbers below it."""
    for it in rows:
        # Items may be numbered, as checkpoints are, but a row of scores repeats itself or has fractions.
        numbers = [*filter(is_number, it.header.cells)]
        numbered = (
            schema.layout == "scores" and all(map(str.isdigit, numbers)) and len({*numbers}) == len(numbers)
        )
        if not it.header.row or (len(it.header.cells) > 1 and it.is_grid and (numbered or not numbers)):
            return it
    top = max(sheet.candidates, key=lambda it: len(it.cells))
    raise sheet.error(f"found no header that names each column of numbers: {quote_all(top.cells)}.", top.row)


def evident_layout(it: Headings, given: Given) -> str | None:
    """Return "votes" or "scores" if the headings leave no doubt, in a table that gives no errors."""
    if all(map(it.holding, VOTES)):
        return "votes"
    asked = any(("question", "", 0) in it.meanings(at) for at in it.free) or "question" in it.named
    summarised = given.has_errors or any(it.holding(role) for role in MEASURES if role != "estimate")
    grid = (
        sum(not _is_key(it.free[at]) for at in it.measures) > 1
        and not it.holding("estimate")
        and not it.of_kind("label")
    )
    return (
        "scores" if asked and it.is_grid and not summarised and (it.of_kind("competitor") or grid) else None
    )


def vote_columns(sheet: Sheet, it: Headings) -> Found:
    """Return the columns of the two items and of the outcome, and those that may group the votes."""
    found = {role: [sheet.only(role, it.holding(role))] for role in VOTES}
    cells = it.header.sample(at := found["outcome"][0])
    if "outcome" not in it.named and column_key(it.header.cells[at]) == "winner" and {*cells} == {"0", "1"}:
        problem = (
            "'winner' may number the winner. If 1 means that the first won, pass outcome_column='winner'."
        )
        raise sheet.error(problem, it.header.row)
    return found | {role: it.holding(role) for role in ("question", "cluster")}


def regression_columns(sheet: Sheet, it: Headings) -> Found:
    """Return the response, which must be named, and all the other measures as its predictors."""
    response = sheet.only("response", it.holding("response"))
    predictors = it.holding("predictor") or it.measures
    sheet.only("predictor", predictors[:1])
    if others := [title for at, title in it.free.items() if at not in predictors and title]:
        sheet.note(f"the predictors are every column but {quote_all(others)}. A factor needs 0/1 columns.")
    return {"response": [response], "predictor": predictors}


def sample_columns(sheet: Sheet, it: Headings) -> Found:
    """Return the column of the values, in a table with a row for each, and that of whom they are of."""
    values = it.holding("estimate") or it.unknown(["question", "cluster", "subject"])
    subjects = it.holding("cluster") or it.holding("subject")
    # If no other column of text could tell the items, the subjects are the items.
    others = [at for at in it.free if at not in subjects and not it.header.is_numeric(at)]
    others += [at for at, title in it.free.items() if at not in subjects and is_a("label", title)]
    return {
        "estimate": [sheet.only("estimate", values)],
        "cluster": subjects[: bool(others or "label" in it.named)],
    }


def score_columns(sheet: Sheet, it: Headings) -> Found:
    """Return the roles in a table with a row for each score, for each item, or for each question."""
    keys = {role: it.holding(role) for role in ("question", "cluster")}
    items = it.named.get("label") or it.of_kind("competitor")[:1]
    measures = [at for at in it.measures if not _is_key(it.free[at]) and at not in items]
    if "scores" in it.named:
        return {"scores": it.named["scores"]} | ({"label": items} if items else keys)
    if _is_long(it, items, measures):
        sheet.only("question", keys["question"][:1])
        return sample_columns(sheet, it) | keys | ({"label": items} if items else {})
    sheet.only("scores", measures[:1])
    if others := [title for at, title in it.free.items() if at not in measures and title]:
        sheet.note(f"the scores are in every column but {quote_all(others)}.")
    names = [] if items or keys["question"] else _row_names(it)
    if items or (names and _are_items(sheet, it, names[0], measures)):
        _check_questions(sheet, it, (items or names)[0], measures)
        return {"label": items or names, "scores": measures}
    _check_scores(sheet, it, measures)
    return keys | {"question": keys["question"] or names, "scores": measures}


def _is_key(title: str) -> bool:
    return means_role("question", title) or means_role("cluster", title)


def _is_long(it: Headings, items: list[int], measures: list[int]) -> bool:
    """Tell whether each row is one score."""
    texts = "question" in it.named and it.holding("estimate") and len(it.free) > len(measures)
    several = it.holding("question") and (items or texts)
    return bool(
        "estimate" in it.named or several or (len(measures) == 1 and (items or it.holding("question")))
    )


def _row_names(it: Headings) -> list[int]:
    """Return a first column of text that names the rows: it has no heading, or its cells differ."""
    if 0 not in it.free or it.header.is_numeric(0):
        return []
    cells = it.header.sample(0)
    return [0] if not it.free[0] or len(set(cells)) == len(cells) else []


def _are_items(sheet: Sheet, it: Headings, at: int, scores: list[int]) -> bool:
    """Tell whether the names in a column are those of the items, and the headings those of the questions."""

    def most(kind: str, names: list[str]) -> bool:
        return 2 * sum(is_a(kind, name) for name in names) >= len(names)

    down, across, title = it.header.sample(at), [it.header.cells[each] for each in scores], it.free[at]
    in_rows = most("competitor_name", down) or most("question_name", across)
    in_columns = most("competitor_name", across) or most("question_name", down) or len(set(down)) < len(down)
    if in_rows != in_columns:
        return in_rows
    numbered = len({re.sub(r"\d+", "", name) for name in down}) == 1
    rows = (
        sum(each.separator == it.header.separator for each in sheet.candidates)
        if it.header.row
        else sheet.rows.size
    )
    told = (title and not is_a("label", title)) or rows > MANY_ITEMS
    if not in_rows and (numbered or (told and rows > len(scores))):
        return False
    name = it.header.names[at]
    advice = f"Pass label_column={name!r} if they are the items, or question_column={name!r} if not."
    raise sheet.error(f"the rows {quote_all(down, 3)} may be the items or the questions. {advice}")


def _check_questions(sheet: Sheet, it: Headings, items: int, scores: list[int]) -> None:
    """Refuse a table of items in rows if its names are those of questions, or a column sums up the others."""
    if ("question", "", 0) in it.meanings(items) and not is_a("label", it.header.cells[items]):
        raise sheet.error("label_column= is for the items. Name the questions with question_column=.")
    for name in (it.header.cells[at] for at in scores):
        if names_summary(name):
            raise sheet.error(f"{quote(name)} looks like a summary of others. Pass ignore_columns={name!r}.")


def _check_scores(sheet: Sheet, it: Headings, scores: list[int]) -> None:
    """Refuse a column that counts the rows, or that holds whole numbers beside shares."""
    cells = {at: it.header.sample(at) for at in scores}
    large = [at for at in scores if any(abs(to_float(cell, ".")) > 1 for cell in cells[at])]
    for at, column in cells.items():
        counting = column in ([str(start + i) for i in range(len(column))] for start in (0, 1))
        whole = 2 * len(large) < len(scores) and at in large and all(map(str.isdigit, filter(None, column)))
        if len(column) > 3 and (counting or whole):
            name = quote(it.header.cells[at])
            raise sheet.error(
                f"{name} seems to number the questions, or describe them. Pass ignore_columns={name}."
            )


FINDERS = {
    "samples": sample_columns,
    "scores": score_columns,
    "votes": vote_columns,
    "regression": regression_columns,
}
