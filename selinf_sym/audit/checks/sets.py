"""The intervals and sets of chapters 1 and 4."""

from dataclasses import replace

import numpy as np
import sympy as sp
from scipy.special import chdtr, chdtri, ndtr, ndtri

from ...bounds import coverage
from ...inference import infer
from ...inference.sets import confidence_set
from ...simulation import simulate
from ..printed import Printed, load
from .estimators import posterior
from .tools import ALPHA, Agreement, check, claimed, listed, phi, proof, read, same, symbol, symbols, value

DRAWS = 4000
# The naive half-length for k = 1.
H = float(ndtri(1 - ALPHA / 2))

b, h, k, M, tau = symbols("b h k M tau")


def _bayes_radius(variance: sp.Expr, cost: sp.Expr | None = None) -> sp.Expr:
    """Return the squared radius at which a k-variate normal density falls to the cost of volume (4.2).

    By default the cost is that for which the radius is h at unit variance.
    """
    cost = (2 * sp.pi) ** (-k / 2) * sp.exp(-(h**2) / 2) if cost is None else cost
    return sp.factor(sp.expand(-2 * variance * sp.log(cost * (2 * sp.pi * variance) ** (k / 2))))


def _spike(p: int, height: float) -> list[float]:
    return [height] + [0.0] * (p - 1)


@check
def venter(item: Printed) -> Agreement:
    alpha, p = symbols("alpha p")
    derived = 1 - (1 - alpha / 2) ** (1 / p)
    # The most favourable reading takes k for the number of populations.
    agrees = same(read(item).subs(k, p), derived)
    library = 1 - infer([1, 0], 1, method="venter").lower[0]
    printed, true = (
        below**2 - (ALPHA / 2) ** 2 for below in (1 - value(read(item), alpha=ALPHA, k=2, p=2), ndtr(library))
    )
    return Agreement(
        agrees,
        f"tail = {derived}",
        f"For two equal means it covers with probability {printed:.6f}, even if k is read as p. "
        "The interval of "
        f"`infer` covers with {true:.6f}.",
    )


@check
def bayes_set(item: Printed) -> Agreement:
    unit = posterior(sp.S.One)

    def agrees(case: Printed) -> bool | None:
        radius = _bayes_radius(unit["variance"], b)
        return same(read(case, "centre"), unit["mean"]) and same(read(case, "radius2"), radius)

    shrinkage = sp.factor(1 - unit["variance"])
    completed = agrees(replace(item, printed=item.printed | {"B": str(shrinkage)}))
    return Agreement(
        agrees(item),
        f"B = {shrinkage}",
        f"With that B, the centre and the radius {'are proved to' if completed else 'do not'} solve (4.2).",
    )


@check
def volume_cost(item: Printed) -> Agreement:
    agrees = same(_bayes_radius(sp.S.One, read(item)), h**2)
    return Agreement(
        agrees, "b = (2*pi)**(-k/2)*exp(-h**2/2)", f"The radius of (4.3) must tend to h. {proof(agrees)}"
    )


@check
def minimax(item: Printed) -> Agreement:
    sizes, shifts = np.array([4, 5, 10, 100]), np.linspace(0, 2, 201)
    # The selected error is at most the largest error, and at least that of the largest mean.
    bounds = ndtr(H + shifts) ** sizes[:, None] - ndtr(shifts - H)
    rival, naive = bounds.max(axis=1), np.array([coverage(np.zeros(p), 1, H) for p in sizes])
    return Agreement(
        claimed(item, naive=naive, rival=rival),
        "for k = 1, an interval of the same length that is shifted down can have a lower greatest risk",
        f"For p = {listed(sizes)} the naive interval covers equal means with probability "
        f"{listed(naive, '.3f')}. "
        f"Shifted down by s = {listed(shifts[bounds.argmax(axis=1)], '.2f')}, it covers any means with at "
        "least "
        f"Phi(h + s)^p - Phi(s - h) = {listed(rival, '.3f')}.",
    )


@check
def qiu_hwang_radius(item: Printed) -> Agreement:
    derived = _bayes_radius(M).subs(k, 1)
    agrees = same(read(item), derived)
    p, scale = 100, 0.5
    true = scale**2 / (1 + scale**2)
    x = np.random.default_rng(0).normal(0, np.hypot(1, scale), (DRAWS, p))
    factor = np.maximum(1 - (p - 2) / (x**2).sum(axis=1), 0)
    floored, bias = np.maximum(factor, 1 - chdtri(p, 1 - ALPHA) / (p - 2)), (factor - true) * x.max(axis=1)
    # Given x, the selected mean is normal, so the coverage is averaged without drawing it.
    halves = (np.sqrt(value(radius, M=floored, h=H).clip(0)) for radius in (read(item), derived))
    printed, right = (np.mean(ndtr((bias + v) / true**0.5) - ndtr((bias - v) / true**0.5)) for v in halves)
    return Agreement(
        agrees,
        f"radius2 = {derived}",
        "It should be the Bayes radius of (4.3). "
        f"{proof(agrees)} For p = {p} and means drawn from N(0, {scale}^2) it "
        f"covers with probability {printed:.2f}, and the Bayes radius with {right:.2f}.",
    )


