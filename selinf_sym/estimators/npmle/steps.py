"""The two kinds of Newton step: on the weights of fixed atoms, and on atoms and weights together.

Both raise mean(log density) - sum(weights), whose maximum over nonnegative weights has them sum to 1.
"""

import numpy as np

from ..._validate import Floats
from ...kernels import mixture
from .sample import FAR, Sample, likelihood

# While no density falls by more than this share, log(1 + r) >= r - r^2 and a Newton step is sure to gain.
SAFE_FALL = 0.6
# Close atoms make the curvature singular, and nodes with negative shares can leave it just indefinite.
RIDGES = (1e-12, 1e-10, 1e-8, 1e-6, 1e-3, 1)
NEWTON_STEPS = 12


def reweigh(
    sample: Sample, atoms: Floats, weights: Floats, slope: Floats, before: Floats, density: Floats
) -> Floats:
    """Return better nonnegative weights for some of the atoms, and update `density` to match.

    `slope` is the true one from when the density was `before`. The sample only has to tell how it changes.
    """
    from scipy.linalg.lapack import dpotrf, dtrtrs
    from scipy.optimize import nnls

    items = sample.near(atoms)
    share = sample.share[items]
    ratio = likelihood(sample.x[items] - atoms[:, None], sample.se[items]) / density[items]
    slope = slope + ratio @ (share * (1 - density[items] / before[items]))
    curvature = (ratio * share) @ ratio.T
    scale = np.sqrt(np.abs(curvature.diagonal())) + 1e-100
    curvature /= scale * scale[:, None]
    for ridge in RIDGES:
        curvature.flat[:: atoms.size + 1] = 1 + ridge
        root, failed = dpotrf(curvature)
        if not failed:
            break
    else:
        return weights
    target = root @ (weights * scale) + dtrtrs(root, slope / scale, trans=1)[0]
    step = nnls(root, target, maxiter=30 * atoms.size)[0] / scale - weights
    change = step @ ratio
    fall, length = -change.min(initial=0), 1.0
    if fall > 0.95 or (fall > SAFE_FALL and not slope @ step > share @ (change - np.log1p(change))):
        length = SAFE_FALL / fall
    density[items] *= 1 + length * change
    return weights + length * step


def polish(sample: Sample, atoms: Floats, weights: Floats) -> tuple[Floats, Floats] | None:
    """Return the stationary mixture near this one, or None if Newton's method does not lead there.

    The unknowns are each atom's weight and first moment, in which the density is nearly linear.
    """
    from scipy.linalg.lapack import dposv

    unit, last = sample.se.min(), np.inf
    for _ in range(NEWTON_STEPS):
        size = 2 * atoms.size
        z = ((sample.x - atoms[:, None]) / sample.se).clip(-FAR, FAR)
        terms = mixture.derivatives.value(z, unit / sample.se)
        ratios = np.concatenate(terms, axis=1).reshape(len(z), 3, -1)
        ratios /= weights @ terms[0]
        sums, columns = ratios @ sample.share, ratios[:, :2].reshape(size, -1)
        curvature = (columns * sample.share) @ columns.T
        sums[:, 0] -= 1
        curvature.flat[size + 1 :: 2 * size + 2] += np.abs(sums[:, 2]) / weights
        slope = sums[:, :2].ravel()
        _, step, failed = dposv(curvature, slope)
        gain, moved = step @ slope, weights + step[::2]
        if failed or not gain < last:
            break
        if moved.min() <= 0 < moved.max():
            kept = np.arange(atoms.size) != (moved / weights).argmin()
            atoms, weights, last = atoms[kept], weights[kept], np.inf
            continue
        atoms, weights, last = atoms + unit * step[1::2] / moved, moved, gain
        if not (weights.min() > 0 and (atoms[1:] > atoms[:-1]).all()):
            break
        if gain < 1e-14 * weights.min():
            return atoms, weights
    return None
