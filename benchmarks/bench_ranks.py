"""`rank`: beside a NumPy bootstrap and multiple-inference, and on large inputs.

The error is the share of limits that differ from those of a plain simulation with 200,000 draws.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import selinf_sym as ss

from .environments import python_with, run_peer
from .harness import Comparison, Measurement, Timing

# With errors as similar as those below, the largest difference is between this many at either end.
ENDS = 10


@cache
def league(p: int) -> tuple[Any, Any]:
    """Return descending estimates and their standard errors."""
    rng = np.random.default_rng(p)
    return np.sort(3 * rng.normal(size=p))[::-1], rng.uniform(0.7, 1.4, p)


def step_down(p: int, maxima: Callable[[Any], Any]) -> Any:
    """Return the limits, where `maxima(weights)` simulates the largest weighted difference."""
    x, se = league(p)
    inverse = 1 / np.hypot(se, se[:, None])
    t, rejected = (x[:, None] - x) * inverse, np.zeros((p, p), bool)
    while (new := ~rejected & (t > np.quantile(maxima(inverse * ~rejected), 0.95))).any():
        rejected |= new
    return np.array([1 + rejected.sum(axis=0), p - rejected.sum(axis=1)])


def bootstrap(p: int) -> Any:
    errors = np.random.default_rng(0).normal(size=(1000, p)) * league(p)[1]
    return step_down(p, lambda weights: [((each[:, None] - each) * weights).max() for each in errors])


@cache
def reference(p: int) -> Any:
    rng, se, blocks = np.random.default_rng(1), league(p)[1], []
    for _ in range(100):
        z = rng.normal(size=(2000, p))
        order = np.argsort(z, axis=1)
        high, low = order[:, -ENDS:, None].astype(np.int32), order[:, None, :ENDS].astype(np.int32)
        errors, draw = (z * se).astype(np.float32), np.arange(2000)[:, None, None]
        blocks.append((errors[draw, high] - errors[draw, low], high, low))
    return step_down(p, lambda weights: [(gaps * weights[j, k]).max(axis=(1, 2)) for gaps, j, k in blocks])


def ours(p: int) -> Any:
    result = ss.rank(*league(p))
    return np.array([result.lower, result.upper])


def multiple_inference(p: int) -> Measurement:
    python = python_with("multiple-inference", "multiple-inference==1.2.0", "scipy<1.15")
    job = dict(zip(("x", "se"), np.array(league(p)).tolist(), strict=True))
    return run_peer(python, Path(__file__).parent / "peers" / "multiple_inference_rank_intervals.py", job)


def error(p: int, limits: Any) -> float:
    return float(np.mean(np.asarray(limits) != reference(p)))


def comparisons() -> Iterator[Comparison]:
    # multiple-inference builds the covariance of all pairs, which is 16 GB for 300 items.
    for p, peer, theirs in (
        (300, "a NumPy bootstrap of 1000 draws", bootstrap),
        (50, "multiple-inference", multiple_inference),
    ):
        job = f"Rank intervals, {p} independent items"
        yield Comparison(job, peer, 2, partial(ours, p), partial(theirs, p), partial(error, p))


@cache
def leaderboard(p: int) -> Any:
    """Return 0/1 scores of p models on 2000 questions."""
    rng = np.random.default_rng(p)
    skill, difficulty = 0.3 * rng.normal(size=p), rng.normal(size=(2000, 1))
    return ss.Estimates.from_scores(rng.normal(size=(2000, p)) + skill > difficulty)


@cache
def chain(p: int) -> Any:
    """Return p estimates whose neighbours' errors have a correlation of 0.99."""
    lags = np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    return ss.read(2 * np.random.default_rng(p).normal(size=p), cov=0.99**lags)


def table(data: Callable[[], Any], cover: str) -> Any:
    return ss.rank(data(), cover=cover).to_table()


def timings() -> Iterator[Timing]:
    for cover in "all", "each":
        call = f'rank(cover="{cover}"), with who could be best'
        for p in 10, 300, 5000, 10_000:
            yield Timing(call, f"{p} independent items", partial(table, partial(ss.read, *league(p)), cover))
        for p in 10, 100, 500, *((2000,) if cover == "all" else ()):
            yield Timing(call, f"{p} models' 0/1 scores", partial(table, partial(leaderboard, p), cover))
        yield Timing(call, "200 nearly collinear items", partial(table, partial(chain, 200), cover))
