"""A process that makes one kind of data, and the errors that several use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Process:
    """`draw` gives estimates of `means` with errors near `se`. Item 0 serves as the control."""

    name: str
    draw: Callable[[np.random.Generator], Any]
    means: np.ndarray
    se: float


ERRORS: dict[str, Callable[[np.random.Generator, Any], Any]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: (rng.random(n) - 0.5) * 12**0.5,
    "exponential": lambda rng, n: rng.exponential(size=n) - 1,
    "lognormal": lambda rng, n: (rng.lognormal(size=n) - np.exp(0.5)) / 2.16,
    "revenue": lambda rng, n: (rng.lognormal(size=n) * (rng.random(n) < 0.05) - 0.05 * np.exp(0.5)) / 0.6,
}


def arms(p: int, n: int, control: int | None) -> np.ndarray:
    return np.repeat(np.arange(p), np.r_[control or n, np.full(p - 1, n)])
