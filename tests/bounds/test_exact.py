import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from selinf_sym import coverage, coverage_bound, radius
from selinf_sym.kernels import coverage_means

NODES, WEIGHTS = special.roots_legendre(200)


def rule(low, high):
    return (low + high + (high - low) * NODES) / 2, (high - low) * WEIGHTS / 2


def direct_one(theta, h):
    z, w = rule(-h, h)
    below = special.ndtr(z[:, None, None] + theta[:, None] - theta)
    return (w * stats.norm.pdf(z) / special.ndtr(z)) @ below.prod(axis=2).sum(axis=1)


def direct_two(theta, h):
    """Equation (3.7) term by term, with the integral split where the kink of the minimum meets the circle."""
    total = 0
    for second, first in itertools.permutations(range(theta.size), 2):
        gap = theta[second] - theta[first]
        meets = (np.array([-1, 1]) * np.sqrt(max(2 * h * h - gap * gap, 0)) - gap) / (2 * h)
        for ends in itertools.pairwise(np.arcsin(np.r_[-1, meets.clip(-1, 1), 1])):
            angle, w = rule(*ends)
            z, room = h * np.sin(angle), h * np.cos(angle)
            rest = special.ndtr(z[:, None] + theta[second] - np.delete(theta, [first, second])).prod(axis=1)
            inside = (special.ndtr(room) - special.ndtr(np.maximum(z + gap, -room))).clip(0)
            total += w @ (room * np.exp(-z * z / 2) * rest * inside) / np.sqrt(2 * np.pi)
    return total


def test_references(reference):
    for row in reference("coverage"):
        assert coverage(row["theta"], row["k"], row["h"]) == pytest.approx(row["coverage"], abs=5e-8)


def test_the_dissertations_radius_undercovers():
    assert round(coverage([np.inf] * 3 + [0] * 7, 5, 3.4), 4) == 0.9242
    assert round(coverage(np.zeros(50), 5, 4.75), 4) == 0.91


@given(st.lists(st.floats(-5, 5), min_size=1, max_size=7), st.floats(-8, 1))
def test_one_selected_against_a_direct_integral(means, exponent):
    theta, h = np.array(means), 10**exponent
    assert coverage(theta, 1, h) == pytest.approx(direct_one(theta, h), abs=1e-7)


@settings(max_examples=25)
@given(st.lists(st.floats(-3, 3), min_size=2, max_size=6), st.floats(0.01, 6))
def test_two_selected_against_a_direct_integral(means, h):
    assert coverage(means, 2, h) == pytest.approx(direct_two(np.array(means), h), abs=1e-7)


@pytest.mark.parametrize(("gap", "offset"), [(1.33, 1), (1.79, 0.985), (3.5, 0.99)])
def test_a_ball_that_just_touches_a_kink(gap, offset):
    theta, h = np.r_[gap, np.zeros(8)], offset * gap / np.sqrt(2)
    assert coverage(theta, 2, h) == pytest.approx(direct_two(theta, h), abs=3e-8)


@pytest.mark.parametrize(
    ("p", "k", "spread"), [(10**4, 100, 0), (100, 97, 0), (300, 40, 1e-9), (60, 59, 1e-9)]
)
def test_equal_means_agree_with_the_threshold_integral(p, k, spread):
    h = radius(p, k, [0.9, 0.05], "tied")
    np.testing.assert_allclose(coverage(np.linspace(0, spread, p), k, h), [0.1, 0.95], rtol=0, atol=1e-7)


def test_groups_agree_with_means_that_barely_differ():
    theta = np.repeat([0, 0.7, 1.1, 4], [40, 2, 25, 9])
    apart = theta + np.linspace(0, 1e-10, theta.size)
    assert coverage(theta, 20, 6) == pytest.approx(coverage(apart, 20, 6), abs=1e-8)


