import random

import mpmath
import pytest
import sympy as sp
from sympy import Abs, Rational, exp, log, sin, sqrt

from benchmarks.identities import FALSE_INEQUALITIES, TRUE_INEQUALITIES, inequality
from selinf_sym.prover.conditions.asymptotics import U, limit
from selinf_sym.prover.conditions.signs import signs
from selinf_sym.symbolic import check_inequality

x = sp.Symbol("x", real=True)
s = sp.Symbol("s", positive=True)

METHODS = {
    "Mills below": "monotonicity",
    "Birnbaum": "monotonicity",
    "Chernoff": "monotonicity",
    "exponential": "critical points, monotonicity",
    "Jordan": "monotonicity",
    "two means": "signs",
    "Pinsker": "monotonicity, critical points",
    "gamma's least value": "subdivision",
}


@pytest.mark.parametrize("name", METHODS)
def test_standard_bounds_are_proved_by_the_method_named(name):
    result = inequality(TRUE_INEQUALITIES[name])
    assert (result.verdict, result.method) == ("proved", METHODS[name])


@pytest.mark.parametrize("name", FALSE_INEQUALITIES)
def test_false_bounds_fail_at_their_witness(name):
    claim, *_ = entry = FALSE_INEQUALITIES[name]
    result = inequality(entry)
    assert result == "refuted"
    assert not claim.func((claim.lhs - claim.rhs).subs(result.witness).evalf(30), 0)


def test_remainders_of_series_are_bounded():
    assert check_inequality(Abs(x - x**3 / 6 - sin(x)) <= Abs(x) ** 5 / 120)
    assert check_inequality(sp.digamma(s) < log(s) - 1 / (2 * s)).method.startswith("differences")


def test_subdivision_finds_a_narrow_failure():
    result = check_inequality(1 - 2 * exp(-(10**6) * (x - Rational(1234, 1000)) ** 2) > 0)
    assert result == "refuted" and abs(result.witness[x] - 1.234) < 0.001


def test_a_plain_symbol_is_real_and_keeps_its_name():
    z = sp.Symbol("z")
    assert check_inequality(exp(z) > z)
    assert check_inequality(exp(z) > 1 + z).witness == {z: 0}


def test_points_where_a_side_is_not_real_refute_nothing():
    assert check_inequality(sqrt(x) >= x, assume=x < 1) == "undecided"


@pytest.mark.parametrize("bad", [x, "x = 1", sp.Eq(x, 1), (x > 0) & (x < 1)])
def test_only_one_inequality_is_accepted(bad):
    with pytest.raises(TypeError, match="claim must be one inequality"):
        check_inequality(bad)


def test_a_claim_that_sympy_has_already_decided_is_refused():
    for claim in s > 0, s < 0, True:
        with pytest.raises(TypeError, match="evaluate=False"):
            check_inequality(claim)
    assert check_inequality("s > 0", symbols=s) == "proved"
    assert check_inequality("s > 0") == "refuted"


def tree(draw, leaf, depth):
    if not depth:
        return draw.choice([leaf, leaf, 1 / leaf, sp.S.One, Rational(-1, 2), sp.S(3)])
    a, b = tree(draw, leaf, depth - 1), tree(draw, leaf, depth - 1)
    function = draw.choice([exp, log, sqrt, sp.erf, sp.erfc, sp.atan, sin, sp.tanh])
    return draw.choice([a + b, a - b, a * b, function(a), function(a) - b])


def test_signs_and_limits_of_random_expressions_agree_with_their_values():
    draw, limits = random.Random(1), 0
    for expr in (tree(draw, U, 2) for _ in range(120)):
        if expr.has(sp.zoo, sp.nan):
            continue
        f = sp.lambdify(U, expr, "mpmath")
        with mpmath.workdps(120):
            for value in map(f, map(mpmath.mpf, ("0.3", "1.1", "4.7"))) if signs(expr) else ():
                assert mpmath.im(value) == 0 and int(mpmath.sign(value)) in signs(expr), expr
            if (end := limit(expr)) is not None and end.is_finite:
                limits += 1
                assert abs(f(mpmath.mpf(10) ** 30) - complex(end)) < (0.1 if expr.has(log) else 1e-6), expr
    assert limits > 50
