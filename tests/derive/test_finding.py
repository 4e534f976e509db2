"""`closed_form` and `expansion` return only what is proved."""

import pytest
import sympy as sp
from scipy import stats
from sympy.stats import Binomial, Expectation, Gamma, Normal, Poisson, Probability, Variance

import selinf_sym as ss

mu, c = sp.symbols("mu c", real=True)
x, a, s = sp.symbols("x a s", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
POINT = {mu: 0.3, c: 1.1, a: 2.5, s: 0.4, n: 9}


@pytest.mark.parametrize(
    ("question", "assume", "expected"),
    [
        (
            Expectation(sp.Max(Normal("X", mu, s) - c, 0)),
            None,
            stats.norm(0.3, 0.4).expect(lambda t: t - 1.1, lb=1.1),
        ),
        (Expectation(sp.log(Gamma("X", a, s))), None, stats.gamma(2.5, scale=0.4).expect(sp.log)),
        (Probability(Gamma("X", a, 1) > s), None, stats.gamma(2.5).sf(0.4)),
        (Expectation(Poisson("X", a) ** 3), None, stats.poisson(2.5).moment(3)),
        (Variance(Binomial("X", n, s)), s < 1, stats.binom(9, 0.4).var()),
    ],
    ids=str,
)
def test_a_closed_form_has_scipys_value(question, assume, expected):
    found = ss.closed_form(question, assume=assume, timeout=120)
    assert not found.has(sp.Integral, sp.Sum, sp.Limit, Expectation)
    assert float(found.subs(POINT)) == pytest.approx(expected, rel=1e-7)


def test_a_divergent_integral_has_no_closed_form_though_sympy_gives_one():
    assert sp.integrate(sp.sin(x) * sp.exp(-s * x), (x, 0, sp.oo)).subs(s, 0) == 1
    with pytest.raises(ValueError, match=r"no closed form.* proved"):
        ss.closed_form(sp.Integral(sp.sin(x), (x, 0, sp.oo)), timeout=120)


def test_an_expansion_is_mills_ratio():
    found = ss.expansion(
        sp.erfc(x / sp.sqrt(2)) * sp.exp(x**2 / 2) * sp.sqrt(sp.pi / 2), x, sp.oo, 7, timeout=120
    )
    assert found == 1 / x - 1 / x**3 + 3 / x**5 + sp.Order(x**-7, (x, sp.oo))


def test_a_series_from_one_side_is_not_given_for_both():
    with pytest.raises(ValueError, match="one side"):
        ss.expansion(sp.exp(abs(c)), c, 0, 3, timeout=120)
    assert ss.expansion(sp.exp(abs(c)), c, 0, 2, assume=c > 0, timeout=120) == 1 + c + sp.Order(c**2)
