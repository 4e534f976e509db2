import pickle
from dataclasses import replace
from math import prod

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import selinf_sym as ss
from selinf_sym.expressions.enclosure import enclose
from selinf_sym.symbolic import angular_rule, ball_rule, check_identity, gauss_jacobi, radial_rule

k, nu, h = sp.symbols("k nu h", positive=True)
m = sp.Symbol("m", integer=True, nonnegative=True)


def numbers(expressions):
    return [float(ball.real) for ball in enclose(list(expressions), {}, 600)]


def close(expected):
    return pytest.approx([float(value) for value in expected], rel=1e-13, abs=0)


@pytest.mark.parametrize(("order", "dimension"), [(0, 1), (1, 3), (2, 2), (2, 7), (4, 2), (5, 1), (20, 5)])
def test_radial_rules_reproduce_their_moments(order, dimension):
    rule = radial_rule(order, dimension, "3/2")
    r, w = map(numbers, rule)
    assert r == sorted(r) and len(r) == order + 1
    powers = range(0, 4 * order + 3, 2)
    sums = [sum(b * a**d for a, b in zip(r, w, strict=True)) for d in powers]
    assert sums == close(1.5 ** (dimension + d) / (dimension + d) for d in powers)
    assert numbers(c * (3 / sp.sqrt(8)) ** dimension for c in rule.c) == close(w)


@pytest.mark.parametrize(("order", "power"), [(0, 0), (1, 3), (2, 0), (2, 1), (3, 2), (4, 8), (20, 3)])
def test_angular_rules_reproduce_their_moments(order, power):
    y, w = map(numbers, angular_rule(order, power))
    assert y == sorted(y) == [-a for a in reversed(y)]
    powers = range(0, 4 * order + 3, 2)
    sums = [sum(b * a**d for a, b in zip(y, w, strict=True)) for d in powers]
    assert sums == close(mpmath.beta((d + 1) / 2, (power + 1) / 2) for d in powers)


@settings(max_examples=15)
@given(st.integers(1, 9), *[st.fractions("-3/4", 9, max_denominator=4)] * 2)
def test_exact_float64_and_certified_rules_agree(n, alpha, beta):
    rule = gauss_jacobi(n, alpha, beta)
    assert rule.is_exact(2 * n - 1) and not rule.is_exact(2 * n)
    for x, w in ss.gauss_jacobi(n, alpha, beta), ss.gauss_jacobi(n, alpha, beta, digits=20):
        assert numbers(rule.nodes) == pytest.approx(list(map(float, x)), abs=1e-14)
        assert numbers(rule.weights) == close(w)


@pytest.mark.parametrize("order", [0, 1, 2, 7])
@pytest.mark.parametrize(
    ("make", "parameter"), [(radial_rule, 2), (radial_rule, k), (angular_rule, 2), (angular_rule, nu)]
)
def test_exactness_ends_at_the_stated_degree(make, parameter, order):
    rule = make(order, parameter)
    degree = 2 * order + 1 if make is radial_rule else 4 * order + 3
    assert rule.degree == degree
    assert [rule.is_exact(d) for d in (0, degree, degree + 1, degree + 2, 10**9)] == [
        True,
        True,
        False,
        False,
        False,
    ]


def test_a_wrong_weight_or_polynomial_is_not_exact():
    rule = radial_rule(3, k)
    assert not replace(rule, share=rule.share * (1 + rule.variable / 10**40)).is_exact(3)
    assert not replace(rule, polynomial=radial_rule(3, k + 1).polynomial).is_exact(7)
    assert replace(rule, share=rule.share + rule.polynomial).is_exact(7)


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("symbol", [k, sp.Symbol("k")])
def test_symbolic_closed_forms_specialise(order, symbol):
    for make in radial_rule, angular_rule:
        for general, special in zip(make(order, symbol), make(order, 3), strict=True):
            assert all(check_identity(a.subs(symbol, 3), b) for a, b in zip(general, special, strict=True))


@pytest.mark.parametrize("make", [radial_rule, angular_rule])
def test_a_symbolic_order_specialises(make):
    general, special = make(m, k), make(2, k)
    assert check_identity(general.polynomial.subs(m, 2), special.polynomial)
    assert check_identity(general.weight_function.subs(m, 2), special.weight_function)
    for rule in general, special:
        with pytest.raises(ValueError, match=r"no closed form.*\.weight_function"):
            _ = rule.nodes
    with pytest.raises(ValueError, match="give m as an integer"):
        general.is_exact(1)


def test_the_smallest_weight_of_a_large_rule_converts_to_a_float():
    expected = ss.radial_rule(30, 9999, digits=20).weights[0]
    assert [float(radial_rule(30, 9999).weights[0])] == close([expected])


def test_small_rules_are_tidy():
    assert str(radial_rule(3, 2).weights[0]) == "(18 - sqrt(30))/144"
    assert radial_rule(2, 2, h).nodes[0] == h * sp.sqrt(sp.S.Half - sp.sqrt(15) / 10)
    assert angular_rule(3, 2).nodes[-1] == sp.cos(sp.pi / 9)


def test_rules_survive_pickling():
    for rule in radial_rule(2, 3, h), radial_rule(1, k), angular_rule(1, 2), gauss_jacobi(3, 0, 1):
        copy = pickle.loads(pickle.dumps(rule))
        assert copy.weights == rule.weights and copy.is_exact(copy.degree)


def test_display():
    assert r"\frac{\sqrt{3}}{3} & 1" in angular_rule(0, 1)._repr_latex_()
    for rule in radial_rule(2, 3), radial_rule(2, k), angular_rule(m, nu):
        assert "weight function" in repr(rule) and "CRootOf" not in rule._repr_latex_()


def test_the_variable_never_clashes_with_a_parameter():
    rule = radial_rule(1, sp.Symbol("u"))
    assert len(rule.polynomial.free_symbols) == 2 and rule.is_exact(3)


def test_the_ball_rule_is_exact_and_ordered_like_the_numeric_one():
    nodes, weights = ball_rule(0, 3, h)
    assert check_identity(
        sum(w * z[0] ** 2 for z, w in zip(nodes, weights, strict=True)), 4 * sp.pi * h**5 / 15
    )
    for size in (1, 1), (1, 2), (1, 3), (0, 4):
        exact, numeric = ball_rule(*size), ss.ball_rule(*size)
        assert len(exact.nodes) == prod([2 * size[0] + 2] * size[1])
        assert numbers(z for point in exact.nodes for z in point) == pytest.approx(
            numeric.nodes.ravel(), abs=1e-14
        )
        assert numbers(exact.weights) == close(numeric.weights)


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (radial_rule, (-1, 2), "m must be at least 0"),
        (radial_rule, (1.5, 2), "m must be an integer"),
        (radial_rule, (51, 2), "past the limit of 50"),
        (radial_rule, (1, 0), "k must be at least 1"),
        (radial_rule, (1, -k), "cannot be"),
        (radial_rule, (1, sp.sqrt(k)), "polynomial in its symbols"),
        (radial_rule, (1, 2, 0), "h must be greater than 0"),
        (radial_rule, (1, 2, sp.I), "h must be greater than 0"),
        (radial_rule, (1, 2, float("nan")), "h must be a finite number"),
        (angular_rule, (1, -1), "nu must be at least 0"),
        (gauss_jacobi, (3, -1, 0), "alpha must be greater than -1"),
        (gauss_jacobi, (3, 0, 0.1), "short fraction"),
        (ball_rule, (8, 5), "past the limit of 5000"),
    ],
)
def test_bad_input(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(*arguments)
