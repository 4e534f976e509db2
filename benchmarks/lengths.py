"""Length beside coverage, on the processes that make real data.

`python -m benchmarks.lengths [WORD ...]` prints a row for each process that holds one of the words. A length
is the median of the winner's interval, over that of the same data taken as normal with known errors.
"""

import argparse
import warnings

import numpy as np

import selinf_sym as ss

from .processes import PROCESSES, Process


def outcome(data: ss.Estimates, means: np.ndarray, control: int | None) -> list[float]:
    """Return whether the largest, the smallest and all the items are covered, and the first's length."""
    truth = means if control is None else means - means[control]
    options = {"estimator": "naive", "control": control}
    everyone = len(data) - (control is not None)
    results = [ss.infer(data, **rule, **options) for rule in ({}, {"select": "smallest"}, {"k": everyone})]  # type: ignore[arg-type]
    normal = ss.infer(data, df=np.inf, method=results[0].method, **options)  # type: ignore[arg-type]
    covered = [bool(np.all((it.lower <= truth[it.index]) & (truth[it.index] <= it.upper))) for it in results]
    return [*covered, float((results[0].upper - results[0].lower)[0] / (normal.upper - normal.lower)[0])]


def row(process: Process, draws: int) -> str:
    samples = [process.draw(np.random.default_rng(seed)) for seed in range(draws)]
    cells = []
    for control in None, 0:
        found = np.array([outcome(data, process.means, control) for data in samples])
        cells += [f"{found[:, :3].mean(axis=0).min():.3f}", f"{np.median(found[:, 3]):.2f}"]
    return f"| {process.name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lengths", description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--draws", type=int, default=1000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # statsmodels' doubts about single fits
    print("| Data | Lowest coverage | Length | With a control | Length |\n|---|---|---|---|---|")
    for process in PROCESSES:
        if not options.words or any(word in process.name for word in options.words):
            print(row(process, options.draws), flush=True)


if __name__ == "__main__":
    main()
