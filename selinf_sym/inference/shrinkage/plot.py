"""A plot of the observed values against the corrected ones."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, NullFormatter

from ..._validate import Floats
from ...estimators.prior import Prior
from ...render import escape_plot
from ..results.base import Result

# With more items than these, intervals would hide the points, and a vector file would be slow to display.
WITH_INTERVALS, VECTOR_POINTS = 200, 2000


def draw_shrinkage(
    result: Result, estimate: Floats, limits: tuple[Floats, Floats], prior: Prior | None, ax: Axes | None
) -> Axes:
    """Draw on `ax`, or on a new figure with the prior beside it, and return the axes."""
    if ax is None:
        import matplotlib.pyplot as plt

        panels = 2 if prior else 1
        axes = plt.subplots(1, panels, figsize=(5.8 * panels, 4.6), layout="constrained", squeeze=False)[1][0]
        ax = axes[0]
        if prior:
            prior.plot(axes[1])
    assert ax is not None
    x, count = result.observed, len(result)
    if result.scale.ratio and not result.scale.lift:
        ax.set(xscale="log", yscale="log")
        for axis in ax.xaxis, ax.yaxis:
            axis.set(
                major_formatter="{x:g}",
                minor_formatter=NullFormatter(),
                major_locator=LogLocator(subs=(1, 2, 5)),
            )
    if count <= WITH_INTERVALS:
        ax.vlines(x, *limits, color="#a9c4e4", linewidth=1, label="Interval")
    size, unequal = np.clip(1500 / count, 5, 30), result.se.max() > 1.5 * result.se.min()
    colours, norm = (result.se, LogNorm()) if unequal else ("#1f5fa8", None)
    points = ax.scatter(x, estimate, size, colours, norm=norm, zorder=3, rasterized=count > VECTOR_POINTS)
    if unequal:
        bar = ax.figure.colorbar(points, ax=ax, label="Standard error", format="{x:g}", pad=0.02)
        bar.set_ticks([float(f"{it:.2g}") for it in np.geomspace(result.se.min(), result.se.max(), 9)[1::2]])
        bar.minorticks_off()
    ax.plot(ends := [x.min(), x.max()], ends, "--", color="0.4", linewidth=0.9, label="No correction")
    ax.set(xlabel=textwrap.fill(escape_plot(f"Observed {result.quantity}"), 60), ylabel="Corrected")
    ax.set_title(textwrap.fill(escape_plot(result.title), 60), fontsize="medium", pad=24)
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize="small", borderaxespad=0
    )
    ax.spines[["right", "top"]].set_visible(False)
    return ax
