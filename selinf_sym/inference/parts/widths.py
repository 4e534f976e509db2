"""Intervals that reach a fixed number of standard errors from the observed value."""

from typing import NamedTuple

from ..._validate import Floats, Reals
from ...model.dependence import Noise
from ...selection import Picks
from ..method import Limits


class Widths(NamedTuple):
    """The interval [y - below se, y + above se], or the one with the same tails under the errors' law."""

    noise: Noise
    below: Reals
    above: Reals

    @classmethod
    def facing(cls, noise: Noise, direction: int, c: Reals, d: Reals) -> "Widths":
        """Return the interval that reaches c against the direction of selection, and d along it."""
        return cls(noise, d, c) if direction < 0 else cls(noise, c, d)


def fixed_limits(x: Floats, picks: Picks, widths: Widths) -> Limits:
    return Limits(*widths.noise.limits(picks.take(x), picks.index, widths.below, widths.above))
