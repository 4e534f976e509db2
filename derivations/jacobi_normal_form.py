"""The normal form of Jacobi's differential equation, which large float64 rules march from cell to cell.

The notation is that of jacobi.py.
"""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import log1p, switch

from .jacobi import DRIFT, EIGENVALUE, a, b, expanded, k, n, on_interval, operator, s, u, v

area, gap, drift, level = sp.symbols("area gap drift level", real=True)
STEPS = {area: u * v, gap: v - u, drift: DRIFT, level: EIGENVALUE + s / 2}
# Written in the drift, the terms of size a^2 and b^2 have cancelled already.
STABLE = level * area + drift * (gap - drift / 2) / 2
POTENTIAL = on_interval(expanded(STABLE, STEPS))


def equation(page: Derivation) -> None:
    page.say(
        r"With large parameters $P$ changes by many powers of ten between two nodes. Its normal form "
        r"$y = u^{b/2} v^{a/2} P$ keeps a steady amplitude, and obeys $(uv)^2 y'' + R y = 0$."
    )
    y, envelope = sp.Function("y")(u), u ** (b / 2) * (1 - u) ** (a / 2)
    page.check(
        "Substitute it in the equation.",
        operator(y / envelope) * envelope * u * (1 - u),
        (u * (1 - u)) ** 2 * y.diff(u, 2) + POTENTIAL * y,
    )
    page.emit("potential", (n, a, b, u, v), STABLE, where=STEPS, doc="R in the normal form's equation.")

    tilt = DRIFT / (2 * u * v)
    page.check("The envelope adds this to $P'/P$.", envelope.diff(u) / envelope, on_interval(tilt))
    page.emit("envelope_slope", (a, b, u, v), tilt, doc="The logarithmic derivative of u^(b/2) v^(a/2).")

    u0, v0 = sp.symbols("u0 v0", positive=True)
    shift = sp.Symbol("shift", real=True)

    def log_ratio(point: sp.Expr, origin: sp.Expr, step: sp.Expr) -> sp.Expr:
        near, far = log1p(step / origin), sp.log(point / origin)
        page.check("Near a reference point, log1p keeps the accuracy.", near, far.subs(point, origin + step))
        return switch((near, 2 * point > origin), (far, True))

    page.emit(
        "log_envelope",
        (a, b, u, v, u0, v0, shift),
        b * log_ratio(u, u0, shift) + a * log_ratio(v, v0, -shift),
        doc="The logarithm of u^b v^a over its value at u0, where shift = u - u0.",
    )

    odds, middle = sp.symbols("odds middle", positive=True)
    cross = {middle: 2 * EIGENVALUE + a * b - 1}
    quadratic = (2 * middle * odds - (b - 1) ** 2 - (a - 1) ** 2 * odds**2) / 4
    page.check(
        r"In $z = \log(u/v)$ the squared frequency is $R - 1/4$, a quadratic in the odds $u/v$.",
        ((POTENTIAL - sp.Rational(1, 4)) / (1 - u) ** 2).subs(u, odds / (1 + odds)),
        expanded(quadratic, cross),
    )
    turn = (b - 1) ** 2 / (middle + sp.sqrt(middle**2 - ((a - 1) * (b - 1)) ** 2))
    page.check("The oscillation begins at its smaller root.", quadratic.subs(odds, turn), 0)
    page.emit("turning_odds", (n, a, b), turn, where=cross, doc="u/v where the oscillation begins.")


def cell(page: Derivation) -> None:
    r, t = sp.Symbol("r", positive=True), sp.Symbol("t", real=True)
    scale, linear, square, bend = sp.symbols("scale linear square bend", real=True)
    steps = STEPS | {scale: r / area, linear: scale * gap, square: scale * r, bend: level + s * (s / 4 - 1)}
    leading = (2 * linear, linear**2 - 2 * square, -2 * linear * square, square**2)
    trailing = (
        scale**2 * STABLE,
        scale * square * (EIGENVALUE * gap + drift * (s / 2 - 1)),
        -(square**2) * bend,
    )
    page.check(
        r"On a cell $u + rt$, $|t| \le 1$, the equation is a quartic times $y_{tt}$",
        ((u + r * t) * (1 - u - r * t) / (u * (1 - u))) ** 2,
        on_interval(expanded(1 + sum(m * t**i for i, m in enumerate(leading, 1)), steps)),
    )
    page.check(
        "plus a quadratic times $y$.",
        POTENTIAL.subs(u, u + r * t) * (r / (u * (1 - u))) ** 2,
        on_interval(expanded(sum(q * t**i for i, q in enumerate(trailing)), steps)),
    )
    page.emit(
        "cell_equation",
        (n, a, b, u, v, r),
        (*leading, *trailing),
        where=steps,
        doc="m1..m4, q0..q2 of (1 + m1 t + ... + m4 t^4) y'' + (q0 + q1 t + q2 t^2) y = 0 at u + r t.",
    )

    m, q, c = sp.symbols("m1:5", real=True), sp.symbols("q0:3", real=True), sp.symbols("c1:5", real=True)
    counts, divisor = sp.symbols("f1:5", real=True), sp.Symbol("divisor", real=True)
    steps = {divisor: k * (1 - k), **{f: (k - i) * (k - i - 1) for i, f in enumerate(counts, 1)}}
    factors = tuple(f * mi + qi for f, mi, qi in zip(counts, m, (0, *q), strict=True))
    following = sum(factor * ci for factor, ci in zip(factors, c, strict=True)) / divisor
    series = sp.Add(*(ci * t ** (k - i) for i, ci in enumerate((expanded(following, steps), *c))))
    quartic, quadratic = (sum(x * t**i for i, x in enumerate(row)) for row in ((1, *m), q))
    residual = sp.expand((quartic * series.diff(t, 2) + quadratic * series) / t ** (k - 6))
    page.check("Each Taylor coefficient of $y$ follows from the four before it.", residual.coeff(t, 4), 0)
    page.emit(
        "cell_taylor",
        (k, *m, *q),
        (divisor, *factors),
        where=steps,
        doc="The factors in divisor c_k = factor_1 c_(k-1) + ... + factor_4 c_(k-4), on a cell.",
    )


def derive() -> Derivation:
    page = Derivation("The normal form of Jacobi's equation")
    equation(page)
    cell(page)
    return page
