"""Formulas for `checked`: with the ranges where float64 fails them, or with everyday arguments.

The rules for stable forms are developed on CLASSICS. HELD_OUT is only measured, and never tuned to.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from sympy import atan, cos, erf, erfc, exp, gamma, log, loggamma, pi, sin, sqrt, tan

x, y, z, t = sp.symbols("x y z t", real=True)
j = sp.Symbol("j", integer=True)
half = sp.S.Half

# Takes a generator and a size, and returns one array for each argument.
Sampler = Callable[[np.random.Generator, int], list[Any]]


def within(*ranges: tuple[float, float]) -> Sampler:
    """Draw each argument evenly on a logarithmic scale."""
    return lambda rng, size: [a * (b / a) ** rng.random(size) for a, b in ranges]


def near(centre: float) -> Sampler:
    return lambda rng, size: [centre * (1 + rng.choice([-1, 1], size) * 10 ** rng.uniform(-9, -4, size))]


def close(rng: np.random.Generator, size: int) -> list[Any]:
    first = rng.uniform(0.1, 0.9, size)
    return [first, first * near(1)(rng, size)[0]]


def cdf(u: sp.Expr) -> sp.Expr:
    return (1 + erf(u / sqrt(2))) / 2


def tail(u: sp.Expr) -> sp.Expr:
    return erfc(u / sqrt(2)) / 2


def density(u: sp.Expr) -> sp.Expr:
    return exp(-(u**2) / 2) / sqrt(2 * pi)


TINY, HUGE, PLAIN = (1e-9, 1e-3), (1e4, 1e12), (0.2, 1.4)
tiny, huge = within(TINY), within(HUGE)

CLASSICS: list[tuple[sp.Expr, Sampler]] = [
    ((1 - cos(x)) / x**2, tiny),
    (x - sin(x), tiny),
    (sqrt(x + 1) - sqrt(x), huge),
    (1 / sqrt(x) - 1 / sqrt(x + 1), huge),
    (sp.cbrt(x + 1) - sp.cbrt(x), huge),
    ((x + 1) ** (1 / y) - x ** (1 / y), within(HUGE, (2, 9))),
    (log(x + 1) - log(x), huge),
    (atan(x + 1) - atan(x), huge),
    (1 / (x + 1) - 2 / x + 1 / (x - 1), huge),
    (sin(x + y) - sin(x), within(PLAIN, TINY)),
    (tan(x + y) - tan(x), within(PLAIN, TINY)),
    (exp(x) - 2 + exp(-x), tiny),
    ((x + 1) * log(x + 1) - x * log(x) - 1, huge),
    (1 / x - 1 / tan(x), tiny),
    ((x - sin(x)) / (x - tan(x)), tiny),
    (log((1 - x) / (1 + x)), tiny),
    (sqrt((exp(2 * x) - 1) / (exp(x) - 1)), tiny),
    (log(x) - log(y), close),
    (log(1 + exp(x)), within((-600, -10))),
    (log(1 + exp(x)), within((800, 1e5))),
    (log(exp(x) + exp(y)), within((800, 2000), (800, 2000))),
    (1 - cdf(x), within((5, 35))),
    (log(tail(x)), within((40, 1e4))),
    (density(x) / tail(x), within((40, 1e4))),
    (1 + x * density(x) / tail(x) - (density(x) / tail(x)) ** 2, within((12, 1e3))),
    (gamma(x + half) / gamma(x), huge),
    ((-y + sqrt(y**2 - 4 * x * z)) / (2 * x), within(PLAIN, HUGE, PLAIN)),
    ((-y - sqrt(y**2 - 4 * x * z)) / (2 * x), within(PLAIN, (-1e12, -1e4), PLAIN)),
]

HELD_OUT: list[tuple[sp.Expr, Sampler]] = [
    (1 - sqrt(1 - x**2), tiny),
    (1 / sqrt(1 - x**2) - 1, tiny),
    (sqrt(x**2 + x + 1) - x - half, huge),
    (log(x + sqrt(x**2 + 1)), within((-1e9, -1e3))),
    (x / (x + 1) - (x + 1) / (x - 1), huge),
    (1 - (1 - x) ** y, within((1e-12, 1e-7), (2, 300))),
    (x * (1 + x) ** y / ((1 + x) ** y - 1), within((1e-10, 1e-6), (12, 360))),
    ((1 + 1 / x) ** x, huge),
    ((x**y - 1) / y, within((2, 50), TINY)),
    ((exp(x) - 1 - x) / x**2, tiny),
    (1 / x - 1 / (exp(x) - 1), tiny),
    (sp.coth(x) - 1 / x, tiny),
    (log(sp.cosh(x)), tiny),
    (log(sp.cosh(x)), within((800, 1e6))),
    (log(sin(x) / x), tiny),
    ((tan(x) - sin(x)) / x**3, tiny),
    ((sin(x) - x * cos(x)) / x**3, tiny),
    (1 - sp.tanh(x), within((6, 300))),
    (pi / 2 - atan(x), huge),
    (sp.acos(1 - x), within((1e-12, 1e-5))),
    (cos(x) - cos(y), close),
    ((x - y) / (log(x) - log(y)), close),
    (x * log(x / y) + (1 - x) * log((1 - x) / (1 - y)), close),
    (x - 1 - log(x), near(1)),
    (log(1 - exp(-x)), within((10, 600))),
    (exp(x) / (exp(x) + exp(y) + exp(z)), within((800, 1000), (800, 1000), (800, 1000))),
    (cdf(x + 1) - cdf(x), within((5, 30))),
    (log(cdf(x)), within((-300, -8))),
    (density(x) - x * tail(x), within((12, 30))),
    (loggamma(x + y) - loggamma(x), within(HUGE, PLAIN)),
    (log(x) - sp.digamma(x), huge),
    (sp.besseli(1, x) / sp.besseli(0, x), within((800, 1e6))),
    (1 - sp.besselj(0, x), tiny),
    (sp.expand((x - 1) ** 5), near(1)),
    (1 - exp(-x) * (1 + x + x**2 / 2), tiny),
    (gamma(1 + 2 / x) - gamma(1 + 1 / x) ** 2, within((100, 1e5))),
]


def _beta_cdf(a: Any, b: Any, u: Any) -> sp.Expr:
    return sp.betainc_regularized(a, b, 0, u)


def _owens_t(h: Any, a: Any) -> sp.Expr:
    return sp.Integral(exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), (t, 0, a)) / (2 * pi)


_BINOMIAL = sp.binomial(x, j) * z**j * (1 - z) ** (x - j)
_COVARIANCE = sp.Matrix([[1, x], [x, y]])

# Name: the formula, and values of as many of x, y and z as it has.
EVERYDAY: dict[str, tuple[Any, tuple[float, ...]]] = {
    "normal quantile": (sqrt(2) * sp.erfinv(2 * x - 1), (0.975,)),
    "normal quantile in the tail": (sqrt(2) * sp.erfcinv(2 * x), (1e-200,)),
    "two-sided p-value": (2 * (1 - cdf(abs(x))), (-9.5,)),
    "power of a z test": (cdf(x - sqrt(2) * sp.erfinv(1 - y)), (2.8, 0.05)),
    "inverse Mills ratio": (density(x) / cdf(x), (-45.0,)),
    "expected improvement": (x * cdf(x) + density(x), (-7.0,)),
    "truncated normal mean": ((density(x) - density(y)) / (cdf(y) - cdf(x)), (9.0, 11.0)),
    "normal score function": (sp.Derivative(log(cdf(x)), x), (-3.0,)),
    "probit information": (-sp.Derivative(log(cdf(x)), x, 2), (1.5,)),
    "Owen's T": (_owens_t(x, y), (0.5, 2.0)),
    "skew normal distribution": (cdf(x) - 2 * _owens_t(x, y), (-2.0, 3.0)),
    "bivariate normal orthant": (
        tail(x) ** 2 + sp.Integral(exp(-(x**2) / (1 + t)) / sqrt(1 - t**2), (t, 0, y)) / (2 * pi),
        (1.96, 0.6),
    ),
    "mean of a normal maximum": (
        sp.Integral(x * t * density(t) * cdf(t) ** (x - 1), (t, -sp.oo, sp.oo)),
        (10,),
    ),
    "logit-normal mean": (sp.Integral(density(t) / (1 + exp(-x - y * t)), (t, -sp.oo, sp.oo)), (0.3, 2.0)),
    "Edgeworth term": (density(x) * sp.hermite_prob(y, x), (1.3, 5)),
    "Hermite function": (sp.hermite(y, x) * exp(-(x**2) / 2), (2.5, 40)),
    "t density": (
        gamma((y + 1) / 2) / gamma(y / 2) / sqrt(pi * y) / (1 + x**2 / y) ** ((y + 1) / 2),
        (2.0, 1e6),
    ),
    "t tail": (_beta_cdf(y / 2, half, y / (y + x**2)) / 2, (3.2, 20_000)),
    "F tail": (1 - _beta_cdf(y / 2, z / 2, x * y / (x * y + z)), (12.0, 5, 3000)),
    "chi-square tail": (sp.uppergamma(y / 2, x / 2) / gamma(y / 2), (10_400.0, 10_000)),
    "chi mean": (sqrt(2) * gamma((x + 1) / 2) / gamma(x / 2), (5000,)),
    "noncentral chi-square density": (
        exp(-(x + z) / 2) * (x / z) ** (y / 4 - half) * sp.besseli(y / 2 - 1, sqrt(x * z)) / 2,
        (2100.0, 7, 2000.0),
    ),
    "beta distribution in an A/B test": (_beta_cdf(x, y, z), (10_000, 90_000, 0.1)),
    "beta distribution at 1e7": (_beta_cdf(x, y, z), (1e7, 1e7, 0.5001)),
    "beta density": (z ** (x - 1) * (1 - z) ** (y - 1) / sp.beta(x, y), (3000, 97_000, 0.03)),
    "beta entropy": (
        log(sp.beta(x, y))
        - (x - 1) * sp.digamma(x)
        - (y - 1) * sp.digamma(y)
        + (x + y - 2) * sp.digamma(x + y),
        (300.0, 4000.0),
    ),
    "chance that B beats A": (
        sp.Sum(sp.beta(x + j, 2 * z) / ((z + j) * sp.beta(1 + j, z) * sp.beta(x, z)), (j, 0, y - 1)),
        (120, 150, 4000),
    ),
    "binomial probability": (_BINOMIAL.subs(j, y), (1e6, 30_000, 0.03)),
    "binomial tail": (sp.Sum(_BINOMIAL, (j, y, x)), (1000, 60, 0.03)),
    "Poisson probability": (exp(-x) * x**y / sp.factorial(y), (5000.0, 5100)),
    "Poisson distribution": (sp.Sum(exp(-x) * x**j / sp.factorial(j), (j, 0, y)), (900.0, 850)),
    "negative binomial": (sp.binomial(x + y - 1, x) * z**y * (1 - z) ** x, (400, 2.5, 0.01)),
    "hypergeometric": (sp.binomial(y, x) * sp.binomial(z - y, y - x) / sp.binomial(z, y), (30, 500, 20_000)),
    "birthday problem": (1 - sp.ff(x, y) / x**y, (2.0**64, 1000)),
    "coupon collector": (x * sp.harmonic(x), (1000,)),
    "Zipf probability": (x**-y / sp.harmonic(z, y), (7, 1.07, 50_000)),
    "zeta distribution mean": (sp.zeta(x - 1) / sp.zeta(x), (2.5,)),
    "power-law tail": (sp.zeta(x, y) / sp.zeta(x, z), (2.3, 400, 5)),
    "geometric moment": (y * sp.polylog(-x, 1 - y), (2.5, 0.1)),
    "exponential-logarithmic mean": (-sp.polylog(2, 1 - x) / log(x), (0.2,)),
    "zero-truncated Poisson estimate": (x + sp.LambertW(-x * exp(-x)), (1.2,)),
    "Bayes factor calibration": (exp(sp.LambertW(-x / sp.E, -1)), (0.2,)),
    "Sidak level": (1 - (1 - x) ** (1 / y), (0.05, 1e7)),
    "gamma shape equation": (log(x) - sp.digamma(x), (800.0,)),
    "variance of a log gamma": (sp.polygamma(1, x), (3.5,)),
    "Gompertz mean": (exp(x) * sp.expint(1, x), (0.02,)),
    "Rayleigh channel capacity": (-exp(1 / x) * sp.Ei(-1 / x), (1e-3,)),
    "Gumbel tail": (1 - exp(-exp(-x)), (50.0,)),
    "Kolmogorov tail": (2 * sp.Sum((-1) ** (j - 1) * exp(-2 * j**2 * x**2), (j, 1, 100)), (1.36,)),
    "Rice mean": (sqrt(pi / 2) * sp.hyper([-half], [1], -(x**2) / 2), (3.0,)),
    "Laguerre series term": (sp.assoc_laguerre(y, z, x), (7.0, 30, 1.5)),
    "Chebyshev series term": (sp.chebyshevt(y, x), (0.3, 200)),
    "von Mises resultant": (sp.besseli(1, x) / sp.besseli(0, x), (2000.0,)),
    "Matern correlation": (2 ** (1 - y) / gamma(y) * x**y * sp.besselk(y, x), (1e-4, 2.3)),
    "mean absolute normal pair": (sqrt(2 / pi) * sp.elliptic_e(1 - x**2), (0.4,)),
    "return of a lattice walk": (1 - pi / (2 * sp.elliptic_k(x**2)), (0.9,)),
    "Airy kernel on the diagonal": (sp.airyaiprime(x) ** 2 - x * sp.airyai(x) ** 2, (4.0,)),
    "sine kernel number variance": (sp.Si(2 * pi * x) / pi + sp.Ci(2 * pi * x), (3.0,)),
    "precision matrix": (_COVARIANCE.inv(), (0.999999, 1.0)),
    "Fisher information of a gamma law": (sp.hessian(loggamma(x) - x * log(y), (x, y)), (2.5, 3.0)),
}
