"""Beyond float64: enclosures, the wider vocabulary, budgets, progress, and the caller's state."""

import contextlib
import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import scipy.special
import sympy as sp

import selinf_sym as ss
from selinf_sym.expressions.table import ROWS
from selinf_sym.kernels import harmonic
from selinf_sym.precision import Arithmetic, branches, progress
from selinf_sym.precision.balls import budget
from selinf_sym.precision.balls.functions import FUNCTIONS

x, y, z, j = sp.symbols("x y z j")
third = sp.Rational(1, 3)


def to_mpmath(expr, point):
    exact = expr.xreplace({u: sp.Rational(u) for u in expr.atoms(sp.Float)})
    exact = exact.subs(x, sp.Rational(point.real) + sp.I * sp.Rational(point.imag)).doit()
    return mpmath.mpmathify(exact.evalf(45))


@pytest.mark.parametrize(
    ("expr", "points"),
    [
        (sp.erfinv(x), [-0.75, 2.0**-40]),
        (sp.LambertW(x), [3.0, -0.25, -2 + 0j, 1j]),
        (sp.LambertW(x, -1) + sp.LambertW(x, 2), [-0.25 + 0j, 1j]),
        (sp.elliptic_k(x) + sp.elliptic_e(x), [0.75, -9.0, 2 + 0j]),
        (sp.elliptic_f(5, x) + sp.elliptic_e(2, x) + sp.elliptic_pi(third, x), [0.5, 0.25j]),
        (sp.elliptic_pi(x, 1, third), [0.5]),
        (sp.zeta(x) + sp.zeta(x, 5 * third), [2.5, -2.5, 0.5 + 14j]),
        (sp.polylog(5 * third, x), [0.5, -7.0, 3 + 0j]),
        (sp.airyai(x) + sp.airybi(-x) * sp.airyaiprime(x) + sp.airybiprime(x), [-8.0, 3.0, 1 + 2j]),
        (sp.Si(x) + sp.Ci(x) + sp.Shi(x) / sp.Chi(x), [0.5, 40.0, -2 + 0j]),
        (sp.li(x) + sp.Li(x) + sp.fresnels(x) * sp.fresnelc(x) + sp.Catalan, [0.5, 9.0]),
        (sp.harmonic(x) + sp.harmonic(x, 3), [0.0, 7.0, 2.5]),
        (sp.harmonic(6, x), [1.0, -2.0, 2.0]),
        (sp.hermite(x, 1.25) + sp.hermite_prob(x, -2.5), [0.0, 7.0, 30.0]),
        (sp.laguerre(x, 2.5) + sp.assoc_laguerre(x, third, 7), [0.0, 3.0, 30.0]),
        (sp.chebyshevt(x, third) + sp.chebyshevu(x, -2 * third), [0.0, 5.0, 60.0]),
        (sp.hyper([third, 1 + third], [2], x), [-30.0]),
        (sp.Derivative(sp.besselj(third, x) * sp.erf(x), x, 3), [1.5]),
        (sp.Subs(sp.Derivative(sp.Sum(y**j / j, (j, 1, 9)), y), y, x**2), [0.5]),
        (sp.Determinant(sp.Matrix([[x, 1], [1, x]])) + sp.Trace(sp.Matrix([[x, 1], [2, 3]])), [3.0]),
    ],
    ids=str,
)
def test_wider_vocabulary_agrees_with_sympy(expr, points):
    f = ss.checked(x, expr)
    for point in points:
        with mpmath.workdps(45):
            truth = to_mpmath(expr, point)
            assert abs(f(point, digits=35) - truth) <= 1e-35 * abs(truth)
        assert f(point) == pytest.approx(complex(truth), rel=1e-13, abs=0)


def test_polynomials_of_high_or_fractional_degree():
    f, points = (
        ss.checked((y, x), [sp.chebyshevt(y, x), sp.chebyshevu(y, x)]),
        np.array([-1.001, -1, 0.3, 1, 1.001]),
    )
    first, second = f(2001, points)
    np.testing.assert_allclose(first, scipy.special.eval_chebyt(2001, points), rtol=1e-10)
    np.testing.assert_allclose(second, scipy.special.eval_chebyu(2001, points), rtol=1e-10)
    assert f(201, 0) == (0, 0) and f(1e9, 0.5)[0] == pytest.approx(-0.5, rel=1e-13)
    assert ss.checked(y, sp.hermite(y, 2))(2.5) == pytest.approx(float(mpmath.hermite(2.5, 2)), rel=1e-13)


def test_plain_values_exist_for_what_scipy_lacks():
    assert ss.checked(x, sp.polylog(2, x) + sp.zeta(2, x)).value(1.0) == pytest.approx(math.pi**2 / 3)


