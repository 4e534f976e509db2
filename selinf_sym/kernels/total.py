"""The total of the selected means.

Written by derivations/total.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _density_kernel(ar: Arithmetic, u: Number, omega: Number) -> Number:
    """An estimate of an item's density at a point u standard errors from its value."""
    (t1,) = ar.piecewise(
        (omega, u),
        (lambda omega, u: ar.equal(u * omega, 0), lambda omega, u: (1,)),
        (None, lambda omega, u: (ar.sin(u * omega) / u / omega,)),
    )
    return omega * ar.exp(-u**2 / 8) * t1 / ar.pi


density_kernel = DerivedKernel(_density_kernel, rtol=1e-13, domain=["u real", "omega > 0"])


def _largest_bias(ar: Arithmetic, omega: Number) -> Number:
    """The weight of the frequencies cut from the damped density, which bounds the kernel's bias."""
    return ar.sqrt(2) * ar.ndtr(-2 * omega * ar.sqrt(5) / 5) / ar.sqrt(ar.pi)


largest_bias = DerivedKernel(_largest_bias, rtol=1e-13, domain=["omega > 0"])


def _at_step(ar: Arithmetic, c: Number, n: Number) -> Number:
    """The rate at a step, and the standard deviation of the count there."""
    t1 = n + 1
    return c / t1, ar.sqrt(c) * ar.sqrt(1 - c / t1)


def __at_step(ar: Arithmetic, c: Number, n: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (c, n),
        (lambda c, n: ~ar.less(n, c), lambda c, n: (1,)),
        (None, lambda c, n: (0,)),
    )
    return t1


at_step = DerivedKernel(_at_step, rtol=1e-13, domain=["c > 0", "n > 0"], assume=('c <= n', __at_step))
