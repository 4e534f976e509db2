"""The distribution function of a normal variable truncated to a union of intervals."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.derive.notation import define
from selinf_sym.precision.primitives import approximation, erfcx, midpoint, ndtr, switch

from .normal_tail import phi

z, s, u, v, m, tilt = sp.symbols("z s u v m tau", real=True)
a, w = sp.Symbol("a", nonnegative=True), sp.Symbol("w", positive=True)
ROOT_2 = sp.sqrt(2)
ROOT_HALF_PI = sp.sqrt(sp.pi / 2)

# An interval with w (2 + |m|) below this takes the series. Just above it the erfcx form loses 4 bits.
NARROW = sp.Rational(1, 8)
TERMS = 4
# Below this s the interval holds all but 2 Phi(-9) = 2.3e-19 of the line, and erfcx(s/sqrt 2) soon overflows.
INSIDE = -9
INSIDE_LOG, INSIDE_MEAN = sp.Rational(3, 10**19), sp.Rational(1, 10**17)
# Exponents stop here, so that float64 does not underflow: exp(-100) < 1e-43.
DEEPEST = 100
# Past this s the mean's closed form loses 2 log2(s) bits, and an exponential density is as good.
STEEP = 2000

# The normal density at the offset u from the observation, over its value there.
weight = define("g", (z, u), sp.exp(-u * (z + u / 2)))
# The integral of weight(s, v) over 0 < v < w.
mass = define("J", (s, w), ROOT_HALF_PI * (erfcx(s / ROOT_2) - weight(s, w) * erfcx((s + w) / ROOT_2)))


def taylor(centre: sp.Expr, terms: int) -> sp.Expr:
    """Return the first terms of weight(centre, u) in powers of u."""
    return sum(sp.hermite_prob(n, centre) * (-u) ** n / sp.factorial(n) for n in range(terms))


def distribution(page: Derivation) -> None:
    """From the definition to the integral J."""
    page.check(
        r"Let $W \sim N(\mu, 1)$ be truncated to a set that holds the observation $y$, and put "
        r"$z = y - \mu$. Relative to its value at $y$, the density at $y + u$ is $g(z, u)$:",
        phi(z + u) / phi(z),
        weight.body,
    )
    page.check(
        "Offsets to the left are offsets to the right for the opposite $z$.", weight(z, -u), weight(-z, u)
    )
    left, right = sp.symbols("L R", positive=True)
    below = sp.Symbol("F", positive=True)
    page.check(
        r"With the masses $L$ and $R$ on the two sides of $y$, the distribution function is $F$. Its log "
        r"odds keep their relative accuracy in both tails.",
        sp.log(below / (1 - below)),
        sp.log(left) - sp.log(right),
        where={below: left / (left + right)},
    )
    page.check(
        r"The derivative in $z$ of a log mass is minus the mean offset, so the log odds rise at the rate of "
        r"the sum of the mean distances on the two sides.",
        sp.Derivative(weight(z, u), z),
        -u * weight(z, u),
    )
    page.check(
        r"Each side is a union of intervals $[a, a + w]$. On one of them the density factors,",
        weight(z, a + v),
        weight(z, a) * weight(z + a, v),
    )
    page.check(
        "and it also factors from the far end. Work from the end where the density is greater.",
        weight(z, a + w - v),
        weight(z, a + w) * weight(-(z + a + w), v),
    )
    page.check(
        r"What remains, for $s \ge -w/2$, is $J(s, w)$:", sp.Integral(weight(s, v), (v, 0, w)), mass.body
    )


def narrow_interval(page: Derivation) -> tuple[sp.Expr, sp.Expr]:
    """Return the average weight and the mean offset, as approximations in the tilt w m, where m = s + w/2."""
    n = 2 * TERMS - 2
    page.check(
        r"Near a tie $J$ cancels, so expand about the midpoint, $m = s + w/2$. The derivatives of $g$ there "
        r"are Hermite polynomials, up to sign. The last that is needed is",
        sp.Subs(sp.Derivative(weight(m, u), u, n), u, 0),
        sp.hermite_prob(n, m),
    )
    x, y = tilt**2, w**2
    top = x * (x * (x + 168) + 13440) + y * (x * (45 * y - 15 * x - 1008) + y * (504 - 15 * y) - 13440)
    series = 1 + sp.Mul(sp.Rational(1, 322560), top, evaluate=False)
    polynomial = page.define("So the Taylor polynomial is", "T", (m, u), taylor(m, 2 * TERMS))(m, u)
    page.check(
        "Odd terms drop out of its average.",
        sp.Integral(polynomial, (u, -w / 2, w / 2)) / w,
        series,
        where={tilt: w * m},
    )
    page.check(
        "The next derivative is small while the interval is narrow,",
        abs(sp.hermite_prob(2 * TERMS, a)) <= (a + sp.Rational(9, 5)) ** (2 * TERMS),
    )
    page.say(
        "and the density stays within a tenth of that at the midpoint. So Lagrange's remainder is at most",
        remainder := sp.Rational(11, 10) * (NARROW / 2) ** (2 * TERMS) / sp.factorial(2 * TERMS + 1),
    )
    page.check("The midpoint has the weight", weight(m - w / 2, w / 2), sp.exp(y / 8 - w * m / 2))
    page.check(
        "To first order in the tilt, the mean offset is",
        sp.Integral((w / 2 + u) * taylor(m, 2), (u, -w / 2, w / 2)) / w,
        offset := w * (6 - tilt) / 12,
        where={tilt: w * m},
    )
    return approximation(series, remainder, mass(s, w) / (w * weight(s, w / 2))), offset


def interval(page: Derivation) -> None:
    """The mass of one interval, and the mean offset in it."""
    average, narrow_mean = narrow_interval(page)
    whole_line = s**2 / 2 + sp.log(2 * sp.pi) / 2
    page.check(
        r"An interval that holds the mode is the whole line less two tails, each at most $\Phi(s)$.",
        mass(s, w),
        sp.exp(whole_line) * (1 - ndtr(s) - ndtr(-s - w)),
    )
    e, tails = sp.Symbol("epsilon", positive=True), sp.Rational(24, 10**20)
    page.check("Far inside, the tails are small.", 2 * ndtr(s) <= tails, assume=s < INSIDE)
    page.check("So is their effect on the logarithm,", -sp.log(1 - e) <= INSIDE_LOG, assume=e <= tails)
    page.check("and on the mean.", phi(s) / (1 - tails) <= INSIDE_MEAN, assume=s < INSIDE)
    whole = sp.Integral(weight(z, u), (u, a, a + w))
    page.check("The mass of any interval is then", whole, weight(z, a) * mass(z + a, w))

    near, decay, j, root, factor = sp.symbols("s_0 d j r c", real=True)
    steps = {
        near: z + a,
        tilt: w * (near + w / 2),
        s: sp.Max(near, -near - w),
        decay: approximation(sp.exp(-sp.Min(abs(tilt), DEEPEST)), sp.Rational(1, 10**43), sp.exp(-abs(tilt))),
        root: 1 / ROOT_2,
        factor: ROOT_HALF_PI,
        j: factor * (erfcx(root * s) - decay * erfcx(root * (s + w))),
    }
    # The tests need no error bounds, so they see only the computed values.
    computed = {x: midpoint(x) for x in (near, tilt, w)}
    narrow, steepness = (abs(tilt) + 2 * w).xreplace(computed) < NARROW, steps[s].xreplace(computed)
    inside_log = approximation(whole_line.subs(s, near), INSIDE_LOG, sp.log(mass(near, w)))
    cases = [
        (sp.log(w * average) + (w**2 / 8 - tilt / 2), narrow),
        (inside_log, steepness < INSIDE),
        # The second term is the log of the weight at the denser end, from which j is measured.
        (sp.log(j) + sp.Max(-tilt, 0), True),
    ]
    start = -a * (z + a / 2)
    sources = {average: "Lagrange's remainder, above", inside_log: "the inequalities for the tails, above"}
    doc = "log of the mass between the offsets a and a + w"
    page.emit(
        "log_mass",
        (z, a, w),
        switch(*cases) + start,
        equals=sp.log(whole),
        cited_bounds=sources,
        doc=f"The {doc}.",
        where=steps,
    )

    page.check(
        r"The mean offset within an interval is $(1 - g(s, w))/J - s$, because",
        sp.Derivative(1 - weight(s, w) - s * mass(s, w), w),
        w * weight(s, w),
    )
    page.check(
        "One form of the numerator serves from either end.",
        1 - sp.exp(-tilt),
        sp.tanh(tilt / 2) * (1 + sp.exp(-tilt)),
    )
    mean = sp.tanh(tilt / 2) * (1 + decay) / j - near
    exponential = 1 / near + w * (1 - 1 / sp.tanh(near * w / 2)) / 2
    page.check(
        r"For large $s$ that cancels, but the density is then exponential to within $1/s^2$, with the mean",
        sp.Integral(v * sp.exp(-near * v), (v, 0, w)) / sp.Integral(sp.exp(-near * v), (v, 0, w)),
        exponential,
        assume=sp.Ne(near, 0),
    )
    cases.insert(2, (cases[2][0], steepness > STEEP))
    means = {
        approximation(narrow_mean, w / 1000, mean): "the expansion in the tilt, above",
        approximation(-near, INSIDE_MEAN, mean): sources[inside_log],
        approximation(exponential, 4 * exponential / s**2, mean): "the exponential density, above",
    }
    offset = switch(*((form, test) for form, (_, test) in zip([*means, mean], cases, strict=True)))
    page.emit(
        "log_mass_and_mean",
        (z, a, w),
        (switch(*cases) + start, a + offset),
        equals=(sp.log(whole), -sp.Derivative(sp.log(whole), z)),
        cited_bounds=sources | means,
        doc=f"The {doc}, and the mean of u.",
        where=steps,
    )


def close_rivals(page: Derivation) -> None:
    """The median between two narrow intervals, where the log odds are too flat to place it."""
    a, b = sp.symbols("a b", positive=True)
    d, rough, e = sp.symbols("d z_0 epsilon", real=True)
    polynomial = page.define("To third order the density is", "T_3", (z, u), taylor(z, 4))(z, u)
    excess = page.define(
        r"So between rivals at $-a$ and $b$, twice the excess of mass on the left begins",
        "D",
        (z, a, b),
        2 * (sp.Integral(polynomial, (u, -a, 0)) - sp.Integral(polynomial, (u, 0, b))),
    )
    squares = a**2 + b**2
    rest = d * (z**2 - 1) * (squares + a * b) / 3 + z * (z**2 - 3) * (a**4 + b**4) / 12
    page.check("That is", excess(z, a, b), 2 * d + z * squares + rest, where={d: a - b})
    first = page.define(
        "It vanishes at the median. Its first two terms vanish at", "zeta", (a, b), 2 * (b - a) / squares
    )(a, b)
    page.say(
        r"Each substitution of $z$ into the later terms gains a factor $\epsilon^2 = (a + b)^2 (2 + |z|)^2$, "
        r"as does each further pair of terms, so one leaves a relative error below $\epsilon^4$. That "
        r"estimate is not proved here."
    )
    page.emit(
        "median",
        (a, b, d),
        (rough - rest.subs(z, rough) / squares, e**4),
        equals=(first - excess(first, a, b) / squares, ((a + b) * (2 + abs(first))) ** 4),
        given={d: a - b},
        doc="The median's z between close rivals at -a and b = a - d, and a bound on its relative error.",
        where={rough: -2 * d / squares, e: (a + b) * (2 + abs(rough))},
    )


def derive() -> Derivation:
    page = Derivation("The truncated normal distribution")
    distribution(page)
    interval(page)
    close_rivals(page)
    return page
