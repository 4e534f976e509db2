"""The horseshoe formulas of chapters 2 and 4, against quadrature over the prior's scale."""

import math
from typing import Any

import numpy as np
import sympy as sp

from ...estimators import horseshoe_posterior
from ..printed import Printed, load
from .tools import (
    Agreement,
    check,
    claimed,
    close,
    legendre,
    listed,
    numeric,
    proof,
    read,
    same,
    symbols,
    value,
)

# At the points used, the terms of Humbert's series fall at least as 2^-n.
TERMS = 50


def _moments(x: float, tau: float) -> tuple[float, float, float]:
    """Return the posterior's mean, variance and skewness. It is a mixture of N(z x, z) over the scale."""
    angle, weight = legendre(0, math.pi / 2, 96)  # the tangent of a uniform angle is half-Cauchy
    prior = (tau * np.tan(angle)) ** 2
    z = prior / (1 + prior)
    weight = weight * np.sqrt(1 - z) * np.exp(-(x**2) * (1 - z) / 2)
    mean = np.average(z * x, weights=weight)
    shift = z * x - mean
    variance = np.average(z + shift**2, weights=weight)
    return mean, variance, np.average(shift**3 + 3 * z * shift, weights=weight) / variance**1.5


def _series(term: sp.Expr) -> Any:
    """Return the function that sums a term of Humbert's series."""
    function = numeric(term, ["a", "b", "c", "x", "y", "m", "n"])
    return lambda *arguments: function(*arguments, *np.indices((TERMS, TERMS), dtype=float)).sum()


def _compare(item: Printed, name: str, part: str, true: float, **known: float) -> Agreement:
    x, tau = item.given["x"], item.given["tau"]
    formula, series = read(item, part, ["Phi1"]), _series(read(load()["4.20"]))
    printed = value(formula, x=x, tau=tau, Phi1=series, **known)
    library = getattr(horseshoe_posterior([x], tau=tau), name)[0]
    evidence = f"At x = {x:g} and tau = {tau:g} it gives {printed:.5f}. Quadrature gives {true:.5f}, and "
    evidence += f"`horseshoe_posterior` {library:.5f}."
    if formula.has(sp.Function("Phi1")) and not close(printed, true):
        exchanged = value(formula, x=x, tau=tau, Phi1=lambda a, b, c, u, v: series(a, b, c, v, u), **known)
        evidence += f" With the arguments exchanged it gives {exchanged:.5f}."
    return Agreement(close(printed, true), item.given["right"], evidence)


@check
def horseshoe_mean(item: Printed) -> Agreement:
    return _compare(item, "mean", "delta", _moments(item.given["x"], item.given["tau"])[0])


@check
def horseshoe_variance(item: Printed) -> Agreement:
    mean, variance, _ = _moments(item.given["x"], item.given["tau"])
    return _compare(item, "variance", "variance", variance, delta=mean)


@check
def horseshoe_shape(item: Printed) -> Agreement:
    x, tau = 3, 0.1
    skewness = _moments(x, tau)[2]
    return Agreement(
        claimed(item, skewness=skewness),
        "it is a mixture of normal distributions",
        f"At x = {x} and tau = {tau} its skewness is {skewness:.3f}.",
    )


@check
def horseshoe_prior(item: Printed) -> Agreement:
    theta, tau = symbols("theta tau")
    s = theta**2 / (2 * tau**2)
    derived = sp.exp(s) * sp.expint(1, s) / (tau * sp.sqrt(2 * sp.pi**3))
    agrees = same(read(item), derived, theta > 0) and same(read(item).subs(theta, -theta), read(item))
    cases = [(0.5, 1.0), (2.0, 0.25)]
    printed = [value(read(item), theta=a, tau=b) for a, b in cases]
    true = [float(derived.subs({theta: a, tau: b})) for a, b in cases]
    return Agreement(
        close(printed, true) and agrees,
        f"g = {derived}",
        f"{proof(agrees, ' for every theta and tau')} "
        f"At (theta, tau) = {listed(cases)} it gives {listed(printed, '.6f')}; "
        f"the closed form, {listed(true, '.6f')}.",
    )


@check
def humbert_series(item: Printed) -> Agreement:
    x, tau = 1, 0.9
    a, b, c, u, v, m, n = symbols("a b c x y m n")
    derived = (
        sp.rf(a, m + n) * sp.rf(b, n) * u**m * v**n / (sp.rf(c, m + n) * sp.factorial(m) * sp.factorial(n))
    )
    printed, right = (
        _series(term)(1 / 2, 1, 3 / 2, x**2 / 2, 1 - 1 / tau**2) for term in (read(item), derived)
    )
    # The denominator of (2.40), after 1 - t = s^2.
    s, weight = legendre(0, 1)
    true = weight @ (np.exp((x * s) ** 2 / 2) / (1 - (1 - 1 / tau**2) * s**2))
    return Agreement(
        close(printed, true),
        f"term = {derived}",
        f"At x = {x} and tau = {tau}, the denominator of (2.40) needs {true:.5f}. The printed term sums to "
        f"{printed:.5f}, and the other to {right:.5f}. That one converges only if tau^2 > 1/2.",
    )
