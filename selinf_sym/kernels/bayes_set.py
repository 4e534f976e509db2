"""The Bayes confidence set and its empirical versions.

Written by derivations/bayes_set.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _log_volume_price(ar: Arithmetic, k: Number, h: Number) -> Number:
    """Log of the constant b in the loss (4.1), from (4.6)."""
    return -h**2 / 2 - k * ar.log(2 * ar.pi) / 2


log_volume_price = DerivedKernel(_log_volume_price, rtol=1e-13, domain=["k > 0", "h > 0"])


def _semi_axis(ar: Arithmetic, w: Number, g: Number, n: Number, h: Number) -> Number:
    """Semi-axis in standard errors. The Bayes set has n = k, and (4.18) has n = p."""
    return ar.sqrt(w) * ar.sqrt(h**2 - n * ar.log(g))


semi_axis = DerivedKernel(_semi_axis, rtol=1e-13, domain=["w > 0", "g > 0", "n >= 0", "h > 0"])


def _casella_hwang_floor(ar: Arithmetic, p: Number, h: Number) -> Number:
    """The least factor in the radius of (4.18): the James-Stein factor at |x| = h."""
    return 1 - (p - 2) / h**2


casella_hwang_floor = DerivedKernel(_casella_hwang_floor, rtol=1e-13, domain=["p > 2", "p > 0", "h > 0"])


def _qiu_hwang_floor(ar: Arithmetic, p: Number, q: Number) -> Number:
    """The least factor in Qiu and Hwang's interval; q is the lower alpha quantile of chi-squared."""
    return 1 - q / (p - 2)


qiu_hwang_floor = DerivedKernel(_qiu_hwang_floor, rtol=1e-13, domain=["p > 2", "p > 0", "q > 0"])


def _log_volume(ar: Arithmetic, k: Number, ell: Number) -> Number:
    """Log volume of an ellipsoid (4.4), from the sum of the logs of its k semi-axes."""
    return ell + k * ar.log(ar.pi) / 2 - ar.loggamma(k / 2 + 1)


log_volume = DerivedKernel(_log_volume, rtol=1e-13, atol=1e-11, domain=["k > 0", "ell real"])
