"""The likelihood equation of a normal mean whose observation passed a two-sided threshold (2.41)."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, ndtr, switch

from .normal_tail import excess, hazard, phi, tail_variance


def derive() -> Derivation:
    page = Derivation("The score of a normal mean after a threshold")
    t, d = sp.symbols("t d", nonnegative=True)
    c, y = sp.symbols("c y", positive=True)
    mass = page.define(
        r"$Y \sim N(t, 1)$ is seen only if $|Y| \ge c$, which has the probability",
        "P",
        (t, c),
        ndtr(t - c) + ndtr(-t - c),
    )(t, c)
    mean = page.define(
        "It is an exponential family in $t$, so its mean is", "mu", (t, c), t + sp.Derivative(mass, t) / mass
    )(t, c)
    page.check(
        "The score is the observation less its mean. Both terms of the divisor take the threshold, "
        "where (2.41) prints the observation in one.",
        sp.Derivative(sp.log(phi(y - t) / mass), t),
        y - mean,
    )

    page.say(
        r"Write $h$, $r$ and $v$ for the hazard, excess and variance of the near tail, at $u_1 = c - t$, and "
        r"of the far tail, at $u_2 = c + t$. The odds $\omega$ of the far tail then need no tail "
        r"probability. Let $d = y - c$. For a large threshold the mean is measured from it. The slope is a "
        r"variance, so the root is unique."
    )
    ends, hazards, excesses, variances = (sp.symbols(f"{name}_1 {name}_2", real=True) for name in "uhrv")
    far, damping, inner, outer, crossing, odds, apart, stretch = sp.symbols("f q a b kappa omega g s")
    steps = dict(zip(ends, (c - t, c + t), strict=True))
    for side, u in enumerate(ends):
        steps |= {hazards[side]: hazard(u), excesses[side]: excess(u), variances[side]: tail_variance(u)}
    steps |= {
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
    low = t - c - d - hazards[0] * expm1(-2 * c * t) / (1 + odds)
    high = (excesses[0] - crossing) / (1 + odds) - d
    slope = (variances[0] + odds * variances[1]) / (1 + odds) + crossing * stretch * apart / (1 + odds) ** 2
    page.emit(
        "mean_gap",
        (t, c, d),
        (switch((low, c < 1), (high, True)), slope),
        equals=(mean - c - d, sp.Derivative(mean, t)),
        doc="The mean of Y beyond the threshold less the observation c + d, and its slope in t.",
        where=steps,
        rtol=1e-6,
        atol=5e-324,
    )
    return page
