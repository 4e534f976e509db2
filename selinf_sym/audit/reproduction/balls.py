"""Chapter 3: the coverage of balls around the selected values. Nothing here is simulated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...bounds import coverage, coverage_bound, radius
from ...render import Number, Table
from .chart import Chart, Curve, Panel
from .comparison import AGREES, DIFFERS, CellValue, Recomputed, compare
from .printed import Cell, printed_cells, ramp

LEVEL = 0.95
# The library's names for the dissertation's four radii.
RADII = {"exact": "tied", "app": "cubature", "crude": "cube", "naive": "naive"}
_READ_AS = {
    "3.2": "One mean is printed as 0.7 where other tables have 0.75; it is kept.",
    **dict.fromkeys(("3.4", "3.9"), "The split into zeros and signals is not printed; it is taken as even."),
    **dict.fromkeys(
        ("3.7", "3.10"),
        "The split into zeros and signals is not printed; it is taken as even. The last two rows are printed "
        "with 20 means, and are continued to 50.",
    ),
}
NORMS = np.sinh(np.linspace(0, np.arcsinh(2000), 23))
_NORM_NOTE = (
    "The text gives neither the direction of theta nor the values drawn. The direction (1, ..., p) is "
    "inferred from Table 4.1, which it fits; the other values are our choice. The dotted line is the "
    "nominal 0.95."
)
# For each of Figures 3.4 to 3.6: k, the p of each panel and the orders m.
CUBATURES = {
    "3.4": (2, (3, 5, 10, 20), (0, 1, 2, 5, 10, 20)),
    "3.5": (3, (5, 10, 20, 50), (0, 1, 2, 5, 8)),
    "3.6": (5, (10, 20, 50), (0, 1, 2, 5, 8)),
}
_ORDER_COLOURS = ("tab:red", "tab:blue", "tab:green", "tab:orange", "tab:purple", "gold")


def ball_table(number: str, seed: int) -> Recomputed:
    """Return one of Tables 3.1 to 3.10, and its printed radii beside ours."""
    cells = printed_cells(number)
    values = [CellValue.frequency(float(coverage(cell.means(), cell.k, float(cell.h)))) for cell in cells]
    first = cells[0]
    title = f"Table {number}: coverage of the ball for p = {first.p}, k = {first.k}, m = {first.m}"
    notes = [f"Ours is the exact coverage at the printed radius h. {_READ_AS.get(number, '')}".strip()]
    return compare(title, notes, cells, values, radii=_radii(number, cells))


def _radii(number: str, cells: Sequence[Cell]) -> Table:
    p, k, m = cells[0].p, cells[0].k, cells[0].m
    printed = {cell.method: cell.h for cell in cells}
    ours = [float(radius(p, k, method=RADII[name], m=m if name == "app" else None)) for name in printed]
    proved = float(radius(p, k))
    columns = {
        "radius": [*printed, "ours"],
        "method": [*(RADII[name] for name in printed), "proved"],
        "printed": [*map(Number, printed.values()), None],
        "recomputed": [*ours, proved],
        "verdict": [*map(_radius_verdict, printed.values(), ours), None],
        "worst found": coverage_bound(p, k, [*map(float, printed.values()), proved], method="attained"),
    }
    note = (
        "A radius agrees if ours rounds to it; some were rounded up to a multiple of 0.01 or 0.05. The worst "
        "coverage is the least at the printed radius, for any number of means far ahead of a tied rest."
    )
    return Table(columns, f"The radii of Table {number}", [note], dict.fromkeys(columns, ".4f"))


def _radius_verdict(printed: str, ours: float) -> str:
    if float(printed) == round(ours, 2):
        return AGREES
    return (
        "rounded up" if any(np.isclose(float(printed), np.ceil(ours * n) / n) for n in (100, 20)) else DIFFERS
    )


def winner_figure(number: str, seed: int) -> Chart:
    """Return Figure 3.1."""
    panel = _naive_panel("k = 1", {f"p = {p}": (p, 1) for p in (2, 3, 5, 10, 25, 100)})
    title = f"Figure {number}: coverage of the naive interval for the winner"
    return Chart(
        title, [_NORM_NOTE], "norm of theta", "coverage", [panel], x_scale="asinh", y_limits=(0, 1.02)
    )


def naive_figure(number: str, seed: int) -> Chart:
    """Return Figure 3.2."""
    panels = [
        _naive_panel("k = 2", {f"p = {p}": (p, 2) for p in (3, 5, 10, 25, 50, 100)}),
        _naive_panel("p = 100", {f"k = {k}": (100, k) for k in (1, 5, 25, 40, 75)}),
    ]
    title = f"Figure {number}: coverage of the naive ball"
    return Chart(
        title, [_NORM_NOTE], "norm of theta", "coverage", panels, x_scale="asinh", y_limits=(0, 1.02)
    )


def _naive_panel(title: str, cases: dict[str, tuple[int, int]]) -> Panel:
    curves = []
    for place, (label, (p, k)) in enumerate(cases.items()):
        h = radius(p, k, method="naive")
        curves.append(Curve(label, f"C{place}", NORMS, [coverage(ramp(p, norm), k, h) for norm in NORMS]))
    return Panel(title, curves, horizontal=LEVEL)


def radius_figure(number: str, seed: int) -> Chart:
    """Return Figure 3.3."""
    sizes = np.unique(np.geomspace(3, 100, 30).round().astype(int))
    styles = {
        "cube": ("crude (3.9)", "tab:red", "-"),
        "tied": ("exact for equal means (3.46)", "black", "-"),
        "proved": ("proved (added)", "tab:blue", "--"),
    }
    curves = [
        Curve(label, colour, sizes, [radius(p, 2, method=method) for p in sizes], style=style)
        for method, (label, colour, style) in styles.items()
    ]
    note = (
        "The range of p is our choice. The exact radius is too small where, as at p = 3, equal means are "
        "not the worst case. The library's default, which is valid for all means, is added."
    )
    return Chart(
        f"Figure {number}: radius for 95% coverage of k = 2 means",
        [note],
        "p",
        "radius h",
        [Panel("k = 2", curves)],
    )


def cubature_figure(number: str, seed: int) -> Chart:
    """Return one of Figures 3.4 to 3.6."""
    k, sizes, orders = CUBATURES[number]
    h = np.linspace(0, k + 3, 12 * (k + 3) + 1)
    styles: list[tuple[str, str, str, dict[str, Any]]] = [
        (f"m = {m}", colour, "-", {"method": "cubature", "m": m})
        for m, colour in zip(orders, _ORDER_COLOURS, strict=False)
    ]
    if k == 2:
        styles.append(("exact", "black", "--", {"method": "tied"}))
    else:
        styles.append(("crude (3.9)", "black", "-", {"method": "cube"}))
        styles.append(("exact (added)", "grey", "--", {"method": "tied"}))
    panels = [
        Panel(
            f"p = {p}",
            [
                Curve(name, colour, h, coverage_bound(p, k, h, **how), style=style)
                for name, colour, style, how in styles
            ],
            horizontal=LEVEL,
        )
        for p in sizes
    ]
    note = (
        "The cubature of order m approximates the coverage at equal means, which is the curve marked "
        "exact. It is not a probability: it can exceed 1, and the plot is cut off at 1.5. The dotted line "
        "is 0.95."
    )
    title = f"Figure {number}: the cubature's coverage for k = {k}"
    return Chart(title, [note], "radius h", "coverage", panels, y_limits=(-0.03, 1.5))