def test_incomplete_beta_between_two_points_and_with_a_negative_parameter():
    f = ss.checked((y, x), [sp.betainc(2.5, y, 0.25, x), sp.betainc_regularized(2.5, y, 0.25, x)])
    with mpmath.workdps(45):
        for b in (-1.25, 3.5):
            part = mpmath.quad(lambda t, b=b: t**1.5 * (1 - t) ** (b - 1), [0.25, 0.875])
            assert abs(mpmath.fsum(f(b, 0.875, digits=35)) / (part + part / mpmath.beta(2.5, b)) - 1) < 1e-33


def test_erfcinv_inverts_erfc_far_in_the_tail():
    with mpmath.workdps(60):
        assert (
            abs(mpmath.erfc(ss.checked(x, sp.erfcinv(x))("1e-500", digits=50)) / mpmath.mpf("1e-500") - 1)
            < 1e-45
        )


def test_every_operation_of_the_protocol_runs_on_balls():
    structure = {
        "pi",
        "euler",
        "i",
        "ratio",
        "undefined",
        "less",
        "equal",
        "piecewise",
        "approximation",
        "sum",
    }
    functions = {name for name in vars(Arithmetic) if name[0] != "_"} - structure - {"integral"}
    assert {row.operation for row in ROWS.values()} - {None, "datum"} <= functions and functions - {
        "midpoint"
    } == FUNCTIONS.keys()


@pytest.mark.parametrize(
    ("a", "b", "point"),
    [
        (1e4, 9e4, 0.1),
        (1e7, 1e7, 0.501),
        (1e7, 0.5, 0.999999),
        (10, 1e7, 2e-6),
        (501, 3, 0.9),
        (499, 499, 0.3),
    ],
)
def test_incomplete_beta_of_large_parameters(a, b, point, enclose):
    f = ss.checked((x, y, z), [sp.betainc_regularized(x, y, 0, z), sp.betainc_regularized(x, y, z, 1)])
    with flint.ctx.workprec(200):
        for value, name in zip(f(a, b, point, digits=25), ("beta_p", "beta_q"), strict=True):
            assert abs(enclose(name, a, b, point, bits=100) / value - 1) < 1e-25


@pytest.mark.parametrize(
    ("a", "point"), [(4000, 3990), (4000, 4100), (6000, 5990), (5e6, 5.01e6), (0.25, 0.125)]
)
def test_incomplete_gamma_of_large_parameters_obeys_its_recurrence(a, point):
    """P(a, x) - P(a + 1, x) is one Poisson term, and the two tails sum to 1."""
    f = ss.checked((y, x), [sp.lowergamma(y, x) / sp.gamma(y), sp.uppergamma(y, x) / sp.gamma(y)])
    (below, next_below), (above, _) = f([a, a + 1], point, digits=40)
    assert float(below) == pytest.approx(scipy.special.gammainc(a, point), rel=1e-9)
    with mpmath.workdps(60):
        term = mpmath.exp(a * mpmath.log(point) - point - mpmath.loggamma(a + 1))
        assert abs(below - next_below - term) < 1e-39 and abs(below + above - 1) < 1e-39


def test_calls_that_once_stalled():
    assert ss.checked(x, sp.betainc_regularized(10000, 90000, 0, x))(0.1) == pytest.approx(
        0.50112139435695, 1e-13
    )
    assert (
        mpmath.nstr(ss.checked((y, x), sp.uppergamma(y, x))(-3200, 3200, digits=15), 13)
        == "9.365120806484e-12611"
    )
    low, high = ss.checked(x, sp.gamma(x))(["0.3", "0.7"], digits=5000)
    with mpmath.workdps(5020):
        assert abs(low * high * mpmath.sinpi(mpmath.mpf(3) / 10) / mpmath.pi - 1) < mpmath.mpf(10) ** -4999


def test_mpmath_serves_what_flint_lacks_but_proves_nothing():
    f = ss.checked(x, sp.hyper([1, 1, 1], [2, 2], x))
    report = f.explain([-3.0])
    assert report.served_by.tolist() == ["mpmath"]
    assert report.value == pytest.approx([scipy.special.spence(4) / -3], rel=1e-13)
    with pytest.raises(ss.PrecisionError, match="FLINT finds no digit of hyper"):
        f.enclose(-3.0)


def test_enclose_gives_neighbouring_floats_or_digits():
    f = ss.checked(x, [1 / x, x + 1])
    lower, upper = f.enclose([3, "-1/7", 4.0])
    assert Fraction(lower[0][0]) < Fraction(1, 3) < Fraction(upper[0][0]) == np.nextafter(lower[0][0], 1)
    assert lower[0][1] <= -7 <= upper[0][1] and lower[1][2] == upper[1][2] == 5
    lower, upper = ss.checked(x, sp.sqrt(x)).enclose(2, digits=60)
    with mpmath.workdps(200):
        assert lower**2 < 2 < upper**2 and upper - lower < 1e-60
    lower, upper = ss.checked(x, sp.elliptic_pi(x, 0)).enclose(0.75)
    assert lower.dtype == float and lower == math.pi < upper
    assert f.enclose([])[0][1].shape == (0,)


