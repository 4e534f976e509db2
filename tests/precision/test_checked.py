import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy as sp

import selinf_sym as ss
from selinf_sym.precision import primitives
from selinf_sym.precision.kernel import CHUNK

x, y, j, n = sp.symbols("x y j n")
third = sp.Rational(1, 3)


def exact(expr, *values):
    """SymPy's own evaluation, with enough digits for any cancellation in these tests."""
    point = {symbol: sp.Rational(value) for symbol, value in zip((x, y), values, strict=False)}
    digits = 40 if expr.has(sp.besselk, sp.loggamma, sp.uppergamma, sp.hyper) else 400
    return complex(primitives.spell_out(expr).subs(point).doit().evalf(digits, maxn=3000))


def assert_digits(value, truth, digits):
    with mpmath.workdps(digits + 30):
        assert abs(value - mpmath.mpmathify(truth)) <= abs(value) * mpmath.mpf(10) ** -digits


@pytest.mark.parametrize(
    ("expr", "points"),
    [
        ((1 - sp.cos(x)) / x**2, [1e-100, 1e-9, 0.3, 2.0]),
        (sp.sqrt(x + 1) - sp.sqrt(x), [0.0, 1.0, 1e8, 1e300]),
        (sp.expand((x - 1) ** 9), [1.0001, 0.99, 3.0]),
        (sp.exp(x) / (sp.exp(x) + 1), [-700.0, 0.0, 800.0, 1e5]),
        (sp.log(1 + sp.exp(-x)), [-800.0, 0.0, 40.0, 700.0]),
        (sp.exp(x**2) * sp.erfc(x), [-3.0, 1.0, 30.0, 1e4]),
        (1 / sp.lowergamma(third, x), [1e-5, 2.0]),
        (sp.lowergamma(sp.Float(200.5), x), [10.0]),
        (sp.lowergamma(2 * x**2 + 1, x), [-1.0, -2.0]),
        (sp.uppergamma(-third, x) + sp.uppergamma(0, x), [0.1, 30.0]),
        (sp.gamma(x + 1) / sp.gamma(x + third), [-2.5, 0.5, 500.0]),
        (sp.hyper([100, 100], [300], x), [-0.5, 0.5]),
        (sp.hyper([1000, -1000], [2000], x), [0.5]),
        (sp.hyper([third, 1], [2 * third], x), [-30.0, 0.999, 0.0]),
        (sp.hyper([1, 2, 3], [4, 5], x), [-0.5, 0.9]),
        (sp.besselj(0, x), [2.404825557695773, -3.0, 1e10]),
        (sp.besseli(third, x) * sp.besselk(third, x) + sp.bessely(2, x), [0.1, 5.0, 900.0]),
        (sp.sin(x) + sp.tan(x / 3), [1e22, np.pi]),
        (x**x + x**third + 2**-x, [1e-300, 0.7, 100.0]),
        (sp.sinc(x) + sp.sign(x) + sp.Heaviside(x) + sp.ceiling(x / 3), [-3.0, 0.0, 6.0]),
        (sp.cot(x) * sp.sech(x) + sp.acot(x) + sp.Mod(x, 3), [-4.0, 0.5]),
        (sp.atan2(x, x - 1) + sp.Max(x, 1 - x, third) - sp.Min(x / 3, 1), [-1.0, 0.0, 1.0, 3.0]),
        (sp.binomial(x, 7) + sp.factorial2(x) + sp.rf(x, x) + sp.beta(x, x + third), [3.0, 8.0, 41.0]),
        (sp.Abs(sp.exp(sp.I * x) - 1) + sp.arg(x + sp.I), [1e-12, -2.0]),
        (sp.loggamma(x) + sp.digamma(x) + sp.polygamma(1, x), [1.0, 1e-3, 500.25]),
        (sp.erf(sp.I * x) * sp.I + sp.Ei(x), [0.5, -3.0]),
        (primitives.log_ndtr(x) + primitives.erfcx(-x / 9), [-60.0, 0.0, 9.0]),
        (sp.Sum(x**j / n, (j, 0, n), (n, 1, 4)), [-1.5, 2.0]),
    ],
    ids=str,
)
def test_meets_the_tolerance_in_arrays_scalars_and_digits(expr, points):
    f = ss.checked(x, expr)
    truth = [exact(expr, point) for point in points]
    np.testing.assert_allclose(f(points), truth, rtol=1e-13, atol=0)
    np.testing.assert_allclose([f(point) for point in points], truth, rtol=1e-13, atol=0)
    np.testing.assert_allclose(f(points, digits=30).astype(complex), truth, rtol=4e-16, atol=0)


