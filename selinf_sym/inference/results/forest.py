"""A forest plot of the naive and the corrected intervals."""

from __future__ import annotations

import textwrap
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._validate import Floats, Indices
from ...model import Scale
from ...render import escape_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

NAIVE, CORRECTED = "#8a8f98", "#1f5fa8"
# With more rows than this, they are sorted to form a curve on one page, and only some carry a label.
LABELLED_ROWS = 50
ROW_INCHES, PAGE_INCHES = 0.34, 8.0
# A vector file with more rows than this would take seconds to display.
VECTOR_ROWS = 2000
LABEL_CHARACTERS = 36
# The axis stops this many times the span of the naive intervals beyond them. An arrow marks what is cut off.
REACH = 2.0
OUTLYING = 0.02


def draw_forest(rows: Any, ax: Axes | None = None) -> Axes:
    """Draw on `ax`, or on a new figure, and return the axes.

    `rows` has a `title` and the arrays `label`, `observed`, `naive_lower`, `naive_upper`, `estimate`, `lower`
    and `upper`. It may have the `scale` and `quantity` of its `Estimates`, and each row's `group`.
    """
    count = len(rows.observed)
    scale, group = getattr(rows, "scale", Scale()), getattr(rows, "group", None)
    rows = _as_ratios(rows) if scale.lift else rows
    crowded = count > LABELLED_ROWS
    if ax is None:
        import matplotlib.pyplot as plt

        height = PAGE_INCHES if crowded else 1.9 + ROW_INCHES * max(count, 1)
        _, ax = plt.subplots(figsize=(8, height), layout="constrained")
    quantity = getattr(rows, "quantity", scale.name) + " (log scale)" * scale.ratio
    ax.set_title(textwrap.fill(escape_plot(rows.title), 72), fontsize="medium", pad=26 if count else 6)
    ax.set_xlabel(textwrap.fill(escape_plot(quantity), 80))
    ax.spines[["left", "right", "top"]].set_visible(False)
    if not count:
        ax.set(xticks=[], yticks=[])
        ax.text(0.5, 0.5, "No item was selected.", ha="center", va="center", transform=ax.transAxes)
        return ax

    # A few groups of several rows each stay together. Otherwise nothing but the values gives an order.
    blocks = group is not None and not crowded and len(set(group.tolist())) < count
    order = np.arange(count) if blocks or not (crowded or hasattr(rows, "select")) else _sorted(rows)
    left, right = _view(rows, scale)
    if scale.ratio:
        _ratio_axis(ax, left, right, scale.lift)
    elif scale.percent:
        ax.xaxis.set_major_formatter(lambda value, _: f"{100 * value:.6g}%")
    handles = _draw_rows(ax, rows, order, left, right)
    if left < (null := int(scale.ratio)) < right:
        ax.axvline(null, color="black", linewidth=0.6, zorder=1)
    if not crowded:
        _state_cut_limits(ax, rows, order, left, right)
    if blocks and group is not None:
        for edge in np.flatnonzero(group[1:] != group[:-1]):
            ax.axhline(edge + 0.5, color="0.8", linewidth=0.6)

    ticks = np.arange(0, count, -(-count // LABELLED_ROWS))
    names = (str(rows.label[i]) if group is None else f"{group[i]}: {rows.label[i]}" for i in order[ticks])
    ax.set_yticks(
        ticks, [escape_plot(shorten(name)) for name in names], fontsize="x-small" if crowded else None
    )
    if crowded:
        ax.set_ylabel(f"{count} items by observed value; one in {ticks[1]} is named")
    margin = max(0.6, 0.01 * count)
    ax.set(xlim=(left, right), ylim=(count - 1 + margin, -margin))
    ax.legend(
        handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, borderaxespad=0
    )
    ax.tick_params(axis="y", length=0, pad=8)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def _draw_rows(ax: Axes, rows: Any, order: Indices, left: float, right: float) -> list[Line2D]:
    """Draw the points and intervals, and return the legend's entries. A crowded plot omits naive ones."""
    crowded = order.size > LABELLED_ROWS
    size, shift = (float(np.clip(400 / order.size, 1.8, 4)), 0.0) if crowded else (6.0, 0.17)
    naive = (None, None) if crowded else (rows.naive_lower, rows.naive_upper)
    series: tuple[Any, ...] = (
        ("Observed" if crowded else "Naive", "black" if crowded else NAIVE, -shift, rows.observed, *naive),
        ("Corrected", CORRECTED, shift, rows.estimate, rows.lower, rows.upper),
    )
    handles = []
    for name, colour, offset, point, lower, upper in series:
        y, face = np.arange(order.size) + offset, "white" if colour == NAIVE else colour
        common = {"color": colour, "rasterized": order.size > VECTOR_ROWS}
        style = {"markersize": size, "linestyle": "none", **common}
        if lower is not None:
            lower, upper = lower[order], upper[order]
            line = (
                {"color": "#a9c4e4", "linewidth": np.clip(300 / order.size, 0.4, 2)}
                if crowded
                else {"linewidth": 2}
            )
            ax.hlines(y, lower.clip(left, right), upper.clip(left, right), zorder=1.5, **common | line)
            for cut, edge, marker in ((lower < left, left, "<"), (upper > right, right, ">")):
                ax.plot(
                    np.full(cut.sum(), edge), y[cut], marker=marker, clip_on=False, in_layout=False, **style
                )
        shown = (point[order] >= left) & (point[order] <= right)
        ax.plot(point[order][shown], y[shown], marker="o", markerfacecolor=face, **style)
        handles += ax.plot(
            [], [], "o" if lower is None else "o-", color=colour, markerfacecolor=face, label=name
        )
    return handles


def _view(rows: Any, scale: Scale) -> Floats:
    """Return the ends of the axis. A near-tie can put a limit 1e12 standard errors away."""
    arrays = np.array([rows.naive_lower, rows.naive_upper, rows.lower, rows.estimate, rows.upper])
    if scale.ratio:
        with np.errstate(divide="ignore"):
            arrays = np.log(arrays)
    # The few rows of a crowded plot that reach furthest must not squeeze the rest, nor must an unbounded
    # lift.
    ends = np.where(np.isfinite(arrays[:2]), arrays[:2], arrays[3])
    share = OUTLYING * (arrays.shape[1] > LABELLED_ROWS)
    low, high = np.quantile(ends[0], share), np.quantile(ends[1], 1 - share)
    span = max(high - low, 1e-12 * abs(high))
    reach = span * (REACH / 4 if share else REACH)
    left, right = max(arrays.min(), low - reach), min(arrays.max(), high + reach)
    margin = 0.04 * max(right - left, span)
    view = np.array([left - margin, right + margin])
    return np.exp(view.clip(-200, 200)) if scale.ratio else view


def _as_ratios(rows: Any) -> SimpleNamespace:
    """Return lifts as the ratios that they are, to go on a logarithmic axis."""
    names = "observed", "estimate", "lower", "upper", "naive_lower", "naive_upper"
    return SimpleNamespace(**vars(rows) | {name: 1 + getattr(rows, name) for name in names})


def _sorted(rows: Any) -> Indices:
    """Return the rows by observed value, from the side that won."""
    return np.argsort(rows.observed * (1 if getattr(rows, "select", "") == "smallest" else -1), kind="stable")


def _ratio_axis(ax: Axes, left: float, right: float, lifts: bool) -> None:
    """Make the axis logarithmic, with plain numbers at round places."""
    from matplotlib import ticker

    ax.set_xscale("log")
    subs = (1,) if right / left > 1000 else (1, 2, 5) if right / left > 20 else (1, 1.5, 2, 3, 5, 7)
    ax.xaxis.set_major_locator(
        ticker.LogLocator(subs=subs) if right / left > 4 else ticker.MaxNLocator(8, steps=[1, 2, 5])
    )
    ax.xaxis.set_major_formatter((lambda x, _: f"{100 * (x - 1):+.6g}%") if lifts else "{x:g}")
    ax.xaxis.set_minor_locator(ticker.NullLocator())


def _state_cut_limits(ax: Axes, rows: Any, order: Indices, left: float, right: float) -> None:
    # Enough digits to tell the two ends of the axis apart, under a large offset too.
    spec = f".{5 + max(1, round(np.log10(abs(right) / (right - left) + 1)))}g"
    lifts = getattr(rows, "scale", Scale()).lift
    for i, (lower, upper) in enumerate(zip(rows.lower[order], rows.upper[order], strict=True)):
        for cut, edge, side, shift in ((lower < left, left, "left", 5), (upper > right, right, "right", -5)):
            if cut:
                whole = upper < left or lower > right
                ends = [lower, upper] if whole else [lower if shift > 0 else upper]
                text = ("" if whole else "to ") + " to ".join(
                    f"{end - 1:+.0%}" if lifts else format(end, spec) for end in ends
                )
                ax.annotate(
                    text,
                    (edge, i + 0.17),
                    (shift, 3),
                    textcoords="offset points",
                    ha=side,
                    fontsize="x-small",
                    color=CORRECTED,
                )


def shorten(label: str) -> str:
    """Cut the middle out of a long label, since labels often differ only at one end."""
    if len(label) <= LABEL_CHARACTERS:
        return label
    half = LABEL_CHARACTERS // 2
    return f"{label[:half]}…{label[1 - half :]}"
