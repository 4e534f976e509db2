"""The chance of being among the best k, and Gu and Koenker's (2023) selection by it."""

import numpy as np
from scipy.special import betainc, gammainc

from ..._validate import Floats, Indices, Mask
from ...estimators.prior import Mixture

# The cuts are middle + scale * sinh(u): first at these u, and then this many more where they matter most.
FIRST_CUTS, MORE_CUTS = np.array([-12.0, -3, -1.5, 0, 1.5, 3, 12]), 33
ITEMS_AT_ONCE = 2048


def _at_most(count: Indices, mean: Floats, variance: Floats) -> Floats:
    """Return the chance that a sum of indicators is at most `count`, as for the binomial with its moments."""
    chance = (1 - variance / np.maximum(mean, 1e-12)).clip(1e-9, 1)
    return np.where(
        (spare := mean / chance - count) > 1e-9, betainc(spare.clip(1e-9), count + 1, 1 - chance), 1
    )


def probability_top(law: Mixture, codes: Indices, places: Indices) -> Floats:
    """Return each item's chance of being among the largest `places[code]` of those that share its code.

    The posteriors are taken as independent, and no component may be a point. An item above a cut is in the
    top if few enough others are, and that is summed over the cuts. The chances add up to the places.
    """
    sizes, means, sds = np.bincount(codes), law.mean, law.sd
    order, last = np.lexsort((-means, codes)), sizes.cumsum() - sizes + np.minimum(places, sizes) - 1
    inside, outside = order[last], order[last + (places < sizes)]
    middle, scale = means[inside] / 2 + means[outside] / 2, np.hypot(sds[inside], sds[outside])
    parts = [slice(start, start + ITEMS_AT_ONCE) for start in range(0, codes.size, ITEMS_AT_ONCE)]

    def above(u: Floats) -> Floats:
        cut = (middle + scale * np.sinh(u))[codes]
        return np.concatenate([Mixture(*(it[some] for it in law)).above(cut[some]) for some in parts])

    cuts, groups = [np.full(sizes.size, u) for u in FIRST_CUTS], np.arange(sizes.size)
    chances = [*map(above, cuts)]
    counts = [np.bincount(codes, each) for each in chances]
    for _ in range(MORE_CUTS):
        rising, full = np.sort(cuts, axis=0), np.sort(gammainc(places, counts), axis=0)[::-1]
        widest = np.diff(full, axis=0).argmin(axis=0)
        cuts.append(rising[widest, groups] / 2 + rising[widest + 1, groups] / 2)
        chances.append(above(cuts[-1]))
        counts.append(np.bincount(codes, chances[-1]))

    found, before, room = np.zeros(codes.size), np.zeros(codes.size), np.ones(codes.size)
    for chance in *np.sort(chances, axis=0), np.ones(codes.size):
        mean, variance = (np.bincount(codes, it)[codes] - it for it in (chance, chance * (1 - chance)))
        left = _at_most(places[codes] - 1, mean, variance)
        found, before, room = found + (chance - before) * (left + room) / 2, chance, left
    # What the approximations lost or gained is spread over the items that are in doubt.
    for _ in range(4):
        doubt, missing = found * (1 - found), np.minimum(places, sizes) - np.bincount(codes, found)
        found = found + doubt * (missing / (np.bincount(codes, doubt) + 1e-12)).clip(-1, 1)[codes]
    return found.clip(0, 1)


def pick(chances: Floats, ties: Indices, codes: Indices, places: Indices, fdr: float) -> Mask:
    """Take items in order of their chance, while places last and the mean error is within `fdr`."""
    order = np.lexsort((ties, -chances.round(12)))
    grouped, sizes = np.argsort(codes[order], kind="stable"), np.bincount(codes)
    rank = np.empty(codes.size, np.intp)
    rank[grouped] = np.arange(codes.size) - (sizes.cumsum() - sizes).repeat(sizes)
    order, taken = order[rank < places[codes[order]]], np.zeros(codes.size, bool)
    taken[order] = np.cumsum(1 - chances[order]) <= fdr * np.arange(1, order.size + 1)
    return taken
