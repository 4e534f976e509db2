"""The constants of the intervals.

Written by derivations/interval_constants.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _independent(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """The probability of a miss, and its rates of decrease in c and d."""
    b = ar.log_ndtr(c)
    t1 = -b
    q = t1 + ar.log_ndtr(-d)
    a = b + ar.log1p(-ar.exp(q))
    t2 = p - k
    ell = a * k + b * t2
    t3 = ar.sqrt(2)
    t4 = -a
    t5 = -c**2 / 2
    t6 = ar.sqrt(ar.pi)
    t7 = k * t3 * ar.exp(ell + t4 + t5) / t6 / 2 + t3 * t2 * ar.exp(ell + t1 + t5) / t6 / 2
    return -ar.expm1(ell), t7, k * t3 * ar.exp(ell + t4 - d**2 / 2) / t6 / 2


independent = DerivedKernel(_independent, rtol=1e-13, domain=["c real", "d real", "p > 0", "k > 0"])


def _union(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """The probability of a miss, and its rates of decrease in c and d."""
    t1 = ar.sqrt(2)
    t2 = ar.sqrt(ar.pi)
    return k * ar.ndtr(-d) + p * ar.ndtr(-c), p * t1 * ar.exp(-c**2 / 2) / t2 / 2, k * t1 * ar.exp(-d**2 / 2) / t2 / 2


union = DerivedKernel(_union, rtol=1e-13, domain=["c real", "d real", "p > 0", "k > 0"])


def _tied_last(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """The probability of a miss, and its rates of decrease in c and d."""
    b = ar.log_ndtr(c)
    t1 = -k
    t2 = p + t1 + 1
    q = ar.log_ndtr(-d) - b
    m = b * t2 + ar.log1p(-ar.exp(q * t2))
    a = b + ar.log1p(-ar.exp(q))
    t3 = k - 1
    ell = m + a * t3
    t4 = ar.sqrt(2)
    t5 = -a
    t6 = -c**2 / 2
    t7 = ar.sqrt(ar.pi)
    t8 = -m
    t9 = p + t1
    t10 = t4 * t3 * ar.exp(ell + t5 + t6) / t7 / 2 + t4 * t2 * ar.exp(ell + t8 + t6 + b * t9) / t7 / 2
    t11 = -d**2 / 2
    t12 = t4 * t3 * ar.exp(ell + t5 + t11) / t7 / 2 + t4 * t2 * ar.exp(ell + t8 + t11 + (b + q) * t9) / t7 / 2
    return -ar.expm1(ell), t10, t12


tied_last = DerivedKernel(_tied_last, rtol=1e-13, domain=["c real", "d real", "p > 0", "k > 0"])


def _given_shared(ar: Arithmetic, r: Number, w: Number, lambda_1: Number, rho: Number) -> Number:
    """The log of that probability, and its derivative in r."""
    c = (r - w * lambda_1) / rho
    b = ar.log_ndtr(c)
    d = (r + w * lambda_1) / rho
    q = ar.log_ndtr(-d) - b
    a = b + ar.log1p(-ar.exp(q))
    t1 = ar.sqrt(2)
    t2 = -a
    t3 = ar.sqrt(ar.pi)
    t4 = t1 * ar.exp(t2 - c**2 / 2) / t3 / 2 + t1 * ar.exp(t2 - d**2 / 2) / t3 / 2
    return a, t4 / rho


given_shared = DerivedKernel(_given_shared, rtol=1e-13, domain=["r real", "w real", "lambda_1 > 0", "rho > 0"])


def _zoom_term(ar: Arithmetic, r: Number, g: Number, kappa: Number, sigma: Number) -> Number:
    """That probability, and its rate of decrease in r."""
    t = (g + kappa * r) / sigma
    return 2 * ar.ndtr(-t), kappa * ar.sqrt(2) * ar.exp(-t**2 / 2) / ar.sqrt(ar.pi) / sigma


zoom_term = DerivedKernel(_zoom_term, rtol=1e-13, domain=["r real", "g real", "kappa real", "sigma > 0"])
