"""Small float64 rules: eigenvalues of the Jacobi matrix, polished by Newton's method on the recurrence."""

import math

import numpy as np

from .._validate import Floats
from ..errors import PrecisionError
from ..kernels import jacobi
from .unit import Scaled, UnitRule

# A step this small, relative to the distance from the end, leaves a second-order error below rounding.
SETTLED = 1e-11
# An eigenvalue is good to 1e-16, and each step gains as much again on a node that is as small as 1e-70.
MAX_STEPS = 8


def eigen_rule(n: int, a: float, b: float) -> UnitRule:
    """Return the rule with n >= 2 nodes for a >= b, in O(n^2) operations."""
    from scipy.linalg.lapack import dsterf

    zeta = _coefficients(n, a, b)
    odd, even = zeta[0, 2:-1:2], zeta[0, 1:-2:2]
    near, _ = dsterf(odd + even, np.sqrt(odd[:-1] * even[1:]))
    # Each node is measured from the nearer end, where the recurrence keeps its relative accuracy.
    left = int(near.searchsorted(0.5))
    near[left:] = 1 - near[left:]
    for _ in range(MAX_STEPS):
        far = 1 - near
        value, following = _recur(zeta, near, left)
        slope = jacobi.slope.value(n, a, b, far, value, following)
        step = value / slope
        if np.count_nonzero(abs(step) < SETTLED * near) == n:
            break
        near -= step
    else:
        raise PrecisionError(f"the iteration for the {n} nodes did not converge.")

    x = near - 0.5
    for signed in x, step, value:
        signed[left:] *= -1
    u, v = np.concatenate((near[:left], far[left:])), np.concatenate((far[:left], near[left:]))
    slope -= 2 * step * jacobi.taylor.value(0, n, a, b, u, v, value, slope)
    u -= step
    v += step
    weights = jacobi.weight.value(u, v, slope)
    total, exponent = math.frexp(np.add.reduce(weights))
    return UnitRule(u, v, 2 * (x - step), Scaled(weights / total, -exponent))


def _coefficients(n: int, a: float, b: float) -> Floats:
    """Return 0, 0, zeta_1, ..., zeta_(2n+1), in one row for each end."""
    zeta = np.zeros((2, 2 * n + 3))
    zeta[0, 2], zeta[1, 2] = jacobi.mean.value(a, b)
    columns = jacobi.recurrence.value(np.arange(1.0, n + 1), a, b)
    zeta[0, 3::2], zeta[0, 4::2], zeta[1, 3::2], zeta[1, 4::2] = columns
    return zeta


def _recur(zeta: Floats, near: Floats, left: int) -> tuple[Floats, Floats]:
    """Return p_n and q_n, times a common factor, at points of which the first `left` are values of u.

    The recurrences of all points form one banded triangular system, so that the loop runs in BLAS.
    """
    from scipy.linalg.blas import dtbsv

    # Monic polynomials shrink by about this factor a degree. A power of two rescales them exactly.
    scale = 2.0 ** -round(math.log2(zeta[0, -1] * zeta[0, -2]) / 2)
    scaled = scale * zeta[:, :-1]
    length = scaled.shape[1]
    band = np.empty((near.size, length, 3))
    band[:left, :, 0] = scaled[0]
    band[left:, :, 0] = scaled[1]
    band[:, 0, 1] = 0
    band[:, 1::2, 1] = -1
    band[:, 2::2, 1] = (-scale * near)[:, None]
    values = np.zeros(near.size * length)
    values[::length] = 1
    values = dtbsv(2, band.reshape(-1, 3).T, values, trans=1, diag=1, overwrite_x=1)
    return values[length - 2 :: length], values[length - 1 :: length]
