"""`selinf-sym infer`."""

from typing import Annotated

from .options import given, option, with_groups
from .results import Results
from .source import Source

METHOD_HELP = (
    "simultaneous, conditional, hybrid, projection, zoom, venter, fcw, normal_bayes, npmle or naive."
)
ESTIMATOR_HELP = (
    "npmle, naive, james_stein, harmonic, horseshoe, cohen_sackrowitz, truncated_mle, normal_bayes, "
    "conditional or hybrid. [default: the method's own]"
)


@with_groups
def infer(
    source: Source,
    results: Results,
    k: Annotated[int | None, option("N", "Report the k highest ranks. [default: 1]", "--k", "-k")] = None,
    ranks: Annotated[str | None, option("LIST", "Report these ranks instead, such as 3 or 1,4..6.")] = None,
    select: Annotated[str | None, option("NAME", "largest, smallest or absolute. [default: largest]")] = None,
    control: Annotated[str | None, option("LABEL", "Subtract this arm from the others.")] = None,
    alpha: Annotated[
        float | None, option("NUMBER", "One minus the confidence level. [default: 0.05]")
    ] = None,
    method: Annotated[str | None, option("NAME", METHOD_HELP)] = None,
    estimator: Annotated[str | None, option("NAME", ESTIMATOR_HELP)] = None,
    tau: Annotated[float | None, option("NUMBER", "Scale of the prior. [default: from the data]")] = None,
    seed: Annotated[int | None, option("N", "Seed of any simulated constant. [default: 0]")] = None,
) -> None:
    """Correct the top estimates in a file for their selection.

    The file has a header and one row for each item, winners and losers alike: a label, and either an estimate
    with its error or counts of visitors and conversions.

    \b
    selinf-sym infer estimates.csv --k 3 --plot top.png
    selinf-sym infer ab_test.csv --control A
    """
    results.check(source)

    from .. import inference
    from ..tables.grid import values, whole

    chosen = None if ranks is None else [whole("ranks", rank, 1) for rank in values("ranks", ranks)]
    data, notes = source.read(control)
    options = given(
        k=k,
        ranks=chosen,
        select=select,
        control=control,
        alpha=alpha,
        method=method,
        estimator=estimator,
        tau=tau,
        seed=seed,
    )
    results.write(inference.infer(data, **options), notes)
