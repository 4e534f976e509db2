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


@pytest.mark.parametrize(("arm", "control"), [(30, 50), (9, 50), (30, 195)])
def test_a_difference_is_close_to_its_profile_likelihood_interval(arm, control):
    result = ss.infer(ss.Estimates.from_counts([arm, control], [100, 200]), control=1)
    rates = np.linspace(0, 1, 20001)

    def deviance(difference):
        return -2 * np.nanmax(
            stats.binom.logpmf(arm, 100, rates + difference) + stats.binom.logpmf(control, 200, rates)
        )

    for limit in result.lower[0], result.upper[0]:
        assert np.sqrt(deviance(limit) - deviance(result.observed[0])) == pytest.approx(Z + 0.04, abs=0.06)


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


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((100, 0.3), (100, 0.3)),
        ((62, 0.007), (620, 0.02)),
        ((76, 0.35), (153, 0.9)),
        ((3000, 0.01), (30000, 0.012)),
    ],
)
@pytest.mark.parametrize("z", [1.96, 3.6])
def test_the_limits_of_a_difference_leave_about_their_tails(first, second, z):
    """Every pair of counts is enumerated."""
    a, b = (np.flatnonzero(stats.binom.pmf(np.arange(n + 1), n, rate) > 1e-12) for n, rate in (first, second))
    x, noise = from_counts(np.r_[a, b], np.repeat([first[0], second[0]], [a.size, b.size]))
    chances = np.outer(stats.binom.pmf(a, *first), stats.binom.pmf(b, *second))
    i, j = np.arange(a.size)[:, None], a.size + np.arange(b.size)
    error = x[i] - x[j] - (first[1] - second[1])
    missed = [chances[-side * error > noise.law.difference_reach(i, j, z, side)].sum() for side in (-1, 1)]
    assert np.mean(missed) < 1.1 * stats.norm.sf(z)


@pytest.mark.parametrize("events", [100, 2000])
@pytest.mark.parametrize("options", [{}, {"control": 1}])
def test_a_clear_winner_of_counts_is_about_as_long_as_in_normal_theory(events, options):
    counts = ss.Estimates.from_counts([3 * events, *[events] * 4], 50 * events)
    result, normal = (ss.infer(counts, df=df, **options) for df in (None, np.inf))
    assert result.method == "adaptive" and result.upper - result.lower < 1.04 * (normal.upper - normal.lower)


def test_four_arms_of_100_have_nearly_the_power_of_dunnetts_test():
    counts = np.random.default_rng(0).binomial(100, [0.3, 0.475, 0.3, 0.3, 0.3], (3000, 5))
    rates = counts / 100
    variances = rates * (1 - rates) / 100
    dunnett = ((rates[:, 1:] - rates[:, :1]) / np.sqrt(variances[:, 1:] + variances[:, :1])).max(
        axis=1
    ) > 2.442
    tests = ss.Estimates.from_counts(counts.ravel(), 100)
    found = ss.infer(
        tests, by=np.arange(counts.size) // 5, labels=np.arange(counts.size) % 5, control=0, estimator="naive"
    )
    assert 0.53 < dunnett.mean() < np.mean(found.lower > 0) + 0.03
