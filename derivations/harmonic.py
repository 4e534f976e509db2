"""The Bayes estimator under the harmonic prior |theta|^(2-p): Bolotskikh (2016), 2.31 to 2.36."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.derive.notation import define
from selinf_sym.precision.primitives import approximation, gamma_p, log1p, switch
from selinf_sym.symbolic import harmonic_even, harmonic_marginal, harmonic_odd

from .normal_tail import phi

p, r, a, s, t, v, y = sp.symbols("p r a s t v y", positive=True)
theta, x, u = sp.symbols("theta x u", real=True)
n = sp.Symbol("n", integer=True, positive=True)

# From here on, six terms of Stirling's series leave less than 1e-17.
STIRLING_FROM, STIRLING_TERMS = 15, 6
# The estimate is also exposed to the rounding of |x|^2, which takes the rest of its 1e-12.
ESTIMATE_RTOL = 8e-13

INTEGRAND = v ** (a - 1) * sp.exp(-s * v) / (2**a * sp.gamma(a))
m = define("m", (a, s), sp.Integral(INTEGRAND, (v, 0, 1)))
CLOSED = gamma_p(a, s) / (2 * s) ** a


def denominator(page: Derivation) -> None:
    """Lead from the defining integral over theta to one over the unit interval."""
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
    coordinate = sp.exp(-t * x**2 / (1 + 2 * t)) / sp.sqrt(1 + 2 * t)
    page.check(
        "Everything is positive, so integrate over each coordinate first.",
        sp.Integral(phi(theta - x) * sp.exp(-t * theta**2), (theta, -sp.oo, sp.oo)),
        coordinate,
    )
    # The exponents add, so the product is one coordinate at x = r times p - 1 of them at x = 0.
    page.check(
        r"Multiply the $p = 2a + 2$ coordinates, and substitute a $v$ that runs from 0 to 1.",
        mixing * coordinate.subs(x, sp.sqrt(2 * s)) * coordinate.subs(x, 0) ** (2 * a + 1),
        INTEGRAND * sp.Derivative(v, t),
        where={v: 2 * t / (1 + 2 * t)},
    )
    page.check(
        "This gives $m(a, s)$ for every $p$, through the regularised incomplete gamma function.",
        m.body,
        CLOSED,
    )
    page.check(
        "In $p$ and $r$ it is the form that the library returns.",
        CLOSED.subs({a: p / 2 - 1, s: r**2 / 2}),
        harmonic_marginal(p, r),
    )


def finite_forms(page: Derivation) -> None:
    """The sums (2.32) and (2.33)."""
    page.check(
        "Raising $p$ by 2 lowers $P$ by one term, so each parity has a finite form.",
        gamma_p(a, s) - gamma_p(a + 1, s),
        s**a * sp.exp(-s) / sp.gamma(a + 1),
    )
    for parity, number, form, first in (("even", "2.32", harmonic_even, 4), ("odd", "2.33", harmonic_odd, 3)):
        dimension = sp.Symbol("p", **{parity: True})
        page.emit(
            f"{parity}_marginal",
            (dimension, r),
            form(p, r).subs(p, dimension),
            equals=CLOSED.subs({a: dimension / 2 - 1, s: r**2 / 2}),
            given={dimension: first + 2 * (n - 1)},
            assume=dimension >= first,
            doc=f"The denominator ({number}) for {parity} p at norm r > 0. It cancels when r is small.",
        )


def estimator(page: Derivation) -> None:
    """The shrinkage factor and the logarithm of m, in forms that keep their digits."""
    page.check(
        r"Moving $x$ moves the density, so the posterior mean of $\theta_i - x_i$ is "
        r"$\partial \log m / \partial x_i$.",
        (theta - x) * phi(theta - x),
        sp.Derivative(phi(theta - x), x),
    )
    page.check(
        r"As $\partial s/\partial x_i = x_i$, the estimate is $x_i$ times a factor, and the series (2.35) is "
        r"not needed.",
        factor := 1 + sp.Derivative(m(a, s), s) / m(a, s),
        1 - a * gamma_p(a + 1, s) / (s * gamma_p(a, s)),
    )

    kummer = sp.hyper([1], [a + 1], s)
    page.check(
        "Below $s = a$, $P$ underflows. Kummer's series has positive terms.",
        m(a, s),
        sp.exp(-s) * kummer / (2**a * sp.gamma(a + 1)),
    )
    near_factor = sp.hyper([2], [a + 2], s) / ((a + 1) * kummer)
    page.check("The factor is a ratio of two such series, which is $2/p$ at $s = 0$.", factor, near_factor)

    d, log_d, gap, excess, remainder = sp.symbols("d ell g epsilon rho", real=True)
    far_factor = (gap + a * d / gamma_p(a, s)) / s
    poisson = s**a * sp.exp(-s) / sp.gamma(a + 1)
    page.check(
        "Above, $P$ is of moderate size, and this form does not cancel.",
        factor,
        far_factor,
        where={gap: s - a, d: poisson},
    )
    stirling = sp.loggamma(a + 1) - (a + sp.S.Half) * sp.log(a) + a - sp.log(2 * sp.pi) / 2
    saddle = a * excess - remainder - sp.log(2 * sp.pi * a) / 2
    page.check(
        r"For large $a$ the logarithm of $d$ cancels, so expand about $s = a$.",
        sp.log(poisson),
        saddle,
        where={u: s / a - 1, excess: log1p(u) - u, remainder: stirling},
    )
    series = -(u**2) / 2 * sp.hyper([1, 2], [3], -u)
    page.check(r"For a small $u$, sum $\epsilon$ as a series.", log1p(u) - u, series)

    terms = [
        sp.bernoulli(2 * j) / (2 * j * (2 * j - 1) * a ** (2 * j - 1)) for j in range(1, STIRLING_TERMS + 2)
    ]
    steps = {
        a: p / 2 - 1,
        gap: s - a,
        u: gap / a,
        excess: switch((series, sp.Abs(u) < sp.Rational(1, 16)), (log1p(u) - u, True)),
        remainder: approximation(sp.Add(*terms[:-1]), terms[-1], stirling),
        log_d: switch((a * sp.log(s) - s - sp.loggamma(a + 1), a < STIRLING_FROM), (saddle, True)),
        d: sp.exp(log_d),
    }
    # One standard deviation below the mean of the gamma law, the two forms have about the same error bound.
    near = s <= a + 2 - sp.sqrt(a)
    norm, square, half = sp.symbols("r S s", nonnegative=True)
    for name, size, half_square, value, rtol, doc in (
        ("factor", norm, norm**2 / 2, sp.sqrt(2 * half), 1e-12, "at norm r"),
        ("factor_from_square", square, square / 2, 2 * half, ESTIMATE_RTOL, "from the squared norm S"),
    ):
        page.emit(
            name,
            (p, size),
            switch((near_factor, near), (far_factor, True)),
            equals=factor.subs(s, half),
            given={p: 2 * a + 2, size: value},
            assume=p > 2,
            where={**steps, s: half_square},
            rtol=rtol,
            doc=f"The shrinkage factor {doc}.",
        )
    page.emit(
        "log_marginal",
        (p, norm),
        switch(
            (sp.log(kummer) - s - a * sp.log(2) - sp.loggamma(a + 1), near),
            (sp.log(gamma_p(a, s)) - a * sp.log(2 * s), True),
        ),
        equals=sp.log(m(a, half)),
        given={p: 2 * a + 2, norm: sp.sqrt(2 * half)},
        assume=p > 2,
        where={a: p / 2 - 1, s: norm**2 / 2},
        rtol=1e-12,
        doc="The logarithm of the denominator at norm r.",
    )


def derive() -> Derivation:
    page = Derivation("The harmonic prior")
    denominator(page)
    finite_forms(page)
    estimator(page)
    return page
