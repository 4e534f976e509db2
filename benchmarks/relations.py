"""Random combinations of data and options, held to relations that must be true of any answer.

`python -m benchmarks.relations [COUNT [FIRST_SEED]]` prints each combination that breaks one.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import selinf_sym as ss
from selinf_sym.cli import main as command
from selinf_sym.inference import ESTIMATORS, METHODS

KINDS = ("errors", "own df", "common df", "covariance", "counts", "samples", "scores", "fit")
COLUMNS = ("observed", "estimate", "lower", "upper")
# In standard errors. The iterative fit of `npmle` follows a change of units less closely than the rest.
CLOSE, CLOSE_NPMLE = 1e-5, 5e-3


@dataclass(frozen=True)
class Combination:
    """A table of one kind of data, with a label and a group in each row, and the options of `infer`."""

    kind: str
    table: pd.DataFrame
    options: dict[str, Any]
    cov: pd.DataFrame | None = None

    @property
    def ties(self) -> bool:
        """Whether two items lie equally far from their own mean, so that rounding picks the larger."""
        least = self.table["group"].value_counts().min() if "group" in self.table else len(self.table)
        return least == 2 and "versus_mean" in self.options and self.options.get("select") == "absolute"

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments of `read` for the table."""
        layouts = {
            "common df": {"df": 12},
            "samples": {"layout": "samples"},
            "scores": {"layout": "scores", "question_column": "question"},
        }
        grouped = {"by": "group"} if "group" in self.table else {}
        return {"label_column": "label", **layouts.get(self.kind, {}), **grouped}  # type: ignore[dict-item]

    def estimates(self) -> ss.Estimates:
        if self.kind != "fit":
            return ss.read(self.table, cov=self.cov, **self.reading)
        fit = smf.ols("value ~ 0 + C(label)", self.table).fit()
        return ss.read(fit, labels=sorted(set(self.table.label)))

    def infer(self, data: ss.Estimates | None = None, **changes: Any) -> Any:
        """Return the result, or None for a refusal."""
        try:
            return ss.infer(self.estimates() if data is None else data, **self.options | changes)
        except (ValueError, ss.PrecisionError):
            return None


def draw(rng: np.random.Generator) -> Combination:
    kind, size = rng.choice(KINDS), int(rng.choice([2, 3, 5, 9, 20]))
    groups = 1 if kind in ("covariance", "scores", "fit") or rng.random() < 0.7 else int(rng.choice([2, 8]))
    p, spread = size * groups, rng.choice([0, 1, 4])
    means, se = rng.choice([0, 12]) + spread * rng.normal(size=p), rng.lognormal(0, rng.choice([0, 0.6]), p)
    table = pd.DataFrame(
        {"label": [f"i{at % size}" for at in range(p)], "group": [f"g{at // size}" for at in range(p)]}
    )
    table, cov = _values(rng, kind, table if groups > 1 else table[["label"]], means, se)
    centre = (
        float(table.conversions.sum() / table.visitors.sum()) if kind == "counts" else float(means.mean())
    )
    return Combination(kind, table, _options(rng, size, centre, 0.02 if kind == "counts" else 1), cov)


