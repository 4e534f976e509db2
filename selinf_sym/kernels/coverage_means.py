"""The squared error of the selected, at any means.

Written by derivations/coverage_means.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _log_below(ar: Arithmetic, d: Number) -> Number:
    """The log of the weight below."""
    return ar.log_ndtr(d)


log_below = DerivedKernel(_log_below, rtol=1e-13, domain=["d real"])


def _mills(ar: Arithmetic, d: Number, s: Number) -> Number:
    """The weight above d over that at d."""
    t1 = ar.sqrt(2)
    q = ar.sqrt(2 * s + 1)
    return t1 * ar.sqrt(ar.pi) * ar.erfcx(q * d * t1 / 2) / q / 2


mills = DerivedKernel(_mills, rtol=1e-13, domain=["d real"])


def _above_and_at(ar: Arithmetic, d: Number, s: Number, n: Number, rho: Number) -> Number:
    """The weights above and at d, from whether d is negative and Mills' ratio at |d| with d's sign."""
    W = 1 / ar.sqrt(2 * s + 1)
    c = ar.sqrt(2) / ar.sqrt(ar.pi) / 2
    w = c * ar.exp(d**2 * (-s - ar.ratio(1, 2)))
    return W * n + rho * w, w


above_and_at = DerivedKernel(_above_and_at, rtol=1e-13, domain=["d real"])


def _leaders(ar: Arithmetic, s: Number, j: Number) -> Number:
    """The weight of j infinite means."""
    return ar.power(2 * s + 1, -j / 2)


leaders = DerivedKernel(_leaders, rtol=1e-13, domain=["j > 0"])


def _pair_coverage(ar: Arithmetic, h: Number) -> Number:
    """The coverage of the larger of two, at any means."""
    return ar.erf(h * ar.sqrt(2) / 2)


pair_coverage = DerivedKernel(_pair_coverage, rtol=1e-13, domain=["h > 0"])
