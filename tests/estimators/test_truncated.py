import mpmath
import numpy as np
import pytest

from selinf_sym.estimators import truncated_mle


def mean_less_observation(t, y, c):
    t, y, c = map(mpmath.mpf, (t, y, c))
    return t + (mpmath.npdf(c - t) - mpmath.npdf(c + t)) / (mpmath.ncdf(t - c) + mpmath.ncdf(-t - c)) - y


def test_references(reference):
    y, c, expected = (
        np.array([float(case[key]) for case in reference("truncated_mle")])
        for key in ("y", "threshold", "estimate")
    )
    np.testing.assert_allclose(truncated_mle(y, c), expected, rtol=1e-13)
    np.testing.assert_allclose(truncated_mle(-y, c), -expected, rtol=1e-13)


@pytest.mark.parametrize("c", [1e-16, 1e-9, 0.0099, 0.01, np.nextafter(1, 0), 1, 3, 5, 8, 40, 1e3, 1e6, 1e12])
def test_the_likelihood_equation_changes_sign_at_the_estimate(c):
    # At an excess of 1/c the equation is flattest, and float64 alone does not fix the root.
    y = c + np.array([0, 1e-9, 1e-3, 0.1, 0.8, 3, 8.9, 9.1, 0.99 / c, 1 / c, 1.01 / c])
    with mpmath.workdps(100):
        for value, t in zip(y, truncated_mle(y, c), strict=True):
            below, above = (mean_less_observation(t * (1 + side * 1e-12), value, c) for side in (-1, 1))
            assert below < 0 < above


def test_extreme_thresholds():
    # For a large c the root at the threshold tends to log(2 c^2) / (2 c).
    at_threshold = (np.log(2) + 400 * np.log(10)) / 2e200
    np.testing.assert_allclose(truncated_mle([1e200, 2e200], 1e200), [at_threshold, 2e200], rtol=1e-12)
    assert truncated_mle(1e-200, 1e-200) == 1e-200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([3, 1], 2), "at least the threshold.*position 1"),
        ((3, -1), "threshold must be at least 0"),
        (([3, 4], [1, 2, 3]), "do not broadcast"),
        ((1e200, 1e200, 1e-200), "standard errors"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        truncated_mle(*arguments)
