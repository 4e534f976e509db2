import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from selinf_sym import PrecisionError, coverage, coverage_bound, radius
from selinf_sym.bounds import GUARANTEED, METHODS, proved_method
from selinf_sym.kernels import coverage_closed, coverage_threshold

LAWS = [method for method in METHODS if method != "cubature"]
alphas = st.floats(-10, math.log10(0.9)).map(lambda exponent: 10**exponent)


@st.composite
def sizes(draw, most_k=10**4):
    k = round(most_k ** draw(st.floats(0, 1)))
    return min(k + int(1e9 ** draw(st.floats(-0.05, 1))), 10**9 - 1), k


def selected_loss(theta, k, z, key=np.positive):
    """The squared error of the k selected."""
    chosen = np.argsort(-key(theta + z), axis=-1)[..., :k]
    return (np.take_along_axis(z, chosen, -1) ** 2).sum(axis=-1)


def matching_statistic(theta, k, z):
    top = np.isin(np.arange(len(theta)), np.argsort(-theta)[:k])
    return np.sort(np.where(top, z, z.clip(0)) ** 2, axis=-1)[..., -k:].sum(axis=-1)


def assert_frequency(hits, probability):
    assert abs(hits.mean() - probability) < 4 * math.sqrt(probability * (1 - probability) / hits.size)


@pytest.mark.parametrize("method", ["matching", "any_selection", "tied", "attained"])
def test_references(reference, method):
    for row in reference("radius"):
        if method in row:
            # The references have 11 significant digits.
            expected = pytest.approx(row[method], abs=1e-9, rel=5e-11)
            assert radius(row["p"], row["k"], row["alpha"], method) == expected


def test_default_is_the_matching_radius_as_a_float():
    assert type(radius(50, 5)) is type(coverage_bound(50, 5, 5)) is float
    assert radius(50, 5) == pytest.approx(5.0364435725, abs=5e-11)
    assert radius(50, 5, select="smallest") == radius(50, 5)
    assert radius(50, 5, select="absolute") == radius(50, 5, method="any_selection")


@pytest.mark.parametrize(
    ("p", "k", "options", "method"),
    [
        (7, 7, {"select": "absolute"}, "naive"),
        (7, 6, {}, "naive"),
        (7, 6, {"select": "absolute"}, "any_selection"),
        (7, 1, {}, "cube"),
        (7, 3, {"df": 4}, "matching"),
        (4, 2, {"alpha": 0.9}, "cube"),
    ],
)
def test_proved_is_the_named_method_and_the_smallest(p, k, options, method):
    assert proved_method(p, k, **options) == method
    h = radius(p, k, **options)
    assert h == pytest.approx(radius(p, k, method=method, **options), abs=1e-10)
    for other in GUARANTEED if "select" not in options else ["any_selection"]:
        assert h <= radius(p, k, method=other, **options) + 1e-9


def test_unequal_errors_leave_only_the_bound_for_any_selection():
    assert {proved_method(7, k, equal_se=False) for k in range(1, 7)} == {"any_selection"}


@given(sizes(), alphas, st.sampled_from([m for m in LAWS if m != "attained"]))
def test_radius_inverts_the_bound(size, alpha, method):
    h = radius(*size, alpha, method)
    assert 1 - coverage_bound(*size, h, method) == pytest.approx(alpha, rel=1e-8, abs=1e-12)


@given(sizes(), alphas, st.sampled_from(["proved", "any_selection", "cube", "tied"]))
def test_monotone_in_alpha_and_p(size, alpha, method):
    p, k = size
    wide, narrow = radius(p, k, [0.99 * alpha, alpha], method)
    assert narrow < wide
    if method != "tied" or p > 2 * k:
        assert narrow <= radius(p + 1, k, alpha, method) + 1e-9


@pytest.mark.parametrize(("p", "k"), [(4, 2), (9, 1), (50, 5), (10**9, 300)])
@pytest.mark.parametrize("method", ["proved", "any_selection", "tied"])
def test_bound_rises_from_0_to_1(p, k, method):
    h = np.r_[0, 1e-300, 1e-9, np.linspace(0.05, 1.2, 200) * radius(p, k, 1e-10), 1e300, np.inf]
    bound = coverage_bound(p, k, h, method)
    assert (bound[0], bound[-1]) == (0, 1)
    assert np.diff(bound).min() > -1e-12


@settings(max_examples=12)
@given(sizes(most_k=6), alphas)
def test_order_of_the_methods(size, alpha):
    radii = [radius(*size, alpha, m) for m in ("tied", "attained", "proved", "matching", "any_selection")]
    assert np.diff(radii).min() > -1e-9


@pytest.mark.parametrize(("p", "k", "alpha"), [(3, 2, 0.05), (30, 29, 1e-10), (100, 99, 0.9)])
def test_the_radius_for_all_but_one_is_attained(p, k, alpha):
    assert radius(p, k, alpha, "attained") == pytest.approx(radius(p, k, alpha), abs=1e-9)


