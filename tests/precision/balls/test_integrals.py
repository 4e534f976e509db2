"""Definite integrals against closed forms, and the bounds that cut off their ends."""

import flint
import mpmath
import numpy as np
import pytest
import scipy.special
import sympy as sp
from sympy import exp, log, oo, pi, sqrt

import selinf_sym as ss
from selinf_sym.precision.balls import evaluate
from selinf_sym.precision.balls.growth import Growth, GrowthTerm
from selinf_sym.precision.primitives import log_ndtr, ndtr

x, y, t = sp.symbols("x y t", real=True)
j = sp.Symbol("j", integer=True)
half = sp.S.Half


def test_owens_t():
    f = ss.checked((x, y), sp.Integral(exp(-(x**2) * (1 + t**2) / 2) / (1 + t**2), (t, 0, y)) / (2 * pi))
    h, a = np.array([[0.0], [0.5], [30.0]]), np.array([0, -2, 1, 50])
    np.testing.assert_allclose(f(h, a), scipy.special.owens_t(h, a), rtol=1e-12)


@pytest.mark.parametrize(
    ("integrand", "low", "high", "closed", "point"),
    [
        (exp(-(t**2) / 2), x, oo, sqrt(pi / 2) * sp.erfc(x / sqrt(2)), 30),
        (t**2 * exp(-((t - x) ** 2) / 2), -oo, oo, sqrt(2 * pi) * (1 + x**2), 50),
        (ndtr(t + x) * exp(-(t**2) / 2), oo, -oo, -sqrt(pi / 2) * sp.erfc(-x / 2), -3),
        (t ** (x - 1) * exp(-t), 0, oo, sp.gamma(x), "0.3"),
        (t ** (x - 1) * (1 - t) ** (x - 1), 0, 1, sp.gamma(x) ** 2 / sp.gamma(2 * x), "0.25"),
        (1 / (x**2 + t**2), -oo, oo, pi / x, 3),
        (t * exp(-t - x * exp(-t)), -oo, oo, (sp.EulerGamma + log(x)) / x, 2),
        (t**3 / (exp(x * t) - 1), 0, oo, pi**4 / 15 / x**4, 2),
        (sp.sin(t) / t, 0, x, sp.Si(x), 20),
        (log(t) * sqrt(t), 0, x, 2 * x ** (3 * half) * (3 * log(x) - 2) / 9, 5),
        (sqrt(x**2 - t**2), -x, x, pi * x**2 / 2, "1/3"),
        (abs(sp.cos(t)), -x, 0, 2 - sp.sin(x), 2),
        (sp.Max(t - x, 0) * exp(-t), 0, oo, exp(-x), 3),
        (sp.Piecewise((t, t < x), (2, True)), 0, 1, x**2 / 2 + 2 - 2 * x, "0.3"),
        (exp(sp.I * x * t - t), 0, oo, 1 / (1 - sp.I * x), 2),
        (sp.Sum(t**j, (j, 0, 2)), 0, x, x + x**2 / 2 + x**3 / 3, 2),
        (sp.Max(t - x, 0) * exp(-(t**2)), -oo, oo, (exp(-(x**2)) - x * sqrt(pi) * sp.erfc(x)) / 2, 20),
        (sp.Heaviside(t - x) * exp(-(t**2)), -oo, oo, sqrt(pi) * sp.erfc(x) / 2, 0),
        (t**x * exp(-(log(t) ** 2)), 0, oo, sqrt(pi) * exp((x + 1) ** 2 / 4), 2),
        (exp(-(log(t) ** 2)) / t, 0, x, sqrt(pi) * sp.erfc(-log(x)) / 2, 3),
        (exp(-(t**2) / 2) * log_ndtr(t), -oo, oo, -sqrt(2 * pi), 0),
        (exp(x * t) / (1 + exp(t)) ** 200, -oo, oo, sp.gamma(x) * sp.gamma(200 - x) / sp.gamma(200), 70),
        (1 / sp.cosh(x * t) ** 6, -oo, oo, 16 / x / 15, 6),
        (
            exp(-(t**2)) * (1 + sp.erf(x * t)) ** 2,
            -oo,
            oo,
            sqrt(pi) + 2 * sp.asin(x**2 / (1 + x**2)) / sqrt(pi),
            9,
        ),
        (t * sp.besselj(0, t), 0, x, x * sp.besselj(1, x), 7),
    ],
    ids=str,
)
def test_integral_meets_its_closed_form(integrand, low, high, closed, point):
    f = ss.checked(x, sp.Integral(integrand, (t, low, high)))
    with mpmath.workdps(40):
        truth = mpmath.mpmathify(closed.subs(x, sp.Rational(point)).evalf(40))
        assert abs(f(point, digits=25) - truth) <= 1e-25 * abs(truth)


