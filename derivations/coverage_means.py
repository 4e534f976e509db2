"""The transform of the squared error after selection at any means, and the case of one out of two."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import erfcx, log_ndtr, ndtr

from .normal_tail import phi

d, z, delta = sp.symbols("d z Delta", real=True)
h, j = sp.symbols("h j", positive=True)
s, q = sp.symbols("s q")
STRETCH = sp.sqrt(1 + 2 * s)


def above(level: sp.Expr, stretch: sp.Expr) -> sp.Expr:
    """E[exp(-s Z^2); Z > level], where stretch = sqrt(1 + 2s)."""
    return sp.erfc(level * stretch / sp.sqrt(2)) / (2 * stretch)


def weights(page: Derivation) -> None:
    """What one observation contributes to the transform."""
    page.say(
        r"Let $X_i = \theta_i + Z_i$, and let $L$ be the sum of $Z_i^2$ over the $k$ largest $X_i$. "
        r"Condition on the $k$-th largest value $t$, the threshold, and write $d = t - \theta_i$. Each "
        r"observation lies below, at or above $t$. One below adds nothing to $L$, so its weight in "
        r"$E\,e^{-sL}$ is its probability."
    )
    page.emit(
        "log_below",
        (d,),
        log_ndtr(d),
        equals=sp.log(sp.Integral(phi(z), (z, -sp.oo, d))),
        doc="The log of the weight below.",
    )
    at = page.define("One at $t$ has the weight", "a", (d, s), phi(d) * sp.exp(-s * d**2))
    beyond = page.define("and one above has", "A", (d, s), above(d, STRETCH))
    rate = sp.Symbol("s", positive=True)
    page.check(
        "That is the integral for $s > 0$, and continues it to the complex $s$ that the inversion needs.",
        sp.Integral(at(z, rate), (z, d, sp.oo)),
        beyond(d, rate),
    )
    page.say(r"For $d \ge 0$, $A$ is $a$ times Mills' ratio, which does not oscillate.")
    page.emit(
        "mills",
        (d, s),
        sp.sqrt(sp.pi / 2) * erfcx(d * q / sp.sqrt(2)) / q,
        equals=beyond(d, s) / at(d, s),
        doc="The weight above d over that at d.",
        where={q: STRETCH},
    )
    page.say("For $d < 0$ it is the whole less the other side.")
    negative, ratio, whole, height, weight = sp.symbols("n rho W c w")
    page.emit(
        "above_and_at",
        (d, s, negative, ratio),
        (negative * whole + ratio * weight, weight),
        equals=(beyond(d, s), -sp.Derivative(beyond(d, s), d)),
        given={
            negative: sp.Piecewise((1, d < 0), (0, True)),
            ratio: sp.Piecewise((-beyond(-d, s) / at(d, s), d < 0), (beyond(d, s) / at(d, s), True)),
        },
        doc="The weights above and at d, from whether d is negative and Mills' ratio at |d| with d's sign.",
        where={whole: 1 / STRETCH, height: phi(0), weight: height * sp.exp(-(s + sp.S.Half) * d**2)},
    )
    page.say("An infinite mean is always above, so it takes both sides.")
    page.emit(
        "leaders",
        (s, j),
        STRETCH**-j,
        equals=(beyond(d, s) + beyond(-d, s)) ** j,
        doc="The weight of j infinite means.",
    )


def subsets(page: Derivation) -> None:
    """The sum over the choices of the top k."""
    page.say(
        r"The observations are independent, so a marker $u$ for those above collects the $\binom{p}{k}$ "
        r"terms of (3.7): $$E\,e^{-sL} = \int \sum_i a_i \; [u^{k-1}] \prod_{l \ne i} "
        r"(\Phi(d_l) + u A_l) \, dt.$$"
    )
    odds, rates, (u, product) = sp.symbols("r1:4"), sp.symbols("g1:4"), sp.symbols("u Pi")
    steps = {product: sp.prod(1 + u * r for r in odds)}
    page.check(
        r"Divide each factor by its weight below, which leaves the odds $r$ above and $g$ at the threshold. "
        r"The sum over $i$ is then the product times $\sum_i g_i/(1 + u r_i)$. For three means,",
        sum(g * steps[product] / (1 + u * r) for g, r in zip(rates, odds, strict=True)),
        product * sum(g / (1 + u * r) for g, r in zip(rates, odds, strict=True)),
        where=steps,
    )
    page.check(
        r"With $g = r$ that is the product's derivative. So both follow from the power sums of $r$, which "
        r"are smooth in the means: a few nodes stand for thousands of means.",
        sp.Derivative(product, u),
        product * sum(r / (1 + u * r) for r in odds),
        where=steps,
    )


def pair(page: Derivation) -> None:
    """The larger of two."""
    error = page.define(
        r"For the larger of two, whose means differ by $\Delta$, the error of the selected has the density",
        "f",
        (z, delta),
        phi(z) * (ndtr(z - delta) + ndtr(z + delta)),
    )
    page.check(
        r"Folded at 0 it does not depend on $\Delta$, which is the identity of section 3.2. So the naive "
        r"interval keeps its coverage.",
        folded := error(z, delta) + error(-z, delta),
        2 * phi(z),
    )
    page.emit(
        "pair_coverage",
        (h,),
        sp.erf(h / sp.sqrt(2)),
        equals=sp.Integral(folded, (z, 0, h)),
        doc="The coverage of the larger of two, at any means.",
    )


def derive() -> Derivation:
    page = Derivation("The squared error of the selected, at any means")
    weights(page)
    subsets(page)
    pair(page)
    return page
