"""Radii beside the dissertation's cubature, and exact coverage beside Monte Carlo."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, special, stats

import selinf_sym as ss

from .harness import Comparison, Timing

# The radii at p = 50, k = 5 by the matching bound and at equal means.
MATCHING, TIED = 5.0364435725, 4.9563
# Table 3.10's means 0.1, 0.2, ..., 5, and normal ones, which are harder because all of them compete.
MEANS = {"0.1, 0.2, ..., 5": np.arange(1, 51) / 10, "normal": np.random.default_rng(0).normal(size=50)}


def cubature_radius(p: int, k: int, m: int) -> float:
    """Solve (3.12) with everything that does not depend on h taken out of the loop, from a tight bracket."""
    rule = ss.ball_rule(m, k)
    r, c = rule.radial
    directions, b = rule.directions
    least = r[:, None] * directions.min(axis=1)

    def excess(h: float) -> float:
        radial = c * np.exp(-((h * r) ** 2) / 2) * (h / math.sqrt(2 * math.pi)) ** k
        return math.comb(p, k) * radial @ (special.ndtr(h * least) ** (p - k) @ b) - 0.95

    return optimize.brentq(excess, stats.chi.isf(0.05, k), 5, xtol=1e-6)


def simulated_coverage(theta: np.ndarray, k: int, h: float, draws: int = 10**6) -> float:
    """Count the covering draws, in chunks that fit the cache."""
    rng, hits, chunk = np.random.default_rng(0), 0, 4000
    for _ in range(draws // chunk):
        z = rng.standard_normal((chunk, theta.size))
        x = z + theta
        chosen = x >= np.partition(x, -k, axis=1)[:, -k, None]
        hits += int(np.count_nonzero(np.einsum("ij,ij,ij->i", z, z, chosen) <= h * h))
    return hits / draws


def brute_coverage(theta: np.ndarray, k: int, h: float) -> float:
    """The reference: Abate and Whitt's Euler sum on a fixed fine grid, with nothing pruned or adapted."""
    step, x, n = 0.01, h * h, np.arange(80)
    s = (11 + 1j * np.pi * n) / x
    q, t = np.sqrt(1 + 2 * s), np.sort(theta)[-k] + np.arange(-4, 4, step)[:, None]
    free, placed = np.zeros((2, k + 1, t.size, s.size), complex)
    free[1] = 1
    for d in (t - mean for mean in theta):
        below, above, at = special.ndtr(d), special.ndtr(-d * q) / q, stats.norm.pdf(d) * np.exp(-s * d * d)
        placed[1:] = placed[1:] * below + placed[:-1] * above + free[1:] * at
        free[1:] = free[1:] * below + free[:-1] * above
    terms = np.where(n, 1, 0.5) * (placed[k].sum(axis=0) * step * np.exp(s * x) / s).real / x
    return float(terms.cumsum()[-21:] @ stats.binom.pmf(np.arange(21), 20, 0.5))


def comparisons() -> Iterator[Comparison]:
    yield Comparison(
        "Radius, p = 50, k = 5",
        "the dissertation's cubature at m = 8, vectorised",
        50,
        lambda: (ss.radius(50, 5), MATCHING),
        lambda: (cubature_radius(50, 5, 8), TIED),
        lambda result: abs(result[0] - result[1]),
    )
    for name, theta in MEANS.items():

        def error(value: float, theta: np.ndarray = theta) -> float:
            return abs(value - brute_coverage(theta, 5, 4.75))

        yield Comparison(
            f"Coverage, p = 50, k = 5, means {name}",
            "vectorised Monte Carlo, 1e6 draws",
            20,
            partial(ss.coverage, theta, 5, 4.75),
            partial(simulated_coverage, theta, 5, 4.75),
            error,
        )


def timings() -> Iterator[Timing]:
    radii: list[tuple[int, int, dict[str, Any]]] = [
        (3, 2, {}),
        (5, 2, {}),
        (50, 5, {}),
        (10**6, 1000, {}),
        (10**9, 10**4, {"alpha": 1e-10}),
        (4, 2, {"alpha": 1e-10}),
        (50, 5, {"select": "absolute"}),
        (50, 5, {"df": 10}),
        (5, 2, {"df": 1}),
        (50, 5, {"method": "cube"}),
        (50, 5, {"method": "tied"}),
        (50, 5, {"method": "attained"}),
        (101, 100, {"method": "attained"}),
        (50, 5, {"method": "cubature", "m": 8}),
        (50, 5, {"digits": 30}),
        (50, 5, {"digits": 30, "df": 10}),
        (50, 5, {"digits": 30, "method": "cube"}),
        (50, 5, {"digits": 30, "method": "cubature", "m": 8}),
        (10**6, 1000, {"digits": 30}),
    ]
    for p, k, options in radii:
        size = ", ".join(f"{name} = {value}" for name, value in {"p": p, "k": k, **options}.items())
        yield Timing("radius", size, partial(ss.radius, p, k, **options))
    yield Timing(
        "radius", "p = 50, k = 5, 1000 alphas", partial(ss.radius, 50, 5, np.linspace(1e-3, 0.9, 1000))
    )

    for count in (1, 1000, 10**5):
        h = np.linspace(5, 1, count)
        yield Timing("coverage_bound", f"p = 50, k = 5, {count} radii", partial(ss.coverage_bound, 50, 5, h))

    falling_back = partial(ss.coverage_bound, 10**9, 10**4, 462.9, select="absolute")
    yield Timing("coverage_bound", "p = 1e9, k = 1e4, which falls back", falling_back)
    for df in (None, 3):
        arms = partial(ss.infer, np.arange(101.0), np.r_[1, np.geomspace(0.03, 30, 100)], control=0, df=df)
        yield Timing(
            "infer", f"100 very unequal arms and a control, df = {df}", partial(arms, method="projection")
        )

    rng = np.random.default_rng(0)
    for p, k, radius in [
        (3, 2, 2.35),
        (50, 5, 4.75),
        (500, 5, 5.8),
        (100, 50, 7.5),
        (1000, 100, 15),
        (10**4, 100, 20),
    ]:
        yield Timing(
            "coverage", f"p = {p}, k = {k}, normal means", partial(ss.coverage, rng.normal(size=p), k, radius)
        )
    cauchy, tied = rng.standard_cauchy(10**4), np.zeros(10**4)
    yield Timing("coverage", "p = 10000, k = 100, Cauchy means", partial(ss.coverage, cauchy, 100, 11))
    yield Timing("coverage", "p = 10000, k = 100, equal means", partial(ss.coverage, tied, 100, 27))
    many = partial(ss.coverage, MEANS["normal"], 5, np.linspace(0, 8, 200))
    yield Timing("coverage", "p = 50, k = 5, 200 radii", many)
