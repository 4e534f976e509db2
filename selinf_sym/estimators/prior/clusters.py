"""Priors of a few normal clusters, proposed from the data by the EM algorithm.

The steps are fixed in number, so the proposals are continuous in the data. They may need no more: each is
then weighed against the fixed shapes, with a charge for what was fitted.
"""

from itertools import chain

import numpy as np

from ..._validate import Floats
from ...kernels import smooth_prior as kernels
from .centre import FEW, Placed
from .shapes import FLAT_VARIANCE, FLAT_WEIGHT, KINDS, WIDTHS, Family, outliers

# The numbers of clusters: of one width, of one width beside a point at zero, and each of its own width.
ALIKE, WITH_ZERO, UNLIKE = (2, 3, 4), (1, 3), (2, 4, 7)
ODDS, ZERO_ODDS, STEPS = 0.8, 0.15, 15
# Each proposal is taken at three variances: these many standard errors from the fitted ones.
NODES = np.array([-1.3, 0, 1.5])
LEAST_VARIANCE = 1e-6


def _ends(gap: Floats, noise: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Return where the effects seem to end on each side, by power means of roughly shrunk gaps."""
    shrunk = (gap / (1 + noise**2 / (1 + noise))).clip(-12, 12)
    squares = (np.maximum(side * shrunk, 0) ** 2 for side in (-1, 1))
    low, high = (np.vecdot(weight, it * it * it) / (np.vecdot(weight, it) + 1e-9) for it in squares)
    return -(low[:, None] ** 0.25), high[:, None] ** 0.25


def propose(z: Floats, items: Placed, p: int, zero: float) -> list[Family]:
    """Return the proposals for rows of p items. `zero` is the chance that a point at zero makes sense."""
    sorts = [n for n in ALIKE if 2 * n <= p], WITH_ZERO if zero else (), UNLIKE if p > FEW else ()
    counts, sort = np.array([*chain(*sorts)]), np.arange(3).repeat([*map(len, sorts)])
    if not counts.size:
        return []
    owner = np.arange(counts.size).repeat(counts)
    member = 1.0 * (owner[:, None] == np.arange(counts.size))
    pointed, tied = sort == 1, np.where(sort[owner] == 2, np.eye(owner.size), member @ member.T)

    def total(values: Floats) -> Floats:
        return (items.weight[:, None] @ values)[:, 0]

    gap, noise = items.gap / items.stretch, (items.noise + items.doubt) / items.stretch**2
    low, high = _ends(gap, noise, items.weight)
    gap, noise, reach = gap[..., None], noise[..., None], (1 + low**2 + high**2) / 2
    strays, wide = outliers(p)[outliers(p) > 0], WIDTHS[outliers(p) > 0] ** 2
    stray = kernels.likelihood.value(gap, noise + wide) @ strays[:, None] + FLAT_WEIGHT / np.sqrt(1 + noise)
    at_zero = (kernels.likelihood.value(z, 1) * items.stretch / np.sqrt(items.noise))[..., None]

    location = low + (high - low) * np.concatenate([(np.arange(n) + 0.25) / (n - 0.5) for n in counts])
    variance = ((high - low) / counts[owner] / 2) ** 2 + LEAST_VARIANCE
    point = np.tile(pointed / 2, (len(low), 1))
    chance = ((1 - point) / counts)[:, owner]
    for _ in range(STEPS):
        spread, distance = noise + variance[:, None], gap - location[:, None]
        joint = kernels.likelihood.value(distance, spread) * chance[:, None]
        inverse = 1 / (joint @ member + at_zero * point[:, None] + stray)
        joint *= inverse @ member.T
        held, zeros = total(joint) + 1e-9, total(inverse * at_zero) * point
        whole = held @ member + zeros
        chance, point = held / whole[:, owner], zeros / whole
        # Fisher scoring, under a normal prior for the locations.
        joint /= spread
        precision, information = total(joint) + 1 / reach, total(joint / spread) @ tied + 1e-9
        location = location + (total(pull := joint * distance) - location / reach) / precision
        excess = total(pull * distance / spread - joint) @ tied
        variance = np.maximum(variance + excess / information, LEAST_VARIANCE)

    # Laplace's approximation to the integrals over the locations, the chances and the variances.
    error = np.sqrt(2 / information)
    charge = (
        np.log(precision * reach * (1 + held)) + location**2 / reach + np.log1p(reach / error) / tied.sum(0)
    )
    charge = charge @ member + np.log((1 + zeros) / (1 + whole))
    log_odds = np.log(np.where(pointed, ZERO_ODDS * zero * zeros / (1 + zeros), ODDS) + 1e-300) - charge / 2
    variances = np.hstack([np.maximum(variance + node * error, 0) + error / 10 for node in NODES])

    def listed(clusters: Floats, others: Floats, flat: float = 0) -> Floats:
        """Put the clusters in the list of components: after the two points and the outliers' widths."""
        first, last = (np.broadcast_to(it, (*clusters.shape[:-1], np.size(it))) for it in (others, flat))
        return np.concatenate([first, clusters, last], axis=-1)

    # Clusters that overlap in the first row are described as the one law that they amount to.
    apart = (chance * ((location - (chance * location) @ member @ member.T) ** 2 - variance)) @ member > 0.25
    kind = np.where(apart[0], KINDS.index("clustered"), np.where(pointed, KINDS.index("sparse"), 0))
    kept, none = 1 - strays.sum(), np.zeros(2 + wide.size)
    chances = np.kron(np.eye(NODES.size), member.T) * np.tile(kept * chance, NODES.size)[:, None]
    weights = listed(chances, np.r_[0, 0, strays], FLAT_WEIGHT)
    weights[..., 0] = np.tile(kept * point, NODES.size)
    family = Family(
        listed(np.tile(location, NODES.size), none),
        listed(np.tile(1 / precision, NODES.size), none),
        listed(variances, np.r_[0, 0, wide], FLAT_VARIANCE),
        weights,
        np.tile(log_odds, NODES.size),
        np.tile(kind, NODES.size),
    )
    return [family]
