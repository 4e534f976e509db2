"""A plot of rank intervals, from the best item at the top."""

import textwrap
from typing import Any

import numpy as np

from ..._validate import Indices
from ...model import Labels
from ...render import escape_plot
from ..results.forest import shorten
from .pairs import Mask

BEST, REST = "#5b9bd9", "#c9cdd3"
# With more rows than this the rows shrink into a band, and only some carry a label.
LABELLED_ROWS = 60
ROW_INCHES = 0.2
BAND_LABELS = 30


def draw_ranks(
    labels: Labels, rank: Indices, lower: Indices, upper: Indices, best: Mask, title: str, ax: Any = None
) -> Any:
    """Draw on `ax`, or on a new figure, and return the axes. `best` marks the items that could be best."""
    from matplotlib.collections import PolyCollection
    from matplotlib.ticker import MaxNLocator

    p, last = rank.size, int(upper.max())
    band = p > LABELLED_ROWS
    if ax is None:
        import matplotlib.pyplot as plt

        height = 8 if band else 1.8 + ROW_INCHES * max(p, min(1.5 * p, 18))
        _, ax = plt.subplots(figsize=(8, height), layout="constrained")
    place = np.arange(p)
    # A bar covers each possible rank whole, so that a sure rank is still seen.
    half = 0.5 if band else 0.32
    across = np.c_[lower - 0.5, upper + 0.5, upper + 0.5, lower - 0.5]
    bars = np.stack([across, place[:, None] + half * np.array([-1, -1, 1, 1])], axis=-1)
    for name, colour, shown in ("Could be best", BEST, best), ("The rest", REST, ~best):
        if shown.any():
            ax.add_collection(PolyCollection(list(bars[shown]), color=colour, linewidth=0.3, label=name))
    style = {"linewidth": 1} if band else {"marker": "o", "markersize": 4, "linestyle": "none"}
    ax.plot(rank, place, color="black", label="Observed rank", **style)

    ticks = np.unique(np.linspace(0, p - 1, BAND_LABELS if band else p).round().astype(int))
    names = [f"{shorten(str(labels[i]))}" + (f" ({rank[i]})" if band else "") for i in ticks]
    ax.set_yticks(ticks, [escape_plot(name) for name in names], fontsize="small")
    marks = MaxNLocator(nbins=12, steps=[1, 2, 5, 10], integer=True).tick_values(1, max(last, 2))
    ax.set_xticks([1, *(int(mark) for mark in marks if max(1, last / 30) < mark <= last)])
    ax.set(xlim=(0.5, last + 0.5), ylim=(p - 0.4, -0.6 - 0.005 * p), xlabel="True rank (1 is best)")
    ax.set_title(textwrap.fill(escape_plot(title), 72), fontsize="medium", pad=26)
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, borderaxespad=0, fontsize="small"
    )
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    ax.spines[["left", "right", "top"]].set_visible(False)
    return ax
