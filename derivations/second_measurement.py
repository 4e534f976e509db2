"""A second measurement of the selected items: another outcome, or a follow-up."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, log_ndtr

from .normal_tail import density as phi

t, v, w, g, m, r = sp.symbols("t v w g m r", real=True)
a, b, c, h, k, s = sp.symbols("a b c h k s", positive=True)


def outcome(page: Derivation) -> None:
    """The line through another outcome, and its total."""
    page.say(
        r"**Another outcome.** The standardised errors $V$ of the value that is selected on and $W$ "
        r"of the outcome "
        r"have the correlation $r$, and $s^2 = 1 - r^2$."
    )
    page.check(
        (
            r"$V - rW$ is independent of $W$, so along the line through the outcome $V$ moves by $r$ "
            r"for each unit."
        ),
        phi(v) * phi((w - r * v) / sp.sqrt(1 - r**2)),
        phi(w) * phi((v - r * w) / sp.sqrt(1 - r**2)),
        assume=[r < 1, r > -1],
    )
    page.check(
        (
            r"Given $V$, the outcome's error is $rV$ on average. So selection biases its total by $r$ "
            r"times as much."
        ),
        sp.Integral(w * phi((w - r * v) / s) / s, (w, -sp.oo, sp.oo)),
        r * v,
    )


def stages(page: Derivation) -> None:
    """The mean of two stages, whose weights were planned."""
    page.say(
        r"**A follow-up.** In units of the first standard error, the second is $a$ and was planned "
        r"to be $b$. The "
        r"two standardised errors are added with weights that the plan fixes, so their sum is "
        r"standard normal "
        r"whatever $a$ turns out to be. That sum is the standardised error of a weighted mean of "
        r"the two values."
    )
    first, second = b / sp.sqrt(1 + b**2), 1 / sp.sqrt(1 + b**2)
    share, se = 1 / (1 + a * b), a * sp.sqrt(1 + b**2) / (1 + a * b)
    page.check(
        "With the values $v$ and $w$ and the mean $t$:",
        first * (v - t) + second * (w - t) / a,
        (v + share * (w - v) - t) / se,
    )
    page.emit(
        "two_stages",
        (a, b),
        (first, second, share, se),
        equals=(
            1 / sp.sqrt(1 + b**-2),
            sp.sqrt(1 - first**2),
            (second / a) / (first + second / a),
            1 / (first + second / a),
        ),
        doc=(
            "The weights of the two standardised errors, the second value's share in the mean, and its "
            "standard error."
        ),
    )
    page.say(
        r"Given that sum, the first error is normal with the standard deviation $s$, the second "
        r"weight. If selection "
        r"gives it the standardised mean $m$, then the follow-up, which alone is unbiased, has this "
        r"expectation, in "
        r"standard errors from the mean of both (Cohen and Sackrowitz). The first weight is $c$."
    )
    page.emit(
        "unbiased_shift",
        (m, c, s),
        -m * c / s,
        equals=sp.Integral(-c * t / s**2 * phi(t / s - m) / s, (t, -sp.oo, sp.oo)),
        doc="The unbiased estimate less the mean of both stages, in standard errors of that mean.",
    )


def corner(page: Derivation) -> None:
    """The chance that two correlated errors both pass their levels, by Owen's T."""
    page.say(
        r"The chance that $V > h$ and $Z > k$, at the correlation $r$, is $(Q(h) + Q(k))/2 - T(h, "
        r"a) - T(k, b)$ (Owen "
        r"1956). Rotated to independent errors the region is a wedge, which the ray through its "
        r"corner cuts in two. "
        r"Each part is $Q/2 - T$, where the slope is the corner's distance along a side over that "
        r"side's from 0."
    )
    page.check(
        "Both sides put the corner equally far from 0.",
        h**2 + ((k - r * h) / sp.sqrt(1 - r**2)) ** 2,
        k**2 + ((h - r * k) / sp.sqrt(1 - r**2)) ** 2,
        assume=[r < 1, r > -1],
    )
    page.emit(
        "owen_slopes",
        (h, k, r, s),
        ((k / h - r) / s, (h / k - r) / s),
        equals=((k - r * h) / s / h, (h - r * k) / s / k),
        doc="The slopes a and b, where s = sqrt(1 - r^2).",
    )


def update(page: Derivation) -> None:
    """A normal component of a posterior, updated by the follow-up."""
    spread = sp.Symbol("s", nonnegative=True)
    page.say(
        r"In its own standard errors, the follow-up lies $g$ below the centre of a normal component "
        r"of the first "
        r"posterior, whose standard deviation is $s$."
    )
    mass, moment = (
        sp.Integral((g + spread * t) ** j * phi(g + spread * t) * phi(t), (t, -sp.oo, sp.oo))
        for j in range(2)
    )
    page.emit(
        "log_evidence",
        (g, spread),
        -(g**2 / (1 + spread**2) + sp.log(1 + spread**2)) / 2,
        equals=sp.log(sp.sqrt(2 * sp.pi) * mass),
        doc="The logarithm of the follow-up's density under the component, up to a constant.",
    )
    page.emit(
        "pull",
        (g, spread),
        g / (1 + spread**2),
        equals=moment / mass,
        doc="The posterior mean less the follow-up.",
    )


def planning(page: Derivation) -> None:
    """Bechhofer's probability of a correct selection."""
    page.say(
        r"**Planning.** The best of $p$ is ahead of all the others by $g$ standard errors. Given "
        r"its own error $t$, it "
        r"loses unless each of the $k = p - 1$ others is below $t + g$ (Bechhofer 1954)."
    )
    page.emit(
        "losing",
        (t, g, k),
        -phi(t) * expm1(k * log_ndtr(t + g)),
        equals=phi(t) * (1 - sp.Integral(phi(v), (v, -sp.oo, t + g)) ** k),
        doc="The density of the best item's error at t, times the chance that it then loses.",
    )


def derive() -> Derivation:
    page = Derivation("After the choice")
    outcome(page)
    stages(page)
    corner(page)
    update(page)
    planning(page)
    return page
