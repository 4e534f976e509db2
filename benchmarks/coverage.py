"""Coverage of every row of the table of guarantees, on the processes that make users' data.

`python -m benchmarks.coverage [WORD ...]` prints the tables of docs/methods/guarantees.md, from all the
processes or those whose names hold one of the words. An entry is the lowest coverage over its questions, and
`--all` prints each. `--every-question` asks each process everything, which takes three times as long.
"""

import argparse
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

import selinf_sym as ss
from selinf_sym.inference import validity
from selinf_sym.inference.case import Case, law_kind
from selinf_sym.inference.critical_values import maximum
from selinf_sym.inference.validity import Row, Span, best_row
from selinf_sym.model.dependence import Unknown

from .processes import PROCESSES, Process

# A question gets the first number of draws, and the next while its coverage is below the level beside it.
STAGES = ((100, 0.98), (400, 0.95), (1600, 0.943), (6400, 0.0))
# A family's processes take turns at the questions, up to this many. All get the first of each kind.
TURNS = 4
GROUP_SIZE = 4
# The columns of the table by kind of data, and the kinds of question under each.
COLUMNS = {
    "Alone": ("infer",),
    "Compared": ("control", "mean", "relative"),
    "Unknown dependence": ("unknown",),
    "In groups": ("by", "pairs"),
    "Second measurement": ("outcome", "follow-up"),
    "Ranks": ("rank",),
}


class Answer(NamedTuple):
    """The row that was promised, the share of its claims that held, and how many claims that stands for."""

    row: Row | None
    held: float | np.bool_
    weight: float = 1.0


Question = Callable[[ss.Estimates], Answer]


class Traced(ss.Selection):
    """The items above their own standard error: a rule of the user's own."""

    def keeps(self, x: np.ndarray, noise: Any) -> np.ndarray:
        return x > noise.se

    def objection(self, noise: Any) -> str | None:
        return None if noise.independent else "Traced needs independent errors."

    def along(self, line: Any) -> Any:
        return line.se, line.count * [0, 1]


