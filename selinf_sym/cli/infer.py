"""`selinf-sym infer`."""

import os
import warnings
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..render import atomic_write
from .output import Destination, FormatOption, OutputOption, StandaloneOption, check_outputs, report

if TYPE_CHECKING:
    from ..inference import Inference

PLOT_FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")
DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ",", None: None}
METHOD_HELP = (
    "simultaneous, conditional, hybrid, projection, zoom, venter, fcw, normal_bayes, npmle or naive."
)
ESTIMATOR_HELP = (
    "npmle, naive, james_stein, harmonic, horseshoe, cohen_sackrowitz, truncated_mle, normal_bayes, "
    "conditional or hybrid. [default: the method's own]"
)


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def infer(
    file: Annotated[str, typer.Argument(help="CSV file of estimates or counts; - for standard input.")],
    k: Annotated[int, _option("N", "Report the k highest ranks.", "--k", "-k")] = 1,
    ranks: Annotated[str | None, _option("LIST", "Report these ranks instead, such as 3 or 1,4..6.")] = None,
    alpha: Annotated[float, _option("NUMBER", "One minus the confidence level.")] = 0.05,
    method: Annotated[str, _option("NAME", METHOD_HELP)] = "simultaneous",
    estimator: Annotated[str | None, _option("NAME", ESTIMATOR_HELP)] = None,
    select: Annotated[str, _option("NAME", "Rank by largest, smallest or absolute value.")] = "largest",
    control: Annotated[str | None, _option("LABEL", "Subtract this arm from the others.")] = None,
    se: Annotated[float | None, _option("NUMBER", "One standard error for all items.")] = None,
    cov: Annotated[str | None, _option("FILE", "Covariance matrix of the estimates.")] = None,
    df: Annotated[float | None, _option("NUMBER", "Degrees of freedom of an estimated variance.")] = None,
    tau: Annotated[float | None, _option("NUMBER", "Scale of the prior. [default: from the data]")] = None,
    seed: Annotated[int, _option("N", "Seed of any simulated constant.")] = 0,
    item: Annotated[list[str] | None, _option("LABEL", "Let only these rows compete. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, _option("LABEL", "Leave this row out. Repeatable.")] = None,
    include: Annotated[
        list[str] | None, _option("LABEL", "Keep a row that looks like an intercept or a total. Repeatable.")
    ] = None,
    repeats: Annotated[
        bool, typer.Option("--repeats", help="Rows with one label are different items.")
    ] = False,
    label_column: Annotated[str | None, _option("NAME", "Column of labels; none numbers the items.")] = None,
    estimate_column: Annotated[str | None, _option("NAME", "Column of estimates.")] = None,
    se_column: Annotated[str | None, _option("NAME", "Column of standard errors.")] = None,
    visitors_column: Annotated[str | None, _option("NAME", "Column of the arms' sizes.")] = None,
    conversions_column: Annotated[str | None, _option("NAME", "Column of the arms' successes.")] = None,
    decimal: Annotated[str | None, _option("MARK", "point or comma. [default: as the numbers show]")] = None,
    encoding: Annotated[str, _option("NAME", "Encoding of the files, such as cp1252 or utf-16.")] = "utf-8",
    plot: Annotated[str | None, _option("FILE", "Draw a forest plot: .png, .pdf or .svg.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    standalone: StandaloneOption = False,
) -> None:
    """Correct the top estimates in a file for their selection.

    The file has a header and one row for each item, winners and losers alike: a label, and either an estimate
    with its standard error or counts of visitors and conversions.

    \b
    selinf-sym infer estimates.csv --k 3 --plot top.png
    selinf-sym infer ab_test.csv --control A
    """
    destination = Destination(format, output, standalone)
    check_outputs([destination.path, plot], inputs=[file, cov])
    plot_format = os.path.splitext(plot or "")[1][1:].lower()
    if plot is not None and plot_format not in PLOT_FORMATS:
        raise ValueError(f"--plot needs a name that ends in .{', .'.join(PLOT_FORMATS)}; got {plot!r}.")
    if decimal not in DECIMAL_MARKS:
        raise ValueError(f"--decimal must be point or comma, got {decimal!r}.")
    if se is not None and cov is not None:
        raise ValueError("give --se or --cov, not both.")
    if file == cov == "-":
        raise ValueError("only one of the estimates and the covariance can come from standard input.")

    from .. import inference
    from ..inference.rates import selected_rate_errors
    from ..tables.grid import values, whole
    from .reading import Choice, ColumnNames, Dialect, read_data, tidy

    chosen_ranks = None if ranks is None else [whole("ranks", rank, 1) for rank in values("ranks", ranks)]
    control = None if control is None else tidy(control)
    kept = [*(include or ()), *([] if control is None else [control])]
    only, excluded, included = ({tidy(label) for label in labels or ()} for labels in (item, exclude, kept))
    data = read_data(
        file,
        ColumnNames(label_column, estimate_column, se_column, visitors_column, conversions_column),
        Dialect(encoding, DECIMAL_MARKS[decimal]),
        Choice(only, excluded, included, repeats),
        se,
        cov,
    )
    errors = data.se
    # A control's error, which selection does not shrink, keeps the differences covered.
    if data.visitors is not None and control is None:
        errors = selected_rate_errors(data.x, data.visitors, select, alpha)
        if (errors != data.se).any():
            data.notes.append("the standard errors are widened, since selection favours rates near 0 or 1.")
    result = inference.infer(
        data.x,
        errors,
        cov=data.cov,
        k=k,
        ranks=chosen_ranks,
        alpha=alpha,
        method=method,
        estimator=estimator,
        select=select,
        labels=data.labels,
        # The reader has already set aside the rows that do not compete.
        items=[True] * len(data.labels),
        control=control,
        df=df,
        tau=tau,
        seed=seed,
    )
    if plot is not None:
        _save_plot(result, plot, plot_format)
    table = result.to_table()
    destination.write(table)
    for note in [*data.notes, *(table.notes if destination.drops_notes else ())]:
        report(str(note))


def _save_plot(result: "Inference", path: str, format: str) -> None:
    with warnings.catch_warnings(record=True) as caught, atomic_write(path) as file:
        warnings.simplefilter("always", UserWarning)
        result.plot().figure.savefig(file, format=format, dpi=150)
    if any("missing from font" in str(warning.message) for warning in caught):
        report(f"{path}: the font lacks some characters of the labels. An .svg keeps them.")
