"""The density of the length of the k largest errors in polar coordinates, for results to many digits."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import erfcx, ndtr

r, t, mu = sp.symbols("r t mu", positive=True)
k = sp.Symbol("k", integer=True, positive=True)


def directions(page: Derivation) -> None:
    """The part that depends on neither the radius nor p."""
    q, real_q = sp.Symbol("q"), sp.Symbol("q", positive=True)
    top = page.define(
        r"Write $s = (q^2 - 1)/2$. In $E\,e^{-sD}$, one error at the threshold $t$ and $k - 1$ above weigh",
        "W",
        (t, q, k),
        sp.exp(-((t * q) ** 2) / 2) / sp.sqrt(2 * sp.pi) * (sp.erfc(t * q / sp.sqrt(2)) / (2 * q)) ** (k - 1),
    )
    page.check(
        r"Put $t = r\mu$, so that $\mu$ is the least coordinate of a direction. The weight scales:",
        top(r * mu, real_q / r, k),
        r ** (k - 1) * top(mu, real_q, k),
    )
    page.say(
        r"Its inverse transform at $r^2$ is therefore $r^{k-3} e^{-r^2/2} B(\mu)$, and one inversion serves "
        r"every radius. On a vertical line $q = q_0 + iu$, which is a parabola in $s$, $B(\mu)$ is $1/2\pi$ "
        r"times the integral over $u$ of the following term, which falls as $e^{-(1 - k\mu^2)u^2/2}$."
    )
    half = sp.Symbol("A")
    page.emit(
        "direction_term",
        (mu, q, k),
        q * sp.exp((1 - k * mu**2) * q**2 / 2) * half ** (k - 1) / sp.sqrt(2 * sp.pi),
        equals=q * sp.exp(q**2 / 2) * top(mu, q, k),
        doc="The integrand of B(mu) on a vertical line in q.",
        where={half: erfcx(mu * q / sp.sqrt(2)) / (2 * q)},
    )


def radii(page: Derivation) -> None:
    """The two factors that depend on the radius."""
    page.say(
        r"Any of the $k$ may be at the threshold, and the others lie below it with the weight $R(t)$. So the "
        r"length $\sqrt{D}$ has the density $\int B(\mu) R(r\mu)\,d\mu$ times the factor below, in which "
        r"$t = r\mu$ and $D = r^2$ have brought their derivatives."
    )
    page.emit(
        "log_radial_factor",
        (r, k),
        sp.log(2 * k) + (k - 1) * sp.log(r) - r**2 / 2,
        equals=sp.log(k * r ** (k - 3) * sp.exp(-(r**2) / 2) * r * sp.Derivative(r**2, r)),
        doc="The logarithm of the factor of the length's density that depends on r alone.",
    )
    m, n = sp.symbols("m n", integer=True, nonnegative=True)
    within, below = sp.symbols("w b", positive=True)
    rest = page.define(
        r"$R$ is a sum of probabilities that $m$ two-sided and $n$ one-sided terms lie below $t$:",
        "P",
        (t, m, n),
        (ndtr(t) - ndtr(-t)) ** m * ndtr(t) ** n,
    )
    page.say("From one to the next $m$ falls by one and $n$ rises, so $R$ is a polynomial in their ratio.")
    page.emit(
        "rest",
        (t, m, n),
        (within**m * below**n, below / within),
        equals=(rest(t, m, n), rest(t, m, n + 1) / rest(t, m + 1, n)),
        doc="P(m two-sided and n one-sided terms lie below t), and its ratio when one becomes one-sided.",
        where={within: sp.erf(t / sp.sqrt(2)), below: (1 + within) / 2},
    )


def derive() -> Derivation:
    page = Derivation("The largest errors in polar coordinates")
    directions(page)
    radii(page)
    return page
