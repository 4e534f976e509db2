import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from mpmath import mpf

import selinf_sym as ss

x, k = sp.symbols("x k")
oo = sp.oo


def relative(values, truths):
    pairs = zip(values, truths, strict=True)
    return max(abs(mpf(a) / b - 1) if b else (math.inf if a else 0) for a, b in pairs)


def moment_errors(rule, moment):
    """Return each degree's error, up to the first that need not be exact, relative to the terms' sizes."""
    with mpmath.workdps(120):
        terms = [[w * mpf(t) ** j for t, w in zip(*rule, strict=True)] for j in range(rule.degree + 3)]
        return [
            abs(mpmath.fsum(row) - moment(j)) / (mpmath.fsum(row, absolute=True) or 1)
            for j, row in enumerate(terms)
        ]


def normal(a, b, p=0):
    return lambda j: (
        mpf(2) ** ((j + p - 1) / mpf(2)) * mpmath.gammainc((j + p + 1) / mpf(2), a * a / 2, b * b / 2)
    )


def even(moment):
    return lambda j: 0 if j % 2 else 2 * moment(j)


WEIGHTS = {
    "half-normal": (sp.exp(-(x**2) / 2), 0, oo, normal(0, mpmath.inf)),
    "truncated normal": (sp.exp(-(x**2) / 2), 1, 10, normal(1, 10)),
    "chi on a range": (x**4 * sp.exp(-(x**2) / 2), 0, 3, normal(0, 3, 4)),
    "gamma": (x ** (sp.sqrt(2) - 2) * sp.exp(-x), 0, oo, lambda j: mpmath.gamma(j + mpmath.sqrt(2) - 1)),
    "reflected Weibull": (sp.exp(-sp.sqrt(-x)), -oo, 0, lambda j: (-1) ** j * 2 * mpmath.gamma(2 * j + 2)),
    "inverse gamma": (x**-40 * sp.exp(-1 / x), 0, oo, lambda j: mpmath.gamma(39 - j)),
    "Laplace": (sp.exp(-abs(x)), -oo, oo, even(mpmath.factorial)),
    "part of a beta": (x * sp.sqrt(1 - x), "1/4", "3/4", lambda j: mpmath.betainc(j + 2, 1.5, 0.25, 0.75)),
    "triangle": (sp.Min(x, 2 - x), 0, 2, lambda j: mpf(2 ** (j + 2) - 2) / ((j + 1) * (j + 2))),
    "sum": ((1 + x**2) * sp.exp(-x), 0, oo, lambda j: mpmath.factorial(j) + mpmath.factorial(j + 2)),
    # The rest have no closed form in the library.
    "logarithm": (-sp.log(x), 0, 1, lambda j: 1 / mpf(j + 1) ** 2),
    "logistic": (
        sp.exp(-x) / (1 + sp.exp(-x)) ** 2,
        -oo,
        oo,
        even(lambda j: mpmath.fac(j) * mpmath.altzeta(j)),
    ),
    "sech": (1 / sp.cosh(x), -oo, oo, lambda j: abs(mpmath.eulernum(j)) * mpmath.pi ** (j + 1) / 2**j),
    "lognormal": (
        sp.exp(-(sp.log(x) ** 2)) / x,
        0,
        oo,
        lambda j: mpmath.sqrt(mpmath.pi) * mpmath.exp(j * j / 4),
    ),
    "Student": ((1 + x**2) ** -20, -oo, oo, even(lambda j: mpmath.beta((j + 1) / 2, 19.5 - j / 2) / 2)),
    "Gompertz": (
        sp.exp(x) * sp.exp(-sp.exp(x)),
        0,
        oo,
        lambda j: mpmath.quad(lambda t: t**j * mpmath.exp(t - mpmath.exp(t)), range(7)),
    ),
    "inverse Gaussian": (
        x ** sp.Rational(-3, 2) * sp.exp(-((x - 1) ** 2) / x),
        0,
        oo,
        lambda j: 2 * mpmath.exp(2) * mpmath.besselk(j - 0.5, 2),
    ),
    "normal tail": (1 - sp.erf(x), 0, oo, lambda j: mpmath.fac(j / 2) / (j + 1) / mpmath.sqrt(mpmath.pi)),
    "rising times a tail": (
        sp.exp(x) * sp.erfc(x),
        -oo,
        oo,
        lambda j: 2 * mpmath.diff(lambda s: mpmath.exp(s * s / 4) / s, 1, j),
    ),
    # SymPy itself never finishes 24^q for these q.
    "float power": ((1 - x / 24) ** 0.7, 0, 24, lambda j: 24 ** (j + 1) * mpmath.beta(j + 1, mpf(0.7) + 1)),
    "long power": (
        "exp(-(x/24)**1.7123456789)",
        0,
        oo,
        lambda j: 24 ** (j + 1) * mpmath.gamma((j + 1) / mpf("1.7123456789") + 1) / (j + 1),
    ),
    "sum of terms": (sp.Sum(x**k * sp.exp(-x), (k, 1, 2)), 0, oo, lambda j: mpmath.fac(j + 1) * (j + 3)),
    "derivative": (sp.Derivative(-sp.exp(-abs(x)), x), 0, oo, mpmath.fac),
    "two singular ends": (
        sp.exp(x) / sp.sqrt(x * (1 - x)),
        0,
        1,
        lambda j: mpmath.beta(j + 0.5, 0.5) * mpmath.hyp1f1(j + 0.5, j + 1, 1),
    ),
}