def test_enclose_answers_where_no_float_is_near():
    assert ss.checked(x, sp.exp(x)).enclose(1000) == (np.finfo(float).max, np.inf)
    assert ss.checked(x, sp.exp(x)).enclose(-1000) == (0, 5e-324)
    lower, upper = ss.checked(x, sp.zeta(x) - 1).enclose(1e6)
    assert -1e-320 < lower <= 0 < upper < 1e-320
    lower, upper = ss.checked(x, sp.exp(x)).enclose(2j)
    assert lower.real <= math.cos(2) <= upper.real and abs(upper - lower) < 3e-16
    assert lower.imag <= math.sin(2) <= upper.imag


def test_a_kernel_of_the_library_has_the_same_tiers():
    report = harmonic.even_marginal.explain(100, [1.0, 30.0])
    assert report.served_by.tolist() == ["FLINT", "formula"]
    lower, upper = harmonic.even_marginal.enclose(100, 1.0)
    assert lower <= report.value[0] <= upper == pytest.approx(scipy.special.gammainc(49, 0.5), rel=1e-12)


def test_a_matrix_fills_the_last_two_axes():
    matrix = sp.Matrix([[1, x], [x, y]])
    f = ss.checked((x, y), sp.Inverse(matrix))
    points = np.array([0.5, 1 - 2.0**-40, -3.0])
    stack = f(points, 1)
    assert stack.shape == (3, 2, 2) and f(0.5, 1).shape == f(0.5, 1, digits=20).shape == (2, 2)
    assert stack[1, 0, 0] == pytest.approx(2.0**39 / (1 - 2.0**-41), rel=1e-13)
    np.testing.assert_allclose(stack[2] @ [[1, -3], [-3, 1]], np.eye(2), atol=1e-15)
    lower, upper = f.enclose(points, 1)
    assert (lower <= upper).all() and lower.shape == f.bounded(points, 1).error.shape == stack.shape


def test_equal_points_are_evaluated_once_and_keep_their_places():
    f = ss.checked((x, y), sp.polygamma(1, x) * y)
    points, factors = np.tile([3.0, 1.0, 2.0], 4), np.repeat([1, 2], 6)
    np.testing.assert_allclose(f(points, factors), scipy.special.polygamma(1, points) * factors, rtol=1e-14)


@pytest.mark.parametrize(
    ("expr", "digits"),
    [(sp.Sum(sp.besselk(x, j), (j, 1, 10**5)), None), (sp.besseli(x + 10**5, 10**5), 5000)],
    ids=["a loop", "one call"],
)
def test_past_its_budget_an_element_is_refused_for_that_reason(expr, digits, monkeypatch):
    monkeypatch.setattr(budget, "SECONDS", 0.05)
    with pytest.raises(ss.PrecisionError, match=r"x = 0.25: it needs more than the .* seconds of work"):
        ss.checked(x, expr)("0.25", digits=digits or 20)


def test_a_long_array_shows_progress(monkeypatch):
    steps = []

    @contextlib.contextmanager
    def bar(description, total):
        yield steps.append

    monkeypatch.setattr("selinf_sym.render.progress_bar", bar)
    f = ss.checked(x, sp.polygamma(1, x))
    f(np.arange(1.0, 100))
    assert not steps
    monkeypatch.setattr(progress, "SHOW_AFTER_SECONDS", 0)
    f(np.arange(1.0, 100))
    assert len(steps) > 1 and sum(steps) == 99
    steps.clear()
    monkeypatch.setattr(branches, "MAX_TERMS_AT_ONCE", 1000)
    assert ss.checked(x, sp.Sum(x * j, (j, 1, 100)))(np.arange(99.0)).tolist() == [
        5050 * n for n in range(99)
    ]
    assert len(steps) > 9 and sum(steps) == 99


def test_results_ignore_the_callers_state_and_other_threads():
    expr = sp.log(sp.erfc(x)) + sp.polygamma(1, x) * sp.Heaviside(x - 100)
    calls = [
        lambda f: f([1e-9, 30.0, 500.0]).tolist(),
        lambda f: f(40.0),
        lambda f: f("0.5", digits=200),
        lambda f: f.enclose(40.0),
    ]
    alone, f = [call(ss.checked(x, expr)) for call in calls], ss.checked(x, expr)
    with flint.ctx.workprec(7), mpmath.workprec(9):
        with np.errstate(all="raise"), scipy.special.errstate(all="raise"):
            assert [call(ss.checked(x, expr)) for call in calls] == alone
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda call: call(f), calls * 5)) == alone * 5
        assert (flint.ctx.prec, mpmath.mp.prec) == (7, 9)
