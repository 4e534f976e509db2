"""Ranks.

Written by derivations/ranks.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _rival_leads(ar: Arithmetic, c: Number, z: Number, r: Number) -> Number:
    """P(a rival leads by more than c), given the item's error z and the ratio r of standard errors."""
    u = (z + c * ar.sqrt(r**2 + 1)) / r
    return ar.ndtr(-u)


rival_leads = DerivedKernel(_rival_leads, rtol=1e-13, domain=["c > 0", "z real", "r > 0"])


def _density(ar: Arithmetic, w: Number) -> Number:
    """The standard normal density."""
    return ar.sqrt(2) * ar.exp(-w**2 / 2) / ar.sqrt(ar.pi) / 2


density = DerivedKernel(_density, rtol=1e-13, domain=["w real"])