@pytest.mark.parametrize("name", WEIGHTS)
def test_moments_are_reproduced_through_the_degree_and_no_further(name):
    weight, a, b, moment = WEIGHTS[name]
    rule, floats = (ss.gauss_rule(7, weight, (x, a, b), digits=digits) for digits in (30, None))
    *exact, first, _ = moment_errors(rule, moment)
    assert len(exact) == 14 and max(exact) < 1e-38 and first > 1e-12
    assert rule.certified and floats.certified
    assert max(map(relative, floats, rule)) < 4e-16


@pytest.mark.parametrize(
    ("name", "n", "options", "size", "degree", "ends"),
    [
        ("half-normal", 9, {"kind": "radau"}, 9, 16, [0]),
        ("half-normal", 1, {"kind": "radau"}, 1, 0, [0]),
        ("reflected Weibull", 4, {"kind": "radau"}, 4, 6, [0]),
        ("truncated normal", 6, {"kind": "radau", "end": "right"}, 6, 10, [10]),
        ("truncated normal", 12, {"kind": "lobatto"}, 12, 21, [1, 10]),
        ("logarithm", 2, {"kind": "lobatto"}, 2, 1, [0, 1]),
        ("logarithm", 5, {"kind": "kronrod"}, 11, 16, []),
        ("part of a beta", 8, {"kind": "kronrod"}, 17, 25, []),
        ("Laplace", 1, {"kind": "kronrod"}, 3, 4, []),
    ],
)
def test_each_kind(name, n, options, size, degree, ends):
    weight, a, b, moment = WEIGHTS[name]
    rule = ss.gauss_rule(n, weight, (x, a, b), digits=40, **options)
    assert (len(rule.nodes), rule.degree, [t for t in rule.nodes if t in (a, b)]) == (size, degree, ends)
    if size > 1:
        errors = moment_errors(rule, moment)
        assert max(errors[:-2]) < 1e-48 and max(errors[-2:]) > 1e-25
    if options["kind"] == "kronrod":
        assert rule.gauss.nodes == rule.nodes[1::2] and max(moment_errors(rule.gauss, moment)[:-2]) < 1e-48


@pytest.mark.parametrize(
    ("n", "alpha", "beta"), [(1, 0, 0), (10, 0, 0), (7, "1/2", "-1/3"), (4, "-1/2", "-1/2")]
)
def test_kronrod_rules_for_jacobi_weights(n, alpha, beta):
    def moment(j):
        a, b = (mpmath.mpmathify(value) + 1 for value in (alpha, beta))
        return (-1) ** j * 2 ** (a + b - 1) * mpmath.beta(a, b) * mpmath.hyp2f1(-j, b, a + b, 2, zeroprec=999)

    rule = ss.gauss_jacobi(n, alpha, beta, 40, kind="kronrod")
    assert len(rule.nodes) == 2 * n + 1 and max(moment_errors(rule, moment)[: 3 * n + 2]) < 1e-48
    floats = ss.gauss_jacobi(n, alpha, beta, kind="kronrod")
    np.testing.assert_allclose(list(floats.gauss), list(ss.gauss_jacobi(n, alpha, beta)), 1e-14)


def test_the_general_route_agrees_with_the_fast_cases():
    pairs = [
        (ss.gauss_rule(60, "x**(1/3)*exp(-x)", (0, oo), digits=50), ss.gauss_laguerre(60, "1/3", 50)),
        (ss.gauss_rule(41, sp.exp(-(x**2)), (x, -oo, oo), digits=50), ss.gauss_hermite(41, 50)),
        (ss.gauss_rule(21, 1, (-1, 1), kind="lobatto", digits=50), ss.gauss_legendre(21, 50, kind="lobatto")),
        (ss.gauss_rule(30, moments=math.factorial, digits=50), ss.gauss_laguerre(30, 0, 50)),
    ]
    with mpmath.workdps(90):
        assert max(max(map(relative, *pair)) for pair in pairs) < 1e-59


