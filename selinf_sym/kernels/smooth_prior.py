"""A smooth prior.

Written by derivations/smooth_prior.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _likelihood(ar: Arithmetic, d: Number, s: Number, h: Number) -> Number:
    """The density of the observed value under one component, scaled to 1 at d = 0 and v = 1."""
    v = h**2 + s**2
    return ar.exp(-d**2 / v / 2) / ar.sqrt(v)


likelihood = DerivedKernel(_likelihood, rtol=1e-13, domain=["d real", "s > 0", "h > 0"])


def _shift(ar: Arithmetic, d: Number, s: Number, h: Number) -> Number:
    """The posterior mean under one component, less the observed value."""
    t1 = s**2
    v = h**2 + t1
    return d * t1 / v


shift = DerivedKernel(_shift, rtol=1e-13, domain=["d real", "s > 0", "h > 0"])


def _spread(ar: Arithmetic, s: Number, h: Number) -> Number:
    """The posterior standard deviation under one component: precisions add."""
    v = h**2 + s**2
    return h * s / ar.sqrt(v)


spread = DerivedKernel(_spread, rtol=1e-13, domain=["s > 0", "h > 0"])


def _above(ar: Arithmetic, ell: Number, s: Number) -> Number:
    """The probability that a centred normal variable exceeds a level."""
    return ar.ndtr(-ell / s)


above = DerivedKernel(_above, rtol=1e-13, domain=["ell real", "s > 0"])
