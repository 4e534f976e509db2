"""The rows that a schema keeps, with their labels and groups."""

from collections import Counter

import numpy as np

from ..._validate import Mask
from ...model.labels import Labels, labels_of, quote_all, within
from ..files.sheet import Sheet
from ..given import Given, choose
from .cells import Cells
from .schema import MEASURES, WAYS, Schema


def labels_under(sheet: Sheet, schema: Schema, role: str) -> Labels | None:
    """Return the columns of a role as labels, if it has any."""
    names = schema.columns.get(role)
    return sheet.labels(*sheet.positions(role, names)) if names else None


def groups_of(sheet: Sheet, schema: Schema, given: Given) -> Labels | None:
    """Return each row's contest, if there are several."""
    own = labels_under(sheet, schema, "by")
    return given.groups(sheet.rows.size, sheet.keys) if own is None else own


def spelled(value: object) -> str:
    """Return a cell as `where` compares it. A frame holds 1.0 where its file had 1."""
    return str(value).strip().casefold().removesuffix(".0")


def matching_rows(sheet: Sheet, schema: Schema) -> Mask:
    """Return a mask of the rows that `where` keeps."""
    kept = np.ones(sheet.rows.size, bool)
    for name, wanted in schema.where.items():
        values, codes = sheet.levels(*sheet.positions("where", [name]))
        kept &= np.isin(list(map(spelled, values)), list(map(spelled, wanted)))[codes]
        if not kept.any():
            raise sheet.error(
                f"no row is left with {quote_all(wanted)} under {name!r}, among {quote_all(values, 6)}."
            )
        if not kept.all():
            sheet.note(
                f"{kept.sum()} of {kept.size} rows have {quote_all(wanted)} under {name!r}, and are used."
            )
    return kept


def labelled_rows(sheet: Sheet, schema: Schema, given: Given) -> Cells:
    """Return all the rows of a table that has one for each item."""
    p, own, groups = sheet.rows.size, labels_under(sheet, schema, "label"), groups_of(sheet, schema, given)
    if own is None and given.labels is None and sheet.keys is None:
        sheet.note("the items have no labels, so they are numbered from 1.")
        own = np.fromiter(map(str, range(1, p + 1)), object)
    labels = labels_of(p, own, given.labels, sheet.keys)
    if schema.repeats:
        labels, counts = labels.astype(object), Counter(pairs := within(groups, labels).tolist())
        for at in np.flatnonzero([counts[pair] > 1 for pair in pairs]):
            labels[at] = f"{labels[at]} (row {sheet.rows[at]})"
    named = {role: names for role, names in schema.columns.items() if names and role in (*MEASURES, "new_se")}
    cells = Cells(sheet, {role: sheet.positions(role, names)[0] for role, names in named.items()}, labels)
    cells.groups, cells.labellings, cells.decimal = (
        groups,
        (sheet.keys, own, labels),
        schema.decimal or "point",
    )
    return cells


def keep_items(cells: Cells, schema: Schema, given: Given, way: str) -> None:
    """Keep the rows that compete."""
    choose(cells, schema, given)
    if cells.sheet.name and cells.kept.size < cells.labels.size:
        cells.sheet.note(f"{cells.kept.size} of its {cells.labels.size} rows are used.")
    cells.kept = cells.kept[matching_rows(cells.sheet, schema)[cells.kept]]
    if not given.has_errors:
        cells.find_unit(WAYS[way])
    if schema.layout == "pairs":  # a contest that has no errors need not stop the others
        cells.drop_empty(WAYS[way][1:2])
    elif way != "given":
        cells.drop_empty([role for role in WAYS[way] if role != "n"])
