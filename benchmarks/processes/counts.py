"""Binomial counts."""

from typing import Any

import numpy as np

import selinf_sym as ss

from .process import Process


def counts(name: str, p: int, rates: Any, trials: int, control: int | None = None) -> Process:
    sizes, means = np.r_[control or trials, np.full(p - 1, trials)], np.broadcast_to(rates, p)
    se = np.sqrt(means.mean() * (1 - means.mean()) / trials)
    return Process(name, lambda rng: ss.Estimates.from_counts(rng.binomial(sizes, means), sizes), means, se)


PROCESSES = [
    counts("Counts: 100 arms of 1000 at 2%, a control of 1e6", 100, 0.02, 1000, 10**6),
    counts("Counts: 20 arms of 1000 at 97%, a control of 1e5", 20, 0.97, 1000, 10**5),
    counts("Counts: 20 arms of 1000 at 3%", 20, 0.03, 1000),
    counts("Counts: 10 arms of 40 at 2% to 30%", 10, np.linspace(0.02, 0.3, 10), 40),
    counts("Counts: 40 arms of 1000 at 2.2%, a control of 1e5", 40, 0.022, 1000, 10**5),
    counts("Counts: 40 arms of 1000 at 2% to 6%", 40, np.linspace(0.02, 0.06, 40), 1000),
    counts("Counts: 5 arms of 100 at 25% to 45%", 5, np.linspace(0.25, 0.45, 5), 100),
    counts("Counts: 200 arms of 500 at 1% to 3%", 200, np.resize(np.linspace(0.01, 0.03, 7), 200), 500),
    counts("Counts: 5 arms of 1e5 at 10%", 5, 0.1, 10**5),
]
