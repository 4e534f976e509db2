"""The formulas of the Gauss-Jacobi rules, tied to the expressions of the exact rules that `verify` checks.

They are written on [0, 1], in u = (1 + x)/2 and v = 1 - u, with a = alpha + 1 and b = beta + 1. The kernels
take both u and v, so that a node keeps its relative accuracy at either end. Those that also take epsilon
serve Jacobi's weight at epsilon = 1 and Laguerre's at epsilon = 0.
"""

from typing import Any

import sympy as sp

from selinf_sym import symbolic
from selinf_sym.derive.derivation import Derivation
from selinf_sym.symbolic import jacobi as exact

a, b, u, v, e = sp.symbols("a b u v epsilon", positive=True)
n, k = sp.symbols("n k", integer=True, positive=True)
j = sp.Symbol("j", integer=True, nonnegative=True)
t = sp.Symbol("t", real=True)
# A parameter may be tiny, so the whole numbers in a sum are combined, as w, before it is added.
w = sp.Symbol("w", nonnegative=True)
s = a + b

DRIFT = b * v - a * u
EIGENVALUE = n * (a + e * (n + b - 1))


def operator(f: sp.Expr, x: sp.Symbol, left: sp.Expr, right: sp.Expr) -> sp.Expr:
    """Return the left side of the differential equation for f(x), where u = `left` and v = `right`."""
    drift = b * right - a * left
    return left * right * sp.Derivative(f, x, 2) + drift * sp.Derivative(f, x) + EIGENVALUE * f


def equation(page: Derivation) -> None:
    page.say(
        r"The weight is $u^{b-1} v^{a/\epsilon - 1}$, where $v = 1 - \epsilon u$. It is Jacobi's at "
        r"$\epsilon = 1$, and tends to Laguerre's $u^{b-1} e^{-au}$ at $\epsilon = 0$. Let $g = bv - au$ and "
        r"$\lambda = n(a + \epsilon(n + b - 1))$."
    )
    right = 1 - e * u
    density, limit = u ** (b - 1) * right ** (a / e - 1), u ** (b - 1) * sp.exp(-a * u)
    page.check(
        r"Pearson's equation makes $uvP'' + gP'$ self-adjoint, so that its polynomial eigenfunctions are the "
        r"orthogonal polynomials.",
        sp.Derivative(u * right * density, u) / density,
        b * right - a * u,
    )
    page.check("It holds in the limit too.", sp.Derivative(u * limit, u) / limit, b - a * u)
    page.check(
        r"The equation $uvP'' + gP' + \lambda P = 0$ ties each power of $u$ to the one below, up to $n$.",
        operator(u**j, u, u, right),
        j * (j + b - 1) * u ** (j - 1) + (n - j) * (a + e * (n + j + b - 1)) * u**j,
    )


def polynomial(page: Derivation) -> Any:
    """Return the function M, the coefficients of the monic polynomial."""
    term = exact.term(n, j, a, b, 1) / exact.term(n, n, a, b, 1)
    monic = page.define(
        r"The exact rules take their nodes from the Jacobi polynomial. Made monic, it is $p_n$, whose "
        r"coefficient of $u^j$ is",
        "M",
        (n, j, a, b),
        term.replace(sp.rf, lambda x, count: sp.gamma(x + count) / sp.gamma(x)),
    )
    ratio = -(n - j) * (a + e * (w + b)) / ((j + 1) * (j + b))
    page.emit(
        "coefficient_ratio",
        (j, n, a, b, e),
        ratio,
        equals=e * monic(n, j + 1, a / e, b) / monic(n, j, a / e, b),
        where={w: n + j - 1},
        assume=j < n,
        doc="The coefficient of u^(j+1) over that of u^j.",
    )
    page.check(
        "With that ratio the powers of $u$ cancel, so the polynomial solves the equation.",
        (j + 1) * (j + b) * monic(n, j + 1, a, b),
        -(n - j) * (n + j + s - 1) * monic(n, j, a, b),
        j < n,
    )
    return monic


