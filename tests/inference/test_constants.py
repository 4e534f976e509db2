"""The constants of the fixed-width intervals, against SciPy's distributions and optimisers."""

import itertools

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from scipy.special import log_ndtr, ndtr

import selinf_sym as ss
from selinf_sym.inference.critical_values import bounds as constants
from selinf_sym.inference.critical_values import maximum
from selinf_sym.inference.methods import fcw, simultaneous, venter
from selinf_sym.kernels import interval_constants
from selinf_sym.precision import Bounded
from selinf_sym.reading import competing


def independent(c, d, p, k):
    return -np.expm1((p - k) * log_ndtr(c) + k * np.log1p(-ndtr(-c) - ndtr(-d)))


def union(c, d, p, k):
    return p * ndtr(-c) + k * ndtr(-d)


def printed_fcw(c, d, p, k):
    a = ndtr(c) - ndtr(-d)
    return 1 - a ** (k - 1) * min(a, ndtr(c) ** (p - k + 1) - ndtr(-d) ** (p - k + 1))


def assert_shortest(miss, c, d, p, k, alpha):
    """The level is met, and moving d either way at the same length loses it."""
    assert miss(c, d, p, k) == pytest.approx(alpha, rel=1e-9, abs=0)
    for step in (-1e-4, 1e-4):
        assert miss(c + step, d - step, p, k) > alpha


def largest(alpha=0.05, seed=0, p=None, **noise):
    return maximum.largest_error(competing(np.zeros(p or len(noise["cov"])), **noise).noise, alpha, seed)


def autoregressive(p, rho):
    return rho ** np.abs(np.subtract.outer(range(p), range(p)))


@pytest.mark.parametrize("alpha", [1e-15, 0.05, 0.3])
@pytest.mark.parametrize(("p", "k"), [(1, 1), (2, 1), (10, 1), (100, 5), (7, 7), (10**7, 1000)])
def test_simultaneous(p, k, alpha):
    assert_shortest(independent, *simultaneous.constants(p, k, alpha, None, True), p, k, alpha)
    assert_shortest(union, *simultaneous.constants(p, k, alpha, None, False), p, k, alpha)


@pytest.mark.parametrize(("p", "k"), [(1, 1), (2, 1), (3, 1), (10, 1), (10, 2), (10, 9), (100, 5)])
def test_fcw(p, k):
    assert_shortest(printed_fcw, *fcw.constants(p, k, 0.05), p, k, 0.05)


def test_venter():
    c, d = venter.constants(30, 0.1, None)
    assert (ndtr(c) ** 30, ndtr(-d)) == pytest.approx((0.95, 0.05), rel=1e-12)


@pytest.mark.parametrize(("p", "df", "alpha"), [(10, 1, 0.05), (1000, 2.5, 1e-6), (50, 400, 0.05)])
def test_an_estimated_variance(p, df, alpha):
    c, d = simultaneous.constants(p, 3, alpha, df, True)
    law = stats.chi(df, scale=df**-0.5)
    breaks = [0, *np.geomspace(0.01 / c, 0.9, 8), 1, 1.1, 12]
    miss = sum(
        integrate.fixed_quad(lambda s: independent(c * s, d * s, p, 3) * law.pdf(s), a, b, n=100)[0]
        for a, b in itertools.pairwise(breaks)
    )
    assert miss == pytest.approx(alpha, rel=1e-9, abs=0)
    assert maximum.independent_constant(1, alpha, df) == pytest.approx(stats.t.isf(alpha / 2, df), rel=1e-9)


def test_the_interval_keeps_the_observation_at_a_huge_alpha():
    c, d = simultaneous.constants(10, 1, 0.999, None, True)
    assert 0 <= d < 1e-9 and independent(c, d, 10, 1) == pytest.approx(0.999)


@pytest.mark.parametrize("se", [[1, 1, 1], [1, 0.3, 2, 5], [3, *np.linspace(1, 4, 300)]])
def test_the_largest_error_against_a_control(se):
    own, total = np.array(se[1:]), np.hypot(se[0], se[1:])

    def covered(c):
        def given(w):
            inside = ndtr((c * total - se[0] * w) / own) - ndtr((-c * total - se[0] * w) / own)
            return inside.prod() * np.exp(-w * w / 2) / np.sqrt(2 * np.pi)

        return integrate.quad(given, -9, 9, epsabs=1e-12)[0]

    exact = optimize.brentq(lambda c: covered(c) - 0.95, 2, 5, xtol=1e-12)
    assert -1e-9 < largest(p=len(se), se=se, control=0) - exact < (1e-9 if len(se) < 10 else 0.01)


