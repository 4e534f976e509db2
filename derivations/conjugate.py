"""The normal prior: its posterior, its evidence, and the James-Stein factor that estimates it."""

from typing import Any

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import normal, phi

x, theta, m, t, z = sp.symbols("x theta m t z", real=True)
se, tau, sd, p, square = sp.symbols("sigma tau s p S", positive=True)


def posterior(page: Derivation) -> None:
    """The posterior for a known prior mean, and the marginal."""
    joint = page.define(
        r"Let $X \sim N(\theta, \sigma^2)$ and $\theta \sim N(m, \tau^2)$. Their joint density is",
        "f",
        (x, theta, m, se, tau),
        normal(x, theta, se) * normal(theta, m, tau),
    )(x, theta, m, se, tau)
    w, marginal = sp.Symbol("w", positive=True), normal(x, m, sp.sqrt(tau**2 + se**2))
    page.check(
        r"It is the marginal times a normal posterior with variance $w\sigma^2$. Koenker's slides print "
        r"$\sigma$ for $\sigma^2$ in $w$.",
        joint,
        marginal * normal(theta, w * x + (1 - w) * m, se * sp.sqrt(w)),
        where={w: tau**2 / (tau**2 + se**2)},
    )
    page.emit(
        "precision",
        (se, tau),
        1 / (se**2 + tau**2),
        equals=-sp.Derivative(sp.log(marginal), x, 2),
        doc="The marginal precision of an observation.",
    )


def evidence(page: Derivation) -> None:
    """The likelihood of tau, and the components of the posterior that averages over it."""
    total, squares, free = sp.symbols("T S eta", positive=True)
    logs, centre = sp.symbols("ell c", real=True)
    likelihood = page.define(
        r"Let the marginal precisions have the sum $T$ and the sum of logarithms $\ell$, and weight the "
        r"observations to a mean $c$ and a sum of squares $S$ about it. The likelihood is proportional to",
        "L",
        (m, centre, total, logs, squares),
        sp.exp((logs - squares - total * (m - centre) ** 2) / 2),
    )
    whole = sp.Integral(likelihood(m, centre, total, logs, squares), (m, -sp.oo, sp.oo))
    page.check(
        r"Under a flat prior, $m$ is normal about $c$, and what remains is the evidence for $\tau$.",
        whole,
        sp.sqrt(2 * sp.pi / total) * sp.exp((logs - squares) / 2),
    )
    page.emit(
        "log_evidence",
        (total, logs, squares, free),
        (logs - squares - free * sp.log(total)) / 2,
        equals=free * sp.log(whole / sp.sqrt(2 * sp.pi))
        + (1 - free) * sp.log(likelihood(centre, centre, total, logs, squares)),
        doc="The log-likelihood of tau up to a constant. eta is 1 to integrate m out, and 0 to fix it.",
    )
    below = sp.Integral(normal(theta, m, sd), (theta, -sp.oo, t))
    page.check(
        "A quantile of the mixture needs each component's distribution function.", below, ndtr((t - m) / sd)
    )
    page.emit(
        "component",
        (t, m, sd),
        (ndtr(z), phi(z) / sd),
        equals=(below, sp.Derivative(below, t)),
        doc="The distribution function and density of one component.",
        where={z: (t - m) / sd},
    )


def unbiasing_constant(page: Derivation) -> Any:
    """Return the function c(p) for which c(p)/S is unbiased for 1 - w."""
    y = sp.Symbol("y", positive=True)
    mean_inverse = sp.Integral(y ** (p / 2 - 2) * sp.exp(-y / 2), (y, 0, sp.oo))
    constant = page.define(
        r"With $m = 0$ and $\sigma = 1$, $S = |X|^2$ is $\chi^2_p/(1 - w)$. So the James-Stein factor "
        r"$1 - c(p)/S$ is unbiased for $w$ if $1/c(p)$ is the mean of $1/\chi^2_p$:",
        "c",
        p,
        2 ** (p / 2) * sp.gamma(p / 2) / mean_inverse,
    )
    page.check("That is", constant(p), p - 2, assume=p > 2)
    return constant


def derive() -> Derivation:
    page = Derivation("The conjugate normal posterior")
    posterior(page)
    evidence(page)
    page.emit(
        "james_stein",
        (p, square),
        1 - (p - 2) / square,
        equals=1 - unbiasing_constant(page)(p) / square,
        assume=p > 2,
        doc="The James-Stein factor, before its positive part is taken.",
    )
    return page
