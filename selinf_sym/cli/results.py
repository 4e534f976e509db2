"""How `infer` and `rank` hand over a result: a table, a plot and notes."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from ..render import atomic_write
from .options import as_options, option
from .output import (
    CaptionOption,
    Destination,
    FormatOption,
    LabelOption,
    OutputOption,
    StandaloneOption,
    check_outputs,
    report,
    write,
)
from .source import InputOptions

PLOT_FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")


@dataclass
class ReportOptions:
    plot: Annotated[str | None, option("FILE", "Draw the intervals: .png, .pdf or .svg.")] = None
    format: FormatOption = None
    output: OutputOption = None
    digits: Annotated[int | None, option("N", "Decimal places. [default: to suit the standard errors]")] = (
        None
    )
    caption: CaptionOption = None
    label: LabelOption = None
    standalone: StandaloneOption = False

    def check(self, source: InputOptions, *inputs: str | None) -> None:
        """Raise, before any work is done, if the results cannot be written."""
        self._destination = Destination(self.format, self.output, self.standalone, self.caption, self.label)
        check_outputs([self._destination.path, self.plot], inputs=[source.file, source.cov, *inputs])
        self._plot_format = os.path.splitext(self.plot or "")[1][1:].lower()
        if self.plot is not None and self._plot_format not in PLOT_FORMATS:
            raise ValueError(
                f"--plot needs a name that ends in .{', .'.join(PLOT_FORMATS)}; got {self.plot!r}."
            )
        if self.digits is not None and self._destination.drops_notes:
            raise ValueError(f"--digits is for tables to read: {self._destination.format} keeps every digit.")

    def write(self, result: Any, notes: Iterable[str], more: Iterable[str] = ()) -> None:
        """Write a result with `more` paragraphs below it, and report the `notes` on its input."""
        table = result.to_table().with_digits(self.digits)
        table.notes = tuple(
            as_options(note) if isinstance(note, str) else note for note in (*table.notes, *more)
        )
        text = self._destination.render(table)
        if self.plot is not None:
            self._save_plot(result, self.plot)
        write(text, self._destination.path)
        for note in [*map(as_options, notes), *(table.notes if self._destination.drops_notes else ())]:
            report(str(note))

    def _save_plot(self, result: Any, path: str) -> None:
        with warnings.catch_warnings(record=True) as caught, atomic_write(path) as file:
            warnings.simplefilter("always", UserWarning)
            result.plot().figure.savefig(file, format=self._plot_format, dpi=150)
        if any("missing from font" in str(warning.message) for warning in caught):
            report(f"{path}: the font lacks some characters of the labels. An .svg keeps them.")
