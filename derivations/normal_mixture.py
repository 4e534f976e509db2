"""The posterior under a normal prior whose mean is uncertain, and the mixture of such posteriors over tau."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import switch

x, m, centre, shift, gap_x, gap_m, z = sp.symbols("x m c delta y n z", real=True)
own, pooled, share, sd, unit = sp.symbols("w b beta s u", positive=True)
# The mean of one component, and that of the mixture.
COMPONENT = (1 - pooled) * x + pooled * m
MIXTURE = (1 - share) * x + share * centre + shift


def one_prior(page: Derivation) -> None:
    """The shares and the standard deviation at one tau."""
    se, tau, v, rho, eta, g, a, d = sp.symbols("sigma tau v rho eta g a d", positive=True)
    weight = tau**2 / (tau**2 + se**2)
    page.say(
        r"Given $\tau$ and the prior mean $\mu$, the posterior is normal with mean $wx + b\mu$ and variance "
        r"$w\sigma^2$, where $b = 1 - w$ and $w$ is",
        weight,
    )
    page.say(
        r"If $\mu$ has the posterior $N(m, v^2)$, the mean is $wx + bm$ and the variance gains $b^2 v^2$. "
        r"Measured in the larger of two scales, no square overflows and $\tau$ may be 0."
    )
    page.emit(
        "given_tau",
        (se, tau),
        (rho**2 * g, eta**2 * g, sp.Min(se, tau) * sp.sqrt(g)),
        equals=(weight, 1 - weight, se * sp.sqrt(weight)),
        doc="The shares w and b of the observation and of the prior mean, and the sd if that mean is known.",
        where={a: sp.Max(se, tau), rho: tau / a, eta: se / a, g: 1 / (rho**2 + eta**2)},
    )
    page.emit(
        "with_uncertain_mean",
        (sd, pooled, v),
        a * sp.sqrt(rho**2 + eta**2),
        equals=sp.sqrt(sd**2 + pooled**2 * v**2),
        doc="The posterior sd when the prior mean has the sd v > 0.",
        where={d: pooled * v, a: sd + d, rho: sd / a, eta: d / a},
    )
    page.emit(
        "component",
        (x, m, own, pooled, sd, centre, unit),
        ((own * gap_x + pooled * gap_m) / unit, sd / unit),
        equals=((COMPONENT - centre) / unit, sp.Derivative((COMPONENT + sd * z - centre) / unit, z)),
        doc="The mean and sd of one posterior, measured from c in the unit u.",
        where={gap_x: x - centre, gap_m: m - centre},
        given={own: 1 - pooled},
    )


def mixture(page: Derivation) -> None:
    """The moments over tau, as polynomials in x."""
    pull, lean, lever = sp.symbols("P Q lambda", real=True)
    page.say(
        r"Average over the posterior of $\tau$. Let $c$ be a typical $m$, and let $b$ and $b(m - c)$ have "
        r"the averages $\beta$ and $\delta$. The mean of the mixture is then",
        MIXTURE,
    )
    page.emit(
        "pull",
        (pooled, m, centre),
        pooled * gap_m,
        equals=COMPONENT.subs(x, centre) - centre,
        doc="How far one posterior moves an observation at c.",
        where={gap_m: m - centre},
    )
    second = page.define(
        r"Its variance is the average of each component's second moment about that mean. In the unit $u$, at "
        r"$x = c + u\lambda$, that is a quadratic in $\lambda$:",
        "V",
        (lever, pooled, m, sd, centre, share, shift, unit),
        ((COMPONENT - MIXTURE).subs(x, centre + unit * lever) ** 2 + sd**2) / unit**2,
    )
    quadratic = second(lever, pooled, m, sd, centre, share, shift, unit)
    moved, spread = sp.Symbol("p", real=True), sp.Symbol("r", positive=True)
    page.say("Its coefficients do not depend on $x$, so items with one standard error share their averages.")
    page.emit(
        "second_moment",
        (pooled, moved, sd, share, shift, unit),
        (pull**2 + spread**2, 2 * pull * lean, lean**2),
        equals=[sp.Subs(sp.Derivative(quadratic, (lever, n)), lever, 0) / sp.factorial(n) for n in range(3)],
        doc="The coefficients of 1, lambda and lambda^2 in V, where p is the pull.",
        where={pull: (moved - shift) / unit, lean: share - pooled, spread: sd / unit},
        given={moved: pooled * (m - centre)},
    )
    v0, v2, kept = sp.symbols("V_0 V_2 omega", positive=True)
    v1 = sp.Symbol("V_1", real=True)
    page.say(
        "Measured from the nearer end, the mean of an item that is hardly shrunk keeps the digits of $x$."
    )
    page.emit(
        "moments",
        (x, centre, kept, share, shift, unit, v0, v1, v2),
        (
            switch((x - share * gap_x, share < sp.S.Half), (centre + kept * gap_x, True)) + shift,
            unit * sp.sqrt(v0 + lever * (v1 + lever * v2)),
        ),
        equals=(MIXTURE, sp.sqrt(v0 * unit**2 + v1 * unit * (x - centre) + v2 * (x - centre) ** 2)),
        doc="The mean and sd of the mixture, from the averages of w, b, the pull and the coefficients of V.",
        where={gap_x: x - centre, lever: gap_x / unit},
        given={kept: 1 - share},
    )


def derive() -> Derivation:
    page = Derivation("A mixture of normal posteriors")
    one_prior(page)
    mixture(page)
    return page
