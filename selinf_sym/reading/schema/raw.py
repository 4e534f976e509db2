"""Loading raw observations and scores, just as a complete schema says."""

from dataclasses import replace

import numpy as np

from ..._validate import Floats, Indices
from ...model import Estimates
from ...model.labels import Labels, align, factorize, label_array, labels_of, quote, within
from ...model.laws.scores import check_gaps
from ...model.shares import Units
from ..files.sheet import Sheet
from ..given import Given, choose
from ..items import Items
from ..means import mean_scores, sample_means
from ..vocabulary import names_summary, plural
from ..votes import ratings
from .cells import Cells
from .estimates import scale_of
from .rows import groups_of, labels_under, matching_rows
from .schema import DESCRIPTIONS, VOTES, Schema


def load_samples(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return each item's mean, from a row for each observation."""
    items, cells, codes = _observations(sheet, schema, given)
    values, units = cells.numbers(["estimate"])["estimate"], units_of(sheet, schema, given, cells.kept)
    return sample_means(items, schema, given, values, codes, units, f"mean {scale_of(cells).name}")


def load_scores(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return each item's mean score, from a row for each score, for each item or for each question."""
    if "estimate" not in schema.columns:
        items, scores, units = (_items_in_rows if "label" in schema.columns else _wide)(sheet, schema, given)
        return mean_scores(items, schema, given, scores, units)
    items, cells, codes = _observations(sheet, schema, given)
    scores, rows = _by_question(cells, schema, codes, items.labels[items.kept])
    units = units_of(sheet, schema, given, rows)
    return mean_scores(items, schema, given, scores, units, f"mean {scale_of(cells).name}")


def load_votes(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return each item's rating, from a row for each vote."""
    if "by" in schema.columns:
        raise ValueError("votes are fitted all together: choose one contest's rows with where=.")
    cells = Items(sheet, sheet.rows, rows=sheet.rows)
    cells.kept = np.flatnonzero(matching_rows(sheet, schema))
    *sides, outcome = (
        sheet.labels(*sheet.positions(role, schema.columns[role]))[cells.kept] for role in VOTES
    )
    return ratings(cells, sides, outcome, units_of(sheet, schema, given, cells.kept), schema, given)


def units_of(sheet: Sheet, schema: Schema, given: Given, rows: Indices) -> Units:
    """Return what these rows are called, and the clusters that they are in."""
    keys, clusters = labels_under(sheet, schema, "question"), labels_under(sheet, schema, "cluster")
    titles = schema.columns.get("cluster") or schema.columns.get("question", ())
    if given.cluster is not None:
        clusters, titles = (
            label_array(align("cluster", given.cluster, sheet.keys), sheet.rows.size, "cluster"),
            (),
        )
    units = Units(rows, sheet.rows.size, file=sheet.name, noun=plural(titles[0]) if titles else "")
    if keys is None and sheet.keys is not None:
        keys = np.asarray(sheet.keys)
    units = replace(units, keys=None if keys is None else keys[rows])
    if clusters is None:
        return units
    units = units.clustered(clusters[rows])
    if units.cluster is not None and "cluster" in schema.columns:
        count, title = units.cluster.max() + 1, quote(titles[0])
        sheet.note(f"the errors allow for {count} clusters of {title}, unless cluster='none' is given.")
    return units


def _choose(items: Items, schema: Schema, given: Given) -> None:
    if schema.columns.keys() & DESCRIPTIONS:
        raise ValueError("new_se= and covariates= name columns only in a table with a row for each item.")
    choose(items, schema, given)
    items.check_labels()
    items.check_items({})


def _observations(sheet: Sheet, schema: Schema, given: Given) -> tuple[Items, Cells, Indices]:
    """Return the items, the rows that hold a value of a kept one, and which of those each row's is."""
    labels = sheet.labels(*sheet.positions("label", schema.columns["label"]))
    groups, rows = groups_of(sheet, schema, given), np.flatnonzero(matching_rows(sheet, schema))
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
    keys = dict.fromkeys([*schema.columns.get("cluster", ()), *schema.columns["question"]])
    questions, rows = factorize(cells.sheet.labels(*cells.sheet.positions("question", keys))[cells.kept])
    places, inverse, counts = np.unique(rows * names.size + codes, return_inverse=True, return_counts=True)
    check_gaps(np.bincount(places % names.size, minlength=names.size), questions.size, names)
    scores = np.full((questions.size, names.size), np.nan)
    scores.flat[places] = np.bincount(inverse, cells.numbers(["estimate"])["estimate"]) / counts
    if counts.max() > 1:
        cells.sheet.note(f"an item has up to {counts.max()} scores for one question, and these are averaged.")
    return scores, cells.kept[np.unique(rows, return_index=True)[1]]


def _wide(sheet: Sheet, schema: Schema, given: Given) -> tuple[Items, Floats, Units]:
    names, rows = schema.columns["scores"], np.flatnonzero(matching_rows(sheet, schema))
    labels = labels_of(len(names), names, given.labels)
    _choose(items := Items(sheet, labels, given.groups(labels.size, labels)), schema, given)
    keys = labels_under(sheet, schema, "question")
    if keys is not None and len(last := str(keys[rows[-1]])) < 20 and names_summary(last):
        raise sheet.error(f"{last!r} looks like a summary of the questions. Delete it.", sheet.rows[rows[-1]])
    scores = _grid(sheet, schema, [names[at] for at in items.kept], rows)
    return items, scores.T, units_of(sheet, schema, given, rows)


def _items_in_rows(sheet: Sheet, schema: Schema, given: Given) -> tuple[Items, Floats, Units]:
    names, rows = schema.columns["scores"], np.flatnonzero(matching_rows(sheet, schema))
    own, groups = (
        sheet.labels(*sheet.positions("label", schema.columns["label"])),
        groups_of(sheet, schema, given),
    )
    labels = labels_of(rows.size, own[rows], given.labels)
    _choose(
        items := Items(sheet, labels, None if groups is None else groups[rows], sheet.rows[rows]),
        schema,
        given,
    )
    units = Units(np.arange(len(names)), len(names), label_array(names, len(names)), noun="columns")
    if given.cluster is not None:
        units = units.clustered(label_array(align("cluster", given.cluster, names), len(names), "cluster"))
    return items, _grid(sheet, schema, list(names), rows[items.kept]), units


def _grid(sheet: Sheet, schema: Schema, names: list[str], rows: Indices) -> Floats:
    """Return the numbers in these rows, with a row for each column that is named."""
    cells = Cells(
        sheet, dict(zip(names, sheet.positions("scores", names), strict=True)), sheet.rows, "the score of"
    )
    cells.kept, cells.decimal = rows, schema.decimal or "point"
    return np.array(list(cells.numbers(names, gaps=True).values()))
