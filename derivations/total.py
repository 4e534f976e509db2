"""A nearly unbiased estimate of the total of the selected means."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density as phi


def counts(page: Derivation) -> None:
    """The binomial form of the identity."""
    theta = sp.Symbol("theta", positive=True)
    c, n = sp.symbols("c n", positive=True)
    page.say(
        r"**Counts.** An arm has $X$ successes in $n$ at the rate $\theta$, and is selected from $X "
        r"= c$ on. Write "
        r"$P_c$ for $P(X = c)$, so that $P_{c+1}/P_c = (n - c)\theta/((c + 1)(1 - \theta))$. Then the bias "
        r"$\sum_{x \ge c} (x/n - \theta) P_x$ is $(1 - \theta)(c/n) P_c$, since that is 0 at $c = n + 1$."
    )
    following = (n - c) * theta / ((c + 1) * (1 - theta))
    page.check(
        "It also has the right differences, in units of $P_c$:",
        (1 - theta) * c / n - (1 - theta) * (c + 1) / n * following,
        c / n - theta,
        assume=theta < 1,
    )
    page.say(
        r"The counts $c - 1$ and $c$ are equally likely at one rate $q$. The kernel takes its scale there."
    )
    q, rate = c / (n + 1), 1 / (1 + (n - c + 1) / c)
    page.check("At that rate:", sp.Subs((n - c + 1) * theta / (c * (1 - theta)), theta, q), 1, assume=c <= n)
    page.emit(
        "at_step",
        (c, n),
        (q, sp.sqrt(c * (1 - q))),
        equals=(rate, sp.sqrt((n + 1) * rate * (1 - rate))),
        assume=c <= n,
        doc="The rate at a step, and the standard deviation of the count there.",
    )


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
    counts(page)
    return page
