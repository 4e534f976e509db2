"""Zoom and the Bayes intervals against their definitions, and what each method refuses."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import ndtr, ndtri

import selinf_sym as ss
from selinf_sym.inference import METHODS
from selinf_sym.kernels import interval_constants

X = np.array([2.0, 0.5, -1.0, 1.2])


def zoom_excess(t, x, se, alpha):
    """Nonnegative exactly where the candidate t is in the set."""
    allowance = np.maximum(np.abs(x.max() - t)[..., None], np.maximum(t[..., None] - x, 0) / 3)
    return (2 * ndtr(-allowance / se)).sum(axis=-1) - alpha


@pytest.mark.parametrize(
    ("x", "se", "pieces"),
    [
        (X, np.array([1, 2, 0.1, 1]), 1),
        (np.r_[0, -np.linspace(1, 30, 200)], np.ones(201), 1),
        (np.r_[0, np.full(1000, -15.5)], np.ones(1001), 2),
        (np.array([0.0, -20.0]), np.array([0.01, 3]), 2),
    ],
)
def test_zoom_is_the_hull_of_its_set(x, se, pieces):
    result = ss.infer(x, se, method="zoom", estimator="naive")
    grid = np.linspace(-8, 8, 1601)
    inside = zoom_excess(grid, x, se, 0.05) >= 0
    assert np.count_nonzero(np.diff(inside)) >= 2 * pieces
    assert (result.lower[0], result.upper[0]) == pytest.approx(grid[inside][[0, -1]], abs=0.0101)
    np.testing.assert_allclose(zoom_excess(np.r_[result.lower, result.upper], x, se, 0.05), 0, atol=1e-11)


def test_zoom_is_naive_for_a_clear_winner():
    result = ss.infer([1000, 0, 1], 1, method="zoom")
    np.testing.assert_allclose(
        [result.lower, result.upper], [result.naive_lower, result.naive_upper], rtol=1e-14
    )


def test_zoom_comes_from_the_kernel(monkeypatch):
    kernel = interval_constants.zoom_term
    before = ss.infer(X, 1, method="zoom").upper
    monkeypatch.setattr(
        kernel, "formula", lambda ar, r, g, b, se, f=kernel.formula: f(ar, r, g, b, se * 15 / 16)
    )
    assert ss.infer(X, 1, method="zoom").upper < before - 0.1


def test_normal_bayes_with_a_given_prior():
    result = ss.infer([10, 0], 2, method="normal_bayes", tau=1)
    half = ndtri(0.975) * np.sqrt(0.8)
    assert np.r_[result.lower, result.estimate, result.upper] == pytest.approx([2 - half, 2, 2 + half])


def test_npmle_against_numerical_integration():
    rng = np.random.default_rng(0)
    x, se = rng.choice([0, 4], 40) + rng.normal(size=40), rng.uniform(0.5, 1.5, 40)
    result = ss.infer(x, se, method="npmle", ranks=[1, 20], alpha=0.1)
    h, u = np.median(se) / 2, np.linspace(-15, 20, 35001)

    def normal(t, mean, sd):
        return np.exp(-(((t - mean) / sd) ** 2) / 2) / sd

    for row, i in enumerate(result.index):
        fit = ss.fit_npmle(np.delete(x, i), np.delete(np.hypot(se, h), i))
        prior = 39 * normal(u[:, None], fit.atoms, h) @ fit.weights
        prior += 40**0.25 * normal(u, x.mean(), np.abs(x - x.mean()).max())
        posterior = prior * normal(x[i], u, se[i])
        posterior /= posterior.sum()
        limits = np.interp([0.05, 0.95], np.cumsum(posterior) - posterior / 2, u)
        assert (result.lower[row], result.upper[row]) == pytest.approx(limits, abs=1e-5)
        assert result.estimate[row] == pytest.approx(posterior @ u, abs=1e-9)


def test_simultaneous_takes_the_shorter_of_its_two_correlated_forms():
    cov = np.eye(4) + 99
    for name in ("lower", "upper"):
        ours, theirs = (ss.infer(X, cov=cov, method=method) for method in ("simultaneous", "projection"))
        assert getattr(ours, name) == getattr(theirs, name)
    result = ss.infer(X, cov=np.eye(4) * 0.99 + 0.01, method="simultaneous")
    c, d = 2 - result.lower[0], result.upper[0] - 2
    best = optimize.minimize_scalar(lambda d: d - ndtri((0.05 - ndtr(-d)) / 4), bounds=(1.7, 3))
    assert (c + d, 4 * ndtr(-c) + ndtr(-d)) == pytest.approx((best.fun, 0.05))


def test_the_last_rank_is_the_first_from_the_other_end():
    last, first = ss.infer(X, 1, ranks=4), ss.infer(X, 1, select="smallest")
    assert (last.index, last.lower, last.upper) == (first.index, first.lower, first.upper)


@pytest.mark.parametrize(
    ("options", "refusing", "cause"),
    [
        ({"se": 1, "select": "absolute"}, "zoom venter fcw", "signed value"),
        ({"se": 1, "k": 2}, "zoom venter", "rank 1 only"),
        ({"se": [1, 1, 1, 1.001]}, "fcw", "common standard error"),
        ({"se": 1, "control": 2}, "fcw normal_bayes npmle", "control arm"),
        ({"cov": np.eye(4) + 0.1}, "fcw normal_bayes npmle", "correlated"),
        ({"cov": np.eye(4) - 0.1}, "venter fcw normal_bayes npmle", "correlated"),
        ({"cov": np.eye(4)}, "", ""),
        ({"se": 1, "df": 9}, "adaptive conditional hybrid zoom fcw normal_bayes npmle", "df = 9"),
        ({"se": 1, "df": np.inf}, "", ""),
    ],
)
def test_what_each_method_refuses(options, refusing, cause):
    for method in METHODS:
        if method in refusing.split():
            with pytest.raises(ValueError, match=f"^{method} .*{cause}.*(adaptive|simultaneous), is valid"):
                ss.infer(X, method=method, **options)
        else:
            result = ss.infer(X, method=method, **options)
            assert (result.lower < result.upper).all()
            assert result.guarantee.endswith(".") and ". " not in result.guarantee


@pytest.mark.parametrize(
    "options",
    [{"method": "npmle", "k": 1001}, {"method": "hybrid", "k": 10**4, "control": 0, "select": "absolute"}],
)
def test_too_many_ranks_are_refused(options):
    with pytest.raises(ValueError, match="past the limit"):
        ss.infer(np.arange(20_000), 1, **options)
