import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import selinf_sym as ss
from selinf_sym.inference import SET_METHODS

X = np.array([0.3, 2.9, -4.2, 1.1, 3.5, -0.4, 0.8, 2.2, -1.7, 0.0])


def options(method):
    return {"method": method, **{"cubature": {"m": 4}, "normal_bayes": {"tau": 2.0}}.get(method, {})}


def test_default_is_the_matching_ball_at_the_largest_values():
    region = ss.confidence_set(np.arange(50.0), 2.0, k=5)
    assert region.index.tolist() == [49, 48, 47, 46, 45]
    assert region.center.tolist() == [49, 48, 47, 46, 45]
    assert region.semi_axes == pytest.approx(2 * 5.0364435725, rel=1e-9)
    assert "at least 95%" in region.guarantee


def test_unequal_errors_and_absolute_selection_take_the_bound_for_any_selection():
    # For k = 1 that bound is the largest of p absolute errors.
    h = stats.norm.ppf((1 + 0.95**0.1) / 2)
    se = np.linspace(1, 2, 10)
    unequal, absolute = ss.confidence_set(X, se), ss.confidence_set(X, 1, select="absolute")
    assert unequal.semi_axes == pytest.approx([h * se[4]], rel=1e-9)
    assert (absolute.center, absolute.semi_axes) == (-4.2, pytest.approx([h], rel=1e-9))
    assert "standard errors differ" in unequal.notes[0] and "absolute value" in absolute.notes[0]
    assert ss.confidence_set(X, 1).semi_axes[0] < h - 0.1


def test_an_estimated_variance_widens_the_ball_to_the_f_quantile():
    region = ss.confidence_set(X[:3], 1, k=3, df=7)
    assert region.semi_axes == pytest.approx(np.sqrt(3 * stats.f.ppf(0.95, 3, 7)), rel=1e-9)
    assert "7 degrees of freedom" in region.guarantee


@pytest.mark.parametrize("method", SET_METHODS)
def test_every_method_mirrors_and_ignores_units_and_order(method):
    k = 1 if method == "qiu_hwang" else 2
    region = ss.confidence_set(X, 1, k=k, **options(method))
    scaled = options(method) | ({"tau": 2e-30} if method == "normal_bayes" else {})
    other = ss.confidence_set(-1e-30 * X[::-1], 1e-30, k=k, select="smallest", **scaled)
    assert (9 - other.index).tolist() == region.index.tolist()
    assert -1e30 * other.center == pytest.approx(region.center, rel=1e-12)
    assert 1e30 * other.semi_axes == pytest.approx(region.semi_axes, rel=1e-12)


@pytest.mark.parametrize("method", sorted(set(SET_METHODS) - {"qiu_hwang"}))
def test_only_proved_radii_promise_coverage(method):
    promised = ss.confidence_set(X, 1, k=3, **options(method)).guarantee.startswith("With probability")
    assert promised == (method in ("proved", "matching", "any_selection", "cube"))


@pytest.mark.parametrize("method", ["naive", "tied", "attained"])
@pytest.mark.parametrize("k", [1, 2, 9, 10])
def test_a_radius_for_study_promises_coverage_only_where_it_is_the_proved_one(method, k):
    region = ss.confidence_set(X, 1, k=k, method=method)
    is_proved = region.semi_axes[0] == pytest.approx(ss.radius(10, k), rel=1e-8)
    assert region.guarantee.startswith("With probability") == is_proved


@given(st.permutations(range(5)))
def test_a_tie_is_broken_by_label_whatever_the_order(order):
    x = pd.Series([3.0, 1.0, 1.0, 0.0, -1.0], list("azbcd")).iloc[list(order)]
    region = ss.confidence_set(x, 1, k=2, method="cube")
    assert region.label.tolist() == ["a", "b"]
    assert "b and z tie" in region.notes[0]


def test_correlated_errors_are_refused_and_a_diagonal_covariance_is_not():
    import statsmodels.api as sm

    rng = np.random.default_rng(0)
    fit = sm.OLS(rng.normal(size=30), rng.normal(size=(30, 3))).fit()
    with pytest.raises(ValueError, match="needs independent errors"):
        ss.confidence_set(fit)
    with pytest.raises(ValueError, match="needs independent errors"):
        ss.confidence_set(X, cov=np.eye(10) + 0.5, method="naive")
    assert ss.confidence_set(X, cov=4 * np.eye(10)).semi_axes == ss.confidence_set(X, 2).semi_axes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 11}, "k must be at most"),
        ({"alpha": 1}, "alpha"),
        ({"se": -1}, "se must be positive"),
        ({"x": [1, np.nan]}, "x must be"),
        ({"method": "best"}, "method must be one of"),
        ({"method": "matching", "se": np.arange(1, 11)}, "common standard error"),
        ({"method": "cube", "select": "absolute"}, "signed value"),
        ({"method": "cubature"}, "m"),
        ({"method": "recentred", "m": 2}, "order of the cubature"),
        ({"method": "recentred", "df": 5}, "known standard errors"),
        ({"method": "recentred", "x": [1, 2]}, "at least 3 items"),
        ({"method": "qiu_hwang", "k": 2}, "k must be 1"),
        ({"method": "normal_bayes"}, "needs tau"),
        ({"tau": 1}, "tau is the scale"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ss.confidence_set(**{"x": X, "se": 1, **arguments})
