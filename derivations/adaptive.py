"""The chance of a miss and the budget that an adaptive interval weighs it against."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import ndtr

z, u, v, x, a, b, t, c, r, sign, margin = sp.symbols("z u v x a b t c r sigma D", real=True)
d, s, w, alpha, gamma = sp.symbols("d s w alpha gamma", positive=True)


def density(value: sp.Expr) -> sp.Expr:
    return sp.exp(-(value**2) / 2) / sp.sqrt(2 * sp.pi)


def mass(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    return sp.Integral(density(t), (t, low, high))


def steps(page: Derivation) -> None:
    """The expectation of a step function, over all errors or over those as large as the observed one."""
    page.say(
        r"A candidate mean lies $d$ standard errors below the observed value, and the item's error is a "
        r"standard normal $Z$. Along the item's line, its share of $\alpha$ and the weight of a miss are "
        r"step functions of $Z$. Each is its value at $Z = 0$ plus, for each end $z$ of sign $\sigma$, the "
        r"jump there times $\sigma$ on the ray $\sigma Z > \sigma z$. So only tails are added, and none is "
        r"taken from 1. A miss also needs $|Z| \ge d$."
    )
    both = mass(-sp.oo, -d) + mass(d, sp.oo)
    page.emit(
        "both_tails",
        (d,),
        (2 * ndtr(-d), -2 * density(d)),
        equals=(both, sp.Derivative(both, d)),
        doc="P(|Z| >= d), and its derivative.",
    )
    page.say(r"An end at $u$ from the observed value has $z = u + d$, so it moves with $d$.")
    ray, tail = sign * mass(sign * (u + d), sp.oo), sign * mass(d, sp.oo)
    page.emit(
        "end_term",
        (u, sign, d),
        (
            sp.Piecewise((a, v > d), (sign * ndtr(-d), True)),
            sp.Piecewise((b, v > d), (-sign * density(d), True)),
            a,
            b,
        ),
        equals=(
            sp.Piecewise((ray, sign * (u + d) > d), (tail, True)),
            sp.Piecewise((sp.Derivative(ray, d), sign * (u + d) > d), (sp.Derivative(tail, d), True)),
            ray,
            sp.Derivative(ray, d),
        ),
        where={v: sign * (u + d), a: sign * ndtr(-v), b: -(sign**2) * density(v)},
        doc="An end's term in the miss and its derivative in d, and the same in the share.",
    )


def contenders(page: Derivation) -> None:
    """The part of the reserve that goes to one of the k largest of independent items."""
    page.say(
        r"**Contenders.** An item at $x$ with error $s$ that is not picked shares the reserve in proportion "
        r"to its chance of coming within $D$ standard errors of the last one picked, at $v$."
    )
    page.emit(
        "contention",
        (x, v, s, margin),
        ndtr((x - v) / s + margin),
        equals=sp.Integral(density((t - x) / s) / s, (t, v - margin * s, sp.oo)),
        doc="Phi((x - v)/s + D).",
    )
    page.check(
        r"Averaged over the item's own error, $\Phi(c + Z)$ is $\Phi(c/\sqrt 2)$: both vanish at $c = "
        r"-\infty$, and their derivatives agree.",
        sp.Integral(density(c + t) * density(t), (t, -sp.oo, sp.oo)),
        sp.Derivative(ndtr(c / sp.sqrt(2)), c),
    )
    page.say(r"That term, and each step at which the contenders are counted again, has this form in $d$.")
    term = w * mass(-sp.oo, c + r * d)
    page.emit(
        "reserve_term",
        (d, w, c, r),
        (w * ndtr(c + r * d), w * r * density(c + r * d)),
        equals=(term, sp.Derivative(term, d)),
        doc="w Phi(c + r d), and its derivative in d.",
    )


def acceptance(page: Derivation) -> None:
    """The equation whose outermost root is a limit."""
    m, f, g = sp.symbols("m f g", positive=True)
    m_1, f_1, g_1 = sp.symbols("m_1 f_1 g_1", real=True)
    page.say(
        r"**Acceptance.** The budget is $\gamma f + (1 - \gamma) g$, for the expected share $f$ among the "
        r"picked and the part $g$ of the reserve. A mean is accepted if its miss $m$ is at least $\alpha$ "
        r"times that. Subscripts mark derivatives in $d$."
    )
    moved = sp.log(alpha * (gamma * (f + f_1 * t) + (1 - gamma) * (g + g_1 * t))) - sp.log(m + m_1 * t)
    page.emit(
        "excess",
        (m, m_1, f, f_1, g, g_1, gamma, alpha),
        (sp.log(alpha * w / m), (gamma * f_1 + (1 - gamma) * g_1) / w - m_1 / m),
        equals=(moved.subs(t, 0), sp.Subs(sp.Derivative(moved, t), t, 0)),
        where={w: gamma * f + (1 - gamma) * g},
        assume=gamma < 1,
        doc="log(alpha budget / miss), and its derivative in d.",
    )


def derive() -> Derivation:
    page = Derivation("Adaptive intervals")
    steps(page)
    contenders(page)
    acceptance(page)
    return page
