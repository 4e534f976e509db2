from fractions import Fraction

import mpmath
import numpy as np
import pytest

from selinf_sym.estimators import horseshoe_posterior, horseshoe_tau
from selinf_sym.kernels import horseshoe as kernels


def by_quadrature(x, tau):
    """Integrate the definition over the logarithm of the prior's standard deviation."""
    x, tau = mpmath.mpf(x), mpmath.mpf(tau)
    cuts = sorted(
        {mpmath.log(scale) + k for scale in (tau, 1, abs(x) or 1) for k in (-90, -20, -3, -1, 0, 2, 9, 50)}
    )

    def moment(k):
        def integrand(v):
            t = mpmath.exp(v)
            density = mpmath.npdf(x, 0, mpmath.sqrt(1 + t * t)) * t / (tau**2 + t * t)
            return density * (t * t / (1 + t * t)) ** k

        return mpmath.quad(integrand, cuts, method="gauss-legendre")

    total, first, second = map(moment, range(3))
    return x * first / total, first / total + x**2 * (second / total - (first / total) ** 2)


def test_references(reference):
    x, tau, mean, variance = (
        np.array([float(case[key]) for case in reference("horseshoe")])
        for key in ("x", "tau", "mean", "variance")
    )
    together = horseshoe_posterior(x, tau)
    np.testing.assert_allclose([together.mean, together.variance], [mean, variance], rtol=1e-13)
    for scale in np.unique(tau):
        rows = tau == scale
        for copies in (1, 5000):
            found = horseshoe_posterior(np.tile(-x[rows], (copies, 1)), scale)
            np.testing.assert_allclose(found.mean[-1], -mean[rows], rtol=1e-12)
            np.testing.assert_allclose(found.variance[-1], variance[rows], rtol=1e-12)


@pytest.mark.parametrize("tau", [1e-20, 1e-6, 0.3, 1e8])
def test_many_values_at_once_equal_few_at_a_time(tau):
    x = np.append(np.random.default_rng(0).uniform(0, 12, 70_000), np.geomspace(1e-9, 1e12, 3000))
    many, few = horseshoe_posterior(x, tau), horseshoe_posterior(x[::40], tau)
    np.testing.assert_allclose(many.mean[::40], few.mean, rtol=1e-12)
    np.testing.assert_allclose(many.variance[::40], few.variance, rtol=1e-12)


def test_digits_match_independent_quadrature():
    found = horseshoe_posterior("-7/2", "0.1", se=Fraction(1, 2), digits=30)
    with mpmath.workdps(36):
        mean, variance = by_quadrature(-7, "0.1")
        assert abs(found.mean / (mean / 2) - 1) < 1e-30
        assert abs(found.variance / (variance / 4) - 1) < 1e-30


def test_digits_match_the_closed_form_at_tau_one():
    found = horseshoe_posterior([0, 2], 1, digits=80)
    with mpmath.workdps(90):
        assert found.mean[0] == 0
        assert abs(3 * found.variance[0] - 1) < mpmath.mpf(10) ** -80
        factor = mpmath.hyp1f1(1.5, 2.5, 2) / mpmath.hyp1f1(0.5, 1.5, 2) / 3
        assert abs(found.mean[1] / (2 * factor) - 1) < mpmath.mpf(10) ** -80


@pytest.mark.parametrize(("x", "tau"), [(30, 1e-200), (1e-200, 1e30)])
def test_extremes_agree_with_multiprecision(x, tau):
    found, exact = horseshoe_posterior(x, tau), horseshoe_posterior(x, tau, digits=14)
    np.testing.assert_allclose(
        [found.mean, found.variance], [float(exact.mean), float(exact.variance)], 1e-12
    )


def test_a_huge_value_is_left_alone():
    found = horseshoe_posterior(1e200, 0.1, se=[1, 1e-150])
    np.testing.assert_allclose([found.mean, found.variance], [[1e200, 1e200], [1, 1e-300]], rtol=1e-14)


def test_each_row_gets_its_own_plug_in():
    x = np.random.default_rng(1).normal(0, 1.3, (600, 50))
    found = horseshoe_posterior(x)
    counts = np.sum(x**2 >= 2 * np.log(50), axis=1)
    np.testing.assert_array_equal(found.tau, np.maximum(counts, 1) / 50)
    for row in (counts.argmin(), counts.argmax(), 7):
        np.testing.assert_allclose(found.mean[row], horseshoe_posterior(x[row], found.tau[row]).mean, 1e-12)
    assert horseshoe_posterior([5, 0, 0], digits=5).tau == Fraction(1, 3)
    assert horseshoe_tau([5, 5, 5, 1.5], c1=1, c2=2) == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "at least 2"),
        ({"tau": 0}, "tau must be positive"),
        ({"tau": 1e-300}, "tau must be from"),
        ({"tau": 1, "digits": 1001}, "past the limit"),
        ({"tau": -1, "digits": 20}, "tau must be positive"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        horseshoe_posterior([1.0], **options)


def test_a_kernel_that_loses_digits_is_caught_and_replaced(monkeypatch):
    x, formula = [0.5, 3, 8], kernels.tilt.formula
    right = horseshoe_posterior(x, 0.1)

    def spoiled(ar, x, c):
        return formula(ar, x * ((ar.ratio(1, 3) + 2**22 - 2**22) * 3), c)

    monkeypatch.setattr(kernels.tilt, "formula", spoiled)
    found = horseshoe_posterior(x, 0.1)
    np.testing.assert_allclose([found.mean, found.variance], [right.mean, right.variance], rtol=1e-12)
    monkeypatch.setattr("selinf_sym.estimators.horseshoe.RTOL", 1)
    assert abs(horseshoe_posterior(x, 0.1).mean / right.mean - 1).max() > 1e-10