def test_forty_nodes_for_a_normal_law_on_a_range():
    rule = ss.gauss_rule(40, sp.exp(-(x**2) / 2), (x, 0, 10))
    assert rule.nodes[0] > 0 and rule.nodes[-1] < 10 and max(moment_errors(rule, normal(0, 10))[:80]) < 1e-14


def test_a_weight_far_from_zero():
    hermite = ss.gauss_hermite(15, 30)
    for factor in "1", "(sin(x)**2 + cos(x)**2)":
        rule = ss.gauss_rule(15, f"exp(-(x - 1000)**2) * {factor}", (900, oo), digits=30)
        with mpmath.workdps(60):
            assert relative(rule.nodes, [t + 1000 for t in hermite.nodes]) < 1e-39
            assert relative(rule.weights, hermite.weights) < 1e-39


@pytest.mark.parametrize("digits", [None, 25])
def test_a_node_at_zero_without_symmetry_is_exact(digits):
    assert ss.gauss_rule(2, "exp(-(x - 1)**2/2)", (-oo, oo), digits=digits).nodes[0] == 0
    assert ss.gauss_rule(2, moments=[1, 1, 2, 4], digits=digits).nodes[0] == 0


def test_symmetry_is_seen_in_pieces():
    weight = sp.Piecewise((sp.cos(x) + x, x < 0), (sp.cos(x) - x, True))
    assert ss.gauss_rule(3, weight, (x, "-1/2", "1/2"), digits=20).nodes[1] == 0


def test_nodes_that_float64_cannot_tell_apart():
    points = [Fraction(1), 2 - Fraction(1, 10**25), Fraction(2), Fraction(10**6)]
    moments = [sum(point**j for point in points) for j in range(8)]
    with mpmath.workdps(60):
        nodes, weights = ss.gauss_rule(4, moments=moments, digits=40)
        assert relative(nodes, [mpf(p.numerator) / p.denominator for p in points]) < 1e-50
        assert relative(weights, [1] * 4) < 1e-50
    with pytest.raises(ss.PrecisionError, match="same float64"):
        ss.gauss_rule(4, moments=moments)


def test_plancks_weight_is_certified():
    rule = ss.gauss_rule(5, "x**3/(exp(x) - 1)", (0, oo), digits=30)
    assert rule.certified
    assert max(moment_errors(rule, lambda j: mpmath.fac(j + 3) * mpmath.zeta(j + 4))[:10]) < 1e-38


def test_a_kink_at_an_algebraic_point_and_a_moment_that_is_an_integral():
    with mpmath.workdps(100):
        mass = mpmath.quad(lambda t: abs(t**24 - 3 * t**7), [0, mpmath.root(3, 17), 2])
        rule = ss.gauss_rule(2, "abs(x**24 - 3*x**7 + 1e-300)", (0, 2), digits=20)
        assert abs(sum(rule.weights) / mass - 1) < 1e-20
        (node,) = ss.gauss_rule(1, moments=[1, sp.Integral(sp.exp(x), (x, 0, 1))], digits=90).nodes
        assert abs(node - mpmath.expm1(1)) < 1e-90


def test_a_rule_says_when_it_only_converged():
    rule = ss.gauss_rule(3, "airyai(x)", (0, oo), digits=30)
    assert (rule.status, rule.certified) == ("converged", False) and "not certified" in repr(rule)

    def moment(j):  # DLMF 9.10.17
        third = mpmath.mpf(j + 3) / 3
        return mpmath.fac(j) / (3**third * mpmath.gamma(third))

    assert max(moment_errors(rule, moment)[:6]) < 1e-38
    assert pickle.loads(pickle.dumps(rule)).weights == rule.weights
    assert ss.gauss_legendre(3).status == "measured"


@pytest.mark.parametrize(
    "likelihood", ["exp(7*x)/(1 + exp(x))**20", "(1/(1 + exp(-x)))**7 * (1 - 1/(1 + e**-x))**13"]
)
def test_a_logistic_likelihood_times_a_normal_prior_is_certified(likelihood):
    def moment(j):
        density = lambda t: t**j * mpmath.exp(7 * t - (t - 1) ** 2 / 8) / (1 + mpmath.exp(t)) ** 20  # noqa: E731
        return mpmath.quad(density, range(-40, 21, 2), method="gauss-legendre")

    rule = ss.gauss_rule(35, f"{likelihood} * exp(-(x - 1)**2/8)", (-oo, oo))
    assert rule.certified
    with mpmath.workdps(20):
        assert relative([rule.weights @ rule.nodes**j for j in (0, 69)], map(moment, (0, 69))) < 1e-13


def test_a_narrow_lognormal_law_as_text():
    def moment(j):
        return mpmath.sqrt(mpmath.pi) / 50 * 250**j * mpmath.exp(mpf(j * j) / 10**4)

    rule = ss.gauss_rule(3, "exp(-(log(x) - log(250))^2/0.02^2)/x", (0, 1000), digits=20)
    assert rule.certified and max(moment_errors(rule, moment)[:6]) < 1e-28