def recurrence(page: Derivation, monic: Any) -> None:
    def p(degree: Any, power: Any = 0) -> sp.Expr:
        return monic(degree, power, a, b)

    def q(degree: Any, power: Any = 0) -> sp.Expr:
        return monic(degree, power, a, b + 1)

    page.say(
        r"Let $q_k$ be the monic polynomials for $b + 1$. The three-term recurrence factors into "
        r"$q_k = p_k - \zeta_{2k} q_{k-1}$ and $p_{k+1} = u q_k - \zeta_{2k+1} p_k$, which never add $u$ to "
        r"a larger number. The Jacobi matrix has $\zeta_{2k} + \zeta_{2k+1}$ on its diagonal and "
        r"$\sqrt{\zeta_{2k+1} \zeta_{2k+2}}$ beside it."
    )
    even, odd = (p(k) - q(k)) / q(k - 1), -p(k + 1) / p(k)
    page.check(
        r"Every power of $u$ gives the same $\zeta_{2k}$,", (p(k, j) - q(k, j)) / q(k - 1, j), even, j < k
    )
    page.check(r"and the same $\zeta_{2k+1}$.", (q(k, j - 1) - p(k + 1, j)) / p(k, j), odd, [j > 0, j <= k])
    page.say("Seen from the other end, $a$ and $b$ change places.")
    mirror = {a: b, b: a}
    page.emit(
        "mean",
        (a, b),
        (b / s, a / s),
        equals=(-p(1), -p(1).xreplace(mirror)),
        doc="The means of u and v, which are zeta_1 at either end.",
    )
    total, twice, centre, down, up = sp.symbols("s t c d f", positive=True)
    page.emit(
        "recurrence",
        (k, a, b),
        ((w + a) * down, (k + b) * up, (w + b) * down, (k + a) * up),
        equals=(even, odd, even.xreplace(mirror), odd.xreplace(mirror)),
        where={
            total: s,
            w: k - 1,
            twice: 2 * w + total,
            centre: twice + 1,
            down: k / (twice * centre),
            up: (w + total) / (centre * (twice + 2)),
        },
        doc="zeta_2k and zeta_(2k+1) for k >= 1, in powers of u and then in powers of v.",
    )

    factor = (p(n, 1) + n * q(n)) / (p(n) - q(n))
    page.check(
        r"The derivative costs nothing more: $v p_n' + n q_n$ is one multiple of $p_n - q_n$ in every power.",
        ((j + 1) * p(n, j + 1) - j * p(n, j) + n * q(n, j)) / (p(n, j) - q(n, j)),
        factor,
        j < n,
    )
    pn, qn, first, second = sp.symbols("p q c d", real=True)
    page.emit(
        "slope",
        (n, a, b, v, pn, qn),
        (first * pn - second * qn) / v,
        equals=(factor * (pn - qn) - n * qn) / v,
        where={first: n - 1 + s, second: first + n},
        doc="The derivative of p_n from p_n and q_n.",
    )

    page.say(
        r"A Radau rule has the node 0 and the $k$ roots of $q_k$. By Christoffel and Darboux the weight of 0 "
        r"is $\zeta_1 \cdots \zeta_{2k} / (p_k(0) q_k(0))$, and by the recurrence each degree multiplies it "
        r"by $1 - p_k(0)/q_k(0)$. The others are those of the rule for $b + 1$, applied to $(f(u) - f(0))/u$."
    )
    page.emit(
        "end_factor",
        (k, a, b, e),
        k * (e * w + a) / ((k + b) * (a + e * (w + b))),
        equals=(1 - p(k) / q(k)).xreplace({a: a / e}),
        where={w: k - 1},
        doc="Factor k = 1, 2, ... of the weight of 0 in a Radau rule.",
    )
    page.emit(
        "inner_share",
        (a, b, e, u),
        b / ((a + e * b) * u),
        equals=-p(1).xreplace({a: a / e}) / (e * u),
        doc="The weight of u in a Radau rule, over its weight in the Gauss rule for b + 1.",
    )


