"""The law of a length, by inverting the Laplace transform of its square.

Chernoff's bound picks a vertical line and the step of the trapezoid rule on it, so that a small upper tail is
computed as such. The series is tapered off, and lengthened until moving the taper does not change the sum.
The terms do not depend on h, so one line serves all nearby radii and the steps of Newton's method.
"""

import numpy as np

from .._validate import Floats, Indices
from ..errors import PrecisionError
from ..numerics.judging import Evaluate, plain
from ..numerics.laplace import MARGIN, SPAN, BromwichLine, Transform, chernoff, choose_line
from .law import Tails

# No length in the supported range comes near this.
LARGEST_RADIUS = 1e5


class Inverted:
    """The law of a length, from the transform of its square. It keeps the lines that it has summed."""

    def __init__(self, transform: Transform) -> None:
        self.transform = transform
        self.lines: list[BromwichLine] = []

    def bracket(self, tail: Floats) -> tuple[Floats, Floats]:
        tilts = self.transform.tilts
        x = (np.log(tail)[..., None] - self.transform.cumulants) / tilts
        low = np.maximum(x[..., tilts > 0].max(axis=-1), (tail / 2) ** 2)
        return np.sqrt(low), np.sqrt(x[..., tilts < 0].min(axis=-1))

    def tails(self, h: Floats, atol: Floats, evaluate: Evaluate = plain) -> Tails:
        x = np.minimum(h, LARGEST_RADIUS) ** 2
        below = np.minimum(np.exp(chernoff(self.transform, x, 1)), 2 * h)
        above = np.exp(chernoff(self.transform, x, -1))
        bound = np.minimum(below, above)
        result = np.array([below > above, below <= above, np.zeros_like(x), bound])
        # Rounding limits the error to a multiple of the noise at the best tilt.
        allowed = np.maximum(atol, 10 * MARGIN * self.transform.noise * bound)
        pending = np.flatnonzero(bound > atol)
        pending = pending[np.argsort(x[pending])]

        def serve(line: BromwichLine, rows: Indices) -> Indices:
            fixed = line.fixed_error(x[rows])
            near = (fixed <= allowed[rows] / 3) & (SPAN * x[rows] >= line.anchor)
            if near.any():
                result[:, rows[near]] = line.tails(x[rows[near]], allowed[rows[near]] / 3, evaluate)
                result[3, rows[near]] += fixed[near]
            return rows[~near]

        for line in self.lines:
            pending = serve(line, pending)
        while pending.size:
            group = pending[: np.searchsorted(x[pending], SPAN * x[pending[0]], side="right")]
            group = group[:: 1 + group.size // 64]
            self.lines.append(choose_line(self.transform, x[group], allowed[group]))
            pending = serve(self.lines[-1], pending)
            if group[0] in pending[:1]:
                raise PrecisionError(f"the coverage at h = {h[group[0]]:.6g} cannot be told from rounding.")
        return Tails(*result)