def _values(
    rng: np.random.Generator, kind: str, table: pd.DataFrame, means: np.ndarray, se: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    p = means.size
    if kind == "counts":
        trials = rng.choice([12, 200, 5000]) * rng.integers(1, 3, p)
        rates = np.clip(rng.choice([0.03, 0.4, 0.95]) + 0.01 * (means - means.mean()), 0.002, 0.998)
        return table.assign(visitors=trials, conversions=rng.binomial(trials, rates)), None
    if kind in ("samples", "scores", "fit"):
        n = rng.choice([4, 30, 130])
        errors = (
            rng.exponential(size=(p, n)) - 1
            if kind != "fit" and rng.random() < 0.5
            else rng.uniform(-2, 2, (p, n))
        )
        shared = rng.normal(size=n) * (kind == "scores")
        rows = table.loc[table.index.repeat(n)].assign(
            value=(means[:, None] + n**0.5 * (errors + shared)).ravel()
        )
        return (rows.assign(question=np.tile(np.arange(n), p)) if kind == "scores" else rows).reset_index(
            drop=True
        ), None
    table = table.assign(estimate=means + se * rng.normal(size=p))
    if kind == "covariance":
        factors = rng.normal(size=(p, 2)) * se[:, None]
        return table, pd.DataFrame(np.diag(se**2) + factors @ factors.T, table.label, table.label)
    return table.assign(se=se, **({"df": rng.choice([3, 40, 900], p)} if kind == "own df" else {})), None


def _options(rng: np.random.Generator, size: int, centre: float, unit: float) -> dict[str, Any]:
    def pick(*choices: dict[str, Any]) -> dict[str, Any]:
        return choices[rng.integers(len(choices))]

    base = pick({}, {}, {"control": "i0"}, {"control": "i0", "relative": True}, {"versus_mean": True})
    edge = 0.1 * rng.random() if "relative" in base else unit * rng.random() + centre * (not base)
    k = int(rng.integers(1, max(size, 2)))
    return (
        base
        | pick(
            {},
            {"k": k},
            {"ranks": k},
            {"threshold": edge},
            {"p_below": 0.2},
            {"fdr": 0.3},
            {"p_below": 0.3, "threshold": abs(edge)},
        )
        | pick({}, {"select": "largest"}, {"select": "smallest"}, {"select": "absolute"})
        | pick({}, {}, {}, {"rank_by": "z"})
        | pick({}, {}, {"cover": "average"})
        | pick({}, {}, {"method": str(rng.choice(sorted(METHODS)))})
        | pick({}, {}, {"estimator": str(rng.choice(sorted(ESTIMATORS)))})
    )


def _frame(result: Any, sign: float = 1, shift: float = 0) -> pd.DataFrame:
    """Return the rows by group and label, with the values mapped back by (value - shift)/sign."""
    frame = result.to_frame() if hasattr(result, "to_frame") else result
    frame = frame.set_index([name for name in ("group", "label") if name in frame]).sort_index()
    frame = (frame[list(COLUMNS)].astype(float) - shift) / sign
    return frame if sign > 0 else frame.rename(columns={"lower": "upper", "upper": "lower"})[list(COLUMNS)]


def _same(combination: Combination, first: Any, second: Any, sign: float = 1, shift: float = 0) -> bool:
    if first is None or second is None:
        return first is second
    a, b = _frame(first), _frame(second, sign, shift)
    if not a.index.equals(b.index):
        return False
    close = CLOSE_NPMLE if "npmle" in combination.options.values() else CLOSE
    totals = [[it.total.lower, it.total.upper] for it in (first, second) if sign > 0 and hasattr(it, "total")]
    agree = (
        len(totals) < 2
        or combination.options.get("relative")
        or np.allclose(totals[0], np.divide(totals[1], sign), close, close)
    )
    return bool(agree and np.allclose(a, b, close, close * first.se.max(initial=0)))


def row_order(it: Combination, result: Any) -> bool:
    shuffled = it.table.sample(frac=1, random_state=0)
    return _same(it, result, replace(it, table=shuffled).infer())


def _mapped(it: Combination, factor: float) -> Combination:
    """Return the combination with its values multiplied by a factor, and its options to match."""
    table, options = it.table.copy(), dict(it.options)
    for name, by in ("estimate", factor), ("value", factor), ("se", abs(factor)):
        if name in table:
            table[name] *= by
    if factor < 0 and it.kind == "counts":
        table["conversions"] = table.visitors - table.conversions
    side = options.get("select", "absolute" if {"p_below", "fdr"} & set(options) else "largest")
    options["select"] = {"largest": "smallest", "smallest": "largest"}.get(side, side) if factor < 0 else side
    if "threshold" in options and not options.get("relative"):
        options["threshold"] *= (1 if "rank_by" in options else abs(factor)) * (
            -1 if factor < 0 and side != "absolute" else 1
        )
    return Combination(it.kind, table, options, None if it.cov is None else it.cov * factor**2)


def units(it: Combination, result: Any) -> bool:
    return it.kind == "counts" or _same(
        it, result, _mapped(it, 1e3).infer(), 1 if it.options.get("relative") else 1e3
    )


def mirror_image(it: Combination, result: Any) -> bool:
    """Rates are mirrored about a half, so only their differences simply change sign."""
    if it.options.get("relative") or (
        it.kind == "counts" and not {"control", "versus_mean"} & set(it.options)
    ):
        return True
    return _same(it, result, _mapped(it, -1).infer(), -1)


def diagonal_covariance(it: Combination, result: Any) -> bool:
    if it.kind not in ("errors", "common df"):
        return True
    return _same(
        it, result, it.infer(ss.read(it.table.drop(columns="se"), cov=np.diag(it.table.se**2), **it.reading))
    )


def nesting(it: Combination, result: Any) -> bool:
    """Hybrid intervals are known not to nest near a tie."""
    if result is None or it.options.get("method") == "hybrid":
        return True
    results = [it.infer(alpha=0.3), it.infer(alpha=0.2), result, it.infer(alpha=0.001)]
    if any(each is None or each.method != result.method for each in results):
        return False
    lower, upper = (
        np.array([[*getattr(each, end), getattr(each.total, end)] for each in results], float)
        for end in ("lower", "upper")
    )
    slack = CLOSE * result.se.max(initial=0)
    return bool((lower[1:] <= lower[:-1] + slack).all() and (upper[1:] >= upper[:-1] - slack).all())


def natural_ranges(it: Combination, result: Any) -> bool:
    if result is None:
        return True
    values = np.array([result.lower, result.estimate, result.upper])
    compared = bool({"control", "versus_mean"} & set(it.options))
    low, high = (
        (-1, np.inf)
        if it.options.get("relative")
        else (-compared, 1)
        if it.kind == "counts"
        else (-np.inf, np.inf)
    )
    ordered = "estimator" in it.options or "method" in it.options or (np.diff(values, axis=0) >= 0).all()
    total = result.total.lower <= result.total.estimate <= result.total.upper
    return bool(ordered and total and (values >= low).all() and (values <= high).all() and str(result))


def arrays(it: Combination, result: Any) -> bool:
    """The same data with no table. A fit of the arms' means is the same as those with a common variance."""
    table, groups = it.table, {"by": it.table.group.to_numpy()} if "group" in it.table else {}
    labels = table.label.to_numpy()
    if it.kind == "counts":
        data = ss.read(
            ss.Estimates.from_counts(table.conversions.to_numpy(), table.visitors.to_numpy()),
            labels=labels,
            **groups,
        )
    elif it.kind == "fit":
        by_label = table.groupby("label").value
        variance = (by_label.var() * (by_label.size() - 1)).sum() / (df := len(table) - by_label.ngroups)
        data = ss.read(by_label.mean(), np.sqrt(variance / by_label.size()), df=df)
        if it.estimates().noise.law:  # the residuals were taken for skewed
            return True
    elif it.kind == "scores":
        data = ss.Estimates.from_scores(
            table.pivot(index="question", columns="label", values="value").to_dict("list")
        )
    elif it.kind == "samples":
        return bool(groups) or _same(
            it, result, it.infer(ss.Estimates.from_samples(table.value.to_numpy(), labels))
        )
    else:
        errors = {"cov": np.asarray(it.cov)} if it.cov is not None else {"se": table.se.to_numpy()}
        df = table.df.to_numpy() if "df" in table else it.reading.get("df")
        data = ss.read(table.estimate.to_numpy(), labels=labels, df=df, **errors, **groups)
    return _same(it, result, it.infer(data))


def file_and_command(it: Combination, result: Any) -> bool:
    if it.kind == "fit":
        return True
    with tempfile.TemporaryDirectory() as folder:
        path, out, options = Path(folder, "data.csv"), Path(folder, "out.csv"), dict(it.reading)
        it.table.to_csv(path, index=False)
        if it.cov is not None:
            it.cov.to_csv(options.setdefault("cov", Path(folder, "cov.csv")))
        flags = [
            f"--{name.replace('_', '-')}" + f"={value}" * (value is not True)
            for name, value in (options | it.options).items()
        ]
        with contextlib.redirect_stderr(io.StringIO()):
            status = command(["infer", str(path), *flags, "-o", str(out)])
        written = None if status else pd.read_csv(out)
        return _same(it, result, it.infer(ss.read(path, **options))) and _same(it, result, written)


RELATIONS: tuple[Callable[[Combination, Any], bool], ...] = (
    row_order,
    units,
    mirror_image,
    diagonal_covariance,
    nesting,
    natural_ranges,
    arrays,
    file_and_command,
)


def broken(seed: int) -> Iterator[str]:
    """Yield the relations that the combination with this seed breaks."""
    combination = draw(np.random.default_rng(seed))
    if combination.ties:
        return
    try:
        result = combination.infer(combination.estimates())
    except ValueError:  # by chance one row is the sum of the others, or the like
        return
    for relation in RELATIONS:
        if not relation(combination, result):
            yield (
                f"{seed}: {relation.__name__}: {combination.kind} of {len(combination.table)} rows, "
                f"{combination.options}"
            )


def main(count: int = 2000, first: int = 1000) -> None:
    seeds = range(first, first + count)
    found = set()
    for seed in seeds:
        for line in broken(seed):
            found.add(seed)
            print(line, flush=True)
    answered = sum(draw(np.random.default_rng(seed)).infer() is not None for seed in seeds)
    print(
        f"{len(found)} of {count} combinations broke a relation. {answered} were answered, and "
        f"the rest refused."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
