"""How many of a textbook's moments, tail expectations and marginals `closed_form` finds.

Run `python -m benchmarks.textbook [WORD ...]`. Each answer is compared at one point with a sum or an integral
over SciPy's law, which shares no code with the prover.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from scipy import stats as laws
from sympy import stats
from sympy.stats import Expectation, Probability, Variance

import selinf_sym as ss

mu, c, t, y = sp.symbols("mu c t y", real=True)
sigma, a, b, r, u, p = sp.symbols("sigma a b r u p", positive=True)
n, k = sp.Symbol("n", integer=True, positive=True), sp.Symbol("k", integer=True, nonnegative=True)
POINT = {mu: 0.375, c: 0.75, t: -0.25, y: 1.25, sigma: 1.5, a: 3.5, b: 0.625, r: 1.75, u: 0.4375, p: 0.3125}
POINT |= {n: 9, k: 3}


class Family(NamedTuple):
    """A variable, SciPy's law for it at POINT, and a value inside its range."""

    variable: sp.Expr
    law: laws.rv_continuous
    cut: sp.Symbol
    assume: list[sp.Basic]


FAMILIES = {
    "normal": Family(stats.Normal("X", mu, sigma), laws.norm(0.375, 1.5), c, []),
    "gamma": Family(stats.Gamma("X", a, b), laws.gamma(3.5, scale=0.625), u, []),
    "beta": Family(stats.Beta("X", a, r), laws.beta(3.5, 1.75), u, [u < 1]),
    "Poisson": Family(stats.Poisson("X", r), laws.poisson(1.75), k, []),
    "binomial": Family(stats.Binomial("X", n, p), laws.binom(9, 0.3125), k, [p < 1, k < n]),
}


class Question(NamedTuple):
    name: str
    expr: sp.Expr
    assume: list[sp.Basic]
    truth: Callable[[], float]


def mean(family: Family, f: sp.Expr, low: float | None = None, high: float | None = None) -> float:
    """Return the mean of a function over part of the range, by SciPy."""
    z = sp.Symbol("z")
    function = sp.lambdify(z, f.xreplace({family.variable: z}).subs(POINT), "mpmath")
    ends = family.law.ppf([1e-16, 1 - 1e-16]) + np.array([-9, 9])
    low, high = np.clip(
        [ends[0] if low is None else low, ends[1] if high is None else high], *family.law.support()
    )
    return family.law.expect(np.vectorize(lambda v: float(function(float(v)))), lb=low, ub=high)


def common(family: Family) -> Iterator[tuple[str, sp.Expr, Callable[[], float]]]:
    """Yield what is asked of every family."""
    x, cut, one = family.variable, family.cut, sp.S.One
    edge = POINT[cut]
    above, centre = edge + bool(cut.is_integer), mean(family, x)
    for power in 1, 2, 3, 4:
        yield f"moment {power}", Expectation(x**power), partial(mean, family, x**power)
    yield "variance", Variance(x), lambda: mean(family, (x - centre) ** 2)
    yield "third central moment", stats.CentralMoment(x, 3), lambda: mean(family, (x - centre) ** 3)
    yield "tail", Probability(x > cut), lambda: mean(family, one, above)
    yield "distribution function", Probability(x <= cut), lambda: mean(family, one, None, edge)
    yield "stop loss", Expectation(sp.Max(x - cut, 0)), lambda: mean(family, x - cut, above)
    yield "limited mean", Expectation(sp.Min(x, cut)), lambda: centre - mean(family, x - cut, above)
    yield "tail mean", Expectation(x, x > cut), lambda: mean(family, x, above) / mean(family, one, above)
    yield (
        "second moment below",
        Expectation(x**2, x <= cut),
        lambda: mean(family, x**2, None, edge) / mean(family, one, None, edge),
    )


def means(name: str, x: sp.Expr) -> dict[str, tuple[sp.Expr, list[sp.Basic]]]:
    """Return the functions whose means are particular to a family, each with its conditions."""
    counts: dict[str, tuple[sp.Expr, list[sp.Basic]]] = {
        "generating function": (u**x, []),
        "moment generating function": (sp.exp(t * x), []),
        "factorial moment": (x * (x - 1) * (x - 2), []),
        "reciprocal": (1 / (x + 1), []),
    }
    return {
        "normal": {
            "moment generating function": (sp.exp(t * x), []),
            "folded mean": (abs(x), []),
            "cosine": (sp.cos(t * x), []),
            "tilted mean": (x * sp.exp(t * x), []),
            "probit mean": ((1 + sp.erf(x / sp.sqrt(2))) / 2, []),
            "Gaussian kernel": (sp.exp(-u * x**2), []),
            "call on a lognormal": (sp.Max(sp.exp(x) - u, 0), []),
        },
        "gamma": {
            "moment generating function": (sp.exp(t * x), [t * b < 1]),
            "any power": (x**r, []),
            "reciprocal": (1 / x, [a > 1]),
            "logarithm": (sp.log(x), []),
            "x log x": (x * sp.log(x), []),
            "squared logarithm": (sp.log(x) ** 2, []),
        },
        "beta": {
            "moment generating function": (sp.exp(t * x), []),
            "any powers": (x**b * (1 - x) ** sigma, []),
            "odds": (x / (1 - x), [r > 1]),
            "logarithm": (sp.log(x), []),
            "log odds": (sp.log(x) - sp.log(1 - x), []),
        },
    }.get(name, counts)