def test_printed_sum_for_p_100_where_lambdify_has_no_correct_digit(enclose):
    expr = x ** (2 - y) * (
        1 - sp.exp(-(x**2) / 2) * sp.Sum((x**2 / 2) ** j / sp.factorial(j), (j, 0, y / 2 - 2))
    )
    truth = float(enclose("gamma_p", 49, 0.5).real)
    assert abs(sp.lambdify(x, expr.subs(y, 100).doit())(1.0) / truth - 1) >= 1
    assert ss.checked((x, y), expr)(1.0, 100) == pytest.approx(truth, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("upper", "lower", "z"), [(1e-60, 1, 127.0), (1, -600.5, 120.0), (1, -600.5, 200.0), (3, 2.5, -500.0)]
)
def test_series_whose_terms_fall_and_rise_again(upper, lower, z, enclose):
    f = ss.checked((j, y, x), sp.hyper([j], [y], x))
    truth = enclose("1f1", upper, lower, z, bits=200).real.str(50, radius=False)
    assert f(upper, lower, z) == pytest.approx(float(truth), rel=1e-13, abs=0)
    assert_digits(f(upper, lower, z, digits=40), truth, 40)


@pytest.mark.parametrize(
    ("expr", "oracle", "args"),
    [
        (sp.hyper([j, y], [11], x), lambda a, b, z: z.hypgeom_2f1(a, b, 11), (206.471, 0.0029, 2.0)),
        (sp.besselk(y, x), lambda _, order, z: z.bessel_k(order), (0, 311.4, 212.75)),
        (sp.expint(y, x), lambda _, order, z: z.expint(order), (0, 285.2, 98.76)),
    ],
)
def test_large_parameters_for_which_mpmath_stops_too_early(expr, oracle, args, enclose):
    value = ss.checked((j, y, x), expr)(*args, digits=35)
    assert_digits(value.real, enclose(oracle, *args, bits=200).real.str(50, radius=False), 35)


def test_only_the_hard_elements_fall_back():
    f = ss.checked(x, (1 - sp.cos(x)) / x**2)
    points = np.random.default_rng(0).uniform(1, 3, 2 * CHUNK + 5)
    hard = [0, CHUNK - 1, CHUNK, points.size - 1]
    points[hard] = 1e-5, 1e-200, -1e-9, 1e-5
    report = f.explain(points)
    assert np.flatnonzero(report.fell_back).tolist() == hard
    assert (report.error_bound <= 1e-13 * report.value).all()
    assert (report.float_bound[hard] > 1e-13).all()
    assert report.served_by[hard].tolist() == ["form1", "FLINT", "form1", "form1"]
    assert report.bits[hard[0]] == 53 < report.bits[hard[1]]
    np.testing.assert_allclose(report.value, np.sinc(points / 2 / np.pi) ** 2 / 2, rtol=1e-13)
    assert f"4 of {points.size}" in repr(report)


def test_underflow_on_the_way_is_noticed():
    f = ss.checked((x, y), sp.sqrt(x * y) + sp.exp(-x))
    assert ss.checked((x, y), sp.sqrt(x * y))([1e-200, 4.0], [1e-200, 1.0]) == pytest.approx(
        [1e-200, 2], 1e-13, 0
    )
    assert ss.checked((x, y), sp.exp(-x) * y)(740.0, 1e300) == pytest.approx(
        exact(sp.exp(-x) * y, 740, 1e300), 1e-13, 0
    )
    assert not f.explain(1000.0, 1.0).fell_back


def test_arguments_are_taken_exactly():
    f = ss.checked(x, 10 * x - 1)
    assert f("0.1") == f(Fraction(1, 10)) == f(Decimal("0.1")) == f(sp.Rational(1, 10)) == 0
    assert f(0.1) == float(10 * Fraction(0.1) - 1)
    assert f(["0.1", 0.1]).tolist() == [0, f(0.1)]
    assert ss.checked(x, x - 2**60)([2**60 + 1, 0.5])[0] == 1
    assert ss.checked(x, x - 2**60)(np.array([2**60 + 1])) == 1
    assert ss.checked(x, x**20)(np.arange(9, 11)).tolist() == pytest.approx([9**20, 1e20], rel=1e-13)
    assert ss.checked(x, sp.log(x))("1e-400") == pytest.approx(-400 * np.log(10), rel=1e-13)
    assert ss.checked(x, x * x)(np.float32(0.1)) == float(np.float32(0.1)) ** 2


