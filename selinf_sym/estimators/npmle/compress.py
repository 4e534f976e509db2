"""Replace crowded bins of items by a few nodes that give the same sum for every smooth function.

A million items with unequal errors are fitted in 0.3 s this way, and in 5 s without it.
"""

from collections.abc import Iterator

import numpy as np

from ..._validate import Floats
from .._inputs import chunks
from .sample import Sample, order

# A bin spans at most two standard errors in x and one octave in se. Interpolation at this many nodes in
# x and in log se then follows any item's likelihood to 1e-8 of its peak.
X_NODES, SE_NODES = 14, 12
# A bin is replaced when it has this many items for each node, and enough to repay the handling.
CROWDED, FEWEST = 1.5, 40
NARROW = 1.09

# At Gauss-Legendre nodes, evenly spread items give positive shares.
_UNIT_NODES = {n: (np.polynomial.legendre.leggauss(n)[0] + 1) / 2 for n in (1, X_NODES, SE_NODES)}


class _Axis:
    """Nodes over the range of some values: `count` of them, or one if the values are equal."""

    def __init__(self, values: Floats, count: int) -> None:
        low = values.min()
        self.values, self.span = values, values.max() - low
        self.nodes = low + self.span * _UNIT_NODES[count if self.span else 1]

    def basis(self, part: slice) -> Floats:
        """Return the Lagrange polynomials (rows) at some of the values (columns), in barycentric form."""
        if not self.span:
            return np.ones((1, part.stop - part.start))
        apart = (self.nodes - self.nodes[:, None]) / self.span + np.eye(self.nodes.size)
        terms = self.values[part] - self.nodes[:, None]
        terms /= self.span
        # This changes only a value that falls on a node, and gives that node all of its weight.
        terms += 1e-100
        np.divide(1 / apart.prod(axis=0)[:, None], terms, out=terms)
        terms /= terms.sum(axis=0)
        return terms


def _boxes(sample: Sample) -> Iterator[slice]:
    """Yield the bins that may be crowded, cut so that each has one of its narrowest items at both ends.

    Otherwise a node could pair a far x with a small error, where no item holds the density up. With a
    negative share, it would reward the fit for starving it.
    """
    starts, sizes = sample.bins(2)
    stops, crowded = starts + sizes, sizes >= FEWEST
    pending = list(zip(starts[crowded].tolist(), stops[crowded].tolist(), strict=True))
    while pending:
        start, stop = pending.pop()
        if stop - start >= FEWEST:
            se = sample.se[start:stop]
            narrow = start + (se <= NARROW * se.min()).nonzero()[0]
            pending += [(start, narrow[0]), (narrow[-1] + 1, stop)]
            yield slice(narrow[0], narrow[-1] + 1)


class Compression:
    """The `nodes` that stand for a sample. `gather` moves any weights from the items to the nodes."""

    def __init__(self, sample: Sample) -> None:
        self.bins = []
        self.loose = np.ones(sample.x.size, dtype=bool)
        xs, ses = [], []
        for items in _boxes(sample):
            se = sample.se[items]
            across, along = _Axis(sample.x[items], X_NODES), _Axis(np.log(se / se[0]), SE_NODES)
            # Nodes that rounding has merged cannot interpolate.
            if se.size >= CROWDED * across.nodes.size * along.nodes.size and np.diff(across.nodes).all():
                self.loose[items] = False
                self.bins.append((items, across, along))
                xs.append(np.repeat(across.nodes, along.nodes.size))
                ses.append(np.tile(se[0] * np.exp(along.nodes), across.nodes.size))
        x, se = np.concatenate([*xs, sample.x[self.loose]]), np.concatenate([*ses, sample.se[self.loose]])
        self.order = order(x, se)
        self.nodes = Sample(x[self.order], se[self.order], self.gather(sample.share))

    def gather(self, weights: Floats) -> Floats:
        """Return weights for the nodes, of either sign, that reproduce sums with `weights` over the items."""
        gathered = []
        for items, across, along in self.bins:
            parts = chunks(items.stop - items.start, 4)
            gathered.append(
                np.ravel(sum(across.basis(s) @ (along.basis(s) * weights[items][s]).T for s in parts))
            )
        return np.concatenate([*gathered, weights[self.loose]])[self.order]
