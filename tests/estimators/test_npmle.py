import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import softmax

from selinf_sym import PrecisionError
from selinf_sym.estimators import fit_npmle, npmle_means
from selinf_sym.estimators.npmle import grid, sample, solver


def gap_by_direct_sums(x, se, fit):
    """Search a grid, the items and the atoms, then refine the highest points."""

    def likelihood(u):
        return np.exp(-np.minimum(((x - u) / se) ** 2, 1000) / 2)

    density = sum(w * likelihood(u) for u, w in zip(fit.atoms, fit.weights, strict=True))
    points = np.concatenate([np.linspace(x.min(), x.max(), 200), x[:200], fit.atoms[:200]])
    for step in (0.2, 0.05, 0.01, 0):
        heights = np.array([np.mean(likelihood(u) / density) for u in points])
        best = points[np.argsort(heights)[-12:]]
        scales = np.array([se[abs(x - u) < 5 * se].min() for u in best])
        points = (best[:, None] + step * scales[:, None] * np.arange(-3, 4)).ravel()
    return heights.max() - 1


def draw(n, means, errors):
    rng = np.random.default_rng(n)
    theta = {
        "zero": np.zeros(n),
        "t3": rng.standard_t(3, n),
        "cauchy": rng.standard_cauchy(n),
        "one far": np.eye(1, n)[0] * 1000,
        "line": np.arange(n) * 0.8,
        "components": np.arange(n) // 3 * 11.0,
    }[means]
    se = {
        "equal": np.ones(n),
        "unequal": rng.uniform(0.5, 2, n),
        "four orders": 10 ** rng.uniform(-2, 2, n),
        "a few precise": np.where(np.arange(n) < 20, 1e-6, 1),
        "growing": np.sqrt(1 + abs(theta)),
    }[errors]
    return theta + se * rng.normal(size=n), se


@pytest.mark.parametrize(
    "case",
    [
        (5, "t3", "unequal"),
        (100, "zero", "equal"),
        (100, "one far", "unequal"),
        (300, "cauchy", "four orders"),
        (1200, "t3", "four orders"),
        (1500, "line", "equal"),
        (1500, "line", "unequal"),
        (3000, "components", "equal"),
        (6000, "t3", "four orders"),
        (3000, "t3", "a few precise"),
        (5000, "cauchy", "equal"),
        (8000, "t3", "growing"),
        (20_000, "t3", "unequal"),
    ],
    ids=str,
)
def test_the_reported_gap_is_the_true_one(case):
    x, se = draw(*case)
    fit = fit_npmle(x, se)
    assert 0 <= fit.gap <= 1e-6
    assert gap_by_direct_sums(x, se, fit) <= fit.gap + 2e-8
    assert (np.diff(fit.atoms) > 0).all() and (fit.weights > 0).all()
    assert fit.weights.sum() == pytest.approx(1, abs=1e-14)


def test_the_independent_gap_sees_a_worse_fit():
    x, se = draw(100, "t3", "equal")
    fit = fit_npmle(x, se)
    fit.atoms[0] += 0.01
    assert gap_by_direct_sums(x, se, fit) > 1e-5


@pytest.mark.parametrize("a", [0.5, 0.99, 1.01, 1.5, 4])
def test_two_items_have_a_known_fit(a):
    # The atoms are at the stable roots of u = a tanh(a u).
    u = brentq(lambda u: u - a * np.tanh(a * u), 1e-3, a + 1, xtol=1e-15) if a > 1 else 0
    np.testing.assert_allclose(fit_npmle([-a, a]).atoms, np.unique([-u, u]), atol=1e-9)


@pytest.mark.parametrize("x", [[2.5], [2.5] * 7, [2.5] * 5000, [1e200] * 3])
def test_equal_values_give_one_atom(x):
    fit = fit_npmle(x)
    assert (fit.atoms.tolist(), fit.weights.tolist()) == ([x[0]], [1])


def test_rounded_values_and_row_order():
    x, se = draw(2000, "t3", "unequal")
    x, shuffle = np.round(x), np.random.default_rng(0).permutation(2000)
    fit, shuffled = fit_npmle(x, se), fit_npmle(x[shuffle], se[shuffle])
    assert gap_by_direct_sums(x, se, fit) <= 1e-6
    np.testing.assert_array_equal([fit.atoms, fit.weights], [shuffled.atoms, shuffled.weights])


