"""The posterior mean under any spherically symmetric prior, as an integral over the radius."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import approximation, ive, switch

# From this R on, the first term that Debye's expansion omits is below 2e-16.
LARGE = 200
TERMS = 7
# Below this argument the scaled Bessel function of an order up to LARGE can underflow.
SMALL = 8

nu, y, radius, s, w = sp.symbols("nu y R s w", positive=True)


def _debye_polynomials(count: int) -> list[sp.Expr]:
    """Return U_k(t)/t^k in w = t^2, by the recurrence of DLMF 10.41.9."""
    t = sp.Dummy()
    polynomials = [sp.Poly(1, t)]
    while len(polynomials) < count:
        last = polynomials[-1]
        polynomials.append(last.diff() * (t**2 * (1 - t**2) / 2) + (last * ((1 - 5 * t**2) / 8)).integrate())
    return [(u.as_expr() / t**k).expand().subs(t, sp.sqrt(w)) for k, u in enumerate(polynomials)]


def _debye(page: Derivation) -> tuple[sp.Expr, sp.Expr, sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """Return the expansions of log E and of the ratio, a bound for the first, and their steps."""
    *polynomials, omitted = _debye_polynomials(TERMS + 1)
    series = sum(q * s**k for k, q in enumerate(polynomials))
    root = sp.sqrt(nu**2 + y**2)
    leading = nu**2 / (radius + y) - nu * sp.log(nu + radius) - sp.log(2 * sp.pi * radius) / 2
    rate = 1 / (radius + nu) - s**2 / 2
    page.check(
        r"For a large $R = \sqrt{\nu^2 + y^2}$, Debye's expansion is $\log E = L + \log U$. The ratio is "
        r"$(1 + d \log E/dy)/y$, to which the leading part $L$ gives",
        (1 + leading.subs(radius, root).diff(y)) / y,
        rate.subs({radius: root, s: 1 / root}),
    )

    def by_radius(f: sp.Expr) -> sp.Expr:
        """Return R df/dR for a function of s = 1/R and w = nu^2/R^2."""
        return -s * f.diff(s) - 2 * w * f.diff(w)

    def theta(f: sp.Expr) -> sp.Expr:
        return (1 - w) * by_radius(f)

    growth = 1 / s - (1 - w) / 2
    residual = (
        theta(theta(series)) + 2 * growth * theta(series) + (theta(growth) + growth**2 - s**-2) * series
    )
    page.check(
        rf"$U$ is a polynomial in $s = 1/R$ and $w = \nu^2/R^2$. With {TERMS} terms it leaves only this in "
        r"Bessel's equation $(y\,d/dy)^2 I = R^2 I$.",
        sp.factor(residual),
        sp.factor(-2 * theta(omitted * s**TERMS) / s),
    )

    def nested(f: sp.Expr) -> sp.Expr:
        return sp.horner(f.expand(), s, w)

    total, slope = sp.symbols("U slope")
    steps = {
        radius: root,
        s: 1 / radius,
        w: (nu * s) ** 2,
        total: nested(series),
        slope: nested(by_radius(series)),
    }
    # DLMF 10.41(iv): twice the variation of the omitted polynomial, which its coefficients bound.
    bound = sp.ceiling(3 * sum(map(abs, sp.Poly(omitted, w).coeffs()))) * s**TERMS
    return leading + sp.log(total), rate + s**2 * slope / total, bound, steps


def derive() -> Derivation:
    page = Derivation("Spherical priors")
    r, norm, p = sp.symbols("r norm p", positive=True)
    scaled, ratio = ive(nu, y) / y**nu, ive(nu + 1, y) / (y * ive(nu, y))
    page.say(
        r"Let $\nu = p/2 - 1$, $r = |\theta|$ and $y = r|x|$. The mean of $e^{x \cdot \theta}$ over a "
        r"sphere is proportional to $e^y E(y)$, where $E$ is",
        scaled,
    )
    mode, step, log_scaled = sp.symbols("mode step log_scaled", real=True)
    volume, gaussian = p * sp.log(r) + log_scaled, step * (norm - mode - step / 2)
    page.check(
        r"So under the prior $G(r)$, $\log r$ has a posterior density proportional to $G$ times this. Any "
        "`mode` will do, and one near the peak keeps the exponent small.",
        r**p * sp.exp(-(r**2 + norm**2) / 2) * sp.exp(r * norm + log_scaled),
        sp.exp(volume + gaussian.subs(step, r - mode)) * sp.exp(-((mode - norm) ** 2) / 2),
    )
    page.emit("volume", (p, r, log_scaled), volume, doc="log(r^p E), from log E.")
    gap = sp.Symbol("gap", real=True)
    page.emit(
        "gaussian",
        (r, mode, norm),
        gaussian.subs(norm, gap + mode),
        doc="-(r - norm)^2 / 2, less its value at r = mode.",
        where={step: r - mode, gap: norm - mode},
    )
    sphere = (sp.exp(y) * scaled).subs(y, r * norm)
    page.check(
        r"The mean of $\theta$ on that sphere is the gradient in $x$ of its log: $x r^2$ times a ratio.",
        sphere.diff(norm) / sphere,
        norm * r**2 * ratio.subs(y, r * norm),
    )

    series = [sp.hyper([], [nu + shift], y**2 / 4) for shift in (1, 2)]
    near = (
        sp.log(series[0]) - y - nu * sp.log(2) - sp.loggamma(nu + 1),
        series[1] / (2 * (nu + 1) * series[0]),
    )
    page.check("For a small $y$ the power series avoids underflow, in $E$", scaled, sp.exp(near[0]))
    page.check("and in the ratio.", ratio, near[1])
    middle = sp.log(ive(nu, y)) - nu * sp.log(y), ratio
    *far, bound, steps = _debye(page)
    page.emit(
        "bessel",
        (nu, y),
        [
            switch(
                (approximation(expansion, bound, power), radius >= LARGE), (power, y < SMALL), (direct, True)
            )
            for expansion, power, direct in zip(far, near, middle, strict=True)
        ],
        doc="log E(y), and the ratio I(nu + 1, y) / (y I(nu, y)).",
        where=steps,
    )
    return page
