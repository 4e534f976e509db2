"""The posterior of the normal prior's scale tau under a flat hyperprior, as a quadrature rule."""

from typing import NamedTuple

import numpy as np

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import conjugate
from ._inputs import chunks

# The rule leaves out where the density is below exp(-DEPTH) of its peak.
DEPTH = 36.0
# With tau = base sinh(u) the density is even and analytic in u, so the trapezoid rule converges
# geometrically. These two limits, on its step and on the second differences of the log density near a peak,
# each keep its error near 1e-15.
LONGEST_STEP, SHARPEST_BEND = 1 / 8, 0.4
# No rise or fall of the log density is narrower than this, so a first grid of this step sees every peak.
FIRST_STEP = 0.75
FEWEST_STEPS = 12
MAX_PASSES = 40


class Priors(NamedTuple):
    """Normal priors with their posterior weights, one row for each data set and one column for each node."""

    weight: Floats
    tau: Floats
    centre: Floats
    centre_sd: Floats


class Evidence:
    """Rows of data, scaled so that no square overflows. If the prior mean is not `free` it is zero."""

    def __init__(self, x: Floats, se: Floats, free: bool) -> None:
        self.free, self.count, self.se = free, 1, se
        self.x, self.within = x, np.zeros((len(x), 1))
        if se.shape[1] < x.shape[1]:
            # With one standard error, the mean and the sum of squares are sufficient.
            self.count, self.x = x.shape[1], x.mean(axis=1, keepdims=True)
            self.within = np.square(x - self.x).sum(axis=1, keepdims=True)

    def at(self, tau: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log evidence for each tau, and the mean and standard deviation of the prior mean."""
        total, logs, squares, centre = np.zeros((4, *tau.shape))
        for nodes in chunks(tau.shape[1], self.x.size, 2**16):
            precision = conjugate.precision.value(self.se[:, None], tau[:, nodes, None])
            total[:, nodes] = precision.sum(axis=2)
            logs[:, nodes] = np.log(precision).sum(axis=2)
            if self.free:
                centre[:, nodes] = np.vecdot(precision, self.x[:, None]) / total[:, nodes]
            squares[:, nodes] = np.vecdot(precision, np.square(self.x[:, None] - centre[:, nodes, None]))
        squares = self.count * squares + self.within * total
        total *= self.count
        log_evidence = conjugate.log_evidence.value(total, self.count * logs, squares, float(self.free))
        return log_evidence, centre, self.free / np.sqrt(total)


def integrate_tau(evidence: Evidence, spread: Floats) -> Priors:
    """Return the rule for each row. `spread` is a column that bounds the row's values and standard errors."""
    p = evidence.count * evidence.x.shape[1]
    # Below the standard error of the prior mean nothing depends on tau. A known mean leaves no such floor.
    base = evidence.se.min(axis=1, keepdims=True) / np.sqrt(p) * (1 if evidence.free else 1e-13)
    # Beyond the spread, the density of u falls as exp(-(p - 1 - free) u).
    high = np.arcsinh(spread / base) + 1.5 + DEPTH / (p - 1 - evidence.free)
    low = np.zeros_like(high)
    steps = max(FEWEST_STEPS, int(high.max() / FIRST_STEP))
    for _ in range(MAX_PASSES):
        step = (high - low) / steps
        u = low + step * np.arange(steps + 1)
        tau = base * np.sinh(u)
        height, centre, centre_sd = evidence.at(tau)
        height += np.logaddexp(u, -u)
        height = np.fmax(height - height.max(axis=1, keepdims=True), -1e300)
        rise = np.diff(np.concatenate([height[:, 1:2], height, height[:, -2:-1]], axis=1))
        bend = abs(np.diff(rise))
        # A peak between nodes stands above them by less than the second difference there.
        peak = (rise[:, :-1] >= 0) & (rise[:, 1:] <= 0) & (height + bend > -DEPTH)
        sharpest = np.where(peak | (height > -5), bend, 0).max(axis=1, keepdims=True)
        wanted = np.minimum(LONGEST_STEP, step * np.sqrt(SHARPEST_BEND / sharpest))
        if (step <= wanted).all():
            weight = np.exp(height)
            weight[:, 0] /= 2
            return Priors(weight / weight.sum(axis=1, keepdims=True), tau, centre, centre_sd)
        kept = peak | (height > -DEPTH)
        first, last = kept.argmax(axis=1)[:, None] - 1, steps + 1 - kept[:, ::-1].argmax(axis=1)[:, None]
        low, high = low + step * np.maximum(first, 0), low + step * np.minimum(last, steps)
        steps = max(FEWEST_STEPS, int(((high - low) / np.maximum(0.85 * wanted, step / 8)).max()) + 1)
    raise PrecisionError("the integral over tau did not converge.")
