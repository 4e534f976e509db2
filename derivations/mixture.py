"""The likelihood of a mixture of normal means, and the certificate of its maximum."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation


def derive() -> Derivation:
    page = Derivation("The nonparametric maximum likelihood prior")
    x, u, z = sp.symbols("x u z", real=True)
    se, unit, rate, f, g, mix = sp.symbols("sigma unit rate f g epsilon", positive=True)
    likelihood = sp.exp(-(z**2) / 2)
    residual = {z: (x - u) / se, rate: unit / se}
    page.say(
        r"Up to a factor that no prior changes, an item's likelihood at an atom $u$ is this, with "
        r"$z = (x - u)/\sigma$. Its density $f$ is the mean of it under the prior.",
        likelihood,
    )
    page.emit("likelihood", (z,), likelihood, doc="The normal likelihood, scaled to a peak of 1.")
    page.check(
        "Moving towards a prior with density $g$ changes the log-likelihood at the rate $g/f - 1$. The "
        "log-likelihood is concave, so no prior gains more than the mean of that over the items. The best "
        "$g$ is a single atom, which makes the largest mean likelihood ratio, less 1, a bound: the gap.",
        sp.log((1 - mix) * f + mix * g).diff(mix).subs(mix, 0),
        g / f - 1,
    )
    slope, bend = rate * z * likelihood, rate**2 * (z**2 - 1) * likelihood
    at_atom = likelihood.subs(residual)
    page.check("The slope in $u$, per unit of length.", unit * at_atom.diff(u), slope.subs(residual))
    page.check(
        r"The second derivative is negative only for $|z| < 1$, so every peak is that close to an item.",
        unit**2 * at_atom.diff(u, 2),
        bend.subs(residual),
    )
    page.emit(
        "derivatives",
        (z, rate),
        (likelihood, slope, bend),
        doc="The likelihood and two derivatives in the atom, in a unit of `rate` standard errors.",
    )
    blur, t = sp.symbols("b t", positive=True)
    rest = sp.sqrt(se**2 - blur**2)
    factor = se / (rest * blur * sp.sqrt(2 * sp.pi))
    centre, spread = u + (x - u) * blur**2 / se**2, rest * blur / se
    page.check(
        r"A likelihood is the convolution of two narrower ones, of widths $b$ and $\sqrt{\sigma^2 - b^2}$: "
        "their product at $t$ is the likelihood itself times a normal curve in $t$.",
        (x - t) ** 2 / rest**2 + (t - u) ** 2 / blur**2,
        (x - u) ** 2 / se**2 + (t - centre) ** 2 / spread**2,
    )
    page.check("This factor gives that curve an area of 1.", factor * spread * sp.sqrt(2 * sp.pi), 1)
    page.emit(
        "sharpened",
        (se, blur),
        (rest, factor),
        doc="The width left beside a blur, and the convolution's factor.",
    )
    v, lead, trail = sp.symbols("v lead trail", real=True)
    odds = sp.exp(lead * trail)
    page.check(
        "The likelihood ratio of two atoms squares no residual, so it holds far from both.",
        at_atom / at_atom.subs(u, v),
        odds.subs({lead: (u - v) / se, trail: ((x - u) + (x - v)) / (2 * se)}),
    )
    page.emit(
        "odds", (lead, trail), odds, doc="The ratio for atoms `lead` apart whose middle is `trail` below x."
    )
    return page
