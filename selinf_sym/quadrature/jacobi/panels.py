"""Cut the oscillating part of [0, 1] into panels, each with at most one node and a short Taylor series.

The panels are laid out in z = log(u/v), where the local frequency is sqrt(R - 1/4). Nothing here needs to be
accurate: `taylor_ode` checks that every series converges and that it finds n nodes.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._validate import Floats
from ...kernels import jacobi
from ...kernels import jacobi_normal_form as normal_form

# What one panel may span: in phase, in z (the ends are singular), and in Airy lengths at a turning point.
PHASE = 0.9 * math.pi
WIDTH = 0.3
AIRY_LENGTHS = 1.2
# A solution that starts this deep in the forbidden region, as rate times distance, forgets its first slope.
DEPTH = 40.0
# Terms of the series at an end, which is used where they fall like 2^-j / j!.
END_TERMS = 17
# Edges give up their last five bits, which makes the centre and the radius of a panel exact.
EDGE_MASK = np.int64(-32)


class Panels(NamedTuple):
    """Centres and radii. Solutions from the ends, with these y'/y, meet at `origin` after `left` panels."""

    u: Floats
    v: Floats
    radius: Floats
    left: int
    origin: float
    slopes: tuple[float, float]


def lay_panels(n: int, a: float, b: float) -> Panels:
    """Return panels that cover all n nodes."""
    # The mean of the nodes certainly lies among them.
    meeting = math.log((n - 1 + b) / (n - 1 + a))
    (lower, from_lower), (upper, from_upper) = _edges(n, a, b, meeting), _edges(n, b, a, -meeting)
    z = np.concatenate((lower, -upper[-2::-1]))
    near = ((1 / (1 + np.exp(abs(z)))).view(np.int64) & EDGE_MASK).view(float)
    low = z < 0
    u, v = np.where(low, near, 1 - near), np.where(low, 1 - near, near)
    radius = np.where(low[:-1], u[1:] - u[:-1], v[:-1] - v[1:]) / 2
    slopes = (
        _slope_near_end(n, a, b, u[0]) if from_lower else 0.0,
        -_slope_near_end(n, b, a, v[-1]) if from_upper else 0.0,
    )
    left = lower.size - 1
    return Panels((u[:-1] + u[1:]) / 2, (v[:-1] + v[1:]) / 2, radius, left, u[left], slopes)


def _squared_frequency(n: int, a: float, b: float, z: Floats) -> Floats:
    odds = np.exp(z)
    v = 1 / (1 + odds)
    return normal_form.potential.value(n, a, b, odds * v, v) - 0.25


def _edges(n: int, a: float, b: float, stop: float) -> tuple[Floats, bool]:
    """Return edges in z up to `stop`, and whether the first is close enough to u = 0 for the series there."""
    # The reciprocals of the nodes sum to minus the first ratio, so this is at most half the first node.
    end = start = math.log(-0.5 / jacobi.coefficient_ratio.value(0, n, a, b, 1))
    if b > DEPTH:
        turn = math.log(normal_form.turning_odds.value(n, a, b))
        distance = (turn - end) * 0.8 ** np.arange(100)
        deep = distance[-_squared_frequency(n, a, b, turn - distance) * distance**2 > DEPTH**2]
        if deep.size:
            start = turn - deep[-1]

    # The count of panels is a midpoint sum on a grid that is finest at the start, by the turning point.
    points = int(50 + 2 * math.sqrt(n) + 4 * (stop - start))
    z = start + (stop - start) / points**2 * np.arange(points + 1.0) ** 2
    square, step = _squared_frequency(n, a, b, z), z[1:] - z[:-1]
    waves = abs(square[1:] + square[:-1]) / (2 * PHASE**2)
    airy = np.cbrt((square[1:] - square[:-1]) / step) ** 2 / AIRY_LENGTHS**2
    count = np.zeros(points + 1)
    (step * np.sqrt(waves + airy + WIDTH**-2)).cumsum(out=count[1:])
    panels = math.ceil(count[-1])
    return np.interp(np.arange(panels + 1) * (count[-1] / panels), count, z), start == end


def _slope_near_end(n: int, a: float, b: float, u: float) -> float:
    """Return y'/y from the polynomial's own series."""
    powers = np.arange(1.0, END_TERMS)
    terms = (u * jacobi.coefficient_ratio.value(powers - 1, n, a, b, 1)).cumprod()
    return float(powers @ terms / (u * (1 + terms.sum())) + normal_form.envelope_slope.value(a, b, u, 1 - u))
