"""Replace crowded cells of items by a few nodes that give the same sum for every smooth function."""

import numpy as np
from numpy.polynomial import legendre

from ..._validate import Floats
from .._inputs import chunks
from .sample import Sample, order

# A cell spans at most two standard errors in x and one octave in se. Interpolation at this many nodes in
# x and in log se then follows any item's likelihood to 1e-8 of its peak.
X_NODES, SE_NODES = 14, 12
# A cell is replaced when it has this many items for each node.
CROWDED = 2


class Axis:
    """Gauss-Legendre nodes over the range of some values, and interpolation at them."""

    def __init__(self, values: Floats, count: int) -> None:
        self.low, self.span = values.min(), np.ptp(values)
        self.count = count if self.span else 1
        self.nodes = self.low + self.span * _UNIT_NODES[self.count]

    def chebyshev(self, values: Floats) -> Floats:
        """Return the Chebyshev polynomials of the range (rows) at `values` (columns)."""
        rows = np.ones((self.count, values.size))
        if self.span:
            rows[1] = (values - self.low) / self.span * 2 - 1
            twice = 2 * rows[1]
            for degree in range(2, self.count):
                np.multiply(twice, rows[degree - 1], out=rows[degree])
                rows[degree] -= rows[degree - 2]
        return rows


_UNIT_NODES = {count: (legendre.leggauss(count)[0] + 1) / 2 for count in (1, X_NODES, SE_NODES)}


class Compression:
    """The nodes that stand for a sample. `gather` moves any weights from the items to the nodes."""

    def __init__(self, sample: Sample) -> None:
        self.full = sample
        self.cells = []
        self.loose = np.ones(sample.x.size, dtype=bool)
        xs, ses = [], []
        starts = sample.cells(2)
        stops = np.append(starts[1:], sample.x.size)
        for cell in (stops - starts >= CROWDED * X_NODES).nonzero()[0]:
            items = slice(starts[cell], stops[cell])
            log_se = np.log(sample.se[items] / sample.se[items.start])
            across, along = Axis(sample.x[items], X_NODES), Axis(log_se, SE_NODES)
            # Nodes that rounding has merged cannot interpolate.
            if log_se.size >= CROWDED * across.count * along.count and np.diff(across.nodes).all():
                self.loose[items] = False
                inverses = [np.linalg.inv(axis.chebyshev(axis.nodes)) for axis in (across, along)]
                self.cells.append((sample.x[items], log_se, items, across, along, inverses))
                xs.append(np.repeat(across.nodes, along.count))
                ses.append(np.tile(sample.se[items.start] * np.exp(along.nodes), across.count))
        x, se = np.concatenate([*xs, sample.x[self.loose]]), np.concatenate([*ses, sample.se[self.loose]])
        self.order = order(x, se)
        self.nodes = Sample(x[self.order], se[self.order], self.gather(sample.share))

    def gather(self, weights: Floats) -> Floats:
        """Return weights for the nodes, of either sign, that reproduce sums with `weights` over the items."""
        parts = []
        for x, log_se, items, across, along, inverses in self.cells:
            moments = sum(
                across.chebyshev(x[part]) @ (along.chebyshev(log_se[part]) * weights[items][part]).T
                for part in chunks(x.size, 4)
            )
            parts.append((inverses[0] @ moments @ inverses[1].T).ravel())
        return np.concatenate([*parts, weights[self.loose]])[self.order]
