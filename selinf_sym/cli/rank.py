"""`selinf-sym rank`."""

from typing import Annotated

from .options import given, option, with_groups
from .results import ReportOptions
from .source import InputOptions

COVER_HELP = "all: the intervals hold together; each: one at a time. [default: all]"


@with_groups
def rank(
    source: InputOptions,
    results: ReportOptions,
    top: Annotated[int | None, option("K", "Also say who could be in the top K, and who surely is.")] = None,
    by: Annotated[str | None, option("NAME", "Column of groups, each ranked by itself.")] = None,
    cover: Annotated[str | None, option("NAME", COVER_HELP)] = None,
    select: Annotated[
        str | None, option("NAME", "largest or smallest ranks first. [default: largest]")
    ] = None,
    alpha: Annotated[
        float | None, option("NUMBER", "One minus the confidence level. [default: 0.05]")
    ] = None,
    seed: Annotated[int | None, option("N", "Seed of any simulated constant. [default: 0]")] = None,
) -> None:
    """Say who could be best, and how sure each rank is.

    The file is as for infer: a row for each item, or with --layout the raw scores or observations.

    \b
    selinf-sym rank league.csv --top 3
    selinf-sym rank leaderboard.csv --layout scores --plot ranks.png
    """
    results.check(source)

    from ..inference import ranking

    data, notes = source.read(by=by)
    options = given(top=top, cover=cover, select=select, alpha=alpha, seed=seed)
    results.write(ranking.rank(data, **options), notes)
