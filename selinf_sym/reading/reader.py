"""The one way to get `Estimates`: from arrays, dicts, fits, tables and files."""

from collections.abc import Mapping
from os import PathLike

import numpy as np

from .._validate import public
from ..model import Estimates
from ..model.labels import labels_of, matching, quote
from .arguments import is_tabular, separate
from .files.opening import open_sheet
from .fits import Fit, is_fit
from .schema.estimates import load_estimates
from .schema.guess import guess
from .schema.pairs import load_pairs
from .schema.raw import load_samples, load_scores, load_votes
from .schema.regression import load_regression
from .schema.schema import Schema
from .values import read_values

LOADERS = {"estimates": load_estimates, "samples": load_samples, "scores": load_scores}
LOADERS |= {"pairs": load_pairs, "votes": load_votes, "regression": load_regression}


@public
def read(
    source: object,
    se: object = None,
    *,
    cov: object = None,
    df: object = None,
    own_df: object = None,
    labels: object = None,
    by: object = None,
    new_se: object = None,
    covariates: object = None,
    cluster: object = None,
    items: object = None,
    exclude: object = None,
    include: object = None,
    where: Mapping[str, object] | None = None,
    repeats: bool | None = None,
    layout: str | None = None,
    scale: str | None = None,
    level: float | None = None,
    schema: Schema | str | PathLike[str] | None = None,
    ignore_columns: object = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    **columns: object,
) -> Estimates:
    """Return the items in a file, a table, a fit or an array, with the law of their errors.

    Columns are known by their usual headings. Those that can be checked against each other (a statistic,
    limits, a p-value) are checked on every row. Where two readings are possible, the call raises and names
    the argument that settles it. The result's notes say what was left out.

    Parameters
    ----------
    source : path, open file, table, statsmodels fit, array, dict, Series or Estimates
        A file is delimited text, which may be compressed, JSON Lines, a workbook or Parquet;
        "-" is standard input. A table is from pandas, polars or Arrow.
    se, cov : optional
        Errors to use in place of the source's own: one number or one for each item, or a covariance, which
        may be a file. If both they and the source have labels, they are matched by label. `cov` may also be
        "unknown" or "independent", which keeps the standard errors and says how they depend.
    df, own_df : float or array_like, optional
        Degrees of freedom. One number as `df` is for a variance common to all items, and as `own_df` says
        that each has its own, as several numbers do. Pass inf to treat the errors as normal and known.
    labels, by, new_se, covariates : optional
        Each entry's label, its group if there are separate contests, its standard error in a new study, and
        what else is known of it. Like `se` and `df`, each may be values or may name columns.
    cluster : sequence or str, optional
        What groups questions that are not independent, or "none".
    items, exclude, include : label or sequence of labels
        The only entries that compete (also a mask, or a term of a fit's formula); those to leave out; and
        those to keep although they look like an intercept or a total.
    where : dict, optional
        Use only the rows that have these values in these columns.
    repeats : bool
        Rows that share a label are different items.
    layout : {"estimates", "pairs", "samples", "scores", "votes", "regression"}, optional
        Whether a table has a row for each item, for each control and its treatment, or for each observation;
        holds scores on questions, or votes; or is to be fitted, for its `response_column`.
    scale : {"linear", "ratio"}, optional
        Ratios are analysed as logarithms, and their errors are those of the logarithms. The default follows
        the table's columns. A fit's coefficients are taken for the logarithms, as a logistic fit's are.
    level : float, optional
        The confidence level of the table's limits or margins. The default is in their headings, or 0.95.
    schema : Schema, or its text or file, optional
        How to read the table, as `guess_schema` gives it. The other arguments correct it.
    label_column, estimate_column, se_column, ... : str, optional
        The heading of the column that has each role in a `Schema`. `label_column="none"` numbers the items.
    ignore_columns : str or sequence of str
        Columns that are not what their headings suggest.
    sheet, decimal, encoding : str, optional
        The sheet of a workbook that has several; "point" or "comma"; and the encoding of a text file.

    Examples
    --------
    >>> import io
    >>> trials = read(io.StringIO("trial,OR,lower,upper\\nA,2,1,4\\nB,0.5,0.25,1"))
    >>> trials.scale.name, trials.x.round(3), trials.se.round(3)
    ('odds ratio', array([ 0.693, -0.693]), array([0.354, 0.354]))
    """
    arguments = {name: it for name, it in locals().items() if name not in ("source", "sheet", "columns")}
    stated, given = separate(source, arguments | columns)
    if not is_tabular(source):
        return read_values(source, stated, given)
    with open_sheet(source, encoding, sheet) as table:
        complete = guess(table, stated, given)
        return LOADERS[str(complete.layout)](table, complete, given)


