"""The distribution function of a normal variable truncated to a union of intervals."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import approximation, erfcx, midpoint, ndtr, switch

z, s, u, v, m, tilt = sp.symbols("z s u v m tilt", real=True)
a, w = sp.symbols("a w", positive=True)
ROOT_2 = sp.sqrt(2)
ROOT_HALF_PI = sp.sqrt(sp.pi / 2)

# A cell with w (2 + |m|) below this takes the series. Just above it the erfcx form loses 4 bits.
NARROW = sp.Rational(1, 8)
TERMS = 4
# Below this s the cell holds all but 2 Phi(-9) = 2.3e-19 of the line, and erfcx(s/sqrt 2) soon overflows.
INSIDE = -9
# Exponents stop here, so that float64 does not underflow: exp(-100) < 1e-43.
DEEPEST = 100
# Past this s the mean's closed form loses 2 log2(s) bits, and an exponential density is as good.
STEEP = 2000


def weight(z: sp.Expr, u: sp.Expr) -> sp.Expr:
    """The normal density at the offset u from the observation, over its value there."""
    return sp.exp(-u * (z + u / 2))


def mass(s: sp.Expr, w: sp.Expr) -> sp.Expr:
    """J(s, w), the integral of weight(s, v) over 0 < v < w."""
    return ROOT_HALF_PI * (erfcx(s / ROOT_2) - weight(s, w) * erfcx((s + w) / ROOT_2))


def distribution(page: Derivation) -> None:
    """From the definition to the integral J."""
    page.say(
        r"Let $W \sim N(\mu, 1)$ be truncated to a set that holds the observation $y$, and put "
        r"$z = y - \mu$. Relative to its value at $y$, the density at $y + u$ is",
        weight(z, u),
    )
    page.check(
        "This is a ratio of normal densities.",
        sp.exp(-((z + u) ** 2) / 2) / sp.exp(-(z**2) / 2),
        weight(z, u),
    )
    page.check(
        "Offsets to the left are offsets to the right for the opposite $z$.", weight(z, -u), weight(-z, u)
    )
    left, right = sp.symbols("L R", positive=True)
    below = left / (left + right)
    page.check(
        r"With the masses $L$ and $R$ on the two sides of $y$, the distribution function is "
        r"$F = L/(L + R)$. Its log odds keep their relative accuracy in both tails.",
        sp.log(below / (1 - below)),
        sp.log(left) - sp.log(right),
    )
    page.check(
        r"The derivative in $z$ of a log mass is minus the mean offset, so the log odds rise at the rate of "
        r"the sum of the mean distances on the two sides.",
        weight(z, u).diff(z),
        -u * weight(z, u),
    )
    page.check(
        r"Each side is a union of cells $[a, a + w]$. With $s = z + a$, a cell's density factors.",
        weight(z, a + v),
        weight(z, a) * weight(z + a, v),
    )
    page.check(
        r"It also factors from the far end, with $s = -(z + a + w)$. Work from the end where the density is "
        r"greater.",
        weight(z, a + w - v),
        weight(z, a + w) * weight(-(z + a + w), v),
    )
    page.say(
        r"What remains is $J(s, w) = \int_0^w e^{-sv - v^2/2}\,dv$ for $s \ge -w/2$. It equals", mass(s, w)
    )
    page.check("That has the right derivative,", mass(s, w).diff(w), weight(s, w))
    page.check("and vanishes for an empty cell.", mass(s, sp.S.Zero), 0)


def narrow_cell(page: Derivation) -> tuple[sp.Expr, sp.Expr]:
    """Return log J and the mean offset, as approximations in the tilt w m, where m = s + w/2."""
    hermite = [sp.hermite_prob(n, m) for n in range(2 * TERMS)]
    for n in (1, *range(2, 2 * TERMS, 2)):
        page.check(
            rf"Near a tie $J$ cancels, so expand about the midpoint, $m = s + w/2$. Derivative {n} there is",
            weight(m, u).diff(u, n).subs(u, 0),
            (-1) ** n * hermite[n],
        )
    taylor = sum(hermite[n] * (-u) ** n / sp.factorial(n) for n in range(2 * TERMS))
    x, y = tilt**2, w**2
    top = x * (x * (x + 168) + 13440) + y * (x * (45 * y - 15 * x - 1008) + y * (504 - 15 * y) - 13440)
    series = 1 + sp.Mul(sp.Rational(1, 322560), top, evaluate=False)
    page.check(
        "Odd terms drop out of the average.",
        sp.integrate(taylor, (u, -w / 2, w / 2)) / w,
        series.subs(tilt, w * m),
    )
    page.say(
        r"As $|\mathrm{He}_8(t)| \le E|t + iZ|^8 \le (|t| + 1.8)^8$, and the density stays within a "
        r"tenth of that at the midpoint, Lagrange's remainder is at most",
        remainder := sp.Rational(11, 10) * (NARROW / 2) ** (2 * TERMS) / sp.factorial(2 * TERMS + 1),
    )
    start = tilt / w - w / 2
    average = approximation(series, remainder, mass(start, w) / (w * weight(start, w / 2)))
    page.check("The midpoint has the weight", weight(m - w / 2, w / 2), sp.exp(y / 8 - w * m / 2))
    first = sp.integrate((w / 2 + u) * (1 - m * u), (u, -w / 2, w / 2)) / w
    page.check("To first order in the tilt, the mean offset is", first, w * (6 - w * m) / 12)
    return sp.log(w * average) + (y / 8 - tilt / 2), w * (6 - tilt) / 12


def close_rivals(page: Derivation) -> None:
    """The median between two narrow cells, where the log odds are too flat to place it."""
    b = sp.Symbol("b", positive=True)
    d, rough, e = sp.symbols("d rough e", real=True)
    hermite = [sp.hermite_prob(n, z) for n in range(4)]
    taylor = sum(hermite[n] * (-u) ** n / sp.factorial(n) for n in range(4))
    squares = a**2 + b**2
    rest = d * (z**2 - 1) * (squares + a * b) / 3 + z * (z**2 - 3) * (a**4 + b**4) / 12
    page.check(
        r"Between rivals at $-a$ and $b$, with $d = a - b$, twice the excess of mass on the left begins",
        2 * (sp.integrate(taylor, (u, -a, 0)) - sp.integrate(taylor, (u, 0, b))),
        (2 * d + z * squares + rest).subs(d, a - b),
    )
    page.say(
        r"It vanishes at the median. Each substitution of $z$ into the later terms gains a factor "
        r"$e^2 = (a + b)^2 (2 + |z|)^2$, as does each further pair of terms, so one leaves a relative error "
        r"below $e^4$."
    )
    page.emit(
        "median",
        (a, b, d),
        (rough - rest.subs(z, rough) / squares, e**4),
        doc="The median's z between close rivals at -a and b = a - d, and a bound on its relative error.",
        where={rough: -2 * d / squares, e: (a + b) * (2 + abs(rough))},
    )


def derive() -> Derivation:
    page = Derivation("The truncated normal distribution")
    distribution(page)
    narrow_log, narrow_mean = narrow_cell(page)

    whole_line = s**2 / 2 + sp.log(2 * sp.pi) / 2
    page.check(
        r"A cell that holds the mode is the whole line less two tails, each at most $\Phi(s)$.",
        mass(s, w),
        sp.exp(whole_line) * (1 - ndtr(s) - ndtr(-s - w)),
    )
    near, decay, j, root, factor = sp.symbols("s_start decay j root factor", real=True)
    page.check("The far end has the weight", weight(s, w), sp.exp(-tilt).subs(tilt, w * (s + w / 2)))
    # The log of the weight at the denser end, from which j is measured.
    denser = sp.Max(-tilt, 0)
    steps = {
        near: z + a,
        tilt: w * (near + w / 2),
        s: sp.Max(near, -near - w),
        decay: approximation(sp.exp(-sp.Min(abs(tilt), DEEPEST)), sp.Rational(1, 10**43), sp.exp(-abs(tilt))),
        root: 1 / ROOT_2,
        factor: ROOT_HALF_PI,
        j: factor * (erfcx(root * s) - decay * erfcx(root * (s + w))),
    }
    page.check(
        "The kernels hold $J$ as",
        steps[j].subs({root: steps[root], factor: steps[factor], decay: weight(s, w)}),
        mass(s, w),
    )
    # The tests need no error bounds, so they see only the computed values.
    computed = {x: midpoint(x) for x in (near, tilt, w)}
    narrow, steepness = (abs(tilt) + 2 * w).xreplace(computed) < NARROW, steps[s].xreplace(computed)
    inside_log = approximation(whole_line.subs(s, near), sp.Rational(3, 10**19), sp.log(mass(near, w)))
    cases = [(narrow_log, narrow), (inside_log, steepness < INSIDE), (sp.log(j) + denser, True)]
    start = -a * (z + a / 2)
    doc = "log of the integral of exp(-z u - u^2/2) over a < u < a + w"
    page.emit("log_mass", (z, a, w), switch(*cases) + start, doc=f"The {doc}.", where=steps)

    page.check(
        r"The mean offset within a cell is $(1 - e^{-sw - w^2/2})/J - s$, because",
        (1 - weight(s, w) - s * mass(s, w)).diff(w),
        w * weight(s, w),
    )
    page.check(
        "One form of the numerator serves from either end.",
        1 - sp.exp(-tilt),
        sp.tanh(tilt / 2).rewrite(sp.exp) * (1 + sp.exp(-tilt)),
    )
    mean = sp.tanh(tilt / 2) * (1 + decay) / j - near
    exponential = 1 / near + w * (1 - 1 / sp.tanh(near * w / 2)) / 2
    page.check(
        r"For large $s$ that cancels, but the density is then exponential to within $1/s^2$, with the mean",
        (exponential.rewrite(sp.exp).subs(near, s) * (1 - sp.exp(-s * w)) / s).diff(w),
        w * sp.exp(-s * w),
    )
    cases.insert(2, (cases[2][0], steepness > STEEP))
    means = (
        approximation(narrow_mean, w / 1000, mean),
        approximation(-near, sp.Rational(1, 10**17), mean),
        approximation(exponential, 4 * exponential / s**2, mean),
        mean,
    )
    offset = switch(*((form, test) for form, (_, test) in zip(means, cases, strict=True)))
    outputs = switch(*cases) + start, a + offset
    page.emit("cell", (z, a, w), outputs, doc=f"The {doc}, and the mean of u.", where=steps)
    close_rivals(page)
    return page
