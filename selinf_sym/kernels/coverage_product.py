"""The product over the means.

Written by derivations/coverage_product.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _include_mean(ar: Arithmetic, f_0: Number, f_1: Number, g_0: Number, g_1: Number, B: Number, A: Number, T: Number) -> Number:
    """The coefficients of u^n and u^n v after one more factor."""
    return A * f_1 + f_0 * B, A * g_1 + T * f_0 + g_0 * B


include_mean = DerivedKernel(_include_mean, rtol=1e-13, domain=["B > 0"])


def _binomial_term(ar: Arithmetic, ell: Number, n: Number, i: Number, b: Number, a: Number) -> Number:
    """The coefficient of u^i in (exp(b) + u exp(a))^n, where ell = log C(n, i)."""
    return ar.exp(ell + a * i + b * (n - i))


binomial_term = DerivedKernel(_binomial_term, rtol=1e-13, domain=["ell real", "n integer", "n >= 0", "i integer", "i >= 0", "b real"])


def _odds(ar: Arithmetic, b: Number, A: Number, T: Number) -> Number:
    """The weights above and at the threshold, over the weight exp(b) below it."""
    c = ar.exp(-b)
    return A * c, T * c


odds = DerivedKernel(_odds, rtol=1e-13, domain=["b real"])


def _most_above(ar: Arithmetic, m: Number, L: Number) -> Number:
    """A count that a sum of independent indicators with mean m passes with probability below exp(-L)."""
    return m + L / 3 + ar.sqrt(L) * ar.sqrt(L + 18 * m) / 3


most_above = DerivedKernel(_most_above, rtol=1e-13, domain=["m > 0", "L > 0"])
