"""The options for another outcome and for a follow-up."""

import re
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Annotated

from .options import given, option
from .source import InputOptions, Number, Text, Texts

if TYPE_CHECKING:
    from ..model import Estimates

# What is said of the first file holds for the second too, but for these.
OWN = ("se", "cov", "df", "own_df", "schema", "item", "exclude", "include", "covariates")
# These name the same column for two outcomes in one file. Any other is the first outcome's own.
SHARED_COLUMNS = ("label_column", "question_column", "n_column", "visitors_column", "ignore_column")


@dataclass
class SecondOptions:
    outcome: Annotated[Text, option("FILE", "Report this other outcome of the selected items.")] = None
    outcome_column: Annotated[
        Texts, option("[ROLE=]NAME", "Its column, in that file or the first. Repeatable.")
    ] = None
    outcome_where: Annotated[
        Texts, option("NAME=VALUE", "Its rows, in place of those of --where. Repeatable.")
    ] = None
    outcome_se: Annotated[Text, option("NUMBER|NAME", "Its standard error, or the column of them.")] = None
    corr: Annotated[
        Number, option("NUMBER", "Correlation of each item's two estimates. [default: unknown]")
    ] = None
    followup: Annotated[Text, option("FILE", "Join this new measurement of the selected items.")] = None
    followup_se: Annotated[Text, option("NUMBER|NAME", "Its standard error, or the column of them.")] = None
    planned_se: Annotated[
        Number, option("NUMBER", "Its standard error as planned, if its size then changed.")
    ] = None

    def read(
        self, source: InputOptions, first: "Estimates", control: str | None, by: str | None
    ) -> tuple[dict[str, object], tuple[str, ...]]:
        """Return the arguments for `infer`, and the notes on the input."""
        found, notes = given(corr=self.corr, planned_se=self.planned_se), []
        like = replace(source, **dict.fromkeys(OWN))  # type: ignore[arg-type]
        if self.outcome or self.outcome_column or self.outcome_where:
            outcome, own = _read("outcome", self._outcome(like), control, by)
            if (
                self.outcome is self.outcome_se is None
                and len(set(first.se)) > 1
                and outcome.se.tolist() == first.se.tolist()
            ):
                raise ValueError(
                    "the outcome has the first estimates' standard errors. Name its own with --outcome-se."
                )
            found["outcome"], notes = outcome, [*own]
        if self.followup:
            found["followup"], own = _read(
                "followup", replace(like, file=self.followup, se=self.followup_se), control, by
            )
            notes += own
        return found, tuple(notes)

    def _outcome(self, like: InputOptions) -> InputOptions:
        like = replace(
            like, file=self.outcome or like.file, se=self.outcome_se, where=self.outcome_where or like.where
        )
        if not self.outcome_column:
            return like
        own = [
            it.name for it in fields(like) if it.name.endswith("_column") and it.name not in SHARED_COLUMNS
        ]
        columns = [text if "=" in text else f"estimate={text}" for text in self.outcome_column]
        return replace(like, **dict.fromkeys(own), columns=columns)  # type: ignore[arg-type]


def _read(
    name: str, source: InputOptions, control: str | None, by: str | None
) -> tuple["Estimates", tuple[str, ...]]:
    """Read a second file. Advice on its errors names its own option."""
    try:
        return source.read(control, by=by)
    except ValueError as error:
        advice = re.sub(r"\bse(_column)?=", f"--{name}-se", str(error))
        raise ValueError(f"for the {name}: {advice}") from None
