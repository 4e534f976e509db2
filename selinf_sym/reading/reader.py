"""The one way to get `Estimates`: from arrays, dicts, fits, tables and files."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._validate import MAX_ITEMS, choice, finite, public
from ..model import Estimates, Scale
from ..model.labels import is_table, labelled, labels_of, listed, matching, quote, quote_all
from .choice import Items
from .columns import headed
from .files import is_file, open_sheet
from .fits import is_fit, read_fit
from .layouts import LAYOUTS
from .options import ReadOptions
from .sheet import Source


@public
def read(
    source: Any,
    se: Any = None,
    *,
    cov: Any = None,
    df: Any = None,
    labels: Any = None,
    by: Any = None,
    new_se: Any = None,
    covariates: object = None,
    items: Any = None,
    exclude: Any = (),
    include: Any = (),
    repeats: bool = False,
    layout: str = "estimates",
    scale: str | None = None,
    level: float | None = None,
    label_column: str | None = None,
    estimate_column: str | None = None,
    se_column: str | None = None,
    variance_column: str | None = None,
    sd_column: str | None = None,
    n_column: str | None = None,
    lower_column: str | None = None,
    upper_column: str | None = None,
    statistic_column: str | None = None,
    visitors_column: str | None = None,
    conversions_column: str | None = None,
    question_column: str | None = None,
    ignore_columns: Any = (),
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Estimates:
    """Return the items in a file, a table, a fit or an array, with the law of their errors.

    Columns are known by their usual headings. Those that can be checked against each other (a statistic,
    limits, a p-value) are checked on every row. Where two readings are possible, the call raises and names
    the argument that settles it. The result's notes say what was left out.

    Parameters
    ----------
    source : path, open file, table, statsmodels fit, array, dict, Series or Estimates
        A file is delimited text, which may be compressed, a workbook or Parquet, as its suffix says; "-" is
        standard input. A table is from pandas, polars or Arrow.
    se, cov : optional
        Errors to use in place of the source's own: one number or one for each item, or a covariance, which
        may be a file. If both they and the source have labels, they are matched by label.
    df : float or array_like, optional
        The degrees of freedom of a variance factor common to all items, or of each item's own variance.
        Pass inf to treat the errors as normal and known.
    labels, by : sequence, optional
        Each entry's label, and its group if there are separate contests. Like `se`, either may name a column.
    new_se : float, array_like or str, optional
        The standard error of a new study, for the chance that an item replicates. It may name a column.
    covariates : str, sequence of str, array_like, dict or table, optional
        What else is known of each item: columns of the table, or values, which are matched by label.
    items, exclude, include : label or sequence of labels
        The only entries that compete (also a mask, or a term of a fit's formula); those to leave out; and
        those to keep although they look like an intercept or a total.
    repeats : bool
        Rows that share a label are different items.
    layout : {"estimates", "samples", "scores"}
        Whether a table has a row for each item, for each observation, or for each question.
    scale : {"linear", "ratio"}, optional
        Ratios are analysed as logarithms, and their errors are those of the logarithms. The default follows
        the table's columns. A fit's coefficients are taken for the logarithms, as a logistic fit's are.
    level : float, optional
        The confidence level of the table's limits. The default is the one in their headings, or 0.95.
    label_column, estimate_column, se_column, ... : str, optional
        The heading of the column that holds each. `label_column="none"` numbers the items.
    ignore_columns : str or sequence of str
        Columns that are not what their headings suggest.
    sheet : str, optional
        The sheet of a workbook that has several.
    decimal : {"point", "comma"}, optional
        The default is read off the numbers.
    encoding : str
        That of a text file.

    Examples
    --------
    >>> import io
    >>> trials = read(io.StringIO("trial,OR,lower,upper\\nA,2,1,4\\nB,0.5,0.25,1"))
    >>> trials.scale.name, trials.x.round(3), trials.se.round(3)
    ('odds ratio', array([ 0.693, -0.693]), array([0.354, 0.354]))
    """
    arguments = locals().copy()
    tabular = is_file(source) or is_table(source)
    if isinstance(source, str) and isinstance(cov, str) and source == cov == "-":
        raise ValueError("only one of the estimates and the covariance can come from standard input.")
    options, reader = ReadOptions(arguments, tabular), LAYOUTS[choice("layout", layout, LAYOUTS)]
    if question_column is not None and layout != "scores":
        raise ValueError("question_column= is for layout='scores'.")
    if not tabular:
        if (
            options.columns.named
            or options.columns.ignored
            or options.columns.covariates
            or layout != "estimates"
        ):
            raise ValueError(f"only a file or a table has columns and a layout, not {type(source).__name__}.")
        return _from_values(source, options)
    with open_sheet(source, encoding, sheet) as table:
        data = reader(table, options)
    for name in options.columns.ignored:
        if not headed(table.header.cells, name):
            raise table.error(f"there is no column {name!r} to ignore among {quote_all(table.header.cells)}.")
    return data


def _from_values(x: Any, options: ReadOptions) -> Estimates:
    """Read an array, a dict, a Series, a fit, or `Estimates` with some arguments changed."""
    source, scale, (wanted, exclude, include) = Source(), Scale(), options.choice
    fit = read_fit(x) if is_fit(x) else None
    own: Any
    named, reference = wanted, None
    if fit is not None:
        values, own, wanted = fit.values, fit.labels, fit.items(wanted, listed(exclude))
    elif isinstance(x, Estimates):
        if options.scale is not None:
            raise ValueError("these estimates already have a scale: give scale= when they are first read.")
        values, own, scale, source.notes = x.x, x.labels, x.scale, list(x.notes)
        if wanted is None:  # these have been vetted
            wanted, reference = ~matching(listed(exclude), own, x.index), x.reference
        if options.by is None and x.groups is not None:
            options.by = x.groups.names[x.groups.codes]
        options.new_se = x.new_se if options.new_se is None else options.new_se
        if x.covariates and not options.covariates:
            options.covariates = dict(zip(x.covariates.names, x.covariates.values.T, strict=True))
    elif type(x).__module__.startswith("statsmodels."):
        raise ValueError(
            f"{type(x).__name__} is not a fit with a covariance. Give the result of .fit(), without a "
            "penalty, or a table such as that of .summary_frame()."
        )
    else:
        values, own = labelled(x)
        if getattr(x, "shape", None) != () and hasattr(x, "__len__") and len(x) > MAX_ITEMS:
            raise ValueError(f"{len(x)} items are past the limit of {MAX_ITEMS}.")
        values = np.atleast_1d(finite("x", values))
        if values.ndim > 1 or not values.size:
            raise ValueError(f"x must hold one estimate for each item, got shape {values.shape}.")
    p = values.size
    # Columns of one DataFrame share its index, even if x was taken out of it as an array.
    keys = options.labels.index if own is None and hasattr(options.labels, "iloc") else own
    items = Items(source, labels_of(p, own, options.labels))
    items.labellings = keys, None if options.labels is None else items.labels
    items.groups = options.groups(p, *items.labellings)
    items.index = x.index if isinstance(x, Estimates) else None
    items.choose(wanted, exclude, include, fit.intercept if fit else None)
    kept = items.kept
    if options.scale == "ratio":
        scale = Scale("ratio", True)
        values = values if fit else scale.analyse("x", values)
    if options.has_errors:
        noise = options.noise(items).with_df(fit and fit.common_df(kept))
    elif fit is not None:
        noise, notes = fit.noise(kept)
        source.notes += notes
    elif isinstance(x, Estimates):
        noise = x.noise if kept.size == p else x.noise.subset(kept)
    else:
        raise ValueError("give the standard errors as se=, or the covariance as cov=.")
    if items.labels.dtype == object and fit is None:
        items.check_summaries({"estimate": values[kept], "se": noise.se})
    data = options.estimates(items, values[kept], noise, scale)
    if fit:
        return replace(data, reference=fit.reference(named, kept), information=fit.information(kept))
    whole = isinstance(x, Estimates) and kept.size == p
    return replace(data, reference=reference, information=x.information if whole else None)


def competing(
    x: Any,
    se: Any = None,
    *,
    control: Any = None,
    versus_mean: bool = False,
    ranked: bool = False,
    every_column: bool = False,
    **own: Any,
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
        own["items"] = read_fit(x).slopes
    wanted = [] if control is None else [control]
    include = wanted
    if isinstance(x, Estimates) and x.reference and x.reference.label in wanted:
        include = []
    elif wanted and is_fit(x):
        names = labels_of((fit := read_fit(x)).values.size, fit.labels, own.get("labels"))
        if control in fit.references:
            include = []
        elif matching(wanted, names)[[] if fit.intercept is None else fit.intercept].any():
            raise ValueError(
                f"control names the fit's intercept, {names[fit.intercept]!r}. Coefficients are already "
                "differences from the reference arm: leave control out."
            )
    try:
        unchanged = isinstance(x, Estimates) and all(each is None for each in (se, *own.values()))
        data = x if unchanged else read(x, se, include=include, **own)
    except ValueError as error:
        if is_file(x) or is_table(x) or "include=" in str(error):
            error.add_note("Options on columns and rows belong to ss.read: pass ss.read(x, ...) as x.")
        raise
    if data.reference and data.reference.label in wanted:
        return data
    if data.reference and (ranked or versus_mean or wanted):
        data, versus_mean = data.with_reference(), versus_mean or not wanted
    if control is None:
        return data.versus_mean() if versus_mean else data
    found = np.flatnonzero(matching(wanted, data.labels, data.index))
    counts = np.bincount(data.codes[found], minlength=data.codes.max() + 1)
    if data.groups is None and found.size > 1:
        raise ValueError(f"control names {control!r}, but more than one item has that label.")
    if data.groups is not None and (wrong := np.flatnonzero(counts != 1)).size:
        name, count = quote(data.groups.names[wrong[0]]), counts[wrong[0]]
        raise ValueError(f"the group {name} has {count} items labelled {control!r}, and needs one control.")
    return data.against(found[np.argsort(data.codes[found])])
