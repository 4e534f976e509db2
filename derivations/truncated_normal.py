"""The distribution function of a normal variable truncated to a union of intervals."""

import sympy as sp

from derivations.page import Derivation
from selinf_sym.precision.primitives import approximation, erfcx, expm1, ndtr, switch

z, s, u, v, m = sp.symbols("z s u v m", real=True)
a, w = sp.symbols("a w", positive=True)
ROOT_2 = sp.sqrt(2)
ROOT_HALF_PI = sp.sqrt(sp.pi / 2)

# A cell with w (1 + |s|) below this takes the series. Just above it the erfcx form loses 5 bits.
NARROW = sp.Rational(1, 16)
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


def mass(s: sp.Expr, w: sp.Expr, decay: sp.Expr | None = None) -> sp.Expr:
    """J(s, w), the integral of weight(s, v) over 0 < v < w. `decay` is another form of weight(s, w)."""
    return ROOT_HALF_PI * (erfcx(s / ROOT_2) - (decay or weight(s, w)) * erfcx((s + w) / ROOT_2))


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
    """Return J/w over the density at the midpoint, and the mean offset, as approximations in m = s + w/2."""
    hermite = [sp.hermite_prob(n, m) for n in range(2 * TERMS)]
    for n in (1, *range(2, 2 * TERMS, 2)):
        page.check(
            rf"Near a tie $J$ cancels, so expand about the midpoint, $m = s + w/2$. Derivative {n} there is",
            weight(m, u).diff(u, n).subs(u, 0),
            (-1) ** n * hermite[n],
        )
    taylor = sum(hermite[n] * (-u) ** n / sp.factorial(n) for n in range(2 * TERMS))
    x, y = sp.symbols("x y", positive=True)
    series = sum(hermite[2 * n] * (w / 2) ** (2 * n) / sp.factorial(2 * n + 1) for n in range(TERMS))
    nested = sp.horner(sp.expand(series).subs(m, 2 * sp.sqrt(x) / w).subs(w, 2 * sp.sqrt(y)), x, y)
    nested = nested.subs({x: (m * w / 2) ** 2, y: (w / 2) ** 2})
    page.check("Odd terms drop out of the average.", sp.integrate(taylor, (u, -w / 2, w / 2)) / w, nested)
    page.say(
        r"As $|\mathrm{He}_n(t)| \le E|t + iZ|^n \le (|t| + 2)^n$ for $n \le 8$, and the density varies by "
        r"less than a factor 2 across the cell, Lagrange's remainder is at most",
        remainder := 2 * (abs(m) * w / 2 + 3 * w / 2) ** (2 * TERMS) / sp.factorial(2 * TERMS + 1),
    )
    average = approximation(nested, remainder, mass(m - w / 2, w) / (w * weight(m - w / 2, w / 2)))
    first = sp.integrate((w / 2 + u) * (1 - m * u), (u, -w / 2, w / 2)) / w
    page.check("To first order in the tilt, the mean offset is", first, rough := w / 2 - m * w**2 / 12)
    return average, rough


def derive() -> Derivation:
    page = Derivation("The truncated normal distribution")
    distribution(page)
    average, rough_mean = narrow_cell(page)

    whole_line = s**2 / 2 + sp.log(2 * sp.pi) / 2
    page.check(
        r"A cell that holds the mode is the whole line less two tails, each at most $\Phi(s)$.",
        mass(s, w),
        sp.exp(whole_line) * (1 - ndtr(s) - ndtr(-s - w)),
    )
    decay = approximation(sp.exp(-sp.Min(w * (s + w / 2), DEEPEST)), sp.Rational(1, 10**43), weight(s, w))
    log_j, near, end, direction, offset = sp.symbols("log_j s_start end direction offset", real=True)
    forward = near + w / 2 >= 0
    steps = {
        near: z + a,
        s: sp.Max(near, -near - w),
        end: switch((a, forward), (a + w, True)),
        log_j: switch(
            ((sp.log(w * average) - w * (s + w / 4) / 2).subs(m, s + w / 2), w * (1 + abs(s)) < NARROW),
            (approximation(whole_line, sp.Rational(3, 10**19), sp.log(mass(s, w))), s < INSIDE),
            (sp.log(mass(s, w, decay)), True),
        ),
    }
    log_mass = log_j - end * (z + end / 2)
    doc = "log of the integral of exp(-z u - u^2/2) over a < u < a + w"
    page.emit("log_mass", (z, a, w), log_mass, doc=f"{doc}.", where=steps)

    page.check(
        r"The mean offset within a cell is $(1 - e^{-sw - w^2/2})/J - s$, because",
        (1 - weight(s, w) - s * mass(s, w)).diff(w),
        w * weight(s, w),
    )
    mean = -expm1(-w * (s + w / 2)) * sp.exp(-log_j) - s
    exponential = 1 / s + w * sp.exp(-s * w) / expm1(-s * w)
    page.check(
        r"For large $s$ that cancels, but the density is then exponential to within $1/s^2$, with the mean",
        (exponential * -expm1(-s * w) / s).diff(w),
        w * sp.exp(-s * w),
    )
    steps[offset] = switch(
        (approximation(rough_mean.subs(m, s + w / 2), w / 1000, mean), w * (1 + abs(s)) < NARROW),
        (approximation(exponential, 4 / s**3, mean), s > STEEP),
        (mean, True),
    )
    steps[direction] = switch((1, forward), (-1, True))
    page.emit(
        "cell",
        (z, a, w),
        (log_mass, end + direction * offset),
        doc=f"The {doc}, and the mean of u.",
        where=steps,
    )
    return page
