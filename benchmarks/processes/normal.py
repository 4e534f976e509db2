"""Normal errors, with known standard errors or with one estimate of their variance."""

import numpy as np

import selinf_sym as ss

from .process import Process

RNG = np.random.default_rng(0)
LOADINGS = RNG.uniform(-1, 2, 12)


def normal(name: str, means: np.ndarray, cov: np.ndarray, df: int | None = None) -> Process:
    root = np.linalg.cholesky(cov)

    def draw(rng: np.random.Generator) -> ss.Estimates:
        factor = rng.chisquare(df) / df if df else 1
        return ss.read(means + root @ rng.normal(size=means.size), cov=cov * factor, df=df)

    return Process(name, draw, means, float(np.sqrt(cov.diagonal().mean())))


PROCESSES = [
    normal("Normal: 20 equal means", np.zeros(20), np.eye(20)),
    normal(
        "Normal: 60 means spread out, unequal errors", RNG.normal(0, 2, 60), np.diag(RNG.uniform(0.3, 3, 60))
    ),
    normal(
        "Normal: 12 correlated means", RNG.normal(0, 1, 12), np.eye(12) / 2 + np.outer(LOADINGS, LOADINGS)
    ),
    normal(
        "Normal: 40 means in linked blocks of 10",
        np.repeat([0, 0, 1.5, 3], 10),
        np.kron(np.eye(4), 0.95 + 0.05 * np.eye(10)),
    ),
    normal("Normal: 20 means near 20, for ratios", np.linspace(19, 21, 20), np.eye(20)),
    normal("Normal: 8 means near 4, for ratios", np.linspace(4, 5, 8), np.eye(8)),
    normal("One variance on 6 degrees of freedom: 12 equal means", np.zeros(12), np.eye(12), 6),
    normal(
        "One variance on 100 degrees of freedom: 60 means spread out", RNG.normal(0, 1.5, 60), np.eye(60), 100
    ),
]
