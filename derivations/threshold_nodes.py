"""The change of variable that lets the midpoint rule integrate from a threshold of 0."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import log1p

u = sp.Symbol("u", real=True)
pull, rise = sp.symbols("g r", positive=True)


def derive() -> Derivation:
    page = Derivation("Nodes on the half line")
    t = sp.log(1 + sp.exp(u - sp.exp(-u)))
    page.say(
        "The midpoint rule converges exponentially if the integrand dies out at both ends. This $t$ is near "
        "$u$ for large $u$, and falls to 0 doubly exponentially, with its derivative, for negative $u$.",
        t,
    )
    page.emit(
        "node",
        (u,),
        (log1p(rise), (1 + pull) * rise / (1 + rise)),
        equals=(t, sp.Derivative(t, u)),
        where={pull: sp.exp(-u), rise: sp.exp(u - pull)},
        doc="The node t at u, and dt/du.",
    )
    return page
