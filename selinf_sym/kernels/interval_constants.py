"""The constants of the intervals.

Written by derivations/interval_constants.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _independent(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """1 - Phi(c)^(p-k) (Phi(c) - Q(d))^k, and its rates of decrease in c and d."""
    log_below = ar.log_ndtr(c)
    t1 = p - k
    t2 = -log_below
    log_ratio = t2 + ar.log_ndtr(-d)
    log_within = log_below + ar.log1p(-ar.exp(log_ratio))
    log_total = log_below * t1 + log_within * k
    t3 = ar.sqrt(2)
    t4 = -log_within
    t5 = -c**2 / 2
    t6 = ar.sqrt(ar.pi)
    t7 = k * t3 * ar.exp(log_total + t4 + t5) / t6 / 2 + t3 * t1 * ar.exp(log_total + t2 + t5) / t6 / 2
    return -ar.expm1(log_total), t7, k * t3 * ar.exp(log_total + t4 - d**2 / 2) / t6 / 2


independent = DerivedKernel(_independent, rtol=1e-13, domain=["c real", "d real", "p >= 0", "k >= 0"])


def _union(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """p Q(c) + k Q(d), and its rates of decrease in c and d."""
    t1 = ar.sqrt(2)
    t2 = ar.sqrt(ar.pi)
    return k * ar.ndtr(-d) + p * ar.ndtr(-c), p * t1 * ar.exp(-c**2 / 2) / t2 / 2, k * t1 * ar.exp(-d**2 / 2) / t2 / 2


union = DerivedKernel(_union, rtol=1e-13, domain=["c real", "d real", "p >= 0", "k >= 0"])


def _tied_last(ar: Arithmetic, c: Number, d: Number, p: Number, k: Number) -> Number:
    """1 - A^(k-1) (Phi(c)^n - Q(d)^n), with n = p - k + 1, and its rates of decrease in c and d."""
    log_below = ar.log_ndtr(c)
    t1 = -k
    t2 = p + t1 + 1
    log_ratio = ar.log_ndtr(-d) - log_below
    log_last = log_below * t2 + ar.log1p(-ar.exp(log_ratio * t2))
    log_within = log_below + ar.log1p(-ar.exp(log_ratio))
    t3 = k - 1
    log_total = log_last + log_within * t3
    t4 = ar.sqrt(2)
    t5 = -log_within
    t6 = -c**2 / 2
    t7 = ar.sqrt(ar.pi)
    t8 = -log_last
    t9 = p + t1
    t10 = t4 * t3 * ar.exp(log_total + t5 + t6) / t7 / 2 + t4 * t2 * ar.exp(log_total + t8 + t6 + log_below * t9) / t7 / 2
    t11 = -d**2 / 2
    t12 = t4 * t2 * ar.exp(log_total + t8 + t11 + (log_below + log_ratio) * t9) / t7
    return -ar.expm1(log_total), t10, t4 * t3 * ar.exp(log_total + t5 + t11) / t7 / 2 + t12 / 2


tied_last = DerivedKernel(_tied_last, rtol=1e-13, domain=["c real", "d real", "p >= 0", "k >= 0"])


def _given_shared(ar: Arithmetic, r: Number, w: Number, loading: Number, own: Number) -> Number:
    """log P(|loading w + own Z| <= r), and its derivative in r."""
    c = (r - w * loading) / own
    log_below = ar.log_ndtr(c)
    d = (r + w * loading) / own
    log_ratio = ar.log_ndtr(-d) - log_below
    log_within = log_below + ar.log1p(-ar.exp(log_ratio))
    t1 = ar.sqrt(2)
    t2 = -log_within
    t3 = ar.sqrt(ar.pi)
    t4 = t1 * ar.exp(t2 - c**2 / 2) / t3 / 2 + t1 * ar.exp(t2 - d**2 / 2) / t3 / 2
    return log_within, t4 / own


given_shared = DerivedKernel(_given_shared, rtol=1e-13, domain=["r real", "w real", "loading >= 0", "own >= 0"])


def _zoom_term(ar: Arithmetic, r: Number, gap: Number, rate: Number, se: Number) -> Number:
    """2 Q((gap + rate r)/se), and its rate of decrease in r."""
    t = (gap + r * rate) / se
    return 2 * ar.ndtr(-t), rate * ar.sqrt(2) * ar.exp(-t**2 / 2) / ar.sqrt(ar.pi) / se


zoom_term = DerivedKernel(_zoom_term, rtol=1e-13, domain=["r real", "gap real", "rate real", "se >= 0"])
