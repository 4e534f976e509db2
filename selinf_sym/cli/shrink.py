"""`selinf-sym shrink`."""

from typing import Annotated

import typer

from .options import given, option, with_groups
from .results import ReportOptions
from .source import InputOptions


@with_groups
def shrink(
    source: InputOptions,
    results: ReportOptions,
    by: Annotated[str | None, option("NAME", "Column of groups, each with its own level.")] = None,
    control: Annotated[str | None, option("LABEL", "Subtract this arm from the others.")] = None,
    versus_mean: Annotated[
        bool, typer.Option("--versus-mean", help="Subtract the mean of all items.")
    ] = False,
    relative: Annotated[bool, typer.Option("--relative", help="Report lifts over the control.")] = False,
    interval: Annotated[str | None, option("NAME", "posterior or robust. [default: posterior]")] = None,
    alpha: Annotated[
        float | None, option("NUMBER", "One minus the intervals' level. [default: 0.05]")
    ] = None,
    top: Annotated[
        float | None, option("K", "Add the chance of being in the top K, and pick up to K.")
    ] = None,
    fdr: Annotated[float | None, option("NUMBER", "The share of picks that may be outside the top.")] = None,
    select: Annotated[str | None, option("NAME", "largest or smallest is best. [default: largest]")] = None,
    within: Annotated[bool, typer.Option("--within", help="Rank and pick within each group.")] = False,
) -> None:
    """Correct every estimate in a file, by a prior fitted to them all.

    The file is as for infer. --plot draws observed against corrected values, and the prior.

    \b
    selinf-sym shrink schools.csv --covariate income --top 20 --fdr 0.2 --plot schools.png
    selinf-sym shrink tests.csv --by test --control A
    """
    options = given(**locals())
    results.check(source)

    from ..inference.shrinkage import call

    del options["source"], options["results"]
    data, notes = source.read(control, by=options.pop("by", None))
    results.write(call.shrink(data, **options), notes)
