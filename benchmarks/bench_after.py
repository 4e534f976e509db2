"""What follows a choice: the lasso beside lassoinf, another outcome, a follow-up, p-values and planning.

For the lasso, the column of errors holds the median length of the intervals in standard errors.
"""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn import linear_model

import selinf_sym as ss

from .environments import python_with, run_peer
from .harness import Comparison, Measurement, Timing

PENALTY = 2.0


@cache
def regression(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """Return centred columns of unit length, and a response with five effects of 3.5 standard errors."""
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(n, p))
    columns -= columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0)
    errors = np.sqrt(np.linalg.inv(columns.T @ columns).diagonal())
    return columns, columns[:, :5] @ (3.5 * errors[:5]) + rng.normal(size=n)


@cache
def fit(n: int, p: int) -> object:
    columns, y = regression(n, p)
    return sm.OLS(y, sm.add_constant(columns)).fit()


def lengths(n: int, p: int, rule: ss.Selection) -> np.ndarray:
    result = ss.infer(fit(n, p), select=rule, cover="average")
    return (result.upper - result.lower) / result.se


def lassoinf() -> Measurement:
    columns, y = regression(200, 50)
    y = y / np.sqrt(fit(200, 50).scale)  # type: ignore[attr-defined]
    kept = linear_model.Lasso(PENALTY / 200, tol=1e-12).fit(columns, y).coef_
    job = {
        "gram": columns.T @ columns,
        "scores": columns.T @ y,
        "coefficients": kept,
        "penalty": np.array(PENALTY),
    }
    script = Path(__file__).parent / "peers" / "lassoinf_intervals.py"
    return run_peer(
        python_with("lassoinf", "lassoinf==0.2.1"), script, {name: it.tolist() for name, it in job.items()}
    )


def comparisons() -> Iterator[Comparison]:
    ours = partial(lengths, 200, 50, ss.Lasso(PENALTY))
    yield Comparison(
        "Lasso intervals, 200 rows by 50", "lassoinf", 20, ours, lassoinf, lambda it: float(np.median(it))
    )


def printed(x: np.ndarray, **options: object) -> str:
    return str(ss.infer(x, 1, **options))  # type: ignore[arg-type]


def timings() -> Iterator[Timing]:
    for n, p in (200, 8), (2000, 250):
        for rule in ss.Lasso(PENALTY), ss.Stepwise(5):
            yield Timing(
                f"infer(select={type(rule).__name__})", f"{n} rows by {p}", partial(lengths, n, p, rule)
            )
    for p, k in (10, 1), (10**5, 1000):
        x, y = 2 * np.random.default_rng(p).normal(size=(2, p))
        again, size = ss.read(y, 1), f"{k} of {p:,}, printed"
        yield Timing("infer(outcome=)", size, partial(printed, x, k=k, outcome=again, corr=0.5))
        yield Timing("infer(followup=)", size, partial(printed, x, k=k, followup=ss.read(x + y / 2, 1)))
        yield Timing("infer, with p_adjusted", size, partial(printed, x, k=k))
    yield Timing("plan", "p = 10", partial(ss.plan, 10, 1))
