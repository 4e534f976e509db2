"""Mixtures of normal laws, which is what every posterior here is."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..._validate import Floats, Indices
from ...kernels import conjugate
from ...kernels import smooth_prior as kernels
from ...numerics.roots import solve_increasing

# Newton's method stops at a step of this share of a typical component's sd, which leaves about its square.
LAST_STEP = 0.01
# A quantile leaves out the components that weigh less than this share of its tail.
NEGLIGIBLE = 1e-6


class Mixture(NamedTuple):
    """A law for each item, with its components along the last axis. An sd of 0 is a point."""

    weights: Floats
    means: Floats
    sds: Floats

    @property
    def mean(self) -> Floats:
        # Measured from one component, the mean of values that agree is that value, however large.
        return self.means[..., -1] + np.vecdot(self.weights, self.means - self.means[..., -1:])

    @property
    def sd(self) -> Floats:
        gaps = self.means - self.mean[..., None]
        unit = np.vecdot(self.weights, abs(gaps) + self.sds)[..., None] + 1e-300
        # A component with no weight may be too far away to square.
        parts = (np.vecdot(self.weights * it, it) for it in (gaps / unit, self.sds / unit))
        return unit[..., 0] * np.sqrt(sum(parts))

    def times(self, factor: Floats | float) -> "Mixture":
        """Return the law of each variable times its factor."""
        each = np.asarray(factor)[..., None]
        return Mixture(self.weights, self.means * each, self.sds * abs(each))

    def above(self, level: Floats | float, noise: Floats | None = None) -> Floats:
        """Return the chance that each variable, with any independent normal noise added, exceeds a level."""
        sds = self.sds if noise is None else np.hypot(self.sds, noise[..., None])
        with np.errstate(over="ignore"):
            chances = kernels.above.value(np.asarray(level)[..., None] - self.means, sds + 5e-324)
        return np.vecdot(self.weights, np.where(sds > 0, chances, chances == 1)).clip(0, 1)

    def replicates(self, sign: Floats, new_se: Floats, alpha: float, shared: Floats | float = 0) -> Floats:
        """Return the chance that a new estimate is significant, two-sidedly at `alpha`, with this sign."""
        return self.times(np.where(sign < 0, -1.0, 1.0)).above(
            -ndtri(alpha / 2) * new_se, np.hypot(new_se, shared)
        )

    def quantiles(self, *shares: float) -> list[Floats]:
        """Return the points that have these shares below them. No component may be a point."""
        count, least = self.weights.shape[-1], NEGLIGIBLE * min(min(shares), 1 - max(shares))
        used = np.flatnonzero(self.weights.reshape(-1, count).max(axis=0) > least)
        law = Mixture(*(each.reshape(-1, count)[:, used] for each in self))
        # The standard deviation may owe everything to a far component of little weight, so it is no unit.
        mean, unit = law.mean, np.exp(np.vecdot(law.weights, np.log(law.sds)))
        law = Mixture(law.weights, (law.means - mean[:, None]) / unit[:, None], law.sds / unit[:, None])
        sd = np.sqrt(np.vecdot(law.weights, law.means**2 + law.sds**2))

        def root(share: float) -> Floats:
            def equation(t: Floats, rows: Indices) -> tuple[Floats, Floats]:
                weights, means, sds = law if rows.size == mean.size else (each[rows] for each in law)
                parts = conjugate.component.value(side * t[:, None], side * means, sds)
                tail, density = (np.vecdot(part, weights) for part in parts)
                probit = ndtri(tail.clip(1e-300, 1 - 1e-15))
                return side * probit - z, density / conjugate.component.value(probit, 0, 1)[1]

            # Cantelli's inequality brackets the root.
            z, side = ndtri(share), 1 if share < 0.5 else -1
            bracket = -sd / np.sqrt(share), sd / np.sqrt(1 - share)
            return solve_increasing(equation, z * sd, *bracket, rtol=1e-12, atol=LAST_STEP, what="a limit")

        return [(mean + unit * root(share)).reshape(self.weights.shape[:-1]) for share in shares]
