import numpy as np
import pytest

from selinf_sym import coverage, radius
from selinf_sym.bounds import power_sums, product
from selinf_sym.bounds.weights import Weights
from selinf_sym.kernels import coverage_means


@pytest.mark.parametrize(("k", "height"), [(1, 8), (3, 3), (40, 0.4)])
def test_power_sums_agree_with_the_product_mean_by_mean(monkeypatch, k, height):
    rng = np.random.default_rng(k)
    means, sizes = np.sort(np.r_[rng.uniform(-1, 0.5, 600), 1.4, 3]), rng.integers(1, 3, 602)
    t, s = np.array([1.5, 2.2, 3.5]), 0.1 + 1j * np.array([0, height / 2, height])
    assert power_sums.PowerSums.below(t, s, means, sizes, k).members == 602 - 2 * k
    quick = product.coefficient(t, Weights(s, 5), means, sizes, k, t[0])
    monkeypatch.setattr(power_sums, "GAP", np.inf)
    slow = product.coefficient(t, Weights(s, 5), means, sizes, k, t[0])
    assert np.all(np.abs(quick - slow) <= 1e-11 * np.abs(slow[:, :1]))


def test_one_mean_far_ahead_in_the_sums_does_not_cancel_the_rest(monkeypatch):
    means, sizes = np.r_[np.linspace(0, 0.1, 2000), 1.99], np.ones(2001, int)
    t, s = np.array([3.0]), np.array([1.0])
    quick = product.coefficient(t, Weights(s, 5), means, sizes, 12, t[0])
    monkeypatch.setattr(power_sums, "GAP", np.inf)
    np.testing.assert_allclose(
        quick, product.coefficient(t, Weights(s, 5), means, sizes, 12, t[0]), rtol=1e-11
    )


def test_ten_thousand_means_that_barely_differ():
    h = radius(10**4, 100, 0.05, "tied")
    assert coverage(np.linspace(0, 1e-6, 10**4), 100, h) == pytest.approx(0.95, abs=1e-7)


def test_a_disturbed_kernel_moves_the_coverage(monkeypatch):
    theta, formula = np.linspace(0, 0.1, 400), coverage_means.mills.formula
    before = coverage(theta, 3, 5)
    monkeypatch.setattr(coverage_means.mills, "formula", lambda ar, d, s: formula(ar, 1.0001 * d, s))
    assert 1e-6 < abs(coverage(theta, 3, 5) - before) < 0.01
