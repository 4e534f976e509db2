"""The posterior mean and variance under the horseshoe prior (2.37), (2.40), (4.19)."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.derive.notation import define

from .normal_tail import normal, phi

x, theta = sp.symbols("x theta", real=True)
tau, z, t, c = sp.symbols("tau z t c", positive=True)
m, n = sp.symbols("m n", integer=True, nonnegative=True)

joint = define("f", (x, t, tau), 2 * tau / (sp.pi * (tau**2 + t**2)) * normal(x, 0, sp.sqrt(1 + t**2)))
POSTERIOR = sp.exp(x**2 * z / 2) / (sp.sqrt(z) * (tau**2 + (1 - tau**2) * z))


def humbert_term(lower: sp.Expr) -> sp.Expr:
    """Return the term (m, n) of the Humbert series in the moments, for its lower parameter."""
    ratio = sp.rf(sp.S.Half, m + n) / sp.rf(lower, m + n)
    return ratio * (x**2 / 2) ** m / sp.factorial(m) * (1 - 1 / tau**2) ** n


def moments(page: Derivation) -> None:
    """The posterior of the shrinkage factor z, and the mean and variance from its moments."""
    page.say(
        r"Let $X \sim N(\theta, 1)$ and $\theta \sim N(0, t^2)$, with $t$ half-Cauchy of scale $\tau$. The "
        r"joint density of $x$ and $t$ is",
        sp.Eq(joint(x, t, tau), joint.body),
    )
    share = {z: t**2 / (1 + t**2)}
    page.check(
        r"Given $t$, $\theta$ is $N(zx, z)$.",
        phi(x - theta) * normal(theta, 0, t) / normal(x, 0, sp.sqrt(1 + t**2)),
        normal(theta, z * x, sp.sqrt(z)),
        where=share,
    )
    page.check(
        "A change of variable gives the posterior density of $z$, up to a constant.",
        joint(x, t, tau) / sp.Derivative(z, t),
        tau / sp.pi * phi(x) * POSTERIOR,
        where=share,
    )

    mean, first, second, z_1, z_2 = sp.symbols("mu m_1 m_2 z_1 z_2", positive=True)
    variance, definition = mean + x**2 * (second - first**2), z_1 + x**2 * z_2 - (x * z_1) ** 2
    page.check(
        r"Let $z_k$ be the posterior mean of $z^k$. Then $\theta$ has the mean $x z_1$ and the second moment "
        r"$z_1 + x^2 z_2$, so its variance is",
        definition,
        variance.subs({mean: z_1, first: z_1, second: z_2}),
    )
    page.say("The moments of $c = 1 - z$ serve as well, and do not cancel when $z$ is near 1.")
    page.emit(
        "variance",
        (x, mean, first, second),
        variance,
        equals=definition,
        given={mean: z_1, first: 1 - z_1, second: 1 - 2 * z_1 + z_2},
        doc="The posterior variance, from E z and two moments of either z or 1 - z.",
    )


def series(page: Derivation) -> None:
    """The Humbert series of the dissertation."""
    y, half = sp.Symbol("y", real=True), sp.S.Half
    page.check(
        r"The density is a product of an exponential series in $x^2 z/2$ and a geometric one in $yz$, which "
        r"converges for $\tau^2 > 1/2$.",
        tau**2 * POSTERIOR,
        sp.exp(x**2 * z / 2) / (sp.sqrt(z) * (1 - y * z)),
        where={y: 1 - 1 / tau**2},
    )
    j = sp.Symbol("j", integer=True, nonnegative=True)
    for k, constant in enumerate((2, sp.Rational(4, 3), sp.Rational(16, 15))):
        page.check(
            f"Against $(1 - z)^{k}$, the terms of degree $j = m + n$ integrate to a beta function.",
            sp.beta(j + half, k + 1),
            constant * sp.rf(half, j) / sp.rf(k + 3 * half, j),
        )
    page.say(
        r"So $E(1-z) = 2\Phi_1(5/2) / 3\Phi_1(3/2)$ and $E(1-z)^2 = 8\Phi_1(7/2) / 15\Phi_1(3/2)$, as in "
        r"(2.40) and (4.19), where $\Phi_1(c)$ is the Humbert series below. Its factor $(1)_n$ goes with "
        r"$y$; (4.20) attaches it to $x^2/2$. The series diverges for the small $\tau$ of sparse problems, "
        "so the library integrates instead.",
        sp.Sum(humbert_term(c), (m, 0, sp.oo), (n, 0, sp.oo)),
    )


def quadrature(page: Derivation) -> None:
    """The nodes and weights of the trapezoid rule."""
    w, low, high, rate = sp.symbols("w a b kappa", real=True)
    ratio, both, speed, root = sp.symbols("rho beta v r", positive=True)
    log_t = w + sp.exp(w - high) - sp.exp(low - w)
    scale = page.define(
        r"In $\log t$ the integrand is analytic in a strip and falls exponentially outside a range from $a$ "
        r"to $b$. This substitution makes it fall doubly exponentially, and the trapezoid rule in $w$ then "
        r"converges geometrically:",
        "T",
        (w, low, high),
        sp.exp(log_t),
    )(w, low, high)
    page.say(
        r"The integrand is a weight free of $x$ times a factor free of $\tau$. In the weight, $t + 1/t$ "
        r"stands for $1 + t^2$, which would overflow."
    )
    page.emit(
        "node",
        (w, low, high, tau),
        (t / both, 1 / t / both, speed / (root * sp.sqrt(both)) / (ratio + 1 / ratio)),
        equals=(
            scale**2 / (1 + scale**2),
            1 / (1 + scale**2),
            sp.pi / 2 * joint(0, scale, tau) / phi(0) * sp.Derivative(scale, w),
        ),
        doc="z, c = 1 - z and the weight at the trapezoid node w.",
        where={t: sp.exp(log_t), speed: log_t.diff(w), ratio: t / tau, both: t + 1 / t, root: sp.sqrt(t)},
    )
    page.emit(
        "tilt",
        (x, c),
        sp.exp(rate * c),
        equals=joint(x, t, tau) / joint(0, t, tau),
        given={c: 1 / (1 + t**2)},
        doc="The factor by which x changes the weight of a node.",
        where={rate: -(x**2) / 2},
    )


def derive() -> Derivation:
    page = Derivation("The horseshoe posterior")
    moments(page)
    series(page)
    quadrature(page)
    return page
