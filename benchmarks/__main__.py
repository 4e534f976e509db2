"""Print the comparisons with peers, or the timings of every call, as a Markdown table."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from .harness import Comparison, Measurement, NotRun, measure

AREAS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def memory(measured: Measurement) -> str:
    return "" if measured.peak_bytes is None else f"{measured.peak_bytes / 1e6:,.1f}"


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def compare(case: Comparison) -> None:
    ours = measure(case.ours)
    mine = (duration(ours.seconds), f"{case.error(ours.result):.0e}", memory(ours))
    try:
        theirs = measure(case.theirs)
    except NotRun as reason:
        row(case.job, *mine, case.peer, f"not run: {reason}", "", "", "", f"{case.target:,g}")
        return
    ratio = theirs.seconds / ours.seconds
    peer = (duration(theirs.seconds), f"{case.error(theirs.result):.0e}", memory(theirs))
    target = f"{case.target:,g}" + ("" if ratio >= case.target else " (missed)")
    row(case.job, *mine, case.peer, *peer, f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2f}", target)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)}; all by default")
    parser.add_argument("--wide", action="store_true", help="time each call on tiny, usual and large input")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"unknown area {unknown.pop()!r}")
    modules = [import_module(f"benchmarks.bench_{area}") for area in options.areas or AREAS]

    libraries = (f"{name} {version(name)}" for name in ("numpy", "scipy", "sympy", "mpmath", "python-flint"))
    print(f"Python {platform.python_version()}, {', '.join(libraries)}; {os.cpu_count()} cores\n")
    if options.wide:
        header("Call", "Input", "Time", "MB")
        for module in modules:
            for timing in module.timings():
                measured = measure(timing.run)
                row(timing.call, timing.size, duration(measured.seconds), memory(measured))
    else:
        header("Job", "Time", "Error", "MB", "Peer", "Its time", "Its error", "Its MB", "Ratio", "Target")
        for module in modules:
            for case in getattr(module, "comparisons", list)():
                compare(case)


if __name__ == "__main__":
    main()
