"""Section 2.3.1, on the harmonic prior, against quadrature of the defining integrals."""

import math

import numpy as np
import sympy as sp

from ...estimators import james_stein
from ...estimators.harmonic import harmonic_estimate
from ...kernels import harmonic as kernels
from ...symbolic import harmonic_marginal
from ..printed import Printed
from .tools import Agreement, check, claimed, close, legendre, listed, proof, read, same, symbols, value

POINTS = ((2, 1, 0, 0), (0, 1, 0, 0))
# The terms of (2.35) fall faster than 1/n!, so this many in each index reach float64's precision.
TERMS = 30


def _integrals(x: tuple[int, ...]) -> tuple[float, float]:
    """Return the means of |theta|^(2-p) and of (x_1 - theta_1) |theta|^(2-p) for theta ~ N(x, I).

    In polar coordinates about x, the prior cancels all but one power of the radius.
    """
    p, norm = len(x), math.hypot(*x)
    (radius, across), (angle, around) = legendre(0, norm + 10), legendre(0, math.pi)
    along = np.outer(radius, np.cos(angle))
    sphere = 2 * math.pi ** ((p - 1) / 2) / math.gamma((p - 1) / 2)
    mass = np.outer(across * radius * np.exp(-(radius**2 + norm**2) / 2), around * np.sin(angle) ** (p - 2))
    mass *= np.exp(norm * along) * sphere / (2 * math.pi) ** (p / 2)
    return mass.sum(), x[0] * (mass * (1 - along / norm)).sum()


@check
def harmonic_mean(item: Printed) -> Agreement:
    x = POINTS[0]
    p, (marginal, numerator) = len(x), _integrals(x)
    scale = (2 * math.pi) ** (p / 2)
    integrals = {"N": scale * numerator, "D": scale * marginal, "J": math.sqrt(2 * math.pi) * numerator}
    formula = read(item)
    printed = value(formula.subs(symbols("p")[0], p).doit(), x_i=x[0], r=math.hypot(*x), **integrals)
    true = x[0] - numerator / marginal
    return Agreement(
        close(printed, true),
        "delta = x_i - N/D" if not formula.has(*symbols("J")) else "the same with J/sqrt(2*pi) for J",
        f"At x = {x} it gives {printed:.4f} for the first mean. Quadrature gives {true:.5f}, and "
        f"`harmonic_estimate` {harmonic_estimate(x)[0]:.5f}.",
    )


@check
def harmonic_denominator(item: Printed) -> Agreement:
    p, r, n = symbols("p r n")
    least = 3 if item.given["odd"] else 4
    scale = sp.S.One if item.given["normalised"] else (2 * sp.pi) ** (p / 2)
    derived = scale * harmonic_marginal(p, r)
    agrees = same(read(item).subs(p, 2 * n + least), derived.subs(p, 2 * n + least))
    x = (2, 1) + (0,) * least
    printed = value(read(item).subs(p, len(x)).doit(), r=math.hypot(*x))
    kernel = kernels.odd_marginal if least == 3 else kernels.even_marginal
    true, emitted = float(scale.subs(p, len(x))) * np.array(
        [_integrals(x)[0], kernel(len(x), math.hypot(*x))]
    )
    return Agreement(
        close(printed, true) and agrees,
        f"{[*item.printed][-1]} = {derived}",
        proof(agrees, f" for every {'odd' if least == 3 else 'even'} p >= {least}")
        + f" At x = {x} it gives {printed:.6g}. Quadrature gives {true:.6g}, and the kernel {emitted:.6g}.",
    )


def _tricomi_coefficients(formula: sp.Expr) -> bool | None:
    """Return whether a multiple of 2F1(1 - s) has the transform's coefficient of each (1 - s)^n.

    Psi(a, c; t) is the integral of exp(-t u) u^(a-1) (1 + u)^(c-a-1) / Gamma(a) over u > 0. Integrating over
    t first leaves Gamma(b) (s + u)^-b in place of the exponential.
    """
    a, b, c, s, u, n = symbols("a b c s u n")
    (series,) = formula.atoms(sp.hyper)
    if series.argument != 1 - s or (formula / series).has(s):
        return None
    ratios = [sp.gamma(z + n) / sp.gamma(z) for z in (*series.ap, *series.bq)]
    integral = sp.Integral(u ** (a - 1) * (1 + u) ** (c - a - 1 - b - n), (u, 0, sp.oo))
    printed = formula / series * ratios[0] * ratios[1] / ratios[2]
    return same(printed, sp.gamma(b + n) / sp.gamma(a) * integral, c < b + 1)


@check
def tricomi_transform(item: Printed) -> Agreement:
    from scipy.integrate import quad
    from scipy.special import hyperu

    def integrand(t: float, a: float, b: float, c: float, s: float) -> float:
        return t ** (b - 1) * math.exp(-s * t) * hyperu(a, c, t)

    agrees = _tricomi_coefficients(read(item))
    cases = [(1.5, 3.0, 1.5, 0.5), (2.5, 4.0, 0.5, 1.25)]
    true = [quad(integrand, 0, np.inf, case, epsabs=0, epsrel=1e-9)[0] for case in cases]
    printed = value(read(item), **dict(zip("abcs", np.transpose(cases), strict=True)))
    return Agreement(
        close(printed, true) and agrees,
        "the integral, by quadrature",
        "Each Taylor coefficient at s = 1 must be the beta integral that Psi's own integral leads to. "
        f"{proof(agrees, ' for every a, b and c < b + 1')} "
        f"At (a, b, c, s) = {listed(cases)} it gives {listed(printed, '.6f')}, and quadrature "
        f"{listed(true, '.6f')}.",
    )


@check
def harmonic_series(item: Printed) -> Agreement:
    term = read(item, "outer") * read(item, "inner") * read(item, "bracket")
    j, m = np.indices((TERMS, TERMS), dtype=float)
    printed = [value(term, j=j, m=m, p=len(x), x_i=x[0], lam=sum(v**2 for v in x[1:])).sum() for x in POINTS]
    true = [_integrals(x)[1] for x in POINTS]
    return Agreement(
        close(printed, true),
        "N = x_i*(1 - harmonic_factor(p, r))*harmonic_marginal(p, r)",
        f"At x = {listed(POINTS)} it sums to {listed(printed, '.5f')}. "
        f"Quadrature gives {listed(true, '.5f')}.",
    )


@check
def harmonic_risk(item: Printed) -> Agreement:
    draws, p = 2000, 100
    x = np.random.default_rng(0).standard_normal((draws, p))
    estimates = {
        "naive": x,
        "harmonic": harmonic_estimate(x),
        "james_stein": james_stein(x),
    }
    risks = {name: np.mean(e[np.arange(draws), x.argmax(axis=1)] ** 2) for name, e in estimates.items()}
    return Agreement(
        claimed(item, **risks),
        "it performs much like the James-Stein estimate",
        f"For p = {p}, equal means 0 and {draws} draws, the mean squared errors for the largest are "
        "{naive:.1f} (naive), {harmonic:.2f} (harmonic) and {james_stein:.2f} (James-Stein).".format(**risks),
    )
