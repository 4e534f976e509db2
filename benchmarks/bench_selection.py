"""Selection by threshold and in groups, beside a sort of the data and a loop over the groups."""

from collections.abc import Iterator
from functools import cache, partial
from time import perf_counter
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

import selinf_sym as ss

from .harness import Comparison, Measurement, Timing

P, HITS, LEVEL = 10**6, 1000, 5e-8
GROUPS, SIZE, LOOPED = 10**4, 5, 200


@cache
def variants() -> tuple[Any, Any]:
    """Return a million values with their standard errors, of which about a thousand are hits."""
    rng = np.random.default_rng(0)
    z, se = rng.standard_normal(P), rng.uniform(0.5, 2, P)
    z[:HITS] += rng.choice([-1, 1], HITS) * (6 + rng.exponential(3, HITS))
    return z * se, se


def hits() -> Any:
    return ss.infer(*variants(), p_below=LEVEL, estimator="naive")


def hits_error(result: Any) -> float:
    """Return the greatest relative error of the equation that the limits nearer to 0 solve."""
    if isinstance(result, np.ndarray):
        return 0.0
    c, y = -ndtri(LEVEL / 2), np.abs(result.observed) / result.se
    t = np.where(result.observed > 0, result.lower, -result.upper) / result.se
    miss = ndtr(t - y) + np.maximum(ndtr(t - y) - ndtr(c - t), 0) + np.minimum(ndtr(t - y), ndtr(-c - t))
    budget = 0.7 * (ndtr(t - c) + ndtr(-c - t)) / len(result) + 0.3 / P
    return float(np.abs(miss / (0.05 * budget) - 1).max())


@cache
def contests() -> tuple[Any, Any]:
    rng = np.random.default_rng(1)
    se = rng.uniform(0.5, 2, (GROUPS, SIZE))
    return rng.standard_normal(se.shape) + se * rng.standard_normal(se.shape), se


def grouped(**options: Any) -> Any:
    x, se = contests()
    group, arm = np.divmod(np.arange(x.size), SIZE)
    result = ss.infer(x.ravel(), se.ravel(), by=group, labels=arm, **options)
    return np.array([result.lower, result.estimate, result.upper])[:, :LOOPED]


def looped() -> Measurement:
    start = perf_counter()
    results = [ss.infer(x, se) for x, se in zip(*(part[:LOOPED] for part in contests()), strict=True)]
    seconds = (perf_counter() - start) * GROUPS / LOOPED
    return Measurement(seconds, np.hstack([[each.lower, each.estimate, each.upper] for each in results]))


def total(**rule: Any) -> Any:
    return ss.infer(*variants(), **rule).total


def comparisons() -> Iterator[Comparison]:
    job = f"Adaptive intervals for {HITS} hits of {P:,} items"
    yield Comparison(
        job, "np.argsort of the values", 1 / 3, hits, partial(np.argsort, variants()[0]), hits_error
    )
    yield Comparison(
        f"infer(by=), {GROUPS:,} contests of {SIZE}",
        f"a loop over them (scaled from {LOOPED})",
        20,
        grouped,
        looped,
        lambda numbers: float(np.abs(numbers - looped().result).max()),
    )


def timings() -> Iterator[Timing]:
    x, se = variants()
    for rule in (
        {"k": 1},
        {"k": HITS},
        {"p_below": LEVEL},
        {"fdr": 0.05, "cover": "average"},
        {"threshold": 0},
    ):
        shown = ", ".join(f"{name}={value!r}" for name, value in rule.items())
        yield Timing(f"infer({shown}).total", f"p = {P:,}", partial(total, **rule))
    kept = np.abs(x / se) > 2
    only = partial(ss.infer, x[kept], se[kept], threshold=2, rank_by="z", select="absolute", competitors=P)
    yield Timing("infer(competitors=)", f"{kept.sum():,} hits", only)
    yield Timing("infer(by=, control=)", f"{GROUPS:,} contests of {SIZE}", partial(grouped, control=0))
