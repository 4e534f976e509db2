import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    Derivative,
    E,
    I,
    Integral,
    Max,
    Min,
    Piecewise,
    Rational,
    Sum,
    besseli,
    besselj,
    besselk,
    binomial,
    cos,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    hyper,
    jacobi,
    log,
    lowergamma,
    oo,
    pi,
    sin,
    sqrt,
    uppergamma,
)

from selinf_sym.prover.algebra.zero import vanishes as is_zero
from selinf_sym.symbolic import check_identity

z, w = sp.symbols("z w")
x, y = sp.symbols("x y", real=True)
a, b, c, s, t = sp.symbols("a b c s t", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
j, k = sp.symbols("j k", integer=True, nonnegative=True)
i = sp.Symbol("i", integer=True)
f = sp.Function("f")
HALF = Rational(1, 2)
P = jacobi(n, a, b, x)
ROOTS = sp.Poly(z**5 - 5 * z**3 + 4 * z + 1).all_roots()

TRUE = {
    "rational": (1 / (z - 1) - 1 / (z + 1), 2 / (z**2 - 1)),
    "high power": ((z + w + 1) ** 30, sp.expand((z + w + 1) ** 30)),
    "float": (0.5 * z + 0.25, (2 * z + 1) / 4),
    "conjugate radical": (sqrt(s + 1) - sqrt(s), 1 / (sqrt(s + 1) + sqrt(s))),
    "radical of a product": (sqrt(s * z + t * z), sqrt(s + t) * sqrt(z)),
    "nested radical": (sqrt(5 + 2 * sqrt(6)), sqrt(2) + sqrt(3)),
    "nested symbolic radical": (sqrt(s + 1 + 2 * sqrt(s)), 1 + sqrt(s)),
    "square under a root": (sqrt(x**2 + 2 * x + 1), Abs(x + 1)),
    "unit interval": (sqrt(1 - t / (1 + t)) ** a, (1 + t) ** (-a / 2)),
    "symbolic power": ((s**2 / 2) ** (a / 2 - 1), 2 * s ** (a - 2) / sqrt(2) ** a),
    "integer power": ((z * w + z) ** i, z**i * (w + 1) ** i),
    "sign power": (((-1) ** i + 1) * ((-1) ** i - 1), 0),
    "exponent fractions": (exp(z / (1 + z)) * exp(1 / (1 + z)), E),
    "log": (log(s**2 + s * t) - log(6), log(s / 2) + log((s + t) / 3)),
    "exp of log": (exp(a * log(s) - s + log(1 + t)), s**a * (1 + t) / exp(s)),
    "softplus": (log(1 + exp(x)), x + log(1 + exp(-x))),
    "trig": (sin(3 * z), 3 * sin(z) - 4 * sin(z) ** 3),
    "tangent": (sp.tan(z + w), (sp.tan(z) + sp.tan(w)) / (1 - sp.tan(z) * sp.tan(w))),
    "heptagon": (cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7), HALF),
    "inverse": (sp.asinh(x), log(x + sqrt(x**2 + 1))),
    "modulus": (Abs(z) ** 2, sp.re(z) ** 2 + sp.im(z) ** 2),
    "roots": (sum(root**2 for root in ROOTS), 10),
    "erf": (erfc((x - y) / sqrt(2)) + erfc(sqrt(2) * (y - x) / 2), 2),
    "erf of radicals": (erf(x / sqrt(1 + 2 * s)), erf(x * sqrt(2 + 4 * s) / (sqrt(2) * (1 + 2 * s)))),
    "erfi": (sp.erfi(z), -I * erf(I * z)),
    "expint": (a * sp.expint(a + 1, s), exp(-s) - s * sp.expint(a, s)),
    "sinc": (s * sp.sinc(s), sin(s)),
    "gamma": (gamma(z + 3) / gamma(z - 1), (z + 2) * (z + 1) * z * (z - 1)),
    "duplication": (gamma(z) * gamma(z + HALF), 2 ** (1 - 2 * z) * sqrt(pi) * gamma(2 * z)),
    "reflection": (gamma(z) * gamma(1 - z), pi / sin(pi * z)),
    "pascal": (binomial(n, k) + binomial(n, k + 1), binomial(n + 1, k + 1)),
    "double factorial": (sp.factorial2(2 * k + 1), factorial(2 * k + 1) / (2**k * factorial(k))),
    "digamma": (sp.digamma(z + 2) - sp.digamma(z - 1), 1 / (z - 1) + 1 / z + 1 / (z + 1)),
    "incomplete gamma": (uppergamma(a + 1, s), a * uppergamma(a, s) + s**a * exp(-s)),
    "incomplete gamma down": (lowergamma(a, s), (a - 1) * lowergamma(a - 1, s) - s ** (a - 1) * exp(-s)),
    "gamma as 1F1": (lowergamma(a, s), s**a * exp(-s) / a * hyper([1], [a + 1], s)),
    "gamma as the other 1F1": (lowergamma(a, s), s**a / a * hyper([a], [a + 1], -s)),
    "raised 1F1": (hyper([2], [a + 2], s) / (a + 1), Derivative(hyper([1], [a + 1], s), s)),
    "kummer": (hyper([a], [b], z), exp(z) * hyper([b - a], [b], -z)),
    "euler": (hyper([a, b], [c], z), (1 - z) ** (c - a - b) * hyper([c - a, c - b], [c], z)),
    "contiguous": (
        (c - a) * hyper([a - 1, b], [c], z) + (2 * a - c + (b - a) * z) * hyper([a, b], [c], z),
        a * (1 - z) * hyper([a + 1, b], [c], z),
    ),
    "terminating": (hyper([-2, a], [1], z), 1 - 2 * a * z + a * (a + 1) * z**2 / 2),
    "elementary 2F1": (hyper([1, 1], [2], -s), log(1 + s) / s),
    "jacobi equation": (
        (1 - x**2) * P.diff(x, 2) + (b - a - (a + b + 2) * x) * P.diff(x),
        -n * (n + a + b + 1) * P,
    ),
    "bessel I": (Derivative(besseli(a, s) / s**a, s), besseli(a + 1, s) / s**a),
    "bessel J": (besselj(a - 1, z) + besselj(a + 1, z), 2 * a / z * besselj(a, z)),
    "bessel K": (besselk(a + 2, z) - besselk(a, z), 2 * (a + 1) / z * besselk(a + 1, z)),
    "bessel of half order": (besseli(HALF, s), sqrt(2 / (pi * s)) * sp.sinh(s)),
    "bessel as 0F1": (besseli(a, s), (s / 2) ** a / gamma(a + 1) * hyper([], [a + 1], s**2 / 4)),
    "unknown function": (Derivative(f(x) ** 2, x), 2 * f(x) * f(x).diff(x)),
    "extremes": (Max(x, y) - Min(x, y), Abs(x - y)),
    "branches": (Piecewise((erfc(x), x > 1), (1 - erf(x), True)), erfc(x)),
    "odd": (sp.sign(x) * erf(Abs(x)), erf(x)),
    "gaussian integral": (Integral(exp(-s * x**2), (x, -oo, oo)), sqrt(pi / s)),
    "gamma integral": (Integral(t ** (a - 1) * exp(-t), (t, 0, s)), lowergamma(a, s)),
    "linearity": (
        Integral((a + t) * f(t), (t, 0, 1)),
        a * Integral(f(s), (s, 0, 1)) + Integral(s * f(s), (s, 0, 1)),
    ),
    "leibniz": (Derivative(Integral(f(t), (t, 0, s**2)), s), 2 * s * f(s**2)),
    "last term": (Sum(f(j), (j, 0, n + 1)), f(0) + Sum(f(k), (k, 1, n)) + f(n + 1)),
    "finite sum": (Sum(z**j, (j, 0, 5)), (z**6 - 1) / (z - 1)),
    "squares": (Sum(j**2, (j, 1, n)), n * (n + 1) * (2 * n + 1) / 6),
    "poisson": (exp(-s) * Sum(s**j / factorial(j), (j, 0, n - 1)), uppergamma(n, s) / gamma(n)),
    "telescope": (
        Derivative(exp(-s) * Sum(s**j / factorial(j), (j, 0, n)), s),
        -exp(-s) * s**n / factorial(n),
    ),
    "series": (Sum(z**j / factorial(j), (j, 0, oo)), exp(z)),
    "limit": (sp.Limit(sin(a * t) / t, t, 0), a),
}

