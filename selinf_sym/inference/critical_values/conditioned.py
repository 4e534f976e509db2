"""The largest of many standardised differences of errors, sampled given that one of them passes a threshold.

The probability that any passes is the union bound times the mean of 1/(the number that do), as in Owen,
Maximov and Chertkov (2019), which works at any alpha. A difference is forced to pass with a chance, its
share, and counts for as much. Where they pass in clusters the draws are altered, and weighted exactly for it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..._validate import Floats, Indices, Mask
from ...render import progress_bar
from .bounds import quantile, tail_beyond
from .simulated import TailSample

# Arrays of BLOCK entries stay in the processor's cache. Plain draws are made a BATCH at a time, and kept for
# reuse up to KEPT bytes.
BLOCK, BATCH, KEPT = 2**16, 2**11, 2**29
# The differences that one constant may compute, which is a few minutes' work, and the draws that it may hold.
MAX_WORK, MAX_DRAWS = 1e11, 1e7
# A sample with more differences than this shows its progress.
LONG_WORK = 3e8
# A share of the draws are plain ones, which bounds the weights. It is half of PLAIN at this union bound.
PLAIN, LOOSE_UNION = 0.25, 4
# Few pass near the threshold, which gives such draws great weight. So in clusters of more than CLUSTER, the
# forced tail is widened by a power of their size. That cuts the variance by 2 to 5 for collinear errors.
CLUSTER, WIDENING, MAX_WIDENING = 4, 0.3, 2.2
# An item's rivals pass together when its own error is large, so that error is tilted towards zero by this
# multiple of its loading on the forced difference. That cuts the variance by 3 for a leaderboard.
TILT = 1.4

# Float32 wherever it is accurate enough.
Numbers = NDArray[np.floating]
# From (c, plain, j, a, k, b) to the maximum of each draw plain + a cov[j] + b cov[k], and the total share of
# its differences that pass c.
Counted = tuple[Numbers, Numbers]
Count = Callable[[float, Numbers, Indices, Numbers, Indices, Numbers], Counted]


def row_blocks(rows: int, width: int, entries: int = BLOCK) -> Iterator[slice]:
    """Yield slices that cut `rows` rows of that width into blocks."""
    step = max(entries // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, rows, step))


@dataclass(frozen=True, eq=False)
class Family:
    """The differences (error `first` - error `second`) * `inverse`. `count` computes `cost` for a draw."""

    first: Indices
    second: Indices
    inverse: Numbers
    shares: Numbers
    count: Count
    cost: float
    tilt: float = 0.0


class Errors:
    """Normal errors with the covariance `cov` = root' root, and with `df` an estimated scale."""

    def __init__(self, cov: Numbers, root: Numbers, df: float | None, seed: int) -> None:
        self.cov, self.root, self.df, self.seed = cov, root, df, seed
        self.rows = min(max(BLOCK // len(cov), 64), BATCH)
        self.kept: dict[int, Numbers] = {}

    def against(self, row: int, scales: Numbers, shares: Numbers, above: Mask, below: Mask) -> Family:
        """Return the scaled leads of the rivals `above` over `row`, and its own over those `below`."""
        sides, first = np.nonzero(np.array([above, below]) & (scales > 0))
        signed = np.where(above, scales, -scales * below).astype(self.cov.dtype)
        # Clearing the sign bit takes the absolute value, for just the rivals that count on both sides.
        integers = np.dtype(f"i{signed.itemsize}")
        bits = np.where(above & below, np.iinfo(integers).max, -1).astype(integers)
        signed, bits = np.tile(signed, (self.rows, 1)), np.tile(bits, (self.rows, 1))
        common = np.array([self.cov[row], -np.ones_like(self.cov[row])])

        def count(c: float, plain: Numbers, j: Indices, a: Numbers, _: Indices, b: Numbers) -> Counted:
            t = self.cov.take(j, axis=0)
            t *= a[:, None]
            t += plain
            # One product adds b cov[row] and subtracts the item's own error.
            t += np.array([b, t[:, row] + b * common[0, row]]).T @ common
            t *= signed[: j.size]
            np.bitwise_and(t.view(integers), bits[: j.size], out=t.view(integers))
            maxima = np.maximum.reduceat(t.ravel(), np.arange(0, t.size, scales.size))
            return maxima, (t > c).astype(shares.dtype) @ shares

        inverse = scales[first] * (1 - 2 * sides)
        return Family(first, np.full(first.size, row), inverse, shares[first], count, scales.size, TILT)

    def sample(
        self, family: Family, alpha: float, c: float, used: int, draws: int
    ) -> tuple[TailSample, Indices]:
        """Return the `draws` after those `used`, and what each forced. They suit a tail near alpha."""
        if not family.first.size:
            return TailSample(c, np.empty(0), np.empty(0), draws), family.first
        rng, union = np.random.default_rng([self.seed, 1, used]), family.first.size * tail_beyond(c, self.df)
        cluster, unforced = max(union / alpha, 1), PLAIN * union / (union + LOOSE_UNION)
        widening = min(max(cluster / CLUSTER, 1) ** WIDENING, MAX_WIDENING)
        tail, tilt = (
            min(union / family.first.size * widening, 0.5),
            min(np.log(cluster), 1) * family.tilt / widening,
        )
        cumulative, parts = np.cumsum(family.shares, dtype=float), []
        with progress_bar("Simulating", draws, None if family.cost * draws > LONG_WORK else False) as advance:
            for plain in self._plain(used, used + draws):
                # Sorted numbers are looked up several times as fast.
                forced = np.searchsorted(cumulative, np.sort(rng.random(len(plain))) * cumulative[-1])
                forced[rng.random(len(plain)) < unforced] = -1
                parts.append((forced, *self._force(family, plain, forced, tail, tilt, rng)))
                advance(len(plain))
        forced, maxima, passing, likelihood = map(np.concatenate, zip(*parts, strict=True))
        weights = likelihood / (unforced + (1 - unforced) * passing / (cumulative[-1] * tail))
        affordable = min(MAX_WORK / family.cost, MAX_DRAWS)
        return TailSample(c, maxima, weights * (maxima > c) / draws, draws, affordable), forced

    def _force(
        self, family: Family, plain: Numbers, forced: Indices, tail: float, tilt: float, rng: Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Move each draw by regression until its `forced` difference, unless that is -1, lies in the `tail`.

        Return what `count` does, and the likelihood ratios of the tilt.
        """
        cov, df, draw, forcing = self.cov, self.df, np.arange(forced.size), forced >= 0
        j, k, inverse = family.first[forced], family.second[forced], family.inverse[forced] * forcing
        c, t = float(quantile(tail, df)), quantile(tail * (1 - rng.random(draw.size)), df) * forcing
        drawn = (plain[draw, j] - plain[draw, k]) * inverse
        pull, likelihood, spread = 0.0, np.ones(draw.size), 1.0
        if tilt:
            # The draw moves by pull cov[k], and the part of that which the regression undoes does not count.
            variance = cov[k, k].astype(float)
            shared = (cov[j, k] - variance) * inverse
            pull = -tilt * shared * inverse**2 / (variance * inverse**2 + 0.01)
            likelihood = np.exp(-pull * (plain[draw, k] - shared * drawn + pull * (variance - shared**2) / 2))
            drawn += pull * shared
        if df is not None:
            # Given a t statistic, the estimate of the variance is a chi-square on one more degree of freedom.
            spread = np.sqrt((df + t**2) / rng.chisquare(df + forcing)).astype(plain.dtype)
            plain = plain * spread[:, None]
        shift = (t - spread * drawn) * inverse
        (a, b), (maxima, passing) = (
            np.array([shift, spread * pull - shift], cov.dtype),
            np.empty((2, draw.size)),
        )
        for rows in row_blocks(draw.size, 1, self.rows):
            maxima[rows], passing[rows] = family.count(c, plain[rows], j[rows], a[rows], k[rows], b[rows])
        # Rounding must not hide the difference that was forced.
        return np.maximum(maxima, t), np.maximum(passing, family.shares[forced] * forcing), likelihood

    def _plain(self, start: int, stop: int) -> Iterator[Numbers]:
        for batch in range(start // BATCH, -(-stop // BATCH)):
            if (errors := self.kept.get(batch)) is None:
                rng = np.random.default_rng([self.seed, 0, batch])
                errors = rng.standard_normal((BATCH, len(self.root)), self.root.dtype) @ self.root
                if (batch + 1) * errors.nbytes <= KEPT:
                    self.kept[batch] = errors
            yield errors[max(start - batch * BATCH, 0) : stop - batch * BATCH]
