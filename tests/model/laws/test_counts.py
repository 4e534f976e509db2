import numpy as np
import pytest
from scipy import stats

import selinf_sym as ss
from selinf_sym.model.laws.counts import from_counts

Z = stats.norm.isf(0.025)


def test_one_arm_gets_clopper_and_pearsons_interval():
    for successes in 0, 1, 7, 20, 39, 40:
        result = ss.infer(ss.Estimates.from_counts([successes], [40]))
        expected = stats.binomtest(successes, 40).proportion_ci(0.95, "exact")
        assert (result.lower[0], result.upper[0]) == pytest.approx(expected, rel=1e-7, abs=1e-12)
    assert "binomial" in result.guarantee and "proved" in result.guarantee


@pytest.mark.parametrize("successes", [998, 999, 1000, 1001])
@pytest.mark.parametrize("trials", [1e9, 1e12])
def test_rare_events_in_huge_samples_get_poissons_limits(successes, trials):
    """SciPy's inverse beta function is far off at a = 1000."""
    x, noise = from_counts([successes], trials)
    limits = np.ravel(noise.limits(x, np.arange(1), Z, Z)) * trials
    expected = stats.gamma.ppf(0.025, successes), stats.gamma.isf(0.025, successes + 1)
    np.testing.assert_allclose(limits, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("rate", "options"),
    [(0.02, {"select": "smallest"}), (0.02, {"ranks": 100}), (0.98, {}), (0.98, {"select": "absolute"})],
)
def test_the_most_extreme_of_equal_rates_is_covered(rate, options):
    """The rarer outcome's count is the least of 100 binomials, so the coverage is a finite sum."""
    rare = np.arange(22)
    chances = -np.diff(stats.binom.sf(np.r_[-1, rare], 1000, 0.02) ** 100)

    def coverage(**known):
        covered = []
        for count in rare:
            counts = np.r_[count, np.full(99, 50)]
            data = ss.Estimates.from_counts(counts if rate < 0.5 else 1000 - counts, np.full(100, 1000))
            result = ss.infer(data, method="simultaneous", estimator="naive", **options, **known)
            covered.append(result.lower[0] <= rate <= result.upper[0])
        return chances @ covered

    assert coverage(df=np.inf) < 0.85
    assert coverage() > 0.95


@pytest.mark.parametrize(("arm", "control", "join"), [(30, 50, np.hypot), (9, 50, np.add), (30, 195, np.add)])
def test_a_difference_joins_the_arms_own_limits(arm, control, join):
    result = ss.infer(ss.Estimates.from_counts([arm, control], [100, 200]), control=1)
    (low, high), (least, most) = (stats.binomtest(*c).proportion_ci() for c in ((arm, 100), (control, 200)))
    a, b = arm / 100, control / 200
    expected = a - b - join(a - low, most - b), a - b + join(high - a, b - least)
    assert (result.lower[0], result.upper[0]) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("method", ["adaptive", "hybrid", "conditional", "zoom"])
def test_methods_that_need_normal_errors_refuse(method):
    data = ss.Estimates.from_counts([3, 8, 5], [100, 100, 100])
    with pytest.raises(ValueError, match="rates from counts"):
        ss.infer(data, method=method)
    assert ss.infer(data, method=method, df=np.inf).index == 1


@pytest.mark.parametrize(
    ("successes", "trials", "message"),
    [
        ([1.5], 10, "whole"),
        ([11], 10, "from 0 to"),
        ([0], 0, "above 0"),
        ([1], 1e13, "at most"),
        ([], 5, "each"),
    ],
)
def test_impossible_counts_are_refused(successes, trials, message):
    with pytest.raises(ValueError, match=message):
        from_counts(successes, trials)
