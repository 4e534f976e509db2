"""Enclose the nodes and weights of any recurrence.

A polynomial of degree n has a root within n |p/p'| of any point. If n such discs about real points are
disjoint, each holds one root, and that root is real since its conjugate lies there too.
"""

import math

import numpy as np
from flint import acb_poly, arb, arb_poly, ctx

from ...kernels import any_weight as kernels
from ..enclosures import to_array
from .recurrence import Recurrence, TooWide

# What a float64 seed is good to, and the bits that a step carries beyond those it can gain.
SEED_BITS = 40
SPARE_BITS = 32
MAX_STEPS = 40


class _BadSeeds(TooWide):
    """Newton's method did not lead the seeds to separate roots."""


def enclose_zeros(recurrence: Recurrence, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Return balls around the ascending nodes and their shares, using at most `bits`, or raise TooWide."""
    n, centre = len(recurrence.alpha), recurrence.alpha[0].mid()
    # Powers of the distance from the mean cancel less than powers of x.
    centred = Recurrence([alpha - centre for alpha in recurrence.alpha], recurrence.beta)
    known = min(beta.rel_accuracy_bits() for beta in recurrence.beta)
    with ctx.workprec(max(min(bits, known + SPARE_BITS), 2 * SPARE_BITS)):
        p, q = centred.polynomials(n)
        slope = p.derivative()
        try:
            nodes = _refine(p, slope, _eigenvalues(centred), SEED_BITS)
        except _BadSeeds:
            nodes = _refine(p, slope, _all_roots(p), ctx.prec)
        norm = math.prod(recurrence.beta[1:], start=arb(1))
        shares = kernels.christoffel.formula(None, norm, _at(slope, nodes), _at(q, nodes))
    return nodes + centre, shares


def _at(polynomial: arb_poly, points: np.ndarray) -> np.ndarray:
    return to_array(map(polynomial, points))


def _eigenvalues(recurrence: Recurrence) -> np.ndarray:
    """Return the eigenvalues of the Jacobi matrix in float64. Bisection keeps small ones accurate."""
    import scipy.linalg

    beside = to_array(beta.sqrt() for beta in recurrence.beta[1:])
    scale = beside[0].mid() if beside.size else arb(1)
    diagonal, beside = ((to_array(part) / scale).astype(float) for part in (recurrence.alpha, beside))
    if not (abs(np.r_[diagonal, beside]) < 1e150).all():
        raise _BadSeeds
    values = scipy.linalg.eigvalsh_tridiagonal(diagonal, beside, lapack_driver="stebz", tol=1e-150)
    return to_array(map(arb, values.tolist())) * scale


def _all_roots(p: arb_poly) -> np.ndarray:
    """Return seeds from FLINT's slower search, for nodes that float64 cannot hold or tell apart."""
    middle = acb_poly([c.mid() for c in p.coeffs()])
    try:
        roots = middle.roots(maxprec=2 * ctx.prec)
    except ValueError:
        raise TooWide from None
    return to_array(sorted(root.real.mid() for root in roots))


def _refine(p: arb_poly, slope: arb_poly, points: np.ndarray, gained: int) -> np.ndarray:
    """Return disjoint balls around the roots, by Newton's method from seeds of `gained` bits."""
    n, full = len(points), ctx.prec
    if p[0].is_zero():
        points[abs(points).argmin()] = arb(0)
    for _ in range(MAX_STEPS):
        # Horner's rule is quicker at a point with few bits.
        with ctx.workprec(min(gained + SPARE_BITS, full)):
            points = to_array((+point).mid() for point in points)
        slopes = _at(slope, points)
        if any(value.contains(0) for value in slopes):
            raise TooWide
        steps = _at(p, points) / slopes
        sizes = to_array(map(arb.abs_upper, steps))
        # The end comes when rounding, of the step or of the point, hides the rest of every step.
        hidden = to_array(map(arb.rad, steps)) * 4 + abs(points) * arb(2) ** (4 - full)
        if (sizes <= hidden).all():
            balls = points + sizes * arb(0, n)
            if not (balls[:-1] < balls[1:]).all():
                raise _BadSeeds
            return balls
        points, gained = points - steps, 2 * gained
    raise _BadSeeds
