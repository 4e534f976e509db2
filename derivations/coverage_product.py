"""The product over the means that collects the terms of (3.7), one factor at a time."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation

u, v = sp.symbols("u v", real=True)
above, at = sp.symbols("A T")
log_below = sp.Symbol("b", real=True)


def one_mean(page: Derivation) -> None:
    """The step that multiplies by one factor."""
    f0, f1, g0, g1 = sp.symbols("f_0 f_1 g_0 g_1")
    below = sp.Symbol("B", positive=True)
    page.say(
        r"Let one observation weigh $B$ below the threshold, $A$ above it and $T$ at it. Mark those above by "
        r"$u$ and the one at the threshold by $v$. Each mean then contributes the factor",
        factor := below + u * above + v * at,
    )
    page.say(
        r"and the integrand is the coefficient of $u^{k-1} v$ in the product of the factors. In the product "
        r"so far let $u^n$ and $u^{n-1}$ have the coefficients $f_0$ and $f_1$ without $v$, and $g_0$ and "
        r"$g_1$ with it. No others reach $u^n$, so take $n = 1$ and multiply the next factor into",
        so_far := f1 + u * f0 + v * (g1 + u * g0),
    )
    product = so_far * factor
    page.emit(
        "include_mean",
        (f0, f1, g0, g1, below, above, at),
        (f0 * below + f1 * above, g0 * below + g1 * above + f0 * at),
        equals=(
            sp.Subs(sp.Derivative(product, u), (u, v), (0, 0)),
            sp.Subs(sp.Derivative(product, u, v), (u, v), (0, 0)),
        ),
        doc="The coefficients of u^n and u^n v after one more factor.",
    )


def many_means(page: Derivation) -> None:
    """Equal means, the odds behind the power sums, and the degrees that can be left out."""
    n, i = sp.symbols("n i", integer=True, nonnegative=True)
    ways, log_above = sp.Symbol("ell", real=True), sp.Symbol("a")
    page.say(
        r"Equal means share a factor. With $B = e^b$, $A = e^a$ and $\binom{n}{i} = e^\ell$, the binomial "
        r"theorem gives the coefficient of $u^i$ in $(B + uA)^n$. Its parts cancel before they overflow."
    )
    page.emit(
        "binomial_term",
        (ways, n, i, log_below, log_above),
        sp.exp(ways + (n - i) * log_below + i * log_above),
        equals=sp.exp(ways) * sp.exp(log_below) ** n * (sp.exp(log_above) / sp.exp(log_below)) ** i,
        doc="The coefficient of u^i in (exp(b) + u exp(a))^n, where ell = log C(n, i).",
    )
    log_factor = sp.log(sp.exp(log_below) + u * above + v * at)
    scale = sp.Symbol("c", positive=True)
    page.say("The power sums are those of the odds, the first coefficients of a factor's logarithm.")
    page.emit(
        "odds",
        (log_below, above, at),
        (above * scale, at * scale),
        equals=tuple(sp.Subs(sp.Derivative(log_factor.subs(y, 0), x), x, 0) for x, y in ((u, v), (v, u))),
        doc="The weights above and at the threshold, over the weight exp(b) below it.",
        where={scale: sp.exp(-log_below)},
    )

    mean, depth = sp.symbols("m L", positive=True)
    excess = sp.Symbol("x", positive=True)
    root = depth / 3 + sp.sqrt(depth * (depth + 18 * mean)) / 3
    page.check(
        r"If $m$ observations are expected above the threshold, Bernstein's inequality bounds the chance "
        r"of $m + x$ or more by $\exp(-x^2/(2m + 2x/3))$. Higher powers of $u$ are left out, from the $x$ at "
        r"which that exponent is $-L$:",
        sp.Subs(excess**2 / (2 * mean + 2 * excess / 3), excess, root),
        depth,
    )
    page.emit(
        "most_above",
        (mean, depth),
        mean + root,
        equals=mean + depth / 3 + sp.sqrt((depth / 3) ** 2 + 2 * mean * depth),
        doc="A count that a sum of independent indicators with mean m passes with probability below exp(-L).",
    )


def derive() -> Derivation:
    page = Derivation("The product over the means")
    one_mean(page)
    many_means(page)
    return page
