"""Small float64 rules: eigenvalues of the Jacobi matrix, polished by Newton's method on the recurrence.

Each node is measured from the nearer end, where the factored recurrence keeps its relative accuracy. The
formulas here are rational, so they run on any numbers and need no arithmetic of their own.
"""

import math

import numpy as np

from ..._validate import Floats
from ...errors import PrecisionError
from ...kernels import jacobi
from ..unit import Scaled, UnitRule

# A step this small, relative to the distance from the end, leaves a second-order error below rounding.
SETTLED = 1e-11
# An eigenvalue is good to 1e-16, and each step gains as much again on a node that may be as small as 1e-70.
MAX_STEPS = 8


def eigen_rule(n: int, a: float, b: float) -> UnitRule:
    """Return the rule with n >= 2 nodes for b <= a + n, in O(n^2) operations."""
    u, v, x, weights = _polished(n, a, b)
    total, exponent = math.frexp(np.add.reduce(weights))
    return UnitRule(u, v, x, Scaled(weights / total, -exponent))


def _polished(n: int, a: float, b: float) -> tuple[Floats, ...]:
    """Return u, v, x and the weights, up to a common factor.

    The recurrences of all nodes run as one banded triangular system, which puts the loop in BLAS.
    """
    import scipy.linalg

    # For each end and each of p_0, q_0, ..., p_n, q_n, minus the factors of the two values before it.
    length = 2 * n + 2
    ends = np.empty((2, length + 1, 3))
    ends.fill(-1.0)
    ends[:, 0] = ends[:, 1, 0] = 0
    ends[0, 2, 0], ends[1, 2, 0] = jacobi.mean.formula(None, a, b)
    zeta = jacobi.recurrence.formula(None, np.arange(1.0, n + 1), a, b)
    ends[0, 3::2, 0], ends[0, 4::2, 0], ends[1, 3::2, 0], ends[1, 4::2, 0] = zeta
    odd, even = ends[0, 2:-1:2, 0], ends[0, 1:-2:2, 0]
    u, failed = scipy.linalg.lapack.dsterf(odd + even, np.sqrt(odd[:-1] * even[1:]))
    if failed:
        raise _unsettled(n)
    v, left = 1.0 - u, int(u.searchsorted(0.5))

    # Monic polynomials shrink by about this factor a degree. A power of two rescales them exactly.
    scale = 2.0 ** -round(math.log2(odd[-1] * even[-1]) / 2)
    ends.ravel()[::3] *= scale
    band = ends[:, :-1].repeat((left, n - left), axis=0)
    for _ in range(MAX_STEPS):
        band[:, 2::2, 1] = (np.minimum(u, v) * -scale)[:, None]
        values = np.zeros(n * length)
        values[::length] = 1
        values = scipy.linalg.blas.dtbsv(2, band.reshape(-1, 3).T, values, trans=1, diag=1, overwrite_x=1)
        p, q = values[length - 2 :: length], values[length - 1 :: length]
        slope = jacobi.slope.formula(None, n, a, b, np.maximum(u, v), p, q)
        step = p / slope
        step[left:] *= -1.0
        # Only an outermost node can be so near to an end that one step is not enough.
        if abs(step[0]) < SETTLED * u[0] and abs(step[-1]) < SETTLED * v[-1]:
            weights = jacobi.stepped_weight.formula(None, a, b, u, v, slope, step)
            return u - step, v + step, (u - 0.5 - step) * 2.0, weights
        u, v = u - step, v + step
    raise _unsettled(n)


def _unsettled(n: int) -> PrecisionError:
    return PrecisionError(f"the iteration for the {n} nodes did not converge.")
