"""The program: its subcommands, and the one line that a mistake gets."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from .. import __version__
from ..errors import PrecisionError
from . import audit, infer, plan, rank, shrink, table
from .options import as_options
from .output import report, write

MISTAKE = 2

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command()(infer.infer)
app.command()(rank.rank)
app.command()(shrink.shrink)
app.command()(plan.plan)
app.command()(table.table)
app.command()(audit.verify)
app.command()(audit.reproduce)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Inference after selection, with formulas derived in SymPy and evaluated to a known accuracy."""
    if version or context.invoked_subcommand is None:
        write((f"selinf-sym {__version__}" if version else context.get_help()) + "\n")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe or a file gets UTF-8 in any locale. A terminal gets spelled out what its encoding lacks.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        return typer.main.get_command(app).main(arguments, "selinf-sym", standalone_mode=False) or 0
    except typer.TyperException as error:
        message = " ".join(error.format_message().split())
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    except (ValueError, TypeError, ImportError, PrecisionError) as error:
        message = as_options(str(error))
    except MemoryError:
        message = "there is not enough memory."
    report(f"error: {message}")
    return MISTAKE
