"""The likelihood of a mixture of normal means, and the certificate of its maximum."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

from .normal_tail import phi


def derive() -> Derivation:
    page = Derivation("The nonparametric maximum likelihood prior")
    x, u, v, z, t, lead, trail = sp.symbols("x u v z t a c", real=True)
    se, unit, rate, f, g, mix, blur, rest = sp.symbols("sigma h kappa f g epsilon b r", positive=True)
    likelihood = page.define(
        r"Up to a factor that no prior changes, an item's likelihood at an atom $u$ is this. Its density $f$ "
        r"is the mean of it under the prior.",
        "L",
        (x, u, se),
        phi((x - u) / se) / phi(0),
    )
    at_atom, curve = likelihood(x, u, se), sp.exp(-(z**2) / 2)
    page.emit(
        "likelihood",
        (z,),
        curve,
        equals=at_atom,
        given={z: (x - u) / se},
        doc="The normal likelihood, scaled to a peak of 1.",
    )
    page.check(
        "Moving towards a prior with density $g$ changes the log-likelihood at the rate $g/f - 1$. The "
        "log-likelihood is concave, so no prior gains more than the mean of that over the items. The best "
        "$g$ is a single atom, which makes the largest mean likelihood ratio, less 1, a bound: the gap.",
        sp.Subs(sp.Derivative(sp.log((1 - mix) * f + mix * g), mix), mix, 0),
        g / f - 1,
    )
    page.say(r"The second derivative is negative only for $|z| < 1$, so every peak is that close to an item.")
    page.emit(
        "derivatives",
        (z, rate),
        (curve, rate * z * curve, rate**2 * (z**2 - 1) * curve),
        equals=(at_atom, unit * sp.Derivative(at_atom, u), unit**2 * sp.Derivative(at_atom, u, 2)),
        given={z: (x - u) / se, rate: unit / se},
        doc="The likelihood and two derivatives in the atom, in a unit of kappa standard errors.",
    )

    page.say("A likelihood is a multiple of the convolution of two narrower ones, of widths $b$ and $r$.")
    width = sp.sqrt(se**2 - blur**2)
    convolution = sp.Integral(likelihood(x, t, rest) * likelihood(t, u, blur), (t, -sp.oo, sp.oo))
    page.emit(
        "sharpened",
        (se, blur),
        (width, se / (width * blur * sp.sqrt(2 * sp.pi))),
        equals=(rest, at_atom / convolution),
        given={se: sp.sqrt(rest**2 + blur**2)},
        assume=se > blur,
        doc="The width left beside a blur, and the convolution's factor.",
    )
    page.say("The likelihood ratio of two atoms squares no residual, so it holds far from both.")
    page.emit(
        "odds",
        (lead, trail),
        sp.exp(lead * trail),
        equals=at_atom / likelihood(x, v, se),
        given={lead: (u - v) / se, trail: (x - (u + v) / 2) / se},
        doc="The ratio for atoms a standard errors apart, whose middle is c below x.",
    )
    return page
