"""The nonparametric maximum likelihood prior.

Written by derivations/mixture.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _likelihood(ar: Arithmetic, z: Number) -> Number:
    """The normal likelihood, scaled to a peak of 1."""
    return ar.exp(-z**2 / 2)


likelihood = DerivedKernel(_likelihood, rtol=1e-13, domain=["z real"])


def _derivatives(ar: Arithmetic, z: Number, kappa: Number) -> Number:
    """The likelihood and two derivatives in the atom, in a unit of kappa standard errors."""
    t1 = z**2
    t2 = ar.exp(-t1 / 2)
    return t2, z * kappa * t2, kappa**2 * (t1 - 1) * t2


derivatives = DerivedKernel(_derivatives, rtol=1e-13, domain=["z real", "kappa > 0"])


def _sharpened(ar: Arithmetic, sigma: Number, b: Number) -> Number:
    """The width left beside a blur, and the convolution's factor."""
    t1 = ar.sqrt(sigma**2 - b**2)
    return t1, sigma * ar.sqrt(2) / ar.sqrt(ar.pi) / b / t1 / 2


def __sharpened(ar: Arithmetic, sigma: Number, b: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (b, sigma),
        (lambda b, sigma: ar.less(b, sigma), lambda b, sigma: (1,)),
        (None, lambda b, sigma: (0,)),
    )
    return t1


sharpened = DerivedKernel(_sharpened, rtol=1e-13, domain=["sigma > 0", "b > 0"], assume=('sigma > b', __sharpened))


def _odds(ar: Arithmetic, a: Number, c: Number) -> Number:
    """The ratio for atoms a standard errors apart, whose middle is c below x."""
    return ar.exp(a * c)


odds = DerivedKernel(_odds, rtol=1e-13, domain=["a real", "c real"])