@given(st.lists(st.floats(-4, 4), min_size=2, max_size=9), st.data())
def test_loss_is_at_most_the_matching_statistic(means, data):
    theta, k = np.array(means), data.draw(st.integers(1, len(means)))
    z = np.random.default_rng(data.draw(st.integers(0, 99))).normal(size=(2000, theta.size))
    assert np.all(selected_loss(theta, k, z) <= matching_statistic(theta, k, z) + 1e-12)


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 0.3, 1, 2.5, 4, np.inf]), min_size=2, max_size=8), st.data())
def test_coverage_is_at_least_every_guaranteed_bound(theta, data):
    k, h = data.draw(st.integers(1, len(theta))), data.draw(st.floats(0.3, 5))
    bounds = [coverage_bound(len(theta), k, h, method) for method in ("proved", "cube", "any_selection")]
    assert coverage(theta, k, h) >= max(bounds) - 1e-7


def test_monte_carlo():
    rng = np.random.default_rng(1)
    p, k, df, theta = 8, 3, 4, np.zeros(8)
    z, variance = rng.normal(size=(200_000, p)), rng.chisquare(df, 200_000) / df
    statistics = {
        "matching": matching_statistic(theta, k, z),
        "any_selection": selected_loss(theta, k, z, np.abs),
        "tied": selected_loss(theta, k, z),
    }
    for method, statistic in statistics.items():
        assert_frequency(statistic <= radius(p, k, 0.2, method) ** 2, 0.8)
        assert_frequency(statistic <= radius(p, k, 0.2, method, df=df) ** 2 * variance, 0.8)


@pytest.mark.parametrize("method", LAWS)
def test_arrays_keep_their_shape_and_agree_with_scalars(method):
    alpha = np.array([[0.9, 1e-10], [0.05, 0.05]])
    h = radius(7, 2, alpha, method)
    assert h.shape == (2, 2) and h[0, 1] == pytest.approx(radius(7, 2, 1e-10, method), abs=1e-9)
    np.testing.assert_allclose(coverage_bound(7, 2, h, method), 1 - alpha, rtol=0, atol=1e-10)
    assert radius(7, 2, [], method).shape == coverage_bound(7, 2, [], method).shape == (0,)


def test_naive_is_the_chi_quantile():
    alpha = np.array([1e-10, 0.05, 0.9])
    for k in (1, 2, 77, 10**4):
        np.testing.assert_allclose(radius(10**9, k, alpha, "naive"), stats.chi.isf(alpha, k), rtol=1e-12)


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (coverage_threshold.log_top, {}),
        (coverage_threshold.log_rest, {"select": "absolute"}),
        (coverage_threshold.log_ways_ratio, {}),
        (coverage_threshold.log_signed_rest, {"method": "tied"}),
        (coverage_closed.cube_tails, {"method": "cube"}),
        (coverage_closed.chi_tails, {"method": "naive"}),
        (coverage_closed.log_sigma_density, {"df": 5}),
        (coverage_closed.cubature_term, {"method": "cubature", "m": 4}),
    ],
)
def test_a_disturbed_kernel_moves_the_radius(monkeypatch, kernel, options):
    before, formula = radius(10, 3, **options), kernel.formula
    monkeypatch.setattr(kernel, "formula", lambda ar, first, *rest: formula(ar, 1.001 * first, *rest))
    assert 1e-6 < abs(radius(10, 3, **options) - before) < 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 11}, "k must be at most p"),
        ({"k": 0}, "k must be at least 1"),
        ({"k": 2.5}, "k must be an integer"),
        ({"p": math.nan}, "p must be an integer"),
        ({"p": 10**9 + 1}, "past the limit"),
        ({"p": 10**6, "k": 10**4 + 1}, "past the limit"),
        ({"p": 10**6, "k": 1001, "method": "attained"}, "past the limit of 1000"),
        ({"method": "best"}, "method must be one of proved"),
        ({"select": "top"}, "select must be one of largest"),
        ({"method": "matching", "select": "absolute"}, "needs selection by signed value"),
        ({"method": "tied", "select": "absolute"}, "needs selection by signed value"),
        ({"method": "cubature"}, "needs its order m"),
        ({"method": "cubature", "m": -1}, "m must be at least 0"),
        ({"method": "cubature", "m": 8, "k": 7}, "past the size limit"),
        ({"m": 3}, "leave it out"),
        ({"df": 0.5}, "df must be at least 1"),
        ({"df": math.nan}, "df must be a number"),
        ({"df": [3, 4]}, "df must be a single number"),
    ],
)
def test_bad_arguments(arguments, message):
    arguments = {"p": 10, "k": 3, **arguments}
    with pytest.raises(ValueError, match=message):
        radius(**arguments)
    with pytest.raises(ValueError, match=message):
        coverage_bound(h=3, **arguments)


@pytest.mark.parametrize("alpha", [0, 1, -0.1, math.nan, [0.05, 2]])
def test_bad_alpha(alpha):
    with pytest.raises(ValueError, match="alpha must be"):
        radius(10, 3, alpha)


@pytest.mark.parametrize("h", [-1, math.nan, [1, -np.inf], "wide"])
def test_bad_radius(h):
    with pytest.raises(ValueError, match="h must"):
        coverage_bound(10, 3, h)


@pytest.mark.parametrize(("alpha", "df"), [(5e-324, None), (1e-200, 1)])
def test_an_alpha_that_underflows_raises(alpha, df):
    with pytest.raises(PrecisionError, match="alpha"):
        radius(10, 10, alpha, df=df)
