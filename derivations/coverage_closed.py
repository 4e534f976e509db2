"""The bounds in closed form, the cubature's integrand, and the law of an estimated standard error."""

import sympy as sp

from derivations.coverage_threshold import log_within
from derivations.normal_tail import density as phi
from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, gamma_p, gamma_q, log1p, log_ndtr, ndtr, switch

h, p, k, r, sigma, df = sp.symbols("h p k r sigma df", positive=True)


def chi(page: Derivation) -> None:
    """The ball without selection, and the estimated standard error."""
    y = sp.Symbol("y", positive=True)
    covered, missed = gamma_p(k / 2, y), gamma_q(k / 2, y)
    slope = 2 * sp.exp(k / 2 * sp.log(y) - y - sp.loggamma(k / 2))
    page.say(r"Without selection the coverage is a chi-squared probability. With $y = h^2/2$ it is", covered)
    page.check(r"Newton's method takes its derivative in $\log h$.", 2 * y * sp.Derivative(covered, y), slope)
    page.emit(
        "chi_tails",
        (h, k),
        (covered, missed, slope),
        doc="P(chi_k <= h), its complement and its derivative in log h.",
        where={y: h**2 / 2},
    )
    log_density = (df - 1) * sp.log(sigma) - df * (sigma - 1) * (sigma + 1) / 2
    page.check(
        r"If $\mathrm{df}\,\sigma^2$ is chi-squared, that gives the slope of the log density of $\sigma$.",
        sp.Derivative(log_density, sigma),
        sp.Derivative(sp.log(slope.subs({k: df, y: df * sigma**2 / 2}) / sigma), sigma),
    )
    page.emit("log_sigma_density", (sigma, df), log_density, doc="log density of sigma, up to a constant.")


def cube(page: Derivation) -> None:
    """Equation (3.9)."""
    c, n = sp.symbols("c n", positive=True)
    page.say(
        r"The cube of half side $c = h/\sqrt{k}$ lies in the ball. Its least coverage (3.9) is that with $k "
        r"- 1$ means at infinity and the other $n = p - k + 1$ tied. The largest of those errs by at most "
        r"$c$ with the probability $\Phi(c)^n - \Phi(-c)^n$, so the bound is",
        printed := (ndtr(c) - ndtr(-c)) ** (k - 1) * (ndtr(c) ** n - ndtr(-c) ** n),
    )
    w, b, g, rest, total = sp.symbols("w b g rho total", real=True)
    steps = {
        c: h / sp.sqrt(k),
        n: p - k + 1,
        w: log_within(c),
        b: log_ndtr(c),
        g: log1p(sp.exp(w) / ndtr(-c)),
        rest: switch((sp.log(-expm1(-n * g)), n * g < 1), (log1p(-sp.exp(-n * g)), True)),
        total: (k - 1) * w + n * b + rest,
    }
    page.check(
        r"Both its tails survive in logarithms. Let $b = \log\Phi(c)$, and let $w$ be",
        steps[w],
        sp.log(ndtr(c) - ndtr(-c)),
    )
    page.check("and $g$ be", steps[g].subs(w, sp.log(ndtr(c) - ndtr(-c))), sp.log(ndtr(c) / ndtr(-c)))
    in_logs = sp.exp((k - 1) * w) * (sp.exp(n * b) - sp.exp(n * (b - g)))
    page.check("With these the bound is", sp.exp(steps[total].subs(rest, steps[rest])), in_logs)
    inner = 2 * (k - 1) * sp.exp(total - w) + n * sp.exp(total - rest - b) * (1 + sp.exp(-(n - 1) * g))
    within, high, low = sp.symbols("W H L", positive=True)
    names = {ndtr(c) - ndtr(-c): within}
    derivative = (
        sp.expand_mul(printed.diff(c) / phi(c), deep=False).subs(names).subs({ndtr(c): high, ndtr(-c): low})
    )
    logs = {w: sp.log(within), b: sp.log(high), g: sp.log(high / low), rest: sp.log(1 - (low / high) ** n)}
    page.check(
        r"With $H = \Phi(c)$, $L = \Phi(-c)$ and $W = H - L$, its derivative in $c$ is $\varphi(c)$ times",
        inner.subs(total, steps[total]).subs(logs),
        derivative,
    )
    page.emit(
        "cube_tails",
        (h, p, k),
        (sp.exp(total), -expm1(total), c * phi(c) * sp.expand(inner, deep=False)),
        doc="The bound (3.9), its complement and its derivative in log h.",
        where=steps,
    )


def cubature(page: Derivation) -> None:
    """The integrand of (3.12)."""
    least, subsets, z, b = sp.symbols("mu ell z b", real=True)
    page.say(
        r"At equal means the coverage is $e^\ell = \binom{p}{k}$ times the integral over the ball of "
        r"$\varphi(z_1) \cdots \varphi(z_k)\,\Phi(\min z)^{p-k}$. Scale the ball to radius 1. At the "
        r"distance $r$, in a direction whose least coordinate is $\mu$, the integrand of (3.12) is",
        printed := sp.exp(subsets) * h**k * phi(0) ** (k - 1) * phi(h * r) * ndtr(h * r * least) ** (p - k),
    )
    term = sp.Symbol("term")
    exponent = subsets + k * (sp.log(h) - sp.log(2 * sp.pi) / 2) - (h * r) ** 2 / 2 + (p - k) * b
    steps = {z: h * r * least, b: log_ndtr(z), term: sp.exp(exponent)}
    growth = k - (h * r) ** 2 + (p - k) * z * sp.exp(-(z**2) / 2 - b) / sp.sqrt(2 * sp.pi)
    spelled = {b: steps[b].subs(z, steps[z]), z: steps[z]}
    page.check(
        "In logarithms its large factors cancel before they overflow.",
        sp.exp(exponent.subs(spelled)),
        printed,
    )
    page.check(
        r"Its logarithmic derivative in $\log h$.", growth.subs(spelled), h * exponent.subs(spelled).diff(h)
    )
    page.emit(
        "cubature_term",
        (h, r, least, p, k, subsets),
        (term, term * growth),
        doc="The integrand of (3.12) and its slope in log h, where min z = h r mu and ell = log C(p, k).",
        where=steps,
    )


def derive() -> Derivation:
    page = Derivation("Coverage in closed form")
    chi(page)
    cube(page)
    cubature(page)
    return page
