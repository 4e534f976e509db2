"""The file that `infer` and `rank` read, and the options that say how: those of `ss.read`."""

import ast
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

from .options import given, option
from .output import write

if TYPE_CHECKING:
    from ..model import Estimates

Text = str | None
Texts = list[str] | None
Number = float | None
# Advice that lists several labels, as in exclude=['Total', 'LSD'].
_LISTS = re.compile(
    r"""\b(exclude|include|[a-z_]+_column)=(\[(?:(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"),? ?)+\])"""
)


@dataclass
class InputOptions:
    file: Annotated[
        str,
        typer.Argument(
            help="CSV or other text, compressed or not, JSON Lines, Excel or Parquet; - for standard input."
        ),
    ]
    se: Annotated[Text, option("NUMBER|NAME", "One standard error for all items, or their column.")] = None
    cov: Annotated[Text, option("FILE", "Covariance matrix of the estimates; unknown; or independent.")] = (
        None
    )
    df: Annotated[Number, option("NUMBER", "Degrees of freedom of a variance common to all items.")] = None
    own_df: Annotated[Number, option("NUMBER", "Degrees of freedom of each item's own variance.")] = None
    layout: Annotated[Text, option("NAME", "estimates, pairs, samples, scores, votes or regression.")] = None
    scale: Annotated[Text, option("NAME", "linear or ratio. [default: as the columns show]")] = None
    level: Annotated[Number, option("NUMBER", "Level of the file's limits or margins. [default: 0.95]")] = (
        None
    )
    show_schema: Annotated[bool, typer.Option("--show-schema", help="Print how the file is read.")] = False
    schema: Annotated[Text, option("FILE", "Read the file as this saved schema says.")] = None
    item: Annotated[Texts, option("LABEL", "Let only these rows compete. Repeatable.")] = None
    exclude: Annotated[Texts, option("LABEL", "Leave this row out. Repeatable.")] = None
    include: Annotated[Texts, option("LABEL", "Keep a row that looks like a total. Repeatable.")] = None
    where: Annotated[Texts, option("NAME=VALUE", "Use only the rows with this value. Repeatable.")] = None
    repeats: Annotated[bool, typer.Option("--repeats", help="Rows with one label are different.")] = False
    covariates: Annotated[Texts, option("NAME", "Column that predicts items. Repeatable.", "--covariate")] = (
        None
    )
    cluster: Annotated[Text, option("NAME", "Column that groups dependent questions, or none.")] = None
    label_column: Annotated[Text, option("NAME", "Column of labels; none numbers the items.")] = None
    estimate_column: Annotated[Text, option("NAME", "Column of estimates, or of raw values.")] = None
    se_column: Annotated[Text, option("NAME", "Column of standard errors.")] = None
    variance_column: Annotated[Text, option("NAME", "Column of the estimates' variances.")] = None
    sample_variance_column: Annotated[Text, option("NAME", "Column of one observation's variance.")] = None
    sd_column: Annotated[Text, option("NAME", "Column of standard deviations.")] = None
    n_column: Annotated[Text, option("NAME", "Column of sample sizes, beside those.")] = None
    df_column: Annotated[Text, option("NAME", "Column of each item's degrees of freedom.")] = None
    lower_column: Annotated[Text, option("NAME", "Column of lower confidence limits.")] = None
    upper_column: Annotated[Text, option("NAME", "Column of upper confidence limits.")] = None
    margin_column: Annotated[Text, option("NAME", "Column of margins of error.")] = None
    statistic_column: Annotated[Text, option("NAME", "Column of z or t statistics.")] = None
    visitors_column: Annotated[Text, option("NAME", "Column of the arms' sizes.")] = None
    conversions_column: Annotated[Text, option("NAME", "Column of the arms' successes.")] = None
    question_column: Annotated[Text, option("NAME", "Column that names the questions.")] = None
    response_column: Annotated[Text, option("NAME", "Regress this column on the others.")] = None
    columns: Annotated[Texts, option("ROLE=NAME", "Column of any other role. Repeatable.", "--column")] = None
    ignore_column: Annotated[Texts, option("NAME", "Do not read or check this column. Repeatable.")] = None
    sheet: Annotated[Text, option("NAME", "Sheet of a workbook that has several.")] = None
    decimal: Annotated[Text, option("MARK", "point or comma. [default: as the numbers show]")] = None
    encoding: Annotated[Text, option("NAME", "Of text, such as cp1252 or utf-16. [default: utf-8]")] = None

    def read(self, control: str | None = None, **more: object) -> tuple["Estimates", tuple[str, ...]]:
        """Return the estimates and, apart from them, the notes on the input. Or show the schema, and exit."""
        from ..reading import guess_schema, read

        options = given(**self._arguments(control), **more)
        try:
            if self.show_schema:
                write(f"{guess_schema(self.file, **options)}\n")
                raise typer.Exit
            data = read(self.file, **options)
        except ValueError as error:
            raise ValueError(_respelled(str(error))) from None
        notes, base = data.arms.notes, data.baseline
        base = base and replace(base, arms=replace(base.arms, notes=()))
        return replace(data, notes=data.notes[len(notes) :], baseline=base), notes

    def _arguments(self, control: str | None) -> dict[str, object]:
        options = asdict(self)
        del options["file"], options["show_schema"]
        options["include"] = [*(self.include or ()), *([] if control is None else [control])]
        options["items"], options["ignore_columns"] = (
            options.pop("item") or None,
            options.pop("ignore_column"),
        )
        with suppress(TypeError, ValueError):
            options["se"] = float(options["se"])
        options["where"] = _pairs("--where", self.where)
        roles = _pairs("--column", options.pop("columns")) or {}
        return options | {f"{role}_column": names for role, names in roles.items()}


def _pairs(flag: str, texts: Texts) -> dict[str, list[str]] | None:
    pairs: dict[str, list[str]] = {}
    for name, equals, value in (text.partition("=") for text in texts or ()):
        if not equals:
            raise ValueError(f"{flag} takes two names joined by =, got {name!r}.")
        pairs.setdefault(name, []).append(value)
    return pairs or None


def _respelled(message: str) -> str:
    """Spell the advice that `as_options` cannot: lists of labels, and roles with no option of their own."""

    def one_by_one(found: re.Match[str]) -> str:
        start = f"--column {found[1][:-7]}=" if found[1].endswith("_column") else f"{found[1]}="
        return " ".join(f"{start}{label!r}" for label in ast.literal_eval(found[2]))

    def by_role(found: re.Match[str]) -> str:
        return (
            found[0]
            if hasattr(InputOptions, f"{found[1]}_column")
            else f"--column {found[1]}={found[2] or 'NAME'}"
        )

    message = re.sub(r"(?<= )([a-z_]+)_column=('[^']*')?(?=[ .,])", by_role, _LISTS.sub(one_by_one, message))
    return message.replace(" covariates=", " --covariate")
