"""Checked evaluation beside lambdify, and the harmonic estimator that is built on it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import mpmath
import numpy as np
import sympy as sp

import selinf_sym as ss

from .harness import Comparison, Timing

x = sp.Symbol("x")
POINTS = np.random.default_rng(0).uniform(0.5, 3, 10**6)
SAMPLE = 200
EXPRESSIONS = [
    x**2 + 1,
    (3 * x**2 - 2 * x + 1) / (x + 2),
    sp.exp(-(x**2) / 2) * sp.sin(x) + sp.log(1 + x**2),
    (1 - sp.cos(x)) / x**2,
    sp.erf(x) / sp.gamma(x),
    sp.besseli(1, x) * sp.exp(-x),
    sp.Piecewise((sp.sin(x), x < 1), (x**2, True)),
]


def _error(expr: sp.Expr, values: Any) -> float:
    exact = sp.lambdify(x, expr, "mpmath")
    with mpmath.workdps(40):
        pairs = zip(POINTS[:SAMPLE], values, strict=False)
        return float(max(abs(value / exact(mpmath.mpf(point)) - 1) for point, value in pairs))


def comparisons() -> Iterator[Comparison]:
    for expr in EXPRESSIONS:
        ours, theirs = partial(ss.checked(x, expr), POINTS), partial(sp.lambdify(x, expr), POINTS)
        yield Comparison(f"`{expr}`, 1e6 points", "`lambdify`", 0.5, ours, theirs, partial(_error, expr))


def _thousand_calls(function: Any, *args: Any) -> None:
    for _ in range(1000):
        function(*args)


def timings() -> Iterator[Timing]:
    rng = np.random.default_rng(1)
    f = ss.checked(x, (1 - sp.cos(x)) / x**2)
    yield Timing("checked", "emitting (1 - cos x)/x^2", lambda: ss.checked(x, (1 - sp.cos(x)) / x**2))
    yield Timing("checked function", "1000 scalar calls", partial(_thousand_calls, f, 2.0))
    for size in (10**6, 10**7):
        yield Timing("checked function", f"{size:.0e} points", partial(f, rng.uniform(0.5, 3, size)))
    for size in (10**3, 10**4):
        tiny = rng.uniform(1e-9, 1e-3, size)
        yield Timing("checked function", f"{size:.0e} points that all fall back", partial(f, tiny))
    yield Timing("checked function", "one point to 5000 digits", partial(f, "0.1", digits=5000))
    series = ss.checked(x, sp.hyper([1, 2], [sp.Rational(7, 2)], x))
    yield Timing("checked 2F1", "1e6 points", partial(series, rng.uniform(-0.8, 0.8, 10**6)))

    yield Timing(
        "harmonic_factor", "1000 scalar calls", partial(_thousand_calls, ss.harmonic_factor, 10, 2.0)
    )
    for p in (10, 10**6):
        norms = rng.uniform(0, 2 * np.sqrt(p), 10**6)
        yield Timing("harmonic_factor", f"p = {p:g}, 1e6 norms", partial(ss.harmonic_factor, p, norms))
        yield Timing("harmonic_log_marginal", "the same", partial(ss.harmonic_log_marginal, p, norms))
    for shape in ((10**4, 100), (10**6,), (10**7,)):
        yield Timing(
            "harmonic_estimate", f"shape {shape}", partial(ss.harmonic_estimate, rng.normal(size=shape))
        )
