import numpy as np
import pytest
from scipy import integrate, stats

import selinf_sym as ss
from selinf_sym.kernels import bayes_set

X = np.array([0.3, 2.9, -4.2, 1.1, 3.5, -0.4, 0.8, 2.2, -1.7, 0.0])
FACTOR = 1 - 8 / (X @ X)


def test_recentred_keeps_the_naive_radius():
    region = ss.confidence_set(X, 1, k=2, method="recentred")
    assert region.center == pytest.approx(FACTOR * np.array([3.5, 2.9]), rel=1e-13)
    assert region.semi_axes**2 == pytest.approx(stats.chi2.ppf(0.95, 2), rel=1e-9)


@pytest.mark.parametrize("scale", [1, 0.45, 0.01])
def test_eb_normal_is_equation_4_18_on_both_branches(scale):
    x, h2 = scale * X, stats.chi2.ppf(0.95, 5)
    n = 1 - 8 / max(x @ x, h2)
    region = ss.confidence_set(x, 1, k=5, method="eb_normal")
    assert region.center[0] == pytest.approx(max(1 - 8 / (x @ x), 0) * x.max(), rel=1e-12)
    assert region.semi_axes**2 == pytest.approx(n * (h2 - 10 * np.log(n)), rel=1e-9)


@pytest.mark.parametrize("scale", [1, 0.01])
def test_qiu_hwang_is_floored_and_no_longer_than_the_naive_interval(scale):
    x, h = scale * X, stats.norm.ppf(0.975)
    floored = max(1 - 8 / (x @ x), 1 - stats.chi2.ppf(0.05, 10) / 8)
    region = ss.confidence_set(x, 1, method="qiu_hwang")
    assert region.semi_axes**2 == pytest.approx(floored * (h * h - np.log(floored)), rel=1e-9)
    assert region.semi_axes < h


def test_an_undefined_radius_names_its_condition():
    with pytest.raises(ValueError, match=r"undefined when neither h\^2 = 3.84146 nor .* p - 2 = 8"):
        ss.confidence_set(X / 10, 1, method="eb_normal")
    with pytest.raises(ValueError, match=r"undefined when .* lower alpha quantile"):
        ss.confidence_set(X / 10, 1, method="qiu_hwang", alpha=0.6)
    # At |x|^2 = p - 2 exactly the factor is 0.
    with pytest.raises(ValueError, match="undefined"):
        ss.confidence_set([1.0] * 8 + [0.0] * 2, 1, method="eb_normal")


def test_the_bayes_set_ends_where_the_posterior_density_is_b():
    se, tau = np.linspace(0.5, 3, 10), 1.5
    region = ss.confidence_set(X, se, k=3, method="normal_bayes", tau=tau)
    w = tau**2 / (tau**2 + region.se**2)
    edge = region.center + region.semi_axes * np.array([1, 2, -2]) / 3
    density = stats.norm.pdf(edge / region.se, w * region.observed / region.se, np.sqrt(w)).prod()
    assert density == pytest.approx((2 * np.pi) ** -1.5 * np.exp(-stats.chi2.ppf(0.95, 3) / 2), rel=1e-8)


def test_the_bayes_set_covers_under_its_prior_whatever_the_selection():
    run = ss.simulate(
        lambda rng, draws: rng.normal(0, 2, (draws, 20)), 3, region="normal_bayes", tau=2, draws=40_000
    )
    exact = stats.chi2.cdf(stats.chi2.ppf(0.95, 3) - 3 * np.log(0.8), 3)
    assert abs(run.coverage.value - exact) < 4 * run.coverage.se


@pytest.mark.parametrize("tau", [None, 0.05])
def test_the_horseshoe_set_has_the_posterior_moments(tau):
    scale = tau or np.mean(np.abs(X) >= np.sqrt(2 * np.log(10)))

    def moment(n):
        def weight(u):
            return u ** (2 * n) * np.exp(3.5**2 * u * u / 2) / (scale**2 + (1 - scale**2) * u * u)

        return integrate.quad(weight, 0, 1, epsabs=0, epsrel=1e-12)[0]

    z, z2 = moment(1) / moment(0), moment(2) / moment(0)
    region = ss.confidence_set(3 * X, 3, k=2, method="eb_horseshoe", tau=tau)
    assert region.center[0] == pytest.approx(3 * 3.5 * z, rel=1e-10)
    variance = z + 3.5**2 * (z2 - z * z)
    assert region.semi_axes[0] ** 2 == pytest.approx(9 * variance * stats.chi2.ppf(0.95, 2), rel=1e-9)


@pytest.mark.parametrize(
    ("method", "theta", "k", "low", "high", "words"),
    [
        ("recentred", [6] + [0] * 99, 1, 0, 0.01, "under 1%"),
        ("qiu_hwang", [6] + [0] * 99, 1, 0, 0.01, "under 1%"),
        ("eb_normal", [5] * 50, 5, 0.60, 0.64, "about 62%"),
        ("eb_horseshoe", [0] * 25 + [1] * 25, 10, 0.04, 0.06, "about 5%"),
    ],
)
def test_the_coverage_quoted_in_a_guarantee_is_true(method, theta, k, low, high, words):
    assert words in ss.confidence_set(X, 1, method=method).guarantee
    assert low <= ss.simulate(theta, k, region=method).coverage.value <= high


def test_the_radius_comes_from_the_kernel(monkeypatch):
    before = ss.confidence_set(X, 1, method="eb_normal").semi_axes
    formula = bayes_set.semi_axis.formula
    monkeypatch.setattr(bayes_set.semi_axis, "formula", lambda *args: 2 * formula(*args))
    assert ss.confidence_set(X, 1, method="eb_normal").semi_axes == pytest.approx(2 * before)
