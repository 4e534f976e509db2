"""Checked evaluation beside lambdify, and the harmonic estimator that is built on it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import mpmath
import numpy as np
import sympy as sp

import selinf_sym as ss

from .checked_formulas import in_mpmath, without_forms
from .formulas import density, tail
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
_HAZARD = density(x) / tail(x)
# Each with a range in which float64 fails at every point.
HARD = {
    "(1 - cos x)/x^2": ((1 - sp.cos(x)) / x**2, 1e-9, 1e-3),
    "log of a normal tail": (sp.log(tail(x)), 40, 1e3),
    "variance of a normal tail": (1 + x * _HAZARD - _HAZARD**2, 12, 1e3),
}


def _error(expr: sp.Expr, points: Any, values: Any) -> float:
    exact = sp.lambdify(x, expr, "mpmath")
    with mpmath.workdps(80):
        pairs = zip(points[:SAMPLE], values, strict=False)
        return float(max(abs(value / exact(mpmath.mpf(point)) - 1) for point, value in pairs))


def comparisons() -> Iterator[Comparison]:
    for expr in EXPRESSIONS:
        ours, theirs = partial(ss.checked(x, expr), POINTS), partial(sp.lambdify(x, expr), POINTS)
        yield Comparison(
            f"`{expr}`, 1e6 points", "`lambdify`", 0.5, ours, theirs, partial(_error, expr, POINTS)
        )
    peer = "`lambdify` to mpmath at 160 bits"
    for place, (name, (expr, low, high)) in enumerate(HARD.items()):
        points = low * (high / low) ** np.random.default_rng(0).random(10**5 if place == 0 else 10**4)
        error, theirs = partial(_error, expr, points), partial(in_mpmath(expr), points)
        # A new function each time, so that deriving its stable form is timed too.
        job = f"{name}, {points.size:.0e} points that float64 fails".replace("e+0", "e")
        yield Comparison(job, peer, 30, partial(_anew, expr, points), theirs, error)
        few = points[:2000]
        ours, theirs = partial(without_forms(expr), few), partial(in_mpmath(expr), few)
        yield Comparison(f"{name}, 2000 points in FLINT's balls", peer, 2, ours, theirs, error)


def _anew(expr: sp.Expr, points: Any) -> Any:
    return ss.checked(x, expr)(points)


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
    for size in (10**6, 10**7):
        tiny = rng.uniform(1e-9, 1e-3, size)
        yield Timing("checked function", f"{size:.0e} points in a stable form", partial(f, tiny))
    yield Timing("enclose", "1e4 points", partial(f.enclose, rng.uniform(1e-9, 3, 10**4)))
    yield Timing("checked function", "one point to 5000 digits", partial(f, "0.1", digits=5000))
    series = ss.checked(x, sp.hyper([1, 2], [sp.Rational(7, 2)], x))
    yield Timing("checked 2F1", "1e6 points", partial(series, rng.uniform(-0.8, 0.8, 10**6)))
    beta = ss.checked(x, sp.betainc_regularized(10**7, 10**7, 0, x))
    yield Timing("checked incomplete beta", "one point, a = b = 1e7", partial(beta, 0.5001))
    t = sp.Symbol("t")
    owen = ss.checked(x, sp.Integral(sp.exp(-(x**2) * (1 + t**2) / 2) / (1 + t**2), (t, 0, 2)))
    yield Timing("checked integral", "Owen's T at 100 points", partial(owen, rng.uniform(0, 5, 100)))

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
