import numpy as np
import pytest

import selinf_sym as ss

X = np.array([0.3, -4.0, 2.5, 5.0, -0.7, 1.0])
SE = np.array([1.0, 0.5, 2.0, 1.5, 1.0, 0.8])


@pytest.mark.parametrize(
    ("estimator", "options", "expected"),
    [
        ("naive", {}, lambda: X),
        ("npmle", {}, lambda: ss.fit_npmle(X, SE).posterior_mean(X, SE)),
        ("normal_bayes", {}, lambda: ss.normal_posterior(X, SE).mean),
        ("normal_bayes", {"tau": 2}, lambda: X * 4 / (4 + SE**2)),
        ("james_stein", {}, lambda: X * (1 - 4 / np.sum((X / SE) ** 2))),
        ("harmonic", {}, lambda: SE * ss.harmonic_estimate(X / SE)),
        ("horseshoe", {}, lambda: SE * ss.horseshoe_posterior(X / SE).mean),
        ("horseshoe", {"tau": 0.1}, lambda: SE * ss.horseshoe_posterior(X / SE, 0.1).mean),
        (lambda x: x / 2, {}, lambda: X / 2),
        (lambda x: x - x[:, :1], {}, lambda: X - X[0]),
        (lambda x, errors=1: x - errors, {}, lambda: X - SE),
        (lambda x, se: x - se, {}, lambda: X - SE),
    ],
)
def test_estimators_of_every_item(estimator, options, expected):
    result = ss.infer(X, SE, k=3, estimator=estimator, **options)
    np.testing.assert_allclose(result.estimate, expected()[[3, 2, 5]], rtol=1e-12)


def test_estimators_of_the_selected_items():
    result = ss.infer(X, 2, select="smallest", estimator="cohen_sackrowitz")
    assert result.estimate == pytest.approx(-2 * ss.cohen_sackrowitz(-X / 2))
    result = ss.infer(X, SE, k=2, select="absolute", estimator="truncated_mle")
    assert result.estimate == pytest.approx(
        [1.5 * ss.truncated_mle(5 / 1.5, 2.5 / 1.5), ss.truncated_mle(-8, 5) / 2]
    )
    assert ss.infer(X, SE, k=6, select="absolute", estimator="truncated_mle").estimate[0] == pytest.approx(5)
    for name in ("conditional", "hybrid"):
        assert ss.infer(X, SE, estimator=name).estimate == ss.infer(X, SE, method=name).estimate


def test_only_the_default_estimate_is_moved_into_the_interval():
    x, options = np.r_[2.6, np.zeros(50)], {"method": lambda x: (x - 0.1, x + 0.1)}
    default, named = ss.infer(x, 1, **options), ss.infer(x, 1, estimator="smoothed", **options)
    assert named.estimate < default.estimate == default.lower
    assert "moved to the nearest end" in default.notes[-1]


@pytest.mark.parametrize("noise", [{"se": SE}, {"cov": np.diag(SE**2) + 0.0}])
def test_arms_are_fitted_before_the_control_is_subtracted(noise):
    means = ss.fit_npmle(X, SE).posterior_mean(X, SE)
    result = ss.infer(X, control=0, k=2, estimator="npmle", **noise)
    np.testing.assert_allclose(result.estimate, means[[3, 2]] - means[0], atol=1e-6)
    assert "before the control" in result.notes[-1]


def test_a_covariance_is_said_to_be_ignored():
    assert "marginal standard errors" in ss.infer(X, cov=np.eye(6) + 0.5, estimator="npmle").notes[0]


def test_the_same_differences_give_the_same_estimate():
    x = [0, 0.5, 1, 1.5]
    shared, plain = (
        ss.infer(x, control=0, k=3, **noise) for noise in ({"cov": 0.99 + np.eye(4) / 100}, {"se": 0.1})
    )
    for name in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(getattr(shared, name), getattr(plain, name), rtol=1e-7)


def test_a_shared_error_does_not_drive_the_shrinkage():
    x = np.r_[0.72, [0.70] * 49]
    shared = ss.infer(x, cov=1e-4 * (0.8 + 0.2 * np.eye(50))).estimate
    assert shared == pytest.approx(ss.infer(x, 0.01 * 0.2**0.5).estimate) and shared > 0.705


def test_a_clear_gain_that_all_treatments_have_survives():
    x = np.r_[0.39, 0.445 + 0.008 * np.random.default_rng(0).standard_normal(19)]
    assert ss.infer(x, 0.01, control=0, k=19).estimate == pytest.approx(np.mean(x[1:] - x[0]), rel=0.12)


def test_centring_a_covariate_changes_no_estimate():
    rng = np.random.default_rng(0)
    arms, covariate = np.eye(8)[np.arange(400) % 8], rng.normal(50, 1, 400)
    y = arms @ np.linspace(0, 1, 8) + covariate + rng.standard_normal(400)
    gaps = []
    for centre in (0, 50):
        design = np.c_[arms, covariate - centre]
        x, cov = np.linalg.lstsq(design, y)[0][:8], np.linalg.inv(design.T @ design)[:8, :8]
        gaps.append(ss.infer(x, cov=cov, k=3, estimator="smoothed").estimate - x.mean())
    np.testing.assert_allclose(*gaps, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "truncated_mle"}, "absolute value"),
        ({"estimator": "cohen_sackrowitz"}, "common standard error"),
        ({"estimator": "cohen_sackrowitz", "k": 2}, "rank 1 only"),
        ({"estimator": "james_stein", "items": [0, 1]}, "at least 3"),
        ({"estimator": "hybrid", "df": 5}, "known standard errors"),
        ({"estimator": "best"}, "must be one of"),
        ({"estimator": lambda x, se: x[:2]}, "one value for each"),
        ({"tau": 1}, "leave it out"),
        ({"tau": 1, "method": "normal_bayes", "estimator": "horseshoe"}, "both"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer(X, SE, **options)


def test_a_slight_gain_survives_if_a_covariate_sets_the_control_apart():
    x = np.r_[0.42, 0.445 + 0.008 * np.random.default_rng(0).standard_normal(19)]
    result = ss.infer(x, 0.01, control=0, k=19, covariates=np.arange(20) == 0)
    assert (np.abs(result.estimate - np.mean(x[1:] - x[0])) < 0.005).all()
