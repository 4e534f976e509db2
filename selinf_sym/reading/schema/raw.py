"""Loading raw observations and scores, just as a complete schema says."""

import numpy as np

from ..._validate import Floats, Indices
from ...model import Estimates, Scale
from ...model.labels import Labels, align, factorize, is_blank, label_array, labels_of, quote, within
from ...model.laws.samples import from_samples, is_binary
from ...model.laws.scores import are_rates, check_gaps, from_scores
from ..files.sheet import Sheet
from ..given import Given, assemble, choose
from ..items import Items
from .cells import Cells
from .estimates import scale_of
from .rows import groups_of, labels_under, matching_rows
from .schema import DESCRIPTIONS, Schema


def load_samples(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return each item's mean, from a row for each observation."""
    items, cells, codes = _observations(sheet, schema, given)
    values = cells.numbers(["estimate"])["estimate"]
    x, noise = from_samples(values, codes, items.labels[items.kept])
    return assemble(
        items, schema, given, x, noise, Scale(f"mean {scale_of(cells).name}", rate=is_binary(values))
    )


def load_scores(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return each item's mean score, from a row for each score, for each item or for each question."""
    name = "score"
    rows: Indices | None
    if "estimate" in schema.columns:
        items, cells, codes = _observations(sheet, schema, given)
        scores, rows = _by_question(cells, schema, codes, items.labels[items.kept])
        name = scale_of(cells).name
    else:
        items, scores, rows = _grid(sheet, schema, given)
    clusters = labels_under(sheet, schema, "cluster")
    if given.cluster is not None:
        size, keys = (len(scores), None) if rows is None else (sheet.rows.size, sheet.keys)
        clusters = label_array(align("cluster", given.cluster, keys), size, "cluster")
    return mean_scores(
        items, schema, given, scores, clusters if clusters is None or rows is None else clusters[rows], name
    )


def mean_scores(
    items: Items, schema: Schema, given: Given, scores: Floats, clusters: Labels | None, name: str = "score"
) -> Estimates:
    """Return the means of a matrix of questions by kept items. `clusters` labels its rows."""
    codes, source = None, items.source
    if clusters is not None:
        names, codes = factorize(clusters)
        if any(map(is_blank, names.tolist())):
            raise source.error("a question has no cluster. Fill it in, or pass cluster='none'.")
        for title in schema.columns.get("cluster", ()) if names.size < len(scores) else ():
            source.note(
                f"the errors allow for {names.size} clusters of {quote(title)}, unless cluster='none'."
            )
    x, noise = from_scores(scores, items.labels[items.kept], codes)
    if gaps := np.isnan(scores).sum():
        source.note(f"{gaps} of the {scores.size} scores are missing. An item's mean is that of its others.")
    return assemble(items, schema, given, x, noise, Scale(f"mean {name}", rate=are_rates(scores)))


def _choose(items: Items, schema: Schema, given: Given) -> None:
    if schema.columns.keys() & DESCRIPTIONS:
        raise ValueError(
            "new_se= and covariates= can name a column only in a table with a row for each item."
        )
    choose(items, schema, given)
    items.check_labels()
    items.check_items({})


def _observations(sheet: Sheet, schema: Schema, given: Given) -> tuple[Items, Cells, Indices]:
    """Return the items, the rows that hold a value of a kept one, and which of those each row's is."""
    labels, groups = (
        sheet.labels(*sheet.positions("label", schema.columns["label"])),
        groups_of(sheet, schema, given),
    )
    rows = np.flatnonzero(matching_rows(sheet, schema))
    codes = np.full(labels.size, -1)
    codes[rows] = factorize(within(groups, labels)[rows])[1]
    first = rows[np.unique(codes[rows], return_index=True)[1]]
    items = Items(sheet, labels[first], None if groups is None else groups[first], sheet.rows[first])
    _choose(items, schema, given)
    cells = Cells(sheet, {"estimate": sheet.positions("estimate", schema.columns["estimate"])[0]}, labels)
    cells.kept, cells.decimal = np.flatnonzero(np.isin(codes, items.kept)), schema.decimal or "point"
    cells.find_unit(["estimate"])
    cells.drop_empty(["estimate"])
    return items, cells, items.kept.searchsorted(codes[cells.kept])


def _by_question(cells: Cells, schema: Schema, codes: Indices, names: Labels) -> tuple[Floats, Indices]:
    """Return a matrix of questions by items, with several samples averaged, and each question's first row."""
    sheet, keys = (
        cells.sheet,
        dict.fromkeys([*schema.columns.get("cluster", ()), *schema.columns["question"]]),
    )
    questions, rows = factorize(sheet.labels(*sheet.positions("question", keys))[cells.kept])
    places, inverse, counts = np.unique(rows * names.size + codes, return_inverse=True, return_counts=True)
    check_gaps(np.bincount(places % names.size, minlength=names.size), questions.size, names)
    scores = np.full((questions.size, names.size), np.nan)
    scores.flat[places] = np.bincount(inverse, cells.numbers(["estimate"])["estimate"]) / counts
    if counts.max() > 1:
        sheet.note(f"an item has up to {counts.max()} scores for one question, and these are averaged.")
    return scores, cells.kept[np.unique(rows, return_index=True)[1]]


def _grid(sheet: Sheet, schema: Schema, given: Given) -> tuple[Items, Floats, Indices | None]:
    """Return the items, their matrix of questions by items, and the questions' rows if they have any."""
    names, rows = schema.columns["scores"], np.flatnonzero(matching_rows(sheet, schema))
    if (down := labels_under(sheet, schema, "label")) is not None:
        groups = groups_of(sheet, schema, given)
        labels = labels_of(rows.size, down[rows], given.labels)
        items = Items(sheet, labels, None if groups is None else groups[rows], sheet.rows[rows])
        Items(sheet, label_array(names, len(names))).check_items({})
    else:
        labels = labels_of(len(names), names, given.labels)
        items = Items(sheet, labels, given.groups(labels.size, labels))
    _choose(items, schema, given)
    names = names if down is not None else tuple(names[at] for at in items.kept)
    cells = Cells(
        sheet, dict(zip(names, sheet.positions("scores", names), strict=True)), sheet.rows, "the score of"
    )
    cells.kept, cells.decimal = rows if down is None else rows[items.kept], schema.decimal or "point"
    scores = np.array(list(cells.numbers(names, gaps=True).values()))
    return (items, scores.T, rows) if down is None else (items, scores, None)
