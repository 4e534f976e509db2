import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import selinf_sym as ss
from selinf_sym.model.laws.samples import Part, from_samples, joined_quantile, skewed_quantile


def test_each_mean_gets_its_own_t_interval():
    data = ss.read(pd.DataFrame({"mean": [1.0, 5.0], "sd": [2.0, 3.0], "n": [3, 12]}))
    x, noise = data.x, data.noise
    z = stats.norm.isf(0.005)
    expected = stats.t.interval(0.99, [2, 11], x, [2 / 3**0.5, 3 / 12**0.5])
    np.testing.assert_allclose(noise.limits(x, np.arange(2), z, z), expected, rtol=1e-12)


def test_the_winner_of_small_groups_is_covered():
    rng, covered = np.random.default_rng(0), []
    for _ in range(120):
        y = rng.normal(size=(20, 5))
        table = pd.DataFrame({"mean": y.mean(axis=1), "sem": stats.sem(y, axis=1), "count": 5})
        data = ss.read(table)
        results = [ss.infer(data, estimator="naive", k=20, df=df) for df in (None, np.inf)]
        covered.append([((each.lower < 0) & (each.upper > 0)).all() for each in results])
    ours, normal = np.mean(covered, axis=0)
    assert ours > 0.91 and normal < 0.7


def test_adaptive_is_the_default_from_100_degrees_of_freedom():
    table = pd.DataFrame({"mean": [0.0, 1.0, 9.0], "sd": 10.0})
    assert ss.infer(table.assign(n=101)).method == "adaptive"
    assert ss.infer(table.assign(n=101), rank_by="z").method == "simultaneous"
    assert ss.infer(table.assign(n=[101, 100, 101])).method == "simultaneous"


@pytest.mark.parametrize("skewness", [1e-9, 0.05, 0.15, 0.28])
def test_the_limit_inverts_halls_transformation(skewness):
    a, t = skewness, stats.t.isf(stats.norm.sf(2.7), 40)
    root = optimize.brentq(lambda x: x - a * x**2 / 3 + a**2 * x**3 / 27 - a / 6 - t, 0, 50, xtol=1e-13)
    assert skewed_quantile(40, 2.7, a) == pytest.approx(root, rel=1e-9)


def test_skewness_only_ever_widens_a_limit():
    limits = skewed_quantile(9, np.linspace(0, 6, 61)[:, None], np.linspace(-1, 1.5, 51))
    assert (np.diff(limits, axis=0) > 0).all() and (np.diff(limits, axis=1) >= 0).all()
    np.testing.assert_allclose(limits[:, 0], stats.t.isf(stats.norm.sf(np.linspace(0, 6, 61)), 9), atol=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_least_of_skewed_means_is_covered(sign):
    rng, groups, covered = np.random.default_rng(1), np.repeat(np.arange(20), 15), []
    select = "smallest" if sign > 0 else "largest"
    for _ in range(150):
        data = ss.Estimates.from_samples(sign * (rng.exponential(size=300) - 1), groups)
        result = ss.infer(data, select=select, estimator="naive")
        covered.append(result.lower[0] < 0 < result.upper[0])
    assert np.mean(covered) > 0.95


def test_means_and_errors_survive_a_large_offset_and_any_unit():
    y, groups = np.random.default_rng(2).integers(50, size=12).astype(float), np.arange(12) % 3
    expected = stats.sem(y.reshape(4, 3))
    np.testing.assert_allclose(from_samples(y + 1e14, groups, "abc")[1].se, expected, rtol=1e-12)
    np.testing.assert_allclose(from_samples(y * 1e-170, groups, "abc")[1].se, expected * 1e-170, rtol=1e-12)


def test_observations_of_0_and_1_are_counts():
    raw = ss.infer(ss.Estimates.from_samples([0, 0, 0, 1, 0, 1], list("aaabbb")), k=2)
    counted = ss.infer(ss.Estimates.from_counts([0, 2], [3, 3]), k=2)
    np.testing.assert_array_equal([raw.lower, raw.upper], [counted.lower, counted.upper])


@pytest.mark.parametrize(
    ("values", "message"), [([1, 2, 3], "fewer than 2"), ([1, 2, 0.1, 0.1, 0.1], "equal")]
)
def test_a_group_that_shows_no_error_is_refused(values, message):
    with pytest.raises(ValueError, match=f"'b'.*{message}"):
        ss.Estimates.from_samples(values, list("aabbb")[: len(values)])


def test_each_contest_pools_its_own_skewness():
    rng, arm = np.random.default_rng(3), np.arange(2060) % 4
    frame = pd.DataFrame({"test": ["skewed"] * 60 + ["normal"] * 2000, "arm": arm})
    frame["y"] = np.r_[rng.lognormal(size=60), rng.normal(size=2000)]
    scores = np.c_[rng.lognormal(size=(40, 4)), rng.normal(size=(40, 4))]
    both = ss.read(frame, layout="samples", by="test", label_column="arm")
    for together, alone in (
        (both, ss.Estimates.from_samples(frame.y[:60], arm[:60])),
        (
            ss.read(ss.Estimates.from_scores(scores), by=[0] * 4 + [1] * 4),
            ss.Estimates.from_scores(scores[:, :4]),
        ),
    ):
        np.testing.assert_allclose(
            *(it.noise.limits(alone.x, np.arange(4), 2, 2) for it in (together, alone))
        )
    fit = sm.OLS(frame.y, np.eye(8)[arm + 4 * (frame.test == "normal")]).fit(cov_type="HC2")
    together, alone = (
        ss.read(fit, by=[0] * 4 + [1] * 4),
        ss.read(sm.OLS(frame.y[:60], np.eye(4)[arm[:60]]).fit(cov_type="HC2")),
    )
    np.testing.assert_allclose(*(it.noise.limits(alone.x, np.arange(4), 2, 2) for it in (together, alone)))
    assert together.noise.law.subset(np.arange(4, 8)).nearly_normal


@pytest.mark.parametrize("df", [(3, 3), (5, 5), (2, 24), (4, 8)])
def test_two_parts_miss_about_as_often_as_they_should_at_any_ratio_of_variances(df):
    """Given the share b of the two chi-squares, the statistic is a multiple of Student's."""
    u = (np.arange(2000) + 0.5) / 2000
    b, weights = (
        stats.beta.ppf(u**3 * (10 - 15 * u + 6 * u * u), *np.divide(df, 2)),
        30 * (u * (1 - u)) ** 2 / 2000,
    )
    true = 1 / (1 + np.logspace(-3, 3, 25)[:, None])
    seen = np.array([true * b / df[0], (1 - true) * (1 - b) / df[1]]) * sum(df)
    parts = [
        Part(np.array(float(it)), own / seen.sum(axis=0), 0.5, 0.0) for it, own in zip(df, seen, strict=True)
    ]
    for tail in 0.025, 0.0025:
        limit = joined_quantile(parts, stats.norm.isf(tail)) * np.sqrt(seen.sum(axis=0))
        assert 0.9 < (stats.t.sf(limit, sum(df)) @ weights).max() / tail < 1.1


def test_skewed_means_are_at_most_two_thirds_longer_than_t_intervals():
    rng = np.random.default_rng(5)
    data = ss.Estimates.from_samples(rng.exponential(size=6000), np.arange(6000) % 200)
    lower, upper = data.noise.limits(data.x, np.arange(200), 3, 3)
    assert 1.1 < np.median((upper - lower) / data.se) / 2 / stats.t.isf(stats.norm.sf(3), 29) < 1.67
