"""From the moments of any weight to its recurrence, and from the recurrence to its Gauss rules."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.symbolic import moments

x, alpha, p, q = sp.symbols("x alpha p q", real=True)
beta = sp.Symbol("beta", positive=True)


def closed_moments(page: Derivation) -> None:
    rate, y, length = sp.symbols("lambda y L", positive=True)
    c, power = sp.symbols("c q", real=True, nonzero=True)
    page.say(
        "Most weights in statistics belong to one of two families, whose moments are differences of a "
        "primitive. Integration by parts gives each from an earlier one, so only the first need it."
    )
    gamma = page.define(
        "For the normal, gamma, chi and Weibull laws it is",
        "G",
        (c, power, rate, y),
        moments.gamma_primitive(c, power, rate, y),
    )
    density = y ** (c - 1) * sp.exp(-rate * y**power)
    page.check("Its derivative is the weight,", sp.Derivative(gamma(c, power, rate, y), y), density)
    ratio, rest = moments.gamma_parts(c, power, rate, y)
    page.check("and by parts", ratio * density + sp.Derivative(rest, y), y**power * density)
    primitive = moments.beta_primitive(c, q, length, y)
    page.say("For the beta laws it is", primitive)
    k, (series,) = sp.Symbol("k", integer=True, nonnegative=True), primitive.atoms(sp.hyper)
    upper, lower = (sp.Mul(*(sp.rf(value, k) for value in values)) for values in (series.ap, series.bq))
    page.check(
        "Term by term, its derivative is the binomial series of the weight,",
        sp.Derivative(primitive.xreplace({series: upper / lower * series.argument**k}), y),
        y ** (c - 1) * length**q * sp.rf(-q, k) * (y / length) ** k,
    )
    density = y ** (c - 1) * (length - y) ** q
    ratio, rest = moments.beta_parts(c, q, length, y)
    page.check("and by parts", ratio * density + sp.Derivative(rest, y), y * density, y < length)


def recurrence(page: Derivation) -> None:
    page.say(
        r"The monic orthogonal polynomials obey $p_{k+1} = (x - \alpha_k) p_k - \beta_k p_{k-1}$. "
        r"The step is linear, so it also serves for the "
        r"integrals $\sigma_{k,l}$ of $x^l p_k$. Below, $p$ and $q$ stand for $p_k$ and $p_{k-1}$, and $z$ "
        r"for $x p_k$."
    )
    z = sp.Symbol("z", real=True)
    page.emit(
        "three_term",
        (z, p, q, alpha, beta),
        z - alpha * p - beta * q,
        cited="the recurrence of monic orthogonal polynomials, DLMF 18.2(iv)",
        doc="The next polynomial, or the next row of Chebyshev's algorithm.",
    )
    s0, r0 = sp.symbols("sigma_0 tau_0", positive=True)
    s1, r1 = sp.symbols("sigma_1 tau_1", real=True)
    page.say(
        r"Chebyshev's algorithm finds $\alpha_k$ and $\beta_k$ from $\sigma_i = \sigma_{k,k+i}$ and "
        r"$\tau_i = \sigma_{k-1,k-1+i}$: they solve the two equations that make $p_{k+1}$ orthogonal to "
        r"$x^{k-1}$ and $x^k$, which are $\sigma_0 = \beta \tau_0$ and "
        r"$\sigma_1 = \alpha \sigma_0 + \beta \tau_1$."
    )
    page.emit(
        "coefficients",
        (s0, s1, r0, r1),
        (s1 / s0 - r1 / r0, s0 / r0),
        equals=(alpha, beta),
        given={s0: beta * r0, s1: alpha * beta * r0 + beta * r1},
        doc="alpha_k and beta_k from the first two entries of two rows.",
    )
    even, odd, before = sp.symbols("zeta_2 zeta_3 zeta_1", positive=True)
    u = sp.Symbol("u", real=True)
    step = page.define(
        r"For Jacobi's weight the factored recurrence in $u$ gives the next polynomial as",
        "N",
        (u, p, q, before, even, odd),
        u * p - even * (p + before * q) - odd * p,
    )
    page.say(r"In $x = 2u - 1$ a monic polynomial of degree $k$ is $2^k$ times as large. Put $x = 0$.")
    page.emit(
        "jacobi_coefficients",
        (before, even, odd),
        (2 * (even + odd) - 1, 4 * before * even),
        equals=[-2 * step(sp.S.Half, *last, before, even, odd) for last in ((1, 0), (0, 2))],
        doc="alpha_k and beta_k on [-1, 1], from zeta_(2k-1), zeta_2k and zeta_(2k+1).",
    )


def kinds(page: Derivation) -> None:
    page.say(
        r"Radau and Lobatto rules change the last step so that $p_n$ vanishes at the ends $a$ and $b$ "
        r"(Golub, 1973). Let $r$ and $s$ be $p_{n-2}/p_{n-1}$ there, so that $a = \alpha + \beta r$ and "
        r"$b = \alpha + \beta s$."
    )
    a, b, r, s = sp.symbols("a b r s", real=True)
    page.emit(
        "radau",
        (a, r, beta),
        a - beta * r,
        equals=alpha,
        given={a: alpha + beta * r},
        doc="The last alpha of a Radau rule.",
    )
    gap = sp.Symbol("g", real=True)
    page.emit(
        "lobatto",
        (a, b, r, s),
        (a - gap * r, gap),
        equals=(alpha, beta),
        given={a: alpha + beta * r, b: alpha + beta * s},
        where={gap: (b - a) / (s - r)},
        doc="The last alpha and beta of a Lobatto rule.",
    )


def weights(page: Derivation) -> None:
    y, z = sp.symbols("y z", real=True)
    p_y, q_y = sp.symbols("p_y q_y", real=True)
    page.check(
        r"Christoffel and Darboux: by the recurrence, each degree adds $(x - y) p_k(x) p_k(y)$ to $\beta_k$ "
        r"times the last $p_k(x) p_{k-1}(y) - p_{k-1}(x) p_k(y)$.",
        ((x - alpha) * p - beta * q) * p_y - p * ((y - alpha) * p_y - beta * q_y),
        (x - y) * p * p_y + beta * (p * q_y - q * p_y),
    )
    h, d = sp.Symbol("h", positive=True), sp.Symbol("d", real=True)
    page.say(
        r"So the weight of a node $x$ is $h (y - x) / (p_n(y) p_{n-1}(x))$ as $y \to x$, where "
        r"$h = \beta_1 \cdots \beta_{n-1}$. Let $d = p_n'(x)$, $q = p_{n-1}(x)$ and $z = y - x$."
    )
    page.emit(
        "christoffel",
        (h, d, q),
        h / (d * q),
        equals=sp.Limit(h * z / ((d * z + z**2) * q), z, 0),
        doc="A node's share of the mass.",
    )


def derive() -> Derivation:
    page = Derivation("Gauss rules for any weight")
    for section in closed_moments, recurrence, kinds, weights:
        section(page)
    return page
