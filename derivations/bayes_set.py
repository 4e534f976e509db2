"""The Bayes set under a normal prior (4.2 to 4.6), and the empirical Bayes sets built on it."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

from .conjugate import unbiasing_constant
from .normal_tail import normal

k, p, h, r, tau, w, g, d, q = sp.symbols("k p h r tau w g d q", positive=True)
n = sp.Symbol("n", nonnegative=True)
x, theta, ell = sp.symbols("x theta ell", real=True)


def bayes(page: Derivation) -> None:
    """The set where the posterior density is at least b."""
    page.check(
        r"With $x \sim N(\theta, 1)$ and $\theta \sim N(0, \tau^2)$, Bayes' rule gives the posterior "
        r"$N(wx, w)$, however the item was selected. In (4.3), $w = 1 - B$.",
        normal(x, theta, 1) * normal(theta, 0, tau) / normal(x, 0, sp.sqrt(1 + tau**2)),
        normal(theta, w * x, sp.sqrt(w)),
        where={w: tau**2 / (1 + tau**2)},
    )
    density = page.define(
        r"Let $g$ be the geometric mean of the $k$ selected items' $w_j$, and "
        r"$d^2 = \sum_j (\theta_j - w_j x_j)^2 / w_j$. Their joint posterior density is",
        "f",
        (d, g, k),
        (2 * sp.pi * g) ** (-k / 2) * sp.exp(-(d**2) / 2),
    )
    page.say(
        r"The loss (4.1) is $b$ times the volume, less 1 if the set covers. Its posterior mean is least for "
        r"the set where the density is at least $b$ (4.2). As $\tau \to \infty$, $g \to 1$, and the $b$ of "
        r"(4.6) is the one that then gives the naive ball of radius $h$."
    )
    page.emit(
        "log_volume_price",
        (k, h),
        -(h**2) / 2 - k * sp.log(2 * sp.pi) / 2,
        equals=sp.log(density(h, 1, k)),
        doc="Log of the constant b in the loss (4.1), from (4.6).",
    )
    page.check(
        "The density falls to $b$ at the $d^2$ of (4.3). Along item $j$ that is $d \\sqrt{w_j}$ away.",
        d**2,
        2 * sp.log(density(0, g, k) / density(d, g, k)),
    )
    page.emit(
        "semi_axis",
        (w, g, n, h),
        sp.sqrt(w * (h**2 - n * sp.log(g))),
        equals=sp.sqrt(2 * w * sp.log(density(0, g, n) / density(h, 1, n))),
        doc="Semi-axis in standard errors. The Bayes set has n = k, and (4.18) has n = p.",
    )
    page.say(
        r"Since $g \le 1$, the set holds the ellipsoid $d \le h$, of posterior probability $1 - \alpha$."
    )


def empirical(page: Derivation) -> None:
    """The least values that the empirical sets allow their estimate of w."""
    constant = unbiasing_constant(page)
    page.emit(
        "casella_hwang_floor",
        (p, h),
        1 - (p - 2) / h**2,
        equals=1 - constant(p) / h**2,
        assume=p > 2,
        doc="The least factor in the radius of (4.18): the James-Stein factor at |x| = h.",
    )
    page.say(
        r"That factor is negative when $\chi^2_p < (1 - w)\,c(p)$. Qiu and Hwang's floor is the $w$ at which "
        r"this has the probability $\alpha$."
    )
    page.emit(
        "qiu_hwang_floor",
        (p, q),
        1 - q / (p - 2),
        equals=w,
        given={q: (1 - w) * constant(p)},
        assume=p > 2,
        doc="The least factor in Qiu and Hwang's interval; q is the lower alpha quantile of chi-squared.",
    )


def volume(page: Derivation) -> None:
    """Equation (4.4)."""
    shells = sp.Integral(k * r ** (k - 1) * sp.exp(-(r**2)), (r, 0, sp.oo))
    page.check(
        r"The integral of $e^{-|z|^2}$ is $\pi^{k/2}$. Over shells it is the unit ball's volume times",
        shells,
        sp.gamma(k / 2 + 1),
    )
    page.emit(
        "log_volume",
        (k, ell),
        k * sp.log(sp.pi) / 2 - sp.loggamma(k / 2 + 1) + ell,
        equals=sp.log(sp.exp(ell) * sp.pi ** (k / 2) / shells),
        doc="Log volume of an ellipsoid (4.4), from the sum of the logs of its k semi-axes.",
        atol=1e-11,
    )


def derive() -> Derivation:
    page = Derivation("The Bayes confidence set and its empirical versions")
    bayes(page)
    empirical(page)
    volume(page)
    return page
