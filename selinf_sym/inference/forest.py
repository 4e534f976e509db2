"""A forest plot of the naive and the corrected intervals."""

import textwrap
from typing import Any, Protocol

import numpy as np

from .._validate import Floats
from ..render import escape_plot

NAIVE, CORRECTED = "#8a8f98", "#1f5fa8"
# With more rows than this the rows shrink, and only some carry a label.
LABELLED_ROWS = 50
ROW_INCHES = 0.34
LABEL_CHARACTERS = 36
# The axis stops this many times the span of the naive intervals beyond them. An arrow marks what is cut off.
REACH = 2.0


class Rows(Protocol):
    """What the plot shows, from top to bottom."""

    @property
    def label(self) -> Any: ...
    @property
    def observed(self) -> Floats: ...
    @property
    def estimate(self) -> Floats: ...
    @property
    def lower(self) -> Floats: ...
    @property
    def upper(self) -> Floats: ...
    @property
    def naive_lower(self) -> Floats: ...
    @property
    def naive_upper(self) -> Floats: ...
    @property
    def title(self) -> str: ...


def draw_forest(rows: Rows, ax: Any = None) -> Any:
    """Draw on `ax`, or on a new figure, and return the axes."""
    count = len(rows.observed)
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(
            figsize=(8, 1.7 + ROW_INCHES * np.clip(count, 1, LABELLED_ROWS)), layout="constrained"
        )
    left, right = _view(rows)
    place, size = np.arange(count), float(np.clip(6 * LABELLED_ROWS / count, 1, 6))
    series = (
        ("Naive", NAIVE, "white", place - 0.17, rows.naive_lower, rows.observed, rows.naive_upper),
        ("Corrected", CORRECTED, CORRECTED, place + 0.17, rows.lower, rows.estimate, rows.upper),
    )
    handles = []
    for name, colour, face, y, lower, point, upper in series:
        ax.hlines(y, lower.clip(left, right), upper.clip(left, right), colour, linewidth=size / 3)
        style = {"color": colour, "markersize": size, "linestyle": "none"}
        shown = (point >= left) & (point <= right)
        ax.plot(point[shown], y[shown], marker="o", markerfacecolor=face, **style)
        for cut, edge, marker in ((lower < left, left, "<"), (upper > right, right, ">")):
            ax.plot(np.full(cut.sum(), edge), y[cut], marker=marker, clip_on=False, in_layout=False, **style)
        handles += ax.plot([], [], "o-", color=colour, markerfacecolor=face, label=name)
    if count <= LABELLED_ROWS:
        _state_cut_limits(ax, rows, left, right)
    if left < 0 < right:
        ax.axvline(0, color="black", linewidth=0.6, zorder=1)

    ticks = place[:: -(-count // LABELLED_ROWS)]
    ax.set_yticks(ticks, [escape_plot(shorten(str(rows.label[i]))) for i in ticks])
    ax.set(xlim=(left, right), ylim=(count - 0.4, -0.6))
    ax.set_title(textwrap.fill(escape_plot(rows.title), 72), fontsize="medium", pad=26)
    ax.legend(
        handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, borderaxespad=0
    )
    ax.tick_params(axis="y", length=0, pad=8)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    ax.spines[["left", "right", "top"]].set_visible(False)
    return ax


def _view(rows: Rows) -> tuple[float, float]:
    """Return the ends of the axis. A near-tie can put a limit 1e12 standard errors away."""
    low, high = rows.naive_lower.min(), rows.naive_upper.max()
    span = max(high - low, 1e-12 * abs(high))
    values = np.concatenate([rows.lower, rows.estimate, rows.upper, [low, high]])
    left, right = max(values.min(), low - REACH * span), min(values.max(), high + REACH * span)
    margin = 0.04 * max(right - left, span)
    return left - margin, right + margin


def _state_cut_limits(ax: Any, rows: Rows, left: float, right: float) -> None:
    # Enough digits to tell the two ends of the axis apart, under a large offset too.
    spec = f".{5 + max(1, round(np.log10(abs(right) / (right - left) + 1)))}g"
    for i, (lower, upper) in enumerate(zip(rows.lower, rows.upper, strict=True)):
        for cut, edge, side, shift in ((lower < left, left, "left", 5), (upper > right, right, "right", -5)):
            if cut:
                whole = upper < left or lower > right
                ends = [lower, upper] if whole else [lower if shift > 0 else upper]
                text = ("" if whole else "to ") + " to ".join(format(end, spec) for end in ends)
                style = {"ha": side, "fontsize": "x-small", "color": CORRECTED, "textcoords": "offset points"}
                ax.annotate(text, (edge, i + 0.17), (shift, 3), **style)


def shorten(label: str) -> str:
    """Cut the middle out of a long label, since labels often differ only at one end."""
    if len(label) <= LABEL_CHARACTERS:
        return label
    half = LABEL_CHARACTERS // 2
    return f"{label[:half]}…{label[1 - half :]}"
