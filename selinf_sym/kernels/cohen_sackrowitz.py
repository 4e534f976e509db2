"""The Cohen-Sackrowitz estimator.

Emitted from derivations/cohen_sackrowitz.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _step(ar: Arithmetic, gap: Number) -> Number:
    """The matrix of one gap."""
    t1 = gap**2
    scale = 1 / (2 * t1 + 1)
    return scale, 2 * scale * t1, scale, 0, gap * scale, scale


step = Kernel(_step)


def _join(ar: Arithmetic, a1: Number, b1: Number, c1: Number, d1: Number, e1: Number, f1: Number, a0: Number, b0: Number, c0: Number, d0: Number, e0: Number, f0: Number) -> Number:
    """The product of two such matrices."""
    scale = 1 / (b0 * c1 + 1)
    return scale * (a0 * a1 + b1 * c0), scale * (b1 + a1 * b0), scale * (c0 + a0 * c1), scale * (a0 * d1 + c0 * e1 + d0 * f1), scale * (e1 + b0 * d1 + e0 * f1), f0 * f1 * scale


join = Kernel(_join)


def _drop(ar: Arithmetic, a0: Number, b0: Number, c0: Number, d0: Number, e0: Number, f0: Number) -> Number:
    """The largest value less the estimate, from the whole product."""
    return (d0 + e0) / (c0 + 1)


drop = Kernel(_drop)
