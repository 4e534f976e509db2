"""The posterior mean under any spherically symmetric prior, as an integral over the radius."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import approximation, ive, switch

from .normal_tail import phi

# From this R on, the first term that Debye's expansion omits is below 2e-16.
LARGE = 200
TERMS = 7
# The slope of that term in log R is at most this, over R^TERMS.
SLOPE = 13
# Below this argument the scaled Bessel function of an order up to LARGE can underflow.
SMALL = 8

nu = sp.Symbol("nu", real=True)
y, radius, s, w = sp.symbols("y R s w", positive=True)

Pair = tuple[sp.Expr, sp.Expr]


def _debye_polynomials(count: int) -> list[sp.Expr]:
    """Return U_k(t)/t^k in w = t^2, by the recurrence of DLMF 10.41.9."""
    t = sp.Dummy()
    polynomials = [sp.Poly(1, t)]
    while len(polynomials) < count:
        last = polynomials[-1]
        polynomials.append(last.diff() * (t**2 * (1 - t**2) / 2) + (last * ((1 - 5 * t**2) / 8)).integrate())
    return [(u.as_expr() / t**k).expand().subs(t, sp.sqrt(w)) for k, u in enumerate(polynomials)]


def _debye(page: Derivation) -> tuple[Pair, Pair, dict[sp.Symbol, sp.Expr]]:
    """Return the expansions of log E and of the ratio, their error bounds, and their steps."""
    *polynomials, omitted = _debye_polynomials(TERMS + 1)
    series = sum(q * s**k for k, q in enumerate(polynomials))
    root = sp.sqrt(nu**2 + y**2)
    leading = nu**2 / (radius + y) - nu * sp.log(nu + radius) - sp.log(2 * sp.pi * radius) / 2
    rate = 1 / (radius + nu) - s**2 / 2
    page.check(
        r"For a large $R = \sqrt{\nu^2 + y^2}$, Debye's expansion is $\log E = L + \log U$. The ratio is "
        r"$(1 + d \log E/dy)/y$, to which the leading part $L$ gives",
        (1 + sp.Derivative(leading, y)) / y,
        rate,
        where={radius: root, s: 1 / radius},
    )

    def by_radius(f: sp.Expr) -> sp.Expr:
        """Return R df/dR for a function of s = 1/R and w = nu^2/R^2."""
        return -s * sp.Derivative(f, s) - 2 * w * sp.Derivative(f, w)

    def theta(f: sp.Expr) -> sp.Expr:
        return (1 - w) * by_radius(f)

    terms = page.define(
        rf"$U$ is a polynomial in $s = 1/R$ and $w = \nu^2/R^2$. Its first {TERMS} terms (DLMF 10.41.9) are",
        "U",
        (s, w),
        series,
    )(s, w)
    last = page.define("and the next is", "T", (s, w), omitted * s**TERMS)(s, w)
    growth = 1 / s - (1 - w) / 2
    page.check(
        r"In Bessel's equation $(y\,d/dy)^2 I = R^2 I$, those terms leave only a residual of the next one.",
        theta(theta(terms)) + 2 * growth * theta(terms) + (theta(growth) + growth**2 - s**-2) * terms,
        -2 * theta(last) / s,
    )

    def nested(f: sp.Expr) -> sp.Expr:
        return sp.horner(f.expand(), s, w)

    total, slope = sp.symbols("U V")
    steps = {
        radius: root,
        s: 1 / radius,
        w: (nu * s) ** 2,
        total: nested(series),
        slope: nested(by_radius(series).doit()),
    }
    page.check(
        r"The error of $U$ is about twice the variation of $T$ along $R$ (DLMF 10.41(iv)), and that of "
        r"the ratio is $s^2$ times its slope. The kernel allows three times each. The slope is small:",
        sp.Abs(by_radius(last) / s**TERMS, evaluate=False) <= SLOPE,
        assume=w <= 1,
    )
    bounds = sp.Rational(3 * SLOPE, TERMS) * s**TERMS, 3 * SLOPE * s ** (TERMS + 2)
    return (leading + sp.log(total), rate + s**2 * slope / total), bounds, steps


def derive() -> Derivation:
    page = Derivation("Spherical priors")
    r, norm, p = sp.symbols("r x p", positive=True)
    scaled = page.define(
        r"Let $\nu = p/2 - 1$, $r = |\theta|$ and $y = rx$, where $x$ is the norm of the data. The mean of "
        r"$e^{X \cdot \theta}$ over a sphere is proportional to $e^y E(\nu, y)$, where",
        "E",
        (nu, y),
        sp.exp(-y) * sp.besseli(nu, y) / y**nu,
    )(nu, y)
    mode, step, log_scaled, gap = sp.symbols("m d ell g", real=True)
    page.check(
        r"So under the prior $G(r)$, $\log r$ has a posterior density proportional to $G$ times this, with "
        r"$\ell = \log E$.",
        r**p * sp.exp(-(r**2 + norm**2) / 2) * sp.exp(r * norm + log_scaled),
        r**p * sp.exp(log_scaled) * phi(r - norm) / phi(0),
    )
    page.emit(
        "volume",
        (p, r, log_scaled),
        p * sp.log(r) + log_scaled,
        equals=sp.log(r**p * sp.exp(log_scaled)),
        doc="The log of its first two factors.",
    )
    page.say("Any $m$ will do below, and one near the peak keeps the exponent small.")
    page.emit(
        "gaussian",
        (r, mode, norm),
        step * (gap - step / 2),
        equals=sp.log(phi(r - norm) / phi(mode - norm)),
        doc="The log of the normal factor, less its value at r = m.",
        where={step: r - mode, gap: norm - mode},
    )
    ratio = ive(nu + 1, y) / (y * ive(nu, y))
    page.check(
        r"The mean of $\theta$ on that sphere is the gradient in $X$ of its log: $X r^2$ times a ratio.",
        slope := (1 + sp.Derivative(sp.log(scaled), y)) / y,
        ratio,
    )

    series = [sp.hyper([], [nu + shift], y**2 / 4) for shift in (1, 2)]
    near = (
        sp.log(series[0]) - y - nu * sp.log(2) - sp.loggamma(nu + 1),
        series[1] / (2 * (nu + 1) * series[0]),
    )
    page.check("For a small $y$ the power series avoids underflow.", sp.log(scaled), near[0], assume=nu > -1)
    middle = sp.log(ive(nu, y)) - nu * sp.log(y), ratio
    expansions, bounds, steps = _debye(page)
    far = [approximation(*parts) for parts in zip(expansions, bounds, near, strict=True)]
    page.emit(
        "bessel",
        (nu, y),
        [
            switch((expansion, radius >= LARGE), (power, y < SMALL), (direct, True))
            for expansion, power, direct in zip(far, near, middle, strict=True)
        ],
        equals=(sp.log(scaled), slope),
        assume=nu > -1,
        cited_bounds=dict.fromkeys(far, "DLMF 10.41(iv)"),
        doc="The log of E, and the ratio.",
        where=steps,
    )
    return page
