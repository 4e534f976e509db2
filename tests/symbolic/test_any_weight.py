import pickle
from dataclasses import replace

import pytest
import sympy as sp

import selinf_sym as ss
from selinf_sym.expressions.enclosure import enclose
from selinf_sym.symbolic import gauss_rule

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("args", "kind"),
    [
        ((2, "exp(-x**2/2)", (0, sp.oo)), "gauss"),
        ((3, "exp(-x**4)", (-sp.oo, sp.oo)), "gauss"),
        ((6, "x**(1/3) * exp(-x)", (0, sp.oo)), "gauss"),
        ((3, "exp(-x**2/2)", (0, sp.oo)), "radau"),
        ((5, "1 + abs(x)", (-1, 2)), "lobatto"),
        ((3, "1", (0, "pi")), "lobatto"),
        ((4, "sqrt(1 - x**2)", (-1, 1)), "kronrod"),
    ],
)
def test_exact_rules_agree_with_the_certified_ones(args, kind):
    rule = pickle.loads(pickle.dumps(gauss_rule(*args, kind=kind)))
    numeric = ss.gauss_rule(*args, kind=kind)
    for exact, floats in zip(rule, numeric, strict=True):
        assert [float(ball.real) for ball in enclose(list(exact), {}, 300)] == pytest.approx(
            floats, rel=1e-15, abs=0
        )
    assert rule.degree == numeric.degree and rule.is_exact(rule.degree) and not rule.is_exact(10**9)


def test_known_polynomials_and_where_exactness_ends():
    rule = gauss_rule(5, sp.exp(-(x**2) / 2), (x, -sp.oo, sp.oo))
    assert rule.polynomial == sp.hermite_prob(5, x) and rule.weights[2] == 8 * sp.sqrt(2 * sp.pi) / 15
    assert rule.is_exact(9) and not rule.is_exact(10)
    assert not replace(rule, residues=rule.residues + 1).is_exact(4)
    logarithmic = gauss_rule(2, moments=lambda j: sp.Rational(1, (j + 1) ** 2))
    assert logarithmic.nodes[0] == (15 - sp.sqrt(106)) / 42


@pytest.mark.parametrize(
    ("args", "options", "words"),
    [
        ((2, "-log(x)", (0, 1)), {}, "give them as moments"),
        ((3, "exp(-x**2)", (0, sp.oo)), {}, "no closed form in real radicals"),
        ((32, "1", (0, 1)), {}, "limit of 31"),
        ((9, "exp(-x**2)", (0, sp.oo)), {}, "past the limit of size"),
        ((3, "exp(-x**2)", (-sp.oo, sp.oo)), {"kind": "kronrod"}, "no Kronrod rule"),
        ((2,), {"moments": [1, 0, -1, 0]}, "no Gauss rule"),
        ((2,), {"moments": [1, 1, 1, 1]}, "no positive weight"),
    ],
)
def test_bad_input(args, options, words):
    with pytest.raises(ValueError, match=words):
        tuple(gauss_rule(*args, **options))
