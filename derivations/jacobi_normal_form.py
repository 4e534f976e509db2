"""The normal form of Jacobi's differential equation, which large float64 rules solve panel by panel.

The notation is that of jacobi.py, at epsilon = 1.
"""

from typing import Any

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import log1p, switch

from . import jacobi
from .jacobi import DRIFT, a, b, e, k, n, s, t, u, v

EIGENVALUE = jacobi.EIGENVALUE.subs(e, 1)
area, gap, drift, level = sp.symbols("z d g ell", real=True)
STEPS = {area: u * v, gap: v - u, drift: DRIFT, level: EIGENVALUE + s / 2}
# Written in the drift, the terms of size a^2 and b^2 have cancelled already.
STABLE = level * area + drift * (gap - drift / 2) / 2


def along(f: sp.Expr) -> sp.Expr:
    """Return the derivative of a function of u and v along v = 1 - u."""
    return sp.Derivative(f, u) - sp.Derivative(f, v)


def equation(page: Derivation) -> Any:
    """Return the function R."""
    envelope = page.define(
        "With large parameters $P$ changes by many powers of ten between two nodes. Its normal form $y = EP$ "
        "keeps a steady amplitude, where",
        "E",
        (a, b, u, v),
        u ** (b / 2) * v ** (a / 2),
    )
    tilt = DRIFT / (2 * u * v)
    page.emit(
        "envelope_slope",
        (a, b, u, v),
        tilt,
        equals=along(envelope(a, b, u, v)) / envelope(a, b, u, v),
        doc="The logarithmic derivative of the envelope E.",
    )
    slope = page.define("Call that", "T", (a, b, u, v), tilt)(a, b, u, v)
    potential = page.define(
        "Then $y$ obeys $(uv)^2 y'' + R y = 0$, with",
        "R",
        (n, a, b, u, v),
        EIGENVALUE * u * v - (u * v) ** 2 * (along(slope) + slope**2),
    )
    x = sp.Symbol("x", positive=True)
    y, factor = sp.Function("y")(x), envelope(a, b, x, 1 - x)
    page.check(
        "as substituting it in the equation at $u = x$ shows.",
        jacobi.operator(y / factor, x, x, 1 - x).xreplace({e: 1}) * factor,
        x * (1 - x) * sp.Derivative(y, x, 2) + potential(n, a, b, x, 1 - x) * y / (x * (1 - x)),
    )
    page.emit(
        "potential",
        (n, a, b, u, v),
        STABLE,
        equals=potential(n, a, b, u, v),
        where=STEPS,
        doc="R in the normal form's equation.",
    )

    u0, v0 = sp.symbols("u_0 v_0", positive=True)
    shift = sp.Symbol("delta", real=True)
    # Any two points inside the interval are these steps from one that lies before both.
    left, right, before, after = sp.symbols("p q r_0 r", positive=True)

    def log_ratio(point: sp.Expr, origin: sp.Expr, step: sp.Expr) -> sp.Expr:
        return switch((log1p(step / origin), 2 * point > origin), (sp.log(point / origin), True))

    page.emit(
        "log_envelope",
        (a, b, u, v, u0, v0, shift),
        b * log_ratio(u, u0, shift) + a * log_ratio(v, v0, -shift),
        equals=2 * sp.log(envelope(a, b, u, v) / envelope(a, b, u0, v0)),
        given={
            u: left + after,
            u0: left + before,
            v: right + before,
            v0: right + after,
            shift: after - before,
        },
        doc="The logarithm of E^2 over its value at u_0, where delta = u - u_0.",
    )

    odds, middle = sp.symbols("rho c", positive=True)
    cross = {middle: 2 * EIGENVALUE + a * b - 1}
    page.check(
        r"In $\log \rho$, where $\rho = u/v$, the squared frequency is $R - 1/4$, a quadratic in $\rho$.",
        (4 * potential(n, a, b, odds / (1 + odds), 1 / (1 + odds)) - 1) * (1 + odds) ** 2,
        2 * middle * odds - (b - 1) ** 2 - (a - 1) ** 2 * odds**2,
        where=cross,
    )
    root = sp.sqrt(middle**2 - ((a - 1) * (b - 1)) ** 2)
    page.emit(
        "turning_odds",
        (n, a, b),
        (b - 1) ** 2 / (middle + root),
        equals=((middle - root) / (a - 1) ** 2).xreplace(cross),
        where=cross,
        doc="The quadratic's smaller root: u/v where the oscillation begins.",
    )
    return potential


def panel(page: Derivation, potential: Any) -> None:
    r = sp.Symbol("r", positive=True)
    left, right = u + r * t, v - r * t
    quartic = page.define(
        r"On a panel $u + rt$, $|t| \le 1$, the equation is $F y_{tt} + G y = 0$, with the quartic",
        "F",
        (t, u, v, r),
        (left * right / (u * v)) ** 2,
    )(t, u, v, r)
    quadratic = page.define(
        "and the quadratic", "G", (t, n, a, b, u, v, r), potential(n, a, b, left, right) * (r / (u * v)) ** 2
    )(t, n, a, b, u, v, r)

    def coefficient(f: sp.Expr, power: int) -> sp.Expr:
        return sp.Subs(sp.Derivative(f, t, power) if power else f, t, 0) / sp.factorial(power)

    scale, linear, square, bend = sp.symbols("sigma p q kappa", real=True)
    leading = (2 * linear, linear**2 - 2 * square, -2 * linear * square, square**2)
    trailing = (
        scale**2 * STABLE,
        scale * square * (EIGENVALUE * gap + drift * (s / 2 - 1)),
        -(square**2) * bend,
    )
    page.check("No higher power is left out.", sp.Derivative(quadratic, t, 3), 0)
    page.emit(
        "panel_equation",
        (n, a, b, u, v, r),
        (*leading, *trailing),
        equals=[coefficient(quartic, i) for i in range(1, 5)] + [coefficient(quadratic, i) for i in range(3)],
        where=STEPS
        | {scale: r / area, linear: scale * gap, square: scale * r, bend: level + s * (s / 4 - 1)},
        doc="m_1..m_4 and q_0..q_2, the coefficients of F and G.",
    )

    m, q = sp.symbols("m_1:5", real=True), sp.symbols("q_0:3", real=True)
    first, second = (sum(x * t**i for i, x in enumerate(row)) for row in ((1, *m), q))
    image = page.define(
        "The equation takes a power of $t$ to five powers, so a Taylor coefficient of $y$ follows from the "
        "four before it. Over the lowest of them, the image of $t^k$ is",
        "L",
        (t, k, *m, *q),
        sp.powsimp(first * (t**k).diff(t, 2) / t ** (k - 2)) + second * t**2,
    )
    counts, divisor = sp.symbols("f_1:5", real=True), sp.Symbol("d", real=True)
    factors = [coefficient(image(t, k - i, *m, *q), i) for i in range(5)]
    page.emit(
        "panel_taylor",
        (k, *m, *q),
        (divisor, *(f * mi + qi for f, mi, qi in zip(counts, m, (0, *q), strict=True))),
        equals=(-factors[0], *factors[1:]),
        where={divisor: k * (1 - k), **{f: (k - i) * (k - i - 1) for i, f in enumerate(counts, 1)}},
        doc="The numbers in d c_k = g_1 c_(k-1) + ... + g_4 c_(k-4), on a panel.",
    )


def derive() -> Derivation:
    page = Derivation("The normal form of Jacobi's equation")
    panel(page, equation(page))
    return page