def taylor_series(page: Derivation) -> None:
    k = sp.Symbol("k", integer=True, nonnegative=True)
    c0, c1, c2 = sp.symbols("c_0:3", real=True)
    series = c0 * t**k + c1 * t ** (k + 1) + c2 * t ** (k + 2)
    residual = sp.expand(operator(series, t, u + t, v - e * t).doit() / t**k).coeff(t, 0)
    factors = (sp.factor(-residual.coeff(c) / residual.coeff(c2)) for c in (c0, c1))
    first, second = (
        page.define(text, name, (k, n, a, b, e, u, v), factor)
        for text, name, factor in zip(
            (
                r"Put the series $P(u + t) = \sum c_k t^k$ into the equation. Its power $t^k$ gives "
                r"$c_{k+2} = A c_{k+1} + B c_k$, with",
                "and",
            ),
            "BA",
            factors,
            strict=True,
        )
    )
    of_c0, of_c1 = first(k, n, a, b, e, u, v), second(k, n, a, b, e, u, v)
    rise, fall, spring = sp.symbols("r f s", real=True)
    page.emit(
        "taylor",
        (k, n, a, b, e, u, v, c0, c1),
        ((rise * u - fall * v) * c1 - spring * c0) / (u * v),
        equals=of_c1 * c1 + of_c0 * c0,
        where={
            rise: (a + e * k) / (k + 2),
            fall: (b + k) / (k + 2),
            w: n + k - 1,
            spring: (n - k) * (a + e * (w + b)) / ((k + 1) * (k + 2)),
        },
        doc="The Taylor coefficient k + 2 of the polynomial at u, from coefficients k and k + 1.",
    )

    start0, start1 = first(0, n, a, b, e, u, v), second(0, n, a, b, e, u, v)
    page.check(
        r"$uvA$ is a weighted mean of $\epsilon u - v$, at most 1 in size, and its own value at $k = 0$.",
        u * v * of_c1,
        k / (k + 2) * (e * u - v) + 2 / (k + 2) * u * v * start1,
    )
    page.check(
        r"For $0 \le k \le n$, $B$ is largest in size at $k = 0$. Later coefficients vanish.",
        -(k + 1) * (k + 2) * u * v * of_c0,
        EIGENVALUE - k * (a + e * (k + b - 1)),
    )
    x, y = sp.symbols("x y", positive=True)
    page.check(
        r"If $|c_{k+2}| \le x |c_{k+1}| + y^2 |c_k|$, then $G = x + y$ has $xG + y^2 \le G^2$, so a bound "
        r"$M G^k$ on two successive coefficients holds for all later ones.",
        (x + y) ** 2 - x * (x + y) - y**2,
        x * y,
    )
    area, half = sp.symbols("z h", positive=True)
    page.emit(
        "growth",
        (n, a, b, e, u, v),
        (1 + sp.Abs(DRIFT) / 2) / area + sp.sqrt(half / area),
        equals=1 / (u * v) + sp.Abs(start1) + sp.sqrt(-start0),
        where={area: u * v, w: n - 1, half: n * (a + e * (w + b)) / 2},
        doc="A rate G that bounds the growth of the Taylor coefficients at u.",
    )


