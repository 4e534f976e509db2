"""Turn float64 nodes into proved enclosures of the nodes and weights.

The polynomial and its derivative are evaluated once at each seed, where a 53-bit point makes Horner's rule
cheap. The differential equation then gives a Taylor series with a bound on its tail, and all further work is
on that short series. An interval Newton step proves that a ball holds a root; n disjoint balls hold all n.
"""

import math
import operator
from itertools import accumulate
from typing import Any

import numpy as np
from flint import arb, arb_poly, ctx

from ..._validate import Floats, Indices
from ...errors import PrecisionError
from ...kernels import jacobi
from ..enclosures import evaluate, to_array
from ..parameters import Real
from ..unit import HALF_LINE, Scaled, UnitRule, shapes

# Bits that cover the rounding errors and the constant factors of the estimates below. Too few cannot make
# an enclosure wrong, only wide.
SPARE_BITS = 24
# A seed must be this many bits nearer to its node than the scale on which the series varies.
LEAST_GAIN = 10
# Nodes whose series are held at once. At 5000 digits each takes half a megabyte.
BATCH = 100


def certify(n: int, a: Real, b: Real, u: Floats, v: Floats, bits: int) -> UnitRule:
    """Return enclosures good to about `bits` bits from seeds u and v = 1 - u, or raise PrecisionError."""
    if not (u.shape == v.shape == (n,) and (u > 0).all() and (v > 0).all() and (u[1:] > u[:-1]).all()):
        raise PrecisionError(f"the seeds are not {n} ascending points inside the interval.")
    bits += SPARE_BITS
    with ctx.workprec(bits - math.floor(math.log2(v[-1]))):
        shape = shapes(a, b)
        left = n if a is HALF_LINE else int(u.searchsorted(0.5))
        centre = to_array([*map(arb, u[:left].tolist()), *(1 - arb(far) for far in v[left:].tolist())])
        rest = 1 - centre * shape[2]
        growth = evaluate(jacobi.growth, n, *shape, centre, rest)
        value, slope = _horner(n, shape, centre, bits + _cancellation(u, growth.astype(float)))

        step = -value / slope
        gain = -math.log2(max(abs(step * growth).astype(float).max(), 2.0**-60))
        if not gain >= LEAST_GAIN:
            raise PrecisionError("a seed is too far from any node to certify it.")
        for start in range(0, n, BATCH):
            rows = slice(start, start + BATCH)
            series = _taylor(
                n, shape, centre[rows], rest[rows], [value[rows], slope[rows]], growth[rows], gain, bits
            )
            step[rows], slope[rows] = _enclose_roots(series, step[rows], growth[rows], gain, bits)

        nodes, complements = centre + step, rest - step * shape[2]
        if not (nodes[:-1] < nodes[1:]).all():
            raise PrecisionError("two seeds lead to the same node.")
        weights = evaluate(jacobi.weight, nodes, complements, slope)
        return UnitRule(nodes, complements, nodes - complements, Scaled(weights / weights.sum()))


def _cancellation(u: Floats, growth: Floats) -> Indices:
    """Return the bits that Horner's rule loses at each seed, where the terms' sizes sum to prod(u + u_i)."""
    gaps = abs(u[:, None] - u)
    np.fill_diagonal(gaps, 1 / growth)
    return np.log2((u[:, None] + u) / gaps).sum(axis=1).clip(0).astype(int) + 2 * u.size.bit_length()


def _horner(
    n: int, shape: tuple[Real, ...], points: np.ndarray, bits: Indices
) -> tuple[np.ndarray, np.ndarray]:
    """Return the polynomial and its derivative at the points, each at its own precision."""
    with ctx.workprec(int(bits.max())):
        ratios = evaluate(jacobi.coefficient_ratio, to_array(map(arb, range(n))), n, *shape)
        polynomial = arb_poly(list(accumulate(ratios, operator.mul, initial=arb(1))))
        derivative = polynomial.derivative()
        values, slopes = [], []
        for point, precision in zip(points, bits.tolist(), strict=True):
            ctx.prec = precision
            values.append(polynomial(point))
            slopes.append(derivative(point))
    return to_array(values), to_array(slopes)


def _taylor(
    n: int,
    shape: tuple[Real, ...],
    u: np.ndarray,
    v: np.ndarray,
    c: list[np.ndarray],
    growth: np.ndarray,
    gain: float,
    bits: int,
) -> Any:
    """Return for each point a polynomial that encloses P, as its derivative does P', while |t| G <= 1/4."""
    degree = math.ceil(bits / gain)
    for k in range(min(degree, n) - 1):
        # Each term is `gain` bits smaller than the one before, and needs as many fewer.
        with ctx.workprec(bits - int(k * gain)):
            c.append(evaluate(jacobi.taylor, k, n, *shape, u, v, c[-2], c[-1]))
    if degree < n:
        # The later coefficients are at most M, MG, MG^2, ..., so their terms sum to at most 4/3 of the
        # first bound, and those of the derivative to 16/9.
        c.append(growth * (abs(c[-1]) + growth * abs(c[-2])) * arb(0, 2))
    return map(arb_poly, map(list, zip(*c, strict=True)))


def _enclose_roots(
    series: Any, steps: list[arb] | np.ndarray, growth: list[arb] | np.ndarray, gain: float, bits: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return balls that hold a root of each series, and balls that hold the slope there."""
    # Newton's method brings a root to half the bits, and the interval step doubles them.
    precisions, reached = [], 2 * gain - 2
    while reached < bits / 2 + 2:
        reached = 2 * reached - 2
        precisions.append(min(int(reached) + SPARE_BITS, bits))
    spread, quarter, full = arb(0, arb(2) ** -(bits // 2)), arb(0.25), ctx.prec
    roots, slopes = [], []
    for polynomial, step, rate in zip(series, steps, growth, strict=True):
        derivative, t = polynomial.derivative(), step.mid()
        for precision in precisions:
            ctx.prec = precision
            t = (t - polynomial(t) / derivative(t)).mid()
        ctx.prec = full
        box = t + spread / rate
        root = t - polynomial(t) / derivative(box)
        if not (root.is_finite() and box.contains(root) and abs(box) * rate < quarter):
            raise PrecisionError("the interval Newton step did not prove a node.")
        roots.append(root)
        slopes.append(derivative(root))
    return to_array(roots), to_array(slopes)
