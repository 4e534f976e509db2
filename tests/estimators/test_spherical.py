import math

import mpmath
import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from selinf_sym import PrecisionError
from selinf_sym.estimators import harmonic_factor, radial, spherical_bayes
from selinf_sym.kernels import spherical


def factor(p, norm, log_prior):
    x = np.zeros(p)
    x[0] = norm
    return spherical_bayes(x, log_prior)[0] / norm


def by_quadrature(p, norm, prior, cuts):
    def moment(shift):
        def integrand(r):
            bessel = mpmath.besseli(p / 2 - 1 + shift, r * norm)
            return prior(r) * r ** (p / 2 + shift) * mpmath.exp(-(r**2 + norm**2) / 2) * bessel

        return mpmath.quad(integrand, cuts)

    with mpmath.workdps(20):
        return float(moment(1) / moment(0) / norm)


@pytest.mark.parametrize("p", [3, 4, 11, 100, 401, 402, 10_000])
def test_the_harmonic_prior_gives_its_closed_form(p):
    for norm in (1e-200, 1e-3, 1, p**0.5, 1.2 * p**0.5, 30, 1e4, 1e9, 1e200):
        found = factor(p, norm, lambda r: (2 - p) * np.log(r))
        assert found == pytest.approx(harmonic_factor(p, norm), rel=max(1e-12, 1e-14 * p), abs=0)


@pytest.mark.parametrize("p", [1, 2, 7, 1000])
@pytest.mark.parametrize("tau", [1e-12, 0.01, 1, 50])
def test_a_normal_prior_shrinks_linearly(p, tau):
    for norm in (0.1, 5, 200):
        found = factor(p, norm, lambda r: -((r / tau) ** 2) / 2)
        assert found == pytest.approx(tau**2 / (1 + tau**2), rel=max(1e-12, 1e-14 * p), abs=0)


@pytest.mark.parametrize(
    ("log_prior", "prior", "cuts"),
    [
        (lambda r: -np.log1p(r**3), lambda r: 1 / (1 + r**3), [0, 1, 4, 16]),
        (lambda r: np.log(np.log(r + 2)) - 3 * np.log(r), lambda r: mpmath.log(r + 2) / r**3, [0, 4, 16]),
        (lambda r: np.where(r < 1.7, 0, -np.inf), lambda r: 1, [0, 1.7]),
        (lambda r: -abs(r - 2), lambda r: mpmath.exp(-abs(r - 2)), [0, 2, 6, 16]),
    ],
)
def test_other_priors_match_independent_quadrature(log_prior, prior, cuts):
    assert factor(5, 3, log_prior) == pytest.approx(by_quadrature(5, 3, prior, cuts), rel=1e-12, abs=0)


@pytest.mark.parametrize("norm", [1e3, 1e9, 1e100])
def test_a_far_observation_meets_the_edge_of_a_ball(norm):
    # In one dimension the posterior is a normal tail, whose mean lies 1/u - 2/u^3 + 10/u^5 inside its edge.
    u = 1 / (norm - 2)
    found = spherical_bayes([norm], lambda r: np.where(r < 2, 0, -np.inf))
    assert found == pytest.approx(2 - u + 2 * u**3 - 10 * u**5, rel=1e-12)


@pytest.mark.parametrize("norm", [1e7, 1e15, 1e100])
def test_a_prior_lost_in_its_own_rounding_is_refused(norm):
    with pytest.raises(PrecisionError, match="too large there"):
        spherical_bayes([norm, 0, 0], lambda r: -(r**2) / 3)


def test_many_rows_are_interpolated_without_loss():
    x = np.random.default_rng(0).normal(size=(3000, 6)) * np.geomspace(1e-3, 30, 3000)[:, None]
    x[0] = 0
    expected = harmonic_factor(6, np.linalg.norm(x, axis=1))[:, None] * x
    np.testing.assert_allclose(spherical_bayes(x, lambda r: -4 * np.log(r)), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("log_prior", "error", "message"),
    [
        (lambda r: -3 * np.log(r), ValueError, "integrable at 0"),
        (lambda r: np.logaddexp(0, -200 - 4 * np.log(r)), ValueError, "integrable at 0"),
        (lambda r: r**2 / 2, ValueError, "integrable at infinity"),
        (lambda r: np.log(r - 1), ValueError, "got nan at the radius"),
        (lambda r: -np.log1p(r**998), ValueError, "overflow.*logaddexp"),
        (lambda r: -np.inf, ValueError, "positive somewhere"),
        (lambda r: [0.0, 1.0], TypeError, "one real number for each"),
        (2.0, TypeError, "function of the radius"),
        (lambda r: np.sin(1e9 * r), PrecisionError, "too rough"),
    ],
)
def test_bad_priors(log_prior, error, message):
    with pytest.raises(error, match=message):
        spherical_bayes([1, 2, 3], log_prior)


