import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import roots_jacobi

import selinf_sym as ss
from selinf_sym.quadrature import GUARD_DIGITS
from selinf_sym.quadrature.floats import MAX_EIGEN_NODES

# Exponents plus 1, over the whole range and, more densely, the usual part of it.
shapes = st.one_of(
    st.fractions(Fraction(1, 20), 30, max_denominator=20),
    st.floats(-49.9, 9).map(lambda power: Fraction(10**power)),
    st.floats(-3, 4).map(lambda power: Fraction(10**power)),
)


def mp(value):
    return mpmath.mpf(value.numerator) / value.denominator


def relative(values, truths):
    """Return the largest relative error. A true zero must be met exactly."""
    with mpmath.workdps(120):
        pairs = zip(values, truths, strict=True)
        return max(abs(mpmath.mpf(x) / y - 1) if y else (math.inf if x else 0) for x, y in pairs)


def assert_stated_accuracy(n, alpha, beta):
    rule, proved = ss.gauss_jacobi(n, alpha, beta), ss.gauss_jacobi(n, alpha, beta, digits=10)
    tau = math.sqrt((n + 20) * (n + 20 + max(min(alpha, beta), 0)))
    assert max(abs(x - y) for x, y in zip(proved.nodes, rule.nodes, strict=True)) <= 4e-16
    assert relative(rule.nodes, proved.nodes) <= (2e-14 if alpha == beta else 4e-14 * tau)
    assert abs(rule.nodes).max() <= 1
    logs = np.array(proved.log_weights, float)
    np.testing.assert_allclose(rule.log_weights, logs, rtol=5e-16, atol=1e-14 * tau)
    name = "weights" if logs.max() < 690 else "probabilities"
    expected = np.array(getattr(proved, name), float)
    np.testing.assert_allclose(getattr(rule, name), expected, rtol=1e-14 * tau, atol=1e-323)


@given(st.integers(1, 40), shapes, shapes)
@example(1, Fraction(2, 10**50), Fraction(3, 10**50))
@example(2, Fraction(1, 10**50), Fraction(10**9))
def test_small_float_rules_meet_the_stated_accuracy(n, a, b):
    assert_stated_accuracy(n, a - 1, b - 1)


@given(st.integers(41, 260), shapes, shapes)
def test_larger_float_rules_meet_the_stated_accuracy(n, a, b):
    assert_stated_accuracy(n, a - 1, b - 1)


@given(st.integers(1, 420), shapes)
def test_symmetric_float_rules_meet_the_stated_accuracy(n, a):
    assert_stated_accuracy(n, a - 1, a - 1)
    x, log_weights = (rule := ss.gauss_jacobi(n, a - 1, a - 1)).nodes, rule.log_weights
    assert (x == -x[::-1]).all() and (log_weights == log_weights[::-1]).all()


@pytest.mark.parametrize("n", [2, 3, MAX_EIGEN_NODES, MAX_EIGEN_NODES + 1])
@pytest.mark.parametrize("alpha", [Fraction(1, 10**50) - 1, Fraction(1, 3), 10**9])
@pytest.mark.parametrize("beta", [Fraction(2, 10**50) - 1, 40, 10**9 - 1])
def test_corners_on_either_side_of_each_switch(n, alpha, beta):
    assert_stated_accuracy(n, alpha, beta)


@pytest.mark.parametrize(("n", "alpha", "beta"), [(1000, 0, 499), (2000, 249, 169)])
def test_rules_that_scipy_cannot_give(n, alpha, beta):
    assert_stated_accuracy(n, alpha, beta)


@pytest.mark.parametrize(("n", "alpha", "beta"), [(7, 0, 0), (12, 0.5, 2.25), (30, -0.75, 3), (200, 1, 0)])
def test_conventions_are_those_of_scipy(n, alpha, beta):
    x, w = ss.gauss_jacobi(n, alpha, beta)
    nodes, weights = roots_jacobi(n, alpha, beta)
    np.testing.assert_allclose(x, nodes, rtol=0, atol=1e-15)
    np.testing.assert_allclose(w, weights, rtol=1e-9)


@pytest.mark.parametrize("n", [3, 100, 60_000])
def test_every_node_and_weight_of_a_chebyshev_rule(n):
    x, w = ss.gauss_jacobi(n, -0.5, 0.5)
    j, step = np.arange(1, n + 1), np.pi / (2 * n + 1)
    np.testing.assert_allclose(x, np.sin((2 * j - n - 0.5) * step), rtol=4e-14 * (n + 20))
    np.testing.assert_allclose(w, 4 * step * np.sin(j * step) ** 2, rtol=2e-16 * (n + 20))


