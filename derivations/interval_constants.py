"""The probabilities that fix the constants of the intervals."""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, log1p, log_ndtr, ndtr

c, d, r, w, gap, rate = sp.symbols("c d r w gap rate", real=True)
p, k, se, own, loading = sp.symbols("p k se own loading", positive=True)
below, odds, within, total = sp.symbols("log_below log_ratio log_within log_total", real=True)

Steps = dict[sp.Symbol, sp.Expr]
WITHIN: Steps = {below: log_ndtr(c), odds: log_ndtr(-d) - below, within: below + log1p(-sp.exp(odds))}


def density(x: sp.Expr, log_factor: sp.Expr = sp.S.Zero) -> sp.Expr:
    """The normal density times exp(log_factor)."""
    return sp.exp(log_factor - x**2 / 2) / sp.sqrt(2 * sp.pi)


def unfold(expr: sp.Expr, steps: Steps) -> sp.Expr:
    """Replace each named step by its definition."""
    return expr.subs(list(reversed(steps.items())))


def emit_miss(page: Derivation, name: str, doc: str, steps: Steps, miss: sp.Expr, *gains: sp.Expr) -> None:
    """Check and emit a probability of missing, with the rates at which c and d reduce it."""
    for variable, gain in zip((c, d), gains, strict=True):
        page.check(
            f"The probability of a miss falls with ${variable}$ at the rate",
            -unfold(miss, steps).diff(variable),
            unfold(gain, steps),
        )
    page.emit(
        name, (c, d, p, k), (miss, *gains), doc=f"{doc}, and its rates of decrease in c and d.", where=steps
    )


def fixed_widths(page: Derivation) -> None:
    """The intervals [y - c sigma, y + d sigma]."""
    inside = ndtr(c) - ndtr(-d)
    page.check(
        r"One standard normal error lies in $[-d, c]$ with a probability $A$ whose logarithm keeps both "
        r"tails.",
        sp.exp(unfold(within, WITHIN)),
        inside,
    )
    page.say(
        r"**Independent errors.** All $p$ errors are at most $c$, and $k$ given ones at least $-d$, with the "
        r"probability below. With $k = p$ and $c = d$ it gives the projection constant, and with $k = 0$ "
        r"Venter's.",
        ndtr(c) ** (p - k) * inside**k,
    )
    steps = {**WITHIN, total: (p - k) * below + k * within}
    emit_miss(
        page,
        "independent",
        "1 - Phi(c)^(p-k) (Phi(c) - Q(d))^k",
        steps,
        -expm1(total),
        (p - k) * density(c, total - below) + k * density(c, total - within),
        k * density(d, total - within),
    )

    page.say(
        "**Any correlation.** The same event fails with a probability of at most",
        union := p * ndtr(-c) + k * ndtr(-d),
    )
    emit_miss(page, "union", "p Q(c) + k Q(d)", {}, union, p * density(c), k * density(d))

    n, last = p - k + 1, sp.Symbol("log_last", real=True)
    page.say(
        r"**Fuentes, Casella and Wells.** With $k - 1$ means far ahead and the other $n = p - k + 1$ tied, "
        r"the coverage is",
        inside ** (k - 1) * (ndtr(c) ** n - ndtr(-d) ** n),
    )
    steps = {**WITHIN, last: n * below + log1p(-sp.exp(n * odds)), total: (k - 1) * within + last}
    page.check("Its last factor is", sp.exp(steps[last]), sp.exp(n * below) - sp.exp(n * (odds + below)))
    emit_miss(
        page,
        "tied_last",
        "1 - A^(k-1) (Phi(c)^n - Q(d)^n), with n = p - k + 1",
        steps,
        -expm1(total),
        (k - 1) * density(c, total - within) + n * density(c, total - last + (n - 1) * below),
        (k - 1) * density(d, total - within) + n * density(d, total - last + (n - 1) * (odds + below)),
    )


def shared_error(page: Derivation) -> None:
    """The largest of errors that have one term in common."""
    page.say(
        r"**A control arm.** A standardised error is $\lambda W + \rho Z$, where $W$ is shared. Given "
        r"$W = w \ge 0$ the errors are independent, and each lies in $[-r, r]$ with the probability $A$ at "
        r"these $c$ and $d$:",
        sp.Tuple((r - loading * w) / own, (r + loading * w) / own),
    )
    steps = {c: (r - loading * w) / own, d: (r + loading * w) / own, **WITHIN}
    growth = (density(c, -within) + density(d, -within)) / own
    page.check(
        "Its logarithm grows with $r$ at the rate", unfold(within, steps).diff(r), unfold(growth, steps)
    )
    page.emit(
        "given_shared",
        (r, w, loading, own),
        (within, growth),
        doc="log P(|loading w + own Z| <= r), and its derivative in r.",
        where=steps,
    )


def zoom(page: Derivation) -> None:
    """One term of the zoom correction's union bound."""
    t = sp.Symbol("t", real=True)
    steps = {t: (gap + rate * r) / se}
    page.say(
        r"**Zoom.** An item's allowance is the greater of $r$ and a third of its distance below the "
        r"candidate. Either is linear in $r$, and is exceeded with the probability",
        unfold(term := 2 * ndtr(-t), steps),
    )
    gain = 2 * rate * density(t) / se
    page.check("That falls with $r$ at the rate", -unfold(term, steps).diff(r), unfold(gain, steps))
    page.check(
        "Its second derivative is positive wherever the allowance is, so a sum of such terms is convex.",
        unfold(term, steps).diff(r, 2),
        unfold(gain * t * rate / se, steps),
    )
    page.emit(
        "zoom_term",
        (r, gap, rate, se),
        (term, gain),
        doc="2 Q((gap + rate r)/se), and its rate of decrease in r.",
        where=steps,
    )


def derive() -> Derivation:
    page = Derivation("The constants of the intervals")
    fixed_widths(page)
    shared_error(page)
    zoom(page)
    return page
