"""The file that `infer` and `rank` read, and the options that say how: those of `ss.read`."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import given, option

if TYPE_CHECKING:
    from ..model import Estimates

Labels = list[str] | None


@dataclass
class InputOptions:
    file: Annotated[
        str,
        typer.Argument(help="CSV or other text, compressed or not, Excel or Parquet; - for standard input."),
    ]
    se: Annotated[float | None, option("NUMBER", "One standard error for all items.")] = None
    cov: Annotated[str | None, option("FILE", "Covariance matrix of the estimates.")] = None
    df: Annotated[float | None, option("NUMBER", "Degrees of freedom of an estimated variance.")] = None
    layout: Annotated[
        str | None,
        option("NAME", "A row for each item (estimates), observation (samples) or question (scores)."),
    ] = None
    scale: Annotated[str | None, option("NAME", "linear or ratio. [default: as the columns show]")] = None
    level: Annotated[float | None, option("NUMBER", "Level of the file's limits. [default: 0.95]")] = None
    item: Annotated[Labels, option("LABEL", "Let only these rows compete. Repeatable.")] = None
    exclude: Annotated[Labels, option("LABEL", "Leave this row out. Repeatable.")] = None
    include: Annotated[
        Labels, option("LABEL", "Keep a row that looks like an intercept or a total. Repeatable.")
    ] = None
    repeats: Annotated[bool, typer.Option("--repeats", help="Rows with one label are different items.")] = (
        False
    )
    covariates: Annotated[
        Labels, option("NAME", "Column that predicts items. Repeatable.", "--covariate")
    ] = None
    label_column: Annotated[str | None, option("NAME", "Column of labels; none numbers the items.")] = None
    estimate_column: Annotated[str | None, option("NAME", "Column of estimates, or of raw values.")] = None
    se_column: Annotated[str | None, option("NAME", "Column of standard errors.")] = None
    variance_column: Annotated[str | None, option("NAME", "Column of the estimates' variances.")] = None
    sd_column: Annotated[str | None, option("NAME", "Column of standard deviations.")] = None
    n_column: Annotated[str | None, option("NAME", "Column of sample sizes, beside those.")] = None
    lower_column: Annotated[str | None, option("NAME", "Column of lower confidence limits.")] = None
    upper_column: Annotated[str | None, option("NAME", "Column of upper confidence limits.")] = None
    statistic_column: Annotated[str | None, option("NAME", "Column of z or t statistics.")] = None
    visitors_column: Annotated[str | None, option("NAME", "Column of the arms' sizes.")] = None
    conversions_column: Annotated[str | None, option("NAME", "Column of the arms' successes.")] = None
    question_column: Annotated[str | None, option("NAME", "Column of questions, if a row is one score.")] = (
        None
    )
    ignore_column: Annotated[Labels, option("NAME", "Do not read or check this column. Repeatable.")] = None
    sheet: Annotated[str | None, option("NAME", "Sheet of a workbook that has several.")] = None
    decimal: Annotated[str | None, option("MARK", "point or comma. [default: as the numbers show]")] = None
    encoding: Annotated[str | None, option("NAME", "Of text, such as cp1252 or utf-16. [default: utf-8]")] = (
        None
    )

    def read(self, control: str | None = None, **more: Any) -> tuple["Estimates", tuple[str, ...]]:
        """Return the estimates and, apart from them, the notes on the input."""
        from ..reading import read

        options = asdict(self)
        options["include"] = [*(self.include or ()), *([] if control is None else [control])]
        options["items"], options["ignore_columns"] = (
            options.pop("item") or None,
            options.pop("ignore_column"),
        )
        data = read(options.pop("file"), **given(**options, **more))
        return replace(data, notes=()), data.notes
