"""A smooth prior.

Emitted from derivations/smooth_prior.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _likelihood(ar: Arithmetic, d: Number, s: Number, h: Number) -> Number:
    """The density of the observed value under one component, scaled to 1 at d = 0 and v = 1."""
    v = h**2 + s**2
    return ar.exp(-d**2 / v / 2) / ar.sqrt(v)


likelihood = Kernel(_likelihood)


def _shift(ar: Arithmetic, d: Number, s: Number, h: Number) -> Number:
    """The posterior mean under one component, less the observed value."""
    t1 = s**2
    v = h**2 + t1
    return d * t1 / v


shift = Kernel(_shift)


def _spread(ar: Arithmetic, s: Number, h: Number) -> Number:
    """The posterior standard deviation under one component: precisions add."""
    v = h**2 + s**2
    return h * s / ar.sqrt(v)


spread = Kernel(_spread)


def _above(ar: Arithmetic, ell: Number, s: Number) -> Number:
    """The probability that a centred normal variable exceeds a level."""
    return ar.ndtr(-ell / s)


above = Kernel(_above)
