"""Measure `checked` on whole lists of formulas.

python -m benchmarks.checked_formulas [classics] [held-out] [everyday]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import mpmath
import numpy as np
import sympy as sp

import selinf_sym as ss

from .formulas import CLASSICS, EVERYDAY, HELD_OUT, Sampler, x, y, z

POINTS = 10**5
# The peer, and FLINT alone, cost the same for each point, so they are timed on fewer.
FEW = 500


def _symbols(expr: sp.Expr) -> list[sp.Symbol]:
    return sorted(expr.free_symbols, key=str)


def in_mpmath(expr: sp.Expr) -> Callable[..., list[Any]]:
    """Return the peer: a loop over `lambdify` to mpmath at 160 bits, which has no control of its error."""
    function = sp.lambdify(_symbols(expr), expr, "mpmath")

    def loop(*columns: Any) -> list[Any]:
        with mpmath.workprec(160):
            return [
                function(*map(mpmath.mpf, row)) for row in zip(*(c.tolist() for c in columns), strict=True)
            ]

    return loop


def without_forms(expr: sp.Expr) -> Any:
    """Return a checked function that sends all that its formula fails to FLINT."""
    function: Any = ss.checked(_symbols(expr), expr)
    function.forms = ()
    return function


def _seconds(run: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times)


def _cold_call(expr: sp.Expr, columns: list[Any]) -> Any:
    return ss.checked(_symbols(expr), expr)(*columns)


def hard_formulas(formulas: list[tuple[sp.Expr, Sampler]]) -> None:
    """Print how many times quicker than the peer a new function is, and FLINT's balls are."""
    print("| Formula | Served by | ns a point | Ratio | FLINT alone | Error |\n|---|---|---|---|---|---|")
    ratios, alone = [], []
    for expr, sampler in formulas:
        columns = sampler(np.random.default_rng(0), POINTS)
        few, f = [column[:FEW] for column in columns], ss.checked(_symbols(expr), expr)
        peer = _seconds(partial(in_mpmath(expr), *few)) / FEW
        ours = _seconds(partial(_cold_call, expr, columns), repeats=2) / POINTS
        try:
            alone.append(peer / _seconds(partial(without_forms(expr), *few)) * FEW)
        except ss.PrecisionError:
            alone.append(0.0)
        report = f.explain(*few)
        error = np.max(abs(report.value / f.enclose(*few)[0] - 1))
        ratios.append(peer / ours)
        served = ", ".join(np.unique(report.served_by))
        print(
            f"| `{expr}` | {served} | {ours * 1e9:.0f} | {ratios[-1]:.3g} | {alone[-1]:.2g} | {error:.0e} |"
        )
    for name, found, target in (("All tiers", ratios, 30), ("FLINT alone", alone, 2)):
        met = sum(ratio >= target for ratio in found)
        print(
            f"\n{name}: {met} of {len(found)} reach {target}x; the median is {statistics.median(found):.3g}x."
        )


def everyday_formulas() -> None:
    print("| Formula | Value | Served by | First call, ms | Later, ms |\n|---|---|---|---|---|")
    for name, (expr, values) in EVERYDAY.items():
        f = ss.checked([x, y, z][: len(values)], expr)
        first, later = (1e3 * _seconds(partial(f, *values), repeats) for repeats in (1, 3))
        report = f.explain(*values)
        print(
            f"| {name} | {np.ravel(report.value)[0]:.13g} | {report.served_by} | {first:.3g} | {later:.2g} |"
        )


if __name__ == "__main__":
    LISTS: dict[str, Callable[[], None]] = {
        "classics": partial(hard_formulas, CLASSICS),
        "held-out": partial(hard_formulas, HELD_OUT),
        "everyday": everyday_formulas,
    }
    for key in sys.argv[1:] or LISTS:
        LISTS[key]()
