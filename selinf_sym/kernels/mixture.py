"""The nonparametric maximum likelihood prior.

Emitted from derivations/mixture.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _likelihood(ar: Arithmetic, z: Number) -> Number:
    """The normal likelihood, scaled to a peak of 1."""
    return ar.exp(-z**2 / 2)


likelihood = Kernel(_likelihood)


def _derivatives(ar: Arithmetic, z: Number, rate: Number) -> Number:
    """The likelihood and two derivatives in the atom, in a unit of `rate` standard errors."""
    t1 = z**2
    t2 = ar.exp(-t1 / 2)
    return t2, z * rate * t2, rate**2 * (t1 - 1) * t2


derivatives = Kernel(_derivatives)


def _sharpened(ar: Arithmetic, sigma: Number, b: Number) -> Number:
    """The width left beside a blur, and the convolution's factor."""
    t1 = ar.sqrt(sigma**2 - b**2)
    return t1, sigma * ar.sqrt(2) / ar.sqrt(ar.pi) / b / t1 / 2


sharpened = Kernel(_sharpened)


def _odds(ar: Arithmetic, lead: Number, trail: Number) -> Number:
    """The ratio for atoms `lead` apart whose middle is `trail` below x."""
    return ar.exp(lead * trail)


odds = Kernel(_odds)
