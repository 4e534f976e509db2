"""The equation of a conditional or hybrid limit.

Written by derivations/pivot_equation.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _window(ar: Arithmetic, ell: Number, c: Number) -> Number:
    """z, and how far the window reaches to the left and to the right."""
    omega = ar.exp(ell)
    r = 2 * c / (omega + 1)
    return c - r, omega * r, r


window = DerivedKernel(_window, rtol=1e-13, domain=["ell real", "c > 0"])


def _window_rate(ar: Arithmetic, L: Number, R: Number) -> Number:
    """The derivative of z in ell."""
    return L * R / (L + R)


window_rate = DerivedKernel(_window_rate, rtol=1e-13, domain=["L > 0", "R > 0"])


def _edge_share(ar: Arithmetic, L: Number, R: Number, m: Number) -> Number:
    """The rate at which a moving end of the window changes m, the log of the mass on its side."""
    return ar.exp(-m - L * R / 2)


edge_share = DerivedKernel(_edge_share, rtol=1e-13, domain=["L > 0", "R > 0", "m real"])


def _far_enough(ar: Arithmetic, ell: Number, a: Number, w: Number) -> Number:
    """A z at which the mean density on a piece to the left is at least exp(ell)."""
    return (ell + (a + w)**2 / 2) / (a + w / 2)


far_enough = DerivedKernel(_far_enough, rtol=1e-13, domain=["ell real", "a > 0", "w > 0"])


def _exponential_excess(ar: Arithmetic, z: Number, a: Number, b: Number, rho: Number) -> Number:
    """The equation for z under an exponential density, and its slope."""
    g = -rho * ar.expm1(-b * z)
    return a * z - ar.log1p(g), a - b * (rho - g) / (g + 1)


exponential_excess = DerivedKernel(_exponential_excess, rtol=1e-13, domain=["z > 0", "a > 0", "b > 0", "rho > 0"])