def test_digits_leave_the_global_precision_alone():
    value = ss.checked(x, sp.erf(x) / x)("0.1", digits=500)
    assert isinstance(value, mpmath.mpf) and mpmath.mp.prec == 53
    with flint.ctx.workprec(2000):
        assert_digits(value, (flint.arb("0.1").erf() * 10).str(550, radius=False), 500)


def test_shapes_follow_numpy():
    f = ss.checked((x, y), [x * y, sp.S(2)])
    product, constant = f(np.ones((3, 1)), [1, 2])
    assert product.tolist() == [[1, 2]] * 3 and constant.tolist() == [[2, 2]] * 3
    assert f([], 1)[0].shape == (0,)
    assert f(3, y=2) == f(y=2, x=3) == (6, 2)
    assert f([[1, 2]], 3, digits=20)[0].tolist() == [[3, 6]]
    assert ss.checked([], sp.pi)() == np.pi


def test_complex_arguments_and_branch_cuts():
    assert ss.checked(x, sp.sqrt(x))([complex(-4, -0.0), -4 - 1e-300j]) == pytest.approx([2j, -2j])
    assert ss.checked(x, sp.sqrt(x**2 / 9 + 1))(5j) == pytest.approx(4j / 3, rel=1e-13)
    assert ss.checked(x, sp.asin(x))(2 + 0j) == pytest.approx(complex(sp.asin(2)), rel=1e-13)
    assert ss.checked(x, sp.exp(x) - 1)(1e-20j) == pytest.approx(1e-20j, rel=1e-13, abs=0)
    assert ss.checked(x, sp.besselj(1, x))(1 + 2j) == pytest.approx(
        complex(sp.besselj(1, 1 + 2 * sp.I)), rel=1e-13
    )
    assert ss.checked(x, sp.Abs(sp.sqrt(x) + 1))(-1.0) == pytest.approx(2**0.5, rel=1e-13)


def test_piecewise_evaluates_only_the_branch_that_applies_and_decides_exactly():
    f = ss.checked(
        x, sp.Piecewise((1 / x, x < 0), (7, sp.Eq(x, 0)), (sp.log(x), x <= sp.Rational(1, 10)), (x, True))
    )
    report = f.explain([-2.0, 0.0, 0.05, 3.0])
    assert report.value.tolist() == [-0.5, 7, np.log(0.05), 3] and not report.fell_back.any()
    assert f(0.1) == 0.1
    assert f("0.1") == pytest.approx(np.log(0.1))
    window = ss.checked(x, sp.Piecewise((1, ((x > 0) & (3 * x < 1)) | (x > 5)), (0, True)))
    assert window([-1, 1 / 3, "1/3", 6]).tolist() == [0, 1, 0, 1]


def test_functions_that_are_rewritten_as_series():
    from scipy import special

    degrees, points = np.array([[0], [3], [40]]), np.array([0.01, 0.3, 0.99])
    for expr, truth in (
        (sp.jacobi(n, third, 2, x), special.eval_jacobi(degrees, 1 / 3, 2, points)),
        (sp.legendre(n, x), special.eval_legendre(degrees, points)),
        (sp.gegenbauer(n, third, x), special.eval_gegenbauer(degrees, 1 / 3, points)),
        (
            x / sp.betainc_regularized(n + 1, third, 0, x),
            points / special.betainc(degrees + 1, 1 / 3, points),
        ),
    ):
        np.testing.assert_allclose(ss.checked((n, x), expr)(degrees, points), truth, rtol=1e-12)


def test_a_long_sum_stays_in_float64():
    report = ss.checked(x, sp.Sum(1 / (x + j) / (x + j + 1), (j, 0, 2998))).explain([1.0, 2.0])
    assert report.value == pytest.approx([1 - 1 / 3000, 1 / 2 - 1 / 3001], rel=1e-13)
    assert not report.fell_back.any()


def test_limits_of_a_sum_may_vary_by_element():
    f = ss.checked(n, sp.Sum(j, (j, 1, n)))
    assert f([4, 0, 1, -4]).tolist() == [10, 0, 1, 6]
    assert f([4, -4], digits=20).tolist() == [10, 6]


