import flint
import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import selinf_sym as ss
from selinf_sym.estimators.harmonic import harmonic_estimate, harmonic_factor, harmonic_log_marginal
from selinf_sym.kernels import harmonic


def test_matches_the_references_without_falling_back(reference):
    rows = reference("harmonic")
    p, norm = ([row[key] for row in rows] for key in ("p", "norm"))
    for key, function in (("factor", harmonic_factor), ("log_marginal", harmonic_log_marginal)):
        truth = [float(row[key]) for row in rows]
        np.testing.assert_allclose(function(p, norm), truth, rtol=1e-12)
        np.testing.assert_allclose(list(map(function, p, norm)), truth, rtol=1e-12)
        assert getattr(harmonic, key).explain(p, norm).fell_back.mean() < 0.03


def test_digits_match_the_references(reference):
    with mpmath.workdps(40):
        for row in reference("harmonic")[::3]:
            for key, function in (("factor", harmonic_factor), ("log_marginal", harmonic_log_marginal)):
                assert abs(function(row["p"], row["norm"], digits=26) / mpmath.mpf(row[key]) - 1) < 1e-23


def factor_by_series(a, norm):
    with flint.ctx.workprec(200):
        s = flint.arb(norm) ** 2 / 2
        term = total = flint.arb(1)
        for j in range(1, int(max(norm**2 / 2 - a, 0) + 20 * norm + 100)):
            term *= s / (a + j)
            total += term
        return float(1 - a / s * (1 - 1 / total))


@pytest.mark.parametrize("p", [3, 4, 31, 32, 1001, 10**6])
def test_one_float_on_either_side_of_each_switch(p):
    a = p / 2 - 1
    for s in (a + 2 - np.sqrt(a), a * 17 / 16, a * 15 / 16):
        norms = np.sqrt(2 * s) * (1 + np.array([-3, 0, 3]) * 2.0**-52)
        truth = [factor_by_series(a, norm) for norm in norms]
        np.testing.assert_allclose(harmonic_factor(p, norms), truth, rtol=1e-12)


def test_marginal_is_the_defining_integral():
    for p, norm in ((3, 0.5), (6, 2.0), (11, 4.0)):
        law = stats.ncx2(p, norm**2)
        truth = integrate.quad(lambda r: 2 * r ** (3 - p) * law.pdf(r * r), 0, 20, epsabs=0)[0]  # noqa: B023
        assert np.exp(harmonic_log_marginal(p, norm)) == pytest.approx(truth, rel=1e-9, abs=0)


@given(st.integers(3, 100), st.floats(0.05, 30))
def test_finite_forms_agree_across_sympy_float64_and_mpmath(p, norm):
    finite_form = harmonic.odd_marginal if p % 2 else harmonic.even_marginal
    truth = float(ss.harmonic_marginal(p, sp.Rational(norm)).evalf(20, maxn=1000))
    assert finite_form(p, norm) == pytest.approx(truth, rel=1e-13, abs=0)
    assert harmonic_log_marginal(p, norm) == pytest.approx(np.log(truth), rel=1e-12)
    assert float(harmonic_log_marginal(p, norm, digits=20)) == pytest.approx(np.log(truth), rel=1e-15)


def test_extreme_norms():
    np.testing.assert_allclose(harmonic_factor(10, [0, 1e-200, 1e200]), [0.2, 0.2, 1], rtol=1e-12)
    assert harmonic_log_marginal(10, 1e200) == pytest.approx(-8 * np.log(1e200), rel=1e-12)
    assert harmonic_estimate([1e300, -1e300, 1.0]).tolist() == [1e300, -1e300, 1]
    assert harmonic_estimate(np.zeros(5)).tolist() == [0] * 5


def test_estimate_works_by_rows_in_any_units_and_to_any_digits():
    x = np.random.default_rng(0).normal(size=(2, 3, 7))
    expected = harmonic_factor(7, np.linalg.norm(x, axis=-1))[..., None] * x
    np.testing.assert_allclose(harmonic_estimate(x), expected, rtol=1e-12)
    np.testing.assert_allclose(harmonic_estimate(x * 1e200, se=1e200), expected * 1e200, rtol=1e-12)
    np.testing.assert_allclose(harmonic_estimate(x, digits=20).astype(float), expected, rtol=1e-12)
    with mpmath.workdps(70):
        # For p = 4 the factor is 1 - 1/s + 1/(e^s - 1).
        truth = (1 - 40 + 1 / mpmath.expm1(mpmath.mpf("0.025"))) / 5
        assert abs(harmonic_estimate(["0.2", "1/10", 0, 0], digits=50)[0] / truth - 1) < 1e-50


def test_estimate_of_a_million_items():
    x = np.tile([1.0, -1.0], 500_000)
    np.testing.assert_allclose(harmonic_estimate(x), harmonic_factor(10**6, 1000) * x, rtol=1e-12)


def test_the_estimate_comes_from_the_kernel(monkeypatch):
    before, formula = harmonic_estimate([2, 1, 0, 0]), harmonic.factor_from_square.formula
    monkeypatch.setattr(harmonic.factor_from_square, "formula", lambda ar, *args: 2 * formula(ar, *args))
    np.testing.assert_allclose(harmonic_estimate([2, 1, 0, 0]), 2 * before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: harmonic_factor(2, 1), "p must be at least 3"),
        (lambda: harmonic_factor([3, 4.5], 1), "4.5 at position 1"),
        (lambda: harmonic_factor(10**8, 1), "limit"),
        (lambda: harmonic_factor(3, -1), "norm must be at least 0"),
        (lambda: harmonic_factor(3, "-1", digits=20), "norm must be at least 0"),
        (lambda: harmonic_log_marginal(3, np.nan), "norm"),
        (lambda: harmonic_estimate([1, 2]), "at least 3"),
        (lambda: harmonic_estimate([1, 2, 3], se=0, digits=20), "se must be positive"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("function", [harmonic_factor, harmonic_log_marginal])
@pytest.mark.parametrize("p", [3, 40, 200, 201])
def test_one_value_agrees_with_an_array(function, p):
    norms = [0, 1e-200, 0.3, 1, p**0.5, 50, 1e20, 1e100]
    np.testing.assert_allclose([function(p, norm) for norm in norms], function(p, norms), rtol=2e-12)
