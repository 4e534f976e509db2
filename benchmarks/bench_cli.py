"""The command line, and the cost of a first result, each in a new process."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from selinf_sym.render import FORMATS, Table

from .harness import Comparison, Measurement, Timing

EXAMPLES = Path(__file__).parents[1] / "examples"
# From the independent reference values of the tests.
RADIUS = 5.0364435725
COMMANDS = (
    "--help",
    "verify",
    "table radial --m 8 --k 5 --digits 50",
    "table radial --m 0..3 --k 2 --exact",
    "table radial --m 20 --k 3 --exact --format latex",
    "table jacobi --n 200 --beta 3/2 --digits 300 --format json",
    "table ball --m 3 --k 5 --format csv",
    "table radius --p 10,50,1000 --k 1..10",
    "reproduce table-3.2",
)


def run_python(*arguments: str, repeats: int = 1, folder: str | None = None) -> Measurement:
    """Return the best wall time of a new interpreter and what it printed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return Measurement(min(times), done.stdout)


def run_command(command: str, rows: int = 0) -> Measurement:
    """Run the command line in a scratch folder that holds data.csv: `rows` items, or the eight schools."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        if rows:
            estimates(rows).to_csv(data)
        else:
            data.write_bytes((EXAMPLES / "eight_schools.csv").read_bytes())
        return run_python("-m", "selinf_sym", *command.split(), folder=folder)


def estimates(rows: int) -> Table:
    """Return a table of labelled estimates with unequal errors."""
    generator = np.random.default_rng(0)
    se = generator.uniform(0.5, 1.5, rows)
    x = generator.standard_t(5, rows) + se * generator.normal(size=rows)
    return Table({"label": [f"item_{row}" for row in range(rows)], "estimate": x, "se": se})


def timings() -> Iterator[Timing]:
    for command in COMMANDS:
        yield Timing(f"selinf-sym {command}", "new process", partial(run_command, command))
    yield Timing(
        "selinf-sym infer --plot", "8 rows", partial(run_command, "infer data.csv --k 3 --plot a.png")
    )
    for rows in 50, 10**5, 10**6:
        yield Timing("selinf-sym infer", f"{rows} rows", partial(run_command, "infer data.csv --k 3", rows))
    table = estimates(10**4)
    for format in FORMATS:
        yield Timing(f"Table.to_{format}", f"{len(table)} rows", partial(table.render, format))


def comparisons() -> Iterator[Comparison]:
    yield Comparison(
        "First float64 result in a new process: radius(50, 5)",
        "import scipy.stats",
        1,
        partial(run_python, "-c", "import selinf_sym as ss; print(ss.radius(50, 5))", repeats=5),
        partial(run_python, "-c", "import scipy.stats", repeats=5),
        # The peer computes nothing.
        lambda printed: abs(float(printed or "nan") - RADIUS),
    )
