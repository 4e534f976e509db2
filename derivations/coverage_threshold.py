"""The law of a sum of the k largest squared errors, through the density of the k-th largest."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import erfcx, log1p, log_ndtr, ndtr, switch

from .coverage_means import STRETCH, above, q, s
from .normal_tail import phi

t = sp.Symbol("t", real=True)
p, k, a, i, j = sp.symbols("p k a i j", positive=True)
Q = sp.Symbol("Q", positive=True)


def log_within(x: sp.Expr) -> sp.Expr:
    """log P(|Z| < x), to full relative accuracy on both sides."""
    y = x / sp.sqrt(2)
    return switch((sp.log(sp.erf(y)), x < 1), (log1p(-sp.erfc(y)), True))


def ways(count: sp.Expr) -> sp.Expr:
    """The weight of the choices of the top k that hold `count` two-sided terms."""
    return 2**count * sp.binomial(a, count) * sp.binomial(p - a, k - count)


def rest(tail: sp.Expr) -> sp.Expr:
    """The probability that the p - k others lie below the threshold, when i of the top k are two-sided."""
    return (1 - 2 * tail) ** (a - i) * (1 - tail) ** (p - a - k + i)


def threshold(page: Derivation) -> None:
    """The density of the k-th largest."""
    page.say(
        r"Take $a$ terms $|Z|$ and $p - a$ terms $Z$, and let $D$ be the sum of the squares of the $k$ "
        r"largest. With $a = k$ it is the matching bound, with $a = p$ the bound for any selection, and "
        r"with $a = 0$ the squared error at equal means. Let $Q = 1 - \Phi(t)$. Above a threshold $t > 0$ a "
        r"two-sided term has twice the density of a one-sided one. If $i$ of the top $k$ are two-sided, the "
        r"choices weigh",
        ways(i),
    )
    page.say("and the others lie below $t$ with the probability", rest(Q))
    page.say(
        r"Let $R(t)$ be the sum over $i$ of the product of the two. One of the $k$ is at $t$ and the others "
        r"are above it, so the threshold has the density $k\,\varphi(t)\,Q^{k-1} R(t)$."
    )
    counts = dict(zip((p, k, a, i), sp.symbols("p n a i", integer=True, nonnegative=True), strict=True))
    size, n, both, index = counts.values()
    T = page.define(
        "To prove this, take the probability that exactly $n$ terms exceed $t$, of which $i$ are two-sided,",
        "T",
        (n, index, Q, size, both),
        (Q**k * ways(i) * rest(Q)).subs(counts),
    )
    now, two, one = (T(n + more, index + sided, Q, size, both) for more, sided in ((0, 0), (1, 1), (1, 0)))
    page.check(
        "As $Q$ grows, a term of either kind crosses the threshold.",
        Q * sp.Derivative(now, Q),
        n * now - (index + 1) * two - (n + 1 - index) * one,
        assume=[both <= size, sp.S.Half > Q],
    )
    U, N, top = sp.Function("U"), sp.Function("N"), sp.Symbol("k", integer=True, positive=True)
    page.check(
        r"Let $N(n)$ be the sum of $T(n, i)$ over $i$. With $U(i) = T(n + 1, i)$, the last two parts sum to "
        r"$(n + 1)\,N(n + 1)$.",
        sp.Sum((index + 1) * U(index + 1) + (n + 1 - index) * U(index), (index, 0, n)),
        (n + 1) * sp.Sum(U(index), (index, 0, n + 1)),
    )
    page.check(
        r"So the probability that fewer than $k$ exceed $t$ has the slope $-k\,N(k)/Q = -k\,Q^{k-1} R(t)$ in "
        r"$Q$, for all $p$, $k$ and $a$. And $Q$ has the slope $-\varphi(t)$.",
        sp.Sum(n * N(n) - (n + 1) * N(n + 1), (n, 0, top - 1)),
        -top * N(top),
    )


def others(page: Derivation) -> None:
    """The factors of R(t), in logarithms."""
    page.say("Binomial coefficients of a large $p$ lose digits in logarithms, but their ratios are plain.")
    page.emit(
        "log_ways_ratio",
        (i, p, k, a),
        sp.log(2 * (a - i) * (k - i) / ((i + 1) * (p - a - k + i + 1))),
        equals=sp.log(ways(i + 1) / ways(i)),
        doc="The log of the ratio of successive weights.",
        assume=a <= p,
    )
    w, b = sp.symbols("w b", real=True)
    level = sp.Symbol("t", positive=True)
    logs, below = {w: log_within(level), b: log_ndtr(level)}, rest(ndtr(-level))
    page.emit(
        "log_rest",
        (level, i, p, k, a),
        (a - i) * w + (p - a - k + i) * b,
        equals=sp.log(below),
        doc="The log probability that the p - k others lie below t.",
        where=logs,
    )
    page.emit(
        "log_rest_ratio",
        (level,),
        b - w,
        equals=sp.log(below.subs(i, i + 1) / below),
        doc="Its change from i to i + 1.",
        where=logs,
    )
    page.emit(
        "log_signed_rest",
        (t, p, k),
        (p - k) * b,
        equals=sp.log(rest(ndtr(-t)).subs({a: 0, i: 0})),
        doc="The same without two-sided terms, where t may be negative.",
        where={b: log_ndtr(t)},
    )


def top(page: Derivation) -> None:
    """The factor of the k largest in the transform."""
    beyond = page.define(r"In $E\,e^{-sD}$, a term above $t$ has the weight", "A", (t, s), above(t, STRETCH))
    falling = t**2 * (s + sp.S.Half) + sp.log(STRETCH)
    log_beyond = page.define(
        "For a complex $s$, this branch of its logarithm does not jump:",
        "Lambda",
        (t, s),
        sp.log(beyond(t, s) * STRETCH * sp.exp(t**2 * (s + sp.S.Half))) - falling,
    )
    page.check("It is a logarithm of $A$.", sp.exp(log_beyond(t, s)), beyond(t, s))
    page.say(
        r"One of the top $k$ is at $t$, the others are above it, and each of $j$ more means at infinity "
        r"weighs $1/\sqrt{1 + 2s}$. The transform is the integral of $k R(t)$ times their product. The "
        r"scaled error function keeps it from underflow."
    )
    tail, stretch = sp.symbols("tau kappa")
    page.emit(
        "log_top",
        (t, s, k, j),
        (k - 1) * tail - (k - 1 + j) * stretch - k * t**2 * (s + sp.S.Half) - sp.log(2 * sp.pi) / 2,
        equals=sp.log(phi(t)) - s * t**2 + (k - 1) * log_beyond(t, s) - j * sp.log(STRETCH),
        doc="The log of the weight of the top k and j leaders.",
        where={q: STRETCH, stretch: sp.log(q), tail: sp.log(erfcx(t * q / sp.sqrt(2)) / 2)},
    )


def derive() -> Derivation:
    page = Derivation("A sum of the largest squared errors")
    threshold(page)
    others(page)
    top(page)
    return page
