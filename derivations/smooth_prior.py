"""The posterior under one component of the fitted prior, for a normal value and for a binomial count."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

from .normal_tail import density as phi

d, t, level = sp.symbols("d t ell", real=True)
noise, spread, total, s = sp.symbols("S H V s", positive=True)


def normal(page: Derivation) -> None:
    """A normal value under a normal component."""
    h, doubt, left, share = sp.symbols("h D R f", positive=True)
    page.say(
        r"A value with the error variance $S = s^2$ lies $d$ above the centre of a normal component of "
        r"variance $H = h^2$. Measure its mean $t$ from the value, and put $V = S + H$."
    )
    joint = sp.sqrt(2 * sp.pi) * phi(t / s) * phi((t + d) / h) / (s * h)
    mass, first = (sp.Integral(t**j * joint, (t, -sp.oo, sp.oo)) for j in range(2))
    page.emit(
        "likelihood",
        (d, total),
        sp.exp(-(d**2) / (2 * total)) / sp.sqrt(total),
        equals=mass,
        given={total: s**2 + h**2},
        doc="The density of the value, scaled to 1 at d = 0 and V = 1.",
    )
    page.say(
        r"The posterior mean moves the share $f$ of the way to the centre, and precisions add. A centre that "
        r"was itself fitted, with the posterior variance $D$, adds the variance of that move."
    )
    page.emit(
        "update",
        (d, noise, spread, doubt),
        (-share * d, share * (spread + share * doubt)),
        equals=(first / mass, 1 / (1 / s**2 + 1 / h**2) + doubt * sp.Derivative(first / mass, d) ** 2),
        where={share: noise / (noise + spread)},
        given={noise: s**2, spread: h**2},
        doc="The posterior mean less the value, and the posterior variance.",
    )
    page.say(
        r"The component is centred on a level $m$ that other items give with the variance $D < H$. "
        r"Given a mean $t$ above the centre, the level's error is $N(tD/H, 1/(1/D + 1/(H - D)))$. If $t$ has "
        r"the posterior variance $R$, then the mean less the true level has these moments."
    )
    page.emit(
        "deviation",
        (t, left, spread, doubt),
        (share * t, share * (share * left + doubt)),
        equals=(
            t - t * doubt / spread,
            left * (1 - doubt / spread) ** 2 + 1 / (1 / doubt + 1 / (spread - doubt)),
        ),
        where={share: 1 - doubt / spread},
        assume=spread > doubt,
        doc="The posterior mean and variance of t less the level's error.",
    )
    page.emit(
        "above",
        (level, s),
        ndtr(-level / s),
        equals=sp.Integral(phi(t / s) / s, (t, level, sp.oo)),
        doc="The probability that a centred normal variable exceeds a level.",
    )


def binomial(page: Derivation) -> None:
    """A count under a beta component."""
    a, b, rate, width = sp.symbols("a b q v", positive=True)
    hits, misses = sp.symbols("k l", nonnegative=True)

    def moment(first: sp.Expr, second: sp.Expr) -> sp.Expr:
        return sp.beta(a + first, b + second) / sp.beta(a, b)

    def log_beta(first: sp.Expr, second: sp.Expr) -> sp.Expr:
        return sp.loggamma(first) + sp.loggamma(second) - sp.loggamma(first + second)

    page.say(
        r"Under a beta component, the mean of $q^k (1 - q)^l$ is the chance of one sequence of $k$ successes "
        r"and $l$ failures. The posterior is a beta law too.",
        moment(hits, misses),
    )
    page.emit(
        "log_sequence",
        (hits, misses, a, b),
        log_beta(a + hits, b + misses) - log_beta(a, b),
        equals=sp.log(moment(hits, misses)),
        doc="The logarithm of the chance of one sequence of outcomes.",
    )
    angle = sp.Symbol("theta", positive=True)
    page.say(r"On the scale $\theta$ with $q = \sin^2\theta$, each trial carries the information 4.")
    page.emit(
        "rate",
        (angle,),
        (sp.sin(angle) ** 2, sp.sin(2 * angle)),
        equals=(1 - sp.cos(angle) ** 2, sp.Derivative(sp.sin(angle) ** 2, angle)),
        doc="The rate at an angle, and its slope.",
    )
    page.emit(
        "beta_moments",
        (a, b),
        (a / (a + b), 1 / (4 * (a + b + 1))),
        equals=(moment(1, 0), (moment(2, 0) - moment(1, 0) ** 2) / (4 * moment(1, 0) * moment(0, 1))),
        doc="The mean of a beta law, and its variance over the squared slope of the rate there.",
    )
    middle, sd = sp.Symbol("mu", real=True), sp.Symbol("sigma", positive=True)
    page.emit(
        "logarithm",
        (rate, width),
        (sp.log(rate) - total / 2, total),
        equals=(middle, sd**2),
        where={total: sp.log(1 + width / rate**2)},
        given={rate: sp.exp(middle + sd**2 / 2), width: (sp.exp(sd**2) - 1) * sp.exp(2 * middle + sd**2)},
        doc="The mean and variance of the logarithm of a lognormal rate with the mean q and the variance v.",
    )


def derive() -> Derivation:
    page = Derivation("The fitted prior")
    normal(page)
    binomial(page)
    return page
