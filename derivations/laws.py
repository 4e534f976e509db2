"""Limits for means of skewed samples, for paired 0/1 scores and for ratios."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

t, u, r, x, y = sp.symbols("t u r x y", real=True)
a, b, c = sp.symbols("a b c", positive=True)


def skewed_means(page: Derivation) -> None:
    """Hall's (1992) transformation, solved for the limit."""
    page.say(
        r"**Skewed samples.** Let a mean lie $x$ estimated standard errors below its expectation, and let "
        r"$a$ be its skewness: that of one observation over $\sqrt n$. A sample that misses the long tail "
        r"has both a low mean and a small error, so $x$ is skewed. Hall's (1992) transformation removes "
        r"that to first order:",
        hall := x - a * x**2 / 3 + a**2 * x**3 / 27 - a / 6,
    )
    page.check("It never falls, so it has one inverse.", sp.Derivative(hall, x), (1 - a * x / 3) ** 2)
    page.check(
        r"Put $x = 3(1 - r)/a$. It equals a quantile $t$ where $r^3 = 1 - a(t + a/6)$, since it is",
        sp.Subs(hall, x, 3 * (1 - r) / a),
        (1 - r**3) / a - a / 6,
    )
    page.say(
        "With $u = t + a/6$, dividing by $1 - r^3 = au$ removes the cancellation at small $a$.",
        3 * u / (1 + r + r**2),
    )
    cube = 1 - a * (t + a / 6)
    root = sp.Piecewise((cube ** sp.Rational(1, 3), cube >= 0), (-((-cube) ** sp.Rational(1, 3)), True))
    page.emit(
        "hall_limit",
        (t, a),
        3 * u / (1 + r + r**2),
        equals=3 * (1 - root) / a,
        where={u: t + a / 6, r: root},
        doc="The x at which Hall's transformation for the skewness a equals t.",
    )
    page.say(
        "The divisor is least at $r = -1/2$, where $x = 4u$. Up to there, more skewness moves the limit "
        "further out. That skewness is the positive root of $a(t + a/6) = 9/8$."
    )
    root = 3 * (sp.sqrt(t**2 + sp.Rational(3, 4)) - t)
    page.check("It solves the equation:", sp.Subs(a * (t + a / 6), a, root), sp.Rational(9, 8))
    page.emit(
        "hall_peak",
        (t,),
        9 / (4 * (t + sp.sqrt(t**2 + sp.Rational(3, 4)))),
        equals=root,
        doc="The skewness up to which the limit at t >= 0 moves outward.",
    )


def paired_scores(page: Derivation) -> None:
    """Newcombe's rule with the correlation of two shares of one sample."""
    page.say(
        r"**Paired 0/1 scores.** One item alone is right on a share $b$ of the questions, and the other "
        r"alone on a share $c$. The difference of their rates is $b - c$. No question counts for both, so "
        r"the two shares have the covariance $-bc$ per question. Let their limits lie $x$ and $y$ away. "
        r"These distances add as standard errors with that correlation do.",
        vector := sp.Matrix([x / sp.sqrt(b * (1 - b)), -y / sp.sqrt(c * (1 - c))]),
    )
    covariance = sp.Matrix([[b * (1 - b), -b * c], [-b * c, c * (1 - c)]])
    page.emit(
        "paired_square",
        (x, y, b, c),
        x**2 + y**2 + 2 * x * y * sp.sqrt(b * c / ((1 - b) * (1 - c))),
        equals=(vector.T * covariance * vector)[0],
        assume=[b < 1, c < 1],
        doc="The squared distance to a limit of b - c, from the distances x and y of the shares b and c.",
    )


def ratios(page: Derivation) -> None:
    """Fieller's limit, which also gives Paulson's quantile of a beta distribution."""
    below, above = sp.symbols("a b", nonnegative=True)
    page.say(
        r"**Ratios.** Two means are both 1 in their own units. The first has its lower limit $a$ away, the "
        r"second its upper limit $b$ away, and their correlation is $r$. A ratio $x$ is at its "
        r"limit when the "
        r"first less $x$ times the second is just significant (Fieller):",
        equation := (1 - x) ** 2 - (below**2 - 2 * r * below * above * x + above**2 * x**2),
    )
    linear = 1 - r * below * above
    root = sp.sqrt(linear**2 - (1 - below**2) * (1 - above**2))
    page.check(
        "That is a quadratic, whose lesser root is the limit.",
        equation,
        (1 - above**2) * x**2 - 2 * linear * x + 1 - below**2,
    )
    square = (below - r * above) ** 2 + (1 - r**2) * (1 - below**2) * above**2
    page.emit(
        "fieller",
        (below, above, r),
        (1 - below**2) / (linear + sp.sqrt(square)),
        equals=(1 - below**2) / (linear + root),
        assume=[below < 1, r <= 1, r >= -1],
        doc=(
            "The lower limit of a ratio over its observed value, as the product of the roots over the "
            "greater."
        ),
    )


def derive() -> Derivation:
    page = Derivation("Errors that are not normal")
    skewed_means(page)
    paired_scores(page)
    ratios(page)
    return page