@pytest.mark.parametrize(
    ("x", "se", "expected"),
    [
        ([1e200, 0, 1], 1, [1e200, 0.5, 0.5]),
        ([1e-200, 2e-200], 1, [1.5e-200, 1.5e-200]),
        ([0, 1, 7], [1, 1, 1e200], [0.5, 0.5, 0.5]),
        ([0.3, 0, 1], [1e-200, 1, 1], [0.3, 0.3, 0.3]),
        ([1, 2, 3], 1e-200, [1, 2, 3]),
        ([1e12, 1e12 + 1], 1, [1e12 + 0.5, 1e12 + 0.5]),
    ],
)
def test_extreme_ratios(x, se, expected):
    np.testing.assert_allclose(fit_npmle(x, se).posterior_mean(x, se), expected, rtol=1e-14, atol=1e-15)


def test_the_posterior_mean_of_new_values():
    fit = fit_npmle(*draw(500, "cauchy", "equal"))
    rng = np.random.default_rng(0)
    x, se = rng.normal(0, 40, 500), 10 ** rng.uniform(-1, 2, 500)
    posterior = softmax(np.log(fit.weights) - ((x[:, None] - fit.atoms) / se[:, None]) ** 2 / 2, axis=1)
    np.testing.assert_allclose(fit.posterior_mean(x, se), posterior @ fit.atoms, rtol=1e-11, atol=1e-12)
    assert fit.posterior_mean([-1e200, 1e200]).tolist() == [fit.atoms[0], fit.atoms[-1]]


def test_a_batch_is_padded_and_takes_chosen_items():
    fit = fit_npmle([[0, 1, 0.5], [0, 50, 100]])
    np.testing.assert_allclose(fit.weights, [[1, 0, 0], [1 / 3] * 3])
    np.testing.assert_allclose(fit.posterior_mean([[9], [49]]), [[0.5], [50]])
    with pytest.raises(ValueError, match="leading axes"):
        fit.posterior_mean([1, 2, 3])


def test_the_grid_keeps_the_digits_of_small_densities():
    rng = np.random.default_rng(0)
    atoms, weights = np.sort(rng.uniform(-1, 1, 400)), rng.dirichlet(np.ones(400))
    se = np.append(np.ones(200), rng.uniform(1, 16, 1800))
    x = se * rng.uniform(-6, 6, se.size)
    index = sample.order(x, se)
    x, se = x[index], se[index]
    exact = weights @ np.exp(-(((x - atoms[:, None]) / se) ** 2) / 2)
    error = abs(grid.density(sample.Sample(x, se, se), atoms, weights) / exact - 1).max()
    # Direct sums would agree to rounding, so the lower limit shows that the grid was used.
    assert 1e-13 < error < 1e-8


def test_components_fitted_in_groups_give_the_same_means(monkeypatch):
    x, se = draw(3000, "components", "equal")
    monkeypatch.setattr("selinf_sym.estimators.npmle.fit.GROUP", 200)
    grouped = fit_npmle(x, se)
    monkeypatch.setattr("selinf_sym.estimators.npmle.fit.WIDE", np.inf)
    assert gap_by_direct_sums(x, se, grouped) <= grouped.gap + 2e-8
    np.testing.assert_allclose(
        grouped.posterior_mean(x), fit_npmle(x, se).posterior_mean(x), atol=1e-3, rtol=0
    )


def test_an_unfinished_fit_is_refused(monkeypatch):
    monkeypatch.setattr(solver, "MAX_ROUNDS", 0)
    with pytest.raises(PrecisionError, match="gap"):
        fit_npmle(*draw(1000, "t3", "equal"))


@pytest.mark.parametrize("errors", ["equal", "unequal", "growing"])
def test_chosen_items_get_the_means_of_the_whole_fit(errors):
    x, se = draw(1500, "cauchy", errors)
    rows = np.array([x, -x])
    index = np.argsort(rows)[:, -40::4]
    whole = fit_npmle(rows, se).posterior_mean(np.take_along_axis(rows, index, 1), se[index])
    assert (abs(npmle_means(rows, se, index) - whole) < 1e-4 * se[index]).all()


@pytest.mark.parametrize("side", [1, -1])
def test_a_wide_item_links_distant_ones(side):
    # The last item is 50 away, but its error spans the crowd's atom, which pulls it there.
    x, se = side * np.append(np.zeros(999), 50), np.append(np.ones(999), 25)
    assert abs(npmle_means(x[None], se, np.array([[999]]))) < 1e-3
