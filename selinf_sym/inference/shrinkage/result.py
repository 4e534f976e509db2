"""What `shrink` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

import numpy as np

from ..._validate import Floats, Indices, Mask, finite, integer, public, require, scalar
from ...estimators.prior import Mixture, Prior
from ...model.labels import sort_keys
from ...render import Table
from ..results.base import Result
from . import top as choosing
from .posteriors import Posterior, posterior

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Shrinkage(Result):
    """Corrected estimates for all the items. Every array is in the order of the input.

    Ratios are given as ratios, with `se` and `sd` for their logarithms.

    Attributes
    ----------
    index, label, group, rank
        Each item's position in the input, its label, its group if there are groups, and its estimate's rank.
    observed, se
        Its uncorrected estimate and standard error, as a difference if there is a control.
    estimate, sd, lower, upper
        Its corrected estimate, the posterior's root mean square distance from that, and its interval.
    false_sign_rate
        The chance that its likelier sign is wrong. A true value of exactly 0 has neither sign.
    prior : Prior
        The fitted prior, which prints and plots. With a control, it is that of the arms.
    alpha, select, top, fdr, within
        As passed to `shrink`.
    title, guarantee, notes
        What was computed, what is known of its coverage, and what else a reader should know.
    """

    estimate: Floats
    sd: Floats
    lower: Floats
    upper: Floats
    false_sign_rate: Floats
    prior: Prior | None
    alpha: float
    select: str
    top: float | None
    fdr: float | None
    within: bool
    _posterior: Posterior
    _chances: dict[bytes, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.top is not None:
            self.pick(self.top, self.fdr)

    def _places(self, name: str, top: float) -> tuple[Indices, Indices]:
        """Return each item's contest, and the number of places in each."""
        codes = self._posterior.data.codes * self.within
        sizes = np.bincount(codes)
        if 0 < scalar(name, finite(name, top)) < 1:
            return codes, np.maximum(np.rint(top * sizes), 1).astype(np.intp)
        return codes, np.full(sizes.size, integer(name, top, 1, int(sizes.max())))

    @public
    def probability_top(self, k: float) -> Floats:
        """Return each item's chance of being among the k truly best. A k below 1 is a share of the items."""
        codes, places = self._places("k", k)
        if (key := places.tobytes()) not in self._chances:
            source, index = self._posterior, np.arange(len(self))
            # What a contest's items all share, such as their control's error, has no part in their order.
            if (base := source.data.baseline) and (self.within or source.data.groups is None):
                source, index = posterior(base.arms), base.kept
            law = Mixture(*(it[0] for it in source.summaries(index[None], lambda law, widened: widened)))
            law = law.times(1.0 if self.select == "largest" else -1.0)
            self._chances[key] = choosing.probability_top(law, codes, places)
        return self._chances[key].copy()

    @public
    def pick(self, top: float, fdr: float | None = None) -> Mask:
        """Return a mask of at most `top` items, the likeliest to be among the `top` truly best.

        With `fdr`, it stops before the expected share of the picks that are not among them passes that.
        """
        rate = finite("fdr", 1 if fdr is None else fdr)
        require("fdr", rate, (rate > 0) & (rate <= 1), "above 0 and at most 1")
        places, ties = self._places("top", top), sort_keys(self.label)
        return choosing.pick(self.probability_top(top), ties, *places, scalar("fdr", rate))

    def _numbers(self) -> dict[str, Floats]:
        numbers = {"estimate": self.estimate, "sd_log" if self.scale.ratio else "sd": self.sd}
        numbers |= {"lower": self.lower, "upper": self.upper, "false_sign_rate": self.false_sign_rate}
        if self.top is None:
            return numbers
        return numbers | {
            "probability_top": self.probability_top(self.top),
            "picked": cast(Floats, self.pick(self.top, self.fdr)),
        }

    @public
    def to_table(self) -> Table:
        table = super().to_table()
        table.formats |= {"sd_log": ".3g", "false_sign_rate": ".3f", "probability_top": ".3f"}
        if self.top is not None:
            table.columns["picked"] = ["yes" if it else "no" for it in table.columns["picked"]]
        return table

    @public
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw observed against corrected values, and return those axes. A new figure shows the prior too."""
        from .plot import draw_shrinkage

        return draw_shrinkage(self, self.estimate, (self.lower, self.upper), self.prior, ax)
