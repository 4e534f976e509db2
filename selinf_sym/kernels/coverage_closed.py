"""Coverage in closed form.

Written by derivations/coverage_closed.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _chi_tails(ar: Arithmetic, h: Number, k: Number) -> Number:
    """The coverage, its complement and its derivative in log h."""
    t1 = k / 2
    y = h**2 / 2
    return ar.gamma_p(t1, y), ar.gamma_q(t1, y), 2 * ar.exp(k * ar.log(y) / 2 - y - ar.loggamma(t1))


chi_tails = DerivedKernel(_chi_tails, rtol=1e-13, domain=["h > 0", "k > 0"])


def _log_sigma_density(ar: Arithmetic, sigma: Number, nu: Number) -> Number:
    """The log density of sigma, less its value at 1."""
    return (nu - 1) * ar.log(sigma) - nu * (sigma + 1) * (sigma - 1) / 2


log_sigma_density = DerivedKernel(_log_sigma_density, rtol=1e-13, domain=["sigma > 0", "nu > 0"])


def _cube_tails(ar: Arithmetic, h: Number, p: Number, k: Number) -> Number:
    """The bound (3.9), its complement and its derivative in log h."""
    c = h / ar.sqrt(k)

    def case1(c: Number) -> Number:
        return (ar.log(ar.erf(c * ar.sqrt(2) / 2)),)

    def case2(c: Number) -> Number:
        return (ar.log1p(-ar.erfc(c * ar.sqrt(2) / 2)),)

    (w,) = ar.piecewise(
        (c,),
        (lambda c: ar.less(ar.midpoint(c), 1), case1),
        (None, case2),
    )
    g = ar.log1p(ar.exp(w) / ar.ndtr(-c))
    n = p + 1 - k
    (rho,) = ar.piecewise(
        (g, n),
        (lambda g, n: ar.less(ar.midpoint(g * n), 1), lambda g, n: (ar.log(-ar.expm1(-g * n)),)),
        (None, lambda g, n: (ar.log1p(-ar.exp(-g * n)),)),
    )
    b = ar.log_ndtr(c)
    ell = rho + b * n + w * (k - 1)
    t1 = (2 * k - 2) * ar.exp(ell - w) + n * (ar.exp(g * (1 - n)) + 1) * ar.exp(ell - b - rho)
    return ar.exp(ell), -ar.expm1(ell), c * ar.sqrt(2) * t1 * ar.exp(-c**2 / 2) / ar.sqrt(ar.pi) / 2


def __cube_tails(ar: Arithmetic, h: Number, p: Number, k: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (k, p),
        (lambda k, p: ~ar.less(p, k), lambda k, p: (1,)),
        (None, lambda k, p: (0,)),
    )
    return t1


cube_tails = DerivedKernel(_cube_tails, rtol=1e-13, domain=["h > 0", "p > 0", "k > 0"], assume=('p >= k', __cube_tails))


def _cubature_term(ar: Arithmetic, h: Number, r: Number, mu: Number, p: Number, k: Number, ell: Number) -> Number:
    """The integrand of (3.12) and its slope in log h."""
    z = mu * h * r
    b = ar.log_ndtr(z)
    t1 = p - k
    t2 = h**2
    t3 = r**2
    T = ar.exp(ell + b * t1 + k * (ar.log(h) - ar.log(2 * ar.pi) / 2) - t2 * t3 / 2)
    t4 = k + z * ar.sqrt(2) * t1 * ar.exp(-b - z**2 / 2) / ar.sqrt(ar.pi) / 2 - t2 * t3
    return T, T * t4


cubature_term = DerivedKernel(_cubature_term, rtol=1e-13, domain=["h > 0", "r > 0", "mu real", "p > 0", "k > 0", "ell real"])
