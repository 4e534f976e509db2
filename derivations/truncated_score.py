"""The likelihood equation of a normal mean whose observation passed a two-sided threshold (2.41)."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, ndtr, switch

from .normal_tail import density, excess, hazard, tail_variance


def derive() -> Derivation:
    page = Derivation("The score of a normal mean after a threshold")
    t, c, d = sp.symbols("t c d", positive=True)
    y = sp.Symbol("y", positive=True)

    mass = ndtr(t - c) + ndtr(-t - c)
    mean = t + (density(c - t) - density(c + t)) / mass
    page.say(r"$Y \sim N(t, 1)$ is seen only if $|Y| \ge c$, which has probability", mass)
    page.check(
        "The score is the observation less its mean. Both terms of the divisor take the threshold, "
        "where (2.41) prints the observation in one.",
        (density(y - t) / mass).diff(t) / (density(y - t) / mass),
        y - mean,
    )

    below, above = sp.symbols("below above", real=True)
    hazards, excesses, variances = (sp.symbols(f"{name}_near {name}_far") for name in ("h", "r", "v"))
    far, damping, inner, outer, crossing, odds, apart, stretch = sp.symbols(
        "far damping inner outer crossing odds apart stretch"
    )
    steps = {
        far: 2 * c + excesses[1],
        # For a large c the odds underflow long before their product with `far` does, in these steps.
        damping: sp.exp(-c * t),
        inner: hazards[0] * damping,
        outer: far * damping / hazards[1],
        crossing: inner * outer,
        odds: crossing / far,
        apart: far + excesses[0],
        stretch: apart / far,
    }
    plain: dict[sp.Symbol, sp.Expr] = {}
    for side, u in enumerate((c - t, c + t)):
        rate = density(u) / ndtr(-u)
        plain |= {hazards[side]: rate, excesses[side]: rate - u, variances[side]: 1 - rate * (rate - u)}

    def in_full(expr: sp.Expr) -> sp.Expr:
        return expr.subs(list(reversed(steps.items()))).subs(plain)

    page.say(
        r"Write $h$, $r$ and $v$ for the hazard, excess and variance of the near tail, at $c - t$, and of "
        r"the far tail, at $c + t$. Let $d = y - c$."
    )
    page.check(
        "The odds of the far tail need no tail probability.", ndtr(-t - c) / ndtr(t - c), in_full(odds)
    )
    low = t - c - d - hazards[0] * expm1(-2 * c * t) / (1 + odds)
    high = (excesses[0] - crossing) / (1 + odds) - d
    slope = (variances[0] + odds * variances[1]) / (1 + odds) + crossing * stretch * apart / (1 + odds) ** 2
    page.check(
        "For a small threshold, the two densities are subtracted by expm1.", mean - c - d, in_full(low)
    )
    page.check("For a large one, the mean is measured from the threshold.", mean - c - d, in_full(high))
    page.check("The slope is a variance, so the root is unique.", mean.diff(t), in_full(slope))

    tails: dict[sp.Symbol, sp.Expr] = {below: c - t, above: c + t}
    for side, u in enumerate((below, above)):
        tails |= {hazards[side]: hazard(u), excesses[side]: excess(u), variances[side]: tail_variance(u)}
    page.emit(
        "mean_gap",
        (t, c, d),
        (switch((low, c < 1), (high, True)), slope),
        doc="E(Y | |Y| >= c) - (c + d) for Y ~ N(t, 1), and its slope in t.",
        where=tails | steps,
        rtol=1e-6,
        atol=5e-324,
    )
    return page
