"""The transform of the squared error after selection at any means, and the case of one out of two."""

import sympy as sp

from derivations.normal_tail import density as phi
from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import erfcx, log_ndtr, ndtr

d, z, delta = sp.symbols("d z Delta", real=True)
h, j = sp.symbols("h j", positive=True)
s, q = sp.symbols("s q")
STRETCH = sp.sqrt(1 + 2 * s)


def above(level: sp.Expr, stretch: sp.Expr) -> sp.Expr:
    """E[exp(-s Z^2); Z > level], where stretch = sqrt(1 + 2s)."""
    return sp.erfc(level * stretch / sp.sqrt(2)) / (2 * stretch)


def derive() -> Derivation:
    page = Derivation("The squared error of the selected, at any means")
    page.say(
        r"Let $X_i = \theta_i + Z_i$, and let $L$ be the sum of $Z_i^2$ over the $k$ largest $X_i$. "
        r"Condition on the $k$-th largest value $t$, the threshold, and write $d = t - \theta_i$. Each "
        r"observation lies below, at or above $t$. One below adds nothing to $L$, and has the weight "
        r"$\Phi(d)$. One at $t$ has the weight $\varphi(d) e^{-s d^2}$ in $E\,e^{-sL}$. With $q = \sqrt{1 + "
        r"2s}$, one above has",
        above(d, q),
    )
    at = sp.exp(-(s + sp.S.Half) * d**2) / sp.sqrt(2 * sp.pi)
    page.check("The weight at the threshold.", at, phi(d) * sp.exp(-s * d**2))
    page.check("The weight above has that as its slope,", -sp.Derivative(above(d, STRETCH), d), at)
    positive = sp.Symbol("q", positive=True)
    page.check("and vanishes at infinity.", sp.Limit(above(d, positive), d, sp.oo), 0)
    page.check(
        "An infinite mean is always above, and adds a chi-squared term.",
        sp.Limit(above(d, positive), d, -sp.oo),
        1 / positive,
    )
    page.emit("log_below", (d,), log_ndtr(d), doc="log P(Z < d).")
    mills = sp.sqrt(sp.pi / 2) * erfcx(d * q / sp.sqrt(2)) / q
    page.check(
        r"For $d \ge 0$ the weight above is that at the threshold times Mills' ratio, which has no waves.",
        above(d, STRETCH),
        at * mills.subs(q, STRETCH),
    )
    page.check(
        "For $d < 0$ it is the whole less the other side.",
        above(d, STRETCH),
        1 / STRETCH - at * mills.subs({q: STRETCH, d: -d}),
    )
    page.emit("mills", (d, s), mills, doc="The weight above d over that at d.", where={q: STRETCH})
    negative, ratio, whole, height, weight = sp.symbols("negative ratio whole height at")
    page.emit(
        "above_and_at",
        (d, s, negative, ratio),
        (negative * whole + ratio * weight, weight),
        doc="E[exp(-s Z^2); Z > d] and minus its slope, from [d < 0] and mills(|d|, s) with the sign of d.",
        where={whole: 1 / STRETCH, height: phi(0), weight: height * at / phi(0)},
    )
    page.emit("leaders", (s, j), STRETCH**-j, doc="E exp(-s chi^2_j), the factor of j infinite means.")
    page.say(
        r"The observations are independent, so a marker $u$ for those above collects the $\binom{p}{k}$ "
        r"terms of (3.7): $$E\,e^{-sL} = \int \sum_i \mathrm{at}_i \; [u^{k-1}] \prod_{l \ne i} "
        r"(\mathrm{below}_l + u\,\mathrm{above}_l) \, dt.$$"
    )
    odds, rates, u = sp.symbols("r1:4"), sp.symbols("g1:4"), sp.Symbol("u")
    product = sp.prod(1 + u * r for r in odds)
    page.check(
        r"Divide each factor by its weight below, which leaves the odds $r$ above and $g$ at the threshold. "
        r"The sum over $i$ is then the product times $\sum_i g_i/(1 + u r_i)$. For three means,",
        sum(g * product / (1 + u * r) for g, r in zip(rates, odds, strict=True)),
        product * sum(g / (1 + u * r) for g, r in zip(rates, odds, strict=True)),
    )
    page.check(
        r"With $g = r$ that is the product's derivative. So both follow from the power sums of $r$, which "
        r"are smooth in the means: a few nodes stand for thousands of means.",
        sp.Derivative(product, u),
        product * sum(r / (1 + u * r) for r in odds),
    )

    page.say(
        r"For the larger of two, whose means differ by $\Delta$, the error of the selected has the density",
        density := phi(z) * (ndtr(z - delta) + ndtr(z + delta)),
    )
    page.check(
        r"Folded at 0 it does not depend on $\Delta$, which is the identity of section 3.2.",
        density + density.subs(z, -z),
        2 * phi(z),
    )
    pair = sp.erf(h / sp.sqrt(2))
    page.check("So the naive interval keeps its coverage.", sp.Integral(2 * phi(z), (z, 0, h)), pair)
    page.emit("pair_coverage", (h,), pair, doc="P(|error| <= h) for the larger of two, at any means.")
    return page
