"""The default estimate: posterior means under a smooth prior that is fitted with each item's own error.

Error that all the items share cannot mislead their ranking, so it must not drive the shrinkage.
"""

from dataclasses import dataclass

import numpy as np

from ..._validate import Floats, Indices
from ...estimators import fit_prior, prior_means
from ...model import Estimates


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posteriors of the items in `data`, for each row of their values `x`."""

    data: Estimates
    x: Floats

    def mean(self, index: Indices) -> Floats:
        """Return the posterior means of the items at `index`, of shape (draws, k)."""
        own, codes = self.data.noise.own_errors(), self.data.codes
        means = np.take_along_axis(self.x, index, -1)
        for group in np.unique(codes[index]) if own is not None else ():
            members, inside = np.flatnonzero(codes == group), codes[index] == group
            places = members.searchsorted(index) * inside
            means[inside] = prior_means(self.x[:, members], own[members], places)[inside]  # type: ignore[index]
        return means

    def mixture(self, index: Indices) -> tuple[Floats, Floats, Floats]:
        """Return the weights, means and standard deviations of normal components: here one, as wide as the
        error.
        """
        return np.ones((*index.shape, 1)), self.mean(index)[..., None], self.data.se[index][..., None]

    def replication(self, index: Indices, new_se: Floats, alpha: float) -> Floats:
        """Return the chance that a new estimate of each item at `index` is significant with the same sign."""
        se, own = self.data.se, self.data.noise.own_errors()
        own = se if own is None else own
        shared = se.max() * np.sqrt(max(np.mean((se / se.max()) ** 2 - (own / se.max()) ** 2), 0))
        chosen = np.take_along_axis(self.x, index, -1)
        return fit_prior(self.x, own).replication_power(chosen, own[index], new_se, alpha, shared_se=shared)

    @property
    def note(self) -> str:
        """One sentence on what the estimates are."""
        if self.data.noise.own_errors() is None:
            return (
                "Estimates are the observed values, since the covariance leaves some item no error of "
                "its own."
            )
        return "Estimates are posterior means under a smooth prior fitted to all the items."


def posterior(data: Estimates, arms: Floats | None = None) -> Posterior:
    """Return the items' posteriors. `arms`, with a row for each data set, replaces `data.arms.x`."""
    return Posterior(data, data.x[None] if arms is None else data.competing(arms))
