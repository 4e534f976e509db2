"""`infer`: every method on tiny to huge input, and conditional and hybrid limits beside their peers."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
from scipy.special import log_ndtr, ndtri

import selinf_sym as ss
from selinf_sym.inference import ESTIMATORS, METHODS

from .environments import python_with, run_peer
from .harness import Comparison, Measurement, Timing

P, ALPHA = 1000, 0.05
X = np.random.default_rng(0).standard_normal(P)
# Errors are measured, and multiple-inference is timed, on these ranks.
RANKS = np.array([1, 250, 500, 750])
BETAS = {"conditional": 0.0, "hybrid": ALPHA / 10}


def tail_and_window(method: str) -> tuple[float, float]:
    beta = BETAS[method]
    return (ALPHA - beta) / (2 * (1 - beta)), -ndtri(-np.expm1(np.log1p(-beta) / P) / 2)


def neighbours() -> tuple[Any, Any, Any]:
    """Return, in rank order, the next value down, the value and the next value up."""
    padded = np.r_[np.inf, np.sort(X)[::-1], -np.inf]
    return padded[2:], padded[1:-1], padded[:-2]


def ours(method: str) -> Any:
    result = ss.infer(X, 1, k=P, method=method)
    return np.array([result.lower, result.estimate, result.upper])[:, RANKS - 1]


def bisection(method: str) -> Any:
    """Bisect all 3000 roots at once on log tails, stopping at the 1e-9 that `infer` promises."""
    (tail, window), (down, y, up) = tail_and_window(method), neighbours()
    levels = np.log([[1 - tail], [0.5], [tail]])

    def log_mass(a: Any, b: Any) -> Any:
        flip = a + b > 0
        low, high = log_ndtr(np.where(flip, -b, a)), log_ndtr(np.where(flip, -a, b))
        return high + np.log(-np.expm1(low - high))

    def too_low(mean: Any) -> Any:
        a, b = np.maximum(down - mean, -window), np.minimum(up - mean, window)
        return log_mass(a, y - mean) - log_mass(a, b) > levels

    reach = np.minimum(window, 4 + 4 / np.minimum(y - down, up - y))
    low, high = y - reach, y + reach
    with np.errstate(all="ignore"):
        while True:
            middle = (low + high) / 2
            if (high - low <= 2e-9 * np.maximum(1, np.abs(middle - y))).all():
                return middle[:, RANKS - 1]
            rise = too_low(middle)
            low, high = np.where(rise, middle, low), np.where(rise, high, middle)


def multiple_inference(method: str) -> Measurement:
    python = python_with("multiple-inference", "multiple-inference==1.2.0", "scipy<1.15")
    job = {
        "x": X.tolist(),
        "ranks": RANKS.tolist(),
        "beta": BETAS[method],
        "tail": tail_and_window(method)[0],
    }
    return run_peer(python, Path(__file__).parent / "peers" / "multiple_inference_ranks.py", job)


@cache
def exact(method: str) -> Any:
    """Return the limits at RANKS, by bisection at 40 digits."""
    tail, window = tail_and_window(method)

    def mass(a: Any, b: Any) -> Any:
        return mpmath.ncdf(-a) - mpmath.ncdf(-b) if a + b > 0 else mpmath.ncdf(b) - mpmath.ncdf(a)

    def root(level: float, down: float, y: float, up: float) -> float:
        low, high = (y + side * mpmath.mpf(min(window, 1e8)) for side in (-1, 1))
        for _ in range(85):
            mean = (low + high) / 2
            a, b = max(down - mean, -window), min(up - mean, window)
            low, high = (mean, high) if mass(a, y - mean) > level * mass(a, b) else (low, mean)
        return float(low)

    with mpmath.workdps(40):
        cases = np.transpose(neighbours())[RANKS - 1].tolist()
        return np.array([[root(level, *case) for case in cases] for level in (1 - tail, 0.5, tail)])


def error(method: str, limits: Any) -> float:
    truth = exact(method)
    return float(np.max(np.abs(limits - truth) / np.maximum(1, np.abs(truth - neighbours()[1][RANKS - 1]))))


def comparisons() -> Iterator[Comparison]:
    scaled = f"multiple-inference 1.2.0 (scaled from {RANKS.size} ranks)"
    for method in BETAS:
        for peer, target, theirs in (
            (scaled, 20_000, multiple_inference),
            ("bisection on log tails", 2 if method == "hybrid" else 3, bisection),
        ):
            job = f"{method.capitalize()} limits, all ranks of {P}"
            yield Comparison(
                job, peer, target, partial(ours, method), partial(theirs, method), partial(error, method)
            )


def timings() -> Iterator[Timing]:
    rng = np.random.default_rng(1)

    def timing(size: str, x: Any, se: Any = None, **options: Any) -> Timing:
        shown = ", ".join(
            f"{key}={value!r}" for key, value in options.items() if key not in ("cov", "labels")
        )
        return Timing(f"infer({shown})", size, partial(ss.infer, x, se, **options))

    for p in (8, 1000, 10**6):
        x, se = rng.standard_t(5, p) + rng.standard_normal(p), rng.uniform(0.5, 2, p)
        for method in METHODS:
            k = 1 if method in ("zoom", "venter") else 3
            yield timing(f"p = {p:,}", x, 1 if method == "fcw" else se, method=method, k=k)
        yield timing(f"p = {p:,}", x, se, method="hybrid", k=3, control=0, select="absolute")
    x = rng.standard_normal(10**5)
    for estimator in ESTIMATORS:
        rule = {"p_below": 0.001} if estimator in ("truncated_mle", "conditional_likelihood") else {}
        yield timing("p = 100,000", x, 1, method="naive", estimator=estimator, **rule)
    yield timing("p = 100,000", x, 1, method="conditional", k=10**5)
    yield timing("p = 100,000, all tied", 0 * x, 1, labels=[f"g{i}" for i in range(10**5)], k=3)
    yield timing("p = 50", x[:50], 1, k=3, df=4)
    yield timing("p = 50", x[:50], rng.uniform(0.5, 2, 50), k=3, df=20, control=0)
    for p in (10, 1000):
        cov = 0.7 ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
        yield timing(f"p = {p}, full covariance", x[:p], cov=cov, k=3)
        yield timing(f"p = {p}, full covariance", x[:p], cov=cov, k=p, method="conditional")
