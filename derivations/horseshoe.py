"""The posterior mean and variance under the horseshoe prior (2.37), (2.40), (4.19)."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

from .normal_tail import density

x = sp.Symbol("x", real=True)
tau, z = sp.symbols("tau z", positive=True)
m, n = sp.symbols("m n", integer=True, nonnegative=True)


class moment(sp.Function):
    """moment(k, x) is the integral of z^k against the unnormalised posterior of z."""

    def fdiff(self, argindex: int = 2) -> sp.Expr:
        k, at = self.args
        return at * moment(k + 1, at)

    def _latex(self, printer: object, exp: str = "") -> str:
        return f"M_{self.args[0]}" + (exp and f"^{{{exp}}}")


def humbert_term(c: sp.Expr) -> sp.Expr:
    """Return the term (m, n) of the Humbert series in the moments, whose lower parameter is `c`."""
    return (
        sp.rf(sp.S.Half, m + n) / sp.rf(c, m + n) * (x**2 / 2) ** m / sp.factorial(m) * (1 - 1 / tau**2) ** n
    )


def _series(page: Derivation, posterior: sp.Expr) -> None:
    y, half = 1 - 1 / tau**2, sp.S.Half
    page.check(
        r"With $y = 1 - 1/\tau^2$ the density is a product of an exponential series in $x^2 z/2$ and a "
        r"geometric one in $yz$, which converges for $\tau^2 > 1/2$.",
        tau**2 * posterior,
        sp.exp(x**2 * z / 2) / (sp.sqrt(z) * (1 - y * z)),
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
        sp.Sum(humbert_term(sp.Symbol("c")), (m, 0, sp.oo), (n, 0, sp.oo)),
    )


def derive() -> Derivation:
    page = Derivation("The horseshoe posterior")
    t, c, ratio, both = sp.symbols("t c ratio both", positive=True)

    joint = 2 * tau / (sp.pi * (tau**2 + t**2)) * density(x / sp.sqrt(1 + t**2)) / sp.sqrt(1 + t**2)
    share = t**2 / (1 + t**2)
    posterior = sp.exp(x**2 * z / 2) / (sp.sqrt(z) * (tau**2 + (1 - tau**2) * z))
    page.say(
        r"Let $X \sim N(\theta, 1)$ and $\theta \sim N(0, t^2)$, with $t$ half-Cauchy of scale $\tau$. "
        r"Given $t$, $\theta$ is $N(zx, z)$ with $z = t^2/(1 + t^2)$. The joint density of $x$ and $t$ is",
        joint,
    )
    page.say("Up to a constant, $z$ then has the posterior density", posterior)
    page.check(
        "This is the change of variable from $t$ to $z$.",
        joint / sp.factor(share.diff(t)),
        tau / sp.pi * density(x) * posterior.subs(z, share),
    )

    mean, first, second = sp.symbols("factor first second", positive=True)
    variance = mean + x**2 * (second - first**2)
    marginal, slope, bend = moment(0, x), moment(1, x) / moment(0, x), moment(2, x) / moment(0, x)
    page.check(
        r"Let $M_k$ be its integral against $z^k$, so that $E z^k = M_k/M_0$ and $M_k' = x M_{k+1}$. "
        r"Tweedie's formula gives the mean $x\,Ez$.",
        x + sp.Derivative(sp.log(density(x) * marginal), x),
        x * slope,
    )
    page.check(
        r"The variance is the slope of the mean, $Ez + x^2 \operatorname{Var} z$.",
        sp.Derivative(x * slope, x),
        variance.subs({mean: slope, first: slope, second: bend}),
    )
    page.check(
        "The moments of $c = 1 - z$ serve as well, and do not cancel when $z$ is near 1.",
        variance,
        variance.subs({first: 1 - first, second: 1 - 2 * first + second}, simultaneous=True),
    )
    page.emit(
        "variance",
        (x, mean, first, second),
        variance,
        doc="The posterior variance, from E z and two moments of either z or 1 - z.",
    )
    _series(page, posterior)

    w, low, high = sp.symbols("w low high", real=True)
    speed, root = sp.symbols("speed root", positive=True)
    log_t = w + sp.exp(w - high) - sp.exp(low - w)
    # t + 1/t stands for 1 + t^2, whose square would overflow.
    steps = {ratio: t / tau, both: t + 1 / t, root: sp.sqrt(t)}
    weight, tilt = speed / (root * sp.sqrt(both)) / (ratio + 1 / ratio), sp.exp(-(x**2) * c / 2)
    page.say(
        r"In $\log t$ the integrand is analytic in a strip and falls exponentially outside a range from "
        "`low` to `high`. This substitution makes it fall doubly exponentially, and the trapezoid rule "
        "in $w$ then converges geometrically:",
        sp.Eq(sp.log(t), log_t),
    )
    page.check("The node gives $z$.", share, (t / both).subs(steps))
    page.check("It gives $c$ without a subtraction.", 1 - share, (1 / t / both).subs(steps))
    page.check(
        r"With `speed` $= d \log t/dw$, the integrand is a weight free of $x$ times a tilt free of $\tau$.",
        joint * t * speed,
        2 / sp.pi * density(sp.S.Zero) * (weight * tilt).subs(steps).subs(c, 1 - share),
    )
    page.emit(
        "node",
        (w, low, high, tau),
        (t / both, 1 / t / both, weight),
        doc="z, c = 1 - z and the weight at the trapezoid node w.",
        where={t: sp.exp(log_t), speed: log_t.diff(w)} | steps,
    )
    rate = sp.Symbol("rate", real=True)
    page.emit(
        "tilt",
        (x, c),
        sp.exp(rate * c),
        doc="The factor by which x changes the weight of a node.",
        where={rate: sp.log(tilt).expand(force=True) / c},
    )
    return page
