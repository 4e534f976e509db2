"""The posterior under a prior that is a mixture of normal components."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density as phi


def derive() -> Derivation:
    page = Derivation("A smooth prior")
    d, t, level = sp.symbols("d t ell", real=True)
    s, h, v = sp.symbols("s h v", positive=True)
    page.say(
        r"An item with standard error $s$ lies $d$ below the centre of a normal component of width $h$. "
        r"Measure its mean $t$ from the observed value, and put $v = s^2 + h^2$."
    )
    joint = sp.sqrt(2 * sp.pi) * phi(t / s) * phi((t - d) / h) / (s * h)
    mass, first = (sp.Integral(t**j * joint, (t, -sp.oo, sp.oo)) for j in range(2))
    variance = {v: s**2 + h**2}
    likelihood, shift, spread = sp.exp(-(d**2) / (2 * v)) / sp.sqrt(v), d * s**2 / v, h * s / sp.sqrt(v)
    page.check(
        r"Complete the square in the product of the two densities, which is scaled by $\sqrt{2\pi}$.",
        joint,
        likelihood * phi((t - shift) / spread) / spread,
        where=variance,
    )
    page.emit(
        "likelihood",
        (d, s, h),
        likelihood,
        equals=mass,
        where=variance,
        doc="The density of the observed value under one component, scaled to 1 at d = 0 and v = 1.",
    )
    page.emit(
        "shift",
        (d, s, h),
        shift,
        equals=first / mass,
        where=variance,
        doc="The posterior mean under one component, less the observed value.",
    )
    page.emit(
        "spread",
        (s, h),
        spread,
        equals=1 / sp.sqrt(1 / s**2 + 1 / h**2),
        where=variance,
        doc="The posterior standard deviation under one component: precisions add.",
    )
    page.emit(
        "above",
        (level, s),
        ndtr(-level / s),
        equals=sp.Integral(phi(t / s) / s, (t, level, sp.oo)),
        doc="The probability that a centred normal variable exceeds a level.",
    )
    return page
