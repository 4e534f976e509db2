"""After the choice.

Written by derivations/second_measurement.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _two_stages(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The weights of the two standardised errors, the second value's share in the mean, and its standard error."""
    t1 = b**2 + 1
    t2 = ar.sqrt(t1)
    t3 = a * b + 1
    return b / t2, 1 / t2, 1 / t3, a * t2 / t3


two_stages = DerivedKernel(_two_stages, rtol=1e-13, domain=["a > 0", "b > 0"])


def _unbiased_shift(ar: Arithmetic, m: Number, c: Number, s: Number) -> Number:
    """The unbiased estimate less the mean of both stages, in standard errors of that mean."""
    return -m * c / s


unbiased_shift = DerivedKernel(_unbiased_shift, rtol=1e-13, domain=["m real", "c > 0", "s > 0"])


def _owen_slopes(ar: Arithmetic, h: Number, k: Number, r: Number, s: Number) -> Number:
    """The slopes a and b, where s = sqrt(1 - r^2)."""
    t1 = -r
    return (t1 + k / h) / s, (t1 + h / k) / s


owen_slopes = DerivedKernel(_owen_slopes, rtol=1e-13, domain=["h > 0", "k > 0", "r real", "s > 0"])


def _log_evidence(ar: Arithmetic, g: Number, s: Number) -> Number:
    """The logarithm of the follow-up's density under the component, up to a constant."""
    t1 = s**2 + 1
    return -ar.log(t1) / 2 - g**2 / t1 / 2


log_evidence = DerivedKernel(_log_evidence, rtol=1e-13, domain=["g real", "s >= 0"])


def _pull(ar: Arithmetic, g: Number, s: Number) -> Number:
    """The posterior mean less the follow-up."""
    return g / (s**2 + 1)


pull = DerivedKernel(_pull, rtol=1e-13, domain=["g real", "s >= 0"])


def _losing(ar: Arithmetic, t: Number, g: Number, k: Number) -> Number:
    """The density of the best item's error at t, times the chance that it then loses."""
    t1 = -ar.sqrt(2) * ar.exp(-t**2 / 2) * ar.expm1(k * ar.log_ndtr(g + t)) / ar.sqrt(ar.pi)
    return t1 / 2


losing = DerivedKernel(_losing, rtol=1e-13, domain=["t real", "g real", "k > 0"])