@pytest.mark.parametrize(("n", "alpha", "beta"), [(1, "0.1", "7/3"), (9, 0, 0), (14, "-0.99", "41/2")])
def test_certified_rules_agree_with_mpmath_through_the_guard_digits(n, alpha, beta):
    x, w = ss.gauss_jacobi(n, alpha, beta, digits=60)
    with mpmath.workdps(110):
        nodes, weights = mpmath.gauss_quadrature(n, "jacobi", mp(Fraction(alpha)), mp(Fraction(beta)))
        nodes = [mpmath.chop(node, 1e-100) for node in nodes]
        assert max(relative(x, nodes), relative(w, weights)) < mpmath.mpf(10) ** -(60 + GUARD_DIGITS)


@given(st.integers(1, 12), *[st.fractions(Fraction(1, 9), 20, max_denominator=9)] * 2, st.booleans())
def test_moments_are_exact_through_2n_minus_1_and_not_at_2n(n, a, b, symmetric):
    b = a if symmetric else b
    rule = ss.gauss_jacobi(n, a - 1, b - 1, digits=50)
    with mpmath.workdps(80):
        errors = []
        for degree in range(2 * n + 1):
            moment = 2 ** mp(a + b + degree - 1) * mpmath.beta(mp(a), mp(b) + degree)
            errors.append(abs(rule.integrate(lambda x, d=degree: (1 + x) ** d) / moment - 1))
    assert max(errors[:-1]) < 1e-50 and errors[-1] > 1e-30


@given(st.integers(0, 3), st.integers(1, 12), st.fractions(Fraction(1, 4), 6, max_denominator=4))
def test_radial_rules_agree_in_all_three_forms(m, k, h):
    exact, proved = ss.symbolic.radial_rule(m, k, sp.Rational(h)), ss.radial_rule(m, k, h, digits=15)
    for name in "nodes", "weights", "c":
        truths = [sp.N(value, 30)._to_mpmath(120) for value in getattr(exact, name)]
        assert relative(getattr(proved, name), truths) < 1e-25
        assert relative(getattr(ss.radial_rule(m, k, h), name), truths) < 5e-15


@given(st.integers(0, 2), st.integers(0, 9))
def test_angular_rules_agree_in_all_three_forms(m, nu):
    exact, proved = ss.symbolic.angular_rule(m, nu), ss.angular_rule(m, nu, digits=15)
    for name in "nodes", "weights":
        truths = [sp.N(value, 30)._to_mpmath(120) for value in getattr(exact, name)]
        assert relative(getattr(proved, name), truths) < 1e-25
        assert relative(getattr(ss.angular_rule(m, nu), name), truths) < 5e-15


@pytest.mark.parametrize(
    ("m", "k", "h"), [(500, 1, 1), (500, 5, "0.1"), (8, 9999, 1), (200, 10**4, "1.01"), (3, 1, "1e-160")]
)
def test_radial_nodes_and_weights_keep_their_relative_accuracy(m, k, h):
    rule, proved = ss.radial_rule(m, k, h), ss.radial_rule(m, k, h, digits=10)
    assert relative(rule.nodes, proved.nodes) < 2e-14
    np.testing.assert_allclose(rule.weights, np.array(proved.weights, float), 1e-14 * (m + 21), 1e-323)
    exact = mp(Fraction(h) ** (k + 4) / (k + 4))
    assert relative([proved.integrate(lambda r: r**4)], [exact]) < 1e-15


@pytest.mark.parametrize("digits", [None, 30])
def test_zeros_are_exact(digits):
    # The polynomial of (2, 4, 1) is a multiple of x (3x + 2).
    for n, alpha, beta, place in (
        (1, 3, 3, 0),
        (7, "0.1", "0.1", 3),
        (401, 0, 0, 200),
        (2, 4, 1, 1),
        (2, 1, 4, 0),
    ):
        assert str(ss.gauss_jacobi(n, alpha, beta, digits).nodes[place]) == "0.0"


