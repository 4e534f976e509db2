"""Large float64 rules in O(n) operations: carry the differential equation's solution from panel to panel.

Taylor series give two solutions of the normal form on all panels at once. Only the product of their 2 by 2
transfer matrices is sequential. It runs inwards from both ends, the direction in which errors die out. A
node is the root of the series on a panel where the solution changes sign.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..._validate import Floats, Indices
from ...errors import PrecisionError
from ...kernels import jacobi
from ...kernels import jacobi_normal_form as normal_form
from ...numerics.roots import solve_increasing
from ..unit import Scaled, UnitRule
from .panels import Panels, lay_panels

TERMS = 24
# The most that the last two terms of a series may be. Those left out are smaller again.
LAST_TERMS = 1e-15
# Panels per pass, and passes whose series are kept for finding the roots rather than computed again: 13 MB.
CHUNK = 4096
KEPT_CHUNKS = 8

_POWERS = np.arange(TERMS, dtype=float)
_SIGNS = (-1) ** _POWERS
# From Taylor coefficients to the value and the slope at t = -1, then at t = 1.
_AT_EDGES = np.array([_SIGNS, -_SIGNS * _POWERS, np.ones(TERMS), _POWERS])


@np.errstate(under="ignore")
def taylor_rule(n: int, a: float, b: float) -> UnitRule:
    """Return the rule with n nodes for b <= a + n."""
    panels = lay_panels(n, a, b)
    found, t, slope = _locate(n, a, b, panels)
    radius = panels.radius[found]
    centre, step = panels.u[found], radius * t
    u, v = centre + step, panels.v[found] - step
    shift = centre - panels.origin + step
    # The weights may span far more than float64 does, so each keeps its power of two apart.
    binary = normal_form.log_envelope.value(a, b, u, v, panels.origin, 1 - panels.origin, shift) / math.log(2)
    whole = np.rint(binary)
    weights, exponent = np.frexp(jacobi.weight.value(u, v, slope / radius) * np.exp2(binary - whole))
    exponent = exponent + whole.astype(np.int64)
    exponent -= exponent.max()
    weights /= np.ldexp(weights, exponent).sum()
    return UnitRule(u, v, 2 * (centre - 0.5 + step), Scaled(weights, exponent))


def _locate(n: int, a: float, b: float, panels: Panels) -> tuple[Indices, Floats, Floats]:
    """Return the panels that hold a node, its place t in each, and the size of dy/dt there."""
    chunks = range(0, panels.u.size, CHUNK)

    @lru_cache(KEPT_CHUNKS)
    def basis(start: int) -> Floats:
        rows = slice(start, start + CHUNK)
        return _basis(n, a, b, panels.u[rows], panels.v[rows], panels.radius[rows])

    edges = np.concatenate(
        [(_AT_EDGES @ basis(start).reshape(TERMS, -1)).reshape(4, 2, -1) for start in chunks], axis=-1
    )
    value, slope = _solution(panels, edges)
    positive = value > 0
    found = (positive[1:] != positive[:-1]).nonzero()[0]
    if found.size != n:
        raise PrecisionError(f"the Taylor series found {found.size} of the {n} nodes.")

    # The solution on each panel as multiples of the two in its basis, with the sign that makes it rise.
    (even, odd), (even_slope, odd_slope) = edges[:2]
    sign = np.where(positive[:-1], -1.0, 1.0)
    value, slope = sign * value[:-1], sign * slope[:-1] * panels.radius
    multiples = np.array([odd_slope * value - odd * slope, even * slope - even_slope * value])
    t, slope = np.empty(n), np.empty(n)
    for start in reversed(chunks):
        rows = slice(*found.searchsorted((start, start + CHUNK)))
        series = np.einsum("ksn,sn->kn", basis(start), multiples[:, start : start + CHUNK])
        series = series.take(found[rows] - start, axis=1)  # frees the panels without a node
        t[rows], slope[rows] = _roots(series)
    return found, t, slope


def _basis(n: int, a: float, b: float, u: Floats, v: Floats, radius: Floats) -> Floats:
    """Return the series that begin with 1 and with t, by power, series and panel."""
    equation = normal_form.panel_equation.value(n, a, b, u, v, radius)
    # Two rows of zeros stand for the powers -2 and -1.
    c = np.empty((TERMS + 2, 2, u.size))
    c[:4] = 0
    c[2, 0] = c[3, 1] = 1
    for k in range(2, TERMS):
        divisor, *factors = normal_form.panel_taylor.formula(None, float(k), *equation)
        np.einsum("in,isn->sn", np.array(factors[::-1]), c[k - 2 : k + 2], out=c[k + 2])
        c[k + 2] /= divisor
    if not abs(c[-2:]).max() < LAST_TERMS:
        raise PrecisionError(f"a Taylor series of the rule with {n} nodes did not converge.")
    return c[2:]


def _solution(panels: Panels, edges: Floats) -> tuple[Floats, Floats]:
    """Return y and dy/du at every edge."""
    (e0, o0), (de0, do0), (e1, o1), (de1, do1) = edges
    # The normal form has no term in y', so every Wronskian is 1 and an inverse is an adjugate.
    yy, ys = e1 * do0 - o1 * de0, (o1 * e0 - e1 * o0) * panels.radius
    sy, ss = (de1 * do0 - do1 * de0) / panels.radius, do1 * e0 - de1 * o0
    up, down = slice(panels.left), slice(None, panels.left - 1, -1)
    lower = np.fromiter(_carry(panels.slopes[0], yy[up], ys[up], sy[up], ss[up]), float).reshape(-1, 2)
    upper = np.fromiter(_carry(-panels.slopes[1], ss[down], ys[down], sy[down], yy[down]), float).reshape(
        -1, 2
    )
    upper[:, 1] *= -1
    metric = np.array([1, panels.radius[panels.left] ** 2]) * upper[-1]
    upper *= (metric @ lower[-1]) / (metric @ upper[-1])
    value, slope = np.concatenate((lower, upper[-2::-1])).T
    return value, slope


def _carry(slope: float, *matrices: Floats) -> Iterator[float]:
    """Yield the value and the slope before the first matrix and after each."""
    value = 1.0
    yield from (value, slope)
    for yy, ys, sy, ss in zip(*(entries.data for entries in matrices), strict=True):
        value, slope = yy * value + ys * slope, sy * value + ss * slope
        yield value
        yield slope


def _roots(series: Floats) -> tuple[Floats, Floats]:
    """Return the root in [-1, 1] of each rising series, and the slope there."""
    slopes = np.empty(series.shape[1])

    def equation(t: Floats, rows: Indices) -> tuple[Floats, Floats]:
        terms = series if rows.size == slopes.size else series[:, rows]
        # Doubling the known powers takes a tenth of the NumPy calls that Horner's rule would.
        powers = np.ones(terms.shape)
        known = 1
        while known < TERMS:
            np.multiply(powers[: min(known, TERMS - known)], t, out=powers[known : 2 * known])
            known, t = 2 * known, t * t
        value = np.einsum("kn,kn->n", terms, powers)
        slopes[rows] = slope = _POWERS[1:] @ np.multiply(powers[:-1], terms[1:], out=powers[:-1])
        return value, slope

    # The seed is exact for a sine. Since y'' vanishes with y, the last step changes the slope by its square.
    with np.errstate(all="ignore"):
        frequency = np.sqrt(np.fmax(-2 * series[2] / series[0], 1e-6))
        seed = np.clip(-np.arctan2(frequency * series[0], series[1]) / frequency, -1, 1)
    return solve_increasing(equation, seed, -1.01, 1.01, rtol=0, atol=1e-8, what="a node"), slopes
