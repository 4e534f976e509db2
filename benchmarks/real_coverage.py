"""Coverage of the defaults of `infer` and `rank` on the processes that make real data.

`python -m benchmarks.real_coverage [WORD ...]` prints the table of docs/errors.md, or its rows that hold one
of the words. Each entry is the lowest coverage over its questions, and `--all` prints every one of them.
"""

import argparse
import contextlib
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

import selinf_sym as ss
from selinf_sym.inference import maximum

# A question gets the first number of draws, and the next while its coverage is below the level beside it.
STAGES = ((100, 0.98), (400, 0.955), (1500, 0.0))


@dataclass(frozen=True)
class Process:
    """`draw` gives estimates of `means` with errors near `se`. Item 0 serves as the control."""

    name: str
    draw: Callable[[np.random.Generator], Any]
    means: np.ndarray
    se: float


def counts(name: str, p: int, rates: Any, trials: int, control: int | None = None) -> Process:
    sizes, means = np.r_[control or trials, np.full(p - 1, trials)], np.broadcast_to(rates, p)
    se = np.sqrt(means.mean() * (1 - means.mean()) / trials)
    return Process(name, lambda rng: ss.Estimates.from_counts(rng.binomial(sizes, means), sizes), means, se)


ERRORS: dict[str, Callable[[np.random.Generator, Any], Any]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: (rng.random(n) - 0.5) * 12**0.5,
    "exponential": lambda rng, n: rng.exponential(size=n) - 1,
    "lognormal": lambda rng, n: (rng.lognormal(size=n) - np.exp(0.5)) / 2.16,
    "revenue": lambda rng, n: (rng.lognormal(size=n) * (rng.random(n) < 0.05) - 0.05 * np.exp(0.5)) / 0.6,
}


def arms(p: int, n: int, control: int | None) -> np.ndarray:
    return np.repeat(np.arange(p), np.r_[control or n, np.full(p - 1, n)])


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


