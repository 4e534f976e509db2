import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference.rates import rate_errors, selected_rate_errors


@pytest.mark.parametrize(("rate", "select"), [(0.02, "smallest"), (0.98, "largest"), (0.98, "absolute")])
def test_the_most_extreme_of_equal_rates_is_covered(rate, select):
    """The winner's count is the least of 100 binomials, so its coverage is a finite sum."""
    trials, rare = np.full(100, 1000.0), np.arange(40)
    chances = -np.diff(stats.binom.sf(np.r_[-1, rare], 1000, 0.02) ** 100)

    def coverage(errors):
        covered = []
        for count in rare:
            x = np.r_[count, np.full(99, 50)] / trials
            x = x if rate < 0.5 else 1 - x
            result = ss.infer(x, errors(x), select=select, estimator="naive")
            covered.append(result.lower[0] <= rate <= result.upper[0])
        return chances @ covered

    assert coverage(lambda x: rate_errors(x, trials)) < 0.85
    assert coverage(lambda x: selected_rate_errors(x, trials, select, 0.05)) > 0.95


def test_the_error_is_that_at_wilsons_limit_or_else_the_usual_one():
    limit = stats.binomtest(30, 1000).proportion_ci(1 - 0.05 / 2, "wilson").high
    errors = selected_rate_errors(np.array([0.03, 0.9]), np.full(2, 1000.0), "smallest", 0.05)
    np.testing.assert_allclose(errors**2 * 1000, [limit * (1 - limit), 0.09], rtol=1e-12)
