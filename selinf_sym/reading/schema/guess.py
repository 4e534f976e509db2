"""Completing a schema from a sheet. What the schema already says is never guessed."""

from dataclasses import replace
from itertools import chain

from ...model.labels import Labels, listed, quote
from ..files.numbers import is_number
from ..files.sheet import Header, Sheet
from ..given import UNKNOWN_NOTE, Given, guess_regression
from ..vocabulary import column_key, fits, is_identifier, means_role
from . import columns, raw_columns
from .cells import Cells
from .headings import Headings
from .labels import distinct_labels, label_offers, separates, shared_labels
from .pairs import one_arm, pair_columns
from .rows import groups_of, keep_items, labelled_rows, labels_under, matching_rows, spelled
from .scales import guess_errors
from .schema import WAYS, Schema

# Arms side by side, scores and votes are recognised below at most this many rows of titles.
TITLE_ROWS = 12


def guess(sheet: Sheet, schema: Schema, given: Given) -> Schema:
    """Find the sheet's header, load the columns that matter, and return the complete schema."""
    for name in schema.columns.get("se", ()):
        if means_role("margin", name):
            schema = schema.corrected(se_column=(), margin_column=name)
    top, *others = sheet.candidates
    rows = [Headings(it, schema, given) for it in (top, *filter(_may_head, others))]
    schema = schema.filled(layout="regression" if "response" in schema.columns else None)
    if schema.layout in ("samples", "scores", "regression"):
        return _guess_raw(sheet, raw_columns.find_header(sheet, rows, schema), schema, given)
    other = next((at for at, it in enumerate(rows[:TITLE_ROWS]) if _other_layout(it, schema, given)), None)
    # Estimates with their errors come first, unless they are only one of several arms.
    tried = rows if other is None else rows[: other + 1]
    found = columns.find_estimates(tried, schema, given) if schema.layout in (None, "estimates") else None
    if other is not None and (found is None or len(found[1].get("estimate", ())) > 1):
        schema = schema.filled(layout=_other_layout(it := rows[other], schema, given))
        if schema.layout == "pairs" and (pairs := pair_columns(it)):
            return _guess_pairs(sheet, it, *pairs, schema, given)
        return _guess_raw(sheet, it, schema, given)
    if found is None:
        raise columns.what_is_missing(sheet, rows, schema)
    return _guess_estimates(sheet, *found, schema.filled(layout="estimates"), given)


def _other_layout(it: Headings, schema: Schema, given: Given) -> str | None:
    """Return the layout that a header shows, if it is not a row for each item and the schema allows it."""
    layout = "pairs" if pair_columns(it) else raw_columns.evident_layout(it, given)
    return layout if schema.layout in (None, layout) else None


def _may_head(row: Header) -> bool:
    """Tell whether a row could be the header: few of its cells are numbers, unless they count the columns."""
    numbers = list(filter(is_number, cells := row.cells[:20]))
    counting = len(numbers) > 2 and all(map(str.isdigit, numbers)) and len(set(numbers)) == len(numbers)
    return counting or 2 * len(numbers) < len(cells)


def _guess_estimates(
    sheet: Sheet, it: Headings, offers: columns.Found, way: str, schema: Schema, given: Given
) -> Schema:
    sheet.header = it.header
    roles = columns.assign_roles(sheet, it, offers, way, given)
    _check_above(sheet, [roles[role][0] for role in WAYS[way]])
    contests = [] if "by" in it.named or given.by is not None else it.of_kind("contest")[:1]
    schema, labels = _load(sheet, it, roles, schema, given, contests)
    if "label" not in schema.columns:
        best = distinct_labels(sheet, labels, matching_rows(sheet, schema), groups_of(sheet, schema, given))
        schema = _with_columns(sheet, schema, {"label": best})
    if (
        contests
        and not schema.repeats
        and separates(sheet, contests[0], labels_under(sheet, schema, "label"))
    ):
        sheet.note(f"the labels repeat, so each {quote(it.header.cells[contests[0]])} is a separate contest.")
        schema = _with_columns(sheet, schema, {"by": contests})
    cells = labelled_rows(sheet, schema, given)
    schema = _guess_dependence(cells, it, guess_regression(cells, schema, given), given)
    keep_items(cells, schema, given, way)
    cells.decimal = schema.decimal or cells.guess_decimal(WAYS[way])
    return _tidied(guess_errors(cells, schema.filled(decimal=cells.decimal), given, way, it.tool.level))


def _guess_pairs(
    sheet: Sheet, it: Headings, roles: columns.Found, way: str, schema: Schema, given: Given
) -> Schema:
    sheet.header = it.header
    if way == "variance" and "n" in roles and way not in it.named:
        names = [it.header.names[at] for at in roles[way]]
        advice = f"Pass sample_variance_column={names}, or else variance_column={names}."
        raise sheet.error(f"the variances may be those of one observation, or of the means. {advice}")
    _check_above(sheet, roles[WAYS[way][0]])
    ids = [at for at, title in it.free.items() if is_identifier(title) or not it.header.is_numeric(at)]
    ids = sorted({*it.of_kind("contest"), *ids} - {*it.of_kind("remark"), *chain(*roles.values())})
    schema, labels = _load(sheet, it, roles, schema.filled(errors=way), given, ids)
    rows = matching_rows(sheet, schema)
    if "label" not in schema.columns:
        offers = [*labels, *(ids[:count] for count in range(2, len(ids) + 1))]
        schema = _with_columns(sheet, schema, {"label": distinct_labels(sheet, offers, rows, None)})
    # Rows of one experiment share their users or their control.
    first = [*it.of_kind("contest"), *sheet.positions("label", schema.columns["label"])][:1]
    keys = first, [positions[0] for positions in roles.values()]
    if schema.dependence is None and any(each and _repeats(sheet.labels(*each)[rows]) for each in keys):
        sheet.note(UNKNOWN_NOTE.format("rows of one experiment"))
        schema = schema.filled(dependence="unknown")
    decimal = schema.decimal or labelled_rows(sheet, one_arm(schema, 0), given).guess_decimal(WAYS[way])
    return _tidied(schema.filled(decimal=decimal, dependence="independent", scale="linear"))


