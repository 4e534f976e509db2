"""The Cohen-Sackrowitz estimator.

Written by derivations/cohen_sackrowitz.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _step(ar: Arithmetic, g: Number) -> Number:
    """The matrix of one gap."""
    t1 = g**2
    s = 1 / (2 * t1 + 1)
    return s, 2 * s * t1, s, 0, g * s, s


step = DerivedKernel(_step, rtol=1e-13, domain=["g > 0"])


def _join(ar: Arithmetic, a_1: Number, b_1: Number, c_1: Number, d_1: Number, e_1: Number, f_1: Number, a_0: Number, b_0: Number, c_0: Number, d_0: Number, e_0: Number, f_0: Number) -> Number:
    """The product of two such matrices."""
    s = 1 / (b_0 * c_1 + 1)
    return s * (a_0 * a_1 + b_1 * c_0), s * (b_1 + a_1 * b_0), s * (c_0 + a_0 * c_1), s * (a_0 * d_1 + c_0 * e_1 + d_0 * f_1), s * (e_1 + b_0 * d_1 + e_0 * f_1), f_0 * f_1 * s


join = DerivedKernel(_join, rtol=1e-13, domain=["a_1 > 0", "b_1 > 0", "c_1 > 0", "d_1 > 0", "e_1 > 0", "f_1 > 0", "a_0 > 0", "b_0 > 0", "c_0 > 0", "d_0 > 0", "e_0 > 0", "f_0 > 0"])


def _drop(ar: Arithmetic, a_0: Number, b_0: Number, c_0: Number, d_0: Number, e_0: Number, f_0: Number) -> Number:
    """The largest value less the estimate, from the whole product."""
    return (d_0 + e_0) / (c_0 + 1)


drop = DerivedKernel(_drop, rtol=1e-13, domain=["a_0 > 0", "b_0 > 0", "c_0 > 0", "d_0 > 0", "e_0 > 0", "f_0 > 0"])
