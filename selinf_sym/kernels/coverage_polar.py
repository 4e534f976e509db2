"""The largest errors in polar coordinates.

Written by derivations/coverage_polar.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _direction_term(ar: Arithmetic, mu: Number, q: Number, k: Number) -> Number:
    """The integrand of B(mu) on a vertical line in q."""
    t1 = ar.sqrt(2)
    A = ar.erfcx(q * mu * t1 / 2) / q / 2
    t2 = q * t1 * ar.power(A, k - 1) * ar.exp(q**2 * (1 - k * mu**2) / 2) / ar.sqrt(ar.pi)
    return t2 / 2


direction_term = DerivedKernel(_direction_term, rtol=1e-13, domain=["mu > 0", "k integer", "k > 0"])


def _log_radial_factor(ar: Arithmetic, r: Number, k: Number) -> Number:
    """The logarithm of the factor of the length's density that depends on r alone."""
    return (k - 1) * ar.log(r) + ar.log(2 * k) - r**2 / 2


log_radial_factor = DerivedKernel(_log_radial_factor, rtol=1e-13, domain=["r > 0", "k integer", "k > 0"])


def _rest(ar: Arithmetic, t: Number, m: Number, n: Number) -> Number:
    """P(m two-sided and n one-sided terms lie below t), and its ratio when one becomes one-sided."""
    w = ar.erf(t * ar.sqrt(2) / 2)
    b = w / 2 + ar.ratio(1, 2)
    return ar.power(b, n) * ar.power(w, m), b / w


rest = DerivedKernel(_rest, rtol=1e-13, domain=["t > 0", "m integer", "m >= 0", "n integer", "n >= 0"])
