"""The shrinkage factor of a spherical prior at one norm, by adaptive quadrature over the radius."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import spherical

MAX_ROUNDS, MAX_PANELS = 300, 5000
# A radius whose density is below exp(-DEPTH) of the peak ends the range.
DEPTH = 45.0
# The range of log r reaches down to the first, and up to the second above the flat prior's peak. Further
# out, rounding in -r^2/2 could hide a prior that grows as fast.
NEAREST, FURTHEST = -700.0, 12.0
# From this argument on, the Bessel functions have reached their limiting forms.
LARGEST_ARGUMENT = 1e150
DEGREE = 32

# The Clenshaw-Curtis rule includes the ends of a panel, so a peak or jump beside one is seen from both sides.
NODES = (chebyshev.chebpts2(DEGREE + 1) + 1) / 2
TO_SERIES = np.linalg.inv(chebyshev.chebvander(2 * NODES - 1, DEGREE))
_WEIGHTS = np.array([0 if k % 2 else 1 / (1 - k * k) for k in range(DEGREE + 1)]) @ TO_SERIES


def roughness(values: Floats) -> Floats:
    """Return the size of the last Chebyshev coefficients of values at the NODES: an estimate of the error."""
    return abs(values @ TO_SERIES[-4:].T).sum(axis=-1)


class _Panels(NamedTuple):
    """Intervals of log(r / middle). At their nodes: r, the log density less its Gaussian, the factor."""

    left: Floats
    right: Floats
    r: Floats
    rest: Floats
    factor: Floats


def _extension(low: float, high: float, inward: bool, outward: bool, floor: float) -> Floats:
    """Return the starts and ends of the panels that lengthen the range."""
    if (inward and low <= floor) or (outward and high >= FURTHEST):
        raise ValueError(
            "log_prior gives no proper posterior: exp(log_prior(r)) r^(p - 1) exp(-r^2/2) must be positive "
            f"somewhere and integrable at {'0' if low <= floor else 'infinity'}."
        )
    return np.array([(max(2 * low, floor), low)] * inward + [(high, min(2 * high, FURTHEST))] * outward).T


def _log_density(panels: _Panels, norm: float) -> tuple[Floats, float]:
    """Return the log density less its largest value, and the rounding that the prior leaves in it."""
    # Measured from the mode, the Gaussian keeps its digits even if the prior holds r far from the norm.
    mode = norm
    for _ in range(3):
        height = np.fmax(panels.rest + spherical.gaussian.value(panels.r, mode, norm), -np.inf)
        top = height.argmax()
        mode = panels.r.flat[top]
    return height - height.flat[top], abs(panels.rest.flat[top]) * 2.0**-49


def shrinkage(log_prior: Callable[[Floats], Floats], p: int, norm: float, rtol: float) -> float:
    """Return the posterior mean divided by x, splitting the panels whose error matters."""
    middle = math.hypot(norm, math.sqrt(p))

    def evaluate(left: Floats, right: Floats) -> _Panels:
        r = middle * np.exp(left[:, None] + (right - left)[:, None] * NODES)
        reach = np.minimum(r, LARGEST_ARGUMENT / norm) if norm else r
        log_scaled, ratio = spherical.bessel.value(p / 2 - 1, reach * norm)
        return _Panels(
            left, right, r, log_prior(r) + spherical.volume.value(p, r, log_scaled), ratio * reach * r
        )

    # A flat prior gives a peak of width 1 in r, if floats can resolve that. Panels lengthen away from it.
    near = np.array([1.0, 2, 4, 6, 9, 13]) / min(middle, 1e14)
    away = np.append(near, [v for v in (1e-6, 1e-3, 0.1, 0.5, 1, 2, 4, 8, 16) if v > near[-1]])
    edges = np.concatenate([-away[::-1], [0], np.log1p(near)])
    panels = evaluate(edges[:-1], edges[1:])
    for _ in range(MAX_ROUNDS):
        left, right, _, _, factor = panels
        height, noise = _log_density(panels, norm)
        first, last = left.argmin(), right.argmax()
        inward, outward = (not end < -DEPTH for end in (height[first, 0], height[last, -1]))
        if inward or outward:
            starts, ends = _extension(left[first], right[last], inward, outward, NEAREST - math.log(middle))
            kept = np.ones(left.size, dtype=bool)
        else:
            mass = np.exp(height) * (right - left)[:, None]
            total = (mass @ _WEIGHTS).sum()
            mean = ((mass * factor) @ _WEIGHTS).sum() / total
            # An error in a panel's mass matters as far as the factor there differs from its mean.
            off = factor - mean
            error = roughness(mass) * abs(off).max(axis=1) + roughness(mass * off)
            allowed = rtol * mean * total
            if error.sum() <= allowed:
                if noise > 1 and abs(off[height >= -noise]).max() > rtol * mean:
                    break
                return float(mean)
            kept = error <= max(allowed / (2 * error.size), error.max() / 1e6)
            cuts = left[~kept] / 2 + right[~kept] / 2
            starts, ends = np.append(left[~kept], cuts), np.append(cuts, right[~kept])
        if left.size > MAX_PANELS:
            break
        pairs = zip(panels, evaluate(starts, ends), strict=True)
        panels = _Panels(*(np.concatenate([old[kept], new]) for old, new in pairs))
    raise PrecisionError(
        f"the posterior mean at the norm {norm:g} did not converge to {rtol:g}: log_prior is too rough, or "
        "too large there to be known that well."
    )
