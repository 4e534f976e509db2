"""Ranks.

Emitted from derivations/ranks.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _rival_leads(ar: Arithmetic, c: Number, z: Number, r: Number) -> Number:
    """P(a rival leads by more than c), given the item's error z and the ratio r of standard errors."""
    u = (z + c * ar.sqrt(r**2 + 1)) / r
    return ar.ndtr(-u)


rival_leads = Kernel(_rival_leads)


def _density(ar: Arithmetic, w: Number) -> Number:
    """The standard normal density."""
    return ar.sqrt(2) * ar.exp(-w**2 / 2) / ar.sqrt(ar.pi) / 2


density = Kernel(_density)
