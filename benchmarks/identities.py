"""Standard results and near misses, and the count of the prover's verdicts on them.

Run `python -m benchmarks.identities`, with words to pick the entries whose names hold them. An entry is
(lhs, rhs) or (lhs, rhs, assume); an inequality is (claim,) or (claim, assume). The results are textbook ones
from the NIST DLMF and from probability, and each near miss is one of them with a usual slip.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable

import sympy as sp
from sympy import (
    Abs,
    Derivative,
    EulerGamma,
    Integral,
    LambertW,
    Limit,
    Product,
    Rational,
    Sum,
    acos,
    asin,
    assoc_laguerre,
    atan,
    besseli,
    besselj,
    besselk,
    bessely,
    beta,
    betainc,
    binomial,
    chebyshevt,
    chebyshevu,
    cos,
    digamma,
    elliptic_e,
    elliptic_k,
    erf,
    exp,
    factorial,
    gamma,
    harmonic,
    hermite,
    hyper,
    laguerre,
    legendre,
    log,
    lowergamma,
    oo,
    pi,
    polygamma,
    sin,
    sqrt,
    tan,
    uppergamma,
    zeta,
)
from sympy import betainc_regularized as regularized

from selinf_sym import symbolic

z = sp.Symbol("z")
x, y, t, mu = sp.symbols("x y t mu", real=True)
a, b, c, s, p, lam = sp.symbols("a b c s p lambda", positive=True)
n, m, k, j = sp.symbols("n m k j", integer=True, nonnegative=True)
HALF = Rational(1, 2)


def phi(v: sp.Expr) -> sp.Expr:
    return exp(-(v**2) / 2) / sqrt(2 * pi)


def Phi(v: sp.Expr) -> sp.Expr:
    return (1 + erf(v / sqrt(2))) / 2


def owen(h: sp.Expr, slope: sp.Expr) -> sp.Expr:
    return Integral(exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), (t, 0, slope)) / (2 * pi)


def poisson(count: sp.Expr, mean: sp.Expr) -> sp.Expr:
    return exp(-mean) * mean**count / factorial(count)


def wronskian(f: sp.Expr, g: sp.Expr) -> sp.Expr:
    return f * Derivative(g, s) - g * Derivative(f, s)


BINOMIAL = binomial(n, k) * p**k * (1 - p) ** (n - k)
BETA_BINOMIAL = binomial(n, k) * beta(k + a, n - k + b) / beta(a, b)
NEGATIVE_BINOMIAL = gamma(k + a) / (gamma(a) * factorial(k)) * (1 - p) ** a * p**k
mills = (1 - Phi(s)) / phi(s)
K, E = elliptic_k(p), elliptic_e(p)
ALL, LINE, RAY = (k, 0, n), (t, -oo, oo), (t, 0, oo)

TRUE: dict[str, tuple] = {
    "sum: binomial theorem": (Sum(binomial(n, k) * a**k * b ** (n - k), ALL), (a + b) ** n),
    "sum: binomial theorem, either sign": (Sum(binomial(n, k) * x**k * y ** (n - k), ALL), (x + y) ** n),
    "sum: binomial mean": (Sum(k * BINOMIAL, ALL), n * p, p < 1),
    "sum: binomial variance": (Sum((k - n * p) ** 2 * BINOMIAL, ALL), n * p * (1 - p), p < 1),
    "sum: binomial skewness": (Sum((k - n * p) ** 3 * BINOMIAL, ALL), n * p * (1 - p) * (1 - 2 * p), p < 1),
    "sum: binomial generating function": (Sum(exp(t * k) * BINOMIAL, ALL), (1 - p + p * exp(t)) ** n, p < 1),
    "sum: binomial reciprocal": (Sum(BINOMIAL / (k + 1), ALL), (1 - (1 - p) ** (n + 1)) / (n * p + p), p < 1),
    "sum: beta-binomial mass": (Sum(BETA_BINOMIAL, ALL), 1),
    "sum: beta-binomial mean": (Sum(k * BETA_BINOMIAL, ALL), n * a / (a + b)),
    "sum: beta-binomial second moment": (
        Sum(k * (k - 1) * BETA_BINOMIAL, ALL),
        n * (n - 1) * a * (a + 1) / ((a + b) * (a + b + 1)),
    ),
    "sum: Vandermonde": (Sum(binomial(a, k) * binomial(b, n - k), ALL), binomial(a + b, n)),
    "sum: squared binomials": (Sum(binomial(n, k) ** 2, ALL), binomial(2 * n, n)),
    "sum: hockey stick": (Sum(binomial(m + k, k), ALL), binomial(m + n + 1, n)),
    "sum: alternating reciprocal": (Sum((-1) ** k * binomial(n, k) / (k + a), ALL), beta(a, n + 1)),
    "sum: Poisson convolution": (Sum(poisson(k, a) * poisson(n - k, b), ALL), poisson(n, a + b)),
    "sum: Poisson mean": (Sum(k * poisson(k, lam), (k, 0, oo)), lam),
    "sum: Poisson third moment": (Sum((k - lam) ** 3 * poisson(k, lam), (k, 0, oo)), lam),
    "sum: Poisson thinning": (Sum(poisson(n, lam) * BINOMIAL, (n, k, oo)), poisson(k, lam * p), p < 1),
    "sum: Poisson tail": (Sum(poisson(k, lam), ALL), uppergamma(n + 1, lam) / factorial(n)),
    "sum: Poisson mixture of chi-squares": (
        Sum(poisson(k, lam / 2) * (1 + 2 * s) ** (-a / 2 - k), (k, 0, oo)),
        exp(-lam * s / (1 + 2 * s)) / (1 + 2 * s) ** (a / 2),
    ),
    "sum: Skellam": (
        Sum(poisson(k + n, a) * poisson(k, b), (k, 0, oo)),
        exp(-a - b) * (a / b) ** (n / 2) * besseli(n, 2 * sqrt(a * b)),
    ),
    "sum: negative binomial mass": (Sum(NEGATIVE_BINOMIAL, (k, 0, oo)), 1, p < 1),
    "sum: negative binomial mean": (Sum(k * NEGATIVE_BINOMIAL, (k, 0, oo)), a * p / (1 - p), p < 1),
    "sum: geometric mean": (Sum(k * p**k, (k, 0, oo)), p / (1 - p) ** 2, p < 1),
    "sum: logarithmic series": (Sum(p**k / k, (k, 1, oo)), -log(1 - p), p < 1),
    "sum: finite geometric": (Sum(x**k, ALL), (1 - x ** (n + 1)) / (1 - x)),
    "sum: cubes": (Sum(k**3, ALL), (n * (n + 1) / 2) ** 2),
    "sum: harmonic numbers": (Sum(harmonic(k), (k, 1, n)), (n + 1) * harmonic(n) - n),
    "sum: largest exponential": (Sum((-1) ** (k + 1) * binomial(n, k) / k, (k, 1, n)), harmonic(n)),
    "sum: binomial tail": (
        Sum(BINOMIAL, (k, 0, m)),
        regularized(n - m, m + 1, 0, 1 - p),
        [p < 1, m < n],
    ),
    "sum: Basel": (Sum(1 / k**2, (k, 1, oo)), pi**2 / 6),
    "sum: Dirichlet kernel": (1 + 2 * Sum(cos(k * x), (k, 1, n)), sin((n + HALF) * x) / sin(x / 2)),
    "sum: telescoping product": (Product(1 + 1 / k, (k, 1, n)), n + 1),
    "integral: mean of Phi": (Integral(Phi(x + t) * phi(t), LINE), Phi(x / sqrt(2))),
    "integral: probit-normal": (Integral(Phi(x + b * t) * phi(t), LINE), Phi(x / sqrt(1 + b**2))),
    "integral: skew-normal mean": (
        Integral(2 * t * phi(t) * Phi(x * t), LINE),
        sqrt(2 / pi) * x / sqrt(1 + x**2),
    ),
    "integral: orthant": (Integral(phi(t) * Phi(x * t), RAY), Rational(1, 4) + atan(x) / (2 * pi)),
    "integral: larger of two normals": (Integral(2 * t * phi(t) * Phi(t), LINE), 1 / sqrt(pi)),
    "integral: Craig": (Integral(exp(-(s**2) / (2 * sin(t) ** 2)), (t, 0, pi / 2)) / pi, 1 - Phi(s)),
    "integral: Owen at 1": (owen(x, 1), Phi(x) * (1 - Phi(x)) / 2),
    "integral: Owen at 0": (owen(0, x), atan(x) / (2 * pi)),
    "integral: Owen's reflection": (
        owen(s, a) + owen(a * s, 1 / a),
        (Phi(s) + Phi(a * s)) / 2 - Phi(s) * Phi(a * s),
    ),
    "integral: Wallis": (
        Integral(sin(t) ** n, (t, 0, pi / 2)),
        sqrt(pi) * gamma((n + 1) / 2) / (2 * gamma(n / 2 + 1)),
    ),
    "integral: Wallis, even": (
        Integral(cos(t) ** (2 * n), (t, 0, pi / 2)),
        pi / 2 * binomial(2 * n, n) / 4**n,
    ),
    "integral: von Mises": (Integral(exp(s * cos(t)), (t, 0, 2 * pi)), 2 * pi * besseli(0, s)),
    "integral: von Mises mean": (Integral(cos(t) * exp(s * cos(t)), (t, 0, pi)), pi * besseli(1, s)),
    "integral: Bessel J0": (Integral(cos(x * sin(t)), (t, 0, pi)), pi * besselj(0, x)),
    "integral: Bessel Laplace transform": (Integral(exp(-s * t) * besselj(0, t), RAY), 1 / sqrt(1 + s**2)),
    "integral: Rice mass": (Integral(t * exp(-(t**2 + a**2) / 2) * besseli(0, a * t), RAY), 1),
    "integral: Hermite norm": (
        Integral(hermite(n, t) ** 2 * exp(-(t**2)), LINE),
        sqrt(pi) * 2**n * factorial(n),
    ),
    "integral: Legendre norm": (Integral(legendre(n, t) ** 2, (t, -1, 1)), 2 / (2 * n + 1)),
    "integral: Laguerre norm": (Integral(laguerre(n, t) ** 2 * exp(-t), RAY), 1),
    "integral: Chebyshev norm": (
        Integral(chebyshevu(n, t) ** 2 * sqrt(1 - t**2), (t, -1, 1)),
        pi / 2,
    ),
    "integral: normal generating function": (Integral(exp(x * t) * phi(t), LINE), exp(x**2 / 2)),
    "integral: normal characteristic function": (Integral(cos(x * t) * phi(t), LINE), exp(-(x**2) / 2)),
    "integral: normal moments": (
        Integral(t ** (2 * n) * phi(t), LINE),
        factorial(2 * n) / (2**n * factorial(n)),
    ),
    "integral: normal convolution": (
        Integral(phi(x - t) * phi(t / s) / s, LINE),
        phi(x / sqrt(1 + s**2)) / sqrt(1 + s**2),
    ),
    "integral: truncated normal mean": (
        Integral(t * phi(t - mu), (t, x, oo)),
        mu * (1 - Phi(x - mu)) + phi(x - mu),
    ),
    "integral: folded normal mean": (
        Integral(Abs(t) * phi(t - mu), LINE),
        2 * phi(mu) + mu * (2 * Phi(mu) - 1),
    ),
    "integral: expected improvement": (Integral(Phi(t), (t, -oo, x)), x * Phi(x) + phi(x)),
    "integral: Laplace prior": (
        Integral(phi(x - t) * exp(-a * Abs(t)), LINE),
        exp(a**2 / 2) * (exp(-a * x) * Phi(x - a) + exp(a * x) * Phi(-x - a)),
    ),
    "integral: gamma": (Integral(t ** (a - 1) * exp(-b * t), RAY), gamma(a) / b**a),
    "integral: gamma log moment": (Integral(log(t) * t ** (a - 1) * exp(-t), RAY), gamma(a) * digamma(a)),
    "integral: beta": (Integral(t ** (a - 1) * (1 - t) ** (b - 1), (t, 0, 1)), beta(a, b)),
    "integral: Student": (Integral((1 + t**2 / a) ** (-(a + 1) / 2), LINE), sqrt(a) * beta(a / 2, HALF)),
    "integral: Poisson-gamma mixture": (
        Integral(poisson(k, t) * b**a * t ** (a - 1) * exp(-b * t) / gamma(a), RAY),
        gamma(k + a) / (gamma(a) * factorial(k)) * b**a / (1 + b) ** (k + a),
    ),
    "integral: Cauchy convolution": (
        Integral(1 / ((1 + t**2) * (1 + (x - t) ** 2)), LINE),
        2 * pi / (4 + x**2),
    ),
    "integral: Frullani": (Integral((exp(-a * t) - exp(-b * t)) / t, RAY), log(b / a)),
    "integral: inverse Gaussian": (Integral(exp(-(t**2) - s**2 / t**2), RAY), sqrt(pi) / 2 * exp(-2 * s)),
    "integral: logistic mass": (Integral(exp(-t) / (1 + exp(-t)) ** 2, LINE), 1),
    "integral: absolute cosine": (Integral(Abs(cos(t)), (t, -pi / 2, 0)), 1),
    "integral: root and logarithm": (Integral(sqrt(1 - t) * log(1 - t), (t, 0, 1)), Rational(-4, 9)),
    "integral: shifted Gaussian": (Integral(exp(x * (t**2 + 2 * t)), LINE), sqrt(-pi / x) * exp(-x), x < 0),
    "function: reciprocal arctangents": (atan(s) + atan(1 / s), pi / 2),
    "function: Machin": (4 * atan(Rational(1, 5)) - atan(Rational(1, 239)), pi / 4),
    "function: arctangent addition": (atan(a) + atan(b), atan((a + b) / (1 - a * b)), a * b < 1),
    "function: arctangent difference": (atan(a) - atan(b), atan((a - b) / (1 + a * b))),
    "function: arcsine and arccosine": (asin(x) + acos(x), pi / 2),
    "function: arcsine as arctangent": (asin(x), atan(x / sqrt(1 - x**2)), Abs(x) < 1),
    "function: arcsine law": (2 * asin(sqrt(p)), acos(1 - 2 * p), p < 1),
    "function: Gudermannian": (2 * atan(exp(x)) - pi / 2, atan(sp.sinh(x))),
    "function: Fisher's z": (sp.atanh(x), log((1 + x) / (1 - x)) / 2, Abs(x) < 1),
    "function: half angle": (tan(x / 2), sin(x) / (1 + cos(x))),
    "function: Wronskian of J and Y": (wronskian(besselj(a, s), bessely(a, s)), 2 / (pi * s)),
    "function: Wronskian of K and I": (wronskian(besselk(a, s), besseli(a, s)), 1 / s),
    "function: Wronskian of Airy": (wronskian(sp.airyai(s), sp.airybi(s)), 1 / pi),
    "function: Gauss's quadratic transformation": (
        hyper([2 * a, 2 * b], [a + b + HALF], p),
        hyper([a, b], [a + b + HALF], 4 * p * (1 - p)),
        p < HALF,
    ),
    "function: Kummer's quadratic transformation": (
        hyper([a, b], [2 * b], p),
        (1 - p / 2) ** -a * hyper([a / 2, (a + 1) / 2], [b + HALF], (p / (2 - p)) ** 2),
        p < 1,
    ),
    "function: Kummer's second formula": (
        hyper([a], [2 * a], 2 * x),
        exp(x) * hyper([], [a + HALF], x**2 / 4),
    ),
    "function: erf as 1F1": (erf(x), 2 * x / sqrt(pi) * hyper([HALF], [3 * HALF], -(x**2))),
    "function: chi-square with one degree": (lowergamma(HALF, s / 2) / sqrt(pi), 2 * Phi(sqrt(s)) - 1),
    "function: Mills' equation": (Derivative(mills, s), s * mills - 1),
    "function: exponential limit": (Limit((1 + x / s) ** s, s, oo), exp(x)),
    "family: beta symmetry": (regularized(a, b, 0, p) + regularized(b, a, 0, 1 - p), 1, p < 1),
    "family: beta recurrence": (
        regularized(a + 1, b, 0, p),
        regularized(a, b, 0, p) - p**a * (1 - p) ** b / (a * beta(a, b)),
        p < 1,
    ),
    "family: beta mixture": (
        (a + b) * regularized(a, b, 0, p),
        a * regularized(a + 1, b, 0, p) + b * regularized(a, b + 1, 0, p),
        p < 1,
    ),
    "family: beta power": (regularized(a, 1, 0, p), p**a, p < 1),
    "family: beta arcsine": (regularized(HALF, HALF, 0, p), 2 * asin(sqrt(p)) / pi, p < 1),
    "family: beta as 2F1": (betainc(a, b, 0, p), p**a / a * hyper([a, 1 - b], [a + 1], p), p < 1),
    "family: beta duplication": (
        regularized(a, a, 0, p),
        regularized(a, HALF, 0, 4 * p * (1 - p)) / 2,
        p < HALF,
    ),
    "family: digamma reflection": (digamma(1 - z) - digamma(z), pi * sp.cot(pi * z)),
    "family: digamma duplication": (digamma(2 * z), (digamma(z) + digamma(z + HALF)) / 2 + log(2)),
    "family: trigamma reflection": (polygamma(1, 1 - z) + polygamma(1, z), (pi / sin(pi * z)) ** 2),
    "family: digamma and harmonic": (digamma(n + 1), harmonic(n) - EulerGamma),
    "family: gamma triplication": (
        gamma(a) * gamma(a + Rational(1, 3)) * gamma(a + Rational(2, 3)),
        2 * pi * 3 ** (HALF - 3 * a) * gamma(3 * a),
    ),
    "family: trigamma and zeta": (polygamma(1, a), zeta(2, a)),
    "family: Hermite recurrence": (
        hermite(n + 2, x),
        2 * x * hermite(n + 1, x) - 2 * (n + 1) * hermite(n, x),
    ),
    "family: Hermite equation": (
        Derivative(hermite(n, x), x, 2) - 2 * x * Derivative(hermite(n, x), x),
        -2 * n * hermite(n, x),
    ),
    "family: Hermite and Laguerre": (
        hermite(2 * n, x),
        (-4) ** n * factorial(n) * assoc_laguerre(n, -HALF, x**2),
    ),
    "family: Christoffel-Darboux": (
        Sum(hermite(k, x) * hermite(k, y) / (2**k * factorial(k)), ALL),
        (hermite(n + 1, x) * hermite(n, y) - hermite(n, x) * hermite(n + 1, y))
        / (2 ** (n + 1) * factorial(n) * (x - y)),
    ),
    "family: Laguerre recurrence": (
        (n + 2) * laguerre(n + 2, x),
        (2 * n + 3 - x) * laguerre(n + 1, x) - (n + 1) * laguerre(n, x),
    ),
    "family: Laguerre sum": (Sum(assoc_laguerre(k, a, x), ALL), assoc_laguerre(n, a + 1, x)),
    "family: Chebyshev cosine": (chebyshevt(n, cos(x)), cos(n * x)),
    "family: Chebyshev Pell": (chebyshevt(n + 1, x) ** 2 - (x**2 - 1) * chebyshevu(n, x) ** 2, 1),
    "family: Chebyshev doubling": (chebyshevt(2 * n, x), 2 * chebyshevt(n, x) ** 2 - 1),
    "family: Lambert definition": (LambertW(z) * exp(LambertW(z)), z),
    "family: Lambert inverse": (LambertW(s * exp(s)), s),
    "family: Lambert logarithm": (log(LambertW(s)), log(s) - LambertW(s)),
    "family: Lambert integral": (
        Integral(LambertW(t), (t, 0, s)),
        s * (LambertW(s) - 1 + 1 / LambertW(s)) - 1,
    ),
    "family: elliptic K as 2F1": (K, pi / 2 * hyper([HALF, HALF], [1], p), p < 1),
    "family: elliptic K as integral": (Integral(1 / sqrt(1 - p * sin(t) ** 2), (t, 0, pi / 2)), K, p < 1),
    "family: Legendre's relation": (
        E * elliptic_k(1 - p) + elliptic_e(1 - p) * K - K * elliptic_k(1 - p),
        pi / 2,
        p < 1,
    ),
    "family: Landen": (elliptic_k(4 * p / (1 + p) ** 2), (1 + p) * elliptic_k(p**2), p < 1),
    "family: imaginary modulus": (elliptic_k(-s), elliptic_k(s / (1 + s)) / sqrt(1 + s)),
}


def slip(name: str, rhs: sp.Expr, *assume: sp.Expr) -> tuple:
    """Return a true entry with another right side, and with another assumption if one is given."""
    return (TRUE[name][0], rhs, *(assume or TRUE[name][2:]))


FALSE: dict[str, tuple] = {
    "sum: binomial from 1": (Sum(binomial(n, k), (k, 1, n)), 2**n),
    "sum: binomial variance": slip("sum: binomial variance", (n - 1) * p * (1 - p)),
    "sum: binomial skewness": slip("sum: binomial skewness", n * p * (1 - p) * (2 * p - 1)),
    "sum: binomial reciprocal": slip("sum: binomial reciprocal", 1 / ((n + 1) * p)),
    "sum: alternating at 0": (Sum((-1) ** k * binomial(n, k), ALL), 0),
    "sum: beta-binomial mean": slip("sum: beta-binomial mean", n * b / (a + b)),
    "sum: hockey stick": slip("sum: hockey stick", binomial(m + n + 1, n + 1)),
    "sum: Poisson fourth moment": (Sum((k - lam) ** 4 * poisson(k, lam), (k, 0, oo)), 3 * lam**2),
    "sum: Poisson thinning": slip("sum: Poisson thinning", poisson(k, lam * (1 - p))),
    "sum: Poisson tail": slip("sum: Poisson tail", lowergamma(n + 1, lam) / factorial(n)),
    "sum: Skellam": slip("sum: Skellam", exp(-a - b) * (b / a) ** (n / 2) * besseli(n, 2 * sqrt(a * b))),
    "sum: negative binomial mean": slip("sum: negative binomial mean", a / (1 - p)),
    "sum: binomial tail": slip("sum: binomial tail", regularized(n - m + 1, m + 1, 0, 1 - p)),
    "sum: Basel": slip("sum: Basel", Rational(16449340668, 10**10)),
    "sum: harmonic numbers": slip("sum: harmonic numbers", (n + 1) * harmonic(n + 1) - n),
    "integral: mean of Phi": slip("integral: mean of Phi", Phi(x / 2)),
    "integral: probit-normal": slip("integral: probit-normal", Phi(x / sqrt(1 + b))),
    "integral: orthant": slip("integral: orthant", Rational(1, 4) + atan(Abs(x)) / (2 * pi)),
    "integral: Craig, either sign": (
        Integral(exp(-(x**2) / (2 * sin(t) ** 2)), (t, 0, pi / 2)) / pi,
        1 - Phi(x),
    ),
    "integral: Owen at 1": slip("integral: Owen at 1", Phi(x) * (1 - Phi(x))),
    "integral: Wallis, even": slip("integral: Wallis, even", pi / 2 * binomial(2 * n, n) / 2**n),
    "integral: von Mises": slip("integral: von Mises", 2 * pi * besselj(0, s)),
    "integral: Hermite norm": slip("integral: Hermite norm", sqrt(pi) * factorial(n)),
    "integral: Chebyshev norm at 0": (Integral(chebyshevt(n, t) ** 2 / sqrt(1 - t**2), (t, -1, 1)), pi / 2),
    "integral: normal moments": slip("integral: normal moments", sp.factorial2(2 * n + 1)),
    "integral: folded normal mean": slip("integral: folded normal mean", 2 * phi(mu) + mu * Phi(mu)),
    "integral: Student": slip("integral: Student", beta(a / 2, HALF)),
    "integral: Cauchy convolution": slip("integral: Cauchy convolution", 0),
    "integral: Frullani": slip("integral: Frullani", log(a / b)),
    "integral: inverse Gaussian, either sign": (
        Integral(exp(-(t**2) - x**2 / t**2), RAY),
        sqrt(pi) / 2 * exp(-2 * x),
    ),
    "integral: absolute cosine": slip("integral: absolute cosine", -1),
    "integral: root and logarithm": slip("integral: root and logarithm", 0),
    "integral: Poisson kernel": (Integral(log(1 - 2 * s * cos(t) + s**2), (t, 0, pi)), 0),
    "function: reciprocal arctangents": (atan(x) + atan(1 / x), pi / 2),
    "function: Machin": (4 * atan(Rational(1, 5)) - atan(Rational(1, 238)), pi / 4),
    "function: arctangent addition": TRUE["function: arctangent addition"][:2],
    "function: doubled arcsine": (2 * asin(p), asin(2 * p * sqrt(1 - p**2)), p < 1),
    "function: Wronskian of K and I": slip("function: Wronskian of K and I", -1 / s),
    "function: quadratic transformation past 1/2": (
        *TRUE["function: Gauss's quadratic transformation"][:2],
        p < 1,
    ),
    "family: beta symmetry": (regularized(a, b, 0, p) + regularized(a, b, 0, 1 - p), 1, p < 1),
    "family: beta duplication past 1/2": (*TRUE["family: beta duplication"][:2], p < 1),
    "family: digamma reflection": slip("family: digamma reflection", -pi * sp.cot(pi * z)),
    "family: digamma duplication": slip("family: digamma duplication", (digamma(z) + digamma(z + HALF)) / 2),
    "family: Hermite recurrence": slip(
        "family: Hermite recurrence", 2 * x * hermite(n + 1, x) - 2 * n * hermite(n, x)
    ),
    "family: Chebyshev doubling": slip("family: Chebyshev doubling", 2 * chebyshevu(n, x) ** 2 - 1),
    "family: Lambert inverse, either sign": (LambertW(x * exp(x)), x),
    "family: elliptic modulus for parameter": slip("family: elliptic K as integral", elliptic_k(p**2)),
    "family: Legendre's relation": slip("family: Legendre's relation", pi),
}

TRUE_INEQUALITIES: dict[str, tuple] = {
    "Mills above": (mills < 1 / s,),
    "Mills below": (mills > s / (1 + s**2),),
    "Mills, three terms": (mills < 1 / s - 1 / s**3 + 3 / s**5,),
    "Birnbaum": (mills > 2 / (s + sqrt(s**2 + 4)),),
    "Sampford": (mills < 4 / (3 * s + sqrt(s**2 + 8)),),
    "Chernoff": (1 - Phi(s) <= exp(-(s**2) / 2) / 2,),
    "exponential": (exp(x) >= 1 + x,),
    "logarithm": (log(1 + x) <= x, x > -1),
    "logarithm below": (log(1 + s) > 2 * s / (2 + s),),
    "sine": (sin(s) < s,),
    "cosine": (cos(x) >= 1 - x**2 / 2,),
    "Jordan": (sin(s) >= 2 * s / pi, s <= pi / 2),
    "arctangent": (atan(s) > s / (1 + s**2),),
    "Hoeffding": (log(sp.cosh(x)) <= x**2 / 2,),
    "two means": ((a + b) / 2 >= sqrt(a * b),),
    "squares": (x**2 + y**2 >= x * y,),
    "variance of a coin": (p * (1 - p) <= Rational(1, 4),),
    "Bernoulli": ((1 + s) ** a >= 1 + a * s, a >= 1),
    "Gibbs": (a * log(a / b) >= a - b,),
    "Pinsker": (p * log(p / b) + (1 - p) * log((1 - p) / (1 - b)) >= 2 * (p - b) ** 2, [p < 1, b < 1]),
    "logistic for probit": (Abs(Phi(x) - 1 / (1 + exp(-Rational(1702, 1000) * x))) < Rational(1, 100),),
    "gamma's least value": (gamma(s) > Rational(885, 1000), [s >= 1, s <= 2]),
    "constants": ("exp(pi) > pi^e",),
}

FALSE_INEQUALITIES: dict[str, tuple] = {
    "Mills, two terms": (mills < 1 / s - 1 / s**3,),
    "Mills below": (mills > s / (HALF + s**2),),
    "Chernoff, either sign": (1 - Phi(x) <= exp(-(x**2) / 2) / 2,),
    "strict exponential": (exp(x) > 1 + x,),
    "Jordan, further": (sin(s) >= 2 * s / pi, s <= 2),
    "Bernoulli, any power": ((1 + s) ** a >= 1 + a * s,),
    "logistic for probit": (Abs(Phi(x) - 1 / (1 + exp(-Rational(1702, 1000) * x))) < Rational(94, 10000),),
    "gamma's least value": (gamma(s) > Rational(8857, 10000), [s >= 1, s <= 2]),
}


def identity(entry: tuple) -> symbolic.Verdict:
    return symbolic.check_identity(*entry[:2], assume=entry[2] if entry[2:] else None)


def inequality(entry: tuple) -> symbolic.Verdict:
    return symbolic.check_inequality(entry[0], assume=entry[1] if entry[1:] else None)


def count(
    title: str, entries: dict[str, tuple], check: Callable[[tuple], symbolic.Verdict], words: list[str]
) -> None:
    """Print each verdict, and then how many there are of each."""
    verdicts, seconds = Counter[str](), []
    for name, entry in entries.items():
        if not words or any(word in f"{title} {name}" for word in words):
            start = time.perf_counter()
            result = check(entry)
            seconds.append(time.perf_counter() - start)
            verdicts[result.verdict] += 1
            print(f"  {name:<48}{result.verdict:<11}{seconds[-1]:5.2f} s  {result.method}", flush=True)
    if seconds:
        median = sorted(seconds)[len(seconds) // 2]
        print(f"{title}: {dict(verdicts)}; median {median:.2f} s, longest {max(seconds):.1f} s\n")


if __name__ == "__main__":
    count("true identities", TRUE, identity, sys.argv[1:])
    count("near misses", FALSE, identity, sys.argv[1:])
    count("true inequalities", TRUE_INEQUALITIES, inequality, sys.argv[1:])
    count("false inequalities", FALSE_INEQUALITIES, inequality, sys.argv[1:])
