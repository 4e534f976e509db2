"""A nearly unbiased estimate of the total of the selected means."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density as phi


def derive() -> Derivation:
    page = Derivation("The total of the selected means")
    u, c, t = sp.symbols("u c t", real=True)
    omega = sp.Symbol("omega", positive=True)
    page.check(
        r"An item is selected when its standardised error exceeds $c$. In expectation that error then adds "
        r"the density at $c$ to the observed total.",
        sp.Integral(u * phi(u), (u, c, sp.oo)),
        phi(c),
    )
    page.say(
        "A kernel that holds every frequency would estimate a density without bias. The normal density has "
        r"almost none above $\omega$, so cut them off there, and damp the slow tails that the cut leaves."
    )
    damping = sp.exp(-(u**2) / 8)
    page.emit(
        "density_kernel",
        (u, omega),
        omega * sp.sinc(omega * u) * damping / sp.pi,
        equals=sp.Integral(sp.cos(t * u), (t, 0, omega)) * damping / sp.pi,
        doc="An estimate of an item's density at a point u standard errors from its value.",
    )
    page.emit(
        "largest_bias",
        (omega,),
        sp.sqrt(2 / sp.pi) * ndtr(-2 * omega / sp.sqrt(5)),
        equals=sp.Integral(sp.exp(-2 * t**2 / 5), (t, omega, sp.oo)) * 2 / sp.sqrt(5) / sp.pi,
        doc="The weight of the frequencies cut from the damped density, which bounds the kernel's bias.",
    )
    return page
