"""The formulas of the Gauss-Jacobi rules, from the weight function alone.

They are written on [0, 1], in u = (1 + x)/2 and v = 1 - u, with a = alpha + 1 and b = beta + 1. The kernels
take both u and v, so that a node keeps its relative accuracy at either end.
"""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

a, b, u, v = sp.symbols("a b u v", positive=True)
n, j, k = sp.symbols("n j k", integer=True, positive=True)
# A parameter may be tiny, so the whole numbers in a sum are combined before it is added.
whole = sp.Symbol("whole", nonnegative=True)
s = a + b
HALF = sp.S.Half

DENSITY = u ** (b - 1) * (1 - u) ** (a - 1)
DRIFT = b * v - a * u
EIGENVALUE = n * (n + s - 1)


def on_interval(expr: sp.Expr) -> sp.Expr:
    return expr.subs(v, 1 - u)


def expanded(expr: sp.Expr, steps: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Return an expression with its named steps written out."""
    return expr.subs(list(steps.items())[::-1])


def operator(f: sp.Expr) -> sp.Expr:
    """Return the left side of the differential equation at f(u)."""
    return on_interval(u * v * f.diff(u, 2) + DRIFT * f.diff(u) + EIGENVALUE * f)


def monic(degree: sp.Expr, power: sp.Expr, shape: sp.Expr = b) -> sp.Expr:
    """Return the size of a coefficient of the monic polynomial; its sign is (-1)^(degree - power)."""
    g = sp.gamma
    choose = g(degree + 1) / (g(power + 1) * g(degree - power + 1))
    rest = a + shape - 1
    return choose * g(degree + shape) / g(power + shape) * g(degree + power + rest) / g(2 * degree + rest)


def polynomial(page: Derivation) -> None:
    page.say(
        r"The weight on $[0, 1]$ is $u^{b-1} v^{a-1}$, where $v = 1 - u$. Let $s = a + b$, $g = bv - au$ and "
        r"$\lambda = n(n + s - 1)$."
    )
    page.check(
        r"Pearson's equation makes $uvP'' + gP'$ self-adjoint, so that its polynomial eigenfunctions are the "
        r"orthogonal polynomials.",
        (u * (1 - u) * DENSITY).diff(u) / DENSITY,
        on_interval(DRIFT),
    )
    lower, same = j * (j + b - 1), (n - j) * (n + j + s - 1)
    page.check(
        r"The equation $uvP'' + gP' + \lambda P = 0$ ties each power of $u$ to the one below, up to $n$.",
        operator(u**j),
        lower * u ** (j - 1) + same * u**j,
    )
    ratio = -same / lower.subs(j, j + 1)
    page.emit(
        "coefficient_ratio",
        (j, n, a, b),
        ratio.subs(n + j - 1, whole),
        where={whole: n + j - 1},
        doc="The coefficient of u^(j+1) over that of u^j.",
    )
    page.check(
        "These are the coefficients of the monic polynomial $p_n$.", -monic(n, j + 1) / monic(n, j), ratio
    )


def recurrence(page: Derivation) -> None:
    page.say(
        r"Let $q_k$ be the monic polynomials for $b + 1$. The three-term recurrence factors into "
        r"$q_k = p_k - \zeta_{2k} q_{k-1}$ and $p_{k+1} = u q_k - \zeta_{2k+1} p_k$, which never add $u$ to "
        r"a larger number. The Jacobi matrix has $\zeta_{2k} + \zeta_{2k+1}$ on its diagonal and "
        r"$\sqrt{\zeta_{2k+1} \zeta_{2k+2}}$ beside it."
    )
    total, twice, centre, down, up = sp.symbols("total twice centre down up", positive=True)
    steps = {
        total: s,
        whole: k - 1,
        twice: 2 * whole + total,
        centre: twice + 1,
        down: k / (twice * centre),
        up: (whole + total) / (centre * (twice + 2)),
    }
    outputs = ((whole + a) * down, (k + b) * up, (whole + b) * down, (k + a) * up)
    even, odd, *mirrored = (expanded(output, steps) for output in outputs)
    page.check("The first step gives the mean.", monic(1, 0), b / s)
    page.check(
        r"The coefficients of $u^j$ give $\zeta_{2k}$,",
        (monic(k, j, b + 1) - monic(k, j)) / monic(k - 1, j, b + 1),
        even,
    )
    page.check(r"and $\zeta_{2k+1}$.", (monic(k + 1, j) - monic(k, j - 1, b + 1)) / monic(k, j), odd)
    for zeta, image in zip((even, odd), mirrored, strict=True):
        page.check("Seen from the other end, $a$ and $b$ change places.", zeta.xreplace({a: b, b: a}), image)
    page.emit("mean", (a, b), (b / s, a / s), doc="The means of u and v, which are zeta_1 at either end.")
    page.emit(
        "recurrence",
        (k, a, b),
        outputs,
        where=steps,
        doc="zeta_2k and zeta_(2k+1) for k >= 1, in powers of u and then in powers of v.",
    )

    p, q, first, second = sp.symbols("p q first second", real=True)
    steps = {first: n - 1 + s, second: first + n}
    slope = (first * p - second * q) / v
    page.check(
        r"The derivative costs nothing more: $v p_n' = (n + s - 1) p_n - (2n + s - 1) q_n$, power by power.",
        -(j + 1) * monic(n, j + 1) / monic(n, j) - j,
        expanded(v * slope, steps).subs({p: 1, q: monic(n, j, b + 1) / monic(n, j)}),
    )
    page.emit("slope", (n, a, b, v, p, q), slope, where=steps, doc="The derivative of p_n from p_n and q_n.")

    page.say(
        r"By Christoffel and Darboux, a weight is a constant over $p_n' p_{n-1}$. At a node the recurrence "
        r"gives $q_n = -\zeta_{2n} q_{n-1}$ and $p_{n-1} = u q_{n-1} / \zeta_{2n-1}$."
    )
    derivative = sp.Symbol("derivative", real=True)
    weight = 1 / (u * v * derivative**2)
    at_node = expanded(slope, steps).subs({p: 0, q: -even.subs(k, n) * q})
    page.check(
        r"So the weights are proportional to $1 / (uv p_n'^2)$, and their sum fixes the constant.",
        1 / (at_node * u * q / odd.subs(k, n - 1)) / weight.subs(derivative, at_node),
        (2 * n + s - 1) * even.subs(k, n) * odd.subs(k, n - 1),
    )
    page.emit("weight", (u, v, derivative), weight, doc="A node's weight, up to a factor common to all.")

    step = sp.Symbol("step", real=True)
    trend = (2 * a - 1) * u - (2 * b - 1) * v
    f = sp.Function("f")(u)
    page.check(
        r"Near a node, where $P$ is small, the differential equation gives the slope of $uvP'^2$. So one "
        r"evaluation serves for a Newton step and for the weight after it.",
        (u * (1 - u) * f.diff(u) ** 2).diff(u) - 2 * f.diff(u) * (operator(f) - EIGENVALUE * f),
        on_interval(trend) * f.diff(u) ** 2,
    )
    rise, fall = sp.symbols("rise fall", real=True)
    page.emit(
        "stepped_weight",
        (a, b, u, v, derivative, step),
        1 / (derivative**2 * (u * v - step * (rise * u - fall * v))),
        where={rise: trend.coeff(u), fall: -trend.coeff(v)},
        doc="The weight of the node at u - step, to first order in the step.",
    )


def taylor_series(page: Derivation) -> None:
    c0, c1 = sp.symbols("c0 c1", real=True)
    rise, fall, spring = sp.symbols("rise fall spring", real=True)
    steps = {
        rise: (a + k) / (k + 2),
        fall: (b + k) / (k + 2),
        spring: (n - k) * (n + k + s - 1) / ((k + 1) * (k + 2)),
    }
    following = ((rise * u - fall * v) * c1 - spring * c0) / (u * v)

    def equation(order: sp.Expr, f: sp.Expr) -> sp.Expr:
        """The recurrence at that order, where f is that derivative of P."""
        step = expanded(following, steps).subs(k, order).subs({c0: f, c1: f.diff(u) / (order + 1)})
        return on_interval(u * v * (f.diff(u, 2) - (order + 1) * (order + 2) * step))

    f = sp.Function("f")(u)
    page.say(
        r"The Taylor coefficients at any point obey a recurrence:",
        sp.Eq(sp.Symbol("c2"), expanded(following, steps)),
    )
    page.check("At $k = 0$ it is the differential equation,", equation(0, f), operator(f))
    page.check(
        "and differentiating takes $k$ to $k + 1$.", equation(k, f).diff(u), equation(k + 1, f.diff(u))
    )
    page.emit(
        "taylor",
        (k, n, a, b, u, v, c0, c1),
        following,
        where=steps,
        doc="The Taylor coefficient k + 2 of the polynomial at u, from coefficients k and k + 1.",
    )

    page.check(
        r"The factor of $c_{k+1}$ is a weighted mean of $u - v$ and $-g/2$, so it is at most $1 + |g|/2$.",
        expanded(rise * u - fall * v, steps),
        k / (k + 2) * (u - v) + 2 / (k + 2) * (-DRIFT / 2),
    )
    page.check(
        r"For $0 \le k \le n$ the factor of $c_k$ is at most $\lambda/2$. Later coefficients vanish.",
        expanded(spring, steps),
        (EIGENVALUE - k * (k + s - 1)) / ((k + 1) * (k + 2)),
    )
    x, y = sp.symbols("x y", positive=True)
    page.check(
        r"If $|c_{k+2}| \le x |c_{k+1}| + y^2 |c_k|$, then $G = x + y$ has $xG + y^2 \le G^2$, so a bound "
        r"$M G^k$ on two successive coefficients holds for all later ones.",
        (x + y) ** 2 - x * (x + y) - y**2,
        x * y,
    )
    area, half = sp.symbols("area half", positive=True)
    page.emit(
        "growth",
        (n, a, b, u, v),
        (1 + sp.Abs(DRIFT) / 2) / area + sp.sqrt(half / area),
        where={area: u * v, whole: n - 1, half: EIGENVALUE.subs(n - 1, whole) / 2},
        doc="A rate G that bounds the growth of the Taylor coefficients at u.",
    )


def symmetric_rules(page: Derivation) -> None:
    page.say(
        r"If $a = b$, the weight in $u = x^2$ is that of $(a, 1/2)$, whose rule gives $2m$ nodes. Of "
        r"$2m + 1$ nodes, those other than 0 come from the rule of $(a, 3/2)$, applied to $(f(u) - f(0))/u$."
    )
    moment = sp.beta(j + b, a) / sp.beta(b, a)
    outer = 1 / (2 * (2 * a + 1) * u)
    page.check(
        "Each of the two nodes then takes this multiple of that rule's weight.",
        2 * outer * u * moment.subs(b, 3 * HALF),
        moment.subs({b: HALF, j: j + 1}, simultaneous=True),
    )
    page.emit("outer_share", (a, u), outer, doc="The weight of sqrt(u) over that of u in the rule (a, 3/2).")

    def term(degree: sp.Expr, power: sp.Expr) -> sp.Expr:
        """The size of a term in the mean of P(u)/P(0), which is the weight of the middle node."""
        coefficient = monic(degree, power, 3 * HALF) / monic(degree, 0, 3 * HALF)
        return coefficient * moment.subs({b: HALF, j: power})

    steps = {whole: k - 1}
    ratio = k * (whole + a) / ((k + HALF) * (k + a - HALF))
    # Zeilberger's certificate for this case of Saalschuetz's sum.
    partial = j * (2 * j + 1) * (2 * j + 2 * a - 1) * (4 * k + 2 * a - 1) * term(k, j)
    partial /= k * (2 * k + 1) * (2 * k + 2 * a - 1) * (2 * k + 2 * j + 2 * a - 1)
    page.check(
        r"The weight of 0 is the mean of $P(u)/P(0)$, an alternating sum. The sum for degree $k$, less a "
        r"multiple of that for $k - 1$, telescopes to zero: the weight is the product of those multiples.",
        1 - expanded(ratio, steps) * term(k - 1, j) / term(k, j),
        (partial + partial.subs(j, j + 1)) / term(k, j),
    )
    page.emit("middle_factor", (k, a), ratio, where=steps, doc="Factor k = 1..m of the weight of 0.")


def masses(page: Derivation) -> None:
    x = sp.Symbol("x", real=True)
    r, square = sp.symbols("r square", positive=True)
    mass = 2 ** (s - 1) * sp.gamma(a) * sp.gamma(b) / sp.gamma(s)
    stretch = (((1 - x) ** (a - 1) * (1 + x) ** (b - 1)).subs(x, 2 * u - 1) * 2 / DENSITY).subs(
        u, 1 / (1 + r)
    )
    page.check(
        r"With $x = 2u - 1$, the mass of the weight on $[-1, 1]$ is Euler's integral.",
        stretch * sp.beta(a, b),
        mass,
    )
    page.emit("mass", (a, b), mass, doc="The integral of (1-x)^(a-1) (1+x)^(b-1) over [-1, 1].")

    radial = square ** (k / 2) / k
    radius = sp.sqrt(square * u)
    page.check(
        r"With $r^2 = h^2 u$, the radial weight is that of $(1, k/2)$, times $h^k/k$. At $h^2 = 2$ the "
        r"weights are the $c_j$ of (3.16).",
        radius ** (k - 1) * radius.diff(u),
        radial * (DENSITY / sp.beta(a, b)).subs({a: 1, b: k / 2}),
    )
    page.emit("radial_mass", (k, square), radial, doc="The integral of r^(k-1) from 0 to sqrt(square).")


def derive() -> Derivation:
    page = Derivation("Gauss-Jacobi rules")
    for section in polynomial, recurrence, taylor_series, symmetric_rules, masses:
        section(page)
    return page
