"""Robust intervals.

Written by derivations/robust_interval.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _miss(ar: Arithmetic, b: Number, c: Number) -> Number:
    """The chance that an estimate with the bias b errs by more than c, both in its standard errors."""
    t1 = -c
    return ar.ndtr(b + t1) + ar.ndtr(t1 - b)


miss = DerivedKernel(_miss, rtol=1e-13, domain=["b real", "c > 0"])


def _slope(ar: Arithmetic, b: Number, c: Number) -> Number:
    """How fast that chance falls as c grows."""
    t1 = ar.sqrt(2)
    t2 = ar.sqrt(ar.pi)
    t3 = t1 * ar.exp(-(b + c)**2 / 2) / t2 / 2 + t1 * ar.exp(-(b - c)**2 / 2) / t2 / 2
    return t3


slope = DerivedKernel(_slope, rtol=1e-13, domain=["b real", "c > 0"])


def _upper_chance(ar: Arithmetic, g: Number, l_1: Number) -> Number:
    """The chance of the point g above the mean, if the other lies l below it."""
    return l_1 / (g + l_1)


upper_chance = DerivedKernel(_upper_chance, rtol=1e-13, domain=["g > 0", "l_1 > 0"])
