"""Conditional and hybrid limits, against references and a slow implementation from the definition."""

from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import selinf_sym as ss
from selinf_sym.inference.critical_values import largest_error
from selinf_sym.inference.methods.conditional import pivot, truncation
from selinf_sym.inference.problem import read_problem
from selinf_sym.kernels import truncated_normal
from selinf_sym.reading import competing

SCORES = {"largest": lambda t: t, "smallest": lambda t: -t, "absolute": abs}


def brute_force_set(x, cov, i, select):
    """Return the set as offsets from x[i], by ranking item i exactly between all adjacent crossings."""
    x, b = [Fraction(v) for v in x], [Fraction(v) / Fraction(cov[i][i]) for v in cov[i]]
    signs = (1, -1) if select == "absolute" else (1,)
    cuts = {(s * xj - x[i]) / (1 - s * bj) for xj, bj in zip(x, b, strict=True) for s in signs if s * bj != 1}

    def rank(u):
        return sum(
            SCORES[select](xj + bj * u) > SCORES[select](x[i] + u) for xj, bj in zip(x, b, strict=True)
        )

    pieces = []
    for low, high in pairwise([-(10**150), *sorted(cuts), 10**150]):
        if rank(Fraction(low + high) / 2) == rank(0):
            pieces.append((pieces.pop()[0] if pieces and pieces[-1][1] == low else low, high))
    return pieces


def to_mpf(end):
    return mpmath.mpf(end.numerator) / end.denominator if abs(end) < 10**150 else end * mpmath.inf


def below(pieces, se, mean, window):
    """P(W <= 0 | W in pieces, |W - mean| <= window se) for W ~ N(mean, se^2)."""

    def mass(low, high):
        a, b = max((low - mean) / se, -window), min((high - mean) / se, window)
        a, b = (-b, -a) if a + b > 0 else (a, b)
        return mpmath.ncdf(b) - mpmath.ncdf(a) if a < b else 0

    if abs(mean) >= window * se:
        return int(mean < 0)
    return sum(mass(low, min(high, 0)) for low, high in pieces) / sum(mass(*piece) for piece in pieces)


def assert_exact(x, cov, result, window=mpmath.inf):
    """The distribution function must cross each level within 1e-9 of the reported limit."""
    alpha = mpmath.mpf(result.alpha)
    with mpmath.workdps(70):
        tail = alpha / 2 if result.method == "conditional" else (alpha - alpha / 10) / (2 - alpha / 5)
        for row, i in enumerate(result.index):
            pieces, se = brute_force_set(x, cov, i, result.select), mpmath.sqrt(cov[i][i])
            pieces = [[to_mpf(end) for end in piece] for piece in pieces]
            for limits, level in ((result.lower, 1 - tail), (result.estimate, 0.5), (result.upper, tail)):
                mean = mpmath.mpf(limits[row]) - x[i]
                step = 1e-9 * max(se, abs(mean))
                assert below(pieces, se, mean - step, window) > level > below(pieces, se, mean + step, window)


def random_case(seed):
    rng = np.random.default_rng(seed)
    p = rng.integers(1, 8)
    x = rng.normal(size=p) * 10 ** rng.uniform(-1, 1.5)
    if p > 2 and seed % 2:
        x[1] = x[0] + 10 ** rng.uniform(-12, -1)
        x[2] = rng.choice([x[2], x[0] - 10 ** rng.uniform(-12, -1), -x[0] + 1e-9])
    se = 10 ** rng.uniform(-1, 1, p)
    factors = rng.normal(size=(p, 2)) * se[:, None] * rng.choice([0, 1, 3])
    cov = np.diag(se**2) + factors @ factors.T
    return x, cov, str(rng.choice(list(SCORES))), rng.choice([0.05, 1e-10, 0.9])


@pytest.mark.parametrize("method", ["conditional", "hybrid"])
def test_references(reference, method):
    for case in reference(method):
        result = ss.infer(
            case["x"],
            case.get("se"),
            cov=case.get("cov"),
            ranks=case["rank"],
            alpha=case["alpha"],
            method=method,
        )
        assert result.index[0] == case["index"]
        for name, (value,) in (("lower", result.lower), ("median", result.estimate), ("upper", result.upper)):
            scale = max(result.se[0], abs(float(case[name]) - result.observed[0]))
            assert abs(value - float(case[name])) <= 1e-9 * scale, (case["name"], name)


@pytest.mark.parametrize("seed", range(8))
def test_limits_against_the_definition(seed):
    x, cov, select, alpha = random_case(seed)
    options = {"cov": cov, "k": len(x), "select": select, "alpha": alpha}
    assert_exact(x, cov, ss.infer(x, method="conditional", **options))
    window = largest_error(competing(x, cov=cov).noise, alpha / 10, 0)
    assert_exact(x, cov, ss.infer(x, method="hybrid", **options), window)


@pytest.mark.parametrize("gap", [1e-6, 1e-12, 3e-16])
@pytest.mark.parametrize("correlated", [False, True])
def test_the_median_midway_between_close_rivals(gap, correlated):
    x = np.array([0.3 + gap, 0.3, 0.3 - gap, -2.0])
    cov = np.diag([0.7, 0.3, 1.1, 2.0]) + 0.2 * correlated
    assert_exact(x, cov, ss.infer(x, cov=cov, ranks=2, method="conditional"))
    window = largest_error(competing(x, cov=cov).noise, 0.005, 0)
    assert_exact(x, cov, ss.infer(x, cov=cov, ranks=2, method="hybrid"), window)


