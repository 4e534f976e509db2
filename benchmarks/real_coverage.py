"""Coverage of the defaults of `infer` and `rank` on the processes that make real data.

`python -m benchmarks.real_coverage [WORD ...]` prints the table of docs/errors.md, or its rows that hold one
of the words. Each entry is the lowest coverage over its questions, and `--all` prints every one of them.
"""

import argparse
import contextlib
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

import selinf_sym as ss
from selinf_sym.inference.critical_values import maximum

from .processes import PROCESSES, Process

# A question gets the first number of draws, and the next while its coverage is below the level beside it.
STAGES = ((100, 0.98), (400, 0.955), (1500, 0.0))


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
