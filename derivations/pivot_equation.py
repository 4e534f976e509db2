"""The search for a conditional or hybrid limit: the window, a bracket and a starting value."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, log1p

u, t, z, ell = sp.symbols("u t z ell", real=True)


def window(page: Derivation) -> None:
    """The hybrid method's window about the mean."""
    left, right, c, odds, reach = sp.symbols("L R c omega r", positive=True)
    page.say(
        r"Measure from the observation in standard errors, and let it lie $z$ above the mean. The density at "
        r"the offset $u$ is proportional to",
        density := sp.exp(-z * u - u**2 / 2),
    )
    page.say(
        r"The hybrid method keeps only a window of half width $c$ about the mean. It reaches $L = c + z$ to "
        r"the left and $R = c - z$ to the right. Near a tie one of those is tiny, so the unknown is "
        r"$\ell = \log(L/R)$, which resolves both."
    )
    page.emit(
        "window",
        (ell, c),
        (c - reach, reach * odds, reach),
        equals=((left - right) / 2, left, right),
        doc="z, and how far the window reaches to the left and to the right.",
        where={odds: sp.exp(ell), reach: 2 * c / (1 + odds)},
        given={ell: sp.log(left / right), c: (left + right) / 2},
    )
    page.emit(
        "window_rate",
        (left, right),
        left * right / (left + right),
        equals=1 / sp.Subs(sp.Derivative(sp.log((left + t) / (right - t)), t), t, 0),
        doc="The derivative of z in ell.",
    )
    at_ends = density.subs(z, (left - right) / 2)
    page.check(
        "The density is the same at both ends.", sp.Subs(at_ends, u, -left), sp.Subs(at_ends, u, right)
    )
    mass, log_mass = sp.Symbol("M", positive=True), sp.Symbol("m", real=True)
    page.emit(
        "edge_share",
        (left, right, log_mass),
        sp.exp(-left * right / 2 - log_mass),
        equals=at_ends.subs(u, right) / mass,
        doc="The rate at which a moving end of the window changes m, the log of the mass on its side.",
        given={log_mass: sp.log(mass)},
    )


def search(page: Derivation) -> None:
    """The bracket and the starting value."""
    a, w, b, rho, g = sp.symbols("a w b rho g", positive=True)
    page.say(
        r"On a piece from $a$ to $a + w$ on the left, Jensen's inequality puts the mean density above "
        r"$\exp(z\bar u - (a + w)^2/2)$, where $\bar u$ is the mean distance. That exponent is $\ell$ at "
        r"this $z$, which bounds the root."
    )
    page.emit(
        "far_enough",
        (ell, a, w),
        (ell + (a + w) ** 2 / 2) / (a + w / 2),
        equals=(ell + (a + w) ** 2 / 2) / (sp.Integral(u, (u, a, a + w)) / w),
        doc="A z at which the mean density on a piece to the left is at least exp(ell).",
    )
    rate = sp.Symbol("z", positive=True)
    page.say(
        r"Between close rivals at $-a$ and $b$ the density is nearly $e^{-zu}$. The mass on the left, "
        r"$(e^{za} - 1)/z$, is $\rho$ times that on the right where the following vanishes."
    )
    excess = rate * a - sp.log(1 + rho * rate * sp.Integral(sp.exp(-rate * u), (u, 0, b)))
    page.emit(
        "exponential_excess",
        (rate, a, b, rho),
        (rate * a - log1p(g), a - b * (rho - g) / (1 + g)),
        equals=(excess, sp.Derivative(excess, rate)),
        doc="The equation for z under an exponential density, and its slope.",
        where={g: -rho * expm1(-rate * b)},
    )


def derive() -> Derivation:
    page = Derivation("The equation of a conditional or hybrid limit")
    window(page)
    search(page)
    return page
