"""Adaptive intervals.

Written by derivations/adaptive.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _both_tails(ar: Arithmetic, d: Number) -> Number:
    """P(|Z| >= d), and its derivative."""
    return 2 * ar.ndtr(-d), -ar.sqrt(2) * ar.exp(-d**2 / 2) / ar.sqrt(ar.pi)


both_tails = DerivedKernel(_both_tails, rtol=1e-13, domain=["d > 0"])


def _end_term(ar: Arithmetic, u: Number, sigma: Number, d: Number) -> Number:
    """An end's term in the miss and its derivative in d, and the same in the share."""
    v = sigma * (u + d)
    a = sigma * ar.ndtr(-v)
    b = -ar.sqrt(2) * sigma**2 * ar.exp(-v**2 / 2) / ar.sqrt(ar.pi) / 2

    def case1(a: Number, b: Number, d: Number, sigma: Number, v: Number) -> Number:
        return (sigma * ar.ndtr(-d), -sigma * ar.sqrt(2) * ar.exp(-d**2 / 2) / ar.sqrt(ar.pi) / 2)

    (t1, t2) = ar.piecewise(
        (a, b, d, sigma, v),
        (lambda a, b, d, sigma, v: ar.less(d, v), lambda a, b, d, sigma, v: (a, b)),
        (None, case1),
    )
    return t1, t2, a, b


end_term = DerivedKernel(_end_term, rtol=1e-13, domain=["u real", "sigma real", "d > 0"])


def _contention(ar: Arithmetic, x: Number, v: Number, s: Number, D: Number) -> Number:
    """Phi((x - v)/s + D)."""
    return ar.ndtr(D + (x - v) / s)


contention = DerivedKernel(_contention, rtol=1e-13, domain=["x real", "v real", "s > 0", "D real"])


def _reserve_term(ar: Arithmetic, d: Number, w: Number, c: Number, r: Number) -> Number:
    """w Phi(c + r d), and its derivative in d."""
    t1 = c + r * d
    return w * ar.ndtr(t1), r * w * ar.sqrt(2) * ar.exp(-t1**2 / 2) / ar.sqrt(ar.pi) / 2


reserve_term = DerivedKernel(_reserve_term, rtol=1e-13, domain=["d > 0", "w > 0", "c real", "r real"])


def _excess(ar: Arithmetic, m: Number, m_1: Number, f: Number, f_1: Number, g: Number, g_1: Number, gamma: Number, alpha: Number) -> Number:
    """log(alpha budget / miss), and its derivative in d."""
    t1 = 1 - gamma
    w = f * gamma + g * t1
    return ar.log(alpha * w / m), (f_1 * gamma + g_1 * t1) / w - m_1 / m


excess = DerivedKernel(_excess, rtol=1e-13, domain=["m > 0", "m_1 real", "f > 0", "f_1 real", "g > 0", "g_1 real", "gamma < 1", "gamma > 0", "alpha > 0"])