def test_infinite_means():
    inf, h = np.inf, [1.5, 3.5]
    np.testing.assert_allclose(coverage([inf, inf, 0, 1], 2, h), stats.chi.cdf(h, 2), rtol=0, atol=1e-7)
    np.testing.assert_allclose(coverage([1e308, -1e308, 0], 2, h), stats.chi.cdf(h, 2), rtol=0, atol=1e-7)
    np.testing.assert_allclose(coverage([inf] * 5 + [7], 2, h), coverage_bound(5, 2, h, "tied"), atol=1e-7)
    np.testing.assert_allclose(coverage([-inf] * 4 + [0], 3, h), coverage([0] * 4 + [11], 3, h), atol=1e-7)


def test_the_worst_case_found_gives_the_attained_radius(reference):
    for row in reference("radius")[:8]:
        theta = np.where(np.arange(row["p"]) < row["leaders"], np.inf, 0)
        assert coverage(theta, row["k"], row["attained"]) == pytest.approx(1 - row["alpha"], abs=1e-7)


@settings(max_examples=12)
@given(st.lists(st.floats(-4, 4), min_size=3, max_size=8), st.floats(-1e3, 1e3), st.data())
def test_invariant_to_shifts_and_permutations(means, shift, data):
    k, moved = data.draw(st.integers(1, len(means))), np.add(data.draw(st.permutations(means)), shift)
    assert coverage(moved, k, 3) == pytest.approx(coverage(means, k, 3), abs=1e-7)


def test_rises_from_0_to_1_in_the_shape_of_h():
    theta, h = np.array([0, 0.5, 0.5, 2, -1]), np.r_[0, 1e-300, np.linspace(0.1, 8, 40), 1e300, np.inf]
    theta.flags.writeable = h.flags.writeable = False
    covered = coverage(theta, 3, h.reshape(4, 11))
    assert covered.shape == (4, 11) and (covered[0, 0], covered[-1, -1]) == (0, 1)
    assert np.diff(covered.ravel()).min() > -1e-7
    assert covered.flat[12] == pytest.approx(coverage(theta, 3, h[12]), abs=1e-7)


@pytest.mark.parametrize(("p", "k", "h"), [(30, 6, 4.2), (60, 45, 6.6), (400, 10, 5.2)])
def test_monte_carlo(p, k, h):
    rng = np.random.default_rng(p)
    theta, z = 2 * rng.normal(size=p), rng.normal(size=(6_000_000 // p, p))
    chosen = np.argpartition(theta + z, -k, axis=1)[:, -k:]
    hits = (np.take_along_axis(z, chosen, 1) ** 2).sum(axis=1) <= h * h
    assert abs(hits.mean() - coverage(theta, k, h)) < 4 * stats.sem(hits)


@pytest.mark.parametrize(
    ("kernel", "theta", "k"),
    [
        (coverage_means.above_and_at, [0, 1, 2, 2], 2),
        (coverage_means.log_below, [0, 1, 2, 2], 2),
        (coverage_means.leaders, [0, 1, 2, np.inf], 2),
        (coverage_means.pair_coverage, [0, 1], 1),
    ],
)
def test_a_disturbed_kernel_moves_the_coverage(monkeypatch, kernel, theta, k):
    before, formula = coverage(theta, k, 2), kernel.formula
    monkeypatch.setattr(kernel, "formula", lambda ar, first, *rest: formula(ar, 1.001 * first, *rest))
    assert 1e-6 < abs(coverage(theta, k, 2) - before) < 0.01


@pytest.mark.parametrize(
    ("theta", "k", "h", "message"),
    [
        ([0, 1], 3, 2, "k must be at most the number of means"),
        ([], 1, 2, "k must be at most the number of means"),
        ([0, 1], 0, 2, "k must be at least 1"),
        ([0, np.nan], 1, 2, "theta must be a number, got nan at position 1"),
        ([[0, 1]], 1, 2, "one vector of means"),
        ([0, 1], 1, -2, "h must be zero or more"),
        ([0, 1], 1, np.nan, "h must be a number"),
        (np.zeros(10**5 + 1), 1, 2, "past the limit"),
        (np.zeros(300), 201, 2, "past the limit"),
    ],
)
def test_bad_arguments(theta, k, h, message):
    with pytest.raises(ValueError, match=message):
        coverage(theta, k, h)
