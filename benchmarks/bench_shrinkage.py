"""`shrink`, beside R's ashr and ebci."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import selinf_sym as ss
from selinf_sym._validate import Floats

from .harness import Comparison, Measurement, NotRun, Timing
from .shrinkage import EFFECTS, ashr, draw, oracle

LAW, JUDGED = EFFECTS["t on 4 df"], 2000


def _data(p: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(p)
    se = rng.lognormal(0, 0.75, p)
    return rng.normal(draw(LAW, rng, p), se), se


def _estimates(x: Floats, se: Floats, interval: str = "posterior") -> Floats:
    return ss.shrink(x, se, interval=interval).estimate


def _excess(x: Floats, se: Floats, estimates: Floats) -> float:
    """Return the share by which the squared error passes the oracle's."""
    mean, variance = oracle(LAW, x[:JUDGED], se[:JUDGED])
    return float(np.mean((np.ravel(estimates)[:JUDGED] - mean) ** 2) / variance.mean())


def _ebci() -> Measurement:
    raise NotRun("conda-forge has no r-ebci")


def comparisons() -> Iterator[Comparison]:
    for p, target in (500, 2), (10**5, 20):
        x, se = _data(p)
        job, peer = f"shrink with intervals, {p:,} items of unequal error", "R ashr, without intervals"
        theirs = partial(ashr, x[None], se[None])
        yield Comparison(job, peer, target, partial(_estimates, x, se), theirs, partial(_excess, x, se))
    x, se = _data(595)
    ours = partial(_estimates, x, se, "robust")
    yield Comparison("Robust intervals, 595 items", "R ebci", 100, ours, _ebci, partial(_excess, x, se))


def timings() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    for p in 12, 10**4, 10**6:
        (x, se), group = _data(p), np.arange(p) // 4
        arms = {"test": group, "arm": np.resize(list("abcd"), p), "visitors": 3000}
        counts = pd.DataFrame(arms | {"conversions": rng.poisson(rng.gamma(20, 2, p))})
        calls = {
            "shrink": partial(ss.shrink, x, se),
            "shrink, robust": partial(ss.shrink, x, se, interval="robust"),
            "shrink, 3 covariates": partial(ss.shrink, x, se, covariates=rng.standard_normal((p, 3))),
            "shrink, groups of 4": partial(ss.shrink, x, se, by=group),
            "shrink, counts in tests of 4": partial(ss.shrink, counts, by="test", control="a"),
            "shrink, with the top 2%": partial(ss.shrink, x, se, top=0.02, fdr=0.2),
        }
        yield from (Timing(name, f"{p:,} items", call) for name, call in calls.items())
