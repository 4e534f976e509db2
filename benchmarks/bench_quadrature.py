"""Gauss rules beside mpmath, SymPy and SciPy. Errors are the largest relative error of a node or a weight."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from scipy.special import roots_genlaguerre, roots_hermite, roots_jacobi

import selinf_sym as ss

from .environments import python_with, run_peer
from .harness import Comparison, Measurement, Timing

# The radial rule for k = 5. It has no symmetry to halve the work.
ALPHA, BETA = 0, 1.5
PEER = Path(__file__).parent / "peers" / "mpmath_rule.py"


def whole_rule(function: Callable[..., Any], *args: Any) -> tuple[Any, ...]:
    """Unpack a rule, since its weights are made on first use."""
    return tuple(function(*args))


ours = partial(whole_rule, ss.gauss_jacobi)


def multiprecision_peer(library: str, n: int, digits: int) -> Measurement:
    python = python_with("mpmath", "mpmath==1.3.0", "gmpy2", "sympy==1.14.0")
    return run_peer(python, PEER, [library, n, ALPHA, BETA, digits])


def error(alpha: float, beta: float, digits: int, rule: Any) -> float:
    """Judge some nodes, the outermost included, by mpmath's hypergeometric form of the polynomial."""
    nodes, weights = rule
    n, worst = len(nodes), 0
    with mpmath.workdps(digits + 30):
        a, b, gamma = mpmath.mpf(alpha), mpmath.mpf(beta), mpmath.gamma
        constant = (
            2 ** (a + b + 1) * gamma(n + a + 1) * gamma(n + b + 1) / gamma(n + a + b + 1) / gamma(n + 1)
        )

        def jacobi(order: int, x: Any) -> Any:
            # The series is short near 1, so a negative x is reflected.
            sign, first, second = (1, a, b) if x > 0 else (-1, b, a)
            return sign ** (n - order) * mpmath.jacobi(n - order, first + order, second + order, sign * x)

        for i in {0, 1, n // 20, n - 2, n - 1} | set(range(0, n, 7) if n <= 200 else ()):
            x = given = mpmath.mpf(nodes[i])
            for _ in range(3):
                slope = (n + a + b + 1) / 2 * jacobi(1, x)
                x -= jacobi(0, x) / slope
            weight = constant / ((1 - x**2) * slope**2)
            worst = max(worst, abs(given / x - 1), abs(mpmath.mpf(weights[i]) / weight - 1))
    # Errors below 1e-308 would print as 0.
    return max(float(worst), np.finfo(float).tiny)


def moment_error(moment: Callable[[int], Any], rule: Any) -> float:
    """Return the largest relative error in the even moments through the rule's degree."""
    nodes, weights = rule
    with mpmath.workdps(90):
        pairs = [(mpmath.mpf(x), mpmath.mpf(w)) for x, w in zip(nodes, weights, strict=True)]
        powers = range(0, min(2 * len(pairs), 200), 2)
        return float(max(abs(mpmath.fsum(w * x**j for x, w in pairs) / moment(j) - 1) for j in powers))


def hermite_moment(j: int) -> Any:
    return mpmath.gamma(mpmath.mpf(j + 1) / 2)


def half_normal_error(rule: Any) -> float:
    """Judge our rule for exp(-x^2) on [0, inf), or the peer's for the whole line."""
    share = 1 if mpmath.mpf(rule[0][0]) < 0 else 2
    return moment_error(lambda j: hermite_moment(j) / share, rule)


def other_weights() -> Iterator[Comparison]:
    x, peer = sp.Symbol("x"), "mpmath.gauss_quadrature with gmpy2"
    hermite, laguerre = (partial(moment_error, moment) for moment in (hermite_moment, mpmath.factorial))
    for name, target, arguments, family, judge in (
        ("Hermite", 60, (ss.gauss_hermite, 100, 50), "hermite", hermite),
        ("Laguerre", 60, (ss.gauss_laguerre, 100, 0, 50), "laguerre", laguerre),
        (
            "half-normal",
            5,
            (partial(ss.gauss_rule, digits=50), 100, sp.exp(-(x**2)), (x, 0, sp.oo)),
            "hermite",
            half_normal_error,
        ),
    ):
        yield Comparison(
            f"Certified {name} rule, n = 100 at 50 digits",
            peer + f", for {family.title()}'s weight" * (family != name.lower()),
            target,
            partial(whole_rule, *arguments),
            partial(multiprecision_peer, family, 100, 50),
            judge,
        )
    for n in 20, 100, 10_000:
        ours, theirs = partial(whole_rule, ss.gauss_hermite, n), partial(roots_hermite, n)
        yield Comparison(
            f"Float64 Hermite rule, n = {n}", "scipy.special.roots_hermite", 1, ours, theirs, hermite
        )
    # SciPy's Laguerre weights are not finite from about 370 nodes.
    for n in 20, 300:
        ours, theirs = partial(whole_rule, ss.gauss_laguerre, n), partial(roots_genlaguerre, n, 0)
        yield Comparison(
            f"Float64 Laguerre rule, n = {n}", "scipy.special.roots_genlaguerre", 1, ours, theirs, laguerre
        )


def comparisons() -> Iterator[Comparison]:
    peers = {"mpmath": "mpmath.gauss_quadrature with gmpy2", "sympy": "SymPy's gauss_jacobi with gmpy2"}
    for library, n, digits, target in (
        ("mpmath", 100, 50, 60),
        ("mpmath", 200, 300, 60),
        ("sympy", 40, 50, 1000),
    ):
        yield Comparison(
            f"Certified rule, n = {n} at {digits} digits",
            peers[library],
            target,
            partial(ours, n, ALPHA, BETA, digits),
            partial(multiprecision_peer, library, n, digits),
            partial(error, ALPHA, BETA, digits),
        )
    cases = [(n, BETA, 1) for n in (10, 30, 100)] + [(n, 0, 1) for n in (10, 30, 100)]
    for n, beta, target in *cases, (1000, BETA, 10), (10_000, BETA, 200):
        yield Comparison(
            f"Float64 rule, n = {n}" + ("" if beta else ", Legendre"),
            "scipy.special.roots_jacobi",
            target,
            partial(ours, n, ALPHA, beta),
            partial(roots_jacobi, n, ALPHA, beta),
            partial(error, ALPHA, beta, 16),
        )
    yield from other_weights()


def timings() -> Iterator[Timing]:
    for args in (
        (5, 0, 0),
        (1000, 0, 1.5),
        (10**4, 0, 1.5),
        (10**6, 0, 1.5),
        (1000, 0, 499),
        (2000, 249, 169),
        (100, "-0.999999999999", 3),
        (10_001, 0, 1e-9),
        (5, 0, 1.5, 50),
        (100, 0, 1.5, 50),
        (1000, 0, 1.5, 50),
        (100, "0.1", "0.7", 500),
        (20, 0, 1.5, 5000),
    ):
        yield Timing("gauss_jacobi", str(args), partial(ours, *args))
    rules: dict[str, list[tuple[Any, ...]]] = {
        "gauss_hermite": [(5,), (10**6,), (1000, 50)],
        "gauss_laguerre": [(5, 0.5), (10**6, 0.5), (1000, 0.5, 50)],
        "gauss_rule": [
            *((n, "exp(-x**2/2)", (0, 3)) for n in (2, 20, 200)),
            *((n, "1/cosh(x)", ("-oo", "oo")) for n in (2, 20, 100)),
        ],
        "radial_rule": [(0, 2), (8, 5), (500, 5), (500, 9999), (8, 5, 1, 50), (500, 5, 1, 50)],
        "angular_rule": [(0, 1), (8, 3), (500, 3), (500, 10**4), (8, 3, 50), (500, 3, 50)],
        "ball_rule": [(1, 2), (8, 3), (8, 5), (13, 5), (3, 4, 1, 50)],
    }
    for name, cases in rules.items():
        for args in cases:
            yield Timing(name, str(args), partial(whole_rule, getattr(ss, name), *args))
    for kind, n in ("lobatto", 10), ("lobatto", 10**4), ("kronrod", 7), ("kronrod", 70):
        yield Timing(
            "gauss_legendre", f"{n}, {kind}", partial(whole_rule, partial(ss.gauss_legendre, kind=kind), n)
        )
    for m, k in (8, 3), (8, 5), (8, 6), (0, 24):
        yield Timing("ball_rule(...).integrate", str((m, k)), partial(second_moment, m, k))


def second_moment(m: int, k: int) -> float:
    return ss.ball_rule(m, k).integrate(lambda z: z[:, 0] ** 2)
