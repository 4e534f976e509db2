from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.special import ndtr, ndtri

from selinf_sym.estimators import mixture_quantile, normal_posterior
from selinf_sym.kernels import normal_mixture


def by_matrices(x, se, points, prior_mean=None):
    """Return means, variances and P(theta <= points), by dense Gaussian algebra and adaptive quadrature."""
    p, noise = x.size, np.diag(se**2)

    def given(log_tau):
        precision = np.linalg.inv(noise + np.exp(2 * log_tau) * np.eye(p))
        log_density = np.linalg.slogdet(precision)[1] / 2 + log_tau
        if prior_mean is None:
            log_density -= np.log(precision.sum()) / 2
            precision = precision - np.outer(precision.sum(0), precision.sum(0)) / precision.sum()
        residual = x - (prior_mean or 0)
        mean, variance = x - noise @ precision @ residual, np.diag(noise - noise @ precision @ noise)
        below = ndtr((points - mean) / np.sqrt(np.maximum(variance, 1e-30)))
        return log_density - residual @ precision @ residual / 2, [
            np.ones(p),
            mean,
            variance + mean**2,
            below,
        ]

    grid = np.arange(-36, 42.0)
    peak = max(given(v)[0] for v in grid)

    def integrand(v):
        log_density, values = given(v)
        return np.exp(log_density - peak) * np.array(values)

    total, *sums = quad_vec(integrand, grid[0], grid[-1], epsrel=1e-13, points=grid[::3], limit=200)[0]
    mean, square, below = sums / total
    return mean, square - mean**2, below


RNG = np.random.default_rng(0)
CASES = {
    "three items": (np.array([0.0, 1, 5]), np.array([1.0, 2, 0.5]), None),
    "equal errors": (RNG.normal(0, 2, 12), np.ones(12), None),
    "no spread": (RNG.normal(0, 0.7, 40), RNG.uniform(0.5, 2, 40), None),
    "ties": (np.zeros(5), np.ones(5), None),
    "two modes": (np.append(RNG.normal(0, 0.02, 6), [9, -8, 7]), np.repeat([0.02, 2], [6, 3]), None),
    "known mean": (RNG.normal(1, 2, 6), np.full(6, 1.5), 0.5),
}


@pytest.mark.parametrize("case", CASES)
def test_integrating_tau_out_matches_dense_algebra(case):
    x, se, prior_mean = CASES[case]
    posterior = normal_posterior(x, se, prior_mean=prior_mean)
    mean, variance, below = by_matrices(x, se, posterior.quantile(0.025), prior_mean)
    np.testing.assert_allclose(posterior.mean, mean, rtol=0, atol=1e-12)
    np.testing.assert_allclose(posterior.variance, variance, rtol=1e-11)
    np.testing.assert_allclose(below, 0.025, rtol=1e-10)


def test_a_given_prior():
    posterior = normal_posterior([[10, -5], [10, -5], [10, -5]], 2, tau=[1, 0, np.inf], prior_mean=5)
    np.testing.assert_allclose(posterior.mean, [[6, 3], [5, 5], [10, -5]])
    np.testing.assert_allclose(posterior.variance, [[0.8, 0.8], [0, 0], [4, 4]])
    z = ndtri(1e-30)
    np.testing.assert_allclose(posterior.quantile(1e-30, 0, upper=True), [6 - z * 0.8**0.5, 5, 10 - 2 * z])


def test_an_unknown_mean_under_a_given_tau():
    posterior = normal_posterior([0, 4], 1, tau=1, prior_mean="unknown")
    np.testing.assert_allclose([posterior.mean, posterior.variance], [[1, 3], [0.75, 0.75]])


@pytest.mark.parametrize("x", [[3.0], [3.0, -1.0], [1e200, 0.0, 1.0]])
def test_data_that_cannot_bound_tau_are_not_shrunk(x):
    posterior = normal_posterior(x, 2)
    np.testing.assert_allclose(posterior.mean, x, rtol=1e-15, atol=1e-15)
    np.testing.assert_allclose(posterior.quantile(0.975), np.add(x, 2 * ndtri(0.975)), rtol=1e-12)


