"""A figure as numbers, which can be listed or drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np

from ...render import Table


@dataclass(frozen=True, eq=False)
class Curve:
    """A line, with the standard errors of y if it was simulated."""

    label: str
    colour: str
    x: Any
    y: Any
    se: Any = None
    style: str = "-"


@dataclass(frozen=True, eq=False)
class Panel:
    """Curves on one pair of axes, with dotted lines at the positions given."""

    title: str
    curves: Sequence[Curve]
    vertical: float | None = None
    horizontal: float | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """The panels of one figure."""

    title: str
    notes: Sequence[str]
    x_label: str
    y_label: str
    panels: Sequence[Panel]
    x_scale: str = "linear"
    y_scale: str = "linear"
    y_limits: tuple[float, float] | None = None

    def to_table(self) -> Table:
        """Return a row for each point."""
        rows = [
            (panel.title, curve.label, x, y, None if curve.se is None else curve.se[place])
            for panel in self.panels
            for curve in panel.curves
            for place, (x, y) in enumerate(zip(curve.x, curve.y, strict=True))
        ]
        names = ("panel", "curve", self.x_label, self.y_label, "se")
        return Table(dict(zip(names, zip(*rows, strict=True), strict=True)), self.title, self.notes)

    def plot(self) -> Any:
        """Return the Matplotlib figure. It is not registered with pyplot, so it needs no closing."""
        from matplotlib.figure import Figure

        count = len(self.panels)
        rows = 1 if count < 4 else 2
        columns = -(-count // rows)
        figure = Figure(figsize=(7.5 if count == 1 else 11, 1.2 + 3.3 * rows), layout="constrained")
        figure.suptitle(self.title)
        for place, panel in enumerate(self.panels):
            ax = figure.add_subplot(rows, columns, place + 1, sharey=figure.axes[0] if place else None)
            self._draw(ax, panel)
            if count > 1:
                ax.set_title(f"({ascii_lowercase[place]}) {panel.title}", size="medium")
        if len({tuple(curve.label for curve in panel.curves) for panel in self.panels}) == 1:
            handles, labels = ax.get_legend_handles_labels()
            figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
        else:
            for ax in figure.axes:
                ax.legend(frameon=False)
        return figure

    def _draw(self, ax: Any, panel: Panel) -> None:
        for curve in panel.curves:
            ax.plot(curve.x, curve.y, curve.style, color=curve.colour, label=curve.label, linewidth=1.4)
            if curve.se is not None:
                band = curve.y + np.outer([-2, 2], curve.se)
                ax.fill_between(curve.x, *band, color=curve.colour, alpha=0.15, linewidth=0)
        for position, line in ((panel.vertical, ax.axvline), (panel.horizontal, ax.axhline)):
            if position is not None:
                line(position, color="0.3", linestyle=":", linewidth=1)
        ax.set(xlabel=self.x_label, ylabel=self.y_label, xscale=self.x_scale, yscale=self.y_scale)
        if self.y_limits:
            ax.set_ylim(self.y_limits)
        if self.x_scale == "asinh":
            ax.set(xticks=[0, 1, 10, 100, 1000], xlim=(0, panel.curves[0].x[-1]))
            ax.minorticks_off()
        for axis, scale in ((ax.xaxis, self.x_scale), (ax.yaxis, self.y_scale)):
            if scale != "linear":
                axis.set_major_formatter("{x:g}")
        ax.spines[["top", "right"]].set_visible(False)
