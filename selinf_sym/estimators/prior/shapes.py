"""The fixed shapes that the prior may have, each a vector of weights on one list of normal components.

The list starts with a point at zero and a point at the centre, and ends with a flat part. The constants
were chosen together by simulation; `python -m benchmarks.estimate_risk` shows their effect.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammainc, ndtr

from ..._validate import Floats
from .centre import FEW

ZERO, CENTRE, FLAT = 0, 1, -1
KINDS = ("normal", "heavy-tailed", "sparse", "skewed", "clustered")
# The standard deviations of the components at the centre, and the places of those beside it.
WIDTHS = np.r_[2 ** np.arange(-4, 3.1, 0.5), 16, 32, 64, 256, 1024]
_STEPS = 0.2 * np.arange(-14, 15)
PLACES, PLACE_WIDTHS = 1.3 * np.sinh(_STEPS), 0.156 * np.cosh(_STEPS)
# The flat part takes only the items that nothing else explains, and leaves them as observed.
FLAT_WEIGHT, FLAT_VARIANCE = 1e-12, 1e150
# The degrees of freedom of t tails with their prior odds, and the odds of a point that holds 50% to 97%.
TAILS, POINT_ODDS = {6: 0.3, 3: 0.3, 1.2: 0.1}, 0.18
# With few items the data cannot tell a lone leader from a lucky draw, so the prior leans to wide spreads and
# heavy tails. That halves at this many items, where it has begun to cost more than it gains.
CAUTION_HALVED_AT = 220
# From this many items, finer steps of scale, share and tail can be told apart.
MANY, MORE_TAILS = 1000, {12: 0.1, 4.2: 0.1, 2: 0.1}
SKEW_FROM = 10
# The shapes of the gamma laws of effects that have one sign.
ONE_SIDED = (5, 25)

# Distribution functions with a mean of 0 and a variance of 1, and their prior odds.
SKEWED: tuple[tuple[Callable[[Floats], Floats], float], ...] = (
    (lambda t: gammainc(1, np.maximum(t + 1, 0)), 0.4),
    (lambda t: gammainc(4, np.maximum(2 * t + 4, 0)), 0.2),
    (lambda t: ndtr(np.log(np.maximum(1.675 * t + 1.499, 1e-9)) / 0.9), 0.2),
)


class Family(NamedTuple):
    """Priors on common normal components. Each array starts with an axis of data sets, or of length 1.

    Components have a `location`, which is fitted with the variance `doubt`, and a `variance`. `weights` has
    a row for each prior, which has its `log_odds` and its place in KINDS.
    """

    location: Floats
    doubt: Floats
    variance: Floats
    weights: Floats
    log_odds: Floats
    kind: Floats


def _caution(p: int) -> float:
    return 1 / (1 + (p / CAUTION_HALVED_AT) ** 4)


def outliers(p: int) -> Floats:
    """Return the weights on WIDTHS that every shape gives to the item or two that may not follow it."""
    weights = (WIDTHS > 2.5) * np.gradient(np.log(WIDTHS)) / WIDTHS**2
    return weights / weights.sum() * (0.2 + 2.9 * _caution(p)) / (p + 27)


def _tails(scales: Floats, df: float) -> Floats:
    """Return the weights on WIDTHS of a normal or t law at each scale."""
    if df == np.inf:
        return np.transpose([np.interp(scales**2, WIDTHS**2, corner) for corner in np.eye(WIDTHS.size)])
    edges = np.r_[1e-9, np.sqrt(WIDTHS[1:] * WIDTHS[:-1]), np.inf]
    return -np.diff(gammainc(df / 2, df / 2 * (scales[:, None] / edges) ** 2))


def _shapes(p: int, zero: float, plain: bool) -> Iterator[tuple[str, Floats, dict[str, Floats | float]]]:
    """Yield each shape's kind and, at each of its scales, its odds and the weights of its parts."""
    caution, step = _caution(p), 0.5 if p < 50 else 0.25 if p < MANY else 0.125
    fine, coarse = (2 ** np.arange(-4, 3.01, each) for each in (step, min(2 * step, 0.5)))

    shares = expit(np.linspace(0, 3.5, 3 if p < MANY or plain else 7))
    weight_of_share = POINT_ODDS / shares.size

    def odds(scales: Floats, among: Floats) -> Floats:
        rising, whole = (np.hypot(1, 3.2 / each) ** -(1 + 1.25 * caution) for each in (scales, among))
        return rising / whole.sum()

    yield "normal", odds(fine, fine), {"widths": _tails(fine, np.inf)}
    heavy = TAILS if p < MANY or plain else TAILS | MORE_TAILS
    tails = {df: _tails(coarse, df) for df in (np.inf, *heavy)}
    for df, weight in heavy.items():
        yield "heavy-tailed", weight * (1 + 6 * caution) * odds(coarse, coarse), {"widths": tails[df]}
    for point, chance in [("centre", 1 if p <= FEW else 0.2), ("zero", 0.8 * zero)][: 1 + (zero > 0)]:
        yield "sparse", np.array([0.01 * chance]), {point: 1.0}
        for share in shares:
            weights = chance * weight_of_share * odds(sizes := coarse * np.sqrt(1 - share), sizes)
            for df in [np.inf] if plain else [np.inf, 3]:
                yield "sparse", 2 * weights, {point: share, "widths": (1 - share) * tails[df]}
    if plain or p < SKEW_FROM:
        return
    edges, sizes = 1.3 * np.sinh(np.r_[-50, _STEPS[1:] - 0.1, 50]), fine[abs(np.log2(fine)) < 1.6]
    for law, weight in SKEWED:
        # The centre is robust, so it lies short of the mean on the side of the long tail.
        for offset in 0, 0.12:
            places = np.diff(law(edges / sizes[:, None] - offset))
            for side in 1, -1:
                yield "skewed", weight / 4 * odds(sizes, fine), {"places": places[:, ::side]}
    # Effects that are mostly 0 may have one sign, and the rest then lie about a mean of their own.
    sizes = coarse[coarse >= 1]
    for shape, share, side in product(ONE_SIDED if zero else (), shares, (1, -1)):
        places = (1 - share) * np.diff(gammainc(shape, np.maximum(shape * edges / sizes[:, None], 0)))
        yield (
            "sparse",
            zero * weight_of_share / 3 * odds(sizes, coarse),
            {"zero": share, "places": places[:, ::side]},
        )


