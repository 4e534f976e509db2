"""A bound on the 1 - alpha quantile of the largest absolute standardised error."""

from functools import cache, lru_cache

import numpy as np

from ..._validate import Floats, Indices, Mask
from ...kernels import interval_constants as kernels
from ...model.dependence import Correlated, Noise, SharedControl, Unknown, square_root
from ...numerics.chebyshev import evaluate, fit_series
from ...numerics.variance import chi_bracket
from .bounds import (
    LEAST,
    TOLERANCE,
    Bound,
    average_miss,
    confirm,
    negligible_beyond,
    quantile,
    sidak_quantile,
    solve_tail,
    tail_beyond,
)
from .conditioned import BATCH, Errors
from .simulated import normal_scale

# Arms are grouped by the part of the error that is their own, rounded up, which can only raise the constant.
GROUPS = 48
LEAST_OWN = 0.05
# An error passes this with a probability of 1e-19.
SURE = 9
# The relative error of an interpolated probability. Its average errs by far less, as the errors alternate.
INTERPOLATION_ERROR = 1e-8
# The simulation's size: entries of its arrays, in at most so many batches of draws.
ENTRIES, MAX_BATCHES = 2**22, 8
STANDARD_ERRORS = 4
# The spacing of its nodes, as normal quantiles.
STEP = 0.125
# Correlations are compared on this grid. It is irrational so that round numbers avoid its edges.
GRID = 1e4 * np.pi


@lru_cache(maxsize=256)
def independent_constant(p: int, alpha: float, df: float | None) -> float:
    """Return the quantile for independent errors. By Sidak's inequality no correlation needs more."""
    if df is not None:
        return Bound([(kernels.independent, p, p)], alpha, df).symmetric()
    c = float(sidak_quantile(p, alpha, None))
    miss = kernels.independent.bounded(c, c, p, p)[0]
    confirm(miss.value, miss.error, alpha)
    return c


def unrelated_constant(noise: Noise, p: int, alpha: float) -> float:
    """Return a constant for p errors of this law that makes no use of their correlations."""
    if noise.normal or not isinstance(noise, Unknown):
        return independent_constant(p, alpha, noise.df)
    return float(quantile(alpha / (2 * p), None))  # Sidak's inequality is for normal errors


def largest_error(noise: Noise, alpha: float, seed: int) -> float:
    """Return a c that no absolute standardised error exceeds, with probability at least 1 - alpha."""
    cap = unrelated_constant(noise, noise.se.size, alpha)
    if isinstance(noise, SharedControl) and noise.codes is None:
        return _with_shared_error(noise.own / noise.se, alpha, noise.df, cap)
    if not isinstance(noise, Correlated):
        return cap
    if (control := noise.as_control()) is not None:
        c = _with_shared_error(control.own / noise.se, alpha, noise.df, cap)
    else:
        c = _simulated(noise.correlation(), alpha, noise.df, cap, seed)
    return float(noise.cautious(c, cap))


