import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, stats

from selinf_sym import PrecisionError, coverage_bound, radius
from selinf_sym.numerics import variance


@pytest.mark.parametrize("df", [1, 1.3, 2, 7.5, 40, 1e4])
@pytest.mark.parametrize("k", [1, 6, 500])
def test_naive_is_the_f_quantile(k, df):
    alpha = [1e-10, 0.05, 0.9]
    with mp.workdps(30):
        for level, h in zip(alpha, radius(k, k, alpha, df=df), strict=True):
            error = 1e-10 * max(h, 1)
            ends = [df / (df + mp.mpf(end) ** 2) for end in (h + error, h - error)]
            low, high = (mp.betainc(df / 2, k / 2, 0, end, regularized=True) for end in ends)
            assert low < level < high


@pytest.mark.parametrize("df", [9e4, 2e5, 1e9, 1e16, 1e18, np.inf])
def test_many_degrees_of_freedom(df):
    # The squared radius of two terms is df (alpha^(-2/df) - 1).
    alpha = np.array([1e-10, 0.05, 0.9])
    exact = np.sqrt(min(df, 1e300) * np.expm1(-2 * np.log(alpha) / min(df, 1e300)))
    np.testing.assert_allclose(radius(2, 2, alpha, df=df), exact, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("p", "k", "df", "method"),
    [
        (5, 2, 1.5, "matching"),
        (10**9, 3000, 1, "any_selection"),
        (10**6, 3, 30, "cube"),
        (40, 38, 3, "tied"),
    ],
)
def test_against_simpsons_rule(p, k, df, method):
    h = radius(p, k, 0.1, method, df=df)
    sigma = stats.chi(df, scale=df**-0.5)
    low, high = radius(p, k, [1 - 1e-9, 1e-13], method)
    log_r = np.linspace(np.log(0.9 * low), np.log(high), 4001)
    integrand = coverage_bound(p, k, np.exp(log_r), method) * sigma.pdf(np.exp(log_r) / h) * np.exp(log_r) / h
    assert integrate.simpson(integrand, x=log_r) + sigma.sf(high / h) == pytest.approx(0.9, abs=1e-10)


@pytest.mark.parametrize("df", [230, 5000])
def test_the_noisiest_corner_converges(df):
    alpha = np.array([1e-10, 0.9])
    h = [radius(10**9, 10**4, level, df=df) for level in alpha]
    np.testing.assert_allclose(coverage_bound(10**9, 10**4, h, df=df), 1 - alpha, rtol=0, atol=1e-9)


def test_one_degree_of_freedom_at_the_smallest_alpha():
    # The tail is then sqrt(2/pi) E[length] / h, and the largest of two |Z| has the mean 2/sqrt(pi).
    h = radius(2, 1, 1e-10, "any_selection", df=1)
    assert h == pytest.approx(2 * np.sqrt(2) / np.pi * 1e10, rel=1e-10)


def test_an_unconverged_average_raises(monkeypatch):
    monkeypatch.setattr(variance, "NODES", (4, 6))
    with pytest.raises(PrecisionError, match="did not converge"):
        radius(3, 3, df=5)