@pytest.mark.parametrize("method", ["conditional", "hybrid"])
@pytest.mark.parametrize(("centre", "step"), [(0, 1e-7), (0.3, 5e-5), (-2, 1e-8), (1, 1e-11)])
def test_a_fine_grid_needs_no_mpmath(monkeypatch, method, centre, step):
    monkeypatch.setattr(pivot.Pivots, "refine", None)
    x, cov = centre + step * np.arange(-2.3, 3), np.diag(np.linspace(0.5, 2, 6))
    window = largest_error(competing(x, cov=cov).noise, 0.005, 0) if method == "hybrid" else mpmath.inf
    result = ss.infer(x, np.sqrt(cov.diagonal()), ranks=[2, 3, 4], method=method, select="smallest")
    assert_exact(x, cov, result, window)


def test_a_hybrid_median_near_the_end_of_the_window_needs_no_mpmath(monkeypatch):
    monkeypatch.setattr(pivot.Pivots, "refine", None)
    window = largest_error(competing(np.zeros(3), 1).noise, 0.005, 0)
    for z in window - np.array([0.1, 0.02, 0.01]):
        x = np.array([0.008 * (1 + 0.008 * z), 0, -0.008])
        assert_exact(x, np.eye(3), ss.infer(x, 1, ranks=2, method="hybrid"), window)


def test_a_limit_that_the_rounding_of_alpha_would_move():
    x = np.array([0, 1, 40]) * 2.0**-45
    assert_exact(x, np.eye(3), ss.infer(x, 1, ranks=2, method="conditional"))


@given(st.integers(0, 10**6))
def test_truncation_set_against_brute_force(seed):
    x, cov, select, _ = random_case(seed)
    problem = read_problem(competing(x, cov=cov).noise, k=len(x), select=select)
    index = problem.selection.pick(x[None], problem.noise).index
    starts, widths = truncation.Truncation(x[None], index, problem.noise, problem.selection).pieces(
        slice(None)
    )
    for row, i in enumerate(index[0]):
        expected = np.array(brute_force_set(x, cov, i, select), float) / np.sqrt(cov[i, i])
        for side, sign in enumerate((-1, 1)):
            pieces = np.sort(np.clip(sign * expected, 0, 1e100), axis=1)
            pieces = np.sort(pieces[pieces[:, 1] > pieces[:, 0]], axis=0)
            start, width = (part[side, :, row][starts[side, :, row] < 1e100] for part in (starts, widths))
            np.testing.assert_allclose(np.c_[start, np.minimum(start + width, 1e100)], pieces, rtol=1e-12)


@pytest.mark.parametrize("select", list(SCORES))
@pytest.mark.parametrize("method", ["conditional", "hybrid"])
def test_a_control_equals_its_covariance(method, select):
    x, se = np.array([0.4, 2.0, -1.9, 1.1, 0.2, 3.0]), np.array([1.5, 0.5, 1.0, 2.0, 0.7, 1.2])
    short = ss.infer(x, se, control=0, k=5, method=method, select=select)
    full = ss.infer(x[1:] - x[0], cov=np.diag(se[1:] ** 2) + se[0] ** 2, k=5, method=method, select=select)
    for name in ("lower", "estimate", "upper"):
        np.testing.assert_allclose(getattr(short, name), getattr(full, name), rtol=1e-9, atol=1e-9)


def test_blocks_do_not_change_the_result(monkeypatch):
    x = np.random.default_rng(0).normal(size=20)
    cov = 0.6 ** np.abs(np.subtract.outer(range(20), range(20)))
    whole = [ss.infer(x, k=20, method="conditional", **noise).lower for noise in ({"se": 1}, {"cov": cov})]
    monkeypatch.setattr(truncation, "BLOCK", 7)
    monkeypatch.setattr(truncation, "SWEEP_BLOCK", 60)
    parts = [ss.infer(x, k=20, method="conditional", **noise).lower for noise in ({"se": 1}, {"cov": cov})]
    np.testing.assert_allclose(parts, whole, rtol=1e-12)


def test_a_loose_iteration_is_caught_and_refined(monkeypatch):
    monkeypatch.setattr(pivot, "LAST_STEP", 0.1)
    x = np.array([1.0, 0.2, -1.0])
    assert_exact(x, np.eye(3), ss.infer(x, 1, method="conditional"))


@pytest.mark.parametrize("method", ["conditional", "hybrid"])
def test_ties(method):
    with pytest.raises(ValueError, match=r"a and c tie for ranks 1 to 2.*default method"):
        ss.infer({"c": 2, "b": 1, "a": 2}, 1, method=method)
    with pytest.raises(ValueError, match="0 and 1 tie"):
        ss.infer([2, -2, 1], 1, estimator=method, select="absolute")
    with pytest.raises(ValueError, match="is a tie"):
        ss.infer([1e-200, 0], 1, method=method)
    assert np.isfinite(ss.infer([3, 1, 1], 1, method=method).lower)


def test_a_near_tie_is_reported():
    assert "near-tie" in ss.infer([1.01, 1, -1], 1, method="hybrid").notes[-1]
    assert "near-tie" not in ss.infer([2, 1, -1], 1, method="hybrid").notes[-1]


def test_the_limits_come_from_the_kernels(monkeypatch):
    before = ss.infer([2, 1, 0], 1, method="conditional").lower
    for kernel in (truncated_normal.log_mass_and_mean, truncated_normal.log_mass):
        monkeypatch.setattr(kernel, "formula", lambda ar, z, a, w, f=kernel.formula: f(ar, z, a, 2 * w))
    assert ss.infer([2, 1, 0], 1, method="conditional").lower > before + 1
