"""The bounds in closed form, the cubature's integrand, and the law of an estimated standard error."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, gamma_p, gamma_q, log1p, log_ndtr, ndtr, switch

from .coverage_threshold import log_within
from .normal_tail import density, phi

h, p, k, r, sigma, df = sp.symbols("h p k r sigma nu", positive=True)


def chi(page: Derivation) -> None:
    """The ball without selection, and the estimated standard error."""
    y = sp.Symbol("y", positive=True)
    law = page.define(
        r"Without selection, the length of $k$ standard normal errors has the density",
        "f",
        (r, k),
        r ** (k - 1) * sp.exp(-(r**2) / 2) / (2 ** (k / 2 - 1) * sp.gamma(k / 2)),
    )
    covered, missed = sp.Integral(law(r, k), (r, 0, h)), sp.Integral(law(r, k), (r, h, sp.oo))
    page.check(
        "So the coverage is a regularised incomplete gamma function.", covered, gamma_p(k / 2, h**2 / 2)
    )
    page.emit(
        "chi_tails",
        (h, k),
        (gamma_p(k / 2, y), gamma_q(k / 2, y), 2 * sp.exp(k / 2 * sp.log(y) - y - sp.loggamma(k / 2))),
        equals=(covered, missed, h * sp.Derivative(covered, h)),
        doc="The coverage, its complement and its derivative in log h.",
        where={y: h**2 / 2},
    )
    page.say(
        r"If the standard error is estimated on $\nu$ degrees of freedom, $\sigma\sqrt\nu$ has that law."
    )
    page.emit(
        "log_sigma_density",
        (sigma, df),
        (df - 1) * sp.log(sigma) - df * (sigma - 1) * (sigma + 1) / 2,
        equals=sp.log(law(sigma * sp.sqrt(df), df) / law(sp.sqrt(df), df)),
        doc="The log density of sigma, less its value at 1.",
    )


def cube(page: Derivation) -> None:
    """Equation (3.9)."""
    c, n = sp.symbols("c n", positive=True)
    printed = page.define(
        r"The cube of half side $c = h/\sqrt{k}$ lies in the ball. Its least coverage (3.9) is that with $k "
        r"- 1$ means at infinity and the other $n = p - k + 1$ tied. The largest of those errs by at most "
        r"$c$ with the probability $\Phi(c)^n - \Phi(-c)^n$, so the bound is",
        "B",
        (c, k, n),
        (ndtr(c) - ndtr(-c)) ** (k - 1) * (ndtr(c) ** n - ndtr(-c) ** n),
    )
    bound = printed(h / sp.sqrt(k), k, p - k + 1)
    page.say("Both its tails survive in logarithms.")
    w, b, g, rest, total = sp.symbols("w b g rho ell", real=True)
    inner = 2 * (k - 1) * sp.exp(total - w) + n * sp.exp(total - rest - b) * (1 + sp.exp(-(n - 1) * g))
    page.emit(
        "cube_tails",
        (h, p, k),
        (sp.exp(total), -expm1(total), c * phi(c) * sp.expand(inner, deep=False)),
        equals=(bound, 1 - bound, h * sp.Derivative(bound, h)),
        assume=p >= k,
        doc="The bound (3.9), its complement and its derivative in log h.",
        where={
            c: h / sp.sqrt(k),
            n: p - k + 1,
            w: log_within(c),
            b: log_ndtr(c),
            g: log1p(sp.exp(w) / ndtr(-c)),
            rest: switch((sp.log(-expm1(-n * g)), n * g < 1), (log1p(-sp.exp(-n * g)), True)),
            total: (k - 1) * w + n * b + rest,
        },
    )


def cubature(page: Derivation) -> None:
    """The integrand of (3.12)."""
    least, subsets, z, b, term = sp.symbols("mu ell z b T", real=True)
    args = h, r, least, p, k, subsets
    printed = page.define(
        r"At equal means the coverage is $e^\ell = \binom{p}{k}$ times the integral over the ball of "
        r"$\varphi(z_1) \cdots \varphi(z_k)\,\Phi(\min z)^{p-k}$. Scale the ball to radius 1. At the "
        r"distance $r$, in a direction whose least coordinate is $\mu$, the integrand of (3.12) is",
        "F",
        args,
        sp.exp(subsets) * h**k * phi(0) ** (k - 1) * phi(h * r) * ndtr(h * r * least) ** (p - k),
    )(*args)
    page.say("In logarithms its large factors cancel before they overflow.")
    exponent = subsets + k * (sp.log(h) - sp.log(2 * sp.pi) / 2) - (h * r) ** 2 / 2 + (p - k) * b
    growth = k - (h * r) ** 2 + (p - k) * z * sp.exp(-(z**2) / 2 - b) * density(sp.S.Zero)
    page.emit(
        "cubature_term",
        args,
        (term, term * growth),
        equals=(printed, h * sp.Derivative(printed, h)),
        doc="The integrand of (3.12) and its slope in log h.",
        where={z: h * r * least, b: log_ndtr(z), term: sp.exp(exponent)},
    )


def derive() -> Derivation:
    page = Derivation("Coverage in closed form")
    chi(page)
    cube(page)
    cubature(page)
    return page
