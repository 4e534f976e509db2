"""The probabilities that fix the constants of the intervals."""

from typing import Any

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.precision.primitives import expm1, log1p, log_ndtr, ndtr

from .normal_tail import phi

c, d, r, w, z, gap, rate = sp.symbols("c d r w z g kappa", real=True)
p, k, se, own, loading = sp.symbols("p k sigma rho lambda", positive=True)
below, odds, within, total = sp.symbols("b q a ell", real=True)

# The logarithms of Phi(c), of Phi(-d)/Phi(c), and of their difference. The last keeps both its tails.
WITHIN = {below: log_ndtr(c), odds: log_ndtr(-d) - below, within: below + log1p(-sp.exp(odds))}


def density(x: sp.Expr, log_factor: sp.Expr = sp.S.Zero) -> sp.Expr:
    """The normal density times exp(log_factor)."""
    return sp.exp(log_factor - x**2 / 2) / sp.sqrt(2 * sp.pi)


def fixed_widths(page: Derivation, inside: Any) -> None:
    """The intervals [y - c sigma, y + d sigma]."""

    def emit_miss(name: str, text: str, miss: sp.Expr, forms: tuple[sp.Expr, ...], steps: Any) -> None:
        shown = page.define(text, f"M_{name[0]}", (c, d, p, k), miss)(c, d, p, k)
        page.emit(
            name,
            (c, d, p, k),
            forms,
            equals=(shown, -sp.Derivative(shown, c), -sp.Derivative(shown, d)),
            doc="The probability of a miss, and its rates of decrease in c and d.",
            where=steps,
        )

    emit_miss(
        "independent",
        r"**Independent errors.** The intervals miss unless all $p$ errors are at most $c$, and $k$ given "
        r"ones at least $-d$. With $k = p$ and $c = d$ this gives the projection constant, and with $k = 0$ "
        r"Venter's.",
        1 - ndtr(c) ** (p - k) * inside(c, d) ** k,
        (
            -expm1(total),
            (p - k) * density(c, total - below) + k * density(c, total - within),
            k * density(d, total - within),
        ),
        {**WITHIN, total: (p - k) * below + k * within},
    )
    emit_miss(
        "union",
        "**Any correlation.** The same event has a probability of at most",
        p * sp.Integral(phi(z), (z, c, sp.oo)) + k * sp.Integral(phi(z), (z, -sp.oo, -d)),
        (p * ndtr(-c) + k * ndtr(-d), p * density(c), k * density(d)),
        {},
    )
    n, last = p - k + 1, sp.Symbol("m", real=True)
    emit_miss(
        "tied_last",
        r"**Fuentes, Casella and Wells.** With $k - 1$ means far ahead and the other $p - k + 1$ tied, the "
        r"intervals miss with the probability",
        1 - inside(c, d) ** (k - 1) * (ndtr(c) ** n - ndtr(-d) ** n),
        (
            -expm1(total),
            (k - 1) * density(c, total - within) + n * density(c, total - last + (n - 1) * below),
            (k - 1) * density(d, total - within) + n * density(d, total - last + (n - 1) * (odds + below)),
        ),
        {**WITHIN, last: n * below + log1p(-sp.exp(n * odds)), total: (k - 1) * within + last},
    )


def shared_error(page: Derivation, inside: Any) -> None:
    """The largest of errors that have one term in common."""
    page.say(
        r"**A control arm.** A standardised error is $\lambda W + \rho Z$, where $W$ is shared. Given "
        r"$W = w \ge 0$ the errors are independent, and each lies in $[-r, r]$ with a probability $A$."
    )
    ends = (r - loading * w) / own, (r + loading * w) / own
    page.emit(
        "given_shared",
        (r, w, loading, own),
        (within, (density(c, -within) + density(d, -within)) / own),
        equals=(sp.log(inside(*ends)), sp.Derivative(sp.log(inside(*ends)), r)),
        doc="The log of that probability, and its derivative in r.",
        where={c: ends[0], d: ends[1], **WITHIN},
    )


def zoom(page: Derivation, inside: Any) -> None:
    """One term of the zoom correction's union bound."""
    t, allowance = sp.Symbol("t", real=True), (gap + rate * r) / se
    page.say(
        r"**Zoom.** An item's allowance is the greater of $r$ and a third of its distance below the "
        r"candidate. Either is linear in $r$, and its error exceeds it with a probability $1 - A$."
    )
    miss, gain = 1 - inside(allowance, allowance), 2 * rate * density(t) / se
    page.emit(
        "zoom_term",
        (r, gap, rate, se),
        (2 * ndtr(-t), gain),
        equals=(miss, -sp.Derivative(miss, r)),
        doc="That probability, and its rate of decrease in r.",
        where={t: allowance},
    )
    page.check(
        "Its second derivative is positive wherever the allowance is, so a sum of such terms is convex.",
        sp.Derivative(1 - inside(t, t), r, 2),
        gain * t * rate / se,
        where={t: allowance},
    )


def derive() -> Derivation:
    page = Derivation("The constants of the intervals")
    inside = page.define(
        "One standard normal error lies in $[-d, c]$ with the probability", "A", (c, d), ndtr(c) - ndtr(-d)
    )
    fixed_widths(page, inside)
    shared_error(page, inside)
    zoom(page, inside)
    return page