def test_derivative_of_an_integral():
    f = ss.checked(x, sp.Derivative(sp.Integral(exp(x * t), (t, 0, x)), x))
    assert f(2) == pytest.approx(2 * np.exp(4) - np.expm1(4) / 4, rel=1e-13)
    kink = sp.Integral(sp.Max(t - x, 0) * exp(-t), (t, 0, oo))
    assert ss.checked(x, sp.Derivative(kink, x))(2) == pytest.approx(-np.exp(-2), rel=1e-13)
    # This integral is x, though the integrand's derivative is 0 almost everywhere.
    with pytest.raises(ValueError, match="jump at a point that moves"):
        ss.checked(x, sp.Derivative(sp.Integral(sp.Piecewise((1, t < x), (0, True)), (t, 0, 1)), x))


def test_a_substituted_value_is_not_captured_by_a_bound_variable():
    assert ss.checked((x, t), sp.Subs(sp.Integral(t * y, (t, 0, 1)), y, x * t))(2, 3) == 3
    assert ss.checked((x, j), sp.Subs(sp.Sum(j * y, (j, 0, 2)), y, x * j))(2, 3) == 18


@pytest.mark.parametrize(
    ("integrand", "low", "high"),
    [
        (1 / t, 0, x),
        (1 / (t - 1) ** 2, 0, x),
        (1 / t, x, oo),
        (sp.sin(t), x, oo),
        (sp.Abs(exp(sp.I * t) + 2, evaluate=False), 0, x),
    ],
    ids=str,
)
def test_an_integral_that_diverges_or_has_no_proof_is_refused(integrand, low, high):
    with pytest.raises(ss.PrecisionError, match="integral cannot be enclosed"):
        ss.checked(x, sp.Integral(integrand, (t, low, high)))(3)


@pytest.mark.parametrize(
    "expr",
    [
        t**5 * exp(-t / 3) * log(t + 2),
        exp(3 * t - t**2) + t * exp(t - t**2) * sp.sin(t),
        (1 - sp.cos(1 / t)) / sqrt(t + 1),
        log(1 + 1 / t) ** 3 / sp.atan(2 - 1 / t),
        exp(t - exp(t / 2)),
        sp.erfc(t / 4 - 1) * sp.cosh(t),
        exp(-(t**2) / 8) / sp.erfc(t / 4 - 1),
        1 / (1 + exp(t)) - exp(-t) / t,
    ],
    ids=str,
)
def test_a_growth_bound_holds_at_every_later_point(expr):
    f = ss.checked(t, expr)
    with flint.ctx.workprec(200):
        ar = Growth(flint.arb(64))
        result = f.formula(ar, ar.of(GrowthTerm(flint.arb(1), flint.arb(1))))
        size, power, rate, order = result.merged()
        for s in map(flint.arb, (64, 70, 200, 5000)):
            assert (
                abs(evaluate(f, s)) < size.abs_upper() * s ** power.upper() * (rate.upper() * s**order).exp()
            )
        tail = float(ar.tail(result).upper())
    with mpmath.workdps(20):
        assert 0 < mpmath.quad(sp.lambdify(t, abs(expr), "mpmath"), [64, 65, 80, 300]) <= max(tail, 1e-300)
