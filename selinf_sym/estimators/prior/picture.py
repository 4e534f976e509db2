"""The prior of one row, for a typical item: as a table and as a plot."""

from typing import TYPE_CHECKING

import numpy as np

from ..._validate import Floats
from ...render import Table, escape_plot
from .centre import FEW
from .design import Design
from .fit import Fit
from .mixture import Mixture
from .samples import as_rates
from .shapes import KINDS, ZERO

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BINS, ERRORS_SHOWN = 61, 200


def _typical(fit: Fit) -> tuple[Mixture, Floats, Floats]:
    """Return the prior of an item with the median centre and spread, and all the items moved to those."""
    items, unit = fit.items, (fit.centre.unit * fit.centre.reach).item()
    middle = np.median(fit.x - unit * items.gap * items.weight)
    scale = unit * np.median(items.stretch / fit.centre.place(fit.x, fit.se).stretch)
    parts = []
    for family in fit.families:
        means, sds = middle + scale * family.location[0], scale * np.sqrt(family.variance[0].clip(0, 1e12))
        means[ZERO] = 0
        parts.append((np.exp(family.log_odds[0]) @ family.weights[0], means, sds))
    seen, factor = items.weight > 0.01, scale / items.stretch
    values, errors = middle + factor * items.gap, factor * np.sqrt(items.noise + items.doubt)
    return Mixture(*np.hstack(parts)), values[seen], errors[seen]


def _shown(fit: Fit, values: Floats) -> Floats:
    return as_rates(values)[0] if fit.rates else values


def findings(fit: Fit, design: Design) -> list[str]:
    """Return sentences on the prior's shape, and on what its centre and spread depend on."""
    chances = np.sum([np.bincount(it.kind, np.exp(it.log_odds[0]), len(KINDS)) for it in fit.families], 0)
    shapes = [
        f"{kind} {chance:.0%}"
        for chance, kind in sorted(zip(chances, KINDS, strict=True))[::-1]
        if chance >= 0.005
    ]
    found = [f"The chances of the prior's shapes are: {', '.join(shapes)}."] * (fit.x.size > FEW)
    centre, moves = fit.centre, []
    # For rates, a step of the angle is shown at the median rate.
    unit = centre.unit.item() * (as_rates(np.median(fit.x, keepdims=True))[1].item() if fit.rates else 1)
    if design.covariates is not None:
        slopes = unit * design.slopes(centre.regression.fitted[0])
        moves = [f"by {it:.3g} for a unit of {name}" for it, name in zip(slopes, design.names, strict=True)]
    if centre.trend.believed.item():
        moves.append(f"by {unit * np.log(2) * centre.trend.slope.item():.3g} as the standard error doubles")
    found += ["Each group has its own level."] * (design.codes is not None)
    found += [f"The centre moves {', and '.join(moves)}."] * bool(moves)
    if (power := fit.powers[0, 0]) >= 0.05:
        found.append(f"The spread grows as the standard error to the power {power:.2f}.")
    return found


def describe(fit: Fit, design: Design, quantity: str) -> Table:
    """Return the quantiles of the prior, and its chance of exactly 0."""
    prior = _typical(fit)[0]
    smooth = prior._replace(sds=np.maximum(prior.sds, 1e-9 * fit.se.min()))
    points = smooth.quantiles(0.025, 0.25, 0.5, 0.75, 0.975)
    # A quantile that falls on a point is found only nearly.
    values = _shown(fit, np.where(np.abs(points) < 1e-3 * np.median(fit.se), 0, points))
    columns = dict(zip(("2.5%", "25%", "median", "75%", "97.5%"), values[:, None], strict=True))
    formats = dict.fromkeys(columns, ".3g" if abs(values[2]) < 10 * np.ptp(values) else ".6g")
    columns["exactly 0"] = np.array([prior.weights @ ((prior.sds == 0) & (prior.means == 0))])
    title = f"The true {quantity} of a typical item, under the prior fitted to {fit.x.size}"
    return Table(columns, title, findings(fit, design), formats | {"exactly 0": ".0%"})


def draw_prior(fit: Fit, design: Design, quantity: str, ax: "Axes | None") -> "Axes":
    """Draw densities over common bins, so that a point of the prior is a tall bar."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(6.5, 4.5), layout="constrained")[1]
    prior, values, errors = _typical(fit)
    if not values.size:
        ax.set_title("No item has another beside it, so nothing is learnt of the prior", fontsize="medium")
        return ax
    (low, high), margin = np.quantile(values, [0.01, 0.99]), 1.5 * np.median(errors)
    edges = np.linspace(low - margin, high + margin, BINS + 1)
    edges = np.unique(edges.clip(0, np.pi / 2)) if fit.rates else edges
    errors = np.quantile(errors, (np.arange(ERRORS_SHOWN) + 0.5) / ERRORS_SHOWN)
    coarse = edges[:: 1 if values.size > 1000 else 2 if values.size > 100 else 4]
    shown, bars = _shown(fit, edges), _shown(fit, coarse)
    observed = np.histogram(values, coarse)[0] / values.size / np.diff(bars)
    predicted = -np.diff(prior.above(edges[:, None], errors).mean(axis=1)) / np.diff(shown)
    density = -np.diff(prior.above(edges)) / np.diff(shown)
    ax.stairs(observed, bars, fill=True, color="#c9cdd3", label="Observed")
    ax.plot((shown[1:] + shown[:-1]) / 2, predicted, color="black", linewidth=1.2, label="Predicted")
    ax.stairs(density, shown, color="#1f5fa8", linewidth=1.6, label="Prior of the true values")
    # A point of the prior would flatten everything else.
    if density.max() > (top := 3 * max(observed.max(), predicted.max())):
        peak = density.argmax()
        text = f"  {density[peak] * np.diff(shown)[peak]:.0%} in this bar"
        ax.annotate(text, (shown[peak + 1], 0.62 * top), color="#1f5fa8", fontsize="small")
        ax.set_ylim(0, top)
    moved = design.codes is not None or design.covariates is not None or fit.powers.max() >= 0.05
    label = (
        f"{quantity}, moved to a typical item's" if moved or fit.centre.trend.believed.item() else quantity
    )
    ax.set(xlabel=escape_plot(label), ylabel="Density", yticks=[])
    ax.set_title("The prior, and how well it fits", fontsize="medium", pad=24)
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize="small", borderaxespad=0
    )
    ax.spines[["right", "top"]].set_visible(False)
    return ax
