"""Gauss rules for any weight.

Written by derivations/any_weight.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _three_term(ar: Arithmetic, z: Number, p: Number, q: Number, alpha: Number, beta: Number) -> Number:
    """The next polynomial, or the next row of Chebyshev's algorithm."""
    return z - alpha * p - q * beta


three_term = DerivedKernel(_three_term, rtol=1e-13, domain=["z real", "p real", "q real", "alpha real", "beta > 0"])


def _coefficients(ar: Arithmetic, sigma_0: Number, sigma_1: Number, tau_0: Number, tau_1: Number) -> Number:
    """alpha_k and beta_k from the first two entries of two rows."""
    return sigma_1 / sigma_0 - tau_1 / tau_0, sigma_0 / tau_0


coefficients = DerivedKernel(_coefficients, rtol=1e-13, domain=["sigma_0 > 0", "sigma_1 real", "tau_0 > 0", "tau_1 real"])


def _jacobi_coefficients(ar: Arithmetic, zeta_1: Number, zeta_2: Number, zeta_3: Number) -> Number:
    """alpha_k and beta_k on [-1, 1], from zeta_(2k-1), zeta_2k and zeta_(2k+1)."""
    return 2 * zeta_2 + 2 * zeta_3 - 1, 4 * zeta_1 * zeta_2


jacobi_coefficients = DerivedKernel(_jacobi_coefficients, rtol=1e-13, domain=["zeta_1 > 0", "zeta_2 > 0", "zeta_3 > 0"])


def _radau(ar: Arithmetic, a: Number, r: Number, beta: Number) -> Number:
    """The last alpha of a Radau rule."""
    return a - r * beta


radau = DerivedKernel(_radau, rtol=1e-13, domain=["a real", "r real", "beta > 0"])


def _lobatto(ar: Arithmetic, a: Number, b: Number, r: Number, s: Number) -> Number:
    """The last alpha and beta of a Lobatto rule."""
    g = (b - a) / (s - r)
    return a - g * r, g


lobatto = DerivedKernel(_lobatto, rtol=1e-13, domain=["a real", "b real", "r real", "s real"])


def _christoffel(ar: Arithmetic, h: Number, d: Number, q: Number) -> Number:
    """A node's share of the mass."""
    return h / d / q


christoffel = DerivedKernel(_christoffel, rtol=1e-13, domain=["h > 0", "d real", "q real"])
