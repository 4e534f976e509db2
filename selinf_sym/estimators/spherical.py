"""The posterior mean under any spherically symmetric prior."""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import spherical
from ._inputs import observations

RTOL = 1e-12
# The log density is of the size of p log p, and its rounding is noise in every weight.
RTOL_PER_ITEM = 1e-14
MAX_NORM = 1e250
MAX_ROUNDS, MAX_PANELS = 900, 5000
# A radius whose density is below exp(-DEPTH) of the peak ends the range.
DEPTH = 45.0
# From this argument on, the Bessel functions have reached their limiting forms.
LARGEST_ARGUMENT = 1e150
DEGREE = 32

LogPrior = Callable[[Floats], ArrayLike]


def _clenshaw_curtis(degree: int) -> Floats:
    """Return the weights on [0, 1] for the extrema of a Chebyshev polynomial."""
    integrals = [0 if k % 2 else 1 / (1 - k * k) for k in range(degree + 1)]
    return np.linalg.solve(chebyshev.chebvander(chebyshev.chebpts2(degree + 1), degree).T, integrals)


# The rule includes the ends of a panel, so a narrow peak or a jump beside one is seen from both sides.
_NODES = (chebyshev.chebpts2(DEGREE + 1) + 1) / 2
_WEIGHTS = _clenshaw_curtis(DEGREE)
# The difference from the rule on every second node estimates the error.
_ERROR = _WEIGHTS.copy()
_ERROR[::2] -= _clenshaw_curtis(DEGREE // 2)


class _Radial:
    """The posterior of the radius for one prior in p dimensions."""

    def __init__(self, log_prior: LogPrior, p: int) -> None:
        self.log_prior, self.p, self.rtol = log_prior, p, max(RTOL, RTOL_PER_ITEM * p)

    def _prior(self, r: Floats) -> Floats:
        given = np.asarray(self.log_prior(r.flatten()))
        if given.dtype.kind not in "fiu" or given.shape not in ((), (r.size,)):
            raise TypeError(
                f"log_prior must return one real number for each radius in an array, got {given.dtype} of "
                f"shape {given.shape}."
            )
        values = np.broadcast_to(given, r.size)
        if not (good := values < np.inf).all():
            raise ValueError(
                f"log_prior must be a number or -inf, got {values[~good][0]} at the radius {r.ravel()[~good][0]}: "
                "take logarithms before powers can overflow."
            )
        return values.reshape(r.shape)

    def _panels(self, norm: float, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """Return the log density and the factor on each sphere, at the nodes of panels in log(r / middle)."""
        v = left[:, None] + (right - left)[:, None] * _NODES
        middle = math.hypot(norm, math.sqrt(self.p))
        r, offset = middle * np.exp(v), middle * np.expm1(v) + self.p / (middle + norm)
        reach = np.minimum(r, LARGEST_ARGUMENT / norm) if norm else r
        log_scaled, ratio = spherical.bessel.value(self.p / 2 - 1, reach * norm)
        height = self._prior(r) + spherical.log_likelihood.value(self.p, r, offset, log_scaled)
        return height, ratio * reach * r

    def factor(self, norm: float) -> float:
        """Return the shrinkage factor at one norm, splitting the panels whose error matters."""
        middle = math.hypot(norm, math.sqrt(self.p))
        # A flat prior gives a peak of width 1 in r. Panels double in length away from it.
        near = np.array([1.0, 2, 4, 6, 9, 13]) / middle
        away = np.append(near, [v for v in (1e-6, 1e-3, 0.1, 0.5, 1, 2, 4, 8, 16) if v > near[-1]])
        edges = np.concatenate([-away[::-1], [0], np.log1p(near)])
        left, right = edges[:-1], edges[1:]
        height, value = self._panels(norm, left, right)
        for _ in range(MAX_ROUNDS):
            peak, first, last = height.max(), left.argmin(), right.argmax()
            inward, outward = (not end < peak - DEPTH for end in (height[first, 0], height[last, -1]))
            if inward or outward:
                starts, ends = self._extension(middle, left[first], right[last], inward, outward)
                kept = np.ones(left.size, dtype=bool)
            else:
                mass = np.exp(height - peak) * (right - left)[:, None]
                total = (mass @ _WEIGHTS).sum()
                mean = ((mass * value) @ _WEIGHTS).sum() / total
                # An error in a panel's mass matters as far as the factor there differs from its mean.
                error = abs(mass @ _ERROR) * abs(value - mean).max(axis=1) + abs(
                    mass * (value - mean) @ _ERROR
                )
                allowed = self.rtol * mean * total
                if error.sum() <= allowed:
                    return float(mean)
                kept = error <= max(allowed / (2 * error.size), error.max() / 1e6)
                cuts = left[~kept] / 2 + right[~kept] / 2
                starts, ends = np.append(left[~kept], cuts), np.append(cuts, right[~kept])
            if left.size > MAX_PANELS:
                break
            added = (starts, ends, *self._panels(norm, starts, ends))
            left, right, height, value = (
                np.concatenate([old[kept], new])
                for old, new in zip((left, right, height, value), added, strict=True)
            )
        raise PrecisionError(
            f"the posterior mean at the norm {norm:g} did not converge to {self.rtol:g}: log_prior is too rough, "
            "or too large to be known that well."
        )

    def _extension(self, middle: float, low: float, high: float, inward: bool, outward: bool) -> Floats:
        """Return the starts and ends of panels that lengthen the range, which float64 bounds."""
        floor, ceiling = -700 - min(math.log(middle), 0), 690 - math.log(middle)
        if (inward and low <= floor) or (outward and high >= ceiling):
            raise ValueError(
                f"the posterior has no finite positive mass as the radius tends to {'0' if low <= floor else 'infinity'}: "
                f"check that exp(log_prior(r)) r^{self.p - 1} exp(-r^2/2) is integrable."
            )
        return np.array([(max(2 * low, floor), low)] * inward + [(high, min(2 * high, ceiling))] * outward).T

    def factors(self, norms: Floats) -> Floats:
        """Return the factor at ascending norms: one by one if they are few, or else by interpolation."""
        if norms.size <= 2 * DEGREE:
            return np.array([self.factor(norm) for norm in norms.tolist()])
        place = np.arcsinh(norms)
        low, span = place[0], place[-1] - place[0]
        if not span:
            return np.full(norms.size, self.factor(float(norms[0])))
        logs = np.log([self.factor(norm) for norm in np.sinh(low + span * _NODES).tolist()])
        if np.isfinite(logs).all():
            series = chebyshev.chebfit(2 * _NODES - 1, logs, DEGREE)
            if abs(series[-4:]).max() <= self.rtol / 8:
                return np.exp(chebyshev.chebval(2 * (place - low) / span - 1, series))
        half = place.searchsorted(low + span / 2, side="right").clip(1, norms.size - 1)
        return np.append(self.factors(norms[:half]), self.factors(norms[half:]))


def spherical_bayes(x: ArrayLike, log_prior: LogPrior, se: ArrayLike = 1.0) -> Floats:
    """Return the posterior mean under a prior that depends only on the norm of theta / se.

    The mean is `x` times a factor, a ratio of two integrals over the radius. An adaptive rule finds the
    posterior's mode however narrow it is, and copes with jumps. It can miss a second, narrow mode.

    Parameters
    ----------
    x : array_like
        Observations along the last axis.
    log_prior : callable
        Takes an array of radii to the logarithm of the prior density at a point of that norm, up to a
        constant. It may be -inf, and the prior may be improper if the posterior is not.
    se : array_like
        The standard errors.

    Returns
    -------
    ndarray
        The estimates, in the shape of `x`, to a relative error of 1e-12 or 1e-14 p, whichever is larger.

    Examples
    --------
    The standard normal prior halves every value.

    >>> spherical_bayes([3, -1, 4], lambda r: -(r**2) / 2).round(12)
    array([ 1.5, -0.5,  2. ])
    """
    values, errors = observations(x, se, 1, "a spherical prior")
    if not callable(log_prior):
        raise TypeError(f"log_prior must be a function of the radius, got {log_prior!r}.")
    with np.errstate(all="ignore"):
        standard = abs(values) / errors
        largest = np.maximum(standard.max(axis=-1, keepdims=True), 1)
        if (largest > MAX_NORM).any():
            raise ValueError(
                f"x is {largest.max():.3g} standard errors from 0, past the limit of {MAX_NORM}."
            )
        standard /= largest
        standard *= standard
        norms, row = np.unique(largest[..., 0] * np.sqrt(standard.sum(axis=-1)), return_inverse=True)
        factors = _Radial(log_prior, values.shape[-1]).factors(norms)
    return factors[row].reshape(largest.shape) * values
