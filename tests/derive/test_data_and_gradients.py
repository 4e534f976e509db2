"""Checked gradients, arrays of data and infinite sums, against SciPy and mpmath."""

import pickle
import random

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb
from scipy import optimize, special, stats

import selinf_sym as ss
from selinf_sym.precision.balls.growth import tail_bound

x, m = sp.symbols("x m", real=True)
s, a = sp.symbols("s a", positive=True)
i, j, k, n = sp.symbols("i j k n", integer=True)
y = sp.IndexedBase("y")
DENSITY = sp.exp(-((y[i] - m) ** 2) / (2 * s**2)) / (s * sp.sqrt(2 * sp.pi))
SAMPLE = np.random.default_rng(0).normal(3, 2, 500)


@pytest.fixture(scope="module")
def log_likelihood():
    return ss.checked((m, s, y, n), sp.Sum(sp.log(DENSITY), (i, 0, n - 1)))


def test_a_log_likelihood_goes_straight_to_an_optimiser(log_likelihood):
    f = log_likelihood
    assert f(1, 2, SAMPLE, 500) == pytest.approx(stats.norm(1, 2).logpdf(SAMPLE).sum(), rel=1e-13)
    fit = optimize.root(lambda t: f.gradient(*t, SAMPLE, 500), [2.5, 1.5])
    assert fit.x == pytest.approx([SAMPLE.mean(), SAMPLE.std()], rel=1e-9)


def test_parameters_broadcast_and_data_do_not(log_likelihood):
    expected = [stats.norm(mean, 2).logpdf(SAMPLE[:7]).sum() for mean in (0, 1, 900)]
    assert log_likelihood([0, 1, 900], 2, n=7, y=list(SAMPLE)) == pytest.approx(expected, rel=1e-13)
    low, high = log_likelihood.enclose(900, 2, SAMPLE, 7)
    assert low <= pickle.loads(pickle.dumps(log_likelihood))(900, 2, SAMPLE, 7, digits=30) <= high


def test_a_score_is_exact_where_it_cancels(log_likelihood):
    assert log_likelihood.gradient(2, 1, [1, 2, 3], 3)[0] == 0
    assert log_likelihood.gradient(2, 1, [1, 2 + 2**-50, 3], 3)[0] == pytest.approx(2**-50, rel=1e-13, abs=0)


def test_a_likelihood_may_be_a_product_and_data_a_matrix():
    f = ss.checked((m, s, y), sp.log(sp.Product(DENSITY, (i, 0, 499))))
    assert f(1, 2, SAMPLE) == pytest.approx(stats.norm(1, 2).logpdf(SAMPLE).sum(), rel=1e-13)
    row = sp.Idx("row")
    g = ss.checked((x, y), sp.Sum(y[row, j] * x**j, (j, 0, 2), (row, 0, 1)))
    assert (g(2, [[1, 2, 3], [4, 5, 6]]), g.gradient(2, [[1, 2, 3], [4, 5, 6]])) == (55, (43,))


@pytest.mark.parametrize(
    ("data", "count", "message"),
    [
        ([1, 2], 3, "y has no entry 2"),
        ([1, np.nan], 2, "y must be finite, got nan at position 1"),
        ([[1, 2]], 1, r"shape \(1, 2\)"),
        (["0.1"], 1, "pass floats"),
        ([1j], 1, "real numbers"),
    ],
)
def test_bad_data_are_named(log_likelihood, data, count, message):
    with pytest.raises(ValueError, match=message):
        log_likelihood(0, 1, data, count)


def test_data_are_held_to_their_assumptions_and_must_be_listed():
    z = sp.IndexedBase("z", positive=True)
    with pytest.raises(ValueError, match="z must be > 0, got -1"):
        ss.checked([z], sp.sqrt(z[0] ** 2))([-1])
    with pytest.raises(ValueError, match="the array z, which args does not list"):
        ss.checked([x], x * z[0])


def test_a_gradient_keeps_its_digits_where_the_rule_cancels():
    f = ss.checked((x, s, n), sp.sin(s * x) / x + n)
    with mpmath.workdps(60):
        expected = mpmath.diff(lambda t: mpmath.sin(2 * t) / t, mpmath.mpf(1e-9))
    assert f.gradient(1e-9, 2, 5) == pytest.approx((float(expected), 1), rel=1e-13, abs=0)


def test_a_gradient_is_refused_at_a_kink():
    f = ss.checked(x, abs(x))
    assert f.gradient([-2, 3])[0].tolist() == [-1, 1]
    with pytest.raises(ss.PrecisionError, match="kink"):
        f.gradient(0)


def test_an_emitted_function_has_a_gradient_where_it_is_proved():
    page, area = ss.Derivation("A square"), sp.Integral(2 * x, (x, 0, s))
    f = page.emit("square", [s], page.find("An integral.", area), equals=area)
    assert f.gradient(3) == (6,)
    with pytest.raises(ValueError, match="proved only for s > 0"):
        f.gradient(-3)


POISSON = sp.exp(-s) * s**k / sp.factorial(k)


@pytest.mark.parametrize("rate", [1e-3, 4, 300])
def test_an_infinite_sum_and_its_gradient(rate):
    f = ss.checked(s, sp.Sum(sp.sqrt(k) * POISSON, (k, 0, sp.oo)))
    counts = np.arange(2000)
    mass = stats.poisson(rate).pmf(counts)
    assert f(rate) == pytest.approx(mass @ np.sqrt(counts), rel=1e-11)
    assert f.gradient(rate)[0] == pytest.approx(mass @ (np.sqrt(counts + 1) - np.sqrt(counts)), rel=1e-11)


def test_sums_that_alternate_or_run_both_ways():
    alternating = ss.checked(x, sp.Sum(x**k / sp.factorial(k), (k, 0, sp.oo)))
    assert alternating([-30, 0, 2]) == pytest.approx(np.exp([-30, 0, 2]), rel=1e-13, abs=0)
    theta = ss.checked(s, sp.Sum(sp.exp(-s * k**2), (k, -sp.oo, sp.oo)))
    assert theta(0.5) == pytest.approx(float(mpmath.jtheta(3, 0, mpmath.exp(-0.5))), rel=1e-13)
    negative_binomial = ss.checked((a, s), sp.Sum(sp.binomial(k + a - 1, k) * s**k, (k, 0, sp.oo)))
    assert negative_binomial(2.5, 0.75) == pytest.approx(32, rel=1e-13)


@pytest.mark.parametrize("term", [s**k, 1 / (k + s), sp.factorial(k) / s**k])
def test_a_sum_that_diverges_is_refused(term):
    with pytest.raises(ss.PrecisionError, match="infinite sum"):
        ss.checked(s, sp.Sum(term, (k, 0, sp.oo)))(2)


def test_the_bound_on_a_tail_of_gamma_functions_holds():
    draw, bounded = random.Random(1), 0
    for _ in range(300):
        p, q, c = draw.uniform(-3, 6), draw.uniform(-3, 6), draw.uniform(-1.5, 3)
        up, down, start = draw.choice([1, 2]), draw.choice([1, 2, 3]), draw.choice([16, 64])

        def term(ar, t, p=p, q=q, c=c, up=up, down=down):
            return ar.gamma(t * up + arb(p)) / ar.gamma(t * down + arb(q)) * ar.exp(t * arb(c))

        if (bound := tail_bound(term, arb(start), summed=True)).is_finite():
            t, bounded = np.arange(start + 1, 5000), bounded + 1
            assert special.logsumexp(
                special.gammaln(up * t + p) - special.gammaln(down * t + q) + c * t
            ) <= float(bound.upper().log())
    assert bounded > 100
