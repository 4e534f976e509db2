"""From estimates to corrected estimates and intervals for those that were selected."""

from collections.abc import Callable
from typing import Any

from .data import read_data
from .methods import METHODS, naive
from .procedure import prepare
from .result import Inference
from .selection import choose, tie_notes


def infer(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    k: int = 1,
    ranks: Any = None,
    alpha: float = 0.05,
    method: str = "simultaneous",
    estimator: str | Callable[..., Any] | None = None,
    select: str = "largest",
    labels: Any = None,
    items: Any = None,
    control: Any = None,
    df: float | None = None,
    tau: float | None = None,
    seed: int = 0,
) -> Inference:
    """Return corrected estimates and intervals for the items that rank highest."""
    data = read_data(x, se, cov=cov, labels=labels, items=items, control=control, df=df)
    procedure = prepare(
        data.noise,
        method=method,
        estimator=estimator,
        k=k,
        ranks=ranks,
        alpha=alpha,
        select=select,
        tau=tau,
        seed=seed,
    )
    problem = procedure.problem
    chosen, ties = choose(data, problem.ranks, select)
    batch = procedure(data.x[None], chosen[None])
    usual = naive.prepare(problem)(data.x, chosen)
    return Inference(
        problem.ranks,
        data.index[chosen],
        data.labels[chosen],
        data.x[chosen],
        data.noise.se[chosen],
        batch.estimate[0],
        batch.lower[0],
        batch.upper[0],
        usual.lower,
        usual.upper,
        method,
        problem.alpha,
        select,
        problem.p,
        f"{problem.level} {method} intervals",
        METHODS[method].guarantee(problem),
        (*data.notes, *tie_notes(ties)),
    )
