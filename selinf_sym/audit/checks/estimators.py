"""The other estimators of chapter 2, the James-Stein factor, and the posterior of the slides."""

import numpy as np
import sympy as sp

from ...estimators import cohen_sackrowitz, james_stein, normal_posterior, truncated_mle
from ..printed import Printed
from .tools import (
    Agreement,
    Phi,
    check,
    close,
    listed,
    numeric,
    phi,
    proof,
    read,
    same,
    symbol,
    symbols,
    value,
)


def _sackrowitz_weights(item: Printed, x: np.ndarray) -> list[float]:
    gaps = -np.diff(x)
    betas = [value(read(item, "beta_last"), gap=gaps[-1])]
    for gap in gaps[-2::-1]:
        betas.insert(0, value(read(item, "beta_i"), gap=gap, beta_next=betas[0]))
    before = np.cumprod([1, *betas])
    return [
        *value(read(item, "C_i"), beta=np.array(betas), B=before[:-1]),
        value(read(item, "C_p"), B=before[-1]),
    ]


@check
def sackrowitz(item: Printed) -> Agreement:
    # One more item splits the last weight in two. If that keeps their sum, the weights sum to 1 for every p.
    (beta, before), last = symbols("beta B"), read(item, "C_p")
    agrees = same(read(item, "C_i") + last.subs(before, before * beta), last) and same(
        last.subs(before, 1), 1
    )
    draw, sizes = np.random.default_rng(0).standard_normal, range(2, 10)
    samples = [np.array([2.0, 1.5, 0.25, 0.0, -1.0]), *(-np.sort(draw(p)) for p in sizes)]
    printed, true = [_sackrowitz_weights(item, x) @ x for x in samples], list(map(cohen_sackrowitz, samples))
    return Agreement(
        close(printed, true) and agrees,
        "the recursion of cohen_sackrowitz",
        f"The sum of the weights must be 1. {proof(agrees, ' for every p')} "
        f"At x = ({listed(samples[0], 'g')}) they give {printed[0]:.6f}, "
        f"and `cohen_sackrowitz` {true[0]:.6f}. "
        f"The two are also compared on a random x of each size from {sizes[0]} to {sizes[-1]}.",
    )


@check
def truncated_score(item: Printed) -> Agreement:
    from scipy.optimize import brentq

    y, t, c = symbols("y t c")
    score = (sp.log(phi(y - t)) - sp.log(Phi(-c - t) + 1 - Phi(c - t))).diff(t)
    agrees = same(y - read(item), score)
    mean = numeric(read(item), "tyc")
    selected, threshold = 3, 2
    root = brentq(lambda t: mean(t, selected, threshold) - selected, -selected, 2 * selected)
    return Agreement(
        agrees,
        "mean = t + (phi(c - t) - phi(c + t))/(Phi(-c - t) + 1 - Phi(c - t))",
        f"y - mean must be the score of the truncated likelihood. {proof(agrees)} For y = {selected} and "
        f"c = {threshold} its root is {root:.3f}, and `truncated_mle` gives "
        f"{truncated_mle(selected, threshold):.5f}.",
    )


@check
def stein_factor(item: Printed) -> Agreement:
    a, square, tau = symbols("a S tau")
    # Under a N(0, tau^2) prior, S is 1 + tau^2 times a chi-square variable with p = a + 2 degrees of freedom.
    shape, scale = a / 2 + 1, 2 * (1 + tau**2)
    density = square ** (shape - 1) * sp.exp(-square / scale) / (sp.gamma(shape) * scale**shape)
    agrees = same(sp.Integral(read(item) * density, (square, 0, sp.oo)), tau**2 / (1 + tau**2))
    x = np.array([3.0, 1.0, 1.0, 0.0, -1.0])
    printed, true = value(read(item), a=len(x) - 2, S=x @ x), james_stein(x)[0] / x[0]
    return Agreement(
        close(printed, true) and agrees,
        "factor = 1 - a/S",
        "Under a N(0, tau^2) prior its mean must be the posterior's factor tau^2/(1 + tau^2). "
        f"{proof(agrees, ' for every p > 2 and tau')} "
        f"At x = ({listed(x, 'g')}) it is {printed:.4f}, and `james_stein` uses {true:.4f}.",
    )


def posterior(sigma: sp.Expr) -> dict[str, sp.Expr]:
    """Return the mean and the variance of a N(0, tau^2) prior's posterior, from its log density."""
    theta, x, tau = symbols("theta x tau")
    slope = (-((x - theta) ** 2) / (2 * sigma**2) - theta**2 / (2 * tau**2)).diff(theta)
    variance = sp.factor(-1 / slope.diff(theta))
    return {"mean": sp.factor(variance * slope.subs(theta, 0)), "variance": variance}


@check
def conjugate_posterior(item: Printed) -> Agreement:
    (name,) = item.printed
    derived = posterior(symbol("sigma"))[name]
    agrees = same(read(item), derived)
    library = normal_posterior([1.0], 2, tau=1)
    return Agreement(
        agrees,
        f"{name} = {derived}",
        f"{proof(agrees)} At x = 1, tau = 1 and sigma = 2 it gives "
        f"{value(read(item), x=1, tau=1, sigma=2):.4f}, "
        f"and `normal_posterior` {getattr(library, name)[0]:.4f}.",
    )
