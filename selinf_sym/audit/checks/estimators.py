"""The other estimators of chapter 2, the James-Stein factor, and the posterior of the slides."""

import numpy as np
import sympy as sp

from ...estimators import cohen_sackrowitz, james_stein, normal_posterior, truncated_mle
from ..printed import Printed
from .tools import Finding, Phi, check, close, listed, numeric, phi, proof, read, same, symbol, symbols, value


@check
def sackrowitz(item: Printed) -> Finding:
    x = np.array([2.0, 1.5, 0.25, 0.0, -1.0])
    gaps = -np.diff(x)
    betas = [value(read(item, "beta_last"), gap=gaps[-1])]
    for gap in gaps[-2::-1]:
        betas.insert(0, value(read(item, "beta_i"), gap=gap, beta_next=betas[0]))
    before = np.cumprod([1, *betas])
    weights = [
        *value(read(item, "C_i"), beta=np.array(betas), B=before[:-1]),
        value(read(item, "C_p"), B=before[-1]),
    ]
    printed, true = weights @ x, cohen_sackrowitz(x)
    return Finding(
        close([printed, sum(weights)], [true, 1]),
        "the recursion of cohen_sackrowitz",
        f"At x = ({listed(x, 'g')}) the weights sum to {sum(weights):.6f} and give {printed:.6f}; "
        f"`cohen_sackrowitz` gives {true:.6f}.",
    )


@check
def truncated_score(item: Printed) -> Finding:
    from scipy.optimize import brentq

    y, t, c = symbols("y t c")
    score = (sp.log(phi(y - t)) - sp.log(Phi(-c - t) + 1 - Phi(c - t))).diff(t)
    agrees = same(y - read(item), score)
    mean = numeric(read(item), "tyc")
    selected, threshold = 3, 2
    root = brentq(lambda t: mean(t, selected, threshold) - selected, -selected, 2 * selected)
    return Finding(
        agrees,
        "mean = t + (phi(c - t) - phi(c + t))/(Phi(-c - t) + 1 - Phi(c - t))",
        f"y - mean must be the score of the truncated likelihood. {proof(agrees)} For y = {selected} and "
        f"c = {threshold} its root is {root:.3f}, and `truncated_mle` gives "
        f"{truncated_mle(selected, threshold):.5f}.",
    )


@check
def stein_factor(item: Printed) -> Finding:
    x = np.array([3.0, 1.0, 1.0, 0.0, -1.0])
    printed, true = value(read(item), a=len(x) - 2, S=x @ x), james_stein(x)[0] / x[0]
    return Finding(
        close(printed, true),
        "factor = 1 - a/S",
        f"At x = ({listed(x, 'g')}) it is {printed:.4f}, and `james_stein` uses {true:.4f}.",
    )


def posterior(sigma: sp.Expr) -> dict[str, sp.Expr]:
    """Return the mean and the variance of a N(0, tau^2) prior's posterior, from its log density."""
    theta, x, tau = symbols("theta x tau")
    slope = (-((x - theta) ** 2) / (2 * sigma**2) - theta**2 / (2 * tau**2)).diff(theta)
    variance = sp.factor(-1 / slope.diff(theta))
    return {"mean": sp.factor(variance * slope.subs(theta, 0)), "variance": variance}


@check
def conjugate_posterior(item: Printed) -> Finding:
    (name,) = item.printed
    derived = posterior(symbol("sigma"))[name]
    agrees = same(read(item), derived)
    library = normal_posterior([1.0], 2, tau=1)
    return Finding(
        agrees,
        f"{name} = {derived}",
        f"{proof(agrees)} At x = 1, tau = 1 and sigma = 2 it gives "
        f"{value(read(item), x=1, tau=1, sigma=2):.4f}, "
        f"and `normal_posterior` {getattr(library, name)[0]:.4f}.",
    )
