"""The simulations behind the manual: `python -m benchmarks.selection_tables lengths` or `totals`."""

import sys
from typing import Any

import numpy as np

import selinf_sym as ss


def spikes(p: int, count: int, height: float = 10) -> Any:
    return np.r_[np.full(count, height), np.zeros(p - count)]


def normal(p: int, sd: float) -> Any:
    return lambda rng, draws: rng.normal(0, sd, (draws, p))


def lengths() -> None:
    """Print the mean length of 95% intervals. The hybrid is at alpha/k, so that it too covers jointly."""
    print(
        "| p, k | Means | No selection | `adaptive` | `simultaneous` | `hybrid` | `zoom` |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for p, k, name, means in (
        (100, 1, "all equal", spikes(100, 0)),
        (100, 1, "N(0, 9)", normal(100, 3)),
        (100, 1, "three at 10", spikes(100, 3)),
        (100, 1, "one at 10", spikes(100, 1)),
        (100, 5, "all equal", spikes(100, 0)),
        (100, 5, "N(0, 100)", normal(100, 10)),
        (10_000, 1, "one at 10", spikes(10_000, 1)),
        (10_000, 1, "all equal", spikes(10_000, 0)),
    ):
        unselected = ss.infer(np.arange(k), 1, k=k, method="projection")
        cells = [f"{p}, {k}", name, f"{unselected.upper[0] - unselected.lower[0]:.2f}"]
        for method in ("adaptive", "simultaneous", "hybrid", "zoom"):
            if method == "zoom" and k > 1:
                cells.append("")
                continue
            draws = 20_000 if p == 100 else 4000 if method == "hybrid" else 400
            run = ss.simulate(
                means, k, interval=method, alpha=0.05 / k if method == "hybrid" else 0.05, draws=draws
            )
            cells.append(f"{run.length:.2f}")
        print(f"| {' | '.join(cells)} |", flush=True)


def totals() -> None:
    """Print the coverage of the total, in settings that include those where its two intervals alternate."""
    rules: list[dict[str, Any]] = [
        {"k": 5},
        {"k": 15, "select": "absolute"},
        {"k": 10, "control": 0},
        {"threshold": 1.96, "rank_by": "z"},
        {"p_below": 0.01},
        {"fdr": 0.1},
    ]
    rng, worst = np.random.default_rng(0), 1.0
    for p in (30, 500):
        for spread in (0, 1):
            se = rng.lognormal(0, 0.5 * spread, p)
            for name, means in (
                ("0", spikes(p, 0)),
                ("N(0, 1)", normal(p, 1)),
                ("N(0, 9)", normal(p, 3)),
                ("8 at 3", spikes(p, 8, 3)),
            ):
                runs = [
                    ss.simulate(means, se=se, total=True, estimator="naive", draws=2000, **rule)
                    for rule in rules
                ]
                worst = min(worst, *(run.total_coverage for run in runs))
                shown = " ".join(f"{run.total_coverage:.3f}" for run in runs)
                print(
                    f"p = {p:3}, {'unequal' if spread else 'equal':7} errors, means {name:8} {shown}",
                    flush=True,
                )
    print(f"The columns are {rules}. The least coverage is {worst:.3f}.")
    print(ss.simulate(normal(500, 1), threshold=1.96, total=True, estimator="naive", draws=2000))


if __name__ == "__main__":
    {"lengths": lengths, "totals": totals}[sys.argv[1]]()
