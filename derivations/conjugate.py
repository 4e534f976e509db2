"""The normal prior: its posterior, its evidence, and the James-Stein factor that estimates it."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density


def derive() -> Derivation:
    page = Derivation("The conjugate normal posterior")
    x, theta, m, t = sp.symbols("x theta m t", real=True)
    se, tau, sd = sp.symbols("sigma tau sd", positive=True)

    def normal(value: sp.Expr, mean: sp.Expr, scale: sp.Expr) -> sp.Expr:
        return density((value - mean) / scale) / scale

    # Written with ratios, the shares hold for tau = 0 and tau = infinity and square no large number.
    own, pooled = 1 / (1 + (se / tau) ** 2), 1 / (1 + (tau / se) ** 2)
    page.say(r"Let $X \sim N(\theta, \sigma^2)$ and $\theta \sim N(m, \tau^2)$.")
    page.check(
        r"The joint density is the marginal times a normal posterior with variance $w\sigma^2$, where "
        r"$w = \tau^2/(\tau^2 + \sigma^2)$. Koenker's slides print $\sigma$ for $\sigma^2$ in $w$.",
        normal(x, theta, se) * normal(theta, m, tau),
        normal(x, m, sp.sqrt(tau**2 + se**2)) * normal(theta, own * x + pooled * m, se * sp.sqrt(own)),
    )
    ratio, inverse, small, large = sp.symbols("ratio inverse small large", positive=True)
    page.emit(
        "shares",
        (se, tau),
        (own.subs(se / tau, ratio), pooled.subs(tau / se, inverse)),
        doc="The shares of the observation and of the prior mean in the posterior mean.",
        where={ratio: se / tau, inverse: tau / se},
    )
    spread = small / sp.sqrt(1 + ratio**2)
    page.check(
        r"The standard deviation is symmetric in $\sigma$ and $\tau$, so the smaller can go on top.",
        se * sp.sqrt(own),
        spread.subs({small: se, ratio: se / tau}),
    )
    page.emit(
        "deviation",
        (se, tau),
        spread,
        doc="The posterior standard deviation for a known prior mean.",
        where={small: sp.Min(se, tau), large: sp.Max(se, tau), ratio: small / large},
    )

    total, squares, logs, free = sp.symbols("total squares logs free", positive=True)
    centre = sp.Symbol("centre", real=True)
    page.emit("precision", (se, tau), 1 / (se**2 + tau**2), doc="The marginal precision of an observation.")
    evidence = (logs - squares - free * sp.log(total)) / 2
    page.check(
        "Let the marginal precisions have sum `total` and sum of logarithms `logs`, and weight the "
        "observations to a mean `centre` and a sum of `squares` about it. Under a flat prior $m$ is normal "
        "about the centre, and what remains is the evidence for $\\tau$.",
        sp.exp((logs - squares - total * (m - centre) ** 2) / 2) / sp.sqrt(2 * sp.pi),
        sp.exp(evidence.subs(free, 1)) * normal(m, centre, 1 / sp.sqrt(total)),
    )
    page.emit(
        "log_evidence",
        (total, logs, squares, free),
        evidence,
        doc="The log-likelihood of tau up to a constant: free = 1 integrates the prior mean out, 0 fixes it.",
    )
    z = sp.Symbol("z", real=True)
    page.check(
        "A quantile of a mixture needs each component's slope.", ndtr((t - m) / sd).diff(t), normal(t, m, sd)
    )
    page.emit(
        "component",
        (t, m, sd),
        (ndtr(z), density(z) / sd),
        doc="The distribution function and density of N(m, sd^2).",
        where={z: (t - m) / sd},
    )

    p, s = sp.symbols("p S", positive=True)
    factor = 1 - (p - 2) / s

    def chi_square(df: sp.Expr) -> sp.Expr:
        scale = 2 * (1 + tau**2)
        return s ** (df / 2 - 1) * sp.exp(-s / scale) / (scale ** (df / 2) * sp.gamma(df / 2))

    page.check(
        r"With $m = 0$ and $\sigma = 1$, $S = |X|^2$ is $(1 + \tau^2)\chi^2_p$. Its density times $(p-2)/S$ "
        r"is $1 - w$ times another density, so the James-Stein factor $1 - (p-2)/S$ is unbiased for $w$.",
        (1 - factor) * chi_square(p),
        pooled.subs(se, 1) * chi_square(p - 2),
    )
    page.emit("james_stein", (p, s), factor, doc="The James-Stein factor, before its positive part is taken.")
    return page