def fitted(name: str, p: int, n: int, kind: str, errors: str = "normal", reference: bool = True) -> Process:
    """Fit p arms of n clusters or observations and a covariate, with a reference arm or with no intercept."""
    size = 1 if kind in ("classical", "HC1", "logit") else 6
    arm = np.repeat(np.arange(p + reference), n * size)
    cluster = np.arange(arm.size) // size
    dummies = np.eye(p + reference)[arm]
    spread = np.linspace(0.5, 2, p + reference)[arm] if kind in ("HC1", "cluster") else 1

    def draw(rng: np.random.Generator) -> Any:
        design = np.c_[dummies[:, reference:], rng.normal(size=arm.size), np.ones((arm.size, int(reference)))]
        y = spread * (ERRORS[errors](rng, arm.size // size)[cluster] + (size > 1) * rng.normal(size=arm.size))
        models = {
            "classical": lambda: sm.OLS(y, design).fit(),
            "HC1": lambda: sm.OLS(y, design).fit(cov_type="HC1"),
            "cluster": lambda: sm.OLS(y, design).fit(cov_type="cluster", cov_kwds={"groups": cluster}),
            "logit": lambda: sm.Logit(y > 1, design).fit(disp=0),
            "GEE": lambda: sm.GEE(y > 0, design, cluster, family=sm.families.Binomial()).fit(),
            "mixed": lambda: sm.MixedLM(y, design, cluster).fit(),
        }
        return ss.read(models[kind](), items=np.arange(design.shape[1] + (kind == "mixed")) < p)

    return Process(name, draw, np.zeros(p), 2 * n**-0.5)


PROCESSES = [
    counts("Counts: 100 arms of 1000 at 2%, a control of 1e6", 100, 0.02, 1000, 10**6),
    counts("Counts: 20 arms of 1000 at 97%, a control of 1e5", 20, 0.97, 1000, 10**5),
    counts("Counts: 20 arms of 1000 at 3%", 20, 0.03, 1000),
    counts("Counts: 10 arms of 40 at 2% to 30%", 10, np.linspace(0.02, 0.3, 10), 40),
    counts("Counts: 5 arms of 1e5 at 10%", 5, 0.1, 10**5),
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
    fitted("Fits: classical OLS, 10 arms of 5", 10, 5, "classical"),
    fitted(
        "Fits: classical OLS, 10 means of 30, lognormal", 10, 30, "classical", "lognormal", reference=False
    ),
    fitted("Fits: HC1, 20 arms of 5, unequal variances", 20, 5, "HC1"),
    fitted("Fits: HC1, 5 arms of 500, 5% lognormal and the rest 0", 5, 500, "HC1", "revenue"),
    fitted("Fits: clustered, 10 arms of 4 clusters", 10, 4, "cluster"),
    fitted("Fits: clustered, 10 arms of 6 clusters, lognormal", 10, 6, "cluster", "lognormal"),
    fitted("Fits: logit, 10 arms of 100 at 16%", 10, 100, "logit"),
    fitted("Fits: logit, 10 arms of 800 at 16%", 10, 800, "logit"),
    fitted("Fits: logistic GEE, 5 arms of 6 clusters", 5, 6, "GEE"),
    fitted("Fits: mixed model, 5 arms of 3 clusters", 5, 3, "mixed"),
]

# From a data set to the share of its claims that hold.
Question = Callable[[Any], float]


def interval_questions(process: Process, means: np.ndarray, **base: Any) -> dict[str, Question]:
    """Return the questions for `infer`, where `means` are true once the control or mean is subtracted."""
    p, edge = means.size - ("control" in base), float(means.mean())
    rules: dict[str, dict[str, Any]] = {
        "largest": {},
        "smallest": {"select": "smallest"},
        "absolute": {"select": "absolute"},
        "top 3": {"k": min(3, p)},
        "every rank": {"k": p},
        "middle rank": {"ranks": (p + 1) // 2},
        "last rank": {"ranks": p},
        "largest z": {"rank_by": "z"},
        "smallest z": {"rank_by": "z", "select": "smallest"},
        "above a threshold": {"threshold": edge + process.se},
        "below a threshold": {"threshold": edge - process.se, "select": "smallest"},
        "p < 0.05": {"p_below": 0.05},
        "p < 0.2, on average": {"p_below": 0.2, "cover": "average"},
        "fdr, on average": {"fdr": 0.2, "cover": "average"},
    }

    def question(rule: dict[str, Any]) -> Question:
        def ask(data: Any) -> float:
            result = ss.infer(data, estimator="naive", **rule, **base)
            covered = (result.lower <= means[result.index]) & (means[result.index] <= result.upper)
            return float(covered.mean() if "cover" in rule and covered.size else covered.all())

        return ask

    def total(data: Any) -> float:
        result: Any = ss.infer(data, estimator="naive", k=(p + 1) // 2, **base)
        return float(result.total.lower <= means[result.index].sum() <= result.total.upper)

    return {name: question(rule) for name, rule in rules.items()} | ({"total": total} if p > 2 else {})


def rank_questions(means: np.ndarray) -> dict[str, Question]:
    """Return the questions for `rank`. An interval must hold every rank that tied means could have."""
    least, most = 1 + (means > means[:, None]).sum(axis=1), (means >= means[:, None]).sum(axis=1)
    ranked = cache(ss.rank)
    best = np.argsort(means, kind="stable")[::-1]

    def covered(result: Any) -> Any:
        return (result.lower <= least[result.index]) & (most[result.index] <= result.upper)

    def winner(data: Any) -> bool:
        result = ranked(data)
        return result.winner_p > 0.05 or most[result.index[0]] == 1

    def top(data: Any, k: int) -> bool:
        result = ranked(data)
        inside = np.isin(result.index, best[:k])
        return bool(result.could_be_top(k)[inside].all()) and not result.surely_top(k)[~inside].any()

    return {
        "all": lambda data: covered(ranked(data)).all(),
        "each": lambda data: covered(ranked(data, cover="each")).mean(),
        "winner_p": winner,
        "best": lambda data: top(data, 1),
        "top 2": lambda data: top(data, 2),
    }


def coverages(
    process: Process, questions: dict[str, Question], data: list[Any]
) -> dict[str, tuple[float, int]]:
    """Return each question's coverage and its number of answers. `data` grows to hold the draws needed."""
    found = {}
    for name, ask in questions.items():
        held, done = [], 0
        for draws, enough in STAGES:
            data += [process.draw(np.random.default_rng(seed)) for seed in range(len(data), draws)]
            for each in data[done:draws]:
                with contextlib.suppress(ValueError):  # a refusal
                    held.append(ask(each))
            done = draws
            if not held or np.mean(held) >= enough:
                break
        found[name] = (float(np.mean(held)) if held else np.nan), len(held)
    return found


def remember_constants() -> None:
    """Simulate each covariance's constant once, and not for every question. It is most of the work."""
    simulate, known = maximum._simulated, {}

    def remembered(correlation: Any, *options: Any) -> float:
        if (key := (hash(correlation.tobytes()), options)) not in known:
            known[key] = simulate(correlation, *options)
        return known[key]

    maximum._simulated = remembered  # type: ignore[assignment]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_coverage", description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    remember_constants()
    warnings.simplefilter("ignore")  # statsmodels' doubts about single fits
    print("| Data | `infer` | with `control` | with `versus_mean` | `rank` |\n|---|---|---|---|---|")
    for process in PROCESSES:
        if options.words and not any(word in process.name for word in options.words):
            continue
        means = process.means
        data: list[Any] = []
        columns = [
            coverages(process, questions, data)
            for questions in (
                interval_questions(process, means),
                interval_questions(process, means - means[0], control=0),
                interval_questions(process, means - means.mean(), versus_mean=True),
                rank_questions(means),
            )
        ]
        lowest = (np.nanmin([share for share, _ in column.values()]) for column in columns)
        print(f"| {process.name} | " + " | ".join(f"{share:.3f}" for share in lowest) + " |", flush=True)
        for column in columns if options.all else ():
            print("   ", "; ".join(f"{name} {share:.3f} of {n}" for name, (share, n) in column.items()))


if __name__ == "__main__":
    main()