@pytest.mark.parametrize(("df", "alpha"), [(1, 1e-6), (3, 0.05), (2.5, 0.6), (300, 0.05), (1e7, 0.05)])
def test_the_largest_error_against_a_control_with_an_estimated_variance(df, alpha):
    own = np.array([0.4, 1, 2, 5])
    c = largest(alpha, p=5, se=[1, *own], control=0, df=df)
    w, weights = np.polynomial.hermite_e.hermegauss(150)
    law = stats.chi(df, scale=df**-0.5)

    def missed(s):
        ends = c * s[:, None, None] * np.hypot(1, own)
        inside = ndtr((ends - w[:, None]) / own) - ndtr((-ends - w[:, None]) / own)
        return (1 - inside.prod(axis=2)) @ weights / weights.sum() * law.pdf(s)

    breaks = np.linspace(law.ppf(1e-14 * alpha) ** 0.5, min(law.isf(1e-14), 9 / c) ** 0.5, 9) ** 2
    miss = sum(integrate.fixed_quad(missed, a, b, n=40)[0] for a, b in itertools.pairwise(breaks))
    assert miss == pytest.approx(alpha, rel=1e-8, abs=0)


def test_dunnetts_table():
    # Dunnett (1964), two-sided at 5%: three treatments and 10 degrees of freedom.
    assert largest(p=4, se=1, control=0, df=10) == pytest.approx(2.76, abs=0.005)
    assert largest(cov=np.eye(3) + 1, df=10) == pytest.approx(2.76, abs=0.005)


@pytest.mark.parametrize("df", [None, 6])
def test_the_simulated_constant_is_valid_and_close(df):
    cov, rng = autoregressive(6, -0.9), np.random.default_rng(1)
    errors = np.abs(rng.multivariate_normal(np.zeros(6), cov, 400_000)).max(axis=1)
    errors /= np.sqrt(rng.chisquare(df, errors.size) / df) if df else 1
    assert 0.047 < np.mean(errors > largest(cov=cov, df=df)) < 0.05


def test_the_simulated_constant_at_a_tiny_alpha():
    signs = np.array([1, -1, 1, 1])
    assert 0 < largest(1e-12, cov=np.outer(signs, signs)) - stats.norm.isf(5e-13) < 1e-3


@pytest.mark.parametrize("kind", ["band", "ring", "blocks", "chains"])
def test_a_seed_ignores_order_and_units(kind):
    ring = np.eye(8) + 0.4 * (np.roll(np.eye(8), 1, 0) + np.roll(np.eye(8), -1, 0))
    links = np.diag([0.5, 0.5, 0, 0.5, 0.5, 0.5, 0.5], 1)
    cov = {
        "band": autoregressive(8, 0.5),
        "ring": ring,
        "blocks": np.kron(np.eye(2), np.eye(4) + 2),
        "chains": np.eye(8) + links + links.T,
    }[kind]
    rng = np.random.default_rng(0)
    order, units = rng.permutation(8), rng.uniform(1e-3, 1e3, 8)
    moved = (cov * units * units[:, None])[np.ix_(order, order)]
    assert largest(cov=moved) == pytest.approx(largest(cov=cov), rel=1e-12)
    assert largest(cov=cov, seed=1) != largest(cov=cov)


def test_an_inaccurate_constant_is_refused(monkeypatch):
    kernel = interval_constants.union
    monkeypatch.setattr(kernel, "bounded", lambda *args: [Bounded(x, 1e-6) for x in kernel.value(*args)])
    with pytest.raises(ss.PrecisionError):
        constants.Bound([(kernel, 10, 1)], 0.05, None).shortest()


def test_the_constants_come_from_the_kernel(monkeypatch):
    kernel = interval_constants.independent
    expected = ss.infer(range(20), 1, method="simultaneous").lower - 10
    monkeypatch.setattr(kernel, "formula", lambda ar, c, d, p, k, f=kernel.formula: f(ar, c, d, 2 * p, k))
    monkeypatch.setattr(simultaneous, "constants", simultaneous.constants.__wrapped__)
    assert ss.infer(range(10), 1, method="simultaneous").lower == pytest.approx(expected)