@lru_cache(maxsize=32)
def library(p: int, zero: float, plain: bool = False) -> Family:
    """Return the shapes for p items. The `plain` ones are enough to judge a scale by."""
    parts = {"zero": slice(0, 1), "centre": slice(1, 2), "widths": slice(2, 2 + WIDTHS.size)}
    parts["places"], beside = slice(2 + WIDTHS.size, FLAT), slice(0 if plain or p < SKEW_FROM else None)
    location = np.r_[0, 0, 0 * WIDTHS, PLACES[beside], 0]
    variance = np.r_[0, 0, WIDTHS**2, PLACE_WIDTHS[beside] ** 2, FLAT_VARIANCE]
    kinds, odds, shapes = zip(*_shapes(p, zero, plain), strict=True)
    blocks, strays = [np.zeros((each.size, location.size)) for each in odds], outliers(p)
    for block, shape in zip(blocks, shapes, strict=True):
        for name, values in shape.items():
            block[:, parts[name]] = values
    weights = np.concatenate(blocks) * (1 - strays.sum())
    weights[:, parts["widths"]] += strays
    weights[:, FLAT] = FLAT_WEIGHT
    kind = np.repeat([*map(KINDS.index, kinds)], [*map(len, odds)])
    log_odds = np.log(np.concatenate(odds))
    return Family(location[None], 0 * location[None], variance[None], weights[None], log_odds[None], kind)