def marginals() -> Iterator[tuple[str, str, sp.Expr, sp.Expr]]:
    """Yield the prior's family, a name, an event, and its likelihood in terms of the prior's variable."""
    x = {name: family.variable for name, family in FAMILIES.items()}

    def poisson(rate: sp.Expr) -> sp.Expr:
        return sp.exp(-rate) * rate**k / sp.factorial(k)

    def binomial(size: sp.Expr, chance: sp.Expr) -> sp.Expr:
        return (
            sp.Mul(*(size - j for j in range(int(POINT[k]))))
            / sp.factorial(k)
            * chance**k
            * (1 - chance) ** (size - k)
        )

    yield (
        "normal",
        "normal",
        sp.Eq(stats.Normal("Y", x["normal"], r), y),
        sp.exp(-((y - x["normal"]) ** 2) / (2 * r**2)) / (r * sp.sqrt(2 * sp.pi)),
    )
    yield "gamma", "Poisson", sp.Eq(stats.Poisson("Y", x["gamma"]), k), poisson(x["gamma"])
    yield (
        "gamma",
        "exponential",
        sp.Eq(stats.Exponential("Y", x["gamma"]), u),
        x["gamma"] * sp.exp(-u * x["gamma"]),
    )
    yield (
        "gamma",
        "normal precision",
        sp.Eq(stats.Normal("Y", 0, 1 / sp.sqrt(x["gamma"])), y),
        sp.sqrt(x["gamma"] / (2 * sp.pi)) * sp.exp(-x["gamma"] * y**2 / 2),
    )
    yield "beta", "binomial", sp.Eq(stats.Binomial("Y", n, x["beta"]), k), binomial(n, x["beta"])
    yield "Poisson", "thinned", sp.Eq(stats.Binomial("Y", x["Poisson"], p), k), binomial(x["Poisson"], p)


def questions() -> Iterator[Question]:
    for name, family in FAMILIES.items():
        for what, expr, truth in common(family):
            yield Question(f"{name}: {what}", expr, family.assume, truth)
        for what, (f, more) in means(name, family.variable).items():
            yield Question(f"{name}: {what}", Expectation(f), family.assume + more, partial(mean, family, f))
    for name, what, event, likelihood in marginals():
        x, known = FAMILIES[name].variable, [p < 1, k <= n]
        density = (
            Probability(event) if event.rhs.is_integer else Expectation(sp.DiracDelta(event.lhs - event.rhs))
        )

        def mass(f: sp.Expr = likelihood, family: Family = FAMILIES[name]) -> float:
            return mean(family, f)

        yield Question(f"{name} prior, {what}: marginal", density, known, mass)
        yield Question(
            f"{name} prior, {what}: posterior mean",
            Expectation(x, event),
            known,
            partial(lambda mass, f: mass(f) / mass(), mass, x * likelihood),
        )


def answer(question: Question) -> sp.Expr | None:
    """Return the closed form if one is found. Raise AssertionError if it is wrong."""
    used = question.expr.free_symbols | question.expr.atoms(sp.Symbol)
    try:
        form = ss.closed_form(question.expr, assume=[it for it in question.assume if it.free_symbols <= used])
    except ValueError:
        return None
    value = ss.checked([*POINT], form, rtol=1e-10)(*POINT.values())
    np.testing.assert_allclose(value, question.truth(), rtol=1e-7, atol=1e-9, err_msg=question.name)
    return form


def main() -> None:
    found = []
    for question in questions():
        if any(word in question.name for word in sys.argv[1:] or [""]):
            start = time.perf_counter()
            found.append(answer(question))
            print(f"{question.name}, {time.perf_counter() - start:.1f} s: {found[-1]}", flush=True)
    print(f"{sum(form is not None for form in found)} of {len(found)} found, and none wrong.")


if __name__ == "__main__":
    main()
