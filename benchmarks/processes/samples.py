"""Raw observations, and their means with standard deviations."""

from typing import Any

import numpy as np
import pandas as pd

import selinf_sym as ss

from .process import ERRORS, Process, arms


def summaries(name: str, p: int, n: int, control: int | None = None, spread: float = 0) -> Process:
    sizes, means = np.bincount(arms(p, n, control)), np.linspace(0, spread, p) / n**0.5

    def draw(rng: np.random.Generator) -> Any:
        sd = np.sqrt(rng.chisquare(sizes - 1) / (sizes - 1))
        return ss.read(pd.DataFrame({"mean": rng.normal(means, sizes**-0.5), "sd": sd, "n": sizes}))

    return Process(name, draw, means, n**-0.5)


def samples(name: str, p: int, n: int, errors: str, control: int | None = None) -> Process:
    arm = arms(p, n, control)
    return Process(
        name, lambda rng: ss.Estimates.from_samples(ERRORS[errors](rng, arm.size), arm), np.zeros(p), n**-0.5
    )


PROCESSES = [
    summaries("Means with sd and n: 20 groups of 5", 20, 5),
    summaries("Means with sd and n: 100 groups of 3, a control of 25", 100, 3, 25),
    summaries("Means with sd and n: 20 groups of 101", 20, 101),
    summaries("Means with sd and n: 20 groups of 101, spread out", 20, 101, spread=30),
    samples("Samples: 20 of 5, normal", 20, 5, "normal"),
    samples("Samples: 20 of 8, uniform", 20, 8, "uniform"),
    samples("Samples: 20 of 15, exponential, a control of 1000", 20, 15, "exponential", 1000),
    samples("Samples: 20 of 1000, exponential", 20, 1000, "exponential"),
    samples("Samples: 2 of 50, lognormal", 2, 50, "lognormal"),
    samples("Samples: 100 of 200, lognormal", 100, 200, "lognormal"),
    samples("Samples: 20 of 2000, 5% lognormal and the rest 0", 20, 2000, "revenue"),
]