def _repeats(labels: Labels) -> bool:
    return len(set(labels.tolist())) < labels.size


def _guess_raw(sheet: Sheet, it: Headings, schema: Schema, given: Given) -> Schema:
    if given.has_errors or schema.scale == "ratio":
        raise ValueError("raw values give their own errors, on their own scale: drop se=, cov= and scale=.")
    sheet.header = it.header
    for role, names in schema.columns.items():
        sheet.positions(role, names)
    roles = raw_columns.FINDERS[str(schema.layout)](sheet, it)
    values = {
        str(at): at
        for at in chain(*(roles.get(role, []) for role in ("estimate", "scores", "response", "predictor")))
    }
    _check_above(sheet, list(values.values()) or [0])
    schema, labels = _load(sheet, it, roles, schema, given, [])
    if "estimate" in roles and "label" not in schema.columns:
        schema = _with_columns(sheet, schema, {"label": shared_labels(sheet, labels)})
    if schema.layout in ("scores", "votes") and "cluster" not in it.named and not given.closed:
        schema = _with_columns(sheet, schema, {"cluster": _repeating(sheet, roles)})
    decimal = schema.decimal or Cells(sheet, values, sheet.rows, "the value under").guess_decimal(values)
    return _tidied(schema.filled(decimal=decimal))


def _repeating(sheet: Sheet, roles: columns.Found) -> list[int]:
    """Return the column of clusters, or else the finest column of questions, if rows share its values."""
    for role in "cluster", "question":
        counts = {at: len(set(sheet.labels(at).tolist())) for at in roles.get(role, ())}
        if counts and 1 < max(counts.values()) < sheet.rows.size:
            return [max(counts, key=counts.__getitem__)]
    return []


def _load(
    sheet: Sheet, it: Headings, roles: columns.Found, schema: Schema, given: Given, more: list[int]
) -> tuple[Schema, list[list[int]]]:
    """Load the columns. Return the schema with their roles and the rows to keep, and offers of labels."""
    for name in map(str, listed(given.ignore_columns)):
        if not sheet.header.find(name):
            raise sheet.error(f"there is no column {name!r} to ignore.")
    named = {role: sheet.positions(role, schema.columns[role]) for role in it.named}
    schema = _with_columns(sheet, replace(schema, columns={}), roles | named)
    used = {at for positions in (roles | named).values() for at in positions}
    offers = (
        []
        if "label" in schema.columns or roles.keys() & {"scores", "outcome", "response"}
        else label_offers(sheet, it, used)
    )
    filters = {
        at: it.tool.keep[key] for at, title in it.free.items() if (key := column_key(title)) in it.tool.keep
    }
    sheet.load(used.union(*offers, more, filters, sheet.positions("where", schema.where)))
    where = {}
    for at, patterns in filters.items():
        values = sheet.levels(at)[0].tolist()
        kept = ([str(each) for each in values if fits([pattern], spelled(each))] for pattern in patterns)
        where[sheet.header.names[at]] = tuple(next(filter(None, kept), ()))
    if it.tool.refuse and not given.closed and not any(where.values()):
        raise sheet.error(it.tool.refuse, sheet.header.row)
    return replace(schema, where={name: it for name, it in where.items() if it} | dict(schema.where)), offers


def _guess_dependence(cells: Cells, it: Headings, schema: Schema, given: Given) -> Schema:
    schema = schema.filled(reference=it.tool.reference or None)
    if schema.dependence is not None or given.cov is not None:
        return schema
    if it.tool.correlated:
        cells.sheet.note(UNKNOWN_NOTE.format(it.tool.correlated))
    return schema.filled(dependence="unknown" if it.tool.correlated else "independent")


def _with_columns(sheet: Sheet, schema: Schema, roles: columns.Found) -> Schema:
    names = {role: tuple(sheet.header.names[at] for at in positions) for role, positions in roles.items()}
    return replace(schema, columns={**schema.columns, **names})


def _tidied(schema: Schema) -> Schema:
    """Return the schema without the roles that no column has, and with the labels first."""
    ordered = {"label": (), **schema.columns}
    return replace(schema, columns={role: names for role, names in ordered.items() if names})


def _check_above(sheet: Sheet, numeric: list[int]) -> None:
    """Note any text above the header, and refuse a row there that has numbers in the `numeric` columns."""
    header = sheet.header
    above = [it for it in sheet.candidates if it.separator == header.separator and it.row < header.row]
    for it in above:
        if len(it.cells) == len(header.cells) and all(is_number(it.cells[at]) for at in numeric):
            raise sheet.error(f"these numbers lie above the header. Move row {header.row} up.", it.row)
    if above:
        start = quote(" ".join(min(above, key=lambda it: it.row).cells).strip())
        sheet.note(f"the header is row {header.row}; the text above it ({start}) is not data.")