def rules(p: int, edge: float, se: float) -> dict[str, dict[str, Any]]:
    """Return the ways to select, for p items about `edge` with errors of about `se`."""
    return {
        "largest": {},
        "smallest": {"select": "smallest"},
        "p < 0.05": {"p_below": 0.05},
        "p < 0.2, on average": {"p_below": 0.2, "cover": "average"},
        "total of the top half": {"k": (p + 1) // 2, "total": True},
        "total of p < 0.3": {"p_below": 0.3, "total": True},
        "top 3": {"k": min(3, p)},
        "fdr, on average": {"fdr": 0.3, "cover": "average"},
        "above a threshold": {"threshold": edge + se},
        "largest z": {"rank_by": "z"},
        "absolute": {"select": "absolute"},
        "every rank": {"k": p},
        "middle rank": {"ranks": (p + 1) // 2},
        "smallest z": {"rank_by": "z", "select": "smallest"},
        "below a threshold, on average": {"threshold": edge - se, "select": "smallest", "cover": "average"},
        "total of discoveries": {"fdr": 0.5, "total": True},
        "a rule of one's own": {"select": Traced()},
        "simultaneous": {"method": "simultaneous"},
        "simultaneous, top half on average": {
            "method": "simultaneous",
            "k": (p + 1) // 2,
            "cover": "average",
        },
        "simultaneous, threshold on average": {
            "method": "simultaneous",
            "threshold": edge,
            "cover": "average",
        },
        "projection": {"method": "projection", "k": p},
        **{name: {"method": name} for name in ("conditional", "hybrid", "zoom", "venter", "fcw")},
        "lasso": {"select": ss.Lasso(1.0)} if p <= 20 else {},
        "hybrid, threshold": {"method": "hybrid", "threshold": edge + se},
    }


def without_correlations(data: ss.Estimates) -> ss.Estimates:
    return replace(data, noise=Unknown(data.se, df=data.noise.df, law=data.noise.law))


def ask(
    data: ss.Estimates, means: np.ndarray, total: bool = False, unknown: bool = False, **options: Any
) -> Answer:
    """Return how `infer` fared, where `means` are true once the control or the mean is subtracted."""
    result = ss.infer(
        without_correlations(data) if unknown else data, estimator=None if total else "naive", **options
    )
    truth = means[result.index]
    if total:
        assert result.total is not None
        signs = np.sign(result.observed) if result.select == "absolute" else 1
        whole = (
            np.expm1(np.sum(signs * np.log1p(truth))) if options.get("relative") else np.sum(signs * truth)
        )
        return Answer(result.total.row, result.total.lower <= whole <= result.total.upper)
    covered = (result.lower <= truth) & (truth <= result.upper)
    if result.row is None or not covered.size:
        return Answer(
            result.row, covered.all(), 0.0 if result.row and result.row.claim == "expected" else 1.0
        )
    if result.row.claim == "expected":
        return Answer(result.row, covered.mean(), covered.size)
    together = result.row.claim == "all" and not ("by" in options and result.guarantee.startswith("Within"))
    return Answer(result.row, covered.all() if together else covered.mean())


def interval_questions(process: Process) -> dict[str, dict[str, Question]]:
    """Return the questions for `infer`, by what is subtracted. The first kind gets the most."""
    means, p = process.means, process.means.size
    place = np.arange(p)
    groups = np.minimum(place // GROUP_SIZE, max(p // GROUP_SIZE - 1, 0))
    first = groups * GROUP_SIZE
    bases: dict[str, tuple[np.ndarray, int, slice, dict[str, Any]]] = {
        "infer": (means, p, slice(None), {}),
        "control": (means - means[0], p - 1, slice(10), {"control": 0}),
        "mean": (means - means.mean(), p, slice(4), {"versus_mean": True}),
        "unknown": (means, p, slice(4), {"unknown": True}),
        "by": (
            means - means[first],
            min(GROUP_SIZE, p) - 1,
            slice(8),
            {"control": 0, "by": groups, "labels": place - first},
        ),
    }
    if p % 2 == 0:
        bases["pairs"] = (
            means - means[place // 2 * 2],
            1,
            slice(15, 16),
            {"control": 0, "by": place // 2, "labels": place % 2},
        )
    if means.min() > 0:
        bases["relative"] = means / means[0] - 1, p - 1, slice(7), {"control": 0, "relative": True}
    return {
        name: {
            rule: partial(ask, means=truth, **options, **base)
            for rule, options in list(rules(size, float(truth.mean()), process.se).items())[asked]
        }
        for name, (truth, size, asked, base) in bases.items()
    }


def second_questions(process: Process) -> dict[str, dict[str, Question]]:
    """Return the questions about a follow-up, and about an outcome that is the first one over again."""
    means, p = process.means, process.means.size

    def followed(data: ss.Estimates, **options: Any) -> Answer:
        again = process.draw(np.random.default_rng([1, zlib.crc32(data.x.tobytes())]))
        return ask(data, followup=again, **options)

    def same(data: ss.Estimates, corr: float | None = 1, **options: Any) -> Answer:
        return ask(data, outcome=replace(data, shares=None), corr=corr, **options)

    common: dict[str, dict[str, Any]] = {
        "largest": {"means": means},
        "top 2 against a control": {"means": means - means[0], "control": 0, "k": min(2, p - 1)},
        "threshold, on average": {"means": means, "threshold": means.mean() + process.se, "cover": "average"},
        "total of the top half": {"means": means, "k": (p + 1) // 2, "total": True},
    }
    totals: dict[str, dict[str, Any]] = {"p < 0.3": {"p_below": 0.3}, "discoveries": {"fdr": 0.5}}
    return {
        "follow-up": {name: partial(followed, **options) for name, options in common.items()}
        | {"conditional": partial(followed, means=means, method="conditional")},
        "outcome": {name: partial(same, **options) for name, options in common.items()}
        | {
            f"total of {name}": partial(same, means=means, total=True, **rule)
            for name, rule in totals.items()
        }
        | {"no correlation given": partial(same, means=means, corr=None)},
    }


def rank_questions(means: np.ndarray) -> dict[str, Question]:
    """Return the questions for `rank`. An interval must hold every rank that tied means could have."""
    least, most = 1 + (means > means[:, None]).sum(axis=1), (means >= means[:, None]).sum(axis=1)
    ranked: Callable[..., Any] = cache(ss.rank)
    best = np.argsort(means, kind="stable")[::-1]

    def covered(result: Any, together: bool) -> Answer:
        held = (result.lower <= least[result.index]) & (most[result.index] <= result.upper)
        return Answer(result.row, held.all() if together else held.mean())

    def winner(data: ss.Estimates) -> Answer:
        result = ranked(data)
        return Answer(result.row, result.winner_p > 0.05 or most[result.index[0]] == 1)

    def top(data: ss.Estimates, k: int) -> Answer:
        result = ranked(data)
        inside = np.isin(result.index, best[:k])
        return Answer(
            result.row, result.could_be_top(k)[inside].all() and not result.surely_top(k)[~inside].any()
        )

    def ball(data: ss.Estimates) -> Answer:
        found = ss.confidence_set(data, k=2)
        row = best_row("ball", Case(law_kind(data.noise), data.noise.kind, "ranks", "set"))
        return Answer(row, found.contains(means[found.index]))

    return {
        "all": lambda data: covered(ranked(data), True),
        "each": lambda data: covered(ranked(data, cover="each"), False),
        "unknown": lambda data: covered(ss.rank(without_correlations(data)), True),
        "winner_p": winner,
        "best": partial(top, k=1),
        "top 2": partial(top, k=2),
        "set": ball,
    }


def questions(process: Process) -> dict[str, dict[str, Question]]:
    return interval_questions(process) | second_questions(process) | {"rank": rank_questions(process.means)}


def answers(question: Question, data: list[ss.Estimates]) -> Iterator[Answer]:
    """Yield the answers for these data sets, leaving out refusals."""
    for each in data:
        try:
            yield question(each)
        except ValueError:
            continue


def coverage(found: list[Answer]) -> float:
    """Return the share of claims that held. Fewer than one claim a study counts as one."""
    return 1 - sum((1 - float(each.held)) * each.weight for each in found) / max(
        sum(each.weight for each in found), len(found)
    )


class Measured(NamedTuple):
    """The coverage of one question, over so many answers, and the rows that served it."""

    column: str
    question: str
    coverage: float
    draws: int
    rows: set[Row]


def family(process: Process) -> str:
    return process.name.partition(":")[0]


def asked(place: int, everything: bool) -> Iterator[tuple[str, str, Question]]:
    """Yield the kind, the name and the question for those that fall to the process at this place."""
    process = PROCESSES[place]
    turns = 1 if everything else min(TURNS, sum(family(it) == family(process) for it in PROCESSES))
    for shift, (column, group) in enumerate(questions(process).items()):
        for number, (name, question) in enumerate(group.items()):
            if number == 0 or (place + shift + number) % turns == 0:
                yield column, name, question


def measure(place: int, everything: bool = False) -> list[Measured]:
    """Return the coverage of each question that the process at this place does not have refused."""
    remember_constants()
    warnings.simplefilter("ignore")  # statsmodels' doubts about single fits
    process, measured = PROCESSES[place], []
    data: list[ss.Estimates] = []
    for column, name, question in asked(place, everything):
        found: list[Answer] = []
        done = 0
        for draws, enough in STAGES:
            data += [process.draw(np.random.default_rng(seed)) for seed in range(len(data), draws)]
            found += answers(question, data[done:draws])
            done = draws
            if not found or coverage(found) >= enough:
                break
        if found:
            measured.append(
                Measured(column, name, coverage(found), len(found), {it.row for it in found if it.row})
            )
    return measured


@cache
def remember_constants() -> None:
    """Simulate each covariance's constant once, and not for every question. It is most of the work."""
    simulate, known = maximum._simulated, {}

    def remembered(correlation: np.ndarray, *options: Any) -> float:
        if (key := (hash(correlation.round(10).tobytes()), options)) not in known:
            known[key] = simulate(correlation, *options)
        return known[key]

    maximum._simulated = remembered  # type: ignore[assignment]


def lines_of_the_table() -> dict[str, list[Row]]:
    """Return each line of the manual's table, but for its coverage, with the rows that it stands for."""
    names = {it: name.lower().replace("_", " ") for name, it in vars(validity).items() if type(it) is Span}
    alike: dict[Row, list[Row]] = {}
    for row in validity.TABLE:
        alike.setdefault(row.claiming(""), []).append(row)
    lines = {}
    for row, rows in alike.items():
        cells = (
            f"`{row.method}`" + f" ({row.target})" * (row.target != "means"),
            ", ".join(it.claim for it in rows),
            names[row.laws] + "*" * row.large,
            names[row.dependences].removesuffix(" dependence"),
            names[row.rules].removesuffix(" rule"),
            f"[proved](proofs.md#{row.proof.lower().replace(' ', '-')})" if row.proof else "measured",
        )
        lines[f"| {' | '.join(cells)} |"] = rows
    return lines


def lowest(measured: Iterable[Measured]) -> str:
    shares = [it.coverage for it in measured]
    return f"{min(shares):.3f}" if shares else ""


def by_column(name: str, measured: list[Measured]) -> str:
    """Return a line of the table by kind of data."""
    cells = (lowest(it for it in measured if it.column in kinds) for kinds in COLUMNS.values())
    return f"| {name} | {' | '.join(cells)} |"


def summarise(measured: dict[str, list[Measured]]) -> None:
    """Print the manual's two tables, from the measurements on each process."""
    families: dict[str, list[Measured]] = {}
    for name, found in measured.items():
        families.setdefault(name.partition(":")[0], []).extend(found)
    print(f"\n| Data | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    print(*(by_column(*each) for each in families.items()), "", sep="\n")
    for line, rows in lines_of_the_table().items():
        print(line, lowest(it for found in measured.values() for it in found if it.rows & set(rows)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--every-question", action="store_true")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    places = [at for at, it in enumerate(PROCESSES) if any(word in it.name for word in options.words or [""])]
    measured = {}
    with ProcessPoolExecutor(options.workers) as pool:
        for place, found in zip(
            places, pool.map(partial(measure, everything=options.every_question), places), strict=True
        ):
            measured[PROCESSES[place].name] = found
            print(by_column(PROCESSES[place].name, found), flush=True)
            for it in found:
                if options.all or it.coverage < 0.94:
                    print(f"    {it.column}, {it.question}: {it.coverage:.3f} of {it.draws}", flush=True)
    summarise(measured)


if __name__ == "__main__":
    main()
