"""Scores of items on shared questions."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr

import selinf_sym as ss
from selinf_sym.model.laws.folds import cross_validated

from .process import ERRORS, Process


def scores(name: str, p: int, n: int, errors: str) -> Process:
    def draw(rng: np.random.Generator) -> Any:
        return ss.Estimates.from_scores(ERRORS[errors](rng, (n, 1)) + ERRORS[errors](rng, (n, p)))

    return Process(name, draw, np.zeros(p), (2 / n) ** 0.5)


def answers(name: str, p: int, n: int, rates: Any, shared: float) -> Process:
    """Each item takes the question's own draw with probability `shared`, and else one of its own."""
    means = np.broadcast_to(rates, p)

    def draw(rng: np.random.Generator) -> Any:
        difficulty = np.where(rng.random((n, p)) < shared, rng.random((n, 1)), rng.random((n, p)))
        return ss.Estimates.from_scores(difficulty < means)

    return Process(name, draw, means, np.sqrt(means.mean() * (1 - means.mean()) / n))


def passages(name: str, p: int, sizes: np.ndarray, rate: float, missing: float = 0) -> Process:
    """Right or wrong answers to questions in clusters, on which each item has good days and bad."""
    cluster = np.repeat(np.arange(sizes.size), sizes)

    def draw(rng: np.random.Generator) -> ss.Estimates:
        shared = rng.normal(size=(sizes.size, 1)) + rng.normal(size=(sizes.size, p))
        skill = (
            shared[cluster] + rng.normal(size=(cluster.size, 1)) + rng.normal(size=(cluster.size, p))
        ) / 2
        seen = rng.random(skill.shape) >= missing
        return ss.Estimates.from_scores(np.where(seen, ndtr(skill) < rate, np.nan), cluster=cluster)

    return Process(name, draw, np.full(p, rate), np.sqrt(rate * (1 - rate) / sizes.size / 2))


def neighbours(name: str, counts: list[int], n: int) -> Process:
    """Five-fold cross-validation of nearest-neighbour rules on pure noise, where the folds depend most."""
    same_fold = np.arange(n) % 5 == np.arange(n)[:, None] % 5

    def draw(rng: np.random.Generator) -> ss.Estimates:
        x, y = rng.normal(size=(n, 4)), rng.random(n) < 0.5
        nearest = np.argsort(np.where(same_fold, np.inf, ((x - x[:, None]) ** 2).sum(axis=2)), axis=1)
        right = [(y[nearest[:, :k]].mean(axis=1) > 0.5) == y for k in counts]
        data = ss.Estimates.from_scores(np.transpose(right))
        return replace(data, noise=cross_validated(data.noise))

    return Process(name, draw, np.full(len(counts), 0.5), (0.5 / n) ** 0.5)


PROCESSES = [
    neighbours("Search: 5 nearest-neighbour rules, 150 examples of noise", [1, 3, 5, 9, 25], 150),
    passages("0/1 scores: 10 items, 12 clusters of 20 questions, at 60%", 10, np.full(12, 20), 0.6),
    passages("0/1 scores: 10 items, 40 clusters of 1 to 40 questions, at 90%", 10, np.arange(1, 41), 0.9),
    passages("0/1 scores: 10 items, 100 questions of 5 samples, at 97%", 10, np.full(100, 5), 0.97),
    passages("0/1 scores: 10 items, 200 questions, 2% missing, at 95%", 10, np.full(200, 1), 0.95, 0.02),
    scores("Scores: 20 items, 8 questions, normal", 20, 8, "normal"),
    scores("Scores: 10 items, 100 questions, lognormal", 10, 100, "lognormal"),
    answers("0/1 scores: 10 items, 30 questions, at 50%", 10, 30, 0.5, 0.5),
    answers("0/1 scores: 10 items, 200 questions, at 97%", 10, 200, 0.97, 0.5),
    answers(
        "0/1 scores: 10 items, 500 questions, at 70% to 72%, much alike",
        10,
        500,
        np.linspace(0.7, 0.72, 10),
        0.95,
    ),
]
