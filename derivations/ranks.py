"""The probabilities that fix the constants of rank intervals."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

z, w, u = sp.symbols("z w u", real=True)
c, r = sp.symbols("c r", positive=True)


def derive() -> Derivation:
    page = Derivation("Ranks")
    density = sp.exp(-(w**2) / 2) / sp.sqrt(2 * sp.pi)
    page.say(
        r"Measure errors in the standard error of one item, and let its own be $z$. A rival's is $rw$, where "
        r"$w$ is standard normal and $r$ is the ratio of their standard errors. The rival leads by this many "
        r"standard errors of their difference:",
        lead := (r * w - z) / sp.sqrt(1 + r**2),
    )
    bound = (z + c * sp.sqrt(1 + r**2)) / r
    page.check("The lead rises with $w$, and is $c$ at $w = u$.", sp.Subs(lead, w, u), c, where={u: bound})
    page.say(
        "Given $z$, the rivals are independent, and each leads by more than $c$ with the probability below. "
        "It trails by more than $c$ with the same probability at $-z$. So the probability that no rival "
        "does either is the normal average over $z$ of a product, with one factor for each rival."
    )
    page.emit(
        "rival_leads",
        (c, z, r),
        ndtr(-u),
        equals=sp.Integral(density, (w, bound, sp.oo)),
        where={u: bound},
        doc="P(a rival leads by more than c), given the item's error z and the ratio r of standard errors.",
    )
    page.say("The average is taken with the normal density, the derivative of its distribution function.")
    page.emit("density", (w,), density, equals=sp.Derivative(ndtr(w), w), doc="The standard normal density.")
    return page
