"""`shrink` beside an oracle and R's ashr, the coverage of its intervals, and a hold-out of real tests.

`python -m benchmarks.shrinkage [oracle] [coverage] [--errors FILE] [--holdout FILE]` prints the tables in
docs/methods/estimators.md. `--errors` takes unequal errors from the column se25 of Chetty and Hendren's
zones, and `--holdout` the columns test, arm, impressions and clicks of the Upworthy archive.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import selinf_sym as ss
from selinf_sym._validate import Floats
from selinf_sym.estimators.prior import Mixture
from selinf_sym.inference.shrinkage.result import Shrinkage

from .environments import rscript_with, run_peer
from .harness import Measurement, NotRun

SEED, ITEMS, TOP, DRAWS, ASHR_DRAWS, SPLITS = 16180, 500, 10, 300, 100, 10


def normals(*parts: tuple[float, float, float]) -> Mixture:
    """Return the mixture with these weights, means and standard deviations."""
    return Mixture(*np.array(parts, float).T)


def sliced(law: stats.rv_continuous) -> Mixture:
    """Return a law as 600 narrow normal components."""
    edges = np.unique(
        np.r_[law.ppf(special.expit(np.linspace(-12, 12, 300))), law.ppf(np.linspace(0, 1, 302)[1:-1])]
    )
    return Mixture(np.diff(law.cdf(edges)), (edges[1:] + edges[:-1]) / 2, np.diff(edges) / 2)


# The estimates were tuned on other shapes and seeds. Means are in median standard errors.
EFFECTS = {
    "Normal, sd 0.7": normals((1, 0, 0.7)),
    "Normal, mean 1, sd 2": normals((1, 1, 2)),
    "t on 4 df": sliced(stats.t(4)),
    "Laplace": sliced(stats.laplace(scale=1.2)),
    "Sparse: 15% from N(0, 2.5²)": normals((0.85, 0, 0), (0.15, 0, 2.5)),
    "Sparse: 7% from N(-2.5, 1.5²) or N(3.5, 1.2²)": normals(
        (0.93, 0, 0), (0.02, -2.5, 1.5), (0.05, 3.5, 1.2)
    ),
    "Sparse: 12% from N(2.5, 1.2²)": normals((0.88, 0, 0), (0.12, 2.5, 1.2)),
    "Gamma, shape 2": sliced(stats.gamma(2)),
    "Gumbel, long tail below": sliced(stats.gumbel_l(scale=1.5)),
    "Clusters at 0 and 5, sd 0.7": normals((0.75, 0, 0.7), (0.25, 5, 0.7)),
    "Clusters at -4, 0 and 3, sd 0.6": normals((0.3, -4, 0.6), (0.4, 0, 0.6), (0.3, 3, 0.6)),
    "Nearly no spread: sd 0.25": normals((1, 0, 0.25)),
    "A small, tight cluster: 6% at 3.5, sd 0.4": normals((0.94, 0, 0.4), (0.06, 3.5, 0.4)),
}


def draw(law: Mixture, rng: np.random.Generator, shape: int | tuple[int, ...]) -> Floats:
    which = rng.choice(law.weights.size, shape, p=law.weights / law.weights.sum())
    return law.means[which] + law.sds[which] * rng.standard_normal(shape)


def oracle(law: Mixture, x: Floats, se: Floats) -> tuple[Floats, Floats]:
    """Return the posterior mean and variance under the true prior."""
    x, noise = x[..., None], se[..., None] ** 2
    total = noise + law.sds**2
    weights = special.softmax(np.log(law.weights) + stats.norm.logpdf(x, law.means, np.sqrt(total)), axis=-1)
    means = x - noise / total * (x - law.means)
    mean = np.vecdot(weights, means)
    return mean, np.vecdot(weights, (means - mean[..., None]) ** 2 + noise * law.sds**2 / total)


def ashr(x: Floats, se: Floats, mode: float | str = 0) -> Measurement:
    """Return ashr's posterior means for each row."""
    job = {"x": x.tolist(), "se": se.tolist(), "mode": mode}
    return run_peer(rscript_with("ashr", "r-ashr", "r-jsonlite"), Path(__file__).parent / "peers/ashr.R", job)


