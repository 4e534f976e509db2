import mpmath
import numpy as np
import pytest

from selinf_sym import PrecisionError
from selinf_sym.estimators import harmonic_factor, spherical_bayes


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
