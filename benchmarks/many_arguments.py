"""`checked` beside `lambdify` to mpmath at 50 digits, on formulas of many arguments of every magnitude.

Run `python -m benchmarks.many_arguments`. Each argument is drawn alone, evenly in the logarithm from 1e-12
to 1e12. A function is new when it is timed, so its time includes deriving its stable forms.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import mpmath
import numpy as np
import sympy as sp
from sympy import erfc, exp, log, loggamma, sqrt

import selinf_sym as ss

POINTS, PEER_POINTS, SINGLE_POINTS = 50_000, 300, 300
a, b, c, d, e = sp.symbols("a b c d e", positive=True)
FORMULAS = {
    "The small root of a quadratic": (sqrt(b**2 + 4 * a * c) - b) / (2 * a),
    "The divergence of two normal laws": log(d / b) + (b**2 + (a - c) ** 2) / (2 * d**2) - sp.S.Half,
    "A normal posterior mean": (a / b**2 + c / d**2) / (1 / b**2 + 1 / d**2),
    "Welch's degrees of freedom": (a / b + c / d) ** 2 / ((a / b) ** 2 / b + (c / d) ** 2 / d),
    "The log density of a gamma law": a * log(b) + (a - 1) * log(c) - b * c - loggamma(a),
    "The log density of Student's t": loggamma((a + 1) / 2)
    - loggamma(a / 2)
    - log(sp.pi * a * d**2) / 2
    - (a + 1) / 2 * log(1 + ((b - c) / d) ** 2 / a),
    "The log of a normal tail": log(erfc((a - b) / (sqrt(2) * c)) / 2) - d,
    "An annuity": a * (1 - (1 + b / c) ** (-c * d)) / b,
    "Two decays in a chain": a * b * (exp(-b * d) - exp(-c * d)) / (c - b) + e,
    "A Poisson deviance": 2 * (a * log(a / (b * c)) - a + b * c),
}


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def measure(expr: sp.Expr, rng: np.random.Generator) -> tuple[float, float]:
    """Return the peer's time for a point over ours, and the longest that one point took alone."""
    symbols = sorted(expr.free_symbols, key=str)
    values = 10 ** rng.uniform(-12, 12, (len(symbols), POINTS))
    f, peer = ss.checked(symbols, expr), sp.lambdify(symbols, expr, "mpmath")
    ours = seconds(partial(f, *values)) / POINTS
    with mpmath.workdps(50):
        theirs = (
            seconds(lambda: [peer(*map(mpmath.mpf, row)) for row in values.T[:PEER_POINTS]]) / PEER_POINTS
        )
    return theirs / ours, max(seconds(partial(f, *row)) for row in values.T[:SINGLE_POINTS])


def main() -> None:
    rng, found = np.random.default_rng(0), []
    ss.checked(a, (1 - sp.cos(a)) / a)([1e-9, 1e30])  # loads what every fallback needs
    for name, expr in FORMULAS.items():
        found.append(measure(expr, rng))
        print(f"{name}: {found[-1][0]:.0f} times, at most {1e3 * found[-1][1]:.1f} ms", flush=True)
    ratios, slowest = zip(*found, strict=True)
    print(f"Median: {statistics.median(ratios):.0f} times. Slowest point: {1e3 * max(slowest):.0f} ms.")


if __name__ == "__main__":
    main()