@pytest.mark.parametrize(("n", "gap"), [(1, "1e-30"), (5, "1e-9"), (5, "1e-200"), (201, "1e-25")])
def test_a_node_beside_zero_keeps_its_relative_accuracy(n, gap):
    with mpmath.workdps(500):
        beta = mpmath.mpf(gap)
        terms = [1]
        # Rodrigues' formula gives the polynomial in (x + 1)/(x - 1).
        for j in range(1, n + 1):
            terms.append(terms[-1] * (n - j + 1) * (n + beta - j + 1) / j**2)
        ratio = mpmath.mpf(-1)
        for _ in range(5):
            ratio -= mpmath.fdiv(*mpmath.polyval(terms, ratio, derivative=True))
        truth = (ratio + 1) / (ratio - 1)
    assert relative([ss.gauss_jacobi(n, 0, gap).nodes[n // 2]], [truth]) < 3e-16
    assert relative([ss.gauss_jacobi(n, 0, gap, digits=40).nodes[n // 2]], [truth]) < 1e-50


def test_a_node_below_the_float_range_is_certified_and_is_not_zero():
    gap = Fraction(1, 10**400)
    with mpmath.workdps(60):
        assert relative(ss.gauss_jacobi(1, 0, gap, digits=20).nodes, [mp(gap / (2 + gap))]) < 1e-30
    assert 0 < ss.gauss_jacobi(3, 0, gap, digits=20).nodes[1] < mpmath.mpf("1e-400")


def test_parameters_are_taken_exactly():
    decimal, fraction, rational, binary = (
        ss.gauss_jacobi(3, value, 0, digits=40).nodes
        for value in ("0.1", Fraction(1, 10), sp.Rational(1, 10), 0.1)
    )
    assert decimal == fraction == rational
    assert 1e-20 < relative(binary, decimal) < 1e-15


def test_irrational_parameters_are_taken_exactly():
    with mpmath.workdps(90):
        expected = mpmath.gauss_quadrature(7, "jacobi", mpmath.sqrt(2), +mpmath.pi)
        for digits, error in (60, 1e-70), (None, 1e-14):
            for alpha, beta in (sp.sqrt(2), sp.pi), ("sqrt(2)", "pi"):
                assert max(map(relative, ss.gauss_jacobi(7, alpha, beta, digits), expected)) < error
            assert relative([mpmath.fsum(ss.radial_rule(2, 2, sp.sqrt(2), digits).weights)], [1]) < error
            assert (
                relative(ss.gauss_laguerre(1, sp.pi, digits).weights, [mpmath.gamma(mpmath.pi + 1)]) < error
            )
    assert ss.gauss_jacobi(5, sp.pi, sp.pi, 20).nodes[2] == 0


@pytest.mark.parametrize(("n", "alpha"), [(1, 0), (2, "1/3"), (15, "-0.99"), (24, 70)])
def test_laguerre_and_hermite_rules_agree_with_mpmath(n, alpha):
    with mpmath.workdps(100):
        x, w = mpmath.gauss_quadrature(n, "hermite")
        hermite = [mpmath.chop(node, 1e-90) for node in x], w
        laguerre = mpmath.gauss_quadrature(n, "glaguerre", mp(Fraction(alpha)))
    for digits, error in (50, 1e-60), (None, 5e-14):
        assert max(map(relative, ss.gauss_hermite(n, digits), hermite)) < error
        assert max(map(relative, ss.gauss_laguerre(n, alpha, digits), laguerre)) < error


@pytest.mark.parametrize("n", [MAX_EIGEN_NODES, MAX_EIGEN_NODES + 1, 401])
@pytest.mark.parametrize("alpha", [None, Fraction(1, 10**50) - 1, 0, Fraction(5000, 3), 10**9])
def test_float_weights_on_infinite_ranges_keep_their_relative_accuracy(n, alpha):
    make = ss.gauss_hermite if alpha is None else lambda n, digits: ss.gauss_laguerre(n, alpha, digits)
    rule, proved = make(n, None), make(n, 10)
    error = 1e-14 * math.sqrt((n + 20) * (n + 20 + max(alpha or 0, 0)))
    assert relative(rule.nodes, proved.nodes) < 2e-14
    np.testing.assert_allclose(rule.log_weights, np.array(proved.log_weights, float), 5e-16, error)
    np.testing.assert_allclose(rule.probabilities, np.array(proved.probabilities, float), error, 1e-323)


@given(
    st.integers(2, 9),
    *[st.fractions(Fraction(1, 3), 4, max_denominator=3)] * 2,
    st.sampled_from([("radau", None, [-1]), ("radau", "right", [1]), ("lobatto", None, [-1, 1])]),
)
def test_radau_and_lobatto_rules_have_their_ends_and_degrees(n, a, b, case):
    kind, end, ends = case
    rule, floats = (ss.gauss_jacobi(n, a - 1, b - 1, digits, kind=kind, end=end) for digits in (40, None))
    assert [x for x in rule.nodes if abs(x) == 1] == ends and rule.degree == 2 * n - 1 - len(ends)
    assert max(map(relative, floats, rule)) < 1e-13
    with mpmath.workdps(70):
        powers = range(rule.degree + 2)
        sums = [rule.integrate(lambda x, d=d: (1 + x) ** d) for d in powers]
        moments = [2 ** mp(a + b + d - 1) * mpmath.beta(mp(a), mp(b) + d) for d in powers]
    assert relative(sums[:-1], moments[:-1]) < 1e-40 and relative(sums[-1:], moments[-1:]) > 1e-20


def test_a_large_radau_rule_keeps_an_end_weight_that_underflows():
    rule, proved = (ss.gauss_jacobi(300, 0, 5000, digits, kind="radau") for digits in (None, 10))
    np.testing.assert_allclose(rule.log_weights, np.array(proved.log_weights, float), 5e-16, 4e-12)
    assert rule.probabilities[0] == 0
    assert ss.gauss_legendre(5001, kind="lobatto").weights[0] == pytest.approx(2 / (5001 * 5000), rel=1e-12)


def test_five_thousand_digits():
    rule = ss.gauss_jacobi(3, 0, 1, digits=5000)
    with mpmath.workdps(5020):
        assert abs(rule.integrate(lambda x: x**5) * 7 / 2 - 1) < mpmath.mpf(10) ** -5000
    assert len(repr(rule)) > 6 * 5000


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ss.gauss_jacobi(0, 0, 0), ValueError, "n must be at least 1"),
        (lambda: ss.gauss_jacobi(2.5, 0, 0), ValueError, "n must be an integer"),
        (lambda: ss.gauss_jacobi(10**6 + 1, 0, 0), ValueError, "limit of 1000000"),
        (lambda: ss.gauss_jacobi(2001, 0, 0, digits=20), ValueError, "limit of 2000"),
        (lambda: ss.gauss_jacobi(2, 0, 0, digits=5001), ValueError, "limit of 5000"),
        (lambda: ss.gauss_jacobi(2, 0, 0, digits=0), ValueError, "digits must be at least 1"),
        (lambda: ss.gauss_jacobi(2, 0, "-3/2"), ValueError, "beta must exceed -1, got -3/2"),
        (lambda: ss.gauss_jacobi(2, -1, 0), ValueError, "alpha must exceed -1"),
        (lambda: ss.gauss_jacobi(2, math.nan, 0), ValueError, "alpha must be a finite number"),
        (lambda: ss.gauss_jacobi(2, 0, math.inf), ValueError, "beta must be a finite number"),
        (lambda: ss.gauss_jacobi(2, 1j, 0), TypeError, "alpha must be a real number"),
        (lambda: ss.gauss_jacobi(2, 2e9, 0), ValueError, "limit of 1000000000"),
        (lambda: ss.gauss_jacobi(2, Fraction(1, 10**60) - 1, 0), ValueError, r"limit of -1 \+ 1e-50"),
        (lambda: ss.gauss_jacobi(3, "1e-9000", 0, digits=5), ValueError, "fewer digits"),
        (lambda: ss.gauss_jacobi(2, sp.I, 0), ValueError, "alpha = I is not a real number"),
        (lambda: ss.gauss_jacobi(2, sp.Symbol("a"), 0), TypeError, "alpha must be a real number"),
        (lambda: ss.gauss_laguerre(2, -sp.sqrt(2)), ValueError, "alpha must exceed -1"),
        (lambda: ss.gauss_legendre(1, kind="lobatto"), ValueError, "n must be at least 2"),
        (lambda: ss.gauss_legendre(2, end="left"), ValueError, "of a Radau rule"),
        (lambda: ss.radial_rule(-1, 2), ValueError, "m must be at least 0"),
        (lambda: ss.radial_rule(1, 0), ValueError, "k must be at least 1"),
        (lambda: ss.radial_rule(1, 2, 0), ValueError, "h must be positive"),
        (lambda: ss.radial_rule(1, 2, "1e400"), ValueError, "pass digits="),
        (lambda: ss.angular_rule(1, -1), ValueError, "nu must exceed -1"),
        (lambda: ss.angular_rule(1000, 1, digits=5), ValueError, "limit of 999"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_float_rules_load_no_multiprecision_library():
    script = (
        "import sys, selinf_sym as ss\n"
        "[*ss.gauss_jacobi(5, 0, 1e-9), *ss.gauss_jacobi(900, 2, 1), *ss.ball_rule(2, 4, 9.1)]\n"
        "ss.radial_rule(3, 10**4).weights, [*ss.gauss_hermite(9), *ss.gauss_laguerre(300, 0.5)]\n"
        "print(*{'sympy', 'mpmath', 'flint', 'scipy.stats'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
