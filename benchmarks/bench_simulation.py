"""Confidence sets, the simulator and the reproduction of the dissertation."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import selinf_sym as ss

from .harness import Timing


def _sets() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    for p, k in ((5, 2), (100, 5), (1000, 50), (10**6, 1000)):
        x = rng.normal(0, 2, p)
        for method in ("proved", "eb_normal", "eb_horseshoe"):
            run = partial(ss.confidence_set, x, 1, k=k, method=method)
            yield Timing(f"confidence_set, {method}", f"p = {p}, k = {k}", run)
    run = partial(ss.confidence_set, rng.normal(0, 2, 100), np.geomspace(0.01, 100, 100), k=5, df=10)
    yield Timing("confidence_set, proved", "p = 100, k = 5, unequal se, df = 10", run)


def _simulations() -> Iterator[Timing]:
    procedures: list[dict[str, Any]] = [
        {"region": "proved"},
        {"region": "eb_horseshoe"},
        {"interval": "simultaneous"},
        {"estimator": "james_stein"},
    ]
    for p, k, draws in ((3, 1, 100), (100, 5, 10**4), (100, 5, 10**5), (3, 2, 10**5), (10**6, 100, 5)):
        for procedure in procedures:
            run = partial(ss.simulate, np.linspace(0, 3, p), k, draws=draws, progress=False, **procedure)
            yield Timing(
                f"simulate, {', '.join(procedure.values())}", f"p = {p}, k = {k}, {draws} draws", run
            )
    # The floor for the usual size: drawing its normal variates and nothing else.
    yield Timing(
        "numpy standard_normal",
        "p = 100, 10000 draws",
        partial(np.random.default_rng(0).standard_normal, 10**6),
    )


def timings() -> Iterator[Timing]:
    yield from _sets()
    yield from _simulations()
    for name in ("table-3.10", "table-4.4", "figure-3.3"):
        yield Timing("reproduce", name, partial(ss.reproduce, name, progress=False))