@check
def qiu_hwang_length(item: Printed) -> Agreement:
    heights = (3, 10, 100)
    halves = np.array([confidence_set(_spike(10, v), 1, method="qiu_hwang").semi_axes[0] for v in heights])
    return Agreement(
        claimed(item, v=halves, h=H),
        "v <= h",
        f"For p = 10 and x = (x_1, 0, ..., 0) with x_1 = {listed(heights)}, v is {listed(halves, '.3f')}; "
        f"h is {H:.3f}.",
    )


@check
def qiu_hwang_risk(item: Printed) -> Agreement:
    cases = [(100, 6), (1000, 8)]
    runs = [simulate(_spike(*case), 1, region="qiu_hwang", draws=DRAWS // 4, seed=0) for case in cases]
    cost = value(read(load()["4.6"]), k=1, h=H)
    covered, risk = [run.coverage.value for run in runs], np.array([run.loss.value for run in runs])
    naive = np.array([2 * H * cost - coverage(_spike(*case), 1, H) for case in cases])
    return Agreement(
        claimed(item, qiu_hwang=risk, naive=naive),
        "its coverage is an average over a normal prior, and it does not dominate",
        f"With one mean v among zeros, at (p, v) = {listed(cases)} it covers with probability "
        f"{listed(covered, '.2f')} "
        f"in simulation. Its risk is {listed(risk, '.2f')}, against {listed(naive, '.2f')} for the naive "
        "interval.",
    )


@check
def full_mass(item: Printed) -> Agreement:
    lam, mass = symbol("lam"), read(item)
    limit = mass.subs(lam, sp.oo)
    never = (limit - 1).is_nonpositive and sp.factor(mass.diff(lam)).is_positive
    return Agreement(
        False if never else same(mass, 1),
        "no finite lam does so, since the normal distribution has unbounded support",
        f"The mass has a positive derivative, and its limit is {limit}."
        if never
        else f"Its limit is {limit}.",
    )


@check
def recentring(item: Printed) -> Agreement:
    cases = [(10, 4), (25, 5), (100, 6)]
    runs = [simulate(_spike(*case), 1, region="recentred", draws=DRAWS, seed=0) for case in cases]
    recentred = np.array([run.coverage.value for run in runs])
    naive = np.array([coverage(_spike(*case), 1, H) for case in cases])
    return Agreement(
        claimed(item, recentred=recentred, naive=naive),
        "it can cover far less often",
        f"With k = 1 and one mean v among zeros, at (p, v) = {listed(cases)} it covers with probability "
        f"{listed(recentred, '.2f')} in {DRAWS} draws, and the naive set with {listed(naive, '.2f')}.",
    )


@check
def set_distance(item: Printed) -> Agreement:
    e, j = sp.Function("e"), symbol("j")
    derived = sp.Sum(e(j) ** 2, (j, 1, k))
    errors = {e(1): symbol("e_1"), e(2): symbol("e_2")}
    printed, true = (side.subs(k, 2).doit().subs(errors) for side in (read(item, functions="e"), derived))
    return Agreement(
        same(printed, true),
        f"distance = {derived}",
        f"For k = 2 it is `{printed}`, where (4.3) has `{true}`.",
    )


@check
def empirical_radius(item: Printed) -> Agreement:
    derived = _bayes_radius(M)
    agrees = same(read(item), derived)
    p, selected = 50, 5
    undefined = chdtr(p, p - 2) * (chdtri(selected, ALPHA) <= p - 2)
    return Agreement(
        agrees,
        f"radius2 = {derived}",
        "It should be the Bayes radius of (4.3). "
        f"{proof(agrees)} For p = {p}, k = {selected} and equal means 0, "
        f"the radius is undefined (M <= 0) with probability {undefined:.2f}.",
    )


@check
def level_set(item: Printed) -> Agreement:
    e, variance = symbols("e V")
    derived = phi(e / sp.sqrt(variance)) / sp.sqrt(variance)
    mass = sp.sqrt(2 * sp.pi * variance) * sp.cancel(read(item) / sp.exp(-(e**2) / (2 * variance)))
    return Agreement(
        same(read(item), derived),
        f"density = {derived}",
        f"It is `{sp.powsimp(mass)}` times a density. "
        "With the density, the bound is h^2 less the sum of log V.",
    )
