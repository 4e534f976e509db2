"""Where results and messages go."""

import os
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from ..render import FORMATS, Table, check_writable, escape_terminal, write_text
from .options import given

SUFFIXES = {".csv": "csv", ".json": "json", ".tex": "latex", ".html": "html", ".md": "markdown"}
SUFFIXES |= {".c": "c", ".h": "c", ".f90": "fortran"}

FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help=f"{', '.join(FORMATS)}. [default: as the output's suffix says, or text]",
    ),
]
OutputOption = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write to this file. [default: standard output]"),
]
StandaloneOption = Annotated[bool, typer.Option("--standalone", help="Write LaTeX as a whole document.")]
CaptionOption = Annotated[
    str | None,
    typer.Option("--caption", metavar="TEXT", help="Set LaTeX as a numbered table with this caption."),
]
LabelOption = Annotated[
    str | None, typer.Option("--label", metavar="KEY", help="The LaTeX table's label, to refer to it.")
]


def report(message: str) -> None:
    """Write one line to standard error."""
    print(f"selinf-sym: {escape_terminal(message)}", file=sys.stderr)


def write(text: str, path: str | None = None) -> None:
    """Write to a file or to standard output, whose reader may have stopped listening."""
    try:
        if path is not None:
            write_text(path, text)
        else:
            print(text, end="", flush=True)
    except OSError as error:
        if path is None:
            # Python would try the buffered text again on exit, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Raise unless each output can be written, and is neither an input nor another output."""
    taken = [path for path in inputs if path is not None]
    for path in outputs:
        if path is not None:
            check_writable(path)
            if any(_same_file(path, other) for other in taken):
                raise ValueError(f"{path} is also an input or another output: choose another name.")
            taken.append(path)


def _same_file(path: str, other: str) -> bool:
    if not os.path.exists(path):
        return os.path.realpath(path) == os.path.realpath(other)
    other = "/dev/stdin" if other == "-" else other
    return os.path.isfile(path) and os.path.exists(other) and os.path.samefile(path, other)


class Destination:
    """A format and a file for a table, checked before any work is done."""

    def __init__(
        self,
        format: str | None,
        path: str | None,
        standalone: bool = False,
        caption: str | None = None,
        label: str | None = None,
    ) -> None:
        self.path = None if path == "-" else path
        suffix = os.path.splitext(self.path or "")[1].lower()
        self._latex = given(standalone=standalone, caption=caption, label=label)
        self.format = format or SUFFIXES.get(suffix, "latex" if self._latex else "text")
        if self.format not in FORMATS:
            raise ValueError(f"--format must be one of {', '.join(FORMATS)}; got {format!r}.")
        if format is None and suffix in (".xlsx", ".xls", ".pdf", ".png", ".tsv"):
            raise ValueError(f"cannot write a table as {suffix}: use .txt, {', '.join(SUFFIXES)}.")
        if self._latex and self.format != "latex":
            raise ValueError(f"--{min(self._latex)} is for --format latex, not {self.format}.")
        check_outputs([self.path])

    @property
    def drops_notes(self) -> bool:
        """Whether the format holds the rows alone."""
        return self.format in ("csv", "json")

    def render(self, table: Table) -> str:
        """Return the table in the format."""
        return table.to_latex(**self._latex) if self._latex else table.render(self.format)

    def write(self, table: Table) -> None:
        """Write the table."""
        write(self.render(table), self.path)
