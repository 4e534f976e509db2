"""The law of a sum of the k largest squared errors, through the density of the k-th largest."""

import sympy as sp

from derivations.coverage_means import STRETCH, above, q, s
from derivations.normal_tail import density as phi
from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import erfcx, log1p, log_ndtr, ndtr, switch

t = sp.Symbol("t", real=True)
p, k, a, i, j = sp.symbols("p k a i j", positive=True)
Q = sp.Symbol("Q", positive=True)
# The cases (p, k, a) in which the density is held against the distribution of the number of exceedances.
CASES = ((5, 2, 2), (7, 4, 4), (5, 3, 5), (6, 3, 0))


def log_within(x: sp.Expr) -> sp.Expr:
    """log P(|Z| < x), to full relative accuracy on both sides."""
    y = x / sp.sqrt(2)
    return switch((sp.log(sp.erf(y)), x < 1), (log1p(-sp.erfc(y)), True))


def ways(count: sp.Expr) -> sp.Expr:
    """The weight of the choices of the top k that hold `count` two-sided terms."""
    return 2**count * sp.binomial(a, count) * sp.binomial(p - a, k - count)


def rest(within: sp.Expr, below: sp.Expr) -> sp.Expr:
    """The probability that the p - k others lie below the threshold, when i of the top k are two-sided."""
    return within ** (a - i) * below ** (p - a - k + i)


def derive() -> Derivation:
    page = Derivation("A sum of the largest squared errors")
    page.say(
        r"Take $a$ terms $|Z|$ and $p - a$ terms $Z$, and let $D$ be the sum of the squares of the $k$ "
        r"largest. With $a = k$ it is the matching bound, with $a = p$ the bound for any selection, and "
        r"with $a = 0$ the squared error at equal means. Let $Q = 1 - \Phi(t)$. Above a threshold $t > 0$ a "
        r"two-sided term has twice the density of a one-sided one. If $i$ of the top $k$ are two-sided, the "
        r"choices weigh",
        ways(i),
    )
    page.say("and the others lie below $t$ with the probability", rest(1 - 2 * Q, 1 - Q))
    page.say(
        r"Let $R(t)$ be the sum over $i$ of the product of the two. One of the $k$ is at $t$ and the others "
        r"are above it, so the threshold has the density $k\,\varphi(t)\,Q^{k-1} R(t)$."
    )
    u = sp.Symbol("u")
    for case in CASES:
        values = dict(zip((p, k, a), case, strict=True))
        term = k * Q ** (k - 1) * ways(i) * rest(1 - 2 * Q, 1 - Q)
        density = sum(term.subs({**values, i: count}) for count in range(case[1] + 1))
        counts = sp.Poly(((1 - 2 * Q + 2 * Q * u) ** a * (1 - Q + Q * u) ** (p - a)).subs(values), u)
        fewer = sum(counts.coeff_monomial(u**n) for n in range(case[1]))
        page.check(
            f"For $(p, k, a) = {case}$ it is the slope of the probability that fewer than $k$ exceed $t$.",
            density,
            -sp.diff(fewer, Q),
        )

    ratio = 2 * (a - i) * (k - i) / ((i + 1) * (p - a - k + i + 1))
    page.check(
        "Binomial coefficients of a large $p$ lose digits in logarithms, but their ratios are plain.",
        ways(i + 1) / ways(i),
        ratio,
    )
    page.emit("log_ways_ratio", (i, p, k, a), sp.log(ratio), doc="log of ways(i + 1) / ways(i).")

    w, b = sp.symbols("w b", real=True)
    logs = {w: log_within(t), b: log_ndtr(t)}
    log_rest = (a - i) * w + (p - a - k + i) * b
    page.check(
        r"Powers are taken in logarithms. Let $b = \log\Phi(t)$, and let $w$ be",
        logs[w],
        sp.log(1 - 2 * ndtr(-t)),
    )
    page.check(
        "Then the others lie below $t$ with the probability", sp.exp(log_rest), rest(sp.exp(w), sp.exp(b))
    )
    page.emit("log_rest", (t, i, p, k, a), log_rest, doc="log P(the p - k others lie below t).", where=logs)
    page.emit(
        "log_rest_ratio",
        (t,),
        sp.expand(log_rest.subs(i, i + 1) - log_rest),
        doc="The change of log_rest from i to i + 1.",
        where=logs,
    )
    page.emit(
        "log_signed_rest",
        (t, p, k),
        log_rest.subs({a: 0, i: 0}),
        doc="log_rest without two-sided terms, where t may be negative.",
        where={b: logs[b]},
    )

    page.say(
        r"In $E\,e^{-sD}$ the top $k$ weigh as below, with $j$ more means at infinity. The transform is the "
        r"integral of $k R(t)$ times this. The scaled function erfcx keeps it from underflow.",
        top := phi(t) * sp.exp(-s * t**2) * above(t, q) ** (k - 1) / q**j,
    )
    tail, stretch = sp.symbols("tau kappa", real=True)
    steps = {q: STRETCH, stretch: sp.log(q), tail: sp.log(erfcx(t * q / sp.sqrt(2)) / 2)}
    log_top = (k - 1) * tail - (k - 1 + j) * stretch - k * t**2 * (s + sp.S.Half) - sp.log(2 * sp.pi) / 2
    log_above = tail - stretch - t**2 * (s + sp.S.Half)
    page.check(
        r"With $\kappa = \log q$ and $e^\tau = \operatorname{erfcx}(tq/\sqrt{2})/2$, one weight above $t$ is",
        sp.exp(log_above.subs(steps).subs(q, STRETCH)),
        above(t, STRETCH),
    )
    page.check(
        "and the logarithm of the whole product is",
        log_top,
        (k - 1) * log_above - j * stretch + sp.expand_log(sp.log(top.subs({k: 1, j: 0})), force=True),
    )
    page.emit(
        "log_top", (t, s, k, j), log_top, doc="log of the weight of the top k and j leaders.", where=steps
    )
    return page
