"""Chapter 2: the mean squared error of estimates of the selected means."""

import math
from functools import partial
from typing import Any

import numpy as np

from ... import estimators
from ..._validate import Floats
from ...render import Table
from ...simulation import simulate
from .chart import Chart, Curve, Panel
from .comparison import REPLICATIONS, CellValue, Recomputed, compare
from .printed import Cell, printed_cells

DRAWS = 25_000
# Each draw needs a fit of its own.
NPMLE_DRAWS = 400

P = 1000
SPARSITIES = (0.2, 0.3, 0.45, 0.7, 1)
SELECTED = (1, 2, 4, 8, 15, 30, 60, 126, 250, 500, 900)
# For each figure, the mean of the signals and the selection.
FIGURES = {"2.1": (0, "absolute"), "2.2": (5, "absolute"), "2.3": (10, "absolute"), "2.4": (0, "largest")}
_CURVES = {
    "naive": ("naive", "black"),
    "horseshoe": ("horseshoe", "tab:blue"),
    "truncated_mle": ("Reid-Tibshirani", "tab:red"),
    "james_stein": ("James-Stein", "tab:green"),
}


def error_table(number: str, seed: int) -> Recomputed:
    """Return Table 2.1, and its layout as printed with a further column for the NPMLE."""
    cells = printed_cells(number)
    described = [_error(cell.means(), DRAWS, seed, estimator=cell.method) for cell in cells]
    notes = [
        "As described: the largest value is selected, James-Stein takes its positive part, and the horseshoe "
        "has the plug-in tau (2.38).",
        "Inferred, not stated in the text: selection by absolute value; no positive part; tau is the true "
        "share "
        'of nonzero means, at least 1/p; the signal "10" is 50; and the Cohen-Sackrowitz estimate of the '
        "largest is scored against the mean of the largest in absolute value.",
        "The two rows printed with p + 1 means keep their start and step.",
    ]
    columns: dict[str, list[Any]] = {"theta": list(dict.fromkeys(cell.describe_means() for cell in cells))}
    for cell, value in zip(cells, described, strict=True):
        columns.setdefault(cell.method, []).append(value.value)
    fits = [_error(c.means(), NPMLE_DRAWS, seed, estimator="npmle") for c in cells if c.method == "naive"]
    columns |= {"npmle": [fit.value for fit in fits], "npmle se": [fit.se for fit in fits]}
    npmle = Table(
        columns,
        "Table 2.1 as described, with the NPMLE posterior mean as a further column",
        [f"The NPMLE is not in the dissertation. Its column is from {NPMLE_DRAWS} draws."],
        dict.fromkeys(columns, ".2f"),
    )
    inferred = [inferred_error(cell, seed) for cell in cells]
    title = "Table 2.1: mean squared error for the winner of 100"
    return compare(title, notes, cells, described, inferred, npmle=npmle)


def inferred_error(cell: Cell, seed: int) -> CellValue:
    """Return a cell of Table 2.1 under the reading that fits the printed numbers."""
    theta = cell.means()
    if " 10*" in cell.theta:
        theta = 5 * theta
    readings: dict[str, dict[str, Any]] = {
        "naive": {"estimator": "naive"},
        "james_stein": {"estimator": partial(estimators.james_stein, positive_part=False)},
        "cohen_sackrowitz": {"estimator": lambda x: estimators.cohen_sackrowitz(x)[:, None]},
        "horseshoe": {"estimator": "horseshoe", "tau": max(np.mean(theta != 0), 1 / cell.p)},
    }
    return _error(theta, DRAWS, seed, select="absolute", **readings[cell.method])


def _error(theta: Floats, draws: int, seed: int, **options: Any) -> CellValue:
    mse = simulate(theta, draws=draws, seed=seed, progress=False, **options).mse
    return CellValue(mse.value, mse.se, mse.se * math.sqrt(draws / REPLICATIONS))


def error_figure(number: str, seed: int) -> Chart:
    """Return one of Figures 2.1 to 2.4."""
    signal, select = FIGURES[number]
    panels = []
    for sparsity in SPARSITIES:
        signals = math.ceil(P**sparsity)
        prior = partial(_sparse_means, signals, signal)
        # The curves turn sharply at the number of signals. Reid and Tibshirani's estimate needs k < p.
        sizes = sorted({*SELECTED, signals} - {P})
        curves = [_error_curve(prior, sizes, estimator, select, seed) for estimator in _CURVES]
        panels.append(Panel(f"lambda = {sparsity}: {signals} signals", curves, vertical=signals))
    notes = [
        f"Of p = {P} means, ceil(p^lambda) are drawn afresh from N({signal}, 1) and the rest are 0. The "
        "dotted line marks their number. The error is averaged over the k selected, with bands of two "
        "standard errors. The caption omits the naive curve as above 8; it is drawn here."
    ]
    if select == "largest":
        notes.append(
            "Inferred, not stated in the text: Reid and Tibshirani's estimate, which is defined for "
            "selection by absolute value, takes the largest value that was not selected as its threshold, "
            "or 0."
        )
    by = "absolute" if select == "absolute" else "signed"
    title = f"Figure {number}: error of the k selected by {by} value, signal size {signal}"
    return Chart(title, notes, "k", "mean squared error", panels, x_scale="log", y_scale="log")


def _sparse_means(signals: int, signal: float, rng: np.random.Generator, draws: int) -> Floats:
    theta = np.zeros((draws, P))
    theta[:, :signals] = rng.normal(signal, 1, (draws, signals))
    return theta


def _error_curve(prior: Any, sizes: list[int], name: str, select: str, seed: int) -> Curve:
    points = []
    for k in sizes:
        signed_mle = name == "truncated_mle" and select == "largest"
        estimator = partial(_signed_truncated_mle, k) if signed_mle else name
        # An average over many selected items needs fewer draws.
        draws = min(max(8000 // k, 50), 600)
        points.append(
            simulate(prior, k, estimator=estimator, select=select, draws=draws, seed=seed, progress=False).mse
        )
    value, se = np.transpose([(point.value, point.se) for point in points])
    return Curve(*_CURVES[name], sizes, value, se)


def _signed_truncated_mle(k: int, x: Floats) -> Floats:
    threshold = np.broadcast_to(np.partition(x, -k - 1)[:, -k - 1, None].clip(0), x.shape)
    above = x > threshold
    x[above] = estimators.truncated_mle(x[above], threshold[above])
    return x
