"""From votes to rank intervals, beside evalica's bootstrap.

The votes are invented, in the numbers of Ustalov's LLMFAO. The error is the largest in a log strength,
against a logistic fit.
"""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from numpy.typing import ArrayLike

import selinf_sym as ss

from .environments import python_with, run_peer
from .harness import Comparison, Measurement, Timing


@cache
def votes(n: int = 8931, p: int = 59, prompts: int = 13) -> tuple[np.ndarray, ...]:
    """Return the two items, the outcome and the prompt of each vote."""
    rng = np.random.default_rng(0)
    first, prompt = rng.integers(p, size=n), rng.integers(prompts, size=n)
    second, skill = (
        (first + rng.integers(1, p, n)) % p,
        rng.normal(0, 0.5, p) + rng.normal(0, 0.4, (prompts, p)),
    )
    lead = skill[prompt, first] - skill[prompt, second] + rng.logistic(size=n)
    return first, second, np.where(np.abs(lead) < 0.8, 0.5, lead > 0), prompt


def ours(*size: int) -> np.ndarray:
    first, second, outcome, prompt = votes(*size)
    ranking = ss.rank(ss.Estimates.from_votes(first, second, outcome, cluster=prompt))
    return ranking.observed[np.argsort(ranking.label)] * np.log(10) / 400


def theirs() -> Measurement:
    script = Path(__file__).parent / "peers/evalica_bootstrap.py"
    return run_peer(python_with("evalica", "evalica"), script, [it.tolist() for it in votes()[:3]])


def error(strengths: ArrayLike) -> float:
    first, second, outcome, _ = votes()
    design = np.eye(first.max() + 1)[first] - np.eye(first.max() + 1)[second]
    reference = np.r_[0, sm.GLM(outcome, design[:, 1:], sm.families.Binomial()).fit(tol=1e-12).params]
    return float(np.ptp(strengths - reference))


def comparisons() -> Iterator[Comparison]:
    yield Comparison(
        "8931 votes on 59 items to rank intervals", "evalica, 1000 draws", 20, ours, theirs, error
    )


def timings() -> Iterator[Timing]:
    for n, p, prompts in (8931, 59, 13), (10**6, 200, 10**5):
        yield Timing("rank(Estimates.from_votes)", f"{n} votes on {p} items", partial(ours, n, p, prompts))
