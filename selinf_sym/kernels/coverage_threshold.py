"""A sum of the largest squared errors.

Written by derivations/coverage_threshold.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _log_ways_ratio(ar: Arithmetic, i: Number, p: Number, k: Number, a: Number) -> Number:
    """The log of the ratio of successive weights."""
    return ar.log((k - i) * (2 * a - 2 * i) / (i + 1) / (i + p + 1 - a - k))


def __log_ways_ratio(ar: Arithmetic, i: Number, p: Number, k: Number, a: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (a, p),
        (lambda a, p: ~ar.less(p, a), lambda a, p: (1,)),
        (None, lambda a, p: (0,)),
    )
    return t1


log_ways_ratio = DerivedKernel(_log_ways_ratio, rtol=1e-13, domain=["i > 0", "p > 0", "k > 0", "a > 0"], assume=('a <= p', __log_ways_ratio))


def _log_rest(ar: Arithmetic, t: Number, i: Number, p: Number, k: Number, a: Number) -> Number:
    """The log probability that the p - k others lie below t."""
    b = ar.log_ndtr(t)

    def case1(t: Number) -> Number:
        return (ar.log(ar.erf(t * ar.sqrt(2) / 2)),)

    def case2(t: Number) -> Number:
        return (ar.log1p(-ar.erfc(t * ar.sqrt(2) / 2)),)

    (w,) = ar.piecewise(
        (t,),
        (lambda t: ar.less(ar.midpoint(t), 1), case1),
        (None, case2),
    )
    return b * (i + p - a - k) + w * (a - i)


log_rest = DerivedKernel(_log_rest, rtol=1e-13, domain=["t > 0", "i > 0", "p > 0", "k > 0", "a > 0"])


def _log_rest_ratio(ar: Arithmetic, t: Number) -> Number:
    """Its change from i to i + 1."""
    b = ar.log_ndtr(t)

    def case1(t: Number) -> Number:
        return (ar.log(ar.erf(t * ar.sqrt(2) / 2)),)

    def case2(t: Number) -> Number:
        return (ar.log1p(-ar.erfc(t * ar.sqrt(2) / 2)),)

    (w,) = ar.piecewise(
        (t,),
        (lambda t: ar.less(ar.midpoint(t), 1), case1),
        (None, case2),
    )
    return b - w


log_rest_ratio = DerivedKernel(_log_rest_ratio, rtol=1e-13, domain=["t > 0"])


def _log_signed_rest(ar: Arithmetic, t: Number, p: Number, k: Number) -> Number:
    """The same without two-sided terms, where t may be negative."""
    b = ar.log_ndtr(t)
    return b * (p - k)


log_signed_rest = DerivedKernel(_log_signed_rest, rtol=1e-13, domain=["t real", "p > 0", "k > 0"])


def _log_top(ar: Arithmetic, t: Number, s: Number, k: Number, j: Number) -> Number:
    """The log of the weight of the top k and j leaders."""
    q = ar.sqrt(2 * s + 1)
    tau = ar.log(ar.erfcx(q * t * ar.sqrt(2) / 2) / 2)
    kappa = ar.log(q)
    t1 = tau * (k - 1) - ar.log(2 * ar.pi) / 2 - kappa * (j + k - 1) - k * t**2 * (s + ar.ratio(1, 2))
    return t1


log_top = DerivedKernel(_log_top, rtol=1e-13, domain=["t real", "k > 0", "j > 0"])
