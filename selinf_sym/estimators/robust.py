"""The linear estimate and its robust interval, of Armstrong, Kolesár and Plagborg-Møller (2022)."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .._validate import Floats, Indices
from ..kernels import robust_interval as kernels
from ..numerics.roots import solve_increasing
from ..precision import Kernel

# The worst bias is sought on a grid that narrows this many times, from this window about the critical value.
GRID, ZOOMS, WINDOW = np.linspace(0, 1, 8), 8, (-4, 8)
# More critical values than this are interpolated between as many, which is good to 1e-5.
MOST_SOLVED = 2000


def _two_points(bias: Floats, mean: Floats, kurtosis: float) -> tuple[Floats, Floats]:
    """Return the other bias of the worst law that has this one, and the chance of this one."""
    above = np.maximum(bias**2 - mean, 1e-300)
    with np.errstate(over="ignore"):
        below = mean * np.minimum((kurtosis - 1) * mean / above, 1)
    return np.sqrt(mean - below), kernels.upper_chance.value(above, below)


def critical_value(mean: Floats, kurtosis: float, alpha: float) -> Floats:
    """Return the least c that a normal error plus a random bias exceeds in size with a chance of alpha.

    The squared bias has each `mean`, and a second moment of at most `kurtosis` times its square.

    >>> critical_value(np.array([0.0, 4.0]), 3, 0.05).round(6)
    array([1.959964, 4.619513])
    """
    distinct, place = np.unique(np.maximum(mean, 1e-20), return_inverse=True)
    if distinct.size > MOST_SOLVED:
        nodes = np.geomspace(distinct[0], distinct[-1], MOST_SOLVED)
        found = np.log(critical_value(nodes, kurtosis, alpha))
        return np.exp(np.interp(np.log(distinct), np.log(nodes), found))[place]

    def equation(c: Floats, rows: Indices) -> tuple[Floats, Floats]:
        c, u = c[:, None], distinct[rows, None]

        def average(kernel: Kernel, bias: Floats) -> Floats:
            other, chance = _two_points(bias, u, kurtosis)
            return chance * kernel.value(bias, c) + (1 - chance) * kernel.value(other, c)

        low, high = (np.maximum(c + end, np.sqrt(u)) for end in WINDOW)
        for _ in range(ZOOMS):
            biases, step = low + (high - low) * GRID, (high - low) * GRID[1]
            best = np.take_along_axis(biases, average(kernels.miss, biases).argmax(axis=1)[:, None], 1)
            low, high = np.maximum(best - step, low), np.minimum(best + step, high)
        # Where the other bias reaches 0 there is a corner, which a grid finds only slowly.
        biases = np.hstack([best, np.sqrt(min(kurtosis, 1e100) * u)])
        worst = np.take_along_axis(biases, average(kernels.miss, biases).argmax(axis=1)[:, None], 1)
        miss = average(kernels.miss, worst)[:, 0] + 1e-300
        return np.log(alpha / miss), average(kernels.slope, worst)[:, 0] / miss

    # A normal bias is no worse than the worst, and Chebyshev's inequality bounds that.
    sd, z = np.sqrt(1 + distinct), -ndtri(alpha / 2)
    limits = sd * z, np.maximum(z, np.sqrt(distinct) - ndtri(alpha)), sd / np.sqrt(alpha)
    start = np.clip(*limits)
    return solve_increasing(equation, start, *limits[1:], rtol=1e-7, what="a critical value")[place]


class Robust(NamedTuple):
    """Linear estimates, the half-lengths of their intervals, and the effects' moments about their centre."""

    estimate: Floats
    half_length: Floats
    sd: float
    kurtosis: float


def robust_intervals(x: Floats, se: Floats, covariates: Floats | None, alpha: float) -> Robust:
    """Return intervals that cover on average over the items, for any effects with the fitted moments.

    The centre and the moments are fitted with the weights 1/se^2, and the moments are kept from falling
    below what their own errors allow, as in the paper's baseline.
    """
    unit, origin = np.median(se), np.median(x)
    values, noise = (x - origin) / unit, (se / unit) ** 2
    weights, design = 1 / noise / np.sum(1 / noise), np.ones((x.size, 1))
    design, root = design if covariates is None else np.c_[design, covariates], np.sqrt(weights)
    residual = values - design @ np.linalg.lstsq(design * root[:, None], values * root)[0]
    parts = weights * noise
    variance = max(weights @ (residual**2 - noise), 2 * (parts @ parts) / parts.sum())
    squares, bias = residual**2 / variance, noise / variance
    least = 1 + 32 * np.sum((weights * bias**2) ** 2) / (weights @ bias**2)
    kurtosis = max(weights @ (squares**2 - 6 * bias * squares + 3 * bias**2), least)
    half_length = critical_value(bias, kurtosis, alpha) * se / (1 + bias)
    return Robust(x - unit * residual * (bias / (1 + bias)), half_length, unit * np.sqrt(variance), kurtosis)