def normal_mixture(p, norm, shares, taus):
    """Return the log density of a mixture of centred normal priors, and its factor in closed form."""
    log_shares, variances = np.log(shares), np.square(taus)
    evidence = softmax(log_shares - p / 2 * np.log1p(variances) - norm**2 / (2 + 2 * variances))

    def log_prior(r):
        return logsumexp(log_shares - p * np.log(taus) - (r[:, None] / taus) ** 2 / 2, axis=1)

    return log_prior, evidence @ (variances / (1 + variances))


@pytest.mark.parametrize(
    ("p", "norm", "shares", "taus"),
    [
        (10, 10**0.5, [0.5, 0.5], [1e-8, 3]),
        (1, 2, [0.9, 0.1], [1e-100, 1]),
        (3, 4, [0.3, 0.3, 0.4], [1e-40, 1e-9, 50]),
        (400, 24, [0.5, 0.5], [1e-3, 1]),
        (5, 1, [1, 1e-30], [1e-14, 2]),
        (50, 40, [1, 1e-290], [0.01, 6]),
    ],
)
def test_every_mode_counts(p, norm, shares, taus):
    log_prior, expected = normal_mixture(p, norm, shares, np.array(taus))
    assert factor(p, norm, log_prior) == pytest.approx(expected, rel=max(1e-12, 1e-14 * p), abs=0)


def shell(x, radius, width, share):
    """In one dimension a shell is two normal components. Return the log prior and the posterior mean."""
    centres, variances = np.array([0, radius, -radius]), np.array([4, width**2, width**2])
    log_shares = np.log([1 - share, share / 2, share / 2])

    def logs(at, variances):
        return log_shares - np.log(variances) / 2 - (at - centres) ** 2 / (2 * variances)

    means = (centres + variances * x) / (1 + variances)
    return lambda r: logsumexp(logs(r[:, None], variances), axis=1), softmax(logs(x, 1 + variances)) @ means


def test_a_thin_shell_is_found_wherever_it_lies():
    rng = np.random.default_rng(0)
    for radius, share in zip(np.geomspace(1e-3, 6, 12), 10 ** rng.uniform(-7, 0, 12), strict=True):
        log_prior, expected = shell(3, radius, 2e-4 * radius, share)
        assert spherical_bayes([3], log_prior) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("width", [2e-6, 1e-7])
def test_a_shell_too_thin_for_the_scan_is_found_from_its_formula(width):
    log_prior, expected = shell(3, 1.2345, width, 0.001)
    assert spherical_bayes([3], log_prior) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_thin_shell_between_two_comparisons_is_found():
    def log_prior(r):
        return np.where((r > 1.7) & (r < 1.7001), 5.0, 0.0)

    expected = by_quadrature(5, 3, lambda r: mpmath.exp(5 * (1.7 < r < 1.7001)), [0, 1.7, 1.7001, 5, 25])
    assert factor(5, 3, log_prior) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_shell_in_a_formula_that_cannot_be_watched_can_be_named():
    log_prior, expected = shell(3, 1.2345, 2e-6, 0.001)
    found = spherical_bayes([3], lambda r: log_prior(np.array(r)), peaks=1.2345)
    assert found == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_prior_that_is_one_shell_and_nothing_else():
    found = factor(5, 3, lambda r: np.where(abs(r - 1.01) < 0.002, 0, -np.inf))
    assert found == pytest.approx(by_quadrature(5, 3, lambda r: 1, [1.008, 1.012]), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    "log_prior", [lambda r: np.log(r**-8), np.vectorize(lambda r: math.log(float(r) ** -8))]
)
def test_a_prior_may_fail_where_the_posterior_has_no_mass(log_prior):
    assert factor(10, 3, log_prior) == pytest.approx(harmonic_factor(10, 3), rel=1e-12)


def test_inaccurate_bessel_functions_are_caught_and_replaced(monkeypatch):
    formula = spherical.bessel.formula

    def spoiled(ar, nu, y):
        return formula(ar, nu, y * ((ar.ratio(1, 3) + 2**22 - 2**22) * 3))

    monkeypatch.setattr(spherical.bessel, "formula", spoiled)
    assert factor(6, 3, lambda r: -(r**2) / 2) == pytest.approx(0.5, rel=1e-12, abs=0)
    monkeypatch.setattr(radial, "refined", radial.bounded)
    with pytest.raises(PrecisionError, match="cannot be given"):
        factor(6, 3, lambda r: -(r**2) / 2)
