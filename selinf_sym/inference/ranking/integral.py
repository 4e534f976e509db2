"""The constant for the pairs that hold one of independent items: an integral over that item's error."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial.chebyshev import chebder

from ..._validate import Floats, Indices, Mask
from ...kernels import ranks as kernels
from ...numerics.chebyshev import chebyshev, evaluate
from ...quadrature import gauss_legendre
from ..critical_values import average_miss, quantile, solve_tail
from ..critical_values.conditioned import row_blocks

# A rival is shared between the two nearest ratios of standard errors, on a grid with this step in
# asinh(log(ratio)). Alone it has one chance at any ratio, so the error is of second order.
RATIO_STEP = 1 / 24
# Past this many steps from 1, at 1/9000 and 9000, a ratio is as good as 0 or infinity.
MAX_STEPS = 70
PANEL_NODES = 8
# Chebyshev points in the constant, for a known variance and for the wider range that an estimated one needs.
POINTS, POINTS_WITH_DF = 12, 48
# Nodes of the average over an estimated variance.
VARIANCE_NODES = 48


class ItemIntegral:
    """Constants that no difference between one item and its rivals exceeds, with probability 1 - alpha."""

    def __init__(self, se: Floats, alpha: float, df: float | None) -> None:
        self.alpha, self.df, self.logs = alpha, df, np.log(se)
        self.steps = min(int(np.ceil(np.arcsinh(np.ptp(self.logs)) / RATIO_STEP)), MAX_STEPS)
        rarest = alpha / (2 * se.size)
        self.ends = (
            (quantile(alpha, None), quantile(rarest, None))
            if df is None
            else (0, quantile(1e-6 * rarest, None))
        )
        self.grid = chebyshev(POINTS if df is None else POINTS_WITH_DF)
        c = self.ends[0] + self.grid.nodes[:, None] * (self.ends[1] - self.ends[0])
        ratios = np.exp(np.sinh(RATIO_STEP * np.arange(-self.steps, self.steps + 1)))[:, None, None]
        z, self.weights = _half_line_rule(c, ratios.min(), np.sqrt(2 * (25 - np.log(alpha))))
        # Each table has the axes: the ratio, the sign of the item's error, the constant, the node.
        leads = np.stack([kernels.rival_leads.value(c, error, ratios) for error in (z, -z)], axis=1)
        passes = np.concatenate([leads, leads[:, ::-1], leads + leads[:, ::-1]]).reshape(3 * len(ratios), -1)
        self.table = np.log1p(-np.minimum(passes, 1 - 1e-16))

    def __call__(self, rows: Indices, above: Mask, below: Mask) -> Floats:
        """Return each row's constant, where the masks give the rivals that may not lead it and trail it."""
        blocks = row_blocks(rows.size, max(self.logs.size, self.table.shape[1]), 2**19)
        logs = np.concatenate([self._log_misses(rows[block], above[block], below[block]) for block in blocks])
        series, (low, high) = self.grid.series(logs)[:, None], self.ends
        slopes = chebder(series, scl=2 / (high - low), axis=-1)

        def tail(c: Floats, open_rows: Indices) -> tuple[Floats, Floats]:
            def given(sigma: Floats, part: Indices) -> tuple[Floats, Floats, Floats]:
                place = np.clip((c[part, None] * sigma - low) / (high - low), 0, 1)
                miss = np.exp(evaluate(series[open_rows[part]], place))
                return miss, -miss * evaluate(slopes[open_rows[part]], place), 0 * miss

            miss, gain, _ = average_miss(given, high / c, self.alpha, self.df, VARIANCE_NODES)
            return miss, gain

        least, most = (quantile(self.alpha / pairs, self.df) for pairs in (1, 2 * self.logs.size))
        return solve_tail(tail, self.alpha, np.full(rows.size, most), max(least, 1e-9), most)

    def _log_misses(self, rows: Indices, above: Mask, below: Mask) -> Floats:
        """Return the logarithm of the probability that a difference exceeds each Chebyshev point."""
        width = 2 * self.steps + 1
        place = np.arcsinh(self.logs - self.logs[rows, None]) / RATIO_STEP
        place = place.clip(-self.steps, self.steps) + self.steps
        step = place.astype(np.intp)
        # The kinds of rival are: none, above, below and both. One more bin takes shares of 0.
        bins = ((4 * np.arange(rows.size)[:, None] + above + 2 * below) * (width + 1) + step).ravel()
        whole, part = (
            np.bincount(bins, w, rows.size * 4 * (width + 1)) for w in (None, (place - step).ravel())
        )
        counts = (whole - part + np.roll(part, 1)).reshape(rows.size, 4, -1)[:, 1:, :-1]
        logs = (counts.reshape(rows.size, -1) @ self.table).reshape(rows.size, 2, *self.weights.shape)
        return np.log(np.maximum(-(np.expm1(logs) * self.weights).sum(axis=(1, 3)), 1e-300))


def _half_line_rule(c: Floats, least_ratio: float, end: float) -> tuple[Floats, Floats]:
    """Return nodes and weights for the normal density above 0, in one row for each c.

    A precise rival makes a step at z = c, as narrow as its ratio, so the panels shrink towards that point.
    """
    rule = gauss_legendre(PANEL_NODES)
    near, far = (np.fromiter(_panel_edges(least_ratio, length), float) for length in (c.max(), end - c.min()))
    edges = np.concatenate([np.maximum(c - near[:0:-1], 0), c + far], axis=1)[..., None]
    widths = np.diff(edges, axis=1)
    z = (edges[:, :-1] + widths * np.add(rule.nodes, 1) / 2).reshape(len(c), -1)
    return z, (widths * rule.probabilities).reshape(z.shape) * kernels.density.value(z)


def _panel_edges(first: float, length: float) -> Iterator[float]:
    edge = 0.0
    while edge < length:
        yield edge
        edge += min(max(edge, first), 1.0)
    yield edge
