"""The estimators, beside R's mixsqp and SciPy's adaptive quadrature."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import exp
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
from scipy.integrate import quad

from selinf_sym import estimators

from .environments import rscript_with, run_peer
from .harness import Comparison, Measurement, Timing

# Of the million horseshoe values, quad is timed on the first few thousand and errors are taken on fewer.
TIMED, JUDGED = 2000, 25
TAU = 0.05


def _data(shape: Any, prior: str = "t3", errors: str = "equal") -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    if prior == "uniform":
        means = rng.uniform(0, shape, shape)
    else:
        means = rng.standard_t({"t3": 3, "Cauchy": 1}[prior], shape)
    orders = {"equal": 0, "unequal": 0.6, "four orders of": 4}[errors]
    se = 10 ** rng.uniform(-orders / 2, orders / 2, shape)
    return means + se * rng.standard_normal(shape), se


def _gap(x: Any, se: Any, fit: Any) -> float:
    """Return the gap by direct sums, on a fine grid and around the atoms."""
    atoms, weights = (np.array(fit[name]) for name in ("atoms", "weights"))
    atoms, weights = atoms[weights > 0], weights[weights > 0] / weights.sum()

    def likelihood(u: float) -> Any:
        return np.exp(-np.minimum(((x - u) / se) ** 2, 1000) / 2)

    density = sum(weight * likelihood(atom) for atom, weight in zip(atoms, weights, strict=True))
    points = np.append(np.linspace(x.min(), x.max(), 600), atoms[:, None] + [-0.01, 0, 0.01])
    return max(float(np.mean(likelihood(u) / density)) for u in points) - 1


def _npmle(x: Any, se: Any) -> Any:
    return vars(estimators.fit_npmle(x, se))


def _mixsqp(x: Any, se: Any) -> Measurement:
    rscript = rscript_with("mixsqp", "r-mixsqp", "r-jsonlite")
    return run_peer(
        rscript, Path(__file__).parent / "peers" / "mixsqp.R", {"x": x.tolist(), "se": se.tolist()}
    )


def _mean_by(integrate: Callable[..., Any], exp: Callable[..., Any], x: float) -> Any:
    """Return the horseshoe mean from two integrals in sqrt(z), which removes the singularity."""

    def weight(u: Any) -> Any:
        return exp(x * x * (u * u - 1) / 2) / (TAU**2 + (1 - TAU**2) * u * u)

    return x * integrate(lambda u: u * u * weight(u)) / integrate(weight)


def _quad(x: Any) -> Measurement:
    start = time.perf_counter()
    means = [_mean_by(lambda f: quad(f, 0, 1, epsabs=0, epsrel=1e-12)[0], exp, v) for v in x[:TIMED].tolist()]
    return Measurement((time.perf_counter() - start) * x.size / TIMED, means)


def _horseshoe_error(x: Any, means: Any) -> float:
    with mpmath.workdps(25):
        exact = [
            _mean_by(lambda f: mpmath.quad(f, [0, TAU, 0.5, 1]), mpmath.exp, v) for v in x[:JUDGED].tolist()
        ]
        return float(max(abs(mean / truth - 1) for mean, truth in zip(means, exact, strict=False)))


def comparisons() -> Iterator[Comparison]:
    for n, errors in product((1000, 10**4, 10**5), ("equal", "unequal")):
        data = _data(n, errors=errors)
        job = f"NPMLE, {n:,} t3 means, {errors} se (error: the gap)"
        ours, theirs, gap = partial(_npmle, *data), partial(_mixsqp, *data), partial(_gap, *data)
        yield Comparison(job, "R mixsqp, 300-point grid", 40, ours, theirs, gap)
    x = _data(10**6)[0]
    yield Comparison(
        "Horseshoe mean, 1e6 values",
        f"scipy.integrate.quad, scaled from {TIMED:,} values",
        2000,
        lambda: estimators.horseshoe_posterior(x, TAU).mean,
        partial(_quad, x),
        partial(_horseshoe_error, x),
    )


def timings() -> Iterator[Timing]:
    calls: dict[str, Callable[[Any, Any], Any]] = {
        "james_stein": estimators.james_stein,
        "cohen_sackrowitz": lambda x, se: estimators.cohen_sackrowitz(x),
        "truncated_mle": lambda x, se: estimators.truncated_mle(2 + abs(x), 2, se),
        "horseshoe_posterior": lambda x, se: estimators.horseshoe_posterior(x, se=se),
        "normal_posterior": lambda x, se: estimators.normal_posterior(x, se).mean,
        "spherical_bayes": lambda x, se: estimators.spherical_bayes(x, lambda r: -np.log1p(r**4), se),
        "fit_npmle": lambda x, se: estimators.fit_npmle(x, se).posterior_mean(x, se),
        "fit_prior": lambda x, se: estimators.fit_prior(x, se).posterior_mean(x, se),
    }
    for size, shape in (("10 items", 10), ("1e6 items", 10**6), ("1000 rows of 100", (1000, 100))):
        data = _data(shape, errors="unequal")
        for name, call in calls.items():
            yield Timing(name, f"{size}, unequal se", partial(call, *data))
    for prior, errors, n in (
        ("Cauchy", "equal", 10**5),
        ("uniform", "equal", 10**4),
        ("t3", "four orders of", 10**4),
        ("t3", "four orders of", 10**6),
    ):
        size = f"{n:,} {prior} means, {errors} se"
        yield Timing("fit_npmle", size, partial(estimators.fit_npmle, *_data(n, prior, errors)))
    x = _data(10**5)[0]
    for size, tau in (("tau = 1e-12", 1e-12), ("each its own tau", np.geomspace(1e-3, 1, x.size))):
        yield Timing(
            "horseshoe_posterior", f"1e5 items, {size}", partial(estimators.horseshoe_posterior, x, tau)
        )
    yield Timing(
        "horseshoe_posterior", "50 digits", partial(estimators.horseshoe_posterior, 3, "0.1", digits=50)
    )
