"""How often an interval about a biased estimate misses (Armstrong, Kolesár and Plagborg-Møller 2022)."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density as phi


def derive() -> Derivation:
    page = Derivation("Robust intervals")
    c, u, gap, variance = sp.symbols("c u g v", positive=True)
    b, z = sp.symbols("b z", real=True)
    miss = 1 - sp.Integral(phi(z), (z, -c - b, c - b))
    page.emit(
        "miss",
        (b, c),
        ndtr(b - c) + ndtr(-b - c),
        equals=miss,
        doc="The chance that an estimate with the bias b errs by more than c, both in its standard errors.",
    )
    page.emit(
        "slope",
        (b, c),
        phi(b - c) + phi(b + c),
        equals=-sp.Derivative(miss, c),
        doc="How fast that chance falls as c grows.",
    )
    below, chance = variance / gap, variance / (variance + gap**2)
    page.say(
        r"The squared bias has the mean $u$ and the variance $v$. The worst law for it has two points. "
        r"If one lies $g$ above $u$, those moments fix the other and their chances."
    )
    page.check("The mean is right.", chance * (u + gap) + (1 - chance) * (u - below), u)
    page.check("So is the variance.", chance * gap**2 + (1 - chance) * below**2, variance)
    low = sp.Symbol("l", positive=True)
    page.emit(
        "upper_chance",
        (gap, low),
        low / (low + gap),
        equals=chance,
        given={low: below},
        doc="The chance of the point g above the mean, if the other lies l below it.",
    )
    return page