def test_the_median_of_a_value_at_the_known_prior_mean():
    assert normal_posterior([0, 1, 2], prior_mean=0).quantile(0.5, 0) == pytest.approx(0, abs=1e-12)


def test_many_items_recover_the_prior():
    rng = np.random.default_rng(1)
    se = rng.uniform(0.5, 2, 50_000)
    x = rng.normal(7, np.hypot(se, 1.5))
    known = normal_posterior(x, se, tau=1.5, prior_mean=7)
    np.testing.assert_allclose(
        normal_posterior(x, se).quantile(0.1, [0, -1]), known.quantile(0.1, [0, -1]), atol=0.03
    )


@pytest.mark.parametrize("tau", [1, 3])
def test_the_interval_covers_the_winner_under_a_normal_truth(tau):
    rng = np.random.default_rng(2)
    theta = rng.normal(3, tau, (4000, 20))
    x = rng.normal(theta)
    winner = x.argmax(axis=1)[:, None]
    posterior, truth = normal_posterior(x), np.take_along_axis(theta, winner, axis=1)
    covered = (posterior.quantile(0.025, winner) < truth) & (truth < posterior.quantile(0.975, winner))
    assert covered.mean() == pytest.approx(0.95, abs=0.015)


def test_the_result_does_not_follow_later_changes_to_the_data():
    x = np.array([0.0, 4.0])
    posterior = normal_posterior(x, tau=1)
    x[:] = 9
    assert posterior.mean.tolist() == [0, 2]
    assert not posterior.mean.flags.writeable


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: normal_posterior([1, 2], tau=-1), "tau must be at least 0"),
        (lambda: normal_posterior([1, 2], tau=[1, 2]), "one for each row"),
        (lambda: normal_posterior([1, 2], prior_mean="mean"), "prior_mean"),
        (lambda: normal_posterior([1e200, 2, 3], 1e-200), "past the limit"),
        (lambda: normal_posterior([1, 2], 1e299, np.inf), "se must be at most"),
        (lambda: normal_posterior([1, 2]).quantile(1), "strictly between"),
        (lambda: normal_posterior([1, 2]).quantile(0.5, [2]), "among 2 items"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_given_prior_takes_a_single_number():
    posterior = normal_posterior(10, 2, tau=1)
    results = [posterior.mean, posterior.variance, posterior.quantile(0.5)]
    assert [np.ndim(result) for result in results] == [0, 0, 0]
    assert results == pytest.approx([2, 0.8, 2])
    with pytest.raises(ValueError, match="single number"):
        normal_posterior(10, 2)


def test_a_mean_that_cancels_is_recomputed():
    x, prior_mean, tau = 10**9 + 0.7, -9e9, 3
    exact = (9 * Fraction(x) + Fraction(prior_mean)) / 10
    assert normal_posterior(x, 1, tau, prior_mean=prior_mean).mean == pytest.approx(float(exact), abs=1e-15)
    assert abs(0.9 * x + 0.1 * prior_mean - exact) > 1e-9


@pytest.mark.parametrize("se", [1, [1, 2, 1, 0.5]])
def test_a_kernel_that_loses_digits_is_caught_and_replaced(monkeypatch, se):
    def results():
        posterior = normal_posterior([[0, 1, 5, 2], [3, -4, 0, 0]], se)
        return np.array([posterior.mean, posterior.sd, posterior.quantile(0.1)])

    right, formula = results(), normal_mixture.given_tau.formula

    def spoiled(ar, sigma, tau):
        return formula(ar, sigma * ((ar.ratio(1, 3) + 2**30 - 2**30) * 3), tau)

    monkeypatch.setattr(normal_mixture.given_tau, "formula", spoiled)
    np.testing.assert_allclose(results(), right, rtol=0, atol=1e-11)
    monkeypatch.setattr("selinf_sym.estimators.normal_mixture.SD_TOLERANCE", 1)
    assert abs(results() - right).max() > 1e-8


def test_a_quantile_in_the_gap_between_two_components():
    # Both tails are below 1e-40 at the median, which lies equally many sds from each.
    median = mixture_quantile(np.array([[0.5, 0.5]]), np.array([[0.0, 60]]), np.array([[1.0, 3]]), 0.5)
    assert median == pytest.approx(15, abs=1e-10)
