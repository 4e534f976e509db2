"""A confidence set drawn beside the naive one."""

import textwrap
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...render import escape_plot
from ..results.forest import CORRECTED, NAIVE, draw_forest, shorten


def draw_set(region: Any, moved: Callable[[Any, Any], Any], ax: Any = None) -> Any:
    """Draw on `ax`, or on a new figure, and return the axes. `moved` adds distances, in logs for ratios."""
    if len(region) == 2:
        return _draw_ellipses(region, moved, ax)
    extents = SimpleNamespace(
        label=region.label,
        observed=region.observed,
        estimate=region.center,
        lower=region.lower,
        upper=region.upper,
        naive_lower=moved(region.observed, -region.naive_semi_axes),
        naive_upper=moved(region.observed, region.naive_semi_axes),
        scale=region.scale,
        quantity=region.quantity,
        group=None,
        title=region.title + (": its extent along each item" if len(region) > 1 else ""),
    )
    return draw_forest(extents, ax)


def _draw_ellipses(region: Any, moved: Callable[[Any, Any], Any], ax: Any) -> Any:
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(6, 6), layout="constrained")
    angle = np.linspace(0, 2 * np.pi, 361)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    for name, colour, face, style, center, semi_axes in (
        ("Naive", NAIVE, "white", "--", region.observed, region.naive_semi_axes),
        ("Corrected", CORRECTED, CORRECTED, "-", region.center, region.semi_axes),
    ):
        edge = moved(center, semi_axes * circle).T
        ax.fill(*edge, color=colour, alpha=0.1, linewidth=0)
        ax.plot(*edge, style, color=colour, label=name)
        ax.plot(*center, "o", color=colour, markerfacecolor=face)
    first, second = (escape_plot(shorten(str(label))) for label in region.label)
    ax.set(xlabel=f"Mean of {first} (rank 1)", ylabel=f"Mean of {second} (rank 2)")
    # One standard error has the same length along both axes, so that a ball looks round.
    ax.set_aspect(region.se[0] / region.se[1], adjustable="box")
    ax.set_title(textwrap.fill(region.title, 56), fontsize="medium", pad=26)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, borderaxespad=0)
    ax.ticklabel_format(useOffset=False)
    if region.scale.ratio:
        ax.set(xscale="log", yscale="log")
    ax.spines[["right", "top"]].set_visible(False)
    return ax
