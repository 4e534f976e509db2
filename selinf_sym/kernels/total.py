"""The total of the selected means.

Emitted from derivations/total.py by `python -m derivations`. Do not edit.

Each formula runs on the arithmetic `ar`: NumPy with a running error bound, or mpmath behind it.
"""

from ..precision import Arithmetic, Kernel, Number


def _density_kernel(ar: Arithmetic, u: Number, omega: Number) -> Number:
    """An estimate of an item's density at a point u standard errors from its value."""
    (t1,) = ar.piecewise(
        (omega, u),
        (lambda omega, u: ar.equal(u * omega, 0), lambda omega, u: (1,)),
        (None, lambda omega, u: (ar.sin(u * omega) / u / omega,)),
    )
    return omega * ar.exp(-u**2 / 8) * t1 / ar.pi


density_kernel = Kernel(_density_kernel)


def _largest_bias(ar: Arithmetic, omega: Number) -> Number:
    """The weight of the frequencies cut from the damped density, which bounds the kernel's bias."""
    return ar.sqrt(2) * ar.ndtr(-2 * omega * ar.sqrt(5) / 5) / ar.sqrt(ar.pi)


largest_bias = Kernel(_largest_bias)
