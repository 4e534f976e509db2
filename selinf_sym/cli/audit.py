"""`selinf-sym verify` and `selinf-sym reproduce`."""

from typing import Annotated

import typer

from .output import Destination, FormatOption, OutputOption, StandaloneOption, report, write


def verify(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Such as 3.56, table-3.11 or theorem-5. [default: all]")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Show the evidence for every entry.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
    standalone: StandaloneOption = False,
) -> int:
    """Check the sources' printed formulas against derived ones.

    The exit status is 0 if every verdict is the recorded one, and 1 if not.
    """
    destination = Destination(format, output, standalone)

    from .. import audit

    result = audit.verify(*ids or ())
    if destination.format == "json":
        write(f"{result.to_json()}\n", destination.path)
    elif destination.format == "text":
        hint = "Name an id, or pass --full, to see what is printed, what is derived and the evidence."
        write(f"{result}\n" if ids or full else f"{result.to_overview()}\n{hint}\n", destination.path)
    else:
        destination.write(result.to_table())
    if not result.ok:
        report("a verdict differs from the recorded one.")
    return 0 if result.ok else 1


def reproduce(
    names: Annotated[
        list[str] | None, typer.Argument(help="Such as table-3.2 or figure-3.4. [default: all]")
    ] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="Folder for the CSV files, figures and page.")
    ] = "reproduction",
    seed: Annotated[int, typer.Option(help="Seed of the simulations.")] = 0,
) -> None:
    """Recompute the dissertation's tables and figures."""
    from .. import audit

    result = audit.reproduce(*names or (), output=output, progress=True, seed=seed)
    write(f"{result}\n")
    report(f"the report is {result.page}")
