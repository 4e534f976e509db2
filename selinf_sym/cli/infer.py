"""`selinf-sym infer`."""

from contextlib import suppress
from typing import Annotated

import typer

from .options import given, option, with_groups
from .results import ReportOptions
from .second import SecondOptions
from .source import InputOptions

METHOD_HELP = (
    "adaptive, simultaneous, conditional, hybrid, projection, zoom, venter, fcw, normal_bayes, npmle or "
    "naive. [default: adaptive, or simultaneous where that is safer]"
)
ESTIMATOR_HELP = (
    "smoothed, npmle, naive, james_stein, harmonic, horseshoe, cohen_sackrowitz, truncated_mle, "
    "normal_bayes, conditional, conditional_likelihood or hybrid. [default: the method's own, or smoothed]"
)


@with_groups
def infer(
    source: InputOptions,
    second: SecondOptions,
    results: ReportOptions,
    k: Annotated[int | None, option("N", "Report the k highest ranks. [default: 1]", "--k", "-k")] = None,
    ranks: Annotated[str | None, option("LIST", "Report these ranks instead, such as 3 or 1,4..6.")] = None,
    threshold: Annotated[
        float | None, option("NUMBER", "Report the values beyond this; may go with a p-value.")
    ] = None,
    p_below: Annotated[
        float | None, option("NUMBER", "Report those with a two-sided p-value below this.")
    ] = None,
    fdr: Annotated[
        float | None, option("NUMBER", "Report Benjamini-Hochberg's discoveries at this rate.")
    ] = None,
    select: Annotated[
        str | None,
        option("NAME", "largest, smallest or absolute. [default: largest; either sign by p-value]"),
    ] = None,
    lasso: Annotated[
        float | None, option("PENALTY", "Report the columns that the lasso keeps; in z units.")
    ] = None,
    stepwise: Annotated[int | None, option("STEPS", "Report the columns that forward search adds.")] = None,
    rank_by: Annotated[
        str | None, option("NAME", "estimate, or z for estimate over error. [default: estimate]")
    ] = None,
    competitors: Annotated[
        float | None, option("N", "How many items there were, if the file has only the hits.")
    ] = None,
    control: Annotated[str | None, option("LABEL", "Subtract this arm from the others.")] = None,
    versus_mean: Annotated[
        bool, typer.Option("--versus-mean", help="Subtract the mean of all items.")
    ] = False,
    relative: Annotated[
        bool, typer.Option("--relative", help="Report lifts over the control, in percent.")
    ] = False,
    by: Annotated[str | None, option("NAME", "Column of groups, each a separate contest.")] = None,
    alpha: Annotated[
        float | None, option("NUMBER", "One minus the confidence level. [default: 0.05]")
    ] = None,
    cover: Annotated[
        str | None, option("NAME", "all the intervals together, or on average. [default: all]")
    ] = None,
    new_se: Annotated[
        str | None, option("NUMBER|NAME", "Standard error of a new study, for the chance of replication.")
    ] = None,
    method: Annotated[str | None, option("NAME", METHOD_HELP)] = None,
    estimator: Annotated[str | None, option("NAME", ESTIMATOR_HELP)] = None,
    tau: Annotated[float | None, option("NUMBER", "Scale of the prior. [default: from the data]")] = None,
    conditions: Annotated[
        bool, typer.Option("--conditions", help="Print all that the guarantee rests on.")
    ] = False,
    seed: Annotated[int | None, option("N", "Seed of any simulated constant. [default: 0]")] = None,
) -> None:
    """Correct the estimates that a rule selects from a file, and their total.

    The file has a header and one row for each item, winners and losers alike: a label, and either an estimate
    with its error or counts of visitors and conversions.

    \b
    selinf-sym infer estimates.csv --k 3 --plot top.png
    selinf-sym infer ab_test.csv --control A
    selinf-sym infer variants.tsv.gz --p-below 5e-8 --cover average
    """
    options = given(**locals())
    results.check(source, second.outcome, second.followup)

    from .. import inference
    from ..selection import Lasso, Stepwise
    from ..tables.grid import values, whole

    if ranks is not None:
        options["ranks"] = [whole("ranks", rank, 1) for rank in values("ranks", ranks)]
    with suppress(KeyError, ValueError):
        options["new_se"] = float(options["new_se"])
    for name in "source", "second", "results", "lasso", "stepwise", "conditions":
        options.pop(name, None)
    rules = [rule(size) for rule, size in ((Lasso, lasso), (Stepwise, stepwise)) if size is not None]  # type: ignore[arg-type]
    if len(rules) + (select is not None) > 1:
        raise ValueError("give one of --select, --lasso and --stepwise: each says what is selected.")
    columns = {name: options.pop(name) for name in ("by", "new_se") if isinstance(options.get(name), str)}
    data, notes = source.read(control, **columns)
    more, more_notes = second.read(source, data, control, by)
    options |= more | ({"select": rules[0]} if rules else {})
    result = inference.infer(data, **options)
    results.write(result, dict.fromkeys(notes + more_notes), [result.conditions] if conditions else [])