@pytest.mark.parametrize(
    ("expr", "point"),
    [
        (x**2 - 4, 2),
        (sp.log(x), 1),
        (sp.sin(sp.pi * x), 3),
        (sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1, 0.3),
        (sp.erf(x) + sp.erfc(x) - 1, 0.3),
        (sp.exp(x) - 1, 0),
        (x**2 + 1, 1j),
        (sp.hyper([-1, 3], [1], x), "1/3"),
        (sp.besselj(1, x) + sp.erf(x), 0),
    ],
    ids=str,
)
def test_a_true_zero_is_zero(expr, point):
    f = ss.checked(x, expr)
    assert f(point) == 0 and f(point, digits=30) == 0


@pytest.mark.parametrize(
    ("expr", "point", "message"),
    [
        (1 / x, 0, "x = 0.*divides by zero"),
        (sp.sin(x) / x, [1.0, 0.0], "divides by zero"),
        (sp.gamma(x), -2, "gamma has no finite value"),
        (sp.tan(sp.pi * x), 0.5, "singularity"),
        (sp.log(x), 0, "log has no finite value"),
        (sp.exp(x), 1000, "1.97007e.434 is outside the float64 range"),
        (sp.exp(x), -1000, "outside the float64 range.*atol"),
        (sp.exp(sp.exp(x)), 1e300, "past the limit"),
        (sp.sqrt(x), -1, "not real"),
        (sp.Piecewise((x, x > 0)), -1, "no condition"),
        (sp.Sum(j, (j, 0, x)), 2.5, "not an integer"),
        (sp.log(1 + sp.exp(-x)), 1e6, "3.29683e-434295 is outside the float64 range"),
        (sp.zeta(x) - 1, 1e6, "cannot be told from zero"),
        (sp.zeta(x), 1, "zeta has no finite value"),
        (sp.besselj(x, x), 1e5, "FLINT finds no digit of besselj"),
        (
            sp.log(sp.I * sp.sin(sp.pi * x) - 1) + sp.I,
            1,
            "log cannot be told from a singularity or a branch cut",
        ),
    ],
    ids=str,
)
def test_no_number_is_returned_where_none_is_right(expr, point, message):
    with pytest.raises(ss.PrecisionError, match=message):
        ss.checked(x, expr)(point)


def test_atol_lets_a_tiny_result_round_to_zero():
    assert ss.checked(x, sp.exp(-x), atol=1e-300)([1000, 1e18]).tolist() == [0, 0]


def test_atol_does_not_cut_digits_short():
    assert_digits(ss.checked(x, (1 - sp.cos(x)) / x**2, atol=1e-10)("1e-30", digits=50), "0.5", 50)
    assert abs(ss.checked(x, sp.zeta(x) - 1, atol=1e-10)(10**6, digits=50)) < 1e-10