def _with_shared_error(own: Floats, alpha: float, df: float | None, cap: float) -> float:
    """Integrate over the shared error, given which the rest are independent.

    The probability rises with each loading on the shared error (Sidak 1968), so rounding them down is safe.
    """
    own = np.maximum(own, LEAST_OWN)
    counts = np.ones(own.size)
    if own.size > GROUPS:
        levels = np.geomspace(own.min(), own.max(), GROUPS)
        counts = np.bincount(np.searchsorted(levels * (1 + 1e-9), own)).astype(float)
        own, counts = levels[np.flatnonzero(counts)], counts[counts > 0]
    loading = np.sqrt((1 - own) * (1 + own))
    # The trapezoidal rule on the half line, fine enough for the steepest arm.
    w = np.arange(
        0, np.sqrt(2 * (30 - np.log(alpha))), 0.5 * own.min() / np.sqrt(1 + 2 * np.log(counts.sum()))
    )
    weights = np.exp(-w * w / 2) * np.where(w > 0, 2, 1)
    weights /= weights.sum()
    steepest = own.argmin()
    least, farthest = quantile(alpha / 2, df), negligible_beyond(2 * int(counts.sum()), alpha)

    def known(r: Floats) -> Floats:
        """Return the log of the probability that an error exceeds each r, and its rate of decrease."""
        rows = []
        for block in np.array_split(r.clip(LEAST, 40), min(r.size, 1 + r.size * w.size * own.size // 2**15)):
            # From here on the shared error alone puts some arm SURE of its own errors outside.
            count = np.searchsorted(w * loading[steepest], block.max() + SURE * own[steepest])
            terms = kernels.given_shared.value(block[:, None, None], w[:count, None], loading, own)
            logs, growth = (part @ counts for part in terms)
            miss = weights[count:].sum() - np.expm1(logs) @ weights[:count]
            rows.append([np.log(miss), (np.exp(logs) * growth) @ weights[:count] / miss])
        return np.concatenate(rows, axis=1)

    if df is not None:
        # Every step of the search averages over the same range of r, so one interpolant serves them all.
        first, last = chi_bracket(df, np.log(64 / (TOLERANCE * alpha)))
        low, high = min(float(least * first), farthest / 2), min(float(cap * last), farthest)
        series = fit_series(lambda u: known(low + (high - low) * u), INTERPOLATION_ERROR, "the largest error")

    def tail(c: Floats, _: Indices) -> tuple[Floats, Floats]:
        def given(sigma: Floats, _: Indices) -> tuple[Floats, ...]:
            r = c * sigma[0]
            logs, rates = (
                known(r)
                if df is None
                else evaluate(series[:, None], (r.clip(low, high) - low) / (high - low))
            )
            return np.exp(logs)[None], (np.exp(logs) * rates)[None], np.zeros(1)

        miss, gain, _ = average_miss(given, farthest / c, alpha, df)
        return miss, gain

    return float(solve_tail(tail, alpha, cap, least, cap)[0])


def _simulated(correlation: Floats, alpha: float, df: float | None, cap: float, seed: int) -> float:
    """Bound the probability of a miss at the two nodes of a grid that enclose c, and interpolate.

    Neither the grid nor the draws depend on alpha, so c falls as alpha rises. The normal quantile of the
    coverage is concave in c (Ehrhard's inequality), so its chord errs on the safe side.
    """
    p, order = len(correlation), _canonical_order(correlation)
    correlation = correlation[np.ix_(order, order)]
    # An error is a difference from one more item, which has none.
    cov, root = np.zeros((p + 1, p + 1), np.float32), np.zeros((p, p + 1), np.float32)
    cov[:p, :p], root[:, :p] = correlation, square_root(correlation).T
    errors, rivals, ones = Errors(cov, root, df, seed), np.arange(p + 1) < p, np.ones(p + 1, np.float32)
    family = errors.against(p, ones, ones, rivals, rivals)
    draws = BATCH * max(min(round(ENTRIES / p / BATCH), p, MAX_BATCHES), 1)

    def point(node: float) -> float:
        return float(quantile(tail_beyond(node * STEP, None), df))

    @cache
    def miss(node: int) -> float:
        weights = errors.sample(family, 1, point(node), 0, draws)[0].weights
        # The last term allows for rare lone exceedances, which a sample may not show.
        unseen = 4 * p * tail_beyond(node * STEP, None) / draws
        return min(weights.sum() + STANDARD_ERRORS * weights.std() * np.sqrt(draws) + unseen, 1)

    node = int(normal_scale(cap, df) / STEP)
    while miss(node) <= alpha:
        # The union bound is looser at a lower c, so this jump stops short of the answer.
        tail = tail_beyond(node * STEP, None) * alpha / miss(node)
        node = min(node - 1, int(quantile(tail, None) / STEP))
    while miss(node + 1) > alpha and point(node + 1) < cap:
        node += 1
    low, wanted, high = quantile(np.array([miss(node), alpha, miss(node + 1)]), None)
    share = (high - wanted) / (high - low) if high > wanted else 0
    return min(point(node + 1 - share), cap)


def _canonical_order(correlation: Floats) -> Indices:
    """Return an order set by the correlations alone, so that a seed means the same for any row order.

    Items are told apart by sums over their rows and blocks, then by their correlations with items already
    told apart. When that stalls, the rest of a class are taken to be interchangeable, and one is singled out.
    """
    grid = np.rint(correlation * GRID).astype(np.int64)
    np.fill_diagonal(grid, 2 * int(GRID))
    squares, block = (grid**2).sum(axis=1), _blocks(grid != 0)
    traits = np.c_[grid.sum(axis=1), squares, np.bincount(block, squares)[block]]
    colours = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
    p = colours.size
    used = np.zeros(p, bool)
    while colours.max() < p - 1:
        pivot = np.argmin(np.where(used, 2 * p * p, np.bincount(colours)[colours] * p + colours))
        used[pivot] = True
        colours = np.unique(colours * 4 * int(GRID) + grid[pivot], return_inverse=True)[1]
    return np.argsort(colours)


def _blocks(linked: Mask) -> Indices:
    """Return, for each item, the first item that a chain of links joins it to."""
    block = np.full(len(linked), -1)
    while (block < 0).any():
        reached = first = np.argmin(block, keepdims=True)
        while reached.size:
            block[reached] = first
            reached = np.flatnonzero(linked[reached].any(axis=0) & (block < 0))
    return block
