"""The normal form of Jacobi's equation.

Written by derivations/jacobi_normal_form.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _envelope_slope(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number) -> Number:
    """The logarithmic derivative of the envelope E."""
    return (b * v - a * u) / u / v / 2


envelope_slope = DerivedKernel(_envelope_slope, rtol=1e-13, domain=["a > 0", "b > 0", "u > 0", "v > 0"])


def _potential(ar: Arithmetic, n: Number, a: Number, b: Number, u: Number, v: Number) -> Number:
    """R in the normal form's equation."""
    ell = a / 2 + b / 2 + n * (a + b + n - 1)
    z = u * v
    g = b * v - a * u
    d = v - u
    return ell * z + g * (d - g / 2) / 2


potential = DerivedKernel(_potential, rtol=1e-13, domain=["n integer", "n > 0", "a > 0", "b > 0", "u > 0", "v > 0"])


def _log_envelope(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number, u_0: Number, v_0: Number, delta: Number) -> Number:
    """The logarithm of E^2 over its value at u_0, where delta = u - u_0."""

    def test1(delta: Number, v: Number, v_0: Number) -> Number:
        return ar.less(ar.midpoint(v_0), ar.midpoint(2 * v))

    (t1,) = ar.piecewise(
        (delta, v, v_0),
        (test1, lambda delta, v, v_0: (ar.log1p(-delta / v_0),)),
        (None, lambda delta, v, v_0: (ar.log(v / v_0),)),
    )

    def test2(delta: Number, u: Number, u_0: Number) -> Number:
        return ar.less(ar.midpoint(u_0), ar.midpoint(2 * u))

    (t2,) = ar.piecewise(
        (delta, u, u_0),
        (test2, lambda delta, u, u_0: (ar.log1p(delta / u_0),)),
        (None, lambda delta, u, u_0: (ar.log(u / u_0),)),
    )
    return a * t1 + b * t2


log_envelope = DerivedKernel(_log_envelope, rtol=1e-13, domain=["a > 0", "b > 0", "u > 0", "v > 0", "u_0 > 0", "v_0 > 0", "delta real"])


def _turning_odds(ar: Arithmetic, n: Number, a: Number, b: Number) -> Number:
    """The quadratic's smaller root: u/v where the oscillation begins."""
    t1 = (b - 1)**2
    c = a * b + 2 * n * (a + b + n - 1) - 1
    return t1 / (c + ar.sqrt(c**2 - (a - 1)**2 * t1))


turning_odds = DerivedKernel(_turning_odds, rtol=1e-13, domain=["n integer", "n > 0", "a > 0", "b > 0"])


def _panel_equation(ar: Arithmetic, n: Number, a: Number, b: Number, u: Number, v: Number, r: Number) -> Number:
    """m_1..m_4 and q_0..q_2, the coefficients of F and G."""
    d = v - u
    z = u * v
    sigma = r / z
    p = d * sigma
    q = sigma * r
    t1 = q**2
    t2 = a / 2
    t3 = b / 2
    t4 = a + b + n - 1
    ell = t2 + t3 + n * t4
    g = b * v - a * u
    kappa = ell + (a + b) * (a / 4 + b / 4 - 1)
    return 2 * p, p**2 - 2 * q, -2 * p * q, t1, sigma**2 * (ell * z + g * (d - g / 2) / 2), q * sigma * (g * (t2 + t3 - 1) + d * n * t4), -kappa * t1


panel_equation = DerivedKernel(_panel_equation, rtol=1e-13, domain=["n integer", "n > 0", "a > 0", "b > 0", "u > 0", "v > 0", "r > 0"])


def _panel_taylor(ar: Arithmetic, k: Number, m_1: Number, m_2: Number, m_3: Number, m_4: Number, q_0: Number, q_1: Number, q_2: Number) -> Number:
    """The numbers in d c_k = g_1 c_(k-1) + ... + g_4 c_(k-4), on a panel."""
    d = k * (1 - k)
    t1 = k - 2
    f_1 = (k - 1) * t1
    t2 = k - 3
    f_2 = t2 * t1
    t3 = k - 4
    f_3 = t3 * t2
    f_4 = (k - 5) * t3
    return d, f_1 * m_1, q_0 + f_2 * m_2, q_1 + f_3 * m_3, q_2 + f_4 * m_4


panel_taylor = DerivedKernel(_panel_taylor, rtol=1e-13, domain=["k integer", "k > 0", "m_1 real", "m_2 real", "m_3 real", "m_4 real", "q_0 real", "q_1 real", "q_2 real"])
