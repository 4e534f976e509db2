"""Coverage of the total over many like two-arm tests of counts, from the exact moments of one test.

`python -m benchmarks.count_totals` draws settings at random, and prints the lowest coverages among those that
the table of guarantees admits. One test's two counts are enumerated, and the sum over the tests is taken as
normal.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference.contests import arrange, solve
from selinf_sym.inference.problem import read_problem
from selinf_sym.inference.procedure import combine
from selinf_sym.inference.totals import binomial, stein, sums, unbiased
from selinf_sym.reading import competing

TESTS = 500, 20_000
# A rule, whether the second arm is a control, and whether the total is of lifts.
QUESTIONS: list[tuple[dict[str, Any], bool, bool]] = [
    ({}, False, False),
    *(
        (rule, True, lifts)
        for lifts in (False, True)
        for rule in ({"p_below": 0.05, "select": "largest"}, {"p_below": 0.2}, {"threshold": 0.0})
    ),
]


def coverages(
    trials: np.ndarray, rates: np.ndarray, rule: dict[str, Any], control: bool, lifts: bool
) -> list[float]:
    """Return the coverage for each number of TESTS, or nothing if the counts are too small to be admitted."""
    chances = [stats.binom.pmf(np.arange(n + 1), n, rate) for n, rate in zip(trials, rates, strict=True)]
    first, second = (np.flatnonzero(each > 1e-9) for each in chances)
    weights = np.outer(chances[0][first], chances[1][second]).ravel()
    counts = np.stack(np.meshgrid(first, second, indexing="ij"), -1).reshape(-1, 2)
    events = 1 / (weights @ (1 / (np.minimum(counts, trials - counts) + 1))).mean()
    if events < (unbiased.EVENTS_FOR_RATIOS if lifts else unbiased.EVENTS):
        return []
    arms = ss.Estimates.from_counts(counts.ravel(), np.tile(trials, weights.size))
    labels, tests = np.tile([1, 0], weights.size), np.arange(counts.size) // 2
    data = competing(arms, labels=labels, by=tests, control=0 if control else None)
    data, means = (data.relative(), np.log(rates)) if lifts else (data, rates)
    contests = arrange(
        data,
        partial(read_problem, **rule),
        lambda problem, _: combine(problem, None, None),
        [ss.inference.METHODS["naive"]],
    )
    solved, _ = solve(data, contests)
    picked = np.zeros(len(data))
    for part in solved:
        picked[part.contest.members] = sums.coefficients(part)
    truth = picked * (means[0] - means[1]) if control else picked.reshape(-1, 2) @ means
    found = []
    for number in TESTS:
        parts = binomial.arm_parts(data, solved, stein.bandwidth(number * (2 - control)))
        assert parts is not None
        observed, variance, correction, wander, bias = (part.reshape(-1, 2).sum(axis=1) for part in parts)
        error = observed - correction - truth
        mean, spread = (
            weights @ error,
            np.sqrt((weights @ error**2 - (weights @ error) ** 2) / number) + 1e-300,
        )
        half = weights @ bias + stats.norm.isf(0.02) * np.sqrt(
            weights @ (variance + correction**2 + wander) / number
        )
        enough = number * weights @ np.abs(picked).reshape(weights.size, -1).sum(axis=1) >= unbiased.FEWEST
        found.append(float(np.diff(stats.norm.cdf([-half, half], mean, spread))[0]) if enough else 1.0)
    return found


def main() -> None:
    rng, found = np.random.default_rng(7), []
    for _ in range(600):
        trials = np.ceil(
            10 ** rng.uniform(0.8, 3.3) * np.array([1, rng.choice([1, 1, 2, 0.5, 5, 1.01])])
        ).astype(int)
        rates = np.minimum(
            10 ** rng.uniform(-2.5, 0) * np.array([rng.choice([1, 1, 1.1, 1.4, 2, 0.7, 0.5]), 1]), 0.98
        )
        if (trials * rates * (1 - rates)).max() <= 130:
            setting = trials.tolist(), rates.round(4).tolist()
            found += [
                (min(it), *setting, *each) for each in QUESTIONS if (it := coverages(trials, rates, *each))
            ]
    print(f"{len(found)} settings and questions. The lowest coverages:")
    print(*sorted(found, key=lambda row: row[0])[:5], sep="\n")


if __name__ == "__main__":
    main()