def nested(depth):
    expr = x
    for _ in range(depth):
        expr = sp.sin(expr, evaluate=False)
    return expr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.checked(x, x + y), "depends on y"),
        (lambda: ss.checked(x, sp.Symbol("x", positive=True)), "other assumptions"),
        (lambda: ss.checked(x, sp.Function("g")(x)), "function g"),
        (lambda: ss.checked(x, sp.Product(x + j, (j, 1, 4))), "Product only of factors"),
        (lambda: ss.checked(x, sp.Integral(x, x)), "doit"),
        (lambda: ss.checked(x, sp.Sum(x**j, (j, sp.oo, 0))), "must run upwards"),
        (lambda: ss.checked(x, sp.Integral(x * y * j, (y, 0, 1), (j, 0, 1))), "within an integral"),
        (lambda: ss.checked(x, sp.Derivative(abs(x), x)), "declaring the symbols real"),
        (lambda: ss.checked(x, sp.MatrixSymbol("A", 2, 2)), "Matrix of symbols"),
        (lambda: ss.checked(x, sp.Sum(x / (j + n), (j, 1, 10**5), (n, 1, 10**5)))(1), "nested sums"),
        (lambda: ss.checked(x, "x + 1"), "SymPy expression"),
        (lambda: ss.checked((x, x), x), "twice"),
        (lambda: ss.checked(x + 1, x), "symbol"),
        (lambda: ss.checked(x, x, rtol=1e-20), "digits"),
        (lambda: ss.checked(x, x, rtol=np.nan), "rtol"),
        (lambda: ss.checked(x, nested(200)), "limit of 150"),
        (lambda: ss.checked(x, x)([1, np.nan]), "x must be finite, got nan at position 1"),
        (lambda: ss.checked(x, x)(np.inf, digits=20), "finite"),
        (lambda: ss.checked(x, x)("ten"), "'ten'"),
        (lambda: ss.checked(x, x)(sp.pi), "a float or a fraction, got pi"),
        (lambda: ss.checked(x, x)("1e999999999"), "limit"),
        (lambda: ss.checked(x, x)(1, 2), "2 arguments"),
        (lambda: ss.checked(x, x)(1, digits=10**6), "limit of 5000"),
        (lambda: ss.checked((x, y), x)([1, 2], [1, 2, 3]), "broadcast"),
        (lambda: ss.checked(n, sp.Sum(j, (j, 1, n)))(10**9), "limit of 100000"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_names_of_symbols_stay_text():
    symbols = [sp.Symbol(name) for name in ("lambda", "ar", "t1", "1/0); boom(", r"\alpha", "alpha", "é")]
    f = ss.checked(symbols, sum((place + 1) * symbol for place, symbol in enumerate(symbols)))
    assert f(*[1] * 7) == 28 and "boom(" not in f.source


def test_large_and_shared_expressions_take_linear_time():
    logistic = x
    for _ in range(40):
        logistic = sp.Mul(
            logistic, sp.Add(4, sp.Mul(-4, logistic, evaluate=False), evaluate=False), evaluate=False
        )
    with mpmath.workdps(60):
        truth = mpmath.sin(2**40 * mpmath.asin(mpmath.sqrt(0.3))) ** 2
    assert ss.checked(x, logistic)(0.3) == pytest.approx(float(truth), rel=1e-13)
    assert ss.checked(x, nested(149))(0.0) == 0
    assert ss.checked(x, sp.Add(*(x**power for power in range(1500))))(0.5) == pytest.approx(2, rel=1e-13)


def test_functions_pickle_and_run_in_threads():
    f = pickle.loads(pickle.dumps(ss.checked(x, sp.exp(x) - 1)))
    jobs = [(f"1e-{exponent}", 20 + exponent) for exponent in range(1, 200, 3)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: f(job[0], digits=job[1]), jobs)) == [f(a, digits=d) for a, d in jobs]


@pytest.mark.parametrize(
    "expr",
    [
        sp.Piecewise((1, sp.Eq(x, 0)), ((sp.exp(x) - 1) / x, True)),
        sp.Piecewise(((sp.exp(x) - 1) / x, abs(x) > 0), (1, True)),
    ],
    ids=str,
)
def test_a_branch_of_one_point_is_not_differentiated(expr):
    # The true slope at 0 is 1/2, and that of the branch there is 0.
    slope = ss.checked(x, sp.Derivative(expr, x))
    np.testing.assert_allclose(slope([-1e-30, 1e-30]), 0.5, rtol=1e-13)
    with pytest.raises(ss.PrecisionError, match=r"no result at x = 0.0.*give its limit in a Piecewise"):
        slope([1.0, 0.0])


def test_a_smooth_join_is_differentiated():
    halves = sp.Piecewise((x / 2, x < 0), (0, True)) + sp.Piecewise((x / 2, 2 * x > 0), (0, True))
    assert ss.checked(x, sp.Derivative(halves, x))([-1, 0, 1]).tolist() == [0.5] * 3
    huber = sp.Piecewise((-x - sp.S.Half, x < -1), (x**2 / 2, (x >= -1) & (x <= 1)), (x - sp.S.Half, x > 1))
    assert ss.checked(x, sp.Derivative(huber, x))([-2, -1, 0, 1, 2]).tolist() == [-1, -1, 0, 1, 1]


@pytest.mark.parametrize(
    ("expr", "truth"),
    [
        (sp.factorial(x + 0.1), lambda a: mpmath.gamma(3 + a)),
        (sp.Derivative(0.1 * x**3, x), lambda a: 12 * a),
        (sp.Derivative(x**0.1, x), lambda a: a * 2 ** (a - 1)),
        (sp.Determinant(sp.Matrix([[0.1, x], [0.005, 0.1]])), lambda a: a * a - 2 * mpmath.mpf(0.005)),
        (sp.Inverse(sp.Matrix([[0.1 * x]])), lambda a: 1 / (2 * a)),
    ],
)
def test_a_float_in_the_expression_is_never_rounded(expr, truth):
    with mpmath.workdps(70):
        value = np.ravel(ss.checked(x, expr)(2, digits=40))[0]
        assert abs(value / truth(mpmath.mpf(0.1)) - 1) < 1e-40


def test_a_zero_is_proved_beside_a_float_power():
    assert ss.checked(sp.Matrix([x]), x**0.7 * sp.sin(sp.pi * x))(24) == 0
