"""The winner's mean squared error under the default estimate, over that of the observed value.

`python -m benchmarks.estimate_risk` prints the table in docs/methods/estimators.md.
"""

from collections.abc import Callable

import numpy as np

from selinf_sym._validate import Floats
from selinf_sym.estimators import fit_prior

DRAWS = {2: 40_000, 5: 20_000, 10: 10_000, 30: 6000, 100: 4000, 1000: 1000, 10_000: 600}
LEADS = np.arange(2, 6.1, 0.5)

Means = Callable[[np.random.Generator, tuple[int, int]], Floats]


def normal(sd: float) -> Means:
    return lambda rng, shape: sd * rng.standard_normal(shape)


def leaders(count: Callable[[int], int], lead: float) -> Means:
    return lambda rng, shape: np.broadcast_to(lead * (np.arange(shape[1]) < count(shape[1])), shape)


def ratio(means: Means, p: int, shared: float = 0, unequal: float = 0, first: float = 1) -> float:
    """`shared` is the variance of a common error, `unequal` the sd of log se; `first` scales the first se."""
    rng, shape = np.random.default_rng([p, 1]), (DRAWS[p], p)
    mean, se = means(rng, shape), np.exp(unequal * rng.standard_normal(shape))
    se[:, 0] *= first
    x = mean + se * rng.standard_normal(shape) + np.sqrt(shared) * rng.standard_normal((shape[0], 1))
    winner = x.argmax(axis=1)[:, None]
    truth, observed, error = (np.take_along_axis(values, winner, 1) for values in (mean, x, se))
    estimate = fit_prior(x, se).posterior_mean(observed, error)
    return float(np.mean((estimate - truth) ** 2) / np.mean((observed - truth) ** 2))


ROWS: dict[str, Callable[[int], float]] = {
    "All equal": lambda p: ratio(normal(0), p),
    "All equal, unequal errors": lambda p: ratio(normal(0), p, unequal=0.5),
    "Normal, sd 1": lambda p: ratio(normal(1), p),
    "Normal, sd 2": lambda p: ratio(normal(2), p),
    "Normal, sd 2, unequal errors": lambda p: ratio(normal(2), p, unequal=0.5),
    "Normal, sd 5": lambda p: ratio(normal(5), p),
    "Normal, sd 5, correlation 0.8": lambda p: ratio(normal(5), p, shared=4),
    "Normal, sd 20": lambda p: ratio(normal(20), p),
    "Twice t on 3 df": lambda p: ratio(lambda rng, shape: 2 * rng.standard_t(3, shape), p),
    "Evenly spaced, 2 apart": lambda p: ratio(
        lambda rng, shape: np.tile(2.0 * np.arange(p), (shape[0], 1)), p
    ),
    "Half ahead by 5": lambda p: ratio(leaders(lambda p: p // 2, 5), p),
    "One ahead, by the worst amount": lambda p: max(ratio(leaders(lambda p: 1, lead), p) for lead in LEADS),
    "The same, with 3 times the others' error": lambda p: max(
        ratio(leaders(lambda p: 1, 3 * lead), p, first=3) for lead in LEADS[:4]
    ),
}


def main() -> None:
    print("| Means |", " | ".join(f"{p:,}" for p in DRAWS), "|")
    print("|---" * (len(DRAWS) + 1) + "|")
    for name, row in ROWS.items():
        print(f"| {name} |", " | ".join(f"{row(p):.2f}" for p in DRAWS), "|", flush=True)


if __name__ == "__main__":
    main()
