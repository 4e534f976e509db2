"""Votes between pairs of items."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

import selinf_sym as ss

from .process import Process

ELO = 400 / np.log(10)


def votes(name: str, strengths: np.ndarray, n: int, prompts: int = 0, ties: float = 0.3) -> Process:
    """Each item has good prompts and bad if there are `prompts`, and then all must be equally strong.

    Some items are shown three times as often as others. A tie takes equal chances from a win and a loss.
    """
    p = strengths.size
    shown = np.linspace(1, 3, p) / (2 * p)

    def draw(rng: np.random.Generator) -> ss.Estimates:
        while True:  # an item that never lost is refused, and its user would wait for more votes
            (first, second), prompt = rng.choice(p, (2, n), p=shown), rng.integers(prompts or 1, size=n)
            skill = strengths + 0.7 * bool(prompts) * rng.normal(size=(prompts or 1, p))
            chance, luck = expit(skill[prompt, first] - skill[prompt, second]), rng.random(n)
            tied = np.abs(luck - chance) < 2 * ties * chance * (1 - chance)
            outcome = np.where(tied, 0.5, luck < chance)
            try:
                data = ss.Estimates.from_votes(first, second, outcome, cluster=prompt if prompts else None)
            except ValueError:
                continue
            if len(data) == p:
                return replace(data.subset(np.argsort(data.labels.astype(int))), index=np.arange(p))

    return Process(name, draw, 1000 + ELO * (strengths - strengths.mean()), ELO * np.sqrt(2 * p / n))


PROCESSES = [
    votes("Votes: 10 equal items, 200 votes", np.zeros(10), 200),
    votes("Votes: 10 items over 700 points, 400 votes, no ties", np.linspace(-2, 2, 10), 400, ties=0),
    votes("Votes: 10 items over 350 points, 5000 votes", np.linspace(-1, 1, 10), 5000),
    votes("Votes: 20 equal items, 3000 votes on 13 prompts", np.zeros(20), 3000, 13),
    votes("Votes: 5 equal items, 600 votes on 5 prompts", np.zeros(5), 600, 5),
]