@public
def guess_schema(source: object, se: object = None, *, sheet: str | None = None, **options: object) -> Schema:
    """Return how `read` would read a file or a table, given the same arguments.

    >>> import io
    >>> schema = guess_schema(io.StringIO("trial,OR,lower,upper\\nA,2,1,4\\nB,0.5,0.25,1"))
    >>> schema.scale, schema.errors, schema.columns["label"]
    ('ratio', 'limits', ('trial',))
    """
    if not is_tabular(source):
        raise ValueError(f"only a file or a table has a schema, not {type(source).__name__}.")
    stated, given = separate(source, options | {"se": se})
    with open_sheet(source, given.encoding, sheet) as table:
        return guess(table, stated, given)


def competing(
    x: object,
    se: object = None,
    *,
    control: object = None,
    versus_mean: bool = False,
    ranked: bool = False,
    every_column: bool = False,
    **own: object,
) -> Estimates:
    """Return the items that compete, for these arguments of `infer` and those that it shares with `read`.

    A fit's reference arm joins them if they are `ranked`, or compared with a control or their mean. With
    `every_column`, all of a fit's columns but the intercept compete, whatever their kinds.

    >>> data = competing({"a": 1.0, "b": 3.0, "placebo": 0.5}, [4.0, 4.0, 3.0], control="placebo")
    >>> data.labels.tolist(), data.x.tolist(), data.se.tolist()
    (['a', 'b'], [0.5, 2.5], [5.0, 5.0])
    """
    if control is not None and versus_mean:
        raise ValueError("give control= or versus_mean=True, not both.")
    if every_column and is_fit(x) and own.get("items") is None:
        own["items"] = Fit(x).slopes
    data = _read_with_control(x, se, control, own)
    if control is not None and _subtracted(data) == control:
        return data
    if data.reference and (ranked or versus_mean or control is not None):
        data, versus_mean = data.with_reference(), control is None
    if control is None:
        return data.versus_mean() if versus_mean else data
    found = np.flatnonzero(matching([control], data.labels, data.index))
    counts = np.bincount(data.codes[found], minlength=data.codes.max() + 1)
    if data.groups is None and found.size > 1:
        raise ValueError(f"control names {control!r}, but more than one item has that label.")
    if data.groups is not None and (wrong := np.flatnonzero(counts != 1)).size:
        name, count = quote(data.groups.names[wrong[0]]), counts[wrong[0]]
        raise ValueError(f"the group {name} has {count} items labelled {control!r}, and needs one control.")
    return data.against(found[np.argsort(data.codes[found])])


def _subtracted(data: Estimates) -> str | None:
    """Return the label of the arm that the items are differences from already, if any."""
    return data.baseline.name if data.baseline else data.reference.label if data.reference else None


def _read_with_control(x: object, se: object, control: object, own: dict[str, object]) -> Estimates:
    """Read the items, and the control with them, unless it is their reference arm."""
    include = [] if control is None else [control]
    if isinstance(x, Estimates):
        if all(each is None for each in (se, *own.values())):
            return x
        include = [] if _subtracted(x) in include else include
    elif include and is_fit(x):
        names = labels_of((fit := Fit(x)).values.size, fit.labels, own.get("labels"))
        if control in fit.references:
            include = []
        elif matching(include, names)[[] if fit.intercept is None else fit.intercept].any():
            raise ValueError(
                f"control names the fit's intercept, {names[fit.intercept]!r}. Coefficients are already "
                "differences from the reference arm: leave control out."
            )
    try:
        return read(x, se, include=include, **own)  # type: ignore[arg-type]
    except ValueError as error:
        if is_tabular(x) or "include=" in str(error):
            error.add_note("Options on columns and rows belong to ss.read: pass ss.read(x, ...) as x.")
        raise