def weights(page: Derivation) -> None:
    d, step = sp.symbols("d delta", real=True)
    share = page.define(
        "In the exact rules a node's share of the weights is $W$, where $d$ is the slope of $P$. Only its "
        "last factors vary with the node, and the numeric rules find the rest from the sum.",
        "W",
        (n, a, b, u, v, d),
        exact.share(n, a, b, u * v, d),
    )
    page.emit(
        "weight",
        (u, v, d),
        1 / (u * v * d**2),
        equals=share(1, 1, 1, u, v, d),
        doc="A node's weight, up to a factor common to all.",
    )
    page.check(
        "The factor is indeed common.",
        share(n, a, b, u, v, d) / share(n, a, b, 1, 1, 1),
        share(1, 1, 1, u, v, d),
    )
    page.say(
        r"At a node the equation gives $P'' = -gP'/(uv)$, and so the slope of $1/W$. Thus one evaluation "
        r"serves for a Newton step $\delta$ and for the weight after it."
    )
    inverse = 1 / share(1, 1, 1, u, v, d)
    slope = (
        sp.Derivative(inverse, u)
        - sp.Derivative(inverse, v)
        - DRIFT * d / (u * v) * sp.Derivative(inverse, d)
    )
    rise, fall = sp.symbols("r f", real=True)
    page.emit(
        "stepped_weight",
        (a, b, u, v, d, step),
        1 / (d**2 * (u * v - step * (rise * u - fall * v))),
        equals=1 / (inverse - step * slope),
        where={rise: 2 * a - 1, fall: 2 * b - 1},
        doc="The weight of the node at u - delta, to first order in delta.",
    )


def masses(page: Derivation) -> None:
    r, h, square = sp.symbols("r h s", positive=True)
    page.say(
        r"The weights are those shares of a mass. On $[-1, 1]$, where $x = 2u - 1$, it is Euler's integral."
    )
    page.emit(
        "mass",
        (a, b),
        exact.mass(a, b),
        equals=2 ** (s - 1) * sp.Integral(u ** (b - 1) * (1 - u) ** (a - 1), (u, 0, 1)),
        doc="The integral of (1-x)^(a-1) (1+x)^(b-1) over [-1, 1].",
    )
    page.emit(
        "laguerre_mass",
        (b,),
        sp.gamma(b),
        equals=sp.Integral(u ** (b - 1) * sp.exp(-u), (u, 0, sp.oo)),
        doc="The mass of Laguerre's weight, and at b = 1/2 of Hermite's.",
    )
    page.say("The radial node $r$ is the radius of the disc that has the share $u$ of the area.")
    page.emit(
        "radius",
        (u, h),
        exact.radius(u, h),
        equals=sp.sqrt(2 * u * sp.Integral(r, (r, 0, h))),
        doc="The node r_j of the radial rule, from the node u for a = 1 and b = k/2.",
    )
    node = exact.radius(u, h)
    page.check(
        "In $u$ the radial weight is that of $a = 1$ and $b = k/2$.",
        node ** (k - 1) * sp.Derivative(node, u),
        h**k / 2 * u ** (k / 2 - 1),
    )
    page.emit(
        "radial_mass",
        (k, square),
        exact.radial_mass(k, sp.sqrt(square)),
        equals=sp.Integral(r ** (k - 1), (r, 0, sp.sqrt(square))),
        doc="The sum of the radial weights for h^2 = s, and at s = 2 the sum of the c_j.",
    )


def printed_rules(page: Derivation) -> None:
    m, nu = sp.Symbol("m", integer=True, nonnegative=True), sp.Symbol("nu", positive=True)
    radial, angular = symbolic.radial_rule(m, k), symbolic.angular_rule(m, nu)
    page.say(
        "`verify` compares the printed polynomials with those of the exact rules, for every order $m$. They "
        "solve the equation above, so their roots are the nodes that the kernels find."
    )
    x, y, half = radial.variable, angular.variable, (nu + 1) / 2
    f = page.define("The radial one is", "R", (m, k, x), radial.polynomial)(m, k, x)
    page.check(
        "with $a = 1$ and $b = k/2$:",
        operator(f, x, x, 1 - x).xreplace({a: 1, b: k / 2, n: radial.size, e: 1}),
        0,
    )
    g = page.define("The angular one is", "Q", (m, nu, y), angular.polynomial)(m, nu, y)
    page.check(
        r"with $a = b = (\nu + 1)/2$ and $y = 2u - 1$:",
        operator(g, y, 1 + y, 1 - y).xreplace({a: half, b: half, n: angular.size, e: 1}),
        0,
    )


def derive() -> Derivation:
    page = Derivation("Gauss-Jacobi rules")
    equation(page)
    recurrence(page, polynomial(page))
    for section in taylor_series, weights, masses, printed_rules:
        section(page)
    return page