def oracle_table(unequal: Floats) -> None:
    """Print the top items' squared error over the oracle's: 1 + E(estimate - oracle)²/E(its variance)."""
    print("| True values | Equal errors | ashr | Unequal errors | ashr |\n|---|---|---|---|---|")
    for name, law in EFFECTS.items():
        cells = []
        for errors in np.ones(1), unequal:
            rng = np.random.default_rng(SEED)
            se = rng.choice(errors, (DRAWS, ITEMS))
            x = draw(law, rng, se.shape) + se * rng.standard_normal(se.shape)
            top = np.argsort(-x)[:, :TOP]
            mean, variance = oracle(law, *(np.take_along_axis(each, top, 1) for each in (x, se)))
            found = [ss.fit_prior(x, se).posterior_mean(x, se)]
            try:
                found.append(np.array(ashr(x[:ASHR_DRAWS], se[:ASHR_DRAWS]).result))
            except NotRun as reason:
                print(f"ashr was not run: {reason}")
            for each in found:
                excess = (np.take_along_axis(each, top[: len(each)], 1) - mean[: len(each)]) ** 2
                cells.append(f"{1 + excess.mean() / variance[: len(each)].mean():.2f}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


Study = Callable[[np.random.Generator, Floats], tuple[Shrinkage, Floats]]


def studies(unequal: Floats) -> Iterator[tuple[str, Study]]:
    """Yield ways to observe some true effects, each giving its result and what that should cover."""

    def estimates(errors: Floats, slope: float = 0) -> Study:
        def study(rng: np.random.Generator, effects: Floats) -> tuple[Shrinkage, Floats]:
            se, known = rng.choice(errors, effects.size), rng.standard_normal((effects.size, 2))
            means = effects + slope * known[:, 0]
            return ss.shrink(rng.normal(means, se), se, covariates=known if slope else None), means

        return study

    def samples(rng: np.random.Generator, effects: Floats) -> tuple[Shrinkage, Floats]:
        values = rng.normal(effects, np.sqrt(5) * rng.uniform(0.7, 1.4, effects.size), (5, effects.size))
        return ss.shrink(ss.Estimates.from_samples(values.ravel(), np.tile(range(effects.size), 5))), effects

    def counts(rng: np.random.Generator, effects: Floats) -> tuple[Shrinkage, Floats]:
        rates, trials = special.expit(effects / 3 - 4), rng.integers(100, 1000, effects.size)
        return ss.shrink(ss.Estimates.from_counts(rng.binomial(trials, rates), trials)), rates

    def tests(rng: np.random.Generator, effects: Floats) -> tuple[Shrinkage, Floats]:
        rates = special.expit(rng.normal(-3, 0.5, (effects.size, 1)) + np.outer(effects / 5, [0, 1]))
        columns = {"test": np.arange(rates.size) // 2, "arm": ["a", "b"] * effects.size, "visitors": 1000}
        table = pd.DataFrame(columns | {"conversions": rng.binomial(1000, rates).ravel()})
        return ss.shrink(table, by="test", control="a"), rates[:, 1] - rates[:, 0]

    def contests(rng: np.random.Generator, effects: Floats) -> tuple[Shrinkage, Floats]:
        means = rng.permuted(np.c_[effects.reshape(-1, 2), np.zeros(effects.size // 2)], axis=1)
        se, (group, arm) = rng.choice(unequal, means.size), np.divmod(np.arange(means.size), 3)
        x = rng.normal(means.ravel() + 10 * group, se)
        result = ss.shrink(x, se, by=group, labels=np.array(list("abc"))[arm], control="a")
        return result, (means[:, 1:] - means[:, :1]).ravel()

    yield "Equal errors", estimates(np.ones(1))
    yield "Unequal errors", estimates(unequal)
    yield "The same, with two covariates", estimates(unequal, 1.5)
    yield "Means of 5 observations", samples
    yield "Counts of about 10 events", counts
    yield "Lifts in two-arm tests of counts", tests
    yield "Lifts in three-arm tests, unequal errors", contests


def coverage(study: Callable[..., Any], law: Any, rng: np.random.Generator, p: int, draws: int) -> Floats:
    """Return the coverage of all items and of the top tenth, with 8 times the draws if it is low."""
    found: list[list[float]] = []
    while len(found) != draws * 8 and not (len(found) == draws and np.mean(found, axis=0).min() >= 0.94):
        result, truth = study(rng, draw(law, rng, p))
        covers = (result.lower <= truth) & (truth <= result.upper)
        found.append([covers.mean(), covers[np.argsort(-result.observed)[: p // 10]].mean()])
    return np.mean(found, axis=0)


def coverage_table(unequal: Floats) -> None:
    """Print the least coverage over the effects: of all items, and of the top tenth by observed value."""
    sizes = {30: 600, 100: 200, 500: 80}
    print("| Data |", " | ".join(f"{p} items" for p in sizes), "|\n|---|---|---|---|")
    for name, study in studies(unequal):
        cells = []
        for p, draws in sizes.items():
            rng = np.random.default_rng([SEED, p])
            shares = [coverage(study, law, rng, p, draws) for law in EFFECTS.values()]
            cells.append(" / ".join(f"{each:.3f}" for each in np.min(shares, axis=0)))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def holdout(table: pd.DataFrame, rng: np.random.Generator) -> dict[str, float]:
    """Choose on a random half of each arm's impressions, and score the lifts on the other half."""
    size, clicks = table["impressions"].to_numpy(), table["clicks"].to_numpy()
    hits = rng.hypergeometric(clicks, size - clicks, size // 2)
    halves = (
        table.assign(impressions=size // 2, clicks=hits),
        table.assign(impressions=size - size // 2, clicks=clicks - hits),
    )
    first, second = (ss.shrink(half, by="test", control="control") for half in halves)
    se, scores = pd.Series(first.se, first.index), {}
    peer = np.array(ashr(first.observed[None], first.se[None]).result).ravel()
    for name, rule in ("winners", {"k": 1}), ("significant lifts", {"p_below": 0.05}):
        new_se = se.reindex(range(len(table)), fill_value=1).to_numpy()
        chosen = ss.infer(halves[0], by="test", control="control", new_se=new_se, **rule)
        at = np.searchsorted(first.index, chosen.index)

        # The second half's own noise is known, and is taken off each squared error.
        errors = [
            np.mean((each - second.observed[at]) ** 2 - second.se[at] ** 2)
            for each in (chosen.observed, chosen.estimate, first.estimate[at], peer[at])
        ]
        for who, error in zip(("infer", "shrink", "ashr"), errors[1:], strict=True):
            scores[f"{name}: squared error of {who} over the observed value's"] = float(error / errors[0])
        again = np.sign(chosen.observed) * second.observed[at] > 1.96 * second.se[at]
        scores[f"{name}: predicted replication"] = np.asarray(chosen.replication).mean()
        scores[f"{name}: real replication"] = again.mean()
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shrinkage", description=__doc__)
    parser.add_argument("tables", nargs="*", help="oracle or coverage")
    parser.add_argument("--errors", help="by default, unequal errors are lognormal with as wide a spread")
    parser.add_argument("--holdout")
    options, rng = parser.parse_args(), np.random.default_rng(SEED)
    errors = pd.read_csv(options.errors)["se25"].to_numpy() if options.errors else rng.lognormal(0, 0.75, 595)
    for name in options.tables:
        {"oracle": oracle_table, "coverage": coverage_table}[name](errors / np.median(errors))
    if options.holdout:
        scores = pd.DataFrame([holdout(pd.read_csv(options.holdout), rng) for _ in range(SPLITS)])
        print(scores.agg(["mean", "min", "max"]).T.round(3).to_string())


if __name__ == "__main__":
    main()
