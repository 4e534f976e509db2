"""The Bayes estimator under the harmonic prior |theta|^(2-p): Bolotskikh (2016), 2.31 to 2.36."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import approximation, gamma_p, log1p, switch
from selinf_sym.symbolic import harmonic_even, harmonic_marginal, harmonic_odd

from .normal_tail import density as phi

p, r, a, s, t, v, y = sp.symbols("p r a s t v y", positive=True)
theta, x, u = sp.symbols("theta x u", real=True)
n = sp.Symbol("n", integer=True, positive=True)

# From here on, six terms of Stirling's series leave less than 1e-17.
STIRLING_FROM, STIRLING_TERMS = 15, 6
# The estimate is also exposed to the rounding of |x|^2, which takes the rest of its 1e-12.
ESTIMATE_RTOL = 8e-13


def derive() -> Derivation:
    page = Derivation("The harmonic prior")
    marginal = _denominator(page)
    _finite_forms(page, marginal)
    _estimator(page, marginal)
    return page


def _denominator(page: Derivation) -> sp.Expr:
    """Lead from the defining integral to m in terms of a and s, and return it."""
    page.say(
        r"The denominator of (2.31) is $m = \int |\theta|^{2-p} \prod_i \varphi(\theta_i - x_i)\,d\theta$, "
        r"for $p \ge 3$. Put $a = p/2 - 1$, $r = |x|$ and $s = r^2/2$."
    )
    mixing = t ** (a - 1) / sp.gamma(a)
    page.check(
        r"With $y = |\theta|^2$, the prior is a mixture of Gaussian factors.",
        y**-a,
        sp.Integral(mixing * sp.exp(-t * y), (t, 0, sp.oo)),
    )
    density = phi(theta - x)
    coordinate = sp.exp(-t * x**2 / (1 + 2 * t)) / sp.sqrt(1 + 2 * t)
    page.check(
        "Everything is positive, so integrate over each coordinate first.",
        sp.Integral(density * sp.exp(-t * theta**2), (theta, -sp.oo, sp.oo)),
        coordinate,
    )
    # The exponents add, so the product is one coordinate at x = r times p - 1 of them at x = 0.
    integrand = mixing * coordinate.subs(x, sp.sqrt(2 * s)) * coordinate.subs(x, 0) ** (2 * a + 1)
    fraction = 2 * t / (1 + 2 * t)
    simpler = v ** (a - 1) * sp.exp(-s * v) / (2**a * sp.gamma(a))
    page.check(
        r"Multiply the $p = 2a + 2$ coordinates, and substitute $v = 2t/(1 + 2t)$, which runs from 0 to 1.",
        integrand,
        simpler.subs(v, fraction) * sp.Derivative(fraction, t),
    )
    marginal = gamma_p(a, s) / (2 * s) ** a
    page.check(
        "This gives $m$ for every $p$, through the regularised incomplete gamma function.",
        sp.Integral(simpler, (v, 0, 1)),
        marginal,
    )
    page.check(
        "It is the form that `harmonic_marginal` returns.",
        marginal.subs({a: p / 2 - 1, s: r**2 / 2}),
        harmonic_marginal(p, r),
    )
    page.check(
        r"Moving $x$ moves the density, so the posterior mean of $\theta_i - x_i$ is "
        r"$\partial \log m / \partial x_i$.",
        (theta - x) * density,
        sp.Derivative(density, x),
    )
    return marginal


def _finite_forms(page: Derivation, marginal: sp.Expr) -> None:
    step = s**a * sp.exp(-s) / sp.gamma(a + 1)
    page.check("Raising $p$ by 2 lowers $P$ by one term.", gamma_p(a, s) - gamma_p(a + 1, s), step)
    for name, number, form, first in (("even", "2.32", harmonic_even, 4), ("odd", "2.33", harmonic_odd, 3)):
        page.check(
            f"The {name} form ({number}) holds at $p = {first}$,",
            form(first, r),
            marginal.subs({a: sp.Rational(first, 2) - 1, s: r**2 / 2}),
        )
        dimension = first + 2 * (n - 1)
        page.check(
            f"and falls by the same term from $p = {sp.latex(dimension)}$ to the next {name} $p$.",
            r ** (dimension - 2) * form(dimension, r) - r**dimension * form(dimension + 2, r),
            step.subs({a: dimension / 2 - 1, s: r**2 / 2}),
        )
        doc = f"The denominator ({number}) for {name} p at norm r > 0. It cancels where r is below sqrt(p)."
        page.emit(f"{name}_marginal", (p, r), form(p, r), doc=doc)


def _estimator(page: Derivation, marginal: sp.Expr) -> None:
    factor = 1 - a * gamma_p(a + 1, s) / (s * gamma_p(a, s))
    page.check(
        r"As $\partial s/\partial x_i = x_i$, the estimate is $f x_i$, and the series (2.35) is not needed. "
        r"Here $f$ is",
        1 + sp.Derivative(marginal, s) / marginal,
        factor,
    )

    kummer = sp.hyper([1], [a + 1], s)
    near_marginal = sp.exp(-s) * kummer / (2**a * sp.gamma(a + 1))
    near_log = sp.log(kummer) - s - a * sp.log(2) - sp.loggamma(a + 1)
    near_factor = sp.hyper([2], [a + 2], s) / ((a + 1) * kummer)
    page.check("Below $s = a$, $P$ underflows. Kummer's series has positive terms.", marginal, near_marginal)
    page.check("Take its logarithm term by term.", near_marginal, sp.exp(near_log))
    page.check(
        "The factor becomes a ratio of two such series, which is $2/p$ at $s = 0$.",
        1 + sp.Derivative(near_marginal, s) / near_marginal,
        near_factor,
    )

    d, log_d, gap, excess, remainder = sp.symbols("d log_d gap excess remainder")
    far_log = sp.log(gamma_p(a, s)) - a * sp.log(2 * s)
    far_factor = (gap + a * d / gamma_p(a, s)) / s
    direct = a * sp.log(s) - s - sp.loggamma(a + 1)
    poisson = sp.exp(direct)
    page.check("Above, $P$ is of moderate size and can be used itself.", marginal, sp.exp(far_log))
    page.check(
        "There, with $d = s^a e^{-s}/\\Gamma(a+1)$, the factor does not cancel.",
        factor,
        far_factor.subs({gap: s - a, d: poisson}),
    )

    # Stirling's series envelops the function (DLMF 5.11.ii): the first term left out bounds the error.
    terms = [
        sp.bernoulli(2 * j) / (2 * j * (2 * j - 1) * a ** (2 * j - 1)) for j in range(1, STIRLING_TERMS + 2)
    ]
    stirling = sp.loggamma(a + 1) - (a + sp.S.Half) * sp.log(a) + a - sp.log(2 * sp.pi) / 2
    saddle = a * excess - remainder - sp.log(2 * sp.pi * a) / 2
    page.check(
        r"For large $a$ the logarithm of $d$ cancels, so expand about $s = a$.",
        poisson,
        sp.exp(saddle.subs({excess: sp.log(s / a) - (s - a) / a, remainder: stirling})),
    )
    series = -(u**2) / 2 * sp.hyper([1, 2], [3], -u)
    page.check(r"With $u = s/a - 1$ small, sum the difference as a series.", log1p(u) - u, series)

    square = sp.Symbol("square", positive=True)
    steps = {
        a: p / 2 - 1,
        gap: s - a,
        u: gap / a,
        excess: switch((series, sp.Abs(u) < sp.Rational(1, 16)), (log1p(u) - u, True)),
        remainder: approximation(sp.Add(*terms[:-1]), terms[-1], stirling),
        log_d: switch((direct, a < STIRLING_FROM), (saddle, True)),
        d: sp.exp(log_d),
    }
    # One standard deviation below the mean of the gamma law, the two forms have about the same error bound.
    near = s <= a + 2 - sp.sqrt(a)
    stable = switch((near_factor, near), (far_factor, True))
    by_norm = {**steps, s: r**2 / 2}
    page.emit("factor", (p, r), stable, where=by_norm, rtol=1e-12, doc="The shrinkage factor at norm r.")
    page.emit(
        "log_marginal",
        (p, r),
        switch((near_log, near), (far_log, True)),
        where=by_norm,
        rtol=1e-12,
        doc="The logarithm of the denominator at norm r.",
    )
    page.emit(
        "factor_from_square",
        (p, square),
        stable,
        where={**steps, s: square / 2},
        rtol=ESTIMATE_RTOL,
        doc="The shrinkage factor from the squared norm, which data give exactly.",
    )