def test_a_narrow_peak_is_not_missed():
    rule = ss.gauss_rule(1, "cos(x) + 1e9*exp(-(1e9*sin(x - 0.3))**2)", (0, 1))
    assert rule.certified and rule.weights[0] == pytest.approx(math.sin(1) + math.sqrt(math.pi), rel=1e-15)
    with pytest.raises(ValueError, match="limit of work"):
        ss.gauss_rule(1, "1 + 1e6/cosh(1e6*(x - 0.3))", (0, 1))


@pytest.mark.parametrize(
    ("args", "options", "error", "words"),
    [
        ((3, x, (x, -1, 2)), {}, ValueError, "negative at x = -0.5"),
        ((3, "(x - 1/3)**2 - 1e-12", (0, 1)), {}, ValueError, "negative at x = 0.33333"),
        ((3, "(1000 - x + sin(x)) * exp(-x)", (0, oo)), {}, ValueError, "negative"),
        ((3, sp.sqrt(x), (x, -1, 1)), {}, ValueError, "not real"),
        ((3, 0, (0, 1)), {}, ValueError, "is 0 on the whole range"),
        ((3, sp.Piecewise((1, x < 1)), (x, 0, 2)), {}, ValueError, "no finite value between 1 and 2"),
        ((3, 1 / x, (x, 0, 1)), {}, ValueError, "moment 0 of the weight diverges"),
        ((3, "1/sin(x)", (0, 1)), {}, ValueError, "moment 0 of the weight diverges"),
        ((3, 1, (0, oo)), {}, ValueError, "moment 0 of the weight diverges"),
        ((3, "1/(1 + x**2)**2", (-oo, oo)), {}, ValueError, "moment 3 of the weight diverges"),
        ((3, "exp(-1/x)/x**5", (0, oo)), {}, ValueError, "moment 4 of the weight diverges"),
        ((3, "1/cos(x)**2", (0, 2)), {}, ValueError, "pole"),
        (
            (3, "exp(-x**2)", (-oo, oo)),
            {"kind": "kronrod"},
            ValueError,
            "no Kronrod rule for n = 3 with real",
        ),
        ((1, "exp(-x)", (0, oo)), {"kind": "kronrod"}, ValueError, "outside the limits"),
        ((3, "exp(-x)", (0, oo)), {"kind": "lobatto"}, ValueError, "both ends"),
        ((2,), {"moments": [1, 0, -1, 0]}, ValueError, "moments 0 to 2 belong to no positive weight"),
        ((3,), {"moments": [3, 0, 1, 0, "1/3", 0]}, ValueError, "on more than 2 points"),
        ((2,), {"moments": [1, 0, 1, 0], "limits": (0, 1)}, ValueError, "between these limits"),
        ((2,), {"moments": [1, 0, 1]}, ValueError, "needs the 4 moments"),
        ((2,), {"moments": [1, 0.5, 1 / 3, 0.25]}, ValueError, "must be exact"),
        ((2,), {"moments": [1, 0, oo, 0]}, ValueError, "moment 2 of the weight diverges"),
        ((2,), {"moments": [1, 0, 1], "kind": "radau"}, ValueError, "give limits"),
        ((501, 1, (0, 1)), {}, ValueError, "limit of 500"),
        ((251, 1, (0, 1)), {"kind": "kronrod"}, ValueError, "limit of 250"),
        ((2, "exp(-(x + 2)**1e9)", (0, 3)), {}, ValueError, "power in the weight"),
        ((2, "2**x", (0, "1e3000")), {}, ValueError, "power in the weight"),
        ((2, sp.Integral(sp.exp(k * x), (k, 0, 1)), (0, 1)), {}, ValueError, "cannot hold this Integral"),
        ((2, sp.Sum(x**k, (k, 0, oo)), (0, 1)), {}, ValueError, "cannot hold this Sum"),
        ((1,), {"moments": {1: 1, 2: 1}}, TypeError, "a sequence or a function"),
        ((1,), {"moments": [0, 0]}, ValueError, "the mass, must be positive"),
        ((2, 1, (1, 0)), {}, ValueError, "must ascend"),
        ((2, x * sp.Symbol("a"), (x, 0, 1)), {}, ValueError, "one variable"),
        ((2, math.exp, (0, 1)), {}, TypeError, "SymPy expression"),
        ((2, 1), {}, TypeError, "needs limits"),
        ((2,), {}, TypeError, "either a weight"),
    ],
)
def test_bad_input(args, options, error, words):
    with pytest.raises(error, match=words):
        ss.gauss_rule(*args, **options)
