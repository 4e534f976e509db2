"""The Bayes set under a normal prior (4.2 to 4.6), and the empirical Bayes sets built on it."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation


def derive() -> Derivation:
    page = Derivation("The Bayes confidence set and its empirical versions")
    k, p, n, h, r, tau, b = sp.symbols("k p n h r tau b", positive=True)
    w, g, d, q, S = sp.symbols("w g d q S", positive=True)
    x, theta, log_axes = sp.symbols("x theta log_axes", real=True)

    def normal(value: sp.Expr, variance: sp.Expr) -> sp.Expr:
        return sp.exp(-(value**2) / (2 * variance)) / sp.sqrt(2 * sp.pi * variance)

    shrinkage = tau**2 / (1 + tau**2)
    page.check(
        r"With $x \sim N(\theta, 1)$ and $\theta \sim N(0, \tau^2)$, Bayes' rule gives the posterior "
        r"$N(wx, w)$, $w = \tau^2/(1 + \tau^2)$, however the item was selected. In (4.3), $w = 1 - B$.",
        normal(x - theta, 1) * normal(theta, tau**2) / normal(x, 1 + tau**2),
        normal(theta - shrinkage * x, shrinkage),
    )
    density = (2 * sp.pi * g) ** (-k / 2) * sp.exp(-(d**2) / 2)
    page.say(
        r"Let $g$ be the geometric mean of the $k$ selected items' $w_j$, and "
        r"$d^2 = \sum_j (\theta_j - w_j x_j)^2 / w_j$. Their joint posterior density is",
        density,
    )
    (edge,) = sp.solve(sp.expand_log(sp.log(density / b)), d**2)
    page.check(
        r"The loss (4.1) is $b \cdot$ volume, less 1 if the set covers. Its posterior mean is least for the "
        r"set where the density is at least $b$ (4.2). The edge of that set is at the $d^2$ of (4.3):",
        density.subs(d**2, edge),
        b,
    )
    log_b = -(h**2) / 2 - k * sp.log(2 * sp.pi) / 2
    page.check(
        r"As $\tau \to \infty$, $g \to 1$, and the $b$ of (4.6) gives the naive ball of radius $h$.",
        edge.subs({g: 1, b: sp.exp(log_b)}),
        h**2,
    )
    semi_axis = sp.sqrt(w * (h**2 - n * sp.log(g)))
    page.check(
        "With that $b$, the square of the semi-axis along item $j$ is",
        w * edge.subs(b, sp.exp(log_b)),
        semi_axis.subs(n, k) ** 2,
    )
    page.say(
        r"Since $g \le 1$, the set holds the ellipsoid $d \le h$, of posterior probability $1 - \alpha$."
    )
    page.emit(
        "semi_axis",
        (w, g, n, h),
        semi_axis,
        doc="Semi-axis in standard errors. The Bayes set has n = k, and (4.18) has n = p.",
    )

    james_stein = 1 - (p - 2) / S
    page.check(
        r"The empirical sets estimate $w$ from $S = |x|^2$. Marginally $S (1 - w)$ is $\chi^2_p$, and the "
        r"mean of $(p - 2)/\chi^2_p$ is 1, so the James-Stein factor $1 - (p - 2)/S$ is unbiased for $w$.",
        (p - 2) * sp.integrate(S ** (n - 1) * sp.exp(-S / 2), (S, 0, sp.oo)).subs(n, p / 2 - 1),
        2 ** (p / 2) * sp.gamma(p / 2),
    )
    page.emit(
        "casella_hwang_floor",
        (p, h),
        james_stein.subs(S, h**2),
        doc="The least factor in the radius of (4.18): the James-Stein factor at |x| = h.",
    )
    page.emit(
        "qiu_hwang_floor",
        (p, q),
        1 - q / (p - 2),
        doc="The least factor in Qiu and Hwang's interval; q is the lower alpha quantile of chi^2_p.",
    )

    log_ball = k * sp.log(sp.pi) / 2 - sp.loggamma(k / 2 + 1)
    page.check(
        r"Integrating $e^{-|z|^2}$ over shells gives $\pi^{k/2}$, which fixes the unit ball's volume (4.4).",
        sp.exp(log_ball.replace(sp.loggamma, lambda z: sp.log(sp.gamma(z))))
        * sp.integrate(k * r ** (k - 1) * sp.exp(-(r**2)), (r, 0, sp.oo)),
        sp.pi ** (k / 2),
    )
    page.emit(
        "log_volume",
        (k, log_axes),
        log_ball + log_axes,
        doc="Log volume of an ellipsoid, from the sum of the logs of its k semi-axes.",
        atol=1e-11,
    )
    page.emit("log_volume_price", (k, h), log_b, doc="Log of the constant b in the loss (4.1), from (4.6).")
    return page
