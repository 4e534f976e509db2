"""Reading each kind of source, and the manual's two large commands."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import selinf_sym as ss

from .bench_cli import EXAMPLES, estimates, run_python
from .harness import Comparison, Measurement, Timing, measure


def read_file(name: str, rows: int) -> Measurement:
    frame = estimates(rows).to_frame()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        save = {".xlsx": frame.to_excel, ".parquet": frame.to_parquet}.get(path.suffix, frame.to_csv)
        save(path, index=False)
        return measure(partial(ss.read, path))


def million_variants() -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        run_python(str(EXAMPLES / "make_examples.py"), "variants.tsv.gz", folder=folder)
        command = "infer variants.tsv.gz --p-below 5e-8 --cover average"
        return run_python("-m", "selinf_sym", *command.split(), folder=folder)


def timings() -> Iterator[Timing]:
    for name, rows in ("a.csv", 50), ("a.csv", 10**5), ("a.parquet", 10**5), ("a.xlsx", 10**4):
        yield Timing(f"read({name})", f"{rows} rows", partial(read_file, name, rows))
    for rows in 50, 10**5:
        yield Timing("read(DataFrame)", f"{rows} rows", partial(ss.read, estimates(rows).to_frame()))
    generator = np.random.default_rng(0)
    values, groups = generator.exponential(size=10**6), generator.integers(20, size=10**6)
    yield Timing("Estimates.from_samples", "1e6 values", partial(ss.Estimates.from_samples, values, groups))
    yield Timing("selinf-sym infer --p-below 5e-8 --cover average", "1e6 variants, gzipped", million_variants)
    shipped = "infer", str(EXAMPLES / "experiments.csv"), "--p-below", "0.05", "--select", "largest"
    yield Timing(
        "selinf-sym infer --p-below 0.05",
        "500 experiments",
        partial(run_python, "-m", "selinf_sym", *shipped),
    )


def comparisons() -> Iterator[Comparison]:
    yield from ()
