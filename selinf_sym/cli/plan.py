"""`selinf-sym plan`."""

import math
from typing import Annotated

import typer

from .options import option, with_groups
from .output import write


@with_groups
def plan(
    p: Annotated[int, typer.Argument(help="How many items will compete.")],
    gap: Annotated[float, option("NUMBER", "How far the best is ahead of the others.")],
    probability: Annotated[float, option("NUMBER", "How often it should win.")] = 0.95,
    sd: Annotated[float | None, option("NUMBER", "Of one observation, to get the size of each arm.")] = None,
) -> None:
    """Say how precise the estimates must be for the best of P to win.

    \b
    selinf-sym plan 10 --gap 0.5 --sd 4
    """
    from .._validate import positive, scalar
    from ..inference import planning

    se = planning.plan(p, gap, probability)
    size = (
        ""
        if sd is None
        else f" That takes {math.ceil((scalar('sd', positive('sd', sd)) / se) ** 2):,} observations of each."
    )
    write(
        f"With a standard error of {se:.7g} for each of {p} items, one that is {gap:g} ahead wins "
        f"{100 * probability:g}% of the time.{size}\n"
    )