FALSE = {
    "tiny": ((z + 1) ** 2, z**2 + 2 * z + 1 + Rational(1, 10**40)),
    "tinier": (sin(z) ** 2 + cos(z) ** 2, 1 + Rational(1, 10**3000)),
    "ramanujan": (exp(pi * sqrt(163)), 640320**3 + 744),
    "tail": (erf(sp.Integer(30)), 1),
    "float": (0.1 * z, z / 10),
    "root of a square": (sqrt(z**2), z),
    "root of a real square": (sqrt(x**2 - 2 * x + 1), x - 1),
    "root of a product": (sqrt(x * y), sqrt(x) * sqrt(y)),
    "root of a reciprocal": (sqrt(1 / z), 1 / sqrt(z)),
    "wrong nested root": (sqrt(5 - 2 * sqrt(6)), sqrt(2) - sqrt(3)),
    "log of a product": (log(x * y), log(x) + log(y)),
    "log of a square": (log(x**2), 2 * log(x)),
    "log of exp": (log(exp(z)), z),
    "power of a power": ((z**w) ** a, z ** (w * a)),
    "power of exp": (exp(z) ** a, exp(a * z)),
    "arcsine": (sp.asin(sin(x)), x),
    "arctangent": (sp.atan(x) + sp.atan(1 / x), pi / 2),
    "loggamma": (sp.loggamma(z), log(gamma(z))),
    "negative binomial": (binomial(i, k), binomial(i, i - k)),
    "pfaff on the cut": (hyper([a, b], [c], x), (1 - x) ** -a * hyper([a, c - b], [c], x / (x - 1))),
    "bessel on the cut": (besseli(a, x), (x**2 / 4) ** (a / 2) / gamma(a + 1) * hyper([], [a + 1], x**2 / 4)),
    "rising from a pole": (sp.rf(-1, t), 0),
    "hypergeometric at 0": (hyper([2], [2 * t], 0), 0),
    "hypergeometric at 1": (hyper([a + 1, b], [a + b + c + 1], 1), 0),
    "conjugate on a cut": (
        sp.re(lowergamma(a, -s), evaluate=False),
        lowergamma(a, -s),
    ),
    "one point": (sp.sign(x) ** 2, 1),
    "far branch": (Piecewise((x, x < 1000), (0, True)), x),
    "parity": ((-1) ** n, 1),
    "recurrence": (lowergamma(a + 1, s), a * lowergamma(a, s) + s**a * exp(-s)),
    "sum": (Sum(j**2, (j, 1, n)), n * (n + 1) * (2 * n + 1) / 6 + (n - 1) * (n - 2)),
    "integral": (Integral(exp(sin(t)), (t, 0, s)), s * exp(sin(s))),
    "improper integral": (Integral(exp(-s * x**2), (x, 0, oo)), sqrt(pi / s)),
    "bound variable": (Integral(t * s, (t, 0, 1)), Integral(s * s, (s, 0, 1))),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_identities_are_proved(name):
    assert check_identity(*TRUE[name]) == "proved"


@pytest.mark.parametrize("name", TRUE)
def test_a_disturbed_identity_is_not_proved(name):
    lhs, rhs = TRUE[name]
    expected = "undecided" if name in ("unknown function", "linearity", "leibniz", "last term") else "refuted"
    assert check_identity(lhs, rhs + Rational(1, 10**40)) == expected


@pytest.mark.parametrize("name", FALSE)
def test_false_identities_are_refuted_at_an_admissible_point(name):
    lhs, rhs = map(sp.sympify, FALSE[name])
    result = check_identity(lhs, rhs)
    assert result == "refuted"
    for symbol, value in result.witness.items():
        assert sp.check_assumptions(value, symbol)
    if name not in ("tinier", "float"):
        gap = (result.lhs - result.rhs).subs(result.witness).evalf(15, maxn=2000)
        assert abs(gap / result.difference - 1).evalf() < 1e-4


def test_agreement_at_every_point_tried_is_no_proof():
    assert check_identity(sp.floor(sp.log(s + 3) ** 2 / 10**4 / sp.atan(s + 1) + HALF), 0) == "undecided"


def test_an_expression_that_is_nowhere_defined_is_not_proved():
    zero = sin(z) ** 2 + cos(z) ** 2 - 1
    assert check_identity(sp.expand(zero * z) / zero, 0) == "undecided"


LEAVES = st.sampled_from([z, x, y, s, i, I, HALF, sp.Integer(-1), sp.Integer(2)])
TREES = st.recursive(
    LEAVES,
    lambda part: st.one_of(
        st.builds(lambda g, u: g(u), st.sampled_from([sqrt, log, exp, sin, Abs, sp.atan, gamma, erfc]), part),
        st.builds(lambda g, u, v: g(u, v), st.sampled_from([sp.Add, sp.Mul, sp.Pow]), part, part),
    ),
    max_leaves=5,
)


@settings(max_examples=20)
@given(TREES, TREES)
def test_rules_that_ignore_branch_cuts_are_proved_only_where_they_hold(u, v):
    for gap in (sqrt(u * v) - sqrt(u) * sqrt(v), log(u * v) - log(u) - log(v), (u**2) ** v - u ** (2 * v)):
        if is_zero(gap):
            for point in ({z: -2, x: -3, y: -HALF, s: 3, i: -1}, {z: -1 - 4 * I, x: 3, y: -2, s: HALF, i: 3}):
                value = gap.subs(point).evalf(30)
                assert not value.is_finite or abs(value) < 1e-15


def test_the_result_acts_as_its_verdict():
    proved, refuted = check_identity(z, z), check_identity(x, Abs(x))
    undecided = check_identity(f(z), 0)
    assert [proved, refuted, undecided] == ["proved", "refuted", "undecided"]
    assert [bool(proved), bool(refuted), bool(undecided)] == [True, False, False]
    assert proved.witness is None
    assert repr(refuted) == "refuted: lhs - rhs is about -6.00000 at x = -3"
    assert r"x \ne \left|{x}\right|" in refuted._repr_latex_()


def test_a_claim_may_be_text_or_an_equation():
    assert check_identity("sqrt(x^2) = x", symbols=x) == "refuted"
    assert check_identity("sqrt(s^2)", s) == check_identity("0.1 * z = z / 10") == "proved"
    assert check_identity(sp.Eq(sqrt(x**2), x), assume="x >= 0") == "proved"
    with pytest.raises(TypeError, match="two sides, or one equation"):
        check_identity("x + 1")
    with pytest.raises(ValueError, match="two symbols have one name"):
        check_identity("x", x + sp.Symbol("x"))


@pytest.mark.parametrize("bad", [None, [z], sp.Eq(z, 1), sp.eye(2)])
def test_only_scalar_expressions_are_accepted(bad):
    with pytest.raises(TypeError, match="lhs must be a scalar SymPy expression"):
        check_identity(bad, 1)


def test_deep_nesting_within_the_limit_is_answered():
    left, right = (s + 1) ** 2, s**2 + 2 * s + 1
    for _ in range(25):
        left, right = sin(left), sin(right)
    assert check_identity(left, right) == "proved"


def test_nan_and_deep_nesting_are_refused():
    with pytest.raises(ValueError, match="rhs is NaN"):
        check_identity(1, float("nan"))
    nested = z
    for _ in range(100):
        nested = f(nested)
    with pytest.raises(ValueError, match="past the limit"):
        check_identity(nested, z)
