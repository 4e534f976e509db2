"""The shrinkage factor of a spherical prior at one norm, by adaptive quadrature over the radius."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import spherical
from ..numerics.chebyshev import chebyshev
from ..numerics.judging import bounded, refined
from .prior_scan import Scan

MAX_ROUNDS, MAX_PANELS = 300, 5000
# A radius whose density is below exp(-DEPTH) of the peak ends the range.
DEPTH = 45.0
# The range of log r reaches down to the first, and up to the second above the flat prior's peak. Further
# out, rounding in -r^2/2 could hide a prior that grows as fast.
NEAREST, FURTHEST = -700.0, 12.0
# From this argument on, the Bessel functions have reached their limiting forms.
LARGEST_ARGUMENT = 1e150

# The Clenshaw-Curtis rule includes the ends of a panel, so a peak or jump beside one is seen from both sides.
GRID = chebyshev(33, ends=True)


class _Panels(NamedTuple):
    """Intervals of log(r / middle). At their nodes: r, the log density less its Gaussian, and the factor.

    The last two come from the outputs of the Bessel kernel, which are kept too.
    """

    left: Floats
    right: Floats
    r: Floats
    rest: Floats
    factor: Floats
    log_scaled: Floats
    ratio: Floats


def _extension(low: float, high: float, inward: bool, outward: bool, floor: float) -> Floats:
    """Return the starts and ends of the panels that lengthen the range."""
    if (inward and low <= floor) or (outward and high >= FURTHEST):
        raise ValueError(
            "log_prior gives no proper posterior: exp(log_prior(r)) r^(p - 1) exp(-r^2/2) must be positive "
            f"somewhere and integrable at {'0' if low <= floor else 'infinity'}."
        )
    return np.array([(max(2 * low, floor), low)] * inward + [(high, min(2 * high, FURTHEST))] * outward).T


class _Posterior:
    """The posterior of the radius at one norm, on panels that are split and added until its mean is known."""

    def __init__(self, log_prior: Callable[[Floats], Floats], scan: Scan, p: int, norm: float) -> None:
        self.log_prior, self.p, self.norm, self.middle = log_prior, p, norm, math.hypot(norm, math.sqrt(p))
        # A flat prior gives a peak of width 1 in r, if floats can resolve that. Panels lengthen away from it.
        near = np.array([1.0, 2, 4, 6, 9, 13]) / min(self.middle, 1e14)
        away = np.append(near, [v for v in (1e-6, 1e-3, 0.1, 0.5, 1, 2, 4, 8, 16) if v > near[-1]])
        edges = np.concatenate([-away[::-1], [0], np.log1p(near)])
        self.panels = self._evaluate(edges[:-1], edges[1:])
        # The stretches of the scan that have not yet been given panels of their own.
        cuts = scan.cuts - math.log(self.middle)
        within = cuts[:-1] < FURTHEST
        self.unseen = np.array([cuts[:-1], np.minimum(cuts[1:], FURTHEST), scan.heights])[:, within]
        # The scaled Bessel function falls with r, so its value at the inner end bounds it.
        inner = self._reach(self.middle * np.exp(self.unseen[0]))
        self.unseen[2] += spherical.bessel.value(p / 2 - 1, inner * norm)[0]

    def _reach(self, r: Floats) -> Floats:
        return np.minimum(r, LARGEST_ARGUMENT / self.norm) if self.norm else r

    def _evaluate(self, left: Floats, right: Floats) -> _Panels:
        r = self.middle * np.exp(left[:, None] + (right - left)[:, None] * GRID.nodes)
        log_scaled, ratio = spherical.bessel.value(self.p / 2 - 1, self._reach(r) * self.norm)
        rest = self.log_prior(r) + spherical.volume.value(self.p, r, log_scaled)
        return _Panels(left, right, r, rest, ratio * self._reach(r) * r, log_scaled, ratio)

    def _replace(self, kept: np.ndarray | slice, starts: Floats, ends: Floats) -> None:
        pairs = zip(self.panels, self._evaluate(starts, ends), strict=True)
        self.panels = _Panels(*(np.concatenate([old[kept], new]) for old, new in pairs))

    def _log_density(self) -> tuple[Floats, float, float]:
        """Return the log density less its largest value, the radius of that, and the rest there."""
        # Measured from the mode, the Gaussian keeps its digits even if the prior holds r far from the norm.
        panels, mode = self.panels, self.norm
        for _ in range(3):
            height = np.fmax(panels.rest + spherical.gaussian.value(panels.r, mode, self.norm), -np.inf)
            top = height.argmax()
            mode = panels.r.flat[top]
        return height - height.flat[top], mode, panels.rest.flat[top]

    def _look_elsewhere(self, mode: float, least: float, mean: float) -> bool:
        """Cut the panels at each stretch of the scan whose log mass may exceed `least`, if there is one."""
        left, right, heights = self.unseen
        inner, outer = self.middle * np.exp([left, right])
        # The factor is below both r^2/p and r/norm.
        gaussian = spherical.gaussian.value(np.clip(self.norm, inner, outer), mode, self.norm)
        effect = np.maximum(np.fmin(outer**2 / self.p, outer / self.norm) / mean, 1) * (right - left)
        matters = heights + gaussian + np.log(effect) > least
        self.unseen = self.unseen[:, ~matters]
        if matters.any():
            old = self.panels
            edges = np.unique(np.concatenate([old.left, old.right, left[matters], right[matters]]))
            whole = edges[np.searchsorted(edges, old.left) + 1] == old.right
            new = ~np.isin(edges[:-1], old.left[whole])
            self._replace(whole, edges[:-1][new], edges[1:][new])
        return bool(matters.any())

    def _judged(self, shares: Floats, mean: float, rtol: float) -> float:
        """Return the mean, from better Bessel functions if their error bounds could move it too far."""
        counted = shares * (1 + self.panels.factor / mean) > 1e-4 * rtol / shares.size
        r, factor, shares = self.panels.r[counted], self.panels.factor[counted], shares[counted]
        arguments = self.p / 2 - 1, self._reach(r) * self.norm
        used_logs, used_ratios = self.panels.log_scaled[counted], self.panels.ratio[counted]
        for evaluate in (bounded, refined):
            logs, ratios = evaluate(spherical.bessel, *arguments)
            if (
                shares @ (logs.error * abs(factor - mean) + factor * ratios.error / ratios.value)
                <= rtol * mean
            ):
                moves = (logs.value - used_logs) * (factor - mean) + factor * (ratios.value / used_ratios - 1)
                return float(mean + shares @ moves)
        raise PrecisionError(f"the posterior mean at the norm {self.norm:g} cannot be given to {rtol:g}.")

    def mean(self, rtol: float) -> float:
        """Return the posterior mean of the factor, splitting the panels whose error matters."""
        for _ in range(MAX_ROUNDS):
            left, right, factor = self.panels.left, self.panels.right, self.panels.factor
            if left.size > MAX_PANELS:
                break
            height, mode, peak = self._log_density()
            if peak == -np.inf and self._look_elsewhere(mode, -np.inf, 1):
                continue
            first, last = left.argmin(), right.argmax()
            inward, outward = (not end < -DEPTH for end in (height[first, 0], height[last, -1]))
            if inward or outward:
                floor = NEAREST - math.log(self.middle)
                self._replace(slice(None), *_extension(left[first], right[last], inward, outward, floor))
                continue
            mass = np.exp(height) * (right - left)[:, None]
            total = (mass @ GRID.weights).sum()
            mean = ((mass * factor) @ GRID.weights).sum() / total
            # An error in a panel's mass matters as far as the factor there differs from its mean.
            off = factor - mean
            error = GRID.roughness(mass) * abs(off).max(axis=1) + GRID.roughness(mass * off)
            allowed = rtol * mean * total
            if not error.sum() <= allowed:
                kept = error <= max(allowed / (2 * error.size), error.max() / 1e6)
                cuts = left[~kept] / 2 + right[~kept] / 2
                self._replace(kept, np.append(left[~kept], cuts), np.append(cuts, right[~kept]))
            elif not self._look_elsewhere(mode, peak + math.log(total) - DEPTH, mean):
                # This much rounding is left in the log density by the prior itself.
                noise = abs(peak) * 2.0**-49
                if noise > 1 and abs(off[height >= -noise]).max() > rtol * mean:
                    break
                return self._judged(mass * GRID.weights / total, mean, rtol)
        raise PrecisionError(
            f"the posterior mean at the norm {self.norm:g} did not converge to {rtol:g}: log_prior is too "
            "rough, or too large there to be known that well."
        )


def shrinkage(log_prior: Callable[[Floats], Floats], scan: Scan, p: int, norm: float, rtol: float) -> float:
    """Return the posterior mean divided by x."""
    return _Posterior(log_prior, scan, p, norm).mean(rtol)
