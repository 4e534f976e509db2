import math

import numpy as np
import pytest
from scipy import stats

from selinf_sym import ball_rule, coverage_bound, radius


@pytest.mark.parametrize(
    ("p", "k", "printed"),
    [
        *[(3, 2, 2.35), (5, 2, 2.64), (10, 2, 3.08), (20, 2, 3.53)],
        *[(5, 3, 2.75), (10, 3, 3.3), (50, 3, 4.35), (10, 5, 3.4), (20, 5, 4), (50, 5, 4.75)],
    ],
)
def test_the_dissertations_radius_is_the_cubature_rounded_up(p, k, printed):
    m, unit = (10, 0.01) if k == 2 else (8, 0.05)
    assert printed - unit < radius(p, k, method="cubature", m=m) <= printed


@pytest.mark.parametrize(("p", "k", "m"), [(4, 1, 2), (5, 2, 0), (9, 4, 3)])
def test_it_is_the_ball_rule_on_the_printed_integrand(p, k, m):
    def integrand(z):
        return stats.norm.pdf(z).prod(axis=1) * stats.norm.cdf(z.min(axis=1)) ** (p - k)

    expected = [math.comb(p, k) * ball_rule(m, k, h).integrate(integrand) for h in (0.5, 3, 7)]
    np.testing.assert_allclose(coverage_bound(p, k, [0.5, 3, 7], "cubature", m=m), expected, rtol=1e-12)


def test_it_can_exceed_1_and_converges_to_tied():
    assert coverage_bound(50, 5, 6.4, "cubature", m=8) > 1
    errors = [abs(radius(10, 2, method="cubature", m=m) - radius(10, 2, method="tied")) for m in (20, 200)]
    assert errors[1] < errors[0] / 50


def test_first_crossing_is_found_just_below_a_peak():
    h = np.linspace(1, 3, 20_001)
    values = coverage_bound(3, 2, h, "cubature", m=0)
    level = values.max() - 1e-6
    assert radius(3, 2, 1 - level, "cubature", m=0) == pytest.approx(h[np.argmax(values > level)], abs=1e-4)
    with pytest.raises(ValueError, match=r"peaks at 0\.65"):
        radius(3, 2, method="cubature", m=0)


@pytest.mark.parametrize(("p", "k", "m"), [(3, 3, 24), (3, 1, 40)])
def test_a_tail_too_small_for_float64(p, k, m):
    assert radius(p, k, 1e-10, "cubature", m=m) == pytest.approx(radius(p, k, 1e-10), abs=1e-9)


def test_with_an_estimated_variance_it_falls_back_to_0():
    # For m = 0 and k = p = 2 the rule is (h^2/2) exp(-h^2/4), whose average is elementary.
    h = np.array([0.5, 3, 1e6])
    expected = h**2 / 2 * (1 + h**2 / 2) ** -1.5
    np.testing.assert_allclose(coverage_bound(2, 2, h, "cubature", df=1, m=0), expected, rtol=0, atol=1e-12)
